//! The vertices of a PLY file, as particles. Other elements are only checked to be whole.

mod header;

use std::io::{self, Read};

use self::header::{Element, NumberKind, NumberType, PlyFormat};
use super::cloud::{Builder, MAX_PARTICLES, PointCloud, too_many};
use super::columns::{CHANNELS, Role, overlooked_axis, roles_of};
use super::gaussians::{BROKEN_SPLAT, GaussianBuilder};
use super::input::{LineReader, file_error, quoted};
use super::number::{narrow, non_finite, parse_finite, parse_value};
use super::unsupported;
use super::warnings::{MISSING_POINT, Warnings};
use crate::{Error, Result};

/// Whether the header describes Gaussian splats.
pub(super) fn has_gaussians(mut input: LineReader) -> bool {
    let is_splat =
        |it: &Element| it.name == "vertex" && GaussianBuilder::new(&names_of(it)).is_ok();
    header::read(&mut input).is_ok_and(|(_, elements)| elements.iter().any(is_splat))
}

fn names_of(element: &Element) -> Vec<&str> {
    element.properties.iter().map(|it| if it.list.is_some() { "_" } else { &it.name }).collect()
}

pub(super) fn read(mut input: LineReader, with_gaussians: bool) -> Result<PointCloud> {
    let (format, elements) = header::read(&mut input)?;
    let vertices = elements.iter().find(|element| element.name == "vertex").ok_or_else(|| {
        input.error("the header has no `element vertex`; export points or a mesh")
    })?;
    let names = names_of(vertices);
    if names.contains(&"packed_position") {
        return Err(file_error(input.path, unsupported::Format::CompressedPly.advice()));
    }
    let roles = roles_of(&names).map_err(|why| input.error_at(vertices.line, why))?;
    let mut warnings = Warnings::default();
    if let Some(why) = overlooked_axis(&names, &roles, |_| true) {
        warnings.at_line(vertices.line, &why);
    }
    for element in &elements {
        if element.count.saturating_mul(least_row_bytes(element, format)) > input.size {
            return Err(truncated(&input, element));
        }
    }
    if vertices.count > MAX_PARTICLES as u64 {
        return Err(input.error_at(vertices.line, too_many()));
    }

    let builder = Builder::new(&roles);
    let gaussians = with_gaussians.then(|| GaussianBuilder::new(&names));
    let gaussians = gaussians.transpose().map_err(|why| input.error_at(vertices.line, why))?;
    let mut body = BodyReader {
        input,
        format,
        builder,
        gaussians,
        warnings,
        text: String::new(),
        bad_value: None,
    };
    for element in elements.iter().filter(|element| !element.properties.is_empty()) {
        let roles = std::ptr::eq(element, vertices).then_some(&roles[..]);
        for row in 1..=element.count {
            match format {
                PlyFormat::Ascii => body.text_row(element, roles)?,
                _ => body.binary_row(element, row, roles)?,
            }
            if roles.is_some() {
                body.end_vertex(vertices, row)?;
            }
        }
    }
    body.expect_end(vertices)?;
    let bits = CHANNELS.map(|channel| {
        let column = roles.iter().position(|role| *role == Some(channel))?;
        match vertices.properties[column].value {
            NumberType { kind: NumberKind::Unsigned, bytes: bytes @ (1 | 2) } => Some(8 * bytes),
            _ => None,
        }
    });
    let cloud = body.builder.finish(bits, body.warnings.into_messages(body.input.path));
    Ok(PointCloud { gaussians: body.gaussians.map(GaussianBuilder::finish), ..cloud })
}

fn least_row_bytes(element: &Element, format: PlyFormat) -> u64 {
    let bytes = element.properties.iter().map(|property| match format {
        PlyFormat::Ascii => 2,
        _ => property.list.unwrap_or(property.value).bytes as u64,
    });
    bytes.sum()
}

fn truncated(input: &LineReader, element: &Element) -> Error {
    let (count, name) = (element.count, quoted(&element.name));
    let message = format!(
        "the file is truncated: it ends before the {count} of {name} that this line promises; \
         copy or export it again"
    );
    input.error_at(element.line, message)
}

/// What follows the header.
struct BodyReader<'a> {
    input: LineReader<'a>,
    format: PlyFormat,
    builder: Builder,
    gaussians: Option<GaussianBuilder>,
    warnings: Warnings,
    text: String,
    /// The first in this vertex. It is no error where the whole point is missing.
    bad_value: Option<Error>,
}

