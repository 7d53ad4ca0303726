//! One plan, running: the program and the views that it was made for, and its flow's place in the store.

use std::sync::Arc;

use crate::replay::{Player, Replay, Store};
use crate::view::{Attached, Rewrite, View, ViewId};
use podium_data::Micros;
use podium_data::diagnostic::Diagnostic;
use podium_formats::{ReadError, find_declared};
use podium_language::plan::{self, ElementKind, Plan, Program, Reach, Shape};
use podium_operators::flow::{Flow, Watch};

/// Checkpoints stop well short of the memory limit, since a browser never takes memory back from a worker.
pub const CHECKPOINT_BYTES: usize = 768 << 20;

/// What a host has asked to be run.
#[derive(Clone, Default)]
pub struct Order {
    /// Without its views' queries.
    pub program: Program,
    pub views: Vec<(ViewId, View)>,
    pub rewrite: Option<Rewrite>,
    /// Rises with each change of the views or the rewrite.
    pub views_version: u64,
}

impl Order {
    pub fn is_same(&self, other: &Order) -> bool {
        self.program == other.program && self.views_version == other.views_version
    }

    /// Gives `attempt` the program with its views. A view that is wrong is left out, so that it stops no other.
    pub fn with_views<T>(
        &self,
        attempt: impl Fn(&Program) -> Result<T, Vec<Diagnostic>>,
    ) -> Result<(T, Program, Vec<ViewState>), Vec<Diagnostic>> {
        let state = |(id, _): &(ViewId, View)| ViewState { id: *id, ..ViewState::default() };
        let mut states: Vec<ViewState> = self.views.iter().map(state).collect();
        let mut queries: Vec<usize> = (0..states.len()).filter(|&view| self.views[view].1.query.is_some()).collect();
        loop {
            let views = queries.iter().filter_map(|&view| self.views[view].1.query.clone()).collect();
            let program = Program { views, ..self.program.clone() };
            let errors = match attempt(&program) {
                Ok(outcome) => {
                    queries.iter().enumerate().for_each(|(query, &view)| states[view].query = Some(query));
                    return Ok((outcome, program, states));
                }
                Err(errors) => errors,
            };
            let located: Vec<_> = errors.iter().map(|said| program.locate(said)).collect();
            let is_error = |said: &Diagnostic| said.severity == podium_data::diagnostic::Severity::Error;
            if located.iter().any(|(query, said)| query.is_none() && is_error(said)) {
                return Err(located.into_iter().filter(|(query, _)| query.is_none()).map(|(_, said)| said).collect());
            }
            for (query, said) in located.into_iter().filter(|(_, said)| is_error(said)) {
                query.into_iter().for_each(|query| states[queries[query]].diagnostics.push(said.clone()));
            }
            queries.retain(|&view| states[view].diagnostics.is_empty());
        }
    }
}

#[derive(Default)]
pub struct ViewState {
    id: ViewId,
    /// Its place among the program's views.
    query: Option<usize>,
    /// `None` if its query is wrong.
    attached: Option<Attached>,
    diagnostics: Vec<Diagnostic>,
}

/// A run that has not started, and may not be needed.
pub struct Draft {
    pub order: Order,
    pub plan: Arc<Plan>,
    pub flow: Flow,
    pub watches: Vec<Watch>,
    /// By input.
    pub reach: Vec<Reach>,
    program: Program,
    views: Vec<ViewState>,
    remarks: Vec<(usize, String)>,
    written_nodes: usize,
}

impl Draft {
    /// `keeps_streams` says that a stream's rows must be right from the first on, and not only from some mark.
    pub fn new(order: &Order, shapes: &[Shape], keeps_streams: bool) -> Result<Draft, Vec<Diagnostic>> {
        let (mut plan, program, mut views) = order.with_views(|program| plan_over(program, shapes))?;
        for said in std::mem::take(&mut plan.notices) {
            match program.locate(&said) {
                (None, said) => plan.notices.push(said),
                (query, said) => {
                    views.iter_mut().filter(|it| it.query == query).for_each(|it| it.diagnostics.push(said.clone()))
                }
            }
        }
        let (outputs, written_nodes) = (plan.views.clone(), plan.nodes.len());
        let output_of = |id| Some(outputs[views.iter().find(|view| view.id == id)?.query?]);
        let remarks = order.rewrite.as_ref().map(|rewrite| rewrite(&mut plan, &output_of)).unwrap_or_default();
        let plan = Arc::new(plan);
        let mut extended = plan.clone();
        for (state, (_, view)) in
            views.iter_mut().zip(&order.views).filter(|(it, (_, view))| it.query.is_some() == view.query.is_some())
        {
            state.attached = Some((view.attach)(&mut extended, state.query.map(|query| plan.views[query])));
        }
        let watches: Vec<Watch> =
            views.iter().flat_map(|view| &view.attached).flat_map(|it| it.watches.clone()).collect();
        let wanted = |watch: &Watch| match extended.outputs[watch.output].kind {
            _ if watch.counts => plan::Wanted::EveryChange,
            ElementKind::Stream if !(keeps_streams && watch.rows) => plan::Wanted::NextChanges,
            _ => plan::Wanted::Contents,
        };
        let reach = extended.reach(watches.iter().map(|watch| (watch.output, wanted(watch))));
        Ok(Draft {
            order: order.clone(),
            plan,
            flow: Flow::new(extended, &watches),
            watches,
            reach,
            program,
            views,
            remarks,
            written_nodes,
        })
    }

