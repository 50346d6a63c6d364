//! Gaussian splats, against a twin in double precision.

use std::f64::consts::PI;

use emberglow::Scene;
use emberglow::glam::{DMat2, DMat3, DQuat, DVec2, DVec3};
use emberglow::interop::Rasterizer;

use crate::engine::{self, Engine, SceneFile};

const SIZE: [u32; 2] = [96, 64];
const EYE: DVec3 = DVec3::new(0.0, 0.0, 4.0);
const BACKGROUND: DVec3 = DVec3::new(0.2, 0.4, 0.6);
/// The file is turned a quarter about y, and a wind blows it along x.
const SCENE: &str = "dt = 0.1\ncamera = { position = [0, 0, 4], target = [0, 0, 0], fov = 60 }\n\
    picture = { bloom = 0, tonemap = 'none', background = '#336699' }\n[[system]]\n\
    emit = { file = 'splats.ply', rotation = [0, 90, 0] }\ndraw.mode = 'gaussians'\n\
    force = [{ type = 'gravity', acceleration = [1, 0, 0] }]\n";

struct Splat {
    position: DVec3,
    scale: DVec3,
    rotation: DQuat,
    logit: f64,
    harmonics: [DVec3; 16],
}

fn random_splats() -> Vec<Splat> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut vector = || DVec3::from([(); 3].map(|()| 2.0 * random.f64() - 1.0));
    let splat = |_| Splat {
        position: vector() * 1.5,
        scale: (vector() * 1.5 - 2.2).exp(),
        rotation: DQuat::from_scaled_axis(vector() * 3.0),
        logit: 4.0 * vector().x,
        harmonics: [(); 16].map(|()| vector() * 0.5),
    };
    (0..60).map(splat).collect()
}

fn ply(splats: &[Splat]) -> String {
    let numbered = |name: &'static str, count| (0..count).map(move |at| format!("{name}_{at}"));
    let names = ["x", "y", "z", "opacity"].map(String::from).into_iter();
    let names = names.chain(numbered("scale", 3)).chain(numbered("rot", 4));
    let names = names.chain(numbered("f_dc", 3)).chain(numbered("f_rest", 45));
    let header: String = names.map(|name| format!("property float {name}\n")).collect();
    let row = |it: &Splat| {
        // Files do not normalise their quaternions.
        let [x, y, z, w] = (it.rotation * 3.0).to_array();
        let mut row = [&it.position.to_array()[..], &[it.logit]].concat();
        row.extend(it.scale.to_array().map(f64::ln).into_iter().chain([w, x, y, z]));
        row.extend(it.harmonics[0].to_array());
        row.extend((0..3).flat_map(|channel| it.harmonics[1..].iter().map(move |it| it[channel])));
        Vec::from_iter(row.iter().map(f64::to_string)).join(" ") + "\n"
    };
    let rows: String = splats.iter().map(row).collect();
    format!("ply\nformat ascii 1.0\nelement vertex {}\n{header}end_header\n{rows}", splats.len())
}

/// The real spherical harmonic of this `index`, from the recurrence of the Legendre polynomials.
fn harmonic(index: i32, direction: DVec3) -> f64 {
    let degree = index.isqrt();
    let order = index - degree * (degree + 1);
    let (m, z) = (order.abs(), direction.z);
    let product = |factors: &mut dyn Iterator<Item = i32>| factors.map(f64::from).product::<f64>();
    let mut legendre = (0.0, product(&mut (1..2 * m).step_by(2)) * (-(1.0 - z * z).sqrt()).powi(m));
    for l in m + 1..=degree {
        let next = f64::from(2 * l - 1) * z * legendre.1 - f64::from(l + m - 1) * legendre.0;
        legendre = (legendre.1, next / f64::from(l - m));
    }
    let norm = f64::from(2 * degree + 1) / (4.0 * PI) / product(&mut (degree - m + 1..=degree + m));
    let angle = f64::from(m) * direction.y.atan2(direction.x);
    let around = [2f64.sqrt() * angle.sin(), 1.0, 2f64.sqrt() * angle.cos()];
    norm.sqrt() * legendre.1 * around[(order.signum() + 1) as usize]
}

