//! `shape` in `[system.emit]`: where particles are born.

use std::path::PathBuf;

use super::check::{Checked, Limits, NOT_NEGATIVE, POSITIVE, require};
use super::table::{table, typed_tables};
use super::{GalaxyShape, PlummerShape};

typed_tables! {
    /// Where particles are born, around the emitter's position.
    pub enum Shape {
        /// The position itself.
        Point(PointShape),
        /// A ball, or its surface.
        Sphere(SphereShape),
        /// A box.
        Box(BoxShape),
        /// A disc across the y axis.
        Disc(DiscShape),
        /// A ring around the y axis.
        Ring(RingShape),
        /// A cone that opens along +y from its tip.
        Cone(ConeShape),
        /// A straight line.
        Line(LineShape),
        /// The surface of a mesh.
        Mesh(MeshShape),
        /// The surface of a `[[model]]` as it moves, with its colours.
        Model(ModelShape),
        /// The pixels of an image in the xy plane, with their colours.
        Image(ImageShape),
        /// Plummer's star cluster, with its velocities, for `nbody`.
        Plummer(PlummerShape),
        /// A rotating disc of stars, with its velocities, for `nbody`.
        Galaxy(GalaxyShape),
    }
}

table! {
    /// The position itself.
    pub struct PointShape {}

    /// The surface of a `[[model]]` as it moves, with its colours. `inherit_velocity` passes its velocity on.
    pub struct ModelShape {
        /// The model's `name`.
        name: String = String::new(),
        /// Only the edge at which it dissolves.
        edge: bool = false,
    }

    /// A ball, or its surface.
    pub struct SphereShape {
        /// The radius.
        radius: f32 = 1.0 => NOT_NEGATIVE,
        /// Only the surface.
        surface: bool = false,
    }

    /// A box.
    pub struct BoxShape {
        /// The lengths of its sides.
        size: [f32; 3] = [1.0; 3] => NOT_NEGATIVE,
    }

    /// A disc across the y axis.
    pub struct DiscShape {
        /// The outer radius.
        radius: f32 = 1.0 => NOT_NEGATIVE,
        /// The radius of the hole in the middle.
        inner_radius: f32 = 0.0 => NOT_NEGATIVE,
        /// The distance over which the density falls to 1/e, as in a galaxy. The default is even.
        falloff: Option<f32> = None => POSITIVE,
    }
    rules disc_rules

    /// A ring around the y axis.
    pub struct RingShape {
        /// The radius.
        radius: f32 = 1.0 => NOT_NEGATIVE,
        /// The diameter of the tube that the ring is made of.
        thickness: f32 = 0.0 => NOT_NEGATIVE,
        /// The degrees of it that are used, anticlockwise from +x as seen from above.
        arc: f32 = 360.0 => Limits(0.0, 360.0),
    }

    /// A cone that opens along +y from its tip.
    pub struct ConeShape {
        /// The radius of its open end.
        radius: f32 = 0.5 => NOT_NEGATIVE,
        /// The distance from its tip to its open end.
        height: f32 = 1.0 => NOT_NEGATIVE,
    }

    /// A straight line.
    pub struct LineShape {
        /// One end.
        from: [f32; 3] = [-0.5, 0.0, 0.0],
        /// The other end.
        to: [f32; 3] = [0.5, 0.0, 0.0],
    }

    /// The surface of a mesh, evenly by area.
    pub struct MeshShape {
        /// An OBJ, glTF or GLB file, or `builtin:` and cube, sphere, rock or torus.
        file: PathBuf = "builtin:torus".into(),
        /// Multiplies its size.
        scale: f32 = 1.0 => POSITIVE,
    }

    /// The pixels of an image in the xy plane that are not transparent, with their colours.
    pub struct ImageShape {
        /// A PNG or JPEG file.
        file: PathBuf = "image.png".into(),
        /// The image's width in world units.
        width: f32 = 1.0 => POSITIVE,
    }
}

fn disc_rules(disc: &DiscShape) -> Checked {
    require(disc.inner_radius <= disc.radius, "inner_radius", "must be at most `radius`")
}
