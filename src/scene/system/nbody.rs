//! The rules for systems that attract each other.

use super::System;
use crate::scene::check::{Checked, require};
use crate::scene::{Interaction, Nbody, Scene, Shape};

impl System {
    pub(crate) fn nbody(&self) -> Option<&Nbody> {
        match &self.interaction {
            Some(Interaction::Nbody(nbody)) => Some(nbody),
            _ => None,
        }
    }
}

pub(in crate::scene) fn rules(scene: &Scene) -> Checked {
    let mut first = None;
    for (index, system) in scene.system.iter().enumerate() {
        let key = |rest: &str| format!("system.{index}.{rest}");
        if let Some(Shape::Plummer(_) | Shape::Galaxy(_)) = system.emit.shape {
            let problem = "is held together by gravity; add `interaction = { type = \"nbody\" }`";
            require(system.nbody().is_some(), key("emit.shape"), problem)?;
            let problem = "needs a `burst` to share its mass among";
            require(system.emit.burst > 0, key("emit.shape"), problem)?;
        }
        let Some(nbody) = system.nbody() else { continue };
        let (name, shared) = first.get_or_insert_with(|| (system.name_at(index), nbody));
        let agreements = [
            ("method", nbody.method == shared.method),
            ("g", nbody.g == shared.g),
            ("softening", nbody.softening == shared.softening),
            ("opening", nbody.opening == shared.opening),
        ];
        for (part, agrees) in agreements {
            let problem = format!("must be the same as in `{name}`, since the two pull each other");
            require(agrees, key(&format!("interaction.{part}")), problem)?;
        }
    }
    Ok(())
}
