//! One system's particles on the device, as `kernels/particle/storage.cl` lays them out.

use std::cell::Cell;

use super::collision_depth::CollisionDepth;
use super::instance_buffer::InstanceRows;
use super::snapshot::State;
use crate::Result;
use crate::cl::{self, Arg, Buffer, Kernel, Work};
use crate::compile::{Clock, Parameters, Ring, Settings};
use crate::compute::{Launch, kernels};

kernels!(Kernels: advance, drop_dead);

pub(crate) struct Storage {
    pub context: cl::Context,
    pub capacity: u32,
    /// The end of the last step.
    pub(super) clock: Clock,
    /// For a loaded effect.
    pub(super) instances: InstanceRows,
    /// For a collider of type `depth`, once there is an image.
    pub(super) collision_depth: Option<CollisionDepth>,
    arrays: Vec<Buffer<u32>>,
    /// Births read one and write the other, so that they need no launch before them to make room.
    rings: [Buffer<Ring>; 2],
    ring_in_use: usize,
    /// Whether `advance` has run since the dead were last dropped.
    has_advanced: bool,
    /// The end of the step whose `advance` has been deferred.
    deferred: Cell<Option<Clock>>,
    settings: Buffer<Settings>,
    /// What `settings` holds.
    sent: Settings,
    tables: Buffer<f32>,
    kernels: Kernels,
    launch: Launch,
}

impl Storage {
    pub(super) fn new(
        program: &cl::Program,
        arrays: usize,
        parameters: &Parameters,
    ) -> Result<Self> {
        let (context, capacity) = (program.context(), parameters.settings.capacity);
        let arrays = (0..arrays).map(|_| Buffer::new(context, capacity as usize));
        let ring = || Buffer::from_slice(context, &[Ring::default()]);
        Ok(Self {
            context: context.clone(),
            capacity,
            clock: Clock { time: 0.0, dt: 0.0, step: 0, lag: 0.0 },
            instances: InstanceRows::default(),
            collision_depth: None,
            arrays: arrays.collect::<Result<_>>()?,
            rings: [ring()?, ring()?],
            ring_in_use: 0,
            has_advanced: false,
            deferred: Cell::new(None),
            settings: Buffer::from_slice(context, &[parameters.settings])?,
            sent: parameters.settings,
            tables: Buffer::from_slice(context, parameters.tables.values())?,
            kernels: Kernels::of(program)?,
            launch: Launch::on(context).widened_for(parameters.schedule.most_within(0.0) as usize),
        })
    }

    pub(super) fn ring(&self) -> &Buffer<Ring> {
        &self.rings[self.ring_in_use]
    }

    /// As the device has them.
    pub fn settings(&self) -> &Settings {
        &self.sent
    }

    pub(super) fn settings_buffer(&self) -> &Buffer<Settings> {
        &self.settings
    }

    /// Sends `settings` to the device, unless it has them.
    pub(super) fn set_settings(&mut self, settings: &Settings) -> Result<()> {
        self.patch_settings(settings, |_, _| false)
    }

    /// The same, unless `patch` takes on the change from the old settings to the new, and returns true.
    pub(super) fn patch_settings(
        &mut self,
        settings: &Settings,
        patch: impl FnOnce(&Settings, &Settings) -> bool,
    ) -> Result<()> {
        if self.sent == *settings {
            return Ok(());
        }
        self.run_deferred()?;
        let is_patched = patch(&self.sent, settings);
        self.sent = *settings;
        if is_patched {
            return Ok(());
        }
        self.context.queue().write(&self.settings, 0, std::slice::from_ref(settings))
    }

    pub(super) fn write_tables(&self, offset: usize, values: &[f32]) -> Result<()> {
        self.run_deferred()?;
        self.context.queue().write(&self.tables, offset, values)
    }

    /// Moves the particles through the step. If that `is_deferred`, it waits until they are next
    /// needed, so that a kernel which reads them anyway can do it. None may then die.
    pub(super) fn advance(&mut self, is_deferred: bool) -> Result<()> {
        self.run_deferred()?;
        self.deferred.set(Some(self.clock));
        self.has_advanced = true;
        if is_deferred { Ok(()) } else { self.run_deferred() }
    }

    pub fn has_deferred_step(&self) -> bool {
        self.deferred.get().is_some()
    }

    /// The end of the deferred step, which is now the caller's to take.
    pub fn take_deferred_step(&self) -> Option<Clock> {
        self.deferred.take()
    }

    /// Starts the deferred step, if there is one.
    pub(super) fn run_deferred(&self) -> Result<()> {
        let Some(clock) = self.deferred.take() else { return Ok(()) };
        self.run_at(&clock, &self.kernels.advance, self.capacity, &[])
    }

    /// Moves the start of the window past the dead, unless births have done so.
    pub(super) fn drop_dead(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.has_advanced) {
            return Ok(());
        }
        let args = (self.ring(), self.capacity);
        self.context.queue().run(&self.kernels.drop_dead, Work::groups(1, 1), args)
    }

    /// Launches a kernel that takes the system, the ring, the clock and `rest`, over at most `count` items.
    pub fn run(&self, kernel: &Kernel, count: u32, rest: &[&dyn Arg]) -> Result<()> {
        self.run_deferred()?;
        self.run_at(&self.clock, kernel, count, rest)
    }

    /// The same for a kernel that takes `BIRTH_PARAMETERS` and `rest`.
    pub(super) fn run_births(
        &mut self,
        kernel: &Kernel,
        count: u32,
        rest: &[&dyn Arg],
    ) -> Result<()> {
        let (next, follows_advance) = (1 - self.ring_in_use, u32::from(self.has_advanced));
        let args = [&[&self.rings[next] as &dyn Arg, &follows_advance], rest].concat();
        // Births past the capacity replace each other, and are never made.
        self.run(kernel, count.min(self.capacity), &args)?;
        (self.ring_in_use, self.has_advanced) = (next, false);
        Ok(())
    }

    fn run_at(&self, clock: &Clock, kernel: &Kernel, count: u32, rest: &[&dyn Arg]) -> Result<()> {
        let arrays: Vec<_> = self.arrays.iter().map(Buffer::untyped).collect();
        let mut args: Vec<&dyn Arg> = arrays.iter().map(|array| array as &dyn Arg).collect();
        let instances = self.instances.buffer.as_deref();
        let collision_depth = self.collision_depth.as_ref().map(|depth| &*depth.0);
        args.extend([
            &self.settings as &dyn Arg,
            &self.tables,
            &instances,
            &self.instances.start,
            &collision_depth,
            self.ring(),
            clock,
        ]);
        args.extend(rest);
        self.context.queue().run(kernel, self.launch.over(count as usize), &args[..])
    }

    pub(super) fn visit_state(&mut self, state: &mut State) -> Result<()> {
        self.run_deferred()?;
        state.value(&mut self.clock)?;
        state.value(&mut self.instances.start)?;
        state.value(&mut self.has_advanced)?;
        state.buffer(self.ring())?;
        self.arrays.iter().try_for_each(|array| state.buffer(array))
    }
}
