use super::*;
use crate::cl::DeviceKind;

/// For each point: its neighbours' number, a sum of their offsets' squares, and whether its search was cut short.
const TALLY: &str = "
GROUP_KERNEL void tally(Cells cells, global const uint *starts, global const float4 *positions,
                        global const uint *offsets, global uint4 *found) {
    FOR_EACH_POINT(i, cells.count) {
        float3 here = positions[i].xyz;
        bool is_truncated = false;
        uint4 sum = 0;
        FOR_EACH_NEIGHBOUR(j, away, i, here, is_truncated, { sum += (uint4)(1, offsets[j] * offsets[j], 0, 0); })
        sum.z = is_truncated;
        found[offsets[i]] = sum;
    }
}";
const ABSENT: Vec3 = Vec3::INFINITY;

struct Search {
    grid: Grid,
    tally: Kernel,
}

impl Search {
    fn new(kind: DeviceKind) -> Self {
        let device = cl::devices().unwrap().into_iter().find(|device| device.info().kind == kind);
        let mut programs = ProgramCache::new(&cl::Context::new(&device.unwrap()).unwrap());
        let mut variant = variant();
        variant.generate("tally", TALLY);
        variant.include("generated/tally.h");
        let tally = programs.build("the tally", variant).unwrap().kernel("tally").unwrap();
        Self { grid: Grid::new(&mut programs, 5000).unwrap(), tally }
    }

    fn run(&mut self, points: &[Vec3], radius: f32) -> Vec<glam::UVec4> {
        let (context, grid) = (self.grid.context.clone(), &mut self.grid);
        let (queue, span) = (context.queue(), points.len() as u32);
        let positions: Vec<_> = points.iter().map(|point| point.extend(0.0)).collect();
        queue.write(&grid.points.positions, 0, &positions).unwrap();
        queue.write(&grid.points.offsets, 0, &Vec::from_iter(0..span)).unwrap();
        let present = || points.iter().copied().filter(|&point| point != ABSENT);
        let size = present().fold(Vec3::MIN, Vec3::max) - present().fold(Vec3::MAX, Vec3::min);
        let cells = Cells::new(radius, size, present().count() as u32);
        grid.sort(cells, span).unwrap();
        let found = Buffer::from_slice(&context, &vec![glam::UVec4::ZERO; points.len()]).unwrap();
        let Points { positions, offsets, .. } = &grid.points;
        let args: [&dyn Arg; _] = [&cells, &grid.starts, positions, offsets, &found];
        grid.launch(&self.tally, span, &args).unwrap();
        queue.read(&found, ..).unwrap()
    }
}

fn check_search(kind: DeviceKind) {
    let (mut search, mut random) = (Search::new(kind), fastrand::Rng::with_seed(3));
    let boxes = [[8; 3], [300, 2, 2], [0, 30, 30], [1, 1, 200], [60; 3]].map(glam::IVec3::from);
    for (case, count) in [1, 2, 63, 1000, 1500].into_iter().cycle().take(25).enumerate() {
        // Sixty-fourths make each squared distance exact, however a device rounds.
        let mut place = |side: i32| random.i32(-32 * side..=32 * side) as f32 / 64.0;
        let mut points: Vec<_> =
            (0..count).map(|_| Vec3::from(boxes[case / 5].to_array().map(&mut place))).collect();
        if count > 2 && case % 2 == 0 {
            points[..4].copy_from_slice(&[ABSENT, Vec3::splat(-1e17), Vec3::ONE, Vec3::ONE]);
        }
        for (i, found) in search.run(&points, 1.0).into_iter().enumerate() {
            let near =
                (0..count).filter(|&j| j != i && points[i].distance_squared(points[j]) < 1.0);
            let expected = near.map(|j| glam::UVec4::new(1, (j * j) as u32, 0, 0)).sum();
            assert_eq!(found, expected, "point {i} of case {case}");
        }
    }
    for found in search.run(&[Vec3::ONE; 5000], 1.0) {
        assert!((240..=256).contains(&found.x) && found.z == 1, "{found}");
    }
}

#[test]
fn the_search_equals_brute_force_and_samples_a_crowded_cell() {
    check_search(DeviceKind::Cpu);
}

mod gpu {
    #[test]
    #[ignore = "needs a GPU"]
    fn the_search_equals_brute_force_and_samples_a_crowded_cell() {
        super::check_search(super::DeviceKind::Gpu);
    }
}
