//! Editors for curves and gradients. A drag moves a key, a click adds one, a right click removes one.

use egui::{Pos2, Rect, Sense, Stroke, Ui, vec2};
use serde_json::{Value, json};

use super::fields::{self, Bounds, rounded};
use super::theme::{self, ACCENT, BRIGHT, DIM, WELL};
use crate::scene::{Color, Curve, Gradient, MAX_KEYS};

const HINT: &str = "Drag a key. Click to add one, and right-click to remove one.";

/// Returns the curve as a file spells it, if it changed.
pub(super) fn curve(ui: &mut Ui, Curve(mut keys): Curve, bounds: Bounds) -> Option<Value> {
    let (_, outer) = ui.allocate_space(vec2(ui.available_width(), 56.0));
    let rect = outer.shrink(6.0);
    // The range is kept during a drag, or it would move under the pointer.
    let values = || keys.iter().map(|key| key.1);
    let fitted = [values().fold(0.0, f32::min) * 1.25, values().fold(1.0, f32::max) * 1.25];
    let fitted = [fitted[0].max(bounds.least as f32), fitted[1].min(bounds.most as f32)];
    let (id, is_dragging) = (ui.scope_id().with("range"), ui.ctx().dragged_id().is_some());
    let [low, high] = ui.data(|data| data.get_temp(id)).filter(|_| is_dragging).unwrap_or(fitted);
    ui.data_mut(|data| data.insert_temp(id, [low, high]));

    let height = |value: &f32| rect.bottom() - (value - low) / (high - low) * rect.height();
    let value_at = |y: f32| {
        let share = ((rect.bottom() - y) / rect.height()).clamp(0.0, 1.0);
        bounds.fit(rounded((low + share * (high - low)).into(), 2)) as f32
    };
    let key_edit = edit_keys(ui, rect, &mut keys, height, |_, pointer| value_at(pointer.y));

    let point = |(at, value): &(f32, f32)| Pos2::new(rect.lerp_inside([*at, 0.0]).x, height(value));
    let (first, last) = (keys.first()?.1, keys.last()?.1);
    let line = [(0.0, first)].iter().chain(&keys).chain(&[(1.0, last)]).map(point).collect();
    let painter = ui.painter();
    painter.rect_filled(outer, 4, WELL);
    let (corner, font) = (outer.min + vec2(4.0, 1.0), egui::FontId::proportional(10.0));
    painter.text(corner, egui::Align2::LEFT_TOP, rounded(high.into(), 2), font, DIM);
    painter.line(line, Stroke::new(1.5, ACCENT));
    for key in &keys {
        painter.circle_filled(point(key), 3.5, BRIGHT);
    }
    key_edit.has_changed.then(|| spelled(&keys, |value| json!(value)))
}

/// Returns the gradient as a file spells it, if it changed.
pub(super) fn gradient(ui: &mut Ui, Gradient(mut keys): Gradient) -> Option<Value> {
    let lay_out = |ui: &mut Ui| {
        let (_, outer) = ui.allocate_space(vec2(ui.available_width(), 20.0));
        let (rect, before) = (outer.shrink2(vec2(6.0, 2.0)), keys.clone());
        let key_edit = edit_keys(
            ui,
            rect,
            &mut keys,
            |_| rect.center().y,
            |moved, pointer| {
                moved.unwrap_or_else(|| color_at(&before, (pointer.x - rect.left()) / rect.width()))
            },
        );
        let id = ui.scope_id().with("chosen");
        let chosen =
            key_edit.key.or(ui.data(|data| data.get_temp(id))).unwrap_or(0).min(keys.len() - 1);
        ui.data_mut(|data| data.insert_temp(id, chosen));

        let places = (0..=48).map(|index| index as f32 / 48.0);
        theme::ramp(ui, rect, places.map(|at| (at, theme::shown(color_at(&keys, at).0))));
        for (index, (at, color)) in keys.iter().enumerate() {
            let handle = Rect::from_center_size(rect.lerp_inside([*at, 0.5]), vec2(7.0, 18.0));
            let edge =
                Stroke::new(1.5, if index == chosen { BRIGHT } else { DIM.gamma_multiply(0.6) });
            ui.painter().rect(handle, 2, theme::shown(color.0), edge, egui::StrokeKind::Outside);
        }
        key_edit.has_changed | ui.horizontal(|ui| fields::color(ui, &mut keys[chosen].1)).inner
    };
    ui.vertical(lay_out).inner.then(|| spelled(&keys, fields::spelled))
}

#[derive(Default)]
struct KeyEdit {
    key: Option<usize>,
    has_changed: bool,
}

/// `value_at` gives the value for a place of the pointer, from that of the key if one is moved.
fn edit_keys<T: Copy>(
    ui: &Ui,
    rect: Rect,
    keys: &mut Vec<(f32, T)>,
    height: impl Fn(&T) -> f32,
    value_at: impl Fn(Option<T>, Pos2) -> T,
) -> KeyEdit {
    let place = |pointer: Pos2| {
        ((pointer.x - rect.left()) / rect.width() * 100.0).round().clamp(0.0, 100.0) / 100.0
    };
    let ground = ui.interact(rect, ui.scope_id().with("ground"), Sense::CLICK).on_hover_text(HINT);
    let (mut key_edit, mut removed) = (KeyEdit::default(), None);
    for index in 0..keys.len() {
        let (at, value) = keys[index];
        let middle = Pos2::new(rect.lerp_inside([at, 0.0]).x, height(&value));
        let handle = Rect::from_center_size(middle, vec2(12.0, 16.0));
        let handle = ui.interact(handle, ui.scope_id().with(index), Sense::CLICK | Sense::DRAG);
        if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.dragged()) {
            let earlier = index.checked_sub(1).map_or(0.0, |index| keys[index].0);
            let later = keys.get(index + 1).map_or(1.0, |key| key.0);
            keys[index] = (place(pointer).clamp(earlier, later), value_at(Some(value), pointer));
            key_edit =
                KeyEdit { key: Some(index), has_changed: handle.drag_delta() != vec2(0.0, 0.0) };
        } else if handle.secondary_clicked() && keys.len() > 1 {
            removed = Some(index);
        } else if handle.clicked() {
            key_edit.key = Some(index);
        }
    }
    if let Some(index) = removed {
        keys.remove(index);
        key_edit.has_changed = true;
    } else if let Some(pointer) =
        ground.interact_pointer_pos().filter(|_| ground.clicked() && keys.len() < MAX_KEYS)
    {
        let index = keys.partition_point(|key| key.0 <= place(pointer));
        keys.insert(index, (place(pointer), value_at(None, pointer)));
        key_edit = KeyEdit { key: Some(index), has_changed: true };
    }
    key_edit
}

fn color_at(keys: &[(f32, Color)], at: f32) -> Color {
    let next = keys.partition_point(|key| key.0 <= at);
    let ((start, from), (end, to)) = (keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]);
    let share = if end > start { (at - start) / (end - start) } else { 0.0 };
    Color(glam::Vec4::from(from.0).lerp(to.0.into(), share).into())
}

fn spelled<T: Copy>(keys: &[(f32, T)], spell: impl Fn(T) -> Value) -> Value {
    match keys {
        [(_, only)] => spell(*only),
        _ => keys.iter().map(|(at, value)| json!([at, spell(*value)])).collect(),
    }
}
