//! All mip levels of a world's textures in one image, so that one kernel can draw any material; see
//! `shaders/particle/atlas.glsl`.

use std::rc::Rc;

use glam::{UVec2, Vec2, Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::Result;
use crate::cl::{self, Arg, Buffer, DeviceKind, Image, ImageFormat};
use crate::gl::draw::Uniform;
use crate::render::material::SheetTexture;

pub(in crate::render) struct Atlas {
    /// Each with its first row of `cells`, its frames and its levels.
    sheets: Vec<(Rc<SheetTexture>, Vec3)>,
    pub(super) cells: Buffer<Vec4>,
    texels: Texels,
    width: u32,
}

enum Texels {
    Image(Image),
    /// For a CPU, which filters a buffer faster, and for what is too large for an image.
    Buffer(Buffer<Vec4>),
}

impl Atlas {
    pub fn new(context: &cl::Context, textures: &[&Rc<SheetTexture>]) -> Result<Self> {
        let mips = Vec::from_iter(textures.iter().map(|it| it.sheet.mip_levels(it.grid)));
        let mut levels: Vec<(UVec2, &[f16])> = Vec::new();
        for (texture, mips) in textures.iter().zip(&mips) {
            levels.push((texture.sheet.size.into(), &texture.sheet.pixels));
            levels.extend(mips.iter().map(|mip| (mip.size.into(), &mip.pixels[..])));
        }
        let (corners, size) = pack(&Vec::from_iter(levels.iter().map(|(size, _)| *size)));

        let (mut sheets, mut cells, mut first) = (Vec::new(), Vec::new(), 0);
        for (&texture, mips) in textures.iter().zip(&mips) {
            let (grid, own) = (UVec2::from(texture.grid), first..first + mips.len() + 1);
            let numbers = [cells.len(), grid.element_product() as usize, own.len()];
            sheets.push((texture.clone(), numbers.map(|it| it as f32).into()));
            for frame in 0..grid.element_product() {
                let place = UVec2::new(frame % grid.x, frame / grid.x).as_vec2();
                let side = |level: usize| levels[level].0.as_vec2() / grid.as_vec2();
                cells.extend(
                    own.clone().map(|level| cell(corners[level].as_vec2(), place, side(level))),
                );
            }
            first = own.end;
        }

        // A bilinear sample of the last texel reads past it, with no weight.
        let mut texels = vec![f16::ZERO; 4 * (size.x as usize * (size.y as usize + 1) + 1)];
        for ((level, pixels), corner) in levels.into_iter().zip(corners) {
            for (y, row) in (corner.y as usize..).zip(pixels.chunks(4 * level.x as usize)) {
                texels[4 * (y * size.x as usize + corner.x as usize)..][..row.len()]
                    .copy_from_slice(row);
            }
        }
        let cells = Buffer::from_slice(context, cells.as_flattened())?;
        Ok(Self { sheets, cells, texels: Texels::new(context, size, &texels)?, width: size.x })
    }

    pub fn holds_only(&self, textures: &[&Rc<SheetTexture>]) -> bool {
        self.sheets
            .iter()
            .map(|(it, _)| Rc::as_ptr(it))
            .eq(textures.iter().map(|it| Rc::as_ptr(it)))
    }

    pub(super) fn is_image(&self) -> bool {
        matches!(self.texels, Texels::Image(_))
    }

    pub(super) fn texels(&self) -> &dyn Arg {
        match &self.texels {
            Texels::Image(image) => image,
            Texels::Buffer(buffer) => buffer,
        }
    }

    /// For a draw's texture and its layers.
    pub(super) fn uniforms(
        &self,
        textures: [Option<&SheetTexture>; 4],
    ) -> [(&'static str, Uniform); 5] {
        let [sheet, mask, noise, normals] = textures.map(|texture| {
            let found = self
                .sheets
                .iter()
                .find(|(it, _)| texture.is_some_and(|own| std::ptr::eq(&**it, own)));
            found.map_or(Vec3::ZERO, |(_, numbers)| *numbers).into()
        });
        let width = (self.width as i32).into();
        [
            ("atlas_sheet", sheet),
            ("atlas_mask", mask),
            ("atlas_noise", noise),
            ("atlas_normals", normals),
            ("atlas_width", width),
        ]
    }
}

impl Texels {
    fn new(context: &cl::Context, size: UVec2, texels: &[f16]) -> Result<Self> {
        let (device, [width, height]) = (context.device().info(), size.as_usizevec2().to_array());
        let fits = device
            .image_limits
            .as_ref()
            .is_some_and(|it| width <= it.max_2d[0] && height <= it.max_2d[1]);
        if fits && device.kind != DeviceKind::Cpu {
            let image = Image::new_2d(context, [width, height], ImageFormat::RGBA16F)?;
            context.queue().write_image(&image, image.whole(), &texels[..4 * width * height])?;
            return Ok(Self::Image(image));
        }
        let mut floats = vec![Vec4::ZERO; texels.len() / 4];
        texels.convert_to_f32_slice(bytemuck::cast_slice_mut(&mut floats));
        Buffer::from_slice(context, &floats).map(Self::Buffer)
    }
}

/// The frame at `place` in a level at `corner`: its own corner and size, and its least and most texel centre.
fn cell(corner: Vec2, place: Vec2, side: Vec2) -> [Vec4; 2] {
    let border = |place: Vec2| corner + (place * side + 0.501).floor();
    let pair = |a: Vec2, b: Vec2| a.extend(b.x).extend(b.y);
    [pair(corner + place * side, side), pair(border(place) + 0.5, border(place + 1.0) - 0.5)]
}

/// Packs rectangles on shelves, tallest first. Returns their corners, and the size of the whole.
fn pack(sizes: &[UVec2]) -> (Vec<UVec2>, UVec2) {
    let area: u64 = sizes.iter().map(|size| size.as_u64vec2().element_product()).sum();
    let width =
        sizes.iter().map(|size| size.x).fold((area + area / 8).isqrt().max(1) as u32, u32::max);
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|&index| std::cmp::Reverse(sizes[index].y));
    let (mut corners, mut next, mut height) = (vec![UVec2::ZERO; sizes.len()], UVec2::ZERO, 1);
    for index in order {
        if next.x + sizes[index].x > width {
            next = UVec2::new(0, height);
        }
        corners[index] = next;
        height = height.max(next.y + sizes[index].y);
        next.x += sizes[index].x;
    }
    (corners, UVec2::new(width, height))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_rectangles_lie_apart_and_within_the_whole() {
        let mut random = fastrand::Rng::with_seed(7);
        for count in 0..60 {
            let sizes = Vec::from_iter(
                (0..count).map(|_| UVec2::new(random.u32(1..90), random.u32(1..90))),
            );
            let (corners, whole) = pack(&sizes);
            for (index, (&corner, &size)) in corners.iter().zip(&sizes).enumerate() {
                assert!((corner + size).cmple(whole).all());
                let overlaps = |other: usize| {
                    corner.cmplt(corners[other] + sizes[other]).all()
                        && corners[other].cmplt(corner + size).all()
                };
                assert!(!(0..index).any(overlaps));
            }
        }
    }
}
