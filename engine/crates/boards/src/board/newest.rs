//! The newest events in a board's window, read back from the store.

use std::ops::Range;

use podium_data::zones::TimeZone;
use podium_model::TablePage;
use podium_runtime::{Position, Store};

use super::event_list::EventList;
use super::leaderboard::Board;
use super::trace::Path;

const FIRST_CHUNK: usize = 256;
const LARGEST_CHUNK: usize = 65_536;

/// What has been read so far, so that playing reads only the rows that are new.
#[derive(Default)]
pub struct Newest {
    read: Range<usize>,
    /// Those of `read` that count, newest first.
    found: Vec<usize>,
    forgotten: usize,
}

impl Newest {
    /// `None` unless the board's rows come from one input by filters and a window.
    pub fn page(
        &mut self,
        board: &Board,
        (store, position): (&Store, Position),
        wanted: usize,
        zone: &TimeZone,
    ) -> Option<TablePage> {
        let [path] = &board.paths.as_ref()?[..] else { return None };
        let (path, index) = (Path { keys: Vec::new(), ..path.clone() }, path.track(&board.plan, store)?);
        let (track, arrived) = (&store.tracks[index], store.arrived(position)[index]);
        let (first, horizon) = (path.first_row(track, position, arrived), path.horizon(position));
        let is_in_window = |row: usize| row >= first && (horizon.is_none() || track.time(row) > horizon);
        // Gives how far back it has read.
        let read_back = |rows: Range<usize>, found: &mut Vec<usize>| {
            let (mut end, mut chunk) = (rows.end, FIRST_CHUNK);
            while end > rows.start && found.len() < wanted {
                let (start, before) = (end.saturating_sub(chunk).max(rows.start), found.len());
                path.find(&board.plan, track, start..end, &[Vec::new()], &mut |row, _| {
                    found.extend(is_in_window(row).then_some(row))
                });
                found[before..].reverse();
                (end, chunk) = (start, (2 * chunk).min(LARGEST_CHUNK));
            }
            end
        };
        if arrived < self.read.end || self.read.end < first || self.forgotten != track.forgotten() {
            *self = Newest { read: arrived..arrived, found: Vec::new(), forgotten: track.forgotten() };
        }
        let mut found = Vec::new();
        let mut start = read_back(self.read.end..arrived, &mut found);
        if start == self.read.end {
            found.extend(self.found.iter().copied().filter(|&row| is_in_window(row)));
            start = read_back(first..self.read.start, &mut found);
        }
        if found.len() > wanted {
            start = found[wanted] + 1;
            found.truncate(wanted);
        }
        (self.read, self.found) = (start..arrived, found);
        let mut events = EventList::default();
        self.found.iter().for_each(|&row| events.add(store, index, row));
        Some(events.page(&[index], store, &board.dates, zone))
    }
}
