//! Sorts particles by depth: within a system, or through several; see `kernels/render/depth_order.cl`.

use std::ops::Range;

use super::backend::{Backend, KernelSource};
use super::sprites::Sprites;
use super::textures::{get_or_make, made};
use super::view::View;
use crate::cl::{self, Buffer};
use crate::compile::Variant;
use crate::compute::{ScratchBuffer, Sorter};
use crate::{Error, Result};

pub(in crate::render) const KERNELS: KernelSource = KernelSource {
    what: "the depth order",
    variant: || Variant::of("kernels/render/depth_order.cl"),
};
/// Items are numbered in 32 bits, with room to add two numbers.
pub(super) const MOST_ITEMS: usize = 1 << 31;

/// It holds nothing until something is sorted, and each sort replaces the one before.
#[derive(Default)]
pub(super) struct DepthSort {
    sorter: Option<Sorter>,
    keys: ScratchBuffer<u32>,
    values: ScratchBuffer<u32>,
}

/// One system's part of an order through several.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub sprites: Sprites<'a>,
    /// The items that each sprite becomes.
    pub per_sprite: usize,
}

impl Member<'_> {
    fn items(&self) -> usize {
        self.sprites.drawn * self.per_sprite
    }
}

impl DepthSort {
    pub fn sorter(&mut self, context: &cl::Context) -> Result<&mut Sorter> {
        get_or_make(&mut self.sorter, || Sorter::new(context))
    }

    /// Sorts the `count` keys and values that `list` writes, of the `most` that there may be. Returns the values.
    pub fn sort(
        &mut self,
        context: &cl::Context,
        [count, most]: [usize; 2],
        list: impl FnOnce(&Buffer<u32>, &Buffer<u32>) -> Result<()>,
    ) -> Result<&Buffer<u32>> {
        // With no particles it sorts two spare pairs, to have the kernel compiled.
        let count = if count == 0 { 2 } else { count };
        let wanted = count.max(most.min(1 << 16));
        let (keys, values) = (
            self.keys.reserve(context, wanted, most)?,
            self.values.reserve(context, wanted, most)?,
        );
        let sorter = get_or_make(&mut self.sorter, || Sorter::new(context))?;
        sorter.reserve(keys.len())?;
        list(keys, values)?;
        sorter.sort(keys, values, count)?;
        Ok(values)
    }

    /// Writes the place from the front of each item of `members` to `ranks`.
    pub fn rank(
        &mut self,
        backend: &Backend,
        view: &View,
        members: &[Member],
        ranks: &mut ScratchBuffer<u32>,
    ) -> Result<()> {
        let count = self.sort_members(backend, view, members)?;
        let (numbers, ranks) =
            (made(self.values.get())?, ranks.reserve(backend.cl(), count, MOST_ITEMS)?);
        backend.for_each(
            &*backend.kernel(KERNELS, "rank_from_front")?,
            count,
            &[numbers, &(count as u32), ranks],
        )
    }

    /// The order of `members` from the back, as runs of one member's items. It waits for the device.
    ///
    /// Neighbouring runs of members that `commute` are joined.
    pub fn read_runs(
        &mut self,
        backend: &Backend,
        view: &View,
        members: &[Member],
        commutes: impl Fn(usize) -> bool,
    ) -> Result<Vec<(usize, Range<usize>)>> {
        let count = self.sort_members(backend, view, members)?;
        let numbers = backend.cl().queue().read(made(self.values.get())?, ..count)?;
        Ok(runs(&numbers, &Vec::from_iter(members.iter().map(Member::items)), commutes))
    }

    fn sort_members(
        &mut self,
        backend: &Backend,
        view: &View,
        members: &[Member],
    ) -> Result<usize> {
        let count = checked_total(members.iter().map(Member::items))?;
        let kernel = backend.kernel(KERNELS, "list_depths")?;
        self.sort(backend.cl(), [count, MOST_ITEMS], |keys, numbers| {
            let mut first = 0;
            for member @ &Member { sprites, per_sprite } in members {
                let (items, per_particle) =
                    (member.items() as u32, (per_sprite * sprites.per_particle) as u32);
                let (per_sprite, to_depth) = (per_sprite as u32, view.constants.to_depth);
                backend.for_each(
                    &kernel,
                    items as usize,
                    &[
                        sprites.buffer,
                        &sprites.stride,
                        &per_sprite,
                        &per_particle,
                        &to_depth,
                        &first,
                        &items,
                        keys,
                        numbers,
                    ],
                )?;
                first += items;
            }
            Ok(())
        })?;
        Ok(count)
    }
}

/// The sum of `counts`, if so many items can be numbered.
pub(super) fn checked_total(counts: impl Iterator<Item = usize>) -> Result<usize> {
    match counts.fold(0, usize::saturating_add) {
        total @ ..=MOST_ITEMS => Ok(total),
        total => Err(Error::TooLarge {
            what: format!("a list of {total} sprites and triangles"),
            needed: (total as u64).saturating_mul(4),
            available: 4 * MOST_ITEMS as u64,
            remedy: "draw fewer particles or a simpler mesh, or use the gl rasteriser",
        }),
    }
}

/// `numbers` run through members of these `sizes`.
fn runs(
    numbers: &[u32],
    sizes: &[usize],
    commutes: impl Fn(usize) -> bool,
) -> Vec<(usize, Range<usize>)> {
    let starts = Vec::from_iter(
        sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))),
    );
    let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
    // Each member's last run, and the first run after which all commute.
    let (mut last, mut commuting_from) = (vec![None::<usize>; sizes.len()], 0);
    for &number in numbers {
        let member = starts.partition_point(|&start| start <= number as usize) - 1;
        let item = number as usize - starts[member];
        let earliest = if commutes(member) { commuting_from } else { runs.len().saturating_sub(1) };
        match last[member].filter(|&run| run >= earliest && runs[run].1.end == item) {
            Some(run) => runs[run].1.end += 1,
            None => {
                last[member] = Some(runs.len());
                runs.push((member, item..item + 1));
            }
        }
        if !commutes(member) {
            commuting_from = runs.len();
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_are_joined_only_across_what_commutes() {
        // Members 0 and 2 are additive, 1 is empty, and 3 covers.
        let runs = super::runs(&[0, 3, 1, 4, 6, 7, 2, 8, 5], &[3, 0, 3, 3], |member| member < 3);
        assert_eq!(runs, [(0, 0..2), (2, 0..2), (3, 0..2), (0, 2..3), (3, 2..3), (2, 2..3)]);
    }
}
