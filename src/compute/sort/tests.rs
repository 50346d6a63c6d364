use fastrand::Rng;

use super::*;
use crate::cl::DeviceKind;

/// Pairs past the count, which a sort must leave alone.
const BYSTANDERS: usize = 5;

/// Keys that are random, few, all equal, all like the padding, descending, and like depths.
const KEYS: [fn(&mut Rng, u32) -> u32; 6] = [
    |random, _| random.u32(..),
    |random, _| random.u32(..) & 0x8001_0180,
    |_, _| 7,
    |_, _| u32::MAX,
    |_, index| !index,
    |random, _| (5.0 + random.f32()).to_bits(),
];

fn context(kind: DeviceKind) -> cl::Context {
    let device = cl::devices().unwrap().into_iter().find(|device| device.info().kind == kind);
    cl::Context::new(&device.unwrap_or_else(|| panic!("there is no {kind} device"))).unwrap()
}

fn check(sorter: &mut Sorter, count: usize, kind: usize) {
    let mut random = Rng::with_seed(count as u64);
    let indices = 0..(count + BYSTANDERS) as u32;
    let mut pairs: Vec<_> = indices.map(|i| [KEYS[kind](&mut random, i), random.u32(..)]).collect();
    let buffers = [0, 1].map(|side| {
        let column: Vec<_> = pairs.iter().map(|pair| pair[side]).collect();
        Buffer::from_slice(&sorter.context, &column).unwrap()
    });
    sorter.sort(&buffers[0], &buffers[1], count).unwrap();
    pairs[..count].sort_by_key(|pair| pair[0]);
    let [keys, values] = buffers.map(|buffer| sorter.context.queue().read(&buffer, ..).unwrap());
    let first_wrong = (0..pairs.len()).find(|&i| [keys[i], values[i]] != pairs[i]);
    assert_eq!(first_wrong, None, "{count} pairs with keys of kind {kind}, by {:?}", sorter.method);
}

/// One sorter takes every count, so its scratch both grows and is used again.
fn check_counts(sorter: &mut Sorter) {
    let block = sorter.method.block;
    let alone = MOST_BLOCKS_FOR_ONE_GROUP * block;
    for count in [0, 1, 2, 63, 1000, 65_537, block + 1, alone, alone + 1, alone + block] {
        (0..KEYS.len()).for_each(|kind| check(sorter, count, kind));
    }
    check(sorter, MOST_BLOCKS_UNSCANNED * block + 1, 0);
}

fn check_method(kind: DeviceKind, method: Method) {
    check_counts(&mut Sorter::with_method(&context(kind), method).unwrap());
}

#[test]
fn a_cpu_sorts_serially_and_matches_a_stable_sort() {
    let mut sorter = Sorter::new(&context(DeviceKind::Cpu)).unwrap();
    assert_eq!(sorter.method, Method::SERIAL);
    check_counts(&mut sorter);
}

#[test]
fn the_portable_method_matches_a_stable_sort() {
    check_method(DeviceKind::Cpu, Method::PORTABLE);
}

/// Here 65,537 pairs also make more blocks than a group has work-items to scan them.
#[test]
fn the_narrow_method_matches_a_stable_sort() {
    check_method(DeviceKind::Cpu, Method::NARROW);
}

#[test]
fn a_device_is_offered_only_what_it_can_run() {
    let mut device = context(DeviceKind::Cpu).device().info().clone();
    let offered = |device: &cl::DeviceInfo| Method::parallel(device).collect::<Vec<_>>();
    device.kind = DeviceKind::Gpu;
    assert_eq!(offered(&device), [Method::PORTABLE, Method::NARROW]);
    device.extensions.push("cl_nv_device_attribute_query".into());
    assert_eq!(offered(&device)[0], Method::WARPS);
    device.max_work_group_size = 128;
    assert_eq!(offered(&device), [Method::NARROW]);
    device.max_work_item_sizes[0] = 1;
    assert_eq!(offered(&device), []);
}

#[test]
fn a_count_past_either_buffer_is_refused() {
    let context = context(DeviceKind::Cpu);
    let mut sorter = Sorter::new(&context).unwrap();
    let [short, long] = [3, 4].map(|len| Buffer::new(&context, len).unwrap());
    for (keys, values) in [(&short, &long), (&long, &short)] {
        let message = sorter.sort(keys, values, 4).unwrap_err().to_string();
        assert!(message.contains("4 pairs") && message.contains("at most 3"), "{message}");
    }
}

mod gpu {
    use super::*;

    #[test]
    #[ignore = "needs a GPU"]
    fn the_fastest_method_builds_and_matches_a_stable_sort() {
        let context = context(DeviceKind::Gpu);
        let mut sorter = Sorter::new(&context).unwrap();
        assert_eq!(Some(sorter.method), Method::parallel(context.device().info()).next());
        check_counts(&mut sorter);
        check(&mut sorter, 5_000_011, 0);
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn the_other_methods_match_a_stable_sort() {
        for method in [Method::PORTABLE, Method::NARROW, Method::SERIAL] {
            check_method(DeviceKind::Gpu, method);
        }
    }
}
