//! The views that a world is drawn through.

use super::World;
use crate::render::{
    Canvas, DynamicGeometry, Lens, Subject, Surroundings, View, ViewRenderer, Viewpoint,
};
use crate::scene::{Light, PointLight};
use crate::{Error, Result};

/// The pixels in the depth image that a game's particles collide with.
const COLLISION_PIXELS: f32 = 640.0 * 360.0;

impl World {
    /// Draws it through its own camera, at `size` pixels.
    pub(crate) fn draw(&mut self, renderer: &mut ViewRenderer, size: [u32; 2]) -> Result<()> {
        let view = self.own_view(renderer, size, self.light());
        self.draw_view(renderer, &view, Surroundings::None)
    }

    /// The same, with what a game adds.
    pub(crate) fn draw_with_canvas(
        &mut self,
        renderer: &mut ViewRenderer,
        size: [u32; 2],
        lamps: Vec<PointLight>,
        canvas: &mut dyn Canvas,
    ) -> Result<()> {
        let view = self.own_view(renderer, size, &self.light().with_lamps(lamps));
        self.draw_view(renderer, &view, Surroundings::Canvas(canvas))
    }

    /// Whether anything in it asks for physical lighting, besides what a game adds.
    pub(crate) fn has_physical_lighting(&self) -> bool {
        let (systems, smoke) = (self.simulation.systems(), self.simulation.smoke());
        self.resources.is_physical(self.light(), &self.lens(), systems, smoke)
    }

    pub(crate) fn set_dynamic_geometry(&mut self, geometry: DynamicGeometry) -> Result<()> {
        self.resources.set_dynamic_geometry(self.interop.cl(), geometry)
    }

    pub(crate) fn has_depth_colliders(&self) -> bool {
        self.simulation.systems().any(|system| system.collides_with_depth())
    }

    /// Gives colliders of type `depth` the solids that the camera sees now. No window's size plays a part.
    pub(crate) fn draw_collision_depth(
        &mut self,
        renderer: &mut ViewRenderer,
        aspect: f32,
    ) -> Result<()> {
        let size = [aspect, aspect.recip()]
            .map(|stretch| (COLLISION_PIXELS * stretch).sqrt().clamp(16.0, 4096.0) as u32);
        let viewpoint = Viewpoint::of_camera(&self.camera(aspect), size);
        let view = View::new(viewpoint, self.light(), &self.scene.picture, self.drawn_time());
        renderer.draw_collision_depth(self.subject()?, &view)
    }

    /// The part of its lens that no view changes.
    fn lens(&self) -> Lens {
        let shutter_seconds = self.shutter_seconds() as f32;
        Lens { aperture: self.scene.camera.aperture, shutter_seconds, ..Lens::default() }
    }

    fn shutter_seconds(&self) -> f64 {
        f64::from(self.scene.camera.shutter) * self.scene.dt
    }

    fn own_view(&self, renderer: &ViewRenderer, size: [u32; 2], light: &Light) -> View {
        let (keys, aspect) = (&self.scene.camera, size[0] as f32 / size[1] as f32);
        let (camera, shutter) = (self.camera(aspect), self.shutter_seconds());
        let target_distance = camera.position.distance(camera.target);
        let lens = Lens {
            target_distance: Some(target_distance),
            focus: keys.focus.unwrap_or(target_distance),
            earlier_to_clip: self
                .camera_at(self.drawn_time() - shutter, aspect)
                .world_to_clip(aspect),
            is_antialiased: self.scene.picture.antialias && renderer.can_antialias(size),
            ..self.lens()
        };
        let viewpoint =
            Viewpoint::of_camera(&camera, size.map(|side| side << u32::from(lens.is_antialiased)));
        View::new(viewpoint, light, &self.scene.picture, self.drawn_time()).with_lens(lens)
    }

    pub(super) fn draw_view(
        &mut self,
        renderer: &mut ViewRenderer,
        view: &View,
        surroundings: Surroundings,
    ) -> Result<()> {
        if self.interop.cl().raw() != renderer.interop().cl().raw() {
            return Err(Error::misuse("draw", "the world was made with another Interop"));
        }
        renderer.draw(self.subject()?, view, surroundings)
    }

    fn subject(&mut self) -> Result<Subject<'_>> {
        self.pose_solids()?;
        Ok(Subject { simulation: &mut self.simulation, resources: &mut self.resources })
    }
}
