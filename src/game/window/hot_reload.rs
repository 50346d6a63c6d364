//! Follows the files of a game's scenes, in a debug build.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::vec2;

use crate::compile::{CompiledEffect, EffectOptions};
use crate::game::{Canvas, srgb, stroke_font};
use crate::watch::Watch;
use crate::{Result, Scene, World};

const POLL: Duration = Duration::from_millis(150);
/// The height of the notice's letters, as a share of the frame's.
const NOTICE_SCALE: f32 = 0.018;

pub(super) struct HotReload {
    /// What the name of a scene that is part of the program is relative to.
    root: PathBuf,
    /// One for each of the world's scenes. It is `None` for one with no file.
    scenes: Vec<Option<Followed>>,
    last_poll: Instant,
}

struct Followed {
    /// As the game loaded it, with any changes that its code made.
    original: Scene,
    path: PathBuf,
    watch: Watch,
    problem: Option<String>,
}

impl HotReload {
    pub fn new() -> Self {
        let root = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into();
        Self { root, scenes: Vec::new(), last_poll: Instant::now() }
    }

    pub fn poll(&mut self, world: &mut World) {
        for scene in world.scenes().skip(self.scenes.len()) {
            let path =
                scene.source().file.clone().unwrap_or_else(|| self.root.join(&scene.source().name));
            self.scenes.push(path.is_file().then(|| {
                let (_, watch) = Watch::record(|| read_files(&scene.reread(&path)?));
                Followed { original: scene.clone(), path, watch, problem: None }
            }));
        }
        if self.last_poll.elapsed() < POLL {
            return;
        }
        self.last_poll = Instant::now();
        for (index, followed) in self.scenes.iter_mut().enumerate() {
            let Some(Followed { original, path, watch, problem }) = followed else { continue };
            if !watch.has_changed() {
                continue;
            }
            let (outcome, read): (Result<_>, _) =
                Watch::record(|| world.reload(index, &original.reread(path)?));
            watch.extend(read);
            *problem = match outcome {
                Ok(true) => None,
                Ok(false) => {
                    Some(format!("{}: start the game again to see this change", path.display()))
                }
                Err(error) => Some(error.to_string()),
            };
            if let Some(problem) = problem {
                log::warn!("{problem}");
            }
        }
    }

    /// Why a file that was saved is not what runs.
    pub fn notice(&self) -> Option<&str> {
        self.scenes.iter().flatten().find_map(|it| it.problem.as_deref())
    }
}

/// Only compiling reads the headers that kernels include.
fn read_files(scene: &Scene) -> Result<()> {
    let options = EffectOptions { step_length: scene.dt, most_instances: None };
    CompiledEffect::new(scene, &scene.load_assets()?, options).map(drop)
}

pub(super) fn draw_notice(canvas: &mut Canvas, notice: &str) {
    let columns = (canvas.aspect() / NOTICE_SCALE) as usize;
    let text = stroke_font::wrapped(notice, columns.saturating_sub(4));
    for (color, stroke) in [(0x000000, 0.8), (0xff7060, 0.14)] {
        let mark = canvas.text(&text).pin(vec2(-1.0, 1.0)).at(vec2(2.0, -2.0) * NOTICE_SCALE);
        mark.align(0.0).scale(NOTICE_SCALE).stroke(stroke).color(srgb(color));
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::platform::Headless;

    #[test]
    fn a_kernels_header_is_watched() {
        let folder = tempfile::tempdir().unwrap();
        let save = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        save("a.toml", "version = 1\n[[system]]\nemit.burst = 1\nupdate = 'a.cl'");
        save("a.cl", "#include \"a.h\"");
        save("a.h", "");
        let scene = Scene::load(folder.path().join("a.toml")).unwrap();
        let (_, watch) = Watch::record(|| read_files(&scene).unwrap());
        assert!(watch.is_current());
        save("a.h", "#define EDITED");
        assert!(!watch.is_current());
    }

    #[test]
    fn a_saved_effect_restarts_its_instances_keeps_the_codes_changes_and_survives_an_error() {
        let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap().into_temp_path();
        let save =
            |systems: &str| std::fs::write(&file, format!("version = 1\n{systems}")).unwrap();
        let system =
            |count: u32| format!("[[system]]\nemit = {{ burst = {count}, lifetime = 9 }}\n");
        save(&system(3));
        let gpu = Headless::new(&Default::default()).unwrap();
        let mut world = World::new(gpu.interop(), &Scene::default()).unwrap();
        let mut scene = Scene::load(&file).unwrap();
        scene.system[0].emit.position = [0.0, 2.0, 0.0];
        let other = Scene::parse(&format!("version = 1\n{}", system(100))).unwrap();
        let effects = world.load_all([(&scene, 2), (&other, 1)]).unwrap();
        let instances = effects.map(|effect| world.spawn(effect, Vec3::X).unwrap());
        let mut hot_reload = HotReload::new();
        let mut settle = |world: &mut World| {
            for _ in 0..3 {
                hot_reload.last_poll -= POLL;
                hot_reload.poll(world);
                world.step().unwrap();
            }
            (world.live_count().unwrap(), hot_reload.notice().map(String::from))
        };
        assert_eq!(settle(&mut world), (103, None));
        let snapshot = world.snapshot().unwrap();
        save(&system(7));
        assert_eq!(settle(&mut world), (107, None));
        assert_eq!(world.particles(None).unwrap()[0].position, Vec3::new(1.0, 2.0, 0.0));
        save("[[system]]\nemit.brust = 1");
        let (count, notice) = settle(&mut world);
        assert!(
            count == 107 && notice.is_some_and(|it| it.contains(".toml:3") && it.contains("burst"))
        );
        save(&(system(7) + &system(20)));
        assert_eq!(settle(&mut world), (127, None));
        assert!(
            instances.iter().all(|&it| world.is_running(it)) && world.restore(&snapshot).is_err()
        );
    }
}
