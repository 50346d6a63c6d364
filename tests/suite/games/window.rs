//! A game in a real window.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use emberglow::capture::Picture;

use crate::frame_tests::example;
use crate::program::expect;

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn on_a_hidpi_display_the_first_game_draws_under_the_pointer() {
    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-screen", "0", "400x300x24", "-nolisten", "tcp", "-noreset"]);
    let mut server = Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let on_display = |mut command: Command| {
        command.env("DISPLAY", format!(":{number}")).env_remove("WAYLAND_DISPLAY");
        command
    };
    let mut game = on_display(example("first_game"));
    let mut game = Running(game.env("WINIT_X11_SCALE_FACTOR", "2").spawn().unwrap());

    let folder = tempfile::tempdir().unwrap();
    let shot = folder.path().join("screen.png");
    let place = "search --onlyvisible --name first windowsize 400 300 windowmove 0 0";
    // The middle of the blue ring, which the game draws around the pointer.
    let ring = |round: usize| {
        let pointer = format!("mousemove {} 200 sleep 0.3", 300 + round % 2);
        for words in [place, &pointer] {
            on_display(Command::new("xdotool")).args(words.split(' ')).status().unwrap();
        }
        let mut grab = on_display(Command::new("ffmpeg"));
        grab.args(["-y", "-f", "x11grab", "-draw_mouse", "0", "-i", &format!(":{number}")]);
        expect(0, grab.args(["-frames:v", "1"]).arg(&shot));
        let picture = Picture::load(&shot).unwrap();
        let pixels = picture.pixels().iter().enumerate();
        let blue = pixels.filter(|(_, [r, _, b, _])| b.saturating_sub(*r) > 60);
        let (xs, ys): (Vec<_>, Vec<_>) = blue.map(|(index, _)| (index % 400, index / 400)).unzip();
        let middle = |of: &[usize]| Some((of.iter().min()? + of.iter().max()?) / 2);
        middle(&xs).zip(middle(&ys))
    };
    let is_there = |round| {
        assert_eq!(game.0.try_wait().unwrap(), None, "the game has ended");
        ring(round).is_some_and(|(x, y)| x.abs_diff(300) <= 2 && y.abs_diff(200) <= 2)
    };
    assert!((0..200).any(is_there));
}
