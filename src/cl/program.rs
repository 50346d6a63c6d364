//! Compiling programs.

use std::ffi::{CStr, CString};
use std::ptr::null_mut;
use std::sync::Arc;

use cl3::ext::*;
use cl3::program as programs;

use super::cache::{BinaryCache, Entry};
use super::handle::{Handle, text};
use super::signature::{self, Signatures, TypeNames};
use super::status::Called;
use super::{Context, Parameter, Source, build_log, preprocess, work};
use crate::{Error, Result, progress};

/// Compiled OpenCL C. Clones are the same program.
#[derive(Clone, Debug)]
pub struct Program(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    handle: Handle,
    context: Context,
    name: String,
    signatures: Signatures,
    may_split: bool,
    from_cache: bool,
}

impl Program {
    /// Compiles `source` for the context's device, or loads it from the cache on disk.
    ///
    /// The cache is the folder that `EMBERGLOW_CACHE` names, or else `emberglow` in the user's
    /// cache folder, or a temporary folder where that cannot be written. It holds up to 256 MiB,
    /// and may be deleted at any time. PoCL has a cache of its own, which starts faster from cold,
    /// so its programs are left to that. Where PoCL has no usable folder for it, the error is
    /// [`Error::Unavailable`].
    #[doc(alias("compile", "clBuildProgram"))]
    pub fn build(context: &Context, source: &Source) -> Result<Self> {
        Self::from_code(context, source, &preprocess::expand(source)?)
    }

    /// The same for each, side by side. Their includes are read on this thread, which may be watching files.
    /// A program that this has built in the context before, and that is still in use, is shared.
    pub(crate) fn build_all(context: &Context, sources: &[Source]) -> Vec<Result<Self>> {
        let expanded = Vec::from_iter(sources.iter().map(|it| (it, preprocess::expand(it).ok())));
        // Only NVIDIA's compiler is known to gain. PoCL's takes turns, and Oclgrind's hangs.
        let threads = match context.device().platform().is_nvidia() {
            true => std::thread::available_parallelism().map_or(1, usize::from),
            false => 1,
        };
        progress::map(&expanded, threads, |(source, code)| match code {
            Some(code) => Self::shared(context, source, code),
            None => Self::build(context, source),
        })
    }

    fn shared(context: &Context, source: &Source, code: &str) -> Result<Self> {
        let build = || Ok(Self::from_code(context, source, code)?.0);
        context.shared_programs().get_or_build(&source.options, code, build).map(Self)
    }

    fn from_code(context: &Context, source: &Source, code: &str) -> Result<Self> {
        let options = format!("-cl-kernel-arg-info {}", source.options.join(" "));
        let options = CString::new(options.trim_end())
            .map_err(|_| Error::misuse("Source::option", "an option contains a zero byte"))?;
        let cache = BinaryCache::for_program(context.device(), code, &options);
        let cached = cache.as_ref().and_then(BinaryCache::load).and_then(|entry| {
            Some((load_binary(context, &entry.binary, &options).ok()?, entry.signatures))
        });
        let from_cache = cached.is_some();
        let (handle, signatures) = match cached {
            Some(cached) => cached,
            None => {
                let compile = || compile(context, &source.name, code, &options);
                let handle = match context.device().platform().pocl_cache() {
                    Some(pocl_cache) => pocl_cache.guard(compile)?,
                    None => compile()?,
                };
                let signatures = signatures(&handle, code)?;
                if let Some(cache) = cache
                    && let Some(binary) = binary(&handle)
                {
                    cache.store(&Entry { signatures: signatures.clone(), binary });
                }
                (handle, signatures)
            }
        };
        Ok(Self(Arc::new(Inner {
            handle,
            context: context.clone(),
            name: source.name.clone(),
            signatures,
            may_split: !work::RANGE_QUERIES.iter().any(|function| code.contains(function)),
            from_cache,
        })))
    }

    /// The driver's object for the kernel of this name, and its parameters.
    pub(super) fn instantiate(&self, name: &str) -> Result<(Handle, Vec<Parameter>)> {
        let (Some(parameters), Ok(c_name)) = (self.0.signatures.get(name), CString::new(name))
        else {
            let names: Vec<_> = self.kernel_names().collect();
            let message = format!("{} has no kernel `{name}`; it has {names:?}", self.0.name);
            return Err(Error::misuse("Program::kernel", message));
        };
        Ok((create_kernel(&self.0.handle, &c_name)?, parameters.clone()))
    }

