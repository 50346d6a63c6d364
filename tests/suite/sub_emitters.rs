//! Births from other particles' births, deaths, collisions and travel.

mod attached;

use emberglow::glam::Vec3;
use emberglow::{Particle, Scene};

use crate::engine::{Engine, SceneFile, assert_near};
use crate::program;

/// Parents thrown along +x at 2 from a height of 5, and children that hang where they are born.
fn family(parent: &str, from: &str, child: &str) -> Engine {
    Engine::new(&format!(
        "dt = 0.07
        [[system]]
        name = 'child'
        emit = {{ from = {{ system = 'parent', inherit_color = true, {from} }}, {child} }}
        [[system]]
        name = 'parent'
        emit = {{ position = [0, 5, 0], direction = [1, 0, 0], speed = 2, {parent} }}
        force = [{{ type = 'gravity', acceleration = [0, -10, 0] }}]
        collider = [{{ type = 'plane', bounce = 0.5 }}]
        draw.color = ['#ff0000', '#0000ff']"
    ))
}

fn children(engine: &mut Engine, frame: u64) -> Vec<Particle> {
    engine.world.step_to(frame).unwrap();
    engine.world.particles(Some("child")).unwrap()
}

fn parabola(time: f32) -> Vec3 {
    Vec3::new(2.0 * time, 5.0 - 5.0 * time * time, 0.0)
}

#[test]
fn children_start_at_the_instant_and_place_of_death_in_their_parents_order() {
    let mut engine =
        family("burst = 3000, lifetime = 0.5", "on = 'death', count = 3", "inherit_velocity = 0.5");
    let parents = engine.world.particles(Some("parent")).unwrap();
    assert_eq!(children(&mut engine, 7).len(), 0);
    let born = children(&mut engine, 10);
    assert_eq!(born.len(), 9000);
    for child in born {
        assert_near(child.age, 0.2, 1e-5);
        assert!(
            child.position.abs_diff_eq(parabola(0.5) + Vec3::new(1.0, -2.5, 0.0) * 0.2, 1e-4),
            "{child:?}"
        );
        assert_eq!(child.color, parents[child.id as usize / 3].color);
    }
}

#[test]
fn every_birth_and_every_death_counts_once_even_within_one_step() {
    for on in ["birth", "death"] {
        let mut engine = family(
            "rate = 5000, duration = 1, lifetime = [0.001, 0.3]",
            &format!("on = '{on}', count = 2"),
            "lifetime = 9",
        );
        assert_eq!(children(&mut engine, 25).len(), 10_000, "{on}");
    }
}

#[test]
fn a_chance_takes_its_share() {
    let mut engine = family("burst = 10000, lifetime = 0.1", "chance = 0.3", "speed = 0");
    assert_near(children(&mut engine, 3).len() as f64, 3000.0, 150.0);
}

#[test]
fn travel_leaves_children_evenly_in_time() {
    let born = children(
        &mut family("burst = 1, lifetime = 9", "on = 'travel', rate = 51", "speed = 0"),
        10,
    );
    assert_eq!(born.len(), 35);
    for child in born {
        let time = (child.id + 1) as f32 / 51.0;
        assert_near(child.age, 0.7 - f64::from(time), 1e-5);
        // Within a step the parent's way is taken as straight.
        assert!(child.position.abs_diff_eq(parabola(time), 0.5 * 10.0 * 0.07 * 0.07), "{child:?}");
    }
}

#[test]
fn travel_goes_on_until_the_parent_dies_of_age_or_against_a_wall() {
    let wall =
        "collider = [{ type = 'plane', point = [16.45, 0, 0], normal = [-1, 0, 0], kill = true }]";
    // The last dies in the step of its birth.
    for (life, wall, ticks) in [(0.1645, "", 98), (9.0, wall, 98), (0.0105, "", 6)] {
        let mut engine = Engine::new(&format!(
            "[[system]]\nname = 'parent'\n{wall}\n\
             emit = {{ burst = 1, delay = 0.001, direction = [1, 0, 0], speed = 100, lifetime = {life} }}\n\
             [[system]]\nname = 'child'\n\
             emit = {{ from = {{ system = 'parent', on = 'travel', rate = 600 }}, lifetime = 5 }}"
        ));
        let born = children(&mut engine, 20);
        assert_eq!(born.len(), ticks, "{life}");
        for child in born {
            let time = f64::from(child.id + 1) / 600.0;
            assert_near(child.position.x, 100.0 * time, 1e-3);
            assert_near(child.age, 20.0 / 60.0 - 0.001 - time, 1e-5);
        }
    }
}

