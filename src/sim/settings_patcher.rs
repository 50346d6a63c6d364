//! Sends what keyframes have changed in the settings of several systems as the argument of one launch.
//!
//! A transfer for each system would cost the host more than working out its pose does.

use super::system::System;
use crate::Result;
use crate::cl::{Arg, Kernel};
use crate::compile::{Settings, Variant};
use crate::compute::{Launch, ProgramCache};
use crate::layout::{Data, Rules};

/// Of one launch. Together they fit in the 1,024 bytes of arguments that OpenCL promises.
const MOST_SYSTEMS: usize = 8;
const MOST_WORDS: usize = 128;
/// Settings are compared this many words at a time, as few of them change.
const RUN: usize = 64;

crate::structure! {
    /// Words of 32 bits, each with its system and its offset in that one's settings.
    struct SettingsPatch {
        count: u32,
        words: [u32; MOST_WORDS],
        offsets: [u16; MOST_WORDS],
        systems: [u8; MOST_WORDS],
    }
}

impl SettingsPatch {
    const EMPTY: Self = Self {
        count: 0,
        words: [0; MOST_WORDS],
        offsets: [0; MOST_WORDS],
        systems: [0; MOST_WORDS],
    };

    /// Adds the words in which `new` differs from `old`. Returns false, and adds none, if they do not fit.
    fn add(&mut self, system: usize, old: &[u32], new: &[u32]) -> bool {
        let runs = old.chunks(RUN).zip(new.chunks(RUN)).enumerate();
        let changed_runs = runs.filter(|(_, (old, new))| old != new);
        let offsets = changed_runs.flat_map(|(run, (old, _))| run * RUN..run * RUN + old.len());
        let mut count = self.count as usize;
        for offset in offsets.filter(|&offset| old[offset] != new[offset]) {
            if count == MOST_WORDS {
                return false;
            }
            // Settings are `constant` memory, of at most 64 KiB.
            self.offsets[count] = offset as u16;
            (self.words[count], self.systems[count]) = (new[offset], system as u8);
            count += 1;
        }
        self.count = count as u32;
        true
    }
}

pub(super) struct SettingsPatcher {
    kernel: Kernel,
    /// Room for one system's old and new settings, as the device has them.
    encoded: [Vec<u32>; 2],
    /// Some drivers finish compiling a kernel at its first launch, so that is made even with no change.
    has_launched: bool,
}

impl SettingsPatcher {
    pub fn new(programs: &mut ProgramCache) -> Result<Self> {
        let mut variant = Variant::of("kernels/particle/patch_settings.cl");
        variant.declare([SettingsPatch::layout()]);
        let words = vec![0; Settings::device_size(Rules::OpenCl) / size_of::<u32>()];
        Ok(Self {
            kernel: programs.build("the keyframes", variant)?.kernel("patch_settings")?,
            encoded: [words.clone(), words],
            has_launched: false,
        })
    }

    /// Does what [`System::send_settings`] does for each of `systems`.
    pub fn send_settings(&mut self, systems: &mut [System]) -> Result<()> {
        for group in systems.chunks_mut(MOST_SYSTEMS) {
            let (mut patch, [old, new]) = (SettingsPatch::EMPTY, &mut self.encoded);
            for (index, system) in group.iter_mut().enumerate() {
                system.patch_settings(|sent, settings| {
                    sent.store(Rules::OpenCl, bytemuck::cast_slice_mut(old));
                    settings.store(Rules::OpenCl, bytemuck::cast_slice_mut(new));
                    patch.add(index, old, new)
                })?;
            }
            if patch.count > 0 || !self.has_launched {
                self.launch(&patch, group)?;
            }
        }
        Ok(())
    }

    fn launch(&mut self, patch: &SettingsPatch, group: &[System]) -> Result<()> {
        let buffers: [_; MOST_SYSTEMS] = std::array::from_fn(|index| {
            group[index % group.len()].storage.settings_buffer().untyped()
        });
        let mut args: Vec<&dyn Arg> = vec![patch];
        args.extend(buffers.iter().map(|buffer| buffer as &dyn Arg));
        self.has_launched = true;
        let context = &group[0].storage.context;
        context.queue().run(&self.kernel, Launch::on(context).over(MOST_WORDS), &args[..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_takes_all_of_a_systems_changes_or_none() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut patch, mut kept) = (SettingsPatch::EMPTY, Vec::new());
        let mut patched = vec![vec![0; 1000]; 4];
        for (system, changes) in [70, 59, 58, 1].into_iter().enumerate() {
            let mut new = vec![0; 1000];
            new[..changes].fill_with(|| random.u32(1..));
            random.shuffle(&mut new);
            let fits = patch.add(system, &patched[system], &new);
            assert_eq!(fits, system % 2 == 0);
            kept.push(if fits { new } else { vec![0; 1000] });
        }
        for at in 0..patch.count as usize {
            patched[patch.systems[at] as usize][patch.offsets[at] as usize] = patch.words[at];
        }
        assert_eq!(patched, kept);
    }
}