impl BodyReader<'_> {
    fn end_vertex(&mut self, vertices: &Element, row: u64) -> Result<()> {
        let bad_value = self.bad_value.take();
        // Depth cameras write a vertex for every pixel, with NaN where they saw nothing.
        if !self.builder.position().is_finite() {
            self.warn(vertices, row, MISSING_POINT);
            return Ok(());
        }
        bad_value.map_or(Ok(()), Err)?;
        if self.gaussians.as_mut().is_some_and(|gaussians| !gaussians.end_row()) {
            self.warn(vertices, row, BROKEN_SPLAT);
        }
        self.builder.end_row().map_err(|why| file_error(self.input.path, why))
    }

    fn warn(&mut self, vertices: &Element, row: u64, message: &str) {
        match self.format {
            PlyFormat::Ascii => self.warnings.at_line(self.input.line, message),
            _ => self.warnings.at_vertex(vertices.line, row, message),
        }
    }

    fn next_text(&mut self) -> Result<bool> {
        while self.input.next_line(&mut self.text)? {
            if !self.text.trim().is_empty() && !self.text.starts_with("comment") {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn text_row(&mut self, element: &Element, roles: Option<&[Option<Role>]>) -> Result<()> {
        if !self.next_text()? {
            return Err(truncated(&self.input, element));
        }
        let mut words = self.text.split_whitespace();
        for (column, property) in element.properties.iter().enumerate() {
            let wrong = |why: &str| self.input.error(format!("{}: {why}", quoted(&property.name)));
            let short = || wrong("the row ends too soon; complete it, or copy the file again");
            let word = words.next().ok_or_else(short)?;
            if property.list.is_some() {
                let len: usize = word.parse().map_err(|_| wrong(BAD_LIST))?;
                if words.by_ref().take(len).count() < len {
                    return Err(short());
                }
            }
            if let Some(gaussians) =
                self.gaussians.as_mut().filter(|it| roles.is_some() && it.reads(column))
            {
                let number = || parse_finite(&word.replace(',', ".")).map(f64::from);
                gaussians.set(
                    column,
                    non_finite(word).map_or_else(number, Ok).map_err(|why| wrong(&why))?,
                );
            }
            if let Some(role) = roles.and_then(|roles| roles[column]) {
                // Exporters in some locales write decimal commas, and here nothing else is one.
                let value = parse_value(word, role)
                    .or_else(|why| parse_value(&word.replace(',', "."), role).map_err(|_| why));
                if let Err(why) = &value {
                    self.bad_value.get_or_insert_with(|| wrong(why));
                }
                self.builder.set(role, value.ok().or_else(|| non_finite(word)).unwrap_or(0.0));
            }
        }
        if roles.is_some() && words.next().is_some() {
            let count = element.properties.len();
            return Err(self.input.error(format!(
                "the row has more values than the header's {count} properties; correct the \
                 properties or the count of vertices"
            )));
        }
        Ok(())
    }

    fn binary_row(
        &mut self,
        element: &Element,
        row: u64,
        roles: Option<&[Option<Role>]>,
    ) -> Result<()> {
        let path = self.input.path;
        for (column, property) in element.properties.iter().enumerate() {
            let wrong = |why: &str| {
                let (name, element) = (quoted(&property.name), quoted(&element.name));
                file_error(path, format!("{name} of {element} {row}: {why}"))
            };
            let value = self.number(property.list.unwrap_or(property.value));
            let value = value.map_err(|cause| self.unreadable(element, cause))?;
            if property.list.is_some() {
                if value < 0.0 || value.fract() != 0.0 {
                    return Err(wrong(BAD_LIST));
                }
                let bytes = (value as u64).saturating_mul(property.value.bytes as u64);
                if self.skip(bytes)? < bytes {
                    return Err(truncated(&self.input, element));
                }
            }
            if let Some(gaussians) = self.gaussians.as_mut().filter(|_| roles.is_some()) {
                gaussians.set(column, value);
            }
            if let Some(role) = roles.and_then(|roles| roles[column]) {
                if let Err(why) = narrow(value)
                    && !role.allows(value)
                {
                    self.bad_value.get_or_insert_with(|| wrong(&why));
                }
                self.builder.set(role, value);
            }
        }
        Ok(())
    }

    fn number(&mut self, NumberType { kind, bytes }: NumberType) -> io::Result<f64> {
        let mut buffer = [0; 8];
        self.input.reader.read_exact(&mut buffer[..bytes])?;
        if self.format == PlyFormat::BigEndian {
            buffer[..bytes].reverse();
        }
        let bits = u64::from_le_bytes(buffer);
        let unused = 64 - 8 * bytes;
        Ok(match (kind, bytes) {
            (NumberKind::Unsigned, _) => bits as f64,
            (NumberKind::Signed, _) => ((bits << unused) as i64 >> unused) as f64,
            (NumberKind::Float, 2) => half::f16::from_bits(bits as u16).into(),
            (NumberKind::Float, 4) => f32::from_bits(bits as u32).into(),
            (NumberKind::Float, _) => f64::from_bits(bits),
        })
    }

    /// Passes over at most `bytes`, and says how many there were.
    fn skip(&mut self, bytes: u64) -> Result<u64> {
        io::copy(&mut self.input.reader.by_ref().take(bytes), &mut io::sink())
            .map_err(|cause| Error::file("read", self.input.path, cause))
    }

    fn unreadable(&self, element: &Element, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => truncated(&self.input, element),
            _ => Error::file("read", self.input.path, cause),
        }
    }

    /// Data past the last element means that a count is too low, and points would be lost.
    fn expect_end(&mut self, vertices: &Element) -> Result<()> {
        let row_bytes = least_row_bytes(vertices, self.format).max(3);
        let (has_more, line) = match self.format {
            PlyFormat::Ascii => (self.next_text()?, self.input.line),
            _ => (self.skip(row_bytes)? == row_bytes, vertices.line),
        };
        if has_more {
            let message = "there is more data than the header promises; correct its counts";
            return Err(self.input.error_at(line, message));
        }
        Ok(())
    }
}

const BAD_LIST: &str = "the list's length is not a count; check the header's counts and types";
