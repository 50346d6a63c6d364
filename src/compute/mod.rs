//! What simulation and rendering both use to run kernels.

mod launch;
mod programs;
mod scratch;
mod sort;

pub(crate) use launch::{BLOCK, Launch};
pub(crate) use programs::ProgramCache;
pub(crate) use scratch::ScratchBuffer;
pub(crate) use sort::Sorter;

/// Declares a struct of kernels, each in the field of its name.
macro_rules! kernels {
    ($name:ident: $($kernel:ident),+ $(,)?) => {
        struct $name {$($kernel: $crate::cl::Kernel,)+}

        impl $name {
            fn of(program: &$crate::cl::Program) -> $crate::Result<Self> {
                Ok(Self {$($kernel: program.kernel(stringify!($kernel))?,)+})
            }
        }
    };
}
pub(crate) use kernels;
