//! The acquire scope: the only place where OpenCL can reach a shared object.

use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::time::{Duration, Instant};

use cl3::types::cl_mem;

use super::handover::Handover;
use super::{Interop, SharedBuffer, SharedRenderbuffer, SharedTexture};
use crate::layout::Data;
use crate::{Error, Result, cl};

impl Interop {
    /// Lends `objects` to OpenCL while `work` runs, with one acquire and one release for them all.
    ///
    /// `objects` is `&mut` of a shared object, or a tuple, `Vec` or `Option` of such. `work` gets
    /// the queue, and the same shape made of [`&cl::Buffer`](cl::Buffer) and [`&cl::Image`](cl::Image).
    /// They see all that OpenGL was asked to do before. When this returns, OpenCL has finished all
    /// that is on the queue and OpenGL has the objects back, after an error or a panic too.
    ///
    /// # What does not compile
    ///
    /// A kernel gets the object that the scope lends:
    ///
    /// ```
    /// # use emberglow::{Result, cl::Kernel, interop::{Interop, SharedBuffer}};
    /// # fn frame(interop: &Interop, kernel: &Kernel, mut shared: SharedBuffer<f32>) -> Result<()> {
    /// interop.acquire(&mut shared, |queue, lent| queue.launch(kernel, 64, (lent,)))?;
    /// # Ok(()) }
    /// ```
    ///
    /// and never the shared object itself:
    ///
    /// ```compile_fail,E0277
    /// # use emberglow::{Result, cl::Kernel, interop::{Interop, SharedBuffer}};
    /// # fn frame(interop: &Interop, kernel: &Kernel, mut shared: SharedBuffer<f32>) -> Result<()> {
    /// interop.cl().queue().launch(kernel, 64, (&shared,))?;
    /// # Ok(()) }
    /// ```
    ///
    /// Results may leave the scope:
    ///
    /// ```
    /// # use emberglow::{Result, interop::{Interop, SharedBuffer}};
    /// # fn frame(interop: &Interop, mut shared: SharedBuffer<f32>) -> Result<()> {
    /// let kept = interop.acquire(&mut shared, |_, lent| Ok(lent.len()))?;
    /// # Ok(()) }
    /// ```
    ///
    /// and what was lent may not:
    ///
    /// ```compile_fail
    /// # use emberglow::{Result, interop::{Interop, SharedBuffer}};
    /// # fn frame(interop: &Interop, mut shared: SharedBuffer<f32>) -> Result<()> {
    /// let kept = interop.acquire(&mut shared, |_, lent| Ok(lent))?;
    /// # Ok(()) }
    /// ```
    ///
    /// OpenGL gets the object's name outside the scope:
    ///
    /// ```
    /// # use emberglow::{Result, glow, interop::{Interop, SharedBuffer}};
    /// # fn draw(_: &glow::Buffer) -> Result<()> { Ok(()) }
    /// # fn frame(interop: &Interop, mut shared: SharedBuffer<f32>) -> Result<()> {
    /// interop.acquire(&mut shared, |_, _| Ok(()))?;
    /// draw(shared.name())?;
    /// # Ok(()) }
    /// ```
    ///
    /// and not inside:
    ///
    /// ```compile_fail,E0502
    /// # use emberglow::{Result, glow, interop::{Interop, SharedBuffer}};
    /// # fn draw(_: &glow::Buffer) -> Result<()> { Ok(()) }
    /// # fn frame(interop: &Interop, mut shared: SharedBuffer<f32>) -> Result<()> {
    /// interop.acquire(&mut shared, |_, _| draw(shared.name()))?;
    /// # Ok(()) }
    /// ```
    #[doc(alias("clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects"))]
    pub fn acquire<O: Objects, R>(
        &self,
        objects: O,
        work: impl for<'a> FnOnce(&'a cl::Queue, O::Acquired<'a>) -> Result<R>,
    ) -> Result<R> {
        let mut parts = Vec::new();
        objects.list(&mut parts);
        let driver_objects = self.timed(|| self.take_from_gl(&parts))?;
        let outcome =
            panic::catch_unwind(AssertUnwindSafe(|| work(self.cl().queue(), objects.acquired())));
        let released = self.timed(|| self.give_to_gl(&parts, &driver_objects));
        let result = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        released.map(|()| result)
    }

    /// The time spent in acquiring and releasing so far, with the waits for both drivers.
    pub(crate) fn time_handing_over(&self) -> Duration {
        self.0.handover_time.get()
    }

