//! Controls for numbers and colours. Each returns whether its value changed.

use egui::{DragValue, Id, Popup, Slider, SliderClamping, Ui};
use serde_json::{Value, json};

use crate::scene::Color;

/// What the schema allows a number to be.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub least: f64,
    pub most: f64,
    pub is_whole: bool,
}

impl Bounds {
    pub fn of(schema: &Value) -> Self {
        let schema = if schema["type"] == "array" { &schema["items"] } else { schema };
        let above = schema["exclusiveMinimum"].as_f64().map(|bound| bound + 1e-4);
        let (least, is_whole) = (above.or(schema["minimum"].as_f64()), schema["type"] == "integer");
        let least =
            least.map_or(f64::NEG_INFINITY, |least| if is_whole { least.ceil() } else { least });
        Self { least, most: schema["maximum"].as_f64().unwrap_or(f64::INFINITY), is_whole }
    }

    /// A dragged or typed number, as it goes into the file.
    pub fn fit(self, number: f64) -> f64 {
        (if self.is_whole { number.round() } else { rounded(number, 6) })
            .clamp(self.least, self.most)
    }

    /// The end of a slider that suits `number`. Most limits are far beyond what is useful.
    fn reach(self, number: f64) -> f64 {
        match number.abs() {
            _ if self.most <= 1.0 || (101.0..=360.0).contains(&self.most) => self.most,
            0.0 => self.most.min(if self.is_whole { 100.0 } else { 2.0 }),
            size => self.most.min(rounded(4.0 * size, 1)),
        }
    }
}

/// `number` with so many significant digits.
pub(super) fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

pub(super) fn slider(ui: &mut Ui, number: &mut f64, bounds: Bounds) -> bool {
    // The range is remembered, or it would move under the pointer.
    let id = ui.scope_id().with("reach");
    let reach = ui.data(|data| data.get_temp::<f64>(id)).filter(|reach| number.abs() <= *reach);
    let reach = reach.unwrap_or_else(|| bounds.reach(*number));
    ui.data_mut(|data| data.insert_temp(id, reach));
    ui.spacing_mut().slider_width = ui.available_width() - 58.0;
    let mut slider_value = *number;
    let slider = Slider::new(&mut slider_value, bounds.least.max(-reach)..=reach).show_value(false);
    let is_dragged = ui.add(slider.clamping(SliderClamping::Edits)).changed();
    if is_dragged {
        *number = bounds.fit(rounded(slider_value, 3));
    }
    is_dragged | numbers(ui, std::slice::from_mut(number), bounds)
}

/// Boxes that share the rest of the row.
pub(super) fn numbers(ui: &mut Ui, numbers: &mut [f64], bounds: Bounds) -> bool {
    let width = (ui.available_width() + 4.0) / numbers.len() as f32 - 4.0;
    let mut has_changed = false;
    for number in numbers {
        let least_speed = if bounds.is_whole {
            0.1
        } else if *number == 0.0 {
            0.01
        } else {
            1e-4
        };
        let (mut dragged, speed) = (*number, (number.abs() / 100.0).max(least_speed));
        let field =
            DragValue::new(&mut dragged).speed(speed).update_while_editing(false).clip_text(true);
        let field = field.custom_formatter(|number, _| {
            rounded(number, if number < 1e4 { 4 } else { 15 }).to_string()
        });
        if ui.add_sized([width, 20.0], field).changed()
            && dragged.is_finite()
            && bounds.fit(dragged) != *number
        {
            (*number, has_changed) = (bounds.fit(dragged), true);
        }
    }
    has_changed
}

/// A picker, how far above white it is, and its alpha.
pub(super) fn color(ui: &mut Ui, Color(parts): &mut Color) -> bool {
    // While the picker is open the gain stays, or a darker pick would lower it again and again.
    let id: Id = ui.scope_id().with("gain");
    let kept = ui.data(|data| data.get_temp(id)).filter(|_| Popup::is_any_open(ui.ctx()));
    let gain: f32 = kept.unwrap_or(parts[..3].iter().fold(1.0, |most, part| part.max(most)));
    ui.data_mut(|data| data.insert_temp(id, gain));
    let mut bytes =
        [0, 1, 2].map(|index| egui::ecolor::gamma_u8_from_linear_f32(parts[index] / gain));
    let is_picked = super::picker::button(ui, &mut bytes);
    if is_picked {
        parts[..3].copy_from_slice(
            &bytes.map(|byte| egui::ecolor::linear_f32_from_gamma_u8(byte) * gain),
        );
    }
    let width = (ui.available_width() - 4.0) / 2.0;
    let mut field = |number: &mut f32, range, prefix: &str, hint: &str| {
        let field = DragValue::new(number).range(range).clamp_existing_to_range(false).speed(0.01);
        ui.add_sized([width, 20.0], field.max_decimals(2).prefix(prefix))
            .on_hover_text(hint)
            .changed()
    };
    let mut new_gain = gain;
    let is_gained = field(&mut new_gain, 1.0..=1e4, "× ", "Brightness above white");
    if is_gained {
        parts[..3].iter_mut().for_each(|part| *part *= new_gain / gain);
    }
    is_picked | is_gained | field(&mut parts[3], 0.0..=1.0, "a ", "Alpha")
}

/// In hex where that is the same colour, and otherwise as numbers.
pub(super) fn spelled(Color(parts): Color) -> Value {
    let count = if parts[3] == 1.0 { 3 } else { 4 };
    let byte = |index: usize| match index {
        3 => egui::ecolor::linear_u8_from_linear_f32(parts[3]),
        _ => egui::ecolor::gamma_u8_from_linear_f32(parts[index]),
    };
    let hex = (0..count).fold("#".to_owned(), |hex, index| format!("{hex}{:02x}", byte(index)));
    let is_same = |Color(read)| glam::Vec4::from(read).abs_diff_eq(parts.into(), 1e-5);
    match hex.parse().is_ok_and(is_same) {
        true => hex.into(),
        false => parts[..count].iter().map(|part| json!(rounded((*part).into(), 4))).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_is_written_as_it_was_read() {
        for text in [
            json!("#ff8800"),
            json!("#01020380"),
            json!([1.6, 1.1, 0.55]),
            json!([0.5, 0.5, 0.5, 0.3]),
        ] {
            assert_eq!(spelled(serde_json::from_value(text.clone()).unwrap()), text);
        }
    }
}
