//! A mesh baked into a signed distance field.

mod inside;
mod sample_grid;
mod triangle;
mod unsigned;

use glam::Vec3;

use self::inside::CLEARANCE;
use self::sample_grid::{SampleGrid, points_between};
use self::triangle::Triangle;
use self::unsigned::UnsignedField;
use super::Mesh;
use crate::files::Grid;

/// Cells of free space on every side of the mesh.
const MARGIN: u32 = 3;
/// Thin parts grow by this many cells on each side. Over one half, the interpolated field is
/// negative all over a sheet, however it lies between the samples.
const SKIN: f32 = 0.625;
/// A surface is thin where no well-buried sample lies within this many cells along each axis.
const SOLID_REACH: f32 = 2.5;

/// The distance to a surface in the mesh's units, negative inside, sampled at `min + index * cell`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DistanceField {
    pub min: Vec3,
    pub cell: f32,
    pub grid: Grid<f32>,
}

impl DistanceField {
    /// The most cells along a mesh's longest side.
    pub const MAX_RESOLUTION: u32 = 512;
}

impl Mesh {
    /// The field with `resolution` cells along the longest side, and a margin of three more.
    /// `resolution` is held to 1 to [`DistanceField::MAX_RESOLUTION`].
    ///
    /// A closed mesh is solid, whichever way its triangles face. Walls that are open or thinner than
    /// a cell get a skin, so that the field changes sign across them too.
    pub fn distance_field(&self, resolution: u32) -> DistanceField {
        let resolution = resolution.clamp(1, DistanceField::MAX_RESOLUTION) as f32;
        let low = self.positions.iter().copied().fold(Vec3::INFINITY, Vec3::min);
        let extent = self.positions.iter().copied().fold(low, Vec3::max) - low;
        let cell = (extent.max_element() / resolution).max(f32::MIN_POSITIVE);
        let cells = (extent / cell).ceil().min(Vec3::splat(resolution));
        let low_in_cells = (cells - extent / cell) / 2.0 + MARGIN as f32;
        let sample_grid = SampleGrid { size: cells.as_uvec3() + 2 * MARGIN + 1 };
        let in_cells = |index: u32| (self.positions[index as usize] - low) / cell + low_in_cells;
        let triangles: Vec<_> =
            self.triangles.iter().map(|corners| Triangle::new(corners.map(in_cells))).collect();

        let mut values = signed_distances(&UnsignedField::new(sample_grid, &triangles));
        values.iter_mut().for_each(|value| *value *= cell);
        let grid = Grid { size: sample_grid.size.into(), values };
        DistanceField { min: low - low_in_cells * cell, cell, grid }
    }
}

fn signed_distances(field: &UnsignedField) -> Vec<f32> {
    let UnsignedField { sample_grid, distances, .. } = field;
    let is_inside = inside::find(field);
    let is_buried = |index: usize| is_inside[index] && distances[index] > CLEARANCE;
    let skin_at = |position: Vec3| {
        let (first, last) = sample_grid.within(position - SOLID_REACH, position + SOLID_REACH);
        let is_solid = points_between(first, last).any(|point| is_buried(sample_grid.index(point)));
        if is_solid { 0.0 } else { SKIN }
    };
    let skins: Vec<_> =
        field.closest_points.iter().map(|closest| skin_at(closest.position)).collect();
    let signed = |index: usize| {
        let sign = if is_inside[index] { -1.0 } else { 1.0 };
        sign * distances[index] - skins[field.closest_index[index] as usize]
    };
    let mut values: Vec<_> = (0..sample_grid.len()).map(signed).collect();
    seal(field, &is_inside, &mut values);
    values
}

/// Closes the slit where a thin part joins a solid one and so has no skin: every step that passes
/// through the surface gets a negative end.
fn seal(field: &UnsignedField, is_inside: &[bool], values: &mut [f32]) {
    /// A step that goes in and out again may only graze a solid, which must not get a bump.
    const BARELY_INSIDE: f32 = -0.01;
    for (axis, stride) in field.sample_grid.strides().into_iter().enumerate() {
        for (start, crossings) in field.crossings.iter().enumerate() {
            let end = start + stride;
            if !crossings.is_crossed(axis) || is_inside[start] || is_inside[end] {
                continue;
            }
            if crossings.net[axis] != 0 {
                for index in [start, end] {
                    values[index] = field.distances[index] - SKIN;
                }
            } else {
                let nearer = if values[start] <= values[end] { start } else { end };
                values[nearer] = values[nearer].min(BARELY_INSIDE);
            }
        }
    }
}
