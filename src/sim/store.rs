//! One system's particles on the device, as `kernels/storage.cl` lays them out.

use std::cell::Cell;

use super::plan::Plan;
use super::program::Launch;
use super::roster::Placements;
use super::shared::{Frame, Ring, Settings};
use super::sight::Sight;
use crate::Result;
use crate::cl::{self, Arg, Buffer, Kernel};

pub(crate) struct Store {
    pub(super) context: cl::Context,
    pub(super) capacity: u32,
    settings: Buffer<Settings>,
    /// What `settings` holds.
    sent: Settings,
    /// For a loaded effect.
    pub(super) placements: Placements,
    /// For a collider of type `depth`, once a view has been drawn.
    pub(super) sight: Option<Sight>,
    /// Births read one and write the other, so that they need no launch before them to make room.
    rings: [Buffer<Ring>; 2],
    ring_in_use: Cell<usize>,
    /// The end of the last step.
    pub(super) frame: Frame,
    /// That step's `advance`, if it has been put off.
    owed: Cell<Option<(Kernel, Frame)>>,
    arrays: Vec<Buffer<u32>>,
    tables: Buffer<f32>,
    launch: Launch,
}

impl Store {
    pub(super) fn new(context: &cl::Context, plan: &Plan) -> Result<Self> {
        let capacity = plan.settings.capacity;
        let arrays = (0..plan.arrays).map(|_| Buffer::new(context, capacity as usize));
        let ring = || Buffer::from_slice(context, &[Ring::default()]);
        Ok(Self {
            context: context.clone(),
            capacity,
            settings: Buffer::from_slice(context, &[plan.settings])?,
            sent: plan.settings,
            placements: Placements::default(),
            sight: None,
            rings: [ring()?, ring()?],
            ring_in_use: Cell::new(0),
            frame: Frame { time: 0.0, dt: 0.0, step: 0, lag: 0.0 },
            owed: Cell::new(None),
            arrays: arrays.collect::<Result<_>>()?,
            tables: Buffer::from_slice(context, plan.tables.values())?,
            launch: Launch::on(context).widened_for(plan.schedule.most_within(0.0) as usize),
        })
    }

    pub(super) fn ring(&self) -> &Buffer<Ring> {
        &self.rings[self.ring_in_use.get()]
    }

    /// As the device has them.
    pub(super) fn settings(&self) -> &Settings {
        &self.sent
    }

    /// Sends `settings` to the device, unless it has them.
    pub(super) fn set_settings(&mut self, settings: &Settings) -> Result<()> {
        if self.sent == *settings {
            return Ok(());
        }
        self.catch_up()?;
        self.sent = *settings;
        self.context.queue().write(&self.settings, 0, std::slice::from_ref(settings))
    }

    pub(super) fn tables_len(&self) -> usize {
        self.tables.len()
    }

    pub(super) fn write_tables(&self, offset: usize, values: &[f32]) -> Result<()> {
        self.catch_up()?;
        self.context.queue().write(&self.tables, offset, values)
    }

    /// Puts this step's `advance` off until the particles are next needed, since a kernel that draws
    /// them can take the step on its way. It must leave the ring as it is.
    pub(super) fn put_off(&self, advance: &Kernel) -> Result<()> {
        self.catch_up()?;
        self.owed.set(Some((advance.clone(), self.frame)));
        Ok(())
    }

    /// The end of the step that has been put off, which is now the caller's to take.
    pub(super) fn take_owed_step(&self) -> Option<Frame> {
        self.owed.take().map(|(_, frame)| frame)
    }

    /// Starts the step that has been put off, if there is one.
    pub(super) fn catch_up(&self) -> Result<()> {
        let Some((advance, frame)) = self.owed.take() else { return Ok(()) };
        self.run_at(&frame, &advance, self.capacity, &[])
    }

    /// Launches a kernel that takes the system, the ring, the frame and `rest`, over at most `count` items.
    pub(super) fn run(&self, kernel: &Kernel, count: u32, rest: &[&dyn Arg]) -> Result<()> {
        self.catch_up()?;
        self.run_at(&self.frame, kernel, count, rest)
    }

    /// The same for a kernel that takes `BIRTH_PARAMETERS` and `rest`.
    pub(super) fn run_births(
        &self,
        kernel: &Kernel,
        count: u32,
        follows_advance: bool,
        rest: &[&dyn Arg],
    ) -> Result<()> {
        let (next, follows_advance) = (1 - self.ring_in_use.get(), u32::from(follows_advance));
        self.run(
            kernel,
            // Births past the capacity replace each other, and are never made.
            count.min(self.capacity),
            &[&[&self.rings[next] as &dyn Arg, &follows_advance], rest].concat(),
        )?;
        self.ring_in_use.set(next);
        Ok(())
    }

    fn run_at(&self, frame: &Frame, kernel: &Kernel, count: u32, rest: &[&dyn Arg]) -> Result<()> {
        let arrays: Vec<_> = self.arrays.iter().map(Buffer::untyped).collect();
        let mut args: Vec<&dyn Arg> = arrays.iter().map(|array| array as &dyn Arg).collect();
        let roster = self.placements.roster.as_deref();
        let sight = self.sight.as_ref().map(|sight| &*sight.0);
        args.extend([
            &self.settings as &dyn Arg,
            &self.tables,
            &roster,
            &self.placements.start,
            &sight,
            self.ring(),
            frame,
        ]);
        args.extend(rest);
        self.context.queue().run(kernel, self.launch.over(count as usize), &args[..])
    }
}
