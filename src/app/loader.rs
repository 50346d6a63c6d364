//! Reads files and compiles kernels on another thread, so that the window stays alive.

use std::cell::LazyCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::JoinHandle;

use super::quality::Quality;
use super::warm_up::WarmUp;
use crate::interop::{self, Interop};
use crate::platform::Headless;
use crate::scene::SceneAssets;
use crate::watch::Watch;
use crate::world::Prepared;
use crate::{Error, Result, Scene, cl, progress};

/// How far a job takes its scene. Each goes on from the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Goal {
    /// The contents of its files.
    Read,
    /// Its particles at frame 0.
    Prepare,
    /// With every kernel and shader tried out first.
    WarmUp,
    /// With as many features and particles as keep the window fluid.
    Adapt,
}

/// The contents of a job's files.
pub(super) enum Files {
    Known(Arc<SceneAssets>),
    /// To be read, but for those that have not changed since this earlier version of the scene.
    Reread(Arc<SceneAssets>),
}

pub(super) struct Job {
    pub scene: Scene,
    pub files: Files,
    pub goal: Goal,
    /// The window's, in pixels.
    pub size: [u32; 2],
}

pub(super) struct Loaded {
    pub scene: Scene,
    pub assets: Arc<SceneAssets>,
    pub prepared: Option<Prepared>,
    /// What [`Goal::Adapt`] has turned the scene down to.
    pub quality: Quality,
}

/// What came of a job, and the files that it read.
pub(super) type JobResult = (Result<Loaded>, Watch);

impl Job {
    /// The particles are made in `context`, and any warm-up runs on `headless`.
    fn run(self, context: &cl::Context, headless: Option<&Interop>) -> JobResult {
        let Self { mut scene, files, goal, size } = self;
        Watch::record(|| {
            let assets = match files {
                Files::Known(assets) => assets,
                Files::Reread(earlier) => scene.reload_assets(&earlier)?.into(),
            };
            let mut quality = Quality::Full;
            if let Some(headless) = headless {
                let mut warm_up = WarmUp::new(headless, &mut scene, &assets, size)?;
                if goal == Goal::Adapt {
                    quality = warm_up.adapt()?;
                } else {
                    warm_up.run()?;
                }
            }
            let prepared = (goal > Goal::Read).then(|| Prepared::new(context, &scene, &assets));
            Ok(Loaded { prepared: prepared.transpose()?, scene, assets, quality })
        })
    }
}

/// The thread. It takes one job at a time.
pub(super) struct Loader {
    jobs: Option<Sender<Job>>,
    outcomes: Receiver<JobResult>,
    /// How much of the job is done.
    percent: Arc<AtomicU8>,
    thread: Option<JoinHandle<()>>,
}

impl Loader {
    pub fn new(context: &cl::Context, options: &interop::Options) -> Result<Self> {
        let (context, options) = (context.clone(), options.clone());
        let ((jobs, inbox), (outbox, outcomes)) = (mpsc::channel::<Job>(), mpsc::channel());
        let percent = Arc::new(AtomicU8::new(0));
        let reported = percent.clone();
        let work = move || {
            let _observation = progress::observe(move |share| {
                reported.store((100.0 * share) as u8, Ordering::Relaxed)
            });
            let headless = LazyCell::new(|| {
                Headless::new(&options).inspect_err(|error| log::debug!("no warm-up: {error}"))
            });
            for job in inbox {
                progress::restart();
                progress::expect_start(job.scene.system.len());
                let headless = (job.goal >= Goal::WarmUp).then(|| headless.as_ref().ok()).flatten();
                let _ = outbox.send(job.run(&context, headless.map(Headless::interop)));
            }
        };
        // Compilers recurse deeply, and expect a main thread's stack.
        let thread = std::thread::Builder::new().name("loader".into()).stack_size(16 << 20);
        let thread = thread
            .spawn(work)
            .map_err(|cause| Error::unavailable(format!("cannot start a thread: {cause}")))?;
        Ok(Self { jobs: Some(jobs), outcomes, percent, thread: Some(thread) })
    }

    #[cfg(feature = "panel")]
    pub fn percent(&self) -> u8 {
        self.percent.load(Ordering::Relaxed)
    }

    pub fn start(&self, job: Job) {
        self.percent.store(0, Ordering::Relaxed);
        // If the thread is gone, `try_result` says so.
        if let Some(jobs) = &self.jobs {
            let _ = jobs.send(job);
        }
    }

    /// That of the job, once it is done.
    pub fn try_result(&self) -> Result<Option<JobResult>> {
        match self.outcomes.try_recv() {
            Ok(outcome) => Ok(Some(outcome)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(Error::unavailable("the loader has stopped")),
        }
    }
}

impl Drop for Loader {
    /// A driver may crash if the process ends while it compiles.
    fn drop(&mut self) {
        self.jobs = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
