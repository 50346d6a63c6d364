//! Files and comparisons, on pictures made here. ffmpeg stands in for the programs that read them.

mod checks;
mod files;
mod spots;

use std::path::Path;

use emberglow::capture::Picture;

fn paint(size: [u32; 2], mut color: impl FnMut(u32, u32) -> [u8; 4]) -> Picture {
    let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y)));
    Picture::new(size, places.flat_map(|(x, y)| color(x, y)).collect()).unwrap()
}

/// The names in a folder, hidden ones included, in order.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

/// Every frame of a file as ffmpeg decodes it, in one of its pixel formats.
pub fn decode(path: &Path, pixel_format: &str) -> Vec<u8> {
    let mut command = std::process::Command::new("ffmpeg");
    if path.extension().is_some_and(|extension| extension == "webm") {
        // ffmpeg's own VP9 decoder drops alpha.
        command.args(["-c:v", "libvpx-vp9"]);
    }
    command.arg("-i").arg(path).args(["-pix_fmt", pixel_format]);
    let output = command.args("-vsync passthrough -f rawvideo -".split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
