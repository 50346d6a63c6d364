//! State is what carries from step to step. All other buffers are scratch, or parameters.
//!
//! Whatever has state lists it in a `visit_state`, which serves both to save and to restore.

use std::any::Any;

use crate::cl::Buffer;
use crate::layout::Data;
use crate::{Error, Result};

/// Copies of a simulation's state, in the order of the visit. Buffers stay on the device.
#[derive(Default)]
pub(crate) struct Snapshot(Vec<Box<dyn Any>>);

pub(super) enum State<'a> {
    Saving(&'a mut Vec<Box<dyn Any>>),
    Restoring(std::slice::Iter<'a, Box<dyn Any>>),
}

impl<'a> State<'a> {
    pub fn saving(snapshot: &'a mut Snapshot) -> Self {
        Self::Saving(&mut snapshot.0)
    }

    pub fn restoring(snapshot: &'a Snapshot) -> Self {
        Self::Restoring(snapshot.0.iter())
    }

    /// State on the host.
    pub fn value<T: Clone + 'static>(&mut self, value: &mut T) -> Result<()> {
        match self {
            Self::Saving(copies) => copies.push(Box::new(value.clone())),
            Self::Restoring(copies) => value.clone_from(next(copies)?),
        }
        Ok(())
    }

    /// State on the device.
    pub fn buffer<T: Data + 'static>(&mut self, buffer: &Buffer<T>) -> Result<()> {
        let queue = buffer.context().queue();
        match self {
            Self::Saving(copies) => {
                let copy = Buffer::<T>::new(buffer.context(), buffer.len())?;
                queue.copy(buffer, .., &copy, 0)?;
                copies.push(Box::new(copy));
                Ok(())
            }
            Self::Restoring(copies) => queue.copy(next(copies)?, .., buffer, 0).map(drop),
        }
    }
}

fn next<'a, T: 'static>(copies: &mut std::slice::Iter<'a, Box<dyn Any>>) -> Result<&'a T> {
    let copy = copies.next().and_then(|copy| copy.downcast_ref());
    copy.ok_or_else(|| Error::misuse("restore", "the snapshot is of another scene"))
}
