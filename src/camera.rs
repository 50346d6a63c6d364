//! Where a scene is seen from.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

use crate::scene::{self, CameraKey};

/// The near plane, as a share of the distance to the target.
const NEAR: f32 = 1e-3;
/// An orthographic view reaches this many times its height or distance before and behind the camera.
const ORTHOGRAPHIC_REACH: f32 = 100.0;

/// A view at one instant. +y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where the camera is.
    pub position: Vec3,
    /// What it looks at.
    pub target: Vec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
    /// For an orthographic view, the height of the image in world units.
    pub orthographic: Option<f32>,
}

impl Camera {
    /// A perspective view of 45 degrees.
    pub fn new(position: Vec3, target: Vec3) -> Self {
        Self { position, target, fov: 45.0, orthographic: None }
    }

    /// From world space to OpenGL's clip space, for an image `aspect` times as wide as it is high.
    pub fn world_to_clip(&self, aspect: f32) -> Mat4 {
        let [right, up, back] = self.axes();
        let turn = Mat4::from_cols(right.extend(0.0), up.extend(0.0), back.extend(0.0), Vec4::W);
        let distance = self.position.distance(self.target);
        let (z, w) = match self.orthographic {
            Some(height) => (Vec4::NEG_Z / (ORTHOGRAPHIC_REACH * height.max(distance)), Vec4::W),
            // The far plane is at infinity.
            None => (Vec4::new(0.0, 0.0, -1.0, -1.0), Vec4::NEG_Z * (2.0 * NEAR * distance)),
        };
        let zoom = self.zoom_factor();
        let projection = Mat4::from_cols(Vec4::X * zoom / aspect, Vec4::Y * zoom, z, w);
        projection * turn.transpose() * Mat4::from_translation(-self.position)
    }

    /// Turns about the target by `degrees`: around +y, and upwards.
    pub fn orbit(&mut self, degrees: Vec2) {
        let [right, _, back] = self.axes();
        let height = back.y.clamp(-1.0, 1.0).asin();
        let limit = FRAC_PI_2 - 0.01;
        let rise = (height + degrees.y.to_radians()).clamp(-limit, limit) - height;
        let turn =
            Quat::from_rotation_y(degrees.x.to_radians()) * Quat::from_axis_angle(right, -rise);
        self.position = self.target + turn * (self.position - self.target);
    }

    /// Moves the camera and its target right and up, in heights of the image.
    pub fn pan(&mut self, heights: Vec2) {
        let [right, up, _] = self.axes();
        let depth =
            if self.orthographic.is_some() { 1.0 } else { self.position.distance(self.target) };
        let shift = (right * heights.x + up * heights.y) * (2.0 * depth / self.zoom_factor());
        self.position += shift;
        self.target += shift;
    }

    /// Makes things at the target look `factor` times as large, as far as 32-bit floats allow.
    pub fn zoom(&mut self, factor: f32) {
        let nearest = (4.0 * f32::EPSILON * self.target.length()).max(1e-9);
        let zoomed = |length: f32| (length / factor).clamp(nearest, nearest.max(1e16));
        match &mut self.orthographic {
            Some(height) => *height = zoomed(*height),
            None => {
                let distance = zoomed(self.position.distance(self.target));
                self.position = self.target + self.axes()[2] * distance;
            }
        }
    }

    /// Half-heights of the image for each world unit, where the clip-space w is 1.
    pub(crate) fn zoom_factor(&self) -> f32 {
        self.orthographic.map_or(1.0 / (self.fov.to_radians() / 2.0).tan(), |height| 2.0 / height)
    }

