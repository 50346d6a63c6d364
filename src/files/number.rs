//! Numbers as text.

use super::columns::Role;
use super::input::quoted;

/// The finite `f32` nearest to `text`. The error is a sentence about the text.
pub(super) fn parse_finite(text: &str) -> Result<f32, String> {
    match text.parse::<f32>() {
        Ok(value) if value.is_finite() => Ok(value),
        Ok(_) if text.contains(|c: char| c.is_ascii_digit()) => Err(too_large(&quoted(text))),
        Ok(_) => Err(not_finite(&quoted(text))),
        Err(_) if text.is_empty() => Err("the value is missing; fill it in".into()),
        Err(_) => Err(format!("{} is not a number; write one such as -1.5", quoted(text))),
    }
}

/// The value of a particle's column. The error is a sentence about the text.
pub(super) fn parse_value(text: &str, role: Role) -> Result<f64, String> {
    parse_precise(text)
        .or_else(|why| non_finite(text).filter(|value| role.allows(*value)).ok_or(why))
}

/// NaN or an infinity, as C libraries print them. Microsoft's add `(ind)`, or write `1.#QNAN`.
pub(super) fn non_finite(text: &str) -> Option<f64> {
    if text.trim_start_matches(['-', '+']).starts_with("1.#") {
        return Some(f64::NAN);
    }
    let word = text.split('(').next().filter(|word| word.ends_with(char::is_alphabetic))?;
    word.parse().ok()
}

/// As [`parse_finite`], in double precision. The result rounds to the `f32` nearest to `text`.
fn parse_precise(text: &str) -> Result<f64, String> {
    match text.parse::<f64>() {
        Ok(value) if (value as f32).is_finite() && !is_tie(value) => Ok(value),
        // Rounding twice could go the wrong way.
        Ok(value) if value.is_finite() => Ok(match parse_finite(text)? {
            single if single == value as f32 => value,
            single if f64::from(single) < value => value.next_down(),
            _ => value.next_up(),
        }),
        _ => parse_finite(text).map(f64::from),
    }
}

/// Whether `value` is about halfway between two 32-bit floats.
fn is_tie(value: f64) -> bool {
    value.next_down() as f32 != value.next_up() as f32
}

/// The finite `f32` nearest to `value`. The error is a sentence about the value.
pub(super) fn narrow(value: f64) -> Result<f32, String> {
    match value as f32 {
        narrowed if narrowed.is_finite() => Ok(narrowed),
        _ if value.is_finite() => Err(too_large(&format!("{value:e}"))),
        _ => Err(not_finite(&value.to_string())),
    }
}

fn too_large(shown: &str) -> String {
    format!("{shown} is beyond the 3.4e38 that a 32-bit float holds; use larger units")
}

fn not_finite(shown: &str) -> String {
    format!("{shown} is not a finite number; replace it with one")
}
