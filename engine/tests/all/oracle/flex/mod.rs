//! Random Flex programs on random traces must equal a naive interpreter that shares no code with the engine.
//!
//! A script's result depends on every step that led to it, so the model cannot recompute from the rows that are
//! present, as that of queries does. It replays the steps. It also fixes three things that the manual leaves open:
//! operands are taken from left to right, `a_old` is an update, and a row that leaves and returns in one step has not
//! changed, unless it has a new time and the script reads `ROWTIME`.

mod cache;
mod generate;
mod interpret;
mod print;
mod steps;
mod tree;
mod window;

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use podium_engine::Value;
use podium_language::plan::{Plan, plan};
use podium_operators::flow::{Flow, Watch};

use super::trace::{SECOND, Trace, key_text};
use super::{naive, seeds};
use steps::Model;
use tree::{Output, Program};
use window::Cells;

struct Case {
    program: Program,
    trace: Trace,
    text: String,
    plan: Arc<Plan>,
    seed: u64,
}

impl Case {
    fn new(seed: u64, events: usize, keys: i64) -> Case {
        let mut random = fastrand::Rng::with_seed(seed);
        let trace = Trace::random(&mut random, events, keys);
        let program = generate::program(&mut random, trace.keyed_keep, (events / 50) as i64);
        let text = trace.declarations() + &program.ccl();
        let plan = plan(&text, &[]).unwrap_or_else(|errors| panic!("seed {seed}\n{text}\n{}", errors[0].render(&text)));
        Case { program, trace, text, plan: Arc::new(plan), seed }
    }

    /// Watching changes makes a flow go step by step, so those of a window are watched only if `is_stepped`.
    fn start(&self, is_stepped: bool) -> Run<'_> {
        let is_direct = self.program.downstream.is_none();
        let is_stream = is_direct && matches!(self.program.output, Output::Stream);
        let output = self.plan.output(if is_direct { "o" } else { "result" }).unwrap();
        let watch = Watch { rows: !is_stream, changes: is_stream || is_stepped, ..Watch::rows(output) };
        let (flow, model) = (Flow::new(self.plan.clone(), &[watch]), Model::new(&self.program, &self.trace));
        Run { case: self, watch, flow, model, has_had_rows: false }
    }

    /// Says whether there was ever a result to compare.
    fn check_batches(&self, size: usize, is_stepped: bool) -> bool {
        let (mut run, events) = (self.start(is_stepped), self.trace.events.len());
        for start in (0..events).step_by(size) {
            run.push(start..events.min(start + size), &format!("batches of {size}"));
        }
        for seconds in [2, 3, 20] {
            run.wait(seconds);
        }
        run.has_had_rows
    }
}

/// The text of a program over a trace's inputs.
pub fn random_flex(random: &mut fastrand::Rng, trace: &Trace) -> String {
    trace.declarations() + &generate::program(random, trace.keyed_keep, 1).ccl()
}

/// The engine and the model, side by side.
struct Run<'a> {
    case: &'a Case,
    watch: Watch,
    flow: Flow,
    model: Model<'a>,
    has_had_rows: bool,
}

impl Run<'_> {
    fn push(&mut self, events: Range<usize>, how: &str) {
        self.case.trace.push(&mut self.flow, events.clone());
        self.case.trace.events[events.clone()].iter().for_each(|event| self.model.arrive(event));
        self.check(&format!("{how}, event {}", events.end));
    }

    fn wait(&mut self, seconds: i64) {
        let clock = self.model.clock.unwrap() + seconds;
        self.flow.advance(clock * SECOND).unwrap();
        self.model.advance(clock);
        self.check(&format!("after the end, at {clock} s"));
    }

    fn check(&mut self, when: &str) {
        let (downstream, changes) = (&self.case.program.downstream, std::mem::take(&mut self.model.changes));
        // The manual does not say in which order the rows of one handler expire.
        if self.watch.changes && downstream.is_none() && !self.case.program.output.ages() {
            let found = self.flow.take_changes(self.watch.output).into_iter().map(|it| (it.at, it.opcode, it.row));
            let expected = changes.iter().map(|(at, it)| (Some(at * SECOND), it.opcode, values(it.cells)));
            self.compare(found.collect(), expected.collect(), when);
        }
        if self.watch.rows {
            let seen = &self.model.seen_downstream;
            let expected = match downstream {
                Some(query) => naive::result(query, seen, seen.events.len(), self.model.clock),
                None => self.model.output_rows().into_iter().map(values).collect(),
            };
            self.compare(self.flow.rows(self.watch.output), expected, when);
        }
    }

    fn compare<T: PartialEq + Debug>(&mut self, found: Vec<T>, expected: Vec<T>, when: &str) {
        let Case { seed, text, .. } = self.case;
        assert!(found == expected, "seed {seed}, {when}\n{text}\nfound    {found:?}\nexpected {expected:?}");
        self.has_had_rows |= !expected.is_empty();
    }
}

fn values([k, g, v]: Cells) -> Vec<Value> {
    [k.map(key_text), g.map(Value::Int), v.map(Value::Int)].map(|value| value.unwrap_or(Value::Null)).into()
}

#[test]
fn scripts_equal_the_interpreter_at_every_batch_size() {
    let (seeds, mut with_rows) = (seeds(100), 0);
    for seed in seeds.clone() {
        let case = Case::new(seed, 50, 5);
        with_rows += u64::from(case.check_batches(1, seed % 2 == 0));
        case.check_batches(7, seed % 2 == 1);
        case.check_batches(1000, false);
    }
    assert!(with_rows >= seeds.end * 9 / 10, "only {with_rows} programs had a result");
}

/// In these, a query can tell how the outputs of one step arrive, or a script divides a count.
#[test]
fn scripts_equal_the_interpreter_at_seeds_that_are_rare() {
    [226, 472, 3581, 5765, 7380].into_iter().for_each(|seed| _ = Case::new(seed, 50, 5).check_batches(1, false));
}

/// Enough strings for the pool to be swept while variables, containers and caches hold some.
#[test]
fn scripts_equal_the_interpreter_with_many_keys() {
    seeds(100).step_by(30).for_each(|seed| _ = Case::new(seed, 1200, 400).check_batches(97, false));
}

#[test]
fn a_cloned_script_carries_on_as_the_original_does() {
    for seed in seeds(40) {
        let case = Case::new(seed, 50, 5);
        let (mut run, pause) = (case.start(false), seed as usize % 50);
        run.push(0..pause, "before the checkpoint");
        let checkpoint = run.flow.clone();
        case.trace.push(&mut std::mem::replace(&mut run.flow, checkpoint), pause..50);
        run.check("at the checkpoint");
        run.push(pause..50, "from the checkpoint");
        run.wait(20);
    }
}
