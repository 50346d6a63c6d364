//! The `gl-sharing` route under the strict layer: on a good driver, and on each kind of bad one.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use emberglow::cl::{Program, Source};
use emberglow::gl::Format;
use emberglow::interop::{Access, Interop, Options, Route};
use emberglow::platform::Headless;

use crate::strict_layer::{self, Fault, Report, in_child};

/// Runs `command` under the layer with Mesa's software renderer, through EGL or, given a display, GLX.
fn run_on_mesa(command: &mut Command, display: Option<&str>, faults: &[Fault]) -> Report {
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command.envs(display.map(|display| ("DISPLAY", display)));
    command.env("EMBERGLOW_GL_BACKEND", if display.is_some() { "glx" } else { "egl" });
    strict_layer::run(command, faults)
}

fn with_faults(faults: &[Fault], body: impl FnOnce()) -> Option<Report> {
    in_child(&format!("{faults:?}"), |command| run_on_mesa(command, None, faults).clean(), body)
}

fn open(options: Options) -> emberglow::Result<Interop> {
    Headless::new(&options).map(|headless| headless.interop().clone())
}

fn open_sharing() -> emberglow::Result<Interop> {
    open(Options::default().with_route(Route::GlSharing))
}

/// Runs the tests that every route has to pass, on `gl-sharing`.
fn run_sharing_tests(display: Option<&str>, faults: &[Fault]) {
    let suite = || Command::new(std::env::current_exe().unwrap());
    let list = String::from_utf8(suite().arg("--list").output().unwrap().stdout).unwrap();
    let tests: Vec<_> = list
        .lines()
        .filter_map(|line| line.strip_suffix(": test"))
        .filter(|name| name.strip_prefix("sharing::").is_some_and(|rest| !rest.contains("::")))
        .collect();
    assert!(!tests.is_empty());
    let mut command = suite();
    command.arg("--exact").args(&tests).env("EMBERGLOW_TEST_ROUTE", "gl-sharing");
    let (report, count) = (run_on_mesa(&mut command, display, faults).clean(), tests.len());
    assert!(report.printed().contains(&format!(" {count} passed")), "{}", report.printed());
    assert!(report.count("acquires") > count as u64);
    assert_eq!(report.count("acquires"), report.count("releases"));
}

#[test]
fn the_sharing_tests_pass_through_egl() {
    run_sharing_tests(None, &[]);
}

#[test]
fn the_sharing_tests_pass_with_only_the_newer_call_and_only_rgba() {
    run_sharing_tests(None, &[Fault::NoOlderTextureCalls, Fault::OnlyRgba]);
}

#[test]
fn the_sharing_tests_pass_where_the_driver_refuses_most_images() {
    run_sharing_tests(None, &[Fault::Only2dTextures, Fault::OnlyRgba, Fault::SharesAsBgra]);
}

#[test]
fn only_the_refused_object_falls_back_and_the_diagnosis_names_its_kind() {
    let reason = || emberglow::platform::diagnose(&Options::default()).routes.remove(0).reason;
    with_faults(&[], || assert!(reason().ends_with("through EGL"), "{}", reason()));
    with_faults(&[Fault::Only2dTextures, Fault::OnlyRgba, Fault::SharesAsBgra], || {
        let kinds = "buffer: 3D textures, renderbuffers, Rgba8 textures, R32F textures";
        assert!(reason().ends_with(kinds), "{}", reason());
        assert_eq!(open(Options::default()).unwrap().route(), Route::GlSharing);
    });
}

#[test]
fn the_sharing_tests_pass_through_glx() {
    let mut xvfb = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "320x240x24", "-nolisten", "tcp", "-noreset"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("Xvfb is needed");
    let number = BufReader::new(xvfb.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let outcome = std::panic::catch_unwind(|| run_sharing_tests(Some(&format!(":{number}")), &[]));
    // Asked to end, a server removes its socket.
    Command::new("kill").arg(xvfb.id().to_string()).status().unwrap();
    xvfb.wait().unwrap();
    outcome.unwrap();
}

/// Each fault that rules `gl-sharing` out, and a part of the reason that has to be given.
const REFUSALS: [(Fault, &str); 7] = [
    (Fault::SharedContextError(-1000), "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR (-1000)"),
    (Fault::SharedContextError(-9999), "error -9999"),
    (Fault::FirstShareError(-5), "clCreateFromGLBuffer failed: CL_OUT_OF_RESOURCES"),
    (Fault::SharesReadZeros, "OpenCL read zeros"),
    (Fault::StaleInOpenCl, "OpenCL read stale"),
    (Fault::StaleInOpenGl, "OpenGL read stale"),
    (Fault::Gpu, "OpenGL runs on llvmpipe"),
];

struct Log(Mutex<String>);

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        *self.0.lock().unwrap() += &format!("{}\n", record.args());
    }

    fn flush(&self) {}
}

#[test]
fn auto_shares_on_a_good_driver() {
    with_faults(&[], || assert_eq!(open(Options::default()).unwrap().route(), Route::GlSharing));
}

