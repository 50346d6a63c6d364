//! Edits that a running world takes, and those that it declines.

#[cfg(target_os = "linux")]
mod driver_calls;

use emberglow::glam::Vec3;

use crate::engine::{AsScene, Engine, interop};

#[test]
fn an_update_changes_numbers_in_place_and_declines_the_rest() {
    let world =
        &mut Engine::new("dt = 0.01\n[[system]]\nemit.burst = 1\nforce = [{ type = 'gravity' }]")
            .world;
    let changed = |change: &str| format!("dt = 0.01\n[[system]]\n{change}").scene();
    world.step_to(100).unwrap();
    assert!(
        world
            .update(&changed(
                "emit.burst = 1\nforce = [{ type = 'gravity', acceleration = [2, 0, 0] }]"
            ))
            .unwrap()
    );
    assert!(!world.update(&changed("emit.burst = 1\nforce = [{ type = 'drag' }]")).unwrap());
    assert!(!world.update(&changed("emit.burst = 9\nforce = [{ type = 'gravity' }]")).unwrap());
    world.step_to(150).unwrap();
    let velocity = world.particles(None).unwrap()[0].velocity;
    assert!(velocity.abs_diff_eq(Vec3::new(1.0, -9.81, 0.0), 1e-4));
}

/// Nothing is born until the second step, so an edit before the first leaves no trace of `scene`.
fn late(system: &str) -> String {
    format!(
        "dt = 0.01\ncamera.position = [0, 0, 1]\npicture.bloom = 0\n[[system]]
        emit = {{ bursts = [{{ time = 0.015, count = 200 }}], speed = 0.1, spread = 180, shape = {{ type = 'sphere', radius = 0.07 }} }}
        {system}"
    )
}

/// Each edit replaces a part of `system`. It must show, and just as it does in a new world.
#[track_caller]
fn assert_live(system: &str, edits: &[(&str, &str)]) {
    let (interop, scene) = (interop(), late(system));
    let outcome = |mut engine: Engine| (engine.particles(8), engine.light(8, [32, 32]));
    let unchanged = outcome(Engine::on(&interop, &scene));
    for (old, new) in edits {
        let (mut engine, edited) = (Engine::on(&interop, &scene), scene.replace(old, new).scene());
        assert!(engine.world.update(&edited).unwrap(), "`{new}` is declined");
        let fresh = outcome(Engine::on(&interop, &edited));
        assert!(fresh != unchanged, "`{new}` does not show");
        assert!(outcome(engine) == fresh, "`{new}` is taken only in part");
    }
}

#[track_caller]
fn assert_declined(system: &str, edits: &[(&str, &str)]) {
    let scene = late(system);
    let mut world = Engine::new(&scene).world;
    for (old, new) in edits {
        assert!(!world.update(&scene.replace(old, new).scene()).unwrap(), "`{new}` is taken");
    }
}

#[test]
fn gravity_takes_its_numbers_and_not_another_method() {
    let system = "interaction = { type = 'nbody', method = 'fast', g = 1e-3, softening = 0.01, opening = 0.6 }";
    let edits = [("g = 1e-3", "g = 2e-3"), ("ing = 0.01", "ing = 0.1"), ("ing = 0.6", "ing = 1")];
    assert_live(system, &edits);
    assert_declined(system, &[("'fast'", "'direct'")]);
}

#[test]
fn a_flock_takes_all_its_numbers() {
    let system = "interaction = { type = 'flock', radius = 0.05, alignment = 8 }";
    assert_live(system, &[("radius = 0.05", "radius = 0.03"), ("alignment = 8", "alignment = 1")]);
}

#[test]
fn a_fluid_takes_its_numbers_but_for_the_spacing() {
    let system = "draw = { mode = 'liquid', size = 0.03 }\nforce = [{ type = 'gravity', acceleration = [0, -1, 0] }]
        interaction = { type = 'fluid', spacing = 0.02, viscosity = 0, cohesion = 2, compression = 0.01 }";
    let edits = [
        ("viscosity = 0", "viscosity = 0.01"),
        ("cohesion = 2", "cohesion = 9"),
        ("compression = 0.01", "compression = 0.002"),
        ("[0, -1, 0]", "[0, -30, 0]"),
        ("size = 0.03", "size = 0.09"),
    ];
    assert_live(system, &edits);
    let edits = [("spacing = 0.02", "spacing = 0.03"), ("viscosity = 0", "viscosity = 1e6")];
    assert_declined(system, &edits);
}

#[test]
fn smoke_takes_its_numbers_and_its_colliders_but_not_another_grid() {
    let system = "collider = [{ type = 'box', center = [0, 0.2, 0], size = [0.2, 0.1, 0.2] }]
        interaction = { type = 'smoke', center = [0, 0, 0], size = [1, 1, 1], resolution = 12, buoyancy = 4, opacity = 10, source = [{ position = [0, 0, 0] }] }";
    let edits = [
        ("buoyancy = 4", "buoyancy = 40"),
        ("opacity = 10", "opacity = 1"),
        ("[{ position = [0, 0, 0]", "[{ position = [0.1, 0, 0]"),
        ("[0, 0.2, 0]", "[0, -0.2, 0]"),
    ];
    assert_live(system, &edits);
    assert_declined(
        system,
        &[("resolution = 12", "resolution = 16"), ("source = [", "source = [{}, ")],
    );
}

#[test]
fn loaded_effects_and_their_solids_outlast_an_update() {
    let dot = |color: &str, x: i32| {
        format!(
            "camera = {{ position = [0, 0, 10], orthographic = 8 }}\n[[system]]
            emit = {{ burst = 1, lifetime = 9, position = [{x}, 0, 0] }}\ndraw = {{ size = 1, color = '{color}' }}
            collider = [{{ type = 'box', center = [{x}, 2, 0], color = '{color}' }}]"
        )
        .scene()
    };
    let [updated, fresh] = ["#f00", "#00f"].map(|first| {
        let mut engine = Engine::new(&dot(first, -2));
        let effect = engine.world.load(&dot("#0f0", 2), 1).unwrap();
        engine.world.spawn(effect, Vec3::ZERO).unwrap();
        assert!(first == "#00f" || engine.world.update(&dot("#00f", -2)).unwrap());
        engine.light(2, [32, 32])
    });
    assert!(updated == fresh && fresh.at(24, 8).y > 0.01 && fresh.at(8, 8).z > 0.01);
}
