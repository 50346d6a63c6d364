//! Particles as files that other programs open.

use std::io::{self, Write};
use std::path::Path;

use glam::{Vec3, Vec4};

use super::input::{extension, file_error};
use super::srgb::linear_to_srgb;
use crate::{Result, atomic_file};

/// One particle, on the host.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Its place in birth order, or its row in its file.
    pub id: u32,
    /// In world units.
    pub position: Vec3,
    /// In world units a second.
    pub velocity: Vec3,
    /// The mass.
    pub mass: f32,
    /// Seconds since its birth.
    pub age: f32,
    /// Linear RGB, and alpha.
    pub color: Vec4,
}

/// A white particle of mass 1, newly born and at rest at the origin.
impl Default for Particle {
    fn default() -> Self {
        let (position, velocity) = (Vec3::ZERO, Vec3::ZERO);
        Self { id: 0, position, velocity, mass: 1.0, age: 0.0, color: Vec4::ONE }
    }
}

impl Particle {
    fn numbers(&self) -> [f32; 8] {
        let (p, v) = (self.position, self.velocity);
        [p.x, p.y, p.z, v.x, v.y, v.z, self.mass, self.age]
    }
}

/// Writes `particles` in id order, in the format that the extension names.
///
/// | Extension | Contents |
/// |---|---|
/// | `.csv` | the header `id,x,y,z,vx,vy,vz,mass,age`, then a row for each particle |
/// | `.ply` | binary: `x y z vx vy vz mass age id`, and `red green blue` as sRGB bytes |
///
/// A scene that emits from the file gets exactly the same numbers, provided that they are finite,
/// but for `id`: its particles are numbered by their rows, from 0.
/// On any failure an earlier file of that name stays as it was.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("one.csv");
/// let mut particle = emberglow::Particle::default();
/// particle.position.y = 2.5;
/// emberglow::save_particles(&path, &[particle])?;
/// # assert!(std::fs::read_to_string(path).unwrap().ends_with("0,0,2.5,0,0,0,0,1,0\n"));
/// # Ok::<(), emberglow::Error>(())
/// ```
pub fn save_particles(path: impl AsRef<Path>, particles: &[Particle]) -> Result<()> {
    let path = path.as_ref();
    let in_id_order = || {
        let mut sorted: Vec<_> = particles.iter().collect();
        sorted.sort_by_key(|particle| particle.id);
        sorted
    };
    match extension(path).as_str() {
        "csv" => atomic_file::write(path, |out| write_csv(out, &in_id_order())),
        "ply" => atomic_file::write(path, |out| write_ply(out, &in_id_order())),
        _ => Err(file_error(path, "particles are saved as .csv or .ply; end the name with one")),
    }
}

fn write_csv(out: &mut impl Write, particles: &[&Particle]) -> io::Result<()> {
    writeln!(out, "id,x,y,z,vx,vy,vz,mass,age")?;
    for particle in particles {
        write!(out, "{}", particle.id)?;
        for number in particle.numbers() {
            // Both forms have the fewest digits that read back exactly.
            if number == 0.0 || (1e-5..1e9).contains(&number.abs()) {
                write!(out, ",{number}")?;
            } else {
                write!(out, ",{number:e}")?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_ply(out: &mut impl Write, particles: &[&Particle]) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment Made by Emberglow")?;
    writeln!(out, "element vertex {}", particles.len())?;
    for name in ["x", "y", "z", "vx", "vy", "vz", "mass", "age"] {
        writeln!(out, "property float {name}")?;
    }
    writeln!(out, "property uint id")?;
    for name in ["red", "green", "blue"] {
        writeln!(out, "property uchar {name}")?;
    }
    writeln!(out, "end_header")?;
    for particle in particles {
        out.write_all(particle.numbers().map(f32::to_le_bytes).as_flattened())?;
        out.write_all(&particle.id.to_le_bytes())?;
        out.write_all(&particle.color.truncate().to_array().map(linear_to_srgb))?;
    }
    Ok(())
}
