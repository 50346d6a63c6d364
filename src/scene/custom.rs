//! `parameters` and `attributes`: the named values of a system's own kernels and shaders.

use std::collections::BTreeMap;

use super::check::{Check, Checked, KeyError, Limits, require};
use super::{Coupling, Interaction, Numbers};
use crate::layout::{self, Scalar, Type};

/// Values by name.
pub type Named = BTreeMap<String, Numbers>;

const MAX_PARAMETERS: usize = 64;
/// Each takes a vertex attribute slot where a shader reads it.
const MAX_ATTRIBUTES: usize = 8;
/// What `Particle`, `Frame` and `Fragment` have already.
const TAKEN: [&str; 15] = [
    "position", "velocity", "color", "size", "age", "lifetime", "mass", "id", "time", "dt", "step",
    "uv", "life", "random", "instance",
];

impl Numbers {
    /// `float`, or a vector of floats.
    pub(crate) fn data_type(&self) -> Type {
        match self.0.len() {
            1 => Type::Scalar(Scalar::F32),
            len => Type::Vector(Scalar::F32, len),
        }
    }
}

impl Check for Named {
    fn check(&self, limits: Limits) -> Checked {
        self.iter().try_for_each(|(name, value)| {
            let unfit = |why| KeyError::new(format!("cannot be a name in code: {why}")).under(name);
            layout::check_name(name).map_err(unfit)?;
            require(
                !TAKEN.contains(&name.as_str()),
                name,
                "is one of the engine's own fields; choose another name",
            )?;
            value.check(limits).map_err(|error| error.under(name))
        })
    }
}

pub(super) fn rules(
    parameters: &Named,
    attributes: &Named,
    interaction: Option<&Interaction>,
) -> Checked {
    require(
        parameters.len() <= MAX_PARAMETERS,
        "parameters",
        format!("may have at most {MAX_PARAMETERS} names"),
    )?;
    require(
        attributes.len() <= MAX_ATTRIBUTES,
        "attributes",
        format!("may have at most {MAX_ATTRIBUTES} names"),
    )?;
    let coupling = interaction.map(Interaction::coupling);
    require(
        !attributes.contains_key("pull") || coupling.is_none_or(|it| it == Coupling::Position),
        "attributes.pull",
        "is a field that this interaction gives each particle; choose another name",
    )?;
    attributes.keys().try_for_each(|name| {
        require(
            !parameters.contains_key(name),
            format!("attributes.{name}"),
            "is a parameter too; rename one",
        )
    })
}
