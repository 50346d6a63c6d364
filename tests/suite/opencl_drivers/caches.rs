//! PoCL's cache and the engine's, where the home is read-only or full, or the files are damaged.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use emberglow::cl::{self, Buffer, Program, Source};

use super::{context, counter};
use crate::strict_layer::{self, Fault, Report, in_child};

/// A home and a temporary folder.
struct Machine(tempfile::TempDir);

impl Machine {
    fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        fs::create_dir(machine.path("tmp")).unwrap();
        machine
    }

    /// A file in the home's place cannot be written into, even by root.
    fn without_home(self) -> Self {
        fs::write(self.path("home"), "").unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, command: &mut Command, faults: &[Fault]) -> Report {
        for name in ["XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "POCL_CACHE_DIR", "EMBERGLOW_CACHE"] {
            command.env_remove(name);
        }
        command.env("HOME", self.path("home")).env("TMPDIR", self.path("tmp"));
        strict_layer::run(command, faults).clean()
    }
}

fn run_a_kernel() {
    let context = context();
    let counts = Buffer::<u32>::new(&context, 1).unwrap();
    context.queue().launch(&counter(&context), 1, (&counts,)).unwrap();
    assert_eq!(context.queue().read(&counts, ..).unwrap(), [1]);
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| match path.is_dir() {
        true => files(&path, extension),
        false => Vec::from_iter((path.extension() == Some(extension.as_ref())).then_some(path)),
    };
    paths.flat_map(within).collect()
}

#[test]
fn pocl_compiles_in_a_temporary_folder_where_the_home_cannot_be_written() {
    let start = |command: &mut Command| {
        let machine = Machine::new().without_home();
        machine.run(command, &[]);
        assert_eq!(files(&machine.path("tmp"), "so").len(), 1);
    };
    in_child("home", start, run_a_kernel);
}

#[test]
fn the_engine_s_programs_are_kept_there_too() {
    let start = |command: &mut Command| {
        let machine = Machine::new().without_home();
        let mut compilations = || machine.run(command, &[Fault::OtherDriver]).count("compilations");
        assert_eq!([compilations(), compilations()], [1, 0]);
    };
    in_child("home", start, run_a_kernel);
}

#[track_caller]
fn assert_names_the_cache(error: &emberglow::Error) {
    let message = error.to_string();
    for part in ["home/.cache/pocl/kcache cannot be written", "Set POCL_CACHE_DIR"] {
        assert!(message.contains(part), "{message}");
    }
    assert!(error.exit_status() == 3 && !message.contains("install"), "{message}");
}

#[test]
fn with_no_folder_at_all_the_error_names_the_cache_and_a_remedy_that_works() {
    let machine = || {
        let machine = Machine::new().without_home();
        fs::remove_dir(machine.path("tmp")).unwrap();
        machine
    };
    in_child(
        "none",
        |command| machine().run(command, &[]),
        || {
            assert_names_the_cache(&cl::devices().unwrap_err());
        },
    );
    let start = |command: &mut Command| {
        let machine = machine();
        command.env("HOME", machine.path("home")).env("TMPDIR", machine.path("tmp"));
        strict_layer::run(command.env("POCL_CACHE_DIR", machine.path("other")), &[]).clean();
        assert_eq!(files(&machine.path("other"), "so").len(), 1);
    };
    in_child("remedy", start, run_a_kernel);
}

#[test]
fn a_cache_that_fails_in_mid_run_is_not_taken_for_an_error_in_the_source() {
    in_child(
        "later",
        |command| Machine::new().run(command, &[]),
        || {
            let (context, home) = (context(), std::env::var_os("HOME").unwrap());
            let build = |text| Program::build(&context, &Source::new("k").file("k.cl", text));
            assert_eq!(build("kernel void k() { oops }").unwrap_err().exit_status(), 2);
            fs::remove_dir_all(&home).unwrap();
            fs::write(&home, "").unwrap();
            assert_names_the_cache(&build("kernel void k() {}").unwrap_err());
        },
    );
}

#[test]
fn damaged_files_of_pocl_are_built_again_and_whole_ones_are_kept() {
    let start = |command: &mut Command| {
        let machine = Machine::new();
        machine.run(command, &[]);
        let both = ["bc", "so"].map(|extension| files(&machine.path("home"), extension).remove(0));
        let written = || both.each_ref().map(|path| path.metadata().unwrap().modified().unwrap());
        let first = written();
        machine.run(command, &[]);
        assert_eq!(written(), first);
        let damages: [fn(&mut Vec<u8>); 3] =
            [Vec::clear, |bytes| bytes.truncate(bytes.len() / 2), |bytes| bytes[64..].fill(0)];
        for damage in damages {
            for path in &both {
                let mut bytes = fs::read(path).unwrap();
                damage(&mut bytes);
                fs::write(path, bytes).unwrap();
            }
            machine.run(command, &[]);
        }
    };
    in_child("damage", start, run_a_kernel);
}
