//! Where points lie, whatever a few stray ones do.

use glam::{DVec3, Vec3};

use super::PointCloud;

/// From here on, neighbouring 32-bit floats are half a thousandth apart.
const FAR: f64 = 4096.0;

/// The box around the points, less far outliers.
pub(crate) fn bounds_of_most(points: &[Vec3]) -> Option<(Vec3, Vec3)> {
    const SAMPLES: usize = 50_000;
    let finite = || points.iter().copied().filter(|point| point.is_finite());
    let (mut low, mut high) = (finite().reduce(Vec3::min)?, finite().reduce(Vec3::max)?);
    let (mut inner_low, mut inner_high) = (low, high);
    for axis in 0..3 {
        let sample = finite().step_by(points.len().div_ceil(SAMPLES));
        let mut values: Vec<f32> = sample.map(|point| point[axis]).collect();
        values.sort_by(f32::total_cmp);
        let outliers = values.len() / 100;
        (inner_low[axis], inner_high[axis]) =
            (values[outliers], values[values.len() - 1 - outliers]);
    }
    let margin = 0.25 * (inner_high - inner_low).max_element();
    if margin > 0.0 {
        (low, high) = (low.max(inner_low - margin), high.min(inner_high + margin));
    }
    Some((low, high))
}

/// At most about a thousand of `values`, evenly spaced.
fn sample<T: Copy>(values: &[T]) -> impl Iterator<Item = T> {
    values.iter().copied().step_by(values.len().div_ceil(1024).max(1))
}

impl PointCloud {
    /// The median of each coordinate, over a sample of the points.
    pub fn median(&self) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| {
            let mut values: Vec<f64> = sample(&self.positions).map(|point| point[axis]).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        }))
    }

    /// The mean speed along each axis, over a sample of the points.
    pub fn mean_speeds(&self) -> Option<DVec3> {
        let velocities = self.velocities.as_deref()?;
        let sum: DVec3 = sample(velocities).map(|velocity| velocity.abs().as_dvec3()).sum();
        Some(sum / sample(velocities).count().max(1) as f64)
    }

    /// Whether the points are so far from the file's origin, in its units or for their extent, that
    /// rounding them where they lie would lose detail.
    pub fn is_far(&self) -> bool {
        let median = self.median();
        let offsets = sample(&self.positions).map(|point| (point - median).abs().max_element());
        let extent = offsets.fold(0.0, f64::max);
        median.abs().max_element() > FAR * if extent > 0.0 { extent.min(1.0) } else { 1.0 }
    }

    /// The middle of the box around the points, less far outliers.
    pub fn center(&self) -> DVec3 {
        let (origin, low, high) = self.bounds().unwrap_or_default();
        origin + low.as_dvec3().midpoint(high.as_dvec3())
    }

    /// The diagonal of that box.
    pub fn diagonal(&self) -> Option<f32> {
        self.bounds().map(|(_, low, high)| low.distance(high))
    }

    /// A point near the cloud, and the corners of its box from there.
    fn bounds(&self) -> Option<(DVec3, Vec3, Vec3)> {
        let origin = if self.is_far() { self.median() } else { DVec3::ZERO };
        let offsets: Vec<_> = self.positions.iter().map(|at| (at - origin).as_vec3()).collect();
        bounds_of_most(&offsets).map(|(low, high)| (origin, low, high))
    }
}
