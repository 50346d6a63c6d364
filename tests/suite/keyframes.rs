//! `[[animate]]`: keys that change with time. Most tests share one system's kernels.

use emberglow::World;
use emberglow::glam::{Vec3, Vec4};

use crate::engine::{AsScene, Engine, assert_near, picture};

fn scene(emit: &str, tracks: &[(&str, &str)]) -> String {
    let track =
        |(key, keys): &(_, _)| format!("[[animate]]\nkey = 'system.a.{key}'\nkeys = {keys}\n");
    format!(
        "dt = 0.01\ncamera = {{ position = [0, 0, 5], orthographic = 4 }}
        picture = {{ bloom = 0, tonemap = 'none' }}\n[[system]]\nname = 'a'\nemit = {{ {emit} }}
        force = [{{ type = 'gravity', acceleration = [0, 0, 0] }}]
        collider = [{{ type = 'sphere', center = [0, -9, 0], bounce = 1, color = '#000' }}]
        draw = {{ size = 0.5, softness = 0, blend = 'alpha' }}\n{}",
        String::from_iter(tracks.iter().map(track))
    )
}

const FLOW: &str = "rate = 100, lifetime = 9";
const ONE: &str = "burst = 1, rate = 1e-3, lifetime = 9";
const RAMP: (&str, &str) = ("emit.rate", "[[0, 0], [1, 1000]]");

#[test]
fn an_animated_rate_gives_its_integral_and_has_room_for_it() {
    let mut engine = Engine::new(&scene("lifetime = 9", &[RAMP]));
    assert_eq!([50, 100, 300].map(|frame| engine.particles(frame).len()), [125, 500, 2500]);

    let looping = ("emit.rate", "[[0, 0], [1, 900]]\neasing = 'in_quad'\nwrap = 'loop'");
    let mut scaled = scene("lifetime = 9, delay = 1, duration = 2", &[looping]).scene();
    scaled.scale_counts(0.1).unwrap();
    assert_near(Engine::new(&scaled).particles(400).len() as f64, 60.0, 1.0);
}

#[test]
fn births_take_the_values_of_their_time_and_forces_follow_theirs() {
    let tracks =
        [("emit.position", "[[0, [0, 0, 0]], [1, [4, 0, 0]]]"), ("emit.speed", "[[0, 0], [1, 2]]")];
    for (index, particle) in Engine::new(&scene(FLOW, &tracks)).particles(150).iter().enumerate() {
        let share = ((index + 1) as f64 / 100.0).min(1.0);
        assert_near(particle.position.x, 4.0 * share, 1e-4);
        assert_near(particle.velocity.y, 2.0 * share, 1e-4);
    }
    let pull = ("force.gravity.acceleration.0", "[[0, 0], [1, 6]]");
    assert_near(Engine::new(&scene(ONE, &[pull])).particles(200)[0].velocity.x, 9.0, 0.04);
}

#[test]
fn an_animated_lifetime_leaves_the_living_and_the_dead_alone() {
    let life = ("emit.lifetime", "[[0, 2, 'step'], [0.105, 0.1, 'step'], [0.505, 5]]");
    let particles = Engine::new(&scene(FLOW, &[life])).particles(100);
    assert_eq!(particles.len(), 10 + 50);
}

#[test]
fn an_animated_collider_strikes_particles_and_is_drawn_where_it_is() {
    let rising = ("collider.0.center", "[[0, [0, -2, 0]], [1, [0, 0, 0]]]");
    let mut engine = Engine::new(&scene(ONE, &[rising]));
    assert_near(engine.particles(80)[0].velocity.y, 4.0, 0.01);

    let tracks = [
        ("collider.0.center", "[[0, [0, -2, 0]], [1, [1, -1, 0]]]"),
        ("collider.0.radius", "[[0, 1], [1, 0.5]]"),
        ("collider.0.color", "[[0, '#000'], [1, '#0f0']]"),
    ];
    let still =
        scene(ONE, &[]).replace("[0, -9, 0]", "[1, -1, 0], radius = 0.5").replace("#000", "#0f0");
    let mut engine = Engine::new(&scene(ONE, &tracks));
    engine.picture(10, [64, 64]);
    assert!(engine.picture(100, [64, 64]).pixels == picture(&still, 100, [64, 64]).pixels);
}

