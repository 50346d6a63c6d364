//! Sets a host's state aside while the engine draws, and puts it back.

use glow::HasContext;

use crate::gl::Context;
use crate::gl::functions::Functions;

/// More than any of the engine's draws binds.
const TEXTURE_UNITS: u32 = 8;
/// What OpenGL 3.3 has at least.
const CLIP_DISTANCES: u32 = 8;

/// Each would change an image, or is changed by a draw.
const CAPABILITIES: [u32; 15] = [
    glow::COLOR_LOGIC_OP,
    glow::CULL_FACE,
    glow::DEPTH_CLAMP,
    glow::DEPTH_TEST,
    glow::DITHER,
    glow::FRAMEBUFFER_SRGB,
    glow::POLYGON_OFFSET_FILL,
    glow::POLYGON_SMOOTH,
    glow::PRIMITIVE_RESTART,
    glow::RASTERIZER_DISCARD,
    glow::SAMPLE_ALPHA_TO_COVERAGE,
    glow::SAMPLE_ALPHA_TO_ONE,
    glow::SAMPLE_COVERAGE,
    glow::SAMPLE_MASK,
    glow::STENCIL_TEST,
];
/// `GL_ALPHA_TEST` and `GL_POLYGON_STIPPLE`, which only the compatibility profile has.
const OLD_CAPABILITIES: [u32; 2] = [0x0BC0, 0x0B42];
const BLENDING: [u32; 6] = [
    glow::BLEND_EQUATION_RGB,
    glow::BLEND_EQUATION_ALPHA,
    glow::BLEND_SRC_RGB,
    glow::BLEND_DST_RGB,
    glow::BLEND_SRC_ALPHA,
    glow::BLEND_DST_ALPHA,
];

type Undo = Box<dyn FnOnce(&glow::Context)>;

/// While this lives, the state that a `DrawContext` does not set is OpenGL's default.
#[must_use = "the state is put back when this is dropped"]
pub(crate) struct HostState {
    undo: Vec<Undo>,
    context: Context,
}

impl HostState {
    pub fn set_aside(context: &Context) -> Self {
        let mut state = Self { undo: Vec::new(), context: context.clone() };
        let gl = context.current();
        state.capabilities(gl);
        state.bindings(gl);
        state.rasteriser(gl);
        state.draw_buffers(gl);
        state.viewports(gl);
        state
    }

    /// Makes clockwise faces the front ones, for a view that is mirrored.
    pub fn mirror(&self) {
        // SAFETY: the context is current, and state touches no memory of ours.
        unsafe { self.context.current().front_face(glow::CW) }
    }

    fn later(&mut self, undo: impl FnOnce(&glow::Context) + 'static) {
        self.undo.push(Box::new(undo));
    }

    fn capabilities(&mut self, gl: &glow::Context) {
        // SAFETY: the context is current here and when this is dropped, and has these capabilities.
        unsafe {
            let profile = gl.get_parameter_i32(glow::CONTEXT_PROFILE_MASK) as u32;
            let is_old = profile & glow::CONTEXT_COMPATIBILITY_PROFILE_BIT != 0;
            let old = OLD_CAPABILITIES.into_iter().filter(|_| is_old);
            let clips = (0..CLIP_DISTANCES).map(|index| glow::CLIP_DISTANCE0 + index);
            for name in CAPABILITIES.into_iter().chain(old).chain(clips) {
                let was_on = gl.is_enabled(name);
                gl.disable(name);
                self.later(move |gl| switch(gl, name, was_on));
            }
        }
    }

