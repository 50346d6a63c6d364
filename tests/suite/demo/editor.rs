//! The editor, worked as a user works it. Places are pixels of its smallest window, 640 by 360.

use std::fs;

use emberglow::Scene;
use emberglow::scene::Force;

use super::*;
use crate::engine::SceneFile;
use crate::program;
use crate::window::desktop::{Desktop, eventually};

const SIZE: &str = "640x360";
const ADD_PLAIN_EMITTER: [u32; 2] = [192, 124];
const ADD_GRAVITY: [[u32; 2]; 3] = [[103, 14], [120, 105], [265, 105]];
const GREEN_ARROW: [u32; 2] = [192, 150];
const RATE_DIAMOND: [u32; 2] = [397, 249];
const RATE_BOX: [u32; 2] = [604, 249];
/// The heights of the ruler and of the first system's bar.
const RULER: u32 = 301;
const BAR: u32 = 320;

/// Where a time is, on a timeline of ten seconds.
fn x_of(seconds: f32) -> u32 {
    (164.0 + 21.0 * seconds).round() as u32
}

fn edit<'a>(desktop: &'a Desktop, folder: &SceneFile, scene: Option<&str>) -> Window<'a> {
    let mut command = desktop.program();
    command.arg("edit").args(scene).args(["--size", SIZE]).current_dir(folder.beside(""));
    desktop.open(command.env("WINIT_X11_SCALE_FACTOR", "1"))
}

/// Waits until a paused view has caught up, and returns its frame.
fn frame_of(window: &Window) -> u64 {
    let title = window.is_titled(", frame ");
    title.split(", ").find_map(|part| part.strip_prefix("frame ")?.parse().ok()).unwrap()
}

/// Drags the playhead, and returns the frame that it comes to.
fn scrub(window: &Window, [from, to]: [f32; 2]) -> u64 {
    window.drag(1, [x_of(from), RULER], [x_of(to), RULER]);
    let is_there = |frame: &u64| frame.abs_diff((60.0 * to) as u64) <= 3;
    eventually("the playhead arrives", || Some(frame_of(window)).filter(is_there))
}

/// Saves a scene that has unsaved changes, and returns its text.
fn save(window: &Window, path: &Path) -> String {
    window.is_titled("(edited)");
    window.press("ctrl+s");
    eventually("it is saved", || (!window.title().contains("(edited)")).then_some(()));
    fs::read_to_string(path).unwrap()
}

