//! `system.compact`: positions and velocities in 16 bytes.

use super::System;
use crate::scene::check::{Checked, Limits, require};
use crate::scene::table::table;
use crate::scene::{Between, Force, Mode, Parents, Scene};

const EXTENT: Limits = Limits(1e-12, 1e12);

table! {
    /// Stores a position and a velocity in 16 bytes and not 24, as whole steps within these bounds.
    #[doc(alias("quantized", "fixed point"))]
    pub struct Compact {
        /// The middle of the box that particles stay in.
        center: [f32; 3] = [0.0; 3],
        /// The sides of that box. A particle that reaches a side slides along it.
        size: [f32; 3] = [20.0; 3] => EXTENT,
        /// The most speed along each axis. More is lost.
        max_speed: f32 = 10.0 => EXTENT,
        /// Keeps neighbours together in memory, which draws hundreds of millions of points faster. Particles keep their colours, and not their ids.
        reorder: bool = false,
    }
}

impl System {
    pub(crate) fn reorders(&self) -> bool {
        self.compact.as_ref().is_some_and(|compact| compact.reorder)
    }
}

pub(in crate::scene) fn rules(scene: &Scene) -> Checked {
    let Parents(parents) = scene.parents();
    for (index, system) in scene.system.iter().enumerate().filter(|(_, it)| it.compact.is_some()) {
        let key = |rest: &str| format!("system.{index}.{rest}");
        let problem = "needs full precision; remove it or `compact`";
        require(system.interaction.is_none(), key("interaction"), problem)?;
        require(system.collider.is_empty(), key("collider"), problem)?;
        if !system.reorders() {
            continue;
        }
        let problem = "is for points; use `mode = \"points\"`, or remove it";
        require(system.draw.mode == Mode::Points, key("compact.reorder"), problem)?;
        let problem = "would lose track of the parents of a sub-emitter; remove it";
        require(!parents.contains(&Some(index)), key("compact.reorder"), problem)?;
        for (name, is_used) in keys_that_need_ids(system) {
            let problem =
                "goes by a particle's id or its order of birth; remove it or `compact.reorder`";
            require(!is_used, key(name), problem)?;
        }
        for (name, range) in ranges_by_id(system) {
            let problem = "has to be one number under `compact.reorder`, since a range goes by a particle's id";
            require(range.is_none_or(|it| it.min == it.max), key(name), problem)?;
        }
    }
    Ok(())
}

fn keys_that_need_ids(system: &System) -> [(&'static str, bool); 10] {
    let emit = &system.emit;
    [
        ("emit.lifetime", emit.lifetime.is_some()),
        ("emit.file", emit.file.is_some()),
        ("emit.from", emit.from.is_some()),
        ("emit.rate", emit.rate > 0.0),
        ("emit.per_distance", emit.per_distance > 0.0),
        ("emit.bursts", !emit.bursts.is_empty()),
        ("emit.repeat", emit.repeat.is_some()),
        ("report", !system.report.is_empty()),
        ("update", system.update.is_some()),
        ("force", system.force.iter().any(|force| matches!(force, Force::Custom(_)))),
    ]
}

fn ranges_by_id(system: &System) -> [(&'static str, Option<Between>); 4] {
    [
        ("draw.size", system.draw.size),
        ("emit.mass", Some(system.emit.mass)),
        ("orbital_velocity", system.orbital_velocity),
        ("radial_velocity", system.radial_velocity),
    ]
}
