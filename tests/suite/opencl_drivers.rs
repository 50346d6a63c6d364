//! The OpenCL layer on drivers that are missing, failing, small or different.

#[cfg(target_pointer_width = "64")]
mod caches;

use std::path::Path;
use std::process::Command;

use emberglow::Error;
use emberglow::cl::{self, Buffer, Context, DeviceKind, Kernel, Program, Source};

use crate::strict_layer::{self, Fault, in_child, under_layer};

fn context() -> Context {
    Context::new(&cl::devices().unwrap()[0]).unwrap()
}

fn counter(context: &Context) -> Kernel {
    let text = "kernel void count(global uint *counts) { counts[get_global_id(0)] += 1; }";
    Program::build(context, &Source::new("count").file("count.cl", text))
        .unwrap()
        .kernel("count")
        .unwrap()
}

#[test]
fn a_missing_library_or_driver_comes_with_advice() {
    let folder = tempfile::tempdir().unwrap();
    // The search for the library ends at this file, which cannot be loaded.
    std::fs::write(folder.path().join("libOpenCL.so.1"), "").unwrap();
    for (variable, problem) in [
        ("OCL_ICD_VENDORS", "no OpenCL driver is installed. "),
        ("LD_LIBRARY_PATH", "the OpenCL library is not installed. "),
    ] {
        let start = |command: &mut Command| {
            let output = command
                .env_remove("OCL_ICD_FILENAMES")
                .env(variable, folder.path())
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
        };
        in_child(variable, start, || {
            let error = cl::platforms().unwrap_err();
            let message = error.to_string();
            assert!(
                message.starts_with(problem) && message.to_lowercase().contains("pocl"),
                "{error}"
            );
            assert_eq!(error.exit_status(), 3);
        });
    }
}

#[test]
fn writes_and_later_reads_never_wait_and_leave_nothing_behind() {
    let frames = |count: u32| {
        let start = |command: &mut Command| strict_layer::run(command, &[]).clean();
        in_child(&count.to_string(), start, || {
            let context = context();
            let (queue, buffer) = (context.queue(), Buffer::<u32>::new(&context, 2).unwrap());
            for frame in 0..count {
                queue.write(&buffer, 0, &[frame, 1]).unwrap();
                drop(queue.read_later(&buffer, ..1).unwrap());
                assert_eq!(queue.read_later(&buffer, ..).unwrap().wait().unwrap(), [frame, 1]);
            }
        })
    };
    let (Some(few), Some(many)) = (frames(10), frames(1010)) else { return };
    let growth = |name| many.count(name) - few.count(name);
    assert_eq!(["waits", "bytes_to_device", "bytes_to_host"].map(growth), [1000, 8000, 12_000]);
    many.holds_no_more_than(&few);
}

#[test]
fn a_device_fault_comes_out_of_everything_that_waits() {
    under_layer(&[Fault::DeviceFaultAfter(1)], || {
        let context = context();
        let (queue, kernel) = (context.queue(), counter(&context));
        let counts = Buffer::<u32>::new(&context, 1).unwrap();
        queue.launch(&kernel, 1, (&counts,)).unwrap();
        assert_eq!(queue.read(&counts, ..).unwrap(), [1]);
        let launch = queue.launch(&kernel, 1, (&counts,)).unwrap();
        let pending = queue.read_later(&counts, ..).unwrap();
        for (outcome, name) in [
            (launch.wait(), "clEnqueueNDRangeKernel failed: CL_OUT_OF_RESOURCES"),
            (launch.is_done().map(drop), "CL_OUT_OF_RESOURCES"),
            (launch.duration().map(drop), "CL_OUT_OF_RESOURCES"),
            (pending.wait().map(drop), "CL_OUT_OF_RESOURCES"),
            (queue.read(&counts, ..).map(drop), "CL_OUT_OF_RESOURCES"),
            (queue.map(&counts, .., |_| ()), "CL_OUT_OF_RESOURCES"),
            (queue.finish(), "CL_INVALID_COMMAND_QUEUE"),
        ] {
            let error = outcome.unwrap_err();
            assert!(error.exit_status() == 3 && error.to_string().contains(name), "{error}");
        }
    });
}

