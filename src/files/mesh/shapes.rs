//! Generated meshes. Each is closed, centred on the origin, and about one unit across.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::{Corner, Faces, Mesh};

impl Mesh {
    /// A cube of side 1.
    pub fn cube() -> Self {
        let corner = |bits: u32| Vec3::from([1, 2, 4].map(|bit| (bits & bit).min(1) as f32)) - 0.5;
        let sides =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        faceted((0..8).map(corner).collect(), sides.into_iter().flat_map(halves))
    }

    /// A smooth sphere of diameter 1, in 320 triangles.
    pub fn sphere() -> Self {
        let (normals, triangles) = icosphere(2);
        let positions = normals.iter().map(|normal| *normal * 0.5).collect();
        Self { positions, normals, triangles, attributes: Vec::new() }
    }

    /// A faceted lump for debris, in 80 triangles: a ball with pieces chipped off.
    pub fn rock() -> Self {
        // The direction in which each chip faces, and its distance from the centre.
        const CHIPS: [([f32; 3], f32); 9] = [
            ([0.2, 1.0, 0.1], 0.30),
            ([-0.3, -1.0, 0.2], 0.33),
            ([0.9, 0.5, 0.5], 0.38),
            ([-0.7, 0.6, 0.6], 0.35),
            ([0.1, -0.2, 1.0], 0.39),
            ([-0.5, 0.3, -0.9], 0.34),
            ([0.6, -0.5, -0.7], 0.36),
            ([0.5, 0.6, -0.8], 0.41),
            ([-0.9, -0.5, -0.2], 0.44),
        ];
        let (directions, triangles) = icosphere(1);
        let surface = |direction: Vec3| {
            let reaches = CHIPS.iter().map(|(facing, distance)| {
                distance / direction.dot(Vec3::from(*facing).normalize()).max(1e-3)
            });
            direction * reaches.fold(0.55, f32::min)
        };
        faceted(directions.into_iter().map(surface).collect(), triangles)
    }

    /// A smooth ring about the y axis: a tube of radius 0.15 around a circle of radius 0.35.
    pub fn torus() -> Self {
        const AROUND: u32 = 32;
        const ACROSS: u32 = 16;
        let index = |around: u32, across: u32| around % AROUND * ACROSS + across % ACROSS;
        let mut mesh = Self::default();
        for around in 0..AROUND {
            let (z, x) = (TAU * around as f32 / AROUND as f32).sin_cos();
            let outwards = Vec3::new(x, 0.0, z);
            for across in 0..ACROSS {
                let (up, out) = (TAU * across as f32 / ACROSS as f32).sin_cos();
                let normal = outwards * out + Vec3::Y * up;
                mesh.positions.push(outwards * 0.35 + normal * 0.15);
                mesh.normals.push(normal);
                let steps = [(0, 0), (0, 1), (1, 1), (1, 0)];
                mesh.triangles.extend(halves(steps.map(|(a, b)| index(around + a, across + b))));
            }
        }
        mesh
    }
}

pub(super) fn halves([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

fn faceted(positions: Vec<Vec3>, triangles: impl IntoIterator<Item = [u32; 3]>) -> Mesh {
    let with_normal = |triangle: [u32; 3]| {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        triangle.map(|position| Corner { position, normal: (b - a).cross(c - a), uv: Vec2::ZERO })
    };
    let triangles = triangles.into_iter().map(with_normal).collect();
    Faces { positions, triangles, ..Faces::default() }.into_mesh()
}

/// Points on the unit sphere: an icosahedron whose triangles are each quartered `splits` times.
fn icosphere(splits: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    // Two poles, and between them ten points that zigzag above and below the equator.
    let zigzag = (0..10u8).map(|step| {
        let (z, x) = (TAU * f32::from(step) / 10.0).sin_cos();
        Vec3::new(x, if step % 2 == 0 { 0.5 } else { -0.5 }, z).normalize()
    });
    let mut points: Vec<_> = zigzag.chain([Vec3::Y, Vec3::NEG_Y]).collect();
    let around = (0..10).step_by(2).flat_map(|step| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|ahead| (step + ahead) % 10);
        [[10, c, a], [a, c, b], [b, c, d], [11, b, d]]
    });
    let mut triangles: Vec<[u32; 3]> = around.collect();
    for _ in 0..splits {
        let mut middles = BTreeMap::new();
        let mut middle = |a: u32, b: u32| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                points.push((points[a as usize] + points[b as usize]).normalize());
                points.len() as u32 - 1
            })
        };
        let quarters = triangles.into_iter().flat_map(|[a, b, c]| {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        });
        triangles = quarters.collect();
    }
    (points, triangles)
}
