//! The OpenCL layer, on the best device that there is.

use std::sync::LazyLock;

use emberglow::cl::{
    self, Addressing, Arg, Buffer, ChannelOrder, ChannelType, Context, Coordinates, Filter, Image,
    ImageFormat, ImageKind, Kernel, Local, Program, Queue, Region, Sampler, Source, Work,
};
use emberglow::glam::{Mat4, Vec3, Vec4};
use emberglow::{Error, Result};

emberglow::structure! {
    /// Its layout differs between Rust and OpenCL C.
    pub struct Body {
        /// Followed by padding.
        pub mass: f32,
        /// 16 bytes on the device.
        pub position: Vec3,
        /// The size is not a power of two.
        pub tag: u8,
    }
}

const KERNELS: &str = "
typedef unsigned int count_t;
#define HIDDEN float
typedef HIDDEN real;

kernel void visit(global uint *visits, uint width, uint height) {
    visits[(get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0)] += 1;
}

kernel void mixed(global Body *bodies, Body body, constant unsigned int *table, count_t index,
                  real scale, global void *raw, global float *absent, float16 matrix, float3 shift) {
    body.position = body.position * scale + shift + matrix.scde;
    body.mass = table[index] + THIRD;
    body.tag += absent == 0;
    bodies[1] = body;
    *(global short *)raw = -2;
}

kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void reverse(global int *values, local int *scratch) {
    scratch[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = scratch[3 - get_local_id(0)];
}

kernel void blend(read_only image2d_t source, sampler_t sampler, write_only image2d_t target) {
    write_imagef(target, (int2)(0, 0), read_imagef(source, sampler, (float2)(1.0f, 0.5f)));
}";

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let source = Source::new("the test kernels")
        .define("THIRD", 1.0f32 / 3.0)
        .file("body.cl", Body::layout().opencl())
        .file("kernels.cl", KERNELS);
    Program::build(&new_context(), &source).unwrap()
});

fn new_context() -> Context {
    Context::new(&cl::devices().unwrap()[0]).unwrap()
}

fn shared() -> (&'static Context, &'static Queue) {
    (PROGRAM.context(), PROGRAM.context().queue())
}

fn kernel(name: &str) -> Kernel {
    PROGRAM.kernel(name).unwrap()
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, parts: &[&str]) {
    let error = result.err().expect("it was accepted");
    assert_eq!(error.exit_status(), 2, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "{part:?} is not in: {error}");
    }
}

#[test]
fn many_threads_make_their_own_contexts() {
    std::thread::scope(|scope| {
        for number in 0..8 {
            scope.spawn(move || {
                let context = new_context();
                let buffer = Buffer::from_slice(&context, &[number; 100]).unwrap();
                assert_eq!(context.queue().read(&buffer, ..).unwrap(), [number; 100]);
            });
        }
    });
}

#[test]
fn a_new_buffer_in_the_place_of_a_dropped_one_reaches_the_kernel() {
    let ((context, queue), visit) = (shared(), kernel("visit"));
    for start in 0..50u32 {
        let visits = Buffer::from_slice(context, &[start]).unwrap();
        for _ in 0..2 {
            queue.launch(&visit, 1, (&visits, 1u32, 1u32)).unwrap();
        }
        assert_eq!(queue.read(&visits, ..).unwrap(), [start + 2]);
    }
}

#[test]
fn devices_report_at_least_the_limits_of_the_standard() {
    for device in cl::devices().unwrap() {
        let info = device.info();
        assert!(info.version.starts_with("OpenCL ") && !info.name.contains('\0'), "{info:?}");
        assert!((128 << 20..=info.global_memory).contains(&info.max_allocation), "{info:?}");
        assert!(info.local_memory >= 32 << 10 && info.base_alignment >= 128, "{info:?}");
        assert!(
            info.has_extension("cl_khr_byte_addressable_store") && !info.has_extension("cl_khr")
        );
        assert_eq!(info.uuid.is_some(), info.has_extension("cl_khr_device_uuid"));
        assert!(device.platform().extension_function("clNoSuchFunction").is_none());
    }
}

