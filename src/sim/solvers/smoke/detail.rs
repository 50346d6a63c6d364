//! The host's side of `kernels/smoke/detail.cl`.

use glam::{IVec3, Vec2, Vec4};

use super::flow::Flow;
use super::grid::{Grid, GridLaunch};
use crate::Result;
use crate::cl::{self, Buffer, Kernel};
use crate::sim::snapshot::State;

/// The seconds that a set of coordinates lasts.
const LIFETIME: f32 = 0.25;

pub(super) struct NoiseCoordinates {
    pub offsets: Buffer<Vec4>,
    next: Buffer<Vec4>,
    nodes: IVec3,
    /// The share of its life that the first set has had. The second is half a life apart.
    phase: f32,
    kernel: Kernel,
}

impl NoiseCoordinates {
    pub fn new(launch: &GridLaunch, program: &cl::Program, grid: Grid) -> Result<Self> {
        let nodes = grid.halved().size + 1;
        let buffer = || Buffer::new(&launch.context, 2 * nodes.element_product() as usize);
        Ok(Self {
            offsets: buffer()?,
            next: buffer()?,
            nodes,
            phase: 0.0,
            kernel: program.kernel("advect_coordinates")?,
        })
    }

    /// A set does not show when it starts afresh.
    pub fn first_weight(&self) -> f32 {
        1.0 - (2.0 * self.phase - 1.0).abs()
    }

    pub fn advect(&mut self, flow: &Flow, dt: f32) -> Result<()> {
        let phases = Vec2::new(self.phase, (self.phase + 0.5).fract()) + dt / LIFETIME;
        let kept = Vec2::from(phases.cmplt(Vec2::ONE));
        self.phase = phases.x.fract();
        let args = (flow.parameters, self.nodes, kept, &flow.fields, &self.offsets, &self.next);
        flow.launch.run(&self.kernel, self.nodes, args)?;
        std::mem::swap(&mut self.offsets, &mut self.next);
        Ok(())
    }

    pub fn clear(&mut self) -> Result<()> {
        self.phase = 0.0;
        self.offsets.clear()
    }

    pub fn visit_state(&mut self, state: &mut State) -> Result<()> {
        state.value(&mut self.phase)?;
        state.buffer(&self.offsets)
    }
}
