//! What is out of view is not drawn, and nothing else is lost.

use emberglow::glam::Vec3;

use crate::engine::{AsScene, Engine, assert_near};

#[test]
fn what_reaches_into_view_from_outside_is_drawn() {
    // Each starts beyond the right side of the view, which is at an x of 2.
    let system = |emit: &str, draw: &str| {
        format!("[[system]]\nemit = {{ burst = 1, lifetime = 1, {emit} }}\ndraw = {{ {draw} }}\n")
    };
    let moving = |y: f32| format!("position = [-2, {y}, 0], direction = [1, 0, 0], speed = 20");
    let effect = [
        system(&moving(1.5), "size = 0.2, stretch = 0.2"),
        system(&moving(1.0), "size = 0.2, mode = 'trails'"),
        system("position = [1, 0, 0]", "mode = 'mesh', geometry = { type = 'ring', radius = 1.5 }, rotation_3d.x = 90, blend = 'alpha'"),
        system("position = [9, -1.5, 0]", "size = 0.2, mode = 'beam'") + "target.position = [-1, -1.5, 0]",
    ]
    .concat();
    let drawn = |most: u32| {
        let mut engine = Engine::new(
            "dt = 0.01\npicture.bloom = 0\ncamera = { position = [0, 0, 9], orthographic = 4 }",
        );
        let effect = engine.world.load(&effect.scene(), most).unwrap();
        // The one that shows comes after more than a block of those that do not.
        for index in (0..most).rev() {
            engine.world.spawn(effect, Vec3::new(2.0, 9.0 * index as f32, 0.0)).unwrap();
        }
        engine.light(16, [80, 80])
    };
    let (alone, among_others) = (drawn(1), drawn(1500));
    assert!(alone == among_others);
    for y in [10, 20, 70] {
        assert!(alone.at(76, y).x > 0.01, "{y}");
    }
    assert_near(alone.at(76, 40).x, 1.0, 0.01);
}

#[cfg(target_os = "linux")]
#[test]
fn launches_and_waits_do_not_grow_with_instances_and_those_out_of_view_are_not_drawn() {
    use crate::strict_layer::{in_child, run};

    let play = |count: u32, spacing: f32| {
        let mut engine = Engine::new("camera = { position = [0, 0, 9], orthographic = 20 }");
        // So many of these domes would take several batches of triangles.
        let effect = "[[system]]\nemit = { burst = 1, lifetime = 1 }\n\
                      draw = { mode = 'mesh', size = 0.6, geometry = { type = 'dome', segments = [64, 32] } }";
        let effect = engine.world.load(&effect.scene(), 2000).unwrap();
        for index in 0..count {
            engine.world.spawn(effect, Vec3::X * spacing * index as f32).unwrap();
        }
        assert!(engine.light(3, [40, 40]).sum().x > 0.0);
    };
    let reports = [(2, 0.2), (20, 0.2), (2000, 20.0)].map(|(count, spacing)| {
        in_child(&count.to_string(), |command| run(command, &[]).clean(), || play(count, spacing))
    });
    let [few, many, hidden] =
        reports.map(|it| it.unwrap()).map(|it| [it.count("launches"), it.count("waits")]);
    assert!(few[0] > 0 && many == few && hidden == few, "{few:?}, {many:?}, {hidden:?}");
}
