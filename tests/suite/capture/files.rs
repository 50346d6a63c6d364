//! What a recorder writes, and what it leaves when it fails.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use emberglow::Result;
use emberglow::capture::{Options, Picture, Recorder};
use half::f16;
use tempfile::tempdir;

use super::{decode, names_in, paint};
use crate::program;

fn options(frames: Range<u64>, size: [u32; 2]) -> Options {
    let mut options = Options::default();
    (options.frames, options.size) = (frames, size);
    options
}

fn record(path: &Path, options: &Options, draw: impl Fn(u64) -> Picture) -> Result<()> {
    let mut recorder = Recorder::create(path, options)?;
    for frame in recorder.frames() {
        recorder.add(draw(frame).pixels().concat())?;
    }
    recorder.finish()
}

fn noise(size: [u32; 2], seed: u64) -> Picture {
    let mut random = fastrand::Rng::with_seed(seed);
    paint(size, |_, _| random.u32(..).to_le_bytes())
}

fn probe(path: &Path, entries: &str) -> String {
    let mut command = Command::new("ffprobe");
    command.args(["-of", "default=nw=1", "-show_entries", entries]).arg(path);
    program::expect(0, &mut command).stdout
}

#[test]
fn a_sequence_is_numbered_by_frame_and_lossless() {
    let (folder, size) = (tempdir().unwrap(), [33, 17]);
    let mut options = options(7..15, size);
    (options.every, options.transparent) = (3, true);
    let out = folder.path().join("a b");
    record(&out.join("f%03d.PNG"), &options, |frame| noise(size, frame)).unwrap();
    assert_eq!(names_in(&out), ["f007.PNG", "f010.PNG", "f013.PNG"]);
    assert_eq!(Picture::load(out.join("f010.PNG")).unwrap(), noise(size, 10));
    assert_eq!(decode(&out.join("f013.PNG"), "rgba"), noise(size, 13).pixels().concat());
}

#[test]
fn references_load_whatever_an_optimiser_made_of_them() {
    let folder = tempdir().unwrap();
    let [source, converted] = ["a.png", "b.png"].map(|name| folder.path().join(name));
    let picture = paint([9, 5], |x, y| if (x + y) % 3 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    picture.save(&source).unwrap();
    let palette = "split[a][b];[a]palettegen[p];[b][p]paletteuse";
    for filter in ["format=gray", "format=ya8", "format=gray,format=gray16be", palette] {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-y", "-i"]).arg(&source).args(["-vf", filter]).arg(&converted);
        program::expect(0, &mut ffmpeg);
        assert_eq!(Picture::load(&converted).unwrap(), picture, "{filter}");
    }
}

#[test]
fn openexr_keeps_light_above_one_and_light_with_no_alpha() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("hdr.exr");
    let pixel = |place: usize| [place as f32 * 16.0, 0.25, 1.0 / 1024.0, (place % 2) as f32];
    let halves = (0..5 * 19).flat_map(pixel).flat_map(|value| f16::from_f32(value).to_ne_bytes());
    let mut recorder = Recorder::create(&path, &options(0..1, [5, 19])).unwrap();
    recorder.add(halves.collect()).unwrap();
    recorder.finish().unwrap();

    let planes = decode(&path, "gbrapf32le");
    let read: Vec<_> =
        planes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let wanted = [1, 2, 0, 3].map(|channel| Vec::from_iter((0..95).map(|at| pixel(at)[channel])));
    assert_eq!(read, wanted.concat());
}

#[test]
fn a_flipbook_spreads_its_cells_over_the_range_in_reading_order() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("sheet.png");
    let mut options = options(10..22, [5, 3]);
    options.flipbook = Some([3, 2]);
    let cell = |frame, x, y| [frame as u8, x as u8, y as u8, 255];
    record(&path, &options, |frame| paint([5, 3], |x, y| cell(frame, x, y))).unwrap();
    let sheet = paint([15, 6], |x, y| cell(u64::from(10 + 2 * (y / 3 * 3 + x / 5)), x % 5, y % 3));
    assert_eq!(Picture::load(&path).unwrap(), sheet);
}

