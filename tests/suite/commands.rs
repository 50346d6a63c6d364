//! The program, run as a user runs it.

#[cfg(target_os = "linux")]
mod mishaps;
mod rendering;
mod testing;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::capture::names_in;
use crate::program::{self, Run};

/// Two systems that between them use both ways to the screen.
pub const SPARKS: &str = r##"version = 1

[camera]
position = [0, 1, 8]
target = [0, 1, 0]

[test]
frames = [10, 40]
size = [160, 90]

[[system]]
name = "sparks"
emit = { burst = 500, rate = 3000, lifetime = [1, 2], position = [-2, 0, 0], spread = 40, speed = [2, 6] }
force = [{ type = "gravity", acceleration = [0, -9.81, 0] }]
draw = { mode = "sprites", color = "#ff8800", size = 0.12 }

[[system]]
name = "dust"
emit = { burst = 2000, position = [2.5, 1, 0], shape = { type = "sphere", radius = 1.5 }, spread = 180, speed = 0.3 }
draw = { mode = "points", color = "#4090ff", size = 0.04 }
"##;

/// A folder with a space in its name, which holds `sparks.toml` and is the current directory.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::with_prefix("a b").unwrap());
        project.write("sparks.toml", SPARKS);
        project
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        names_in(&self.path(folder))
    }

    fn command(&self, line: &str) -> Command {
        let mut command = program::command();
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    #[track_caller]
    fn expect(&self, status: i32, line: &str) -> Run {
        program::expect(status, &mut self.command(line))
    }

    /// Runs with no OpenCL driver for the loader to find.
    #[cfg(target_os = "linux")]
    #[track_caller]
    fn expect_with_no_driver(&self, status: i32, line: &str) -> Run {
        let (empty, mut command) = (TempDir::new().unwrap(), self.command(line));
        command.env("OCL_ICD_VENDORS", empty.path()).env_remove("OCL_ICD_FILENAMES");
        program::expect(status, &mut command)
    }
}