    /// Right, up and backwards. Looking straight down, right is +x.
    pub(crate) fn axes(&self) -> [Vec3; 3] {
        let back = (self.position - self.target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        [right, back.cross(right), back]
    }

    /// A scene's camera at `time`. `bounds` is the box that it frames if it has no position.
    pub(crate) fn of_scene(
        camera: &scene::Camera,
        bounds: (Vec3, Vec3),
        time: f64,
        aspect: f32,
    ) -> Self {
        let target = camera.target.map_or(Vec3::ZERO, Vec3::from);
        let position = camera.position.map_or(Vec3::Z, Vec3::from);
        let mut view =
            Self { position, target, fov: camera.fov, orthographic: camera.orthographic };
        if !camera.key.is_empty() {
            view.follow(&camera.key, time as f32);
        } else if camera.position.is_none() {
            view.frame(camera.target.map(Vec3::from), bounds, aspect);
        }
        if camera.turntable != 0.0 {
            let turns = (time / f64::from(camera.turntable)).fract() as f32;
            view.position =
                view.target + Quat::from_rotation_y(turns * TAU) * (view.position - view.target);
        }
        view
    }

    /// Backs away until the ball around the box is in view, so that it stays in view when turned.
    fn frame(&mut self, target: Option<Vec3>, (low, high): (Vec3, Vec3), aspect: f32) {
        self.target = target.unwrap_or(low.midpoint(high));
        let radius = (high - self.target).max(self.target - low).length();
        let distance_out = self.target.length();
        let is_point = radius <= (1e-6 * distance_out).min(0.01);
        // The camera has to stand some 32-bit floats away from its target.
        let radius = if is_point { 1.0 } else { radius }.max(2.0 * f32::EPSILON * distance_out);
        let half_angle = ((self.fov.to_radians() / 2.0).tan() * aspect.min(1.0)).atan();
        let back = if self.orthographic.is_some() {
            Vec3::Z
        } else {
            Vec3::new(0.0, 0.35, 1.0).normalize()
        };
        self.position = self.target + back * (1.02 * radius / half_angle.sin());
    }

    /// A cubic Hermite spline through the keys, which starts and ends at rest.
    fn follow(&mut self, keys: &[CameraKey], time: f32) {
        let next = keys.partition_point(|key| key.time <= time).min(keys.len() - 1);
        let last = next.saturating_sub(1);
        let span = keys[next].time - keys[last].time;
        let t = if span > 0.0 { ((time - keys[last].time) / span).clamp(0.0, 1.0) } else { 0.0 };
        let spline = |value: &dyn Fn(&CameraKey) -> Vec3| {
            let slope = |index: usize| match (
                index.checked_sub(1).map(|i| &keys[i]),
                keys.get(index + 1),
            ) {
                (Some(before), Some(after)) => {
                    (value(after) - value(before)) / (after.time - before.time)
                }
                _ => Vec3::ZERO,
            };
            let bend = (slope(last) * (1.0 - t) - slope(next) * t) * (span * t * (1.0 - t));
            value(&keys[last]).lerp(value(&keys[next]), t * t * (3.0 - 2.0 * t)) + bend
        };
        let Self { target, fov, .. } = *self;
        self.position = spline(&|key| key.position.into());
        self.target = spline(&|key| key.target.map_or(target, Vec3::from));
        self.fov = spline(&|key| Vec3::splat(key.fov.unwrap_or(fov))).x.clamp(0.01, 179.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_screen(camera: &Camera, point: Vec3, aspect: f32) -> Vec3 {
        camera.world_to_clip(aspect).project_point3(point)
    }

    #[test]
    fn the_field_of_view_is_vertical_and_x_is_to_the_right() {
        let camera = Camera { fov: 90.0, ..Camera::new(Vec3::Z * 2.0, Vec3::ZERO) };
        assert!(
            on_screen(&camera, Vec3::new(2.0, 2.0, 0.0), 2.0)
                .truncate()
                .abs_diff_eq(Vec2::new(0.5, 1.0), 1e-6)
        );
        let flat = Camera { orthographic: Some(8.0), ..camera };
        assert!(
            on_screen(&flat, Vec3::new(2.0, 2.0, -7.0), 2.0)
                .truncate()
                .abs_diff_eq(Vec2::new(0.25, 0.5), 1e-6)
        );
        assert!(Camera::new(Vec3::Y, Vec3::ZERO).world_to_clip(1.0).is_finite());
    }

    #[test]
    fn a_framed_box_is_in_view_at_any_size_and_shape() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let scale = 10f32.powf(random.f32() * 10.0 - 4.0);
            let aspect = 0.3 + 3.0 * random.f32();
            let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) * scale;
            let low = point() * 10.0;
            let high = low + point();
            let camera = Camera::of_scene(&scene::Camera::default(), (low, high), 0.0, aspect);
            for corner in [low, high, low.with_x(high.x), low.with_y(high.y), high.with_z(low.z)] {
                assert!(on_screen(&camera, corner, aspect).abs().max_element() <= 1.0);
            }
        }
    }

    #[test]
    fn panning_moves_the_picture_by_that_much_and_orbiting_keeps_the_distance() {
        let mut camera = Camera::new(Vec3::new(3.0, 4.0, 12.0), Vec3::ZERO);
        camera.orbit(Vec2::new(40.0, 500.0));
        assert!((camera.position.length() - 13.0).abs() < 1e-4 && camera.position.y > 12.99);
        camera.pan(Vec2::new(0.25, -0.1));
        assert!(
            on_screen(&camera, Vec3::ZERO, 1.0).truncate().abs_diff_eq(Vec2::new(-0.5, 0.2), 1e-3)
        );
    }

    #[test]
    fn a_path_passes_through_its_keys_and_a_turntable_comes_round() {
        let key = |time, x| CameraKey { time, position: [x, 0.0, 5.0], ..CameraKey::default() };
        let path = scene::Camera {
            key: vec![key(1.0, 0.0), key(2.0, 4.0), key(5.0, 1.0)],
            ..Default::default()
        };
        let at = |camera: &scene::Camera, time| {
            Camera::of_scene(camera, Default::default(), time, 1.0).position
        };
        assert_eq!(
            [0.0, 1.0, 2.0, 5.0, 9.0].map(|time| at(&path, time).x),
            [0.0, 0.0, 4.0, 1.0, 1.0]
        );
        let turning =
            scene::Camera { position: Some([0.0, 1.0, 5.0]), turntable: 8.0, ..Default::default() };
        assert!(at(&turning, 10.0).abs_diff_eq(Vec3::new(5.0, 1.0, 0.0), 1e-5));
    }
}
