//! Lays the first burst of a fluid evenly through its box; see `place_in_lattice`.

use glam::{UVec3, Vec3};

use super::schedule::scaled;
use crate::scene::System;

crate::structure! {
    /// Rows along x and z, in layers from the bottom up. The last layer may be unfinished.
    #[derive(Default)]
    pub(crate) struct Lattice {
        pub pitch: Vec3,
        pub rows: UVec3,
        /// 0 where births are not laid out.
        pub count: u32,
    }
}

impl Lattice {
    /// `scale` is what the system's count was multiplied by.
    pub fn of(system: &System, scale: f64) -> Self {
        let count = scaled(system.first_burst() as f64, scale);
        match system.fluid().and(system.emitter_box()) {
            Some(size) if count > 0.0 => Self::new(size, count as u32),
            _ => Self::default(),
        }
    }

    fn new(size: Vec3, count: u32) -> Self {
        // From the shortest side on, each takes its share of what is left. The height comes last,
        // unless it is under one row.
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| size[a].total_cmp(&size[b]));
        let (mut rows, mut left) = (Vec3::ONE, f64::from(count));
        let mut open = axes.to_vec();
        let share = |axis: usize, open: &[usize], left: f64| {
            let volume: f64 = open.iter().map(|&axis| f64::from(size[axis])).product();
            f64::from(size[axis]) * (left / volume.max(1e-300)).powf(1.0 / open.len() as f64)
        };
        while open.len() > 1 && share(open[0], &open, left) < 1.0 {
            open.remove(0);
        }
        open.sort_by_key(|&axis| axis == 1);
        while let [axis, _, ..] = open[..] {
            rows[axis] = share(axis, &open, left).round().max(1.0) as f32;
            left /= f64::from(rows[axis]);
            open.remove(0);
        }
        rows[open[0]] = left.max(1.0) as f32;
        Self { pitch: size / rows, rows: (rows - 1e-4).ceil().as_uvec3(), count }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_that_fits_gives_equal_pitches() {
        for rows in [[10, 20, 5], [30, 1, 7], [1, 1, 1], [200, 100, 200]].map(UVec3::from) {
            let lattice = Lattice::new(rows.as_vec3() * 0.02, rows.element_product());
            assert_eq!(lattice.rows, rows);
            assert!(lattice.pitch.abs_diff_eq(Vec3::splat(0.02), 1e-6));
        }
    }

    #[test]
    fn any_box_has_a_place_for_each_birth() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let size = Vec3::from([(); 3].map(|()| (random.f32() * 3.0 - 0.5).max(0.0).powi(4)));
            let count = random.u32(1..100_000);
            let Lattice { rows, pitch, .. } = Lattice::new(size, count);
            let places = rows.element_product();
            assert!(
                pitch.is_finite() && (count..=2 * count + 1).contains(&places),
                "{size} {count}"
            );
        }
    }
}
