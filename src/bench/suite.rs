//! All the measurements of points and sprites in one run, beside the device's ceilings and the baselines.

use std::fmt;

use serde::Serialize;

use super::ceilings::Ceilings;
use super::checks::samples;
use super::galaxy::{FULL_COUNT, Galaxy};
use super::rasterizers::{SpriteRow, sprite_rows};
use super::{InstancesReport, Options, SortReport, compute_shader, instances, sort};
use crate::interop::{Interop, Route};
use crate::platform::Headless;
use crate::{Error, Place, Result};

const COUNTS: [u64; 7] = [1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26, 1 << 28, 1_000_000_000];
/// Where the baselines are taken on a device that stops short of the full scene. It is always run.
const SMALL_COUNT: u64 = 1 << 20;
const INSTANCES: u64 = 2000;
/// No count is tried whose particles would take longer than this in a frame.
const LONGEST_MS: f64 = 150.0;
const LATER: u32 = 10;
/// A point's position and velocity, which a step reads and writes.
const POINT_BYTES: u64 = 24;

/// What [`suite`] measured. Times are medians of wall time, in milliseconds.
#[derive(Clone, Debug, Serialize)]
pub struct SuiteReport {
    route: String,
    device: String,
    renderer: String,
    size: [u32; 2],
    ceilings: Ceilings,
    points: Vec<Row>,
    /// For the last of those counts.
    compact: CompactFrames,
    /// The count that the rest is for.
    particles: u64,
    frame_ms: f64,
    zoomed_out_frame_ms: f64,
    baselines: Option<Baselines>,
    sprites: Vec<SpriteRow>,
    sort: SortReport,
    instances: InstancesReport,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Row {
    particles: u64,
    frame_ms: f64,
    advance_ms: f64,
    /// Of the ceiling for copies.
    advance_share: f64,
    splat_ms: f64,
    /// Of the ceiling for atomic adds.
    splat_share: f64,
    /// With the hand-over.
    develop_ms: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct CompactFrames {
    particles: u64,
    frame_ms: f64,
    /// With `reorder`: at the start, and [`LATER`] times the timed frames on, since order decays.
    reordered_frame_ms: [f64; 2],
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Baselines {
    classic_frame_ms: f64,
    copy_route_frame_ms: f64,
    /// To compare with `advance_ms`. `None` with no compute shaders.
    compute_shader_step_ms: Option<f64>,
}

/// Runs the galaxy at rising counts, for as long as the device keeps up, and then the
/// baselines, sprites, the sort and instances. `scale`, of at most 1, multiplies every count.
///
/// It fails if any result is wrong.
pub fn suite(scale: f64, options: &Options) -> Result<SuiteReport> {
    if !(1e-3..=1.0).contains(&scale) {
        let message = format!("the suite takes 0.001 to 1, not {scale}; it finds its own limit");
        return Err(Error::input(Place::named("--scale"), message));
    }
    let scaled = |count: u64| (count as f64 * scale).round() as u64;
    let gpu = Headless::new(&options.interop)?;
    let interop = gpu.interop();
    log::info!("{interop}");

    let mut points = climb(interop, &COUNTS.map(scaled), scaled(SMALL_COUNT), options)?;
    let is_compared = |row: &&Row| [SMALL_COUNT, FULL_COUNT].map(scaled).contains(&row.particles);
    let too_small = || Error::unavailable("the device is too small for the suite; pass --scale");
    let Row { particles, frame_ms, .. } =
        *points.iter().rfind(is_compared).ok_or_else(too_small)?;
    let ceilings = Ceilings::measure(interop, particles, options)?;
    for row in &mut points {
        let millions = row.particles as f64 / 1e6;
        row.advance_share =
            millions * (2 * POINT_BYTES) as f64 / row.advance_ms / ceilings.copy_gb_per_s;
        row.splat_share = millions / row.splat_ms / ceilings.adds_g_per_s;
    }
    Ok(SuiteReport {
        route: interop.route().to_string(),
        device: interop.cl().device().info().name.clone(),
        renderer: interop.gl().renderer().into(),
        size: options.size,
        ceilings,
        compact: compact_frames(
            interop,
            points.last().map_or(particles, |row| row.particles),
            options,
        )?,
        points,
        particles,
        frame_ms,
        zoomed_out_frame_ms: Galaxy::new(interop, particles, options)?.crowded_frame_ms()?,
        baselines: options.baselines.then(|| baselines(interop, particles, options)).transpose()?,
        sprites: sprite_rows(interop, scale, options)?,
        sort: sort(&options.interop, particles as u32)?,
        instances: instances(
            scaled(INSTANCES) as u32,
            &Options { frames: options.side_frames(), ..options.clone() },
        )?,
    })
}

/// The rows up to `least`, and on until the device is too slow or too small. They have no shares yet.
fn climb(interop: &Interop, counts: &[u64], least: u64, options: &Options) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    let memory = interop.cl().device().info().global_memory;
    for &particles in counts {
        let expected_ms = rows.last().map_or(0.0, |last| {
            (last.advance_ms + last.splat_ms) * particles as f64 / last.particles as f64
        });
        if particles > least && (expected_ms > LONGEST_MS || particles * POINT_BYTES > memory / 2) {
            break;
        }
        log::info!("timing {particles} points");
        let mut galaxy = match Galaxy::new(interop, particles, options) {
            Err(Error::TooLarge { .. }) => break,
            galaxy => galaxy?,
        };
        let frame_ms = galaxy.frame_ms(options.frames)?;
        let [advance_ms, splat_ms, develop_ms] = galaxy.stages_ms()?;
        let (advance_share, splat_share) = (0.0, 0.0);
        rows.push(Row {
            particles,
            frame_ms,
            advance_ms,
            advance_share,
            splat_ms,
            splat_share,
            develop_ms,
        });
    }
    Ok(rows)
}

fn compact_frames(interop: &Interop, particles: u64, options: &Options) -> Result<CompactFrames> {
    log::info!("timing {particles} compact points");
    let frame_ms = Galaxy::compact(interop, particles, false, options)?.frame_ms(options.frames)?;
    let mut galaxy = Galaxy::compact(interop, particles, true, options)?;
    let at_start = galaxy.frame_ms(options.frames)?;
    galaxy.world.step_to(galaxy.world.frame().max((LATER * options.frames).into()))?;
    let reordered_frame_ms = [at_start, galaxy.frame_ms(options.frames)?];
    Ok(CompactFrames { particles, frame_ms, reordered_frame_ms })
}

fn baselines(interop: &Interop, particles: u64, options: &Options) -> Result<Baselines> {
    log::info!("timing the baselines");
    let (galaxy, runs) = (Galaxy::new(interop, particles, options)?, options.side_frames());
    let sample = (&samples(&galaxy.world)?[0], galaxy.world.scene().dt);
    let compute_shader_step_ms =
        compute_shader::step_ms(interop, sample, particles as usize, runs)?;
    let classic_frame_ms = galaxy.classic_frame_ms()?;
    let copying = Interop::new(interop.gl(), &options.interop.clone().with_route(Route::Copy))?;
    let copy_route_frame_ms = Galaxy::new(&copying, particles, options)?.frame_ms(runs)?;
    Ok(Baselines { classic_frame_ms, copy_route_frame_ms, compute_shader_step_ms })
}

impl fmt::Display for SuiteReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([width, height], Ceilings { copy_gb_per_s, adds_g_per_s, handover_ms }) =
            (self.size, self.ceilings);
        writeln!(
            f,
            "{} and {}, by {}, at {width}x{height}",
            self.device, self.renderer, self.route
        )?;
        writeln!(
            f,
            "ceilings: copies of {copy_gb_per_s:.1} GB/s, {adds_g_per_s:.2} G atomic adds/s, a hand-over of {handover_ms:.3} ms"
        )?;
        writeln!(
            f,
            "\n    points   frame ms  a second   advance ms  of copy   splat ms  of adds      post ms"
        )?;
        for row in &self.points {
            let Row { particles, frame_ms, advance_ms, splat_ms, develop_ms, .. } = row;
            let (rate, [copy, adds]) =
                (1e3 / frame_ms, [row.advance_share, row.splat_share].map(|share| 100.0 * share));
            writeln!(
                f,
                "{particles:10} {frame_ms:10.3} {rate:9.1} {advance_ms:12.3} {copy:7.0}% {splat_ms:10.3} {adds:7.0}% {develop_ms:12.3}"
            )?;
        }
        let CompactFrames { particles, frame_ms, reordered_frame_ms: [first, later] } =
            self.compact;
        writeln!(
            f,
            "\n{particles} compact points: {frame_ms:.3} ms; reordered {first:.3} ms, and later {later:.3} ms"
        )?;
        writeln!(f, "\nwith {} points:", self.particles)?;
        let mut line = |name: &str, ms: f64, (own_ms, own): (f64, &str)| {
            writeln!(f, "  {name:34} {ms:9.3} ms, {:5.2} times the {own}", ms / own_ms)
        };
        let frame = (self.frame_ms, "frame");
        line("zoomed out to 16x16 pixels", self.zoomed_out_frame_ms, frame)?;
        if let Some(baselines) = self.baselines {
            line("the classic frame, as GL_POINTS", baselines.classic_frame_ms, frame)?;
            line("the frame by the copy route", baselines.copy_route_frame_ms, frame)?;
            let row = self.points.iter().find(|row| row.particles == self.particles);
            if let Some((ms, row)) = baselines.compute_shader_step_ms.zip(row) {
                line("a step by a GL compute shader", ms, (row.advance_ms, "advance"))?;
            }
        }
        writeln!(
            f,
            "\n   sprites  particles   tiles: frame ms   draw ms   gl: frame ms   draw ms   difference"
        )?;
        for SpriteRow { scene, particles, tiles, gl, difference } in &self.sprites {
            writeln!(
                f,
                "{scene:>10} {particles:10} {:17.3} {:9.3} {:14.3} {:9.3} {difference:12.2}",
                tiles.frame_ms, tiles.draw_ms, gl.frame_ms, gl.draw_ms
            )?;
        }
        let InstancesReport { instances, cpu_ms, wait_ms, .. } = self.instances;
        writeln!(f, "\nsorting {} pairs: {:.3} ms", self.sort.pairs, self.sort.sort_ms)?;
        writeln!(
            f,
            "{instances} moving instances: {cpu_ms:.3} ms of CPU besides the hand-over and {wait_ms:.3} ms of waiting"
        )?;
        write!(f, "every result passed its check")
    }
}
