//! Looping GIF files, written as the frames come.

use std::io::{self, BufWriter};
use std::path::Path;

use tempfile::NamedTempFile;

use super::pool::Pool;
use super::{draft, palette};
use crate::platform::shutdown::Cleanup;

/// Browsers slow any shorter delay, in hundredths of a second, to a tenth of a second.
const LEAST_DELAY: f64 = 2.0;

pub(super) struct AnimationWriter {
    pool: Pool<gif::Frame<'static>>,
    encoder: gif::Encoder<BufWriter<NamedTempFile>>,
    size: [u16; 2],
    /// The hundredths of a second that a frame is shown for.
    delay: f64,
    added: u64,
    _cleanup: Cleanup,
}

impl AnimationWriter {
    /// Of how many frames one is kept, so that the animation plays at its true speed.
    pub fn stride(frame_time: f64) -> u64 {
        (LEAST_DELAY / 100.0 / frame_time - 1e-6).ceil().max(1.0) as u64
    }

    pub fn new(path: &Path, size: [u32; 2], frame_time: f64) -> io::Result<Self> {
        let pool = Pool::for_frames(super::picture::pixel_count(size) * 4);
        let size = size.map(|side| side as u16);
        let (draft, _cleanup) = draft::beside(path)?;
        let draft = BufWriter::new(draft);
        let mut encoder = gif::Encoder::new(draft, size[0], size[1], &[]).map_err(cause)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(cause)?;
        Ok(Self { pool, encoder, size, delay: frame_time * 100.0, added: 0, _cleanup })
    }

    pub fn add(&mut self, rgba: Vec<u8>) -> io::Result<()> {
        while let Some(frame) = self.pool.pop_due() {
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(cause)?;
        }
        // Rounding the times, and not the delays, keeps errors from adding up.
        let time = |frame: u64| (frame as f64 * self.delay).round();
        let delay = (time(self.added + 1) - time(self.added)).max(LEAST_DELAY) as u16;
        self.added += 1;
        let [width, height] = self.size;
        self.pool.start(move || {
            let (palette, indices) = palette::quantize(rgba.as_chunks().0, width.into());
            let mut frame = gif::Frame::from_palette_pixels(width, height, indices, palette, None);
            frame.delay = delay;
            frame.make_lzw_pre_encoded();
            frame
        })
    }

    /// Gives the whole file the name `path`.
    pub fn finish(mut self, path: &Path) -> io::Result<()> {
        while let Some(frame) = self.pool.wait_oldest() {
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(cause)?;
        }
        self.encoder.into_inner().map_err(cause)?.into_inner()?.persist(path)?;
        Ok(())
    }
}

fn cause(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(cause) => cause,
        other => io::Error::other(other),
    }
}
