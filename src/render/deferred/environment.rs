//! The light from all around, prefiltered for each roughness; see `kernels/render/lighting/environment.cl`.

use std::sync::Arc;

use glam::{UVec2, Vec3, Vec4};

use super::constants::{Lighting, SkyColors};
use super::lit_variant;
use crate::Result;
use crate::cl::{self, Buffer};
use crate::render::backend::{Backend, KernelSource};
use crate::render::view::View;
use crate::scene::{Environment, Sky};

pub(in crate::render) const PREFILTER: KernelSource = KernelSource {
    what: "the environment's filter",
    variant: || lit_variant("kernels/render/lighting/prefilter.cl"),
};
const ROUGH_LEVELS: i32 = 5;
const FINE_SIZE: [u32; 2] = [128, 64];
const COARSE_SIZE: [u32; 2] = [64, 32];
const SHARP_START: usize =
    (FINE_SIZE[0] * FINE_SIZE[1] + ROUGH_LEVELS as u32 * COARSE_SIZE[0] * COARSE_SIZE[1]) as usize;
/// What mirrors show of a generated sky.
const SKY_SIZE: [u32; 2] = [512, 256];

pub(in crate::render) struct EnvironmentMap {
    source: Environment,
    pub(super) levels: Buffer<Vec4>,
    /// The sun that the levels were made for, since a sky follows it.
    filtered_for: Option<Vec3>,
}

impl EnvironmentMap {
    pub fn new(context: &cl::Context, source: &Environment) -> Result<Self> {
        let levels =
            Buffer::new(context, SHARP_START + size_of_sharp(source).element_product() as usize)?;
        if let Environment::Image(image) = source {
            context.queue().write(&levels, SHARP_START, &image.pixels)?;
        }
        Ok(Self { source: source.clone(), levels, filtered_for: None })
    }

    pub fn is_of(&self, source: &Environment) -> bool {
        match (&self.source, source) {
            (Environment::Image(own), Environment::Image(other)) => Arc::ptr_eq(own, other),
            (Environment::Sky(own), Environment::Sky(other)) => own == other,
            (Environment::Image(_), Environment::Sky(_))
            | (Environment::Sky(_), Environment::Image(_)) => false,
        }
    }

    pub(super) fn describe(&self, view: &View, values: &mut Lighting) {
        values.environment_size = size_of_sharp(&self.source).as_ivec2();
        values.environment_intensity = view.light.environment_intensity;
        values.shows_environment = (view.light.show_environment && view.has_background).into();
        match self.source {
            Environment::Image(_) => {
                values.environment_turns = (view.light.environment_rotation / 360.0).rem_euclid(1.0)
            }
            Environment::Sky(sky) => (values.has_sky, values.sky) = (1, colors_of(sky)),
        }
    }

    /// Fills the levels, unless they are up to date. `constants` holds `values`.
    pub(super) fn prefilter(
        &mut self,
        backend: &Backend,
        constants: &Buffer<Lighting>,
        values: &Lighting,
    ) -> Result<()> {
        let sun = if values.has_sky == 1 { values.towards_sun } else { Vec3::ZERO };
        if self.filtered_for == Some(sun) {
            return Ok(());
        }
        if values.has_sky == 1 {
            backend.for_each_pixel(
                &*backend.kernel(PREFILTER, "paint_sky")?,
                SKY_SIZE,
                &[constants, &self.levels],
            )?;
        }
        let shrunk =
            [("shrink_panorama", 1, FINE_SIZE), ("shrink_panorama", ROUGH_LEVELS + 1, COARSE_SIZE)];
        let convolved = (2..=ROUGH_LEVELS).map(|level| ("convolve_panorama", level, COARSE_SIZE));
        for (name, level, size) in shrunk.into_iter().chain(convolved) {
            backend.for_each_pixel(
                &*backend.kernel(PREFILTER, name)?,
                size,
                &[constants, &level, &self.levels],
            )?;
        }
        self.filtered_for = Some(sun);
        Ok(())
    }
}

fn size_of_sharp(source: &Environment) -> UVec2 {
    match source {
        Environment::Image(image) => image.size.into(),
        Environment::Sky(_) => SKY_SIZE.into(),
    }
}

fn colors_of(sky: Sky) -> SkyColors {
    let colors =
        |[zenith, horizon, ground, glow, cloud_light, cloud_shade]: [[f32; 3]; 6]| SkyColors {
            zenith: zenith.into(),
            horizon: horizon.into(),
            ground: ground.into(),
            glow: glow.into(),
            cloud_light: cloud_light.into(),
            cloud_shade: cloud_shade.into(),
            ..SkyColors::default()
        };
    match sky {
        Sky::Day => SkyColors {
            thinning: 5.0,
            cover: 0.42,
            disc: 60.0,
            ..colors([
                [0.06, 0.2, 0.62],
                [0.55, 0.72, 0.95],
                [0.24, 0.23, 0.2],
                [0.35, 0.32, 0.25],
                [1.5, 1.48, 1.42],
                [0.5, 0.58, 0.74],
            ])
        },
        Sky::Sunset => SkyColors {
            thinning: 6.0,
            cover: 0.44,
            disc: 25.0,
            ..colors([
                [0.025, 0.05, 0.17],
                [0.42, 0.22, 0.2],
                [0.05, 0.04, 0.04],
                [1.5, 0.52, 0.08],
                [0.75, 0.3, 0.2],
                [0.09, 0.07, 0.13],
            ])
        },
        Sky::Overcast => SkyColors {
            thinning: 3.0,
            cover: 0.95,
            ..colors([
                [0.6, 0.65, 0.72],
                [0.5, 0.54, 0.6],
                [0.14, 0.14, 0.14],
                [0.1, 0.1, 0.09],
                [0.85, 0.87, 0.9],
                [0.38, 0.42, 0.49],
            ])
        },
        Sky::Night => SkyColors {
            thinning: 4.0,
            cover: 0.34,
            disc: 30.0,
            stars: 2.5,
            ..colors([
                [0.002, 0.005, 0.018],
                [0.018, 0.032, 0.07],
                [0.004, 0.005, 0.008],
                [0.02, 0.03, 0.05],
                [0.035, 0.048, 0.08],
                [0.007, 0.011, 0.024],
            ])
        },
        Sky::Studio => SkyColors {
            thinning: 2.0,
            panels: 3.0,
            ..colors([
                [0.1, 0.105, 0.12],
                [0.05, 0.055, 0.065],
                [0.04, 0.04, 0.04],
                [0.0; 3],
                [0.0; 3],
                [0.0; 3],
            ])
        },
    }
}
