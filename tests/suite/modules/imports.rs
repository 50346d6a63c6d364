//! Which files each file imports from, and the circles that they make.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use super::tree::{self, Module, Read};

/// What a path leads to.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Module(usize),
    /// Something that this module defines.
    Item(usize),
}

/// The names that are being looked up, by module. Globs can lead back to one.
type Pending<'a> = Vec<(usize, &'a str)>;

struct Crate(Vec<Module>);

impl Crate {
    /// Nothing for a local name or another crate's. A name may have a module for each system.
    fn resolve<'a>(
        &'a self,
        from: usize,
        path: &'a [String],
        pending: &mut Pending<'a>,
    ) -> Vec<Target> {
        let mut targets = vec![Target::Module(from)];
        for (index, name) in path.iter().enumerate() {
            let is_module = |target: &Target| matches!(target, Target::Module(_));
            if !targets.iter().any(is_module) {
                break;
            }
            let mut next = Vec::new();
            for target in targets {
                let Target::Module(module) = target else { continue };
                let found = match name.as_str() {
                    "crate" => vec![Target::Module(0)],
                    "self" => vec![target],
                    "super" => Vec::from_iter(self.0[module].parent.map(Target::Module)),
                    _ => self.look_up(module, name, from, pending),
                };
                // The code compiles, so a macro there has defined it.
                let is_generated = found.is_empty() && index > 0;
                next.extend(found.into_iter().chain(is_generated.then_some(Target::Item(module))));
            }
            targets = next;
        }
        targets
    }

    /// What `name` is in `module`, as far as `asker` can see.
    fn look_up<'a>(
        &'a self,
        module: usize,
        name: &'a str,
        asker: usize,
        pending: &mut Pending<'a>,
    ) -> Vec<Target> {
        let Module { children, imports, items, .. } = &self.0[module];
        let named = children.iter().copied().filter(|&child| self.0[child].name == name);
        let mut found = Vec::from_iter(named.map(Target::Module));
        found.extend(items.contains(name).then_some(Target::Item(module)));
        if pending.contains(&(module, name)) {
            return found;
        }
        pending.push((module, name));
        let sees_all = self.ancestry(asker).any(|ancestor| ancestor == module);
        let visible = || imports.iter().filter(|import| import.is_public || sees_all);
        for import in visible().filter(|import| import.name == name) {
            found.extend(self.resolve(module, &import.path, pending));
        }
        if found.is_empty() {
            for glob in visible().filter(|import| import.name == "*") {
                for source in self.resolve(module, &glob.path, pending) {
                    if let Target::Module(source) = source {
                        found.extend(self.look_up(source, name, module, pending));
                    }
                }
            }
        }
        pending.pop();
        found
    }

    /// `module`, its parent, and so on up.
    fn ancestry(&self, module: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(module), |&module| self.0[module].parent)
    }
}

#[derive(Default)]
struct File<'a> {
    /// Itself too.
    ancestors: BTreeSet<&'a Path>,
    /// Each file that it imports from, with a path that leads there.
    imports: BTreeMap<&'a Path, String>,
}

type Files<'a> = BTreeMap<&'a Path, File<'a>>;

fn files(modules: &Crate) -> Files<'_> {
    let (mut files, file_of) = (Files::new(), |module: usize| modules.0[module].file.as_path());
    for (id, module) in modules.0.iter().enumerate() {
        let file = files.entry(&module.file).or_default();
        file.ancestors.extend(modules.ancestry(id).map(file_of));
        for path in &module.paths {
            for target in modules.resolve(id, path, &mut Vec::new()) {
                if let Target::Item(home) = target {
                    file.imports.entry(file_of(home)).or_insert_with(|| path.join("::"));
                }
            }
        }
    }
    files
}

/// The shortest circle that starts with `first` importing `second`, and is not a module with its
/// own children. Such a circle holds no ancestor of both.
fn circle_through<'a>(
    files: &Files<'a>,
    first: &'a Path,
    second: &'a Path,
) -> Option<Vec<&'a Path>> {
    let mut seen = &files[first].ancestors & &files[second].ancestors;
    if seen.contains(first) || !seen.insert(second) {
        return None;
    }
    let mut chains = VecDeque::from([vec![first, second]]);
    while let Some(chain) = chains.pop_front() {
        for &next in files[chain[chain.len() - 1]].imports.keys() {
            if next == first {
                return Some(chain);
            }
            if seen.insert(next) {
                chains.push_back([&chain[..], &[next]].concat());
            }
        }
    }
    None
}

