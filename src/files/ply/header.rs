//! The header of a PLY file.

use crate::Result;
use crate::files::input::{LineReader, quoted};

/// Over all elements. A Gaussian splat has about sixty.
const MAX_DECLARATIONS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PlyFormat {
    Ascii,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NumberKind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy)]
pub(super) struct NumberType {
    pub kind: NumberKind,
    pub bytes: usize,
}

pub(super) struct Property {
    pub name: String,
    pub value: NumberType,
    /// The type of the length, if this is a list.
    pub list: Option<NumberType>,
}

pub(super) struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
    /// Where it is declared.
    pub line: usize,
}

pub(super) fn read(input: &mut LineReader) -> Result<(PlyFormat, Vec<Element>)> {
    let mut text = String::new();
    while input.next_line(&mut text)? && text.trim().is_empty() {}
    if !text.trim().eq_ignore_ascii_case("ply") {
        return Err(input.error("a PLY file starts with `ply`; if this is a table, call it .csv"));
    }
    let mut format = None;
    let mut elements: Vec<Element> = Vec::new();
    let mut declarations = 0;
    while input.next_line(&mut text)? {
        let lower_case = text.to_lowercase();
        let words: Vec<_> = lower_case.split_whitespace().collect();
        match words[..] {
            [] | ["comment" | "obj_info", ..] => continue,
            ["format", "ascii", ..] => format = Some(PlyFormat::Ascii),
            ["format", "binary_little_endian", ..] => format = Some(PlyFormat::LittleEndian),
            ["format", "binary_big_endian", ..] => format = Some(PlyFormat::BigEndian),
            ["format", ..] => return Err(input.error(format!("unknown format; {FORMATS}"))),
            ["element", name, count] => {
                let count = count.parse().map_err(|_| {
                    input.error(format!("{} is not a count; write a whole number", quoted(count)))
                })?;
                let (name, line) = (name.into(), input.line);
                elements.push(Element { name, count, properties: Vec::new(), line });
            }
            ["property", ref rest @ ..] => {
                let property = property(rest).map_err(|why| input.error(why))?;
                let element = elements.last_mut().ok_or_else(|| {
                    input.error("this property has no element; put `element vertex N` above it")
                })?;
                element.properties.push(property);
            }
            ["end_header"] => {
                let missing = || input.error(format!("the header has no format; {FORMATS}"));
                return Ok((format.ok_or_else(missing)?, elements));
            }
            _ => {
                return Err(input.error(format!(
                    "{} is not a header line; expected `element NAME COUNT`, `property TYPE NAME`, \
                     `comment` or `end_header`",
                    quoted(&text)
                )));
            }
        }
        declarations += 1;
        if declarations > MAX_DECLARATIONS {
            let message = format!("the header is over {MAX_DECLARATIONS} lines; export less");
            return Err(input.error(message));
        }
    }
    Err(input.error("the file is truncated before `end_header`; copy or export it again"))
}

const FORMATS: &str = "write `format ascii 1.0`, or binary_little_endian or binary_big_endian";

fn property(words: &[&str]) -> Result<Property, String> {
    let (list, value, name) = match words {
        ["list", len, value, name @ ..] => (Some(number_type(len)?), value, name),
        [value, name @ ..] if !name.is_empty() => (None, value, name),
        _ => return Err("the property is incomplete; write `property TYPE NAME`".into()),
    };
    Ok(Property { name: name.join(" "), value: number_type(value)?, list })
}

fn number_type(name: &str) -> Result<NumberType, String> {
    let (kind, bytes) = match name {
        "char" | "int8" => (NumberKind::Signed, 1),
        "short" | "int16" => (NumberKind::Signed, 2),
        "int" | "int32" => (NumberKind::Signed, 4),
        "int64" => (NumberKind::Signed, 8),
        "uchar" | "uint8" => (NumberKind::Unsigned, 1),
        "ushort" | "uint16" => (NumberKind::Unsigned, 2),
        "uint" | "uint32" => (NumberKind::Unsigned, 4),
        "uint64" => (NumberKind::Unsigned, 8),
        "half" | "float16" => (NumberKind::Float, 2),
        "float" | "float32" => (NumberKind::Float, 4),
        "double" | "float64" => (NumberKind::Float, 8),
        _ => {
            let known = "char, uchar, short, ushort, int, uint, float or double";
            return Err(format!("unknown type {}; use {known}", quoted(name)));
        }
    };
    Ok(NumberType { kind, bytes })
}
