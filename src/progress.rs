//! Moves slow work, such as compiling, to other threads, while this one keeps a window alive.
#![cfg_attr(not(feature = "window"), allow(dead_code))]

use std::cell::RefCell;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

/// About how many jobs there are. Each program's build is one, and so is each kernel's first launch.
const JOBS_PER_SYSTEM: usize = 5;
const JOBS_PER_FRAME: usize = 35;

/// How often the observer is called during a wait.
const PERIOD: Duration = Duration::from_millis(15);
/// Compilers recurse deeply, and expect a main thread's stack.
const STACK_BYTES: usize = 16 << 20;

thread_local! {
    static OBSERVER: RefCell<Option<Observer>> = const { RefCell::new(None) };
}

struct Observer {
    report: Box<dyn FnMut(f32)>,
    count: JobCount,
}

/// Jobs are found as the work goes on, so the share is an estimate. It never falls.
#[derive(Default)]
struct JobCount {
    done: usize,
    expected: usize,
    /// When more were last expected.
    earlier_share: f32,
    earlier_done: usize,
}

impl JobCount {
    fn share(&self) -> f32 {
        let since = (self.done - self.earlier_done) as f32;
        let left = self.expected.saturating_sub(self.done).max(2) as f32;
        self.earlier_share + (1.0 - self.earlier_share) * since / (since + left)
    }

    fn expect(&mut self, jobs: usize) {
        (self.earlier_share, self.earlier_done) = (self.share(), self.done);
        self.expected = self.expected.max(self.done) + jobs;
    }
}

/// Until it is dropped, this thread's waits are reported.
pub(crate) struct Observation(());

impl Drop for Observation {
    fn drop(&mut self) {
        OBSERVER.take();
    }
}

/// `report` is called again and again during each wait, with the share of the work that is done.
pub(crate) fn observe(report: impl FnMut(f32) + 'static) -> Observation {
    OBSERVER.set(Some(Observer { report: Box::new(report), count: JobCount::default() }));
    Observation(())
}

pub(crate) fn is_observed() -> bool {
    OBSERVER.with_borrow(Option::is_some)
}

/// Announces the jobs of so many more `systems`.
pub(crate) fn expect_systems(systems: usize) {
    expect(JOBS_PER_SYSTEM * systems);
}

/// Announces those of a scene with so many `systems`, and of its first frame.
pub(crate) fn expect_start(systems: usize) {
    expect(JOBS_PER_FRAME + JOBS_PER_SYSTEM * systems);
}

fn expect(jobs: usize) {
    with_count(|count| count.expect(jobs));
}

/// Makes the share start from 0.
pub(crate) fn restart() {
    with_count(|count| *count = JobCount::default());
}

fn with_count(change: impl FnOnce(&mut JobCount)) {
    OBSERVER.with_borrow_mut(|observer| observer.as_mut().map(|it| change(&mut it.count)));
}

/// Runs `job`, on another thread if this one is observed.
pub(crate) fn wait_for<T: Send>(job: impl Fn() -> T + Sync) -> T {
    map(&[()], 1, |()| job()).swap_remove(0)
}

/// Runs `job` for each of `items`, on up to so many `threads`.
pub(crate) fn map<I: Sync, T: Send>(
    items: &[I],
    threads: usize,
    job: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    let threads = threads.min(items.len());
    if threads <= 1 && !is_observed() {
        return items.iter().map(job).collect();
    }
    let (waiting, mut results) = (Mutex::new(items.iter().enumerate()), Vec::new());
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
    thread::scope(|scope| {
        let (sender, finished) = mpsc::channel();
        for sender in vec![sender; threads] {
            let work = |sender: mpsc::Sender<_>| {
                std::iter::from_fn(next).try_for_each(|(at, item)| sender.send((at, job(item))))
            };
            let thread = thread::Builder::new().name("loader".into()).stack_size(STACK_BYTES);
            // What finds no thread is done below.
            let _ = thread.spawn_scoped(scope, move || work(sender));
        }
        loop {
            match finished.recv_timeout(PERIOD) {
                Ok(result) => {
                    results.push(result);
                    with_count(|count| count.done += 1);
                }
                Err(mpsc::RecvTimeoutError::Timeout) => report(),
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
        }
    });
    results.extend(std::iter::from_fn(next).map(|(at, item)| (at, job(item))));
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The observer is set aside meanwhile, so that its own work is not reported to it.
fn report() {
    if let Some(mut observer) = OBSERVER.take() {
        (observer.report)(observer.count.share());
        OBSERVER.set(Some(observer));
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn results_keep_their_order_and_the_share_rises_whatever_was_expected() {
        static REPORTS: AtomicUsize = AtomicUsize::new(0);
        let shares = Rc::new(RefCell::new(Vec::new()));
        let seen = shares.clone();
        let _observation = observe(move |share| {
            seen.borrow_mut().push(share);
            REPORTS.fetch_add(1, Ordering::Relaxed);
        });
        let after_a_report = |&item: &usize| {
            let before = REPORTS.load(Ordering::Relaxed);
            while REPORTS.load(Ordering::Relaxed) == before {
                thread::yield_now();
            }
            2 * item
        };
        for expected in [1, 50, 0] {
            expect(expected);
            assert_eq!(map(&[1, 2, 3, 4, 5], 2, after_a_report), [2, 4, 6, 8, 10]);
        }
        let shares = shares.borrow();
        assert!(shares.is_sorted() && shares[0] == 0.0, "{shares:?}");
        assert!((0.5..1.0).contains(&shares[shares.len() - 1]), "{shares:?}");
    }
}
