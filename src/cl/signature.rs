//! What a kernel's parameters are, and which types they take.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use cl3::ext::*;
use serde::{Deserialize, Serialize};

use super::handle::{number, text};
use super::preprocess::{directive, is_word};
use super::status::Called;
use crate::Result;
use crate::layout::{Rules, Type};

/// Each kernel's parameters, by its name.
pub(super) type Signatures = BTreeMap<String, Vec<Parameter>>;

/// What sort of argument a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A scalar, a vector or a struct.
    Value,
    /// A buffer, as a `global` pointer.
    Global,
    /// A buffer, as a `constant` pointer.
    Constant,
    /// Local memory.
    Local,
    /// An image.
    Image,
    /// A sampler.
    Sampler,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the source.
    pub name: String,
    /// What it takes.
    pub kind: ParameterKind,
    /// Its type, or the type that it points to, such as `uint` or `image2d_t`.
    pub type_name: String,
    /// The names that an argument's type may have. Empty where any will do: for `void`, and for
    /// a name whose meaning only the compiler knows.
    accepted: Vec<String>,
}

/// The parameters of a kernel that was built from source with `-cl-kernel-arg-info`.
pub(super) fn query(kernel: cl_kernel, types: &TypeNames) -> Result<Vec<Parameter>> {
    let count =
        cl3::kernel::get_kernel_data(kernel, CL_KERNEL_NUM_ARGS).called("clGetKernelInfo")?;
    (0..number::<u32>(count))
        .map(|index| {
            let query = |name| {
                cl3::kernel::get_kernel_arg_data(kernel, index, name).called("clGetKernelArgInfo")
            };
            let type_name = plain_name(&text(query(CL_KERNEL_ARG_TYPE_NAME)?));
            let accepted = types.meanings(&type_name);
            let is = |prefix| {
                accepted.last().is_some_and(|name| name.starts_with(prefix) && is_opaque(name))
            };
            let kind = match number(query(CL_KERNEL_ARG_ADDRESS_QUALIFIER)?) {
                _ if is("image") => ParameterKind::Image,
                _ if is("sampler") => ParameterKind::Sampler,
                CL_KERNEL_ARG_ADDRESS_GLOBAL => ParameterKind::Global,
                CL_KERNEL_ARG_ADDRESS_CONSTANT => ParameterKind::Constant,
                CL_KERNEL_ARG_ADDRESS_LOCAL => ParameterKind::Local,
                _ => ParameterKind::Value,
            };
            Ok(Parameter { name: text(query(CL_KERNEL_ARG_NAME)?), kind, type_name, accepted })
        })
        .collect()
}

impl Parameter {
    /// Whether it takes this type. Behind a pointer, an array counts as its elements.
    pub(super) fn accepts_type(&self, given: &Type) -> bool {
        let name = given.opencl_name();
        let is_array_by_value = self.kind == ParameterKind::Value && name.ends_with(']');
        // A matrix has the layout of one long vector, which is how kernels usually take it.
        let as_vector = || format!("float{}", given.size(Rules::OpenCl) / size_of::<f32>());
        self.accepted.is_empty()
            || (!is_array_by_value && self.accepts(&name))
            || (matches!(given, Type::Matrix { .. }) && self.accepts(&as_vector()))
    }

    /// Whether it takes the type of this name.
    pub(super) fn accepts(&self, type_name: &str) -> bool {
        self.accepted.is_empty() || self.accepted.contains(&plain_name(type_name))
    }
}

/// As it would be declared: `global float *speeds`.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, type_name, .. } = self;
        match self.kind {
            ParameterKind::Global => write!(f, "global {type_name} *{name}"),
            ParameterKind::Constant => write!(f, "constant {type_name} *{name}"),
            ParameterKind::Local => write!(f, "local {type_name} *{name}"),
            _ => write!(f, "{type_name} {name}"),
        }
    }
}

/// The `typedef`s and structs of a program. Drivers report a parameter's type as it was spelt.
#[derive(Default)]
pub(super) struct TypeNames {
    /// Each definition of a name, as `#if` may choose among several. `None` for one that is more
    /// than another name.
    aliases: HashMap<String, Vec<Option<String>>>,
    structs: Vec<String>,
}

