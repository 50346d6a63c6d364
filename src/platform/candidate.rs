//! An OpenGL context that is opened only if it is needed.

use std::cell::LazyCell;

use crate::{Result, gl};

type Open = Box<dyn FnOnce() -> Result<gl::Context>>;

/// One way to a context, which is taken when it is first needed.
pub(super) struct Candidate {
    pub api: &'static str,
    context: LazyCell<Result<gl::Context>, Open>,
}

impl Candidate {
    pub fn new(api: &'static str, open: impl FnOnce() -> Result<gl::Context> + 'static) -> Self {
        Self { api, context: LazyCell::new(Box::new(open)) }
    }

    pub fn context(&self) -> Result<&gl::Context, String> {
        self.context.as_ref().map_err(|error| format!("{}: {error}", self.api))
    }
}
