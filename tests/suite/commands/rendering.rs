//! `emberglow render`

use emberglow::capture::Picture;

use super::Project;
use crate::capture::decode;

impl Project {
    #[track_caller]
    fn render(&self, options: &str) {
        self.expect(0, &format!("render sparks.toml --size 96x54 {options}"));
    }

    #[track_caller]
    fn picture(&self, options: &str) -> Picture {
        self.render(&format!("-o a.png {options}"));
        Picture::load(self.path("a.png")).unwrap()
    }
}

#[test]
fn a_frame_is_the_same_file_alone_and_in_any_range() {
    let project = Project::new();
    // A camera that frames the particles by itself, and turns, is the likeliest to keep state.
    let automatic =
        super::SPARKS.replace("position = [0, 1, 8]\ntarget = [0, 1, 0]", "turntable = 3");
    for (scene, extension) in [(super::SPARKS, "png"), (&automatic, "exr")] {
        project.write("sparks.toml", scene);
        project.render(&format!("-o alone.{extension} --frame 12"));
        project.render(&format!("-o all/%02d.{extension} --frames 0..14"));
        project.render(&format!("-o some/%d.{extension} --frames 9..16 --every 3 --route copy"));
        let [alone, all, some, next] = ["alone", "all/12", "some/12", "all/13"]
            .map(|name| project.read(&format!("{name}.{extension}")));
        assert!(alone == all && alone == some && alone != next, "{extension}");
    }
    assert_eq!(project.names("all").len(), 2 * 14);
    assert_eq!(project.names("some"), ["12.exr", "12.png", "15.exr", "15.png", "9.exr", "9.png"]);
}

#[test]
fn the_default_is_a_720p_picture_two_seconds_in() {
    let project = Project::new();
    assert_eq!(project.picture(""), project.picture("--frame 120"));
    assert_eq!(project.picture("--set dt=0.05"), project.picture("--set dt=0.05 --frame 40"));
    project.expect(0, "render sparks.toml -o a.png --frame 0");
    assert_eq!(Picture::load(project.path("a.png")).unwrap().size(), [1280, 720]);
}

#[test]
fn a_flipbook_holds_the_frames_that_render_alone() {
    let project = Project::new();
    let sheet = project.picture("--flipbook 1x3 --frames 0..30");
    assert_eq!(sheet.size(), [96, 3 * 54]);
    assert!(sheet.pixels()[2 * 96 * 54..] == *project.picture("--frame 20").pixels());
}

#[test]
fn an_animation_is_one_turn_by_default_whatever_its_name() {
    let project = Project::new();
    for (name, frames) in [("-a.gif", 15), ("-a.mp4", 30), ("-a.webm", 30)] {
        project.render(&format!("-o {name} --turntable 0.5"));
        assert_eq!(decode(&project.path(name), "gray").len(), frames * 96 * 54, "{name}");
    }
    assert_ne!(project.picture("--frame 9 --turntable 0.5"), project.picture("--frame 9"));
}

#[test]
fn supersampling_changes_the_detail_and_not_the_light() {
    let project = Project::new();
    let light = |samples: u32| {
        project.render(&format!("-o a.exr --frame 40 --supersample {samples}"));
        let planes = decode(&project.path("a.exr"), "gbrpf32le");
        Vec::from_iter(planes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)))
    };
    let (plain, fine) = (light(1), light(3));
    assert!(plain.len() == fine.len() && plain != fine);
    let ratio = fine.iter().sum::<f32>() / plain.iter().sum::<f32>();
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
}

#[test]
fn a_transparent_picture_over_black_is_the_opaque_one() {
    let project = Project::new();
    let (opaque, clear) =
        (project.picture("--frame 40"), project.picture("--frame 40 --transparent"));
    assert!(opaque.pixels().iter().all(|pixel| pixel[3] == 255));
    assert!(clear.pixels()[0][3] < 16);
    for (wanted, got) in opaque.pixels().iter().zip(clear.pixels()) {
        for channel in 0..3 {
            let shown = u32::from(got[channel]) * u32::from(got[3]) / 255;
            assert!(shown.abs_diff(wanted[channel].into()) <= 2, "{got:?} for {wanted:?}");
        }
    }

    project.render("-o opaque.exr --frame 40");
    project.render("-o clear.exr --frame 40 --transparent");
    let [opaque, clear] =
        ["opaque.exr", "clear.exr"].map(|name| decode(&project.path(name), "gbrapf32le"));
    let colors = opaque.len() / 4 * 3;
    assert!(opaque[..colors] == clear[..colors] && opaque[colors..] != clear[colors..]);
}

#[test]
fn a_percent_sign_in_a_name_is_text_in_every_output() {
    let project = Project::new();
    project.render("-o 5%d/50%done.png --frame 3");
    project.render("-o 5%d/50%done-%d.exr --frames 0..2");
    project.render("-o 5%d/%d.png --flipbook 2x1 --frames 0..2");
    for extension in ["gif", "mp4", "webm"] {
        project.render(&format!("-o 5%d/%d.{extension} --frames 0..2"));
    }
    project.expect(0, "export sparks.toml -o 5%d/%d.csv");
    let expected = "%d.csv %d.gif %d.mp4 %d.png %d.webm 50%done-0.exr 50%done-1.exr 50%done.png";
    assert_eq!(project.names("5%d").join(" "), expected);
    let refused = project.expect(2, "render sparks.toml -o 50%done.png --frames 0..2");
    assert!(refused.stderr.contains("number them with %04d"));
}
