//! Fluids, against what is known of water.

use emberglow::glam::Vec3;
use emberglow::{Particle, Scene, World};

use crate::engine::{AsScene, Engine, SceneFile, assert_near, interop, particles};

/// A block of water in the corner of a tank that starts at the origin. `keys` go on the interaction.
fn tank(water: [f32; 3], tank: [f32; 3], keys: &str) -> String {
    let [middle, center] = [water, tank].map(|size| size.map(|side| side / 2.0));
    format!(
        r#"[camera]
        position = [0, 0, 2]
        [[system]]
        emit = {{ shape = {{ type = "box", size = {water:?} }}, position = {middle:?} }}
        force = [{{ type = "gravity" }}]
        collider = [{{ type = "box", inside = true, center = {center:?}, size = {tank:?} }}]
        interaction = {{ type = "fluid", fill = true, {keys} }}
        "#
    )
}

fn mean(water: &[Particle], of: impl Fn(&Particle) -> f32) -> f64 {
    water.iter().map(|drop| f64::from(of(drop))).sum::<f64>() / water.len() as f64
}

fn front(water: &[Particle]) -> f32 {
    water.iter().map(|drop| drop.position.x).fold(0.0, f32::max)
}

#[track_caller]
fn assert_within(water: &[Particle], tank: [f32; 3]) {
    let is_within = |at: Vec3| at.cmpge(Vec3::ZERO).all() && at.cmple(tank.into()).all();
    assert_eq!(water.iter().find(|drop| !is_within(drop.position)), None);
}

/// The density at `at` as a share of that at rest, by the cubic spline over all particles.
fn density(water: &[Particle], at: Vec3, spacing: f32) -> f32 {
    let weight = |q: f32| 0.25 * (2.0 - q).max(0.0).powi(3) - (1.0 - q).max(0.0).powi(3);
    let weights = water.iter().map(|drop| weight(drop.position.distance(at) / spacing));
    weights.sum::<f32>() / std::f32::consts::PI
}

/// Speeds are shares of that of a fall from the surface to the floor. `ringing` is the most after 1 s.
fn check_rest(size: [f32; 3], spacing: f32, ringing: f64) {
    let scene = tank(size, [size[0], 2.0 * size[1], size[2]], &format!("spacing = {spacing}"));
    let mut engine = Engine::new(&scene);
    // Taking on its weight sets off a sound wave, which lasts longer in a deeper tank.
    for (frame, most_speed) in [(60, ringing), (300, 0.002)] {
        let water = engine.particles(frame);
        let is_deep = |at: &Vec3| at.min(Vec3::from(size) - at).min_element() > 2.0 * spacing;
        let deep: Vec<_> = water.iter().map(|drop| drop.position).filter(is_deep).collect();
        let sample = deep.iter().step_by(deep.len() / 50);
        let worst =
            sample.map(|&at| (density(&water, at, spacing) - 1.0).abs()).fold(0.0, f32::max);
        let level = 2.0 * mean(&water, |drop| drop.position.y) / f64::from(size[1]);
        let speed = mean(&water, |drop| drop.velocity.length());
        println!("frame {frame}: density off by {worst}, level {level}, mean speed {speed}");
        assert!(worst < 0.02, "the density is off by {worst}");
        assert_near(level, 1.0, 0.02);
        assert!(
            speed < most_speed * f64::from(2.0 * 9.81 * size[1]).sqrt(),
            "the mean speed is {speed}"
        );
    }
}

/// Martin and Moyce (1952), as the authors of PySPH read their plot: T and Z for a column twice
/// as high as it is wide.
const FRONTS: [(f64, f32); 6] = [
    (0.832, 1.217),
    (1.219, 1.474),
    (1.997, 2.292),
    (2.547, 2.995),
    (3.345, 4.134),
    (4.034, 4.944),
];

