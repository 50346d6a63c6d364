//! Which lattice points are inside a mesh that may have cracks, holes and overlapping parts.

use std::collections::VecDeque;

use super::unsigned::UnsignedField;

/// No surface passes between two neighbours that are both further from it than this, in cells.
pub(super) const CLEARANCE: f32 = 0.501;

/// Points that are clear of the surface form regions, each wholly inside or outside. So a crack
/// narrower than a cell does not empty a solid, and a bowl, which opens to the outside, stays empty.
pub(super) fn find(field: &UnsignedField) -> Vec<bool> {
    let sample_grid = field.sample_grid;
    let is_clear = |index: usize| field.distances[index] > CLEARANCE;
    let mut is_inside = enclosed_points(field);
    let mut is_seen = vec![false; sample_grid.len()];
    let (mut region, mut pending) = (Vec::<u32>::new(), VecDeque::new());
    for start in (0..sample_grid.len()).filter(|&index| is_clear(index)) {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        region.clear();
        pending.push_back(start);
        while let Some(index) = pending.pop_front() {
            region.push(index as u32);
            for (next, _) in sample_grid.neighbours(index) {
                if is_clear(next) && !std::mem::replace(&mut is_seen[next], true) {
                    pending.push_back(next);
                }
            }
        }
        let enclosed = region.iter().filter(|&&index| is_inside[index as usize]).count();
        // The first point is in the margin.
        let is_solid = start != 0 && enclosed * 2 > region.len();
        region.iter().for_each(|&index| is_inside[index as usize] = is_solid);
    }
    for index in (0..sample_grid.len()).filter(|&index| !is_clear(index)) {
        let in_sight = sample_grid.neighbours(index).find(|&(next, axis)| {
            is_clear(next) && !field.crossings[index.min(next)].is_crossed(axis)
        });
        if let Some((next, _)) = in_sight {
            is_inside[index] = is_inside[next];
        }
    }
    is_inside
}

/// The points around which the surface winds, seen along each of the six directions.
fn enclosed_points(field: &UnsignedField) -> Vec<bool> {
    let sample_grid = field.sample_grid;
    let mut is_enclosed = vec![true; sample_grid.len()];
    for (axis, stride) in sample_grid.strides().into_iter().enumerate() {
        let net = |index: usize| i32::from(field.crossings[index].net[axis]);
        for start in sample_grid.line_starts(axis) {
            let line = (0..sample_grid.size[axis] as usize).map(|step| start + step * stride);
            let total: i32 = line.clone().map(net).sum();
            let mut behind = 0;
            for index in line {
                is_enclosed[index] &= behind != 0 && behind != total;
                behind += net(index);
            }
        }
    }
    is_enclosed
}