#[test]
fn a_frame_looks_as_a_scene_with_its_values_does_also_after_a_restore_or_an_update() {
    let tracks =
        [("draw.color", "[[0, [1, 0, 0]], [1, [0, 0, 1]]]"), ("draw.size", "[[0, 0], [1, 4]]")];
    let zoom = "[[animate]]\nkey = 'camera.orthographic'\nkeys = [[0, 2], [1, 6]]
        [[animate]]\nkey = 'picture.exposure'\nkeys = [[0, 0], [1, 2]]";
    let animated = scene(ONE, &tracks) + zoom;
    let still = scene(ONE, &[]).replace("size = 0.5", "size = 2, color = [0.5, 0, 0.5]");
    let wanted = picture(&still, 50, [32, 32]).pixels;

    let mut engine = Engine::new(&animated);
    assert!(engine.picture(50, [32, 32]).pixels == wanted);
    let snapshot = engine.world.snapshot().unwrap();
    assert!(engine.picture(90, [32, 32]).pixels != wanted);
    engine.world.restore(&snapshot).unwrap();
    assert!(engine.picture(50, [32, 32]).pixels == wanted);
    assert!(engine.world.update(&animated.scene()).unwrap());
    assert!(engine.picture(50, [32, 32]).pixels == wanted);
}

#[test]
fn a_loaded_effect_plays_its_keyframes_from_each_spawn() {
    // The spawns are 1 and 0.5 seconds old. A track that wraps keeps the rhythm of the first.
    for (wrap, blue) in [("", 0.25), ("\nwrap = 'loop'", 0.5)] {
        let world: &mut World = &mut Engine::new("dt = 0.01").world;
        let keys = format!("[[0, [1, 0, 0]], [2, [0, 0, 1]]]{wrap}");
        let text = scene("lifetime = 9", &[RAMP, ("draw.color", &keys)]);
        let effect = world.load(&text.scene(), 2).unwrap();
        for (frame, x) in [(29, -1.0), (79, 1.0)] {
            world.step_to(frame).unwrap();
            world.spawn(effect, Vec3::X * x).unwrap();
        }
        world.step_to(130).unwrap();
        let particles = world.particles(None).unwrap();
        let left = particles.iter().filter(|particle| particle.position.x < 0.0).count();
        assert_eq!((left, particles.len() - left), (500, 125));
        assert!(particles[0].color.abs_diff_eq(Vec4::new(1.0 - blue, 0.0, blue, 1.0), 1e-5));
    }
}

/// The changes of up to eight systems travel together, and those of a system alone do not.
#[test]
fn a_system_among_many_follows_its_keyframes_as_it_does_alone() {
    let tracks = [
        ("emit.position", "[[0, [0, 0, 0]], [1, [4, 0, 0]]]"),
        ("force.gravity.acceleration.0", "[[0, 0], [1, 6]]"),
    ];
    let alone = scene(FLOW, &tracks);
    let (stage, system) = alone.split_at(alone.find("[[system]]").unwrap());
    let other = |index| {
        let renamed = system.replace("'a'", &format!("'b{index}'"));
        renamed.replace("system.a.", &format!("system.b{index}.")).replace("[1, 6]", "[1, -6]")
    };
    let many = format!("{stage}{}{system}", String::from_iter((0..9).map(other)));
    let [alone, many] = [alone, many].map(|text| {
        let mut engine = Engine::new(&text);
        engine.world.step_to(30).unwrap();
        engine.world.particles(Some("a")).unwrap()
    });
    assert_eq!(alone.len(), 30);
    assert_eq!(many, alone);
}