fn check_dam_break(width: f32, rows: f32, depth_in_rows: f32) {
    let spacing = width / rows;
    let size = [7.0 * width, 3.0 * width, depth_in_rows * spacing];
    let scene = tank([width, 2.0 * width, size[2]], size, &format!("spacing = {spacing}"));
    let mut engine = Engine::new(&scene);
    for (time, measured) in FRONTS {
        let frame = 60.0 * time / (2.0 * 9.81 / f64::from(width)).sqrt();
        let [before, after] = [0, 1].map(|later| front(&engine.particles(frame as u64 + later)));
        let reached = before + (after - before) * frame.fract() as f32 + spacing / 2.0;
        let ratio = reached / width / measured;
        println!("T = {time}: {ratio} of the measured front");
        assert!((0.9..1.25).contains(&ratio), "at T = {time} the front is {ratio} of the measured");
    }
    assert_within(&engine.particles(90), size);
}

#[test]
fn a_tank_at_rest_stays_at_rest() {
    check_rest([0.16, 0.3, 0.16], 0.02, 0.007);
}

#[test]
fn a_dam_breaks_as_martin_and_moyce_measured() {
    check_dam_break(0.3, 15.0, 4.0);
}

#[test]
fn a_burst_is_laid_at_rest_spacing_and_scaling_keeps_the_level() {
    let filled = tank([0.16, 0.16, 0.16], [0.16, 0.4, 0.16], "spacing = 0.02");
    let burst = filled.replace("fill = true,", "").replace("{ shape", "{ burst = 512, shape");
    assert_eq!(particles(&burst, 20), particles(&filled, 20));
    let mut scaled = filled.scene();
    scaled.scale_counts(0.6).unwrap();
    let water = particles(&scaled, 40);
    assert_eq!(water.len(), 307);
    assert_near(mean(&water, |drop| drop.position.y), 0.08, 0.003);
}

#[test]
fn nothing_leaks_from_a_tank_that_water_is_fired_into() {
    let size = [0.3, 0.3, 0.1];
    let fired = "{ speed = 30, direction = [3, -1, 1], shape";
    let scene = tank([0.1, 0.2, 0.1], size, "spacing = 0.02").replace("{ shape", fired);
    let mut engine = Engine::new(&scene);
    (1..30).for_each(|frame| assert_within(&engine.particles(frame), size));
    assert_eq!(engine.particles(30).len(), 250);
}

#[test]
fn a_top_layer_that_is_unfinished_lies_still() {
    for height in [0.102, 0.106, 0.114] {
        let scene = tank([0.16, height, 0.16], [0.16, 0.4, 0.16], "spacing = 0.02");
        let mut engine = Engine::new(&scene);
        let mut top =
            |frame| engine.particles(frame).iter().map(|drop| drop.position.y).fold(0.0, f32::max);
        let (start, highest) = (top(0), (1..8).map(top).fold(0.0, f32::max));
        assert!(highest < start + 0.002, "at a height of {height}, from {start} to {highest}");
    }
}

#[test]
fn a_tap_fills_a_tank_to_the_level_of_its_volume() {
    let tap = "{ rate = 600, duration = 1, speed = 1, direction = [0, -1, 0], position = [0.08, 0.35, 0.08], shape = { type = \"disc\", radius = 0.04 } }\n#";
    let scene = tank([0.0; 3], [0.16, 0.4, 0.16], "spacing = 0.02")
        .replace("fill = true,", "")
        .replace("{ shape", tap);
    let water = particles(&scene, 180);
    assert_near(mean(&water, |drop| drop.position.y), 600.0 * 0.02 / 64.0 / 2.0, 0.003);
    assert!(mean(&water, |drop| drop.velocity.length()) < 0.05);
}

