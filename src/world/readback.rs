//! Brings pictures to the host without waiting for them.
//!
//! A driver that has reset a context may drop its commands and raise no error. So each picture is
//! followed by a pixel that OpenGL was asked to paint with the picture's number.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::gl::draw::{HostState, Painter};
use crate::gl::{self, Buffer, Format, Texture};
use crate::render::Layer;
use crate::{Error, Result};

type Stamp = [u8; 4];

pub(super) struct Reader {
    spare_buffers: RefCell<Vec<Buffer>>,
    stamp_pixel: Layer,
    pictures: Cell<u32>,
    painter: Painter,
    gl: gl::Context,
}

/// Pixels on their way to the host.
#[must_use = "call `wait` to get the pixels"]
pub struct Readback {
    buffer: Buffer,
    stamp: Stamp,
    reader: Rc<Reader>,
}

impl Reader {
    pub fn new(gl: &gl::Context) -> Result<Rc<Self>> {
        Ok(Rc::new(Self {
            spare_buffers: RefCell::default(),
            stamp_pixel: Layer::new(gl, [1, 1], Format::Rgba8)?,
            pictures: Cell::new(0),
            painter: Painter::new(gl)?,
            gl: gl.clone(),
        }))
    }

    /// `picture` has less than 4 GiB.
    pub fn start(self: Rc<Self>, picture: &Texture) -> Result<Readback> {
        let _host = HostState::set_aside(&self.gl);
        let size = picture.byte_size() + size_of::<Stamp>();
        let spare = self.spare_buffers.borrow_mut().pop().filter(|buffer| buffer.size() == size);
        let buffer = spare.map_or_else(|| Buffer::for_reading(&self.gl, size), Ok)?;
        picture.read_into(&buffer, 0)?;

        self.pictures.update(|count| count.wrapping_add(1));
        let stamp = self.pictures.get().to_le_bytes();
        self.painter.fill(self.stamp_pixel.surface(), stamp.map(|byte| f32::from(byte) / 255.0))?;
        self.stamp_pixel.texture.read_into(&buffer, picture.byte_size() as u32)?;
        Ok(Readback { buffer, stamp, reader: self })
    }
}

impl Readback {
    /// Waits for the pixels. It fails if the driver has stopped drawing, as after a reset.
    pub fn wait(self) -> Result<Vec<u8>> {
        let mut pixels = self.buffer.read(0, self.buffer.size())?;
        self.reader.spare_buffers.borrow_mut().push(self.buffer);
        if pixels.split_off(pixels.len() - size_of::<Stamp>()) != self.stamp {
            return Err(Error::unavailable(
                "OpenGL has stopped drawing, as it does when the graphics driver is reset; \
                 close other programs that use the GPU, and start again",
            ));
        }
        Ok(pixels)
    }
}

impl std::fmt::Debug for Readback {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Readback").finish_non_exhaustive()
    }
}
