//! The round trip that a route has to pass. Drivers offer sharing that reads zeros or old data.

use super::{Access, Interop};
use crate::gl::Format;
use crate::{Error, Result, cl};

const SIZE: [u32; 2] = [16, 8];
const FORMAT: Format = Format::Rgba32F;
/// The bytes in the texture, and in the buffer too.
pub(super) const BYTES: usize = 16 * 8 * 16;

/// Bytes that no other `seed` gives, and that are ordinary numbers when read as floats.
pub(super) fn pattern(seed: usize) -> Vec<u8> {
    let floats = BYTES / size_of::<f32>();
    (0..floats).flat_map(|index| ((seed * floats + index) as f32 + 0.5).to_ne_bytes()).collect()
}

/// Sends a buffer and a texture each way, twice. OpenCL's side is reached by copies on the device,
/// which see what a kernel would and need no compiler.
pub(super) fn verify(interop: &Interop) -> Result<()> {
    let context = interop.cl();
    let mut buffer = interop.buffer::<u8>(BYTES, Access::ReadWrite)?;
    let mut texture = interop.texture_2d(SIZE, FORMAT, Access::ReadWrite)?;
    let scratch = cl::Buffer::<u8>::new(context, BYTES)?;
    for round in 0..2 {
        let [buffer_in, texture_in, buffer_out, texture_out] =
            [0, 1, 2, 3].map(|part| pattern(4 * round + part));
        buffer.write(0, &buffer_in)?;
        texture.write(&texture_in)?;
        interop.acquire((&mut buffer, &mut texture), |queue, (buffer, image)| {
            queue.copy(buffer, 0..BYTES, &scratch, 0)?;
            compare("a buffer", "OpenCL", &queue.read(&scratch, 0..BYTES)?, &buffer_in)?;
            queue.copy_image_to_buffer(image, image.whole(), &scratch, 0)?;
            compare("a texture", "OpenCL", &queue.read(&scratch, 0..BYTES)?, &texture_in)?;

            queue.write(&scratch, 0, &buffer_out)?;
            queue.copy(&scratch, 0..BYTES, buffer, 0)?;
            queue.write(&scratch, 0, &texture_out)?;
            queue.copy_buffer_to_image(&scratch, 0, image, image.whole()).map(drop)
        })?;
        compare("a buffer", "OpenGL", &buffer.read(0..BYTES)?, &buffer_out)?;
        compare("a texture", "OpenGL", &texture.read()?, &texture_out)?;
    }
    Ok(())
}

fn compare(object: &str, reader: &str, read: &[u8], written: &[u8]) -> Result<()> {
    if read == written {
        return Ok(());
    }
    let found = if read.iter().all(|&byte| byte == 0) { "zeros" } else { "stale or wrong data" };
    Err(Error::unavailable(format!("in the round trip of {object}, {reader} read {found}")))
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::interop::routes::{self, BufferPair, Mechanism, SyncMethod};
    use crate::interop::{Inner, Options, Route};
    use crate::platform::Headless;

    /// Claims that the driver shares two separate allocations.
    struct Unconnected(Box<dyn Mechanism>);

    impl Mechanism for Unconnected {
        fn create_buffer(
            &self,
            interop: &Interop,
            size: usize,
            access: Access,
        ) -> Result<BufferPair> {
            Ok(BufferPair {
                sync: SyncMethod::Driver,
                ..self.0.create_buffer(interop, size, access)?
            })
        }
    }

    #[test]
    fn sharing_that_shares_nothing_fails_the_round_trip() {
        let headless = Headless::new(&Options::default()).unwrap();
        let (gl, route) = (headless.interop().gl().clone(), Route::Copy);
        let (cl, copying) = routes::open(route, &gl, headless.interop().cl().device()).unwrap();
        let broken = Interop(Rc::new(Inner {
            rasterizer: Default::default(),
            caches: Default::default(),
            handover_time: Default::default(),
            cl,
            mechanism: Box::new(Unconnected(copying)),
            route,
            gl,
        }));
        let message = verify(&broken).unwrap_err().to_string();
        assert!(message.starts_with("in the round trip of a buffer, OpenCL read"), "{message}");
    }
}