#[test]
fn a_small_gpu_runs_any_count_and_refuses_what_it_cannot_hold() {
    let faults =
        [Fault::Gpu, Fault::No64BitAtomics, Fault::MaxAllocation(4000), Fault::GlobalMemory(6000)];
    under_layer(&faults, || {
        let context = context();
        let (queue, info) = (context.queue(), context.device().info());
        assert!(info.kind == DeviceKind::Gpu && !info.has_extension("cl_khr_int64_base_atomics"));
        let text = "#ifdef cl_khr_int64_base_atomics\n#error\n#endif\nkernel void k() {}";
        Program::build(&context, &Source::new("no atomics").file("k.cl", text)).unwrap();
        let counts = Buffer::<u32>::new(&context, 1000).unwrap();
        queue.launch(&counter(&context), 997, (&counts,)).unwrap();
        assert_eq!(queue.read(&counts, ..).unwrap(), [&[1; 997][..], &[0; 3]].concat());
        let too_large = Buffer::<u32>::new(&context, 1001).unwrap_err();
        assert!(matches!(too_large, Error::TooLarge { needed: 4004, available: 4000, .. }));
        let full = Buffer::<u32>::new(&context, 1000).unwrap_err();
        assert!(full.to_string().contains("the device's memory is full"), "{full}");
    });
}

/// Builds and runs a program that includes `value.cl`: its value, and whether it was cached.
fn included_value(context: &Context, folder: &Path) -> (u32, bool) {
    let text = "#include \"value.cl\"\nkernel void get(global uint *out) { *out = VALUE; }";
    let source = Source::new("get").include_dir(folder).file("get.cl", text);
    let program = Program::build(context, &source).unwrap();
    let (kernel, out) = (program.kernel("get").unwrap(), Buffer::<u32>::new(context, 1).unwrap());
    let mismatch = context.queue().launch(&kernel, 1, (1u64,)).unwrap_err();
    assert!(mismatch.to_string().contains("global uint *out"), "{mismatch}");
    context.queue().launch(&kernel, 1, (&out,)).unwrap();
    (context.queue().read(&out, ..).unwrap()[0], program.is_from_cache())
}

fn check_cache() {
    let cache = std::path::PathBuf::from(std::env::var_os("EMBERGLOW_CACHE").unwrap());
    let (context, folder) = (context(), cache.parent().unwrap());
    std::fs::write(folder.join("value.cl"), "#define VALUE 1").unwrap();
    assert_eq!(included_value(&context, folder), (1, false));
    assert_eq!(included_value(&context, folder), (1, true));

    let entry = std::fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path();
    std::fs::write(&entry, &std::fs::read(&entry).unwrap()[..300]).unwrap();
    assert_eq!(included_value(&context, folder), (1, false));
    assert_eq!(included_value(&context, folder), (1, true));

    std::fs::write(folder.join("value.cl"), "#define VALUE 2").unwrap();
    assert_eq!(included_value(&context, folder), (2, false));

    // A file in the folder's place cannot be written into, even by root.
    std::fs::remove_dir_all(&cache).unwrap();
    std::fs::write(&cache, "").unwrap();
    assert_eq!(included_value(&context, folder), (2, false));
}

#[test]
fn the_cache_follows_includes_and_survives_damage() {
    let start = |command: &mut Command| {
        let folder = tempfile::tempdir().unwrap();
        command.env("EMBERGLOW_CACHE", folder.path().join("cache"));
        assert_eq!(
            strict_layer::run(command, &[Fault::OtherDriver]).clean().count("compilations"),
            4
        );
    };
    in_child("cache", start, check_cache);
}

mod gpu {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn the_cache_holds_the_real_driver_s_binaries() {
        let start = |command: &mut Command| {
            let folder = tempfile::tempdir().unwrap();
            let output =
                command.env("EMBERGLOW_CACHE", folder.path().join("cache")).output().unwrap();
            assert!(output.status.success(), "{output:?}");
        };
        in_child("cache", start, check_cache);
    }
}
