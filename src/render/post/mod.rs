//! Post-processing: bloom, then exposure, tone mapping, the background and the encoding.

pub(super) mod antialias;
mod bloom;
mod kernels;
mod tone_map;

pub(super) use bloom::{BloomChain, Bloomed};
pub(super) use kernels::{KERNELS, KernelPost, ToneTable};
pub(crate) use tone_map::Encoding;
pub(super) use tone_map::{tone_curve, tone_map};
