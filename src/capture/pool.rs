//! Runs encoders beside the render loop, a bounded number at a time.

use std::collections::VecDeque;
use std::io;
use std::num::NonZero;
use std::thread::{self, JoinHandle};

/// The most bytes of raw frames that wait for an encoder.
const MEMORY_BUDGET: usize = 512 << 20;

/// Jobs in flight, whose results come back in the order of submission.
///
/// Each job has a thread of its own: starting one is nothing beside encoding a frame.
pub(super) struct Pool<T> {
    running: VecDeque<JoinHandle<T>>,
    limit: usize,
}

impl<T: Send + 'static> Pool<T> {
    pub fn new(limit: usize) -> Self {
        Self { running: VecDeque::new(), limit: limit.max(1) }
    }

    /// A job for each core, or fewer where frames are huge.
    pub fn for_frames(frame_bytes: usize) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Self::new(cores.min(MEMORY_BUDGET / frame_bytes))
    }

    /// The result of the oldest job if that is done, or must be waited for to make room.
    pub fn pop_due(&mut self) -> Option<T> {
        let full = self.running.len() >= self.limit;
        if full || self.running.front()?.is_finished() { self.wait_oldest() } else { None }
    }

    /// Starts `job`. Empty [`pop_due`](Self::pop_due) first.
    pub fn start(&mut self, job: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
        debug_assert!(self.running.len() < self.limit);
        self.running.push_back(thread::Builder::new().name("encoder".into()).spawn(job)?);
        Ok(())
    }

    /// Waits for the oldest job.
    pub fn wait_oldest(&mut self) -> Option<T> {
        let result = self.running.pop_front()?.join();
        Some(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

/// A job that outlived the program would leave its draft behind.
impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        self.running.drain(..).for_each(|job| drop(job.join()));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, mpsc};

    use super::*;

    #[test]
    fn results_keep_their_order_when_a_later_job_ends_first() {
        let (done, wait) = mpsc::channel();
        let mut pool = Pool::new(2);
        pool.start(move || wait.recv().map(|()| "first").unwrap()).unwrap();
        assert_eq!(pool.pop_due(), None);
        pool.start(move || done.send(()).map(|()| "second").unwrap()).unwrap();
        assert_eq!(pool.pop_due(), Some("first"));
        assert_eq!([pool.wait_oldest(), pool.wait_oldest()], [Some("second"), None]);
    }

    #[test]
    fn frames_in_flight_are_bounded_and_none_outlives_the_pool() {
        let (frame, mut pool) = (Arc::new(()), Pool::new(3));
        for _ in 0..200 {
            while pool.pop_due().is_some() {}
            let held = Arc::clone(&frame);
            pool.start(move || held).unwrap();
            assert!(Arc::strong_count(&frame) <= 1 + 3);
        }
        drop(pool);
        assert_eq!(Arc::strong_count(&frame), 1);
    }
}
