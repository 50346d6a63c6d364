//! The library of effects.

use emberglow::Scene;
use emberglow::glam::Vec3;

use crate::engine::Engine;

#[test]
fn every_file_is_in_the_library_and_in_the_manual_and_is_valid() {
    let manual = std::fs::read_to_string("docs/library.md").unwrap();
    assert_eq!(
        Scene::built_in_effects().count(),
        std::fs::read_dir("assets/effects").unwrap().count()
    );
    for (name, description) in Scene::built_in_effects() {
        assert!(
            !description.is_empty() && Scene::built_ins().all(|(other, _)| other != name),
            "{name}"
        );
        Scene::built_in(name).unwrap().check().unwrap();
        assert!(manual.contains(&format!("images/effects/{name}.gif")), "{name}");
        let bytes = std::fs::metadata(format!("docs/images/effects/{name}.gif")).unwrap().len();
        assert!(bytes < 150_000, "{name} has {bytes} bytes");
    }
}

#[test]
fn an_effect_loads_by_name_shows_against_a_bright_sky_and_ends() {
    let mut engine = Engine::new("camera.position = [0, 1, 3]\npicture.background = '#9cc4ec'");
    let sky = engine.picture(0, [64, 48]).middle();
    let effect = engine.world.load(&Scene::built_in("impact").unwrap(), 2).unwrap();
    let instance = engine.world.spawn(effect, Vec3::ZERO).unwrap();
    // Light that only added could not take any blue away.
    let pixels = engine.picture(6, [64, 48]).pixels;
    assert!(pixels.iter().filter(|pixel| pixel[2] < sky[2] - 40).count() > 30);
    engine.world.step_to(45).unwrap();
    assert!(!engine.world.is_running(instance));
}