/// The circles in the crate whose root file is `root`, shortest first, each as "a.rs (the path that
/// it uses) -> b.rs (...) -> a.rs".
pub fn circles(root: &Path, read: Read) -> Vec<String> {
    let modules = Crate(tree::modules(root, read));
    let files = files(&modules);
    let edges = files.iter().flat_map(|(from, file)| file.imports.keys().map(move |to| (from, to)));
    let mut circles = BTreeSet::new();
    for mut circle in edges.filter_map(|(from, to)| circle_through(&files, from, to)) {
        let least = (0..circle.len()).min_by_key(|&index| circle[index]).unwrap();
        circle.rotate_left(least);
        circle.push(circle[0]);
        circles.insert((circle.len(), circle));
    }
    let describe = |(_, circle): (usize, Vec<&Path>)| {
        let step = |pair: &[&Path]| {
            format!("{} ({}) -> ", pair[0].display(), files[pair[0]].imports[pair[1]])
        };
        format!("{}{}", String::from_iter(circle.windows(2).map(step)), circle[0].display())
    };
    circles.into_iter().map(describe).collect()
}

/// The circles in a made-up crate, whose `lib.rs` has the one module `m`.
fn circles_in(files: &[(&str, &str)]) -> Vec<String> {
    let read = |path: &Path| {
        let mut files = files.iter().chain(&[("lib.rs", "pub mod m; pub use m::*;")]);
        files.find(|(name, _)| path == Path::new(name)).map(|(_, text)| text.to_string())
    };
    circles("lib.rs".as_ref(), &read)
}

/// `a.rs` defines `A`, and `b.rs` uses that and defines `B`.
fn circles_of_siblings(parent: &str, a: &str) -> Vec<String> {
    circles_in(&[
        ("m/mod.rs", &format!("mod a; pub mod b; pub struct Own; {parent}")),
        ("m/a.rs", &format!("pub struct A; {a}")),
        ("m/b.rs", "use super::a::A; pub struct B; pub fn make() {} generate!(Generated);"),
    ])
}

#[test]
fn a_circle_of_siblings_is_found_however_it_is_spelt() {
    assert_eq!(
        circles_of_siblings("pub use b::B;", "use super::B;"),
        ["m/a.rs (super::B) -> m/b.rs (super::a::A) -> m/a.rs"]
    );
    for (parent, a) in [
        ("", "use super::b::B;"),
        ("", "use crate::m::{Own, b::{self, B as Other}};"),
        ("", "pub(in crate::m) fn f() { for _ in 0..super::b::make() {} }"),
        ("", "use super::b; fn f() { b::B::new(); }"),
        ("", "use super::b::{self as other}; fn f(_: other::B) {}"),
        ("", "use super::b::Generated;"),
        ("", "use super::b::*; fn f() { make() }"),
        ("", "mod inner { use super::super::b::B; }"),
        ("", "macro_rules! m { () => { $crate::m::b::B } }"),
        ("", "fn f<'a>(_: &'a u8) { ('\"', '\\'', r#\"\"\"#, \"\\\"\", super::b::B); }"),
        ("", "#[cfg(test)] mod tests { } use super::b::B;"),
        ("use b::B;", "use super::*; fn f(_: B) {}"),
        ("pub use b::B as Renamed;", "use crate::Renamed;"),
        ("pub use self::b::*;", "fn f(_: crate::B) {}"),
    ] {
        assert_eq!(circles_of_siblings(parent, a).len(), 1, "`{a}` under `{parent}`");
    }
}

#[test]
fn a_module_with_its_children_tests_and_prose_make_no_circle() {
    for (parent, a) in [
        ("pub use b::B; fn f(_: a::A) {}", "use super::Own;"),
        ("pub use b::*;", "use super::*; fn f(own: Own) { own.make() }"),
        ("", "/// [`super::b::B`]\nconst C: &str = \"super::b::B\"; /* super::b::B */"),
        ("", "#[cfg(test)] mod tests { use super::super::b::B; } #[cfg(test)] mod more;"),
        ("", "use other_crate::b::B;"),
    ] {
        assert_eq!(circles_of_siblings(parent, a), [""; 0], "`{a}` under `{parent}`");
    }
}

#[test]
fn a_circle_is_found_through_cousins_and_the_files_of_other_systems() {
    let circles = circles_in(&[
        ("m.rs", r#"mod a; mod b; #[cfg_attr(windows, path = "m/windows.rs")] mod c;"#),
        ("m/a.rs", "mod child; pub struct A(super::b::B);"),
        ("m/a/child.rs", "use super::A; pub struct Child;"),
        ("m/b.rs", "pub struct B(super::c::C);"),
        ("m/c.rs", "pub struct C;"),
        ("m/windows.rs", "pub struct C(super::a::child::Child);"),
    ]);
    let expected = "m/a/child.rs (super::A) -> m/a.rs (super::b::B) -> m/b.rs (super::c::C) -> \
                    m/windows.rs (super::a::child::Child) -> m/a/child.rs";
    assert_eq!(circles, [expected]);
}
