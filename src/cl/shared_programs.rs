//! The programs of a context that are still in use.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use sha2::{Digest, Sha256};

use super::handle::lock;
use crate::Result;

/// By the hash of their options and text. They are weak and untyped, since a program holds its context.
#[derive(Default)]
pub(super) struct SharedPrograms(Mutex<HashMap<[u8; 32], Weak<dyn Any + Send + Sync>>>);

impl SharedPrograms {
    /// The lock is not held during `build`, so that builds can overlap.
    pub fn get_or_build<T: Any + Send + Sync>(
        &self,
        options: &[String],
        code: &str,
        build: impl FnOnce() -> Result<Arc<T>>,
    ) -> Result<Arc<T>> {
        let key = Sha256::digest([&options.join(" "), code].join("\0")).into();
        let found = lock(&self.0).get(&key).and_then(Weak::upgrade);
        if let Some(program) = found.and_then(|it| it.downcast().ok()) {
            return Ok(program);
        }
        let program = build()?;
        let mut programs = lock(&self.0);
        programs.retain(|_, program| program.strong_count() > 0);
        programs.insert(key, Arc::<T>::downgrade(&program));
        Ok(program)
    }
}