/// Water that falls into a tank 0.2 square, which may rise. Colliders of other kinds than `own`
/// stand out of the way, so that these tests share a program.
fn poured_on(own: &str, rise: f32) -> SceneFile {
    let idle = [
        "type = 'height_field', position = [90, 0, 0]",
        "type = 'mesh', position = [90, 0, 0], resolution = 4",
        "type = 'box', center = [90, 0, 0], path.points = [[0, 0, 0], [0, 0, 1]]",
    ];
    let [ground, mesh, wall] =
        idle.map(|idle| if own.split(',').next() == idle.split(',').next() { own } else { idle });
    let mut ramp = std::io::Cursor::new(Vec::new());
    let picture = image::GrayImage::from_raw(2, 1, vec![0, 255]).unwrap();
    picture.write_to(&mut ramp, image::ImageFormat::Png).unwrap();
    SceneFile::new(&format!(
        "[[system]]
        emit = {{ shape = {{ type = 'box', size = [0.2, 0.14, 0.2] }}, position = [0.1, 0.27, 0.1] }}
        force = [{{ type = 'gravity' }}]
        interaction = {{ type = 'fluid', fill = true, viscosity = 0.002 }}
        collider = [{{ {ground} }}, {{ {mesh} }}, {{ {wall} }}, \
            {{ type = 'box', inside = true, center = [0.1, 0.5, 0.1], size = [0.2, 1, 0.2], \
            path = {{ points = [[0, 0, 0], [0, {}, 0]], seconds = 10 }} }}]",
        10.0 * rise
    ))
    .with("heights.png", ramp.into_inner())
}

/// No drop is ever where `is_solid` says at that time, and the water comes to rest at a mean `height`.
#[track_caller]
fn check_settling(collider: &str, is_solid: fn(Vec3, f32) -> bool, height: f64) {
    let mut engine = Engine::new(&poured_on(collider, 0.0));
    for frame in (5..=150).step_by(5) {
        let (water, time) = (engine.particles(frame), frame as f32 / 60.0);
        let is_out = |at: Vec3| at.min_element() < -1e-6 || at.x.max(at.z) > 0.2 + 1e-6;
        let stray = water.iter().find(|p| is_out(p.position) || is_solid(p.position, time));
        assert_eq!(stray, None, "at {time} s");
    }
    let water = engine.particles(150);
    let level = mean(&water, |drop| drop.position.y) / height;
    let speed = mean(&water, |drop| drop.velocity.length());
    println!("{collider}: level {level}, mean speed {speed}");
    assert_near(level, 1.0, 0.02);
    assert!(speed < 0.01, "the mean speed is {speed}");
}

#[test]
fn water_finds_its_level_over_a_height_field() {
    // The ground is y = x, so the surface is at 0.24.
    let ramp = "type = 'height_field', position = [0.1, -0.1, 0.1], size = [0.4, 0.4, 0.4]";
    let height = (0.24 * 0.24 / 2.0 - 0.2 * 0.2 / 6.0) / 0.14;
    check_settling(ramp, |at, _| at.y < at.x, height);
}

#[test]
fn a_mesh_displaces_its_volume() {
    let cube = "type = 'mesh', file = 'builtin:cube', scale = 0.12, position = [0.1, 0.06, 0.1], resolution = 16";
    let (water, solid) = (0.2 * 0.2 * 0.14, 0.12f64.powi(3));
    let height = ((water + solid).powi(2) / (2.0 * 0.2 * 0.2) - solid * 0.06) / water;
    let is_solid = |at: Vec3, _| (at - Vec3::new(0.1, 0.06, 0.1)).abs().max_element() < 0.058;
    check_settling(cube, is_solid, height);
}

#[test]
fn a_thin_piston_raises_the_level_and_a_rising_tank_carries_its_water() {
    let piston = "type = 'box', size = [0, 4, 4], path = { points = [[0, 0, 0], [0.08, 0, 0]], seconds = 1, smooth = false }";
    check_settling(piston, |at, time| at.x < 0.08 * time.min(1.0), 0.07 * 0.2 / 0.12);

    let water = particles(&poured_on("", 0.5), 120);
    assert_near(mean(&water, |drop| drop.position.y) - 1.0, 0.07, 0.002);
    assert_near(mean(&water, |drop| drop.velocity.y), 0.5, 0.005);
}

#[test]
fn water_does_not_bounce() {
    let [dull, lively] = [0, 1].map(|bounce| {
        let floor = "type = 'box', size = [1, 0.2, 1], path.points = [[0, 0, 0], [0, 0, 0]]";
        particles(&poured_on(&format!("{floor}, bounce = {bounce}"), 0.0), 20)
    });
    assert!(dull == lively && dull.iter().any(|drop| drop.position.y < 0.115));
}

