//! One view's light: solids, the kernels inside the frame's one acquire, then OpenGL's drawing.

use glam::Vec4;

use super::World;
use super::points::Points;
use super::smoke::SmokeLooks;
use crate::gl::draw::{Blend, Painter};
use crate::gl::{Attachment, Format, Framebuffer, Texture};
use crate::interop::{Access, Interop, SharedBuffer, SharedTexture};
use crate::render::{Encoding, Gather, HostDepth, Liquid, Shot, Stage};
use crate::scene::{self, Mode, Picture};
use crate::sim::Sight;
use crate::{Camera, Error, Result};

/// How systems of points reach the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PointMethod {
    /// Kernels add them up.
    Accumulated,
    /// As `GL_POINTS`, which the benchmark compares with.
    Rasterised,
}

/// Lights pictures of one size. What a scene does not use is never allocated, and nothing here
/// belongs to one world.
pub(crate) struct Light {
    size: [u32; 2],
    point_method: PointMethod,
    points: Option<Points>,
    /// How far away the solids are, for the kernels that add up points.
    depths: Option<(Framebuffer, SharedTexture)>,
    /// For the systems that OpenGL draws, in order.
    sprites: Vec<SharedBuffer<Vec4>>,
    smoke: SmokeLooks,
    stage: Option<(Stage, Gather)>,
    liquid: Option<Liquid>,
    /// Whether the last frame's light is all in the points' sums. Its acquire is then left until it
    /// is known whether light or a finished picture is wanted.
    is_points_only: bool,
    interop: Interop,
}

/// What a host has drawn already.
#[derive(Default)]
pub(super) struct Scenery<'a> {
    pub depth: Option<&'a HostDepth<'a>>,
    /// Its distances, and where colliders want them.
    pub sight: Option<(&'a mut SharedTexture, Sight)>,
}

/// A system that OpenGL draws.
struct Drawn {
    index: usize,
    span: usize,
}

fn nothing_drawn() -> Error {
    Error::misuse("read_later", "nothing has been drawn yet")
}

impl Light {
    pub fn new(interop: &Interop, size: [u32; 2], point_method: PointMethod) -> Self {
        Self {
            size,
            point_method,
            points: None,
            depths: None,
            sprites: Vec::new(),
            smoke: SmokeLooks::default(),
            stage: None,
            liquid: None,
            is_points_only: false,
            interop: interop.clone(),
        }
    }

    /// The last frame's linear, premultiplied light.
    pub fn texture(&mut self) -> Result<&Texture> {
        let light = match self.points.as_mut().filter(|_| self.is_points_only) {
            Some(points) => points.resolve()?,
            None => self.stage.as_ref().map(|(stage, _)| &stage.light.texture),
        };
        light.ok_or_else(nothing_drawn)
    }

    /// Whether [`print`](Self::print) gives the last frame's picture.
    pub fn can_print(&self, picture: &Picture, encoding: Encoding) -> bool {
        self.is_points_only
            && match encoding {
                Encoding::Screen => true,
                Encoding::SrgbFile => !picture.transparent,
                Encoding::LinearFile => false,
            }
    }

    /// The last frame with bloom and tone mapping, if it is of points alone and kernels can do those.
    pub fn print(
        &mut self,
        painter: &Painter,
        picture: &Picture,
        encoding: Encoding,
    ) -> Result<&Texture> {
        let points = self.points.as_mut().ok_or_else(nothing_drawn)?;
        points.print(painter, picture, encoding)
    }

    /// The last frame's depth.
    pub fn depth(&self) -> Option<&Texture> {
        self.stage.as_ref()?.0.depth()
    }

    pub fn draw(&mut self, painter: &Painter, world: &mut World) -> Result<()> {
        world.require_interop(&self.interop)?;
        let camera = world.camera(self.size[0] as f32 / self.size[1] as f32);
        let shot = Shot::new(&world.scene, &camera, self.size, world.drawn_time());
        self.draw_among(painter, world, (camera, shot), Scenery::default())
    }

