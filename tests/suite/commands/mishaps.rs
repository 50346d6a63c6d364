//! Signals and full disks in the middle of a command.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use emberglow::capture::Picture;

use super::{Project, SPARKS};
use crate::program;
use crate::window::desktop::eventually;

/// A process that ends with the test, even if it heeds no signal.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// Renders without end, and sends `signal` once `started` holds.
fn interrupt(project: &Project, output: &str, signal: &str, started: impl Fn() -> bool) {
    let line = format!("render sparks.toml -o {output} --frames 0..4000000000 --size 64x36");
    interrupt_command(project, &line, signal, started);
}

fn interrupt_command(project: &Project, line: &str, signal: &str, started: impl Fn() -> bool) {
    let child = project.command(line).stderr(Stdio::null()).spawn().unwrap();
    interrupt_child(child, signal, started);
}

fn interrupt_child(child: Child, signal: &str, started: impl Fn() -> bool) {
    let Running(child) = &mut Running(child);
    while !started() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(20));
    }
    let kill = format!("kill -{signal} {}", child.id());
    program::expect(0, Command::new("sh").args(["-c", &kill]));
    assert_eq!(eventually("it ends", || child.try_wait().unwrap()).code(), Some(130));
}

#[test]
fn an_interrupted_sequence_is_whole_frames_with_no_gap() {
    let project = Project::new();
    interrupt(&project, "out/%06d.png", "INT", || project.path("out/000005.png").exists());
    for (frame, name) in project.names("out").iter().enumerate() {
        assert_eq!(*name, format!("{frame:06}.png"));
        assert_eq!(Picture::load(project.path("out").join(name)).unwrap().size(), [64, 36]);
    }
}

#[test]
fn an_interrupted_animation_leaves_the_earlier_file() {
    for (name, signal) in [("a.gif", "TERM"), ("a.mp4", "INT")] {
        let project = Project::new();
        project.write(name, "earlier");
        let is_growing_draft = |name: &String| {
            name.starts_with('.') && project.path(name).metadata().is_ok_and(|file| file.len() > 0)
        };
        interrupt(&project, name, signal, || project.names("").iter().any(is_growing_draft));
        assert_eq!(project.names(""), [name, "sparks.toml"]);
        assert_eq!(project.text(name), "earlier");
    }
}

#[test]
fn a_test_is_interrupted_within_a_scene_and_reports_what_it_has_finished() {
    let project = Project::new();
    project.write("then.toml", &SPARKS.replace("[10, 40]", "[1, 4_000_000_000]"));
    let line = "test . --update --junit r.xml";
    interrupt_command(&project, line, "INT", || project.path("then.0001.png").exists());
    assert!(project.text("r.xml").contains(r#"tests="3" failures="0" errors="1""#));
    assert!(project.names("").iter().all(|name| !name.starts_with('.')));
}

#[test]
fn each_command_is_interrupted_while_it_loads() {
    for line in ["test .", "render sparks.toml -o a.mp4", "export sparks.toml -o a.csv"] {
        let (project, log) = (Project::new(), tempfile::NamedTempFile::new().unwrap());
        // 36,000 steps of millions of particles come before frame 0.
        let line = format!("{line} --set system.0.emit.rate=2e6 --set system.0.emit.prewarm=600");
        let child = project.command(&line).stderr(log.reopen().unwrap()).spawn().unwrap();
        interrupt_child(child, "TERM", || std::fs::read_to_string(&log).unwrap().contains("route"));
        assert_eq!(project.names(""), ["sparks.toml"]);
    }
}

#[test]
fn an_interrupted_export_leaves_the_earlier_file() {
    let project = Project::new();
    project.write("a.csv", "earlier");
    let is_draft = |name: &String| name.starts_with('.') && project.path(name).is_dir();
    let line = "export sparks.toml -o a.csv --set system.1.emit.burst=2e6";
    interrupt_command(&project, line, "INT", || project.names("").iter().any(is_draft));
    assert_eq!(project.names(""), ["a.csv", "sparks.toml"]);
    assert_eq!(project.text("a.csv"), "earlier");
}

#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let project = Project::new();
    let mut nohup = Command::new("nohup");
    nohup.arg(program::path()).current_dir(project.path(""));
    nohup.args("render sparks.toml -o out/%d.png --frames 0..4000000000 --size 64x36".split(' '));
    let child = nohup.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let hang_up = format!("kill -HUP {}", child.id());
    interrupt_child(child, "INT", || {
        if project.path("out/0.png").exists() {
            program::expect(0, Command::new("sh").args(["-c", &hang_up]));
        }
        project.path("out/100.png").exists()
    });
}

/// A limit on the size of files stands in for the full disk. Drivers' caches stay below it.
#[test]
fn a_full_disk_leaves_the_earlier_file() {
    let project = Project::new();
    project.write(
        "noise.toml",
        "version = 1\ncamera.position = [0, 0, 1]\npicture.bloom = 0\n[[system]]\n\
         emit = { burst = 1_000_000, shape = { type = 'box', size = [2, 1, 0.1] }, speed = 0.2 }\n\
         draw = { mode = 'points', size = 0.001 }",
    );
    for (name, options) in [
        ("a.csv", "export"),
        ("a.png", "render --flipbook 2x2 --frames 0..4 --size 1280x720"),
        ("a.exr", "render --flipbook 2x2 --frames 0..4 --size 1280x720"),
        ("a.gif", "render --frames 0..999 --fps 25"),
        ("a.mp4", "render --frames 0..30"),
    ] {
        project.write(name, "earlier");
        let mut command = Command::new("bash");
        command
            .args(["-c", r#"trap '' XFSZ; ulimit -f 2048; exec "$@""#, "-"])
            .arg(program::path());
        command.args(options.split(' ')).args(["noise.toml", "-o", name]);
        let run = program::expect(2, command.current_dir(project.path("")));
        assert!(run.stderr.contains(&format!("cannot write {name}")), "{run:?}");
        assert_eq!(project.text(name), "earlier");
        assert!(project.names("").iter().all(|name| !name.starts_with('.')));
    }
}

#[test]
fn results_that_cannot_be_printed_are_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = program::expect(2, program::command().arg("list").stdout(full));
    assert!(run.stderr.contains("standard output"));
}