    pub fn reads(&self, input: &str, field: &str) -> bool {
        self.plan.input(input).is_some_and(|input| self.flow.reads(input, field))
    }

    /// With the queries of the views that would run.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The flow must have played nothing.
    pub fn start(self, id: u64, store: &Store) -> Run {
        let Draft { order, plan, flow, watches, reach, views, remarks, written_nodes, .. } = self;
        let replay = Replay::new(Player::new(flow, store), reach, CHECKPOINT_BYTES);
        Run { id, revision: 0, plan, replay, remarks, written_nodes, order, watches, views }
    }
}

/// As [`Program::plan`], and an error too if the data lacks a column that an input declares.
pub fn plan_over(program: &Program, shapes: &[Shape]) -> Result<Plan, Vec<Diagnostic>> {
    let plan = program.plan(shapes)?;
    for (shape, input) in shapes.iter().filter_map(|shape| Some((shape, &plan.inputs[plan.input(&shape.name)?]))) {
        for (_, field) in input.fields.iter().enumerate().filter(|&(index, _)| !input.generated.contains(&index)) {
            // A cursor's shape says only whether it is timed.
            let checked = find_declared(&field.name, shape.fields.iter().map(|found| &found.name));
            if let (false, Err(ref error @ ReadError::MissingColumn { ref found, .. })) =
                (shape.fields.is_empty(), checked)
            {
                let span = plan.output(&input.name).map(|output| plan.outputs[output].span).unwrap_or_default();
                let said = Diagnostic::error(span, format!("{}: {error}", input.name));
                return Err(vec![said.with_near_miss(&field.name, found.iter().map(String::as_str))]);
            }
        }
    }
    Ok(plan)
}

pub struct Run {
    /// No other run of its session has it.
    pub id: u64,
    /// Rises when rows that the background pass has played are forgotten, or gain others before them.
    pub revision: u64,
    /// As the program makes it. The flow's plan has the same nodes and outputs, and then those that views have added.
    pub plan: Arc<Plan>,
    pub replay: Replay,
    /// What the [`Rewrite`] said of outputs.
    pub remarks: Vec<(usize, String)>,
    /// How many nodes the plan had before that.
    written_nodes: usize,
    pub(crate) order: Order,
    pub(crate) watches: Vec<Watch>,
    views: Vec<ViewState>,
}

impl Run {
    pub fn text(&self) -> &str {
        &self.order.program.text
    }

    pub fn flow(&self) -> &Flow {
        &self.replay.player.flow
    }

    pub(crate) fn reads(&self, input: &str, field: &str) -> bool {
        self.plan.input(input).is_some_and(|input| self.flow().reads(input, field))
    }

    /// `None` if there is no such view, or its query is wrong.
    pub fn view(&self, id: ViewId) -> Option<&Attached> {
        self.views.iter().find(|view| view.id == id)?.attached.as_ref()
    }

    /// What there is to say about a view's query, with spans in its own text.
    pub fn view_diagnostics(&self, id: ViewId) -> &[Diagnostic] {
        self.views.iter().find(|view| view.id == id).map_or(&[], |view| &view.diagnostics)
    }

    /// Whether some view counts changes, which makes the flow go step by step.
    pub fn counts_changes(&self) -> bool {
        self.watches.iter().any(|watch| watch.counts)
    }

    /// When the last row has left the last window, if the last event comes at `last`. A rewrite does not count, so
    /// that the timeline holds still while a range is dragged on it.
    pub fn drained(&self, last: Micros) -> Micros {
        let mut quiet = Vec::new();
        for node in &self.plan.nodes[..self.written_nodes] {
            let fed = node.inputs.iter().map(|&input| quiet[input]).max().unwrap_or(last);
            quiet.push(node.op.properties().period.map_or(fed, |period| period.expiry(fed)));
        }
        quiet.into_iter().max().unwrap_or(last).min(Micros::MAX / 8)
    }

    /// For each track, the events that arrived behind a window.
    pub fn late(&self, store: &Store) -> Vec<u64> {
        let player = &self.replay.player;
        (0..store.tracks.len())
            .map(|track| player.route(track).map_or(0, |input| player.flow.tally(input).late))
            .collect()
    }
}
