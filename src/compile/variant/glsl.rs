//! Translates the library's shaders to OpenCL C, so that shading is written once.
//!
//! It takes the plain part of GLSL that those files keep to, and leaves each line where it was. Types and
//! functions are in `kernels/common/glsl.cl`. OpenCL has no globals, so each function gets the hidden
//! `SHADER_PARAMETERS`: a table of `uniforms`, the bits of its `switches`, and its textures.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use crate::compile::library;

/// The file that has to come before any that is translated.
pub(super) const PRELUDE: &str = "kernels/common/glsl.cl";

/// Each uniform of the library has the same place in every table, in `Vec4`s. The last item is a table's length.
pub(super) static SLOTS: LazyLock<(HashMap<&str, usize>, usize)> = LazyLock::new(|| {
    let shaders = library::FILES
        .iter()
        .filter_map(|(path, _)| library::text(path).filter(|_| is_shader(path)));
    let (mut slots, mut len) = (HashMap::new(), 0);
    for (kind, name) in shaders.flat_map(|text| kernel_lines(text).filter_map(uniform)) {
        if accessor(kind, 0).is_some() && !slots.contains_key(name) {
            slots.insert(name, len);
            len += if kind == "mat4" { 4 } else { 1 };
        }
    }
    (slots, len)
});

pub(super) fn is_shader(path: &str) -> bool {
    path.starts_with("shaders/")
}

/// The lines of a shader, with those for OpenGL alone and their directives made empty.
pub(super) fn kernel_lines(text: &str) -> impl Iterator<Item = &str> {
    // For each open `#if`: whether it asks for `IN_KERNEL`, and whether its lines are dropped.
    let mut open: Vec<(bool, bool)> = Vec::new();
    text.lines().map(move |line| {
        let was_dropping = open.iter().any(|&(_, drops)| drops);
        let is_own = match (line, open.last_mut()) {
            ("#else", Some((is_own, drops))) => {
                *drops = false;
                *is_own
            }
            ("#endif", Some(_)) => open.pop().is_some_and(|(is_own, _)| is_own),
            _ if line.starts_with("#if") => {
                let is_own = line == "#ifndef IN_KERNEL";
                open.push((is_own, is_own));
                is_own
            }
            _ => false,
        };
        if is_own || was_dropping { "" } else { line }
    })
}

/// The type and the name of the uniform that a line declares.
fn uniform(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("uniform ")?.strip_suffix(';')?.split_once(' ')
}

/// How a kernel reads a uniform that is a value, and not a texture.
fn accessor(kind: &str, slot: usize) -> Option<String> {
    let at = format!("uniforms[{slot}]");
    Some(match kind {
        "bool" => format!("({at}.x != 0.0f)"),
        "int" => format!("((int){at}.x)"),
        "float" => format!("({at}.x)"),
        "vec2" => format!("({at}.xy)"),
        "vec3" => format!("({at}.xyz)"),
        "vec4" => format!("({at})"),
        "mat4" => format!("((mat4)({at}, (&{at})[1], (&{at})[2], (&{at})[3]))"),
        _ => return None,
    })
}

/// The function that a line starts to declare.
fn function(line: &str) -> Option<&str> {
    let (kind, name) = line.split_once('(')?.0.split_once(' ')?;
    let is_name = |word: &str| library::tokens(word).count() == 1 && starts_as_name(word);
    (is_name(kind) && is_name(name)).then_some(name)
}

fn structure(line: &str) -> Option<&str> {
    line.strip_prefix("struct ")?.strip_suffix(" {")
}

fn starts_as_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// What the shaders of one program declare.
pub(super) struct Translator<'a> {
    /// The type of each, by its name.
    uniforms: BTreeMap<&'a str, &'a str>,
    functions: BTreeSet<&'a str>,
    structs: BTreeSet<&'a str>,
    /// Those that [`PRELUDE`] has, without their `glsl_`.
    built_ins: BTreeSet<&'static str>,
}

