//! The random streams, which users' reference pictures depend on, and the noise made from them.

use emberglow::cl::{Buffer, Program, Source};
use emberglow::glam::{UVec4, Vec3};
use emberglow::layout::Data;

use super::assert_close;
use crate::engine::{Engine, assert_near, interop, particles};

/// Applies `expression`, of `in`, to each input.
fn evaluate<T: Data>(expression: &str, inputs: &[T]) -> Vec<T> {
    let name = T::data_type().opencl_name();
    let kernel = format!(
        "kernel void evaluate(global {name} *values) {{
            {name} in = values[get_global_id(0)];
            values[get_global_id(0)] = {expression};
        }}"
    );
    let source = Source::new("evaluate")
        .include_dir(".")
        .file("includes", "#include \"kernels/common/noise.cl\"")
        .file("evaluate.cl", kernel);
    let context = interop().cl().clone();
    let kernel = Program::build(&context, &source).unwrap().kernel("evaluate").unwrap();
    let values = Buffer::from_slice(&context, inputs).unwrap();
    context.queue().launch(&kernel, inputs.len(), (&values,)).unwrap();
    context.queue().read(&values, ..).unwrap()
}

/// The known answers of Random123 for philox4x32-10.
#[test]
fn philox_gives_its_published_vectors() {
    let digits_of_pi = UVec4::new(0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344);
    let expression = "philox(in, in.x == 0x243f6a88 ? (uint2)(0xa4093822, 0x299f31d0) : in.xy)";
    assert_eq!(
        evaluate(expression, &[UVec4::ZERO, UVec4::MAX, digits_of_pi]),
        [
            UVec4::new(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8),
            UVec4::new(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd),
            UVec4::new(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1),
        ]
    );
}

#[test]
fn curl_noise_has_no_divergence_and_a_length_of_about_one() {
    const STEP: f32 = 1.0 / 512.0;
    let mut random = fastrand::Rng::with_seed(1);
    let mut inputs = Vec::new();
    for _ in 0..20_000 {
        let at = Vec3::from_array([(); 3].map(|()| random.i32(-20_000..20_000) as f32 / 1024.0));
        inputs.extend(Vec3::AXES.iter().flat_map(|&axis| [at + axis * STEP, at - axis * STEP]));
    }
    let field = evaluate("curl_noise(in, 7)", &inputs);
    let rms = |squares: Vec<f32>| (squares.iter().sum::<f32>() / squares.len() as f32).sqrt();
    assert_near(rms(field.iter().map(|v| v.length_squared()).collect()), 1.0, 0.1);
    assert_close(field.iter().sum::<Vec3>() / field.len() as f32, [0.0; 3], 0.02);

    let slopes = |near: &[Vec3]| {
        Vec3::new(near[0].x - near[1].x, near[2].y - near[3].y, near[4].z - near[5].z)
    };
    let divergence = rms(field.chunks(6).map(|near| slopes(near).element_sum().powi(2)).collect());
    let typical = rms(field.chunks(6).map(|near| slopes(near).length_squared()).collect());
    assert_near(divergence / typical, 0.0, 1e-3);
}

fn sample(seed: u64, other_systems: &str) -> String {
    format!(
        "seed = {seed}\ndt = 0.1\ncamera.position = [0, 0, 9]\n{other_systems}
        [[system]]
        name = 'sample'
        emit = {{ burst = 1000, shape = {{ type = 'box' }}, spread = 60, speed = [1, 2], mass = [0, 1], lifetime = [1, 2] }}
        force = [{{ type = 'turbulence', strength = 3, size = 2, octaves = 2 }}]
        draw.color = [[0, 0, 0], [1, 1, 1]]"
    )
}

/// These numbers are a promise: a change here changes every user's pictures.
#[test]
fn the_random_streams_never_change() {
    let scene = sample(7 << 32 | 42, "");
    let mut engine = Engine::new(&scene);
    let born = engine.particles(0)[999];
    assert_close(born.position, [0.4401734, 0.055572987, 0.41346312], 1e-6);
    assert_close(born.velocity, [-0.54183066, 1.1768119, 0.14412518], 1e-5);
    assert_near(born.mass, 0.4421875, 1e-6);
    assert_close(born.color.truncate(), [0.38820553; 3], 1e-6);
    let stirred = engine.particles(1)[999].velocity - born.velocity;
    assert_close(stirred.normalize(), [0.13481076, 0.90483075, 0.40386555], 1e-3);
    assert_eq!(engine.particles(15).len(), 477);
}

#[test]
fn a_system_follows_the_whole_seed_and_not_its_neighbours() {
    let alone = particles(&sample(1, ""), 3);
    assert_eq!(particles(&sample(1, "[[system]]\nemit.burst = 5"), 3)[5..], alone);
    for seed in [2, 1 << 32 | 1] {
        let other = particles(&sample(seed, ""), 3);
        assert!(other.iter().zip(&alone).all(|(a, b)| a.position != b.position));
    }
}
