//! A flow and its place in the store. It only moves forward; going back is done by keeping clones.

use std::sync::Arc;

use super::merge::{Bound, Merge, Step};
use super::store::{Position, Store};
use podium_data::Micros;
use podium_formats::find_column;
use podium_language::plan::{OPCODE_COLUMN, Reach};
use podium_operators::flow::{Flow, InputTally, Stopped};

/// A long silence is crossed in about this many pieces, so that draining a large window can be interrupted.
const PIECES_OF_SILENCE: Micros = 1024;

#[derive(Clone)]
pub struct Player {
    pub flow: Flow,
    /// The flow's input for each track, unless no live query reads it.
    routes: Arc<[Option<usize>]>,
    pub(crate) merge: Merge,
    /// After a warm start: the position that it was made for. Before that one, its rows are wrong.
    warm_from: Option<Position>,
    stopped: Option<Stopped>,
}

impl Player {
    pub fn new(flow: Flow, store: &Store) -> Self {
        let merge = Merge::after(store, |_| 0);
        let mut player = Player { flow, routes: Arc::default(), merge, warm_from: None, stopped: None };
        player.find_routes(store);
        player
    }

    /// To be called when the store has gained a track.
    pub(crate) fn find_routes(&mut self, store: &Store) {
        let plan = self.flow.plan();
        let route = |name: &str| plan.input(name).filter(|&input| plan.inputs[input].live_node.is_some());
        self.routes = store.tracks.iter().map(|track| route(&track.input)).collect();
    }

    pub fn position(&self) -> Position {
        self.merge.position()
    }

    /// The flow's input that a track feeds.
    pub fn route(&self, track: usize) -> Option<usize> {
        self.routes[track]
    }

    /// The first operator that gave up, or table that was refused. The rest of the flow carries on.
    pub fn stopped(&self) -> Option<&Stopped> {
        self.stopped.as_ref()
    }

    /// Gives that failure once.
    pub(crate) fn take_outcome(&mut self) -> Result<(), Stopped> {
        self.stopped.take().map_or(Ok(()), Err)
    }

    /// Just after the next arrival.
    pub fn next_arrival(&self, store: &Store) -> Option<Position> {
        Some(Position { events: self.position().events + 1, clock: self.merge.peek(store)?.0.max(self.merge.clock) })
    }

    /// Just after the next arrival, or the next moment at which rows expire or timers fire.
    pub fn next_step(&self, store: &Store) -> Option<Position> {
        let arrival = self.next_arrival(store);
        let due = self.next_due().filter(|&due| arrival.is_none_or(|arrival| Some(due) <= arrival.clock));
        due.map(|due| Position { clock: Some(due), ..self.position() }).or(arrival)
    }

    fn next_due(&self) -> Option<Micros> {
        self.flow.next_due().filter(|&due| Some(due) > self.merge.clock)
    }

    /// Moves toward `target` by at most `most` events, and says whether it is there. A target behind it is ignored.
    pub fn play(&mut self, store: &Store, target: Position, most: usize) -> bool {
        let wanted = target.events.saturating_sub(self.position().events);
        if wanted > 0 && (1..wanted).contains(&self.take(store, Merge::UNBOUNDED, wanted.min(most), &mut |_, _| {})) {
            return false;
        }
        let Some(clock) = target.clock.filter(|&clock| Some(clock) > self.merge.clock) else { return true };
        let stride = store.span().map_or(0, |(first, last)| (last.max(clock) - first) / PIECES_OF_SILENCE);
        self.advance(self.next_due().map_or(clock, |due| clock.min(due + stride)));
        self.merge.clock == Some(clock)
    }

    pub fn play_to(&mut self, store: &Store, target: Position) {
        while !self.play(store, target, usize::MAX) {}
    }

