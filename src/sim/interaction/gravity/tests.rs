//! Launches are split only at counts that a CPU cannot test, so these lower the limits.

use super::*;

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

#[test]
fn split_launches_give_the_pulls_of_whole_ones() {
    let context = &cl::Context::new(&cl::devices().unwrap()[0]).unwrap();
    let (programs, keys) = (&mut Programs::new(context), &Nbody::default());

    let mut direct = Direct::new(programs, COUNT as usize).unwrap();
    let whole = pulls(context, |bodies, pulls| direct.solve(keys, bodies, COUNT, pulls));
    // Each launch ends within a tile.
    direct.pairs_in_a_launch = 300 * u64::from(COUNT);
    let split = pulls(context, |bodies, pulls| direct.solve(keys, bodies, COUNT, pulls));
    for (whole, split) in whole.into_iter().zip(split) {
        assert!(whole.distance(split) < 1e-4 * whole.length(), "{split} is not {whole}");
    }

    let mut tree = Tree::new(programs, COUNT as usize).unwrap();
    let whole = pulls(context, |bodies, pulls| tree.solve(keys, bodies, COUNT, pulls));
    tree.bodies_in_a_launch = 256;
    assert!(whole == pulls(context, |bodies, pulls| tree.solve(keys, bodies, COUNT, pulls)));
}
