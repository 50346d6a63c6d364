//! What a change of numbers and a resize ask of the drivers.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex};

use emberglow::glam::Vec3;
use emberglow::glam::camera::rh::{proj::opengl, view::look_at_mat4};
use emberglow::glow::{self, HasContext};
use emberglow::interop::Interop;
use emberglow::{Embedded, HostView, Offscreen, Scene, World, gl};

use crate::engine::{AsScene, SceneFile, interop};
use crate::strict_layer::{in_child, run};

const SCENE: &str = "picture.exposure = 1\n[[system]]
    emit = { rate = 600, lifetime = 1, speed = 1, spread = 180 }\ncapacity = 1000
    draw = { texture = 'a.png', size = 0.3, blend = 'alpha', fragment = 'a.glsl' }
    parameters = { glow = 1 }
    collider = [{ type = 'mesh', file = 'a.obj', resolution = 4, bounce = 0.5, color = '#888' }]
    [[system]]
    emit = { burst = 5, shape = 'sphere' }
    draw = { mode = 'mesh', mesh = 'a.obj', size = 0.3 }";

/// The names of the counted functions, once for each call.
static CALLS: Mutex<Vec<&str>> = Mutex::new(Vec::new());

/// Defines `counted`, which puts a counter in front of each of these functions.
macro_rules! count {
    ($($name:ident($($argument:ident: $type:ty),*);)+) => {
        fn counted(name: &CStr, address: *mut c_void) -> *const c_void {
            $(if name.to_str() == Ok(stringify!($name)) {
                static DRIVER: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
                type Function = unsafe extern "system" fn($($type),*);
                unsafe extern "system" fn counter($($argument: $type),*) {
                    CALLS.lock().unwrap().push(stringify!($name));
                    let driver = DRIVER.load(Ordering::Relaxed);
                    // SAFETY: the type is that of the specification, and the arguments are the caller's.
                    unsafe { std::mem::transmute::<*mut c_void, Function>(driver)($($argument),*) }
                }
                DRIVER.store(address, Ordering::Relaxed);
                return counter as *const c_void;
            })+
            address
        }
    };
}

count! {
    glLinkProgram(program: u32);
    glGenBuffers(count: i32, names: *mut u32);
    glGenTextures(count: i32, names: *mut u32);
    glTexSubImage2D(
        target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32, scalar: u32,
        pixels: *const c_void
    );
}

fn calls_of(job: impl FnOnce()) -> Vec<&'static str> {
    CALLS.lock().unwrap().clear();
    job();
    std::mem::take(&mut CALLS.lock().unwrap())
}

/// The current context with counted functions, and a framebuffer in it.
fn counted_context() -> (gl::Context, glow::Framebuffer) {
    type GetProcAddress = unsafe extern "system" fn(*const c_char) -> *mut c_void;
    // SAFETY: the type is that of EGL, whose library stays loaded. The caller's context is current.
    unsafe {
        let egl = Box::leak(Box::new(libloading::Library::new("libEGL.so.1").unwrap()));
        let address = egl.get::<GetProcAddress>("eglGetProcAddress").unwrap();
        let gl = glow::Context::from_loader_function_cstr(|it| counted(it, address(it.as_ptr())));
        let (framebuffer, color) =
            (gl.create_framebuffer().unwrap(), gl.create_renderbuffer().ok());
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        gl.bind_renderbuffer(glow::RENDERBUFFER, color);
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, 256, 256);
        let attachment = glow::COLOR_ATTACHMENT0;
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, color);
        (gl::Context::from_glow(Arc::new(gl)).unwrap(), framebuffer)
    }
}

