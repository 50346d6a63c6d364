//! Frame times by phase, the live count, the device and the route.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Align, Align2, Color32, FontId, Label, Layout, Rect, RichText, Sense, Ui, vec2};

use super::theme::{ACCENT, BRIGHT, DIM, WELL};
use crate::Result;
use crate::app::session::Session;
use crate::interop::Interop;

const FRAMES: usize = 100;
const WIDTH: f32 = 200.0;
/// The figures are means over so many frames.
const RECENT: usize = 20;
const COUNT_EVERY: Duration = Duration::from_millis(250);
const PHASES: [(&str, Color32); 4] = [
    ("simulate", ACCENT),
    ("draw", Color32::from_rgb(94, 170, 255)),
    ("panel", Color32::from_rgb(178, 140, 255)),
    ("present", Color32::from_rgb(96, 95, 110)),
];

#[derive(Clone, Copy)]
pub(super) enum FramePhase {
    Simulate,
    Draw,
    Panel,
    Present,
}

#[derive(Default)]
pub(super) struct Stats {
    /// The milliseconds of each phase, oldest frame first.
    frames: VecDeque<[f32; 4]>,
    frame: [f32; 4],
    phase_start: Option<Instant>,
    /// Of each system.
    pub live: Vec<u64>,
    /// When they were counted, and at which revision and frame.
    counted: Option<(Instant, [u64; 2])>,
}

impl Stats {
    pub fn begin(&mut self) {
        (self.phase_start, self.frame) = (Some(Instant::now()), [0.0; 4]);
    }

    pub fn end(&mut self, phase: FramePhase) {
        let start = self.phase_start.replace(Instant::now());
        self.frame[phase as usize] +=
            start.map_or(0.0, |start| start.elapsed().as_secs_f32() * 1e3);
    }

    /// Adds the frame to the plot.
    pub fn keep(&mut self) {
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back(self.frame);
    }

    /// Counts the particles now and then, or at once where no frame may follow.
    pub fn count(&mut self, session: &Session, is_moving: bool) -> Result<()> {
        let state = [session.revision, session.world.frame()];
        let is_due = |(when, then): (Instant, _)| {
            then != state && (!is_moving || when.elapsed() >= COUNT_EVERY)
        };
        if self.counted.is_none_or(is_due) {
            let systems = session.world.simulation().systems();
            self.live = systems.map(|system| system.live_count()).collect::<Result<_>>()?;
            self.counted = Some((Instant::now(), state));
        }
        Ok(())
    }

    pub fn show(&self, ui: &mut Ui, interop: &Interop) {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.spacing_mut().interact_size.y = 12.0;
        let recent = || self.frames.iter().rev().take(RECENT);
        let mean = |phase: usize| {
            recent().map(|frame| frame[phase]).fold(0.0, |a, b| a + b)
                / recent().len().max(1) as f32
        };
        ui.horizontal(|ui| {
            let live = self.live.iter().sum();
            ui.colored_label(BRIGHT, format!("Particles: {}", with_commas(live)));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.colored_label(BRIGHT, format!("{:.1} ms", (0..4).map(mean).sum::<f32>()));
            });
        });
        self.plot(ui);
        let (legend, _) = ui.allocate_exact_size(vec2(WIDTH, 28.0), Sense::hover());
        for (phase, (name, color)) in PHASES.into_iter().enumerate() {
            let at = legend.min + vec2((phase % 2) as f32 * 106.0, 7.0 + (phase / 2) as f32 * 14.0);
            let text = |x, anchor, text: String| {
                ui.painter().text(at + vec2(x, 0.0), anchor, text, FontId::proportional(11.0), DIM);
            };
            ui.painter().circle_filled(at + vec2(3.0, 0.0), 3.0, color);
            text(10.0, Align2::LEFT_CENTER, name.into());
            text(94.0, Align2::RIGHT_CENTER, format!("{:.2}", mean(phase)));
        }
        let route = format!("{} route, {}", interop.route(), interop.gl().backend());
        for line in [&interop.cl().device().info().name, &route] {
            ui.add(Label::new(RichText::new(line).small()).truncate());
        }
    }

    fn plot(&self, ui: &mut Ui) {
        let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, 44.0), Sense::hover());
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 3, WELL);
        // One slow frame does not flatten the rest.
        let mut totals: Vec<f32> = self.frames.iter().map(|frame| frame.iter().sum()).collect();
        totals.sort_by(f32::total_cmp);
        let top = totals
            .get(totals.len() * 9 / 10)
            .map_or(1.0, |usual| (usual * 1.3).log2().ceil().exp2());
        let width = WIDTH / FRAMES as f32;
        let mut mesh = egui::Mesh::default();
        for (age, frame) in self.frames.iter().rev().enumerate() {
            let (right, mut bottom) = (rect.right() - age as f32 * width, rect.bottom());
            for (time, (_, color)) in frame.iter().zip(PHASES) {
                let above = bottom - time / top * rect.height();
                mesh.add_colored_rect(
                    Rect::from_x_y_ranges(right - width..=right, above..=bottom),
                    color,
                );
                bottom = above;
            }
        }
        painter.add(mesh);
        let corner = rect.min + vec2(3.0, 1.0);
        painter.text(
            corner,
            Align2::LEFT_TOP,
            format!("{top} ms"),
            FontId::proportional(10.0),
            DIM,
        );
    }
}

pub(super) fn with_commas(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}
