//! The engine on drivers that are strict, small, broken or just different.

mod memory_limits;
mod oclgrind;

use std::process::Command;

use emberglow::interop::{Interop, Options, Rasterizer, Route};
use emberglow::platform::Headless;
use emberglow::{Offscreen, PixelFormat, Renderer, Scene};

use crate::engine::{AsScene, Engine, SceneFile};
use crate::pictures::{busy, pile};
use crate::program;
use crate::strict_layer::{self, Fault, Report, in_child};

fn without_display(command: &mut Command) -> &mut Command {
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")
}

/// Runs the program under the layer, in the scene's folder.
fn run(scene: &SceneFile, words: &str, faults: &[Fault]) -> Report {
    let mut command = program::command();
    command.current_dir(scene.beside("")).args(words.split(' '));
    strict_layer::run(without_display(&mut command), faults)
}

/// The light of frame 12, as the bytes of a file.
fn rendered(scene: &SceneFile, route: &str, faults: &[Fault]) -> Vec<u8> {
    let words = format!("render scene.toml --frame 12 --size 45x45 -o out.exr --route {route}");
    run(scene, &words, faults).clean();
    std::fs::read(scene.beside("out.exr")).unwrap()
}

fn open(route: Route) -> Interop {
    Headless::new(&Options::default().with_route(route)).unwrap().interop().clone()
}

#[test]
fn every_route_atomic_width_and_shape_of_launch_gives_the_same_bytes() {
    // The pile wraps each field of its pixel many times, and stays below saturation.
    let scene = SceneFile::new(&format!(
        "{}\n[[system]]\nemit.burst = 70_001\ndraw = {{ mode = 'points', color = [9, 5, 2] }}",
        busy()
    ));
    let expected = rendered(&scene, "copy", &[]);
    for (route, faults) in [
        ("gl-sharing", &[][..]),
        ("host-pointer", &[]),
        ("gl-sharing", &[Fault::No64BitAtomics, Fault::OnlyRgba, Fault::NoOlderTextureCalls]),
        ("copy", &[Fault::Gpu]),
        // OpenGL and OpenCL are on different devices, or sharing is offered and broken.
        ("auto", &[Fault::SharedContextError(-1000)]),
        ("auto", &[Fault::FirstShareError(-5)]),
        ("auto", &[Fault::SharesReadZeros]),
    ] {
        assert!(rendered(&scene, route, faults) == expected, "{route} with {faults:?}");
    }
}

#[test]
fn smoke_is_the_same_where_the_driver_refuses_3d_textures() {
    let words =
        "render plume.toml --scale 0.004 --frame 20 --size 32x32 -o out.exr --route gl-sharing";
    // Under physical lighting, as the built-in one is, smoke needs no texture.
    let plume = std::fs::read("tests/released/0.1.0/assets/scenes/plume.toml").unwrap();
    let folder = SceneFile::new("").with("plume.toml", plume);
    let [shared, refused] = [&[][..], &[Fault::Only2dTextures]].map(|faults| {
        let report = run(&folder, words, faults).clean();
        let moved = ["bytes_to_host", "bytes_mapped"].map(|name| report.count(name));
        (std::fs::read(folder.beside("out.exr")).unwrap(), moved)
    });
    assert!(shared == refused);
    run(&folder, &format!("{words} --set system.0.interaction.opacity=0"), &[]).clean();
    assert!(std::fs::read(folder.beside("out.exr")).unwrap() != shared.0, "no smoke was in view");
}

#[test]
fn saturated_pixels_are_the_same_with_32_bit_atomics_and_when_a_group_gathers_them() {
    let scene = SceneFile::new(&pile([1e13, 900.0, 5e4]));
    let expected = rendered(&scene, "copy", &[]);
    for fault in [Fault::No64BitAtomics, Fault::Gpu] {
        assert!(rendered(&scene, "copy", &[fault]) == expected, "{fault:?}");
    }
}

#[test]
fn a_step_is_the_same_whether_drawing_takes_it_or_not() {
    let start =
        |command: &mut Command| strict_layer::run(without_display(command), &[Fault::Gpu]).clean();
    in_child("fused", start, crate::points::assert_that_drawing_may_take_the_step);
}

#[test]
fn whole_work_groups_finish_a_picture_of_points_as_shaders_do() {
    let start =
        |command: &mut Command| strict_layer::run(without_display(command), &[Fault::Gpu]).clean();
    in_child("groups", start, crate::points::assert_that_kernels_finish_as_shaders_do);
}

#[test]
fn on_a_gpu_a_frame_of_points_is_one_launch_for_each_system_and_two_for_the_picture() {
    let scene = SceneFile::new(&pile([1.0; 3]));
    let [few, many] = [2, 12].map(|frames| {
        let words = format!("render scene.toml --size 8x8 --frames 0..{frames} -o %d.png");
        run(&scene, &format!("{words} --scale 0.01"), &[Fault::Gpu]).clean().count("launches")
    });
    assert_eq!(many - few, 10 * 3);
}

fn resident_bytes() -> u64 {
    status_bytes("VmRSS:")
}

