//! Shared textures and renderbuffers.
//!
//! On `gl-sharing` the OpenCL image is the OpenGL object. On the other routes, and where the driver
//! refuses the object, it is a plain image, and the pixels travel in a buffer that the route shares.

use std::fmt;

use cl3::types::cl_mem;

use super::buffer::decode;
use super::handover::Handover;
use super::routes::gl_sharing;
use super::{Access, Interop, ObjectInfo, ObjectKind, Route, SharedBuffer, TextureInfo};
use crate::gl::{self, Attachment, Format};
use crate::layout::{self, Data, Rules};
use crate::{Result, cl};

/// A 2D or 3D OpenGL texture that is a [`cl::Image`] inside [`Interop::acquire`].
///
/// It has one level and starts with nearest filtering and clamped edges. Pixel (0, 0) in a kernel
/// is texel (0, 0) in a shader, which by OpenGL's custom is at the bottom left.
#[doc(alias("clCreateFromGLTexture"))]
pub struct SharedTexture {
    // Dropped in this order, as the drivers require.
    pub(super) cl: ClImage,
    gl: gl::Texture,
}

/// An OpenGL renderbuffer that is a 2D [`cl::Image`] inside [`Interop::acquire`].
#[doc(alias("clCreateFromGLRenderbuffer"))]
pub struct SharedRenderbuffer {
    // Dropped in this order, as the drivers require.
    pub(super) cl: ClImage,
    /// Only a texture takes pixels from a buffer, so they go by way of one.
    staging: Option<StagingTexture>,
    gl: gl::Renderbuffer,
}

impl Interop {
    /// A shared 2D texture of `[width, height]` pixels, filled with zeros.
    pub fn texture_2d(
        &self,
        size: [u32; 2],
        format: Format,
        access: Access,
    ) -> Result<SharedTexture> {
        gl::check_size("2D texture", &size, self.gl().limits().max_texture_size)?;
        self.check_image_fits(&size, format)?;
        SharedTexture::new(self, gl::Texture::new_2d(self.gl(), size, format)?, format, access)
    }

    /// A shared 3D texture of `[width, height, depth]` pixels, filled with zeros. OpenCL needs a
    /// depth of at least 2, and kernels need `cl_khr_3d_image_writes` to write to it.
    pub fn texture_3d(
        &self,
        size: [u32; 3],
        format: Format,
        access: Access,
    ) -> Result<SharedTexture> {
        gl::check_size("3D texture", &size, self.gl().limits().max_3d_texture_size)?;
        if size[2] < 2 {
            return Err(crate::Error::misuse(
                "3D texture",
                "the depth is 1 and must be at least 2; use a 2D texture",
            ));
        }
        self.check_image_fits(&size, format)?;
        SharedTexture::new(self, gl::Texture::new_3d(self.gl(), size, format)?, format, access)
    }

    /// A shared renderbuffer of `[width, height]` pixels, filled with zeros.
    pub fn renderbuffer(
        &self,
        size: [u32; 2],
        format: Format,
        access: Access,
    ) -> Result<SharedRenderbuffer> {
        gl::check_size("renderbuffer", &size, self.gl().limits().max_renderbuffer_size)?;
        self.check_image_fits(&size, format)?;
        let gl = gl::Renderbuffer::new(self.gl(), size, format)?;
        let staging = StagingTexture::new(self.gl(), &gl)?;
        staging.texture.clear()?;
        staging.store()?;
        let cl = ClImage::new(self, [size[0], size[1], 1], format, access, || {
            gl_sharing::renderbuffer(self, &gl, access)
        })?;
        Ok(SharedRenderbuffer { staging: cl.transfer.is_some().then_some(staging), cl, gl })
    }

