use super::*;

const SYSTEM: &str = "version = 1\n[[system]]\nname = 'a'\nemit = { rate = 5, shape = 'disc' }
force = [{ type = 'drag' }, { type = 'vortex' }]\ncollider = [{ type = 'mesh' }]\n";

fn animated(key: &str, rest: &str) -> crate::Result<Scene> {
    Scene::parse_named("s", &format!("{SYSTEM}[[animate]]\nkey = '{key}'\n{rest}"))
}

fn posed(key: &str, rest: &str, time: f64) -> Scene {
    let mut scene = animated(key, rest).unwrap();
    scene.tracks()[0].apply(&mut scene, time);
    scene
}

#[test]
fn values_are_held_eased_and_wrapped() {
    let times = [0.0, 1.5, 2.0, 2.5, 3.0, 3.5, 5.5];
    for (more, wanted) in [
        ("", [10.0, 15.0, 20.0, 25.0, 30.0, 30.0, 30.0]),
        ("wrap = 'loop'", [10.0, 15.0, 20.0, 25.0, 10.0, 15.0, 15.0]),
        ("wrap = 'ping_pong'", [10.0, 15.0, 20.0, 25.0, 30.0, 25.0, 15.0]),
        ("easing = 'in_quad'", [10.0, 11.25, 15.0, 21.25, 30.0, 30.0, 30.0]),
    ] {
        let rest = format!("keys = [[1, 10], [3, 30]]\n{more}");
        let rate = |time| posed("system.a.emit.rate", &rest, time).system[0].emit.rate;
        assert_eq!(times.map(rate), wanted, "{more}");
    }
    let rest = "keys = [[0, 1, 'Step'], [0.3, 2], [1, 2], [1, 8]]";
    let exposure = |time| posed("picture.exposure", rest, time).picture.exposure;
    assert_eq!([0.29, 0.7 - 0.4, 0.99, 1.0].map(exposure), [1.0, 2.0, 2.0, 8.0]);
}

#[test]
fn each_kind_of_value_is_reached_and_kept_usable() {
    let halfway = |key: &str, keys: &str| posed(key, &format!("keys = {keys}"), 0.5);
    let system = |key: &str, keys| halfway(&format!("system[0].{key}"), keys).system.remove(0);
    let color = system("draw.color", "[[0, '#ff000000'], [1, [0, 0, 3]]]").draw.color;
    assert_eq!(color.0[0].1.0, [0.5, 0.0, 1.5, 0.5]);
    let size = system("draw.size", "[[0, 1], [1, [2, 5]]]").draw.size.unwrap();
    assert_eq!((size.min, size.max), (1.5, 3.0));
    assert_eq!(system("emit.position.1", "[[0, 0], [1, 4]]").emit.position, [0.0, 2.0, 0.0]);
    let force = &system("force.vortex.pull", "[[0, 0], [1, 4]]").force[1];
    assert!(matches!(force, crate::scene::Force::Vortex(vortex) if vortex.pull == 2.0));
    assert!(system("emit.direction", "[[0, [0, 1, 0]], [1, [0, -1, 0]]]").emit.direction[1] < 0.0);
    assert_eq!(system("draw.softness", "[[0, 0, 'out_back'], [1, 1]]").draw.softness, 1.0);
    let camera = halfway("camera.position", "[[0, [0, 0, 2]], [1, [2, 0, 2]]]").camera;
    assert_eq!(camera.position, Some([1.0, 0.0, 2.0]));
}

#[test]
fn a_key_that_is_missing_or_fixed_and_a_bad_keyframe_are_named_with_their_line() {
    let one = "keys = [[0, 1]]";
    for (key, rest, wanted) in [
        (
            "system.a.emit.rat",
            one,
            "s:8: `key` \"system.a.emit.rat\" is not in the scene: `emit` has no key `rat`; did you mean `rate`?",
        ),
        ("system.b.emit.rate", one, "`system` has no entry `b`"),
        ("system.a.emit.orbit.twist", one, "the scene gives no `orbit`"),
        ("system.a.draw.mode", one, "s:8: `key` \"system.a.draw.mode\" cannot be animated"),
        ("system.a.draw.blend", one, "`system.0.draw.blend` cannot be animated"),
        ("system.a.capacity", one, "cannot be animated"),
        ("system.a.emit.delay", one, "cannot be animated"),
        ("system.a.collider.0.scale", one, "cannot be animated"),
        ("system.a.emit", one, "it is a table"),
        ("system", one, "cannot be animated"),
        (".", one, "cannot be animated"),
        ("dt", one, "cannot be animated"),
        ("system.a.emit.position", one, "takes a value of 3 numbers, not 1"),
        (
            "system.a.emit.rate",
            "keys = [\n[0, 1],\n[2, -1]]",
            "s:11: `keys` at 2 s: `rate` must be at least 0",
        ),
        ("system.a.emit.shape.inner_radius", "keys = [[0, 2]]", "must be at most `radius`"),
        ("light.color", "keys = [[0, [1, 1, 1, 2]]]", "alpha"),
        ("picture.bloom", "keys = [[1, 1], [0, 1]]", "in the order of their times"),
        ("picture.bloom", "keys = [[-1, 1]]", "at least 0"),
        ("picture.bloom", "keys = [1, 2]", "must each be [seconds, value]"),
        ("picture.bloom", "keys = [[0, 1, 'smoth']]", "did you mean `smooth`?"),
        ("picture.bloom", "", "`keys` is empty"),
        (
            "picture.bloom",
            "keys = [[0, 1]]\n[[animate]]\nkey = 'picture.bloom'\nkeys = [[0, 2]]",
            "twice",
        ),
    ] {
        let message = animated(key, rest).unwrap_err().to_string();
        assert!(message.contains(wanted), "{key}: {message}");
    }
}
