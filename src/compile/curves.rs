//! The host's side of `kernels/particle/curves.cl`.

use glam::Vec4;

use super::tables::Tables;
use crate::Result;
use crate::scene::{Curve, Gradient, MAX_KEYS};

/// The most keys that a `Ramp` holds itself.
const INLINE_KEYS: usize = 16;
const ROW_FLOATS: usize = 6;

crate::structure! {
    /// A curve or a gradient: its first value, and what each segment adds to it.
    #[derive(Default)]
    pub(crate) struct Ramp {
        pub first: Vec4,
        pub segments: u32,
        /// For one with too many keys, the offset of their rows in the tables, and their number.
        pub rows: u32,
        pub row_count: u32,
        pub starts: [f32; INLINE_KEYS],
        /// One over each segment's width.
        pub slopes: [f32; INLINE_KEYS],
        pub rises: [Vec4; INLINE_KEYS],
    }
}

impl Ramp {
    pub(super) fn of_gradient(gradient: Option<&Gradient>, tables: &mut Tables) -> Result<Self> {
        let keys = gradient.into_iter().flat_map(|gradient| &gradient.0);
        Self::new(keys.map(|(at, color)| (*at, color.0.into())).collect(), tables)
    }

    pub(super) fn of_curve(curve: Option<&Curve>, tables: &mut Tables) -> Result<Self> {
        let keys = curve.into_iter().flat_map(|curve| &curve.0);
        Self::new(keys.map(|&(at, value)| (at, Vec4::splat(value))).collect(), tables)
    }

    fn new(keys: Vec<(f32, Vec4)>, tables: &mut Tables) -> Result<Self> {
        let mut ramp =
            Self { first: keys.first().map_or(Vec4::ONE, |key| key.1), ..Self::default() };
        if keys.len() > INLINE_KEYS {
            let rows = tables.add_curve(rows_of(&keys))?;
            return Ok(Self { rows, row_count: keys.len() as u32, ..ramp });
        }
        for (index, [(start, from), (end, to)]) in keys.array_windows().enumerate() {
            ramp.starts[index] = *start;
            ramp.slopes[index] = 1.0 / (end - start).max(1e-20);
            ramp.rises[index] = to - from;
            ramp.segments += 1;
        }
        Ok(ramp)
    }
}

/// There is always room for the most keys, so that a running system can take another easing.
fn rows_of(keys: &[(f32, Vec4)]) -> Vec<f32> {
    let mut rows = Vec::with_capacity(MAX_KEYS * ROW_FLOATS);
    let (mut area, mut before) = (0.0, (0.0, keys[0].1.x));
    for &(at, value) in keys {
        area += (at - before.0) * value.x.midpoint(before.1);
        before = (at, value.x);
        rows.extend([at, area, value.x, value.y, value.z, value.w]);
    }
    rows.resize(MAX_KEYS * ROW_FLOATS, 0.0);
    rows
}
