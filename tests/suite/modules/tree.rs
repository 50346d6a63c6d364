//! A crate's modules for every system and feature, with the paths that each mentions. Modules under
//! `#[cfg(test)]` are left out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::is_word;
use super::tokens::tokens;

pub type Segments = Vec<String>;
/// Gives a file's text, if there is such a file.
pub type Read<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// A `use`, or one name of a `use` with braces.
pub struct Import {
    /// What it is called here, or `*`.
    pub name: String,
    pub path: Segments,
    pub is_public: bool,
}

#[derive(Default)]
pub struct Module {
    pub name: String,
    /// An inline module has its parent's.
    pub file: PathBuf,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub imports: Vec<Import>,
    pub items: BTreeSet<String>,
    /// Every path in its code, down to single words.
    pub paths: BTreeSet<Segments>,
}

/// The root is first.
pub fn modules(root: &Path, read: Read) -> Vec<Module> {
    let mut tree = Tree { modules: Vec::new(), read };
    assert!(tree.load("crate", None, root, root.parent().unwrap()), "{root:?} is missing");
    tree.modules
}

struct Tree<'a> {
    modules: Vec<Module>,
    read: Read<'a>,
}

impl Tree<'_> {
    /// `folder` holds the files of its children.
    fn load(&mut self, name: &str, parent: Option<usize>, file: &Path, folder: &Path) -> bool {
        let Some(text) = (self.read)(file) else { return false };
        let id = self.add(name, parent, file);
        self.scan(id, &tokens(&text), folder);
        true
    }

    fn add(&mut self, name: &str, parent: Option<usize>, file: &Path) -> usize {
        let id = self.modules.len();
        self.modules.push(Module {
            name: name.into(),
            file: file.into(),
            parent,
            ..Module::default()
        });
        if let Some(parent) = parent {
            self.modules[parent].children.push(id);
        }
        id
    }

    fn scan<'a>(&mut self, id: usize, mut code: &'a [&'a str], folder: &Path) {
        // Both are about the item that is being read.
        let (mut attributes, mut is_public) = (Vec::<&[&str]>::new(), false);
        let mut depth = 0;
        while let [first, rest @ ..] = code {
            let module = &mut self.modules[id];
            code = match code {
                ["#", "[", ..] => {
                    let (attribute, rest) = group(rest);
                    attributes.push(attribute);
                    rest
                }
                ["pub", ..] => {
                    is_public = true;
                    if rest.first() == Some(&"(") { group(rest).1 } else { rest }
                }
                ["use", next, ..] if *next != "<" => {
                    let (tree, rest) =
                        rest.split_at(rest.iter().position(|it| *it == ";").unwrap());
                    add_imports(module, tree, Vec::new(), is_public);
                    rest
                }
                ["mod", name, rest @ ..] => {
                    let (body, rest) = if rest[0] == "{" { group(rest) } else { (&[][..], rest) };
                    if !attributes.contains(&&["cfg", "(", "test", ")"][..]) {
                        self.add_child(id, name, body, &attributes, folder);
                    }
                    (attributes, is_public) = (Vec::new(), false);
                    rest
                }
                ["struct" | "enum" | "trait", name, ..] => {
                    module.items.insert(name.to_string());
                    rest
                }
                ["fn" | "const" | "static" | "type", name, ..] if depth == 0 => {
                    module.items.insert(name.to_string());
                    rest
                }
                [".", ".", rest @ ..] => rest,
                [".", field, rest @ ..] if field.starts_with(is_word) => rest,
                [";" | "," | "{" | "}", ..] => {
                    depth += i32::from(*first == "{") - i32::from(*first == "}");
                    (attributes, is_public) = (Vec::new(), false);
                    rest
                }
                _ if first.starts_with(is_word) => {
                    let (path, rest) = path(code);
                    module.paths.insert(path);
                    rest
                }
                _ => rest,
            };
        }
    }

    /// `body` is empty unless the child is inline.
    fn add_child(
        &mut self,
        parent: usize,
        name: &str,
        body: &[&str],
        attributes: &[&[&str]],
        folder: &Path,
    ) {
        let (parent_file, own_folder) = (self.modules[parent].file.clone(), folder.join(name));
        if !body.is_empty() {
            let id = self.add(name, Some(parent), &parent_file);
            return self.scan(id, body, &own_folder);
        }
        for attribute in attributes {
            if let Some(words) = attribute.windows(3).find(|words| words[..2] == ["path", "="]) {
                let file = parent_file.with_file_name(words[2].trim_matches('"'));
                assert!(self.load(name, Some(parent), &file, file.parent().unwrap()), "{file:?}");
                // Under `cfg_attr`, the usual file is the alternative.
                if attribute[0] == "path" {
                    return;
                }
            }
        }
        let files = [own_folder.with_extension("rs"), own_folder.join("mod.rs")];
        let is_found = files.iter().any(|file| self.load(name, Some(parent), file, &own_folder));
        assert!(is_found, "{parent_file:?} has no file for `mod {name}`");
    }
}

/// What is within the brackets that `code` starts with, and what follows them.
fn group<'a>(code: &'a [&'a str]) -> (&'a [&'a str], &'a [&'a str]) {
    let mut depth = 0;
    let end = code.iter().position(|token| {
        depth += nesting(token);
        depth == 0
    });
    let end = end.expect("a bracket is never closed");
    (&code[1..end], &code[end + 1..])
}

fn nesting(token: &str) -> i32 {
    i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"))
}

/// The path that `code` starts with, and what follows it.
fn path<'a>(code: &'a [&'a str]) -> (Segments, &'a [&'a str]) {
    let (mut segments, mut code) = (vec![code[0].to_owned()], &code[1..]);
    while let ["::", segment, rest @ ..] = code
        && segment.starts_with(is_word)
    {
        segments.push(segment.to_string());
        code = rest;
    }
    (segments, code)
}

fn add_imports(module: &mut Module, tree: &[&str], mut path: Segments, is_public: bool) {
    let name = match tree {
        [] => return,
        ["::", rest @ ..] => return add_imports(module, rest, path, is_public),
        ["{", list @ .., "}"] => {
            let mut depth = 0;
            let is_separator = |token: &&str| {
                depth += nesting(token);
                depth == 0 && *token == ","
            };
            for branch in list.split(is_separator) {
                add_imports(module, branch, path.clone(), is_public);
            }
            return;
        }
        [segment, "::", rest @ ..] => {
            path.push(segment.to_string());
            return add_imports(module, rest, path, is_public);
        }
        ["*"] => "*".into(),
        [last, alias @ ..] => {
            path.extend((*last != "self").then(|| last.to_string()));
            alias.last().map_or_else(|| path[path.len() - 1].clone(), |alias| alias.to_string())
        }
    };
    module.paths.insert(path.clone());
    module.imports.push(Import { name, path, is_public });
}
