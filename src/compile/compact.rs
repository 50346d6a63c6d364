//! The host's side of `kernels/particle/compact.cl`.

use super::variant::Variant;
use crate::scene::System;

/// Each step sorts one of so many parts of a system that reorders.
pub(crate) const REORDERED_PARTS: u32 = 64;

/// Returns the type and the name of each array that holds positions and velocities.
pub(super) fn describe(system: &System, variant: &mut Variant) -> Vec<(&'static str, String)> {
    variant.define("IS_COMPACT", system.compact.is_some());
    variant.define("REORDERS", system.reorders());
    let Some(compact) = &system.compact else {
        return ["x", "y", "z", "vx", "vy", "vz"].map(|name| ("float", name.into())).to_vec();
    };
    // The bounds say what the stored bits mean, so they are a part of the structure.
    let names =
        ["BOX_CENTER_X", "BOX_CENTER_Y", "BOX_CENTER_Z", "BOX_SIZE_X", "BOX_SIZE_Y", "BOX_SIZE_Z"];
    for (name, value) in names.into_iter().zip([compact.center, compact.size].concat()) {
        variant.define(name, value);
    }
    variant.define("MOST_STORED_SPEED", compact.max_speed);
    ["position_low", "position_high", "velocity_low", "velocity_high"]
        .map(|name| ("uint", name.into()))
        .to_vec()
}
