//! The live operators. Each takes signed batches and gives a signed batch.
//!
//! Unless its node `needs_steps`, an operator must reach the same state however its input is cut into batches.

mod ageing;
pub mod aggregate;
mod as_of;
mod chains;
mod emit;
mod expand;
mod filter;
pub mod flex;
mod frames;
mod join;
mod joint_test;
mod keep;
pub mod net;
mod operands;
mod partitions;
mod pattern;
mod queue;
pub mod rank;
mod ring;
mod schedule;
mod sessions;
mod union;
mod values;

use std::any::Any;

use dyn_clone::DynClone;

pub use operands::{Changes, Emitted, Operands, RowBuffer, Wiring};

use podium_data::{Batch, Cell, Marks, Micros, Rejected};
use podium_language::expr::{Env, Evaluator};
use podium_language::plan::{Keep, KeepFeed, Op, Retention};

pub trait Operator: Any + DynClone + Send {
    /// Takes one round's changes. An error stops the operator for good.
    fn apply(&mut self, inputs: &Inputs, out: &mut Batch, round: &mut Round) -> Result<(), String>;

    /// The clock has its first value.
    fn start_clock(&mut self, _clock: Micros) {}

    /// When it next changes by itself.
    fn due(&self) -> Option<Due> {
        None
    }

    fn mark(&self, _marks: &mut Marks) {}

    /// Drops what it has cached about strings that are gone.
    fn forget_unmarked(&mut self, _marks: &Marks) {}

    fn bytes(&self) -> usize {
        0
    }
}

dyn_clone::clone_trait_object!(Operator);

/// A step that the clock will bring. The least goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Due {
    pub time: Micros,
    pub phase: Phase,
    /// The time of the row that expires.
    pub since: Micros,
}

/// The order of the steps at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// A period is reported before anything takes rows out of it.
    Close,
    Expiry,
    Timer,
}

impl Due {
    fn at(time: Micros, phase: Phase) -> Due {
        Due { time, phase, since: time }
    }
}

/// What the clock asks of an operator in this round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tick {
    #[default]
    Nothing,
    /// The program starts.
    Start,
    /// Take the one step that is [`Operator::due`].
    Step,
    /// Take the steps due by now: all of them, or so many that the flow should ask again.
    CatchUp,
}

/// What operators share while a round passes through them.
#[derive(Clone, Default)]
pub struct Round {
    pub env: Env,
    pub tick: Tick,
    /// Rows that the running operator has refused.
    pub rejected: Vec<Rejected>,
    /// Whether the step reports a period. What it emits is still in time for a period that ends with it.
    pub is_closing: bool,
    /// Whether an operator has dropped a row of this step because its time was over.
    pub met_late_row: bool,
}

impl Round {
    /// The clock as a row's time.
    fn clock_cell(&self) -> Cell {
        self.env.clock.map_or(Cell::NULL, Cell)
    }
}

/// An operator's [`Operands`], evaluated over each of its inputs.
pub struct Inputs<'a> {
    pub evaluators: &'a [Evaluator],
    pub sources: &'a [usize],
    pub batches: &'a [Batch],
}

impl<'a> Inputs<'a> {
    #[inline]
    pub fn side(&self, side: usize) -> Changes<'a> {
        Changes::new(&self.evaluators[side], &self.batches[self.sources[side]])
    }
}

pub fn build(wiring: &mut Wiring) -> Box<dyn Operator> {
    match &wiring.node.op {
        Op::Filter(condition) => Box::new(filter::Filter::new(*condition, wiring)),
        Op::Keep(keep) => match **keep {
            Keep { retention: Retention::Time(period), time: Some(time), feed: KeepFeed::Signed, .. }
                if !wiring.retracts(0) =>
            {
                Box::new(queue::Queue::new(period, time, wiring))
            }
            _ => Box::new(keep::KeptRows::new(keep, wiring)),
        },
        Op::Emit(identity) => Box::new(emit::Emit::new(identity, false, wiring)),
        Op::Changes(identity) => Box::new(emit::Emit::new(identity, true, wiring)),
        Op::Values(rows) => Box::new(values::Values::new(rows, wiring)),
        Op::Expand(expansion) => Box::new(expand::Expand::new(expansion, wiring)),
        Op::Frames(frames) => Box::new(frames::MovingFrames::new(frames, wiring)),
        Op::Sessions(sessions) => Box::new(sessions::Sessionizer::new(sessions, wiring)),
        Op::Schedule(schedule) => Box::new(schedule::Scheduler::new(schedule, wiring)),
        Op::AsOf(join) => Box::new(as_of::NearestJoin::new(join, wiring)),
        Op::Pattern(pattern) => Box::new(pattern::Matcher::new(pattern, wiring)),
        Op::Ageing(ageing) => Box::new(ageing::AgeingRows::new(ageing, wiring)),
        Op::Aggregate { keys, calls } => Box::new(aggregate::Groups::new(keys, calls, wiring)),
        Op::Rank(rank) => Box::new(rank::Ranking::new(rank, wiring)),
        Op::Join(_) if let Some(threshold) = wiring.plan.threshold(wiring.id) => {
            Box::new(join::ThresholdJoin::new(&threshold, wiring))
        }
        Op::Join(join) => Box::new(join::HashJoin::new(join, wiring)),
        Op::Flex(flex) => Box::new(flex::Script::new(flex, wiring)),
        Op::Union => Box::new(union::Union::new(wiring)),
        op => Box::new(Refusal(op.properties().name)),
    }
}

/// Stands for an operator that has no live form, and stops as the program starts.
#[derive(Clone)]
struct Refusal(&'static str);

impl Operator for Refusal {
    fn apply(&mut self, _: &Inputs, _: &mut Batch, _: &mut Round) -> Result<(), String> {
        Err(format!("it cannot run live, because of {}", self.0))
    }
}
