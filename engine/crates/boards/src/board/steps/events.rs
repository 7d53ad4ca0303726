//! The events that a board's window holds, gains and loses, read from the store.

use std::ops::Range;

use podium_data::{Micros, Value};
use podium_formats::find_column;
use podium_language::plan::{OPCODE_COLUMN, Retention};
use podium_runtime::{Crossing, Player, Position, Store};

use crate::board::leaderboard::Board;
use crate::board::trace::Path;

/// A window of more events than this is drawn as its two ends, with `END_CARDS` for each.
const MOST_CARDS: usize = 40;
const END_CARDS: usize = 4;
/// So many rows cost next to nothing to read at every frame.
const MOST_ROWS_HURRIED: usize = 160;
const DROPPED_CARDS: usize = 3;
/// A step that moves more events than this is told without them.
const MOST_EVENTS_READ: usize = 50_000;

#[derive(Clone)]
pub struct Event {
    pub track: usize,
    /// From 1, in the order of its track's arrivals.
    pub number: usize,
    pub time: Option<Micros>,
    /// The clock once it had arrived.
    pub arrived_at: Option<Micros>,
    /// Of the rows that it counts for, which are several under a union. If it is filtered out, of the one that it would have.
    pub keys: Vec<Vec<Value>>,
    pub is_filtered_out: bool,
    /// It was behind the window when it arrived.
    pub is_dropped: bool,
}

impl Event {
    pub fn is_out_of_order(&self) -> bool {
        self.time < self.arrived_at
    }

    pub fn counts(&self) -> bool {
        !self.is_filtered_out && !self.is_dropped
    }
}

pub struct Traffic {
    pub arrived: Vec<Event>,
    pub left: Vec<Event>,
}

#[derive(Default)]
pub struct Contents {
    pub count: Option<usize>,
    /// The next to leave first. Where they are fewer than `count`, half are from each end.
    pub events: Vec<Event>,
    pub dropped: Vec<Event>,
    pub dropped_count: usize,
    /// For a window of rows, how many more arrivals take the next one out.
    pub arrivals_to_go: Option<u64>,
}

/// A board's paths, each with the track that feeds it.
pub struct Routes<'a> {
    board: &'a Board,
    store: &'a Store,
    /// By track. None is empty.
    paths: Vec<(usize, Vec<&'a Path>)>,
}

impl<'a> Routes<'a> {
    /// `None` unless each row of the store is one event, and reaches the board by a path.
    pub fn of(board: &'a Board, player: &Player, store: &'a Store) -> Option<Self> {
        let all = board.pipeline.paths.as_ref().filter(|_| player.stopped().is_none())?;
        let feeds =
            |track: usize| Vec::from_iter(all.iter().filter(|it| player.route(track) == Some(it.input(&board.plan))));
        let paths = Vec::from_iter((0..store.tracks.len()).map(|it| (it, feeds(it))).filter(|it| !it.1.is_empty()));
        let is_plain = |(track, _): &(usize, _)| {
            let track = &store.tracks[*track];
            let has_opcodes = find_column(OPCODE_COLUMN, track.fields().iter().map(|it| &it.name)).is_some();
            // Batches are counted from a row that may be gone.
            !has_opcodes && (track.forgotten() == 0 || !matches!(all[0].retention, Retention::EveryRows(_)))
        };
        paths.iter().all(is_plain).then_some(Routes { board, store, paths })
    }

    fn read(&self, index: usize, paths: &[&Path], rows: Range<usize>) -> Vec<Event> {
        let track = &self.store.tracks[index];
        let event = |row: usize| Event {
            track: index,
            number: track.forgotten() + row + 1,
            time: track.time(row),
            arrived_at: track.clock(row),
            keys: Vec::new(),
            is_filtered_out: true,
            is_dropped: paths[0].is_late(track, row),
        };
        let mut events = Vec::from_iter(rows.clone().map(event));
        for path in paths.iter().filter(|_| !rows.is_empty()) {
            for (event, (key, passes)) in events.iter_mut().zip(path.read(&self.board.plan, track, rows.clone())) {
                if passes && std::mem::take(&mut event.is_filtered_out) {
                    event.keys.clear();
                }
                if event.keys.is_empty() || passes && !event.keys.contains(&key) {
                    event.keys.push(key);
                }
            }
        }
        events
    }

