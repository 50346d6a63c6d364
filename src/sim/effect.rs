//! The systems of one scene, compiled and joined to each other.

use std::ops::Range;

use super::family::Family;
use super::instances::{Instances, Lengths};
use super::interaction::Gravity;
use super::link::Channel;
use super::plan::{self, Plan};
use super::program::Programs;
use super::reports::DELAY_FRAMES;
use super::shared::Frame;
use super::{Arrival, Simulation, System};
use crate::scene::Assets;
use crate::{Result, Scene};

pub(super) struct Effect {
    /// Its place among the simulation's systems. Other indices here count from its start.
    pub systems: Range<usize>,
    /// Parents first.
    order: Vec<usize>,
    /// The sub-emitters that run before their parents.
    cycle_closers: Vec<usize>,
    /// For each sub-emitter, its parent and the events from it.
    channels: Vec<Option<(usize, Channel)>>,
    /// None for the scene itself, which runs once and for ever.
    pub instances: Option<Instances>,
    gravity: Option<Gravity>,
    /// Its first step runs even with no instance, as some drivers finish compiling a kernel only
    /// when it is launched, and a spawn must not wait for that.
    is_cold: bool,
    pub bytes: u64,
}

fn plans(scene: &Scene, family: &Family, assets: &[Assets], step: f64) -> Result<Vec<Plan>> {
    assets
        .iter()
        .enumerate()
        .map(|(index, assets)| Plan::new(scene, family, index, assets, step))
        .collect()
}

impl Simulation {
    /// Compiles and allocates `scene`'s systems, for `most_instances` at once. Returns the effect's index.
    pub fn add_effect(
        &mut self,
        scene: &Scene,
        assets: &[Assets],
        most_instances: Option<u32>,
    ) -> Result<usize> {
        let family = Family::new(scene, assets, self.step_length, most_instances);
        let plans = plans(scene, &family, assets, self.step_length)?;
        plan::check_fit(scene, &plans, self.bytes(), self.context.device().info())?;
        let bytes = plans.iter().map(Plan::bytes).sum();
        let links: Vec<_> = plans
            .iter()
            .zip(&family.parents.0)
            .map(|(plan, parent)| plan.link.zip(*parent))
            .collect();

        let rounds = DELAY_FRAMES + 1;
        let steps = |seconds: f64| (seconds / self.step_length).ceil() as i64;
        let (emission, aftermath) = family.seconds_of_an_instance();
        let lengths = Lengths {
            emission: steps(emission),
            aftermath: steps(aftermath),
            quarantine: (rounds * self.substeps).into(),
        };
        let instances = |most| Instances::new(most, rounds as usize + 1, lengths, self.step);
        let instances = most_instances.map(instances);
        if let Some(instances) = &instances {
            self.roster.reserve(&self.context, instances.roster_bytes(plans.len()))?;
        }

        let mut programs = Programs::new(&self.context);
        let system = |(system, plan)| System::new(system, plan, &mut programs, instances.as_ref());
        let systems: Vec<_> = scene.system.iter().zip(plans).map(system).collect::<Result<_>>()?;
        let channel = |(link, parent): (_, usize), child: &System| {
            let from = &systems[parent];
            Ok((parent, Channel::new(link, &from.program, from.capacity(), &child.program)?))
        };
        let channels = links
            .into_iter()
            .zip(&systems)
            .map(|(link, child)| link.map(|link| channel(link, child)).transpose());
        let channels = channels.collect::<Result<_>>()?;

        let gravity = Gravity::new(scene, &systems, &mut programs)?;

        let first = self.systems.len();
        self.systems.extend(systems);
        self.effects.push(Effect {
            systems: first..self.systems.len(),
            cycle_closers: (0..assets.len()).filter(|&index| family.closes_cycle(index)).collect(),
            order: family.order,
            channels,
            instances,
            gravity,
            is_cold: true,
            bytes,
        });
        Ok(self.effects.len() - 1)
    }

