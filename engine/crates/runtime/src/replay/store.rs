//! The source store: every row as it was loaded, apart from any program. Edits and seeks play it again.

use super::track::Track;
use podium_data::Micros;

/// An exact place in a replay, whatever the program. Later places compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// How many events have arrived. The rows of untimed sources come first.
    pub events: usize,
    /// Everything due up to this time has happened. `None` until time starts.
    pub clock: Option<Micros>,
}

#[derive(Clone, Default)]
pub struct Store {
    /// At equal times, the earlier track plays first.
    pub tracks: Vec<Track>,
}

impl Store {
    pub fn has_feed(&self) -> bool {
        self.tracks.iter().any(Track::is_feed)
    }

    pub fn events(&self) -> usize {
        self.count(|_| true)
    }

    pub fn bytes(&self) -> usize {
        self.tracks.iter().map(Track::bytes).sum()
    }

    /// When the first and the last timed events play. `None` if there are none, and the replay goes by row.
    pub fn span(&self) -> Option<(Micros, Micros)> {
        self.tracks.iter().filter_map(Track::span).reduce(|all, own| (all.0.min(own.0), all.1.max(own.1)))
    }

    /// Before the first event. Beside timed data, untimed rows are already loaded there.
    pub fn start(&self) -> Position {
        Position { events: if self.span().is_some() { self.count(|_| false) } else { 0 }, clock: None }
    }

    /// Just after the last event.
    pub fn end(&self) -> Position {
        Position { events: self.events(), clock: self.span().map(|(_, last)| last) }
    }

    /// At a time, with the events of that time included.
    pub fn at(&self, clock: Micros) -> Position {
        Position { events: self.count(|time| time <= clock), clock: Some(clock) }
    }

    /// Just after so many events.
    pub fn after(&self, events: usize) -> Position {
        let events = events.clamp(self.start().events, self.events());
        let clock = self.span().filter(|_| events > self.start().events).map(|(mut low, mut high)| {
            while low < high {
                let middle = low + (high - low) / 2;
                if self.at(middle).events >= events { high = middle } else { low = middle + 1 }
            }
            low
        });
        Position { events, clock }
    }

    /// The position itself if this data has it. Otherwise, as after a change of data, the one at the same time.
    pub fn nearest(&self, position: Position) -> Position {
        match position.clock.filter(|_| self.span().is_some()) {
            None if self.span().is_some() => self.start(),
            None => self.after(position.events),
            Some(clock) => {
                let events = position.events.clamp(self.count(|time| time < clock), self.at(clock).events);
                Position { events, clock: Some(clock) }
            }
        }
    }

    /// For each track, how many rows of its table have arrived at a position.
    pub fn arrived(&self, position: Position) -> Vec<usize> {
        let earlier = |track: &Track| match (track.is_timed(), position.clock) {
            (true, Some(clock)) => track.count(|time| time < clock),
            _ => track.forgotten(),
        };
        let mut spare = position.events.saturating_sub(self.tracks.iter().map(earlier).sum());
        let mut counts: Vec<usize> = self.tracks.iter().map(|track| earlier(track) - track.forgotten()).collect();
        let timed = (0..self.tracks.len()).filter(|&index| self.tracks[index].is_timed());
        for index in self.untimed().chain(timed) {
            let track = &self.tracks[index];
            let more = spare.min(track.count(|time| Some(time) <= position.clock) - earlier(track));
            counts[index] += more;
            spare -= more;
        }
        counts
    }

    /// The tracks without times, as they play: first those that the others look up.
    pub(super) fn untimed(&self) -> impl Iterator<Item = usize> {
        [true, false].into_iter().flat_map(move |is_looked_up| {
            let plays_now = move |track: &Track| !track.is_timed() && track.is_looked_up == is_looked_up;
            (0..self.tracks.len()).filter(move |&index| plays_now(&self.tracks[index]))
        })
    }

    /// Drops the rows of feeds that have arrived by a position.
    pub fn forget_before(&mut self, position: Position) {
        let arrived = self.arrived(position);
        self.tracks
            .iter_mut()
            .zip(arrived)
            .filter(|(track, _)| track.is_feed())
            .for_each(|(track, rows)| track.forget(rows));
    }

    /// How many events fall in each of `bins` equal stretches from `start` to `end`, both included.
    pub fn density(&self, start: Micros, end: Micros, bins: usize) -> Vec<usize> {
        let edge = |bin: usize| start + (i128::from(end - start) * bin as i128 / bins as i128) as Micros;
        let before = |bin: usize| self.count(|time| if bin == bins { time <= end } else { time < edge(bin) });
        (0..bins).map(|bin| before(bin + 1) - before(bin)).collect()
    }

    fn count(&self, plays_first: impl Fn(Micros) -> bool + Copy) -> usize {
        self.tracks.iter().map(|track| track.count(plays_first)).sum()
    }
}
