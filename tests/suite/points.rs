//! The short cuts that points take give what the long way gives.

mod compact;
mod dust;

use emberglow::glam::Vec3;
use emberglow::{Particle, Pointer};

use crate::engine::{Engine, Light, picture};

/// Its middle is bright enough to overflow a pixel's fields.
const CLOUD: &str = "[[system]]
    name = 'cloud'
    emit = { burst = 5001, shape = { type = 'disc', radius = 3, falloff = 0.3 }, speed = 0.3, spread = 180 }
    force = [{ type = 'attractor', softening = 0.5 }]
    draw = { mode = 'points', size = 0.03, intensity = 4, color = ['#ff7a38', '#3f88ff'] }";

#[test]
fn kernels_finish_a_picture_of_points_as_shaders_do() {
    assert_that_kernels_finish_as_shaders_do();
}

pub fn assert_that_kernels_finish_as_shaders_do() {
    // A system that OpenGL draws, even with no particles, leaves the finishing to shaders.
    let by_shaders = "\n[[system]]\nemit = { burst = 1, delay = 9 }";
    for (keys, size) in [
        ("bloom = 0.6, background = '#204008'", [523, 67]),
        ("bloom = 2, tonemap = 'none', exposure = 0.2", [64, 48]),
        ("bloom = 0, exposure = 30", [31, 33]),
        ("bloom = 1", [1, 1]),
    ] {
        let scene = format!("camera.position = [1, 4, 3]\npicture = {{ {keys} }}\n{CLOUD}");
        let [kernels, shaders] =
            ["", by_shaders].map(|more| picture(&(scene.clone() + more), 0, size));
        assert!(kernels.lit() > 0);
        let levels = kernels.pixels.as_flattened().iter().zip(shaders.pixels.as_flattened());
        let (worst, sum) = levels.fold((0, 0), |(worst, sum), (&a, &b)| {
            (a.abs_diff(b).max(worst), sum + i64::from(a) - i64::from(b))
        });
        let bias = sum as f64 / (3 * kernels.pixels.len()) as f64;
        assert!(worst <= 1 && (bias.abs() < 0.15 || size == [1, 1]), "{keys}: {worst}, {bias}");
    }
}

/// Steers the cloud between steps, and draws now and then. With `looks`, the particles are read after
/// each step, so that none is left for drawing to take.
fn steered(looks: bool) -> (Vec<Light>, Vec<Particle>) {
    let mut engine = Engine::new(&format!("camera.position = [1, 4, 3]\n{CLOUD}"));
    let mut lights = Vec::new();
    for frame in 1..=9 {
        let world = &mut engine.world;
        match frame {
            2 => world.set_pointer(Some(Pointer::new(Vec3::X, 30.0, 1.0))),
            4 => world.move_force(world.main_effect(), "cloud", 0, Vec3::Z).unwrap(),
            6 => world.emit_at(Vec3::Y, 0.1),
            _ => {}
        }
        // The last picture lies between two steps.
        let seconds = world.scene().dt * if frame == 9 { 0.5 } else { 1.0 };
        world.advance(seconds, |_| Ok(())).unwrap();
        if looks {
            world.live_count().unwrap();
        }
        if frame % 3 == 0 || frame == 4 {
            lights.push(engine.light(frame, [48, 32]));
        }
    }
    (lights, engine.particles(10))
}

/// On a GPU, that is. `engine_faults` runs it on a CPU that claims to be one.
pub fn assert_that_drawing_may_take_the_step() {
    let (fused, apart) = (steered(false), steered(true));
    assert!(fused.0.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(fused == apart);
}

mod gpu {
    #[test]
    #[ignore = "needs a GPU"]
    fn a_step_is_the_same_whether_drawing_takes_it_or_not() {
        super::assert_that_drawing_may_take_the_step();
    }
}
