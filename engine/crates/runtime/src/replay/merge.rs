//! The one order in which events play: untimed tracks first, then the others by time, with ties to the earlier track.

use std::ops::Range;

use super::store::{Position, Store};
use super::track::Track;
use podium_data::{Micros, Tournament};

/// A time and a track. What plays before that track's events of that time is within it.
pub type Bound = (Micros, usize);

pub enum Step {
    /// A track, and rows of its table that arrive.
    Rows(usize, Range<usize>),
    Clock(Micros),
}

/// A place in the store, moving forward.
#[derive(Clone, Default)]
pub struct Merge {
    /// How many rows of each track have arrived, counting forgotten ones. A track that is not here has had none.
    taken: Vec<usize>,
    pub clock: Option<Micros>,
}

impl Merge {
    pub const UNBOUNDED: Bound = (Micros::MAX, usize::MAX);

    /// As though so many of the rows that each track holds had arrived.
    pub fn after(store: &Store, rows: impl Fn(usize) -> usize) -> Self {
        let taken = store.tracks.iter().enumerate().map(|(index, track)| track.forgotten() + rows(index));
        Merge { taken: taken.collect(), clock: None }
    }

    /// For the only timed track, when it has been emptied to be filled again from its start.
    pub(crate) fn start_anew(&mut self, store: &Store, index: usize) {
        self.taken.resize(store.tracks.len(), 0);
        (self.taken[index], self.clock) = (store.tracks[index].forgotten(), None);
    }

    pub fn position(&self) -> Position {
        Position { events: self.taken.iter().sum(), clock: self.clock }
    }

    /// The rows of a track's table that have yet to arrive.
    pub fn waiting(&self, store: &Store, index: usize) -> Range<usize> {
        let track = &store.tracks[index];
        self.taken.get(index).map_or(0, |taken| taken - track.forgotten())..track.len()
    }

    /// When the next event plays, which is `None` for an untimed one, and its track.
    pub fn peek(&self, store: &Store) -> Option<(Option<Micros>, usize)> {
        let heads = store.tracks.iter().enumerate().filter_map(|(index, track)| {
            let row = self.waiting(store, index).next()?;
            Some((track.clock(row), index))
        });
        heads.min()
    }

    /// Takes at most `most` events within the bound, and says how many. It stops where an open track runs dry, since
    /// that track's next rows might come first.
    pub fn take(&mut self, store: &Store, bound: Bound, most: usize, visit: &mut impl FnMut(Step)) -> usize {
        self.taken.resize(store.tracks.len(), 0);
        let mut left = most;
        let must_wait =
            |merge: &Merge, index: usize| store.tracks[index].is_open && merge.waiting(store, index).is_empty();
        for index in store.untimed() {
            let rows = self.next_rows(store, index, left);
            left -= rows.len();
            if !rows.is_empty() {
                visit(Step::Rows(index, rows));
            }
            if must_wait(self, index) {
                return most - left;
            }
        }
        let mut tournament = Tournament::new(store.tracks.len(), |a, b| self.head(store, a).cmp(&self.head(store, b)));
        while left > 0
            && let Some(index) = tournament.winner()
        {
            let rival = tournament.runner_up(|a, b| self.head(store, a).cmp(&self.head(store, b)));
            let rival = rival.and_then(|rival| Some((self.next_clock(store, rival)?, rival)));
            let bound = rival.map_or(bound, |rival| rival.min(bound));
            let within = |clocks: &[Micros]| leading(clocks, |time| (time, index) < bound);
            let count = store.tracks[index].with_clocks_from(self.waiting(store, index).start, within);
            let rows = self.next_rows(store, index, count.min(left));
            if rows.is_empty() {
                break;
            }
            left -= rows.len();
            self.arrive(&store.tracks[index], index, rows, visit);
            if must_wait(self, index) {
                break;
            }
            tournament.replay(|a, b| self.head(store, a).cmp(&self.head(store, b)));
        }
        most - left
    }

