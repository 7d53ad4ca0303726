//! A small table that stands for a large one wherever a guess is made of it, such as its first screen.

use std::collections::HashSet;
use std::sync::Arc;

use podium_data::{Table, Type};
use podium_formats::append_rows;

/// The rows that are spread over the whole, and the newest ones, each have these limits.
pub const ROWS: usize = 32_768;
pub const BYTES: usize = 16 << 20;
/// In a column with no more values than this, such as a log's level, even the rarest is in the outline.
const FEW_VALUES: usize = 32;

pub struct Sampler {
    /// About as many as will come.
    pub all_rows: usize,
    sample: Table,
    /// How many rows the sample had before each segment.
    starts: Vec<usize>,
    /// By column, until there are more than a few.
    values: Vec<HashSet<Arc<str>>>,
}

impl Sampler {
    pub fn new(all_rows: usize) -> Self {
        Sampler { all_rows, sample: Table::default(), starts: Vec::new(), values: Vec::new() }
    }

    pub fn add(&mut self, segment: &Table) {
        let fitting = ROWS.min(BYTES / segment.bytes().div_ceil(segment.len())).max(1);
        let stride = self.all_rows.div_ceil(fitting).max(1);
        let mut rows = Vec::from_iter(segment.scattered_rows(stride, self.starts.len() + self.sample.len()));
        rows.extend(self.starts.is_empty().then_some(0));
        self.find_new_values(segment, &mut rows);
        rows.sort_unstable();
        rows.dedup();
        self.starts.push(self.sample.len());
        rows.into_iter().for_each(|row| append_rows(segment, row..row + 1, &mut self.sample));
    }

    fn find_new_values(&mut self, segment: &Table, rows: &mut Vec<usize>) {
        self.values.resize_with(segment.fields.len(), HashSet::new);
        let columns = segment.fields.iter().zip(&segment.columns).zip(&mut self.values);
        for ((_, cells), values) in columns.filter(|((it, _), seen)| it.ty == Type::Text && seen.len() <= FEW_VALUES) {
            let mut is_met = vec![false; segment.pool.code_limit()];
            for (row, &cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_null()) {
                let is_first = !std::mem::replace(&mut is_met[cell.0 as usize], true);
                if is_first && values.len() <= FEW_VALUES && values.insert(segment.pool.text(cell).clone()) {
                    rows.push(row);
                }
            }
        }
    }

    /// `newest` has the last segments, the very last first. They take the place of their samples.
    pub fn finish(self, newest: impl Iterator<Item = Arc<Table>>) -> Table {
        let (mut rows, mut bytes, mut outline) = (0, 0, Table::default());
        let fits = |segment: &Arc<Table>| {
            let has_room = rows < ROWS && bytes < BYTES;
            (rows, bytes) = (rows + segment.len(), bytes + segment.bytes());
            has_room
        };
        let newest = Vec::from_iter(newest.take_while(fits));
        let older = self.starts.get(self.starts.len() - newest.len()).copied().unwrap_or(0);
        append_rows(&self.sample, 0..older, &mut outline);
        newest.iter().rev().for_each(|segment| append_rows(segment, 0..segment.len(), &mut outline));
        outline
    }
}
