//! The same tests on every route.
//!
//! They run on `copy` and `host-pointer`, or on the route that `EMBERGLOW_TEST_ROUTE` names. The
//! `gpu` set runs them on the routes that need a GPU. None of them reads a file of the project's.

mod buffers;
mod hosts;
mod images;
mod platforms;

use emberglow::cl::{DeviceKind, Kernel, Program, Source};
use emberglow::interop::{Interop, Options, Route};
use emberglow::platform::Headless;

const KERNELS: &str = "
kernel void scramble(global uint *values) {
    size_t i = get_global_id(0);
    values[i] = values[i] * 3 + (uint)i;
}
kernel void swizzle(global float3 *values) { values[get_global_id(0)] = values[get_global_id(0)].zxy; }

#define AT (int2)(get_global_id(0), get_global_id(1))
constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
kernel void copy_floats(read_only image2d_t from, write_only image2d_t to) {
    write_imagef(to, AT, read_imagef(from, exact, AT));
}
kernel void copy_integers(read_only image2d_t from, write_only image2d_t to) {
    write_imageui(to, AT, read_imageui(from, exact, AT));
}
kernel void paint(write_only image2d_t to, float blue) {
    write_imagef(to, AT, (float4)(convert_float2(AT), blue, 1));
}
kernel void sample_volume(read_only image3d_t from, global float4 *to) {
    int4 at = (int4)(AT, get_global_id(2), 0);
    to[(at.z * get_image_height(from) + at.y) * get_image_width(from) + at.x] = read_imagef(from, exact, at);
}
";

fn kernel(interop: &Interop, name: &str) -> Kernel {
    let source = Source::new("sharing tests").file("sharing.cl", KERNELS);
    Program::build(interop.cl(), &source).unwrap().kernel(name).unwrap()
}

fn open(route: Route) -> Interop {
    try_to_open(route).unwrap()
}

fn try_to_open(route: Route) -> emberglow::Result<Interop> {
    let interop = Headless::new(&Options::default().with_route(route))?.interop().clone();
    println!("{interop}");
    assert_eq!(interop.route(), route);
    Ok(interop)
}

fn on_usual_routes(test: impl Fn(&Interop)) {
    if let Ok(name) = std::env::var("EMBERGLOW_TEST_ROUTE") {
        return test(&open(name.parse().unwrap()));
    }
    let copying = open(Route::Copy);
    test(&copying);
    match try_to_open(Route::HostPointer) {
        Err(refusal) if copying.cl().device().info().kind == DeviceKind::Gpu => {
            assert!(refusal.to_string().contains("memory of its own"), "{refusal}");
        }
        opened => test(&opened.unwrap()),
    }
}

macro_rules! on_every_route {
    ($($module:ident::$test:ident,)+) => {
        $(#[test]
        fn $test() {
            on_usual_routes($module::$test);
        })+

        mod gpu {
            on_every_route!(@gpu gl_sharing GlSharing $($module $test)+);
            on_every_route!(@gpu external_memory ExternalMemory $($module $test)+);
            on_every_route!(@gpu copy Copy $($module $test)+);
        }
    };
    (@gpu $set:ident $route:ident $($module:ident $test:ident)+) => {
        mod $set {
            use crate::sharing::*;

            $(#[test]
            #[ignore = "needs a GPU"]
            fn $test() {
                let interop = open(Route::$route);
                assert_eq!(interop.cl().device().info().kind, emberglow::cl::DeviceKind::Gpu);
                $module::$test(&interop);
            })+
        }
    };
}

on_every_route! {
    buffers::a_kernel_works_on_a_buffer_of_any_length,
    buffers::three_floats_take_the_room_of_four,
    buffers::random_writes_from_both_sides_match_a_model,
    buffers::what_a_kernel_leaves_untouched_stays,
    buffers::a_prefix_is_handed_over,
    buffers::one_scope_takes_objects_in_any_shape,
    buffers::objects_come_back_after_an_error_and_a_panic,
    buffers::mistakes_are_refused_with_their_cause,
    buffers::file_descriptors_are_not_leaked,
    images::a_kernel_copies_textures_of_every_format,
    images::a_kernel_copies_renderbuffers_of_every_format,
    images::a_volume_passes_both_ways,
    images::new_images_hold_zeros_and_keep_what_is_written,
    images::every_frame_shows_its_own_pixels,
    images::a_kernel_sees_what_opengl_drew,
    images::objects_tell_their_opengl_side,
    images::impossible_sizes_are_refused,
    hosts::a_hosts_state_neither_matters_nor_changes,
    hosts::a_hosts_context_can_be_joined,
    hosts::two_contexts_share_a_thread,
    hosts::objects_may_be_dropped_in_any_order,
}
