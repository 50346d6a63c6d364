//! What a game draws in one step.

use std::collections::HashMap;
use std::fmt;

use glam::{Mat4, Vec2, Vec3};

use super::mark::Shape;
use super::{Image, Mark, Point};

type Custom = Box<dyn Fn(&glow::Context, &View)>;

/// The list of what a step shows, besides particles. It is empty at the start of each step.
///
/// A frame between two steps shows each [`Mark`] between its two places. Marks are paired by the
/// call that drew them, their [`id`](Mark::id) and their order; where a call's count of one id has
/// changed, those marks stand still for that step.
///
/// Later marks cover earlier ones, meshes hide the marks behind them, particles are drawn over all
/// that, and [pinned](Mark::pin) marks come last.
#[derive(Default)]
#[doc(alias("immediate mode", "draw list"))]
pub struct Canvas {
    marks: Vec<Mark>,
    earlier: Vec<Mark>,
    pub(super) custom: Vec<Custom>,
    pub(super) is_closed: bool,
    aspect: f32,
}

/// The frame that [`Canvas::with_glow`] draws into.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// From world space to OpenGL's clip space.
    pub world_to_clip: Mat4,
    /// The width and the height, in pixels.
    pub size: [u32; 2],
    /// How far the frame is between the last two steps, from 0 to 1.
    #[doc(alias("interpolation", "alpha"))]
    pub step_share: f32,
}

impl Canvas {
    /// A filled polygon, which may be concave.
    #[track_caller]
    pub fn polygon(&mut self, corners: &[Vec2]) -> &mut Mark {
        self.add(Shape::Polygon, corners.iter().map(|corner| corner.to_3d()).collect())
    }

    /// A line through `points`, with round ends and corners. It is 0.05 wide by default.
    #[track_caller]
    pub fn line(&mut self, points: &[impl Point]) -> &mut Mark {
        self.add(Shape::Line, points.iter().map(|point| point.to_3d()).collect())
    }

    /// A filled circle that faces the camera.
    #[track_caller]
    pub fn circle(&mut self, radius: f32) -> &mut Mark {
        self.add(Shape::Circle, vec![Vec3::X * radius])
    }

    /// Solid triangles in 3D, with flat shading from a light beside the camera.
    #[track_caller]
    pub fn mesh(&mut self, triangles: &[[Vec3; 3]]) -> &mut Mark {
        self.add(Shape::Mesh, triangles.as_flattened().to_vec())
    }

    /// An image around its middle, 1 high. The mark's colour multiplies it.
    #[track_caller]
    pub fn sprite(&mut self, image: &Image) -> &mut Mark {
        self.add(Shape::Sprite(image.clone()), Vec::new())
    }

    /// Lines of text, around the middle of the first. Each character is 1 wide, and a capital is 1
    /// high. The font has printable ASCII, and shows a box for anything else.
    #[track_caller]
    pub fn text(&mut self, text: impl fmt::Display) -> &mut Mark {
        self.add(Shape::Text(text.to_string()), Vec::new())
    }

    /// Calls `draw` for each frame until the next step, after the marks in the world and before
    /// the particles. The framebuffer that is bound holds linear, premultiplied light and the
    /// meshes' depth. Leave the stencil test, the polygon mode and sampler objects as they were.
    #[doc(alias = "OpenGL")]
    pub fn with_glow(&mut self, draw: impl Fn(&glow::Context, &View) + 'static) {
        self.custom.push(Box::new(draw));
    }

    /// The frame's width over its height.
    pub fn aspect(&self) -> f32 {
        self.aspect
    }

    /// Ends the game after this step.
    pub fn close(&mut self) {
        self.is_closed = true;
    }

    #[track_caller]
    fn add(&mut self, shape: Shape, points: Vec<Vec3>) -> &mut Mark {
        self.marks.push_mut(Mark::new(shape, points))
    }

    pub(super) fn begin_step(&mut self, aspect: f32) {
        self.aspect = aspect;
        std::mem::swap(&mut self.marks, &mut self.earlier);
        self.marks.clear();
        self.custom.clear();
    }

    /// The marks, `share` of the way from the step before.
    pub(super) fn marks_at(&self, share: f32) -> Vec<Mark> {
        let mut marks = self.marks.clone();
        let earlier = by_identity(&self.earlier);
        for (identity, now) in by_identity(&self.marks) {
            let before = earlier.get(&identity).filter(|before| before.len() == now.len());
            for (&from, to) in before.into_iter().flatten().zip(now) {
                marks[to] = self.marks[to].interpolated_from(&self.earlier[from], share);
            }
        }
        marks
    }
}

fn by_identity(
    marks: &[Mark],
) -> HashMap<(&'static std::panic::Location<'static>, u64), Vec<usize>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for (index, mark) in marks.iter().enumerate() {
        groups.entry(mark.identity).or_default().push(index);
    }
    groups
}

impl fmt::Debug for Canvas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas").field("marks", &self.marks.len()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where circles are halfway between two steps, each a list of ids and places.
    fn halfway(steps: [&[(u32, f32)]; 2]) -> Vec<f32> {
        let mut canvas = Canvas::default();
        for step in steps {
            canvas.begin_step(1.0);
            for &(id, x) in step {
                canvas.circle(1.0).at(Vec3::X * x).id(id);
            }
        }
        canvas.marks_at(0.5).iter().map(|mark| mark.position.x).collect()
    }

    #[test]
    fn marks_glide_from_their_own_places_and_never_from_anothers() {
        assert_eq!(halfway([&[(0, 0.0), (0, 10.0)], &[(0, 2.0), (0, 12.0)]]), [1.0, 11.0]);
        assert_eq!(halfway([&[(0, 0.0), (0, 10.0)], &[(0, 12.0)]]), [12.0]);
        assert_eq!(halfway([&[(1, 0.0), (2, 10.0)], &[(2, 12.0), (3, 30.0)]]), [11.0, 30.0]);
    }
}
