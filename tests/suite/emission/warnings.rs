//! What the program says where points or motion would be lost, and that it says it once.

use emberglow::Scene;

use super::far_files::survey;
use crate::engine::SceneFile;
use crate::program::{command, expect};

fn checked(file: &SceneFile) -> String {
    expect(0, command().arg("check").arg(file.path())).stderr
}

fn emitting(keys: &str, more: &str) -> SceneFile {
    SceneFile::new(&format!("[[system]]\nemit = {{ burst = 1, {keys} }}\n{more}"))
}

#[test]
fn merged_points_are_counted_and_the_remedy_keeps_them() {
    for keys in ["", "center = true\nposition = [0, 4e6, 0]"] {
        let said = checked(&survey(keys));
        assert!(said.contains("scene.toml:4: ") && said.contains("of the file's 10 "), "{said}");
        assert!(said.contains("set `center = true` and keep `position` near"), "{said}");
    }
    for keys in ["center = true", "position = [-665000, -5648000, 0]"] {
        assert_eq!(checked(&survey(keys)), "");
    }
    assert_eq!(checked(&survey("").with("survey.xyz", "5e6 0 0\n5e6 0 0\n5e6 1 0\n")), "");
    let wide = survey("center = true").with("survey.xyz", "-5e6 0 0\n5e6 0 0\n5000000.01 0 0\n");
    assert!(checked(&wide).contains("leaves 2 of the file's 3 distinct points; it is too wide"));
}

#[test]
fn motion_that_rounding_spoils_is_reported_once() {
    let slow = "position = [10000, 0, 0], direction = [1, 0, 0], speed = 0.05";
    let file = emitting(slow, "");
    let mut export = command();
    let run = expect(0, export.arg("export").arg(file.path()).arg("-o").arg(file.beside("a.csv")));
    assert_eq!(run.stderr.matches("scene.toml:3: single precision is too coarse").count(), 1);

    let child = "[[system]]\nemit = { from = { system = 'system0' }, spread = 180, speed = 0.05 }";
    for file in [
        emitting("position = [0, 1e6, 0]", "force = [{ type = 'gravity' }]"),
        emitting("position = [10000, 0, 0], lifetime = 1", child),
        survey("speed = 1").with("survey.xyz", "0 5e6 0\n"),
    ] {
        assert!(checked(&file).contains("too coarse"), "{}", checked(&file));
    }
}

#[test]
fn a_files_warning_is_given_once_and_its_ids_are_its_rows() {
    let file = SceneFile::new("").with("a.csv", "id,x,y,z\n#1,1,2,3\n70,4,5,6\n");
    let out = file.beside("out.csv");
    let run = expect(0, command().arg("export").arg(file.beside("a.csv")).arg("-o").arg(&out));
    assert_eq!(run.stderr.matches("a.csv:2: this line looks like a row").count(), 1);
    assert!(std::fs::read_to_string(out).unwrap().contains("\n0,0,0,0,"));
}

#[test]
fn ordinary_scenes_get_no_warning() {
    for file in [
        emitting("position = [10000, 0, 0]", ""),
        emitting("position = [10000, 0, 0], speed = 0.05", ""),
        emitting("position = [10000, 0, 0], speed = 20, spread = 180", ""),
        emitting("position = [100, 20, 100], speed = 0.05, spread = 180", ""),
        emitting("position = [1920, 1080, 0], speed = 1, spread = 180", ""),
    ] {
        assert_eq!(checked(&file), "");
    }
    let names = Scene::built_ins().map(|(name, _)| name);
    assert_eq!(expect(0, command().arg("check").args(names)).stderr, "");
}
