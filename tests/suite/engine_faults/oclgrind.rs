//! The kernels on Oclgrind's simulated device, which finds races and accesses out of bounds.

use std::process::Command;

use emberglow::Scene;
use emberglow::cl::{Buffer, Program, Source};
use emberglow::interop::{Interop, Route};

use super::{open, without_display};
use crate::engine::{AsScene, Engine};
use crate::program;
use crate::strict_layer::in_child;

/// Runs `body` on Oclgrind's simulated device, as `in_child` does, and returns its complaints.
fn under_oclgrind(label: &str, body: impl FnOnce(&Interop)) -> Option<String> {
    let start = |command: &mut Command| {
        // Preloaded, as its launcher does it, Oclgrind aborts in this program. So it is loaded as OpenCL.
        let library = program::expect(0, Command::new("oclgrind").args(["printenv", "LD_PRELOAD"]));
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        program::on_mesa(without_display(command)).env("OPENCL_DYLIB_PATH", library.stdout.trim());
        command.env("EMBERGLOW_CACHE", folder.path()).env("OCLGRIND_LOG", &log);
        command.env("OCLGRIND_DATA_RACES", "1").env("OCLGRIND_CHECK_API", "1");
        // Optimising and inlining emit calls that Oclgrind does not know, and could remove a faulty access.
        command.env("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable -Dalways_inline=");
        // Small groups are as racy as large ones, and far quicker to simulate.
        command.env("OCLGRIND_MAX_WGSIZE", "32").env("OCLGRIND_MAX_ERRORS", "5");
        let run = program::expect(0, command);
        // The compiler prints its count of warnings there too.
        let lines = run.stderr.split_inclusive('\n').filter(|line| !line.ends_with("generated.\n"));
        std::fs::read_to_string(log).unwrap() + &lines.collect::<String>()
    };
    in_child(label, start, || {
        let interop = open(Route::Copy);
        assert!(interop.to_string().contains("Oclgrind"), "{interop}");
        body(&interop);
    })
}

#[test]
fn oclgrind_reports_a_race_and_a_write_out_of_bounds() {
    let complaints = under_oclgrind("mistakes", |interop| {
        let text = "kernel void race(global uint *a) { a[0] = get_global_id(0); }
            kernel void overrun(global uint *a) { a[get_global_id(0)] = 1; }";
        let program =
            Program::build(interop.cl(), &Source::new("bad").file("bad.cl", text)).unwrap();
        let (queue, one) = (interop.cl().queue(), Buffer::<u32>::new(interop.cl(), 1).unwrap());
        for name in ["race", "overrun"] {
            queue.launch(&program.kernel(name).unwrap(), 2, (&one,)).unwrap();
        }
        queue.finish().unwrap();
    });
    let Some(complaints) = complaints else { return };
    assert!(
        complaints.contains("data race") && complaints.contains("Invalid write"),
        "{complaints}"
    );
}

fn exercise(interop: &Interop, scene: &Scene, frames: u64) {
    let mut engine = Engine::on(interop, scene);
    for frame in [0, frames] {
        engine.picture(frame, [12, 8]);
    }
    let count = engine.particles(frames).len() as u64;
    assert!(count > 0, "the scene ran with no particles");
    assert_eq!(engine.world.live_count().unwrap(), count);
}

#[test]
fn oclgrind_finds_nothing_in_rings_that_wrap_and_pixels_that_overflow() {
    let scene = "dt = 0.1\ncamera.position = [0, 1, 4]
        [[system]]
        capacity = 37
        emit = { rate = 170, burst = 50, lifetime = [0.1, 0.4], speed = 2, spread = 180 }
        force = [{ type = 'gravity' }]
        collider = [{ type = 'plane', friction = 0.3 }]
        [[system]]
        emit = { burst = 1100, lifetime = [0.1, 1], speed = [0, 9], spread = 180 }
        draw = { mode = 'points', intensity = 1e4 }";
    let complaints = under_oclgrind("rings", |interop| exercise(interop, &scene.scene(), 6));
    assert_eq!(complaints.unwrap_or_default(), "");
}

#[test]
fn oclgrind_finds_nothing_in_culling_strips_and_materials() {
    // The first has room for so many triangles that a GPU culls it.
    let effect = "[[system]]
        capacity = 9000
        emit = { burst = 400, lifetime = 1, shape = { type = 'box', size = [200, 0, 0] } }
        draw = { mode = 'mesh', geometry = { type = 'cone', segments = [6, 1] }, blend = 'distort' }
        [[system]]
        emit = { rate = 20, lifetime = 0.25, speed = 4 }
        draw = { mode = 'ribbon', size = 0.5, texture = 'builtin:cross', trail.tile_length = 1 }
        [[system]]
        emit = { burst = 1, lifetime = 1, position = [1, 1, 0] }
        draw = { mode = 'beam', size = 0.5, beam = { jitter = 0.2, branches = 2 }, trail.segments = 4 }";
    let complaints = under_oclgrind("effects", |interop| {
        let mut engine = Engine::on(interop, "dt = 0.1\ncamera.position = [0, 1, 4]");
        let effect = engine.world.load(&effect.scene(), 3).unwrap();
        for x in [-1.0, 0.0, 1.0] {
            engine.world.spawn(effect, emberglow::glam::Vec3::X * x).unwrap();
        }
        assert!(engine.picture(4, [12, 8]).lit() > 4);
    });
    assert_eq!(complaints.unwrap_or_default(), "");
}

