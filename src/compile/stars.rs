//! The host's side of `kernels/particle/stars.cl`: the velocities that keep spheres and discs in equilibrium,
//! from Jeans's equations as in Hernquist (1993).

use std::f64::consts::PI;

use glam::Vec4;

use super::tables::Tables;
use super::variant::Variant;
use crate::scene::{GalaxyShape, PlummerShape, Shape, System};
use crate::{Result, Scene};

/// The rows of the table of velocities.
const ROWS: usize = 128;
/// The rings that a disc's pull is summed over.
const RINGS: usize = 256;

/// The share of an endless Plummer sphere's mass within `x` times its radius.
fn plummer_share(x: f64) -> f64 {
    (x * x / (1.0 + x * x)).powf(1.5)
}

/// The same for an exponential disc.
fn disc_share(x: f64) -> f64 {
    -(-x).exp_m1() - x * (-x).exp()
}

pub(super) fn plummer_measures(sphere: &PlummerShape) -> Vec4 {
    Vec4::new(sphere.radius, plummer_share(sphere.cutoff.into()) as f32, 0.0, 0.0)
}

pub(super) fn galaxy_measures(disc: &GalaxyShape) -> Vec4 {
    Vec4::new(0.0, disc.cutoff, 1.0, disc.thickness) * disc.radius
}

/// One sphere or disc.
#[derive(Clone, Copy)]
struct Part {
    mass: f64,
    radius: f64,
    edge: f64,
    /// A disc's scale height and Toomre's Q.
    disc: Option<(f64, f64)>,
}

impl Part {
    fn of(system: &System) -> Option<Self> {
        let (mass, radius, cutoff, disc) = match system.emit.shape.as_ref()? {
            Shape::Plummer(sphere) => (sphere.mass, sphere.radius, sphere.cutoff, None),
            Shape::Galaxy(disc) => {
                let height = disc.thickness * disc.radius;
                (disc.mass, disc.radius, disc.cutoff, Some((height.into(), disc.stability.into())))
            }
            _ => return None,
        };
        Some(Self {
            mass: mass.into(),
            radius: radius.into(),
            edge: (cutoff * radius).into(),
            disc,
        })
    }

    fn mass_within(&self, r: f64) -> f64 {
        let share = if self.disc.is_some() { disc_share } else { plummer_share };
        self.mass * share(r.min(self.edge) / self.radius) / share(self.edge / self.radius)
    }

    /// The radius of a row of the table. The first is just off the centre.
    fn radius_of_row(&self, row: usize) -> f64 {
        self.edge * ((row as f64).max(0.25) / (ROWS - 1) as f64).powi(2)
    }
}

/// All the parts at one place. Their masses include G.
struct MassModel {
    parts: Vec<Part>,
    softening: f64,
}

impl MassModel {
    /// The inward acceleration at `r`, were `part` a sphere.
    fn pull_as_sphere(&self, part: &Part, r: f64) -> f64 {
        part.mass_within(r) * r / r.hypot(self.softening).powi(3)
    }

