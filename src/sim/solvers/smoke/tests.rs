use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::IVec3;

use super::*;
use crate::Scene;
use crate::cl::DeviceKind;
use crate::scene::{Interaction, Walls};

const SOLID: u8 = 0;

fn programs(kind: DeviceKind) -> ProgramCache {
    let device = cl::devices().unwrap().into_iter().find(|device| device.info().kind == kind);
    let device = device.unwrap_or_else(|| panic!("there is no {kind} device"));
    ProgramCache::new(&cl::Context::new(&device).unwrap())
}

fn instant(time: f32, dt: f32) -> Instant {
    Instant { time, dt, is_emitting: true }
}

fn flow(programs: &mut ProgramCache, keys: &scene::Smoke, scale: f64, dt: f32) -> Flow {
    let (launch, program) = grid_program(programs).unwrap();
    Flow::new(&launch, &program, keys, SmokeParameters::new(keys, scale, dt, 1)).unwrap()
}

/// Air with no forces, in cells of side 1.
fn plain_air(size: IVec3, walls: Walls) -> scene::Smoke {
    let (resolution, size) = (size.max_element() as u32, size.as_vec3().into());
    scene::Smoke { size, resolution, walls, vorticity: 0.0, ..Default::default() }
}

fn read<T: crate::layout::Data>(buffer: &cl::Buffer<T>) -> Vec<T> {
    buffer.context().queue().read(buffer, ..).unwrap()
}

fn write<T: crate::layout::Data>(buffer: &cl::Buffer<T>, values: &[T]) {
    buffer.context().queue().write(buffer, 0, values).unwrap();
}

/// Each cell, and its index.
fn cells(grid: Grid) -> impl Iterator<Item = (IVec3, usize)> {
    let (size, Grid { origin, row, slab, .. }) = (grid.size, grid);
    let rows = (0..size.z).flat_map(move |z| (0..size.y).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| {
        (0..size.x).map(move |x| (IVec3::new(x, y, z), (origin + x + y * row + z * slab) as usize))
    })
}

fn strides(grid: Grid) -> [usize; 3] {
    [1, grid.row as usize, grid.slab as usize]
}

fn norm(values: impl Iterator<Item = f32>) -> f64 {
    values.map(|value| f64::from(value * value)).sum::<f64>().sqrt()
}

fn divergence(flow: &Flow) -> f64 {
    let (grid, fields) = (flow.parameters.grid, read(&flow.fields));
    let ([_, row, slab], len) = (strides(grid), grid.planes(1));
    let (u, v, w) = (&fields[..len], &fields[len..], &fields[2 * len..]);
    norm(cells(grid).map(|(_, i)| (u[i + 1] - u[i]) + (v[i + row] - v[i]) + (w[i + slab] - w[i])))
}

/// How many times smaller the projection makes the divergence.
fn cut(flow: &Flow, cycles: u32) -> f64 {
    let before = divergence(flow);
    flow.project(cycles).unwrap();
    before / divergence(flow)
}

/// Air is no faster than if it had risen freely through the whole box, and never cooled.
fn assert_no_blast(flow: &Flow, keys: &scene::Smoke, dt: f32) {
    let velocities = &read(&flow.fields)[..flow.parameters.grid.planes(3)];
    let fastest =
        velocities.iter().fold(0.0, |most, v| v.abs().max(most)) * flow.parameters.cell / dt;
    let limit = (2.0 * keys.buoyancy * keys.size[1]).sqrt();
    println!("the fastest air has a speed of {fastest}, against {limit}");
    assert!(fastest < limit);
}

