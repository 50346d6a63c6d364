//! Keeps the window fluid: as many steps and particles as the device can carry.

/// The seconds of work that a frame may take: on a GPU, and on a CPU.
const GPU_BUDGET: f64 = 1.0 / 70.0;
const CPU_BUDGET: f64 = 1.0 / 30.0;
/// The share of a scene's particles that is tried first, and the least that is kept.
pub(super) const TRIAL_SCALE: f64 = 1.0 / 64.0;

/// The most steps of `step_cost` seconds that a frame takes. Where more are due the scene slows
/// down, so that frames do not get ever longer.
pub(super) fn affordable_steps(step_cost: f64) -> u64 {
    // Until steps have been timed, a few are safe.
    if step_cost == 0.0 { 4 } else { (CPU_BUDGET / step_cost.max(1e-5)).max(1.0) as u64 }
}

/// The seconds of work that a frame may take.
pub(super) fn budget(is_cpu: bool) -> f64 {
    if is_cpu { CPU_BUDGET } else { GPU_BUDGET }
}

/// The next scale to try, after a frame took `seconds` at `scale` and `fixed` with next to no
/// particles. It is at most 8 times larger, so that no trial frame takes long.
pub(super) fn next_scale(scale: f64, seconds: f64, fixed: f64, is_cpu: bool) -> f64 {
    // Where the pixels alone take the budget, an empty frame would be no better.
    let for_particles = (budget(is_cpu) - fixed).max(0.5 * fixed);
    let growth = for_particles / (seconds - fixed).max(1e-6);
    (scale * growth.min(8.0)).clamp(TRIAL_SCALE / 4.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_steps_do_not_spiral() {
        assert_eq!([0.001, 0.01, 0.04, 5.0].map(affordable_steps), [33, 3, 1, 1]);
    }

    #[test]
    fn the_scale_settles_within_the_budget_and_a_fast_device_keeps_everything() {
        let settle = |full: f64| {
            (0..4)
                .fold(TRIAL_SCALE, |scale, _| next_scale(scale, 0.002 + full * scale, 0.002, false))
        };
        assert_eq!(settle(0.005), 1.0);
        assert!((0.002 + 0.1 * settle(0.1) - GPU_BUDGET).abs() < 1e-6);
    }
}
