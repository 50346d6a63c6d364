//! The program's window, under Xvfb and under Weston.

pub mod desktop;

use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use desktop::{Desktop, Process, Window, eventually};
use emberglow::glam::Vec2;

use crate::engine::{Picture, SceneFile};
use crate::program::{self, on_mesa};
use crate::strict_layer::{self, Fault};

const BACKGROUND: [u8; 4] = [0x10, 0x20, 0x30, 255];

/// A view 4 units high of a red disc, which starts 1 unit right of the middle and rises.
fn marker(speed: f32) -> SceneFile {
    SceneFile::new(&format!(
        "camera = {{ position = [0, 0, 5], orthographic = 4 }}
        picture = {{ background = '#102030', bloom = 0, tonemap = 'none' }}
        [[system]]
        emit = {{ burst = 1, position = [1, 0, 0], speed = {speed} }}
        draw = {{ color = '#ff0000', size = 0.3, blend = 'alpha' }}
        [[system]]
        emit = {{ burst = 1, position = [-1, 1, 0] }}
        draw = {{ color = '#00ff00', mode = 'points' }}"
    ))
}

fn run(mut program: Command, scene: &SceneFile) -> Command {
    program.arg("run").arg(scene.path()).args(["--size", "320x200"]);
    if let Ok(route) = std::env::var("EMBERGLOW_TEST_ROUTE") {
        program.args(["--route", &route]);
    }
    program
}

/// What `emberglow render` draws at the window's size.
fn rendered(program: &mut Command, scene: &SceneFile) -> Picture {
    program.current_dir(scene.beside(""));
    program::expect(
        0,
        program.args("render scene.toml --frame 0 --size 320x200 -o a.png".split(' ')),
    );
    let file = emberglow::capture::Picture::load(scene.beside("a.png")).unwrap();
    let picture = Picture { size: file.size(), pixels: file.pixels().to_vec() };
    assert_eq!(picture.at(0, 0), BACKGROUND);
    picture
}

/// The middle of the red disc, in pixels.
fn red(picture: &Picture) -> Option<Vec2> {
    let red = picture.placed().filter(|(_, pixel)| pixel[0] > 200 && pixel[2] < 100);
    let places: Vec<_> = red.map(|([x, y], _)| Vec2::new(x as f32, y as f32) + 0.5).collect();
    (!places.is_empty()).then(|| places.iter().sum::<Vec2>() / places.len() as f32)
}

fn is_lit(picture: &Picture) -> bool {
    let bright = picture.pixels.iter().filter(|pixel| pixel[..3].iter().any(|&level| level > 60));
    bright.count() > picture.pixels.len() / 50
}

#[track_caller]
fn shows_red_at(window: &mut Window, place: [f32; 2]) -> Picture {
    let is_there =
        |picture: &Picture| red(picture).is_some_and(|at| at.distance(place.into()) < 1.5);
    window.shows(&format!("the disc is at {place:?}"), is_there)
}

/// Pauses, and returns the picture that stays.
fn pause(window: &mut Window) -> Picture {
    window.press("space");
    eventually("it says that it is paused", || window.title().contains("paused").then_some(()));
    eventually("it idles", || window.is_idle().then_some(()));
    window.screenshot()
}

fn work_the_camera(window: &mut Window) {
    shows_red_at(window, [210.0, 100.0]);
    // A drag over the window's height turns by 200 degrees, so this one turns by 60.
    window.drag(1, [100, 150], [160, 150]);
    shows_red_at(window, [185.0, 100.0]);
    window.drag(3, [100, 150], [70, 110]);
    shows_red_at(window, [155.0, 60.0]);
    window.press("c");
    shows_red_at(window, [210.0, 100.0]);
    window.xdotool("click --repeat 3 --delay 10 4");
    window.shows("the wheel zooms in", |picture| red(picture).is_some_and(|at| at.x > 225.0));
    window.press("c");
    shows_red_at(window, [210.0, 100.0]);
}

fn resize_often(window: &mut Window) {
    // X refuses a side of zero, so one pixel is the least that a window can be given.
    for [width, height] in [[800, 0], [800, 1], [1, 1], [1, 500], [333, 201], [640, 400]] {
        window.xdotool(&format!("windowsize % {width} {height}"));
        window.shows("the picture fills the window", |picture| {
            height == 0
                || picture.size == [width, height]
                    && picture.pixels.last().is_some_and(|pixel| pixel[2] >= BACKGROUND[2] - 2)
        });
    }
    shows_red_at(window, [420.0, 200.0]);
}

#[test]
fn the_window_shows_what_render_draws_and_closes_with_status_0() {
    let (desktop, scene) = (Desktop::new(), marker(0.0));
    // Drivers round differently, and beside a GPU only Mesa can be had through both back ends.
    let rendered = rendered(on_mesa(&mut desktop.program()), &scene);
    for backend in ["glx", "egl"] {
        let mut command = run(desktop.program(), &scene);
        let mut window = desktop.open(on_mesa(&mut command).env("EMBERGLOW_GL_BACKEND", backend));
        window.shows("the picture appears", |picture| *picture == rendered);
        let log = window.close();
        assert!(log.contains("route ") && log.contains(&backend.to_uppercase()), "{log}");
    }
}

