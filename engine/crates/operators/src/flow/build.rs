//! Builds the operators that the watched outputs need.
//!
//! It works from the outputs back to the inputs. By the time a node is built, all its readers have asked for their
//! columns, so it keeps and emits only those.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::faults::FaultRules;
use super::input_port::InputPort;
use super::memory::Memory;
use super::rounds::{Crew, Crews, Held};
use super::sink::Sink;
use super::{Flow, Report, Stage, Watch};
use crate::ops::{self, Operands, Round, Wiring};
use podium_data::{Batch, Pool};
use podium_language::expr::{Evaluator, ExprId, ExprKind, FaultCounting, Pace};
use podium_language::plan::{Dependence, NodeId, Op, Plan};

/// Small enough for a round's columns to stay in the processor's cache.
const MOST_ROWS_PER_ROUND: usize = 2048;
/// Every expression has a column of its own, so a huge program takes smaller rounds.
const MOST_CELLS_PER_ROUND: usize = 1 << 22;

/// For each node that something reads, the columns asked of it.
struct Demand<'a> {
    plan: &'a Plan,
    columns: Vec<Option<BTreeSet<usize>>>,
}

impl Demand<'_> {
    fn add(&mut self, node: NodeId, roots: &[ExprId]) {
        let columns = self.columns[node].get_or_insert_default();
        for id in self.plan.exprs.reachable(roots) {
            if let ExprKind::Column { index, .. } = self.plan.exprs.kind(id) {
                columns.insert(*index);
            }
        }
    }
}

/// One watch for each output.
fn merged(watches: &[Watch]) -> Vec<Watch> {
    let mut merged: Vec<Watch> = Vec::new();
    for watch in watches {
        match merged.iter_mut().find(|other| other.output == watch.output) {
            Some(other) => {
                other.rows |= watch.rows;
                other.changes |= watch.changes;
                other.counts |= watch.counts;
            }
            None => merged.push(*watch),
        }
    }
    merged
}

/// `producers` has the node of each batch, and `watches` is in step with `sinks`.
fn crews(plan: &Plan, watches: &[Watch], producers: &[NodeId], stages: &[Stage], sinks: &[Sink]) -> Crews {
    let (nodes, first_stage) = (|| stages.iter().map(|stage| stage.node), producers.len() - stages.len());
    let looks_up = |&node: &NodeId| matches!(plan.nodes[node].op.properties().depends_on, Dependence::Lookup { .. });
    let observes = |sink: &usize| watches[*sink].changes || watches[*sink].counts;
    let observed = (0..sinks.len()).filter(observes).map(|sink| producers[sinks[sink].batch]);
    let mut roots: Vec<NodeId> = nodes().filter(|&node| plan.nodes[node].needs_steps).chain(observed).collect();
    if !roots.is_empty() {
        // Held rows of several inputs would reach a lookup all at once.
        roots.extend(nodes().filter(looks_up));
    }
    let is_stepped = plan.upstream(roots);
    let crew = |has_stage: &dyn Fn(NodeId) -> bool, has_sink: &dyn Fn(&usize) -> bool, read: &[usize]| {
        let own: Vec<usize> = (0..stages.len()).filter(|&stage| has_stage(stages[stage].node)).collect();
        Crew {
            timed: own.iter().copied().filter(|&stage| stages[stage].follows_clock).collect(),
            sinks: (0..sinks.len()).filter(has_sink).collect(),
            batches: read.iter().copied().chain(own.iter().map(|stage| first_stage + stage)).collect(),
            stages: own,
        }
    };
    let of_stages = stages.iter().filter(|stage| !is_stepped[stage.node]).flat_map(|stage| stage.sources.clone());
    let read_lazily = of_stages.chain((0..sinks.len()).filter(|sink| !observes(sink)).map(|sink| sinks[sink].batch));
    let handed_over = read_lazily.filter(|&batch| batch < first_stage || is_stepped[producers[batch]]);
    let handed_over = Vec::from_iter(BTreeSet::from_iter(handed_over));
    let ports: Vec<usize> = (0..first_stage).collect();
    let lazy_batches = Vec::from_iter(BTreeSet::from_iter(ports.iter().chain(&handed_over).copied()));
    Crews {
        all: crew(&|_| true, &|_| true, &ports),
        stepped: crew(&|node| is_stepped[node], &observes, &ports),
        lazy: crew(&|node| !is_stepped[node], &|sink| !observes(sink), &lazy_batches),
        handed_over,
        mixes_inputs: !nodes().any(|node| looks_up(&node)),
    }
}