fn status_bytes(key: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
}

#[test]
fn ten_thousand_frames_and_200_resizes_leak_nothing_and_keep_particles_on_the_device() {
    let run_frames = |rasterizer: Rasterizer, frames: u64| {
        let start =
            |command: &mut Command| strict_layer::run(without_display(command), &[]).clean();
        in_child(&format!("{rasterizer:?} {frames}"), start, || {
            let mut scene = busy().scene();
            scene.picture.bloom = 0.0;
            scene.scale_counts(0.01).unwrap();
            let options = Options::default().with_route(Route::GlSharing);
            let headless = Headless::new(&options.with_rasterizer(rasterizer)).unwrap();
            let mut engine = Engine::on(headless.interop(), &scene);
            let mut warm = None;
            for resize in 0..frames / 50 {
                let size = [8 + resize as u32 % 5, 6];
                let mut offscreen = Offscreen::new(&engine.interop, size, 1).unwrap();
                for _ in 0..50 {
                    engine.world.step().unwrap();
                    offscreen.draw(&mut engine.world).unwrap();
                }
                offscreen.read_later(PixelFormat::Srgb8).unwrap().wait().unwrap();
                warm = warm.or((resize == 40).then(resident_bytes));
            }
            let growth = warm.map_or(0, |warm| resident_bytes().saturating_sub(warm));
            assert!(growth < 16 << 20, "the process grew by {growth} bytes");
        })
    };
    // Tiles hand over only the images that are read, and send a table of uniforms. On OpenGL all
    // that moves is the count of a system of sprites, in no more bytes than one particle has.
    for (rasterizer, acquires, bytes) in
        [(Rasterizer::Gl, 9500, 24), (Rasterizer::Tiles, 190, 2048)]
    {
        let [Some(few), Some(many)] = [500, 10_000].map(|frames| run_frames(rasterizer, frames))
        else {
            continue;
        };
        let growth = |name| many.count(name) - few.count(name);
        assert_eq!(["acquires", "releases"].map(growth), [acquires; 2]);
        many.holds_no_more_than(&few);
        let moved = ["bytes_to_device", "bytes_to_host", "bytes_mapped"].map(growth);
        assert!(moved.iter().sum::<u64>() <= 9500 * bytes, "{moved:?}");
    }
}

#[test]
fn a_frame_of_points_moves_no_byte_through_the_host() {
    let scene = SceneFile::new(&pile([1.0; 3]));
    let [few, many] = [2, 12].map(|frames| {
        let words =
            format!("render scene.toml --scale 0.01 --size 8x8 --frames 0..{frames} -o %d.png");
        run(&scene, &format!("{words} --route gl-sharing"), &[]).clean()
    });
    let growth = |name| many.count(name) - few.count(name);
    assert_eq!(["acquires", "releases"].map(growth), [10; 2]);
    assert_eq!(["bytes_to_device", "bytes_to_host", "bytes_mapped"].map(growth), [0; 3]);
}

/// PoCL finishes compiling a kernel at its first launch, which takes seconds.
#[test]
fn a_spawn_launches_no_kernel_for_the_first_time() {
    let kernels_launched = |spawns: bool| {
        let start =
            |command: &mut Command| strict_layer::run(without_display(command), &[]).clean();
        let report = in_child(&spawns.to_string(), start, || {
            let mut engine = Engine::new("camera.position = [0, 0, 5]");
            let effect = "[[system]]\nname = 'a'\nemit = { burst = 9, lifetime = 0.04 }
                report = ['death']\ndraw.blend = 'alpha'
                [[system]]\nemit = { from = { system = 'a', on = 'death' }, lifetime = 1 }";
            let effect = engine.world.load(&effect.scene(), 1).unwrap();
            // Each view has kernel objects of its own.
            let mut offscreen = Offscreen::new(&engine.interop, [8, 8], 1).unwrap();
            let mut next_frame = |world: &mut emberglow::World| {
                world.step().unwrap();
                offscreen.draw(world).unwrap();
                offscreen.read_later(PixelFormat::Srgb8).unwrap().wait().unwrap()
            };
            let empty = next_frame(&mut engine.world);
            if spawns {
                engine.world.spawn(effect, Default::default()).unwrap();
                assert!((0..6).all(|_| next_frame(&mut engine.world) != empty));
            }
        });
        report.map(|report| report.count("kernels_launched"))
    };
    let (loaded, spawned) = (kernels_launched(false), kernels_launched(true));
    assert_eq!(loaded, spawned);
}

/// No launch grows with the simulated time, so none can trip a display's watchdog that way.
#[test]
fn long_work_is_split_into_a_launch_for_each_step() {
    let scene = SceneFile::new("dt = 1\ncamera.position = [0, 0, 1]\n[[system]]\nemit.burst = 1");
    let launches = |more: &str| {
        let words = format!("export scene.toml -o a.csv --frame 1 --set {more}");
        run(&scene, &words, &[]).clean().count("launches")
    };
    let least = launches("substeps=1");
    assert_eq!(launches("substeps=301"), least + 300);
    assert_eq!(launches("system.0.emit.prewarm=200"), least + 200);
}

