//! The selected row: its place, its events in the window, and its history. All are worked out when asked for.

use std::collections::BTreeMap;
use std::ops::Range;

use podium_data::words::rough_duration;
use podium_data::zones::TimeZone;
use podium_data::{Micros, Value};
use podium_model::{Gap, RowDetail, Series};
use podium_runtime::{Player, Position, Replay, Store};

use super::event_list::EventList;
use super::leaderboard::Board;
use super::samples::Samples;
use super::standings::{Place, Standing, pick};
use super::tracer::{Trace, Tracer};
use crate::show;
use crate::timeline::Extent;

const ROWS_AT_ONCE: usize = 16_384;

pub struct Selection {
    /// As it stood when it was selected.
    pub row: Standing,
    pub key: Vec<Value>,
    /// For a board that has no paths, once it has been investigated.
    tracer: Option<Tracer>,
    finding: Option<Findings>,
    found: Option<Findings>,
    /// Plays through the places that the charts have sampled.
    historian: Player,
    history: BTreeMap<Position, (Option<u32>, Option<f64>)>,
}

/// What is known of the row at one position.
struct Findings {
    position: Position,
    place: Option<Place>,
    /// For each path: its track, and the rows still to be read, newest first.
    unread: Vec<(usize, usize, Range<usize>)>,
    trace: Option<Trace>,
    /// The tracks that its events are of.
    tracks: Vec<usize>,
    events: EventList,
    next_expiry: Option<Micros>,
}

impl Selection {
    pub fn new(board: &Board, row: Standing, replay: &Replay) -> Self {
        let key = pick(&row.values, &board.layout.key_columns());
        let historian = replay.player_before(Position::default());
        Selection { row, key, tracer: None, finding: None, found: None, historian, history: BTreeMap::new() }
    }

    pub fn bytes(&self) -> usize {
        self.historian.flow.bytes() + self.tracer.as_ref().map_or(0, Tracer::bytes)
    }

    /// To be called when the store's rows have moved or been revised.
    pub fn start_over(&mut self, board: &Board, replay: &Replay) {
        *self = Selection::new(board, self.row.clone(), replay);
    }

    pub fn is_investigating(&self) -> bool {
        self.finding.is_some()
    }

    pub fn is_known_at(&self, position: Position) -> bool {
        self.found.as_ref().is_some_and(|found| found.position == position)
    }

    /// Reads a little more of the row's present, and says whether it is up to date.
    pub fn investigate(&mut self, board: &Board, store: &Store, player: &mut Player) -> bool {
        let position = player.position();
        let Some(findings) = &mut self.finding else {
            if self.found.as_ref().is_some_and(|found| found.position == position) {
                return true;
            }
            let arrived = store.arrived(position);
            let unread = board.paths.iter().flatten().enumerate().filter_map(|(index, path)| {
                let track = path.track(&board.plan, store)?;
                Some((index, track, path.first_row(&store.tracks[track], position, arrived[track])..arrived[track]))
            });
            let (unread, place) = (Vec::from_iter(unread), board.layout.place(&mut player.flow, &self.key));
            if board.paths.is_none() && self.found.is_none() {
                self.tracer = Tracer::new(board, store);
            }
            let (trace, tracks) =
                (self.tracer.as_ref().map(|it| it.begin(position)), unread.iter().map(|it| it.1).collect());
            let events = EventList::default();
            self.finding = Some(Findings { position, place, unread, trace, tracks, events, next_expiry: None });
            return false;
        };
        if let Some((tracer, trace)) = self.tracer.as_mut().zip(findings.trace.as_mut()) {
            if !tracer.carry_on(trace, &self.key, store) {
                return false;
            }
            for (track, row) in std::mem::take(&mut trace.events) {
                findings.events.add(store, track, row);
                findings.tracks.extend(Some(track).filter(|track| findings.tracks.last() != Some(track)));
            }
            findings.events.keep_newest();
        }
        let Some(((path, index, rows), paths)) = findings.unread.pop().zip(board.paths.as_ref()) else {
            self.found = self.finding.take();
            return true;
        };
        let from = rows.end.saturating_sub(ROWS_AT_ONCE).max(rows.start);
        findings.unread.extend((from > rows.start).then_some((path, index, rows.start..from)));
        let (path, track) = (&paths[path], &store.tracks[index]);
        let horizon = path.horizon(findings.position);
        path.find(&board.plan, track, from..rows.end, std::slice::from_ref(&self.key), &mut |row, _| {
            let time = track.time(row);
            if horizon.is_none() || time > horizon {
                findings.events.add(store, index, row);
                let expiry = path.period().zip(time).map(|(period, time)| period.expiry(time));
                findings.next_expiry = findings.next_expiry.into_iter().chain(expiry).min();
            }
        });
        findings.events.keep_newest();
        false
    }

    /// Works on the row's history by at most `most` events, and says whether it is complete.
    pub fn recall(&mut self, board: &Board, store: &Store, samples: &Samples, most: usize) -> bool {
        let last = self.history.last_key_value().map(|(position, _)| *position);
        let Some(next) = samples.positions().find(|&position| Some(position) > last) else { return true };
        if self.historian.play(store, next, most) {
            let place = board.layout.place(&mut self.historian.flow, &self.key);
            let value = place.as_ref().and_then(|place| show::to_float(board.layout.measure_of(&place.values)));
            self.history.insert(next, (place.map(|place| place.rank), value));
            if self.history.len() > 2 * samples.positions().count() {
                self.history = samples.positions().filter_map(|at| Some((at, *self.history.get(&at)?))).collect();
            }
        }
        false
    }

    /// `None` until it has been investigated once.
    pub fn detail(
        &self,
        board: &Board,
        store: &Store,
        samples: &Samples,
        extent: &Extent,
        zone: &TimeZone,
    ) -> Option<RowDetail> {
        let (found, layout) = (self.found.as_ref()?, &board.layout);
        let (key, who) = (self.row.key.clone(), layout.who_of(&self.row.values, zone));
        let value = found.place.as_ref().map_or(&Value::Null, |place| layout.measure_of(&place.values));
        let gap = |other: &Option<Vec<Value>>| {
            let other = other.as_ref()?;
            Some(Gap { who: layout.who_of(other, zone), by: show::distance(value, layout.measure_of(other), zone) })
        };
        let expiry = |time: Micros| {
            let wait = rough_duration(time - found.position.clock.unwrap_or(time));
            format!("{}, in {wait}", extent.moment(time, zone))
        };
        let (ranks, values) = samples.positions().map(|at| self.history.get(&at).copied().unwrap_or_default()).unzip();
        Some(RowDetail {
            rank: found.place.as_ref().map(|place| place.rank),
            value: show::measure(value, zone),
            above: found.place.as_ref().and_then(|place| gap(&place.above)),
            below: found.place.as_ref().and_then(|place| gap(&place.below)),
            next_expiry: match (&board.paths, &board.window) {
                (None, Some(_)) => Some("not known".into()),
                _ => found.next_expiry.map(expiry),
            },
            events: self
                .tracer
                .as_ref()
                .map_or(!found.tracks.is_empty(), |tracer| !tracer.has_stopped())
                .then(|| found.events.page(&found.tracks, store, &board.dates, zone)),
            history: Series { who: who.clone(), ranks, values },
            drill_columns: Vec::new(),
            key,
            who,
        })
    }
}