#[test]
fn the_pointer_orbits_pans_and_zooms_and_escape_quits() {
    let (desktop, scene) = (Desktop::new(), marker(0.0));
    let mut window = desktop.open(&mut run(desktop.program(), &scene));
    work_the_camera(&mut window);
    window.press("Escape");
    window.ends_with(0);
}

#[test]
fn a_pause_holds_the_picture_and_idles_but_follows_the_pointer() {
    let (desktop, scene) = (Desktop::new(), marker(0.02));
    let mut window = desktop.open(&mut run(desktop.program(), &scene));
    window.shows("the disc rises", |picture| red(picture).is_some_and(|at| at.y < 98.0));
    assert!(!window.is_idle());
    let held = pause(&mut window);
    assert!(window.is_idle());
    assert_eq!(window.screenshot(), held);

    let at = red(&held).unwrap();
    window.drag(2, [100, 150], [60, 150]);
    shows_red_at(&mut window, [at.x - 40.0, at.y]);
    window.press("r");
    let restarted = shows_red_at(&mut window, [170.0, 100.0]);
    window.press("space");
    window.shows("it carries on", |picture| {
        red(picture).unwrap().y < red(&restarted).unwrap().y - 1.0
    });
    window.close();
}

#[test]
fn a_minimised_window_idles_and_comes_back() {
    let (desktop, scene) = (Desktop::with_window_manager(), marker(0.02));
    let mut window = desktop.open(&mut run(desktop.program(), &scene));
    window.shows("the disc appears", |picture| red(picture).is_some());
    assert!(!window.is_idle());
    window.xdotool("windowminimize --sync %");
    eventually("it idles", || (window.is_idle() && window.is_idle()).then_some(()));
    window.xdotool("windowactivate --sync %");
    let back = red(&window.shows("the disc is back", |picture| red(picture).is_some())).unwrap();
    window.shows("it carries on", |picture| red(picture).is_some_and(|at| at.y < back.y - 1.0));
    window.close();
}

#[test]
fn the_picture_follows_every_resize() {
    let (desktop, scene) = (Desktop::new(), marker(0.0));
    let mut window = desktop.open(&mut run(desktop.program(), &scene));
    shows_red_at(&mut window, [210.0, 100.0]);
    resize_often(&mut window);
    pause(&mut window);
    resize_often(&mut window);
    window.close();
}

#[test]
fn on_a_dense_screen_the_picture_fills_the_window_and_follows_the_pointer() {
    let (desktop, scene) = (Desktop::new(), marker(0.0));
    let mut window =
        desktop.open(run(desktop.program(), &scene).env("WINIT_X11_SCALE_FACTOR", "2"));
    let shown = shows_red_at(&mut window, [210.0, 100.0]);
    assert_eq!([shown.at(0, 0), shown.at(319, 199)], [BACKGROUND; 2]);
    window.drag(3, [210, 100], [50, 170]);
    shows_red_at(&mut window, [50.0, 170.0]);
    window.close();
}

#[test]
fn a_run_of_so_many_frames_ends_by_itself_with_one_hand_over_for_each() {
    let (desktop, scene) = (Desktop::new(), marker(0.0));
    let report = |frames: &str| {
        let mut command = desktop.program();
        command.arg("run").arg(scene.path()).args(["--size", "64x48", "--route", "gl-sharing"]);
        strict_layer::run(command.args(["--frames", frames]), &[]).clean()
    };
    let (few, many) = (report("5"), report("45"));
    let growth = |name| many.count(name) - few.count(name);
    assert_eq!(["acquires", "releases", "shares"].map(growth), [40, 40, 0]);
    program::expect(0, run(desktop.program(), &scene).args(["--frames", "0"]));
}

#[test]
fn a_load_or_a_frame_that_takes_minutes_does_not_hold_up_quitting() {
    let (desktop, scene) = (Desktop::new(), marker(0.0));
    for changes in [
        "--set system.0.emit={rate=2e6,lifetime=2,prewarm=600}",
        "--set substeps=10000 --set system.0.emit.burst=1e6 --frames 99999",
    ] {
        let open = || {
            let window = desktop.open(run(desktop.program(), &scene).args(changes.split(' ')));
            eventually("it works", || (!window.has_settled()).then_some(()));
            window
        };
        open().close();
        let window = open();
        window.press("Escape");
        window.ends_with(0);
        let window = open();
        window.interrupt();
        window.ends_with(130);
    }
}

#[test]
fn a_first_scene_that_cannot_load_ends_the_run_with_status_2() {
    let (desktop, scene) = (Desktop::new(), marker(0.0));
    let mut command = run(desktop.program(), &scene);
    let run = program::expect(2, command.args(["--set", "system.0.draw.texture=gone.png"]));
    assert!(run.stderr.contains("gone.png"), "{}", run.stderr);
}

