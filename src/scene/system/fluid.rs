//! What being a fluid means for the rest of a system's keys.

use glam::Vec3;

use super::System;
use crate::scene::check::{Checked, require};
use crate::scene::{Fluid, Interaction, Mode, Shape, rotation_matrix};

impl System {
    pub(crate) fn fluid(&self) -> Option<&Fluid> {
        match &self.interaction {
            Some(Interaction::Fluid(fluid)) => Some(fluid),
            _ => None,
        }
    }

    /// The sides of the emitter's box. One that the system's plane flattens is 0.
    pub(crate) fn emitter_box(&self) -> Option<Vec3> {
        let Some(Shape::Box(shape)) = &self.emit.shape else { return None };
        let normal = self.plane.map_or(Vec3::ZERO, |normal| Vec3::from(normal).normalize());
        let across = (rotation_matrix(self.emit.rotation).transpose() * normal).abs();
        Some(Vec3::select(across.cmpgt(Vec3::splat(0.99)), Vec3::ZERO, shape.size.into()))
    }

    /// The births at time 0, by `burst` or by `fill`.
    pub(crate) fn first_burst(&self) -> u64 {
        match self.fluid().filter(|fluid| fluid.fill).zip(self.emitter_box()) {
            Some((fluid, size)) => {
                let rows = (size / fluid.spacing).max(Vec3::ONE);
                rows.as_dvec3().element_product().round() as u64
            }
            None => self.emit.burst,
        }
    }

    /// What the distance between neighbours is multiplied by when the count is by `scale`.
    pub(crate) fn distance_at_scale(&self, scale: f64) -> f32 {
        scale.powf(if self.plane.is_some() { -1.0 / 2.0 } else { -1.0 / 3.0 }) as f32
    }
}

pub(super) fn rules(system: &System) -> Checked {
    let has_whitewater = system.fluid().is_some_and(|fluid| fluid.whitewater.is_some());
    let problem = "is drawn only with `mode = \"liquid\"`";
    require(
        !has_whitewater || system.draw.mode == Mode::Liquid,
        "interaction.whitewater",
        problem,
    )?;
    if !system.fluid().is_some_and(|fluid| fluid.fill) {
        return Ok(());
    }
    let key = "interaction.fill";
    require(system.emitter_box().is_some(), key, "needs an emitter whose `shape` is a box")?;
    require(
        system.emit.burst == 0,
        key,
        "cannot go with `burst`, since it sets the count; remove one",
    )
}
