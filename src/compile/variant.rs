//! A shader variant: the library's files, specialised by macros and generated code.

mod glsl;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;

use glsl::Translator;

use super::library;
use crate::cl::{Literal, Source, text_hash};
use crate::files::AssetSource;
use crate::layout::Struct;
use crate::scene::Code;
use crate::{Error, Result};

/// Who wrote a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Author {
    Library,
    Generator,
    User,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SourceFile {
    /// As errors show it.
    pub name: String,
    pub text: String,
    pub author: Author,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Glsl,
    OpenCl,
}

/// The source of an OpenCL program or of a shader. Systems that differ only in their numbers have
/// equal variants.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    macros: BTreeMap<&'static str, String>,
    lists: String,
    /// What `#include "generated/NAME.h"` stands for, by that path.
    headers: BTreeMap<String, Vec<SourceFile>>,
    roots: Vec<String>,
    /// The library's kernels that it has, if not all, and those that it lacks.
    only_kernels: Option<Vec<&'static str>>,
    omitted_kernels: Vec<&'static str>,
    /// The names of a scene's parameters and attributes.
    user_names: BTreeSet<String>,
    /// Where the includes of users' files are read from.
    pub user_includes: AssetSource,
    /// Tells variants apart whose users' files include different text.
    user_hashes: Vec<u64>,
    /// Whether the driver may trade the last bits of results for speed.
    pub has_fast_math: bool,
    /// Whether macros, lists and headers are dropped unread.
    is_discarded: bool,
}

impl Variant {
    /// The library's file at `path`, with what it includes.
    pub fn of(path: &str) -> Self {
        Self { roots: vec![path.into()], ..Self::default() }
    }

    /// One that is never built, and so spends no time on text: for a caller that wants only parameters.
    pub fn discarded() -> Self {
        Self { is_discarded: true, ..Self::default() }
    }

    /// Where a uniform of the shaders is in the table that kernels take, if any can read it.
    pub fn uniform_slot(name: &str) -> Option<usize> {
        glsl::SLOTS.0.get(name).copied()
    }

    /// The `Vec4`s in that table.
    pub fn uniform_table_len() -> usize {
        glsl::SLOTS.1
    }

    /// Adds a file of the library or a generated header, unless it is there already.
    pub fn include(&mut self, path: &str) {
        if !self.is_discarded {
            self.roots.push(path.into());
        }
    }