#[test]
fn random_commands_agree_with_a_vector() {
    let (context, queue) = shared();
    let mut random = fastrand::Rng::with_seed(5);
    let body = |n: u8| Body { mass: n.into(), position: Vec3::splat(-f32::from(n)), tag: n };
    let mut twin = vec![body(0); 300];
    let buffer = Buffer::<Body>::new(context, twin.len()).unwrap();
    let mut pending = Vec::new();
    for _ in 0..600 {
        let len = random.usize(..150);
        let start = random.usize(..=150 - len);
        let (range, value) = (start..start + len, body(random.u8(..)));
        match random.u8(..6) {
            0 => {
                twin[range.clone()].fill_with(|| body(random.u8(..)));
                queue.write(&buffer, start, &twin[range]).unwrap();
            }
            1 => {
                twin[range.clone()].fill(value);
                queue.fill(&buffer, range, value).unwrap();
            }
            2 => {
                twin.copy_within(range.clone(), 150);
                queue.copy(&buffer, range, &buffer, 150).unwrap();
            }
            3 => {
                twin[range.clone()].iter_mut().for_each(|body| body.tag ^= 1);
                let flip = |_, body: Body| Body { tag: body.tag ^ 1, ..body };
                queue.map(&buffer, range, |bodies| bodies.update(flip)).unwrap();
            }
            4 => drop(queue.read_later(&buffer, range).unwrap()),
            _ => pending.push((queue.read_later(&buffer, ..).unwrap(), twin.clone())),
        }
    }
    for (read, expected) in pending {
        assert_eq!(read.wait().unwrap(), expected);
    }
}

#[test]
fn large_and_empty_buffers_keep_their_values() {
    let (context, queue) = shared();
    let values: Vec<u64> = (0..2_200_001).collect();
    let buffer = Buffer::from_slice(context, &values).unwrap();
    queue.fill(&buffer, 1..3, 9).unwrap();
    assert_eq!(queue.read(&buffer, ..=3).unwrap(), [0, 9, 9, 3]);
    assert!(queue.read(&buffer, 3..).unwrap() == values[3..]);
    assert_eq!(queue.read(&Buffer::<Vec3>::new(context, 0).unwrap(), ..).unwrap(), []);
}

#[test]
fn wrong_buffer_commands_are_refused() {
    let (context, queue) = shared();
    let buffer = Buffer::<u32>::new(context, 4).unwrap();
    assert_refused(queue.read(&buffer, 2..5), &["Queue::read", "2..5", "of 4"]);
    assert_refused(queue.write(&buffer, usize::MAX, &[1]), &["Queue::write"]);
    assert_refused(queue.copy(&buffer, 0..2, &buffer, 1), &["overlap"]);
    assert_refused(new_context().queue().fill(&buffer, .., 1), &["another context"]);
    let launch = || queue.launch(&kernel("visit"), 4, (&buffer, 0u32, 0u32));
    assert_refused(queue.map(&buffer, .., |_| launch()).unwrap(), &["visits", "is mapped"]);
    assert_refused(queue.map(&buffer, .., |_| queue.read(&buffer, ..)).unwrap(), &["is mapped"]);
    assert!(matches!(Buffer::<Vec4>::new(context, usize::MAX), Err(Error::TooLarge { .. })));
}

#[test]
fn kernels_work_on_borrowed_host_memory() {
    let (context, queue) = shared();
    let mut values = [5u32, 6, 7];
    let outcome = Buffer::with_host_memory(context, &mut values, |buffer| {
        queue.map(buffer, 1.., |values| values.as_mut_slice().unwrap()[0] = 20)?;
        queue.launch(&kernel("visit"), 3, (buffer, 0u32, 0u32))?;
        queue.read(buffer, 9..)
    });
    assert_refused(outcome, &["Queue::read"]);
    assert_eq!(values, [6, 21, 8]);
    assert_refused(Buffer::with_host_memory(context, &mut [Vec3::X], |_| Ok(())), &["16", "12"]);
}

#[test]
fn any_count_runs_each_work_item_once() {
    let (context, queue) = shared();
    let visit = kernel("visit");
    let lines = [0, 1, 63, 1000, 65_537].map(|count| (Work::from(count), [count, 1, 1]));
    let others = [(Work::from([70, 9]), [70, 9, 1]), (Work::from([3, 5, 7]), [3, 5, 7])];
    for (work, [x, y, z]) in lines.into_iter().chain(others) {
        let count: usize = x * y * z;
        let visits = Buffer::<u32>::new(context, count + 300).unwrap();
        let times =
            queue.launch(&visit, work, (&visits, x as u32, y as u32)).unwrap().times().unwrap();
        assert!(times.queued <= times.started && times.started <= times.ended, "{times:?}");
        let expected: Vec<u32> = (0..visits.len()).map(|index| (index < count).into()).collect();
        assert!(queue.read(&visits, ..).unwrap() == expected, "{work:?}");
    }
}

