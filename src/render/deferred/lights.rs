//! The frame's lamps and the lights of its particles, and which of them cast shadows.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::constants::LightGroup;
use crate::Result;
use crate::cl::{Buffer, Kernel};
use crate::compute::ScratchBuffer;
use crate::render::backend::Backend;
use crate::render::lighting::rgb;
use crate::render::view::View;
use crate::scene::{ParticleLight, PointLight};
use crate::sim::System;

/// Beyond this many in all, more particles share each light.
const MOST_PARTICLE_LIGHTS: u32 = 4096;
/// They fit the least constant memory that OpenCL promises.
const MOST_GROUPS: usize = 640;
const MOST_SHADOWED: usize = 4;
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

#[derive(Default)]
pub(in crate::render) struct LightList {
    pub(super) groups: Vec<LightGroup>,
    pub(super) group_buffer: ScratchBuffer<LightGroup>,
    pub(super) of_particles: ScratchBuffer<Vec4>,
}

impl LightList {
    /// `systems` are those whose particles are lights, each with its `gather_lights`. `fires` have their lights already.
    pub fn gather(
        &mut self,
        backend: &Backend,
        view: &View,
        systems: &[(&System, &Kernel)],
        fires: &[&Buffer<Vec4>],
    ) -> Result<()> {
        let (context, casts) = (backend.cl(), view.light.shadows);
        self.groups = view.light.point.iter().map(lamp).collect();
        let mut may_cast =
            Vec::from_iter(view.light.point.iter().map(|lamp| casts && lamp.shadows));

        let keys_of = |system: &System| system.keys().draw.light.clone().unwrap_or_default();
        let wanted = |system: &System| keys_of(system).count.min(system.storage().capacity).max(1);
        let systems = &systems[..systems.len().min(MOST_GROUPS - self.groups.len())];
        let total: u32 = systems.iter().map(|(system, _)| wanted(system)).sum();
        let (sharing, mut first) = (total.div_ceil(MOST_PARTICLE_LIGHTS).max(1), 0);
        let fires = &fires[..fires.len().min(MOST_GROUPS - self.groups.len() - systems.len())];
        let len = 2 * total.max(1) as usize + fires.iter().map(|fire| fire.len()).sum::<usize>();
        let lights = self.of_particles.reserve(context, len, 0)?;
        for fire in fires {
            context.queue().copy(fire, .., lights, 2 * first as usize)?;
            let end = first + fire.len() as u32 / 2;
            self.groups.push(LightGroup { first, end, shadow: -1, ..LightGroup::default() });
            may_cast.push(casts);
            first = end;
        }
        for (system, kernel) in systems {
            let (ParticleLight { intensity, color, shadows, .. }, count) =
                (keys_of(system), wanted(system).div_ceil(sharing));
            let intensity = rgb(color) * intensity / system.scale() as f32;
            system.storage().run(kernel, count, &[&count, &intensity, &first, lights])?;
            self.groups.push(LightGroup {
                first,
                end: first + count,
                shadow: -1,
                ..LightGroup::default()
            });
            may_cast.push(casts && shadows);
            first += count;
        }

        let mut casters = Vec::from_iter(
            self.groups
                .iter_mut()
                .zip(may_cast)
                .filter_map(|(group, casts)| casts.then_some(group)),
        );
        for group in casters.iter_mut().filter(|group| group.end > group.first) {
            merge(
                group,
                &context.queue().read(lights, 2 * group.first as usize..2 * group.end as usize)?,
            );
        }
        casters.retain(|group| group.color.dot(LUMINANCE) > 0.0);
        casters.sort_by(|a, b| b.color.dot(LUMINANCE).total_cmp(&a.color.dot(LUMINANCE)));
        (0..)
            .zip(casters.into_iter().take(MOST_SHADOWED))
            .for_each(|(cube, group)| group.shadow = cube);

        let buffer = self.group_buffer.reserve(context, self.groups.len().max(1), 0)?;
        context.queue().write(buffer, 0, &self.groups)
    }
}

fn lamp(keys: &PointLight) -> LightGroup {
    LightGroup {
        position: keys.position.into(),
        color: rgb(keys.color) * keys.intensity,
        radius: keys.radius,
        direction: Vec3::from(keys.direction).normalize_or(Vec3::NEG_Y),
        cos_spread: if keys.spread < 180.0 { keys.spread.to_radians().cos() } else { -1.0 },
        shadow: -1,
        ..LightGroup::default()
    }
}

/// Gives `group` the sum, the middle and the spread of its `lights`.
fn merge(group: &mut LightGroup, lights: &[Vec4]) {
    let lights = || lights.as_chunks().0.iter().map(|&[place, color]: &[Vec4; 2]| (place, color));
    let sum: Vec4 = lights().map(|(_, color)| color).sum();
    let weight = sum.w.max(f32::MIN_POSITIVE);
    group.color = sum.xyz();
    group.position = lights().map(|(place, color)| place.xyz() * (color.w / weight)).sum();
    let spread = |(place, color): (Vec4, Vec4)| {
        (place.xyz().distance_squared(group.position) + place.w) * (color.w / weight)
    };
    group.radius = (0.6 * lights().map(spread).sum::<f32>().sqrt()).max(1e-6);
}