    pub(super) fn draw_among(
        &mut self,
        painter: &Painter,
        world: &mut World,
        (camera, shot): (Camera, Shot),
        scenery: Scenery,
    ) -> Result<()> {
        let (mut splatted, mut drawn) = (Vec::new(), Vec::new());
        for (index, system) in world.simulation.systems().iter().enumerate() {
            let is_points = system.description().draw.mode == Mode::Points;
            if is_points && self.point_method == PointMethod::Accumulated {
                splatted.push(index);
            } else {
                drawn.push((index, system.span_later()?));
            }
        }
        let drawn = drawn.into_iter().map(|(index, span)| Ok(Drawn { index, span: span()? }));
        let drawn: Vec<_> = drawn.collect::<Result<_>>()?;
        self.reserve(world, !splatted.is_empty(), scenery.depth.is_some(), &drawn)?;

        // The acquire waits for all that OpenGL has been given, so it is given only what kernels need.
        let is_stage_first = self.depths.is_some();
        if is_stage_first {
            self.set_stage(painter, (world, &shot), scenery.depth)?;
        }
        self.run_kernels(world, &shot, &splatted, &drawn, scenery.sight)?;
        splatted
            .iter()
            .try_for_each(|&index| world.simulation.systems()[index].report_overflow())?;
        if self.is_points_only {
            return Ok(());
        }
        if !is_stage_first {
            self.set_stage(painter, (world, &shot), scenery.depth)?;
        }
        self.draw_particles(painter, (world, &shot, &camera), splatted.first().copied(), &drawn)
    }

    /// Clears the stage, and puts the host's depth and the solids on it.
    fn set_stage(
        &self,
        painter: &Painter,
        (world, shot): (&World, &Shot),
        host_depth: Option<&HostDepth>,
    ) -> Result<()> {
        let Some((stage, _)) = &self.stage else { return Ok(()) };
        painter.clear(stage.surface())?;
        host_depth.iter().try_for_each(|depth| depth.put_on(painter, stage))?;
        if let Some(solids) = &world.looks.solids {
            solids.draw(painter, stage, shot, world.simulation.systems())?;
            if let Some((target, _)) = &self.depths {
                solids.copy_depth(painter, stage, shot, target.into())?;
            }
        } else if let Some((depth, (target, _))) = host_depth.zip(self.depths.as_ref()) {
            depth.measure_stage(painter, (stage, shot), target.into())?;
        }
        Ok(())
    }

    fn run_kernels(
        &mut self,
        world: &mut World,
        Shot { view, .. }: &Shot,
        splatted: &[usize],
        drawn: &[Drawn],
        sight: Option<(&mut SharedTexture, Sight)>,
    ) -> Result<()> {
        let (distances, sight) = sight.unzip();
        let (systems, order) = (world.simulation.systems(), &mut world.order);
        let points = self.points.as_mut().filter(|_| !splatted.is_empty());
        let (accumulator, texture) = points.map(|it| (&it.sums, it.light.as_mut())).unzip();
        let depths = self.depths.as_mut().map(|(_, texture)| texture);

        // These touch nothing shared, so the device works on them while the hand-over is arranged.
        accumulator.iter().try_for_each(|accumulator| accumulator.clear())?;
        if let Some(accumulator) = accumulator.filter(|_| depths.is_none()) {
            splatted.iter().try_for_each(|&index| systems[index].splat(view, accumulator, None))?;
            self.interop.cl().queue().flush()?;
        }
        if self.is_points_only {
            return Ok(());
        }
        let shared = (self.sprites.iter_mut().collect::<Vec<_>>(), texture.flatten(), depths);
        let shared = (shared, distances, self.smoke.textures());
        self.interop.acquire(shared, |_, ((buffers, image, depths), distances, smoke)| {
            sight.iter().zip(distances).try_for_each(|(sight, image)| sight.copy_from(image))?;
            SmokeLooks::paint(systems, &world.scene.light, smoke)?;
            for (&Drawn { index, span }, buffer) in drawn.iter().zip(buffers) {
                systems[index].fill_sprites((view, order), span, buffer)?;
            }
            let Some((accumulator, image)) = accumulator.zip(image) else { return Ok(()) };
            for &index in splatted.iter().filter(|_| depths.is_some()) {
                systems[index].splat(view, accumulator, depths)?;
            }
            accumulator.resolve(image)
        })
    }