#[test]
fn auto_falls_back_and_gives_the_reason() {
    static LOG: Log = Log(Mutex::new(String::new()));
    for (fault, reason) in REFUSALS {
        with_faults(&[fault], || {
            log::set_logger(&LOG).unwrap();
            log::set_max_level(log::LevelFilter::Info);
            let interop = open(Options::default()).unwrap();
            assert_ne!(interop.route(), Route::GlSharing);
            let log = LOG.0.lock().unwrap().clone();
            let explains =
                |line: &str| line.contains("not using gl-sharing") && line.contains(reason);
            assert!(log.lines().any(explains), "{log}");

            let mut buffer = interop.buffer::<u32>(2, Access::Write).unwrap();
            interop.acquire(&mut buffer, |queue, buffer| queue.write(buffer, 0, &[3, 4])).unwrap();
            assert_eq!(buffer.read(0..2).unwrap(), [3, 4]);
        });
    }
}

#[test]
fn a_forced_route_fails_and_gives_the_reason() {
    for (fault, reason) in REFUSALS {
        with_faults(&[fault], || {
            let error = open_sharing().unwrap_err();
            assert!(error.exit_status() == 3 && error.to_string().contains(reason), "{error}");
        });
    }
}

#[test]
fn a_buffer_that_the_driver_shares_only_a_part_of_is_refused() {
    with_faults(&[Fault::SharedSizesWrapAt(1 << 20)], || {
        let interop = open_sharing().unwrap();
        interop.buffer::<u8>((1 << 20) - 1, Access::Write).unwrap();
        let error = interop.buffer::<u8>((1 << 20) + 1, Access::Write).unwrap_err();
        assert!(error.to_string().contains("external-memory"), "{error}");
    });
}

#[test]
fn a_device_fault_ends_the_frame_with_an_error_on_every_route() {
    for route in [Route::GlSharing, Route::HostPointer, Route::Copy] {
        let start = |command: &mut Command| {
            run_on_mesa(command, None, &[Fault::DeviceFaultAfter(2)]).clean()
        };
        in_child(route.name(), start, || {
            let interop = open(Options::default().with_route(route)).unwrap();
            let text = "kernel void count(global uint *counts) { counts[get_global_id(0)] += 1; }";
            let source = Source::new("count").file("count.cl", text);
            let kernel = Program::build(interop.cl(), &source).unwrap().kernel("count").unwrap();
            let mut counts = interop.buffer::<u32>(1, Access::ReadWrite).unwrap();
            let mut frame = || {
                interop.acquire(&mut counts, |queue, counts| queue.launch(&kernel, 1, (counts,)))
            };
            let statuses =
                [(); 4].map(|()| frame().map_or_else(|error| error.exit_status(), |_| 0));
            assert_eq!(statuses, [0, 0, 3, 3]);
        });
    }
}

#[test]
fn a_context_that_the_driver_destroys_late_ends_before_opengl_and_the_process() {
    let cache = tempfile::tempdir().unwrap();
    for route in [Route::GlSharing, Route::HostPointer, Route::Copy] {
        let start = |command: &mut Command| {
            command.env("EMBERGLOW_CACHE", cache.path());
            run_on_mesa(command, None, &[Fault::ContextsEndLate]).clean()
        };
        in_child(route.name(), start, || drop(open(Options::default().with_route(route)).unwrap()));
    }
}

#[test]
fn an_event_keeps_its_context_until_it_is_dropped() {
    with_faults(&[Fault::ContextsEndLate], || {
        let interop = open(Options::default().with_route(Route::Copy)).unwrap();
        let event = interop.cl().queue().marker().unwrap();
        drop(interop);
        event.wait().unwrap();
    });
}

#[test]
fn a_full_device_refuses_an_object_and_carries_on() {
    with_faults(&[Fault::MaxAllocation(1 << 20), Fault::GlobalMemory(3 << 19)], || {
        let interop = open_sharing().unwrap();
        let buffer = |bytes| interop.buffer::<u8>(bytes, Access::Write);
        let too_large = buffer((1 << 20) + 1).unwrap_err();
        assert!(
            too_large.to_string().contains("1048577 bytes and the device has 1048576"),
            "{too_large}"
        );
        let first = buffer(1 << 20).unwrap();
        let full = interop.texture_2d([512, 512], Format::Rgba8, Access::Write).unwrap_err();
        assert!(full.to_string().contains("the device's memory is full"), "{full}");
        drop(first);
        buffer(1 << 20).unwrap();
    });
}

#[test]
fn frames_and_resizes_leak_nothing_and_move_nothing_through_the_host() {
    let run_frames = |frames: u32| {
        let start = |command: &mut Command| run_on_mesa(command, None, &[]).clean();
        in_child(&frames.to_string(), start, || {
            let interop = open_sharing().unwrap();
            let mut buffer = interop.buffer::<u32>(16, Access::Write).unwrap();
            for resize in 0..frames / 50 {
                let size = [1 + resize % 7, 3];
                let mut picture = interop.texture_2d(size, Format::Rgba8, Access::Write).unwrap();
                for frame in 0..50 {
                    let filled =
                        interop.acquire((&mut buffer, &mut picture), |queue, (buffer, picture)| {
                            queue.fill(buffer, .., frame)?;
                            queue.fill_image(picture, picture.whole(), [0.5; 4])
                        });
                    filled.unwrap();
                }
            }
        })
    };
    let (Some(few), Some(many)) = (run_frames(100), run_frames(10_000)) else { return };
    let growth = |name| many.count(name) - few.count(name);
    assert_eq!(["acquires", "releases", "shares"].map(growth), [9900, 9900, 198]);
    many.holds_no_more_than(&few);
    assert_eq!(["bytes_to_device", "bytes_to_host", "bytes_mapped"].map(growth), [0; 3]);
}
