//! The meshes that colliders are drawn as. Their faces look towards the particles.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Quat, Vec3};

use crate::files::{Grid, Mesh};
use crate::scene::{
    BoxCollider, CapsuleCollider, HeightFieldCollider, PlaneCollider, SphereCollider,
    rotation_matrix,
};

const PLANE_WIDTH: f32 = 1000.0;
/// The faces around a ball or a capsule. A multiple of four.
const AROUND: u32 = 64;
/// The most vertices along a side of a height field.
const GROUND_VERTICES: u32 = 512;

pub(super) fn plane(plane: &PlaneCollider) -> Mesh {
    let corner = |x, z| ((Vec3::new(x as f32, 0.5, z as f32) - 0.5) * PLANE_WIDTH, Vec3::Y);
    placed(grid_mesh([2, 2], corner), Vec3::ONE, upright(plane.normal.into()), plane.point.into())
}

pub(super) fn sphere(sphere: &SphereCollider) -> Mesh {
    let ball = placed(rod(sphere.radius, 0.0), Vec3::ONE, Mat3::IDENTITY, sphere.center.into());
    if sphere.inside { inside_out(ball) } else { ball }
}

pub(super) fn cuboid(cuboid: &BoxCollider) -> Mesh {
    let rotation = rotation_matrix(cuboid.rotation);
    let mesh = placed(Mesh::cube(), cuboid.size.into(), rotation, cuboid.center.into());
    if cuboid.inside { inside_out(mesh) } else { mesh }
}

pub(super) fn capsule(capsule: &CapsuleCollider) -> Mesh {
    let (from, to) = (Vec3::from(capsule.from), Vec3::from(capsule.to));
    placed(rod(capsule.radius, from.distance(to)), Vec3::ONE, upright(to - from), from.midpoint(to))
}

/// The top, and walls around it down to the height of black.
pub(super) fn ground(field: &HeightFieldCollider, heights: &Grid<f32>) -> Mesh {
    let [width, length, _] = heights.size;
    let [columns, rows] = [width, length].map(|side| side.min(GROUND_VERTICES));
    let point = |column: u32, row: u32| {
        let x = column.min(columns - 1) * (width - 1) / (columns - 1);
        let z = row.min(rows - 1) * (length - 1) / (rows - 1);
        let across = |pixel: u32, pixels: u32| pixel as f32 / (pixels - 1) as f32 - 0.5;
        let height = heights.values[(x + z * width) as usize];
        Vec3::new(across(x, width), height, across(z, length)) * Vec3::from(field.size)
    };
    let mut mesh = grid_mesh([columns, rows], |x, z| {
        let along_x = point(x + 1, z) - point(x.saturating_sub(1), z);
        let along_z = point(x, z + 1) - point(x, z.saturating_sub(1));
        (point(x, z), along_z.cross(along_x).normalize_or(Vec3::Y))
    });
    type Rim<'a> = &'a dyn Fn(u32) -> Vec3;
    let rims: [(u32, Vec3, Rim); 4] = [
        (columns, Vec3::Z, &|step| point(step, rows - 1)),
        (columns, Vec3::NEG_Z, &|step| point(columns - 1 - step, 0)),
        (rows, Vec3::X, &|step| point(columns - 1, rows - 1 - step)),
        (rows, Vec3::NEG_X, &|step| point(0, step)),
    ];
    for (count, normal, rim) in rims {
        let wall = grid_mesh([count, 2], |step, row| {
            (if row == 0 { rim(step) } else { rim(step).with_y(0.0) }, normal)
        });
        mesh = Mesh::joined(mesh, wall);
    }
    placed(mesh, Vec3::ONE, Mat3::IDENTITY, field.position.into())
}

/// A user's mesh may be open or face either way, so it gets both sides.
pub(super) fn model(mesh: Mesh, position: Vec3) -> Mesh {
    placed(Mesh::joined(inside_out(mesh.clone()), mesh), Vec3::ONE, Mat3::IDENTITY, position)
}