/// Checks every `stride`th step of the timed scene, up to the end of the frames that `bench` runs.
fn check_timed_plume(kind: DeviceKind, scale: f64, stride: u32) {
    let scene = Scene::parse(include_str!("../../../../assets/benchmarks/smoke.toml")).unwrap();
    let Some(Interaction::Smoke(keys)) = &scene.system[0].interaction else { panic!("no smoke") };
    let (dt, early) = (scene.dt as f32, (scene.system[0].emit.prewarm / scene.dt).round() as u32);
    let mut flow = flow(&mut programs(kind), keys, scale, dt);
    let (mut cuts, steps) = (Vec::new(), early + 80);
    for step in 1..=steps {
        flow.advect(keys, instant((step as f32 - early as f32) * dt, dt)).unwrap();
        match step % stride {
            0 => cuts.push(cut(&flow, keys.cycles)),
            _ => flow.project(keys.cycles).unwrap(),
        }
    }
    println!("the divergence at {} is cut by {cuts:.0?}", flow.parameters.grid.size);
    assert!(cuts.iter().all(|&cut| cut >= 100.0));
    assert_no_blast(&flow, keys, dt);
}

/// One cell of the vortex fills a closed box. It is steady, and its core turns once in 2π.
fn check_taylor_green(kind: DeviceKind) {
    const SIDE: i32 = 64;
    const STEPS: u32 = 64;
    let (cell, dt) = (PI / SIDE as f32, TAU / STEPS as f32);
    let keys = plain_air(IVec3::splat(SIDE), Walls::All);
    let mut flow = flow(&mut programs(kind), &keys, 1.0, dt);
    let grid = flow.parameters.grid;
    let mut exact = vec![0.0; grid.planes(3)];
    for (at, i) in cells(grid) {
        let (face, middle) = (at.as_vec3() * cell, (at.as_vec3() + 0.5) * cell);
        exact[i] = face.x.sin() * middle.y.cos() * dt / cell;
        exact[i + grid.planes(1)] = -middle.x.cos() * face.y.sin() * dt / cell;
    }
    write(&flow.fields, &exact);
    for _ in 0..STEPS {
        flow.advect(&keys, instant(0.0, dt)).unwrap();
        flow.project(keys.cycles).unwrap();
    }
    let (found, size) = (read(&flow.fields), norm(exact.iter().copied()));
    let energy = (norm(found[..exact.len()].iter().copied()) / size).powi(2);
    let error = norm(found.iter().zip(&exact).map(|(found, exact)| found - exact)) / size;
    println!("the vortex keeps {energy:.4} of its energy, with an error of {error:.4}");
    assert!((0.97..=1.001).contains(&energy) && error < 0.02);
}

/// Random velocities through the faces that air can cross, after `is_solid` has placed obstacles.
fn stir(flow: &Flow, random: &mut Rng, is_solid: impl Fn(IVec3) -> bool) {
    let (grid, mut kinds) = (flow.parameters.grid, read(&flow.pressure.kinds));
    cells(grid).filter(|&(at, _)| is_solid(at)).for_each(|(_, i)| kinds[i] = SOLID);
    write(&flow.pressure.kinds, &kinds);
    flow.pressure.coarsen_kinds().unwrap();
    let mut fields = vec![0.0; grid.planes(3)];
    for (_, i) in cells(grid) {
        for (axis, stride) in strides(grid).into_iter().enumerate() {
            if kinds[i] != SOLID && kinds[i - stride] != SOLID {
                fields[grid.planes(axis) + i] = random.f32();
            }
        }
    }
    write(&flow.fields, &fields);
}

fn check_odd_sizes(kind: DeviceKind) {
    let (mut programs, mut random) = (programs(kind), Rng::with_seed(5));
    for walls in [Walls::None, Walls::Floor, Walls::All].repeat(6) {
        let size = IVec3::new(random.i32(8..40), random.i32(2..40), random.i32(2..40));
        let flow = flow(&mut programs, &plain_air(size, walls), 1.0, 1.0);
        assert_eq!(flow.parameters.grid.size, size);
        let ball = IVec3::new(random.i32(0..size.x), 0, random.i32(0..size.z));
        stir(&flow, &mut random, |at| at.distance_squared(ball) < 9);
        let cut = cut(&flow, 3);
        assert!(cut > 100.0, "{size} with {walls:?}: {cut}");
    }
}

