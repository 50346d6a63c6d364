//! The light that hot air gives off.

use glam::{DMat3, DVec3, Vec3, Vec4};

use crate::scene::{Gradient, Smoke};

/// The temperature at which things start to glow, in kelvins.
const DRAPER_POINT: f64 = 800.0;
/// hc / k, in nanometre kelvins.
const SECOND_RADIATION_CONSTANT: f64 = 1.438_777e7;
const XYZ_TO_SRGB: DMat3 = DMat3::from_cols_array(&[
    3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570,
]);

/// The light from a unit of length at each of `steps` heats from 0 to `most_heat`, before `intensity`.
pub(super) fn table(keys: &Smoke, steps: u32, most_heat: f32) -> Vec<Vec4> {
    let heats = (0..steps).map(|step| step as f32 / (steps - 1) as f32 * most_heat);
    let Some(kelvins) = keys.temperature else {
        return heats.map(|heat| color_at(&keys.glow, heat) * heat.powi(4)).collect();
    };
    let observer = observer();
    let at = |heat: f32| {
        black_body(&observer, DRAPER_POINT + f64::from(heat) * (f64::from(kelvins) - DRAPER_POINT))
    };
    let (cold, scale) = (at(0.0), (at(1.0) - at(0.0)).max_element());
    heats.map(|heat| ((at(heat) - cold) / scale).as_vec3().max(Vec3::ZERO).extend(0.0)).collect()
}

fn color_at(Gradient(keys): &Gradient, at: f32) -> Vec4 {
    let first = keys.first().map_or(Vec4::ZERO, |key| key.1.0.into());
    keys.array_windows().fold(first, |color, [(start, from), (end, to)]| {
        let share = ((at - start) / (end - start).max(1e-20)).clamp(0.0, 1.0);
        color + (Vec4::from(to.0) - Vec4::from(from.0)) * share
    })
}

/// Wavelengths in nanometres, and the CIE 1931 observer at each, by the fit of Wyman, Sloan and Shirley (2013).
fn observer() -> Vec<(f64, DVec3)> {
    let response = |wavelength: f64| {
        let lobe = |peak: f64, below: f64, above: f64| {
            (-0.5 * ((wavelength - peak) / if wavelength < peak { below } else { above }).powi(2))
                .exp()
        };
        let x = 1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7)
            - 0.065 * lobe(501.1, 20.4, 26.2);
        let y = 0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1);
        let z = 1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8);
        (wavelength, DVec3::new(x, y, z))
    };
    (390..=720).step_by(15).map(f64::from).map(response).collect()
}

/// Planck's law as linear sRGB, in no particular unit.
fn black_body(observer: &[(f64, DVec3)], kelvins: f64) -> DVec3 {
    let seen = |&(wavelength, response): &(f64, DVec3)| {
        response
            / (wavelength.powi(5) * (SECOND_RADIATION_CONSTANT / (wavelength * kelvins)).exp_m1())
    };
    XYZ_TO_SRGB * observer.iter().map(seen).sum::<DVec3>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_black_body_at_2856_kelvins_has_the_colour_of_illuminant_a() {
        let xyz = XYZ_TO_SRGB.inverse() * black_body(&observer(), 2856.0);
        let chromaticity = xyz.truncate() / xyz.element_sum();
        assert!(chromaticity.distance([0.44757, 0.40745].into()) < 0.003, "{chromaticity}");
    }
}
