//! What stands in for the panel without the `panel` feature. Errors still show in the title.

use std::time::Instant;

use winit::event::WindowEvent;

use super::player::Player;
use super::session::Session;
use crate::Result;
use crate::platform::Window;

pub(super) struct Panel;

impl Panel {
    pub fn new(_: &Window, _is_shown: bool) -> Result<Self> {
        Ok(Self)
    }

    pub fn takes(&mut self, _: &Window, _: &mut Player, _: &WindowEvent) -> bool {
        false
    }

    pub fn may_discard(&mut self, _: &Session) -> bool {
        true
    }

    pub fn has_unsaved_work(&self, _: &Session) -> bool {
        false
    }

    pub fn wants_keys(&self) -> bool {
        false
    }

    pub fn finish_captures(&mut self) {}

    pub fn next_frame(&self) -> Option<Instant> {
        None
    }

    pub fn recorded_frame_time(&self) -> Option<f64> {
        None
    }

    pub fn has_frozen_frame(&self) -> bool {
        false
    }

    pub fn begin_frame(&mut self, _is_suspended: bool) {}

    pub fn after_steps(&mut self, _: &Window, _: &Player) -> Result<()> {
        Ok(())
    }

    pub fn draw(&mut self, _: &Window, _: &mut Player, _has_moved: bool) -> Result<()> {
        Ok(())
    }

    pub fn end_frame(&mut self, _has_moved: bool) {}
}
