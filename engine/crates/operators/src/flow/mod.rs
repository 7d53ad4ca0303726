//! A plan, running: events go in, the clock moves, and results are kept up to date.

mod build;
mod difference;
mod faults;
mod input_port;
mod memory;
mod outputs;
mod report;
mod round_limit;
mod rounds;
mod rows;
mod sink;

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub use input_port::InputTally;
pub use report::{NodeStats, Report, Stopped};
pub use sink::{Change, ChangeCounts};

use crate::ops::{Inputs, Operator, Round};
use input_port::InputPort;
use memory::Memory;
use podium_data::{Batch, Micros, Pool, Table};
use podium_language::expr::{Env, Evaluator, FaultCounting, Pace};
use podium_language::plan::{NodeId, Plan};
use rounds::{Crews, Held};
use sink::Sink;

/// What is wanted of an output. Only what some watch needs is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Watch {
    pub output: usize,
    pub rows: bool,
    /// Every change, until it is taken. This and `counts` make all that feeds the output go step by step.
    pub changes: bool,
    /// How many changes there have been, and those of the last step.
    pub counts: bool,
    /// Keeps the rows that a top-N leaves out, even where they could never return.
    pub below_cut: bool,
}

impl Watch {
    pub fn rows(output: usize) -> Self {
        Watch { output, rows: true, ..Watch::default() }
    }
}

#[derive(Clone)]
struct Stage {
    node: NodeId,
    operator: Box<dyn Operator>,
    /// For each input: the batch that it reads, and its operands over that batch.
    sources: Vec<usize>,
    evaluators: Vec<Evaluator>,
    /// Those that it computes or copies.
    cells_per_change: usize,
    follows_clock: bool,
    is_stopped: bool,
    changes_in: u64,
    changes_out: u64,
    rows: i64,
}

impl Stage {
    #[inline]
    fn apply(&mut self, batches: &[Batch], out: &mut Batch, round: &mut Round) -> Result<(), String> {
        for (evaluator, &source) in self.evaluators.iter_mut().zip(&self.sources) {
            evaluator.run(&batches[source], &mut round.env);
        }
        round.env.failure.take().map_or(Ok(()), Err)?;
        let inputs = Inputs { evaluators: &self.evaluators, sources: &self.sources, batches };
        let outcome = self.operator.apply(&inputs, out, round);
        // An operator may evaluate expressions of its own, as a join does its condition.
        round.env.failure.take().map_or(outcome, Err)
    }
}

/// A clone is a checkpoint: it shares nothing that changes.
#[derive(Clone)]
pub struct Flow {
    plan: Arc<Plan>,
    /// By input; `None` for one that nothing watched depends on.
    ports: Vec<Option<InputPort>>,
    stages: Vec<Stage>,
    sinks: Vec<Sink>,
    /// This round's output of each port, and then of each stage.
    batches: Vec<Batch>,
    /// For each node, the indices of the columns in its batches.
    layouts: Arc<[Vec<usize>]>,
    round: Round,
    pace: Pace,
    is_stepped: bool,
    crews: Arc<Crews>,
    held: Held,
    report: Report,
    told_stops: usize,
    memory: Memory,
}

impl Flow {
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    pub fn clock(&self) -> Option<Micros> {
        self.round.env.clock
    }

    pub fn env(&self) -> &Env {
        &self.round.env
    }

    pub fn env_mut(&mut self) -> &mut Env {
        &mut self.round.env
    }

    pub fn pool(&self) -> &Pool {
        &self.round.env.pool
    }

    /// Whether anything watched depends on a field of an input. A table may leave out the others.
    pub fn reads(&self, input: usize, field: &str) -> bool {
        self.ports[input].as_ref().is_some_and(|port| port.reads(field))
    }

    pub fn tally(&self, input: usize) -> InputTally {
        InputTally {
            arrivals: self.ports[input].as_ref().map_or(0, |port| port.arrivals),
            late: self.report.late[input],
        }
    }

    /// For a warm start: counts on from here, as though the input's earlier rows had been applied.
    pub fn resume_tally(&mut self, input: usize, tally: InputTally) {
        self.ports[input].iter_mut().for_each(|port| port.count_from(tally.arrivals));
        self.report.late[input] = tally.late;
    }

    /// Whether an event of this time, arriving at this clock, is already behind a window.
    pub fn is_late(&self, input: usize, time: Micros, clock: Micros) -> bool {
        self.ports[input].as_ref().is_some_and(|port| port.is_late(time, clock))
    }

    /// Checks that a table has what the program reads of an input.
    #[inline]
    pub fn fit(&mut self, input: usize, table: &Table) -> Result<(), Stopped> {
        let outcome = self.ports[input].as_mut().map_or(Ok(()), |port| port.fit(table));
        outcome.map_err(|message| Stopped { operator: self.plan.inputs[input].name.clone(), message })
    }

    /// Applies rows in arrival order, and whatever falls due between them.
    ///
    /// A table that does not fit the input changes nothing. If an operator stops, the others carry on through all the
    /// rows, and the error is given this once.
    pub fn push(&mut self, input: usize, table: &Table, rows: Range<usize>) -> Result<(), Stopped> {
        self.hold(input, table, rows)?;
        self.settle()
    }

    /// The running operator of a node if it is a `T`, and the index in the node of each column that it emits.
    pub fn operator<T: Operator>(&self, node: NodeId) -> Option<(&T, &[usize])> {
        let operator: &dyn Any = &*self.stages.iter().find(|stage| stage.node == node)?.operator;
        Some((operator.downcast_ref()?, &self.layouts[node]))
    }

    /// The index in a node of each column that it emits.
    pub fn layout(&self, node: NodeId) -> &[usize] {
        &self.layouts[node]
    }

    /// What a node would give if `rows` came from its first input. Nothing changes, and no fault counts.
    pub fn preview(&mut self, node: NodeId, rows: Batch) -> Option<Batch> {
        let mut stage = self.stages.iter().find(|stage| stage.node == node)?.clone();
        stage.evaluators.iter_mut().for_each(|evaluator| evaluator.counting = FaultCounting::Never);
        let others = stage.sources[1..].iter().map(|&source| self.batches[source].clone());
        let batches: Vec<Batch> = [rows].into_iter().chain(others).collect();
        let mut out = Batch::new(self.layouts[node].len());
        stage.sources = (0..batches.len()).collect();
        stage.apply(&batches, &mut out, &mut self.round).ok().map(|()| out)
    }
}
