//! Live editing, the panel and the editor, through the real window.

mod editor;
mod live_editing;
mod panel;

use std::path::Path;

use emberglow::glam::Vec2;

use crate::engine::Picture;
use crate::window::desktop::Window;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A view 4 units high, in which colours are exact.
const FLAT_VIEW: &str = "camera = { position = [0, 0, 5], orthographic = 4 }
picture = { bloom = 0, tonemap = 'none' }";

/// The middle of the pixels of this colour.
fn middle_of(color: [u8; 3], picture: &Picture) -> Option<Vec2> {
    let found =
        picture.placed().filter(|(_, pixel)| (0..3).all(|i| pixel[i].abs_diff(color[i]) < 24));
    let places: Vec<_> = found.map(|([x, y], _)| Vec2::new(x as f32, y as f32) + 0.5).collect();
    (!places.is_empty()).then(|| places.iter().sum::<Vec2>() / places.len() as f32)
}

#[track_caller]
fn shows_disc(window: &mut Window, color: [u8; 3], place: [f32; 2]) -> Picture {
    window.shows(&format!("a disc of {color:?} is at {place:?}"), |picture| {
        middle_of(color, picture).is_some_and(|at| at.distance(place.into()) < 1.5)
    })
}

/// Saves as many editors do.
fn save_by_renaming(path: &Path, text: &str) {
    let draft = path.with_extension("swp");
    std::fs::write(&draft, text).unwrap();
    std::fs::rename(draft, path).unwrap();
}
