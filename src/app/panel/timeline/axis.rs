//! Between seconds and places across the timeline, and the dragging of a time.

use egui::{CursorIcon, Id, Rangef, Rect, Response, Sense, Ui};

use crate::app::panel::fields::rounded;

#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// Where time 0 and the end are.
    pub span: Rangef,
    /// In seconds.
    pub length: f64,
    pub dt: f64,
}

impl Axis {
    /// A time far off the timeline, even an infinite one, is just beyond its end.
    pub fn x(&self, time: f64) -> f32 {
        self.span.min + (time / self.length).clamp(-0.1, 1.1) as f32 * self.span.span()
    }

    pub fn time(&self, x: f32) -> f64 {
        f64::from((x - self.span.min) / self.span.span()) * self.length
    }

    pub fn frame(&self, time: f64) -> u64 {
        (time / self.dt).round() as u64
    }

    /// The shortest round time that takes at least `points`.
    pub fn round_step(&self, points: f32) -> f64 {
        let least = self.length * f64::from(points / self.span.span());
        let decade = 10f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0]
            .into_iter()
            .map(|it| it * decade)
            .find(|step| *step >= least)
            .unwrap_or(10.0 * decade)
    }

    /// The nearest round time that the pointer can hit, from 0 on.
    pub fn snapped(&self, time: f64) -> f64 {
        let step = self.round_step(2.0);
        rounded((time / step).round().max(0.0) * step, 9)
    }

    /// Makes `rect` a handle for `time`. Returns its response, and the time that it was dragged to.
    pub fn handle(&self, ui: &Ui, rect: Rect, id: Id, time: f64) -> (Response, Option<f64>) {
        let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        if response.drag_started() {
            ui.data_mut(|data| data.insert_temp(id, time));
        }
        let has_moved = response.drag_started() || response.drag_delta().x != 0.0;
        let dragged = || {
            let (start, way) =
                (ui.data(|data| data.get_temp::<f64>(id))?, response.total_drag_delta()?);
            Some(start + f64::from(way.x / self.span.span()) * self.length)
        };
        let dragged = (has_moved && response.dragged_by(egui::PointerButton::Primary))
            .then(dragged)
            .flatten();
        (response, dragged)
    }
}
