//! `emberglow test`

use super::{Project, SPARKS};
use crate::program;

#[test]
fn a_change_fails_with_evidence_until_the_printed_command_accepts_it() {
    let project = Project::new();
    assert!(project.expect(1, "test .").stdout.contains("the reference is missing"));
    project.expect(0, "test . --update");
    let clean = ["emberglow-report.html", "sparks.0010.png", "sparks.0040.png", "sparks.toml"];
    assert_eq!(project.names(""), clean);
    project.expect(0, "test sparks.toml --exact --route copy");
    assert!(project.text("emberglow-report.html").contains("2 passed, 0 failed"));

    // The first sparks die after 20 frames, so only the second reference changes.
    let change = "--set system.0.emit.lifetime=[0.33,0.5] --set test.frames=[0,40]";
    project.expect(0, "test . --update --set test.frames=[0]");
    let modified = || project.path("sparks.0000.png").metadata().unwrap().modified().unwrap();
    let before = modified();
    let run = project.expect(1, &format!("test . {change} --report r/a.html --junit r/a.xml"));
    assert!(run.stdout.ends_with("report: r/a.html\n1 passed, 1 failed\n"), "{run:?}");
    assert!(run.stdout.contains("sparks.0040.diff.png") && run.stdout.contains("% of those lit"));
    assert!(project.path("sparks.0040.diff.png").exists());
    assert!(project.text("r/a.html").contains("type=\"range\""));
    assert!(project.text("r/a.xml").contains(r#"tests="2" failures="1""#));

    let printed = run.stdout.lines().find_map(|line| line.strip_prefix("  accept: emberglow"));
    program::expect(0, project.command("").args(shlex::split(printed.unwrap()).unwrap()));
    project.expect(0, &format!("test . {change}"));
    assert!(!project.path("sparks.0040.diff.png").exists());
    assert_eq!(modified(), before);
}

#[test]
fn exact_and_the_scene_s_tolerance_move_the_line() {
    let project = Project::new();
    project.expect(0, "test . --update");
    project.expect(0, "test . --set picture.exposure=1.003");
    project.expect(1, "test . --set picture.exposure=1.003 --exact");
    project.expect(1, "test . --set picture.exposure=1.1");
    project.expect(0, "test . --set picture.exposure=1.1 --set test.tolerance=20");
    project.expect(1, "test . --set test.scale=0.5");
    project.expect(0, "test . --set test.scale=0.5 --scale 2");
}

#[test]
fn a_blank_frame_fails_even_on_update_unless_the_scene_allows_it() {
    let project = Project::new();
    let line = "test . --update --set picture.exposure=0";
    assert!(project.expect(1, line).stdout.contains("allow_blank"));
    assert!(!project.path("sparks.0010.png").exists());
    project.expect(0, &format!("{line} --set test.allow_blank=true"));
}

#[test]
fn testing_nothing_fails() {
    let project = Project::new();
    project.write("other/Cargo.toml", "[package]\nversion = '1'\n[[test]]\nname = 'a'");
    project.write("other/plain.toml", "version = 1\n[[system]]");
    project.write("other/folder.toml/notes.txt", "");
    project.write("other/.hidden/sparks.toml", SPARKS);
    project.write("other/target/CACHEDIR.TAG", "");
    project.write("other/target/sparks.toml", SPARKS);
    assert!(project.expect(2, "test other").stderr.contains("nothing to test"));
    assert!(project.expect(2, "test other/plain.toml").stderr.contains("no [test] table"));
}

#[test]
fn a_search_finds_scenes_as_they_are_saved_and_broken_ones_do_not_hide() {
    let project = Project::new();
    project.write("deep/er/WINDOWS.TOML", &format!("\u{feff}{}", SPARKS.replace('\n', "\r\n")));
    project.write("deep/plain.toml", "\u{feff}version = 1\r\n[[system]]\r\n");
    project.write("deep/broken.toml", &SPARKS.replace("[test]", "[test"));
    project.write("deep/misspelt.toml", &SPARKS.replace("[test]", "[tests]"));
    let run = project.expect(2, "test . sparks.toml --update");
    assert!(run.stdout.ends_with("4 passed, 0 failed, 2 could not run\n"), "{run:?}");
    assert!(run.stderr.contains("broken.toml:7") && run.stderr.contains("misspelt.toml:7"));
    assert_eq!(project.read("deep/er/WINDOWS.0040.png"), project.read("sparks.0040.png"));
}

#[cfg(unix)]
#[test]
fn a_search_follows_links_and_tests_each_scene_once() {
    let project = Project::new();
    project.write("root/own/sparks.toml", SPARKS);
    project.write("shared/sparks.toml", SPARKS);
    for (link, target) in [
        ("root/again", "own"),
        ("root/linked", "../shared"),
        ("root/own/back", ".."),
        ("root/above", ".."),
        ("root/itself", "itself"),
        ("root/dangling", "nowhere"),
        ("shared/back", "../root"),
    ] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    let run = project.expect(0, "test root --update");
    assert!(run.stdout.ends_with("4 passed, 0 failed\n"), "{run:?}");
    assert!(run.stdout.contains("root/own/sparks.0010.png") && !run.stderr.contains("warning"));
    assert!(project.path("shared/sparks.0040.png").exists());
}

#[test]
fn a_search_warns_of_references_that_no_test_claims_and_refuses_a_misspelt_test() {
    let project = Project::new();
    project.expect(0, "test . --update");
    project.write("lost/plain.toml", "version = 1\n[[system]]");
    for name in ["sparks.0020", "lost/plain.0060", "old.0001", "old.0002", "texture", "v1.2"] {
        project.write(&format!("{name}.png"), "");
    }
    let run = project.expect(0, "test . --set test.frames=[10]");
    let warnings = Vec::from_iter(run.stderr.lines().filter(|line| line.starts_with("warning")));
    assert_eq!(warnings.len(), 3, "{run:?}");
    for part in ["plain.0060.png", "old.0001.png (nor 1 more", "sparks.0020.png;"] {
        assert!(warnings.iter().any(|line| line.contains(part)), "{run:?}");
    }
    project.write("lost/plain.toml", &SPARKS.replace("[test]", "[tset]"));
    let run = project.expect(2, "test lost");
    assert!(run.stderr.contains("plain.toml:7") && run.stderr.contains("`test`"), "{run:?}");
}
