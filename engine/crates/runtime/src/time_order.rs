//! Sorts pieces by time on their way to a track, setting aside what passes the memory budget.

use std::sync::Arc;

use crate::cursor_settings::{CursorSettings, SpillSlot, is_awaited, opener};
use crate::error::Error;
use podium_cursors::TimeSorter;
use podium_data::Table;

pub struct TimeOrder {
    settings: CursorSettings,
    /// Until the first row.
    file: Option<Arc<SpillSlot>>,
    sorter: Option<TimeSorter>,
    has_all: bool,
}

impl TimeOrder {
    pub fn new(settings: CursorSettings) -> Self {
        TimeOrder { file: Some(settings.ask_for_file()), settings, sorter: None, has_all: false }
    }

    /// Gives empty pieces until `unsorted` has given its last, and then the rows in order, and then `None`.
    pub fn next(&mut self, unsorted: impl FnOnce() -> Result<Option<Table>, Error>) -> Result<Option<Table>, Error> {
        if self.has_all {
            return Ok(self.sorter.as_mut().map(TimeSorter::next_piece).transpose()?.flatten());
        }
        // The sorter could not wait for its file later.
        let must_wait = self.settings.open_spill.is_some() && self.file.as_deref().is_some_and(is_awaited);
        if must_wait || self.sorter.as_mut().map_or(Ok(false), TimeSorter::catch_up)? {
            return Ok(Some(Table::default()));
        }
        match unsorted()? {
            None => self.has_all = true,
            Some(table) if table.is_empty() => {}
            Some(table) => {
                if let Some(file) = self.file.take() {
                    self.sorter = Some(TimeSorter::new(table.fields.clone(), self.settings.budget_bytes, opener(file)));
                }
                self.sorter.as_mut().expect("it was made for the first row").add(table);
            }
        }
        Ok(Some(Table::default()))
    }
}
