//! Files in survey coordinates, which are placed before they are rounded.

use emberglow::Scene;
use emberglow::glam::{DVec3, Vec3};

use crate::engine::{Engine, SceneFile, assert_near, interop, particles};

/// Ten points that are 2 cm apart, where 32-bit floats are 50 cm apart.
pub fn survey(keys: &str) -> SceneFile {
    let rows: String = (0..10).map(|row| format!("665000 5648000.{:02} 0\n", 2 * row)).collect();
    let text = format!("[[system]]\n[system.emit]\nfile = 'survey.xyz'\n{keys}");
    SceneFile::new(&text).with("survey.xyz", rows)
}

#[track_caller]
fn assert_row(scene: &Scene, first: [f64; 3], along: DVec3) {
    let born = particles(scene, 0);
    assert_eq!(born.len(), 10);
    for (row, particle) in born.iter().enumerate() {
        let expected = DVec3::from(first) + along * (0.02 * row as f64);
        assert!(particle.position.as_dvec3().abs_diff_eq(expected, 2e-7), "{particle:?}");
    }
}

#[test]
fn a_survey_keeps_its_centimetres() {
    for (keys, first, along) in [
        ("position = [-665000, -5648000, 0]", [0.0; 3], DVec3::Y),
        ("position = [-665000.01, -5648000.37, 0]", [-0.01, -0.37, 0.0], DVec3::Y),
        ("position = [-665000, 0, 5648000]\nrotation = [-90, 0, 0]", [0.0; 3], DVec3::NEG_Z),
        ("center = true", [0.0, -0.09, 0.0], DVec3::Y),
        ("center = true\nposition = [1, 0, 0]\nrotation = [0, 0, 90]", [1.09, 0.0, 0.0], -DVec3::X),
    ] {
        assert_row(&Scene::load(survey(keys).path()).unwrap(), first, along);
    }
}

#[test]
fn a_position_from_an_override_or_from_rust_replaces_the_files() {
    let file = survey("position = [-665000.01, -5648000.37, 0]");
    let set = "system.0.emit.position.1=-5648000.13".to_owned();
    let mut scene = Scene::open(file.path(), &[set]).unwrap();
    assert_row(&scene, [-0.01, -0.13, 0.0], DVec3::Y);
    scene.system[0].emit.position[1] = -5_648_001.0;
    assert_row(&scene, [-0.01, -1.0, 0.0], DVec3::Y);
}

#[test]
fn a_file_that_is_opened_by_itself_is_centred_whatever_a_stray_point_does() {
    let file = survey("");
    assert_row(&Scene::open(file.beside("survey.xyz"), &[]).unwrap(), [0.0, -0.09, 0.0], DVec3::Y);

    let rows: String = (0..300).map(|row| format!("665000 {} 9\n", 5_648_000 + row)).collect();
    let file = file.with("stray.xyz", rows + "0 0 0\n");
    let born = particles(&Scene::open(file.beside("stray.xyz"), &[]).unwrap(), 0);
    assert!(born[150].position.length() < 100.0, "{:?}", born[150]);

    let file = file.with("scene.txt", "version = 1\nseed = 7");
    assert_eq!(Scene::open(file.beside("scene.txt"), &[]).unwrap().seed, 7);
}

#[test]
fn a_file_near_the_origin_is_moved_in_single_precision() {
    let file = SceneFile::new("[[system]]\nemit = { file = 'a.xyz', position = [-100, 0.1, 0] }");
    let born = particles(&file.with("a.xyz", "100.1 0.7 3\n90 0 0\n"), 0);
    assert_eq!(born[0].position, Vec3::new(100.1, 0.7, 3.0) + Vec3::new(-100.0, 0.1, 0.0));
}

#[test]
fn a_far_square_is_framed_as_at_the_origin() {
    let interop = interop();
    let width = |[x, y, z]: [i32; 3]| {
        let rows =
            [(0, 0), (0, 2), (2, 0), (2, 2)].map(|(i, j)| format!("{} {} {z}\n", x + i, y + j));
        let file =
            SceneFile::new("picture.bloom = 0\n[[system]]\nemit.file = 'a.xyz'\ndraw.size = 0.2");
        let picture = Engine::on(&interop, &file.with("a.xyz", rows.concat())).picture(0, [128; 2]);
        let lit = || picture.placed().filter(|(_, pixel)| pixel[0] > 8).map(|([x, _], _)| x);
        f64::from(lit().max().unwrap() - lit().min().unwrap())
    };
    let at_origin = width([0; 3]);
    assert_near(at_origin, 88.0, 6.0);
    for corner in [[2_000_000, 0, 0], [0, 2_000_000, 0], [600_000, 0, -2_000_000]] {
        assert_near(width(corner), at_origin, 12.0);
    }
}
