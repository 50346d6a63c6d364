//! The views of the shadow map, and the opacity volume; see `kernels/render/lighting/shadows.cl`.
//!
//! The map has the sun's two cascades side by side, and above them six faces for each light that casts shadows. One raster
//! pass draws them all.

use glam::{DVec2, IVec3, Mat4, UVec2, Vec3, Vec4};

use super::VOLUMES;
use super::constants::{LightGroup, Lighting, reach};
use super::lights::LightList;
use crate::Result;
use crate::cl::Buffer;
use crate::compute::ScratchBuffer;
use crate::render::backend::Backend;
use crate::render::lighting::rgb;
use crate::render::raster::Framebuffer;
use crate::render::sprites::Sprites;
use crate::render::textures::get_or_make;
use crate::render::view::{View, Viewpoint};

/// A face sees a little past its sixth, for the filter.
pub(super) const CUBE_ZOOM: f32 = 0.9;
/// The share of the reach that the first cascade covers.
const FIRST_CASCADE: f32 = 0.3;
/// Things cast shadows from this many of a cascade's radii towards the sun.
const CASTER_REACH: f32 = 8.0;
const TEXELS_PER_OPACITY_CELL: u32 = 8;
const OPACITY_SLICES: i32 = 64;
/// The places at which all the sprites of a system add their opacity, and at which one does.
const OPACITY_SAMPLES: usize = 1 << 21;
const MOST_SAMPLES_PER_SPRITE: usize = 1 << 12;

/// Sprites that let some of the sun through.
pub(in crate::render) struct Translucent<'a> {
    pub sprites: Sprites<'a>,
    /// The share of the square around each that it covers.
    pub coverage: f32,
    /// For a liquid, a particle's optical depth times its area, over the cube of its size.
    pub per_volume: f32,
}

/// The opacity volume while it is being filled.
#[derive(Clone, Copy)]
pub(in crate::render) struct OpacityVolume<'a> {
    pub size: IVec3,
    pub to_world: Mat4,
    pub units: &'a Buffer<u32>,
}

/// One square of the shadow map.
pub(in crate::render) struct ShadowView {
    pub view: View,
    /// Its corner and its size.
    pub viewport: [UVec2; 2],
}

#[derive(Default)]
pub(in crate::render) struct Shadows {
    pub map: Option<Framebuffer>,
    pub(super) opacity: ScratchBuffer<f32>,
    opacity_units: ScratchBuffer<u32>,
    /// Those of its fields that are about shadows, or zero with none.
    values: Lighting,
}

impl Shadows {
    pub fn turn_off(&mut self) {
        *self = Self::default();
    }

    /// Fits the cascades to the camera of `view`, and clears the map. Returns its size and its views.
    pub fn plan(
        &mut self,
        backend: &Backend,
        view: &View,
        lights: &LightList,
        has_translucent: bool,
    ) -> Result<(UVec2, Vec<ShadowView>)> {
        let side = match view.size()[1] / view.spacing() {
            ..=120 => 512,
            121..=600 => 1024,
            601.. => 2048,
        };
        let (width, face_side, has_sun) =
            (2 * side, (side / 4).max(256), rgb(view.light.color) != Vec3::ZERO);
        self.values = Lighting {
            cascade_side: side as i32,
            face_side: face_side as i32,
            map_width: width as i32,
            ..Lighting::default()
        };
        let mut views = Vec::new();
        for (index, share) in [FIRST_CASCADE, 1.0].into_iter().enumerate() {
            let viewpoint = self.fit_cascade(index, view, bounding_sphere(view, share), side);
            let viewport = [UVec2::X * index as u32 * side, UVec2::splat(side)];
            views.extend(has_sun.then(|| ShadowView { view: view.seen_from(viewpoint), viewport }));
        }
        if has_translucent && has_sun {
            let across = (side / TEXELS_PER_OPACITY_CELL) as i32;
            self.values.opacity_size = IVec3::new(across, across, OPACITY_SLICES);
        }
        let mut height = side;
        for group in lights.groups.iter().filter(|group| group.shadow >= 0) {
            for face in 0..6 {
                let (number, across) = (6 * group.shadow as u32 + face, width / face_side);
                let corner =
                    UVec2::new(number % across * face_side, side + number / across * face_side);
                height = height.max(corner.y + face_side);
                views.push(ShadowView {
                    view: view.seen_from(cube_face(group, face, face_side)),
                    viewport: [corner, UVec2::splat(face_side)],
                });
            }
        }
        let pixels = width as usize * height as usize;
        self.map.take_if(|map| map.depths.len() < pixels);
        get_or_make(&mut self.map, || Framebuffer::of_depths(backend.cl(), pixels))?
            .clear(backend, false)?;
        Ok((UVec2::new(width, height), views))
    }

