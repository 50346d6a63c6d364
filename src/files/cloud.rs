//! Particles from a file: which columns mean what, and the arrays that they fill.

use std::path::Path;

use glam::{DVec3, Vec3};

use super::input::{Input, extension, mistake, quoted};
use super::{ply, table};
use crate::Result;

pub(super) const MAX_FILE_BYTES: u64 = 32 << 30;
pub(super) const MAX_PARTICLES: usize = 1 << 28;

/// The particles of a file, in its order. Every array is as long as `positions`, and every number
/// is finite as a 32-bit float.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PointCloud {
    /// In double precision, which survey coordinates need until they are placed.
    pub positions: Vec<DVec3>,
    pub velocities: Option<Vec<Vec3>>,
    pub masses: Option<Vec<f32>>,
    pub ages: Option<Vec<f32>>,
    /// sRGB and alpha.
    pub colors: Option<Vec<[u8; 4]>>,
}

/// Whether the name is that of a PLY file or a table.
pub(crate) fn has_particle_extension(path: &Path) -> bool {
    ["ply", "csv", "tsv", "txt", "xyz", "pts", "dat", "tab", "asc"].contains(&&*extension(path))
}

/// Reads a PLY file or a table, of at most 32 GiB and 2^28 particles.
///
/// `columns` names a table's columns, in place of any header. Unknown names are ignored.
pub(crate) fn read_particles(path: &Path, columns: Option<&[String]>) -> Result<PointCloud> {
    let mut first_line = String::new();
    Input::open(path, MAX_FILE_BYTES)?.next_line(&mut first_line)?;
    let is_ply = first_line.trim() == "ply" || extension(path) == "ply";
    let input = Input::open(path, MAX_FILE_BYTES)?;
    match columns {
        Some(_) if is_ply => Err(mistake(path, "a PLY file names its columns; remove `columns`")),
        None if is_ply => ply::read(input),
        _ => table::read(input, columns),
    }
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    X,
    Y,
    Z,
    Vx,
    Vy,
    Vz,
    Mass,
    Age,
    Red,
    Green,
    Blue,
    Alpha,
}

pub(super) const CHANNELS: [Role; 4] = [Role::Red, Role::Green, Role::Blue, Role::Alpha];

/// The names that other programs use, without punctuation. An earlier one wins over a later one.
const NAMES: [(Role, &[&str]); 12] = [
    (Role::X, &["x", "positionx", "posx", "xposition", "xpos", "points0"]),
    (Role::Y, &["y", "positiony", "posy", "yposition", "ypos", "points1"]),
    (Role::Z, &["z", "positionz", "posz", "zposition", "zpos", "points2"]),
    (Role::Vx, &["vx", "velocityx", "velx", "xvelocity", "xvel", "velocity0"]),
    (Role::Vy, &["vy", "velocityy", "vely", "yvelocity", "yvel", "velocity1"]),
    (Role::Vz, &["vz", "velocityz", "velz", "zvelocity", "zvel", "velocity2"]),
    (Role::Mass, &["mass", "m"]),
    (Role::Age, &["age"]),
    (Role::Red, &["red", "diffusered", "r"]),
    (Role::Green, &["green", "diffusegreen", "g"]),
    (Role::Blue, &["blue", "diffuseblue", "b"]),
    (Role::Alpha, &["alpha", "diffusealpha", "a"]),
];

impl Role {
    /// The role of a column called `name`, in any letter case and with any unit in brackets, and
    /// the name's rank among those of the role.
    pub fn of(name: &str) -> Option<(Self, usize)> {
        let name = name.split(['(', '[']).next()?.trim().to_lowercase();
        if name.starts_with('_') {
            return None;
        }
        let name = name.replace(['_', '-', '.', ':', ' ', '\u{a0}'], "");
        NAMES.iter().find_map(|(role, names)| Some((*role, names.iter().position(|n| *n == name)?)))
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }
}

