//! A device in use, and its queue of commands.

use std::fmt;
use std::ptr::null;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use cl3::command_queue as commands;
use cl3::ext::*;

use super::handle::{Handle, lock};
use super::shared_programs::SharedPrograms;
use super::staging::StagingArea;
use super::status::Called;
use super::{ContextHandle, Device, Event};
use crate::Result;

/// A device in use: the owner of buffers, images and programs. Clones are the same context.
pub struct Context {
    queue: Queue,
}

/// The commands for a context's device, which run one after another and are timed.
///
/// Most commands return before they have run. If one then fails on the device, the error comes
/// from a later call that waits: [`Queue::finish`], a read, or [`Event::wait`].
#[doc(alias("command queue", "stream"))]
pub struct Queue {
    inner: Arc<Inner>,
}

/// The fields are released from first to last.
struct Inner {
    staging: StagingArea,
    queue: Handle,
    context: Arc<ContextHandle>,
    device: Device,
    commands: Mutex<()>,
    time_waiting: Mutex<Duration>,
    programs: SharedPrograms,
}

impl Context {
    /// Starts to use `device`.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_properties(device, &[])
    }

    /// `properties` are pairs of key and value. The platform and the final 0 are added if absent.
    pub(crate) fn with_properties(device: &Device, properties: &[isize]) -> Result<Self> {
        let platform_key = CL_CONTEXT_PLATFORM;
        let mut list = vec![platform_key, device.platform().raw() as isize];
        list.extend(properties.chunks_exact(2).filter(|pair| pair[0] != platform_key).flatten());
        list.push(0);
        let context = Arc::new(ContextHandle::create(device, &list)?);
        // SAFETY: the queue is new, and is for the context's own device.
        let queue = unsafe {
            let queue = commands::create_command_queue(
                context.raw(),
                device.raw(),
                CL_QUEUE_PROFILING_ENABLE,
            );
            Handle::new(queue.called("clCreateCommandQueue")?, commands::release_command_queue)
        };
        // SAFETY: `Inner` drops the staging area before the queue.
        let staging = unsafe { StagingArea::new(context.raw(), queue.raw()) }?;
        let inner = Inner {
            staging,
            queue,
            context,
            device: device.clone(),
            commands: Mutex::default(),
            time_waiting: Mutex::default(),
            programs: SharedPrograms::default(),
        };
        Ok(Self { queue: Queue { inner: Arc::new(inner) } })
    }

    /// Its one queue.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Its device.
    pub fn device(&self) -> &Device {
        &self.queue.inner.device
    }

    pub(super) fn shared_programs(&self) -> &SharedPrograms {
        &self.queue.inner.programs
    }

    pub(crate) fn raw(&self) -> cl_context {
        self.queue.inner.context.raw()
    }
}

impl Queue {
    /// Sends the commands so far to the device, without waiting for them.
    pub fn flush(&self) -> Result<()> {
        commands::flush(self.raw()).called("clFlush")
    }

    /// Waits until the commands so far have run.
    #[doc(alias("clFinish", "synchronize"))]
    pub fn finish(&self) -> Result<()> {
        commands::finish(self.raw()).called("clFinish")?;
        self.staging().collect()
    }

    /// An event that completes when the commands so far have run.
    pub fn marker(&self) -> Result<Event> {
        // SAFETY: the queue is alive, the wait list is empty, and the event is new.
        unsafe {
            let marker = commands::enqueue_marker_with_wait_list(self.raw(), 0, null());
            self.enqueued("clEnqueueMarkerWithWaitList", marker)
        }
    }

    /// The context that this is the queue of.
    pub fn context(&self) -> Context {
        Context { queue: Self { inner: Arc::clone(&self.inner) } }
    }

    pub(crate) fn raw(&self) -> cl_command_queue {
        self.inner.queue.raw()
    }

    /// The time for which the host has been blocked on reads of buffers so far.
    pub(crate) fn time_waiting(&self) -> Duration {
        *lock(&self.inner.time_waiting)
    }

    pub(super) fn wait_for_read(&self, read: &Event) -> Result<()> {
        let start = Instant::now();
        let outcome = read.wait();
        *lock(&self.inner.time_waiting) += start.elapsed();
        outcome
    }

    /// Keeps the driver's context, and not this queue.
    pub(crate) fn context_handle(&self) -> Arc<ContextHandle> {
        Arc::clone(&self.inner.context)
    }

    pub(super) fn staging(&self) -> &StagingArea {
        &self.inner.staging
    }

    pub(super) fn belongs_to(&self, context: &Context) -> bool {
        Arc::ptr_eq(&self.inner, &context.queue.inner)
    }

    /// No other thread can start a command or a map until the guard is dropped.
    pub(super) fn lock(&self) -> MutexGuard<'_, ()> {
        lock(&self.inner.commands)
    }

    /// Takes over what the driver function `call` returned.
    ///
    /// # Safety
    /// The caller gives up one reference to the event, which is of this queue.
    pub(super) unsafe fn enqueued(
        &self,
        call: &'static str,
        raw: Result<cl_event, i32>,
    ) -> Result<Event> {
        // SAFETY: the caller gives up this reference.
        let handle = unsafe { Handle::new(raw.called(call)?, cl3::event::release_event) };
        Ok(Event::new(call, handle, self.context_handle()))
    }
}

impl Clone for Context {
    fn clone(&self) -> Self {
        self.queue.context()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(&self.device().info().name).finish()
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Queue").field(&self.inner.device.info().name).finish()
    }
}
