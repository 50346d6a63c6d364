//! The scenes, the effects and the models that are part of the program.

macro_rules! files {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        [$(($name, include_str!(concat!("../../assets/", $folder, "/", $name, ".toml")))),+]
    };
}

/// Each scene's name and text. The text's first line is a comment that describes it.
pub(super) const SCENES: &[(&str, &str)] = &files!["scenes":
    "galaxy", "collision", "fountain", "dissolve", "fireworks", "campfire", "rain", "snow",
    "explosion", "portal", "murmuration", "dam", "tap", "plume", "runner", "blossom",
];

macro_rules! models {
    ($($name:literal),+ $(,)?) => {
        [$(($name, include_bytes!(concat!("../../assets/models/", $name, ".glb")) as &[u8])),+]
    };
}

/// Each model's name and file, which `scripts/models/make` writes.
pub(super) static MODELS: &[(&str, &[u8])] = &models![
    "firepit", "clearing", "desert", "winter", "meadow", "shore", "paving", "street", "skyline",
    "gate", "runner", "tank", "basin",
];

/// The same for the library of effects, which are made to be loaded into a game's world.
pub(super) const EFFECTS: &[(&str, &str)] = &files!["effects":
    "sword_slash", "muzzle_flash", "impact", "blast", "magic_missile", "lightning", "laser", "shield", "shockwave",
    "healing_aura", "ground_rune", "teleport", "pickup", "level_up", "thruster", "toon_smoke", "tornado",
];

/// The name and the description of each of `files`.
pub(super) fn described(
    files: &'static [(&str, &str)],
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let description = |text: &'static str| text.lines().next()?.strip_prefix("# ");
    files.iter().map(move |(name, text)| (*name, description(text).unwrap_or("")))
}