impl Flow {
    /// No watch may be on a cursor.
    pub fn new(plan: Arc<Plan>, watches: &[Watch]) -> Flow {
        let mut round = Round::default();
        let pool = &mut round.env.pool;
        let mut demand = Demand { plan: &plan, columns: vec![None; plan.nodes.len()] };
        let keeps_below_cut = watches.iter().any(|watch| watch.below_cut);
        let watches = merged(watches);
        let mut sink_parts = Vec::new();
        for &watch in &watches {
            let mut operands = Operands::new(&plan.exprs);
            let contents = Sink::wire(&plan, watch, &mut operands);
            demand.add(plan.outputs[watch.output].node, operands.roots());
            sink_parts.push((watch, contents, operands));
        }
        for (node, exprs) in plan.effects.iter().filter(|(node, _)| !plan.nodes[*node].is_cursor) {
            demand.add(*node, exprs);
        }
        let mut built = Vec::new();
        for (id, node) in plan.nodes.iter().enumerate().rev().filter(|(_, node)| !matches!(node.op, Op::Input(_))) {
            let Some(columns) = &demand.columns[id] else { continue };
            let outputs = columns.iter().map(|&index| &node.columns[index].source).collect();
            let operands = node.inputs.iter().map(|_| Operands::new(&plan.exprs)).collect();
            let mut wiring = Wiring { plan: &plan, id, node, outputs, operands, pool, keeps_below_cut };
            let operator = ops::build(&mut wiring);
            node.inputs.iter().zip(&wiring.operands).for_each(|(&input, operands)| demand.add(input, operands.roots()));
            built.push((id, operator, wiring.operands));
        }
        built.reverse();

        let is_running: Vec<bool> = demand.columns.iter().map(Option::is_some).collect();
        let layouts: Arc<[Vec<usize>]> =
            demand.columns.into_iter().map(|it| it.into_iter().flatten().collect()).collect();
        let input_nodes = plan.inputs.iter().map(|input| input.live_node.filter(|&node| is_running[node]));
        let producers: Vec<NodeId> = input_nodes.clone().flatten().chain(built.iter().map(|(id, ..)| *id)).collect();
        let mut batch_of = vec![0; plan.nodes.len()];
        producers.iter().enumerate().for_each(|(batch, &node)| batch_of[node] = batch);
        let faults = FaultRules::new(&plan, &watches, &is_running);
        let evaluator = |operands: &Operands, counting, pool: &mut Pool| {
            let position = |node: NodeId, index| layouts[node].binary_search(&index).expect("the column was asked for");
            let mut evaluator = Evaluator::new(&plan.exprs, operands.roots(), &position, pool);
            evaluator.counting = counting;
            evaluator
        };
        let stages = built.into_iter().map(|(id, operator, operands)| {
            let sides = operands.iter().zip(&plan.nodes[id].inputs);
            let evaluators: Vec<_> = sides.map(|(it, &input)| evaluator(it, faults.between(input, id), pool)).collect();
            let copied = if plan.nodes[id].op == Op::Union { layouts[id].len() } else { 0 };
            Stage {
                node: id,
                cells_per_change: copied + evaluators.iter().map(Evaluator::width).max().unwrap_or(0),
                operator,
                sources: plan.nodes[id].inputs.iter().map(|&input| batch_of[input]).collect(),
                evaluators,
                follows_clock: plan.nodes[id].op.properties().follows_clock,
                is_stopped: false,
                changes_in: 0,
                changes_out: 0,
                rows: 0,
            }
        });
        let stages: Vec<Stage> = stages.collect();
        let sinks = sink_parts.into_iter().map(|(watch, contents, operands)| {
            let node = plan.outputs[watch.output].node;
            Sink::new(watch, batch_of[node], evaluator(&operands, faults.reading(node, watch.changes), pool), contents)
        });
        let sinks: Vec<Sink> = sinks.collect();
        let port = |node: NodeId| InputPort::new(&plan, node, batch_of[node], &layouts[node], &is_running);
        let crews = crews(&plan, &watches, &producers, &stages, &sinks);
        let is_stepped = !crews.stepped.stages.is_empty() || !crews.stepped.sinks.is_empty();
        let batch_of_node = |&node: &NodeId| Batch::new(layouts[node].len());
        let held = crews.handed_over.iter().filter(|_| is_stepped).map(|&batch| batch_of_node(&producers[batch]));
        let (held, batches) = (Held::new(held.collect()), producers.iter().map(batch_of_node).collect());
        let batch_rows = (MOST_CELLS_PER_ROUND / plan.exprs.len().max(1)).clamp(1, MOST_ROWS_PER_ROUND);
        let multiplies_rows = stages.iter().any(|stage| matches!(plan.nodes[stage.node].op, Op::Expand(_)));
        let mut flow = Flow {
            ports: input_nodes.map(|node| node.map(port)).collect(),
            stages,
            sinks,
            batches,
            held,
            crews: Arc::new(crews),
            layouts,
            round,
            pace: Pace::new(batch_rows, plan.exprs.any_computes_text() || multiplies_rows),
            is_stepped,
            report: Report { late: vec![0; plan.inputs.len()], ..Report::default() },
            told_stops: 0,
            memory: Memory::default(),
            plan: plan.clone(),
        };
        flow.start();
        flow
    }

    /// The row that a total has before any event is no event, so no lasting warning comes of it.
    fn start(&mut self) {
        self.recount(FaultCounting::AfterEachBatch, FaultCounting::Never);
        self.run_first_round();
        self.recount(FaultCounting::Never, FaultCounting::AfterEachBatch);
    }

    fn recount(&mut self, from: FaultCounting, to: FaultCounting) {
        let of_stages = self.stages.iter_mut().flat_map(|stage| &mut stage.evaluators);
        let all = of_stages.chain(self.sinks.iter_mut().map(|sink| &mut sink.evaluator));
        all.filter(|evaluator| evaluator.counting == from).for_each(|evaluator| evaluator.counting = to);
    }
}
