//! The state that systems and solvers list is all that carries from step to step.

use glam::Vec3;

use crate::platform::Headless;
use crate::{Offscreen, PixelFormat, Scene, World};

/// Steps on from a snapshot twice, and the second time after running far past it.
fn assert_restores(scene: &Scene, effect: Option<&Scene>) {
    let gpu = Headless::new(&Default::default()).unwrap();
    let mut world = World::new(gpu.interop(), scene).unwrap();
    let effect = effect.map(|scene| world.load(scene, 8).unwrap());
    let mut offscreen = Offscreen::new(gpu.interop(), [48, 32], 1).unwrap();
    let mut run = |world: &mut World, frames: u64| {
        let mut events = Vec::new();
        for _ in 0..frames {
            if let Some(effect) = effect.filter(|_| world.frame().is_multiple_of(3)) {
                world.spawn(effect, Vec3::Y * 0.01 * world.frame() as f32).unwrap();
            }
            world.step().unwrap();
            events.extend_from_slice(world.events());
        }
        offscreen.draw(world).unwrap();
        let pixels = offscreen.read_later(PixelFormat::LinearF16).unwrap().wait().unwrap();
        (world.particles(None).unwrap(), events, pixels)
    };
    let at_snapshot = run(&mut world, 5);
    let snapshot = world.snapshot().unwrap();
    let expected = run(&mut world, 4);
    assert!(expected.0 != at_snapshot.0 && expected.1.is_empty() == effect.is_none());
    run(&mut world, 5);
    world.restore(&snapshot).unwrap();
    assert!(run(&mut world, 0).2 == at_snapshot.2, "the image at the snapshot differs");
    assert!(run(&mut world, 4) == expected, "the frames after the snapshot differ");
}

#[test]
fn each_solver_goes_on_from_a_snapshot_as_if_it_had_never_stopped() {
    for (name, scale) in
        [("tap", 0.01), ("plume", 0.004), ("murmuration", 0.01), ("collision", 0.001)]
    {
        let mut scene = Scene::built_in(name).unwrap();
        scene.scale_counts(scale).unwrap();
        assert_restores(&scene, None);
    }
}

#[test]
fn so_do_instances_trails_and_events() {
    let scene = Scene::parse("version = 1\ncamera.position = [0, 0, 3]").unwrap();
    let effect = "version = 1\n[[system]]\nreport = ['death']\ndraw.mode = 'trails'\n\
                  emit = { rate = 200, duration = 0.1, lifetime = [0.01, 0.08], speed = 9, spread = 90 }";
    assert_restores(&scene, Some(&Scene::parse(effect).unwrap()));
}
