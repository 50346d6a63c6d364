//! What gives a sense of scale: the grid, a figure, and the legend of overdraw.

use egui::{Align2, Color32, FontId, Rect, Rgba, Ui, vec2};
use glam::Vec3;

use super::projection::{Projection, circle};
use crate::app::panel::theme::{self, BRIGHT};
use crate::app::preview::OVERDRAW_LAYERS;

/// The cells from the grid's middle to its edge.
const REACH: i16 = 10;
/// It shows on light and on dark.
const GREY: Color32 = Color32::from_gray(130);

/// On the ground, or upright for a flat view from the front. A cell is a power of ten.
pub(in crate::app::panel) fn paint_grid(projection: &Projection) {
    let cell = 10f32.powf((projection.height() / 1.5).log10().floor());
    let is_upright = projection.camera.orthographic.is_some() && projection.axes[2].y.abs() < 0.1;
    let [across, along] = [Vec3::X, if is_upright { Vec3::Y } else { Vec3::Z }];
    let nearest = |axis: Vec3| axis * (projection.camera.target.dot(axis) / cell).round() * cell;
    let middle = nearest(across) + nearest(along);
    for (side, way) in [(across, along), (along, across)] {
        for line in -REACH..=REACH {
            let start = middle + side * cell * f32::from(line);
            let strength = if start.dot(side).abs() < cell / 2.0 { 0.55 } else { 0.25 };
            for piece in -REACH..REACH {
                let ends = [piece, piece + 1].map(|at| start + way * cell * f32::from(at));
                let fade =
                    1.0 - ends[0].midpoint(ends[1]).distance(middle) / (cell * f32::from(REACH));
                if fade > 0.0 {
                    projection.line(&ends, (1.0, GREY.gamma_multiply(strength * fade)));
                }
            }
        }
    }
    let (corner, font) = (projection.painter.clip_rect().left_bottom(), FontId::proportional(10.0));
    let label = format!("grid {}", crate::app::panel::fields::rounded(cell.into(), 1));
    projection.painter.text(corner + vec2(5.0, -3.0), Align2::LEFT_BOTTOM, label, font, GREY);
}

/// A person who is 1.8 units tall stands beside the origin, and faces the camera.
pub(in crate::app::panel) fn paint_figure(projection: &Projection) {
    /// The right half of the outline, from the neck down.
    const HALF: [[f32; 2]; 15] = [
        [0.05, 1.58],
        [0.06, 1.52],
        [0.22, 1.46],
        [0.29, 1.12],
        [0.3, 0.8],
        [0.24, 0.8],
        [0.21, 1.1],
        [0.17, 1.3],
        [0.15, 1.08],
        [0.18, 0.9],
        [0.16, 0.08],
        [0.22, 0.0],
        [0.07, 0.0],
        [0.05, 0.45],
        [0.0, 0.84],
    ];
    let (right, feet, stroke) = (projection.axes[0], Vec3::NEG_X * 1.5, (1.5, GREY));
    for side in [right, -right] {
        projection.line(&HALF.map(|[x, y]| feet + side * x + Vec3::Y * y), stroke);
    }
    projection.line(&circle(feet + Vec3::Y * 1.685, right.cross(Vec3::Y), 0.115), stroke);
}

pub(in crate::app::panel) fn paint_overdraw_legend(ui: &Ui, view: Rect) {
    let bar = Rect::from_min_size(view.right_bottom() - vec2(160.0, 14.0), vec2(144.0, 6.0));
    let most = OVERDRAW_LAYERS[2];
    let color = |at: f32| {
        let [red, green, blue] = OVERDRAW_LAYERS.map(|full| (most.powf(at) / full).min(1.0));
        Color32::from(Rgba::from_rgb(red, green, blue))
    };
    theme::ramp(ui, bar, (0..=28u8).map(|step| f32::from(step) / 28.0).map(|at| (at, color(at))));
    for layers in [1.0].into_iter().chain(OVERDRAW_LAYERS) {
        let label = if layers == 1.0 { "1 layer".into() } else { layers.to_string() };
        let place = bar.lerp_inside([layers.log(most), 0.0]);
        ui.painter().text(place, Align2::CENTER_BOTTOM, label, FontId::proportional(10.0), BRIGHT);
    }
}
