//! Warnings that single precision is too coarse for where a scene puts its particles.

use glam::{DVec3, Vec3};

use super::placement::FileTransform;
use super::{Assets, Force, Interaction, Scene, System};
use crate::files::PointCloud;

/// The share of a step's motion that rounding may take or add unremarked.
const MOTION_TOLERANCE: f64 = 0.05;
/// How long forces are taken to act on a particle that lives longer.
const FORCE_SECONDS: f64 = 2.0;

impl Scene {
    pub(super) fn report_lost_precision(&self, assets: &[Assets]) {
        let parents = self.parents();
        let mut birthplaces = Vec::new();
        for (index, (system, assets)) in self.system.iter().zip(assets).enumerate() {
            let Some(cloud) = &assets.emission.cloud else {
                birthplaces.push(Vec3::from(system.emit.position).as_dvec3());
                continue;
            };
            let transform = self.file_transform(index, cloud);
            birthplaces.push(transform.apply(cloud.median()));
            if let Some(message) = merged_points(cloud, &transform) {
                self.warn_about(&format!("system.{index}.emit.file"), &message);
            }
        }
        let step = self.dt / f64::from(self.substeps);
        for (index, (system, assets)) in self.system.iter().zip(assets).enumerate() {
            // A sub-emitter's `position` is from its parent's particles.
            let place = parents.line(index).into_iter().map(|each| birthplaces[each]).sum();
            let speeds = typical_speeds(system, assets.emission.cloud.as_ref(), place);
            if let Some(message) = speeds.and_then(|speeds| coarse_motion(place, speeds * step)) {
                let centering = match system.emit.file {
                    Some(_) if !system.emit.center => "set `center = true` and ",
                    _ => "",
                };
                let message = format!("{message}; {centering}keep `position` near the origin");
                self.warn_about(&format!("system.{index}.emit.position"), &message);
            }
        }
    }

    fn warn_about(&self, key: &str, message: &str) {
        self.warn_once(key, format_args!("{}: {message}", self.place(key)));
    }
}

/// The gap between neighbouring 32-bit floats at each coordinate.
fn spacing(place: DVec3) -> DVec3 {
    place.abs().as_vec3().map(|coordinate| coordinate.next_up() - coordinate).as_dvec3()
}

/// What to say if points that differ in the file are the same once placed and rounded.
fn merged_points(cloud: &PointCloud, transform: &FileTransform) -> Option<String> {
    let place = transform.apply(cloud.median());
    let (reach, size) = cloud.positions.iter().fold((0.0, 0.0), |(reach, size), &point| {
        let point = transform.apply(point);
        (point.abs().max_element().max(reach), (point - place).abs().max_element().max(size))
    });
    // A small cloud about the origin has all the precision that there is.
    if reach < 1024.0 && reach <= 16.0 * size {
        return None;
    }
    let kept = distinct_when_rounded(cloud, transform);
    if kept == cloud.positions.len() {
        return None;
    }
    // Adding zero makes -0 the same as 0.
    let distinct = count_distinct(cloud, |point| (point + 0.0).to_array().map(f64::to_bits));
    if kept >= distinct {
        return None;
    }
    let centered = FileTransform { pivot: cloud.center(), position: DVec3::ZERO, ..*transform };
    let remedy =
        if 2 * distinct.saturating_sub(distinct_when_rounded(cloud, &centered)) < distinct - kept {
            "set `center = true` and keep `position` near the origin"
        } else {
            "it is too wide for its detail, so crop it and set `center = true`"
        };
    Some(format!(
        "rounding to single precision leaves {kept} of the file's {distinct} distinct points; {remedy}"
    ))
}

fn distinct_when_rounded(cloud: &PointCloud, transform: &FileTransform) -> usize {
    count_distinct(cloud, |at| (transform.apply(at).as_vec3() + 0.0).to_array().map(f32::to_bits))
}

fn count_distinct<Key: Ord>(cloud: &PointCloud, key: impl Fn(DVec3) -> Key) -> usize {
    let mut keys: Vec<_> = cloud.positions.iter().map(|&point| key(point)).collect();
    keys.sort_unstable();
    keys.dedup();
    keys.len()
}

/// What to say if rounding at `place` spoils a step that moves by `motion` along each axis.
fn coarse_motion(place: DVec3, motion: DVec3) -> Option<String> {
    let spacing = spacing(place);
    let error = (spacing / 2.0).min(motion);
    let axis = error.max_position();
    (error.length() > MOTION_TOLERANCE * motion.length()).then(|| {
        format!(
            "single precision is too coarse for the motion: at {} = {}, positions are {:.1e} apart \
             and a step moves about {:.1e}",
            ["x", "y", "z"][axis],
            place[axis] as f32,
            spacing[axis],
            motion[axis]
        )
    })
}

/// Roughly how fast the particles at `place` move along each axis, where the scene tells.
fn typical_speeds(system: &System, cloud: Option<&PointCloud>, place: DVec3) -> Option<DVec3> {
    let emit = &system.emit;
    let size_of = |vector: [f32; 3]| Vec3::from(vector).abs().as_dvec3();
    let any_way = |speed: f32| DVec3::splat(speed.abs().into());
    let sideways = if emit.outward { 1.0 } else { emit.spread.min(90.0).to_radians().sin() };
    let heading = (size_of(emit.direction).normalize() + any_way(sideways)).min(DVec3::ONE);
    let mut speeds = heading * any_way(emit.speed.max.abs().max(emit.speed.min.abs()));

    let seconds = emit.lifetime.map_or(FORCE_SECONDS, |life| FORCE_SECONDS.min(life.max.into()));
    let mut has_unknown_motion = system.update.is_some()
        || emit.inherit_velocity != 0.0
        || !matches!(system.interaction, None | Some(Interaction::Fluid(_)));
    for force in &system.force {
        speeds += match force {
            Force::Gravity(gravity) => size_of(gravity.acceleration) * seconds / 2.0,
            Force::Turbulence(turbulence) => any_way(turbulence.strength) * seconds / 2.0,
            Force::Vortex(vortex) => any_way(vortex.strength) * seconds / 2.0,
            Force::Radial(radial) => any_way(radial.strength) * seconds / 2.0,
            Force::Wind(wind) => size_of(wind.velocity),
            // The speed of a circular orbit.
            Force::Attractor(attractor) => {
                let distance = place.distance(Vec3::from(attractor.position).as_dvec3());
                (any_way(attractor.strength) / distance.max(1e-9)).map(f64::sqrt)
            }
            Force::Drag(_) => DVec3::ZERO,
            Force::Field(_) | Force::Target(_) | Force::Custom(_) => {
                has_unknown_motion = true;
                DVec3::ZERO
            }
        };
    }
    match cloud.and_then(PointCloud::mean_speeds) {
        Some(own) if emit.rotation == [0.0; 3] => Some(speeds + own),
        Some(own) => Some(speeds + own.length()),
        None => (!has_unknown_motion).then_some(speeds),
    }
}
