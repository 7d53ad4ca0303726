//! From a row of the board back to its events where no [path](super::trace) leads there, as through a join or a
//! pattern. A second flow plays the program with each event's place carried along, for as long as a row is selected.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use podium_data::{Cell, Value};
use podium_language::plan::{Lineage, Origin, Plan, Wanted};
use podium_operators::flow::{Flow, Watch};
use podium_runtime::{Player, Position, Replay, Store};

use super::leaderboard::Board;

const EVENTS_AT_ONCE: usize = 2048;
const ROWS_AT_ONCE: usize = 65_536;
const CHECKPOINT_BYTES: usize = 32 << 20;

pub struct Tracer {
    lineages: Vec<Lineage>,
    replay: Replay,
}

/// One row's events at one position, as far as they have been found.
pub struct Trace {
    position: Position,
    /// The lineages still to be read, the next one last, each with its first unread row.
    unread: Vec<(usize, usize)>,
    /// By lineage: the keys whose rows count. Empty until the flow is at the position.
    wanted: Vec<HashSet<Vec<Cell>>>,
    /// Each is a track and a row.
    pub events: BTreeSet<(usize, usize)>,
}

impl Tracer {
    /// `None` if no event can be traced, as through a Flex.
    pub fn new(board: &Board, store: &Store) -> Option<Tracer> {
        let (mut plan, layout) = (Plan::clone(&board.plan), &board.layout);
        let keys = layout.key_columns();
        // Under the ranking, runners-up have their events too.
        let unranked = layout.below_cut.as_ref().and_then(|chain| {
            let columns = plan.outputs[layout.rows].columns.clone();
            let lowered = |&key: &usize| chain.iter().try_fold(columns[key], |expr, &node| plan.lower(expr, node, 0));
            let keys = keys.iter().map(lowered).collect::<Option<_>>()?;
            Some((plan.nodes[*chain.last()?].inputs[0], keys))
        });
        let rows = &plan.outputs[layout.rows];
        let (top, keys) = unranked.unwrap_or_else(|| (rows.node, keys.iter().map(|&key| rows.columns[key]).collect()));
        let lineages = Some(plan.add_lineages(layout.rows, top, keys)).filter(|it| !it.is_empty())?;
        let reach = plan.reach(lineages.iter().map(|lineage| (lineage.output, Wanted::Contents)));
        let watches = Vec::from_iter(lineages.iter().map(|it| Watch::rows(it.output)));
        let blank = Player::new(Flow::new(Arc::new(plan), &watches), store);
        Some(Tracer { lineages, replay: Replay::new(blank, reach, CHECKPOINT_BYTES) })
    }

    pub fn bytes(&self) -> usize {
        self.replay.state_bytes() + self.replay.checkpoint_bytes()
    }

    /// Whether it has passed a limit, as it may where the program itself has not. Its traces then lack events.
    pub fn has_stopped(&self) -> bool {
        self.replay.player.stopped().is_some()
    }

    pub fn begin(&self, position: Position) -> Trace {
        // A group's rows lie upstream of all that lead to it, so its keys are all known when its turn comes.
        let mut unread: Vec<_> = (0..self.lineages.len()).map(|lineage| (lineage, 0)).collect();
        let outputs = &self.replay.player.flow.plan().outputs;
        unread.sort_by_key(|&(it, _)| (outputs[self.lineages[it].output].node, Reverse(it)));
        Trace { position, unread, wanted: Vec::new(), events: BTreeSet::new() }
    }

    /// Does a bounded amount of work, and says whether the trace is complete.
    pub fn carry_on(&mut self, trace: &mut Trace, key: &[Value], store: &Store) -> bool {
        if trace.wanted.is_empty() {
            if self.replay.jump(store, trace.position, EVENTS_AT_ONCE) {
                let pool = &mut self.replay.player.flow.env_mut().pool;
                trace.wanted = vec![HashSet::new(); self.lineages.len()];
                trace.wanted[0].insert(key.iter().map(|value| pool.cell(value)).collect());
            }
            return false;
        }
        let Some((index, from)) = trace.unread.pop() else { return true };
        let (lineage, player) = (&self.lineages[index], &self.replay.player);
        let track_of = |input: usize| (0..store.tracks.len()).find(|&track| player.route(track) == Some(input));
        let to = player.flow.row_count(lineage.output).min(from + ROWS_AT_ONCE);
        trace.unread.extend((to == from + ROWS_AT_ONCE).then_some((index, to)));
        player.flow.visit_rows(lineage.output, from..to, &mut |row| {
            let (key, mut rest) = row.split_at(lineage.key_width);
            if !trace.wanted[index].contains(key) {
                return;
            }
            for origin in &lineage.origins {
                let width =
                    if let Origin::Group { lineage } = origin { 1 + self.lineages[*lineage].key_width } else { 1 };
                let cells = rest.split_off(..width).expect("each origin has its columns");
                match *origin {
                    _ if cells[0].is_null() => {}
                    Origin::Event { input } => trace.events.extend(track_of(input).map(|it| (it, cells[0].0 as usize))),
                    Origin::Group { lineage } => _ = trace.wanted[lineage].insert(cells[1..].to_vec()),
                }
            }
        });
        false
    }
}
