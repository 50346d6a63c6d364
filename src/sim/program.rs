//! Builds kernels that are specialised to what a system uses.

use std::collections::{BTreeMap, HashMap};

use std::path::Path;

use crate::Result;
use crate::cl::{self, DeviceKind, Literal, Source, Work};
use crate::layout::Struct;
use crate::scene::Code;

/// The items that a group takes at a time.
pub(super) const BLOCK: usize = 1024;

/// With more, a loop's 32-bit stride of one block for each group could wrap.
const MOST_GROUPS: usize = (1 << 31) / BLOCK;

/// Files of `kernels/`, each with its name.
macro_rules! kernel_files {
    ($($name:literal),+ $(,)?) => {
        [$((concat!("kernels/", $name), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels/", $name)))),+]
    };
}
pub(crate) use kernel_files;

/// What a program is made of. Systems that differ only in their numbers have equal recipes.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    defines: BTreeMap<&'static str, String>,
    lists: String,
    files: Vec<(String, String)>,
    /// The paths of the files that are a user's.
    user_files: Vec<String>,
}

impl Recipe {
    pub fn define(&mut self, name: &'static str, value: impl Literal) {
        self.defines.insert(name, value.to_opencl());
    }

    /// Defines the macro `name(X)` as `X(first, second)` for each pair.
    pub fn list<A, B>(&mut self, name: &str, pairs: impl IntoIterator<Item = (A, B)>)
    where
        A: std::fmt::Display,
        B: std::fmt::Display,
    {
        let calls: String = pairs.into_iter().map(|(a, b)| format!(" X({a}, {b})")).collect();
        self.lists += &format!("#define {name}(X){calls}\n");
    }

    /// Declares structs.
    pub fn structs(&mut self, layouts: impl IntoIterator<Item = Struct>) {
        let text = layouts.into_iter().map(|layout| layout.opencl()).collect();
        self.files.push(("generated structs".into(), text));
    }

    /// Adds a user's file, in which each first name of `renamed` stands for the second.
    pub fn user_file(&mut self, code: &Code, renamed: &[(&str, String)]) {
        let defines = renamed.iter().map(|(name, to)| format!("#define {name} {to}\n")).collect();
        let undefines = renamed.iter().map(|(name, _)| format!("#undef {name}\n")).collect();
        let macros = |text| ("generated macros".to_owned(), text);
        self.files.extend([
            macros(defines),
            (code.name.clone(), code.text.clone()),
            macros(undefines),
        ]);
        self.user_files.push(code.name.clone());
    }

    pub fn files<'a>(&mut self, files: impl IntoIterator<Item = (&'a str, &'a str)>) {
        self.files.extend(files.into_iter().map(|(name, text)| (name.into(), text.into())));
    }
}

/// How launches are shaped on a device; see `kernels/launch.cl`.
#[derive(Clone, Copy)]
pub(crate) struct Launch {
    group: usize,
    most_groups: usize,
}

impl Launch {
    pub fn on(context: &cl::Context) -> Self {
        let info = context.device().info();
        let group = match info.kind {
            DeviceKind::Cpu => 1,
            _ => 1 << info.max_work_group_size.clamp(1, 256).ilog2(),
        };
        // Several waves of groups, so that the last to finish holds up little.
        Self { group, most_groups: info.compute_units.max(1) as usize * 64 }
    }

    /// Allows a group for every block of `count` items. That is quickest, unless many find no work.
    pub fn widened_for(self, count: usize) -> Self {
        Self { most_groups: count.div_ceil(BLOCK).clamp(self.most_groups, MOST_GROUPS), ..self }
    }

    /// The work-items of a group.
    pub fn group(self) -> usize {
        self.group
    }

    /// Enough groups for a `FOR_EACH` over at most `count` items.
    pub fn over(self, count: usize) -> Work {
        Work::groups(count.div_ceil(BLOCK).clamp(1, self.most_groups), self.group)
    }
}

/// Builds each recipe once.
pub(crate) struct Programs {
    context: cl::Context,
    built: HashMap<Recipe, cl::Program>,
}

impl Programs {
    pub fn new(context: &cl::Context) -> Self {
        Self { context: context.clone(), built: HashMap::new() }
    }

    pub fn context(&self) -> &cl::Context {
        &self.context
    }

    /// `what` names the program in errors.
    pub fn build(&mut self, what: &str, recipe: Recipe) -> Result<&cl::Program> {
        use std::collections::hash_map::Entry;
        let entry = match self.built.entry(recipe) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let recipe = entry.key();
        let has_wide_atomics =
            self.context.device().info().has_extension("cl_khr_int64_base_atomics");
        let [(launch_name, launch)] = kernel_files!["launch.cl"];
        // Some drivers find a missing function only when they link, and then name no file.
        let what = recipe
            .user_files
            .iter()
            .fold(what.to_owned(), |what, file| format!("{what} with {file}"));
        let mut source = Source::new(what)
            .define("GROUP", Launch::on(&self.context).group)
            .define("BLOCK", BLOCK)
            .define("HAS_64_BIT_ATOMICS", has_wide_atomics)
            // NVIDIA's compiler prints its count of warnings on standard error.
            .option("-w")
            .file("generated lists", &recipe.lists)
            .file(launch_name, launch);
        for (name, value) in &recipe.defines {
            source = source.define(*name, value);
        }
        source = recipe
            .user_files
            .iter()
            .filter_map(|file| Path::new(file).parent())
            .fold(source, Source::include_dir);
        for (name, text) in &recipe.files {
            source = source.file(name, text);
        }
        Ok(entry.insert(cl::Program::build(&self.context, &source)?))
    }
}
