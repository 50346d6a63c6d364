//! Small images of the built-in scenes and effects, which `scripts/thumbnails` renders.
//!
//! Drawing them here would compile every kernel there is.

use std::collections::HashMap;

use egui::{ColorImage, Rect, TextureHandle, TextureOptions, Ui};

use super::theme::{self, WELL};

macro_rules! thumbnails {
    ($($name:literal)+) => {
        &[$(($name, include_bytes!(concat!("../../../assets/thumbnails/", $name, ".jpg")))),+]
    };
}

/// Each is 192 by 108 pixels.
const FILES: &[(&str, &[u8])] = thumbnails!(
    "campfire" "collision" "dam" "dissolve" "explosion" "fireworks" "fountain" "galaxy"
    "blossom" "runner" "murmuration" "plume" "portal" "rain" "snow" "tap"
    "blast" "ground_rune" "healing_aura" "impact" "laser" "level_up" "lightning" "magic_missile"
    "muzzle_flash" "pickup" "shield" "shockwave" "sword_slash" "teleport" "thruster" "toon_smoke"
    "tornado"
);

#[derive(Default)]
pub(super) struct Thumbnails(HashMap<&'static str, Option<TextureHandle>>);

impl Thumbnails {
    /// A scene that has none gets a dark card.
    pub fn paint(&mut self, ui: &Ui, rect: Rect, name: &'static str) {
        if !ui.is_rect_visible(rect) {
            return;
        }
        let load = |image| ui.ctx().load_texture(name, image, TextureOptions::LINEAR);
        match self.0.entry(name).or_insert_with(|| image_of(name).map(load)) {
            Some(texture) => theme::image(ui, rect, texture),
            None => drop(ui.painter().rect_filled(rect, 4, WELL)),
        }
    }
}

fn image_of(name: &str) -> Option<ColorImage> {
    let (_, bytes) = FILES.iter().find(|(known, _)| *known == name)?;
    let bitmap = crate::files::decode_image(name.as_ref(), bytes).ok()?;
    let size = bitmap.size.map(|side| side as usize);
    Some(ColorImage::from_rgba_unmultiplied(size, bitmap.pixels.as_flattened()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_is_of_a_built_in_scene_and_has_the_cards_shape() {
        for (name, _) in FILES {
            crate::Scene::built_in(name).unwrap();
            assert_eq!(image_of(name).unwrap().resolution(), [192, 108], "{name}");
        }
    }
}
