//! Wavefront OBJ: positions, colours, normals, texture coordinates and faces. Materials and groups are passed over.

use std::path::Path;

use glam::{DVec3, Vec2, Vec3};

use super::{Corner, Faces, MAX_FILE_BYTES, MeshParts, VertexAttributes};
use crate::Result;
use crate::files::input::{LineReader, MAX_LINE_BYTES, quoted};
use crate::files::number::parse_finite;
use crate::files::{AssetSource, srgb_to_linear};

/// Cutting a concave face into triangles takes quadratic time at worst.
const MAX_CORNERS: usize = 10_000;

pub(super) fn read(source: &AssetSource, path: &Path, parts: MeshParts) -> Result<Faces> {
    let mut input = LineReader::open(source, path, MAX_FILE_BYTES)?;
    let mut reader =
        ObjReader { parts, faces: Faces::default(), normals: Vec::new(), uvs: Vec::new() };
    let (mut text, mut more) = (String::new(), String::new());
    while input.next_line(&mut text)? {
        text.truncate(text.find('#').unwrap_or(text.len()));
        while text.len() < MAX_LINE_BYTES && is_continued(&text) && input.next_line(&mut more)? {
            text.truncate(text.trim_end().len() - 1);
            text.extend([" ", more.split('#').next().unwrap_or_default()]);
        }
        text.make_ascii_lowercase();
        reader.add(&text).map_err(|why| input.error(why))?;
    }
    Ok(reader.faces)
}

/// Other statements may end in the backslash of a Windows path.
fn is_continued(text: &str) -> bool {
    text.trim_end().ends_with('\\') && text.trim_start().starts_with(['f', 'v', 'F', 'V'])
}

struct ObjReader {
    parts: MeshParts,
    uvs: Vec<Vec2>,
    faces: Faces,
    normals: Vec<Vec3>,
}

impl ObjReader {
    fn add(&mut self, statement: &str) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => self.add_vertex(words)?,
            Some("vt") if self.parts != MeshParts::Shape => {
                self.uvs.push(vector(words.chain(["0"; 2]), parse_finite)?.truncate());
            }
            // Exporters write NaN for the normal of a face with no area.
            Some("vn") => self.normals.push(vector(words, |w| Ok(w.parse().unwrap_or(f32::NAN)))?),
            Some("f") => {
                let corners: Result<Vec<_>, _> = words.map(|word| self.corner(word)).collect();
                self.add_face(&corners?)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A position, which an sRGB colour may follow.
    fn add_vertex<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        self.faces.add_position(vector(&mut words, parse_finite)?)?;
        if self.parts != MeshParts::Shape {
            let mut attributes = VertexAttributes::at(Vec2::ZERO);
            if let (MeshParts::Colored, Ok(color)) = (self.parts, vector(words, parse_finite)) {
                attributes.color =
                    color.map(|it| srgb_to_linear((it * 255.0).round() as u8)).extend(1.0);
            }
            self.faces.attributes.push(attributes);
        }
        Ok(())
    }

    /// One of `v`, `v/t`, `v//n` and `v/t/n`.
    fn corner(&self, word: &str) -> Result<Corner, String> {
        let mut parts = word.split('/');
        let position = index(parts.next().unwrap_or(word), self.faces.positions.len(), "v")?;
        let uv = match parts.next().filter(|part| !part.is_empty() && !self.uvs.is_empty()) {
            Some(part) => self.uvs[index(part, self.uvs.len(), "vt")?],
            None => Vec2::ZERO,
        };
        let normal = match parts.next() {
            None | Some("") => Vec3::ZERO,
            Some(_) if self.normals.is_empty() => Vec3::ZERO,
            Some(part) => self.normals[index(part, self.normals.len(), "vn")?],
        };
        Ok(Corner { position: position as u32, normal, uv })
    }

    fn add_face(&mut self, corners: &[Corner]) -> Result<(), String> {
        let count = corners.len();
        if !(3..=MAX_CORNERS).contains(&count) {
            return Err(format!("this face has {count} corners; give it 3 to {MAX_CORNERS}"));
        }
        let points: Vec<_> =
            corners.iter().map(|c| self.faces.positions[c.position as usize].as_dvec3()).collect();
        let triangles = triangulate(&points);
        triangles.into_iter().try_for_each(|at| self.faces.add_triangle(at.map(|at| corners[at])))
    }
}

fn vector<'a>(
    mut words: impl Iterator<Item = &'a str>,
    parse: impl Fn(&str) -> Result<f32, String>,
) -> Result<Vec3, String> {
    let mut number = || {
        let word = words.next().ok_or("this needs three numbers; complete the line")?;
        // Exporters in some locales write decimal commas.
        if word.contains(',') { parse(&word.replace(',', ".")) } else { parse(word) }
    };
    Ok(Vec3::new(number()?, number()?, number()?))
}

/// Counts from 1, or backwards from -1.
fn index(word: &str, len: usize, statement: &str) -> Result<usize, String> {
    let index = match word.parse::<isize>() {
        Ok(number @ 1..) => Some(number.unsigned_abs() - 1),
        Ok(number) => len.checked_add_signed(number),
        Err(_) => None,
    };
    index.filter(|&index| index < len).ok_or_else(|| {
        let word = quoted(word);
        format!("{word} is not one of the {len} `{statement}` lines above; they count from 1")
    })
}

/// Triangles that cover a polygon and face the way it does.
fn triangulate(points: &[DVec3]) -> Vec<[usize; 3]> {
    let normal_of = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
    let fan: Vec<_> = (2..points.len()).map(|corner| [0, corner - 1, corner]).collect();
    let normal = fan.iter().map(|&triangle| normal_of(triangle)).sum::<DVec3>().normalize_or_zero();
    let is_flipped = |triangle: [usize; 3]| normal_of(triangle).dot(normal) < 0.0;
    if !fan.iter().any(|&triangle| is_flipped(triangle)) {
        return fan;
    }
    let (u, v) = normal.any_orthonormal_pair();
    let flat = points.iter().map(|&point| [u, v].map(|axis| axis.dot(point - points[0])));
    let mut corners: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut corners);
    let triangles = corners.as_chunks::<3>().0.iter().map(|corners| corners.map(|c| c as usize));
    triangles.map(|[a, b, c]| if is_flipped([a, b, c]) { [a, c, b] } else { [a, b, c] }).collect()
}