impl TypeNames {
    /// Reads `code`, which has no comments.
    pub fn scan(code: &str) -> Self {
        let mut names = Self::default();
        let starts = |word: &'static str| {
            code.match_indices(word)
                .filter(|(at, _)| !code[..*at].ends_with(is_word))
                .map(|(at, word)| &code[at + word.len()..])
                .filter(|rest| !rest.starts_with(is_word))
        };
        for rest in starts("struct") {
            names.structs.extend(words(rest).next().map(Into::into));
        }
        for (_, definition) in code.lines().filter_map(directive).filter(|d| d.0 == "define") {
            let meaning = definition.trim_start_matches(is_word);
            let name = &definition[..definition.len() - meaning.len()];
            let is_simple = meaning.chars().all(|c| is_word(c) || c.is_whitespace());
            names.define(name, is_simple.then(|| plain_name(meaning)));
        }
        for rest in starts("typedef") {
            let Some(end) = rest.find([';', '{']) else { continue };
            let head = &rest[..end];
            if rest[end..].starts_with(';') {
                let declarator = head.split('[').next().unwrap_or(head).trim_end();
                let meaning = declarator.trim_end_matches(is_word);
                let is_simple = !head.contains(['(', ',']);
                names.define(&declarator[meaning.len()..], is_simple.then(|| plain_name(meaning)));
            } else if let Some(name) = name_after_body(&rest[end..]) {
                if words(head).next() == Some("struct") {
                    let tag = words(head).nth(1).filter(|tag| !tag.starts_with("__"));
                    names.structs.push(name.into());
                    names.define(name, Some(tag.unwrap_or(name).into()));
                } else {
                    names.define(name, None);
                }
            }
        }
        names
    }

    fn define(&mut self, name: &str, meaning: Option<String>) {
        self.aliases.entry(name.into()).or_default().push(meaning);
    }

    /// `name` and all that it may stand for, or nothing if any of that is not a known type.
    fn meanings(&self, name: &str) -> Vec<String> {
        let mut found = vec![name.to_owned()];
        let mut next = 0;
        while let Some(name) = found.get(next) {
            let is_known = is_number(name) || is_opaque(name) || self.structs.contains(name);
            let definitions = self.aliases.get(name).map_or(&[][..], Vec::as_slice);
            if !is_known && definitions.iter().all(|meaning| meaning.as_ref() == Some(name)) {
                return Vec::new();
            }
            for meaning in definitions {
                let Some(meaning) = meaning else { return Vec::new() };
                if !found.contains(meaning) {
                    found.push(meaning.clone());
                }
            }
            next += 1;
        }
        found
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

/// The `Name` of `{ ... } Name;`.
fn name_after_body(text: &str) -> Option<&str> {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0 && c == ';'
    })?;
    let tail = text[..end].rsplit('}').next()?;
    words(tail)
        .filter(|word| !["__attribute__", "aligned", "packed"].contains(word))
        .find(|word| !word.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_number(name: &str) -> bool {
    let scalar = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_integer =
        matches!(scalar.strip_prefix('u').unwrap_or(scalar), "char" | "short" | "int" | "long");
    (is_integer || matches!(scalar, "half" | "float" | "double"))
        && matches!(&name[scalar.len()..], "" | "2" | "3" | "4" | "8" | "16")
}

fn is_opaque(name: &str) -> bool {
    name == "sampler_t"
        || (name.ends_with("_t")
            && ["image1d_", "image2d_", "image3d_"].iter().any(|kind| name.starts_with(kind)))
}

/// One spelling for each type, without qualifiers, stars or array lengths.
fn plain_name(spelling: &str) -> String {
    const NOISE: [&str; 13] = [
        "const",
        "volatile",
        "restrict",
        "struct",
        "signed",
        "unsigned",
        "global",
        "local",
        "constant",
        "private",
        "read_only",
        "write_only",
        "read_write",
    ];
    let spelling = spelling.split('[').next().unwrap_or(spelling);
    let (spelling, attributes) = spelling.split_once("__attribute__").unwrap_or((spelling, ""));
    let lanes =
        words(attributes).skip_while(|word| *word != "ext_vector_type").nth(1).unwrap_or_default();
    let sign = if words(spelling).any(|word| word == "unsigned") { "u" } else { "" };
    let mut names = words(spelling).filter(|word| !NOISE.contains(&word.trim_start_matches("__")));
    let name = names.find(|word| *word != "int").unwrap_or("int");
    let name = name.strip_prefix("atomic_").filter(|rest| is_number(rest)).unwrap_or(name);
    format!("{sign}{name}{lanes}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_type_agree() {
        for (spelling, name) in [
            ("unsigned int*", "uint"),
            ("unsigned", "uint"),
            ("const __global unsigned long int *", "ulong"),
            ("signed char", "char"),
            ("int", "int"),
            ("struct Body*", "Body"),
            ("float[3][2]", "float"),
            ("atomic_uint*", "uint"),
            ("__read_only image2d_t", "image2d_t"),
            ("unsigned char __attribute__((ext_vector_type(4)))*", "uchar4"),
        ] {
            assert_eq!(plain_name(spelling), name);
        }
    }

    #[test]
    fn typedefs_are_followed_only_where_they_are_certain() {
        let types = TypeNames::scan(
            "typedef unsigned int id; typedef id key; typedef float row[4];
             typedef struct { struct { int a; } b; } __attribute__((aligned(16))) Body;
             typedef struct Tag { int a; } Tagged; typedef Body Star;
             typedef float real; typedef double real;
             #define WIDE unsigned long
             typedef WIDE wide;
             typedef VECTOR(4) hidden; typedef enum { A } Choice; typedef loop loop;
             typedef float lanes __attribute__((ext_vector_type(2)));",
        );
        assert_eq!(types.meanings("key"), ["key", "id", "uint"]);
        assert_eq!(types.meanings("row"), ["row", "float"]);
        assert_eq!(types.meanings("Star"), ["Star", "Body"]);
        assert_eq!(types.meanings("Tagged"), ["Tagged", "Tag"]);
        assert_eq!(types.meanings("real"), ["real", "float", "double"]);
        assert_eq!(types.meanings("wide"), ["wide", "WIDE", "ulong"]);
        for unknown in ["hidden", "Choice", "loop", "lanes", "void", "float5"] {
            assert!(types.meanings(unknown).is_empty(), "{unknown}");
        }
    }
}