    /// The kinds of image that `gl-sharing` has to pass through a buffer on this driver.
    pub(crate) fn refused_images(&self) -> Result<Vec<String>> {
        if self.route() != Route::GlSharing {
            return Ok(Vec::new());
        }
        let (mut kinds, access) = (Vec::new(), Access::ReadWrite);
        let mut note =
            |kind: String, cl: &ClImage| kinds.extend(cl.transfer.as_ref().map(|_| kind));
        note("3D textures".into(), &self.texture_3d([4; 3], Format::Rgba16F, access)?.cl);
        note("renderbuffers".into(), &self.renderbuffer([4; 2], Format::Rgba16F, access)?.cl);
        for format in Format::ALL {
            note(format!("{format:?} textures"), &self.texture_2d([4; 2], format, access)?.cl);
        }
        Ok(kinds)
    }

    fn check_image_fits(&self, size: &[u32], format: Format) -> Result<usize> {
        let pixels = size.iter().map(|&side| side as usize).fold(1, usize::saturating_mul);
        cl::allocation_size(self.cl(), pixels, format.pixel_bytes(), || "a shared image".into())
    }
}

impl SharedTexture {
    fn new(interop: &Interop, gl: gl::Texture, format: Format, access: Access) -> Result<Self> {
        gl.clear()?;
        let cl = ClImage::new(interop, gl.size(), format, access, || {
            gl_sharing::texture(interop, &gl, access)
        })?;
        Ok(Self { cl, gl })
    }

    /// The texture's name in OpenGL. Do not delete it, or give it new storage or more levels.
    pub fn name(&self) -> &glow::Texture {
        self.gl().name()
    }

    pub(crate) fn gl(&self) -> &gl::Texture {
        &self.gl
    }

    /// Width, height and depth, which is 1 in 2D.
    pub fn size(&self) -> [u32; 3] {
        self.gl.size()
    }

    /// The format of its pixels.
    pub fn format(&self) -> Format {
        self.cl.format
    }

    /// Replaces every pixel, row by row. `T` is a channel, a pixel or a byte. Both APIs see them,
    /// whatever the [`Access`].
    pub fn write<T: Data>(&mut self, pixels: &[T]) -> Result<()> {
        let bytes = layout::encode(pixels, Rules::OpenCl);
        self.gl.write(&bytes)?;
        self.cl.write_second_copy(&bytes)
    }

    /// The pixels as OpenGL sees them, row by row. `T` is a channel, a pixel or a byte.
    pub fn read<T: Data>(&self) -> Result<Vec<T>> {
        decode(&self.gl.read()?)
    }

    /// The OpenGL object behind it. Where the driver shares it, this is the driver's answer.
    pub fn object_info(&self) -> Result<ObjectInfo> {
        let kind = if self.gl.target() == glow::TEXTURE_3D {
            ObjectKind::Texture3d
        } else {
            ObjectKind::Texture2d
        };
        self.cl.object_info(ObjectInfo { kind, name: self.name().0.get() })
    }

    /// The target and level that are shared. Where the driver shares it, this is the driver's answer.
    pub fn texture_info(&self) -> Result<TextureInfo> {
        match self.cl.transfer {
            None => TextureInfo::query(self.cl.image.raw()),
            Some(_) => Ok(TextureInfo { target: self.gl.target(), level: 0 }),
        }
    }
}

impl SharedRenderbuffer {
    /// The renderbuffer's name in OpenGL. Do not delete it or give it new storage.
    pub fn name(&self) -> &glow::Renderbuffer {
        self.gl().name()
    }

    pub(crate) fn gl(&self) -> &gl::Renderbuffer {
        &self.gl
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.gl.size()
    }

    /// The format of its pixels.
    pub fn format(&self) -> Format {
        self.cl.format
    }

    /// Replaces every pixel, as [`SharedTexture::write`] does.
    pub fn write<T: Data>(&mut self, pixels: &[T]) -> Result<()> {
        let bytes = layout::encode(pixels, Rules::OpenCl);
        StagingTexture::new(self.cl.interop.gl(), &self.gl)?.write(&bytes)?;
        self.cl.write_second_copy(&bytes)
    }