/// Draws the scene and, if it `changes`, goes on to edit and to resize.
fn play(changes: bool) {
    let _owner = interop();
    let (context, framebuffer) = counted_context();
    let interop = Interop::new(&context, &Default::default()).unwrap();
    let files = SceneFile::new(SCENE)
        .with("a.png", include_bytes!("../../scenes/hills.png"))
        .with("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        .with("a.glsl", "vec4 fragment(Fragment f) { return f.color * f.glow; }");
    let mut embedded = Embedded::new(&interop).unwrap();
    let mut draw = |world: &mut World, size| {
        let camera = look_at_mat4(Vec3::Z * 4.0, Vec3::ZERO, Vec3::Y);
        let mut view = HostView::new(camera, opengl::perspective(1.0, 1.0, 0.1, 10.0), size);
        view.framebuffer = Some(framebuffer);
        embedded.draw(world, &view).unwrap();
    };
    let mut world = None;
    let loading = calls_of(|| world = Some(World::new(&interop, &files.scene()).unwrap()));
    assert!(loading.contains(&"glTexSubImage2D") && loading.contains(&"glGenBuffers"));
    let world = &mut world.unwrap();
    world.step_to(10).unwrap();
    assert!(calls_of(|| draw(world, [64, 64])).contains(&"glLinkProgram"));
    if !changes {
        return;
    }

    draw(world, [64, 64]);
    let frame = calls_of(|| draw(world, [64, 64]));
    let edits = [
        ("size = 0.3", "size = 0.31"),
        ("glow = 1", "glow = 2"),
        ("bounce = 0.5", "bounce = 0.9"),
        ("#888", "#f80"),
        ("speed = 1", "speed = 2"),
        ("exposure = 1", "exposure = 3"),
    ];
    for (old, new) in edits {
        std::fs::write(files.path(), format!("version = 1\n{}", SCENE.replace(old, new))).unwrap();
        assert_eq!(calls_of(|| assert!(world.update(&files.scene()).unwrap())), [""; 0], "{new}");
        assert_eq!(calls_of(|| draw(world, [64, 64])), frame, "the frame after {new}");
    }
    for size in [[256, 100], [17, 255], [1, 1], [64, 64]] {
        let resizing = calls_of(|| draw(world, size));
        assert!(!resizing.contains(&"glLinkProgram"), "a resize to {size:?}");
    }
}

#[test]
fn a_change_of_numbers_links_and_uploads_nothing_and_a_resize_compiles_nothing() {
    let reports = [false, true].map(|changes| {
        in_child(&changes.to_string(), |command| run(command, &[]).clean(), || play(changes))
    });
    let [still, changed] = reports.map(|report| report.unwrap().count("compilations"));
    assert!(still > 0);
    assert_eq!(changed, still);
}

/// Loads an effect whose distortion lies between two shapes, draws once, and then for so many more `frames`.
fn distort(spawns_at: u64, frames: u64) {
    let scene = "[[system]]\nemit = { burst = 1, lifetime = 0.03 }\ndraw = { size = 1, stretch = 1 }
        [[system]]\nemit = { burst = 1, lifetime = 0.03 }\ndraw = { texture = 'builtin:glow', blend = 'distort' }
        [[system]]\nemit = { burst = 1, lifetime = 0.03 }\ndraw = { texture = 'builtin:glow', size = 1, facing = 'flat' }";
    let interop = interop();
    let mut world = World::new(&interop, &Scene::default()).unwrap();
    let effect = world.load(&scene.scene(), 1).unwrap();
    let mut offscreen = Offscreen::new(&interop, [32, 32], 1).unwrap();
    for frame in 0..=frames {
        if frame == spawns_at {
            world.spawn(effect, Vec3::ZERO).unwrap();
        }
        world.step().unwrap();
        offscreen.draw(&mut world).unwrap();
    }
}

#[test]
fn an_effect_that_distorts_comes_and_goes_and_only_the_first_frame_compiles() {
    let reports = [(0, 0), (0, 30), (3, 30)].map(|(spawns_at, frames)| {
        let name = format!("{spawns_at} {frames}");
        in_child(&name, |command| run(command, &[]).clean(), || distort(spawns_at, frames))
    });
    let [first_frame, goes, comes] = reports.map(|report| report.unwrap().count("compilations"));
    assert_eq!([goes, comes], [first_frame; 2]);
}
