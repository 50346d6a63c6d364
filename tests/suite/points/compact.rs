//! Compact storage, against full precision.

use emberglow::glam::Vec3;
use emberglow::{Particle, Scene, bench};

use crate::engine::{AsScene, Engine, assert_near, particles};

fn scene(compact: &str, system: &str) -> String {
    format!("camera.position = [1, 9, 9]\n[[system]]\n{compact}\n{system}")
}

const BOUNDS: &str = "compact = { size = [26, 26, 26], max_speed = 6 }";
const REORDERED: &str = "compact = { size = [26, 26, 26], max_speed = 6, reorder = true }";

/// The stars of the built-in galaxy's disc.
fn orbits(count: u32) -> String {
    format!(
        "emit = {{ burst = {count}, shape = {{ type = 'disc', radius = 9, inner_radius = 1 }}, orbit = {{ eccentricity = [0.2, 0.3], tilt = 1.5 }} }}
        force = [{{ type = 'attractor', strength = 3, softening = 0.15 }}]
        draw = {{ mode = 'points', size = 0.03, color = ['#000000', '#ffffff'] }}"
    )
}

/// The manual gives what this prints.
#[test]
fn orbits_stay_close_to_full_precision_for_ten_thousand_steps() {
    let [full, compact] =
        ["", BOUNDS].map(|compact| particles(&scene(compact, &orbits(1000)), 10_000));
    let energy =
        |it: &Particle| it.velocity.length_squared() / 2.0 - 3.0 / it.position.length().hypot(0.15);
    let median_and_worst = |error: &dyn Fn(&Particle, &Particle) -> f32| {
        let mut errors = Vec::from_iter(full.iter().zip(&compact).map(|(a, b)| error(a, b)));
        errors.sort_by(f32::total_cmp);
        [errors[500], errors[999]]
    };
    let distance = median_and_worst(&|a, b| a.position.distance(b.position));
    let drift = median_and_worst(&|a, b| (energy(b) / energy(a) - 1.0).abs());
    println!("apart by {distance:?}; energies by {drift:?}");
    assert!(distance[0] > 0.0 && distance[0] < 0.1 && drift[1] < 0.01);
}

#[test]
fn it_takes_two_thirds_of_the_memory() {
    let mut options = bench::Options::default();
    (options.frames, options.size, options.baselines) = (1, [8, 8], false);
    let bytes =
        |compact| bench::run(&scene(compact, &orbits(1000)).scene(), &options).unwrap().bytes;
    let [full, compact] = ["", BOUNDS].map(bytes);
    assert_eq!([full, compact], [24_000, 16_000]);
}

#[test]
fn a_particle_that_reaches_the_bounds_slides_along_them_and_never_wraps() {
    let compact = "compact = { center = [10, 0, 0], size = [2, 2, 100], max_speed = 4 }";
    let thrown = "emit = { burst = 1, position = [10, 0, 0], direction = [3, 0, 1], speed = 3.1623 }\n\
                  force = [{ type = 'gravity', acceleration = [0, -1e6, 0] }]";
    let mut engine = Engine::new(&scene(compact, thrown));
    let [found] = engine.particles(120)[..] else { panic!("it was lost") };
    assert!(found.position.abs_diff_eq(Vec3::new(11.0, -1.0, 2.0), 3e-3), "{found:?}");
    assert!(found.velocity.abs_diff_eq(Vec3::Z, 1e-4), "{found:?}");

    let fast = thrown.replace("[3, 0, 1], speed = 3.1623", "[0, 0, -1], speed = 1e9");
    assert_near(particles(&scene(compact, &fast), 0)[0].velocity.z, -4.0, 1e-5);
}

#[test]
fn reordering_keeps_every_particle_and_its_colour_and_brings_neighbours_together() {
    // The last part is short, and many are empty.
    let system = orbits(5000);
    let mut engine = Engine::new(&scene(REORDERED, &system));
    let start = engine.world.snapshot().unwrap();
    let [plain, sorted] = [particles(&scene(BOUNDS, &system), 70), engine.particles(70)];
    let mut taken = vec![false; plain.len()];
    for particle in &sorted {
        let distance = |index: &usize| plain[*index].position.distance(particle.position);
        let twin = (0..plain.len()).find(|index| distance(index) < 2e-3).unwrap();
        assert!(!std::mem::replace(&mut taken[twin], true), "{particle:?} is there twice");
        assert_near(particle.color.x, plain[twin].color.x.into(), 0.005);
    }
    assert!(taken.iter().all(|&is_taken| is_taken));
    let way = |all: &[Particle]| {
        all.array_windows().map(|[a, b]| a.position.distance(b.position)).sum::<f32>()
    };
    assert!(way(&sorted) < 0.2 * way(&plain), "{} and {}", way(&sorted), way(&plain));

    let light = engine.light(70, [64, 36]);
    engine.world.restore(&start).unwrap();
    assert!(light.sum().x > 1.0 && engine.light(70, [64, 36]) == light);
}

#[test]
fn what_cannot_use_it_is_refused_at_its_line() {
    for (compact, keys, message) in [
        (BOUNDS, "collider = [{ type = 'plane' }]", ":5: `collider` needs full precision"),
        (BOUNDS, "interaction = { type = 'nbody' }", ":5: `interaction` needs full precision"),
        (REORDERED, "emit.burst = 1", ":4: `reorder` is for points"),
        (REORDERED, "draw.mode = 'points'\nemit.lifetime = 1", ":6: `lifetime` goes by"),
        (REORDERED, "draw = { mode = 'points', size = [1, 2] }", ":5: `size` has to be one number"),
    ] {
        let text = format!("version = 1\n{}", scene(compact, keys));
        let error = Scene::parse_named("a.toml", &text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
