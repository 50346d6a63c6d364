//! The released commands and options, from the help that the release printed.

use std::collections::BTreeSet;

use super::{files_under, frozen, frozen_text};
use crate::program::{command, expect};

/// What a page of help says that a script may rely on.
#[derive(Default)]
struct Interface {
    /// More of these do no harm.
    offers: BTreeSet<String>,
    /// Fewer of these do no harm.
    requires: BTreeSet<String>,
}

impl Interface {
    fn parse(help: &str) -> Self {
        let mut interface = Self::default();
        for section in help.split("\n\n") {
            let (title, entries) = section.split_once('\n').unwrap_or((section, ""));
            // A long description goes on the line below its option.
            let entries = entries.replace("\n          ", "  ");
            let entries = entries.lines().map(str::trim);
            let entries = entries.map(|entry| entry.split_once("  ").unwrap_or((entry, "")));
            for (at, (syntax, description)) in entries.enumerate() {
                let name = match title {
                    "Commands:" => format!("the command {syntax}"),
                    "Arguments:" => interface.add_argument(at + 1, syntax),
                    _ if syntax.starts_with('-') => interface.add_option(syntax),
                    _ => continue,
                };
                interface.add_values(&name, description);
                interface.offers.insert(name);
            }
            if title.starts_with("Usage:") {
                let options = title.split(' ').filter(|word| word.starts_with('-'));
                interface.requires.extend(options.map(String::from));
            }
        }
        interface
    }

    /// `<SCENE>`, `[SCENE]` or `<PATH>...`
    fn add_argument(&mut self, number: usize, syntax: &str) -> String {
        let name = format!("argument {number}");
        if syntax.starts_with('<') {
            self.requires.insert(name.clone());
        }
        if syntax.ends_with("...") {
            self.offers.insert(format!("{name} repeated"));
        }
        name
    }

    /// `--exact` or `-o, --output <OUT>`
    fn add_option(&mut self, syntax: &str) -> String {
        let (short, long) = syntax.split_once(", ").unwrap_or(("", syntax));
        let name = long.split([' ', '[', '.']).next().unwrap();
        let value = &long[name.len()..];
        if !short.is_empty() {
            self.offers.insert(format!("{short} for {name}"));
        }
        if value.contains('<') {
            self.offers.insert(format!("{name} with a value"));
        }
        if !value.starts_with(" <") {
            self.offers.insert(format!("{name} with no value"));
        }
        name.into()
    }

    fn add_values(&mut self, name: &str, description: &str) {
        let note = |label| description.split_once(label)?.1.split(']').next();
        // A default of several words is prose, which may be reworded.
        if let Some(default) = note("[default: ").filter(|default| !default.contains(' ')) {
            self.offers.insert(format!("{name} = {default} by default"));
        }
        let values = note("[possible values: ").into_iter().flat_map(|list| list.split(", "));
        self.offers.extend(values.map(|value| format!("{name} = {value}")));
    }
}

fn breaks(released: &str, current: &str) -> Vec<String> {
    let [released, current] = [released, current].map(Interface::parse);
    let lost = released.offers.difference(&current.offers).map(|it| format!("lost {it}"));
    let needed = current.requires.difference(&released.requires).map(|it| format!("requires {it}"));
    lost.chain(needed).collect()
}

#[test]
fn every_command_and_option_remains() {
    let mut pages = files_under(&frozen("help"));
    pages.retain(|page| !page.ends_with("command-lines.txt"));
    assert_eq!(pages.len(), 12);
    for page in pages {
        let name = page.file_stem().unwrap();
        let current = expect(0, command().args((name != "emberglow").then_some(name)).arg("-h"));
        let found = breaks(&std::fs::read_to_string(&page).unwrap(), &current.stdout);
        assert!(found.is_empty(), "{name:?}: {found:#?}");
    }
}

/// The help does not tell a value's type, so these lines give each option a value at its limit.
#[test]
fn every_option_takes_the_values_that_it_took() {
    // Values are parsed in order, and `--help` then ends the program before it does any work.
    let parse = |status, line: &str| expect(status, command().args(line.split(' ')).arg("--help"));
    for line in frozen_text("help/command-lines.txt").lines() {
        parse(0, line);
    }
    assert!(parse(2, "render a.toml --fps fast").stderr.contains("--fps"));
}

#[test]
fn each_kind_of_break_is_found_and_additions_pass() {
    for (page, from, to, expected) in [
        ("emberglow", "  doctor ", "  medic  ", Some("lost the command doctor")),
        ("render", "--transparent  ", "--clear  ", Some("lost --transparent")),
        ("render", "-o, --output", "--output", Some("lost -o for --output")),
        ("test", "--exact  ", "--exact <HOW>  ", Some("lost --exact with no value")),
        ("test", "--junit <FILE>", "--junit", Some("lost --junit with a value")),
        ("test", "<PATH>...", "<PATH>", Some("lost argument 1 repeated")),
        ("bench", "[default: 60]", "[default: 30]", Some("lost --frames = 60 by default")),
        ("bench", "[SCENE]", "<SCENE>", Some("requires argument 1")),
        ("run", "[OPTIONS]", "[OPTIONS] --size <WxH>", Some("requires --size")),
        ("completions", "fish, ", "", Some("lost argument 1 = fish")),
        ("completions", "fish, ", "fish, nu, ", None),
        ("emberglow", "  list ", "  edit  Edit\n  list ", None),
        ("render", "Device:\n", "Device:\n      --fast <HOW>  Hurry\n", None),
        ("bench", "<N>     How many", "<COUNT>\n          The number of", None),
        ("run", "<SCENE>", "[SCENE]", None),
    ] {
        let released = frozen_text(&format!("help/{page}.txt"));
        assert!(released.contains(from), "{from}");
        let found = breaks(&released, &released.replace(from, to));
        assert_eq!(found.first().map(String::as_str), expected, "{to}");
    }
}
