//! Sparkfall: shoot the drones, and let their sparks do the rest.

mod art;
mod effects;
mod rules;

use emberglow::game::{Canvas, Game, Input, Key, Script};
use emberglow::glam::vec2;
use emberglow::{Result, World};

use effects::Effects;
use rules::Round;

fn main() -> Result<()> {
    let game = Game::new("Sparkfall", effects::arena()?).screenshot(demo(), DEMO_FRAMES);
    game.run(Sparkfall::new, Sparkfall::step)
}

struct Sparkfall {
    effects: Effects,
    round: Round,
    best: u32,
}

impl Sparkfall {
    fn new(world: &mut World) -> Result<Self> {
        Ok(Self { effects: Effects::load(world)?, round: Round::new(), best: 0 })
    }

    /// Runs 60 times a second, whatever the display's rate. The engine draws what lies between.
    fn step(&mut self, world: &mut World, input: &Input, canvas: &mut Canvas) -> Result<()> {
        if input.pressed(Key::Escape) {
            canvas.close();
        }
        if input.pressed(Key::R) {
            self.effects.clear(world);
            self.round = Round::new();
        }
        self.round.step(world, input, &mut self.effects)?;
        self.effects.follow(world, &self.round)?;
        self.best = self.best.max(self.round.score);
        art::aim_camera(world, canvas, &self.round);
        art::draw(canvas, &self.round, self.best);
        Ok(())
    }
}

const DEMO_FRAMES: u64 = 200;

/// A player for `--png` and for the tests.
fn demo() -> Script {
    Script::new().hold(Key::A, 130..165).point(0, vec2(9.0, 3.0)).hold(Key::Space, 140..)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use emberglow::capture::assert_picture;
    use emberglow::game::Replay;

    use super::*;

    /// Plays up to `frame` with no window.
    fn play(script: Script, frame: u64) -> Result<(Sparkfall, Replay)> {
        let mut replay = Replay::new(&effects::arena()?, script, [320, 180])?;
        let mut game = Sparkfall::new(replay.world())?;
        replay.play_to(frame, |world, input, canvas| game.step(world, input, canvas))?;
        Ok((game, replay))
    }

    /// After a change that you meant, accept the new picture: `EMBERGLOW_UPDATE=1 cargo test`.
    #[test]
    fn the_demo_looks_as_it_did() -> Result<()> {
        let (_, mut replay) = play(demo(), DEMO_FRAMES)?;
        assert_picture(&replay.picture()?, Path::new(file!()).with_file_name("../tests/demo.png"));
        Ok(())
    }

    #[test]
    fn sparks_score_and_a_restart_forgets_all_but_the_best() -> Result<()> {
        let (mut game, mut replay) = play(demo().press(Key::R, DEMO_FRAMES), DEMO_FRAMES)?;
        let score = game.round.score;
        assert!(score > 0 && game.round.longest_chain > 1, "no spark has burst a drone");
        replay.play_to(DEMO_FRAMES + 30, |world, input, canvas| game.step(world, input, canvas))?;
        assert_eq!((game.round.score, game.best), (0, score));
        Ok(())
    }
}
