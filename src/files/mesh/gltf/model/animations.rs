//! The animations of a glTF file.

use glam::Vec4;
use serde::Deserialize;

use crate::files::input::quoted;
use crate::files::mesh::gltf::accessors::Accessors;
use crate::files::mesh::gltf::document::{Integer, damaged, item};
use crate::files::model::{Channel, Clip, Interpolation, Property};

/// Of all channels together.
const MAX_KEYFRAMES: usize = 1 << 25;

#[derive(Deserialize)]
struct Definitions {
    #[serde(default)]
    animations: Vec<Animation>,
}

#[derive(Deserialize)]
struct Animation {
    name: Option<String>,
    channels: Vec<ChannelKeys>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct ChannelKeys {
    sampler: Integer,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<Integer>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: Integer,
    output: Integer,
    interpolation: Option<String>,
}

/// `node_numbers` says where each node is in the skeleton. An animation with no name is called by its number.
pub(super) fn read(
    json: &str,
    accessors: &mut Accessors,
    node_numbers: &[Option<usize>],
    warnings: &mut Vec<String>,
) -> Result<Vec<Clip>, String> {
    let Definitions { animations } =
        serde_json::from_str(json).map_err(|why| damaged(&why.to_string()))?;
    let (mut clips, mut keyframes) = (Vec::new(), 0usize);
    for (index, animation) in animations.into_iter().enumerate() {
        let name =
            animation.name.filter(|name| !name.is_empty()).unwrap_or_else(|| index.to_string());
        let mut channels = Vec::new();
        for ChannelKeys { sampler, target } in animation.channels {
            let property = match target.path.as_str() {
                "translation" => Property::Translation,
                "rotation" => Property::Rotation,
                "scale" => Property::Scale,
                other => {
                    let warning = format!(
                        "animations of {} do not play; only those of nodes and skins do",
                        quoted(other)
                    );
                    warnings.extend((!warnings.contains(&warning)).then_some(warning));
                    continue;
                }
            };
            let Some(node) = target.node else { continue };
            let Some(node) = *item(node_numbers, node, "node")? else { continue };
            let sampler = item(&animation.samplers, sampler, "sampler")?;
            for accessor in [sampler.input, sampler.output] {
                keyframes = keyframes.saturating_add(
                    item(&accessors.document.accessors, accessor, "accessor")?.count.0,
                );
            }
            if keyframes > MAX_KEYFRAMES {
                return Err(format!(
                    "there are over {MAX_KEYFRAMES} times and values in the animations; export fewer"
                ));
            }
            channels.push(channel(accessors, sampler, node, property)?);
        }
        clips.push(Clip { name, channels });
    }
    Ok(clips)
}

fn channel(
    accessors: &mut Accessors,
    sampler: &Sampler,
    node: usize,
    property: Property,
) -> Result<Channel, String> {
    let (interpolation, values_per_key) = match sampler.interpolation.as_deref() {
        Some("STEP") => (Interpolation::Step, 1),
        Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
        _ => (Interpolation::Linear, 1),
    };
    let times = accessors.floats::<1>(sampler.input)?.into_flattened();
    let values: Vec<Vec4> = match property {
        Property::Rotation => {
            accessors.floats(sampler.output)?.into_iter().map(Vec4::from_array).collect()
        }
        Property::Translation | Property::Scale => accessors
            .floats(sampler.output)?
            .into_iter()
            .map(|[x, y, z]| Vec4::new(x, y, z, 0.0))
            .collect(),
    };
    let are_numbers =
        times.iter().all(|it| it.is_finite()) && values.iter().all(|it| it.is_finite());
    if times.is_empty()
        || values.len() != times.len() * values_per_key
        || !are_numbers
        || !times.is_sorted()
    {
        return Err(damaged("an animation's keyframes are missing, out of order or not numbers"));
    }
    Ok(Channel { node, property, interpolation, times, values })
}
