//! The things of a scene that have a place, a direction or a size.
//!
//! They are found by the names of their keys, so a new kind of force or light gets a gizmo by itself.

use egui::Color32;
use glam::{Mat3, Vec3};
use serde_json::Value;

use super::projection::{Projection, circle};
use crate::scene::{Path, rotation_matrix};

const EMITTER: Color32 = Color32::from_rgb(255, 190, 110);
const FORCE: Color32 = Color32::from_rgb(110, 200, 255);
const COLLIDER: Color32 = Color32::from_rgb(130, 230, 150);
const OTHER: Color32 = Color32::from_rgb(240, 230, 140);
const PLACES: [&str; 3] = ["position", "center", "point"];
const DIRECTIONS: [&str; 5] = ["direction", "normal", "axis", "acceleration", "velocity"];
/// Of a longer path, the points are left to the file.
const MOST_POINTS: usize = 64;

#[derive(Clone, Default)]
pub(in crate::app::panel) struct Part {
    /// What is selected with it.
    pub key: String,
    pub label: String,
    pub color: Color32,
    pub origin: Vec3,
    pub lines: Vec<Vec<Vec3>>,
    /// The keys that move with it and their values, which `frame` turns into the world's.
    pub places: Vec<(String, Vec3)>,
    pub frame: Mat3,
    /// The keys that turn with it: degrees about the axes, and vectors.
    pub rotation: Option<(String, Vec3)>,
    pub directions: Vec<(String, Vec3)>,
    pub lengths: Vec<Length>,
}

#[derive(Clone)]
pub(in crate::app::panel) struct Length {
    pub key: String,
    /// All the key's numbers, and the index of this one.
    pub numbers: Vec<f32>,
    pub index: usize,
    /// Where its end is from the origin, for a length of 1.
    pub reach: Vec3,
}

/// Those of the scene, with all of the `selected` system and only the emitters of the others.
pub(in crate::app::panel) fn parts(
    scene: &Value,
    selected: Option<usize>,
    projection: &Projection,
) -> Vec<Part> {
    let mut finder = Finder { parts: Vec::new(), span: projection.height() };
    let [right, up, _] = projection.axes;
    for (index, system) in entries(&scene["system"]) {
        let (key, emit) = (format!("system.{index}"), &system["emit"]);
        let (count, name) = (finder.parts.len(), system["name"].as_str().unwrap_or("emitter"));
        finder.add(&format!("{key}.emit"), name, emit, EMITTER, None);
        if selected != Some(index) {
            // A sub-emitter's place is around each parent.
            finder.parts.truncate(count + usize::from(emit["from"].is_null()));
            finder.parts[count..].iter_mut().for_each(|part| part.lines.clear());
            continue;
        }
        // What acts everywhere stands in a row beside the emitter.
        let mut beside = vector(&emit["position"]).unwrap_or_default() + up * 0.15 * finder.span;
        for (at, force) in entries(&system["force"]) {
            if !PLACES.iter().any(|key| force[key].is_array()) {
                beside -= right * 0.17 * finder.span;
            }
            finder.add(&format!("{key}.force.{at}"), "", force, FORCE, Some(beside));
        }
        for (at, collider) in entries(&system["collider"]) {
            finder.add(&format!("{key}.collider.{at}"), "", collider, COLLIDER, None);
        }
        for table in ["interaction", "target"] {
            finder.add_all(&format!("{key}.{table}"), &system[table], FORCE);
        }
    }
    if selected.is_none() {
        let above = projection.camera.target + (up * 0.3 - right * 0.3) * finder.span;
        finder.add("light", "light", &scene["light"], OTHER, Some(above));
    }
    let tables = scene.as_object().into_iter().flatten();
    for (key, value) in
        tables.filter(|(key, _)| !["system", "camera", "animate"].contains(&key.as_str()))
    {
        finder.add_all(key, value, OTHER);
    }
    finder.parts
}

