//! Surfaces of revolution about the y axis.

use glam::{Vec2, Vec3};

use super::shapes::halves;
use super::{Mesh, VertexAttributes};

impl Mesh {
    /// Sweeps `profile` through `arc` radians, anticlockwise from +x as seen from above. For a v from 0 to 1 it
    /// gives a point and its normal, each as a radius and a height. A shader may move the circles apart, so
    /// triangles with no area are kept. Where `is_inward`, v runs in the other sense about the normal.
    pub fn revolved(
        [around, along]: [u32; 2],
        arc: f32,
        is_inward: bool,
        profile: impl Fn(f32) -> [Vec2; 2],
    ) -> Self {
        let mut mesh = Self::default();
        for (row, column) in (0..=along).flat_map(|row| (0..=around).map(move |it| (row, it))) {
            let uv = Vec2::new(column as f32 / around as f32, row as f32 / along as f32);
            // A whole turn has to end exactly where it starts.
            let (sine, cosine) = (arc * uv.x % std::f32::consts::TAU).sin_cos();
            let [point, normal] =
                profile(uv.y).map(|it| Vec3::new(it.x * cosine, it.y, -it.x * sine));
            mesh.positions.push(point);
            mesh.normals.push(normal);
            mesh.attributes.push(VertexAttributes::at(uv));
            if row < along && column < around {
                let (low, high) = (row * (around + 1) + column, (row + 1) * (around + 1) + column);
                let quad = if is_inward {
                    [low, high, high + 1, low + 1]
                } else {
                    [low, low + 1, high + 1, high]
                };
                mesh.triangles.extend(halves(quad));
            }
        }
        mesh
    }
}