#[test]
fn a_kernel_that_asks_for_the_size_of_its_launch_sees_all_of_it() {
    let (context, queue) = shared();
    let text =
        "kernel void size(global uint *sizes) { sizes[get_global_id(0)] = get_global_size(0); }";
    let program = Program::build(context, &Source::new("size").file("size.cl", text)).unwrap();
    let sizes = Buffer::<u32>::new(context, 300).unwrap();
    queue.launch(&program.kernel("size").unwrap(), 300, (&sizes,)).unwrap();
    assert_eq!(queue.read(&sizes, ..).unwrap(), [300; 300]);
}

#[test]
fn arguments_arrive_whole_and_each_mismatch_is_named() {
    let (context, queue) = shared();
    let bodies = Buffer::<Body>::new(context, 2).unwrap();
    let table = Buffer::from_slice(context, &[10u32, 20]).unwrap();
    let raw = Buffer::<i16>::new(context, 1).unwrap();
    let body = Body { mass: 0.0, position: Vec3::new(1.0, 2.0, 3.0), tag: 7 };
    let (absent, matrix) = (None::<&Buffer<f32>>, Mat4::from_translation(Vec3::Z * 100.0));
    let good: [&dyn Arg; 9] =
        [&bodies, &body, &table, &1u32, &2.0f32, &raw, &absent, &matrix, &Vec3::X];
    let mixed = kernel("mixed");
    queue.launch(&mixed, 1, &good).unwrap();
    let expected = Body { mass: 20.0 + 1.0 / 3.0, position: Vec3::new(3.0, 4.0, 106.0), tag: 8 };
    assert_eq!(queue.read(&bodies, 1..).unwrap(), [expected]);
    assert_eq!(queue.read(&raw, ..).unwrap(), [-2]);

    let with = |index: usize, arg: &dyn Arg| {
        let mut args = good;
        args[index] = arg;
        queue.launch(&mixed, 0, &args)
    };
    with(2, &raw.untyped()).unwrap();
    assert_refused(with(0, &table), &["kernel `mixed`", "1 (`global Body *bodies`)", "of `uint`"]);
    assert_refused(with(0, &0u64), &["*bodies", "value of type `ulong`"]);
    assert_refused(with(1, &Vec4::ONE), &["Body body", "`float4`"]);
    assert_refused(with(2, &raw), &["constant uint *table", "`short`"]);
    assert_refused(with(3, &1i32), &["index", "`int`"]);
    assert_refused(with(4, &table), &["scale", "a buffer"]);
    assert_refused(with(4, &1u8), &["scale", "`uchar`"]);
    assert_refused(with(5, &Local::<u8>::new(1)), &["*raw", "local memory"]);
    assert_refused(with(8, &Vec4::ONE), &["float3 shift", "`float4`"]);
    assert_refused(with(8, &[Vec3::ONE; 2]), &["float3 shift", "`float3[2]`"]);
    assert_refused(queue.launch(&mixed, 1, ()), &["takes 9 arguments", "given 0"]);
    assert_refused(new_context().queue().launch(&mixed, 1, &good), &["another context"]);
    assert_refused(PROGRAM.kernel("mixd"), &["`mixd`", "\"mixed\""]);
}

#[test]
fn work_groups_share_local_memory() {
    let (context, queue) = shared();
    let reverse = kernel("reverse");
    assert_eq!(reverse.work_group_info().required_size, Some([4, 1, 1]));
    let values = Buffer::from_slice(context, &[0, 1, 2, 3, 4, 5, 6, 7]).unwrap();
    let launch = |work: Work, len| queue.launch(&reverse, work, (&values, Local::<i32>::new(len)));
    launch(Work::groups(2, 4), 4).unwrap();
    assert_eq!(queue.read(&values, ..).unwrap(), [3, 2, 1, 0, 7, 6, 5, 4]);
    assert_refused(launch(Work::groups(1, 8), 4), &["`reverse`", "[4, 1, 1]", "[8, 1, 1]"]);
    assert_refused(launch(7.into(), 4), &["whole work-groups"]);
    assert_refused(launch(8.into(), 1 << 28), &["local memory of kernel `reverse`"]);
    for size in [0, 1 << 20] {
        let work = Work::groups(1, size);
        assert_refused(queue.launch(&kernel("visit"), work, ()), &["may have 1 to"]);
    }
}