fn entries(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

/// One number, which may be a list's only one.
fn number(value: &Value) -> Option<f32> {
    let value = if let Some([only]) = value.as_array().map(Vec::as_slice) { only } else { value };
    value.as_f64().map(|number| number as f32)
}

fn vector(value: &Value) -> Option<Vec3> {
    let [x, y, z] = value.as_array()?.as_slice() else { return None };
    Some(Vec3::new(number(x)?, number(y)?, number(z)?))
}

struct Finder {
    parts: Vec<Part>,
    /// The view's height, which sizes what has no size of its own.
    span: f32,
}

impl Finder {
    /// Each table at or under `key` that has a place.
    fn add_all(&mut self, key: &str, value: &Value, color: Color32) {
        if PLACES.iter().any(|place| vector(&value[place]).is_some()) {
            let name = key.rsplit('.').find(|part| part.parse::<usize>().is_err());
            self.add(key, name.unwrap_or(""), value, color, None);
        }
        for (name, child) in value.as_object().into_iter().flatten() {
            self.add_all(&format!("{key}.{name}"), child, color);
        }
        for (index, child) in entries(value).filter(|(_, child)| child.is_object()) {
            self.add_all(&format!("{key}.{index}"), child, color);
        }
    }

    /// The `table` at `key`. If it has no place, it is shown at `anchor` or not at all.
    fn add(&mut self, key: &str, name: &str, table: &Value, color: Color32, anchor: Option<Vec3>) {
        let vectors = |names: &[&str]| {
            Vec::from_iter(
                names.iter().filter_map(|it| Some((format!("{key}.{it}"), vector(&table[it])?))),
            )
        };
        let (ends, mut places) = (vectors(&["from", "to"]), vectors(&PLACES));
        if let [_, _] = ends[..] {
            places = ends;
        }
        let middle = places.iter().map(|(_, place)| place).sum::<Vec3>() / places.len() as f32;
        let Some(origin) = Some(middle).filter(|_| !places.is_empty()).or(anchor) else { return };
        let label = table["type"].as_str().unwrap_or(name).replace('_', " ");
        let mut part = Part { key: key.into(), label, color, origin, places, ..Part::default() };
        part.directions = vectors(&DIRECTIONS);

        let (shape_key, shape) = match table["shape"].is_object() {
            true => (format!("{key}.shape"), &table["shape"]),
            false => (key.to_owned(), table),
        };
        part.rotation = vectors(&["rotation"]).pop();
        let turn =
            part.rotation.as_ref().map_or(Mat3::IDENTITY, |(_, it)| rotation_matrix((*it).into()));
        // Turning what is round would only cost another kernel.
        if key.ends_with(".emit")
            && table["file"].is_null()
            && matches!(shape["type"].as_str(), None | Some("point" | "sphere"))
        {
            part.rotation = None;
        }
        for (_, direction) in &part.directions {
            part.lines.extend(arrow(origin, direction.normalize_or_zero() * 0.14 * self.span));
        }
        let index = self.parts.len();
        self.outline(&mut part, &shape_key, shape, turn);
        self.path(&mut part, &format!("{key}.path"), &table["path"]);
        self.parts.insert(index, part);
    }

    /// Adds the lines and the lengths of the `shape` at `key`, which is turned by `turn`.
    fn outline(&mut self, part: &mut Part, key: &str, shape: &Value, turn: Mat3) {
        let (origin, kind) = (part.origin, shape["type"].as_str().unwrap_or(""));
        let mut length = |name: &str, reach: Vec3| {
            let value = number(&shape[name])?;
            let (key, reach) = (format!("{key}.{name}"), turn * reach);
            part.lengths.push(Length { key, numbers: vec![value], index: 0, reach });
            Some(value)
        };
        let radius = length("radius", Vec3::X).unwrap_or(0.0);
        let height = length("height", Vec3::Y).unwrap_or(0.0);
        let width = length("width", Vec3::X / 2.0).unwrap_or(0.0);
        let scale = length("scale", Vec3::X / 2.0).unwrap_or(0.0);
        let (up, lines) = (vector(&shape["axis"]).unwrap_or(turn.y_axis), &mut part.lines);
        match (kind, vector(&shape["from"]).zip(vector(&shape["to"])), vector(&shape["size"])) {
            (_, Some((from, to)), _) => {
                // A capsule's ends are in the world, and a line's around its owner.
                let (base, frame) =
                    if part.key == key { (Vec3::ZERO, Mat3::IDENTITY) } else { (origin, turn) };
                let ends = [from, to].map(|end| base + frame * end);
                lines.extend(rod(ends, radius));
                for ((name, value), origin) in [("from", from), ("to", to)].into_iter().zip(ends) {
                    let places = vec![(format!("{key}.{name}"), value)];
                    let (key, color) = (format!("{key}.{name}"), part.color);
                    self.parts.push(Part {
                        key,
                        label: name.into(),
                        color,
                        origin,
                        places,
                        frame,
                        ..Part::default()
                    });
                }
            }
            (.., Some(size)) => {
                // A height field stands on its position.
                let lift = if kind == "height_field" { 0.5 } else { 0.0 };
                lines.extend(cuboid(origin + Vec3::Y * size.y * lift, turn, size));
                part.lengths.extend((0..3).map(|index| Length {
                    key: format!("{key}.size"),
                    numbers: size.to_array().into(),
                    index,
                    reach: turn.col(index) * if index == 1 { 0.5 + lift } else { 0.5 },
                }));
            }
            ("plane", ..) => {
                let normal = vector(&shape["normal"]).unwrap_or(Vec3::Y).normalize_or(Vec3::Y);
                let turn = Mat3::from_quat(glam::Quat::from_rotation_arc(Vec3::Y, normal));
                lines.extend(cuboid(origin, turn, Vec3::new(0.6, 0.0, 0.6) * self.span).take(4));
            }
            ("cone", ..) => {
                let rim = circle(origin + up * height, up, radius);
                lines.extend(rim.iter().step_by(12).map(|&point| vec![origin, point]));
                lines.push(rim);
            }
            ("disc" | "ring" | "galaxy" | "vortex", ..) => {
                let radii = [radius].into_iter().chain(number(&shape["inner_radius"]));
                lines.extend(radii.map(|radius| circle(origin, up, radius)));
            }
            ("image", ..) => lines.extend(cuboid(origin, turn, Vec3::new(width, width, 0.0))),
            _ if scale > 0.0 => lines.extend(cuboid(origin, turn, Vec3::splat(scale))),
            _ if radius > 0.0 => lines.extend(Vec3::AXES.map(|axis| circle(origin, axis, radius))),
            _ => {}
        }
    }

    fn path(&mut self, owner: &mut Part, key: &str, table: &Value) {
        let Some(path) = serde_json::from_value::<Option<Path>>(table.clone()).ok().flatten()
        else {
            return;
        };
        let samples = (12 * path.points.len()).min(1000);
        let along = |sample: usize| {
            owner.origin + path.offset(path.seconds * sample as f64 / samples as f64)
        };
        let line = (0..=samples).map(along).collect();
        owner.lines.push(line);
        for (index, &point) in path.points.iter().enumerate().take(MOST_POINTS) {
            let (key, point) = (format!("{key}.points.{index}"), Vec3::from(point));
            self.parts.push(Part {
                label: format!("point {index}"),
                color: owner.color,
                origin: owner.origin + point,
                places: vec![(key.clone(), point)],
                key,
                ..Part::default()
            });
        }
    }
}

fn arrow(from: Vec3, way: Vec3) -> [Vec<Vec3>; 3] {
    let (tip, (across, along)) = (from + way, way.normalize_or(Vec3::Y).any_orthonormal_pair());
    let barbs = |side: Vec3| {
        [1.0, 0.0, -1.0]
            .map(|it: f32| tip + (side * it * 0.06 * way.length() - way * 0.18 * it.abs()))
            .into()
    };
    [vec![from, tip], barbs(across), barbs(along)]
}

/// Its twelve edges, of which the first four go around the bottom.
fn cuboid(middle: Vec3, turn: Mat3, size: Vec3) -> impl Iterator<Item = Vec<Vec3>> {
    const AROUND: [[f32; 2]; 5] =
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5]];
    let corner = move |side: usize, y| {
        middle + turn * (Vec3::new(AROUND[side][0], y, AROUND[side][1]) * size)
    };
    let level = move |y| (0..4).map(move |side| vec![corner(side, y), corner(side + 1, y)]);
    level(-0.5)
        .chain(level(0.5))
        .chain((0..4).map(move |side| vec![corner(side, -0.5), corner(side, 0.5)]))
}

fn rod(ends @ [from, to]: [Vec3; 2], radius: f32) -> Vec<Vec<Vec3>> {
    if radius == 0.0 {
        return vec![ends.into()];
    }
    let way = (to - from).normalize_or(Vec3::Y);
    let (across, along) = way.any_orthonormal_pair();
    let sides =
        [across, along, -across, -along].map(|side| ends.map(|end| end + side * radius).into());
    let balls =
        ends.into_iter().flat_map(|end| [way, across, along].map(|axis| circle(end, axis, radius)));
    balls.chain(sides).collect()
}
