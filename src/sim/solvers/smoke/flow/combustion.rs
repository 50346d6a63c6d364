//! The host's side of `kernels/smoke/combustion.cl`.

use super::Flow;
use crate::Result;
use crate::cl::{self, Arg, Buffer};
use crate::compute::kernels;
use crate::scene::Combustion;
use crate::sim::solvers::smoke::grid::Grid;

crate::structure! {
    /// The keys of combustion, for one step.
    pub(in crate::sim::solvers::smoke) struct Burning {
        /// Of the fuel that burns.
        pub share: f32,
        pub ignition: f32,
        pub heat: f32,
        pub soot: f32,
        pub expansion: f32,
        pub radiation: f32,
    }
}

kernels!(Kernels: predict_fuel, burn);

pub(super) struct Burner {
    /// The share of its volume that each cell gains in this step.
    pub expansions: Buffer<f32>,
    kernels: Kernels,
}

impl Burner {
    pub fn new(program: &cl::Program, grid: Grid) -> Result<Self> {
        Ok(Self {
            expansions: Buffer::new(program.context(), grid.planes(1))?,
            kernels: Kernels::of(program)?,
        })
    }

    /// Moves and burns the fuel, once the other fields of `flow` have been moved.
    pub fn burn(&self, flow: &Flow, keys: &Combustion, dt: f32) -> Result<()> {
        let Flow { parameters, fields, between, next, vectors, sources, launch, .. } = flow;
        let (kinds, cells) = (&flow.pressure.kinds, parameters.grid.size);
        let &Combustion { rate, ignition, heat, soot, expansion, radiation } = keys;
        let burning = Burning {
            share: -(-rate * dt).exp_m1(),
            ignition,
            heat,
            soot,
            expansion,
            radiation: radiation * dt,
        };
        launch.run(
            &self.kernels.predict_fuel,
            cells,
            (*parameters, kinds, vectors, fields, between),
        )?;
        let args: [&dyn Arg; _] = [
            parameters,
            &burning,
            sources,
            kinds,
            vectors,
            fields,
            between,
            next,
            &self.expansions,
        ];
        launch.run(&self.kernels.burn, cells, &args[..])
    }
}
