//! Effects that a program loads, spawns and steers, and the events that come back.

mod controls;
mod culling;
mod library;

use emberglow::glam::{Mat4, Quat, Vec3, Vec4};
use emberglow::{Effect, Event, EventKind, Particle, Pointer, Scene, World};

use crate::engine::{AsScene, Engine, assert_near};

/// A world of 100 steps a second with one loaded system, `sparks`, that has a force and a floor.
fn loaded(emit: &str, most: u32) -> (Engine, Effect) {
    let mut engine = Engine::new(
        "dt = 0.01\ncamera = { position = [0, 0, 10], orthographic = 8 }\npicture.bloom = 0",
    );
    let effect = format!(
        "[[system]]
        name = 'sparks'
        emit = {{ {emit} }}
        force = [{{ type = 'attractor', position = [0, 0, 1], strength = 0 }}, {{ type = 'gravity', acceleration = [0, 0, 0] }}]
        collider = [{{ type = 'plane', point = [50, 0, 0], normal = [-1, 0, 0] }}, {{ type = 'plane', point = [0, -2, 0] }}]
        report = ['collision', 'death']
        draw.size = 0.5"
    );
    let effect = engine.world.load(&effect.scene(), most).unwrap();
    (engine, effect)
}

fn after(world: &mut World, steps: u64) -> Vec<Particle> {
    world.step_to(world.frame() + steps).unwrap();
    world.particles(None).unwrap()
}

fn events_within(world: &mut World, steps: u64) -> Vec<(u64, Event)> {
    let mut events = Vec::new();
    for _ in 0..steps {
        world.step().unwrap();
        events.extend(world.events().iter().map(|event| (world.frame(), *event)));
    }
    events
}

#[test]
fn effects_that_are_loaded_later_or_burst_often_in_a_step_keep_their_places() {
    let (Engine { world, .. }, effect) = &mut loaded("burst = 3, lifetime = 1", 1);
    world.spawn(*effect, Vec3::X).unwrap();
    assert_eq!(after(world, 2).len(), 3);
    let bursts = (0..8).map(|count| format!("{{ time = 0.00{}, count = 2 }}", count + 1));
    let bursts = Vec::from_iter(bursts).join(", ");
    let often = format!("[[system]]\nemit = {{ bursts = [{bursts}], lifetime = 1 }}");
    let often = world.load(&often.scene(), 9).unwrap();
    assert_eq!(world.live_count().unwrap(), 3);
    (0..9).for_each(|index| _ = world.spawn(often, Vec3::Y * index as f32).unwrap());
    let places: Vec<_> = after(world, 3).iter().map(|particle| particle.position).collect();
    let later = (0..9 * 16).map(|index| Vec3::Y * (index / 16) as f32);
    assert_eq!(places, Vec::from_iter([Vec3::X; 3].into_iter().chain(later)));
}

