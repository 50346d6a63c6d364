//! State is what carries from step to step. All other buffers are scratch, or parameters.
//!
//! Whatever has state lists it in a `visit_state`, which serves both to save and to restore.

use std::any::Any;

use crate::cl::Buffer;
use crate::layout::Data;
use crate::{Error, Result};

/// Copies of a simulation's state, in the order of the visit. Buffers stay on the device.
#[derive(Default)]
pub(crate) struct Snapshot {
    copies: Vec<Box<dyn Any>>,
    bytes: u64,
}

impl Snapshot {
    /// Of device memory.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}

pub(super) enum State<'a> {
    Saving(&'a mut Snapshot),
    Restoring(std::slice::Iter<'a, Box<dyn Any>>),
}

impl<'a> State<'a> {
    pub fn saving(snapshot: &'a mut Snapshot) -> Self {
        Self::Saving(snapshot)
    }

    pub fn restoring(snapshot: &'a Snapshot) -> Self {
        Self::Restoring(snapshot.copies.iter())
    }

    pub fn is_restoring(&self) -> bool {
        matches!(self, Self::Restoring(_))
    }

    /// State on the host.
    pub fn value<T: Clone + 'static>(&mut self, value: &mut T) -> Result<()> {
        match self {
            Self::Saving(snapshot) => snapshot.copies.push(Box::new(value.clone())),
            Self::Restoring(copies) => value.clone_from(next(copies)?),
        }
        Ok(())
    }

    /// State on the device.
    pub fn buffer<T: Data + 'static>(&mut self, buffer: &Buffer<T>) -> Result<()> {
        let queue = buffer.context().queue();
        match self {
            Self::Saving(snapshot) => {
                let copy = Buffer::<T>::new(buffer.context(), buffer.len())?;
                queue.copy(buffer, .., &copy, 0)?;
                snapshot.bytes += copy.size_in_bytes() as u64;
                snapshot.copies.push(Box::new(copy));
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