#[test]
fn projection_cuts_the_timed_plumes_divergence_a_hundredfold() {
    check_timed_plume(DeviceKind::Cpu, 1.0 / 512.0, 5);
}

#[test]
fn a_taylor_green_vortex_keeps_its_shape_and_energy_over_a_turn() {
    check_taylor_green(DeviceKind::Cpu);
}

#[test]
fn projection_works_at_any_size_with_any_walls_and_an_obstacle() {
    check_odd_sizes(DeviceKind::Cpu);
}

/// Coarse levels misjudge a pinhole, so that plain V-cycles would diverge.
#[test]
fn projection_converges_in_two_rooms_joined_by_a_pinhole() {
    let keys = plain_air(IVec3::splat(32), Walls::All);
    let flow = flow(&mut programs(DeviceKind::Cpu), &keys, 1.0, 1.0);
    stir(&flow, &mut Rng::with_seed(1), |at| at.x == 16 && (at.y, at.z) != (9, 9));
    let cut = cut(&flow, 16);
    assert!(cut > 10.0, "{cut}");
}

#[test]
fn a_plume_that_crosses_many_cells_in_a_step_stays_calm() {
    let mut programs = programs(DeviceKind::Cpu);
    let source = vec![Default::default()];
    let keys = scene::Smoke { resolution: 32, buoyancy: 9.0, source, ..Default::default() };
    for dt in [0.1, 0.2, 0.4] {
        let mut flow = flow(&mut programs, &keys, 1.0, dt);
        for step in 1..=60 {
            flow.advect(&keys, instant(step as f32 * dt, dt)).unwrap();
            flow.project(keys.cycles).unwrap();
        }
        assert_no_blast(&flow, &keys, dt);
    }
}

#[test]
fn confinement_strengthens_eddies_in_smoke_and_leaves_clear_air_alone() {
    let mut programs = programs(DeviceKind::Cpu);
    let mut speed = |vorticity, density| {
        let full = scene::SmokeSource { radius: 99.0, density, heat: 0.0, ..Default::default() };
        let plain = plain_air(IVec3::splat(16), Walls::All);
        let keys = scene::Smoke { vorticity, source: vec![full], ..plain };
        let mut flow = flow(&mut programs, &keys, 1.0, 0.1);
        stir(&flow, &mut Rng::with_seed(2), |_| false);
        for _ in 0..10 {
            flow.project(keys.cycles).unwrap();
            flow.advect(&keys, instant(0.0, 0.1)).unwrap();
        }
        norm(read(&flow.fields).into_iter().take(flow.parameters.grid.planes(3)))
    };
    let unconfined = speed(0.0, 1.0);
    assert!(speed(3.0, 1.0) > 1.1 * unconfined);
    assert_eq!(speed(3.0, 0.0), unconfined);
}

#[test]
fn scale_multiplies_the_cells_within_the_limits() {
    let keys = scene::Smoke { size: [2.0, 4.0, 0.01], resolution: 64, ..Default::default() };
    let sizes = [1.0, 0.125, 1e-9, 1e9].map(|scale| Grid::of(&keys, scale).0.size.to_array());
    assert_eq!(sizes, [[32, 64, 2], [16, 32, 2], [4, 8, 2], [256, 512, 2]]);
}

mod gpu {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn projection_cuts_the_timed_plumes_divergence_a_hundredfold() {
        check_timed_plume(DeviceKind::Gpu, 1.0, 40);
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn a_taylor_green_vortex_keeps_its_shape_and_energy_over_a_turn() {
        check_taylor_green(DeviceKind::Gpu);
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn projection_works_at_any_size_with_any_walls_and_an_obstacle() {
        check_odd_sizes(DeviceKind::Gpu);
    }
}