#[test]
fn each_instance_has_its_own_time_place_and_turn() {
    let (Engine { world, .. }, effect) = &mut loaded("burst = 3, speed = 1, lifetime = 1", 2);
    let first = world.spawn(*effect, Vec3::X).unwrap();
    assert_eq!(after(world, 20).len(), 3);
    let second = world.spawn(*effect, Vec3::Z).unwrap();
    world.turn_to(second, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let error = world.spawn(*effect, Vec3::ZERO).unwrap_err();
    assert!(error.to_string().contains("all 2 instances"), "{error}");

    let particles = after(world, 31);
    assert_eq!(particles.len(), 6);
    assert!(particles[2].position.abs_diff_eq(Vec3::new(1.0, 0.5, 0.0), 1e-5), "{particles:?}");
    assert!(particles[3].position.abs_diff_eq(Vec3::new(-0.3, 0.0, 1.0), 1e-5), "{particles:?}");
    assert_eq!(after(world, 55).len(), 3);
    assert_eq!([first, second].map(|instance| world.is_running(instance)), [false, true]);
}

#[test]
fn a_moved_instance_spreads_its_births_and_a_stopped_one_dies_out() {
    let (Engine { world, .. }, effect) = &mut loaded("rate = 1000, lifetime = 0.5", 1);
    let instance = world.spawn(*effect, Vec3::ZERO).unwrap();
    world.step().unwrap();
    world.move_to(instance, Vec3::X * 10.0);
    let trail = after(world, 1);
    assert_eq!(trail.len(), 10);
    trail.iter().for_each(|p| assert_near(p.position.x, f64::from(p.id + 1), 1e-3));
    world.stop(instance);
    assert_eq!(after(world, 20).len(), 10);
    assert!(
        world.is_running(instance) && after(world, 35).is_empty() && !world.is_running(instance)
    );
}

#[test]
fn each_instance_follows_the_path_from_its_own_start_and_in_its_own_turn() {
    let path = "path = { points = [[0, 0, 0], [1, 0, 0]], smooth = false }";
    let (Engine { world, .. }, effect) =
        &mut loaded(&format!("rate = 250, lifetime = 1, {path}"), 2);
    world.spawn(*effect, Vec3::Z).unwrap();
    world.step_to(10).unwrap();
    let turned = world.spawn(*effect, -Vec3::Z).unwrap();
    world.turn_to(turned, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let particles = after(world, 21);
    assert_eq!(particles.len(), 75 + 50);
    for Particle { position, age, .. } in particles {
        let expected = match position.z > 0.0 {
            true => Vec3::new(0.3 - age, 0.0, 1.0),
            false => Vec3::new(0.0, 0.2 - age, -1.0),
        };
        assert!(position.abs_diff_eq(expected, 1e-5), "{position} is not {expected}");
    }
}

#[test]
fn removed_instances_vanish_and_their_handles_do_nothing() {
    let (Engine { world, .. }, effect) = &mut loaded("burst = 5, lifetime = 0.05", 40);
    let mut random = fastrand::Rng::with_seed(9);
    let (mut running, mut gone) = (Vec::new(), Vec::new());
    for step in 0..200 {
        running.retain(|&(_, born)| step - born < 5);
        for _ in 0..random.usize(..4).min(running.len()) {
            let (instance, _) = running.swap_remove(random.usize(..running.len()));
            world.remove(instance);
            gone.push(instance);
        }
        gone.iter().for_each(|&instance| world.remove(instance));
        running.extend(
            (0..random.usize(..6)).map(|_| (world.spawn(*effect, Vec3::ZERO).unwrap(), step)),
        );
        world.step().unwrap();
        assert_eq!(world.live_count().unwrap(), 5 * running.len() as u64, "step {step}");
    }
}

#[test]
fn handles_of_another_world_are_refused_or_do_nothing() {
    let [(mut first, foreign), (mut second, own)] = [(); 2].map(|()| loaded("burst = 3", 2));
    let stranger = first.world.spawn(foreign, Vec3::ZERO).unwrap();
    let world = &mut second.world;
    let instance = world.spawn(own, Vec3::ZERO).unwrap();
    assert_eq!((foreign, stranger), (own, instance), "runs of a game compare equal");

    let results = [
        world.spawn(foreign, Vec3::X).map(drop),
        world.move_force(foreign, "sparks", 1, Vec3::X),
        world.move_collider(foreign, "sparks", 0, Vec3::X),
        world.place_collider(foreign, "sparks", 0, Vec3::X),
    ];
    for result in results {
        assert!(matches!(result, Err(emberglow::Error::Misuse { .. })), "{result:?}");
    }
    assert!(!world.is_running(stranger));
    world.move_to(stranger, Vec3::X);
    world.tint(stranger, Vec4::ZERO);
    world.stop(stranger);
    world.remove(stranger);
    let particles = after(world, 3);
    assert_eq!(particles.len(), 3);
    assert!(particles.iter().all(|it| it.position == Vec3::ZERO && it.color == Vec4::ONE));
}

#[test]
fn a_world_is_drawn_only_through_its_own_interop() {
    let (Engine { world, .. }, _) = &mut loaded("burst = 3", 2);
    let (other, size) = (crate::engine::interop(), [16, 16]);
    let view = emberglow::HostView::new(Mat4::IDENTITY, Mat4::from_scale(-Vec3::ONE), size);
    let results = [
        emberglow::Offscreen::new(&other, size, 1).unwrap().draw(world),
        emberglow::Renderer::new(&other).unwrap().draw(world, size),
        emberglow::Embedded::new(&other).unwrap().draw(world, &view),
    ];
    for error in results.map(Result::unwrap_err) {
        assert!(matches!(error, emberglow::Error::Misuse { .. }), "{error}");
        assert!(error.to_string().contains("made with another Interop"), "{error}");
    }
}

#[test]
fn a_tint_colours_one_instance() {
    let (mut engine, effect) = loaded("burst = 1, lifetime = 9", 2);
    engine.world.spawn(effect, Vec3::X * 2.0).unwrap();
    let left = engine.world.spawn(effect, Vec3::X * -2.0).unwrap();
    engine.world.step().unwrap();
    engine.world.tint(left, Vec4::new(0.5, 0.0, 2.0, 1.0));
    let light = engine.light(2, [64, 64]);
    assert_eq!(
        [16, 48].map(|x| light.at(x, 32).truncate().normalize()),
        [Vec3::new(0.5, 0.0, 2.0).normalize(), Vec3::ONE.normalize()]
    );
}

#[test]
fn forces_are_relative_to_the_instance_and_can_be_moved() {
    let mut engine = Engine::new("dt = 0.01");
    let scene = "[[system]]\nemit.burst = 1\nforce = [{ type = 'attractor', position = [0, 0, 2], strength = 4 }]";
    let world = &mut engine.world;
    let effect = world.load(&scene.scene(), 1).unwrap();
    world.spawn(effect, Vec3::X * 30.0).unwrap();
    assert!(after(world, 2)[0].velocity.abs_diff_eq(Vec3::Z * 0.01, 1e-5));
    world.move_force(effect, "system0", 0, Vec3::Y).unwrap();
    assert!(after(world, 1)[0].velocity.abs_diff_eq(Vec3::new(0.0, 0.04, 0.01), 1e-4));
    assert!(
        world
            .move_force(effect, "system0", 1, Vec3::Y)
            .unwrap_err()
            .to_string()
            .contains("has no force 1")
    );
    let drag = world.load(&"[[system]]\nforce = [{ type = 'drag' }]".scene(), 1).unwrap();
    let error = world.move_force(drag, "system0", 0, Vec3::Y).unwrap_err();
    assert!(error.to_string().contains("has no position or vector"), "{error}");
}

#[test]
fn a_moved_collider_strikes_and_a_placed_one_does_not() {
    let (Engine { world, .. }, effect) = &mut loaded("burst = 1, lifetime = 9", 1);
    world.spawn(*effect, Vec3::ZERO).unwrap();
    world.place_collider(*effect, "sparks", 1, Vec3::Y * 1.95).unwrap();
    assert_eq!(after(world, 2)[0].velocity, Vec3::ZERO);
    world.move_collider(*effect, "sparks", 1, Vec3::Y * 2.05).unwrap();
    // It comes at 10 units a second, and half of that is kept in the bounce.
    assert_near(after(world, 1)[0].velocity.y, 15.0, 1e-2);
}

#[test]
fn events_come_in_order_two_frames_late() {
    let (Engine { world, .. }, effect) =
        &mut loaded("burst = 2, direction = [0, -1, 0], speed = 10, lifetime = 0.305", 2);
    let instances = [0.05, 0.06].map(|y| world.spawn(*effect, Vec3::new(7.0, y, 0.0)).unwrap());
    let events = events_within(world, 60);
    let seen: Vec<_> =
        events.iter().map(|(frame, e)| (*frame, e.kind, e.id, e.instance, e.collider)).collect();
    let expected = [(24, EventKind::Collision, Some(1)), (34, EventKind::Death, None)].map(
        |(frame, kind, collider)| {
            [0, 1, 2, 3].map(|id| (frame, kind, id, Some(instances[id as usize / 2]), collider))
        },
    );
    assert_eq!(seen, expected.concat());
    let (hit, death) = (events[0].1, events[4].1);
    assert!(
        hit.position.abs_diff_eq(Vec3::new(7.0, -2.0, 0.0), 1e-4) && hit.normal == Vec3::Y,
        "{hit:?}"
    );
    assert!(
        hit.velocity.abs_diff_eq(Vec3::Y * 5.0, 1e-4)
            && death.position.abs_diff_eq(Vec3::new(7.0, -1.5, 0.0), 1e-3)
    );
}

#[test]
fn events_past_the_limit_are_counted() {
    let (Engine { world, .. }, effect) = &mut loaded("burst = 5000, lifetime = 0.015", 1);
    world.spawn(*effect, Vec3::ZERO).unwrap();
    assert_eq!(events_within(world, 12).len(), 1024);
    assert_eq!(world.lost_events(), 5000 - 1024);
}

#[test]
#[cfg(target_os = "linux")]
fn spawning_compiles_and_allocates_nothing_and_launches_do_not_grow() {
    use crate::strict_layer::{in_child, run};
    let [none, one, many] = [0, 1, 300].map(|count: u32| {
        let check = |command: &mut std::process::Command| run(command, &[]).clean();
        in_child(&count.to_string(), check, || {
            let (Engine { world, interop }, sparks) = &mut loaded("burst = 2, lifetime = 1", 300);
            let sorted = "[[system]]\nemit = { burst = 2, lifetime = 1 }\ndraw.blend = 'alpha'";
            let sorted = world.load(&sorted.scene(), 300).unwrap();
            let mut picture = emberglow::Offscreen::new(interop, [16, 16], 1).unwrap();
            for frame in 0..8 {
                for effect in [*sparks, sorted].repeat(if frame == 2 { count as usize } else { 0 })
                {
                    world.spawn(effect, Vec3::ZERO).unwrap();
                }
                world.step().unwrap();
                picture.draw(world).unwrap();
            }
        })
    });
    let [Some(none), Some(one), Some(many)] = [none, one, many] else { return };
    assert_eq!(one.count("launches"), many.count("launches"));
    for counter in ["allocations", "compilations"] {
        assert_eq!(
            [&one, &many].map(|it| it.count(counter)),
            [none.count(counter); 2],
            "{counter}"
        );
    }
}

const DRIFTER: &str = "camera = { position = [0, 0, 10], orthographic = 2 }\npicture.bloom = 0\n\
    [[system]]\nemit = { burst = 1, direction = [1, 0, 0], speed = 6, position = [-0.8, 0, 0] }\ndraw.size = 0.2";

#[test]
fn motion_is_even_at_144_frames_a_second() {
    let mut engine = Engine::new(DRIFTER);
    for frame in 1..20 {
        engine.world.advance(1.0 / 144.0, |_| Ok(())).unwrap();
        let x = engine.light(engine.world.frame(), [100, 100]).centroid().x;
        assert_near(x, 10.0 + 300.0 * f64::from(frame) / 144.0, 0.05);
    }
    assert_eq!(engine.world.frame(), 8);
}

#[test]
fn a_long_gap_gives_no_burst_of_steps_and_leaves_no_debt() {
    let world = &mut Engine::new("").world;
    let mut steps = |elapsed| {
        let before = world.frame();
        world.advance(elapsed, |_| Ok(())).unwrap();
        world.frame() - before
    };
    assert_eq!([10.0, 1.0 / 60.0, f64::NAN, -1.0].map(&mut steps), [5, 1, 0, 0]);
}

#[test]
fn the_pointer_pulls_and_emits() {
    let world = &mut Engine::new("dt = 0.01\n[[system]]\ncapacity = 10\nemit.burst = 1").world;
    world.set_pointer(Some(Pointer::new(Vec3::X * 2.0 / 2f32.sqrt(), 3.0, 2.0)));
    assert_near(after(world, 1)[0].velocity.x, 0.03, 1e-5);
    world.set_pointer(None);
    world.emit_at(Vec3::Y, 0.2);
    assert_eq!(after(world, 2)[1..].iter().map(|p| p.position).collect::<Vec<_>>(), [Vec3::Y; 2]);
}

#[test]
fn files_come_from_memory_and_parameters_change_while_running() {
    let mut scene: Scene =
        "dt = 0.5\n[[system]]\nemit.burst = 1\nparameters = { a = 7, push = [0, 2] }\n\
        force = [{ type = 'custom', file = '../code/push.cl' }]"
            .scene();
    let code = "#include \"../lib/push.h\"
        float3 force(const Particle *p, const Frame *f) { return PUSH; }";
    scene.add_file("../code/push.cl", code).unwrap();
    scene.add_file("../lib/push.h", "#include \"inner.h\"").unwrap();
    scene.add_file("../lib/inner.h", "#define PUSH (float3)(f->push, f->a)").unwrap();
    assert!(scene.add_file("..", "").is_err());
    let world = &mut Engine::new(&scene).world;
    world.step().unwrap();
    world.set_parameter(world.main_effect(), "system0", "push", &[4.0, 0.0]).unwrap();
    assert_eq!(after(world, 1)[0].velocity, Vec3::new(2.0, 1.0, 7.0));
    let error = world.set_parameter(world.main_effect(), "system0", "psuh", &[0.0]).unwrap_err();
    assert!(error.to_string().contains("did you mean `push`?"), "{error}");
}
