//! Refuses an effect that the device cannot hold.

use super::solvers::{self, Setup};
use crate::cl::DeviceInfo;
use crate::compile::{CompiledEffect, CompiledSystem};
use crate::{Error, Result, Scene};

const REMEDY: &str = "lower the counts, `capacity` or `resolution`, or pass a smaller --scale";

/// Returns the bytes that the effect's particles, files and solvers add to the `bytes_in_use`.
pub(super) fn check_fit(
    scene: &Scene,
    effect: &CompiledEffect,
    step_length: f64,
    bytes_in_use: u64,
    device: &DeviceInfo,
) -> Result<u64> {
    let refuse = |index: usize, what: String, needed, available| {
        let what = format!("{}: {what}", scene.place(&format!("system.{index}.emit")));
        Err(Error::TooLarge { what, needed, available, remedy: REMEDY })
    };
    let solver = |system| {
        solvers::describe(Setup::of(system, step_length)).map(|it| it.memory).unwrap_or_default()
    };
    let simulated = |system| CompiledSystem::bytes(system).saturating_add(solver(system).bytes);
    let bytes = |system| simulated(system).saturating_add(system.drawing_bytes);
    let systems = || effect.systems.iter();

    let total = systems().map(bytes).fold(bytes_in_use, u64::saturating_add);
    if let Some((index, _)) = systems().enumerate().max_by_key(|(_, system)| bytes(system))
        && total > device.global_memory
    {
        let count = systems().map(|it| it.parameters.capacity).fold(0, u64::saturating_add);
        return refuse(index, format!("a scene of {count} particles"), total, device.global_memory);
    }
    for (index, system) in systems().enumerate() {
        let (capacity, tables) = (system.parameters.capacity, system.parameters.tables.bytes());
        let what = format!("one buffer of the {capacity} particles of `{}`", system.name);
        let largest = (capacity * 4).max(tables).max(system.drawing_bytes);
        let largest = largest.max(solver(system).largest_buffer);
        if largest > device.max_allocation {
            return refuse(index, what, largest, device.max_allocation);
        }
        if capacity > CompiledSystem::MAX_CAPACITY {
            return refuse(index, what, capacity * 4, CompiledSystem::MAX_CAPACITY * 4);
        }
    }
    Ok(systems().map(simulated).sum())
}
