//! Hands input on so that the panel sees each press and release in a frame of its own.
//!
//! An immediate-mode panel knows only where things were in its last frame. Where frames are slow,
//! it would lose a drag that ended before the next, or a click on what the last click opened.

use std::collections::VecDeque;

use winit::event::WindowEvent;

#[derive(Default)]
pub(super) struct InputQueue {
    events: VecDeque<WindowEvent>,
    /// What has been handed on since the last frame.
    has_motion: bool,
    has_press: bool,
}

impl InputQueue {
    pub fn is_input(event: &WindowEvent) -> bool {
        use WindowEvent::*;
        matches!(
            event,
            KeyboardInput { .. }
                | ModifiersChanged(_)
                | CursorMoved { .. }
                | CursorLeft { .. }
                | MouseInput { .. }
                | MouseWheel { .. }
        )
    }

    pub fn push(&mut self, event: WindowEvent) {
        // A held key must not run ahead of the frames.
        let is_repeat = matches!(&event, WindowEvent::KeyboardInput { event, .. } if event.repeat);
        if !is_repeat || self.events.is_empty() {
            self.events.push_back(event);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// The next event, unless it has to wait for a frame. Letters that are typed need none.
    pub fn pop(&mut self, is_typing: bool) -> Option<WindowEvent> {
        let (is_press, is_motion) = match self.events.front()? {
            WindowEvent::MouseInput { .. } => (true, false),
            WindowEvent::KeyboardInput { event, .. } => {
                let is_letter = matches!(event.logical_key, winit::keyboard::Key::Character(_));
                (event.state.is_pressed() && !(is_typing && is_letter), false)
            }
            event => (false, matches!(event, WindowEvent::CursorMoved { .. })),
        };
        if self.has_press || (is_press && self.has_motion) {
            return None;
        }
        (self.has_press, self.has_motion) = (is_press, self.has_motion || is_motion);
        self.events.pop_front()
    }

    /// Notes that the panel has seen all that was handed on, or does not need to.
    pub fn mark_seen(&mut self) {
        (self.has_motion, self.has_press) = (false, false);
    }
}
