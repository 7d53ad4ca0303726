//! Puts rows in time order in one pass and little memory, as long as none comes very late. That holds for most logs.

use crate::replay::sort_by_time;
use podium_data::{Micros, Table};
use podium_formats::append_rows;

pub struct TooLate;

/// Rows of equal times keep their order.
pub struct NearOrder {
    waiting: Table,
    budget_bytes: usize,
    /// The time of the last row that has been given.
    given: Option<Micros>,
}

impl NearOrder {
    pub fn new(budget_bytes: usize) -> Self {
        NearOrder { waiting: Table::default(), budget_bytes, given: None }
    }

    /// Takes the next piece, or `None` after the last, and gives the rows that need wait no longer. Once it has given
    /// them all, it gives `None`.
    pub fn next(&mut self, piece: Option<Table>) -> Result<Option<Table>, TooLate> {
        let Some(piece) = piece else {
            sort_by_time(&mut self.waiting);
            return Ok(Some(std::mem::take(&mut self.waiting)).filter(|rest| !rest.is_empty()));
        };
        if piece.times.iter().flatten().any(|&time| Some(time) < self.given) {
            return Err(TooLate);
        }
        append_rows(&piece, 0..piece.len(), &mut self.waiting);
        let mut older = Table::default();
        if self.waiting.bytes() > self.budget_bytes {
            let mut all = std::mem::take(&mut self.waiting);
            sort_by_time(&mut all);
            let half = all.len().div_ceil(2);
            append_rows(&all, 0..half, &mut older);
            append_rows(&all, half..all.len(), &mut self.waiting);
            self.given = older.times.iter().flatten().last().copied();
        }
        Ok(Some(older))
    }
}