    /// What is opaque, liquids, smoke, and then the rest in order. All points go where the first system of them is.
    fn draw_particles(
        &mut self,
        painter: &Painter,
        (world, shot, camera): (&World, &Shot, &Camera),
        first_points: Option<usize>,
        drawn: &[Drawn],
    ) -> Result<()> {
        let Some((stage, gather)) = &self.stage else { return Ok(()) };
        let mut turns: Vec<_> = drawn.iter().zip(&self.sprites).collect();
        let turn_of = |index: usize| {
            let keys = &world.simulation.systems()[index].description().draw;
            (keys.blending() != scene::Blend::Opaque, keys.mode == Mode::Liquid, index)
        };
        turns.sort_by_key(|(drawn, _)| turn_of(drawn.index));
        let draw = |&(&Drawn { index, span }, buffer): &(&Drawn, &SharedBuffer<Vec4>)| {
            let system = &world.simulation.systems()[index];
            let described = (system.description(), system.growth());
            let sprites = (buffer.gl(), span * system.sprites_per_particle());
            let (look, keys) = (&world.looks.systems[index], &system.description().draw);
            match self.liquid.as_ref().filter(|_| keys.mode == Mode::Liquid) {
                Some(liquid) => {
                    liquid.draw(painter, (stage, shot), (look, keys, system.mean_size()), sprites)
                }
                None => look.draw(painter, (stage, shot), described, sprites),
            }
        };
        let opaque = turns.partition_point(|(drawn, _)| !turn_of(drawn.index).0);
        turns.drain(..opaque).try_for_each(|turn| draw(&turn))?;
        self.smoke.draw(painter, (stage, shot), (world, camera))?;
        let points = self.points.as_ref().and_then(|points| points.light.as_ref());
        let Some((index, points)) = first_points.zip(points) else {
            return turns.iter().try_for_each(draw);
        };
        let earlier = turns.partition_point(|(drawn, _)| turn_of(drawn.index) < turn_of(index));
        turns[..earlier].iter().try_for_each(draw)?;
        gather.draw(painter, points.gl(), stage.light.surface(), Blend::Over)?;
        turns[earlier..].iter().try_for_each(draw)
    }

    /// Allocates what this frame needs and is not there yet.
    fn reserve(
        &mut self,
        world: &World,
        has_points: bool,
        has_scenery: bool,
        drawn: &[Drawn],
    ) -> Result<()> {
        self.sprites.truncate(drawn.len());
        for (place, &Drawn { index, span }) in drawn.iter().enumerate() {
            let system = &world.simulation.systems()[index];
            if system.description().draw.mode == Mode::Liquid && self.liquid.is_none() {
                self.liquid = Some(Liquid::new(self.interop.gl(), self.size)?);
            }
            let bytes = world.looks.systems[index].stride * system.sprites_per_particle();
            let each = bytes / size_of::<Vec4>();
            self.reserve_sprites(place, span * each, system.capacity() * each)?;
        }
        let (interop, gl, size) = (&self.interop, self.interop.gl(), self.size);
        if has_points && self.points.is_none() {
            self.points = Some(Points::new(interop, size)?);
        }
        let has_solids = has_scenery || world.looks.solids.is_some();
        if !(has_points && has_solids) {
            self.depths = None;
        } else if self.depths.is_none() {
            let texture = interop.texture_2d(size, Format::R32F, Access::Read)?;
            let target = Framebuffer::new(gl, &[Attachment::Texture(texture.gl())])?;
            self.depths = Some((target, texture));
        }
        self.smoke.reserve(interop, world)?;
        self.is_points_only =
            has_points && drawn.is_empty() && !has_solids && self.smoke.is_empty();
        if has_points && !self.is_points_only {
            self.points.iter_mut().try_for_each(Points::reserve_light)?;
        }
        let has_depth = has_scenery || world.looks.uses_depth();
        self.stage.take_if(|(stage, _)| stage.depth().is_some() != has_depth);
        if !self.is_points_only && self.stage.is_none() {
            self.stage = Some((Stage::new(gl, size, has_depth)?, Gather::new(gl)?));
        }
        Ok(())
    }

    /// Buffers follow the live particles and not the capacity. They grow in few, large steps.
    fn reserve_sprites(&mut self, place: usize, used: usize, most: usize) -> Result<()> {
        if self.sprites.get(place).is_none_or(|buffer| buffer.len() < used) {
            let len = (used * 4).max(1 << 18).min(most);
            if place < self.sprites.len() {
                self.sprites.remove(place);
            }
            self.sprites.insert(place, self.interop.buffer(len, Access::Write)?);
        }
        self.sprites[place].set_used_len(used);
        Ok(())
    }
}
