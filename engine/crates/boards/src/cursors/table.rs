//! All the rows of a cursor, for Tables.

use podium_data::Table;
use podium_data::zones::TimeZone;
use podium_model::{TablePage, TableView};
use podium_runtime::{CursorRun, Error};

use super::panes::cells;
use crate::show;

pub struct CursorTable {
    /// Of the program's run.
    pub run_id: u64,
    pub output: usize,
    /// The rows so far, or why there are none: some of them would pass for all.
    state: Result<(CursorRun, Table), Error>,
}

impl CursorTable {
    pub fn new(run_id: u64, output: usize, run: Result<CursorRun, Error>) -> Self {
        let state = run.map(|run| {
            let rows = run.execution.empty_table();
            (run, rows)
        });
        CursorTable { run_id, output, state }
    }

    pub fn is_busy(&self) -> bool {
        self.state.as_ref().is_ok_and(|(run, _)| !run.execution.has_ended())
    }

    /// The rows may take `room` bytes.
    pub fn step(&mut self, room: usize) {
        let Ok((run, rows)) = &mut self.state else { return };
        if let Err(error) = run.collect(rows, &mut Vec::new()) {
            self.state = Err(error);
        } else if rows.bytes() > room / 4 {
            // A vector that grows needs as much again, and more.
            self.state = Err(Error::Refused("its rows would pass the memory limit".into()));
        }
    }

    pub fn page(&self, view: &TableView, zone: &TimeZone) -> Result<TablePage, String> {
        let (run, rows) = self.state.as_ref().map_err(|error| format!("The cursor stopped: {}.", error.reason()))?;
        let in_view = (view.first_row as usize..rows.len()).take(view.rows as usize);
        let values = |row| run.as_written(rows.values(row).collect());
        Ok(TablePage {
            output: view.output.clone(),
            columns: show::columns(run.fields()),
            first_row: view.first_row,
            rows: in_view.map(|row| cells(&values(row), zone)).collect(),
            row_count: rows.len() as u32,
        })
    }
}
