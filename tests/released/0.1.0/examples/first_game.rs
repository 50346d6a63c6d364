//! Sparks follow the pointer, and each click is counted.
use emberglow::game::{Game, Key, srgb};
use emberglow::glam::{Vec3, vec2};
use emberglow::{Scene, World};

const SPARKS: &str = "version = 1\n[[system]]\nforce = [{ type = 'gravity' }]
emit = { rate = 3000, lifetime = [0.3, 1.2], speed = [1, 6], spread = 50 }
draw = { color = '#ff8030', intensity = 4, size = 0.02, stretch = 0.03, alpha_over_life = [1, 0] }";

fn main() -> emberglow::Result<()> {
    let stage = Scene::parse("version = 1\ncamera = { position = [0, 0, 10], orthographic = 8 }")?;
    let start = |world: &mut World| {
        let sparks = world.load(&Scene::parse(SPARKS)?, 1)?;
        Ok((world.spawn(sparks, Vec3::ZERO)?, 0))
    };
    Game::new("A first game", stage).run(start, |(torch, clicks), world, input, canvas| {
        world.move_to(*torch, input.pointer());
        *clicks += u32::from(input.pressed(Key::MouseLeft));
        canvas.circle(0.4).at(input.pointer()).stroke(0.05).color(srgb(0x40c0ff));
        canvas.text(format!("Clicks: {clicks}")).at(vec2(0.0, 3.2)).scale(0.4);
        Ok(())
    })
}
