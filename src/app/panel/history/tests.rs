use serde_json::json;

use super::*;
use crate::app::panel::document::Edit;
use crate::app::panel::library;
use crate::app::panel::posed::Posed;
use crate::scene::Trigger;

const TEXT: &str = "\u{feff}# Sparks\r\nversion = 1   # always\r\n\r\n[[system]] # the first\r\n\
    emit = {rate=1_000,lifetime = 2}\r\n\r\n# Down.\r\n[[system.force]]\r\ntype = 'gravity'\r\n\r\n\
    [[animate]]\r\nkey = 'system.0.force.0.acceleration'\r\nkeys = [ [0, [0,0,0]], [1, [0,-1,0]] ]\r\n\r\n\
    [system.draw]\r\nsize   = 0.50\r\n\r\n[picture]\r\nbloom = 0\r\n# The end";

/// One of the things that the editor does. A few are refused.
fn random_change(scene: &Scene, random: &mut fastrand::Rng) -> Result<Scene> {
    let count = scene.system.len();
    if count == 0 || random.u8(..12) == 0 {
        let source = Scene::parse(library::PLAIN_EMITTER)?;
        return document::with_systems(scene, &source, &[0], count);
    }
    let (index, number) = (random.usize(..count), f64::from(random.u8(1..)) / 4.0);
    let key = |rest: &str| format!("system.{index}.{rest}");
    let (posed, forces) =
        (Posed::new(scene, f64::from(random.u8(..4))), scene.system[index].force.len());
    let edits = match random.u8(..11) {
        0 => return document::with_systems(scene, scene, &[index], index + 1),
        1 => return document::with_moved_system(scene, index, random.usize(..count)),
        2 => return document::with_sub_emitter(scene, index, Trigger::Collision),
        3 => vec![Edit::removal(&format!("system.{index}"))],
        4 => vec![Edit::new(&key("name"), format!("n.\"{number}"))],
        5 => vec![Edit::new(&key(&format!("force.{forces}")), json!({"type": "drag"}))],
        6 if forces > 0 => vec![Edit::removal(&key("force.0"))],
        7 => vec![Edit::new(&key("draw.mode"), ["mesh", "points", "trails"][random.usize(..3)])],
        8 => posed.toggled_keyframe(&key("emit.rate")),
        _ => posed.redirected(Edit::new(&key("emit.rate"), number)),
    };
    document::edited(scene, &edits)
}

#[test]
fn any_edits_and_their_undoing_give_back_the_file_byte_for_byte() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut taken, mut refused) = (0, 0);
    for seed in 0..12 {
        std::fs::write(&file, TEXT).unwrap();
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = Scene::load(&file).unwrap();
        let mut history = History::new(&scene);
        // The twin: each step's text, and which of them is current.
        let (mut texts, mut at) = (vec![scene.source().text.clone()], 0);
        for _ in 0..30 {
            match random.u8(..6) {
                0 if at > 0 => (scene, at) = (history.undo(&scene).unwrap().unwrap(), at - 1),
                1 if history.can_redo() => {
                    (scene, at) = (history.redo(&scene).unwrap().unwrap(), at + 1)
                }
                _ => {
                    // A drag makes several changes.
                    for _ in 0..random.u8(1..3) {
                        match random_change(&scene, &mut random) {
                            Ok(changed) => (scene, taken) = (changed, taken + 1),
                            Err(error) if error.to_string().contains("is taken") => refused += 1,
                            Err(error) => panic!("{error}\n{}", scene.source().text),
                        }
                        history.follow(&scene, true);
                    }
                    history.follow(&scene, false);
                    if scene.source().text != texts[at] {
                        at += 1;
                        texts.splice(at.., [scene.source().text.clone()]);
                    }
                }
            }
            assert_eq!(scene.source().text, texts[at], "seed {seed}");
        }
        let (_, saved) = document::save(&scene, &Scene::load(&file).unwrap(), "").unwrap();
        assert!(saved.source().text.starts_with("# Sparks\r\nversion = 1   # always\r\n"));
        assert!(!saved.source().text.replace("\r\n", "").contains('\n'));
        while let Some(earlier) = history.undo(&scene) {
            scene = earlier.unwrap();
        }
        document::save(&scene, &saved, "").unwrap();
        assert_eq!(std::fs::read_to_string(&file).unwrap(), TEXT, "seed {seed}");
    }
    assert!(taken > 300 && refused < 10, "{taken} and {refused}");
}
