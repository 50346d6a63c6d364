//! Points spread evenly over a model, for particles to be born at.

use glam::{UVec2, UVec4, Vec2, Vec3, Vec4};

use super::{Model, ModelTexture, ModelVertex, TextureWrap};
use crate::files::srgb::{linear_to_srgb, srgb_to_linear};

/// In the rest pose, and with the colour of the surface.
pub(crate) struct SurfacePoint {
    pub vertex: ModelVertex,
    /// sRGB and alpha.
    pub color: [u8; 4],
}

impl Model {
    /// In the order in which they dissolve.
    pub fn surface_points(&self, count: usize) -> Vec<SurfacePoint> {
        let positions = self.rest_positions();
        let area = |triangle: &[u32; 4]| {
            let [a, b, c] = [0, 1, 2].map(|corner| positions[triangle[corner] as usize].as_dvec3());
            (b - a).cross(c - a).length()
        };
        let sums = Vec::from_iter(self.triangles.iter().scan(0.0, |sum, triangle| {
            *sum += area(triangle);
            Some(*sum)
        }));
        let point = |index: usize| {
            let wanted = (index as f64 + 0.5) / count as f64 * sums[sums.len() - 1];
            let triangle =
                self.triangles[sums.partition_point(|&sum| sum < wanted).min(sums.len() - 1)];
            // The R2 sequence, folded into the triangle.
            let [u, v] = [0.754_877_666_2, 0.569_840_291]
                .map(|step| (0.5 + index as f64 * step).fract() as f32);
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            self.point_in(triangle, [1.0 - u - v, u, v])
        };
        let mut points = Vec::from_iter((0..count).map(point));
        points.sort_by(|a, b| a.vertex.dissolves_at.total_cmp(&b.vertex.dissolves_at));
        points
    }

    fn point_in(&self, [a, b, c, material]: [u32; 4], shares: [f32; 3]) -> SurfacePoint {
        let corners @ [a, b, c] = [a, b, c].map(|index| &self.vertices[index as usize]);
        let mean = |of: fn(&ModelVertex) -> Vec3| {
            of(a) * shares[0] + of(b) * shares[1] + of(c) * shares[2]
        };
        let influences = corners.iter().zip(shares).flat_map(|(corner, share)| {
            (0..4).map(move |at| (corner.joints[at], corner.weights[at] * share))
        });
        let (joints, weights) = strongest_influences(influences);
        let flat = (b.position - a.position).cross(c.position - a.position).normalize_or(Vec3::Y);
        let others = mean(|it| it.uv.extend(it.dissolves_at));
        let vertex = ModelVertex {
            position: mean(|it| it.position),
            normal: mean(|it| it.normal).normalize_or(flat),
            color: mean(|it| it.color),
            joints,
            weights,
            uv: others.truncate(),
            dissolves_at: others.z,
        };
        let material = &self.materials[material as usize];
        let texel =
            material.textures[0].map_or(Vec3::ONE, |texture| self.texel(texture, vertex.uv));
        let [red, green, blue] =
            (material.color.truncate() * vertex.color * texel).to_array().map(linear_to_srgb);
        SurfacePoint { vertex, color: [red, green, blue, u8::MAX] }
    }

    fn texel(&self, texture: ModelTexture, uv: Vec2) -> Vec3 {
        let image = &self.images[texture.image];
        let wrapped = Vec2::from([0, 1].map(|axis| match texture.wraps[axis] {
            TextureWrap::Repeat => uv[axis].rem_euclid(1.0),
            TextureWrap::Clamp => uv[axis],
            TextureWrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        }));
        let size = UVec2::from(image.size);
        let at = (wrapped * size.as_vec2()).as_uvec2().min(size - 1);
        let [red, green, blue, _] = image.pixels[(at.y * size.x + at.x) as usize];
        [red, green, blue].map(srgb_to_linear).into()
    }
}

/// The four joints that weigh most among at least four `influences`, with weights that add up to 1.
pub(in crate::files) fn strongest_influences(
    influences: impl Iterator<Item = (u32, f32)>,
) -> (UVec4, Vec4) {
    let mut sums: Vec<(u32, f32)> = Vec::new();
    for (joint, weight) in influences {
        match sums.iter_mut().find(|(known, _)| *known == joint) {
            Some((_, sum)) => *sum += weight,
            None => sums.push((joint, weight)),
        }
    }
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    let strongest = [0, 1, 2, 3].map(|at| sums.get(at).copied().unwrap_or((sums[0].0, 0.0)));
    let weights = Vec4::from(strongest.map(|(_, weight)| weight));
    // A vertex that nobody painted follows its first joint.
    let total = weights.element_sum();
    (strongest.map(|(joint, _)| joint).into(), if total > 0.0 { weights / total } else { Vec4::X })
}
