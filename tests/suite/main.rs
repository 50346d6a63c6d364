//! The integration tests, in one binary so that they link once.
#![allow(clippy::unwrap_used, clippy::expect_used)]
mod capture;
mod colliders;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod crowding;
mod custom_code;
#[cfg(all(target_os = "linux", feature = "cli"))]
mod demo;
mod effects;
mod embedding;
mod emission;
mod engine;
#[cfg(all(target_os = "linux", feature = "cli"))]
mod engine_faults;
mod flocks;
mod fluids;
mod forces;
#[cfg(feature = "cli")]
mod frame_tests;
mod games;
mod gravity;
mod keyframes;
mod layouts;
mod lighting;
mod looks;
mod manual;
mod modules;
mod opencl;
#[cfg(target_os = "linux")]
mod opencl_drivers;
mod physics;
mod pictures;
mod points;
mod program;
mod rasterizers;
#[cfg(feature = "cli")]
mod reference;
mod released;
#[cfg(feature = "cli")]
mod scene_errors;
mod sharing;
#[cfg(target_os = "linux")]
mod sharing_faults;
mod smoke;
#[cfg(target_os = "linux")]
mod strict_layer;
mod sub_emitters;
mod updates;
#[cfg(all(target_os = "linux", feature = "cli"))]
mod window;
