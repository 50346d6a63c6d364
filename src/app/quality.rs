//! The costly features that the window goes without on a slow device.

use crate::Scene;
use crate::scene::KeyFinder;

/// Each level also lacks what the one before does.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) enum Quality {
    #[default]
    Full,
    Medium,
    Low,
}

impl Quality {
    /// The levels below the full one, best first.
    pub const LOWER: [Self; 2] = [Self::Medium, Self::Low];

    /// For the user.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }

    /// What is turned off, for the user.
    pub fn lacks(self) -> &'static str {
        match self {
            Self::Full => "nothing",
            Self::Medium => "anti-aliasing, depth of field and motion blur",
            Self::Low => {
                "anti-aliasing, depth of field, motion blur, shadows and ambient occlusion"
            }
        }
    }

    /// Returns whether the scene had anything to turn off.
    pub fn apply(self, scene: &mut Scene) -> bool {
        use std::mem::take;
        let mut is_changed = false;
        if self >= Self::Medium {
            is_changed |= take(&mut scene.picture.antialias);
            is_changed |= take(&mut scene.camera.aperture) + take(&mut scene.camera.shutter) > 0.0;
        }
        if self >= Self::Low {
            is_changed |= take(&mut scene.light.shadows) | (take(&mut scene.light.occlusion) > 0.0);
        }
        if self > Self::Full && !scene.animate.is_empty() {
            let keys = KeyFinder::new(scene);
            scene.animate.retain(|it| !keys.find(&it.key).is_ok_and(|path| self.turns_off(&path)));
        }
        is_changed
    }

    fn turns_off(self, path: &[String]) -> bool {
        match Vec::from_iter(path.iter().map(String::as_str))[..] {
            ["camera", "aperture" | "shutter"] => self >= Self::Medium,
            ["light", "occlusion"] => self >= Self::Low,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_turns_off_its_own_features_and_their_keyframes() {
        let full = Scene::parse(
            "version = 1
            picture.antialias = true
            camera.aperture = 0.1
            light = { shadows = true, occlusion = 1 }
            animate = [
                { key = 'camera.aperture', keys = [[0, 0], [1, 1]] },
                { key = 'light.occlusion', keys = [[0, 0], [1, 1]] },
            ]",
        )
        .unwrap();
        let left = |quality: Quality| {
            let mut scene = full.clone();
            let is_changed = quality.apply(&mut scene);
            assert!(!quality.apply(&mut scene));
            (is_changed, scene.picture.antialias, scene.light.shadows, scene.animate.len())
        };
        assert_eq!(left(Quality::Full), (false, true, true, 2));
        assert_eq!(left(Quality::Medium), (true, false, true, 1));
        assert_eq!(left(Quality::Low), (true, false, false, 0));
    }
}