    /// The pixels as OpenGL sees them, as [`SharedTexture::read`] gives them.
    pub fn read<T: Data>(&self) -> Result<Vec<T>> {
        let staging = StagingTexture::new(self.cl.interop.gl(), &self.gl)?;
        decode(&staging.fetch()?.read()?)
    }

    /// The OpenGL object behind it. Where the driver shares it, this is the driver's answer.
    pub fn object_info(&self) -> Result<ObjectInfo> {
        self.cl
            .object_info(ObjectInfo { kind: ObjectKind::Renderbuffer, name: self.name().0.get() })
    }
}

/// The OpenCL side of a texture or renderbuffer.
pub(super) struct ClImage {
    pub image: cl::Image,
    /// `None` where the image is the OpenGL object itself.
    transfer: Option<SharedBuffer<u8>>,
    interop: Interop,
    format: Format,
    access: Access,
}

impl ClImage {
    fn new(
        interop: &Interop,
        size: [u32; 3],
        format: Format,
        access: Access,
        share: impl FnOnce() -> Result<Option<cl::Image>>,
    ) -> Result<Self> {
        let shared = if interop.route() == Route::GlSharing { share()? } else { None };
        // A driver may choose another order of channels, which copies to and from buffers would show.
        let (image, transfer) = match shared.filter(|image| image.format() == cl_format(format)) {
            Some(image) => (image, None),
            None => {
                let bytes = interop.check_image_fits(&size, format)?;
                (
                    plain_image(interop.cl(), size, format)?,
                    Some(SharedBuffer::uninitialised(interop, bytes, access)?),
                )
            }
        };
        Ok(Self { image, transfer, interop: interop.clone(), format, access })
    }

    /// Brings up to date a plain image that no hand-over will.
    fn write_second_copy(&self, pixels: &[u8]) -> Result<()> {
        if self.transfer.is_none() || self.access.flows_to_cl() {
            return Ok(());
        }
        self.interop.cl().queue().write_image(&self.image, self.image.whole(), pixels)
    }

    fn object_info(&self, known: ObjectInfo) -> Result<ObjectInfo> {
        if self.transfer.is_none() { ObjectInfo::query(self.image.raw()) } else { Ok(known) }
    }

    /// The transfer buffer, if pixels travel in it to OpenCL.
    fn inbound(&self) -> Option<&SharedBuffer<u8>> {
        self.transfer.as_ref().filter(|_| self.access.flows_to_cl())
    }

    /// The transfer buffer, if pixels travel in it to OpenGL.
    fn outbound(&self) -> Option<&SharedBuffer<u8>> {
        self.transfer.as_ref().filter(|_| self.access.flows_to_gl())
    }

    fn driver_object(&self) -> Option<cl_mem> {
        self.transfer.as_ref().map_or(Some(self.image.raw()), Handover::driver_object)
    }

    fn enter_cl(&self) -> Result<()> {
        let Some(transfer) = self.inbound() else { return Ok(()) };
        transfer.enter_cl()?;
        self.interop
            .cl()
            .queue()
            .copy_buffer_to_image(&transfer.cl, 0, &self.image, self.image.whole())
            .map(drop)
    }

    fn leave_cl(&self) -> Result<()> {
        let Some(transfer) = self.outbound() else { return Ok(()) };
        self.interop.cl().queue().copy_image_to_buffer(
            &self.image,
            self.image.whole(),
            &transfer.cl,
            0,
        )?;
        transfer.leave_cl()
    }
}

impl Drop for ClImage {
    fn drop(&mut self) {
        // A driver may call into the current context as it releases the image.
        self.interop.gl().finish();
    }
}

