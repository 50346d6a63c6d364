//! What the player is doing.

use glam::{Vec2, Vec3};

use crate::Camera;

macro_rules! keys {
    ($($key:ident: $($code:ident)|+,)+) => {
        /// A key or a mouse button. Keys are named by their place on a US keyboard, so `W`, `A`,
        /// `S` and `D` lie together in any layout.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!("The key ", stringify!($key), ".")] $key,)+
            /// The mouse's main button.
            MouseLeft,
            /// The mouse's second button.
            MouseRight,
            /// The mouse's middle button.
            MouseMiddle,
        }

        #[cfg(feature = "window")]
        impl Key {
            pub(super) fn of_code(code: winit::keyboard::KeyCode) -> Option<Self> {
                match code {
                    $($(winit::keyboard::KeyCode::$code)|+ => Some(Self::$key),)+
                    _ => None,
                }
            }
        }
    };
}

keys! {
    A: KeyA, B: KeyB, C: KeyC, D: KeyD, E: KeyE, F: KeyF, G: KeyG, H: KeyH, I: KeyI, J: KeyJ,
    K: KeyK, L: KeyL, M: KeyM, N: KeyN, O: KeyO, P: KeyP, Q: KeyQ, R: KeyR, S: KeyS, T: KeyT,
    U: KeyU, V: KeyV, W: KeyW, X: KeyX, Y: KeyY, Z: KeyZ,
    Digit0: Digit0 | Numpad0, Digit1: Digit1 | Numpad1, Digit2: Digit2 | Numpad2,
    Digit3: Digit3 | Numpad3, Digit4: Digit4 | Numpad4, Digit5: Digit5 | Numpad5,
    Digit6: Digit6 | Numpad6, Digit7: Digit7 | Numpad7, Digit8: Digit8 | Numpad8,
    Digit9: Digit9 | Numpad9,
    Left: ArrowLeft, Right: ArrowRight, Up: ArrowUp, Down: ArrowDown,
    Space: Space, Enter: Enter | NumpadEnter, Escape: Escape, Tab: Tab, Backspace: Backspace,
    Shift: ShiftLeft | ShiftRight, Control: ControlLeft | ControlRight, Alt: AltLeft | AltRight,
}

/// The keys and the pointer, as they are for one step.
#[derive(Clone, Debug, Default)]
pub struct Input {
    held: Vec<Key>,
    pressed: Vec<Key>,
    /// From -1 to 1 across the frame, with +y up.
    place: Vec2,
    pointer: Vec3,
    direction: Vec3,
}

impl Input {
    /// Whether `key` is down. A tap that is shorter than a step counts for one step.
    pub fn held(&self, key: Key) -> bool {
        self.held.contains(&key) || self.pressed(key)
    }

    /// Whether `key` went down since the step before. Each press is seen by exactly one step.
    pub fn pressed(&self, key: Key) -> bool {
        self.pressed.contains(&key)
    }

    /// -1 while `less` is held, 1 while `more` is, and 0 for both or neither.
    pub fn axis(&self, less: Key, more: Key) -> f32 {
        f32::from(self.held(more)) - f32::from(self.held(less))
    }

    /// The pointer in world space, on the plane through the camera's target that faces the camera.
    /// Until it first moves, it is at the middle of the frame.
    pub fn pointer(&self) -> Vec3 {
        self.pointer
    }

    /// The direction of the line of sight through [`pointer`](Self::pointer), for picking in 3D.
    pub fn pointer_direction(&self) -> Vec3 {
        self.direction
    }

    pub(super) fn set(&mut self, key: Key, is_down: bool) {
        if !is_down {
            self.held.retain(|&held| held != key);
        } else if !self.held.contains(&key) {
            self.held.push(key);
            self.press(key);
        }
    }

    pub(super) fn press(&mut self, key: Key) {
        if !self.pressed(key) {
            self.pressed.push(key);
        }
    }

    pub(super) fn release_all(&mut self) {
        self.held.clear();
    }

    pub(super) fn point(&mut self, place: Vec2) {
        self.place = place;
    }

    pub(super) fn begin_step(&mut self, camera: &Camera, aspect: f32) {
        let mut under = *camera;
        under.pan(self.place * Vec2::new(aspect, 1.0) / 2.0);
        self.pointer = under.target;
        let eye = if camera.orthographic.is_some() { under.position } else { camera.position };
        self.direction = (self.pointer - eye).normalize_or(Vec3::NEG_Z);
    }

    pub(super) fn end_step(&mut self) {
        self.pressed.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_steps_is_seen_once_and_a_repeat_is_no_press() {
        let mut input = Input::default();
        [(Key::A, true), (Key::A, false), (Key::B, true)]
            .into_iter()
            .for_each(|(key, is_down)| input.set(key, is_down));
        assert!(input.pressed(Key::A) && input.held(Key::A) && input.pressed(Key::B));
        input.end_step();
        input.set(Key::B, true);
        assert!(!input.held(Key::A) && input.held(Key::B) && !input.pressed(Key::B));
        assert_eq!(input.axis(Key::B, Key::A), -1.0);
    }

    #[test]
    fn all_of_the_line_of_sight_is_drawn_under_the_pointer() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut signed = || 2.0 * random.f32() - 1.0;
        for round in 0..200 {
            let target = Vec3::new(signed(), signed(), signed());
            let mut camera = Camera::new(9.0 * Vec3::new(signed(), signed(), 1.0), target);
            camera.orthographic = (round % 2 == 0).then_some(7.0);
            let (place, aspect) = (Vec2::new(signed(), signed()), 1.5 + signed());
            let mut input = Input::default();
            input.point(place);
            input.begin_step(&camera, aspect);
            for beyond in [0.0, 3.0] {
                let point = input.pointer() + beyond * input.pointer_direction();
                let drawn = camera.world_to_clip(aspect).project_point3(point).truncate();
                assert!(drawn.abs_diff_eq(place, 1e-4), "{drawn} is not {place}");
            }
        }
    }
}
