//! The panel's controls and keys. Places are pixels of a window of 800 by 500.

use std::fs;
use std::process::Command;

use emberglow::Scene;

use super::*;
use crate::engine::SceneFile;
use crate::program;
use crate::window::desktop::{Desktop, eventually};

const MIDDLE: [f32; 2] = [400.0, 250.0];
/// That of what the panel leaves free.
const VIEW_MIDDLE: [u32; 2] = [547, 250];
const EDIT_TAB: [u32; 2] = [216, 50];
const FIRST_CARD: [u32; 2] = [150, 100];
const SWATCH: [u32; 2] = [139, 228];
const GREEN_HUE: [u32; 2] = [186, 368];
const INTENSITY_SLIDER: [u32; 2] = [190, 253];
const SIZE_BOX: [u32; 2] = [240, 278];
const CURVE: [u32; 2] = [201, 321];

fn disc(more: &str) -> SceneFile {
    SceneFile::new(&format!(
        "{FLAT_VIEW}\n\n[[system]] # the only one\nemit.burst = 1\nemit.lifetime = 1e6\n{more}\n[system.draw]\n\
         # Small.\nsize = 0.25 # metres\ncolor = '#ff0000'\nblend = 'alpha'\nintensity = 1\n\
         alpha_over_life = [1, 1]\n"
    ))
}

fn open<'a>(desktop: &'a Desktop, scene: &SceneFile) -> Window<'a> {
    let mut command = desktop.program();
    command.arg("run").arg(scene.path()).args(["--size", "800x500"]);
    let mut window =
        desktop.open(command.current_dir(scene.beside("")).env("WINIT_X11_SCALE_FACTOR", "1"));
    shows_disc(&mut window, RED, MIDDLE);
    window
}

fn has_panel(picture: &Picture) -> bool {
    picture.at(4, 250) != [0, 0, 0, 255]
}

fn written(path: &Path) {
    eventually(&format!("{} is written", path.display()), || path.exists().then_some(()));
}

#[test]
fn the_panel_edits_the_running_scene_and_saves_only_what_changed() {
    let (desktop, scene) = (Desktop::new(), disc(""));
    let text = fs::read_to_string(scene.path()).unwrap();
    let mut window = open(&desktop, &scene);
    assert!(!has_panel(&window.screenshot()));
    window.work("windowfocus --sync % key space Tab");
    window.shows("the panel appears", has_panel);
    window.click(EDIT_TAB);
    window.click(SIZE_BOX);
    // While a number is typed, keys are not commands: this q does not quit.
    window.work("key q BackSpace 1 Return");
    let [middle_x, middle_y] = VIEW_MIDDLE;
    window.shows("the disc grows", |picture| picture.at(middle_x + 20, middle_y)[0] > 100);
    let [x, y] = INTENSITY_SLIDER;
    window.work(&format!("mousemove --window % {x} {y} mousedown 1"));
    window.work("mouseup 1");
    for place in [CURVE, SWATCH, GREEN_HUE] {
        window.click(place);
    }
    window.work("key Escape");
    window.shows("the disc turns green", |picture| picture.at(middle_x, middle_y)[1] == 255);
    assert_eq!(fs::read_to_string(scene.path()).unwrap(), text);

    // With unsaved changes, the first Q only warns.
    window.work("key q");
    window.press("ctrl+s");
    let saved = eventually("it is saved", || {
        fs::read_to_string(scene.path()).ok().filter(|now| *now != text)
    });
    let wanted = (text.replace("0.25 #", "[0.25, 1] #").replace("'#ff0000'", "\"#00ff00\""))
        .replace("intensity = 1", "intensity = 2.8")
        .replace("[1, 1]", "[[0, 1], [0.5, 0.5], [1, 1]]");
    assert_eq!(saved, wanted);
    // A drag in the panel leaves the camera alone.
    window.drag(3, [30, 30], [120, 30]);
    window.work("key Tab");
    assert!(!has_panel(&shows_disc(&mut window, GREEN, MIDDLE)));
    window.press("q");
    window.ends_with(0);
}

