//! Ways of looking at a scene that never reach its file: mute, solo, backdrops and overdraw.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Scene;
use crate::scene::{
    Blend, Color, Curve, Draw, Interaction, KeyFinder, Light, Mode, System, Tonemap,
};

/// So many layers of particles fill the red, the green and the blue of a view of overdraw.
pub(super) const OVERDRAW_LAYERS: [f32; 3] = [8.0, 32.0, 128.0];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Backdrop {
    /// The scene's own background.
    #[default]
    Scene,
    Dark,
    Light,
    /// Each particle adds the same heat colour to black.
    Overdraw,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Preview {
    /// The names of systems.
    pub muted: BTreeSet<String>,
    pub soloed: BTreeSet<String>,
    pub backdrop: Backdrop,
}

impl Preview {
    /// For each system, whether it is drawn. One that is not still runs, for its sub-emitters.
    pub fn shown(&self, scene: &Scene) -> Vec<bool> {
        let names = scene.system_names();
        let has_solo = names.iter().any(|name| self.soloed.contains(name));
        let is_shown =
            |name| if has_solo { self.soloed.contains(name) } else { !self.muted.contains(name) };
        names.iter().map(is_shown).collect()
    }

    pub fn apply(&self, scene: &mut Scene) {
        let shown = self.shown(scene);
        if !scene.animate.is_empty() {
            let keys = KeyFinder::new(scene);
            scene
                .animate
                .retain(|it| !keys.find(&it.key).is_ok_and(|path| self.replaces(&path, &shown)));
        }
        let picture = &mut scene.picture;
        match self.backdrop {
            Backdrop::Scene => {}
            Backdrop::Dark => picture.background = Color([0.004, 0.004, 0.005, 1.0]),
            Backdrop::Light => picture.background = Color([0.6, 0.62, 0.66, 1.0]),
            Backdrop::Overdraw => {
                (picture.background, picture.tonemap) = (Color::BLACK, Tonemap::None);
                (picture.exposure, picture.bloom) = (1.0, 0.0);
                scene.light =
                    Light { color: Color::BLACK, ambient: Color::WHITE, ..Light::default() };
                scene.model.iter_mut().for_each(|model| model.color = Color::BLACK);
                scene.system.iter_mut().for_each(show_overdraw);
            }
        }
        for (system, _) in scene.system.iter_mut().zip(shown).filter(|(_, is_shown)| !is_shown) {
            (system.draw.size, system.draw.light) = (Some(0.0.into()), None);
            hide_smoke(system);
        }
    }

    /// Whether it sets the key at `path`, which keyframes must then leave alone.
    fn replaces(&self, path: &[String], shown: &[bool]) -> bool {
        let is_overdraw = self.backdrop == Backdrop::Overdraw;
        let is_hidden = |index: &str| index.parse().is_ok_and(|index: usize| !shown[index]);
        match Vec::from_iter(path.iter().map(String::as_str))[..] {
            ["picture", "background", ..] => self.backdrop != Backdrop::Scene,
            ["picture" | "light", ..]
            | ["model", _, "color", ..]
            | ["system", _, "collider", _, "color", ..] => is_overdraw,
            ["system", index, "draw", "size"] => is_hidden(index),
            ["system", index, "draw", "light", ..] => is_overdraw || is_hidden(index),
            ["system", index, "interaction", "opacity" | "intensity"] => {
                is_overdraw || is_hidden(index)
            }
            ["system", _, "draw", key, ..] => is_overdraw && is_of_color(key),
            _ => false,
        }
    }
}

/// Whether a key of `[system.draw]` is one that a view of overdraw replaces.
fn is_of_color(key: &str) -> bool {
    let starts = [
        "color",
        "alpha",
        "intensity",
        "fade_in",
        "soft",
        "distortion",
        "roughness",
        "metallic",
        "flipbook",
        "material",
        "trail",
    ];
    starts.iter().any(|start| key.starts_with(start))
}

fn hide_smoke(system: &mut System) {
    if let Some(Interaction::Smoke(smoke)) = &mut system.interaction {
        (smoke.opacity, smoke.intensity) = (0.0, 0.0);
    }
}

/// Keeps what decides which pixels a particle covers.
fn show_overdraw(system: &mut System) {
    hide_smoke(system);
    if let Some(Interaction::Fluid(fluid)) = &mut system.interaction {
        fluid.whitewater = None;
    }
    let [red, green, blue] = OVERDRAW_LAYERS.map(f32::recip);
    let (before, plain) = (std::mem::take(&mut system.draw), Draw::default());
    let is_strip = before.is_strip();
    system.draw = Draw {
        mode: if before.mode == Mode::Liquid { Mode::Spheres } else { before.mode },
        blend: Some(Blend::Additive),
        color: Color([red, green, blue, 1.0]).into(),
        color_over_life: None,
        color_by_speed: None,
        alpha_over_life: None,
        intensity: plain.intensity,
        fade_in: 0.0,
        softness: 0.0,
        soft: 0.0,
        texture: None,
        flipbook: plain.flipbook,
        fragment: None,
        distortion: None,
        lit: None,
        normal_map: None,
        roughness: None,
        metallic: 0.0,
        light: None,
        absorbs: false,
        anisotropy: None,
        material: None,
        mesh_colors: false,
        ..before
    };
    if is_strip {
        let trail = &mut system.draw.trail;
        (trail.color, trail.alpha) = (None, Some(Curve(vec![(0.0, 1.0)])));
        trail.tile_length = None;
    }
    // They still hide what is behind them.
    for color in system.collider.iter_mut().filter_map(|it| it.color_mut().as_mut()) {
        *color = Color::BLACK;
    }
}

/// Whether the particles of both move alike, so that the snapshots of one serve the other.
pub(super) fn moves_alike(a: &Scene, b: &Scene) -> bool {
    let motion = |scene: &Scene| {
        let (keys, mut scene) = (KeyFinder::new(scene), scene.clone());
        // Sub-emitters may take their colour, turn and growth from how their parents are drawn.
        let inherits = |it: &System| {
            it.emit.reads_parent_poses() || it.emit.from.as_ref().is_some_and(|it| it.inherit_color)
        };
        let is_inherited = scene.system.iter().any(inherits);
        for system in &mut scene.system {
            let draw = std::mem::take(&mut system.draw);
            if is_inherited {
                system.draw = Draw { size: None, ..draw };
            }
            hide_smoke(system);
        }
        let is_of_looks = |path: &[String]| {
            let key = |index: usize| path.get(index).map_or("", String::as_str);
            key(0) != "system" || (key(2) == "draw" && (!is_inherited || key(3) == "size"))
        };
        scene.animate.retain(|it| !keys.find(&it.key).is_ok_and(|path| is_of_looks(&path)));
        (scene.camera, scene.picture, scene.light) = Default::default();
        serde_json::to_value(&scene).unwrap_or(Value::Null)
    };
    motion(a) == motion(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_scene_has_each_preview_and_only_overdraw_may_change_its_motion() {
        for (name, _) in Scene::built_ins().chain(Scene::built_in_effects()) {
            let scene = Scene::built_in(name).unwrap();
            for backdrop in [Backdrop::Light, Backdrop::Overdraw] {
                let muted = scene.system_names().into_iter().take(1).collect();
                let mut shown = scene.clone();
                Preview { muted, backdrop, ..Preview::default() }.apply(&mut shown);
                shown.check_values().unwrap();
                assert!(backdrop == Backdrop::Overdraw || moves_alike(&scene, &shown), "{name}");
            }
            let mut faster = scene.clone();
            faster.system[0].emit.speed.max += 1.0;
            assert!(!moves_alike(&scene, &faster), "{name}");
        }
    }

    #[test]
    fn a_parents_growth_is_motion_where_a_sub_emitter_inherits_it() {
        let scene = |growth: u8, inherits: bool| {
            let text = format!(
                "version = 1
                [[system]]
                emit = {{ rate = 1, lifetime = 1 }}
                draw.size_over_life = [1, {growth}]
                [[system]]
                emit.lifetime = 1
                emit.from = {{ system = 'system0', inherit_scale = {inherits} }}"
            );
            Scene::parse(&text).unwrap()
        };
        assert!(moves_alike(&scene(2, false), &scene(3, false)));
        assert!(!moves_alike(&scene(2, true), &scene(3, true)));
    }

    #[test]
    fn a_solo_wins_over_a_mute_while_its_system_is_there() {
        let scene = Scene::parse("version = 1\nsystem = [{ name = 'a' }, { name = 'b' }]").unwrap();
        let shown = |muted: &str, soloed: &str| {
            let (muted, soloed) = ([muted.into()].into(), [soloed.into()].into());
            Preview { muted, soloed, ..Preview::default() }.shown(&scene)
        };
        assert_eq!(shown("a", "a"), [true, false]);
        assert_eq!(shown("a", "deleted"), [false, true]);
    }
}
