//! The points of a distance field, in units of cells.

use glam::{IVec3, UVec3, Vec3};

#[derive(Clone, Copy)]
pub(super) struct SampleGrid {
    pub size: UVec3,
}

impl SampleGrid {
    pub fn len(self) -> usize {
        self.size.element_product() as usize
    }

    /// The step in index along each axis.
    pub fn strides(self) -> [usize; 3] {
        [1, self.size.x as usize, (self.size.x * self.size.y) as usize]
    }

    pub fn index(self, point: UVec3) -> usize {
        (point.x + self.size.x * (point.y + self.size.y * point.z)) as usize
    }

    pub fn point(self, index: usize) -> UVec3 {
        let (index, UVec3 { x, y, .. }) = (index as u32, self.size);
        UVec3::new(index % x, index / x % y, index / (x * y))
    }

    /// The first and last points of the lattice that lie in a box.
    pub fn within(self, low: Vec3, high: Vec3) -> (UVec3, UVec3) {
        let last = self.size.as_ivec3() - 1;
        let clamp = |corner: Vec3| corner.as_ivec3().clamp(IVec3::ZERO, last).as_uvec3();
        (clamp(low.ceil()), clamp(high.floor()))
    }

    /// The index of the first point of each line along `axis`.
    pub fn line_starts(self, axis: usize) -> impl Iterator<Item = usize> {
        let mut last = self.size - 1;
        last[axis] = 0;
        points_between(UVec3::ZERO, last).map(move |point| self.index(point))
    }

    /// The up to six points next to one, each with the axis along which it lies.
    pub fn neighbours(self, index: usize) -> impl Iterator<Item = (usize, usize)> {
        let (point, strides) = (self.point(index), self.strides());
        (0..3).flat_map(move |axis| {
            let before = (point[axis] > 0).then(|| index - strides[axis]);
            let after = (point[axis] + 1 < self.size[axis]).then(|| index + strides[axis]);
            before.into_iter().chain(after).map(move |neighbour| (neighbour, axis))
        })
    }
}

/// The points of a box, corners included, x fastest.
pub(super) fn points_between(first: UVec3, last: UVec3) -> impl Iterator<Item = UVec3> {
    let mut next = first.cmple(last).all().then_some(first);
    std::iter::from_fn(move || {
        let point = next?;
        next = if point.x < last.x {
            Some(UVec3::new(point.x + 1, point.y, point.z))
        } else if point.y < last.y {
            Some(UVec3::new(first.x, point.y + 1, point.z))
        } else {
            (point.z < last.z).then(|| UVec3::new(first.x, first.y, point.z + 1))
        };
        Some(point)
    })
}
