//! Brings images to the host without waiting for them.
//!
//! A driver that has reset a context may drop its commands and raise no error. So each image is
//! followed by a pixel that OpenGL was asked to fill with the image's number.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::gl::draw::{DrawContext, HostState};
use crate::gl::{self, Buffer, Format, Texture};
use crate::render::textures::RenderTexture;
use crate::{Error, Result};

type Serial = [u8; 4];

pub(crate) struct Reader {
    spare_buffers: RefCell<Vec<Buffer>>,
    serial_pixel: RenderTexture,
    images: Cell<u32>,
    draw: DrawContext,
    gl: gl::Context,
}

/// Pixels on their way to the host.
pub(crate) struct Transfer {
    buffer: Buffer,
    serial: Serial,
    reader: Rc<Reader>,
}

impl Reader {
    pub fn new(gl: &gl::Context) -> Result<Rc<Self>> {
        Ok(Rc::new(Self {
            spare_buffers: RefCell::default(),
            serial_pixel: RenderTexture::new(gl, [1, 1], Format::Rgba8)?,
            images: Cell::new(0),
            draw: DrawContext::new(gl)?,
            gl: gl.clone(),
        }))
    }

    /// `image` has less than 4 GiB.
    pub fn start(self: Rc<Self>, image: &Texture) -> Result<Transfer> {
        let _host = HostState::set_aside(&self.gl);
        let size = image.byte_size() + size_of::<Serial>();
        let spare = self.spare_buffers.borrow_mut().pop().filter(|buffer| buffer.size() == size);
        let buffer = spare.map_or_else(|| Buffer::for_reading(&self.gl, size), Ok)?;
        image.read_into(&buffer, 0)?;

        self.images.update(|count| count.wrapping_add(1));
        let serial = self.images.get().to_le_bytes();
        self.draw.fill(self.serial_pixel.surface(), serial.map(|byte| f32::from(byte) / 255.0))?;
        self.serial_pixel.texture.read_into(&buffer, image.byte_size() as u32)?;
        Ok(Transfer { buffer, serial, reader: self })
    }
}

impl Transfer {
    pub fn wait(self) -> Result<Vec<u8>> {
        let mut pixels = self.buffer.read(0, self.buffer.size())?;
        self.reader.spare_buffers.borrow_mut().push(self.buffer);
        if pixels.split_off(pixels.len() - size_of::<Serial>()) != self.serial {
            return Err(Error::unavailable(
                "OpenGL has stopped drawing, as it does when the graphics driver is reset; \
                 close other programs that use the GPU, and start again",
            ));
        }
        Ok(pixels)
    }
}