#[test]
fn a_device_fault_closes_the_window_with_status_3() {
    let (desktop, scene) = (Desktop::new(), marker(0.0));
    let mut command = run(desktop.program(), &scene);
    command.args(["--frames", "1000"]);
    let report = strict_layer::run(&mut command, &[Fault::DeviceFaultAfter(50)]);
    assert_eq!(report.output.status.code(), Some(3), "{}", report.printed());
    assert!(report.printed().contains("error: ") && report.violations.is_empty(), "{report:?}");
}

#[test]
fn the_window_lowers_a_built_in_count_and_says_so_but_render_never_does() {
    let desktop = Desktop::new();
    // A device that is too small lowers the count as a slow one does, on any computer.
    let run = |words: &str| {
        let mut command = desktop.program();
        command.args(words.split(' '));
        let folder = tempfile::tempdir().unwrap();
        let small = [Fault::GlobalMemory(16 << 20)];
        let report = strict_layer::run(command.current_dir(&folder), &small);
        (report.output.status.code().unwrap(), report.printed())
    };
    let (status, printed) = run("run galaxy --frames 2 --size 64x36");
    assert!(status == 0 && printed.contains("the particle count is lowered"), "{printed}");
    for words in ["render galaxy -o a.png", "run galaxy --frames 2 --scale 1"] {
        let (status, printed) = run(words);
        assert!(status == 2 && printed.contains("the device has 16777216"), "{printed}");
    }
}

#[test]
fn with_no_arguments_the_demo_opens_within_a_small_screen() {
    let desktop = Desktop::new();
    let mut window = desktop.open(desktop.program().env("WINIT_X11_SCALE_FACTOR", "1.25"));
    assert_eq!(window.shows("the demo appears", is_lit).size, [922, 518]);
    let title = window.title();
    assert_eq!(window.close().contains("is lowered"), title.contains("% of the particles"));
}

#[test]
fn with_no_display_the_advice_is_to_render() {
    let scene = marker(0.0);
    let mut command = run(program::command(), &scene);
    let run = program::expect(3, command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert!(run.stderr.contains("`emberglow render` needs none"), "{}", run.stderr);
}

#[test]
fn a_missing_library_is_named_by_the_window_and_by_doctor() {
    // The loader takes the first file of the name, and this one is no library.
    let (desktop, scene) = (Desktop::new(), marker(0.0).with("libxkbcommon-x11.so.0", "broken"));
    let mut doctor = desktop.program();
    doctor.arg("doctor");
    for (status, mut command) in [(3, run(desktop.program(), &scene)), (0, doctor)] {
        let others = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let folders = [scene.beside("")].into_iter().chain(std::env::split_paths(&others));
        command.env("LD_LIBRARY_PATH", std::env::join_paths(folders).unwrap());
        let run = program::expect(status, &mut command);
        let printed = run.stdout + &run.stderr;
        assert!(printed.contains("a window needs libxkbcommon-x11.so.0, which"), "{printed}");
    }
}

#[test]
fn the_window_runs_on_wayland() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), marker(0.0));
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--socket=test", "--no-config", "--idle-time=0"]);
    let _server =
        Process::start(weston.env("XDG_RUNTIME_DIR", folder.path()).stderr(Stdio::null()));
    eventually("Weston starts", || UnixStream::connect(folder.path().join("test")).ok());
    let command = || {
        let mut command = run(program::command(), &scene);
        command.env("XDG_RUNTIME_DIR", folder.path()).env("WAYLAND_DISPLAY", "test");
        // This lists each request, and so each picture that is handed to the compositor.
        command.env_remove("DISPLAY").env("WAYLAND_DEBUG", "1");
        command
    };
    let frames = |log: &str| log.matches(".attach(wl_buffer").count();
    let log = program::expect(0, command().args(["--frames", "12"])).stderr;
    assert!(log.contains("through EGL") && frames(&log) >= 12, "{log}");

    let log = tempfile::NamedTempFile::new().unwrap();
    let _endless = Process::start(command().stderr(log.reopen().unwrap()));
    let so_far = || frames(&std::fs::read_to_string(&log).unwrap());
    eventually("frames keep coming", || (so_far() >= 40).then_some(()));
}

mod gpu {
    use super::*;

    /// One test, since the display has one pointer and one keyboard.
    #[test]
    #[ignore = "needs a GPU"]
    fn the_window_works_on_gl_sharing_and_shows_the_whole_demo() {
        let (desktop, scene) = (Desktop::of_user(), marker(0.0));
        let mut command = desktop.program();
        command.arg("run").arg(scene.path()).args(["--size", "320x200", "--route", "gl-sharing"]);
        let rendered = rendered(&mut desktop.program(), &scene);
        let mut window = desktop.open(&mut command);
        window.shows("the picture appears", |picture| *picture == rendered);
        work_the_camera(&mut window);
        resize_often(&mut window);
        println!("{}", window.close());

        let mut window =
            desktop.open(desktop.program().args(["run", "galaxy", "--size", "640x360"]));
        let first = window.shows("the galaxy appears", is_lit);
        window.shows("it turns", |picture| *picture != first);
        let log = window.close();
        assert!(log.contains("route gl-sharing") && !log.contains("lowered"), "{log}");
    }
}
