//! One output's part in a running plan, as a leaderboard.

use std::collections::BTreeMap;
use std::sync::Arc;

use podium_data::Micros;
use podium_data::zones::Zone;
use podium_language::plan::{NodeId, Op, Period, Plan, Retention};
use podium_model::Point;
use podium_operators::flow::{Flow, Watch};
use podium_runtime::{Attached, Run, View, ViewId};

use super::layout::{Layout, default_output};
use super::origins::Origins;
use super::pipeline::Pipeline;
use super::trace::{self, Path};
use crate::dates::PlainDates;
use crate::results::shown_output;
use crate::show;
use crate::timeline::Extent;

/// "Next change" watches this many rows of this many boards.
const ORDER_WATCHED: (usize, usize) = (100, 24);

pub struct Board {
    /// The program's plan with the board's own nodes and outputs added at the end.
    pub(crate) plan: Arc<Plan>,
    pub(crate) layout: Layout,
    pub(crate) dates: PlainDates,
    pub(crate) paths: Option<Vec<Path>>,
    pub(super) pipeline: Pipeline,
    /// Of the columns that name a row.
    pub(crate) origins: Option<Origins>,
    /// The limit of the window nearest to the board, and the nodes that apply it.
    pub(crate) window: Option<(Retention, Vec<NodeId>)>,
    pub(crate) compares_with_now: bool,
    pub(crate) has_other_windows: bool,
}

impl Board {
    /// The output of this name or, if there is none, the one that is most like a leaderboard.
    pub fn output(plan: &Plan, name: Option<&str>) -> Option<usize> {
        name.and_then(|name| shown_output(plan, name)).or(default_output(plan))
    }

    /// `choose` gives the output to show, and is told that of the query.
    pub fn view(
        query: Option<String>,
        choose: impl Fn(&Plan, Option<usize>) -> Option<usize> + Send + Sync + 'static,
        dates: PlainDates,
    ) -> View {
        View::new(query, move |plan, own| {
            let Some(board) = choose(plan, own).map(|output| Board::add_to(plan, output, &dates)) else {
                return Attached::default();
            };
            let Layout { rows, kept, all, .. } = board.layout;
            let watches = [rows, kept, all].map(|output| Watch { below_cut: true, ..Watch::rows(output) });
            Attached {
                watches: watches.into_iter().chain(own.map(Watch::rows)).collect(),
                reader: Some(Arc::new(board)),
            }
        })
    }

    /// The heading over an output's names, as [`Boards::who`](podium_model::Boards::who) would have it.
    pub(crate) fn heading_of(plan: &Plan, output: usize) -> String {
        let mut plan = plan.clone();
        Layout::add_to(&mut plan, output, &PlainDates::default()).heading(&plan)
    }

    /// What such a view has become in a run. `None` if the program has no live output.
    pub fn of(run: &Run, view: ViewId) -> Option<Arc<Board>> {
        run.view(view)?.reader.clone()?.downcast().ok()
    }

    fn add_to(shared: &mut Arc<Plan>, output: usize, dates: &PlainDates) -> Self {
        let plan = Arc::make_mut(shared);
        let upstream = plan.upstream([plan.outputs[output].node]);
        let retention = |node: NodeId| match &plan.nodes[node].op {
            Op::Keep(keep) if upstream[node] && keep.retention != Retention::All => Some(keep.retention),
            _ => None,
        };
        let nodes = 0..plan.nodes.len();
        let compares_with_now =
            nodes.clone().any(|node| upstream[node] && matches!(plan.nodes[node].op, Op::Schedule(_)));
        // A window that is set against the one before it, or against all time, is the shortest of those that it has.
        let top = plan.outputs[output].node;
        let compared = plan.shortest_time(top).filter(|_| compares_with_now && !plan.follows_calendar(top));
        let sliding = |length| Retention::Time(Period::new(length, false, Zone::UTC));
        let nearest = compared.map(sliding).or_else(|| nodes.clone().rev().find_map(retention));
        let is_other = |own: Retention| Some(own) != nearest && Some(own) != compared.map(|length| sliding(2 * length));
        let has_other_windows = nodes.clone().filter_map(retention).any(is_other);
        let window = nearest.map(|limit| (limit, nodes.filter(|&node| retention(node) == nearest).collect()));
        let layout = Layout::add_to(plan, output, dates);
        let (paths, origins) = (trace::paths(plan, &layout), Origins::of_rows(plan, &layout));
        let pipeline = Pipeline::of(plan, &layout, paths.clone());
        // Where a batch of rows begins cannot be told once a feed has forgotten some, so a tracer explains those.
        let paths = paths.filter(|paths| paths.iter().all(|path| !matches!(path.retention, Retention::EveryRows(_))));
        Board {
            plan: shared.clone(),
            layout,
            dates: dates.clone(),
            paths,
            pipeline,
            origins,
            window,
            compares_with_now,
            has_other_windows,
        }
    }

    pub(super) fn sliding_length(&self) -> Option<Micros> {
        if let Some((Retention::Time(period), _)) = self.window {
            (!period.jumps).then_some(period.length)
        } else {
            None
        }
    }

    /// Whether its rows add up to a total.
    pub(crate) fn is_additive(&self) -> bool {
        self.plan.outputs[self.layout.all].columns.len() > self.layout.partition.len() + 1
    }

    pub fn shown_output(&self) -> usize {
        self.layout.output
    }

    pub fn output_name(&self) -> &str {
        &self.plan.outputs[self.layout.output].name
    }

    /// Who is where. It changes exactly when the order of the board does.
    pub(crate) fn order(&self, flow: &mut Flow) -> Vec<(String, u32)> {
        let boards = self.layout.standings(flow, 0..ORDER_WATCHED.1, 0..ORDER_WATCHED.0, 0);
        boards.into_iter().flat_map(|board| board.rows).map(|row| (row.key, row.rank)).collect()
    }

    /// Where its window starts on the timeline, and how many rows that holds if a node does. `None` if it has no window.
    pub(crate) fn window_at(&self, flow: &Flow, extent: &Extent, at: Point) -> Option<(Option<Point>, Option<u64>)> {
        let (retention, nodes) = self.window.as_ref()?;
        // Two windows on one input hold the same events.
        let stats = flow.node_stats().into_iter().filter(|stats| nodes.contains(&stats.node));
        let held: BTreeMap<_, _> = stats.map(|stats| (self.plan.nodes[stats.node].inputs[0], stats.rows)).collect();
        let rows = held.into_values().reduce(|a, b| a + b);
        let start = match (*retention, extent.first_time) {
            (Retention::Time(period), Some(_)) => Some(show::to_millis(period.horizon(show::to_micros(at)))),
            (Retention::Rows(count), None) => Some(at - count as f64),
            _ => None,
        };
        Some((start, rows))
    }
}
