//! `[[model]]`: scenery and characters.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::check::{Checked, Limits, POSITIVE, SHARE, at_most, require};
use super::table::table;
use super::{Color, Numbers, Scene, Shape, Track, rotation_matrix, suggest};
use crate::files;

const MAX_MODELS: usize = 1024;

table! {
    /// A mesh that is drawn in its own units and materials. Particles do not collide with it.
    #[doc(alias("glTF", "skinned mesh", "scenery"))]
    pub struct Model {
        /// What `--set`, keyframes and emitters call it.
        name: Option<String> = None,
        /// A .glb, .gltf or .obj file, or `builtin:` and cube, sphere, rock, torus or runner. The scenery of the built-in scenes has such names too.
        file: PathBuf = "builtin:cube".into(),
        /// Where its origin is.
        position: [f32; 3] = [0.0; 3],
        /// Degrees about x, then y, then z.
        rotation: [f32; 3] = [0.0; 3],
        /// Multiplies its size: one number, or one for each axis.
        scale: Numbers = Numbers(vec![1.0]) => POSITIVE,
        /// The name of the file's animation that it plays, or the number of one that has none. The default is the rest pose.
        animation: Option<String> = None,
        /// Multiplies the speed of the animation.
        speed: f32 = 1.0 => Limits(-1e3, 1e3),
        /// The seconds into the animation at which it starts.
        start: f32 = 0.0 => Limits(-1e6, 1e6),
        /// Whether the animation starts again at its end.
        looping: bool = true,
        /// Multiplies the colours of its materials.
        color: Color = Color::WHITE,
        /// In place of that of its materials.
        roughness: Option<f32> = None => SHARE,
        /// In place of that of its materials.
        metallic: Option<f32> = None => SHARE,
        /// The share of it that has gone, from the top down.
        dissolve: f32 = 0.0 => SHARE,
        /// The light of the edge at which it dissolves.
        dissolve_glow: Color = Color::BLACK,
        /// Makes its level surfaces at the height of its `position` reflect the scene, as a wet floor does.
        reflects: bool = false,
        /// Whether it casts shadows, where `light.shadows` is on.
        casts_shadows: bool = true,
    }
    rules model_rules
}

fn model_rules(model: &Model) -> Checked {
    require(matches!(model.scale.0.len(), 1 | 3), "scale", "must be one number, or three")
}

pub(super) fn rules(scene: &Scene) -> Checked {
    at_most(&scene.model, MAX_MODELS, "model")?;
    for (index, name) in
        scene.model.iter().enumerate().filter_map(|(at, it)| Some((at, it.name.as_deref()?)))
    {
        let problem = format!("{name:?} is taken by an earlier model; choose another");
        require(scene.model_named(name) == Some(index), format!("model.{index}.name"), problem)?;
    }
    for (index, system) in scene.system.iter().enumerate() {
        let Some(Shape::Model(shape)) = &system.emit.shape else { continue };
        let names = Vec::from_iter(scene.model.iter().filter_map(|model| model.name.as_deref()));
        let problem = match names.is_empty() {
            true => "must be the `name` of a `[[model]]`; give one a name".into(),
            false => format!("is not the name of a model; {}", suggest(&shape.name, &names)),
        };
        require(
            scene.model_named(&shape.name).is_some(),
            format!("system.{index}.emit.shape.name"),
            problem,
        )?;
    }
    Ok(())
}

impl Scene {
    pub(crate) fn model_named(&self, name: &str) -> Option<usize> {
        self.model.iter().position(|model| model.name.as_deref() == Some(name))
    }
}

/// A model's file, with its keys and their keyframes.
#[derive(Clone)]
pub(crate) struct AnimatedModel {
    pub file: Arc<files::Model>,
    keys: Model,
    tracks: Vec<Track>,
}

impl AnimatedModel {
    pub(super) fn new(scene: &Scene, index: usize, file: Arc<files::Model>) -> Self {
        let mut tracks = scene.tracks();
        tracks.retain(|track| track.model() == Some(index));
        Self { file, keys: scene.model[index].clone(), tracks }
    }

    pub fn reflects(&self) -> bool {
        self.keys.reflects
    }

    pub fn keys_at(&self, time: f64) -> Model {
        let mut keys = self.keys.clone();
        self.tracks.iter().for_each(|track| track.apply_to_model(&mut keys, time));
        keys
    }

    /// The matrix of each joint, to the world.
    pub fn joints_at(&self, time: f64) -> Vec<Mat4> {
        let (keys, skeleton) = (self.keys_at(time), &self.file.skeleton);
        let scale = Vec3::from([0, 1, 2].map(|axis| keys.scale.0[axis % keys.scale.0.len()]));
        let placed = Mat4::from_translation(keys.position.into())
            * Mat4::from_mat3(rotation_matrix(keys.rotation))
            * Mat4::from_scale(scale);
        let clip = skeleton.clips.iter().find(|clip| keys.animation.as_ref() == Some(&clip.name));
        let playing = clip.map(|clip| {
            let (played, duration) =
                (f64::from(keys.start) + time * f64::from(keys.speed), f64::from(clip.duration()));
            (
                clip,
                if keys.looping && duration > 0.0 { played.rem_euclid(duration) } else { played }
                    as f32,
            )
        });
        skeleton.pose(playing, placed)
    }
}
