//! A queue of rows in time order, by column. It grows and shrinks a chunk at a time, so it is never copied.

use std::collections::VecDeque;
use std::ops::Range;

use podium_data::{Batch, Cell, Micros, extend};

const CHUNK_ROWS: usize = 4096;

/// A column for each value, and then one of times.
type Chunk = Vec<Vec<Cell>>;

#[derive(Clone)]
pub struct Ring {
    width: usize,
    /// None is empty, and all but the last are full.
    chunks: VecDeque<Chunk>,
    /// How many rows of the first chunk have left.
    gone: usize,
    spare: Option<Chunk>,
}

/// It gallops, because few rows leave after one event and many after a batch.
fn count_until(times: &[Cell], horizon: Micros) -> usize {
    let mut bound = 1;
    while bound < times.len() && times[bound].0 <= horizon {
        bound *= 2;
    }
    times[..bound.min(times.len())].partition_point(|time| time.0 <= horizon)
}

impl Ring {
    pub fn new(width: usize) -> Self {
        Ring { width, chunks: VecDeque::new(), gone: 0, spare: None }
    }

    #[inline]
    pub fn oldest_time(&self) -> Option<Micros> {
        Some(self.chunks.front()?[self.width][self.gone].0)
    }

    pub fn newest_time(&self) -> Option<Micros> {
        Some(self.chunks.back()?[self.width].last()?.0)
    }

    /// `column` gives each value's cells, and then the times.
    pub fn push<'a>(&mut self, column: impl Fn(usize) -> &'a [Cell], mut rows: Range<usize>) {
        while !rows.is_empty() {
            if self.chunks.back().is_none_or(|chunk| chunk[0].len() == CHUNK_ROWS) {
                self.chunks.push_back(self.spare.take().unwrap_or_else(|| vec![Vec::new(); self.width + 1]));
            }
            let chunk = self.chunks.back_mut().expect("there is one now");
            let (held, end) = (chunk[0].len(), rows.end.min(rows.start + CHUNK_ROWS - chunk[0].len()));
            for (index, cells) in chunk.iter_mut().enumerate() {
                // A power of two, so that the room never outgrows a chunk.
                cells.reserve_exact((held + end - rows.start).next_power_of_two() - held);
                extend(cells, &column(index)[rows.start..end]);
            }
            rows.start = end;
        }
    }

    /// Emits, as leaving, up to `most` rows whose time is not after `horizon`.
    pub fn expire(&mut self, horizon: Micros, mut most: usize, out: &mut Batch) {
        while most > 0 && self.oldest_time().is_some_and(|time| time <= horizon) {
            let chunk = &self.chunks[0];
            let count = count_until(&chunk[self.width][self.gone..], horizon).min(most);
            for (column, cells) in out.columns.iter_mut().zip(chunk) {
                extend(column, &cells[self.gone..][..count]);
            }
            out.signs.resize(out.len() + count, -1);
            (self.gone, most) = (self.gone + count, most - count);
            if self.gone == chunk[0].len() {
                self.gone = 0;
                self.spare = self.chunks.pop_front();
                self.spare.iter_mut().flatten().for_each(Vec::clear);
            }
        }
    }

    pub fn column(&self, index: usize) -> impl Iterator<Item = &Cell> {
        self.chunks.iter().flat_map(move |chunk| &chunk[index]).skip(self.gone)
    }

    pub fn bytes(&self) -> usize {
        let room = self.chunks.back().map_or(0, |last| (self.chunks.len() - 1) * CHUNK_ROWS + last[0].capacity());
        room * (self.width + 1) * size_of::<Cell>()
    }
}
