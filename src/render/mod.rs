//! Draws a simulation. `frame.rs` lists the passes of a frame, and runs them.

mod backend;
mod frame;
mod lighting;
mod material;
mod modes;
mod output;
mod post;
mod resources;
mod targets;
mod textures;
mod view;

pub(crate) use backend::link_shaders;
pub(crate) use frame::{PointMethod, Subject, ViewRenderer};
pub(crate) use output::{Canvas, Destination, Encoding, Host, Output, Reader, Transfer};
pub(crate) use resources::Resources;
pub(crate) use textures::RenderTexture;
pub(crate) use view::{View, Viewpoint};