#[test]
fn a_system_that_descends_from_itself_is_never_missing_for_a_frame() {
    let system = |name, parent, burst, life| {
        format!(
            "[[system]]\nname = '{name}'\nemit = {{ burst = {burst}, lifetime = {life}, speed = 1, \
             from = {{ system = '{parent}', count = 2 }} }}\n"
        )
    };
    let pair = system("a", "b", 1, 0.093) + &system("b", "a", 0, 0.093);
    for (scene, life) in [(system("a", "a", 1, 0.1), 0.1), (pair, 0.093)] {
        let mut engine = Engine::new(&scene);
        for frame in 0..30 {
            let time = frame as f64 / 60.0;
            let (generation, alive) = ((time / life + 1e-6).floor(), engine.particles(frame));
            assert_eq!(alive.len(), 1 << generation as u32, "frame {frame} of {scene}");
            assert_near(alive[0].age, time - generation * life, 1e-5);
            assert_near(alive[0].position.y, time, 1e-5);
        }
    }
}

#[test]
fn a_cycle_loses_no_event_of_a_newborn() {
    // The ring has one particle at a time, and each leaves a child at its birth and five on its way.
    let mut engine = Engine::new(
        "[[system]]\nname = 'ring'\nemit = { burst = 1, lifetime = 0.055, from.system = 'ring' }\n\
         [[system]]\nname = 'child'\nemit.from = { system = 'ring', on = 'travel', rate = 100 }\n\
         [[system]]\nname = 'marks'\nemit.from = { system = 'ring', on = 'birth' }",
    );
    assert_eq!(children(&mut engine, 29).len(), 8 * 5 + 4);
    let marks = engine.world.particles(Some("marks")).unwrap();
    assert_eq!(marks.len(), 9);
    marks
        .iter()
        .for_each(|mark| assert_near(mark.age, 29.0 / 60.0 - 0.055 * f64::from(mark.id), 1e-5));
}

#[test]
fn a_burst_past_32_bits_fills_the_capacity() {
    for burst in [(1u64 << 32) + 5, 1 << 40] {
        let emit = format!("emit = {{ burst = {burst}, rate = 1, lifetime = [1, 2] }}");
        let mut engine = Engine::new(&format!("[[system]]\ncapacity = 100\n{emit}"));
        assert_eq!(engine.particles(30).len(), 100);
    }
}

#[test]
fn collisions_give_children_on_the_surface_until_the_parent_rests() {
    let mut engine = family("burst = 1, lifetime = 99", "on = 'collision'", "speed = 1");
    let first = children(&mut engine, 20);
    assert_eq!(first.len(), 1);
    assert!(first[0].position.abs_diff_eq(Vec3::new(2.0, 0.4, 0.0), 1e-3), "{first:?}");
    let settled = children(&mut engine, 60).len();
    assert!((4..=8).contains(&settled), "{settled}");
    assert_eq!(children(&mut engine, 120).len(), settled);
}

#[test]
fn scale_goes_to_the_children_of_a_parent_that_keeps_its_count() {
    for (keep_count, parents) in [(true, 10), (false, 5)] {
        let mut scene =
            family("burst = 10, lifetime = 0.1", "count = 100", "speed = 0").world.scene().clone();
        scene.system[1].keep_count = keep_count;
        scene.scale_counts(0.5).unwrap();
        let mut engine = Engine::new(&scene);
        assert_eq!(engine.world.live_count().unwrap(), parents);
        assert_eq!(children(&mut engine, 3).len(), 500);
    }
}

#[test]
fn a_cycle_is_bounded_and_reported() {
    let scene = SceneFile::new(
        "dt = 0.1\n[[system]]\nname = 'cells'\ncapacity = 5000\n\
         emit = { burst = 1, lifetime = 0.25, from = { system = 'cells', count = 2 } }",
    );
    assert_eq!(Engine::new(&scene).particles(9).len(), 8);
    let table = scene.beside("cells.csv");
    let mut export = program::command();
    let output = export
        .arg("export")
        .arg(scene.path())
        .args(["--frame", "199", "-o"])
        .arg(&table)
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success()
            && log.contains("scene.toml:6: the sub-emitters form a cycle (cells from cells)"),
        "{log}"
    );
    assert!(log.contains("`cells` is full at 5000 particles"), "{log}");
    assert_eq!(std::fs::read_to_string(table).unwrap().lines().count(), 5001);
}

#[test]
fn a_wrong_parent_is_named() {
    let error = |from: &str| {
        let text = format!(
            "version = 1\n[[system]]\nname = 'rocket'\n[[system]]\nemit.from = {{ {from} }}"
        );
        Scene::parse(&text).unwrap_err().to_string()
    };
    assert_eq!(
        error("system = 'rokket'"),
        "inline scene:5: `system` \"rokket\" is not in the scene; did you mean `rocket`?"
    );
    assert!(error("system = 'rocket', on = 'collision'").contains("has no collider"));
}
