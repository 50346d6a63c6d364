//! The values of options, as people type them.

use std::ops::Range;

use emberglow::capture::MAX_SIDE;
use emberglow::interop::{Rasterizer, Route};

/// `WxH`, for an image or a grid.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or(format!("give two numbers from 1 to {MAX_SIDE} with an x between, as in 640x360"))
}

/// `A..B`, which excludes B.
pub fn frames(text: &str) -> Result<Range<u64>, String> {
    let number = |text: &str| text.trim().parse::<u32>().ok().map(u64::from);
    let range = text.split_once("..").and_then(|(start, end)| Some(number(start)?..number(end)?));
    match range {
        Some(range) if range.is_empty() => {
            Err("the end is excluded, so this holds no frame".into())
        }
        Some(range) => Ok(range),
        None => Err("give the first frame and the one after the last, as in 0..120".into()),
    }
}

pub fn positive(text: &str) -> Result<f64, String> {
    let number =
        text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("give a number above 0, as in 0.5".into())
}

/// A route, or `None` for the best that works.
#[derive(Clone, Copy, Default)]
pub struct RouteChoice(pub Option<Route>);

pub fn route(text: &str) -> Result<RouteChoice, String> {
    if text.trim().eq_ignore_ascii_case("auto") {
        return Ok(RouteChoice(None));
    }
    text.parse().map(|route| RouteChoice(Some(route))).map_err(|_| {
        let names: Vec<_> = Route::ALL.iter().map(|route| route.name()).collect();
        format!("give one of auto, {}", names.join(", "))
    })
}

pub fn rasterizer(text: &str) -> Result<Rasterizer, String> {
    text.parse().map_err(|_| "give one of auto, gl, tiles".into())
}