    fn fit_cascade(
        &mut self,
        index: usize,
        view: &View,
        (centre, radius): (Vec3, f32),
        side: u32,
    ) -> Viewpoint {
        let back = view.towards_light;
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        let (up, texel, range) =
            (back.cross(right), 2.0 * radius / side as f32, (CASTER_REACH + 1.0) * radius);
        // It moves by whole cells of the opacity volume, so that shadows do not crawl with the camera.
        let [across, deep] =
            [texel * TEXELS_PER_OPACITY_CELL as f32, 2.0 * radius / OPACITY_SLICES as f32];
        let snapped = |(axis, cell): (Vec3, f32)| axis * (centre.dot(axis) / cell).round() * cell;
        let centre: Vec3 = [(right, across), (up, across), (back, deep)].map(snapped).iter().sum();
        let projection = Mat4::from_cols(
            Vec4::X / radius,
            Vec4::Y / radius,
            Vec4::NEG_Z * 2.0 / range,
            Vec4::W - Vec4::Z,
        );
        let viewpoint = Viewpoint::square(
            centre + back * CASTER_REACH * radius,
            [right, up, back],
            projection,
            side,
        );

        let half = Vec3::new(side as f32, side as f32, 1.0) / 2.0;
        let to_texels =
            Mat4::from_translation(half) * Mat4::from_scale(half) * viewpoint.constants.to_clip;
        let values = &mut self.values;
        values.to_cascades[4 * index..][..4]
            .copy_from_slice(&[0, 1, 2, 3].map(|column| to_texels.col(column)));
        (values.cascade_texels[index], values.cascade_ranges[index]) = (texel, range);
        if index == 0 {
            values.opacity_scale = Vec3::new(across, across, deep).recip();
            let to_cells = Mat4::from_scale(Vec3::new(texel, texel, range) * values.opacity_scale);
            values.to_opacity =
                Mat4::from_translation(Vec3::NEG_Z * (CASTER_REACH - 1.0) * radius / deep)
                    * to_cells
                    * to_texels;
        }
        viewpoint
    }

    pub(super) fn describe(&self, values: &mut Lighting) {
        let Lighting {
            to_cascades, cascade_texels, cascade_ranges, cascade_side, face_side, ..
        } = self.values;
        let Lighting { map_width, to_opacity, opacity_scale, opacity_size, .. } = self.values;
        *values = Lighting {
            to_cascades,
            cascade_texels,
            cascade_ranges,
            cascade_side,
            face_side,
            map_width,
            to_opacity,
            opacity_scale,
            opacity_size,
            ..*values
        };
    }

    pub(super) fn cast_translucent(
        &mut self,
        backend: &Backend,
        constants: &Buffer<Lighting>,
        casters: &[Translucent],
        add_more: impl FnOnce(OpacityVolume) -> Result<()>,
    ) -> Result<()> {
        let (context, size) = (backend.cl(), self.values.opacity_size.as_uvec3());
        let len = size.element_product() as usize;
        if len == 0 {
            return Ok(());
        }
        let units = self.opacity_units.reserve(context, len, len)?;
        units.clear()?;
        for Translucent { sprites, coverage, per_volume } in casters {
            let samples = (OPACITY_SAMPLES / sprites.count.max(1))
                .clamp(1, MOST_SAMPLES_PER_SPRITE)
                .min(len / 64);
            let (count, kernel) = (sprites.count as u32, backend.kernel(VOLUMES, "add_opacity")?);
            backend.for_each(
                &kernel,
                sprites.count * samples,
                &[
                    constants,
                    sprites.buffer,
                    &sprites.stride,
                    &count,
                    &(samples as u32),
                    coverage,
                    per_volume,
                    units,
                ],
            )?;
        }
        let to_world = self.values.to_opacity.as_dmat4().inverse().as_mat4();
        add_more(OpacityVolume { size: size.as_ivec3(), to_world, units })?;
        let depths = self.opacity.reserve(context, len, len)?;
        backend.for_each_pixel(
            &*backend.kernel(VOLUMES, "sum_opacity")?,
            [size.x, size.y],
            &[constants, units, depths],
        )
    }
}

/// The centre and the radius of what `view` sees within a `share` of its reach.
fn bounding_sphere(view: &View, share: f32) -> (Vec3, f32) {
    let ((to_image, w_terms), size) = (view.to_image(), view.constants.size.as_dvec2());
    let from_image = to_image.inverse();
    let point = |place: DVec2, distance: f32| {
        let w = w_terms.x * f64::from(distance) + w_terms.y;
        from_image.transform_point3((place * size * w).extend(distance.into())).as_vec3()
    };
    let half_diagonal = point(DVec2::ZERO, 0.0).distance(point(DVec2::ONE, 0.0)) / 2.0;
    let (near, middle, far) = match view.lens.target_distance {
        // An orthographic view is as fine everywhere, so what matters is around its target.
        Some(target) if view.constants.camera_place.w == 0.0 => {
            let depth = if share < 1.0 { half_diagonal } else { reach(view) };
            (target - depth, target, target + depth)
        }
        _ => (0.0, 0.7 * share * reach(view), share * reach(view)),
    };
    let centre = point(DVec2::splat(0.5), middle);
    let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
        .into_iter()
        .flat_map(|place| [point(place, near), point(place, far)]);
    let radius = corners.map(|corner| corner.distance(centre)).fold(1e-20, f32::max);
    // Rounding must not change its size from frame to frame.
    (centre, ((radius.log2() * 16.0).ceil() / 16.0).exp2())
}

/// As `find_in_cube` has it.
fn cube_face(group: &LightGroup, face: u32, side: u32) -> Viewpoint {
    let [back, right, up] = [0, 1, 2].map(|next| Vec3::AXES[(face as usize / 2 + next) % 3]);
    let sign = if face % 2 == 1 { 1.0 } else { -1.0 };
    let projection = Mat4::from_cols(
        Vec4::X * CUBE_ZOOM,
        Vec4::Y * CUBE_ZOOM,
        Vec4::new(0.0, 0.0, -1.0, -1.0),
        Vec4::NEG_Z * 2.0 * group.radius,
    );
    Viewpoint::square(group.position, [right * sign, up, back * sign], projection, side)
}
