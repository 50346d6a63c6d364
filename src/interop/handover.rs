//! How a shared object passes from OpenGL to OpenCL and back.

use cl3::types::cl_mem;

use super::Interop;
use crate::Result;

/// One shared object's steps in a scope, in the order in which they are taken.
pub trait Handover {
    fn interop(&self) -> &Interop;

    /// Before OpenGL finishes.
    fn leave_gl(&self) -> Result<()> {
        Ok(())
    }

    /// What the driver's acquire and release calls have to cover.
    fn driver_object(&self) -> Option<cl_mem>;

    /// After the acquire call.
    fn enter_cl(&self) -> Result<()>;

    /// Before the release call.
    fn leave_cl(&self) -> Result<()>;

    /// After OpenCL has finished.
    fn enter_gl(&self) -> Result<()> {
        Ok(())
    }
}
