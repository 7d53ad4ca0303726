//! One step, taken while the board is watched.

use std::collections::{HashMap, HashSet};

use podium_data::{Micros, Value};
use podium_operators::flow::Flow;
use podium_runtime::{Crossing, Player, Store};

use super::events::{Routes, Traffic};
use crate::board::leaderboard::Board;
use crate::board::standings::{key_of, pick};

/// So many rows of so many boards are compared.
const WATCHED: (usize, usize) = (200, 100);
/// Finding a row below the cut reads the whole ranking. This bounds the size of the state times the rows sought.
const MOST_BYTES_SEARCHED: usize = 64 << 20;
const MOST_ROWS_SOUGHT: usize = 64;

pub struct Outcome {
    pub step: Crossing,
    /// `None` if the events cannot be traced to the board.
    pub traffic: Option<Traffic>,
    /// What is known of arrivals otherwise: for each input that had any, its name and their number.
    pub arrivals: Vec<(String, usize)>,
    /// The time of the last of them.
    pub arrival_time: Option<Micros>,
    /// How many of them some window found late.
    pub late: u64,
    /// The rows in the board's window, before and after, and whether any came or went.
    pub window: Option<([u64; 2], bool)>,
    /// The groups of the step's events, and then each other row that is on the board before or after.
    pub rows: Vec<RowChange>,
    /// Whether `rows` has the whole board on both sides.
    pub has_whole_board: bool,
    /// And all the groups of the step's events, wherever they are.
    pub has_all_groups: bool,
}

pub struct RowChange {
    pub key: Vec<Value>,
    /// An event of its own came or went.
    pub is_touched: bool,
    /// It was looked for on and below the board, so where it has no sighting it is in neither place.
    pub was_sought: bool,
    /// Several rows have its key, so what is seen before and after may not be the same row.
    pub is_ambiguous: bool,
    pub before: Option<Sighting>,
    pub after: Option<Sighting>,
}

#[derive(Clone)]
pub struct Sighting {
    pub rank: u32,
    pub measure: Value,
    /// What the board shows of it besides its rank. `None` if it is not on the board.
    pub shown: Option<Vec<Value>>,
}

impl RowChange {
    pub fn is_on_board(&self) -> [bool; 2] {
        [&self.before, &self.after].map(|seen| seen.as_ref().is_some_and(|it| it.shown.is_some()))
    }

    pub fn both(&self) -> Option<(&Sighting, &Sighting)> {
        self.before.as_ref().zip(self.after.as_ref()).filter(|_| !self.is_ambiguous)
    }
}

impl Outcome {
    /// The player must be just before the step, and is left just after it.
    pub fn of(step: Crossing, board: &Board, player: &mut Player, store: &Store) -> Self {
        let traffic = Routes::of(board, player, store).and_then(|routes| routes.traffic(step));
        let mut known = HashSet::new();
        let events = traffic.iter().flat_map(|it| it.arrived.iter().chain(&it.left)).filter(|it| it.counts());
        let touched: Vec<&Vec<Value>> =
            events.flat_map(|it| &it.keys).filter(|key| known.insert(key_of(key))).collect();
        let seeks = board.pipeline.is_by_group
            && touched.len() <= MOST_ROWS_SOUGHT
            && touched.len().saturating_mul(player.flow.bytes()) <= MOST_BYTES_SEARCHED;
        let sought = if seeks { &touched[..] } else { &[] };

        let before = Sight::of(board, &mut player.flow, sought);
        player.play_to(store, step.after);
        let after = Sight::of(board, &mut player.flow, sought);

        let own = touched.iter().map(|&key| (key_of(key), key.clone()));
        let listed = after.listed.iter().chain(&before.listed).cloned();
        let mut told = HashSet::new();
        let row = |(id, key): (String, Vec<Value>)| RowChange {
            is_touched: known.contains(&id),
            was_sought: seeks && known.contains(&id),
            is_ambiguous: [&before, &after].iter().any(|sight| sight.repeated.contains(&key_of(&key))),
            before: before.seen.get(&id).cloned(),
            after: after.seen.get(&id).cloned(),
            key,
        };
        let rows = own.chain(listed).filter(|(id, _)| told.insert(id.clone())).map(row).collect();

        let (earlier, later) = (store.arrived(step.before), store.arrived(step.after));
        let fed = (0..store.tracks.len()).filter(|&track| later[track] > earlier[track]);
        let time_of = |track: usize| store.tracks[track].time(later[track] - 1);
        Outcome {
            step,
            arrivals: fed.clone().map(|it| (store.tracks[it].input.clone(), later[it] - earlier[it])).collect(),
            arrival_time: fed.clone().next_back().and_then(time_of),
            late: after.late - before.late,
            window: before.window.zip(after.window).map(|(old, new)| ([old.0, new.0], old.1 != new.1)),
            rows,
            has_whole_board: before.is_whole && after.is_whole,
            has_all_groups: seeks && traffic.is_some() && board.pipeline.ranks_every_group,
            traffic: traffic.filter(|_| player.stopped().is_none()),
        }
    }
}

/// The board on one side of a step.
#[derive(Default)]
struct Sight {
    /// Those on the board, in its order: what tells each from all others, and its key.
    listed: Vec<(String, Vec<Value>)>,
    seen: HashMap<String, Sighting>,
    repeated: HashSet<String>,
    is_whole: bool,
    late: u64,
    /// The rows that it holds, and the changes that it has made so far.
    window: Option<(u64, u64)>,
}

impl Sight {
    fn of(board: &Board, flow: &mut Flow, sought: &[&Vec<Value>]) -> Self {
        let (layout, boards) = (&board.layout, board.layout.standings(flow, 0..WATCHED.1, 0..WATCHED.0, 0));
        let mut sight = Sight {
            is_whole: layout.board_count(flow) <= WATCHED.1 && boards.iter().all(|it| it.kept.rows <= WATCHED.0),
            late: flow.report().late.iter().sum(),
            ..Sight::default()
        };
        if let Some((_, nodes)) = &board.window {
            let stats = flow.node_stats().into_iter().filter(|stats| nodes.contains(&stats.node));
            sight.window = stats.map(|it| (it.rows, it.changes_out)).reduce(|a, b| (a.0 + b.0, a.1 + b.1));
        }
        let shown = Vec::from_iter(layout.measure.iter().chain(&layout.others).copied());
        for row in boards.into_iter().flat_map(|board| board.rows) {
            let (key, measure) = (pick(&row.values, &layout.key_columns()), layout.measure_of(&row.values).clone());
            sight.repeated.extend(Some(key_of(&key)).filter(|plain| *plain != row.key));
            sight
                .seen
                .insert(row.key.clone(), Sighting { rank: row.rank, measure, shown: Some(pick(&row.values, &shown)) });
            sight.listed.push((row.key, key));
        }
        for key in sought {
            if !sight.seen.contains_key(&key_of(key))
                && let Some(place) = layout.place(flow, key)
            {
                let measure = layout.measure_of(&place.values).clone();
                sight.seen.insert(key_of(key), Sighting { rank: place.rank, measure, shown: None });
            }
        }
        sight
    }
}
