//! Keeps a piece of each file, and of each cursor that a window reads, in its track.

use crate::cursor::CursorPieces;
use crate::error::Error;
use crate::news::News;
use crate::pieces::Pieces;
use crate::replay::Track;
use crate::sources::{LiveClock, WallTime};
use crate::time_order::TimeOrder;

pub enum Supply {
    File(Pieces),
    Cursor(Box<CursorPieces>),
}

pub struct Stream {
    pub track: usize,
    pub supply: Supply,
    /// Where the supply's rows are out of time order, and are to play in it.
    pub sorting: Option<TimeOrder>,
    /// Where rows play as they come, and are not sorted.
    pub arrival: Option<(LiveClock, WallTime)>,
}

impl Stream {
    /// Reads a little more for a track whose rows have all played. It may still have none afterwards.
    pub fn refill(&mut self, track: &mut Track, news: &mut Vec<News>) -> Result<(), Error> {
        let mut supplied = || match &mut self.supply {
            Supply::File(pieces) => pieces.next(news),
            Supply::Cursor(pieces) => pieces.next(news),
        };
        let piece = match &mut self.sorting {
            Some(sorting) => sorting.next(supplied)?,
            None => supplied()?,
        };
        track.is_open = piece.is_some();
        if let Some(mut table) = piece.filter(|table| !table.is_empty()) {
            let arrival = self.arrival.as_mut().filter(|_| table.times.is_some());
            let clocks = arrival.map(|(clock, wall)| clock.take_as_given(&mut table, *wall));
            track.replace(table, clocks);
        }
        Ok(())
    }

    pub fn progress(&self) -> Option<(&str, f64)> {
        match &self.supply {
            Supply::File(pieces) => pieces.progress(),
            Supply::Cursor(pieces) => pieces.progress(),
        }
    }
}
