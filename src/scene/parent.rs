//! `from` in `[system.emit]`: births from what happens to another system's particles.

use super::check::{Checked, Limits, SHARE, require};
use super::table::{table, words};
use super::{Scene, suggest};

table! {
    /// Makes this system a sub-emitter: its shape and position are taken around particles of another.
    #[doc(alias("sub-emitter", "child emitter"))]
    pub struct Parent {
        /// The other system's name.
        system: String = String::new(),
        /// The event that spawns particles.
        on: Trigger = Trigger::Death,
        /// The particles that spawn each time.
        count: u32 = 1 => Limits(1.0, 1e7),
        /// With `on = "travel"`, the times a second for each parent.
        rate: f32 = 30.0 => Limits(1e-3, 1e5),
        /// The share of the times that spawn particles.
        chance: f32 = 1.0 => SHARE,
        /// Multiplies the colour by the one that the parent was born with.
        inherit_color: bool = false,
        /// Turns the shape, `position` and `direction` as the parent is turned. The default is to do so where `space` is "attached".
        inherit_rotation: Option<bool> = None,
        /// Multiplies lengths and sizes by the parent's `size_over_life`.
        inherit_scale: bool = false,
        /// Lets attached particles live on when their parent dies.
        outlive_parent: bool = false,
    }
}

words! {
    /// What happens to a parent particle.
    pub enum Trigger {
        /// It is born.
        Birth,
        /// Its lifetime ends, or it is killed.
        Death,
        /// It strikes a collider, or arrives at its target. The shape and `direction` are turned so that +y is the surface's normal.
        Collision,
        /// It is on its way, up to the instant of its death.
        Travel,
    }

    /// What a system tells the program about.
    pub enum Report {
        /// A particle strikes a collider.
        Collision,
        /// Its lifetime ends, or it is killed.
        Death,
    }
}

impl From<Report> for Trigger {
    fn from(report: Report) -> Self {
        match report {
            Report::Collision => Self::Collision,
            Report::Death => Self::Death,
        }
    }
}

/// For each system, the index of the one that it is emitted from.
pub(crate) struct Parents(pub Vec<Option<usize>>);

impl Parents {
    /// A system and its ancestors, each once.
    pub fn line(&self, index: usize) -> Vec<usize> {
        let mut line = vec![index];
        while let Some(parent) =
            self.0[line[line.len() - 1]].filter(|parent| !line.contains(parent))
        {
            line.push(parent);
        }
        line
    }

    pub fn is_in_cycle(&self, index: usize) -> bool {
        self.line(index).last().is_some_and(|&oldest| self.0[oldest] == Some(index))
    }
}

impl Scene {
    pub(crate) fn parents(&self) -> Parents {
        let names = self.system_names();
        let index = |parent: &Parent| names.iter().position(|name| *name == parent.system);
        Parents(
            self.system.iter().map(|system| system.emit.from.as_ref().and_then(index)).collect(),
        )
    }

    /// Warns once of each cycle, whose numbers may grow until the capacities stop them.
    pub(super) fn report_cycles(&self) {
        let (parents, names) = (self.parents(), self.system_names());
        for index in (0..names.len()).filter(|&index| parents.is_in_cycle(index)) {
            let line = parents.line(index);
            if line.iter().all(|&other| other >= index) {
                let cycle: Vec<_> =
                    line.iter().chain([&index]).map(|&each| names[each].as_str()).collect();
                let place = self.place(&format!("system.{index}.emit.from"));
                log::warn!(
                    "{place}: the sub-emitters form a cycle ({}), which only `capacity` bounds",
                    cycle.join(" from ")
                );
            }
        }
    }
}

pub(super) fn rules(scene: &Scene) -> Checked {
    let names = scene.system_names();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    for (index, (system, parent)) in scene.system.iter().zip(scene.parents().0).enumerate() {
        let holders = [
            Some(index).filter(|_| system.needs_anchor()),
            parent.filter(|_| system.emit.reads_parent_poses()),
        ];
        for holder in holders.into_iter().flatten() {
            let is_free = !scene.system[holder].attributes.contains_key("anchor");
            let problem = "is a field that these particles keep their emitter's frame in; choose another name";
            require(is_free, format!("system.{holder}.attributes.anchor"), problem)?;
        }
        let Some(from) = &system.emit.from else { continue };
        let key = |name: &str| format!("system.{index}.emit.from.{name}");
        let problem =
            format!("{:?} is not in the scene; {}", from.system, suggest(&from.system, &names));
        require(parent.is_some(), key("system"), problem)?;
        let collides = parent
            .map(|parent| &scene.system[parent])
            .is_some_and(|parent| !parent.collider.is_empty() || parent.homing.is_some());
        let problem =
            format!("is \"collision\", and {:?} has no collider; give it one", from.system);
        require(from.on != Trigger::Collision || collides, key("on"), problem)?;
        let problem = "descends from itself, so it cannot be attached or inherit rotation or scale; use another system";
        let is_sound = !system.emit.reads_parent_poses() || !scene.parents().is_in_cycle(index);
        require(is_sound, key("system"), problem)?;
    }
    Ok(())
}