#[test]
fn the_pointer_pulls_pushes_and_emits_and_keys_step_and_capture() {
    let (desktop, scene) =
        (Desktop::new(), disc("capacity = 600\nforce = [{ type = 'drag', coefficient = 8 }]"));
    let mut window = open(&desktop, &scene);
    let x_of = |picture: &Picture| middle_of(RED, picture).unwrap().x;
    window.xdotool("windowfocus --sync % key 2 mousemove --window % 480 250 mousedown 1");
    window.shows("the disc comes", |picture| x_of(picture) > 420.0);
    window.xdotool("mouseup 1 key 3 mousemove --window % 540 250 mousedown 1");
    window.shows("the disc goes", |picture| x_of(picture) < 390.0);
    window.xdotool("mouseup 1 key 4 mousemove --window % 700 100 mousedown 1");
    window.shows("there are births at the pointer", |picture| picture.at(700, 100)[0] > 200);
    window.work("mouseup 1 key space r");
    let clean = shows_disc(&mut window, RED, MIDDLE);

    // Neither the panel nor the help is in a screenshot, and it overwrites nothing.
    fs::write(scene.beside("scene-1.png"), "mine").unwrap();
    window.press("Tab h");
    window.shows("the help hides the disc", |picture| middle_of(RED, picture).is_none());
    window.press("p Escape Tab");
    written(&scene.beside("scene-2.png"));
    let shot = emberglow::capture::Picture::load(scene.beside("scene-2.png")).unwrap();
    assert!(shot.pixels() == clean.pixels);
    assert_eq!(fs::read(scene.beside("scene-1.png")).unwrap(), b"mine");

    // Each step is a frame of the recording, and closing the window ends it.
    window.press("v");
    (0..3).for_each(|_| window.work("key period"));
    window.close();
    let mut probe = Command::new("ffprobe");
    probe.args("-v error -show_entries stream=width,nb_frames -of csv=p=0".split(' '));
    assert_eq!(program::expect(0, probe.arg(scene.beside("scene-1.mp4"))).stdout.trim(), "800,3");
}

#[test]
fn dropped_files_and_the_gallery_open_and_a_built_in_scene_is_saved_as_a_new_file() {
    let rows = "x,y,z,red,green,blue\n".to_owned() + &"100,50,7,0,255,0\n".repeat(4);
    let (desktop, scene) =
        (Desktop::new(), disc("").with("far.csv", rows).with("bad.ply", "ply\n?"));
    let blue = fs::read_to_string(scene.path()).unwrap().replace("#ff0000", "#0000ff");
    let scene = scene.with("blue.toml", blue);
    let mut window = open(&desktop, &scene);
    window.drop_file(&scene.beside("bad.ply"));
    window.is_titled("bad.ply");
    window.shows("the mistake is shown", |picture| middle_of([255, 104, 104], picture).is_some());
    shows_disc(&mut window, RED, MIDDLE);
    window.drop_file(&scene.beside("far.csv"));
    window.shows("the table is framed", |picture| {
        picture.middle()[1] > 150 && picture.middle()[0] < 150
    });
    window.drop_file(&scene.beside("blue.toml"));
    shows_disc(&mut window, BLUE, MIDDLE);

    let (name, description) = Scene::built_ins().next().unwrap();
    fs::write(scene.beside(&format!("{name}.toml")), "mine").unwrap();
    window.work("windowfocus --sync % key space Tab");
    window.shows("the panel appears", has_panel);
    window.click(FIRST_CARD);
    window.is_titled(name);
    window.shows("the disc is gone", |picture| middle_of(BLUE, picture).is_none());
    window.press("ctrl+s");
    let copy = scene.beside(&format!("{name}-2.toml"));
    written(&copy);
    assert!(fs::read_to_string(&copy).unwrap().starts_with(&format!("# {description}")));
    assert_eq!(fs::read(scene.beside(&format!("{name}.toml"))).unwrap(), b"mine");
    window.close();
}