    /// The names of its kernels, in alphabetical order.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.0.signatures.keys().map(String::as_str)
    }

    /// Whether it was loaded from the cache on disk.
    pub fn is_from_cache(&self) -> bool {
        self.0.from_cache
    }

    /// The context that it belongs to.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Whether its kernels give the same result when one launch is made as several.
    pub(super) fn may_split(&self) -> bool {
        self.0.may_split
    }
}

fn compile(context: &Context, name: &str, code: &str, options: &CStr) -> Result<Handle> {
    let device = context.device().raw();
    let raw = programs::create_program_with_source(context.raw(), &[code])
        .called("clCreateProgramWithSource")?;
    // SAFETY: the program is new.
    let program = unsafe { Handle::new(raw, programs::release_program) };
    let built = programs::build_program(raw, &[device], options, None, null_mut());
    let log = programs::get_program_build_data(raw, device, CL_PROGRAM_BUILD_LOG)
        .map(text)
        .unwrap_or_default();
    let log = build_log::with_original_places(&log, code);
    match built {
        Ok(()) if !log.is_empty() => log::debug!("compiling {name}:\n{log}"),
        Ok(()) => {}
        // NVIDIA reports an undefined function as an invalid binary.
        Err(code @ (CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS | CL_INVALID_BINARY)) => {
            let log =
                if log.is_empty() { super::error("clBuildProgram", code).to_string() } else { log };
            return Err(Error::Build { what: name.into(), log });
        }
        Err(code) => return Err(super::error("clBuildProgram", code)),
    }
    Ok(program)
}

fn load_binary(context: &Context, binary: &[u8], options: &CStr) -> Result<Handle, i32> {
    let devices = [context.device().raw()];
    // SAFETY: the checksum and the key show that this driver made these bytes; the program is new.
    let program = unsafe {
        let raw = programs::create_program_with_binary(context.raw(), &devices, &[binary])?;
        Handle::new(raw, programs::release_program)
    };
    programs::build_program(program.raw(), &devices, options, None, null_mut())?;
    Ok(program)
}

fn binary(program: &Handle) -> Option<Vec<u8>> {
    let binaries = programs::get_program_info(program.raw(), CL_PROGRAM_BINARIES).ok()?;
    Vec::<Vec<u8>>::from(binaries).pop().filter(|binary| !binary.is_empty())
}

fn signatures(program: &Handle, code: &str) -> Result<Signatures> {
    let types = TypeNames::scan(code);
    let names = programs::get_program_data(program.raw(), CL_PROGRAM_KERNEL_NAMES)
        .called("clGetProgramInfo")?;
    text(names)
        .split(';')
        .filter_map(|name| Some((name, CString::new(name).ok().filter(|name| !name.is_empty())?)))
        .map(|(name, c_name)| {
            let kernel = create_kernel(program, &c_name)?;
            Ok((name.to_owned(), signature::query(kernel.raw(), &types)?))
        })
        .collect()
}

fn create_kernel(program: &Handle, name: &CStr) -> Result<Handle> {
    let raw = cl3::kernel::create_kernel(program.raw(), name).called("clCreateKernel")?;
    // SAFETY: the kernel is new.
    Ok(unsafe { Handle::new(raw, cl3::kernel::release_kernel) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_sources_share_a_program_for_as_long_as_it_is_used() {
        let context = Context::new(&super::super::devices().unwrap()[0]).unwrap();
        let source = |value: i32| {
            Source::new("a")
                .define("VALUE", value)
                .file("a.cl", "kernel void a(global int *a) { *a = VALUE; }")
        };
        let build = |source| Program::build_all(&context, &[source]).remove(0).unwrap();
        let (first, again) = (build(source(1)), build(source(1)));
        assert!(Arc::ptr_eq(&first.0, &again.0));
        for other in [source(2), source(1).option("-cl-mad-enable")] {
            assert!(!Arc::ptr_eq(&first.0, &build(other).0));
        }
        let weak = Arc::downgrade(&first.0);
        drop((first, again));
        assert!(weak.upgrade().is_none());
    }
}
