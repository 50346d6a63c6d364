//! Refuses a file that is too large from its counts, before any array is read. A few bytes can ask
//! for a great deal, since nodes share meshes, meshes share accessors, and instances multiply both.

use super::document::{Document, Integer, Primitive, item};
use super::instancing::InstanceTransforms;
use super::placement::Placement;
use super::primitive::{Topology, weighted_targets};
use super::skin::influence_sets;
use crate::files::mesh::{MAX_TRIANGLES, MAX_VERTICES};

/// Each use of a primitive by a node counts, as does each of its morph targets that has a weight.
const MAX_PARTS: usize = 1 << 22;
/// The elements of all accessors, each time that they are read.
const MAX_ELEMENTS: usize = 1 << 28;
/// A vertex names its joints in 16 bits.
const MAX_JOINTS: usize = 1 << 16;

pub(super) fn check(document: &Document, placements: &[Placement]) -> Result<(), String> {
    let mut totals = Totals {
        document,
        parts: Total::new("parts", MAX_PARTS),
        triangles: Total::new("triangles", MAX_TRIANGLES),
        vertices: Total::new("vertices", MAX_VERTICES),
        elements: Total::new("values of vertices, morph targets and skins", MAX_ELEMENTS),
    };
    placements.iter().try_for_each(|placement| totals.add_placement(placement))
}

struct Total {
    name: &'static str,
    limit: usize,
    sum: usize,
}

impl Total {
    fn new(name: &'static str, limit: usize) -> Self {
        Self { name, limit, sum: 0 }
    }

    fn add(&mut self, count: usize) -> Result<(), String> {
        self.sum = self.sum.saturating_add(count);
        let Self { name, limit, sum } = self;
        if sum > limit {
            return Err(format!(
                "there are over {limit} {name}, counting every instance; simplify the model"
            ));
        }
        Ok(())
    }
}

struct Totals<'a> {
    document: &'a Document,
    parts: Total,
    triangles: Total,
    vertices: Total,
    elements: Total,
}

impl Totals<'_> {
    fn add_placement(&mut self, placement: &Placement) -> Result<(), String> {
        let instances = InstanceTransforms::count(self.document, placement.instances)?;
        for primitive in &placement.mesh.primitives {
            self.add_primitive(placement, primitive, instances)?;
        }
        self.add_accessors(placement.instances.values().copied())?;
        if let Some(skin) = placement.skin {
            let joints = self.count(skin.inverse_bind_matrices)?.max(skin.joints.len());
            Total::new("joints in a skin", MAX_JOINTS).add(joints)?;
            self.elements.add(joints)?;
        }
        Ok(())
    }

    fn add_primitive(
        &mut self,
        placement: &Placement,
        primitive: &Primitive,
        instances: usize,
    ) -> Result<(), String> {
        self.parts.add(1)?;
        let Some(topology) = Topology::of(primitive) else { return Ok(()) };
        let vertices = self.count(primitive.attributes.get("POSITION").copied())?;
        let indices =
            if primitive.indices.is_some() { self.count(primitive.indices)? } else { vertices };
        self.triangles.add(topology.triangle_count(indices).saturating_mul(instances))?;
        self.vertices.add(vertices.max(1).saturating_mul(instances))?;

        // Targets with no weight are not read, but they are looked at.
        self.elements.add(placement.morph_weights.len())?;
        let targets = Vec::from_iter(weighted_targets(primitive, placement.morph_weights));
        self.parts.add(targets.len())?;
        for attributes in targets.iter().map(|(target, _)| *target).chain([&primitive.attributes]) {
            let read = ["POSITION", "NORMAL"].map(|name| attributes.get(name).copied());
            self.add_accessors(read.into_iter().flatten())?;
        }
        if placement.skin.is_some() {
            self.add_accessors(influence_sets(&primitive.attributes).flatten())?;
        }
        self.add_accessors(primitive.indices)
    }

    fn add_accessors(&mut self, indices: impl IntoIterator<Item = Integer>) -> Result<(), String> {
        for index in indices {
            let count = self.count(Some(index))?;
            Total::new("elements in an accessor", MAX_VERTICES).add(count)?;
            self.elements.add(count.max(1))?;
        }
        Ok(())
    }

    fn count(&self, accessor: Option<Integer>) -> Result<usize, String> {
        accessor
            .map_or(Ok(0), |index| Ok(item(&self.document.accessors, index, "accessor")?.count.0))
    }
}
