//! Gravity between particles, against published orbits and sums in double precision.

use std::f64::consts::PI;

use emberglow::glam::{DVec3, Vec3};
use emberglow::scene::{Interaction, NbodyMethod};
use emberglow::{Particle, Scene};

use crate::engine::{AsScene, Engine, SceneFile, assert_near, interop, particles};

/// One system of the rows "x,y,z,vx,vy,vz,mass". `keys` are those of the interaction.
fn from_rows(rows: &str, dt: f64, keys: &str) -> SceneFile {
    let scene = format!(
        "dt = {dt}\n[[system]]\nemit.file = 'bodies.csv'\ninteraction = {{ type = 'nbody', {keys} }}"
    );
    SceneFile::new(&scene).with("bodies.csv", format!("x,y,z,vx,vy,vz,mass\n{rows}"))
}

fn at_rest(bodies: impl IntoIterator<Item = (Vec3, f32)>) -> String {
    let row =
        |(at, mass): (Vec3, f32)| format!("{:e},{:e},{:e},0,0,0,{mass:e}\n", at.x, at.y, at.z);
    bodies.into_iter().map(row).collect()
}

fn in_cube(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

fn exact_pull(bodies: &[Particle], at: Vec3, softening: f64) -> DVec3 {
    let pull = |body: &Particle| {
        let offset = body.position.as_dvec3() - at.as_dvec3();
        offset * f64::from(body.mass) / offset.length().hypot(softening).powi(3)
    };
    bodies.iter().filter(|body| body.position != at).map(pull).sum()
}

/// The kinetic and the potential energy.
fn energies(bodies: &[Particle], softening: f64) -> (f64, f64) {
    let (mut kinetic, mut potential) = (0.0, 0.0);
    for (index, a) in bodies.iter().enumerate() {
        kinetic += 0.5 * f64::from(a.mass * a.velocity.length_squared());
        for b in &bodies[..index] {
            let distance = f64::from(a.position.distance(b.position)).hypot(softening);
            potential -= f64::from(a.mass * b.mass) / distance;
        }
    }
    (kinetic, potential)
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    assert!(values.iter().all(|value| value.is_finite()));
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share) as usize]
}

fn mean(bodies: &[Particle], of: fn(&Particle) -> Vec3) -> DVec3 {
    bodies.iter().map(|body| of(body).as_dvec3()).sum::<DVec3>() / bodies.len() as f64
}

/// For bodies of one mass.
fn half_mass_radius(bodies: &[Particle]) -> f64 {
    let centre = mean(bodies, |body| body.position);
    quantile(bodies.iter().map(|body| body.position.as_dvec3().distance(centre)), 0.5)
}

/// Where `steps` of kick-drift-kick leapfrog take bodies of mass 1, in double precision.
fn leapfrog(bodies: &[Particle], dt: f64, steps: u32) -> Vec<DVec3> {
    let start = |body: &Particle| (body.position.as_dvec3(), body.velocity.as_dvec3());
    let mut states: Vec<_> = bodies.iter().map(start).collect();
    let half_kick = |states: &mut [(DVec3, DVec3)]| {
        let places: Vec<_> = states.iter().map(|&(at, _)| at).collect();
        for (position, velocity) in states {
            let offsets = places.iter().filter(|&at| at != position).map(|&at| at - *position);
            *velocity += dt / 2.0 * offsets.map(|to| to / to.length().powi(3)).sum::<DVec3>();
        }
    };
    for _ in 0..steps {
        half_kick(&mut states);
        states.iter_mut().for_each(|(position, velocity)| *position += *velocity * dt);
        half_kick(&mut states);
    }
    states.into_iter().map(|(position, _)| position).collect()
}

/// Chenciner and Montgomery (2000).
#[test]
fn the_figure_eight_returns_after_one_period() {
    let rows = "0.97000436,-0.24308753,0,0.466203685,0.43236573,0,1\n\
        -0.97000436,0.24308753,0,0.466203685,0.43236573,0,1\n\
        0,0,0,-0.93240737,-0.86473146,0,1\n";
    let interop = interop();
    let miss = |steps: u32| {
        let dt = 6.32591398 / f64::from(steps);
        let mut engine = Engine::on(&interop, &from_rows(rows, dt, "softening = 0"));
        let (start, end) = (engine.particles(0), engine.particles(steps.into()));
        let farthest = |places: Vec<DVec3>| {
            let gaps = end.iter().zip(places).map(|(a, b)| a.position.as_dvec3().distance(b));
            quantile(gaps, 1.0)
        };
        let (miss, rounding) = [0, steps].map(|n| farthest(leapfrog(&start, dt, n))).into();
        println!("in {steps} steps it misses by {miss:e}, and its twin by {rounding:e}");
        assert!(rounding < 5e-5, "{rounding} off the twin in {steps} steps");
        miss
    };
    let [coarse, fine] = [500, 1000].map(miss);
    assert!(fine < 1e-4, "{fine}");
    assert!((3.0..5.0).contains(&(coarse / fine)), "not second order: {coarse} and {fine}");
}

