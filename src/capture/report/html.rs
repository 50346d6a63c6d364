//! One page with every image inside it, failures first.

use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{Case, Report, escaped};
use crate::capture::{Outcome, Verdict};

pub(super) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let (passed, failed): (Vec<&Case>, _) = report.cases.iter().partition(|case| case.passed());
    writeln!(out, "{}<h1>Frame tests: {report}</h1>", include_str!("head.html"))?;
    for case in failed {
        writeln!(out, "<section class=\"failed\"><h2>{}</h2>", escaped(case.name()))?;
        match &case.result {
            Ok(outcome) => write_failure(out, &case.scene, outcome)?,
            Err(error) => writeln!(out, "<pre>{}</pre>", escaped(error))?,
        }
        writeln!(out, "</section>")?;
    }
    if !passed.is_empty() {
        writeln!(out, "<section><h2>Passed</h2><div class=\"gallery\">")?;
        for outcome in passed.iter().flat_map(|case| &case.result) {
            write_figure(out, &outcome.reference, &outcome.to_string())?;
        }
        writeln!(out, "</div></section>")?;
    }
    Ok(())
}

fn write_failure(out: &mut impl Write, scene: &str, outcome: &Outcome) -> io::Result<()> {
    writeln!(out, "<p>{}: {}</p>", escaped(scene), escaped(&outcome.verdict))?;
    writeln!(out, "<div class=\"evidence\">")?;
    if !matches!(outcome.verdict, Verdict::Unreadable(_)) && outcome.reference.is_file() {
        write_figure(out, &outcome.reference, "Expected")?;
    }
    for (path, caption) in [
        (&outcome.actual, "Actual"),
        (&outcome.diff, "Difference: orange is darker, blue is lighter"),
    ] {
        if let Some(path) = path {
            write_figure(out, path, caption)?;
        }
    }
    if outcome.diff.is_some() {
        // The page's script gives this the first two images, so that each is stored once.
        writeln!(out, "{}", include_str!("slider.html"))?;
    }
    writeln!(out, "</div>")
}

fn write_figure(out: &mut impl Write, image: &Path, caption: &str) -> io::Result<()> {
    let (data, caption) = (BASE64_STANDARD.encode(std::fs::read(image)?), escaped(caption));
    write!(out, r#"<figure><img alt="{caption}" src="data:image/png;base64,{data}">"#)?;
    writeln!(out, "<figcaption>{caption}</figcaption></figure>")
}