/// The sRGB value of a pixel, whose centre is `offset` from the image's, with y up.
fn expected(splats: &[(DVec3, &Splat)], offset: DVec2) -> DVec3 {
    let (focal, turn) = (32.0 / (PI / 6.0).tan(), DQuat::from_rotation_y(PI / 2.0));
    splats.iter().fold(BACKGROUND, |behind, (position, splat)| {
        let (ray, depth) = (position - EYE, EYE.z - position.z);
        let slope = ray.truncate() / depth;
        let held = slope
            .clamp(DVec2::new(-48.0, -32.0) * 1.3 / focal, DVec2::new(48.0, 32.0) * 1.3 / focal);
        let jacobian = DMat3::from_cols(DVec3::X, DVec3::Y, held.extend(0.0)) * (focal / depth);
        let axes =
            jacobian * DMat3::from_quat(turn * splat.rotation) * DMat3::from_diagonal(splat.scale);
        let covariance = DMat2::from_mat3(axes * axes.transpose()) + DMat2::IDENTITY * 0.3;
        let from_centre = offset - slope * focal;
        let falloff = (-0.5 * from_centre.dot(covariance.inverse() * from_centre)).exp();
        let alpha = (falloff / (1.0 + (-splat.logit).exp())).min(0.999);
        let direction = turn.inverse() * ray.normalize();
        let terms = (0..).zip(splat.harmonics).map(|(index, it)| it * harmonic(index, direction));
        let color = (terms.sum::<DVec3>() + 0.5).max(DVec3::ZERO);
        if alpha < 1.0 / 255.0 { behind } else { behind.lerp(color, alpha) }
    })
}

#[test]
fn splats_that_a_force_has_moved_match_a_twin_on_both_rasterizers() {
    let splats = random_splats();
    let file = SceneFile::new(SCENE).with("splats.ply", ply(&splats));
    for rasterizer in [Rasterizer::Gl, Rasterizer::Tiles] {
        let mut engine = Engine::on(&engine::interop_with(rasterizer), &file);
        let picture = engine.picture(10, SIZE);
        let positions = engine.particles(10).into_iter().map(|it| it.position.as_dvec3());
        let mut moved = Vec::from_iter(positions.zip(&splats));
        assert!(moved.iter().all(|(position, it)| position.x - it.position.z > 0.4));
        moved.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
        let error = |([x, y], pixel): ([u32; 2], [u8; 4])| {
            let offset = DVec2::new(f64::from(x) + 0.5 - 48.0, 32.0 - f64::from(y) - 0.5);
            let found = DVec3::from([0, 1, 2].map(|channel| f64::from(pixel[channel]) / 255.0));
            found.distance_squared(expected(&moved, offset).min(DVec3::ONE)) / 3.0
        };
        let mean = picture.placed().map(error).sum::<f64>() / picture.pixels.len() as f64;
        assert!(-10.0 * mean.log10() > 50.0, "{rasterizer}: {} dB", -10.0 * mean.log10());
    }
}

#[test]
fn a_file_that_has_no_gaussians_is_refused_with_what_it_lacks() {
    let whole = ply(&random_splats());
    for (text, message) in [
        (whole.replace("rot_3", "other"), "no `rot_3`"),
        (whole.replace("f_rest_44", "other"), "44 `f_rest_`"),
    ] {
        let file = SceneFile::new(SCENE).with("splats.ply", text);
        let error =
            Scene::load(file.path()).and_then(|scene| scene.check()).unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("splats.ply"), "{error}");
    }
}

#[test]
fn a_splat_file_that_is_opened_by_itself_is_drawn_as_gaussians() {
    let file = SceneFile::new("").with("splats.ply", ply(&random_splats()));
    let scene = Scene::open(file.beside("splats.ply"), &[]).unwrap();
    assert_eq!(scene.system[0].draw.mode, emberglow::scene::Mode::Gaussians);
}