/// Scales, turns and then moves a mesh. An uneven scale suits only faces across the axes.
pub(super) fn placed(mut mesh: Mesh, scale: Vec3, rotation: Mat3, position: Vec3) -> Mesh {
    mesh.positions.iter_mut().for_each(|point| *point = rotation * (*point * scale) + position);
    mesh.normals.iter_mut().for_each(|normal| *normal = rotation * *normal);
    mesh
}

/// Turns +y to `direction`.
fn upright(direction: Vec3) -> Mat3 {
    Mat3::from_quat(Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y)))
}

fn inside_out(mut mesh: Mesh) -> Mesh {
    mesh.normals.iter_mut().for_each(|normal| *normal = -*normal);
    mesh.triangles.iter_mut().for_each(|corners| corners.reverse());
    mesh
}

/// Two halves of a ball, `length` apart along y, and the tube between them.
fn rod(radius: f32, length: f32) -> Mesh {
    grid_mesh([AROUND + 1, AROUND / 2 + 2], |column, row| {
        let is_lower = row > AROUND / 4;
        let down = PI * (row - u32::from(is_lower)) as f32 / (AROUND / 2) as f32;
        let normal = Vec3::Y.rotate_x(down).rotate_y(TAU * column as f32 / AROUND as f32);
        (normal * radius + Vec3::Y * length * if is_lower { -0.5 } else { 0.5 }, normal)
    })
}

/// A grid of vertices, each a position and a normal. From the front, rows go down and columns right.
fn grid_mesh([columns, rows]: [u32; 2], vertex: impl Fn(u32, u32) -> (Vec3, Vec3)) -> Mesh {
    let (positions, normals): (Vec<_>, _) =
        (0..columns * rows).map(|index| vertex(index % columns, index / columns)).unzip();
    let squares = (0..columns * (rows - 1)).filter(|index| index % columns + 1 < columns);
    let halves = |at| [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]];
    let has_area = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|index| positions[index as usize]);
        (b - a).cross(c - a) != Vec3::ZERO
    };
    let triangles = squares.flat_map(halves).filter(has_area).collect();
    Mesh { positions, normals, triangles, attributes: Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By the divergence theorem, so it is negative where the faces look inwards.
    fn volume(mesh: &Mesh) -> f32 {
        let mut sum = 0.0;
        for corners in &mesh.triangles {
            let [a, b, c] = corners.map(|index| mesh.positions[index as usize]);
            let facing = (b - a).cross(c - a).dot(mesh.normals[corners[0] as usize]);
            assert!(facing > -1e-6, "a normal points behind its face");
            sum += a.dot(b.cross(c)) / 6.0;
        }
        sum
    }

    #[test]
    fn solids_have_their_volumes_and_containers_face_inwards() {
        let (center, size, rotation) = ([1.0, 2.0, 3.0], [1.0, 2.0, 4.0], [10.0, 20.0, 30.0]);
        let ball = 4.0 / 3.0 * PI;
        let heights = Grid { size: [3, 2, 1], values: vec![0.5, 1.0, 0.5, 0.5, 1.0, 0.5] };
        let cases = [
            (sphere(&SphereCollider { center, ..Default::default() }), ball),
            (sphere(&SphereCollider { inside: true, ..Default::default() }), -ball),
            (cuboid(&BoxCollider { center, size, rotation, ..Default::default() }), 8.0),
            (cuboid(&BoxCollider { size, inside: true, ..Default::default() }), -8.0),
            (
                capsule(&CapsuleCollider { to: [3.0, 3.5, 0.0], ..Default::default() }),
                ball / 8.0 + 5.0 * PI / 4.0,
            ),
            (ground(&HeightFieldCollider { size, ..Default::default() }, &heights), 6.0),
            (
                plane(&PlaneCollider {
                    point: center,
                    normal: [2.0, 0.0, 0.0],
                    ..Default::default()
                }),
                PLANE_WIDTH * PLANE_WIDTH / 3.0,
            ),
        ];
        for (mesh, expected) in cases {
            assert!((volume(&mesh) / expected - 1.0).abs() < 0.01, "{expected}");
        }
    }
}
