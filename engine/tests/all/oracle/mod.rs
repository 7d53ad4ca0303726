//! Random programs on random traces must equal naive recomputation after every event, however they are batched.

mod comparisons;
mod flex;
mod frames;
mod histories;
mod naive;
mod periods;
pub mod query;
pub mod trace;

use std::sync::Arc;

use podium_data::Opcode;
use podium_engine::Value;
use podium_language::plan::plan;
use podium_operators::flow::{Flow, Watch};

pub use flex::random_flex;
use query::Query;
use trace::Trace;

struct Case {
    query: Query,
    trace: Trace,
    program: String,
    seed: u64,
}

impl Case {
    fn new(seed: u64, events: usize, keys: i64) -> Case {
        Case::of_depth(seed, events, keys, if keys > 20 { 2 } else { 3 })
    }

    fn of_depth(seed: u64, events: usize, keys: i64, depth: u32) -> Case {
        let mut random = fastrand::Rng::with_seed(seed);
        let trace = Trace::random(&mut random, events, keys);
        let query = Query::random(&mut random, depth, (events / 50) as i64);
        let program = format!("{}\n{}\n{};", trace.declarations(), query::AGGREGATES, query.sql());
        Case { query, trace, program, seed }
    }

    fn flow(&self, changes: bool) -> (Flow, usize) {
        let plan = plan(&self.program, &[]).unwrap_or_else(|errors| panic!("{}", errors[0].render(&self.program)));
        let output = plan.default_output().unwrap();
        (Flow::new(Arc::new(plan), &[Watch { changes, ..Watch::rows(output) }]), output)
    }

    fn expected(&self, events: usize, clock: Option<i64>) -> Vec<Vec<Value>> {
        naive::result(&self.query, &self.trace, events, clock)
    }

    fn check(&self, found: Vec<Vec<Value>>, expected: &[Vec<Value>], how: &str) {
        assert!(
            found == expected,
            "seed {}, {how}\n{}\nfound    {found:?}\nexpected {expected:?}",
            self.seed,
            self.program
        );
    }

    fn check_batches(&self, sizes: &[usize]) {
        let events = self.trace.events.len();
        for &size in sizes {
            let (mut flow, output) = self.flow(false);
            self.check(flow.rows(output), &self.expected(0, None), "before any event");
            for start in (0..events).step_by(size) {
                let end = events.min(start + size);
                self.trace.push(&mut flow, start..end);
                self.check(flow.rows(output), &self.expected(end, None), &format!("batches of {size}, event {end}"));
            }
            for later in [2, 5, 1000] {
                let clock = self.trace.clock(events).unwrap() + later;
                flow.advance(clock * trace::SECOND).unwrap();
                self.check(flow.rows(output), &self.expected(events, Some(clock)), &format!("{later} s after the end"));
            }
        }
    }
}

/// `ORACLE_SEEDS=100000 cargo test oracle` searches for longer.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("ORACLE_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

#[test]
fn results_equal_recomputation_at_every_batch_size() {
    seeds(300).for_each(|seed| Case::new(seed, 50, 5).check_batches(&[1, 7, 1000]));
}

/// In a deep query, a cut or a filter often hides what is wrong below it.
#[test]
fn each_operator_alone_equals_recomputation() {
    seeds(600).for_each(|seed| Case::of_depth(seed, 50, 5, u32::from(seed % 3 > 0)).check_batches(&[1, 7]));
}

/// Enough groups for a top-N to move its floor, and enough strings for the pool to be swept.
#[test]
fn results_equal_recomputation_with_many_groups() {
    seeds(300).step_by(8).for_each(|seed| Case::new(seed, 1200, 400).check_batches(&[97, 1000]));
}

/// A log of each input's events makes the flow go step by step, but the query's own operators need not.
#[test]
fn results_equal_recomputation_beside_what_goes_step_by_step() {
    for seed in seeds(300) {
        let mut case = Case::new(seed, 50, 5);
        case.program =
            format!("CREATE LOCAL STREAM tap AS SELECT k FROM {} KEEP 2 SECONDS; {}", trace::INPUTS[0], case.program);
        let plan = case.flow(false).0.plan().clone();
        let (output, tap) = (plan.default_output().unwrap(), plan.output("tap").unwrap());
        let mut flow =
            Flow::new(plan, &[Watch::rows(output), Watch { output: tap, changes: true, ..Watch::default() }]);
        for events in [1, 9, 10, 50].into_iter().scan(0, |start, end| Some(std::mem::replace(start, end)..end)) {
            case.trace.push(&mut flow, events.clone());
            case.check(flow.rows(output), &case.expected(events.end, None), &format!("after events {events:?}"));
        }
    }
}

#[test]
fn a_clone_carries_on_as_the_original_does() {
    for seed in seeds(100) {
        let case = Case::new(seed, 50, 5);
        let (mut flow, output) = case.flow(false);
        let pause = seed as usize % 50;
        case.trace.push(&mut flow, 0..pause);
        let mut checkpoint = flow.clone();
        case.trace.push(&mut flow, pause..50);
        case.check(checkpoint.rows(output), &case.expected(pause, None), "at the checkpoint");
        case.trace.push(&mut checkpoint, pause..50);
        case.check(checkpoint.rows(output), &case.expected(50, None), "from the checkpoint");
    }
}

#[test]
fn the_changes_add_up_to_the_result() {
    for seed in seeds(200) {
        let case = Case::new(seed, 50, 5);
        let (mut flow, output) = case.flow(true);
        let mut rebuilt: Vec<Vec<Value>> = Vec::new();
        for event in 0..50 {
            case.trace.push(&mut flow, event..event + 1);
            for change in flow.take_changes(output) {
                let gone = if change.opcode == Opcode::Delete { Some(&change.row) } else { change.old.as_ref() };
                if let Some(gone) = gone {
                    rebuilt.swap_remove(rebuilt.iter().position(|row| row == gone).expect("what goes is present"));
                }
                assert_ne!(change.old.as_ref(), Some(&change.row), "an update changes something");
                rebuilt.extend((change.opcode != Opcode::Delete).then_some(change.row));
            }
            let mut expected = case.expected(event + 1, None);
            case.check(flow.rows(output), &expected, &format!("stepped, event {event}"));
            for rows in [&mut rebuilt, &mut expected] {
                rows.sort_by_cached_key(|row| format!("{row:?}"));
            }
            case.check(rebuilt.clone(), &expected, &format!("rebuilt from changes, event {event}"));
        }
    }
}
