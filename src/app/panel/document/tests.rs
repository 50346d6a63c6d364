use std::fs;

use serde_json::json;

use super::*;

const TEXT: &str = "# Sparks
version = 1

[[system]] # the first
name = \"a\"
emit = { rate = 1_000, lifetime = 2, shape = \"sphere\" }

# Down.
[[system.force]]
type = \"gravity\"

[system.draw]
size   = 0.5 # large
intensity = 2

[[system]]
emit.burst = 3
";

fn edit(scene: &Scene, path: &str, value: Json) -> Scene {
    edited(scene, &[Edit::new(path, value)]).unwrap()
}

#[test]
fn an_edit_changes_its_own_value_and_nothing_else() {
    let cases = [
        ("system.0.draw.size", json!([0.1f32, 1.0]), "0.5 #", "[0.1, 1] #"),
        ("system.0.draw.intensity", json!(null), "intensity = 2\n", ""),
        ("system.0.draw.color", json!("#ff0000"), "y = 2\n", "y = 2\ncolor = \"#ff0000\"\n"),
        ("system.0.emit.spread", json!(5), "\" }", "\", spread = 5 }"),
        ("system.0.emit.shape.radius", json!(2), "\"sphere\"", "{ type = \"sphere\", radius = 2 }"),
        (
            "system.0.force.1",
            json!({"type": "drag"}),
            "ty\"\n",
            "ty\"\n\n[[system.force]]\ntype = \"drag\"\n",
        ),
        ("system.0.force.0", json!(null), "\n# Down.\n[[system.force]]\ntype = \"gravity\"\n", ""),
        ("system.1.emit.burst", json!(4), "= 3", "= 4"),
        ("system.1.draw.size", json!(null), "", ""),
        (
            "system.1.force.0",
            json!({"type": "drag"}),
            "= 3\n",
            "= 3\nforce = [{ type = \"drag\" }]\n",
        ),
        ("picture.bloom", json!(0), "= 3\n", "= 3\n\n[picture]\nbloom = 0\n"),
        ("seed", json!(9), "n = 1\n", "n = 1\nseed = 9\n"),
    ];
    for (path, value, before, after) in cases {
        for ending in ["\n", "\r\n"] {
            let scene = Scene::parse(&TEXT.replace('\n', ending)).unwrap();
            let wanted = TEXT.replacen(before, after, 1).replace('\n', ending);
            assert_eq!(edit(&scene, path, value.clone()).source().text, wanted, "{path}");
        }
    }
}

#[test]
fn an_edit_keeps_the_overrides_and_wins_over_them() {
    let overrides = [
        "system.a.force.gravity.acceleration=[0,1,0]",
        "system[0].draw.size=3",
        "system.1.draw.mode=points",
    ];
    let mut scene = Scene::read("scene", TEXT, None, &overrides.map(String::from)).unwrap();
    let after = edit(&scene, "system.0.draw.size", json!(4));
    scene.system[0].draw.size = Some(4.0.into());
    assert_eq!(after.system, scene.system);
}

#[test]
fn systems_that_pull_each_other_are_edited_as_one() {
    let system = |more: &str| format!("[[system]]\nemit.burst = 1\n{more}\n");
    let pulling = system("interaction = { type = 'nbody', g = 2 }");
    let others = system("") + &system("interaction = 'flock'");
    let scene = Scene::parse(&format!("version = 1\n{pulling}{others}{pulling}")).unwrap();
    let constants =
        |scene: Scene| Vec::from_iter(scene.system.iter().map(|it| Some(it.nbody()?.g)));
    let changed = edit(&scene, "system.3.interaction.g", json!(5));
    assert_eq!(changed.system[2], scene.system[2]);
    assert_eq!(constants(changed), [Some(5.0), None, None, Some(5.0)]);
    let reset = edit(&scene, "system.0.interaction.g", json!(null));
    assert_eq!(constants(reset), [Some(1.0), None, None, Some(1.0)]);
    let joined = edit(&scene, "system.1.interaction", json!({"type": "nbody"}));
    assert_eq!(constants(joined), [Some(2.0), Some(2.0), None, Some(2.0)]);
}

#[test]
fn save_does_not_overwrite_what_another_program_wrote() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, TEXT).unwrap();
    let read = Scene::load(&file).unwrap();
    let draft = edit(&read, "seed", json!(9));
    fs::write(&file, "half a thought").unwrap();
    assert!(save(&draft, &read, "").unwrap_err().to_string().contains("another program"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "half a thought");
}

#[cfg(unix)]
#[test]
fn save_goes_through_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file.toml", "link.toml"].map(|name| folder.path().join(name));
    fs::write(&file, TEXT).unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    let read = Scene::load(&link).unwrap();
    save(&edit(&read, "seed", json!(9)), &read, "").unwrap();
    assert_eq!(Scene::load(&file).unwrap().seed, 9);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_particle_files_name_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a 'b' #c ü.CSV");
    fs::write(&path, "x,y,z\n1,2,3\n").unwrap();
    assert!(Scene::is_particle_file(&path));
    let scene = Scene::around_particles(&path, &[]).unwrap();
    assert_eq!(scene.system[0].emit.file, Some(path));
    scene.check().unwrap();
}

