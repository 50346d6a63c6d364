//! A tree in blossom as a point cloud, generated so that the program need not carry a scan.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::PointCloud;

const BARK_POINTS_PER_AREA: f32 = 26_000.0;
const FLOWERS_PER_BUNCH: usize = 16;
const POINTS_PER_FLOWER: usize = 12;
const GROUND_POINTS: usize = 120_000;
/// How often the trunk forks on the way to a twig.
const FORKS: u32 = 8;
const SUN: Vec3 = Vec3::new(-0.55, 0.62, 0.56);

/// About a million points, standing on the origin and some six units tall.
pub(crate) fn tree() -> PointCloud {
    let mut tree = BlossomTree { state: 11, points: Vec::new() };
    tree.branch(Vec3::ZERO, Vec3::new(0.25, 1.0, 0.0).normalize(), 1.5, 0.24, 0);
    tree.ground();
    // Shuffled, so that every nth point is a fair sample.
    for index in (1..tree.points.len()).rev() {
        let other = (tree.random() * index as f32) as usize;
        tree.points.swap(index, other);
    }
    let (positions, colors) =
        tree.points.into_iter().map(|(at, color)| (at.as_dvec3(), color)).unzip();
    PointCloud { positions, colors: Some(colors), ..PointCloud::default() }
}

struct BlossomTree {
    state: u64,
    points: Vec<(Vec3, [u8; 4])>,
}

impl BlossomTree {
    /// In [0, 1), from Knuth's linear congruential generator, which no update of a crate can change.
    fn random(&mut self) -> f32 {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 40) as f32 / (1 << 24) as f32
    }

    fn direction(&mut self) -> Vec3 {
        let (y, angle) = (2.0 * self.random() - 1.0, TAU * self.random());
        let radius = (1.0 - y * y).sqrt();
        Vec3::new(radius * angle.cos(), y, radius * angle.sin())
    }

    /// `color` is sRGB, from 0 to 1.
    fn add(&mut self, position: Vec3, color: Vec3) {
        self.points.push((position, color.extend(1.0).to_array().map(|part| (part * 255.0) as u8)));
    }

    fn branch(&mut self, mut at: Vec3, mut heading: Vec3, length: f32, radius: f32, depth: u32) {
        const PIECES: usize = 6;
        let piece = length / PIECES as f32;
        for index in 0..PIECES {
            // Limbs wander, and the outer ones spread and droop.
            let spread = at.with_y(0.0).normalize_or_zero() * 0.012 - Vec3::Y * 0.007;
            heading = (heading + self.direction() * 0.2 + spread * depth as f32).normalize();
            for _ in 0..(BARK_POINTS_PER_AREA * TAU * radius * piece) as usize {
                let along = 1.2 * self.random() - 0.1;
                let position = at + heading * (along * piece);
                let flare = 1.0 + 1.1 * (-4.0 * position.y).exp();
                let taper = 1.0 - 0.3 * (index as f32 + along) / PIECES as f32;
                let normal = self.direction().reject_from(heading).normalize_or(Vec3::X);
                let groove = (normal.x * 23.0 + normal.z * 17.0 + position.y * 5.0).sin();
                let light = (0.42 + 0.5 * normal.dot(SUN).max(0.0)) * (0.85 + 0.15 * groove);
                self.add(
                    position + normal * (radius * taper * flare),
                    Vec3::new(0.85, 0.62, 0.42) * light,
                );
            }
            at += heading * piece;
            if depth + 2 >= FORKS && index % 3 == 2 {
                self.blossom(at);
            }
        }
        if depth < FORKS {
            let children = if depth < 2 { 3 } else { 2 };
            let first_turn = TAU * self.random();
            for child in 0..children {
                let around = Quat::from_axis_angle(
                    heading,
                    first_turn + TAU * child as f32 / children as f32,
                );
                let lean = Quat::from_axis_angle(
                    around * heading.any_orthonormal_vector(),
                    0.35 + 0.4 * self.random(),
                );
                let shrink = 0.66 + 0.2 * self.random();
                self.branch(at, lean * heading, length * shrink, radius * 0.64, depth + 1);
            }
        }
    }

    fn blossom(&mut self, at: Vec3) {
        let paleness = self.random();
        let height = ((at - Vec3::Y * 3.2).normalize_or_zero().dot(SUN) + 1.0) / 2.0;
        for _ in 0..FLOWERS_PER_BUNCH {
            let middle = at + self.direction() * (0.17 * self.random().sqrt());
            let pale = (0.55 * paleness + 0.45 * self.random()) * (0.35 + 0.65 * height);
            let color = Vec3::new(1.0, 0.3, 0.56).lerp(Vec3::new(1.0, 0.9, 0.9), pale)
                * (0.5 + 0.5 * height);
            for _ in 0..POINTS_PER_FLOWER {
                let offset = self.direction() * (0.022 * self.random().sqrt());
                self.add(middle + offset, color);
            }
        }
    }

    /// Tufts of grass and fallen petals, which thin out with distance.
    fn ground(&mut self) {
        const POINTS_PER_BLADE: usize = 20;
        for _ in 0..GROUND_POINTS / POINTS_PER_BLADE {
            let distance = 4.2 * self.random().powf(0.7) * self.random().powf(0.25);
            let root = Quat::from_rotation_y(TAU * self.random()) * Vec3::X * distance;
            let is_petal = self.random() < 0.2;
            let blade = (Vec3::Y + self.direction() * 0.5) * (0.05 + 0.16 * self.random());
            let fade = 1.0 - 0.16 * distance;
            for _ in 0..POINTS_PER_BLADE {
                let (along, jitter) = (self.random(), self.direction());
                match is_petal {
                    true => self
                        .add(root + jitter.with_y(0.0) * 0.025, Vec3::new(0.95, 0.5, 0.68) * fade),
                    false => self.add(
                        root + blade * along,
                        Vec3::new(0.2, 0.62, 0.6) * ((0.4 + 0.6 * along) * fade),
                    ),
                }
            }
        }
    }
}
