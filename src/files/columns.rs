//! Which of a particle file's columns mean what.

use super::input::quoted;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    X,
    Y,
    Z,
    Vx,
    Vy,
    Vz,
    Mass,
    Age,
    Red,
    Green,
    Blue,
    Alpha,
    /// A Gaussian splat's colour: the constant terms of its spherical harmonics.
    DcRed,
    DcGreen,
    DcBlue,
    /// A Gaussian splat's alpha, as a logit.
    Opacity,
}

pub(super) const AXES: [Role; 3] = [Role::X, Role::Y, Role::Z];
pub(super) const VELOCITIES: [Role; 3] = [Role::Vx, Role::Vy, Role::Vz];
pub(super) const CHANNELS: [Role; 4] = [Role::Red, Role::Green, Role::Blue, Role::Alpha];
const SPLAT_CHANNELS: [Role; 4] = [Role::DcRed, Role::DcGreen, Role::DcBlue, Role::Opacity];

/// The names that other programs use, without punctuation. An earlier one wins over a later one.
const NAMES: [(Role, &[&str]); Role::COUNT] = [
    (Role::X, &["x", "positionx", "posx", "xposition", "xpos", "points0"]),
    (Role::Y, &["y", "positiony", "posy", "yposition", "ypos", "points1"]),
    (Role::Z, &["z", "positionz", "posz", "zposition", "zpos", "points2"]),
    (Role::Vx, &["vx", "velocityx", "velx", "xvelocity", "xvel", "velocity0"]),
    (Role::Vy, &["vy", "velocityy", "vely", "yvelocity", "yvel", "velocity1"]),
    (Role::Vz, &["vz", "velocityz", "velz", "zvelocity", "zvel", "velocity2"]),
    (Role::Mass, &["mass", "m"]),
    (Role::Age, &["age"]),
    (Role::Red, &["red", "diffusered", "r"]),
    (Role::Green, &["green", "diffusegreen", "g"]),
    (Role::Blue, &["blue", "diffuseblue", "b"]),
    (Role::Alpha, &["alpha", "diffusealpha", "a"]),
    (Role::DcRed, &["fdc0"]),
    (Role::DcGreen, &["fdc1"]),
    (Role::DcBlue, &["fdc2"]),
    (Role::Opacity, &["opacity"]),
];

impl Role {
    pub const COUNT: usize = Self::Opacity as usize + 1;

    /// The role of a column called `name`, in any letter case and with any unit in brackets, and
    /// the name's rank among those of the role.
    pub fn of(name: &str) -> Option<(Self, usize)> {
        let name = name.split(['(', '[']).next()?.trim().to_lowercase();
        if name.starts_with('_') {
            return None;
        }
        let name = name.replace(['_', '-', '.', ':', ' ', '\u{a0}'], "");
        NAMES.iter().find_map(|(role, names)| Some((*role, names.iter().position(|n| *n == name)?)))
    }

    /// Whether `value` is in order though it is not finite, as the logit of an opaque splat is.
    pub fn allows(self, value: f64) -> bool {
        self == Self::Opacity && value.is_infinite()
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }
}

/// The role of each column, or none for one that is ignored.
pub(super) fn roles_of(names: &[impl AsRef<str>]) -> Result<Vec<Option<Role>>, String> {
    let named: Vec<_> = names.iter().map(|name| Role::of(name.as_ref())).collect();
    let is_named = |role: &Role| named.iter().flatten().any(|(other, _)| other == role);
    // Alone, `r` is more likely a radius and `a` an axis.
    let has_color = CHANNELS[..3].iter().all(is_named);
    let is_splat = !has_color && SPLAT_CHANNELS[..3].iter().all(is_named);
    let is_wanted = |role: &Role| {
        (has_color || !CHANNELS.contains(role)) && (is_splat || !SPLAT_CHANNELS.contains(role))
    };
    let mut roles = vec![None; names.len()];
    for role in NAMES.into_iter().map(|(role, _)| role).filter(is_wanted) {
        let rank = |column: usize| named[column].filter(|n| n.0 == role).map(|n| n.1);
        let best = (0..names.len()).filter_map(rank).min();
        let mut columns = (0..names.len()).filter(|&column| best.is_some() && rank(column) == best);
        match (columns.next(), columns.next()) {
            (Some(column), None) => roles[column] = Some(role),
            (Some(first), Some(second)) => {
                let (first, second, name) = (first + 1, second + 1, role.name());
                return Err(format!("columns {first} and {second} are both `{name}`; rename one"));
            }
            _ if matches!(role, Role::X | Role::Y) => {
                let shown: Vec<_> = names.iter().take(12).map(|n| quoted(n.as_ref())).collect();
                let (name, shown) = (role.name(), shown.join(", "));
                return Err(format!(
                    "there is no `{name}` among {shown}; name the positions x, y, z"
                ));
            }
            _ => {}
        }
    }
    Ok(roles)
}

/// What to say if an ignored column may be an axis that is missing, which would flatten the
/// particles. `is_numeric` tells whether the column at an index holds numbers.
pub(super) fn overlooked_axis(
    names: &[impl AsRef<str>],
    roles: &[Option<Role>],
    is_numeric: impl Fn(usize) -> bool,
) -> Option<String> {
    let has = |role| roles.contains(&Some(role));
    let is_ignored = |&(column, name): &(usize, &str)| {
        let is_label = ["", "id", "index"].iter().any(|label| name.eq_ignore_ascii_case(label));
        let is_known = is_label || name.starts_with('_') || Role::of(name).is_some();
        !is_known && is_numeric(column)
    };
    let ignored = || names.iter().map(AsRef::as_ref).enumerate().filter(is_ignored);
    let has_velocity = VELOCITIES.into_iter().any(has);
    let (role, (_, name)) =
        [Role::Z, Role::Vx, Role::Vy, Role::Vz].into_iter().find_map(|role| {
            let is_expected = role == Role::Z || has_velocity && (role != Role::Vz || has(Role::Z));
            let is_alike = |(_, name): &(usize, &str)| {
                let first_word = name.split(|c: char| !c.is_alphanumeric()).next();
                first_word.is_some_and(|word| word.eq_ignore_ascii_case(role.name()))
            };
            let column = ignored().find(is_alike).or_else(|| ignored().find(|_| is_expected))?;
            (!has(role)).then_some((role, column))
        })?;
    let (axis, name) = (role.name(), quoted(name));
    Some(format!(
        "there is no `{axis}`, so it is 0, and the column {name} goes unused; rename it `{axis}`, or \
         start its name with `_` if it is something else"
    ))
}