    /// As [`Merge::take`]. `observe` sees each step before the flow does, with what the step's input has counted.
    pub(crate) fn take(
        &mut self,
        store: &Store,
        bound: Bound,
        most: usize,
        observe: &mut impl FnMut(&Step, InputTally),
    ) -> usize {
        let Player { flow, routes, merge, stopped, .. } = self;
        let taken = merge.take(store, bound, most, &mut |step| {
            let input = if let Step::Rows(track, _) = step { routes[track] } else { None };
            observe(&step, input.map(|input| flow.tally(input)).unwrap_or_default());
            let clock = match step {
                Step::Clock(clock) => Some(clock),
                Step::Rows(track, rows) => {
                    let (track, last) = (&store.tracks[track], rows.end - 1);
                    if let Some(input) = input {
                        track.visit(rows, |table, rows, first| {
                            flow.count_places_from(input, first);
                            *stopped = stopped.take().or(flow.hold(input, table, rows).err());
                        });
                    }
                    track.clock(last)
                }
            };
            // The clock follows a source that the program does not read, too.
            if let Some(clock) = clock.filter(|&clock| flow.clock() < Some(clock)) {
                *stopped = stopped.take().or(flow.advance(clock).err());
            }
        });
        *stopped = stopped.take().or(flow.settle().err());
        taken
    }

    pub(crate) fn advance(&mut self, clock: Micros) {
        self.stopped = self.stopped.take().or(self.flow.advance(clock).err());
        self.merge.clock = self.merge.clock.max(Some(clock));
    }

    pub(super) fn is_warm(&self) -> bool {
        self.warm_from.is_some()
    }

    /// The latest position that it has relied on.
    pub(super) fn furthest(&self) -> Position {
        self.position().max(self.warm_from.unwrap_or_default())
    }

    /// Whether playing on to a position gives the right rows there.
    pub(super) fn leads_to(&self, target: Position) -> bool {
        self.furthest() <= target
    }

    /// For each track, how many of the rows that it holds a warm start for `target` leaves out. `None` if it would need
    /// rows that have been forgotten.
    pub(super) fn rows_to_skip(&self, reach: &[Reach], store: &Store, target: Position) -> Option<Vec<usize>> {
        let tracks = store.tracks.iter().zip(store.arrived(target)).zip(self.routes.iter());
        let skipped = tracks.map(|((track, arrived), route)| {
            let Some(reach) = route.map(|input| &reach[input]) else { return Some(arrived) };
            // Some of its rows may have been dropped, so they cannot be counted without being read.
            let has_opcodes = find_column(OPCODE_COLUMN, track.fields().iter().map(|it| &it.name)).is_some();
            let expired = match target.clock.filter(|_| track.is_timed()) {
                _ if reach.is_everything || has_opcodes => 0,
                _ if reach.periods.is_empty() => arrived,
                Some(clock) => track.rows_playing(|time| time <= reach.horizon(clock)),
                None => 0,
            };
            let skipped = expired.min(arrived.saturating_sub(reach.rows.try_into().unwrap_or(usize::MAX)));
            (skipped > 0 || track.forgotten() == 0).then_some(skipped)
        });
        skipped.collect()
    }

    /// A player that has played nothing becomes one that has left out these rows on its way to `target`.
    pub(super) fn start_warm(&mut self, store: &Store, skipped: &[usize], target: Position) {
        (self.merge, self.warm_from) = (Merge::after(store, |track| skipped[track]), Some(target));
        for ((track, &rows), route) in store.tracks.iter().zip(skipped).zip(self.routes.iter()) {
            let Some(input) = *route else { continue };
            let mut tally = self.flow.tally(input);
            tally.arrivals += (track.forgotten() + rows) as i64;
            if track.plays_as_arrived() {
                let timings = (0..rows).filter_map(|row| track.time(row).zip(track.clock(row)));
                tally.late += timings.filter(|&(time, clock)| self.flow.is_late(input, time, clock)).count() as u64;
            }
            self.flow.resume_tally(input, tally);
        }
    }
}
