//! MP4 and WebM files, by piping raw frames to ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::TempPath;

use super::draft;
use super::pool::Pool;
use crate::platform::shutdown::{self, Cleanup};

/// Converts and labels the colours. Left to guess, players shift hues and crush dark glows.
const COLOR_FILTERS: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+bicubic,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const EXIT_POLL: Duration = Duration::from_millis(5);

#[derive(Clone, Copy)]
pub(super) enum Codec {
    /// In an MP4 file.
    H264,
    /// In a WebM file.
    Vp9,
}

pub(super) struct VideoSettings<'a> {
    pub ffmpeg: &'a Path,
    pub codec: Codec,
    pub size: [u32; 2],
    /// The seconds that a frame is shown for.
    pub frame_time: f64,
    pub transparent: bool,
}

/// The fields drop in this order: ffmpeg's end frees the writer, and then the draft can go.
pub(super) struct Video {
    encoder: Encoder,
    writer: Pool<io::Result<()>>,
    input: Arc<ChildStdin>,
    draft: TempPath,
    _cleanup: Cleanup,
}

impl Video {
    pub fn new(path: &Path, settings: &VideoSettings) -> io::Result<Self> {
        let (draft, _cleanup) = draft::beside(path)?;
        let draft = draft.into_temp_path();
        let log = tempfile::tempfile()?;
        let mut command = command(&draft, settings);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?);
        // Ctrl-C then reaches this program alone, which ends ffmpeg and removes the draft.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let _delay = shutdown::delay();
        let mut process = command.spawn().map_err(|cause| {
            io::Error::other(format!(
                "video needs ffmpeg, and `{}` does not start: {cause}. Install it (`apt install \
                 ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`), or write a .gif or \
                 numbered .png files, which need nothing",
                settings.ffmpeg.display()
            ))
        })?;
        let input = Arc::new(process.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let encoder = Encoder::new(process, log);
        Ok(Self { encoder, writer: Pool::new(1), input, draft, _cleanup })
    }

    pub fn add(&mut self, rgba: Vec<u8>) -> io::Result<()> {
        self.encoder.explain(self.writer.wait_oldest())?;
        let input = Arc::clone(&self.input);
        self.writer.start(move || (&*input).write_all(&rgba))
    }

    /// Gives the whole file the name `path`.
    pub fn finish(mut self, path: &Path) -> io::Result<()> {
        self.encoder.explain(self.writer.wait_oldest())?;
        drop(self.input);
        self.encoder.wait()?;
        Ok(self.draft.persist(path)?)
    }
}

fn command(draft: &Path, settings: &VideoSettings) -> Command {
    let [width, height] = settings.size;
    let mut command = Command::new(settings.ffmpeg);
    command.args("-nostdin -y -xerror -loglevel level+error -f rawvideo -pix_fmt rgba".split(' '));
    command.args(["-video_size", &format!("{width}x{height}")]);
    command.args([
        "-framerate",
        &format!("{:.6}", settings.frame_time.recip()),
        "-i",
        "pipe:0",
        "-vf",
    ]);
    // Colour is stored for squares of four pixels, so an odd side repeats its last pixel.
    let (right, bottom) = (width % 2, height % 2);
    command.arg(format!(
        "pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom}:mode=smear,\
         {COLOR_FILTERS}"
    ));
    command.args(["-pix_fmt", if settings.transparent { "yuva420p" } else { "yuv420p" }]);
    let codec = match settings.codec {
        Codec::H264 => "-c:v libx264 -crf 16 -movflags +faststart -f mp4",
        Codec::Vp9 => "-c:v libvpx-vp9 -crf 22 -b:v 0 -row-mt 1 -cpu-used 4 -f webm",
    };
    command.args(codec.split(' '));
    // With the protocol named, no folder's name can be taken for an option or an address.
    let mut output = OsString::from("file:");
    output.push(draft);
    command.arg(output);
    command
}

/// The ffmpeg process, which ends with this value.
struct Encoder {
    process: Arc<Mutex<Child>>,
    /// A file and not a pipe, which could fill and block it.
    log: File,
    /// Left running, ffmpeg would write the draft again.
    _cleanup: Cleanup,
}

impl Encoder {
    fn new(process: Child, log: File) -> Self {
        let process = Arc::new(Mutex::new(process));
        let running = Arc::clone(&process);
        Self { process, log, _cleanup: shutdown::on_exit(move || kill(&running)) }
    }

    /// Replaces the broken pipe of a failed write by what ffmpeg has to say.
    fn explain(&mut self, written: Option<io::Result<()>>) -> io::Result<()> {
        let Some(Err(cause)) = written else { return Ok(()) };
        self.wait()?;
        Err(io::Error::other(format!("ffmpeg stopped before the last frame: {cause}")))
    }

    fn wait(&mut self) -> io::Result<()> {
        // A blocking wait would hold the lock, and so keep the cleanup from ending the process.
        let status = loop {
            if let Some(status) = lock(&self.process).try_wait()? {
                break status;
            }
            std::thread::sleep(EXIT_POLL);
        };
        let mut log = Vec::new();
        self.log.rewind()?;
        (&self.log).take(4096).read_to_end(&mut log)?;
        let log = String::from_utf8_lossy(&log);
        // Some releases report a failure to close the file, and exit with 0 all the same.
        if status.success() && !log.contains("[error]") {
            return Ok(());
        }
        Err(io::Error::other(format!("ffmpeg failed ({status})\n{log}").trim_end()))
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        kill(&self.process);
    }
}

fn lock(process: &Mutex<Child>) -> MutexGuard<'_, Child> {
    process.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kill(process: &Mutex<Child>) {
    let mut process = lock(process);
    // Both are harmless where the process has already ended.
    let _ = process.kill();
    let _ = process.wait();
}