    /// The inward acceleration at `r` in the plane of the discs.
    fn pull_in_plane(&self, r: f64) -> f64 {
        let pull = |part: &Part| {
            let Some((height, _)) = part.disc else { return self.pull_as_sphere(part, r) };
            let width = part.edge / RINGS as f64;
            let blur = (0.7 * height).hypot(self.softening).max(width);
            let ring = |index: usize| {
                let (inner, nudge) = (index as f64 * width, 0.01 * blur.min(r));
                let mass = part.mass_within(inner + width) - part.mass_within(inner);
                let depth = |r| ring_depth(inner + 0.5 * width, r, blur);
                mass * (depth(r - nudge) - depth(r + nudge)) / (2.0 * nudge)
            };
            (0..RINGS).map(ring).sum()
        };
        self.parts.iter().map(pull).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// The spread of velocities whose pressure carries the weight of what lies further out.
    fn sphere_rows(&self, sphere: &Part) -> Vec<[f64; 4]> {
        let density = |r: f64| (r / sphere.radius).hypot(1.0).powi(-5);
        let weight = |r| {
            density(r) * self.parts.iter().map(|part| self.pull_as_sphere(part, r)).sum::<f64>()
        };
        let (mut rows, mut pressure) = (vec![[0.0; 4]; ROWS], 0.0);
        for row in (0..ROWS - 1).rev() {
            let (r, outer) = (sphere.radius_of_row(row), sphere.radius_of_row(row + 1));
            let simpson = weight(r) + 4.0 * weight(r.midpoint(outer)) + weight(outer);
            pressure += simpson * (outer - r) / 6.0;
            rows[row][1] = (pressure / density(r)).sqrt();
        }
        rows
    }

    /// The rotation and the spreads of velocity, in the epicyclic approximation.
    fn disc_rows(&self, disc: &Part, height: f64, stability: f64) -> Vec<[f64; 4]> {
        let radii: Vec<_> = (0..ROWS).map(|row| disc.radius_of_row(row)).collect();
        let pulls: Vec<_> = radii.iter().map(|&r| self.pull_in_plane(r)).collect();
        let row = |row: usize| {
            let (r, below, above) = (radii[row], row.saturating_sub(1), (row + 1).min(ROWS - 1));
            let slope = (pulls[above] / pulls[below]).ln() / (radii[above] / radii[below]).ln();
            // The square of the epicycles' frequency over twice the orbit's.
            let ratio = ((3.0 + slope) / 4.0).clamp(0.25, 1.0);
            let (circular, epicyclic) = (pulls[row] * r, (4.0 * ratio * pulls[row] / r).sqrt());
            let (mut surface, mut spheres) = (0.0, 0.0);
            for part in &self.parts {
                match part.disc {
                    Some(_) => surface += part.mass_within(r) - part.mass_within(0.99 * r),
                    None => spheres += self.pull_as_sphere(part, r) / r,
                }
            }
            surface /= PI * r * r * (1.0 - 0.99 * 0.99);
            let outward = (stability * 3.36 * surface / epicyclic).min((0.5 * circular).sqrt());
            let drift = outward * outward * (1.0 - ratio - 2.0 * r / disc.radius);
            let own_weight = PI * surface * height * height / height.hypot(self.softening);
            let upward = (own_weight + spheres * (PI * height).powi(2) / 12.0).sqrt();
            [(circular + drift).max(0.0).sqrt(), outward, outward * ratio.sqrt(), upward]
        };
        (0..ROWS).map(row).collect()
    }
}

/// The depth of a ring's potential at `r`, `height` above its plane, by Gauss's arithmetic-geometric mean.
fn ring_depth(ring: f64, r: f64, height: f64) -> f64 {
    let (mut far, mut near) = ((r + ring).hypot(height), (r - ring).hypot(height));
    for _ in 0..7 {
        (far, near) = (far.midpoint(near), (far * near).sqrt());
    }
    far.recip()
}

/// What a `plummer` or a `galaxy` gives its emitter.
#[derive(Clone, Copy)]
pub(super) struct Stars {
    /// Of each.
    pub mass: f32,
    /// The offset of the velocities by radius in the tables, their number, and the last radius.
    pub rows: u32,
    pub row_count: u32,
    pub edge: f32,
}

pub(super) fn describe(
    scene: &Scene,
    system: &System,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<Option<Stars>> {
    let own = Part::of(system);
    variant.define("HAS_STARS", own.is_some());
    variant.define("HAS_DISC", own.is_some_and(|own| own.disc.is_some()));
    let Some((own, nbody)) = own.zip(system.nbody()) else { return Ok(None) };
    let together = scene.system.iter().filter(|other| other.emit.position == system.emit.position);
    let times_g = |part: Part| Part { mass: part.mass * f64::from(nbody.g), ..part };
    let parts = together.filter_map(Part::of).map(times_g).collect();
    let model = MassModel { parts, softening: nbody.softening.into() };
    let rows = match own.disc {
        Some((height, stability)) => model.disc_rows(&own, height, stability),
        None => model.sphere_rows(&own),
    };
    Ok(Some(Stars {
        mass: (own.mass / system.emit.burst as f64) as f32,
        rows: tables.add(rows.into_iter().flatten().map(|value| value as f32))?,
        row_count: ROWS as u32,
        edge: own.edge as f32,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_sphere_has_plummers_dispersion() {
        let sphere = Part { mass: 3.0, radius: 2.0, edge: 200.0, disc: None };
        let rows = MassModel { parts: vec![sphere], softening: 0.0 }.sphere_rows(&sphere);
        for (row, values) in rows.iter().enumerate().take(ROWS / 2) {
            let expected = (3.0 / (6.0 * sphere.radius_of_row(row).hypot(2.0))).sqrt();
            assert!((values[1] / expected - 1.0).abs() < 2e-3, "{values:?} is not {expected}");
        }
    }

    /// Freeman (1970): the speed peaks at 0.622 sqrt(GM / radius), 2.15 radii out.
    #[test]
    fn a_thin_disc_has_freemans_rotation() {
        let disc = Part { mass: 1.0, radius: 1.0, edge: 8.0, disc: Some((0.001, 0.0)) };
        let model = MassModel { parts: vec![disc], softening: 0.0 };
        let speed = |r: f64| (model.pull_in_plane(r) * r).sqrt();
        assert!((speed(2.15) - 0.622).abs() < 0.01, "{}", speed(2.15));
        assert!(speed(1.8) < speed(2.15) && speed(2.6) < speed(2.15));
    }
}
