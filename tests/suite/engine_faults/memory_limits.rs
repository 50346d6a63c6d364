//! Allocations past what the process may have are refused, and never abort it.

use std::process::Command;

use emberglow::Error;
use emberglow::cl::{Buffer, Image, ImageFormat};
use emberglow::gl::Format;
use emberglow::interop::{Access, Route};

use super::{open, without_display};
use crate::engine::SceneFile;
use crate::program;
use crate::strict_layer::{self, in_child};

const MIB: usize = 1 << 20;

/// Lets this process map only `bytes` more, as `ulimit -v` would.
fn leave_only(bytes: usize) {
    let limit = super::status_bytes("VmSize:") + bytes as u64;
    let words = [format!("--pid={}", std::process::id()), format!("--as={limit}:")];
    program::expect(0, Command::new("prlimit").args(words));
}

#[test]
fn every_kind_of_object_and_read_is_refused_past_the_limit() {
    for route in [Route::HostPointer, Route::Copy] {
        let start =
            |command: &mut Command| strict_layer::run(without_display(command), &[]).clean();
        in_child(route.name(), start, || {
            let interop = open(route);
            let (context, access) = (interop.cl(), Access::ReadWrite);
            let plain = Buffer::<u8>::new(context, 64 * MIB).unwrap();
            let image = Image::new_2d(context, [4096; 2], ImageFormat::RGBA8).unwrap();
            let shared = interop.buffer::<u8>(64 * MIB, access).unwrap();
            context.queue().finish().unwrap();
            leave_only(160 * MIB);
            let outcomes = [
                Buffer::<u8>::new(context, 256 * MIB).map(drop),
                Image::new_3d(context, [512, 512, 256], ImageFormat::RGBA8).map(drop),
                interop.buffer::<u8>(256 * MIB, access).map(drop),
                interop.texture_2d([8192; 2], Format::Rgba8, access).map(drop),
                interop.renderbuffer([8192; 2], Format::Rgba8, access).map(drop),
                context.queue().read(&plain, ..).map(drop),
                context.queue().read_later(&plain, ..).map(drop),
                context.queue().read_image::<u8>(&image, image.whole()).map(drop),
                shared.read(..).map(drop),
            ];
            for (index, outcome) in outcomes.into_iter().enumerate() {
                // What is left is the limit, less the 128 MiB that are kept for compilers.
                let is_refusal = matches!(&outcome, Err(Error::TooLarge { available, .. })
                    if (24 << 20..=40 << 20).contains(available));
                assert!(is_refusal, "{index}: {outcome:?}");
            }
            let small = Buffer::<u8>::new(context, 2 * MIB).unwrap();
            assert_eq!(context.queue().read(&small, ..1).unwrap(), [0]);
        });
    }
}

#[test]
fn a_large_smoke_grid_is_refused_under_ulimit() {
    let scene = SceneFile::new(
        "camera.position = [0, 0, 5]\n[[system]]\nemit.burst = 3
        interaction = { type = 'smoke', resolution = 400 }",
    );
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -v 2200000; exec "$@""#, "-"]).arg(program::path());
    command.args("render scene.toml --size 8x8 -o a.png".split(' ')).current_dir(scene.beside(""));
    // Each thread takes address space, so the limit would mean less on more cores.
    command.envs([("POCL_MAX_PTHREAD_COUNT", "2"), ("LP_NUM_THREADS", "2")]);
    let report = strict_layer::run(without_display(&mut command), &[]);
    assert_eq!(report.output.status.code(), Some(2), "{}", report.printed());
    assert!(report.printed().contains("ulimit -v"), "{}", report.printed());
}
