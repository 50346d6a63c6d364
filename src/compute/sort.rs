//! A stable radix sort of `u32` keys with `u32` values.

mod method;
#[cfg(test)]
mod tests;

use method::Method;

use super::ProgramCache;
use crate::cl::{self, Buffer, Kernel, Work};
use crate::compile::Variant;
use crate::{Error, Result};

/// As errors call its program.
const WHAT: &str = "the sort";
/// Keeps the kernels' 32-bit indices clear of overflow.
const MOST_PAIRS: usize = 1 << 31;
/// Up to here one launch of one group is quicker than the launches of each pass.
const MOST_BLOCKS_FOR_ONE_GROUP: usize = 3;
/// Up to here each group of `scatter` adds up the counts sooner than a launch could do it for them all.
const MOST_BLOCKS_UNSCANNED: usize = 32;

/// Sorts pairs on one context's queue, and keeps its scratch memory between sorts.
pub(crate) struct Sorter {
    context: cl::Context,
    method: Method,
    count_digits: Kernel,
    scan_counts: Kernel,
    scatter: Kernel,
    sort_in_one_group: Kernel,
    scratch: Option<Scratch>,
}

struct Scratch {
    keys: Buffer<u32>,
    values: Buffer<u32>,
    /// How often each digit occurs in each block.
    counts: Buffer<u32>,
    /// How often each digit occurs in all.
    totals: Buffer<u32>,
}

impl Sorter {
    /// Builds the fastest kernels that the device can run.
    pub fn new(context: &cl::Context) -> Result<Self> {
        for method in Method::parallel(context.device().info()) {
            match Self::with_method(context, method) {
                Ok(sorter) if sorter.fits_device() => return Ok(sorter),
                Ok(_) => log::debug!("the device is too small to sort by {method:?}"),
                Err(error @ Error::Build { .. }) if method.has_warps => log::warn!("{error}"),
                Err(error) => return Err(error),
            }
        }
        Self::with_method(context, Method::SERIAL)
    }

    /// The program that [`new`](Self::new) tries first, for building ahead.
    pub fn program(context: &cl::Context) -> (String, Variant) {
        let method = Method::parallel(context.device().info()).next();
        (WHAT.into(), variant(method.unwrap_or(Method::SERIAL)))
    }

    fn with_method(context: &cl::Context, method: Method) -> Result<Self> {
        let program = ProgramCache::new(context).build(WHAT, variant(method))?;
        Ok(Self {
            context: context.clone(),
            method,
            count_digits: program.kernel("count_digits")?,
            scan_counts: program.kernel("scan_counts")?,
            scatter: program.kernel("scatter")?,
            sort_in_one_group: program.kernel("sort_in_one_group")?,
            scratch: None,
        })
    }

    fn fits_device(&self) -> bool {
        let local_memory = self.context.device().info().local_memory;
        let kernels =
            [&self.count_digits, &self.scan_counts, &self.scatter, &self.sort_in_one_group];
        kernels.map(Kernel::work_group_info).iter().all(|needs| {
            // NVIDIA reports 256 for any kernel, and compiles it to fit the size that it requires.
            (self.method.has_warps || needs.max_size >= self.method.group)
                && needs.local_memory <= local_memory
        })
    }

    /// Makes sure that sorts of up to so many `pairs` allocate nothing.
    pub fn reserve(&mut self, pairs: usize) -> Result<()> {
        // Scratch that is too small is freed before more is allocated.
        self.scratch.take_if(|scratch| scratch.keys.len() < pairs);
        if self.scratch.is_none() {
            self.scratch = Some(Scratch::new(&self.context, self.method, pairs)?);
        }
        Ok(())
    }

    /// Starts to sort the first `count` pairs by ascending key, in place, without waiting. Pairs
    /// with equal keys keep their order. `keys` and `values` are two different buffers.
    pub fn sort(&mut self, keys: &Buffer<u32>, values: &Buffer<u32>, count: usize) -> Result<()> {
        self.sort_bits([keys, values], count, u32::BITS)
    }

    /// The same for keys of at most so many `bits`, which takes fewer passes.
    pub fn sort_bits(
        &mut self,
        [keys, values]: [&Buffer<u32>; 2],
        count: usize,
        bits: u32,
    ) -> Result<()> {
        let room = keys.len().min(values.len()).min(MOST_PAIRS);
        if count > room {
            let message = format!("{count} pairs were given, and there can be at most {room}");
            return Err(Error::misuse("sort", message));
        }
        if count < 2 {
            return Ok(());
        }
        if self.scratch.as_ref().is_none_or(|scratch| scratch.keys.len() < count) {
            // With some to spare, so that a count that creeps up seldom allocates.
            self.reserve((count + count / 4).min(room))?;
        }
        match &self.scratch {
            Some(scratch) => self.launch([keys, values], scratch, count, bits),
            None => Ok(()),
        }
    }

    /// The passes are even in number, so the pairs end where they began.
    fn launch(
        &self,
        pairs: [&Buffer<u32>; 2],
        scratch: &Scratch,
        count: usize,
        bits: u32,
    ) -> Result<()> {
        let (queue, method) = (self.context.queue(), self.method);
        let (mut from, mut to) = (pairs, [&scratch.keys, &scratch.values]);
        let Scratch { counts, totals, .. } = scratch;
        let groups = |count: usize| Work::groups(count, method.group);
        let (blocks, count) = (count.div_ceil(method.block), count as u32);
        let bits = bits.next_multiple_of(2 * method.digit_bits as u32);
        if blocks <= MOST_BLOCKS_FOR_ONE_GROUP {
            let args = (from[0], from[1], to[0], to[1], count, bits);
            return queue.run(&self.sort_in_one_group, groups(1), args);
        }
        let totals = (blocks > MOST_BLOCKS_UNSCANNED).then_some(totals);
        for shift in (0..bits).step_by(method.digit_bits) {
            queue.run(&self.count_digits, groups(blocks), (from[0], count, shift, counts))?;
            if totals.is_some() {
                let args = (counts, blocks as u32, totals);
                queue.run(&self.scan_counts, groups(method.digits()), args)?;
            }
            let args = (from[0], from[1], to[0], to[1], count, shift, counts, totals);
            queue.run(&self.scatter, groups(blocks), args)?;
            (from, to) = (to, from);
        }
        Ok(())
    }
}

impl Scratch {
    fn new(context: &cl::Context, method: Method, pairs: usize) -> Result<Self> {
        Ok(Self {
            keys: Buffer::new(context, pairs)?,
            values: Buffer::new(context, pairs)?,
            counts: Buffer::new(context, method.digits() * pairs.div_ceil(method.block))?,
            totals: Buffer::new(context, method.digits())?,
        })
    }
}

fn variant(method: Method) -> Variant {
    let is_serial = method.group == 1;
    let mut variant =
        Variant::of(if is_serial { "kernels/sort/serial.cl" } else { "kernels/sort/tiles.cl" });
    variant.define("GROUP", method.group);
    variant.define("BLOCK", method.block);
    variant.define("DIGIT_BITS", method.digit_bits);
    variant.define("HAS_WARPS", method.has_warps);
    variant
}
