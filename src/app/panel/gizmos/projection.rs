//! Between the world and the view, and lines drawn from one into the other.

use egui::{Painter, Pos2, Rect, Stroke};
use glam::Vec3;

use crate::Camera;

/// Nothing is drawn that is nearer than this share of the way to the camera's target.
const NEAR: f32 = 0.02;

pub(in crate::app::panel) struct Projection {
    pub camera: Camera,
    pub painter: Painter,
    /// Right, up and backwards.
    pub axes: [Vec3; 3],
    rect: Rect,
}

impl Projection {
    /// For a scene that fills `rect`.
    pub fn new(camera: Camera, rect: Rect, painter: Painter) -> Self {
        Self { camera, painter, axes: camera.axes(), rect }
    }

    /// How far `point` is beyond the near plane.
    fn clearance(&self, point: Vec3) -> f32 {
        match self.camera.orthographic {
            Some(_) => 1.0,
            None => self.depth(point) - NEAR * self.depth(self.camera.target),
        }
    }

    fn depth(&self, point: Vec3) -> f32 {
        self.camera.orthographic.map_or((self.camera.position - point).dot(self.axes[2]), |_| 1.0)
    }

    /// The world units that one of the screen's points spans at `point`.
    pub fn unit_at(&self, point: Vec3) -> f32 {
        2.0 * self.depth(point) / (self.camera.zoom_factor() * self.rect.height())
    }

    /// The world units from the bottom of the view to its top, at the camera's target.
    pub fn height(&self) -> f32 {
        self.unit_at(self.camera.target) * self.rect.height()
    }

    /// `None` behind the camera.
    pub fn place(&self, point: Vec3) -> Option<Pos2> {
        (self.clearance(point) >= 0.0).then(|| self.place_unclipped(point))
    }

    fn place_unclipped(&self, point: Vec3) -> Pos2 {
        let offset = (point - self.camera.position) / self.unit_at(point);
        self.rect.center() + egui::vec2(offset.dot(self.axes[0]), -offset.dot(self.axes[1]))
    }

    /// The point that is seen at `place` on the plane through `origin` with this `normal`.
    pub fn on_plane(&self, place: Pos2, origin: Vec3, normal: Vec3) -> Option<Vec3> {
        let ([right, up, back], Camera { position, target, .. }) = (self.axes, self.camera);
        let offset = (place - self.rect.center()) * self.unit_at(target);
        let through = target + right * offset.x - up * offset.y;
        let along = self.camera.orthographic.map_or((through - position).normalize(), |_| -back);
        let point = through + along * (origin - through).dot(normal) / along.dot(normal);
        (point.is_finite() && self.clearance(point) >= 0.0).then_some(point)
    }

    /// The part of a straight line that is before the camera.
    pub fn segment(&self, a: Vec3, b: Vec3) -> Option<[Pos2; 2]> {
        let (from, to) = (self.clearance(a), self.clearance(b));
        let crossing = a.lerp(b, from / (from - to));
        let ends = [if from < 0.0 { crossing } else { a }, if to < 0.0 { crossing } else { b }];
        let ends = ends.map(|end| self.place_unclipped(end));
        (from.max(to) >= 0.0 && ends.iter().all(|end| end.is_finite())).then_some(ends)
    }

    pub fn line(&self, points: &[Vec3], stroke: impl Into<Stroke>) {
        let stroke = stroke.into();
        for ends in points.array_windows().filter_map(|&[a, b]| self.segment(a, b)) {
            self.painter.line_segment(ends, stroke);
        }
    }
}

/// A closed line around `axis`.
pub(super) fn circle(middle: Vec3, axis: Vec3, radius: f32) -> Vec<Vec3> {
    const SIDES: u8 = 48;
    let (across, along) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
    let turns = (0..=SIDES).map(|side| f32::from(side) / f32::from(SIDES) * std::f32::consts::TAU);
    turns.map(|angle| middle + (across * angle.cos() + along * angle.sin()) * radius).collect()
}
