//! CPU twins of the galaxy's step and of its light, run on a sample of its particles.

use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::compile::REORDERED_PARTS;
use crate::compute::BLOCK;
use crate::scene::{Attractor, Compact, Force, System};
use crate::{Camera, Particle, Result, World};

/// The particles that are taken from each system.
const SAMPLED: usize = 24_576;
/// Light is compared in this many cells across and down.
const CELLS: usize = 4;
/// The most that the whole image or a cell may be off, as a share of all the light.
const LIGHT_TOLERANCE: f64 = 0.02;

/// Some of one system's particles.
pub(super) struct Sample {
    pub particles: Vec<Particle>,
    pub attractor: Attractor,
    /// What turns a particle's colour into its light at a distance of 1, in square world units, for
    /// all the particles that it stands for.
    brightness: f32,
    /// The most that compact storage rounds a position or a velocity by.
    rounding: f64,
    /// How many of the particles one step may put in other slots.
    may_move: usize,
}

pub(super) fn samples(world: &World) -> Result<Vec<Sample>> {
    let sample = |system: &crate::sim::System| {
        let (span, particles) = (system.span()?, system.sample(SAMPLED)?);
        let System { draw, force, compact, .. } = system.keys();
        let step = |it: &Compact| {
            Vec3::from(it.size).max_element().max(2.0 * it.max_speed) / 2f32.powi(20)
        };
        let attractor = match force.first() {
            Some(Force::Attractor(attractor)) => attractor.clone(),
            _ => Attractor { strength: 0.0, ..Attractor::default() },
        };
        let each = system.storage().settings().appearance.mean_size().powi(2)
            * draw.coverage()
            * draw.intensity;
        Ok(Sample {
            brightness: each * span as f32 / particles.len() as f32,
            rounding: compact.as_ref().map_or(0.0, step).into(),
            may_move: if system.keys().reorders() {
                (span / REORDERED_PARTS as usize + BLOCK) * particles.len() / span + 2
            } else {
                0
            },
            particles,
            attractor,
        })
    };
    world.simulation().systems().map(sample).collect()
}

/// What is wrong with `after` as the position and the velocity one step of `dt` on from `before`.
pub(super) fn step_fault(
    attractor: &Attractor,
    dt: f64,
    rounding: f64,
    before: [Vec3; 2],
    after: [Vec3; 2],
) -> Option<String> {
    let [position, velocity] = before.map(|vector| vector.as_dvec3());
    let offset = Vec3::from(attractor.position).as_dvec3() - (position + velocity * (dt / 2.0));
    let softened = offset.length_squared() + f64::from(attractor.softening).powi(2);
    let pull = offset * f64::from(attractor.strength) / softened.powf(1.5);
    let expected = [position + (velocity + pull * (dt / 2.0)) * dt, velocity + pull * dt];
    let is_near = |(right, found): (DVec3, Vec3)| {
        right.distance(found.as_dvec3()) <= rounding + 4e-6 * (1.0 + right.length())
    };
    let is_right = expected.into_iter().zip(after).all(is_near);
    (!is_right).then(|| format!("a step from {before:?} gave {after:?} and not {expected:?}"))
}

/// The same for all that was sampled before and after a step.
pub(super) fn steps_fault(dt: f64, before: &[Sample], after: &[Sample]) -> Option<String> {
    let state = |particle: &Particle| [particle.position, particle.velocity];
    before.iter().zip(after).find_map(|(before, after)| {
        if before.particles.len() != after.particles.len() {
            return Some("particles were lost".into());
        }
        let pairs = before.particles.iter().zip(&after.particles);
        let fault =
            |(from, to)| step_fault(&before.attractor, dt, before.rounding, state(from), state(to));
        pairs.filter_map(fault).nth(before.may_move)
    })
}

/// Light, summed in cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cells([[DVec3; CELLS]; CELLS]);

impl Cells {
    /// What the particles that `samples` stand for give an image of `size`.
    pub fn expected(samples: &[Sample], camera: &Camera, size: [u32; 2]) -> Self {
        let size = glam::UVec2::from(size).as_vec2();
        let to_clip = camera.world_to_clip(size.x / size.y);
        let pixels_per_unit = camera.zoom_factor() * size.y / 2.0;
        let mut cells = Self::default();
        for sample in samples {
            for Particle { position, color, .. } in &sample.particles {
                let clip = to_clip * position.extend(1.0);
                let pixel = ((Vec2::new(clip.x, clip.y) / clip.w + 1.0) / 2.0 * size).floor();
                let area = sample.brightness * (pixels_per_unit / clip.w).powi(2);
                cells.add((pixel + 0.5) / size, color.truncate() * color.w * area);
            }
        }
        cells
    }

    /// `pixels` have the bottom row first.
    pub fn of_picture(pixels: &[Vec4], [width, height]: [u32; 2]) -> Self {
        let mut cells = Self::default();
        for (index, pixel) in (0..).zip(pixels) {
            let middle = glam::uvec2(index % width, index / width).as_vec2() + 0.5;
            cells.add(middle / glam::uvec2(width, height).as_vec2(), pixel.truncate());
        }
        cells
    }

    fn add(&mut self, place: Vec2, light: Vec3) {
        if place.min_element() >= 0.0 && place.max_element() < 1.0 {
            let cell = (place * CELLS as f32).as_usizevec2();
            self.0[cell.y][cell.x] += light.as_dvec3();
        }
    }

    pub fn fault(&self, expected: &Self) -> Option<String> {
        let [found, expected] = [self, expected].map(|cells| cells.0.as_flattened());
        let total = |cells: &[DVec3]| cells.iter().sum::<DVec3>();
        let cells = found.iter().copied().zip(expected.iter().copied());
        let room = total(expected) * LIGHT_TOLERANCE;
        let mut pairs = std::iter::once((total(found), total(expected))).chain(cells);
        let (found, right) =
            pairs.find(|(found, right)| !(found - right).abs().cmplt(room).all())?;
        Some(format!("the image or a part of it has light of {found:.1} and not {right:.1}"))
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn a_step_that_is_skipped_or_of_first_order_is_caught() {
        let attractor = Attractor { strength: 4.0, softening: 0.0, ..Attractor::default() };
        // The middle of the step is 2 from the attractor, where the pull is 1.
        let before = [vec3(2.0, -0.05, 0.0), Vec3::Y];
        let velocity = vec3(-0.1, 1.0, 0.0);
        let fault = |position| step_fault(&attractor, 0.1, 0.0, before, [position, velocity]);
        assert_eq!(fault(vec3(1.995, 0.05, 0.0)), None);
        for position in [before[0], vec3(2.0, 0.05, 0.0), vec3(1.99, 0.05, 0.0), Vec3::NAN] {
            assert!(fault(position).is_some(), "{position}");
        }
    }

    #[test]
    fn light_that_is_lost_moved_or_recoloured_is_caught() {
        let cells = |place: usize, light: Vec4| {
            let mut pixels = [Vec4::splat(0.01); 64];
            pixels[place] = light;
            Cells::of_picture(&pixels, [8, 8])
        };
        let right = cells(0, Vec4::ONE);
        assert_eq!(cells(1, Vec4::splat(1.01)).fault(&right), None);
        for (place, light) in [(0, Vec4::splat(0.9)), (2, Vec4::ONE), (0, Vec4::ONE.with_y(0.9))] {
            assert!(cells(place, light).fault(&right).is_some(), "{light} at {place}");
        }
        assert!(Cells::default().fault(&Cells::default()).is_some(), "darkness passes");
    }
}
