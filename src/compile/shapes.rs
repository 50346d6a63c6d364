//! The host's side of `kernels/particle/shapes.cl`.

use glam::{Vec2, Vec3, Vec4};

use super::stars;
use super::tables::Tables;
use super::variant::Variant;
use crate::Result;
use crate::files::{Bitmap, Mesh, SurfacePoint};
use crate::scene::{Assets, ModelSurface, Shape};

/// A shape's numbers, as `Emitter` has them.
#[derive(Default)]
pub(super) struct ShapeNumbers {
    pub measures: Vec4,
    pub end: Vec3,
    pub items: u32,
    pub item_count: u32,
    pub joints: u32,
}

pub(super) fn describe(
    shape: Option<&Shape>,
    assets: &Assets,
    variant: &mut Variant,
    tables: &mut Tables,
) -> Result<ShapeNumbers> {
    let mut numbers = ShapeNumbers::default();
    let mut items = Vec::new();
    let (place, measures) = match shape {
        None | Some(Shape::Point(_)) => ("place_at_point", Vec4::ZERO),
        Some(Shape::Sphere(sphere)) => (
            if sphere.surface { "place_on_sphere" } else { "place_in_sphere" },
            Vec4::X * sphere.radius,
        ),
        Some(Shape::Box(shape)) => ("place_in_box", Vec3::from(shape.size).extend(0.0)),
        Some(Shape::Disc(disc)) => {
            let place = disc.falloff.map_or("place_in_disc", |_| "place_in_fading_disc");
            (place, Vec4::new(disc.inner_radius, disc.radius, disc.falloff.unwrap_or(0.0), 0.0))
        }
        Some(Shape::Ring(ring)) => {
            ("place_in_ring", Vec4::new(ring.radius, ring.thickness, ring.arc / 360.0, 0.0))
        }
        Some(Shape::Cone(cone)) => ("place_in_cone", Vec4::new(cone.radius, cone.height, 0.0, 0.0)),
        Some(Shape::Plummer(sphere)) => ("place_in_plummer", stars::plummer_measures(sphere)),
        Some(Shape::Galaxy(disc)) => ("place_in_galaxy", stars::galaxy_measures(disc)),
        Some(Shape::Line(line)) => {
            numbers.end = line.to.into();
            ("place_on_line", Vec3::from(line.from).extend(0.0))
        }
        Some(Shape::Mesh(shape)) => {
            items.extend(assets.emission.mesh.iter().flat_map(|mesh| triangles(mesh, shape.scale)));
            numbers.item_count = (items.len() / 13) as u32;
            ("place_on_mesh", Vec4::ZERO)
        }
        Some(Shape::Model(_)) => {
            if let Some(ModelSurface { model, points }) = &assets.surface {
                // They are many, and so are added without a copy.
                numbers.items = tables.add(points.iter().flat_map(model_point))?;
                numbers.item_count = points.len() as u32;
                numbers.joints = tables
                    .add(std::iter::repeat_n(0.0, 2 + 24 * model.file.skeleton.joints.len()))?;
            }
            ("place_on_model", Vec4::ZERO)
        }
        Some(Shape::Image(shape)) => {
            let image = assets.emission.image.as_ref();
            let pixel = image.map_or(0.0, |image| shape.width / image.size[0] as f32);
            items.extend(image.into_iter().flat_map(|image| pixels(image, pixel)));
            numbers.item_count = (items.len() / 3) as u32;
            ("place_in_image", Vec4::X * pixel)
        }
    };
    variant.define("PLACE", place);
    variant.define("EVEN_STEP", even_step(shape));
    variant.define("SHAPE_MOVES", assets.surface.is_some());
    if assets.surface.is_none() {
        numbers.items = tables.add(items)?;
    }
    Ok(ShapeNumbers { measures, ..numbers })
}

/// The function that finds a shape's even steps, if it has them.
fn even_step(shape: Option<&Shape>) -> &'static str {
    match shape {
        Some(Shape::Ring(ring)) if ring.arc < 360.0 => "even_step_along_arc",
        Some(Shape::Ring(_) | Shape::Disc(_) | Shape::Cone(_)) => "even_step_around",
        Some(Shape::Line(_)) => "even_step_along_line",
        None
        | Some(Shape::Point(_) | Shape::Sphere(_) | Shape::Box(_) | Shape::Mesh(_))
        | Some(Shape::Model(_) | Shape::Image(_) | Shape::Plummer(_) | Shape::Galaxy(_)) => {
            "even_step_over_sphere"
        }
    }
}

fn triangles(mesh: &Mesh, scale: f32) -> impl Iterator<Item = f32> {
    let corners = || {
        mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.positions[index as usize]))
    };
    let across = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3());
    let area: f64 = corners().map(|corners| across(corners).length()).sum();
    let shares = corners().scan(0.0, move |so_far, corners| {
        *so_far += across(corners).length();
        Some((*so_far / area) as f32)
    });
    let rows = corners().flat_map(move |[a, b, c]| {
        [a * scale, b * scale, c * scale, across([a, b, c]).normalize_or(glam::DVec3::Y).as_vec3()]
    });
    shares.chain(rows.flat_map(|vector| vector.to_array()))
}

fn model_point(SurfacePoint { vertex, color }: &SurfacePoint) -> impl Iterator<Item = f32> {
    let influences = (0..4).flat_map(|at| [vertex.joints[at] as f32, vertex.weights[at]]);
    [vertex.position.to_array(), vertex.normal.to_array()]
        .into_iter()
        .flatten()
        .chain([f32::from_le_bytes(*color)])
        .chain(influences)
}

/// `pixel` is the width of one in world units.
fn pixels(image: &Bitmap, pixel: f32) -> impl Iterator<Item = f32> {
    let [width, height] = image.size;
    let half = Vec2::new(width as f32, height as f32) / 2.0;
    (0..).zip(&image.pixels).filter(|(_, color)| color[3] > 0).flat_map(
        move |(index, color): (u32, _)| {
            let corner = (Vec2::new((index % width) as f32, (height - 1 - index / width) as f32)
                - half)
                * pixel;
            [corner.x, corner.y, f32::from_le_bytes(*color)]
        },
    )
}