/// The role of each column, or none for one that is ignored.
pub(super) fn roles_of(names: &[impl AsRef<str>]) -> Result<Vec<Option<Role>>, String> {
    let named: Vec<_> = names.iter().map(|name| Role::of(name.as_ref())).collect();
    let is_named = |role| named.iter().flatten().any(|(other, _)| *other == role);
    // Alone, `r` is more likely a radius and `a` an axis.
    let has_color = CHANNELS[..3].iter().all(|channel| is_named(*channel));
    let mut roles = vec![None; names.len()];
    for (role, _) in NAMES.into_iter().filter(|(role, _)| has_color || !CHANNELS.contains(role)) {
        let rank = |column: usize| named[column].filter(|n| n.0 == role).map(|n| n.1);
        let best = (0..names.len()).filter_map(rank).min();
        let mut columns = (0..names.len()).filter(|&column| best.is_some() && rank(column) == best);
        match (columns.next(), columns.next()) {
            (Some(column), None) => roles[column] = Some(role),
            (Some(first), Some(second)) => {
                let (first, second, name) = (first + 1, second + 1, role.name());
                return Err(format!("columns {first} and {second} are both `{name}`; rename one"));
            }
            _ if matches!(role, Role::X | Role::Y) => {
                let shown: Vec<_> = names.iter().take(12).map(|n| quoted(n.as_ref())).collect();
                let (name, shown) = (role.name(), shown.join(", "));
                return Err(format!(
                    "there is no `{name}` among {shown}; name the positions x, y, z"
                ));
            }
            _ => {}
        }
    }
    Ok(roles)
}

/// Gathers rows into a [`PointCloud`].
pub(super) struct Builder {
    cloud: PointCloud,
    /// As the file has them, until their range is known.
    colors: Option<Vec<[f32; 4]>>,
    has_alpha: bool,
    row: [f64; NAMES.len()],
}

impl Builder {
    pub fn new(roles: &[Option<Role>]) -> Self {
        let has = |role| roles.contains(&Some(role));
        let cloud = PointCloud {
            velocities: (has(Role::Vx) || has(Role::Vy) || has(Role::Vz)).then(Vec::new),
            masses: has(Role::Mass).then(Vec::new),
            ages: has(Role::Age).then(Vec::new),
            ..PointCloud::default()
        };
        let colors = has(Role::Red).then(Vec::new);
        Self { cloud, colors, has_alpha: has(Role::Alpha), row: [0.0; NAMES.len()] }
    }

    /// Sets one value of the current row.
    pub fn set(&mut self, role: Role, value: f64) {
        self.row[role as usize] = value;
    }

    pub fn end_row(&mut self) -> Result<(), String> {
        fn push<T>(values: &mut Option<Vec<T>>, value: T) {
            if let Some(values) = values {
                values.push(value);
            }
        }
        if self.cloud.positions.len() == MAX_PARTICLES {
            return Err(too_many());
        }
        let [_, _, _, vx, vy, vz, mass, age, red, green, blue, alpha] = self.row.map(|v| v as f32);
        self.cloud.positions.push(DVec3::from_slice(&self.row));
        push(&mut self.cloud.velocities, Vec3::new(vx, vy, vz));
        push(&mut self.cloud.masses, mass);
        push(&mut self.cloud.ages, age);
        push(&mut self.colors, [red, green, blue, alpha]);
        Ok(())
    }

    /// `full` is the value of each channel at full strength, where the file's types tell.
    pub fn finish(mut self, full: [Option<f32>; 4]) -> PointCloud {
        self.cloud.colors = self.colors.map(|colors| {
            let color = full_strength(colors.iter().flat_map(|color| &color[..3]));
            let alpha = full_strength(colors.iter().map(|color| &color[3]));
            let guessed = [color, color, color, alpha];
            let to_byte = |color: &[f32; 4], channel: usize| match channel {
                3 if !self.has_alpha => u8::MAX,
                _ => {
                    let full = full[channel].unwrap_or(guessed[channel]);
                    (color[channel] / full * 255.0).round() as u8
                }
            };
            colors.iter().map(|color| [0, 1, 2, 3].map(|channel| to_byte(color, channel))).collect()
        });
        self.cloud
    }
}

pub(super) fn too_many() -> String {
    format!("there are more than {MAX_PARTICLES} particles; thin the file out or split it")
}

/// Colours come as fractions, bytes or shorts. Fractions a little over 1 are bright, not bytes.
fn full_strength<'a>(values: impl Iterator<Item = &'a f32>) -> f32 {
    let (largest, all_whole) = values.fold((0f32, true), |(largest, all_whole), value| {
        (largest.max(*value), all_whole && value.fract() == 0.0)
    });
    match largest {
        ..=1.0 => 1.0,
        ..=8.0 if !all_whole => 1.0,
        ..=256.0 => 255.0,
        _ => 65535.0,
    }
}
