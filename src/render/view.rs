//! How a scene is seen at one time.

use std::cell::OnceCell;

use glam::{DMat4, DVec2, DVec4, Mat3, Mat4, UVec2, Vec3, Vec4};

use super::lighting::{self, rgb};
use super::uniforms::UniformTables;
use crate::Camera;
use crate::compile::ViewConstants;
use crate::gl::draw::Uniform;
use crate::scene::{Light, Picture, Sort};

/// A camera and the size of its image.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    pub constants: ViewConstants,
    pub position: Vec3,
    /// Right, up and backwards.
    pub axes: [Vec3; 3],
}

impl Viewpoint {
    pub fn of_camera(camera: &Camera, size: [u32; 2]) -> Self {
        let [width, height] = size.map(|side| side as f32);
        let axes @ [right, up, back] = camera.axes();
        let constants = ViewConstants {
            to_clip: camera.world_to_clip(width / height),
            to_depth: (-back).extend(back.dot(camera.position)),
            camera_place: camera
                .orthographic
                .map_or(camera.position.extend(1.0), |_| back.extend(0.0)),
            right,
            up,
            size: size.into(),
            pixels_per_unit: camera.zoom_factor() * height / 2.0,
        };
        Self { constants, position: camera.position, axes }
    }

    /// A square image of `side` pixels, through a `projection` that looks along -z.
    pub(super) fn square(position: Vec3, axes: [Vec3; 3], projection: Mat4, side: u32) -> Self {
        let [right, up, back] = axes;
        let turn = Mat4::from_mat3(Mat3::from_cols(right, up, back).transpose());
        let constants = ViewConstants {
            to_clip: projection * turn * Mat4::from_translation(-position),
            to_depth: (-back).extend(back.dot(position)),
            camera_place: if projection.z_axis.w == 0.0 {
                back.extend(0.0)
            } else {
                position.extend(1.0)
            },
            right,
            up,
            size: UVec2::splat(side),
            pixels_per_unit: projection.y_axis.y * side as f32 / 2.0,
        };
        Self { constants, position, axes }
    }

    /// What a mirror in `plane` shows at each pixel, in an image of `size`.
    fn reflected(self, plane: Vec4, size: UVec2) -> Self {
        let normal = plane.truncate().extend(0.0);
        let [x, y, z, w] =
            [0, 1, 2, 3].map(|axis| Mat4::IDENTITY.col(axis) - 2.0 * plane[axis] * normal);
        let (reflection, own) = (Mat4::from_cols(x, y, z, w), self.constants);
        let axes @ [right, up, _] = self.axes.map(|axis| reflection.transform_vector3(axis));
        let constants = ViewConstants {
            to_clip: own.to_clip * reflection,
            to_depth: reflection.transpose() * own.to_depth,
            camera_place: reflection * own.camera_place,
            right,
            up,
            size,
            pixels_per_unit: own.pixels_per_unit * size.y as f32 / own.size.y as f32,
        };
        Self { constants, position: reflection.transform_point3(self.position), axes }
    }
}

/// What a camera has besides its place. The default is a pinhole with an instant shutter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lens {
    /// How far away what it looks at is. A host does not say.
    pub target_distance: Option<f32>,
    pub aperture: f32,
    pub focus: f32,
    pub shutter_seconds: f32,
    /// The view when the shutter opened.
    pub earlier_to_clip: Mat4,
    /// Whether the view has twice the pixels across and down that will be shown.
    pub is_antialiased: bool,
}

impl Lens {
    pub(super) fn blurs(&self) -> bool {
        self.aperture > 0.0 || self.shutter_seconds > 0.0
    }
}

pub(crate) struct View {
    pub(super) constants: ViewConstants,
    pub(super) eye: Vec3,
    /// Clip-space z is x * distance + y, and w is z * distance + w.
    pub(super) depth_terms: Vec4,
    pub(super) towards_light: Vec3,
    /// The background, before exposure.
    pub(super) backdrop: Vec3,
    pub(super) is_mirrored: bool,
    pub(super) sort: Sort,
    /// In seconds since frame 0.
    pub(super) time: f64,
    pub(super) light: Light,
    pub(super) lens: Lens,
    /// Whether the environment may take the background's place.
    pub(super) has_background: bool,
    viewpoint: Viewpoint,
    picture: Picture,
    /// What every shader may read.
    pub(super) uniforms: Vec<(&'static str, Uniform)>,
    /// The same for kernels, from the first draw that needs them.
    table: OnceCell<UniformTables>,
}

impl View {
    pub fn new(viewpoint: Viewpoint, light: &Light, picture: &Picture, time: f64) -> Self {
        let Viewpoint { constants, position, axes: [right, up, back] } = viewpoint;
        let eye = position.extend(1.0);
        let to_clip = |point: Vec4| (constants.to_clip.as_dmat4() * point.as_dvec4()).as_vec4();
        let (ahead, at_eye) = (to_clip((-back).extend(0.0)), to_clip(eye));
        let depth_terms = Vec4::new(ahead.z, at_eye.z, ahead.w, at_eye.w);
        let backdrop = match picture.transparent {
            true => Vec3::ZERO,
            false => rgb(picture.background) / picture.exposure.max(1e-6),
        };
        let mut uniforms = vec![
            ("to_clip", constants.to_clip.into()),
            ("picture_size", constants.size.as_vec2().into()),
            ("pixels_per_unit", constants.pixels_per_unit.into()),
            ("camera_place", constants.camera_place.into()),
            ("camera_right", right.into()),
            ("camera_up", up.into()),
            ("depth_terms", depth_terms.into()),
            ("backdrop_color", backdrop.into()),
            ("may_blend_in_srgb", (picture.sort == Sort::System).into()),
            ("scene_time", (time as f32).into()),
        ];
        uniforms.extend(lighting::uniforms(light));
        let mut view = Self {
            constants,
            eye: position,
            depth_terms,
            towards_light: lighting::towards(light),
            backdrop,
            is_mirrored: right.cross(up).dot(back) < 0.0,
            sort: picture.sort,
            time,
            light: light.clone(),
            lens: Lens::default(),
            has_background: false,
            viewpoint,
            picture: picture.clone(),
            uniforms,
            table: OnceCell::new(),
        };
        view.uniforms.push(("from_image", view.to_image().0.inverse().as_mat4().into()));
        view
    }

