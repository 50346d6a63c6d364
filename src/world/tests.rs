//! The state that systems and solvers list is all that carries from step to step.

use std::time::Duration;

use glam::Vec3;

use super::{Seek, SnapshotCache};
use crate::platform::Headless;
use crate::{Camera, Offscreen, PixelFormat, Pointer, Scene, World};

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

const STEERED: &str = "version = 1\ncamera.position = [0, 0, 3]\n[[system]]\nname = 'a'
    emit = { rate = 600, lifetime = 1, speed = 1, spread = 90 }\nparameters.lift = 1
    force = [{ type = 'attractor', softening = 1 }]\ncollider = [{ type = 'plane' }]
    update = 'lift.cl'";

fn steered(gpu: &Headless) -> World {
    let mut scene = Scene::parse(STEERED).unwrap();
    let code = "void update(Particle *p, const Frame *f) { p->position.y += f->lift * f->dt; }";
    scene.add_file("lift.cl", code).unwrap();
    World::new(gpu.interop(), &scene).unwrap()
}

#[test]
fn a_snapshot_holds_all_that_a_program_has_set() {
    let gpu = Headless::new(&Default::default()).unwrap();
    let mut world = steered(&gpu);
    let main = world.main_effect();
    let set = |world: &mut World, to: f32| {
        let mut scene = world.scene().clone();
        (scene.system[0].emit.speed, scene.picture.exposure) = (to.into(), to);
        scene.system[0].draw.color = crate::scene::Color([to, 1.0, 1.0, 1.0]).into();
        assert!(world.update(&scene).unwrap());
        world.move_force(main, "a", 0, Vec3::X * to).unwrap();
        world.move_collider(main, "a", 0, Vec3::Y * 0.01 * to).unwrap();
        world.set_parameter(main, "a", "lift", &[to]).unwrap();
        world.set_pointer(Some(Pointer::new(Vec3::Z, to, 1.0)));
        world.emit_at(Vec3::ONE * to, 0.01);
        world.set_camera(Some(Camera::new(Vec3::ONE * to, Vec3::ZERO)));
    };
    let run = |world: &mut World| {
        world.step_to(9).unwrap();
        (world.particles(None).unwrap(), world.camera(1.0), world.scene().picture.clone())
    };
    world.step_to(5).unwrap();
    set(&mut world, 2.0);
    let snapshot = world.snapshot().unwrap();
    let expected = run(&mut world);
    set(&mut world, 3.0);
    world.step().unwrap();
    for _ in 0..2 {
        world.restore(&snapshot).unwrap();
        assert!(run(&mut world) == expected);
    }
    // Position, velocity, two numbers of age, colour, size, lifetime and mass.
    let capacity = u64::from(world.simulation.systems().next().unwrap().storage().capacity);
    assert!((0..64).contains(&(snapshot.size_in_bytes() - 15 * 4 * capacity)));
}

#[test]
fn a_snapshot_that_does_not_fit_is_refused_and_changes_nothing() {
    let gpu = Headless::new(&Default::default()).unwrap();
    let empty = || World::new(gpu.interop(), &Scene::default()).unwrap();
    let (mut world, mut other) = (empty(), empty());
    let snapshot = world.snapshot().unwrap();
    world.step().unwrap();
    assert!(other.restore(&snapshot).unwrap_err().to_string().contains("of another world"));
    world.load(&Scene::default(), 1).unwrap();
    assert!(world.restore(&snapshot).unwrap_err().to_string().contains("loaded since"));
    assert_eq!(world.frame(), 1);
}

#[test]
fn seeks_in_any_order_give_the_frames_of_one_run_within_the_budget() {
    let gpu = Headless::new(&Default::default()).unwrap();
    let mut world = steered(&gpu);
    let size = world.snapshot().unwrap().size_in_bytes();
    let frames = Vec::from_iter((0..40).map(|frame| {
        world.step_to(frame).unwrap();
        world.particles(None).unwrap()
    }));
    let mut random = fastrand::Rng::with_seed(20);
    let (mut world, mut cache) = (steered(&gpu), SnapshotCache::new(5 * size, Duration::ZERO));
    for frame in (0..30).map(|_| random.u64(..40)) {
        while cache.seek(&mut world, frame, Duration::ZERO).unwrap() == Seek::Underway {}
        assert!(world.particles(None).unwrap() == frames[frame as usize], "frame {frame}");
        assert!(cache.bytes() <= 5 * size);
    }
    assert!(cache.frames().count() >= 3);

    let (mut world, mut cache) = (steered(&gpu), SnapshotCache::new(size - 1, Duration::ZERO));
    assert_eq!(cache.seek(&mut world, 3, Duration::MAX).unwrap(), Seek::Arrived);
    assert_eq!(cache.seek(&mut world, 2, Duration::MAX).unwrap(), Seek::NeedsNewWorld);
}

#[test]
fn an_edit_to_a_header_on_the_disk_reaches_the_scene_and_its_effects() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    save(
        "lift.toml",
        "version = 1\n[[system]]\nemit = { burst = 1, lifetime = 9 }\nupdate = 'lift.cl'",
    );
    save(
        "lift.cl",
        "#include \"height.h\"\nvoid update(Particle *p, const Frame *f) { p->position.y = HEIGHT; }",
    );
    save("height.h", "#define HEIGHT 2");
    let scene = Scene::load(folder.path().join("lift.toml")).unwrap();
    let gpu = Headless::new(&Default::default()).unwrap();
    let mut world = World::new(gpu.interop(), &scene).unwrap();
    let effect = world.load(&scene, 1).unwrap();
    world.spawn(effect, Vec3::ZERO).unwrap();
    assert!(world.update(&scene).unwrap());

    save("height.h", "#define HEIGHT 30");
    assert!(!world.update(&scene).unwrap(), "it needs a new world");
    assert!(world.reload(1, &scene).unwrap());
    world.step_to(3).unwrap();
    let heights = Vec::from_iter(world.particles(None).unwrap().iter().map(|it| it.position.y));
    assert_eq!(heights, [2.0, 30.0]);
}
