//! The passes that draw each kind of thing into the HDR target.

pub(super) mod distortion;
pub(super) mod liquid;
pub(super) mod models;
pub(super) mod particles;
pub(super) mod points;
pub(super) mod smoke;
pub(super) mod solids;

use super::backend::Backend;
use super::textures::HdrTarget;
use super::view::View;

/// What every such pass draws with, and to.
#[derive(Clone, Copy)]
pub(super) struct PassContext<'a> {
    pub backend: &'a Backend,
    pub view: &'a View,
    pub target: &'a HdrTarget,
}
