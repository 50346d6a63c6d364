//! Users' own forces and updates.

use emberglow::glam::Vec3;
use emberglow::{Scene, World};

use crate::engine::{Engine, SceneFile, assert_near, interop, particles};

const SPRING: &str = "#include \"parts/spring.cl\"
float3 force(const Particle *p, const Frame *frame) {
    return spring(p->position, frame->stiffness) - frame->damping * p->velocity + frame->push * frame->time;
}";

fn oscillator(dt: f64, parameters: &str) -> SceneFile {
    let scene = SceneFile::new(&format!(
        "dt = {dt}\n[[system]]\nemit = {{ burst = 1, position = [1, 0, 0] }}\n\
         force = [{{ type = 'custom', file = 'force.cl' }}]\nparameters = {{ {parameters} }}"
    ));
    std::fs::create_dir(scene.beside("parts")).unwrap();
    scene
        .with("force.cl", SPRING)
        .with("parts/spring.cl", "float3 spring(float3 x, float k) { return -k * x; }")
}

#[test]
fn a_force_of_position_and_velocity_is_integrated_to_second_order() {
    // x'' = -5x - 2x' from rest at 1 is e^-t (cos 2t + sin 2t / 2).
    let exact = (-1f64).exp() * (2f64.cos() + 2f64.sin() / 2.0);
    let error = |steps: u32| {
        let scene =
            oscillator(1.0 / f64::from(steps), "stiffness = 5, damping = 2, push = [0, 0, 0]");
        (f64::from(particles(&scene, steps.into())[0].position.x) - exact).abs()
    };
    assert!(error(40) < 1e-3);
    assert_near(error(20) / error(40), 4.0, 0.5);
}

#[test]
fn a_force_reads_the_time_and_vector_parameters() {
    let particle =
        particles(&oscillator(0.01, "stiffness = 0, damping = 0, push = [0, 6, -12]"), 100)[0];
    assert!(particle.velocity.abs_diff_eq(Vec3::new(0.0, 3.0, -6.0), 1e-4), "{particle:?}");
}

#[test]
fn an_update_keeps_attributes_and_can_recolour_and_kill() {
    let update = "void update(Particle *p, const Frame *frame) {
        p->heat += (float2)(1.0f, p->id);
        p->mass = p->heat.y;
        p->color = frame->tint;
        if (p->id == 1 && p->heat.x > 13.5f) p->lifetime = 0.0f;
    }";
    let scene = "[[system]]\nemit.burst = 3\nupdate = 'heat.cl'\nattributes.heat = [10, 100]\nparameters.tint = '#00ff00'";
    let scene = SceneFile::new(scene).with("heat.cl", update);
    // It runs at birth too.
    assert_eq!(
        particles(&scene, 2).iter().map(|p| p.mass).collect::<Vec<_>>(),
        [100.0, 103.0, 106.0]
    );
    let later = particles(&scene, 3);
    assert_eq!(later.iter().map(|p| p.id).collect::<Vec<_>>(), [0, 2]);
    assert_eq!(later[0].color.to_array(), [0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn a_broken_kernel_names_its_file_and_line() {
    let broken = "float3 force(const Particle *p, const Frame *frame) {\n\n    return p->speed;\n}";
    for (code, expected) in
        [(broken, "my force.cl:3:"), ("// nothing", "my force.cl does not compile")]
    {
        let file =
            SceneFile::new("[[system]]\nforce = [{ type = 'custom', file = 'my force.cl' }]")
                .with("my force.cl", code);
        let error = World::new(&interop(), &Scene::load(file.path()).unwrap()).unwrap_err();
        assert!(error.to_string().contains(expected) && error.exit_status() == 2, "{error}");
    }
}

#[test]
fn a_name_of_the_engines_own_serves_for_a_parameter_or_an_attribute() {
    let code = "float3 force(const Particle *p, const Frame *frame) {
        return (float3)(frame->CAN_DIE + frame->force, frame->GROUP + frame->Frame, p->UP * p->X);
    }
    void update(Particle *p, const Frame *frame) { p->mass = frame->update + p->SYSTEM; }";
    let shader = "vec4 fragment(Fragment f) { return vec4(f.OPAQUE, f.HAS_FRAGMENT, f.UP, 1.0); }";
    let scene = "dt = 1\npicture.bloom = 0\ncamera = { position = [0, 0, 99], orthographic = 1 }\n\
        [[system]]\nemit.burst = 1\nupdate = 'own.cl'\n\
        force = [{ type = 'custom', file = 'own.cl' }]\ndraw = { size = 9, fragment = 'own.glsl' }\n\
        parameters = { CAN_DIE = 1, force = 2, GROUP = 3, Frame = 4, update = 5, OPAQUE = 0.25 }\n\
        attributes = { UP = 2, X = 7, SYSTEM = 8, HAS_FRAGMENT = 0.5 }";
    let scene = SceneFile::new(scene).with("own.cl", code).with("own.glsl", shader);
    let mut engine = Engine::new(&scene);
    assert_eq!(engine.light(0, [4, 4]).middle().truncate(), Vec3::new(0.25, 0.5, 2.0));
    let particle = engine.particles(1)[0];
    assert_eq!((particle.velocity, particle.mass), (Vec3::new(3.0, 7.0, 14.0), 13.0));

    let flock = "version = 1\n[[system]]\ninteraction = 'flock'\nattributes.pull = 1";
    assert!(Scene::parse(flock).unwrap_err().to_string().starts_with("inline scene:4: `"));
}

#[test]
fn names_stay_names() {
    for name in ["'a; } evil {'", "float", "position", "'2x'"] {
        let error =
            Scene::parse(&format!("version = 1\n[[system]]\nparameters.{name} = 1")).unwrap_err();
        assert!(error.to_string().starts_with("inline scene:3: `"), "{error}");
    }
}
