//! What users made with a release still works. docs/compatibility.md describes `tests/released`.

#[cfg(feature = "cli")]
mod command_line;
#[cfg(all(target_os = "linux", feature = "cli"))]
mod programs;
mod scene_keys;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use emberglow::Scene;
use emberglow::capture::{Check, Outcome, Runner};
use emberglow::interop::{Options, Rasterizer};
use sha2::{Digest, Sha256};

use crate::engine::{self, SceneFile};

const RELEASE: &str = "tests/released/0.1.0";

fn frozen(name: &str) -> PathBuf {
    Path::new(RELEASE).join(name)
}

fn frozen_text(name: &str) -> String {
    fs::read_to_string(frozen(name)).unwrap()
}

/// Every file under `folder`, apart from what a failed frame test leaves.
fn files_under(folder: &Path) -> BTreeSet<PathBuf> {
    let is_evidence = |path: &Path| {
        [".actual.png", ".diff.png"].iter().any(|end| path.to_string_lossy().ends_with(end))
    };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| !is_evidence(path));
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { [path].into() }).collect()
}

/// `EMBERGLOW_UPDATE` has no say here: a frozen image is replaced by hand, one at a time.
fn assert_passed(outcomes: &[Outcome]) {
    let failed = outcomes.iter().filter(|outcome| !outcome.verdict.passed());
    let failed = Vec::from_iter(failed.map(Outcome::to_string)).join("\n");
    assert!(
        failed.is_empty(),
        "these no longer draw as released; see docs/compatibility.md\n{failed}"
    );
}

#[test]
fn the_copies_are_unedited() {
    let list = frozen("SHA256SUMS");
    let entry = |line: &str| {
        let (hash, name) = line.split_once("  ").unwrap();
        (frozen(name), hash.to_owned())
    };
    let listed = BTreeMap::from_iter(frozen_text("SHA256SUMS").lines().map(entry));
    let hash = |path: &Path| {
        let digest = Sha256::digest(fs::read(path).ok()?);
        Some(String::from_iter(digest.iter().map(|byte| format!("{byte:02x}"))))
    };
    let mut paths = files_under(RELEASE.as_ref());
    paths.extend(listed.keys().cloned());
    paths.retain(|path| *path != list && hash(path).as_ref() != listed.get(path));
    assert!(paths.is_empty(), "edited, added or removed; see docs/compatibility.md: {paths:#?}");
}

/// Draws each scene in `folder`, of which there are `count`, on both rasterisers.
fn assert_scenes_match(folder: &str, count: usize) {
    let mut scenes = files_under(&frozen(folder));
    scenes.retain(|path| path.extension().is_some_and(|end| end == "toml"));
    assert_eq!(scenes.len(), count);
    for rasterizer in [Rasterizer::Gl, Rasterizer::Tiles] {
        println!("on {rasterizer}");
        let runner = Runner::new(&Options::default().with_rasterizer(rasterizer)).unwrap();
        let test =
            |path| runner.test(&Scene::load(path).unwrap(), path, &Check::default()).unwrap();
        assert_passed(&Vec::from_iter(scenes.iter().flat_map(test)));
    }
}

#[test]
fn the_built_in_scenes_draw_as_they_did() {
    assert_scenes_match("assets/scenes", 14);
}

#[test]
fn the_test_scenes_draw_as_they_did() {
    assert_scenes_match("tests/scenes", 7);
}

#[test]
fn the_built_in_scenes_keep_their_names() {
    for path in files_under(&frozen("assets/scenes")) {
        let name = path.file_prefix().unwrap();
        assert!(Scene::built_ins().any(|(known, _)| known == name), "{name:?} is gone");
    }
}

#[test]
fn the_exports_read_back_whole() {
    let table = frozen_text("exports/sparks.csv");
    let numbers =
        |row: &str| Vec::from_iter(row.split(',').skip(1).map(|n| n.parse::<f32>().unwrap()));
    let rows = Vec::from_iter(table.lines().skip(1).map(numbers));
    assert_eq!(rows.len(), 30);
    for name in ["sparks.csv", "sparks.ply"] {
        let bytes = fs::read(frozen("exports").join(name)).unwrap();
        let scene = SceneFile::new(&format!("[[system]]\nemit.file = '{name}'")).with(name, &bytes);
        let particles = engine::particles(&scene, 0);
        let read = particles.iter().map(|it| {
            [&it.position.to_array()[..], &it.velocity.to_array(), &[it.mass, it.age]].concat()
        });
        assert_eq!(Vec::from_iter(read), rows, "{name}");

        if name.ends_with(".ply") {
            // A vertex has nine numbers of four bytes, and then its colour.
            let vertices = bytes[bytes.len() - 39 * rows.len()..].as_chunks::<39>().0;
            for (particle, &[.., r, g, b]) in particles.iter().zip(vertices) {
                let color = emberglow::game::srgb(u32::from_be_bytes([0, r, g, b]));
                assert!(particle.color.abs_diff_eq(color, 1e-3), "{} for {color}", particle.color);
            }
        }
    }
}

/// A program passes these crates' types to the library, so their next breaking release breaks it.
#[test]
fn the_features_and_the_public_dependencies_remain() {
    let [released, current] = [frozen("Cargo.toml.orig"), "Cargo.toml".into()]
        .map(|path| fs::read_to_string(path).unwrap().parse::<toml::Table>().unwrap());
    for feature in released["features"].as_table().unwrap().keys() {
        assert!(current["features"].get(feature).is_some(), "the feature `{feature}` is gone");
    }
    for name in ["bytemuck", "glam", "glow", "half", "log", "schemars", "serde", "winit"] {
        let series = |manifest: &toml::Table| {
            let dependency = &manifest["dependencies"][name];
            let version = dependency.get("version").unwrap_or(dependency).as_str().unwrap();
            let significant = if version.starts_with("0.") { 2 } else { 1 };
            Vec::from_iter(version.split('.').take(significant)).join(".")
        };
        assert_eq!(series(&current), series(&released), "{name}");
    }
}