    /// Gives the running scene the numbers of `scene`, unless that needs other kernels or storage.
    pub fn update(&mut self, scene: &Scene, assets: &[Assets]) -> Result<bool> {
        let family = Family::new(scene, assets, self.step_length, None);
        let plans = plans(scene, &family, assets, self.step_length)?;
        let effect = &self.effects[0];
        let systems = &mut self.systems[effect.systems.clone()];
        let links = effect
            .channels
            .iter()
            .map(|channel| channel.as_ref().map(|(parent, channel)| (channel.link(), *parent)));
        let new_links =
            plans.iter().zip(&family.parents.0).map(|(plan, parent)| plan.link.zip(*parent));
        let mut pairs = systems.iter().zip(scene.system.iter().zip(&plans));
        if !links.eq(new_links)
            || !pairs.all(|(system, (keys, plan))| system.can_become(keys, plan))
        {
            return Ok(false);
        }
        let mut pairs = systems.iter_mut().zip(scene.system.iter().zip(plans));
        pairs.try_for_each(|(system, (keys, plan))| system.update(keys, plan))?;
        self.effects[0].gravity.iter_mut().for_each(|gravity| gravity.update(scene));
        Ok(true)
    }

    /// Starts the step of every instance, and tells the device of them all.
    pub(super) fn call_roll(&mut self) -> Result<()> {
        let Self { effects, systems, roster, context, step, .. } = self;
        for effect in effects.iter_mut() {
            let Some(instances) = &mut effect.instances else { continue };
            let start = instances.start_step(*step, roster);
            for system in &mut systems[effect.systems.clone()] {
                system.births.list(&system.description.emit, instances, roster);
                system.store.placements.start = start;
            }
        }
        roster.send(context)?;
        let loaded = effects.iter().filter(|effect| effect.instances.is_some());
        for index in loaded.flat_map(|effect| effect.systems.clone()) {
            systems[index].store.placements.roster = roster.buffer();
        }
        Ok(())
    }

    pub(super) fn step_effect(&mut self, index: usize) -> Result<()> {
        let time = (self.step as f64 * self.step_length) as f32;
        let frame = Frame { time, dt: self.step_length as f32, step: self.step as u32, lag: 0.0 };
        let effect = &mut self.effects[index];
        let instances = effect.instances.as_ref();
        let is_cold = std::mem::take(&mut effect.is_cold);
        for &member in &effect.order {
            let system = &mut self.systems[effect.systems.start + member];
            system.start_step(self.step, frame)?;
            if !is_cold && instances.is_some_and(Instances::is_idle) {
                continue;
            }
            system.step(self.step, instances.is_some())?;
            if !effect.cycle_closers.contains(&member) {
                system.end_step(effect.channels[member].as_ref().map(|(_, channel)| channel))?;
            }
            let mut to_children =
                effect.channels.iter().flatten().filter(|(parent, _)| *parent == member);
            to_children.try_for_each(|(_, channel)| channel.listing.collect(&system.store))?;
            for reporter in &mut system.reporters {
                let (events, lost) =
                    reporter.exchange(&system.store, (DELAY_FRAMES * self.substeps) as usize)?;
                self.lost_events += u64::from(lost);
                self.arrivals.extend(events.into_iter().map(|event| Arrival {
                    kind: reporter.kind,
                    effect: index,
                    system: member,
                    instance: instances.map(|instances| instances.ticket(event.instance)),
                    event,
                }));
            }
        }
        let is_running = is_cold || !instances.is_some_and(Instances::is_idle);
        for &member in effect.cycle_closers.iter().filter(|_| is_running) {
            let events = effect.channels[member].as_ref().map(|(_, channel)| channel);
            self.systems[effect.systems.start + member].end_step(events)?;
        }
        let systems = &self.systems[effect.systems.clone()];
        effect.gravity.iter_mut().try_for_each(|gravity| gravity.pull(systems))
    }
}
