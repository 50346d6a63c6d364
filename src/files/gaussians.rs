//! The shapes and spherical harmonics of a Gaussian splat file (Kerbl et al., 2023).

use glam::Vec4;

/// What the start of a row comes from, in its order.
const SHAPE: [&str; 8] =
    ["scale_0", "scale_1", "scale_2", "opacity", "rot_1", "rot_2", "rot_3", "rot_0"];
const CONSTANT_TERMS: [&str; 3] = ["f_dc_0", "f_dc_1", "f_dc_2"];
const MOST_DEGREE: usize = 3;

pub(super) const BROKEN_SPLAT: &str =
    "a splat whose shape or colour is not a finite number is not drawn";

/// A row for each point: three standard deviations, the opacity, a unit quaternion (x, y, z, w), and red,
/// green and blue for each spherical harmonic.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Gaussians {
    pub degree: usize,
    values: Vec<f32>,
}

impl Gaussians {
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * row_len(self.degree)..][..row_len(self.degree)]
    }
}

fn row_len(degree: usize) -> usize {
    SHAPE.len() + 3 * (degree + 1).pow(2)
}

/// Gathers [`Gaussians`] from the properties of vertices.
pub(super) struct GaussianBuilder {
    /// Each property's place in a row.
    places: Vec<Option<usize>>,
    /// As the file has it.
    row: Vec<f32>,
    gaussians: Gaussians,
}

impl GaussianBuilder {
    /// The error says what the `names` of the properties lack.
    pub fn new(names: &[&str]) -> Result<Self, String> {
        let higher_terms = names.iter().filter(|name| name.starts_with("f_rest_")).count();
        let each_channel = |degree: usize| (degree + 1).pow(2) - 1;
        let degree = (0..=MOST_DEGREE).find(|&degree| 3 * each_channel(degree) == higher_terms);
        let degree = degree.ok_or_else(|| {
            format!(
                "there are {higher_terms} `f_rest_` properties, where spherical harmonics of degree 0 to 3 \
                 have 0, 9, 24 or 45; export the file with one of those degrees"
            )
        })?;
        // The file has all of red first.
        let terms = each_channel(degree);
        let higher = (0..3 * terms).map(|at| format!("f_rest_{}", at % 3 * terms + at / 3));
        let wanted = SHAPE.into_iter().chain(CONSTANT_TERMS).map(String::from).chain(higher);

        let mut places = vec![None; names.len()];
        for (place, wanted) in wanted.enumerate() {
            match names.iter().position(|name| *name == wanted) {
                Some(property) => places[property] = Some(place),
                // Flat splats have two scales.
                None if wanted == "scale_2" => {}
                None => {
                    return Err(format!(
                        "there is no `{wanted}`, so these are no Gaussian splats; draw them with another `mode`"
                    ));
                }
            }
        }
        let row = vec![f32::NEG_INFINITY; row_len(degree)];
        Ok(Self { places, row, gaussians: Gaussians { degree, values: Vec::new() } })
    }

    pub fn reads(&self, property: usize) -> bool {
        self.places[property].is_some()
    }

    pub fn set(&mut self, property: usize, value: f64) {
        if let Some(place) = self.places[property] {
            self.row[place] = value as f32;
        }
    }

    /// Returns whether the splat is whole. One that is not gets a row of zeros.
    pub fn end_row(&mut self) -> bool {
        let (values, row) = (&mut self.gaussians.values, &self.row);
        let start = values.len();
        values.extend(row[..3].iter().map(|logarithm| logarithm.exp()));
        values.push(1.0 / (1.0 + (-row[3]).exp()));
        values.extend(Vec4::from_slice(&row[4..]).normalize_or(Vec4::NAN).to_array());
        values.extend(&row[SHAPE.len()..]);
        let is_whole = values[start..].iter().all(|value| value.is_finite());
        if !is_whole {
            values[start..].fill(0.0);
        }
        is_whole
    }

    pub fn finish(self) -> Gaussians {
        self.gaussians
    }
}
