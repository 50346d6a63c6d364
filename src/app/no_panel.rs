//! What stands in for the panel without the `panel` feature. Errors still show in the title.

use std::time::Instant;

use glam::UVec2;
use winit::event::WindowEvent;

use super::Options;
use super::player::Player;
use super::session::Session;
use crate::platform::Window;
use crate::{Renderer, Result};

pub(super) struct Panel {
    has_quit: bool,
}

impl Panel {
    pub fn new(_: &Window, _: &mut Player, _: &Options) -> Result<Self> {
        Ok(Self { has_quit: false })
    }

    pub fn takes(&mut self, _: &Window, _: &mut Player, _: &WindowEvent) -> bool {
        false
    }

    pub fn quit(&mut self, _: &mut Player) {
        self.has_quit = true;
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn has_unsaved_work(&self, _: &Session) -> bool {
        false
    }

    pub fn is_active(&self) -> bool {
        false
    }

    pub fn is_typing(&self) -> bool {
        false
    }

    pub fn takes_quit_keys(&self) -> bool {
        false
    }

    pub fn finish_captures(&mut self) {}

    pub fn next_frame(&self) -> Option<Instant> {
        None
    }

    pub fn recorded_frame_time(&self) -> Option<f64> {
        None
    }

    pub fn begin_frame(&mut self) {}

    pub fn after_steps(&mut self, _: &Window, _: &Player) -> Result<()> {
        Ok(())
    }

    pub fn draw(
        &mut self,
        window: &Window,
        player: &mut Player,
        renderer: &mut Renderer,
        _has_moved: bool,
    ) -> Result<()> {
        let size: [u32; 2] = window.winit().inner_size().into();
        player.controls.view_size = UVec2::from(size).as_vec2();
        renderer.draw(&mut player.session.world, size)
    }

    pub fn end_frame(&mut self, _has_moved: bool) {}
}
