use glam::{Vec3, Vec4};

use super::*;

fn round_trip(name: &str, particles: &[Particle]) -> PointCloud {
    with_file(name, "old", |path| {
        save_particles(path, particles).unwrap();
        read_particles(path, None).unwrap()
    })
}

#[test]
fn any_finite_numbers_come_back_bit_for_bit() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut edges = vec![-0.0, f32::MAX, f32::MIN_POSITIVE, 1e-45, 7.038531e-26, 1.234, 1e9];
    let mut number = || {
        let any = std::iter::repeat_with(|| f32::from_bits(random.u32(..)));
        edges.pop().or_else(|| any.take(99).find(|value| value.is_finite())).unwrap()
    };
    let particles: Vec<_> = (0..3000)
        .map(|index| Particle {
            id: u32::MAX - 7 * (2999 - index),
            position: Vec3::new(number(), number(), number()),
            velocity: Vec3::new(number(), number(), number()),
            mass: number(),
            age: number(),
            color: Vec4::ONE,
        })
        .collect();
    for name in ["out.csv", "out.PLY"] {
        let cloud = round_trip(name, &particles);
        let velocities = cloud.velocities.unwrap();
        let (masses, ages) = (cloud.masses.unwrap(), cloud.ages.unwrap());
        assert_eq!((cloud.positions.len(), cloud.warnings), (particles.len(), vec![]));
        for (i, particle) in particles.iter().enumerate() {
            let (id, position, velocity) =
                (particle.id, cloud.positions[i].as_vec3(), velocities[i]);
            let (mass, age) = (masses[i], ages[i]);
            let loaded = Particle { id, position, velocity, mass, age, color: Vec4::ONE };
            // Unlike `==`, the text tells -0 from 0.
            assert_eq!(format!("{loaded:?}"), format!("{particle:?}"));
        }
    }
}

#[test]
fn csv_has_its_header_and_is_in_id_order() {
    let late = Particle { id: 9, position: Vec3::new(0.1, -2.0, 1e-20), ..Particle::default() };
    let text = with_file("out.csv", "", |path| {
        save_particles(path, &[late, Particle::default()]).unwrap();
        std::fs::read_to_string(path).unwrap()
    });
    assert_eq!(text, "id,x,y,z,vx,vy,vz,mass,age\n0,0,0,0,0,0,0,1,0\n9,0.1,-2,1e-20,0,0,0,1,0\n");
}

#[test]
fn ply_keeps_all_the_bits_of_an_id() {
    let id = u32::MAX - 6;
    let bytes = with_file("out.ply", "", |path| {
        save_particles(path, &[Particle { id, ..Particle::default() }]).unwrap();
        std::fs::read(path).unwrap()
    });
    assert!(bytes.ends_with(&[&id.to_le_bytes()[..], &[255; 3]].concat()));
}

#[test]
fn ply_colours_are_clamped_srgb() {
    let particle = Particle { color: Vec4::new(0.5, 40.0, -1.0, 0.2), ..Particle::default() };
    assert_eq!(round_trip("out.ply", &[particle]).colors.unwrap(), [[188, 255, 0, 255]]);
}

#[test]
fn no_particles_load_as_none() {
    for name in ["out.csv", "out.ply"] {
        assert_eq!(round_trip(name, &[]).positions, []);
    }
}

#[test]
fn an_unknown_extension_leaves_the_old_file() {
    with_file("out.xls", "old", |path| {
        assert_refused(save_particles(path, &[]), &["out.xls", ".csv or .ply"]);
        assert_eq!(std::fs::read(path).unwrap(), b"old");
    });
}
