//! The nearest surface point of each lattice point, and where the lattice's lines cross the surface.

use glam::{UVec3, Vec3};

use super::sample_grid::{SampleGrid, points_between};
use super::triangle::Triangle;

/// Distances up to this many cells are exact. Further points borrow from their neighbours.
const EXACT_BAND: f32 = 1.5;

/// A point on the surface that is the nearest to some lattice point.
#[derive(Clone, Copy)]
pub(super) struct ClosestPoint {
    pub position: Vec3,
    triangle: u32,
}

/// What the three steps from a lattice point to the next along each axis pass through.
#[derive(Clone, Copy, Default)]
pub(super) struct EdgeCrossings {
    /// Crossings from the back of a triangle, less those from its front.
    pub net: [i8; 3],
    /// A bit for each axis.
    crossed: u8,
}

impl EdgeCrossings {
    pub fn is_crossed(self, axis: usize) -> bool {
        self.crossed & 1 << axis != 0
    }
}

pub(super) struct UnsignedField {
    pub sample_grid: SampleGrid,
    pub closest_points: Vec<ClosestPoint>,
    /// For each lattice point, an index into `closest_points`.
    pub closest_index: Vec<u32>,
    /// Unsigned, and squared until the field is complete.
    pub distances: Vec<f32>,
    pub crossings: Vec<EdgeCrossings>,
}

const UNSET: u32 = u32::MAX;

impl UnsignedField {
    pub fn new(sample_grid: SampleGrid, triangles: &[Triangle]) -> Self {
        let mut field = Self {
            sample_grid,
            closest_points: Vec::new(),
            closest_index: vec![UNSET; sample_grid.len()],
            distances: vec![f32::INFINITY; sample_grid.len()],
            crossings: vec![EdgeCrossings::default(); sample_grid.len()],
        };
        for (triangle, number) in triangles.iter().zip(0..) {
            let [a, b, c] = triangle.corners;
            let (low, high) = (a.min(b).min(c) - EXACT_BAND, a.max(b).max(c) + EXACT_BAND);
            let (first, last) = sample_grid.within(low, high);
            field.add_triangle(triangle, number, first, last);
        }
        for octant in [0, 7, 1, 6, 2, 5, 3, 4] {
            field.sweep([1, 2, 4].map(|bit| octant & bit != 0));
        }
        field.refine(triangles, false);
        field.refine(triangles, true);
        field
    }

    /// Halves a large box and drops the parts out of reach, so that a long slanted triangle costs
    /// its area and not the volume of its bounds.
    fn add_triangle(&mut self, triangle: &Triangle, number: u32, first: UVec3, last: UVec3) {
        let extent = last - first;
        if extent.max_element() <= 4 {
            return points_between(first, last).for_each(|at| self.add_point(triangle, number, at));
        }
        let centre = (first + last).as_vec3() / 2.0;
        let reach = extent.as_vec3().length() / 2.0 + EXACT_BAND;
        if triangle.nearest(centre).distance(centre) <= reach {
            let axis = extent.max_position();
            let (mut lower_last, mut upper_first) = (last, first);
            lower_last[axis] = first[axis] + extent[axis] / 2;
            upper_first[axis] = lower_last[axis] + 1;
            self.add_triangle(triangle, number, first, lower_last);
            self.add_triangle(triangle, number, upper_first, last);
        }
    }

    fn add_point(&mut self, triangle: &Triangle, number: u32, point: UVec3) {
        let closest =
            ClosestPoint { position: triangle.nearest(point.as_vec3()), triangle: number };
        let squared = closest.position.distance_squared(point.as_vec3());
        if squared > EXACT_BAND * EXACT_BAND {
            return;
        }
        let index = self.sample_grid.index(point);
        if squared < self.distances[index] {
            self.distances[index] = squared;
            if self.closest_index[index] == UNSET {
                self.closest_index[index] = self.closest_points.len() as u32;
                self.closest_points.push(closest);
            }
            self.closest_points[self.closest_index[index] as usize] = closest;
        }
        for axis in 0..3 {
            if let Some(side) = triangle.crossing(point, axis) {
                let crossings = &mut self.crossings[index];
                crossings.net[axis] = crossings.net[axis].wrapping_add(side);
                crossings.crossed |= 1 << axis;
            }
        }
    }

    /// One pass of fast sweeping (Zhao, 2005): each point is offered the closest points of the three
    /// neighbours that the pass has already been to.
    fn sweep(&mut self, is_backwards: [bool; 3]) {
        let (strides, last) = (self.sample_grid.strides(), self.sample_grid.size - 1);
        for step in points_between(UVec3::ZERO, last) {
            let point = UVec3::select(is_backwards.into(), last - step, step);
            let index = self.sample_grid.index(point);
            for axis in (0..3).filter(|&axis| step[axis] > 0) {
                let stride = strides[axis];
                let behind = if is_backwards[axis] { index + stride } else { index - stride };
                self.relax(index, point, self.closest_index[behind]);
            }
        }
    }

    /// A borrowed closest point is only near the true one. This measures to whole triangles: that of the
    /// point's own closest point, and those of the three neighbours that the pass has already been to.
    fn refine(&mut self, triangles: &[Triangle], is_backwards: bool) {
        let (strides, last) = (self.sample_grid.strides(), self.sample_grid.size - 1);
        for step in points_between(UVec3::ZERO, last) {
            let point = if is_backwards { last - step } else { step };
            let (index, position) = (self.sample_grid.index(point), point.as_vec3());
            let distance_to =
                |number: u32| triangles[number as usize].nearest(position).distance(position);
            let mut nearest = self.closest_points[self.closest_index[index] as usize].triangle;
            if !is_backwards {
                self.distances[index] = distance_to(nearest);
            }
            for axis in (0..3).filter(|&axis| step[axis] > 0) {
                let behind =
                    if is_backwards { index + strides[axis] } else { index - strides[axis] };
                let closest = self.closest_index[behind];
                let triangle = self.closest_points[closest as usize].triangle;
                if triangle != nearest
                    && let distance = distance_to(triangle)
                    && distance < self.distances[index]
                {
                    (self.distances[index], self.closest_index[index]) = (distance, closest);
                    nearest = triangle;
                }
            }
        }
    }

    fn relax(&mut self, index: usize, point: UVec3, closest: u32) {
        let Some(ClosestPoint { position, .. }) = self.closest_points.get(closest as usize) else {
            return;
        };
        let squared = position.distance_squared(point.as_vec3());
        if squared < self.distances[index] {
            (self.distances[index], self.closest_index[index]) = (squared, closest);
        }
    }
}
