//! Chooses how many substeps a fluid's step has.
//!
//! A fluid is as stiff as its substeps are short, so their number changes gently or it would throb.

/// The most substeps in a step.
pub(super) const MAX_SUBSTEPS: f64 = 2000.0;
/// The square of the spacings that sound goes in a substep; see `kernels/fluid/fluid.cl`.
const SOUND_SQUARED: f64 = 0.9;
/// The share of the allowed compression that is aimed at, and the band in which nothing changes.
const TARGET_COMPRESSION: f64 = 0.6;
const DEAD_BAND: [f64; 2] = [0.35, 0.75];
/// The spacings that the fastest particle may go in a substep, and between searches for neighbours.
const CFL_NUMBER: f64 = 0.4;
const TRAVEL_BETWEEN_SEARCHES: f64 = 1.2;
const MAX_BETWEEN_SEARCHES: f64 = 8.0;

#[derive(Default)]
pub(super) struct SubstepControl {
    pub spacing: f64,
    pub compression: f64,
    /// Substeps a second: now, and the fewest that viscosity and cohesion allow.
    pub rate: f64,
    pub least_rate: f64,
}

impl SubstepControl {
    /// Makes ready for a column at rest, whose mean compression is g h / 2 c^2.
    pub fn raise_for_depth(&mut self, gravity_times_depth: f64) {
        let sound_squared = gravity_times_depth / (2.0 * TARGET_COMPRESSION * self.compression);
        self.rate = self.rate.max((sound_squared / SOUND_SQUARED).sqrt() / self.spacing);
    }

    /// Follows the mean compression over the last step, which lasted `seconds`.
    pub fn adapt(&mut self, compression: f64, seconds: f64) {
        let share = compression / self.compression;
        if share > DEAD_BAND[1] {
            self.rate *= (share / TARGET_COMPRESSION).sqrt().min((12.0 * seconds).exp());
        } else if share < DEAD_BAND[0] {
            self.rate *= (-seconds).exp().max(0.9);
        }
    }

    /// The substeps that a step of `seconds` needs.
    pub fn substeps(&mut self, top_speed: f64, seconds: f64) -> f64 {
        let for_speed = top_speed / (CFL_NUMBER * self.spacing);
        let needed = (self.rate.max(self.least_rate).max(for_speed) * seconds).max(1.0);
        self.rate = needed.min(MAX_SUBSTEPS) / seconds;
        (needed - 1e-6).ceil()
    }

    /// The substeps of `length` for which a list of neighbours is good.
    pub fn between_searches(&self, top_speed: f64, length: f64) -> u32 {
        let substeps = TRAVEL_BETWEEN_SEARCHES * self.spacing / (top_speed * length);
        substeps.clamp(1.0, MAX_BETWEEN_SEARCHES) as u32
    }
}