    /// `None` if it is too much to read.
    pub fn traffic(&self, Crossing { before, after }: Crossing) -> Option<Traffic> {
        let (earlier, later) = (self.store.arrived(before), self.store.arrived(after));
        let mut traffic = Traffic { arrived: Vec::new(), left: Vec::new() };
        for (index, paths) in &self.paths {
            let (track, path, arrivals) = (&self.store.tracks[*index], paths[0], earlier[*index]..later[*index]);
            let first = path.first_row(track, before, arrivals.start);
            let leaving = match path.horizon(after) {
                // Rows that are out of time order leave from anywhere in the window.
                horizon @ Some(_) if track.plays_as_arrived() => {
                    let held = if path.horizon(before) < horizon { first..arrivals.start } else { 0..0 };
                    let leaves = |&row: &usize| track.time(row) <= horizon && track.time(row) > path.horizon(before);
                    runs(held.filter(leaves))
                }
                _ => std::iter::once(first..path.first_row(track, after, arrivals.end)).collect(),
            };
            if arrivals.len() + leaving.iter().map(Range::len).sum::<usize>() > MOST_EVENTS_READ {
                return None;
            }
            traffic.left.extend(leaving.into_iter().flat_map(|rows| self.read(*index, paths, rows)));
            traffic.arrived.extend(self.read(*index, paths, arrivals));
        }
        Some(traffic)
    }

    /// `is_hurried` says that a large window is not worth reading.
    pub fn contents(&self, position: Position, is_hurried: bool) -> Contents {
        let arrived = self.store.arrived(position);
        let stretch = |index: usize, path: &Path| {
            path.first_row(&self.store.tracks[index], position, arrived[index])..arrived[index]
        };
        let is_large =
            self.paths.iter().map(|(index, paths)| stretch(*index, paths[0]).len()).sum::<usize>() > MOST_ROWS_HURRIED;
        if is_hurried && is_large {
            return Contents::default();
        }
        let mut contents = Contents::default();
        // Each is what it is sorted by, its place in `paths` and its row.
        let (mut held, mut dropped, mut count) = (Vec::new(), Vec::new(), 0);
        for (route, (index, paths)) in self.paths.iter().enumerate() {
            let (track, path, rows) = (&self.store.tracks[*index], paths[0], stretch(*index, paths[0]));
            contents.arrivals_to_go = match path.retention {
                Retention::Rows(most) | Retention::EveryRows(most) => Some(most.saturating_sub(rows.len() as u64) + 1),
                _ => None,
            };
            match path.horizon(position) {
                horizon @ Some(_) if track.plays_as_arrived() => {
                    for row in rows {
                        if track.time(row) > horizon {
                            count += 1;
                            held.push((track.time(row), route, row));
                            if held.len() > 2 * MOST_CARDS {
                                keep_ends(&mut held);
                            }
                        } else if path.is_late(track, row) {
                            contents.dropped_count += 1;
                            dropped.push((track.clock(row), route, row));
                            if dropped.len() > MOST_CARDS {
                                keep_latest(&mut dropped);
                            }
                        }
                    }
                }
                _ => {
                    count += rows.len();
                    let middle = (rows.start + MOST_CARDS).min(rows.end);
                    let ends = (rows.start..middle).chain(rows.end.saturating_sub(END_CARDS).max(middle)..rows.end);
                    held.extend(ends.map(|row| (track.clock(row), route, row)));
                }
            }
        }
        held.sort_unstable();
        if count > MOST_CARDS {
            keep_ends(&mut held);
        }
        keep_latest(&mut dropped);
        let read = |route: usize, row: usize| self.read(self.paths[route].0, &self.paths[route].1, row..row + 1);
        Contents {
            count: Some(count),
            events: held.into_iter().flat_map(|(_, route, row)| read(route, row)).collect(),
            dropped: dropped.into_iter().flat_map(|(_, route, row)| read(route, row)).collect(),
            ..contents
        }
    }
}

fn keep_ends<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.drain(END_CARDS..items.len() - END_CARDS);
}

fn keep_latest<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.drain(..items.len().saturating_sub(DROPPED_CARDS));
}

/// Rising numbers, as stretches.
fn runs(rows: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for row in rows {
        match runs.last_mut().filter(|run| run.end == row) {
            Some(run) => run.end += 1,
            None => runs.push(row..row + 1),
        }
    }
    runs
}