#[test]
fn viscosity_damps_a_shear_wave_at_its_rate() {
    // A half wave between slippery walls, with the flow along a box that is long enough to be endless.
    let (spacing, width) = (0.02, 0.2);
    let wave = |y: f32| (std::f32::consts::PI * y / width).cos();
    let rows = (0..40 * 10 * 3).map(|index| {
        let at = (Vec3::new((index / 30) as f32, (index % 10) as f32, (index / 10 % 3) as f32)
            + 0.5)
            * spacing;
        format!("{},{},{},{},0,0\n", at.x, at.y, at.z, 0.02 * wave(at.y))
    });
    let scene = SceneFile::new(
        r#"[[system]]
        emit.file = "wave.csv"
        collider = [{ type = "box", inside = true, center = [0, 0.1, 0.03], size = [9, 0.2, 0.06] }]
        interaction = { type = "fluid", viscosity = 0.01, cohesion = 0 }"#,
    );
    let scene = scene.with("wave.csv", format!("x,y,z,vx,vy,vz\n{}", rows.collect::<String>()));
    let mut water = particles(&scene, 18);
    water.retain(|drop| (0.3..0.5).contains(&drop.position.x));
    let left = 2.0 * mean(&water, |drop| drop.velocity.x * wave(drop.position.y)) / 0.02;
    let rate = -left.ln() / 0.3 / (0.01 * (std::f64::consts::PI / 0.2).powi(2));
    println!("the decay is {rate} of the exact");
    assert_near(rate, 1.0, 0.15);
}

#[test]
fn cohesion_rounds_a_weightless_bar_and_keeps_its_momentum() {
    let length = |cohesion: f32| {
        let scene = format!(
            r#"[[system]]
            emit = {{ shape = {{ type = "box", size = [0.24, 0.08, 0.08] }}, speed = 0.5 }}
            interaction = {{ type = "fluid", fill = true, cohesion = {cohesion} }}"#
        );
        let water = particles(&scene, 90);
        assert_near(mean(&water, |drop| drop.velocity.y), 0.5, 1e-3);
        front(&water)
    };
    assert!(length(0.0) > 0.105);
    assert!(length(10.0) < 0.09, "{}", length(10.0));
}

#[test]
fn a_lone_drop_falls_freely_and_a_deadly_floor_turns_it_to_spray() {
    let scene = r#"
        [[system]]
        name = "drop"
        emit = { burst = 1, position = [0, 2, 0] }
        force = [{ type = "gravity" }]
        collider = [{ type = "plane", kill = true }]
        interaction.type = "fluid"
        [[system]]
        emit.from = { system = "drop", on = "collision", count = 5 }"#;
    let mut engine = Engine::new(scene);
    assert_near(engine.particles(30)[0].position.y, 2.0 - 9.81 / 8.0, 1e-4);
    let spray = engine.particles(45);
    assert_eq!(spray.len(), 5);
    assert!(spray.iter().all(|drop| drop.position.length() < 1e-3));
}

#[test]
fn water_held_to_a_plane_keeps_its_area() {
    let scene = tank([0.2, 0.4, 0.0], [0.4, 0.6, 0.0], "spacing = 0.02, viscosity = 0.003");
    let water = particles(&format!("{scene}plane = [0, 0, 1]"), 240);
    assert_eq!(water.len(), 200);
    assert_near(mean(&water, |drop| drop.position.y), 0.1, 0.004);
}

#[test]
fn particles_in_one_place_and_a_far_one_stay_finite() {
    let scene = SceneFile::new(
        "camera.position = [0, 0, 2]\n[[system]]\nemit.file = \"heap.csv\"\ninteraction.type = \"fluid\"\nforce = [{ type = \"gravity\" }]",
    );
    let scene =
        scene.with("heap.csv", format!("x,y,z,mass\n{}1e12,-1e12,1e12,1", "0,0,0,0\n".repeat(600)));
    let water = particles(&scene, 6);
    assert!(water.iter().all(|drop| drop.position.is_finite() && drop.velocity.length() < 30.0));
    assert!(water.windows(2).all(|pair| pair[0].position.distance(pair[1].position) > 0.005));
}

