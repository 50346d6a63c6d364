//! What the keys and the pointer control: the camera, the tools and full screen.

use glam::{Vec2, Vec3};
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::window::Fullscreen;

use crate::platform::Window;
use crate::{Camera, World};

/// The turn for a drag over the window's height.
const DEGREES_PER_HEIGHT: f32 = 200.0;
const ZOOM_PER_NOTCH: f32 = 1.12;
const PIXELS_PER_NOTCH: f32 = 50.0;

/// What the left button does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Tool {
    #[default]
    Orbit,
    Attract,
    Repel,
    Emit,
}

pub(super) struct Controls {
    pub tool: Tool,
    /// The part of the window that shows the scene, in pixels from its top left. It is never empty.
    pub view_corner: Vec2,
    pub view_size: Vec2,
    pointer: Option<Vec2>,
    held: Option<MouseButton>,
    shift: bool,
}

impl Default for Controls {
    fn default() -> Self {
        let (tool, view_corner, view_size) = (Tool::Orbit, Vec2::ZERO, Vec2::ONE);
        Self { tool, view_corner, view_size, pointer: None, held: None, shift: false }
    }
}

impl Controls {
    /// The camera after `event`, if that moves it.
    pub fn moved(&mut self, event: &WindowEvent, mut camera: Camera) -> Option<Camera> {
        let height = self.view_size.y;
        match *event {
            WindowEvent::CursorMoved { position, .. } => {
                let pointer = Vec2::new(position.x as f32, position.y as f32);
                let drag =
                    (pointer - self.pointer.replace(pointer)?) / height * Vec2::new(-1.0, 1.0);
                match self.held? {
                    _ if self.is_using_tool() => return None,
                    MouseButton::Left if !self.shift => camera.orbit(drag * DEGREES_PER_HEIGHT),
                    _ => camera.pan(drag),
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                camera.zoom(ZOOM_PER_NOTCH.powf(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
                }))
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => {
                camera.zoom(delta.exp() as f32)
            }
            _ => {
                self.note(event);
                return None;
            }
        }
        Some(camera)
    }

    /// While a tool is in use: where it is, on the plane through the camera's target that faces the
    /// camera, and the frame's height there.
    pub fn tool_target(&self, world: &World) -> Option<(Vec3, f32)> {
        let pointer = self.pointer.filter(|_| self.is_using_tool())? - self.view_corner;
        let size = self.view_size;
        let at = |heights: Vec2| {
            let mut camera = world.camera(size.x / size.y);
            camera.pan(heights);
            camera.target
        };
        let position = at((pointer - size / 2.0) / size.y * Vec2::new(1.0, -1.0));
        Some((position, at(Vec2::ZERO).distance(at(Vec2::Y))))
    }

    fn is_using_tool(&self) -> bool {
        self.held == Some(MouseButton::Left) && !self.shift && self.tool != Tool::Orbit
    }

    fn note(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = (state == ElementState::Pressed).then_some(button);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.shift = modifiers.state().shift_key(),
            WindowEvent::Focused(false) => self.held = None,
            _ => {}
        }
    }
}

pub(super) fn toggle_fullscreen(window: &Window) {
    let window = window.winit();
    window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
}
