//! A system's bar: when it emits, how long its particles linger, and its bursts.

use egui::{Align2, Color32, FontId, Rect, Shape, Stroke, Ui, pos2, vec2};

use super::axis::Axis;
use crate::app::panel::action::Action;
use crate::app::panel::document::Edit;
use crate::app::panel::fields::rounded;
use crate::app::panel::theme::{BRIGHT, DIM, WELL};
use crate::scene::Emit;

/// The width of the end of a bar that can be dragged.
const GRIP: f32 = 8.0;
/// Past so many, repeats would only fill the row.
const MOST_REPEATS: usize = 200;

pub(super) struct Bar<'a> {
    pub index: usize,
    pub emit: &'a Emit,
    /// Whether it has a rate, which may be an animated one.
    pub flows: bool,
    pub color: Color32,
}

impl Bar<'_> {
    pub fn show(&self, ui: &Ui, row: Rect, axis: &Axis, actions: &mut Vec<Action>) {
        let (emit, painter) = (self.emit, ui.painter_at(row));
        let band = row.shrink2(vec2(0.0, 4.0)).y_range();
        let between =
            |start: f64, end: f64| Rect::from_x_y_ranges(axis.x(start)..=axis.x(end), band);
        if let Some(from) = &emit.from {
            let on = serde_json::to_value(from.on).unwrap_or_default();
            let text = format!("from {}, on {}", from.system, on.as_str().unwrap_or(""));
            painter.rect_filled(between(0.0, f64::INFINITY), 3, self.color.gamma_multiply(0.1));
            let place = pos2(axis.span.min + 6.0, row.center().y);
            painter.text(place, Align2::LEFT_CENTER, text, FontId::proportional(11.0), DIM);
            if !self.flows && emit.burst == 0 && emit.bursts.is_empty() {
                return;
            }
        }
        let duration =
            if self.flows { emit.duration.or(emit.repeat).unwrap_or(f64::INFINITY) } else { 0.0 };
        let life = emit.lifetime.map_or(f64::INFINITY, |lifetime| lifetime.max.into());
        for (cycle, start) in repeats(emit.delay - emit.prewarm, emit.repeat, axis).enumerate() {
            let (end, strength) = (start + duration, if cycle == 0 { 0.75 } else { 0.4 });
            let mut births =
                Vec::from_iter((emit.burst > 0 || emit.file.is_some()).then_some(start));
            let cycle_end = start + emit.repeat.unwrap_or(f64::INFINITY);
            for burst in &emit.bursts {
                let times = repeats(start + burst.time, burst.every, axis)
                    .take_while(|time| *time < cycle_end);
                births.extend(times.take(burst.times.map_or(MOST_REPEATS, |times| times as usize)));
            }
            let last = births.iter().copied().fold(end, f64::max);
            painter.rect_filled(
                between(start, last + life).shrink2(vec2(0.0, 3.0)),
                2,
                self.color.gamma_multiply(0.2),
            );
            painter.rect_filled(between(start, end), 3, self.color.gamma_multiply(strength));
            painter.extend(
                births.iter().take(MOST_REPEATS).map(|&time| burst_mark(axis.x(time), row)),
            );
        }
        let start = emit.delay - emit.prewarm;
        let bar = between(start.max(0.0), (start + duration).clamp(0.0, axis.length));
        self.drag(ui, bar, duration, axis, actions);
        for (at, burst) in emit.bursts.iter().enumerate() {
            let key = format!("system.{}.emit.bursts.{at}", self.index);
            let rect = Rect::from_center_size(
                pos2(axis.x(start + burst.time), row.center().y),
                vec2(10.0, row.height()),
            );
            let (mark, dragged) = axis.handle(ui, rect, ui.scope_id().with(&key), burst.time);
            actions.extend(
                dragged.map(|time| Edit::new(&format!("{key}.time"), axis.snapped(time)).into()),
            );
            actions.extend(mark.clicked().then(|| Action::Select(key.clone())));
            mark.on_hover_text(format!("A burst of {} at {} s", burst.count, burst.time))
                .context_menu(|ui| {
                    actions.extend(
                        ui.button("Remove the burst").clicked().then(|| Edit::removal(&key).into()),
                    );
                });
        }
    }

    /// The bar moves the delay, and its end the duration.
    fn drag(&self, ui: &Ui, bar: Rect, duration: f64, axis: &Axis, actions: &mut Vec<Action>) {
        let (emit, key) = (self.emit, format!("system.{}.emit", self.index));
        let id = ui.scope_id().with(&key);
        let (body, dragged) = axis.handle(ui, bar.expand2(vec2(GRIP / 2.0, 0.0)), id, emit.delay);
        actions
            .extend((body.clicked() || body.drag_started()).then(|| Action::Select(key.clone())));
        actions.extend(
            dragged.map(|time| Edit::new(&format!("{key}.delay"), axis.snapped(time)).into()),
        );
        body.on_hover_text(format!("Starts after {} s. Drag to change that.", emit.delay));
        if !self.flows {
            return;
        }
        let grip = Rect::from_center_size(bar.right_center(), vec2(GRIP + 2.0, bar.height() + 4.0));
        let start = emit.delay - emit.prewarm;
        let (end, dragged) =
            axis.handle(ui, grip, id.with("end"), duration.min(axis.length - start));
        let color =
            if end.hovered() || end.dragged() { BRIGHT } else { BRIGHT.gamma_multiply(0.6) };
        ui.painter().rect_filled(
            Rect::from_center_size(bar.right_center() - vec2(1.5, 0.0), vec2(3.0, bar.height())),
            1,
            color,
        );
        if let Some(seconds) = dragged {
            let is_endless = start + seconds >= axis.length && emit.repeat.is_none();
            let seconds = axis
                .snapped(seconds)
                .max(rounded(axis.dt, 3))
                .min(emit.repeat.unwrap_or(f64::INFINITY));
            actions.push(
                Edit::new(&format!("{key}.duration"), (!is_endless).then_some(seconds)).into(),
            );
        }
        end.on_hover_text(match emit.duration {
            Some(seconds) => {
                format!("Emits for {seconds} s. Drag to the end to make that for ever.")
            }
            None => "Emits for ever. Drag to give it an end.".into(),
        });
    }
}

/// `first` and then each `period`, up to the timeline's end.
fn repeats(first: f64, period: Option<f64>, axis: &Axis) -> impl Iterator<Item = f64> {
    let later = move |time: &f64| Some(time + period?).filter(|time| *time <= axis.length);
    std::iter::successors(Some(first), later).take(MOST_REPEATS)
}

fn burst_mark(x: f32, row: Rect) -> Shape {
    let (top, bottom) = (row.top() + 3.0, row.bottom() - 4.0);
    let corners = vec![pos2(x - 4.5, top), pos2(x + 4.5, top), pos2(x, bottom)];
    Shape::convex_polygon(corners, BRIGHT, Stroke::new(1.0, WELL))
}
