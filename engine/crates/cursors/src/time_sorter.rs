//! Puts the rows of a file in time order within the memory budget, for the live operators to play.

use crate::error::Result;
use crate::ops::Sorter;
use crate::spill::{OpenSpillFile, Spill};
use podium_data::{Batch, Cell, Field, Pool, RowOrder, SortKey, Table, Type};

const PIECE_ROWS: usize = 4096;

/// Rows of equal times keep their order.
pub struct TimeSorter {
    fields: Vec<Field>,
    /// Of the fields, and then each row's time and line.
    sorter: Sorter,
    spill: Spill,
    has_ended: bool,
}

impl TimeSorter {
    pub fn new(fields: Vec<Field>, budget_bytes: usize, open_spill_file: OpenSpillFile) -> Self {
        let types = fields.iter().map(|field| field.ty).chain([Type::Time, Type::Int]).collect();
        let by_time = SortKey { column: fields.len(), ty: Type::Time, descending: false, nulls_first: false };
        let sorter = Sorter::new(types, RowOrder(vec![by_time]), usize::MAX, budget_bytes);
        TimeSorter { fields, sorter, spill: Spill::new(Some(open_spill_file)), has_ended: false }
    }

    /// Does one step of spilling, if any is due. Nothing may be added until this gives false.
    pub fn catch_up(&mut self) -> Result<bool> {
        self.sorter.catch_up(&mut self.spill)
    }

    /// The table is timed, and has the sorter's fields.
    pub fn add(&mut self, Table { mut columns, pool, times, lines, .. }: Table) {
        let rows = 0..lines.len();
        columns.push(times.into_iter().flatten().map(Cell).collect());
        columns.push(lines.into_iter().map(|line| Cell(line as i64)).collect());
        self.sorter.add(&Batch { columns, signs: Vec::new() }, rows, &pool);
    }

    /// `None` after the last piece. Nothing may be added after the first.
    pub fn next_piece(&mut self) -> Result<Option<Table>> {
        if self.has_ended {
            return Ok(None);
        }
        let (mut rows, mut pool) = (Batch::new(self.fields.len() + 2), Pool::default());
        self.has_ended = !self.sorter.take_rows(&mut rows, PIECE_ROWS, &mut self.spill, &mut pool)?;
        let [times, lines] = [0, 1].map(|at| rows.columns[self.fields.len() + at].iter().map(|cell| cell.0));
        let (times, lines) = (Some(times.collect()), lines.map(|line| line as u64).collect());
        rows.columns.truncate(self.fields.len());
        Ok(Some(Table { fields: self.fields.clone(), columns: rows.columns, pool, times, lines }))
    }
}
