//! Which frames of a range are recorded.

use std::ops::Range;

/// `count` frames from `start`, spread evenly over `span` frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrameSelection {
    start: u64,
    span: u128,
    pub count: u64,
}

impl FrameSelection {
    /// Every `stride`th frame of a range that is not empty.
    pub fn every(stride: u64, frames: &Range<u64>) -> Self {
        let count = (frames.end - frames.start).div_ceil(stride);
        Self { start: frames.start, span: u128::from(count) * u128::from(stride), count }
    }

    /// At most `count` frames, evenly spaced, so that a range that loops still does.
    pub fn spread(count: u64, frames: &Range<u64>) -> Self {
        let span = frames.end - frames.start;
        Self { start: frames.start, span: span.into(), count: count.min(span) }
    }

    pub fn frame(&self, index: u64) -> u64 {
        self.start + (u128::from(index) * self.span / u128::from(self.count)) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(selection: FrameSelection) -> Vec<u64> {
        (0..selection.count).map(|index| selection.frame(index)).collect()
    }

    #[test]
    fn a_stride_is_step_by() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (start, stride) = (random.u64(..100), random.usize(1..20));
            let range = start..start + random.u64(1..100);
            let selection = FrameSelection::every(stride as u64, &range);
            assert_eq!(frames(selection), range.step_by(stride).collect::<Vec<_>>());
        }
    }

    #[test]
    fn spread_frames_never_repeat() {
        assert_eq!(frames(FrameSelection::spread(4, &(10..20))), [10, 12, 15, 17]);
        assert_eq!(frames(FrameSelection::spread(4, &(10..13))), [10, 11, 12]);
    }
}
