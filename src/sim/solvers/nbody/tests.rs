//! Launches are split only at counts that a CPU cannot test, so these lower the limits.

use super::*;
use crate::cl::LaunchBudget;

const COUNT: u32 = 1001;

/// The pulls on seeded bodies, from a `solve` that is given the bodies and the room for those.
fn pulls(
    context: &cl::Context,
    solve: impl FnOnce(&Buffer<Vec4>, &Buffer<Vec4>) -> Result<()>,
) -> Vec<Vec4> {
    let mut random = fastrand::Rng::with_seed(3);
    let bodies = Vec::from_iter((0..COUNT).map(|_| Vec4::from([(); 4].map(|()| random.f32()))));
    let pulls = Buffer::from_slice(context, &vec![Vec4::NAN; bodies.len()]).unwrap();
    solve(&Buffer::from_slice(context, &bodies).unwrap(), &pulls).unwrap();
    context.queue().read(&pulls, ..).unwrap()
}

fn context() -> cl::Context {
    cl::Context::new(&cl::devices().unwrap()[0]).unwrap()
}

/// From one work-group in a launch to nearly all.
fn small_budgets() -> [LaunchBudget; 3] {
    [(0, 1), (0, 3), (5_000_000, 1)]
        .map(|(cycles, compute_units)| LaunchBudget { cycles, compute_units })
}

fn bits(pulls: &[Vec4]) -> &[u32] {
    assert!(pulls.iter().all(|pull| pull.is_finite()), "some bodies were not pulled");
    bytemuck::cast_slice(pulls)
}

#[test]
fn direct_pulls_are_the_same_bytes_however_launches_are_split() {
    let (context, keys) = (&context(), &Nbody::default());
    let mut direct = Direct::new(&mut ProgramCache::new(context), COUNT as usize).unwrap();
    let solve =
        |direct: &Direct| pulls(context, |bodies, pulls| direct.solve(keys, bodies, COUNT, pulls));
    let one_block = solve(&direct);
    // Each block ends within a tile.
    direct.pairs_in_a_block = 300 * u64::from(COUNT);
    let whole = solve(&direct);
    for (one, blocks) in one_block.iter().zip(&whole) {
        assert!(one.distance(*blocks) < 1e-4 * one.length(), "{blocks} is not {one}");
    }
    for budget in small_budgets() {
        direct.budget = budget;
        assert!(direct.launches(COUNT).count() > 4);
        assert!(bits(&solve(&direct)) == bits(&whole), "{budget:?}");
    }
}

#[test]
fn tree_pulls_are_the_same_bytes_however_launches_are_split() {
    let (context, keys) = (&context(), &Nbody::default());
    let solve = |budget: Option<LaunchBudget>| {
        // A new tree has no nodes from an earlier run to hide a gap.
        let mut tree = Tree::new(&mut ProgramCache::new(context), COUNT as usize).unwrap();
        tree.budget = budget.unwrap_or(tree.budget);
        pulls(context, |bodies, pulls| tree.solve(keys, bodies, COUNT, pulls))
    };
    let whole = solve(None);
    for budget in small_budgets() {
        assert!(bits(&solve(Some(budget))) == bits(&whole), "{budget:?}");
    }
}

#[test]
fn launches_are_short_on_a_laptop_and_stay_long_on_an_h100() {
    let gpu = |vendor, units, mhz| LaunchBudget::for_hardware(DeviceKind::Gpu, vendor, units, mhz);
    let (h100, uhd_620) = (gpu("NVIDIA Corporation", 132, 1980), gpu("Intel(R)", 24, 1100));
    let mut direct = Direct::new(&mut ProgramCache::new(&context()), COUNT as usize).unwrap();
    (direct.group, direct.lanes) = (128, 4);
    for count in [92_681, 1 << 20, 1 << 24] {
        direct.budget = h100;
        assert!(direct.launches(count).all(|(_, targets)| targets.len() == count as usize));
        direct.budget = uhd_620;
        // At its peak of 211 billion lane cycles a second, this many pairs take 0.11 s.
        let is_short = |pairs| pairs < 1_200_000_000;
        assert!(direct.launches(count).all(|(from, to)| is_short(from.len() * to.len())));
    }
    let cycles = tree::walk_cycles(Nbody::default().opening);
    let walks = |budget: LaunchBudget| budget.split(1 << 24, 128, cycles).count();
    assert_eq!([h100, uhd_620].map(walks), [2, 107]);
}
