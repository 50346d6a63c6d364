//! A host's OpenGL state neither changes nor matters.

use emberglow::glow::{self, HasContext};
use emberglow::{Embedded, Offscreen, PixelFormat};

use super::host::{Host, SIDE};
use super::{CLOUDS, colliding, left_wall, one_sprite};
use crate::engine::AsScene;

const SWITCHES: [u32; 18] = [
    glow::BLEND,
    glow::CLIP_DISTANCE0,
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
    glow::SCISSOR_TEST,
    glow::STENCIL_TEST,
];
const VALUES: [u32; 25] = [
    glow::ACTIVE_TEXTURE,
    glow::ARRAY_BUFFER_BINDING,
    glow::BLEND_COLOR,
    glow::CLIP_DEPTH_MODE,
    glow::CLIP_ORIGIN,
    glow::COLOR_WRITEMASK,
    glow::CULL_FACE_MODE,
    glow::CURRENT_PROGRAM,
    glow::DEPTH_FUNC,
    glow::DEPTH_RANGE,
    glow::DEPTH_WRITEMASK,
    glow::DRAW_FRAMEBUFFER_BINDING,
    glow::ELEMENT_ARRAY_BUFFER_BINDING,
    glow::FRONT_FACE,
    glow::PACK_ROW_LENGTH,
    glow::PIXEL_UNPACK_BUFFER_BINDING,
    glow::POLYGON_MODE,
    glow::PROVOKING_VERTEX,
    glow::READ_FRAMEBUFFER_BINDING,
    glow::RENDERBUFFER_BINDING,
    glow::SCISSOR_BOX,
    glow::STENCIL_FUNC,
    glow::UNPACK_ROW_LENGTH,
    glow::VERTEX_ARRAY_BINDING,
    glow::VIEWPORT,
];
const OF_DRAW_BUFFERS: [u32; 7] = [
    glow::BLEND,
    glow::BLEND_EQUATION_RGB,
    glow::BLEND_EQUATION_ALPHA,
    glow::BLEND_SRC_RGB,
    glow::BLEND_DST_RGB,
    glow::BLEND_SRC_ALPHA,
    glow::BLEND_DST_ALPHA,
];
const OF_UNITS: [u32; 3] =
    [glow::TEXTURE_BINDING_2D, glow::TEXTURE_BINDING_3D, glow::SAMPLER_BINDING];
const UNITS: u32 = 12;

fn state(host: &Host) -> Vec<(u32, [f32; 4])> {
    let gl = &host.gl;
    // SAFETY: the context is current, and no query has over four values.
    unsafe {
        let get = |name| {
            let mut values = [0.0; 4];
            gl.get_parameter_f32_slice(name, &mut values);
            (name, values)
        };
        let mut state: Vec<_> = SWITCHES.into_iter().chain(VALUES).map(get).collect();
        let of_buffers =
            |name| [0, 1, 2, 3].map(|index| gl.get_parameter_indexed_i32(name, index) as f32);
        state.extend(OF_DRAW_BUFFERS.map(|name| (name, of_buffers(name))));
        let cuts = |index| f32::from(host.call::<u8>(c"glIsEnabledi", glow::SCISSOR_TEST, index));
        state.push((glow::SCISSOR_TEST, [0, 1, 2, 3].map(cuts)));
        let active = gl.get_parameter_i32(glow::ACTIVE_TEXTURE) as u32;
        for unit in 0..UNITS {
            gl.active_texture(glow::TEXTURE0 + unit);
            state.extend(OF_UNITS.map(get));
        }
        gl.active_texture(active);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
        state
    }
}

