//! The particles of a file, and how its rows are gathered into them.

use glam::{DVec3, Vec3};

use super::columns::{AXES, CHANNELS, Role, VELOCITIES};
use super::gaussians::Gaussians;

pub(super) const MAX_PARTICLES: usize = 1 << 28;

/// The spherical harmonic of degree 0, which is 1 / (2 sqrt(pi)).
const SH_DEGREE_0: f32 = 0.282_094_8;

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
    /// Only where they are to be drawn.
    pub gaussians: Option<Gaussians>,
    /// What was left out or is in doubt. Each starts with its place in the file.
    pub warnings: Vec<String>,
}

/// Gathers rows into a [`PointCloud`].
pub(super) struct Builder {
    cloud: PointCloud,
    /// As the file has them, until their range is known.
    colors: Option<Vec<[f32; 4]>>,
    has_alpha: bool,
    is_splat: bool,
    row: [f64; Role::COUNT],
}

impl Builder {
    pub fn new(roles: &[Option<Role>]) -> Self {
        let has = |role| roles.contains(&Some(role));
        let cloud = PointCloud {
            velocities: VELOCITIES.into_iter().any(has).then(Vec::new),
            masses: has(Role::Mass).then(Vec::new),
            ages: has(Role::Age).then(Vec::new),
            ..PointCloud::default()
        };
        Self {
            cloud,
            colors: (has(Role::Red) || has(Role::DcRed)).then(Vec::new),
            has_alpha: has(Role::Alpha) || has(Role::Opacity),
            is_splat: has(Role::DcRed),
            row: [0.0; Role::COUNT],
        }
    }

    /// Sets one value of the current row.
    pub fn set(&mut self, role: Role, value: f64) {
        self.row[role as usize] = value;
    }

    /// The position in the current row.
    pub fn position(&self) -> DVec3 {
        AXES.map(|axis| self.row[axis as usize]).into()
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
        let value = |role: Role| self.row[role as usize] as f32;
        let color = if self.is_splat {
            let channel = |role| (0.5 + SH_DEGREE_0 * value(role)).clamp(0.0, 1.0);
            let alpha = 1.0 / (1.0 + (-value(Role::Opacity)).exp());
            [channel(Role::DcRed), channel(Role::DcGreen), channel(Role::DcBlue), alpha]
        } else {
            CHANNELS.map(value)
        };
        push(&mut self.colors, color);
        push(&mut self.cloud.velocities, VELOCITIES.map(value).into());
        push(&mut self.cloud.masses, value(Role::Mass));
        push(&mut self.cloud.ages, value(Role::Age));
        self.cloud.positions.push(self.position());
        Ok(())
    }

    /// `bits` is the size of each channel, where the file's types are unsigned bytes or shorts.
    pub fn finish(mut self, bits: [Option<usize>; 4], warnings: Vec<String>) -> PointCloud {
        self.cloud.colors = self.colors.map(|colors| {
            let color = full_strength(colors.iter().flat_map(|color| &color[..3]));
            let alpha = full_strength(colors.iter().map(|color| &color[3]));
            let guessed = [color, color, color, alpha];
            let full = [0, 1, 2, 3].map(|channel| match bits[channel] {
                Some(8) => 255.0,
                // Many LAS files keep bytes in their shorts, and converters leave them so.
                Some(_) if color == 255.0 && guessed[channel] == 255.0 => 255.0,
                Some(_) => 65535.0,
                None => guessed[channel],
            });
            let to_byte = |color: &[f32; 4], channel: usize| match channel {
                3 if !self.has_alpha => u8::MAX,
                _ => (color[channel] / full[channel] * 255.0).round() as u8,
            };
            colors.iter().map(|color| [0, 1, 2, 3].map(|channel| to_byte(color, channel))).collect()
        });
        PointCloud { warnings, ..self.cloud }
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