    fn next_clock(&self, store: &Store, index: usize) -> Option<Micros> {
        store.tracks[index].clock(self.waiting(store, index).start)
    }

    /// A track with nothing left sorts last.
    fn head(&self, store: &Store, index: usize) -> (bool, Micros) {
        self.next_clock(store, index).map_or((true, 0), |time| (false, time))
    }

    fn next_rows(&mut self, store: &Store, index: usize, most: usize) -> Range<usize> {
        let waiting = self.waiting(store, index);
        let count = waiting.len().min(most);
        self.taken[index] += count;
        waiting.start..waiting.start + count
    }

    fn arrive(&mut self, track: &Track, index: usize, mut rows: Range<usize>, visit: &mut impl FnMut(Step)) {
        // Where the clock ran on through a feed's silence, it must do so again, or late rows would count.
        for row in rows.clone().take_while(|_| track.plays_as_arrived()) {
            if let Some(clock) = track.clock(row).filter(|&clock| Some(clock) > track.time(row))
                && (row == rows.start || Some(clock) > track.clock(row - 1))
            {
                if row > rows.start {
                    visit(Step::Rows(index, rows.start..row));
                }
                visit(Step::Clock(clock));
                rows.start = row;
            }
        }
        self.clock = self.clock.max(track.clock(rows.end - 1));
        visit(Step::Rows(index, rows));
    }
}

/// How many of the first pass the test. Galloping keeps the cost near that number, which is small where tracks
/// interleave.
fn leading(times: &[Micros], passes: impl Fn(Micros) -> bool) -> usize {
    let mut end = 1;
    while times.get(end).is_some_and(|&time| passes(time)) {
        end *= 2;
    }
    times[..end.min(times.len())].partition_point(|&time| passes(time))
}

#[cfg(test)]
mod tests {
    use super::*;
    use podium_data::Table;

    fn table(rows: &[(Micros, u64)]) -> Table {
        let (times, lines) = rows.iter().copied().unzip();
        Table { times: Some(times), lines, ..Table::default() }
    }

    #[test]
    fn tracks_that_come_in_pieces_merge_as_a_stable_sort_of_everything_does() {
        let mut random = fastrand::Rng::with_seed(6);
        for round in 0..200 {
            let (mut expected, mut pieces, mut store) = (Vec::new(), Vec::new(), Store::default());
            for track in 0..round % 5 {
                let mut times: Vec<Micros> = (0..random.usize(..40)).map(|_| random.i64(0..20)).collect();
                times.sort_unstable();
                let rows: Vec<_> = times.into_iter().zip(1..).collect();
                expected.extend(rows.iter().map(|&(time, line)| (time, track, line)));
                pieces.push(rows.chunks(random.usize(1..9)).map(table).collect::<Vec<_>>().into_iter());
                store.tracks.push(Track::of_file(String::new(), table(&[])));
            }
            expected.sort_unstable();
            let (mut merge, mut merged) = (Merge::default(), Vec::new());
            for until in [3, 3, 11, Micros::MAX] {
                loop {
                    for (index, pieces) in pieces.iter_mut().enumerate() {
                        if merge.waiting(&store, index).is_empty() {
                            let piece = pieces.next();
                            store.tracks[index].is_open = piece.is_some();
                            piece.into_iter().for_each(|piece| store.tracks[index].replace(piece, None));
                        }
                    }
                    let mut note = |step| {
                        let Step::Rows(track, rows) = step else { unreachable!("only a feed moves the clock") };
                        let table = store.tracks[track].table();
                        merged.extend(rows.map(|row| (table.times.as_ref().unwrap()[row], track, table.lines[row])));
                    };
                    if merge.take(&store, (until, usize::MAX), random.usize(1..12), &mut note) == 0 {
                        break;
                    }
                }
                assert_eq!(merged, expected[..expected.partition_point(|event| event.0 <= until)]);
            }
        }
    }
}