impl<'a> Translator<'a> {
    /// `texts` hold only [`kernel_lines`].
    pub fn new(texts: &[&'a str]) -> Self {
        let lines = || texts.iter().flat_map(|text| text.lines());
        let prelude = library::tokens(library::text(PRELUDE).unwrap_or_default());
        Self {
            uniforms: lines().filter_map(uniform).map(|(kind, name)| (name, kind)).collect(),
            functions: lines().filter_map(function).collect(),
            structs: lines().filter_map(structure).collect(),
            built_ins: prelude.filter_map(|word| word.strip_prefix("glsl_")).collect(),
        }
    }

    /// The macros through which kernels call the shaders' functions and read their uniforms.
    pub fn interface(&self) -> String {
        let mut macros = String::from("#define UNIFORM(name) UNIFORM_##name\n");
        let mut parameters = String::from("global const float4 *uniforms, uint switches");
        let mut arguments = String::from("uniforms, switches");
        for (name, kind) in &self.uniforms {
            match SLOTS.0.get(name).and_then(|&slot| accessor(kind, slot)) {
                Some(value) => macros += &format!("#define UNIFORM_{name} {value}\n"),
                None => {
                    macros += &format!("#define UNIFORM_{name} {name}\n");
                    parameters += &format!(", {kind} {name}");
                    arguments += &format!(", {name}");
                }
            }
        }
        format!(
            "{macros}#define SHADER_PARAMETERS {parameters}\n#define SHADER_ARGUMENTS {arguments}\n"
        )
    }

    pub fn translate(&self, text: &str) -> String {
        let mut code = String::new();
        for line in text.lines().filter_map(|line| line.split("//").next()) {
            if let Some(name) = structure(line) {
                code += &format!("typedef struct {name} {name}; {line}");
            } else if let Some(rest) = line.strip_prefix("const ") {
                code += &format!("constant {rest}");
            } else if function(line).is_some() {
                code += &format!("INLINE {line}");
            } else if uniform(line).is_none() {
                code += line;
            }
            code.push('\n');
        }
        self.rewrite(&code)
    }

    fn rewrite(&self, mut rest: &str) -> String {
        // What closes each bracket that is open.
        let (mut code, mut closers, mut braces) = (String::new(), Vec::new(), 0);
        while !rest.is_empty() {
            let token = first_token(rest);
            rest = &rest[token.len()..];
            let call = rest.strip_prefix('(').filter(|_| starts_as_name(token));
            if let Some(arguments) = call {
                let (opener, closer) = self.call(token, arguments, braces == 0);
                code += &opener;
                closers.push(closer);
                rest = arguments;
            } else if starts_as_name(token) && code.ends_with('.') {
                code += &swizzle(token);
            } else if self.uniforms.contains_key(token) {
                code += &format!("UNIFORM_{token}");
            } else {
                match token {
                    "(" => closers.push(")"),
                    "{" => braces += 1,
                    "}" => braces -= 1,
                    _ => {}
                }
                code += if token == ")" { closers.pop().unwrap_or(")") } else { token };
                if token.starts_with(|it: char| it.is_ascii_digit()) && is_float(token) {
                    code.push('f');
                }
            }
        }
        code
    }

    /// What stands for `name(`, and for the bracket that closes it.
    fn call(&self, name: &str, arguments: &str, is_declaration: bool) -> (String, &'static str) {
        let is_vector = name.trim_start_matches('i').starts_with("vec");
        if self.functions.contains(name) {
            let hidden = if is_declaration { "SHADER_PARAMETERS" } else { "SHADER_ARGUMENTS" };
            (format!("{name}({hidden}{}", if arguments.starts_with(')') { "" } else { ", " }), ")")
        } else if self.structs.contains(name) {
            (format!("(({name}){{"), "})")
        } else if matches!(name, "float" | "int") || is_vector && has_several(arguments) {
            (format!("(({name})("), "))")
        } else if self.built_ins.contains(name) {
            (format!("glsl_{name}("), ")")
        } else {
            (format!("{name}("), ")")
        }
    }
}

/// A name, a number, or one other character.
fn first_token(text: &str) -> &str {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    let mut previous = ' ';
    let end = text.find(|next: char| {
        let is_in_number = is_number && (next == '.' || next == '-' && previous == 'e');
        previous = next;
        !(next.is_ascii_alphanumeric() || next == '_' || is_in_number)
    });
    match end {
        Some(0) => &text[..text.ceil_char_boundary(1)],
        end => &text[..end.unwrap_or(text.len())],
    }
}

fn is_float(number: &str) -> bool {
    number.contains(['.', 'e']) && !number.starts_with("0x")
}

/// A field's name, with colour channels as OpenCL 1.2 calls them.
fn swizzle(field: &str) -> String {
    let axis = |channel| "rgba".find(channel).map(|index| ['x', 'y', 'z', 'w'][index]);
    field.chars().map(axis).collect::<Option<_>>().unwrap_or_else(|| field.into())
}

/// Whether a list that has been opened has a comma before it closes.
fn has_several(arguments: &str) -> bool {
    let mut depth = 0;
    let end = arguments.chars().find(|&next| {
        depth += i32::from(next == '(') - i32::from(next == ')');
        depth < 0 || next == ',' && depth == 0
    });
    end == Some(',')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_kernels_side_of_a_shader_is_kept_and_lines_stay_in_place() {
        let text =
            "a\n#ifndef IN_KERNEL\n#if X\nb\n#else\nc\n#endif\n#else\n#if Y\nd\n#endif\n#endif\ne";
        let lines = ["a", "", "", "", "", "", "", "", "#if Y", "d", "#endif", "", "e"];
        assert_eq!(Vec::from_iter(kernel_lines(text)), lines);
    }

    #[test]
    fn calls_constructors_literals_and_uniforms_become_opencl() {
        let text = "uniform float softness;\nuniform sampler2D image;\nstruct Pair {\n};\nPair twice() {\n    \
                    return Pair(vec2(abs(c.a), 1e-3 * 2), vec3(max(1.0, p.softness)).rg * softness, twice()); // 1.0\n}";
        let translator = Translator::new(&[text]);
        let wanted = "\n\ntypedef struct Pair Pair; struct Pair {\n};\nINLINE Pair twice(SHADER_PARAMETERS) {\n    \
                      return ((Pair){((vec2)(glsl_abs(c.w), 1e-3f * 2)), glsl_vec3(max(1.0f, p.softness)).xy \
                      * UNIFORM_softness, twice(SHADER_ARGUMENTS)}); \n}\n";
        assert_eq!(translator.translate(text), wanted);
        assert!(translator.interface().contains("uint switches, sampler2D image\n"));
    }
}
