//! Children that move, turn and grow with their parents.

use std::f32::consts::{FRAC_PI_2, TAU};

use emberglow::glam::{Vec3, vec3};

use crate::engine::Engine;
use crate::forces::assert_close;

/// A thrown parent that spins about y at a quarter turn a second and doubles its size over its
/// 2 seconds. Three moons are attached to it, and to each of those a satellite that lives on.
fn family(emission: &str) -> Engine {
    Engine::new(&format!(
        "dt = 0.01
        camera.position = [0, 0, 10]
        [[system]]
        name = 'parent'
        emit = {{ {emission}, lifetime = 2, direction = [1, 0, 0], speed = 3 }}
        force = [{{ type = 'gravity', acceleration = [0, -2, 0] }}]
        draw = {{ facing = 'flat', spin = 90, size_over_life = [1, 2] }}
        [[system]]
        name = 'moon'
        emit = {{ space = 'attached', shape = 'ring', steps = 3, from = {{ system = 'parent', on = 'birth', count = 3, inherit_scale = true }} }}
        [[system]]
        name = 'satellite'
        force = [{{ type = 'gravity', acceleration = [0, 0, 0] }}]
        [system.emit]
        space = 'attached'
        from = {{ system = 'moon', on = 'birth', outlive_parent = true }}
        position = [0, 0, 0.5]
        direction = [0, 0, 1]
        speed = 1
        lifetime = 3"
    ))
}

fn positions(engine: &mut Engine, system: &str, frame: u64) -> Vec<Vec3> {
    engine.world.step_to(frame).unwrap();
    engine.world.particles(Some(system)).unwrap().iter().map(|it| it.position).collect()
}

fn moon_at(age: f32, index: usize) -> Vec3 {
    let offset = Vec3::X.rotate_y(index as f32 * TAU / 3.0 + age * FRAC_PI_2) * (1.0 + age / 2.0);
    vec3(3.0 * age, -age * age, 0.0) + offset
}

#[test]
fn children_and_grandchildren_keep_their_places_in_the_frame_of_their_own_parent() {
    let mut engine = family("bursts = [{ time = 0.003, every = 0.4, times = 3 }]");
    let (moons, satellites) =
        (positions(&mut engine, "moon", 150), positions(&mut engine, "satellite", 150));
    assert_eq!((moons.len(), satellites.len()), (9, 9));
    for (index, (&moon, &satellite)) in moons.iter().zip(&satellites).enumerate() {
        let age = 1.497 - 0.4 * (index / 3) as f32;
        assert_close(moon, moon_at(age, index % 3), 2e-4);
        assert_close(satellite - moon, Vec3::Z.rotate_y(age * FRAC_PI_2) * (0.5 + age), 2e-4);
    }
}

#[test]
fn children_die_with_their_parent_or_go_on_from_where_it_died() {
    // Later parents take the first one's slot.
    let mut engine = family("bursts = [{ time = 0.003, every = 2.05 }]");
    assert_eq!(positions(&mut engine, "moon", 200).len(), 3);
    assert_eq!(positions(&mut engine, "moon", 201).len(), 0);
    let snapshot = engine.world.snapshot().unwrap();
    let satellites = positions(&mut engine, "satellite", 290);
    for (index, &satellite) in satellites[..3].iter().enumerate() {
        assert_close(satellite, moon_at(2.0, index) - Vec3::Z * (0.5 + 2.897), 3e-4);
    }
    engine.world.restore(&snapshot).unwrap();
    assert_eq!(positions(&mut engine, "satellite", 290), satellites);
}
