//! Frame tests for `cargo test`.

use std::path::Path;

use super::{Check, Outcome, Picture, Runner, Verdict};
use crate::{Result, Scene, interop};

/// Runs the `[test]` table of the scene file at `path`, as `emberglow test` does.
///
/// With `EMBERGLOW_UPDATE=1` in the environment, frames that fail become the references.
///
/// # Panics
///
/// If a frame fails, or the scene cannot run.
#[track_caller]
#[doc(alias("golden image", "snapshot test"))]
pub fn assert_frames(path: impl AsRef<Path>) {
    let run = |path: &Path| {
        let scene = Scene::load(path)?;
        Runner::new(&interop::Options::default())?.test(&scene, path, &check())
    };
    assert_passed(run(path.as_ref()));
}

/// Compares `picture` with the PNG file `reference`, at the default tolerance.
///
/// With `EMBERGLOW_UPDATE=1` in the environment, an image that fails becomes the reference.
///
/// # Panics
///
/// If it differs or is blank, or the reference is missing.
#[track_caller]
#[doc(alias("assert_image", "golden image"))]
pub fn assert_picture(picture: &Picture, reference: impl AsRef<Path>) {
    assert_passed(check().picture(picture, reference).map(|outcome| vec![outcome]));
}

fn check() -> Check {
    let update = std::env::var_os("EMBERGLOW_UPDATE").is_some_and(|value| value == "1");
    Check { update, ..Check::default() }
}

#[track_caller]
fn assert_passed(outcomes: Result<Vec<Outcome>>) {
    let outcomes = match outcomes {
        Ok(outcomes) => outcomes,
        Err(error) => panic!("the frame test could not run: {error}"),
    };
    let mut failures = String::new();
    for outcome in outcomes.iter().filter(|outcome| !outcome.verdict.passed()) {
        failures += &format!("\n{outcome}");
        if outcome.verdict != Verdict::Blank {
            failures += "\n  accept: EMBERGLOW_UPDATE=1 cargo test";
        }
    }
    assert!(failures.is_empty(), "the frame test failed:{failures}");
}
