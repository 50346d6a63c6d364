//! Fits a system's own kernels, parameters and attributes into its program.

use glam::{Vec3, Vec4};

use super::anchor::EmitterAnchor;
use super::structs::Clock;
use super::tables::Tables;
use super::variant::Variant;
use crate::Result;
use crate::layout::{Data, Struct, Type};
use crate::scene::{Assets, Named, System};

/// The scene's rules have checked these names.
fn fields(named: &Named) -> impl Iterator<Item = (String, Type)> {
    named.iter().map(|(name, value)| (name.clone(), value.data_type()))
}

/// `Particle`, with the system's attributes.
pub(super) fn particle_layout(system: &System, has_pull: bool, has_anchor: bool) -> Struct {
    let own = [
        ("position", Vec3::data_type()),
        ("velocity", Vec3::data_type()),
        ("color", Vec4::data_type()),
        ("size", f32::data_type()),
        ("age", f32::data_type()),
        ("lifetime", f32::data_type()),
        ("mass", f32::data_type()),
        ("id", u32::data_type()),
        ("instance", u32::data_type()),
    ];
    let own = own.into_iter().chain(has_pull.then(|| ("pull", Vec4::data_type())));
    let own = own.chain(has_anchor.then(|| ("anchor", EmitterAnchor::data_type())));
    let own = own.map(|(name, data_type)| (name.to_owned(), data_type));
    Struct::unchecked("Particle", own.chain(fields(&system.attributes)))
}

/// Each float of `named`, as the field's name and component.
fn components(named: &Named) -> impl Iterator<Item = (String, f32)> {
    named.iter().flat_map(|(name, value)| {
        let parts = if value.0.len() == 1 { &[""][..] } else { &[".x", ".y", ".z", ".w"] };
        parts.iter().zip(&value.0).map(move |(part, value)| (format!("{name}{part}"), *value))
    })
}

/// The floats of `Particle` that only an update or a birth can change, if this system has them.
pub(super) fn extra_floats(system: &System, is_born_colored: bool) -> Vec<String> {
    let has_update = system.update.is_some();
    let mut floats = Vec::new();
    if has_update || is_born_colored {
        floats.extend(["color.x", "color.y", "color.z", "color.w"].map(String::from));
    }
    if has_update {
        floats.extend(["size", "lifetime", "mass"].map(String::from));
        floats.extend(components(&system.attributes).map(|(field, _)| field));
    }
    floats
}

/// Where the attribute or the parameter `name` is in the tables.
pub(crate) fn named_value_offset(system: &System, name: &str) -> usize {
    let all = system.attributes.iter().chain(&system.parameters);
    all.take_while(|(other, _)| *other != name).map(|(_, value)| value.0.len()).sum()
}

/// The floats in a system's attributes and parameters.
pub(super) fn named_value_count(system: &System) -> usize {
    system.attributes.values().chain(system.parameters.values()).map(|value| value.0.len()).sum()
}

/// Puts the values first in `tables`, where the generated code looks for them.
pub(super) fn describe(
    system: &System,
    assets: &Assets,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<()> {
    let first = tables.add(components(&system.attributes).map(|(_, value)| value))?;
    variant.list(
        "EACH_ATTRIBUTE",
        components(&system.attributes).map(|(field, _)| field).zip(first..),
    );
    let first = tables.add(components(&system.parameters).map(|(_, value)| value))?;
    variant.list(
        "EACH_PARAMETER",
        components(&system.parameters).map(|(field, _)| field).zip(first..),
    );
    variant.define("HAS_UPDATE", assets.custom.update.is_some());
    variant.define("HAS_CUSTOM_FORCE", !assets.custom.forces.is_empty());
    variant.reserve_names(system.attributes.keys().chain(system.parameters.keys()));
    variant.include("generated/user_code.h");
    add_user_code(system, assets, variant);
    Ok(())
}

/// Adds the user's files, each between macros that give its functions names of their own.
fn add_user_code(system: &System, assets: &Assets, variant: &mut Variant) {
    const HEADER: &str = "user_code";
    let custom = &assets.custom;
    if custom.forces.is_empty() && custom.update.is_none() {
        variant.generate(HEADER, "");
        return;
    }
    let clock = Clock::layout();
    let own = clock.fields().iter().filter(|field| field.name != "lag");
    let own = own.map(|field| (field.name.clone(), field.data_type.clone()));
    variant.declare([Struct::unchecked("Frame", own.chain(fields(&system.parameters)))]);
    variant.generate(HEADER, "#include \"kernels/particle/user_code.cl\"");

    // A file that serves twice, as a force and as the update, is compiled once.
    let mut files: Vec<&str> = Vec::new();
    let forces = custom.forces.iter().map(|(index, code)| (Some(index), code));
    for (force, code) in forces.chain(custom.update.iter().map(|code| (None, code))) {
        let number = files.iter().position(|name| *name == code.name).unwrap_or(files.len());
        if number == files.len() {
            files.push(&code.name);
            // The macros take arguments, so that a parameter may be called `force` or `update`.
            let rename = |name| format!("#define {name}(p, frame) {name}_{number}(p, frame)\n");
            variant.generate(HEADER, rename("force") + &rename("update"));
            variant.add_user_code(HEADER, code);
            variant.generate(HEADER, "#undef force\n#undef update");
        }
        let (signature, call) = match force {
            Some(index) => (
                format!("float3 custom_force_{index}(const System *s, const Particle *p"),
                "return force",
            ),
            None => ("void custom_update(const System *s, Particle *p".to_owned(), "update"),
        };
        // Some compilers would leave a function that the file lacks to the linker, which names no file.
        let wrapper = format!(
            "#pragma clang diagnostic error \"-Wimplicit-function-declaration\"\n\
             {signature}, const Clock *clock) {{\n    \
                 const Frame frame = user_frame_of(s, p, clock);\n    \
                 {call}_{number}(p, &frame);\n\
             }}"
        );
        variant.generate_as(HEADER, &format!("the call of {}", code.name), wrapper);
    }
}