#[test]
fn an_effect_is_made_from_nothing_undone_redone_and_scrubbed_to_the_frames_of_render() {
    let (desktop, folder) = (Desktop::new(), SceneFile::new(""));
    let path = folder.beside("mine.toml");
    let mut window = edit(&desktop, &folder, None);
    assert_eq!(frame_of(&window), 0);
    window.work("windowfocus --sync % key ctrl+s");
    window.work("key m i n e Return");
    window.is_titled("mine,");
    let empty = fs::read_to_string(&path).unwrap();
    assert!(Scene::parse(&empty).unwrap().system.is_empty());

    // Six steps, of which two are drags.
    let [x, y] = ADD_PLAIN_EMITTER;
    window.xdotool(&format!("mousemove --window % {x} {y} click 1"));
    window.is_titled("(edited)");
    scrub(&window, [2.0, 1.0]);
    let [x, y] = GREEN_ARROW;
    window.work(&format!("mousemove --window % {x} {y} mousedown 1 mousemove_relative -- 0 -15"));
    window.work("mousemove_relative -- 0 -15 mouseup 1");
    window.click(RATE_DIAMOND);
    let second_key = scrub(&window, [1.0, 2.0]);
    window.click(RATE_BOX);
    window.work("key 4 0 0 Return");
    window.drag(1, [x_of(10.0), BAR], [x_of(3.0), BAR]);
    ADD_GRAVITY.into_iter().for_each(|place| window.click(place));
    let made = save(&window, &path);

    let scene = Scene::parse(&made).unwrap();
    let ([system], [rate]) = (&scene.system[..], &scene.animate[..]) else { panic!("{made}") };
    let [across, up, along] = system.emit.position;
    assert!(across == 0.0 && along == 0.0 && (0.6..1.0).contains(&up), "{made}");
    assert!(system.emit.duration.is_some_and(|seconds| (seconds - 3.0).abs() < 0.2), "{made}");
    assert!(matches!(system.force[..], [Force::Gravity { .. }]), "{made}");
    assert_eq!(rate.key, "system.emitter.emit.rate");
    assert_eq!((60.0 * rate.keys[1].time).round() as u64, second_key);
    assert!(made.contains(", 150], [") && made.contains(", 400]]"), "{made}");

    // The paused frame follows the last edit. Then forwards, and back.
    let shows_render = |window: &mut Window, frame: u64| {
        let mut render = program::command();
        let image = folder.beside(&format!("{frame}.png"));
        render.arg("render").arg(&path).args(["--size", SIZE, "--frame", &frame.to_string()]);
        program::expect(0, render.arg("-o").arg(&image));
        let wanted = emberglow::capture::Picture::load(image).unwrap();
        assert!(wanted.pixels().iter().filter(|pixel| pixel[0] > 100).count() > 100);
        window.press("Tab");
        window.shows(&format!("frame {frame} is shown"), |it| it.pixels == wanted.pixels());
        window.work("key Tab");
    };
    shows_render(&mut window, second_key);
    for times in [[2.0, 3.5], [3.5, 0.5]] {
        let frame = scrub(&window, times);
        shows_render(&mut window, frame);
    }

    window.work(&format!("key{}", " ctrl+z".repeat(5)));
    assert_eq!(Scene::parse(&save(&window, &path)).unwrap().system[0].emit.position, [0.0; 3]);
    window.press("ctrl+z");
    assert_eq!(save(&window, &path), empty);
    window.work(&format!("key{}", " ctrl+shift+z".repeat(6)));
    assert_eq!(save(&window, &path), made);
    window.close();
}

#[test]
fn unsaved_work_survives_a_kill_and_a_change_on_disk() {
    let disc = "[[system]] # the only one\nemit = { burst = 1, lifetime = 1e6 }\n\
                draw = { size = 0.25, color = '#ff0000', blend = 'alpha', intensity = 1 }\n";
    let (desktop, scene) = (Desktop::new(), SceneFile::new(&format!("{FLAT_VIEW}\n{disc}")));
    let (path, name) = (scene.path(), Some("scene.toml"));
    let (text, systems) =
        (fs::read_to_string(&path).unwrap(), |text: &str| Scene::parse(text).unwrap().system.len());
    let window = edit(&desktop, &scene, name);
    window.press("space ctrl+d");
    window.is_titled("(edited), frame");
    window.kill();
    assert_eq!(fs::read_to_string(&path).unwrap(), text);

    // Enter presses a dialog's main button: here Recover, and then Keep mine.
    let has_dialog = |picture: &Picture| picture.at(320, 2)[..3] != [22, 21, 28];
    let mut window = edit(&desktop, &scene, name);
    window.shows("recovery is offered", |it| has_dialog(it) && it.at(320, 2)[0] > 0);
    window.press("Return space");
    window.is_titled("(edited), frame");
    window.shows("the dialog closes", |picture| !has_dialog(picture));
    save_by_renaming(&path, &text.replace("#ff0000", "#0000ff"));
    window.shows("the editor asks", has_dialog);
    window.work("key Return");
    let saved = save(&window, &path);
    assert!(systems(&saved) == 2 && saved.starts_with(&text), "{saved}");
    window.kill();

    // What was saved is not offered again, so the keys reach the scene.
    let window = edit(&desktop, &scene, name);
    window.press("space Delete");
    assert_eq!(systems(&save(&window, &path)), 1);
    window.close();
}
