//! Small images of textures and meshes, made on another thread.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use egui::{Color32, ColorImage, Rect, Rgba, TextureHandle, TextureOptions, Ui};
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::theme::{self, WELL};
use crate::files::{Mesh, SpriteSheet};
use crate::scene::{Draw, Mode, System};
use crate::{Result, Scene};

const SIDE: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Texture,
    Mesh,
}

type Key = (Kind, PathBuf);

#[derive(Default)]
pub(super) struct Previews {
    /// The image of each file, or why it has none.
    made: HashMap<Key, Result<TextureHandle, String>>,
    making: Option<(Key, JoinHandle<Result<ColorImage>>)>,
}

impl Previews {
    /// Paints the file, or the `builtin:` name, once it is ready. Returns why it cannot be read.
    pub fn paint(&mut self, ui: &Ui, rect: Rect, kind: Kind, path: &Path) -> Option<&str> {
        if let Some((key, thread)) = self.making.take_if(|(_, thread)| thread.is_finished()) {
            let image = thread.join().map_err(|_| "it cannot be shown".to_owned());
            let image = image.and_then(|image| image.map_err(|error| error.to_string()));
            let load = |image| ui.ctx().load_texture("preview", image, TextureOptions::LINEAR);
            self.made.insert(key, image.map(load));
        }
        ui.painter().rect_filled(rect, 4, WELL);
        let key = (kind, path.to_owned());
        match self.made.get(&key) {
            Some(Ok(texture)) => theme::image(ui, rect.shrink(2.0), texture),
            Some(Err(message)) => return Some(message),
            None => {
                ui.ctx().request_repaint_after(Duration::from_millis(60));
                if self.making.is_none() {
                    let (path, thread) = (key.1.clone(), std::thread::Builder::new());
                    self.making =
                        thread.spawn(move || image_of(kind, path)).ok().map(|it| (key, it));
                }
            }
        }
        None
    }
}

/// It is read as a scene would read it.
pub(super) fn image_of(kind: Kind, path: PathBuf) -> Result<ColorImage> {
    let draw = match kind {
        Kind::Texture => Draw { texture: Some(path), ..Draw::default() },
        Kind::Mesh => Draw { mode: Mode::Mesh, mesh: Some(path), ..Draw::default() },
    };
    let mut scene = Scene::default();
    scene.system.push(System { draw, ..System::default() });
    let material = scene.load_assets()?[0].material.clone();
    let pixels = match (&material.texture, &material.mesh) {
        (Some(sheet), _) => first_frame(sheet),
        (_, Some(mesh)) => shaded(mesh),
        _ => vec![Color32::TRANSPARENT; SIDE * SIDE],
    };
    Ok(ColorImage::new([SIDE; 2], pixels))
}

fn first_frame(sheet: &SpriteSheet) -> Vec<Color32> {
    let frame = Vec2::from([0, 1].map(|axis| (sheet.size[axis] / sheet.grid[axis]) as f32));
    let texel = |at: Vec2| {
        let at = (at / SIDE as f32 - 0.5) * frame.max_element() + frame / 2.0;
        if at.min_element() < 0.0 || (frame - at).min_element() <= 0.0 {
            return Vec4::ZERO;
        }
        let first = 4 * (at.y as usize * sheet.size[0] as usize + at.x as usize);
        Vec4::from([0, 1, 2, 3].map(|part| sheet.pixels[first + part].to_f32()))
    };
    let pixel = |index: usize| {
        let corner = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32);
        let samples = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
        let mean = samples.map(|at| texel(corner + Vec2::from(at))).iter().sum::<Vec4>() / 4.0;
        Rgba::from_rgba_premultiplied(mean.x, mean.y, mean.z, mean.w).into()
    };
    (0..SIDE * SIDE).map(pixel).collect()
}

/// Flat shading through a depth buffer, of a mesh that is centred and 1 long.
fn shaded(mesh: &Mesh) -> Vec<Color32> {
    let turn = Mat3::from_rotation_x(0.5) * Mat3::from_rotation_y(0.6);
    let radius = mesh.positions.iter().map(|it| it.length()).fold(1e-9, f32::max);
    let to_image = |index: u32| {
        let point = turn * mesh.positions[index as usize] / radius * Vec3::new(0.48, -0.48, 0.48);
        (point + 0.5) * SIDE as f32
    };
    let mut pixels = vec![(f32::NEG_INFINITY, Color32::TRANSPARENT); SIDE * SIDE];
    for [a, b, c] in mesh.triangles.iter().map(|corners| corners.map(to_image)) {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let lit = (normal * normal.z.signum()).dot(Vec3::new(-0.4, -0.6, 0.7)).max(0.0);
        let color = Rgba::from_gray(0.05 + 0.65 * lit).into();
        let (low, high) = (a.min(b).min(c).as_uvec3(), a.max(b).max(c).as_uvec3());
        let area = (b - a).xy().perp_dot((c - a).xy());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let at = Vec2::new(x as f32, y as f32) + 0.5;
            let weight = |from: Vec3, to: Vec3| (from.xy() - at).perp_dot(to.xy() - at) / area;
            let weights = Vec3::new(weight(b, c), weight(c, a), weight(a, b));
            let depth = weights.dot(Vec3::new(a.z, b.z, c.z));
            if let Some(pixel) = pixels.get_mut(y as usize * SIDE + x as usize)
                && weights.min_element() >= 0.0
                && depth > pixel.0
            {
                *pixel = (depth, color);
            }
        }
    }
    pixels.into_iter().map(|(_, color)| color).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ball_and_a_ring_look_like_themselves() {
        let ball = image_of(Kind::Mesh, "builtin:sphere".into()).unwrap();
        let covered = ball.pixels().iter().filter(|pixel| pixel.is_opaque()).count() as f32;
        assert!(
            (covered / (std::f32::consts::PI * (0.48 * SIDE as f32).powi(2)) - 1.0).abs() < 0.05
        );
        let ring = image_of(Kind::Texture, "builtin:ring".into()).unwrap();
        let middle_row = &ring.pixels()[SIDE * SIDE / 2..][..SIDE];
        assert!(middle_row[SIDE / 2].a() < 30 && middle_row.iter().any(|pixel| pixel.a() > 150));
        assert!(image_of(Kind::Mesh, "missing.obj".into()).is_err());
    }
}
