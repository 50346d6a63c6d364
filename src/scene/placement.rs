//! Where the points of a particle file go, worked out in double precision.

use glam::{DMat3, DVec3, EulerRot};

use super::Scene;
use super::node::{Node, Value};
use super::read::read;
use crate::files::PointCloud;

/// An emitter's `position` and `rotation` with all the digits that the scene's text gives. A 32-bit
/// float holds a northing such as 5648000.37 only to the half metre.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ExactPose {
    position: [f64; 3],
    rotation: [f64; 3],
}

impl ExactPose {
    /// One for each system of the scene at `root`.
    pub fn of_systems(root: &Node) -> Vec<Self> {
        let Some(Value::List(systems)) = root.get("system").map(|node| &node.value) else {
            return Vec::new();
        };
        let of_system = |system: &Node| {
            let vector = |key| read(system.get("emit")?.get(key)?).ok();
            let [position, rotation] = ["position", "rotation"].map(vector);
            Self { position: position.unwrap_or_default(), rotation: rotation.unwrap_or_default() }
        };
        systems.iter().map(of_system).collect()
    }
}

/// `current`, with the digits of `exact` wherever a program has not changed it since.
fn refined(current: [f32; 3], exact: [f64; 3]) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| match exact[axis] {
        exact if exact as f32 == current[axis] => exact,
        _ => current[axis].into(),
    }))
}

/// From a file's coordinates to the scene's.
#[derive(Clone, Copy, Default)]
pub(crate) struct FileTransform {
    /// The point of the file that goes to the emitter's `position`.
    pub pivot: DVec3,
    pub rotation: DMat3,
    pub position: DVec3,
}

impl FileTransform {
    pub fn apply(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * (point - self.pivot)
    }
}

impl Scene {
    /// For `cloud`, which is the file of the system at `index`.
    pub(crate) fn file_transform(&self, index: usize, cloud: &PointCloud) -> FileTransform {
        let emit = &self.system[index].emit;
        let exact = self.source.poses.get(index).copied().unwrap_or_default();
        let [x, y, z] = refined(emit.rotation, exact.rotation).to_array().map(f64::to_radians);
        FileTransform {
            pivot: if emit.center { cloud.center() } else { DVec3::ZERO },
            rotation: DMat3::from_euler(EulerRot::ZYX, z, y, x),
            position: refined(emit.position, exact.position),
        }
    }
}
