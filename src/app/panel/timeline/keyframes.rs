//! The row of an animated key.

use egui::{Align2, FontId, Rect, Sense, Ui, pos2, vec2};
use serde_json::json;

use super::axis::Axis;
use crate::app::panel::action::Action;
use crate::app::panel::document::Edit;
use crate::app::panel::posed::{Posed, written_time};
use crate::app::panel::theme::{self, ACCENT, BRIGHT, DIM, WELL};
use crate::app::panel::{menus, schema};
use crate::scene::{Animate, Wrap};

pub(super) struct KeyframeRow<'a> {
    /// Its index among the scene's `animate` tables.
    pub track: usize,
    pub animate: &'a Animate,
    pub posed: &'a Posed,
}

impl KeyframeRow<'_> {
    pub fn show_header(&self, ui: &Ui, rect: Rect, actions: &mut Vec<Action>) {
        let (key, table) = (&self.posed.animated[self.track], format!("animate.{}", self.track));
        let skipped = if key.starts_with("system.") { 2 } else { 0 };
        let label = Vec::from_iter(key.split('.').skip(skipped)).join(" ").replace('_', " ");
        let header = ui.interact(rect, ui.scope_id().with(&table), Sense::CLICK);
        let color = if header.hovered() { BRIGHT } else { DIM };
        let place = rect.left_center() + vec2(if skipped > 0 { 26.0 } else { 8.0 }, 0.0);
        ui.painter_at(rect).text(
            place,
            Align2::LEFT_CENTER,
            label,
            FontId::proportional(11.5),
            color,
        );
        let owner = key.rsplit_once('.').map_or("", |(owner, _)| owner);
        actions.extend(header.clicked().then(|| Action::Select(owner.into())));
        header.on_hover_text("Right-click for easing and looping").context_menu(|ui| {
            for (label, name, words) in
                [("Easing", "easing", "Easing"), ("After the last keyframe", "wrap", "Wrap")]
            {
                actions.extend(
                    choose(ui, label, words)
                        .map(|word| Edit::new(&format!("{table}.{name}"), word).into()),
                );
            }
            actions.extend(
                ui.button("Remove all keyframes").clicked().then(|| Edit::removal(&table).into()),
            );
        });
    }

    /// Returns the time of a keyframe that was clicked.
    pub fn show(&self, ui: &Ui, row: Rect, axis: &Axis, actions: &mut Vec<Action>) -> Option<f64> {
        let (keyframes, painter, y) = (&self.animate.keys, ui.painter_at(row), row.center().y);
        let (first, last) = (keyframes.first()?.time, keyframes.last()?.time);
        painter.hline(axis.x(first)..=axis.x(last), y, (2.0, ACCENT.gamma_multiply(0.5)));
        if self.animate.wrap != Wrap::Hold {
            let rest = [pos2(axis.x(last), y), pos2(row.right(), y)];
            painter.extend(egui::Shape::dashed_line(
                &rest,
                (1.0, ACCENT.gamma_multiply(0.5)),
                4.0,
                4.0,
            ));
        }
        let mut clicked = None;
        for (index, keyframe) in
            keyframes.iter().enumerate().take_while(|(_, it)| it.time <= axis.length)
        {
            let (key, middle) =
                (format!("animate.{}.keys.{index}", self.track), pos2(axis.x(keyframe.time), y));
            let rect = Rect::from_center_size(middle, vec2(12.0, row.height()));
            let (mark, dragged) = axis.handle(ui, rect, ui.scope_id().with(&key), keyframe.time);
            let fill = if mark.hovered() || mark.dragged() { BRIGHT } else { ACCENT };
            painter.add(theme::diamond(middle, 5.5, fill, WELL));
            if let Some(time) = dragged {
                // It stays on a frame, and between its neighbours.
                let earliest = index.checked_sub(1).map_or(0.0, |index| keyframes[index].time);
                let latest = keyframes.get(index + 1).map_or(f64::INFINITY, |next| next.time);
                let time = written_time(axis.frame(axis.snapped(time)) as f64 * axis.dt);
                actions.push(Edit::new(&format!("{key}.0"), time.clamp(earliest, latest)).into());
            }
            clicked = clicked.or(mark.clicked().then_some(keyframe.time));
            let spelled = json!(keyframe);
            mark.on_hover_text(format!("{} at {:.2} s", spelled[1], keyframe.time)).context_menu(
                |ui| {
                    let easing = choose(ui, "Easing to the next", "Easing");
                    actions.extend(easing.map(|word| Edit::new(&format!("{key}.2"), word).into()));
                    if ui.button("Remove the keyframe").clicked() {
                        actions.push(Action::RemoveKeyframe { track: self.track, index });
                    }
                },
            );
        }
        clicked
    }
}

/// A submenu of the words of one of the schema's definitions.
fn choose(ui: &mut Ui, label: &str, definition: &str) -> Option<serde_json::Value> {
    let words = &schema::root()["definitions"][definition];
    ui.menu_button(label, |ui| menus::scrolled(ui, |ui| schema::choose(ui, words))).inner.flatten()
}