    fn timed<R>(&self, handover: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = handover();
        self.0.handover_time.update(|total| total + start.elapsed());
        result
    }

    fn take_from_gl(&self, parts: &[&dyn Handover]) -> Result<Vec<cl_mem>> {
        if parts.iter().any(|part| !Rc::ptr_eq(&part.interop().0, &self.0)) {
            return Err(Error::misuse(
                "Interop::acquire",
                "one of the objects was made by another Interop",
            ));
        }
        parts.iter().try_for_each(|part| part.leave_gl())?;
        if !parts.is_empty() {
            self.gl().finish();
        }
        let driver_objects: Vec<_> = parts.iter().filter_map(|part| part.driver_object()).collect();
        if !driver_objects.is_empty() {
            self.mechanism().acquire(self.cl().queue(), &driver_objects)?;
        }
        if let Err(error) = parts.iter().try_for_each(|part| part.enter_cl()) {
            // Nothing is copied back, as OpenCL's side may be out of date. The first error is the cause.
            let _ = self.release(&driver_objects);
            return Err(error);
        }
        Ok(driver_objects)
    }

    fn give_to_gl(&self, parts: &[&dyn Handover], driver_objects: &[cl_mem]) -> Result<()> {
        let copied = parts.iter().try_for_each(|part| part.leave_cl());
        copied.and(self.release(driver_objects))?;
        parts.iter().try_for_each(|part| part.enter_gl())
    }

    fn release(&self, driver_objects: &[cl_mem]) -> Result<()> {
        let queue = self.cl().queue();
        // The work may have used another context.
        self.gl().current();
        let released = if driver_objects.is_empty() {
            Ok(())
        } else {
            self.mechanism().release(queue, driver_objects)
        };
        released.and(queue.finish())
    }
}

/// Seals [`Objects`]. The type stands apart from the methods, or it would need a `Self: 'a` bound,
/// which would allow only `'static` objects.
pub trait AcquiredType {
    type Acquired<'a>;
}

/// What [`Interop::acquire`] takes.
///
/// | Given | Lent |
/// |---|---|
/// | `&mut SharedBuffer<T>` | `&cl::Buffer<T>` |
/// | `&mut SharedTexture`, `&mut SharedRenderbuffer` | `&cl::Image` |
/// | a tuple of up to 8, a `Vec` or an `Option` of anything here | the same, of what is lent |
pub trait Objects: AcquiredType {
    #[doc(hidden)]
    fn list<'a>(&'a self, parts: &mut Vec<&'a dyn Handover>);

    #[doc(hidden)]
    fn acquired(&self) -> Self::Acquired<'_>;
}

macro_rules! object {
    ($shared:ty $(where $element:ident)?, $lent:ty, $($field:ident).+) => {
        impl$(<$element: Data>)? AcquiredType for &mut $shared {
            type Acquired<'a> = &'a $lent;
        }

        impl$(<$element: Data>)? Objects for &mut $shared {
            fn list<'a>(&'a self, parts: &mut Vec<&'a dyn Handover>) {
                parts.push(&**self);
            }

            fn acquired(&self) -> &$lent {
                &self.$($field).+
            }
        }
    };
}

object!(SharedBuffer<T> where T, cl::Buffer<T>, cl);
object!(SharedTexture, cl::Image, cl.image);
object!(SharedRenderbuffer, cl::Image, cl.image);

macro_rules! collection {
    ($collection:ident, $map:expr) => {
        impl<O: AcquiredType> AcquiredType for $collection<O> {
            type Acquired<'a> = $collection<O::Acquired<'a>>;
        }

        impl<O: Objects> Objects for $collection<O> {
            fn list<'a>(&'a self, parts: &mut Vec<&'a dyn Handover>) {
                self.iter().for_each(|objects| objects.list(parts));
            }

            fn acquired(&self) -> Self::Acquired<'_> {
                $map(self.iter().map(O::acquired))
            }
        }
    };
}

collection!(Vec, Vec::from_iter);
collection!(Option, Iterator::last);

macro_rules! tuple {
    ($($name:ident $index:tt),+) => {
        impl<$($name: AcquiredType),+> AcquiredType for ($($name,)+) {
            type Acquired<'a> = ($($name::Acquired<'a>,)+);
        }

        impl<$($name: Objects),+> Objects for ($($name,)+) {
            fn list<'a>(&'a self, parts: &mut Vec<&'a dyn Handover>) {
                $(self.$index.list(parts);)+
            }

            fn acquired(&self) -> Self::Acquired<'_> {
                ($(self.$index.acquired(),)+)
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