fn cl_format(format: Format) -> cl::ImageFormat {
    match format {
        Format::Rgba8 => cl::ImageFormat::RGBA8,
        Format::Rgba16F => cl::ImageFormat::RGBA16F,
        Format::Rgba32F => cl::ImageFormat::RGBA32F,
        Format::Rgba32Ui => cl::ImageFormat::new(cl::ChannelOrder::Rgba, cl::ChannelType::U32),
        Format::R32F => cl::ImageFormat::new(cl::ChannelOrder::R, cl::ChannelType::F32),
    }
}

fn plain_image(context: &cl::Context, size: [u32; 3], format: Format) -> Result<cl::Image> {
    let format = cl_format(format);
    match size.map(|side| side as usize) {
        [width, height, 1] => cl::Image::new_2d(context, [width, height], format),
        size => cl::Image::new_3d(context, size, format),
    }
}

/// A texture beside a renderbuffer, and the framebuffers that copy between them.
struct StagingTexture {
    of_texture: gl::Framebuffer,
    of_renderbuffer: gl::Framebuffer,
    texture: gl::Texture,
}

impl StagingTexture {
    fn new(context: &gl::Context, renderbuffer: &gl::Renderbuffer) -> Result<Self> {
        let texture = gl::Texture::new_2d(context, renderbuffer.size(), renderbuffer.format())?;
        Ok(Self {
            of_texture: gl::Framebuffer::new(context, &[Attachment::Texture(&texture)])?,
            of_renderbuffer: gl::Framebuffer::new(
                context,
                &[Attachment::Renderbuffer(renderbuffer)],
            )?,
            texture,
        })
    }

    /// Copies the renderbuffer to the texture.
    fn fetch(&self) -> Result<&gl::Texture> {
        self.of_renderbuffer.copy_color_to(&self.of_texture)?;
        Ok(&self.texture)
    }

    /// Copies the texture to the renderbuffer.
    fn store(&self) -> Result<()> {
        self.of_texture.copy_color_to(&self.of_renderbuffer)
    }

    fn write(&self, pixels: &[u8]) -> Result<()> {
        self.texture.write(pixels)?;
        self.store()
    }
}

impl Handover for SharedTexture {
    fn interop(&self) -> &Interop {
        &self.cl.interop
    }

    fn driver_object(&self) -> Option<cl_mem> {
        self.cl.driver_object()
    }

    fn leave_gl(&self) -> Result<()> {
        self.cl.inbound().map_or(Ok(()), |transfer| self.gl.read_into(transfer.gl(), 0))
    }

    fn enter_cl(&self) -> Result<()> {
        self.cl.enter_cl()
    }

    fn leave_cl(&self) -> Result<()> {
        self.cl.leave_cl()
    }

    fn enter_gl(&self) -> Result<()> {
        self.cl.outbound().map_or(Ok(()), |transfer| self.gl.write_from(transfer.gl()))
    }
}

impl Handover for SharedRenderbuffer {
    fn interop(&self) -> &Interop {
        &self.cl.interop
    }

    fn driver_object(&self) -> Option<cl_mem> {
        self.cl.driver_object()
    }

    fn leave_gl(&self) -> Result<()> {
        let Some((transfer, staging)) = self.cl.inbound().zip(self.staging.as_ref()) else {
            return Ok(());
        };
        staging.fetch()?.read_into(transfer.gl(), 0)
    }

    fn enter_cl(&self) -> Result<()> {
        self.cl.enter_cl()
    }

    fn leave_cl(&self) -> Result<()> {
        self.cl.leave_cl()
    }

    fn enter_gl(&self) -> Result<()> {
        let Some((transfer, staging)) = self.cl.outbound().zip(self.staging.as_ref()) else {
            return Ok(());
        };
        staging.texture.write_from(transfer.gl())?;
        staging.store()
    }
}

impl fmt::Debug for SharedTexture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedTexture({:?}, {:?}, {:?})", self.size(), self.format(), self.cl.access)
    }
}

impl fmt::Debug for SharedRenderbuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "SharedRenderbuffer({:?}, {:?}, {:?})",
            self.size(),
            self.format(),
            self.cl.access
        )
    }
}