#[test]
fn a_sampler_blends_pixels() {
    let (context, queue) = shared();
    let source = Image::new_2d(context, [2, 1], ImageFormat::RGBA32F).unwrap();
    let target = Image::new_2d(context, [1, 1], ImageFormat::RGBA32F).unwrap();
    queue.fill_image(&source, Region::rectangle([1, 0], [1, 1]), [2.0, 4.0, 6.0, 8.0]).unwrap();
    let sampler =
        |addressing| Sampler::new(context, Coordinates::Pixels, addressing, Filter::Linear);
    let (blend, linear) = (kernel("blend"), sampler(Addressing::ClampToEdge).unwrap());
    queue.launch(&blend, 1, (&source, &linear, &target)).unwrap();
    assert_eq!(queue.read_image::<f32>(&target, target.whole()).unwrap(), [1.0, 2.0, 3.0, 4.0]);

    let volume = Image::new_3d(context, [2; 3], ImageFormat::RGBA8).unwrap();
    assert_refused(queue.launch(&blend, 1, (&volume, &linear, &target)), &["source", "image3d_t"]);
    assert_refused(queue.launch(&blend, 1, (&source, 0u64, &target)), &["sampler_t sampler"]);
    assert_refused(sampler(Addressing::Repeat), &["Normalized"]);
}

#[test]
fn pixels_travel_through_every_image_command() {
    let (context, queue) = shared();
    let format = ImageFormat::new(ChannelOrder::Rgba, ChannelType::U8);
    assert!(context.supported_formats(ImageKind::Image3d).unwrap().contains(&format));
    let [first, second] = [(); 2].map(|()| Image::new_3d(context, [3, 4, 5], format).unwrap());
    let pixels: Vec<u32> = (0..60).collect();
    queue.write_image(&first, first.whole(), &pixels).unwrap();
    let corner = Region { origin: [1, 2, 3], size: [2; 3] };
    queue.copy_image(&first, corner, &second, [0; 3]).unwrap();
    let moved = Region { origin: [0; 3], ..corner };
    queue.map_image(&second, moved, |rows| rows.row_mut(1, 1).unwrap()[4] = 99).unwrap();
    let buffer = Buffer::<u32>::new(context, 9).unwrap();
    queue.copy_image_to_buffer(&second, moved, &buffer, 1).unwrap();
    assert_eq!(queue.read(&buffer, ..).unwrap(), [0, 43, 44, 46, 47, 55, 56, 58, 99]);
    let row = Region { origin: [0, 3, 4], size: [3, 1, 1] };
    queue.copy_buffer_to_image(&buffer, 6, &second, row).unwrap();
    assert_eq!(queue.read_image::<u32>(&second, second.whole()).unwrap()[56..], [0, 56, 58, 99]);

    assert_refused(queue.write_image(&first, corner, &pixels), &["32 bytes", "240"]);
    assert_refused(queue.copy_image(&first, corner, &second, [2; 3]), &["not within"]);
    assert_refused(queue.copy_image_to_buffer(&first, corner, &buffer, 2), &["2..10"]);
    assert_refused(queue.fill_image(&first, corner, [0.0; 4]), &["U8"]);
    assert_refused(Image::new_2d(context, [800, 0], format), &["[800, 0]"]);
}

#[test]
fn build_errors_point_at_files_and_lines_through_includes() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("a b");
    std::fs::create_dir_all(folder.join("sub")).unwrap();
    let outer = "\u{feff}#pragma once\r\n#include \"inner.cl\" // near\r\nint one() { return 1; }";
    std::fs::write(folder.join("sub/outer.cl"), outer).unwrap();
    let inner = "#include <sub/outer.cl>\n/* two\nlines */ int two() { return first_mistake; }";
    std::fs::write(folder.join("sub/inner.cl"), inner).unwrap();
    let text = "#include \"sub/outer.cl\"
        #if 0
        #include \"unused.cl\"
        #endif
        #include \"sub/outer.cl\"
        kernel void k() { second_mistake; }";
    let name = r#"C:\new "dir"\é.cl"#;
    let source =
        Source::new("the program").include_dir(&folder).file("empty.cl", "\n\n").file(name, text);
    let message = Program::build(shared().0, &source).unwrap_err().to_string();
    assert!(message.starts_with("the program does not compile"), "{message}");
    for (place, mistake) in
        [("inner.cl:3:".to_owned(), "first_mistake"), (format!("{name}:6:"), "second_mistake")]
    {
        assert!(
            message.lines().any(|line| line.contains(&place) && line.contains(mistake)),
            "{message}"
        );
    }
    assert!(!message.contains("unused.cl") && !message.contains("redefinition"), "{message}");

    let source = Source::new("the program").file("main.cl", "\n#include \"absent.cl\"");
    assert_refused(
        Program::build(shared().0, &source),
        &["main.cl:2:", "find the file 'absent.cl'"],
    );
}
