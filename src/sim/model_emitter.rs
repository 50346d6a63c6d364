//! The pose of a model that particles are born on, as `place_on_model` in `kernels/particle/shapes.cl` takes it.

use glam::Mat4;

use crate::scene::{ModelSurface, Shape};

/// For the step from the time `start` to `end`.
pub(super) fn pose(
    surface: &ModelSurface,
    shape: Option<&Shape>,
    [start, end]: [f64; 2],
) -> Vec<f32> {
    let ModelSurface { model, points } = surface;
    let first_left = |time| {
        let gone = model.keys_at(time).dissolve;
        points.partition_point(|point| point.vertex.dissolves_at < gone) as f32
    };
    let is_edge = matches!(shape, Some(Shape::Model(shape)) if shape.edge);
    let mut floats = match is_edge {
        true => vec![first_left(start), first_left(end)],
        false => vec![first_left(end), points.len() as f32],
    };
    let rows = |matrix: Mat4| (0..3).flat_map(move |row| matrix.row(row).to_array());
    for (before, after) in model.joints_at(start).into_iter().zip(model.joints_at(end)) {
        floats.extend(rows(after).chain(rows((after - before) * (end - start).recip() as f32)));
    }
    floats
}
