//! Sorts pieces by time on their way to a track, setting aside what passes the memory budget.

use std::sync::Arc;

use crate::cursor_settings::{CursorSettings, SpillSlot, opener};
use crate::error::Error;
use podium_cursors::TimeSorter;
use podium_data::Table;

pub struct TimeOrder {
    settings: CursorSettings,
    /// From the first row on.
    sorter: Option<TimeSorter>,
    has_all: bool,
}

impl TimeOrder {
    pub fn new(settings: CursorSettings) -> Self {
        TimeOrder { settings, sorter: None, has_all: false }
    }

    /// Gives empty pieces until `unsorted` has given its last, and then the rows in order, and then `None`.
    pub fn next(&mut self, unsorted: impl FnOnce() -> Result<Option<Table>, Error>) -> Result<Option<Table>, Error> {
        if self.has_all {
            return Ok(self.sorter.as_mut().map(TimeSorter::next_piece).transpose()?.flatten());
        }
        match unsorted()? {
            None => self.has_all = true,
            Some(table) if table.is_empty() => {}
            Some(table) => {
                let settings = &self.settings;
                let sorter = self.sorter.get_or_insert_with(|| {
                    let slot = Arc::new(SpillSlot::default());
                    settings.open_spill.iter().for_each(|open| open(Arc::downgrade(&slot)));
                    TimeSorter::new(table.fields.clone(), settings.budget_bytes, opener(slot))
                });
                sorter.add(table)?;
            }
        }
        Ok(Some(Table::default()))
    }
}
