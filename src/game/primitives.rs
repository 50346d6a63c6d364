//! Tessellates marks into the triangles, strokes and quads that `shaders/canvas/primitive.vert` draws.

use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::mark::Shape;
use super::{Image, Mark, font};
use crate::Camera;

const LINE_WIDTH: f32 = 0.05;
const TEXT_STROKE: f32 = 0.12;
/// Where a mesh's light is: right, up and backwards from the camera.
const LIGHT_DIRECTION: Vec3 = Vec3::new(-0.36, 0.48, 0.8);
const AMBIENT: f32 = 0.2;
/// The most light in a 16-bit float.
const BRIGHTEST: f32 = 60000.0;

crate::structure! {
    /// One instance in a draw call. The shaders say what the points are for each kind.
    pub(super) struct Primitive {
        a: Vec4,
        b: Vec4,
        c: Vec4,
        d: Vec4,
        color: Vec4,
        detail: Vec4,
        kind: i32,
    }
}

/// The same numbers as in `shaders/canvas/kinds.glsl`.
#[derive(Clone, Copy)]
enum PrimitiveKind {
    Triangle,
    Sprite,
    Stroke,
    Fringe,
}

/// The primitives of one layer, in the order of drawing.
#[derive(Default)]
pub(super) struct DrawList {
    /// Meshes, which write depth.
    pub solid: Vec<Primitive>,
    /// The smooth edges of meshes.
    pub fringes: Vec<Primitive>,
    /// All else, in batches that need at most one image.
    pub batches: Vec<(Option<Image>, Vec<Primitive>)>,
}

impl DrawList {
    pub fn of<'a>(marks: impl Iterator<Item = &'a Mark>, camera: &Camera, size: Vec2) -> Self {
        let mut list = Self::default();
        for mark in marks {
            let tessellator = Tessellator::new(mark, camera, size);
            let is_finite = tessellator.to_clip.is_finite() && tessellator.color.is_finite();
            if is_finite && mark.points.iter().all(|point| point.is_finite()) {
                list.add(mark, &tessellator);
            }
        }
        list
    }

    fn add(&mut self, mark: &Mark, tessellator: &Tessellator) {
        let points = &mark.points[..];
        match (&mark.shape, mark.stroke) {
            (Shape::Polygon, None) => tessellator.fill(points, self.batch_for(None)),
            (Shape::Polygon, Some(width)) => {
                tessellator.stroke(points, true, width, self.batch_for(None))
            }
            (Shape::Line, width) => {
                tessellator.stroke(
                    points,
                    false,
                    width.unwrap_or(LINE_WIDTH),
                    self.batch_for(None),
                );
            }
            (Shape::Circle, width) => {
                self.batch_for(None).extend(tessellator.circle(points[0].x, width))
            }
            (Shape::Text(text), width) => {
                for stroke in font::strokes(text, mark.align) {
                    let points: Vec<_> = stroke.iter().map(|point| point.extend(0.0)).collect();
                    tessellator.stroke(
                        &points,
                        false,
                        width.unwrap_or(TEXT_STROKE),
                        self.batch_for(None),
                    );
                }
            }
            (Shape::Sprite(image), _) => {
                self.batch_for(Some(image)).push(tessellator.sprite(image, mark.region))
            }
            (Shape::Mesh, _) => {
                for &triangle @ [a, b, c] in points.as_chunks().0 {
                    let normal = (b - a).cross(c - a).normalize_or_zero();
                    let shade =
                        AMBIENT + (1.0 - AMBIENT) * normal.dot(tessellator.light_direction).abs();
                    let color = tessellator.color * Vec3::splat(shade).extend(1.0);
                    let lit = Tessellator { color, ..*tessellator };
                    self.solid.push(lit.triangle(triangle));
                    lit.fringe(&triangle, &mut self.fringes);
                }
            }
        }
    }

    fn batch_for(&mut self, image: Option<&Image>) -> &mut Vec<Primitive> {
        let suits = |(used, _): &(Option<Image>, _)| {
            image.is_none_or(|image| used.as_ref().is_some_and(|used| used.is(image)))
        };
        let batch = self.batches.pop_if(|batch| suits(batch));
        &mut self.batches.push_mut(batch.unwrap_or_else(|| (image.cloned(), Vec::new()))).1
    }
}

/// Takes one mark's own points to the screen.
#[derive(Clone, Copy)]
struct Tessellator {
    to_clip: Mat4,
    size: Vec2,
    /// Where the clip-space w is 1.
    pixels_per_unit: f32,
    /// Premultiplied.
    color: Vec4,
    /// The way to the light, in the mark's own space.
    light_direction: Vec3,
}

impl Tessellator {
    fn new(mark: &Mark, camera: &Camera, size: Vec2) -> Self {
        let aspect = size.x / size.y;
        let (view, zoom, [right, up, back]) = match mark.anchor {
            // A thin slice of depth, just behind the near plane.
            Some(anchor) => {
                let squeeze = Mat4::from_scale(Vec3::new(2.0 / aspect, 2.0, -0.005));
                (Mat4::from_translation(anchor.extend(-0.99)) * squeeze, 2.0, Vec3::AXES)
            }
            None => (camera.world_to_clip(aspect), camera.zoom_factor(), camera.axes()),
        };
        let (scale, rotation) = (Vec3::splat(mark.scale), mark.rotation.normalize());
        let light = (mark.color.xyz() * mark.intensity).clamp(Vec3::ZERO, Vec3::splat(BRIGHTEST));
        Self {
            to_clip: view * Mat4::from_scale_rotation_translation(scale, rotation, mark.position),
            size,
            pixels_per_unit: mark.scale.abs() * zoom * size.y / 2.0,
            color: light.extend(1.0) * mark.color.w.clamp(0.0, 1.0),
            light_direction: rotation.inverse()
                * (right * LIGHT_DIRECTION.x + up * LIGHT_DIRECTION.y + back * LIGHT_DIRECTION.z),
        }
    }