    /// For a view through the world's own camera.
    pub fn with_lens(mut self, lens: Lens) -> Self {
        self.uniforms.extend([
            ("shutter_seconds", lens.shutter_seconds.into()),
            ("earlier_to_clip", lens.earlier_to_clip.into()),
        ]);
        Self { lens, has_background: !self.picture.transparent, table: OnceCell::new(), ..self }
    }

    /// The same scene and time, for a shadow map.
    pub(super) fn seen_from(&self, viewpoint: Viewpoint) -> Self {
        let light = Light { point: Vec::new(), environment: None, ..self.light.clone() };
        Self::new(viewpoint, &light, &self.picture, self.time)
    }

    /// For a pass over an image of `size`, whose draws each bring their own view.
    pub(super) fn for_atlas(&self, size: UVec2) -> Self {
        let mut viewpoint = Viewpoint::square(Vec3::ZERO, Vec3::AXES, Mat4::IDENTITY, 1);
        viewpoint.constants.size = size;
        self.seen_from(viewpoint)
    }

    /// The view in a mirror, which leaves out what is behind its `plane`, and the costly keys of the light.
    pub(super) fn reflected(&self, plane: Vec4) -> Self {
        let size = (self.constants.size / self.spacing()).max(UVec2::ONE);
        let light = Light { fog: None, occlusion: 0.0, ..self.light.clone() };
        let mut view =
            Self::new(self.viewpoint.reflected(plane, size), &light, &self.picture, self.time);
        let lifted = plane - Vec4::W * 1e-3 * plane.dot(self.eye.extend(1.0)).abs();
        let in_clip = view.constants.to_clip.as_dmat4().inverse().transpose() * lifted.as_dvec4();
        let (slopes, start) = (
            DVec2::new(in_clip.x, in_clip.y) / -in_clip.z,
            0.5 + 0.5 * (in_clip.x + in_clip.y - in_clip.w) / in_clip.z,
        );
        view.uniforms
            .push(("near_depths", (slopes / size.as_dvec2()).extend(start).as_vec3().into()));
        view
    }

    /// The view's pixels across one that is shown.
    pub(super) fn spacing(&self) -> u32 {
        if self.lens.is_antialiased { 2 } else { 1 }
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.constants.size.into()
    }

    /// Its uniforms, and a pass's `own`.
    pub(super) fn uniforms_and<'a>(&self, own: &[(&'a str, Uniform)]) -> Vec<(&'a str, Uniform)> {
        [&self.uniforms, own].concat()
    }

    /// The same for kernels. Only `own` are looked up by name for each draw.
    pub(super) fn table_and(&self, own: &[(&str, Uniform)]) -> UniformTables {
        let mut table = self.table.get_or_init(|| UniformTables::of(&self.uniforms)).clone();
        table.set(own);
        table
    }

    /// The matrix from the world to a pixel's place times w and its distance, and the slope and the
    /// start of w over distance. With no division in it, the matrix has an inverse.
    pub(super) fn to_image(&self) -> (DMat4, DVec2) {
        let (to_clip, size) = (self.constants.to_clip.as_dmat4(), self.constants.size.as_dvec2());
        let (to_w, to_depth) = (to_clip.row(3), self.constants.to_depth.as_dvec4());
        let [x, y] = [0, 1].map(|axis| (to_clip.row(axis) + to_w) * (0.5 * size[axis]));
        let w_slope = to_w.truncate().dot(to_depth.truncate());
        let matrix = DMat4::from_cols(x, y, to_depth, DVec4::W).transpose();
        (matrix, DVec2::new(w_slope, to_w.w - w_slope * to_depth.w))
    }
}
