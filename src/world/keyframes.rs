//! The keyframes of what is drawn and not simulated: the camera, the picture, the light and solids.

use super::World;
use crate::scene::Track;
use crate::{Result, Scene};

/// The tracks of `scene` that belong to no system.
pub(super) fn view_tracks(scene: &Scene) -> Vec<Track> {
    let mut tracks = scene.tracks();
    tracks.retain(|track| track.system().is_none());
    tracks
}

impl World {
    /// Gives the camera, the picture and the light their values at the instant that is drawn.
    pub(super) fn pose_view(&mut self) {
        let time = self.drawn_time();
        self.source.view_tracks.iter().for_each(|track| track.apply(&mut self.scene, time));
    }

    /// Remakes the meshes of drawn colliders whose keys have changed.
    pub(super) fn pose_solids(&mut self) -> Result<()> {
        for (first_system, scene, assets) in self.simulation.take_changed_solids() {
            // An easing that overshoots may break a rule between two keys for a moment.
            let Ok(assets) = scene.reload_systems(assets) else { continue };
            self.resources.update_solids(self.interop.gl(), first_system, &assets)?;
        }
        Ok(())
    }
}
