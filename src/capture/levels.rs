//! Pixels as they are compared: premultiplied red, green, blue and alpha, in levels of 255.

pub(super) type Levels = [i32; 4];

/// The colour of a nearly transparent pixel is mostly rounding, so it counts only as it shows.
pub(super) fn premultiplied(pixel: [u8; 4]) -> Levels {
    let [r, g, b, a] = [pixel[0] as i32, pixel[1] as i32, pixel[2] as i32, pixel[3] as i32];
    [(r * a + 127) / 255, (g * a + 127) / 255, (b * a + 127) / 255, a]
}

/// The greatest difference in a channel.
pub(super) fn distance(a: Levels, b: Levels) -> i32 {
    (a[0] - b[0]).abs().max((a[1] - b[1]).abs()).max((a[2] - b[2]).abs()).max((a[3] - b[3]).abs())
}

/// The greatest channel, whatever its sign.
pub(super) fn magnitude(levels: Levels) -> i32 {
    distance(levels, [0; 4])
}
