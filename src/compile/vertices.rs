//! A system's kernels for drawing, and the structs that they share with the renderer.

use glam::{Mat4, UVec2, Vec3, Vec4};

use super::draw_mode::{DrawMode, DrawOrder, DrawPass};
use super::variant::Variant;
use crate::layout::{Data, Rules, Struct};
use crate::scene::{Numbers, System, Trail};

crate::structure! {
    /// A camera and its image, as kernels see them.
    pub(crate) struct ViewConstants {
        pub to_clip: Mat4,
        /// Its dot product with a point is how far in front of the camera that is.
        pub to_depth: Vec4,
        /// Where the camera is, with a w of 1; or the direction towards an orthographic one, with a w of 0.
        pub camera_place: Vec4,
        pub right: Vec3,
        pub up: Vec3,
        pub size: UVec2,
        /// The pixels that a world unit covers where the clip-space w is 1.
        pub pixels_per_unit: f32,
    }

    /// What the three fields of a pixel of points could not hold, in units of a full field.
    pub(crate) struct Overflow {
        /// How often each field wrapped.
        pub carries: [u32; 3],
        /// The upper bits of points that were too bright for a field by themselves.
        pub excess: [u32; 3],
    }

    /// The rows of past positions that trails are drawn along. Each has a position for every slot.
    pub(crate) struct HistoryRing {
        pub rows: u32,
        pub newest_row: u32,
        pub steps_apart: u32,
        /// The steps since the newest row.
        pub steps_since: u32,
    }
}

impl HistoryRing {
    pub(super) fn new(trail: &Trail, step_length: f32) -> Self {
        // Rounding must not make 30 steps of a sixtieth longer than half a second.
        let steps = (f64::from(trail.seconds) / f64::from(step_length) * (1.0 - 1e-6)).ceil();
        let steps = (steps as u32).clamp(1, 1 << 30);
        let steps_apart = steps.div_ceil(trail.segments);
        Self { rows: steps.div_ceil(steps_apart) + 1, newest_row: 0, steps_apart, steps_since: 0 }
    }
}

/// The vertex that one particle is drawn from. Its size is a whole number of `Vec4`s.
///
/// | Field | Holds |
/// |---|---|
/// | `place` | the position, and the diameter |
/// | `color` | linear colour, and alpha |
/// | `streak` | the way back in a second, and the seconds that it is stretched over |
/// | `pose` | the angle, the frame of a sprite sheet, and the axis of tumbling |
/// | `dimensions` | with a transform: the size along each axis, and the taper of generated geometry |
/// | `light_direction` | for a lit sprite with a material: where its light comes from, on the screen |
/// | `vitals` | for a custom fragment: age, share of life, and a random number |
/// | `attribute0`, ... | for a custom fragment: the system's attributes |
///
/// A Gaussian has its standard deviations in `streak`, and its rotation in `pose`. With a transform, `streak` is
/// a quaternion, and `pose` holds the age, the frame, the threshold of erosion and a random number.
pub(super) fn sprite_layout(system: &System) -> Struct {
    let draw = &system.draw;
    let names = ["place", "color", "streak"].into_iter();
    let has_pose = DrawMode::of(draw).has_pose || system.has_transform();
    let names = names.chain(has_pose.then_some("pose"));
    let names = names.chain(system.has_transform().then_some("dimensions"));
    let names = names.chain(draw.has_light_direction().then_some("light_direction"));
    let names = names.chain(draw.fragment.as_ref().map(|_| "vitals"));
    let attributes = passed_attributes(system).map(|(field, _, value)| (field, value.data_type()));
    let fields = names.map(|name| (name.to_owned(), Vec4::data_type())).chain(attributes);
    Struct::unchecked("Sprite", fields)
}

/// The attributes that a shader reads, as their field in `Sprite`, their name and their start.
fn passed_attributes(system: &System) -> impl Iterator<Item = (String, &String, &Numbers)> {
    let attributes = system.attributes.iter().filter(|_| system.draw.fragment.is_some());
    attributes.enumerate().map(|(index, (name, value))| (format!("attribute{index}"), name, value))
}

pub(super) fn add_kernels(system: &System, variant: &mut Variant) {
    let mode = DrawMode::of(&system.draw);
    variant.define("HAS_POSE", mode.has_pose || system.has_transform());
    variant.define("HAS_FRAGMENT", system.draw.fragment.is_some());
    variant.define("IS_NEWEST_FIRST", mode.order == DrawOrder::NewestFirst);
    let attributes = passed_attributes(system).map(|(field, name, _)| (field, name));
    variant.list("EACH_PASSED_ATTRIBUTE", attributes);
    variant.declare([
        ViewConstants::layout(),
        sprite_layout(system),
        Overflow::layout(),
        HistoryRing::layout(),
    ]);
    variant.include(mode.kernels);
    if system.draw.light.is_some() {
        variant.include("kernels/render/particle_lights.cl");
    }
}

/// The most device memory that drawing takes for each particle.
pub(super) fn bytes_per_particle(system: &System, history: Option<HistoryRing>) -> u64 {
    let mode = DrawMode::of(&system.draw);
    if mode.pass == DrawPass::Points {
        return 0;
    }
    let sprite = sprite_layout(system).size(Rules::OpenCl) as u64;
    let rows = history.map_or(0, |history| u64::from(history.rows));
    // Keys and values, and the sorter's copy of both.
    let sorting = if mode.order == DrawOrder::Any { 0 } else { 16 };
    sprite * (rows + u64::from(mode.joints)) + 12 * rows + sorting
}
