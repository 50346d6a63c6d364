//! How a scene is seen at one time.

use glam::{DMat4, DVec2, DVec4, Vec3, Vec4};

use super::lighting::{self, rgb};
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
}

pub(crate) struct View {
    pub(super) constants: ViewConstants,
    pub(super) eye: Vec3,
    pub(super) towards_light: Vec3,
    /// The background, before exposure.
    pub(super) backdrop: Vec3,
    pub(super) is_mirrored: bool,
    pub(super) sort: Sort,
    /// In seconds since frame 0.
    pub(super) time: f64,
    /// What every shader may read.
    pub(super) uniforms: Vec<(&'static str, Uniform)>,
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
            towards_light: lighting::towards(light),
            backdrop,
            is_mirrored: right.cross(up).dot(back) < 0.0,
            sort: picture.sort,
            time,
            uniforms,
        };
        view.uniforms.push(("from_image", view.to_image().0.inverse().as_mat4().into()));
        view
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.constants.size.into()
    }

    /// Its uniforms, and a pass's `own`.
    pub(super) fn uniforms_and<'a>(&self, own: &[(&'a str, Uniform)]) -> Vec<(&'a str, Uniform)> {
        [&self.uniforms, own].concat()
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