    /// Leaves out the library's kernels but for these, which spares the compiler their code.
    pub fn keep_kernels(&mut self, names: &[&'static str]) {
        self.only_kernels = Some(names.into());
    }

    /// Leaves these out.
    pub fn omit_kernels(&mut self, names: &[&'static str]) {
        self.omitted_kernels.extend(names);
    }

    pub fn define(&mut self, name: &'static str, value: impl Literal) {
        if !self.is_discarded {
            self.macros.insert(name, value.to_opencl());
        }
    }

    /// The same, unless `name` is defined already.
    pub fn define_default(&mut self, name: &'static str, value: impl Literal) {
        self.macros.entry(name).or_insert_with(|| value.to_opencl());
    }

    /// Makes each name stand for its bit of `switches`, where a shader would have a constant.
    pub fn define_switches(&mut self, names: impl IntoIterator<Item = &'static str>) {
        for (bit, name) in names.into_iter().enumerate() {
            self.macros.insert(name, format!("((int)(switches >> {bit} & 1))"));
        }
    }

    /// Defines the X macro `name(X)` as `X(first, second)` for each pair.
    pub fn list<A: Display, B: Display>(
        &mut self,
        name: &str,
        pairs: impl IntoIterator<Item = (A, B)>,
    ) {
        if self.is_discarded {
            return;
        }
        let call = |(first, second)| format!(" EMBERGLOW_X({first}, {second})");
        let calls: String = pairs.into_iter().map(call).collect();
        self.lists += &format!("#define {name}(EMBERGLOW_X){calls}\n");
    }

    /// Gives each struct the header of its name, in OpenCL C.
    pub fn declare(&mut self, layouts: impl IntoIterator<Item = Struct>) {
        for layout in layouts {
            self.generate(layout.name(), layout.opencl());
        }
    }

    /// Adds `text` to `generated/HEADER.h`.
    pub fn generate(&mut self, header: &str, text: impl Into<String>) {
        if !self.is_discarded {
            self.generate_as(header, &header_path(header), text);
        }
    }

    /// The same, where errors are to call the text `name`.
    pub fn generate_as(&mut self, header: &str, name: &str, text: impl Into<String>) {
        let file = SourceFile { name: name.into(), text: text.into(), author: Author::Generator };
        self.headers.entry(header_path(header)).or_default().push(file);
    }

    /// Adds a user's file to `generated/HEADER.h`.
    pub fn add_user_code(&mut self, header: &str, Code { name, text, includes }: &Code) {
        self.user_includes = includes.clone();
        if !self.is_discarded {
            let folder = Path::new(name).parent().unwrap_or(Path::new(""));
            let alone = Source::new(name).assets(includes).include_dir(folder).file(name, text);
            self.user_hashes.push(text_hash(&alone));
        }
        let file = SourceFile { name: name.clone(), text: text.clone(), author: Author::User };
        self.headers.entry(header_path(header)).or_default().push(file);
    }

    /// Keeps `names` for the user's fields. A macro of the library's with such a name is renamed.
    pub fn reserve_names<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) {
        self.user_names.extend(names.into_iter().cloned());
    }

    /// The files in the order of compiling: the macros, and each file once, after what it includes.
    pub fn shader_files(&self) -> Result<Vec<SourceFile>> {
        self.files(Language::Glsl)
    }

    /// The same for an OpenCL program, with the shaders that it includes translated.
    pub fn kernel_files(&self) -> Result<Vec<SourceFile>> {
        let mut files = self.files(Language::OpenCl)?;
        let is_wanted = |name: &str| {
            self.only_kernels.as_ref().is_none_or(|it| it.contains(&name))
                && !self.omitted_kernels.contains(&name)
        };
        for file in files.iter_mut().filter(|file| file.author == Author::Library) {
            file.text = library::with_kernels(&file.text, is_wanted);
        }
        let is_shader =
            |file: &SourceFile| file.author == Author::Library && glsl::is_shader(&file.name);
        let shaders =
            Vec::from_iter(files.iter().filter(|it| is_shader(it)).map(|it| it.text.clone()));
        if !shaders.is_empty() {
            let translator = Translator::new(&Vec::from_iter(shaders.iter().map(String::as_str)));
            for file in files.iter_mut().filter(|file| is_shader(file)) {
                file.text = translator.translate(&file.text);
            }
            files[0].text += &translator.interface();
        }
        Ok(files)
    }

    fn files(&self, language: Language) -> Result<Vec<SourceFile>> {
        let define = |(name, value): (_, &String)| format!("#define {name} {value}\n");
        let macros = self.macros.iter().map(define).collect();
        let file = |name: &str, text, author| SourceFile { name: name.into(), text, author };
        let mut files = vec![
            file("generated macros", macros, Author::Library),
            file("generated lists", self.lists.clone(), Author::Generator),
        ];
        let mut seen = BTreeSet::new();
        for path in &self.roots {
            self.expand(path, language, &mut seen, &mut files)?;
        }
        self.rename_clashing_macros(&mut files);
        Ok(files)
    }

    fn expand(
        &self,
        path: &str,
        language: Language,
        seen: &mut BTreeSet<String>,
        files: &mut Vec<SourceFile>,
    ) -> Result<()> {
        if !seen.insert(path.into()) {
            return Ok(());
        }
        let is_translated = language == Language::OpenCl && glsl::is_shader(path);
        if is_translated {
            self.expand(glsl::PRELUDE, language, seen, files)?;
        }
        let from_library = library::text(path).map(|text| {
            let text = match is_translated {
                true => Vec::from_iter(glsl::kernel_lines(text)).join("\n"),
                false => text.into(),
            };
            vec![SourceFile { name: path.into(), text, author: Author::Library }]
        });
        let parts = from_library.or_else(|| self.headers.get(path).cloned());
        let missing = || Error::misuse("#include", format!("there is no {path}"));
        for mut file in parts.ok_or_else(missing)? {
            if file.author != Author::User {
                let mut rest = String::new();
                for line in file.text.lines() {
                    match library::included(line) {
                        Some(path) => self.expand(path, language, seen, files)?,
                        None => rest += line,
                    }
                    rest.push('\n');
                }
                file.text = rest;
            }
            files.push(file);
        }
        Ok(())
    }

    fn rename_clashing_macros(&self, files: &mut [SourceFile]) {
        let is_library = |file: &SourceFile| file.author == Author::Library;
        let is_macro = |name: &&String| {
            let definition = format!("#define {name} ");
            files.iter().any(|file| is_library(file) && file.text.contains(&definition))
        };
        let clashes: Vec<_> = self.user_names.iter().filter(is_macro).collect();
        for file in files.iter_mut().filter(|file| is_library(file) && !clashes.is_empty()) {
            let rename = |token| match clashes.iter().any(|name| *name == token) {
                true => format!("EMBERGLOW_{token}"),
                false => String::from(token),
            };
            file.text = library::tokens(&file.text).map(rename).collect();
        }
    }
}

fn header_path(header: &str) -> String {
    format!("generated/{header}.h")
}
