//! The kernels that a system may never launch, and that are compiled only when it does.

use super::System;
use crate::cl::Kernel;
use crate::compile::{DrawMode, DrawOrder, DrawPass};
use crate::compute::ProgramCache;
use crate::{Result, scene};

impl System {
    pub(in crate::sim) fn seldom_used_kernels(keys: &scene::System) -> Vec<&'static str> {
        let (mode, mut names) = (DrawMode::of(&keys.draw), vec!["inspect"]);
        names.extend((mode.order == DrawOrder::Any).then_some("rank"));
        if mode.pass == DrawPass::Points {
            names.extend([
                "fill_sprites",
                "splat_among_solids",
                "splat_dust",
                "splat_through_dust",
            ]);
        }
        names
    }

    /// From its program, or else from one of the kernel's own.
    pub fn kernel(&self, name: &'static str) -> Result<Kernel> {
        let mut kernels = self.lazy_kernels.borrow_mut();
        if let Some(kernel) = kernels.iter().find(|kernel| kernel.name() == name) {
            return Ok(kernel.clone());
        }
        let mut program = self.program.clone();
        if !program.kernel_names().any(|known| known == name) {
            let mut variant = self.structure.kernels.clone();
            variant.keep_kernels(&[name]);
            program = ProgramCache::new(program.context())
                .build(&format!("the system `{}`", self.name), variant)?;
        }
        Ok(kernels.push_mut(program.kernel(name)?).clone())
    }
}