fn json(run: &Run) -> serde_json::Value {
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn list_names_every_built_in_scene_and_check_passes_them() {
    let project = Project::new();
    let listed = project.expect(0, "list").stdout;
    let names: Vec<_> = listed.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(names, Vec::from_iter(emberglow::Scene::built_ins().map(|(name, _)| name)));
    assert!(names.contains(&"galaxy"));
    let checked = project.expect(0, &format!("check {}", names.join(" "))).stdout;
    assert_eq!(checked.matches(": ok\n").count(), names.len());
}

#[test]
#[cfg(target_os = "linux")]
fn a_mistake_in_a_named_file_is_reported_with_and_without_a_driver() {
    let project = Project::new();
    project.write("a.toml", "version = 1\n[[system]]\nemit.file = 'a.csv'");
    project.write("a.csv", "x,y,z\n1,two,3");
    for line in ["render a.toml -o a.png", "export a.toml -o a.ply"] {
        assert!(project.expect(2, line).stderr.contains("a.csv:2"));
        assert!(project.expect_with_no_driver(2, line).stderr.contains("a.csv:2"));
    }
    assert!(project.expect_with_no_driver(2, "run a.toml").stderr.contains("a.csv:2"));
    assert_eq!(project.names(""), ["a.csv", "a.toml", "sparks.toml"]);
}

#[test]
#[cfg(target_os = "linux")]
fn check_needs_no_driver_and_reports_every_scene() {
    let project = Project::new();
    project.write("typo.toml", &SPARKS.replace("target", "targte"));
    project.write("lost.toml", "version = 1\n[[system]]\nemit.file = 'lost.csv'");
    let run = project.expect_with_no_driver(2, "check typo.toml sparks.toml lost.toml");
    assert_eq!(run.stdout, "sparks.toml: ok\n");
    assert!(run.stderr.contains("typo.toml:5") && run.stderr.contains("lost.csv"), "{run:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn bad_input_is_found_before_a_driver_is_needed() {
    let project = Project::new();
    fs::create_dir(project.path("folder.png")).unwrap();
    for (line, cause) in [
        ("render nowhere.toml -o a.png", "nowhere.toml"),
        ("render galxy -o a.png", "galaxy"),
        ("render sparks.toml -o a.jpg", ".png"),
        ("render sparks.toml -o folder.png", "directory"),
        ("render sparks.toml -o sparks.toml/a.png", "directory"),
        ("render sparks.toml -o a.png --frames 0..3", "%04d"),
        ("render sparks.toml -o a.gif --frames 3..3", "excluded"),
        ("render sparks.toml -o a.gif --frames 0..3 --frame 1", "cannot be used with"),
        ("render sparks.toml -o a.mp4 --transparent", ".webm"),
        ("render sparks.toml -o a.png --size 0x9", "16384"),
        ("render sparks.toml -o a.png --size 99999x9", "16384"),
        ("render sparks.toml -o a.png --flipbook 100x100", "16384"),
        ("render sparks.toml -o a.png --scale -1", "above 0"),
        ("render sparks.toml -o a.png --scale nan", "above 0"),
        ("render sparks.toml -o a.png --route fast", "host-pointer"),
        ("render sparks.toml -o a.png --set picture.blom=1", "bloom"),
        ("export sparks.toml -o a.txt", ".csv"),
        ("export sparks.toml -o sparks.toml/a.csv", "directory"),
        ("export sparks.toml -o a.csv --system spark", "sparks, dust"),
        ("test nowhere", "nowhere"),
        ("test sparks.toml --junit folder.png", "directory"),
        ("bench sparks.toml --frames 0", "--frames"),
        ("bench --seed 3", "SCENE"),
        ("bench --scale 2", "0.001 to 1"),
        ("bench nowhere.toml", "nowhere.toml"),
        ("run nowhere.toml", "nowhere.toml"),
    ] {
        let run = project.expect_with_no_driver(2, line);
        assert!(run.stderr.contains(cause) && run.stdout.is_empty(), "{line}: {run:?}");
    }
    assert_eq!(project.names(""), ["folder.png", "sparks.toml"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_missing_driver_is_status_3_with_advice_and_no_file() {
    let project = Project::new();
    for line in [
        "render sparks.toml -o a.png",
        "render sparks.toml -o a.mp4",
        "export sparks.toml -o a.csv",
        "test sparks.toml",
        "bench sparks.toml",
    ] {
        assert!(project.expect_with_no_driver(3, line).stderr.contains("OpenCL"), "{line}");
    }
    assert!(json(&project.expect_with_no_driver(3, "doctor --json"))["route"].is_null());
    assert_eq!(project.names(""), ["sparks.toml"]);
}

#[test]
fn doctor_lists_every_route_and_names_the_one_that_render_takes() {
    let project = Project::new();
    let diagnosis = json(&project.expect(0, "doctor --json"));
    let routes = diagnosis["routes"].as_array().unwrap();
    assert_eq!(routes.len(), 4);
    let best = routes.iter().find(|route| route["works"] == true).unwrap();
    assert_eq!(best["name"], diagnosis["route"]);

    let line = "render sparks.toml -o a.png --frame 1 --size 16x16";
    let run = project.expect(0, line);
    let logged: Vec<_> = run.stderr.lines().filter(|line| line.starts_with("route ")).collect();
    assert!(matches!(logged[..], [line] if line.contains(best["name"].as_str().unwrap())));
    assert_eq!(run.stdout, "");
    assert!(!project.expect(0, &format!("{line} --quiet")).stderr.contains("route "));
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_windowed_commands_point_to_render() {
    let project = Project::new();
    for line in ["", "run sparks.toml --frames 1"] {
        let mut command = project.command(line);
        let run = program::expect(3, command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
        assert!(run.stderr.contains("emberglow render"), "{run:?}");
    }
}

#[test]
fn bench_prints_one_object() {
    let line = "bench sparks.toml --json --frames 3 --size 64x36 --no-baselines --route copy";
    let report = json(&Project::new().expect(0, line));
    assert_eq!(report["route"], "copy");
    assert!(report["particles"].as_u64() >= Some(2500), "{report}");
    assert!(report["frame_ms"].is_f64(), "{report}");
    let [ms, pace] = ["simulate_ms", "simulated_s_per_s"].map(|key| report[key].as_f64().unwrap());
    crate::engine::assert_near(ms * pace, 1e3 / 60.0, 1e-6);
}

#[test]
fn bench_times_seeks_and_keyframes() {
    let project = Project::new();
    let seeks =
        json(&project.expect(0, "bench sparks.toml --seek 0.5 --json --frames 3 --size 64x36"));
    let row = &seeks["scenes"][0];
    assert!(row["last_frame"] == 30 && row["worst_ms"].as_f64() > Some(0.0), "{seeks}");
    let keys = json(&project.expect(0, "bench --keyframes 11 --json --frames 1"));
    assert!(keys["systems"] == 2 && keys["animated_step_ms"].as_f64() > Some(0.0), "{keys}");
}

#[test]
fn bench_with_no_scene_runs_the_suite_and_its_checks() {
    let report =
        json(&Project::new().expect(0, "bench --json --frames 1 --size 96x54 --scale 0.001"));
    let rows = report["points"].as_array().unwrap();
    assert_eq!([0, 1].map(|row| rows[row]["particles"].as_u64().unwrap()), [262, 1049]);
    for figure in [
        "/ceilings/copy_gb_per_s",
        "/ceilings/adds_g_per_s",
        "/points/1/advance_share",
        "/zoomed_out_frame_ms",
        "/baselines/classic_frame_ms",
        "/baselines/copy_route_frame_ms",
        "/baselines/compute_shader_step_ms",
        "/sort/sort_ms",
        "/instances/cpu_ms",
    ] {
        let value = report.pointer(figure).and_then(|value| value.as_f64());
        assert!(value > Some(0.0), "{figure} in {report}");
    }
}

#[test]
fn an_export_follows_its_options_and_loads_back_as_the_same_particles() {
    let project = Project::new();
    let export = |options: &str| {
        project.expect(0, &format!("export -o a.csv {options}"));
        project.text("a.csv")
    };
    assert_eq!(export("sparks.toml").lines().count(), 1 + 2500);
    assert_eq!(export("sparks.toml --scale 0.5").lines().count(), 1 + 1250);
    let dust = export("sparks.toml --system dust --frame 7");
    assert!(dust.starts_with("id,x,y,z,vx,vy,vz,mass,age\n0,"));
    assert_eq!(dust.lines().count(), 1 + 2000);
    assert_ne!(export("sparks.toml --system dust --frame 7 --seed 5"), dust);

    for file in ["dust.ply", "dust.csv"] {
        project.expect(0, &format!("export sparks.toml --system dust --frame 7 -o {file}"));
        project.write("again.toml", &format!("version = 1\n[[system]]\nemit.file = '{file}'"));
        assert!(export("again.toml") == dust, "{file}");
    }
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let project = Project::new();
    for (status, line) in
        [(0, "list"), (0, "--help"), (2, "check sparks.toml nowhere"), (1, "test sparks.toml")]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = project.command(line);
        program::expect(status, command.stdout(writer.try_clone().unwrap()).stderr(writer));
    }
}