#[test]
fn a_gif_plays_at_true_speed_with_no_delay_that_browsers_stretch() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("loop.gif");
    for (rate, kept) in [(60, 30), (50, 50), (24, 24), (100, 50), (144, 48)] {
        let mut options = options(0..rate, [4, 4]);
        options.frame_time = 1.0 / rate as f64;
        record(&path, &options, |frame| paint([4, 4], |_, _| [frame as u8, 0, 0, 255])).unwrap();
        let decoder = gif::DecodeOptions::new().read_info(fs::File::open(&path).unwrap()).unwrap();
        assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
        let delays: Vec<_> = decoder.into_iter().map(|frame| frame.unwrap().delay).collect();
        assert_eq!((delays.len(), delays.iter().sum::<u16>()), (kept, 100), "{rate} a second");
        assert!(delays.iter().all(|&delay| delay >= 2));
        let reds: Vec<_> = decode(&path, "rgba").into_iter().step_by(64).collect();
        assert_eq!(reds, Vec::from_iter((0..rate as u8).step_by(rate as usize / kept)));
    }
}

#[test]
fn a_gif_keeps_glows_smooth_and_the_background_clean() {
    const BACKGROUND: [u8; 4] = [5, 6, 17, 255];
    let glows = paint([128, 64], |x, y| {
        let glow = |centre: f32| (1.0 - (x as f32 - centre).hypot(y as f32 - 32.0) / 30.0).max(0.0);
        let (warm, cold) = (glow(48.0) * 250.0, glow(76.0) * 230.0);
        let light = [warm, warm * 0.4 + cold * 0.6, cold, 0.0];
        std::array::from_fn(|channel| BACKGROUND[channel] + light[channel] as u8)
    });
    let folder = tempdir().unwrap();
    let path = folder.path().join("glow.gif");
    record(&path, &options(0..1, [128, 64]), |_| glows.clone()).unwrap();
    let read = Picture::new([128, 64], decode(&path, "rgba")).unwrap();

    let mut errors = [[0; 3]; 32 * 16];
    for (place, (wanted, got)) in glows.pixels().iter().zip(read.pixels()).enumerate() {
        assert!(*wanted != BACKGROUND || *got == BACKGROUND);
        for (channel, error) in errors[place / 512 * 32 + place % 128 / 4].iter_mut().enumerate() {
            *error += i32::from(got[channel]) - i32::from(wanted[channel]);
        }
    }
    // What the eye sees is the mean of a few pixels.
    let worst = errors.as_flattened().iter().map(|sum| sum.abs()).max().unwrap();
    assert!(worst <= 4 * 16, "a 4x4 square is off by {} levels", worst / 16);
}

#[test]
fn video_keeps_colours_frames_and_rate_at_an_odd_size() {
    const COLOR: [u8; 4] = [255, 96, 16, 255];
    let folder = tempdir().unwrap();
    for name in ["-dash: 100%d.mp4", "-dash.webm"] {
        let path = folder.path().join("c:-x").join(name);
        let mut options = options(0..12, [33, 17]);
        options.frame_time = f64::from(1.0f32 / 60.0);
        record(&path, &options, |_| paint([33, 17], |_, _| COLOR)).unwrap();
        assert_eq!(
            probe(
                &path,
                "stream=color_range,color_space,color_transfer,color_primaries,r_frame_rate"
            ),
            "color_range=tv\ncolor_space=bt709\ncolor_transfer=iec61966-2-1\n\
             color_primaries=bt709\nr_frame_rate=60/1\n"
        );
        let pixels = decode(&path, "rgba");
        assert_eq!(pixels.len(), 12 * 34 * 18 * 4);
        let error = pixels.iter().zip(COLOR.iter().cycle()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(error <= Some(4), "{name} is off by {error:?}");
    }
}

#[test]
fn webm_keeps_alpha() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("clear.webm");
    let mut options = options(0..3, [32, 16]);
    options.transparent = true;
    let ramp = paint([32, 16], |x, _| [200, 100, 50, x as u8 * 8]);
    record(&path, &options, |_| ramp.clone()).unwrap();
    let pixels = decode(&path, "rgba");
    assert_eq!(pixels.len(), 3 * 32 * 16 * 4);
    for (got, wanted) in pixels.chunks(4).zip(ramp.pixels()) {
        assert!(got[3].abs_diff(wanted[3]) <= 6, "{got:?} for {wanted:?}");
    }
}