#[test]
fn oclgrind_finds_nothing_in_the_gravity_tree() {
    // Scattered bodies, and more in one cell than it takes one by one.
    let scene = "camera.position = [0, 0, 4]
        [[system]]
        emit = { burst = 70, shape = 'sphere' }
        interaction = { type = 'nbody', method = 'fast', softening = 0 }
        draw.mode = 'points'
        [[system]]
        emit = { burst = 259, shape = { type = 'sphere', radius = 5e-4 }, position = [1000.001, 0.001, 0.001] }
        interaction = { type = 'nbody', method = 'fast', softening = 0 }
        draw.mode = 'points'";
    let complaints = under_oclgrind("tree", |interop| {
        let bodies = Engine::on(interop, scene).particles(1);
        assert!(bodies.iter().all(|body| body.velocity.length() > 0.0), "some were not pulled");
    });
    assert_eq!(complaints.unwrap_or_default(), "");
}

#[test]
fn oclgrind_finds_nothing_in_models_lights_shadows_and_fog() {
    let scene = "camera = { position = [0, 2, 4], aperture = 0.1, shutter = 1 }
        light = { shadows = true, occlusion = 0.5, fog = {}, point = [{}] }
        model = [{ file = 'builtin:cube' }]
        [[system]]
        emit = { burst = 6, position = [0, 1, 0], speed = 2, spread = 180 }
        collider = [{ type = 'plane', point = [0, -1, 0], color = '#888' }]
        draw = { size = 0.5, blend = 'alpha', lit = true, light = {} }";
    let complaints = under_oclgrind("lighting", |interop| {
        assert!(Engine::on(interop, scene).picture(2, [8, 6]).lit() > 4);
    });
    assert_eq!(complaints.unwrap_or_default(), "");
}

/// These use every solver. Today's scenery has too many triangles for a simulator.
#[test]
fn oclgrind_finds_nothing_in_the_first_releases_scenes() {
    const SCENES: [&str; 9] = [
        "campfire",
        "collision",
        "dam",
        "dissolve",
        "fireworks",
        "fountain",
        "galaxy",
        "murmuration",
        "plume",
    ];
    const PARTICLES: f64 = 150.0;
    /// About as many as a file or a filled box of a built-in scene has, at most.
    const FILE_ROWS: f64 = 1e6;
    let path = |name: &str| format!("tests/released/0.1.0/assets/scenes/{name}.toml");
    let tiny = |name| {
        let (mut scene, mut count) = (Scene::open(path(name), &[]).unwrap(), 0.0);
        // A fixed camera needs no trial run of the scene.
        scene.camera.position.get_or_insert([0.0, 2.0, 10.0]);
        scene.substeps = scene.substeps.min(2);
        for system in &mut scene.system {
            system.keep_count = false;
            let emit = &mut system.emit;
            (emit.prewarm, emit.delay) = (0.0, 0.0);
            // Some die within the run, so that sub-emitters have work.
            let (min, max) = (0.5 * scene.dt as f32, 8.0 * scene.dt as f32);
            emit.lifetime = emit.lifetime.map(|_| emberglow::scene::Between { min, max });
            emit.from.iter_mut().for_each(|from| from.count = from.count.min(3));
            emit.bursts.iter_mut().for_each(|burst| burst.time = 0.0);
            let bursts: u64 = emit.bursts.iter().map(|burst| burst.count).sum();
            count += (emit.burst + bursts) as f64 + emit.rate * 3.0 * scene.dt;
            let is_filled = matches!(&system.interaction, Some(emberglow::scene::Interaction::Fluid(fluid)) if fluid.fill);
            count += if emit.file.is_some() || is_filled { FILE_ROWS } else { 0.0 };
        }
        scene.scale_counts(PARTICLES / count.max(1.0)).unwrap();
        let mut frames = 3;
        for system in &mut scene.system {
            if let Some(emberglow::scene::Interaction::Smoke(smoke)) = &mut system.interaction {
                // Just over the 1,000 cells from which multigrid levels get launches of their own.
                (smoke.resolution, smoke.cycles, system.keep_count) = (12, 1, true);
                // One step launches all of its kernels.
                frames = 1;
            }
        }
        (scene, frames)
    };
    // One process compiles the renderer's kernels once.
    let complaints = under_oclgrind("scenes", |interop| {
        for name in SCENES {
            let (scene, frames) = tiny(name);
            exercise(interop, &scene, frames);
        }
    });
    assert_eq!(complaints.unwrap_or_default(), "");
}