    fn primitive(&self, kind: PrimitiveKind, [a, b, c, d]: [Vec4; 4], detail: Vec4) -> Primitive {
        Primitive { a, b, c, d, color: self.color, detail, kind: kind as i32 }
    }

    fn clip(&self, point: Vec3) -> Vec4 {
        self.to_clip * point.extend(1.0)
    }

    /// Pixels, depth, and half of `width` in pixels.
    fn on_screen(&self, clip: Vec4, width: f32) -> Vec4 {
        let pixel = (clip.xy() / clip.w + 1.0) * self.size / 2.0;
        pixel.extend(clip.z / clip.w).extend(width.abs() / 2.0 * self.pixels_per_unit / clip.w)
    }

    /// The ends of the part of a segment that is beyond the near plane.
    fn segment(&self, from: Vec3, to: Vec3, width: f32) -> Option<[Vec4; 2]> {
        let ends @ [from, to] = [from, to].map(|point| self.clip(point));
        let [first, second] = ends.map(|clip| clip.z + clip.w);
        let cut = from.lerp(to, first / (first - second));
        let ends = [if first < 0.0 { cut } else { from }, if second < 0.0 { cut } else { to }];
        (first.max(second) >= 0.0).then(|| ends.map(|clip| self.on_screen(clip, width)))
    }

    /// Each segment with the points before and after it, so that no pixel of a corner is drawn twice.
    fn segments(&self, points: &[Vec3], is_closed: bool, width: f32) -> Vec<([Vec4; 4], Vec2)> {
        let is_closed = is_closed && points.len() > 2;
        let count = if is_closed || points.len() < 2 { points.len() } else { points.len() - 1 };
        let ends: Vec<_> = (0..count)
            .map(|index| self.segment(points[index], points[(index + 1) % points.len()], width))
            .collect();
        let with_neighbours = |index: usize| {
            let [b, c] = ends[index]?;
            let before = ends[(index + count - 1) % count].filter(|_| is_closed || index > 0);
            let after = ends[(index + 1) % count].filter(|_| is_closed || index + 1 < count);
            let before = before.filter(|[_, end]| *end == b).map(|[start, _]| start);
            let after = after.filter(|[start, _]| *start == c).map(|[_, end]| end);
            let has = Vec2::new(before.is_some().into(), after.is_some().into());
            Some(([before.unwrap_or(b), b, c, after.unwrap_or(c)], has))
        };
        (0..count).filter_map(with_neighbours).collect()
    }

    fn stroke(
        &self,
        points: &[Vec3],
        is_closed: bool,
        width: f32,
        primitives: &mut Vec<Primitive>,
    ) {
        let mut points = points.to_vec();
        points.dedup();
        let returns = points.len() > 3 && points.first() == points.last();
        points.truncate(points.len() - usize::from(returns));
        for (ends, has) in self.segments(&points, is_closed || returns, width) {
            primitives.push(self.primitive(
                PrimitiveKind::Stroke,
                ends,
                has.extend(0.0).extend(0.0),
            ));
        }
    }

    /// A pixel's width of fading colour around the outside of a polygon.
    fn fringe(&self, corners: &[Vec3], primitives: &mut Vec<Primitive>) {
        let segments = self.segments(corners, true, 0.0);
        let Some(origin) = segments.first().map(|([_, start, ..], _)| start.xy()) else { return };
        let swept =
            |([_, b, c, _], _): &([Vec4; 4], _)| (b.xy() - origin).perp_dot(c.xy() - origin);
        let turn = segments.iter().map(swept).sum::<f32>().signum();
        for (ends, has) in segments {
            primitives.push(self.primitive(
                PrimitiveKind::Fringe,
                ends,
                has.extend(turn).extend(0.0),
            ));
        }
    }

    fn triangle(&self, corners: [Vec3; 3]) -> Primitive {
        let [a, b, c] = corners.map(|corner| self.clip(corner));
        self.primitive(PrimitiveKind::Triangle, [a, b, c, c], Vec4::ZERO)
    }

    fn fill(&self, corners: &[Vec3], primitives: &mut Vec<Primitive>) {
        let mut indices: Vec<u32> = Vec::new();
        let flat = corners.iter().map(|corner| [corner.x, corner.y]);
        earcut::Earcut::new().earcut(flat, &[], &mut indices);
        for triangle in indices.as_chunks().0 {
            primitives.push(self.triangle(triangle.map(|index| corners[index as usize])));
        }
        if !indices.is_empty() {
            self.fringe(corners, primitives);
        }
    }

    /// A stroke of no length, around which a ring is hollowed out.
    fn circle(&self, radius: f32, width: Option<f32>) -> Option<Primitive> {
        let [disc, _] = self.segment(Vec3::ZERO, Vec3::ZERO, 2.0 * radius)?;
        let (middle, ring) = match width {
            Some(width) => (self.on_screen(self.clip(Vec3::ZERO), width), disc.w),
            None => (disc, 0.0),
        };
        Some(self.primitive(PrimitiveKind::Stroke, [middle; 4], Vec4::W * ring))
    }

    fn sprite(&self, image: &Image, [from, to]: [Vec2; 2]) -> Primitive {
        let shown = ((to - from) * glam::UVec2::from(image.0.size()).as_vec2()).abs();
        let half = Vec2::new(shown.x / shown.y, 1.0) / 2.0;
        let corners = [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
        let corners = corners.map(|corner| self.clip((half * Vec2::from(corner)).extend(0.0)));
        self.primitive(PrimitiveKind::Sprite, corners, Vec4::from((from, to)))
    }
}