fn make_hostile(host: &Host) {
    let gl = &host.gl;
    host.call::<()>(c"glClipControl", glow::UPPER_LEFT, glow::ZERO_TO_ONE);
    // SAFETY: the context is current, and no data is passed.
    unsafe {
        SWITCHES.into_iter().for_each(|name| gl.enable(name));
        gl.scissor(1, 1, 2, 2);
        gl.viewport(3, 4, 5, 6);
        gl.stencil_func(glow::NEVER, 1, 1);
        gl.color_mask(false, true, false, false);
        gl.polygon_mode(glow::FRONT_AND_BACK, glow::LINE);
        gl.polygon_offset(9.0, 1e6);
        gl.cull_face(glow::FRONT_AND_BACK);
        gl.front_face(glow::CW);
        gl.sample_coverage(0.25, false);
        gl.depth_func(glow::NEVER);
        gl.depth_mask(false);
        gl.depth_range_f64(0.75, 0.5);
        gl.blend_color(0.1, 0.2, 0.3, 0.4);
        gl.blend_equation_separate(glow::MIN, glow::FUNC_SUBTRACT);
        gl.blend_func_separate(glow::ZERO, glow::DST_COLOR, glow::SRC_ALPHA, glow::ONE);
        gl.blend_func_draw_buffer(2, glow::DST_ALPHA, glow::ZERO);
        gl.disable_draw_buffer(glow::BLEND, 1);
        gl.disable_draw_buffer(glow::SCISSOR_TEST, 1);
        gl.pixel_store_i32(glow::UNPACK_ROW_LENGTH, 7);
        for target in [glow::ARRAY_BUFFER, glow::ELEMENT_ARRAY_BUFFER, glow::PIXEL_UNPACK_BUFFER] {
            gl.bind_buffer(target, gl.create_buffer().ok());
        }
        // A new sampler wants mipmaps, so a texture that has none reads as black through it.
        let sampler = gl.create_sampler().unwrap();
        gl.sampler_parameter_i32(sampler, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
        for unit in 0..UNITS {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_sampler(unit, Some(sampler));
            gl.bind_texture(glow::TEXTURE_2D, gl.create_texture().ok());
            gl.bind_texture(glow::TEXTURE_3D, gl.create_texture().ok());
        }
        gl.active_texture(glow::TEXTURE1);
        for target in [glow::READ_FRAMEBUFFER, glow::DRAW_FRAMEBUFFER] {
            gl.bind_framebuffer(target, gl.create_framebuffer().ok());
        }
    }
}

#[test]
fn a_hostile_state_is_kept_by_every_call_and_changes_no_picture() {
    let scene = format!(
        "{CLOUDS}[[system]]\nemit = {{ burst = 1, position = [2, 2, 0] }}\n\
         draw = {{ mode = 'mesh', mesh = 'builtin:cube', size = 1 }}\n\
         [[system]]\nemit = {{ burst = 1, position = [2, -2, 0] }}\n\
         draw = {{ texture = 'builtin:smoke', blend = 'alpha', size = 2, soft = 0.5 }}\n{}",
        colliding("burst = 1", 0.0, "type = 'depth'")
    );
    let pictures = [false, true].map(|is_hostile| {
        let host = Host::new();
        let mut target = host.target(glow::RGBA16F, glow::DEPTH24_STENCIL8, 4);
        (target.view.bloom, target.view.tonemap) = (true, true);
        host.start(&target, &[left_wall(1.0)]);
        if is_hostile {
            make_hostile(&host);
        }
        let before = state(&host);
        let check = |call| assert_eq!(state(&host), before, "after {call}");

        let mut world = host.world(&scene);
        check("World::new");
        world.load(&one_sprite("texture = 'builtin:glow'").scene(), 1).unwrap();
        check("World::load");
        let mut embedded = Embedded::new(&host.interop).unwrap();
        check("Embedded::new");
        embedded.draw(&mut world, &target.view).unwrap();
        check("Embedded::draw");
        let mut broken = target.view;
        broken.framebuffer = Some(glow::NativeFramebuffer(9999.try_into().unwrap()));
        embedded.draw(&mut world, &broken).unwrap_err();
        check("a failed Embedded::draw");
        let mut offscreen = Offscreen::new(&host.interop, [SIDE; 2], 1).unwrap();
        offscreen.draw(&mut world).unwrap();
        let alone = offscreen.read_later(PixelFormat::Srgb8).unwrap().wait().unwrap();
        check("Offscreen");
        drop((world, embedded, offscreen));
        check("drop");

        // SAFETY: the context is current.
        unsafe {
            SWITCHES.into_iter().for_each(|name| host.gl.disable(name));
            host.gl.color_mask(true, true, true, true);
        }
        (host.read(&target), alone)
    });
    assert!(pictures[0].0.light(0, 0..SIDE) > 10.0);
    assert!(pictures[0].0 == pictures[1].0, "the embedded pictures differ");
    assert!(pictures[0].1 == pictures[1].1, "the offscreen pictures differ");
}

#[test]
fn a_picture_that_the_driver_drops_is_an_error() {
    let host = Host::new();
    let mut world = host.world(&one_sprite(""));
    let mut offscreen = Offscreen::new(&host.interop, [SIDE; 2], 1).unwrap();
    let mut picture = || {
        offscreen.draw(&mut world).unwrap();
        offscreen.read_later(PixelFormat::Srgb8).unwrap().wait()
    };
    picture().unwrap();
    // Like a reset context, a condition that is false drops every draw and raises no error.
    // SAFETY: the context is current.
    unsafe {
        let nothing = host.gl.create_query().unwrap();
        host.gl.begin_query(glow::SAMPLES_PASSED, nothing);
        host.gl.end_query(glow::SAMPLES_PASSED);
        host.call::<()>(c"glBeginConditionalRender", nothing.0.get(), glow::QUERY_WAIT);
    }
    let error = picture().unwrap_err();
    assert!(error.exit_status() == 3 && error.to_string().contains("stopped drawing"), "{error}");
}