    fn bindings(&mut self, gl: &glow::Context) {
        // SAFETY: the context is current here and when this is dropped, and each query is one name.
        unsafe {
            let active = gl.get_parameter_i32(glow::ACTIVE_TEXTURE) as u32;
            for unit in 0..TEXTURE_UNITS {
                gl.active_texture(glow::TEXTURE0 + unit);
                let flat = gl.get_parameter_texture(glow::TEXTURE_BINDING_2D);
                let volume = gl.get_parameter_texture(glow::TEXTURE_BINDING_3D);
                let sampler = gl.get_parameter_sampler(glow::SAMPLER_BINDING);
                gl.bind_sampler(unit, None);
                self.later(move |gl| {
                    gl.active_texture(glow::TEXTURE0 + unit);
                    gl.bind_texture(glow::TEXTURE_2D, flat);
                    gl.bind_texture(glow::TEXTURE_3D, volume);
                    gl.bind_sampler(unit, sampler);
                });
            }
            let program = gl.get_parameter_program(glow::CURRENT_PROGRAM);
            let vertex_array = gl.get_parameter_vertex_array(glow::VERTEX_ARRAY_BINDING);
            let buffer = gl.get_parameter_buffer(glow::ARRAY_BUFFER_BINDING);
            let framebuffer = gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING);
            self.later(move |gl| {
                gl.active_texture(active);
                gl.use_program(program);
                gl.bind_vertex_array(vertex_array);
                gl.bind_buffer(glow::ARRAY_BUFFER, buffer);
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, framebuffer);
            });
        }
    }

    fn rasteriser(&mut self, gl: &glow::Context) {
        let Functions { provoking_vertex, clip_control, .. } = *self.context.functions();
        // SAFETY: the context is current here and when this is dropped, and each query has room for
        // its answer.
        unsafe {
            let number = |name| gl.get_parameter_i32(name) as u32;
            let [winding, provoking, comparison, writes_depth] =
                [glow::FRONT_FACE, glow::PROVOKING_VERTEX, glow::DEPTH_FUNC, glow::DEPTH_WRITEMASK]
                    .map(number);
            let (mut modes, mut color) = ([0; 2], [0.0; 4]);
            gl.get_parameter_i32_slice(glow::POLYGON_MODE, &mut modes);
            gl.get_parameter_f32_slice(glow::BLEND_COLOR, &mut color);
            gl.front_face(glow::CCW);
            gl.polygon_mode(glow::FRONT_AND_BACK, glow::FILL);
            provoking_vertex(glow::LAST_VERTEX_CONVENTION);
            self.later(move |gl| {
                gl.front_face(winding);
                provoking_vertex(provoking);
                gl.depth_func(comparison);
                gl.depth_mask(writes_depth != 0);
                gl.blend_color(color[0], color[1], color[2], color[3]);
                gl.polygon_mode(glow::FRONT_AND_BACK, modes[0] as u32);
                // Only the compatibility profile has a mode for each side.
                if modes[1] != 0 && modes[1] != modes[0] {
                    gl.polygon_mode(glow::BACK, modes[1] as u32);
                }
            });
            if let Some(clip_control) = clip_control
                && self.context.has_extension("GL_ARB_clip_control")
            {
                let [origin, range] = [glow::CLIP_ORIGIN, glow::CLIP_DEPTH_MODE].map(number);
                clip_control(glow::LOWER_LEFT, glow::NEGATIVE_ONE_TO_ONE);
                self.later(move |_| clip_control(origin, range));
            }
        }
    }

    /// A draw sets masks and blending for all buffers at once, and a host may have set them apart.
    fn draw_buffers(&mut self, gl: &glow::Context) {
        let Functions { get_booleans_indexed, is_enabled_indexed, .. } = *self.context.functions();
        let blends_apart =
            gl.version().major >= 4 || self.context.has_extension("GL_ARB_draw_buffers_blend");
        // SAFETY: the context is current here and when this is dropped, and a mask has four values.
        unsafe {
            let state_of = |index| {
                let mut mask = [0; 4];
                get_booleans_indexed(glow::COLOR_WRITEMASK, index, mask.as_mut_ptr());
                let blending = BLENDING.map(|name| match blends_apart {
                    true => gl.get_parameter_indexed_i32(name, index) as u32,
                    false => gl.get_parameter_i32(name) as u32,
                });
                (
                    mask.map(|channel| channel != 0),
                    is_enabled_indexed(glow::BLEND, index) != 0,
                    blending,
                )
            };
            let first = state_of(0);
            let others = (1..gl.get_parameter_i32(glow::MAX_DRAW_BUFFERS) as u32)
                .map(|index| (index, state_of(index)));
            let apart: Vec<_> = others.filter(|(_, state)| *state != first).collect();
            self.later(move |gl| {
                let ([red, green, blue, alpha], blends, [rgb, of_alpha, a, b, c, d]) = first;
                gl.color_mask(red, green, blue, alpha);
                switch(gl, glow::BLEND, blends);
                // One equation for both takes in the advanced ones, which cannot be separate.
                match rgb == of_alpha {
                    true => gl.blend_equation(rgb),
                    false => gl.blend_equation_separate(rgb, of_alpha),
                }
                gl.blend_func_separate(a, b, c, d);
                for (index, ([red, green, blue, alpha], blends, blending)) in apart {
                    gl.color_mask_draw_buffer(index, red, green, blue, alpha);
                    match blends {
                        true => gl.enable_draw_buffer(glow::BLEND, index),
                        false => gl.disable_draw_buffer(glow::BLEND, index),
                    }
                    if blending != first.2 {
                        let [rgb, of_alpha, a, b, c, d] = blending;
                        match rgb == of_alpha {
                            true => gl.blend_equation_draw_buffer(index, rgb),
                            false => gl.blend_equation_separate_draw_buffer(index, rgb, of_alpha),
                        }
                        gl.blend_func_separate_draw_buffer(index, a, b, c, d);
                    }
                }
            });
        }
    }

    fn viewports(&mut self, gl: &glow::Context) {
        let Functions { get_floats_indexed, get_doubles_indexed, is_enabled_indexed, .. } =
            *self.context.functions();
        let has_many = (gl.version().major, gl.version().minor) >= (4, 1)
            || self.context.has_extension("GL_ARB_viewport_array");
        // SAFETY: the context is current here and when this is dropped. A viewport has four values,
        // and a range has two.
        unsafe {
            if let Some((get, get_wide)) = get_floats_indexed.zip(get_doubles_indexed)
                && has_many
            {
                let count = gl.get_parameter_i32(glow::MAX_VIEWPORTS);
                let mut areas = vec![[0.0; 4]; count as usize];
                let (mut ranges, mut cut) = (vec![[0.0; 2]; count as usize], Vec::new());
                for (index, (area, range)) in (0..).zip(areas.iter_mut().zip(&mut ranges)) {
                    get(glow::VIEWPORT, index, area.as_mut_ptr());
                    get_wide(glow::DEPTH_RANGE, index, range.as_mut_ptr());
                    cut.extend(
                        (is_enabled_indexed(glow::SCISSOR_TEST, index) != 0).then_some(index),
                    );
                }
                self.later(move |gl| {
                    gl.viewport_f32_slice(0, count, &areas);
                    gl.depth_range_f64_slice(0, count, &ranges);
                    gl.disable(glow::SCISSOR_TEST);
                    cut.into_iter()
                        .for_each(|index| gl.enable_draw_buffer(glow::SCISSOR_TEST, index));
                });
            } else {
                let (mut area, mut range) = ([0; 4], [0.0; 2]);
                gl.get_parameter_i32_slice(glow::VIEWPORT, &mut area);
                gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range);
                let cuts = gl.is_enabled(glow::SCISSOR_TEST);
                self.later(move |gl| {
                    gl.viewport(area[0], area[1], area[2], area[3]);
                    gl.depth_range_f64(range[0].into(), range[1].into());
                    switch(gl, glow::SCISSOR_TEST, cuts);
                });
            }
            gl.depth_range_f64(0.0, 1.0);
            gl.disable(glow::SCISSOR_TEST);
        }
    }
}

impl Drop for HostState {
    fn drop(&mut self) {
        let gl = self.context.current();
        self.undo.drain(..).for_each(|undo| undo(gl));
    }
}

fn switch(gl: &glow::Context, capability: u32, on: bool) {
    // SAFETY: the context is current, and state touches no memory of ours.
    unsafe { if on { gl.enable(capability) } else { gl.disable(capability) } }
}