#[test]
fn a_picture_with_no_height_draws_nothing_and_is_no_error() {
    let mut engine = Engine::new(&busy());
    let mut renderer = Renderer::new(&engine.interop).unwrap();
    for size in [[800, 0], [0, 600], [0, 0]] {
        renderer.draw(&mut engine.world, size).unwrap();
        let refusal = Offscreen::new(&engine.interop, size, 1).unwrap_err().to_string();
        assert!(refusal.contains("each side must be 1 to"), "{refusal}");
    }
}

#[test]
fn a_device_that_is_too_small_is_refused_with_both_byte_counts() {
    let scene = SceneFile::new(&pile([1.0; 3]));
    for (fault, message) in [
        (Fault::GlobalMemory(20_000_000), "needs 24000000 bytes and the device has 20000000"),
        (Fault::MaxAllocation(3_000_000), "needs 4000000 bytes and the device has 3000000"),
    ] {
        let report = run(&scene, "render scene.toml --size 8x8 -o a.png", &[fault]);
        let printed = report.printed();
        assert_eq!(report.output.status.code(), Some(2), "{printed}");
        for part in ["scene.toml:7", "1000000 particles", message, "--scale"] {
            assert!(printed.contains(part), "no `{part}` in {printed}");
        }
        assert!(report.violations.is_empty() && !scene.beside("a.png").exists(), "{report:?}");
    }
}

#[test]
fn a_device_fault_in_mid_run_ends_with_status_3_and_keeps_the_earlier_file() {
    let scene = SceneFile::new(&busy()).with("a.png", "earlier").with("a.csv", "earlier");
    for words in [
        "render scene.toml --frame 200 --size 8x8 -o a.png --route gl-sharing",
        "render scene.toml --frames 0..200 --size 8x8 -o a.gif --route gl-sharing",
        "render scene.toml --frames 0..200 --size 8x8 -o a.gif --route host-pointer",
        "render scene.toml --frames 0..200 --size 8x8 -o a.gif --route copy",
        "export scene.toml --frame 200 -o a.csv",
        "bench scene.toml --frames 200 --size 8x8",
    ] {
        let report = run(&scene, words, &[Fault::DeviceFaultAfter(60)]);
        assert_eq!(report.output.status.code(), Some(3), "{words}: {}", report.printed());
        assert!(report.printed().contains(" failed: CL_"), "{}", report.printed());
        assert_eq!(report.violations, [""; 0], "{words}");
    }
    assert!(!scene.beside("a.gif").exists());
    for name in ["a.png", "a.csv"] {
        assert_eq!(std::fs::read(scene.beside(name)).unwrap(), b"earlier");
    }
}

/// As a host program may do, this sets the C library's locale, which compilers inside drivers see.
#[test]
#[allow(unsafe_code)]
fn a_decimal_comma_locale_and_a_space_in_every_path_change_nothing() {
    use std::ffi::{CStr, c_char, c_int};
    unsafe extern "C" {
        fn setlocale(category: c_int, name: *const c_char) -> *const c_char;
        fn localeconv() -> *const *const c_char;
    }
    const LC_ALL: c_int = 6;

    let start = |command: &mut Command| {
        let text = "dt = 0.5\npicture = { bloom = 0, tonemap = 'none' }
            camera = { position = [0.75, 0, 2], target = [0.75, 0, 0] }\n[[system]]
            emit = { file = 'c d.csv', direction = [1, 0, 0], speed = 1.0 }
            draw = { size = 1.5, color = [0.5, 0.5, 0.5] }";
        let scene = SceneFile::new(text).with("c d.csv", "x,y,z\n0.25,0,0\n");
        let mut localedef = Command::new("localedef");
        program::expect(
            0,
            localedef.args(["-i", "de_DE", "-f", "ISO-8859-1"]).arg(scene.beside("de_DE")),
        );
        command.env("LOCPATH", scene.beside("")).env("LC_ALL", "de_DE");
        // Empty caches, so that the compilers really run.
        command
            .env("XDG_CACHE_HOME", scene.beside("cache"))
            .env("EMBERGLOW_CACHE", scene.beside("ours"));
        let run = program::expect(0, command.current_dir(scene.beside("")));
        assert!(run.stdout.contains("0,0.75,0,0,1,0,0,1,0.5\n"), "{}", run.stdout);
    };
    in_child("locale", start, || {
        // SAFETY: no other thread is at work yet, and the decimal point is the first field of `lconv`.
        let point = unsafe {
            setlocale(LC_ALL, c"".as_ptr());
            CStr::from_ptr(*localeconv())
        };
        assert_eq!(point, c",");
        let mut engine =
            Engine::new(&Scene::load(std::path::absolute("scene.toml").unwrap()).unwrap());
        assert_eq!(engine.picture(1, [32, 32]).middle(), [188, 188, 188, 255]);
        emberglow::save_particles("e f.csv", &engine.particles(1)).unwrap();
        print!("{}", std::fs::read_to_string("e f.csv").unwrap());
    });
}
