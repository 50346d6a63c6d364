//! Stands in for the checks of PoCL's kernel cache on systems other than 64-bit Linux.

use crate::Result;

pub(super) enum PoclCache {}

impl PoclCache {
    pub fn get() -> Option<&'static Self> {
        None
    }

    pub fn relocation(&self) -> Option<&str> {
        match *self {}
    }

    pub fn check(&self) -> Result<()> {
        match *self {}
    }

    pub fn guard<T>(&self, _build: impl FnOnce() -> Result<T>) -> Result<T> {
        match *self {}
    }
}
