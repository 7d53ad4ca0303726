//! What stands for `cursor.rs` and `time_order.rs` in a build without cursors.

use crate::cursor_settings::CursorSettings;
use crate::error::Error;
use crate::news::News;
use crate::sources::Sources;
use podium_data::Table;
use podium_formats::{Description, Options};
use podium_language::plan::Plan;

pub enum CursorPieces {}

impl CursorPieces {
    pub fn new(_: &Plan, _: usize, _: &Sources, _: &CursorSettings, _: Options) -> Result<Self, Error> {
        Err(Error::Refused("this build of Podium has no cursors".into()))
    }

    pub fn is_in_time_order(&self) -> bool {
        match *self {}
    }

    pub fn description(&self) -> Description {
        match *self {}
    }

    pub fn next(&mut self, _: &mut Vec<News>) -> Result<Option<Table>, Error> {
        match *self {}
    }

    pub fn progress(&self) -> Option<(&str, f64)> {
        match *self {}
    }
}

pub struct TimeOrder;

impl TimeOrder {
    pub fn new(_: CursorSettings) -> Self {
        TimeOrder
    }

    pub fn next(&mut self, _: impl FnOnce() -> Result<Option<Table>, Error>) -> Result<Option<Table>, Error> {
        Err(Error::Refused("this build of Podium cannot sort a file that it streams".into()))
    }
}
