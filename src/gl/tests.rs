use glow::HasContext;

use super::*;
use crate::Error;
use crate::interop::Options;
use crate::platform::Headless;

fn context() -> Context {
    Headless::new(&Options::default()).unwrap().interop().gl().clone()
}

#[test]
fn clearing_reaches_every_byte() {
    let context = context();
    for size in [0, 1, 65_536, 65_537, 300_001] {
        let buffer = Buffer::from_bytes(&context, &vec![0xff; size]).unwrap();
        buffer.clear().unwrap();
        assert!(buffer.read(0, buffer.size()).unwrap() == vec![0; size], "{size} bytes");
    }
}

#[test]
fn a_buffer_that_does_not_fit_is_an_error_and_the_context_lives_on() {
    let context = context();
    let error = Buffer::new(&context, usize::MAX >> 8).err().unwrap();
    // A software renderer takes this process's memory, which is checked before the driver is asked.
    let is_refused = match context.is_software() {
        true => matches!(error, Error::TooLarge { .. }),
        false => matches!(error, Error::Driver { code, .. } if code == glow::OUT_OF_MEMORY as i32),
    };
    assert!(is_refused, "{error}");
    assert_eq!(Buffer::from_bytes(&context, &[1, 2]).unwrap().read(1, 1).unwrap(), [2]);
}

#[test]
fn the_last_mipmap_is_the_mean() {
    let context = context();
    let mut texture = Texture::new_2d(&context, [4, 1], Format::R32F).unwrap();
    texture.write(bytemuck::cast_slice(&[1.0f32, 2.0, 3.0, 6.0])).unwrap();
    texture.generate_mipmaps().unwrap();
    let (gl, mut mean) = (context.current(), [0; 4]);
    let _bound = state::bind_texture(gl, glow::TEXTURE_2D, *texture.name());
    // SAFETY: the level has one pixel of four bytes.
    unsafe {
        gl.get_tex_image(
            glow::TEXTURE_2D,
            2,
            glow::RED,
            glow::FLOAT,
            glow::PixelPackData::Slice(Some(&mut mean)),
        )
    };
    assert_eq!(f32::from_ne_bytes(mean), 3.0);
}

#[test]
fn a_framebuffer_takes_depth_with_or_without_colour() {
    let context = context();
    let color = Texture::new_2d(&context, [1, 1], Format::Rgba8).unwrap();
    let stencil = Renderbuffer::new(&context, [1, 1], InternalFormat::Depth24Stencil8).unwrap();
    Framebuffer::new(&context, &[Attachment::Texture(&color), Attachment::Renderbuffer(&stencil)])
        .unwrap();

    let depth = Texture::new_2d(&context, [1, 1], InternalFormat::Depth32F).unwrap();
    let framebuffer = Framebuffer::new(&context, &[Attachment::Texture(&depth)]).unwrap();
    let gl = context.current();
    let _bound = state::bind_framebuffers(gl, None, Some(*framebuffer.name()));
    // SAFETY: depth is one value.
    unsafe { gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[0.25]) };
    assert_eq!(depth.read().unwrap(), 0.25f32.to_ne_bytes());
}

#[test]
fn dropping_an_object_deletes_it() {
    let context = context();
    let (buffer, texture) = (
        Buffer::new(&context, 4).unwrap(),
        Texture::new_3d(&context, [1; 3], Format::Rgba8).unwrap(),
    );
    let names = (*buffer.name(), *texture.name());
    // SAFETY: the context is current, and any name may be asked about.
    let exist =
        || unsafe { [context.current().is_buffer(names.0), context.current().is_texture(names.1)] };
    assert_eq!(exist(), [true; 2]);
    drop((buffer, texture));
    assert_eq!(exist(), [false; 2]);
}