const FAMILY: &str = "version = 1

# The parent.
[[system]]
force = [{ type = 'drag' }, { type = 'wind' }]

[system.draw]
size = 1

[[system]]
name = 'child'
emit.from.system = 'system0'

[[animate]]
key = 'system.0.force.1.gusts'
keys = [[0, 1]]

[picture]
bloom = 0
";

fn keys_of(scene: &Scene) -> Vec<&str> {
    scene.animate.iter().map(|animate| animate.key.as_str()).collect()
}

#[test]
fn links_and_keyframes_follow_what_is_renamed_moved_or_removed() {
    let scene = Scene::parse(FAMILY).unwrap();
    let moved = with_moved_system(&scene, 0, 1).unwrap();
    let parent = "\n# The parent.\n[[system]]\nforce = [{ type = 'drag' }, { type = 'wind' }]\n";
    let wanted = format!(
        "version = 1\n\n[[system]]\nname = 'child'\nemit.from.system = 'system0'\n{parent}name = \"system0\"\n\n\
         [system.draw]\nsize = 1\n\n[[animate]]\nkey = \"system.system0.force.1.gusts\"\nkeys = [[0, 1]]\n\n\
         [picture]\nbloom = 0\n"
    );
    assert_eq!(moved.source().text, wanted);

    let renamed = edit(&moved, "system.1.name", json!("b"));
    assert_eq!(renamed.parents().0, [Some(1), None]);
    assert_eq!(
        keys_of(&edit(&renamed, "system.1.force.0", json!(null))),
        ["system.b.force.0.gusts"]
    );
    assert!(edit(&renamed, "system.1.force.1", json!({"type": "drag"})).animate.is_empty());
    let alone = edit(&renamed, "system.1", json!(null));
    assert!(alone.animate.is_empty() && alone.system[0].emit.from.is_none());

    let doubled = with_systems(&renamed, &renamed, &[0, 1], 0).unwrap();
    assert_eq!(doubled.system_names(), ["child 2", "b 2", "child", "b"]);
    assert_eq!(doubled.parents().0, [Some(1), None, Some(3), None]);
    assert_eq!(keys_of(&doubled), ["system.b.force.1.gusts", "system.b 2.force.1.gusts"]);
    assert_eq!(doubled.system[1].draw, doubled.system[3].draw);
}

#[test]
fn each_system_of_the_library_can_be_added_as_it_is() {
    use crate::app::panel::library;
    for entry in library::entries() {
        let (source, new) = (Scene::parse(entry.text).unwrap(), library::new_scene("a").unwrap());
        let all = Vec::from_iter(0..entry.systems.len());
        let added = with_systems(&new, &source, &all, 0).unwrap();
        assert!(added.system == source.system && added.camera == new.camera, "{}", entry.name);
        for index in all {
            with_systems(&new, &source, &library::with_parents(&source, &[index]), 0).unwrap();
        }
    }
}

#[test]
fn any_draw_mode_can_follow_any_other() {
    let words = crate::app::panel::schema::root()["definitions"]["Mode"]["oneOf"].as_array();
    let words = words.unwrap().iter().map(|word| word["const"].as_str().unwrap());
    // That one needs a file of splats.
    let modes = Vec::from_iter(words.filter(|word| *word != "gaussians"));
    let text = "version = 1\n[[system]]\n[system.draw]\nmode = 'trails'\ntrail.seconds = 2
        texture = 'builtin:smoke'\nflipbook.rate = 3\nblend = 'alpha'\nsoft = 1";
    for &first in &modes {
        let scene = edit(&Scene::parse(text).unwrap(), "system.0.draw.mode", json!(first));
        for &second in &modes {
            assert_eq!(
                json!(edit(&scene, "system.0.draw.mode", json!(second)).system[0].draw.mode),
                second
            );
        }
        let textured = edit(&scene, "system.0.draw.texture", json!("builtin:star"));
        assert_eq!(textured.system[0].draw.texture, Some("builtin:star".into()));
        let cubes = edit(&scene, "system.0.draw.mesh", json!("builtin:cube"));
        assert_eq!(json!(cubes.system[0].draw.mode), "mesh");
        let plain = edit(&cubes, "system.0.draw.mesh", Json::Null);
        assert_eq!(json!(plain.system[0].draw.mode), "sprites");
    }
}

#[test]
fn a_scene_that_is_saved_in_another_folder_keeps_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["a", "b/c"].map(|name| folder.path().join(name));
    for folder in [&old, &new] {
        fs::create_dir_all(folder).unwrap();
    }
    fs::write(old.join("p.csv"), "x,y,z\n1,2,3\n").unwrap();
    let text = "version = 1\n[[system]]\nname = 'p.csv'\nemit = { file = 'p.csv' } # here\n";
    fs::write(old.join("s.toml"), text).unwrap();
    let scene = Scene::load(old.join("s.toml")).unwrap();
    assert_eq!(save_as(&scene, &old.join("t.toml")).unwrap().source().text, text);
    let moved = save_as(&scene, &new.join("s.toml")).unwrap();
    assert_eq!(moved.source().text, text.replace("file = 'p.csv'", "file = \"../../a/p.csv\""));
    moved.check().unwrap();
}
