//! How a host wants its session to hold data.

use std::sync::Arc;

use crate::cursor_settings::CursorSettings;
use podium_data::limits::HELD_INPUT_BYTES;
use podium_formats::{Decoders, TableSource};

/// The rules for reading, time and feeds are the same in every mode. They differ in how much of the past is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Every row, with checkpoints, so any position can be reached with any program.
    Seekable,
    /// The files that have been loaded, until the first push or advance. It is always at its last event.
    Loaded,
    /// A piece of each file at a time, so a file may be of any size. It only plays forward.
    Streamed,
}

/// What a host makes of the events' times, whatever the program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeline {
    /// It asks for results at given times.
    Needed,
    /// It shows when things happen, if the data says.
    Shown,
    /// Only the last result is seen, so nothing is sorted for its sake.
    Unseen,
}

pub type ReadAhead = fn(Arc<dyn TableSource>) -> Arc<dyn TableSource>;

pub struct Settings {
    pub mode: Mode,
    pub timeline: Timeline,
    /// For data and running state together.
    pub memory_bytes: usize,
    /// A seekable session sets aside the rows of an input that would take more, in a spill file like a cursor's.
    pub held_input_bytes: usize,
    /// It reads them back so many at a time.
    pub segment_rows: usize,
    /// The most that one file may hold, once unzipped.
    pub max_file_bytes: Option<u64>,
    /// For files that are not text.
    pub decoders: Option<Arc<dyn Decoders>>,
    pub cursors: CursorSettings,
    /// Lets a streamed session's host do the reading elsewhere, as on another thread.
    pub read_ahead: ReadAhead,
}

impl Settings {
    /// With no limit on memory or on a file's size.
    pub fn new(mode: Mode) -> Self {
        let cursors = CursorSettings::default();
        Settings {
            mode,
            timeline: Timeline::Shown,
            memory_bytes: usize::MAX,
            held_input_bytes: HELD_INPUT_BYTES,
            segment_rows: 16_384,
            max_file_bytes: None,
            decoders: None,
            cursors,
            read_ahead: |source| source,
        }
    }
}