#[test]
fn an_abandoned_recording_leaves_only_whole_files() {
    let folder = tempdir().unwrap();
    for name in ["%d.png", "a.gif", "a.mp4", "a.webm", "sheet.png"] {
        let path = folder.path().join(name);
        fs::write(&path, "earlier").unwrap();
        let mut options = options(0..9, [16, 16]);
        options.flipbook = (name == "sheet.png").then_some([3, 3]);
        let mut recorder = Recorder::create(&path, &options).unwrap();
        (0..2).for_each(|frame| recorder.add(noise([16, 16], frame).pixels().concat()).unwrap());
        assert!(recorder.finish().unwrap_err().to_string().contains("2 of"));
        assert_eq!(fs::read(&path).unwrap(), b"earlier");
        fs::remove_file(path).unwrap();
    }
    assert_eq!(names_in(folder.path()), ["0.png", "1.png"]);
    assert_eq!(Picture::load(folder.path().join("1.png")).unwrap().size(), [16, 16]);
}

#[test]
fn a_frame_that_cannot_be_written_is_reported_even_if_it_is_the_last() {
    for blocked in ["1.png", "39.png"] {
        let folder = tempdir().unwrap();
        fs::create_dir(folder.path().join(blocked)).unwrap();
        let result = record(&folder.path().join("%d.png"), &options(0..40, [8, 8]), |frame| {
            noise([8, 8], frame)
        });
        assert!(result.unwrap_err().to_string().contains(blocked));
        assert!(names_in(folder.path()).iter().all(|name| name.ends_with(".png")));
    }
}

#[test]
#[cfg(unix)]
fn an_encoder_that_is_missing_or_dies_loses_nothing() {
    let (tools, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let path = folder.path().join("a.mp4");
    fs::write(&path, "earlier").unwrap();
    for (name, script, message) in [
        ("absent", "", "apt install ffmpeg"),
        ("early", "echo 'Unknown encoder' >&2; exit 1", "Unknown encoder"),
        ("killed", "head -c 100000 >/dev/null; kill -9 $$", "SIGKILL"),
        ("quits", "exit 0", "before the last frame"),
        ("late", "cat >/dev/null; echo '[error] No space left' >&2", "No space left"),
    ] {
        let mut options = options(0..20, [128, 128]);
        options.ffmpeg = tools.path().join(name);
        if !script.is_empty() {
            // A file that this process wrote could still be open in another test's child.
            let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
            program::expect(
                0,
                Command::new("sh").args(["-c", write]).arg(&options.ffmpeg).arg(script),
            );
        }
        let error = record(&path, &options, |frame| noise([128, 128], frame)).unwrap_err();
        assert!(error.to_string().contains(message), "{name}: {error}");
        assert_eq!(fs::read(&path).unwrap(), b"earlier");
        assert_eq!(names_in(folder.path()), ["a.mp4"]);
    }
}

#[test]
fn impossible_recordings_are_refused_at_once() {
    type Change = fn(&mut Options);
    let cases: [(&str, Change, &str); 10] = [
        ("a.jpg", |_| {}, ".png, .exr, .gif"),
        ("a.png", |options| options.frames = 0..2, "%04d"),
        ("a.png", |options| options.frames = 5..5, "holds no frame"),
        ("a.png", |options| options.size = [0, 4], "0x4"),
        ("a.png", |options| options.every = 0, "1 or more"),
        ("a.png", |options| options.flipbook = Some([u32::MAX, 1]), "16384"),
        ("a.png/", |_| {}, "directory"),
        ("a.gif", |options| options.frame_time = f64::NAN, "NaN seconds"),
        ("a.gif", |options| options.flipbook = Some([2, 2]), "one image"),
        ("a.mp4", |options| options.transparent = true, ".webm"),
    ];
    let folder = tempdir().unwrap();
    for (name, change, message) in cases {
        let mut options = Options::default();
        change(&mut options);
        let error = Recorder::create(folder.path().join(name), &options).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert_eq!(error.exit_status(), 2);
    }
    assert!(names_in(folder.path()).is_empty());
}