#[test]
fn a_step_that_cannot_be_divided_enough_is_refused_with_the_reason() {
    let scene = format!("dt = 0.5\n{}", tank([0.1; 3], [0.2; 3], "viscosity = 5"));
    let error = World::new(&interop(), &scene.scene()).unwrap().step().unwrap_err().to_string();
    assert!(error.contains("substeps") && error.contains("lower `dt`"), "{error}");
}

#[test]
fn fill_needs_a_box() {
    let text = "version = 1\n[[system]]\ninteraction = { type = \"fluid\", fill = true }";
    let error = Scene::parse(text).unwrap_err().to_string();
    assert!(error.contains("`fill` needs an emitter whose `shape` is a box"), "{error}");
}

#[test]
fn a_liquid_tints_light_by_its_thickness() {
    for thickness in [0.1f32, 0.2] {
        let scene = format!(
            r##"camera = {{ position = [0, 0, 1], target = [0, 0, 0], fov = 30 }}
            picture = {{ background = "#ffffff", bloom = 0 }}
            light = {{ color = "#000000", ambient = "#000000" }}
            [[system]]
            emit.shape = {{ type = "box", size = [0.3, 0.3, {thickness}] }}
            interaction = {{ type = "fluid", fill = true }}
            draw = {{ mode = "liquid", color = [0.25, 1, 1], clarity = 0.1 }}"##
        );
        let light = crate::engine::light(&scene, 0, [256, 256]);
        assert_eq!(light.at(2, 2).truncate(), Vec3::ONE);
        let pixels = (100..156).flat_map(|x| (100..156).map(move |y| (x, y)));
        let seen = pixels.map(|(x, y)| light.at(x, y)).map(|at| 0.1 * (at.x / at.y).log(0.25));
        let shares: Vec<_> = seen.map(|seen| seen / thickness).collect();
        let mean = shares.iter().sum::<f32>() / shares.len() as f32;
        let ripple = shares.iter().map(|share| (share - mean).abs()).fold(0.0, f32::max);
        println!("it looks {mean} times as thick as {thickness}, give or take {ripple}");
        assert_near(mean, 1.0, 0.03);
        // Rows of drops that line up with the view show through.
        assert!(ripple < 0.15, "{ripple}");
    }
}

#[test]
fn a_liquid_mirrors_a_solid_that_stands_in_it() {
    // The liquid is black, and the sky has as much red as green.
    let scene = r##"camera = { position = [0, 0.3, 1], target = [0, 0, 0], fov = 30 }
        picture = { bloom = 0 }
        light = { color = "#000000", ambient = "#ffffff" }
        [[system]]
        emit = { shape = { type = "box", size = [0.6, 0.06, 0.6] }, position = [0, -0.03, 0] }
        interaction = { type = "fluid", fill = true }
        draw = { mode = "liquid", color = "#000000", clarity = 0.001 }
        [[system]]
        collider = [{ type = "box", center = [0, 0, -0.15], size = [0.1, 0.4, 0.1], color = "#f00" }]"##;
    let light = crate::engine::light(scene, 0, [128, 128]);
    let redness = |x| light.at(x, 64).x - light.at(x, 64).y;
    // Schlick's share at 73 degrees, of an upright wall's 0.75.
    assert_near(redness(64), 0.75 * 0.2, 0.05);
    assert_near(redness(24), 0.0, 1e-6);
}

mod gpu {
    #[test]
    #[ignore = "needs a GPU"]
    fn a_deep_tank_at_rest_stays_at_rest() {
        super::check_rest([0.4, 0.6, 0.4], 0.01, 0.03);
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn a_fine_dam_breaks_as_martin_and_moyce_measured() {
        super::check_dam_break(0.3, 60.0, 30.0);
    }
}
