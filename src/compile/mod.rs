//! Turns a scene into its structure and its parameters. Nothing here touches a device.
//!
//! The structure is what has to be built: kernels, storage and shader variants. The parameters are
//! numbers in buffers, which can change while a system runs.

mod anchor;
mod animation;
mod appearance;
mod colliders;
mod compact;
mod curves;
mod custom;
mod draw_mode;
mod effect;
mod emitter;
mod emitter_graph;
mod events;
mod forces;
mod instances;
mod lattice;
mod library;
mod material;
mod motion;
mod schedule;
mod shapes;
mod stars;
mod strips;
mod structs;
mod system;
mod tables;
mod transform;
mod variant;
mod vertices;
mod volume;

pub(crate) use anchor::ParentPose;
pub(crate) use animation::{Animation, AnimationTime, Pose};
pub(crate) use colliders::Collider;
pub(crate) use compact::REORDERED_PARTS;
pub(crate) use custom::named_value_offset;
pub(crate) use draw_mode::{DrawMode, DrawOrder, DrawPass, Primitive};
pub(crate) use effect::{CompiledEffect, EffectOptions};
pub(crate) use emitter::SpawnPoint;
pub(crate) use events::EventChannel;
pub(crate) use forces::{Force, moved_force};
pub(crate) use instances::{
    InstanceBatch, InstanceData, InstanceDetail, InstanceTime, MAX_TIME_SCALE,
};
pub(crate) use lattice::Lattice;
pub(crate) use material::{ShaderVariant, parameter_uniform};
pub(crate) use schedule::{Batch, EmitterState, Schedule, StepSpan};
pub(crate) use structs::{Clock, Record, Ring, Settings};
pub(crate) use system::{CompiledSystem, Parameters, ParentLink, Structure};
pub(crate) use variant::{Author, Variant};
pub(crate) use vertices::{HistoryRing, Overflow, ViewConstants};