/// In Hénon's units, where the energy is -1/4 and a crossing takes 2 sqrt(2).
fn check_plummer(count: u32, method: &str) {
    let (radius, softening) = (3.0 * PI / 16.0, 0.03);
    let mut engine = Engine::new(&format!(
        "dt = {}\n[[system]]\nemit = {{ burst = {count}, shape = {{ type = 'plummer', radius = {radius} }} }}\n\
         interaction = {{ type = 'nbody', method = '{method}', softening = {softening} }}",
        8f64.sqrt() / 100.0
    ));
    let (start, end) = (engine.particles(0), engine.particles(1000));
    let ((kinetic, potential), after) = (energies(&start, softening), energies(&end, softening));
    assert_near(kinetic, 0.25, 0.015);
    assert_near(potential, -0.5, 0.025);
    assert_near(half_mass_radius(&start) / radius, 1.30477, 0.06);
    let energy = (after.0 + after.1) / (kinetic + potential);
    let size = half_mass_radius(&end) / half_mass_radius(&start);
    println!("{count} by {method}: the energy changes by {energy}, and the radius by {size}");
    assert_near(energy, 1.0, 0.001);
    assert_near(size, 1.0, 0.05);
}

#[test]
fn a_plummer_sphere_keeps_its_energy_and_its_size_over_ten_crossings() {
    check_plummer(2048, "direct");
}

/// On the scene that is timed. The pulls are what one step adds to the velocities.
fn check_fast_against_direct(scale: f64) {
    let interop = interop();
    let pulls = |method| {
        let text = include_str!("../../assets/benchmarks/gravity-fast.toml");
        let mut scene = Scene::parse(text).unwrap();
        scene.scale_counts(scale).unwrap();
        for system in &mut scene.system {
            let Some(Interaction::Nbody(nbody)) = &mut system.interaction else { panic!() };
            nbody.method = method;
        }
        scene.dt = 0.01;
        let mut engine = Engine::on(&interop, &scene);
        let (start, end) = (engine.particles(0), engine.particles(1));
        start.iter().zip(end).map(|(a, b)| b.velocity - a.velocity).collect::<Vec<_>>()
    };
    let (direct, fast) = (pulls(NbodyMethod::Direct), pulls(NbodyMethod::Fast));
    let errors = || direct.iter().zip(&fast).map(|(a, b)| f64::from(a.distance(*b) / a.length()));
    let (median, high) = (quantile(errors(), 0.5), quantile(errors(), 0.99));
    println!("{} bodies: a median error of {median}, and {high} at 99%", direct.len());
    assert!(median > 0.0 && median <= 0.01 && high <= 0.05, "{median} and {high}");
}

#[test]
fn fast_is_close_to_direct_among_clumps() {
    check_fast_against_direct(1.0 / 64.0);
}

/// A step so short that no body at rest leaves its place.
const INSTANT: f64 = 1e-9;

/// The relative error of each pull on bodies at rest, from a step of one `INSTANT`.
fn errors(engine: &mut Engine, softening: f64) -> Vec<f64> {
    let (start, end) = (engine.particles(0), engine.particles(1));
    let error = |(before, after): (&Particle, Particle)| {
        let exact = exact_pull(&start, before.position, softening);
        (after.velocity.as_dvec3() / INSTANT).distance(exact) / exact.length().max(1e-20)
    };
    start.iter().zip(end).map(error).collect()
}

#[test]
fn any_count_at_any_scale_agrees_with_a_sum_in_double_precision() {
    let (interop, mut random) = (interop(), fastrand::Rng::with_seed(7));
    for count in [1, 2, 3, 9, 64, 129, 701] {
        let size = 10f32.powi(random.i32(-4..10));
        let centre = in_cube(&mut random) * 3.0;
        let mut body = |_| ((centre + in_cube(&mut random)) * size, random.f32() * size * size);
        let rows = at_rest((0..count).map(&mut body));
        for (method, most) in [("direct", 1e-4), ("fast", 0.01), ("auto", 1e-4)] {
            let keys = format!("method = '{method}', softening = 0, opening = 0.25");
            let errors = errors(&mut Engine::on(&interop, &from_rows(&rows, INSTANT, &keys)), 0.0);
            let worst = quantile(errors.into_iter(), 1.0);
            assert!(worst < most, "{count} bodies of size {size} by {method}: {worst}");
        }
    }
}

