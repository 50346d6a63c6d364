//! Builds each variant of the kernels once, and keeps it. Two caches of one context share what both have.

use std::collections::HashMap;
use std::path::Path;

use super::launch::{BLOCK, Launch};
use crate::Result;
use crate::cl::{self, Source};
use crate::compile::{Author, Variant};

pub(crate) struct ProgramCache {
    context: cl::Context,
    built: HashMap<Variant, cl::Program>,
}

impl ProgramCache {
    pub fn new(context: &cl::Context) -> Self {
        Self { context: context.clone(), built: HashMap::new() }
    }

    pub fn context(&self) -> &cl::Context {
        &self.context
    }

    /// Builds `variant` with the macros that describe the device. `what` names it in errors.
    pub fn build(&mut self, what: &str, variant: Variant) -> Result<cl::Program> {
        if !self.built.contains_key(&variant) {
            self.build_all(vec![(what.into(), variant.clone())])?;
        }
        Ok(self.built[&variant].clone())
    }

    /// Builds those that are new side by side, so that [`build`](Self::build) finds them ready.
    pub fn build_all(&mut self, named: Vec<(String, Variant)>) -> Result<()> {
        let (mut variants, mut sources) = (Vec::new(), Vec::new());
        for (what, variant) in named {
            if !self.built.contains_key(&variant) && !variants.contains(&variant) {
                sources.push(source(&what, &self.for_device(variant.clone()))?);
                variants.push(variant);
            }
        }
        for (variant, program) in
            variants.into_iter().zip(cl::Program::build_all(&self.context, &sources))
        {
            self.built.insert(variant, program?);
        }
        Ok(())
    }

    fn for_device(&self, mut variant: Variant) -> Variant {
        let info = self.context.device().info();
        variant.define_default("GROUP", Launch::on(&self.context).group());
        variant.define_default("BLOCK", BLOCK);
        variant.define("HAS_64_BIT_ATOMICS", info.has_extension("cl_khr_int64_base_atomics"));
        variant.define("HAS_PTX", info.has_extension("cl_nv_device_attribute_query"));
        variant
    }
}

fn source(what: &str, variant: &Variant) -> Result<Source> {
    let files = variant.kernel_files()?;
    let user_files = || files.iter().filter(|file| file.author == Author::User);
    // Some drivers find a missing function only when they link, and then name no file.
    let what =
        user_files().fold(what.to_owned(), |what, file| format!("{what} with {}", file.name));
    // NVIDIA's compiler prints its count of warnings on standard error.
    let mut source = Source::new(what).option("-w").assets(&variant.user_includes);
    if variant.has_fast_math {
        source = source.option("-cl-denorms-are-zero").option("-cl-unsafe-math-optimizations");
    }
    for folder in user_files().filter_map(|file| Path::new(&file.name).parent()) {
        source = source.include_dir(folder);
    }
    Ok(files.iter().fold(source, |source, file| source.file(&file.name, &file.text)))
}
