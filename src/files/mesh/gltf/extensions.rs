//! Which of a file's extensions matter to its geometry, and are not read.

use std::collections::BTreeSet;

use super::document::{Document, Extensions};
use crate::files::input::quoted;

pub(super) const SUPPORTED: [&str; 3] =
    ["EXT_mesh_gpu_instancing", "KHR_mesh_quantization", "KHR_node_visibility"];
const DRACO: &str = "KHR_draco_mesh_compression";
/// Unless the file requires these, it holds the same geometry uncompressed as well.
const COMPRESSIONS: [&str; 3] = [DRACO, "EXT_meshopt_compression", "KHR_meshopt_compression"];
/// These move the geometry from elsewhere in the file: its top level, or a material.
const MOVING: [&str; 2] = ["CESIUM_RTC", "KHR_materials_displacement"];
/// An extension is named `VENDOR_scope_feature`. These scopes, and these features of a mesh or a
/// node, leave the triangles as they are.
const HARMLESS: &str = "materials texture textures technique techniques lights animation interactivity audio \
                        physics collision implicit_shapes xmp structural_metadata feature_metadata \
                        mesh_features instance_features primitive_outline mesh_manifold lod \
                        node_selectability node_hoverability node_constraint";

/// A warning for each ignored extension that may change the geometry, or an error where the
/// geometry cannot be read without it.
pub(super) fn review(document: &Document) -> Result<Vec<String>, String> {
    let required = BTreeSet::from_iter(document.extensions_required.iter().map(String::as_str));
    let mut needed = COMPRESSIONS.into_iter().filter(|name| required.contains(name));
    if let Some(name) = needed.next().or_else(|| has_only_draco(document).then_some(DRACO)) {
        return Err(format!("`{name}` is not supported; export the file without compression"));
    }

    let accessors = names(document.accessors.iter().map(|it| it.extensions.as_ref()));
    let views = names(document.buffer_views.iter().map(|it| it.extensions.as_ref()));
    let buffers = names(document.buffers.iter().map(|it| it.extensions.as_ref()));
    let on_data = BTreeSet::from_iter(accessors.chain(views).chain(buffers));
    if let Some(name) = on_data.intersection(&required).find(|name| may_change_geometry(name)) {
        let name = quoted(name);
        return Err(format!("the vertices need {name}, which is not supported; export without it"));
    }

    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut ignored = on_data;
    ignored.extend(names(primitives.map(|it| it.extensions.as_ref())));
    ignored.extend(names(document.meshes.iter().map(|it| it.extensions.as_ref())));
    ignored.extend(names(document.skins.iter().map(|it| it.extensions.as_ref())));
    ignored.extend(names(document.nodes.iter().map(|it| Some(&it.extensions.as_ref()?.others))));
    let materials = document.materials.iter().chain(&document.textures);
    let on_materials = BTreeSet::from_iter(names(materials.map(|it| it.extensions.as_ref())));
    ignored.extend(required.difference(&on_materials));
    ignored.retain(|name| may_change_geometry(name));
    ignored
        .extend(MOVING.iter().filter(|name| document.extensions_used.iter().any(|it| it == *name)));

    let warning = |name| {
        format!(
            "{} is ignored, so the shape or its place may be wrong; export without it",
            quoted(name)
        )
    };
    Ok(ignored.into_iter().map(warning).collect())
}

fn names<'a>(
    objects: impl Iterator<Item = Option<&'a Extensions>>,
) -> impl Iterator<Item = &'a str> {
    objects.flatten().flat_map(Extensions::keys).map(String::as_str)
}

fn may_change_geometry(name: &str) -> bool {
    let topic = format!("{}_", name.split_once('_').unwrap_or_default().1);
    let is_harmless = HARMLESS.split(' ').any(|word| topic.starts_with(&format!("{word}_")));
    !is_harmless && !SUPPORTED.contains(&name) && !COMPRESSIONS.contains(&name)
}

/// Such a file should require Draco. Where it fails to, its positions would all read as zero.
fn has_only_draco(document: &Document) -> bool {
    document.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|primitive| {
        let positions = primitive.attributes.get("POSITION");
        let positions = positions.and_then(|index| document.accessors.get(index.0));
        primitive.extensions.as_ref().is_some_and(|it| it.contains_key(DRACO))
            && positions.is_some_and(|accessor| accessor.buffer_view.is_none())
    })
}