#[test]
fn twins_zero_masses_and_a_far_outlier_spoil_nothing() {
    let (interop, mut random) = (interop(), fastrand::Rng::with_seed(8));
    let cloud = (0..600).map(|index| (in_cube(&mut random), (index % 3) as f32));
    let twins = [(Vec3::splat(0.3), 1.0); 400];
    let far = [(Vec3::X * 1e15, 1.0), (Vec3::Y * -1e30, 1.0)];
    let rows = at_rest(cloud.chain(twins).chain(far));
    for (method, most) in [("direct", 1e-4), ("fast", 0.05)] {
        let scene = from_rows(&rows, INSTANT, &format!("method = '{method}', softening = 0"));
        let mut engine = Engine::on(&interop, &scene);
        let error = quantile(errors(&mut engine, 0.0).into_iter(), 0.99);
        assert!(error < most, "{method}: {error}");
        let keys = format!("method = '{method}', softening = 0");
        let flung = Engine::on(&interop, &from_rows(&rows, 1.0, &keys)).particles(5);
        assert!(flung.iter().all(|body| body.position.is_finite()));
    }
}

/// Taken one by one, these would be 10^10 pairs.
#[test]
fn a_crowd_in_one_cell_pulls_as_a_ball() {
    let crowd = particles(
        "dt = 1e-9\n[[system]]\ninteraction = { type = 'nbody', softening = 0 }\n\
         emit = { burst = 100_000, position = [1000.001, 0.001, 0.001], shape = { type = 'sphere', radius = 5e-4 } }",
        1,
    );
    // The ball is softened by its radius over twice the opening, and its radius is the diagonal of
    // its box. The pull is then strongest at its edge.
    let (radius, softening) = (5e-4, 5e-4 * 3f64.sqrt() / 1.2);
    let edge = 1e5 * radius / f64::hypot(radius, softening).powi(3);
    let fastest = quantile(crowd.iter().map(|body| body.velocity.length().into()), 1.0);
    assert_near(fastest / (1e-9 * edge), 1.0, 0.05);
}

#[test]
fn systems_pull_each_other_while_they_live_and_at_any_scale() {
    let mut scene = "dt = 0.01\n\
        [[system]]\nemit = { burst = 40, mass = 0.5, lifetime = 0.105, position = [100, 0, 0] }\n\
        interaction = { type = 'nbody', g = 3 }\n\
        [[system]]\nemit = { burst = 10, mass = 0, lifetime = 9 }\nforce = [{ type = 'gravity' }]\n\
        interaction = { type = 'nbody', g = 3 }"
        .scene();
    for scale in [1.0, 0.3] {
        scene.scale_counts(scale).unwrap();
        let velocity = particles(&scene, 20)[0].velocity;
        assert_near(velocity.x, 3.0 * 20.0 / 1e4 * 0.105, 1e-7);
        assert_near(velocity.y, -9.81 * 0.2, 1e-4);
    }
}

#[test]
fn a_disc_in_a_halo_turns_keeps_its_shape_and_repeats() {
    let scene = "dt = 0.05\n\
        [[system]]\nemit = { burst = 1500, shape = { type = 'galaxy', mass = 0.3 } }\n\
        interaction = { type = 'nbody', method = 'fast', softening = 0.1 }\n\
        [[system]]\nemit = { burst = 1500, shape = { type = 'plummer', radius = 3, mass = 6, cutoff = 5 } }\n\
        interaction = { type = 'nbody', method = 'fast', softening = 0.1 }";
    let mut engine = Engine::new(scene);
    let start = engine.particles(0);
    let states = |bodies: Vec<Particle>| Vec::from_iter(bodies.iter().map(|body| body.velocity));
    assert!(states(engine.particles(10)) == states(particles(scene, 10)));
    // Half of an exponential disc is within 1.678 radii, and a little less with its cutoff.
    assert_near(half_mass_radius(&start[..1500]), 1.65, 0.1);
    for frame in [50, 100, 200] {
        let now = engine.particles(frame);
        for part in [0..1500, 1500..3000] {
            let size = half_mass_radius(&now[part.clone()]) / half_mass_radius(&start[part]);
            assert_near(size, 1.0, 0.08);
        }
        let spin = mean(&now[..1500], |star| star.position.cross(star.velocity));
        assert!(spin.y > 1.0 && spin.normalize().y > 0.99, "{spin}");
    }
}

#[test]
fn mistakes_are_named() {
    let nbody = "[[system]]\ninteraction.type = 'nbody'\n";
    let cases = [
        (format!("{nbody}{nbody}interaction.softening = 1"), "`softening` must be the same as in"),
        (format!("{nbody}emit.shape.type = 'galaxy'"), "needs a `burst`"),
        ("[[system]]\nemit.shape.type = 'plummer'".into(), "is held together by gravity"),
    ];
    for (text, expected) in cases {
        let message = Scene::parse(&format!("version = 1\n{text}")).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

mod gpu {
    #[test]
    #[ignore = "needs a GPU"]
    fn fast_is_close_to_direct_for_a_million() {
        super::check_fast_against_direct(1.0);
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn a_larger_plummer_sphere_lasts_by_either_method() {
        super::check_plummer(8192, "direct");
        super::check_plummer(8192, "fast");
    }
}
