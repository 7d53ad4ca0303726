//! The [`Session`]: one program over its sources. A host gives it bytes and the time of day, and takes its results.
//!
//! `sources` reads data into the store, `replay` merges the store by time and plays it, and `session` decides when.

mod budget;
mod cursor;
mod cursor_settings;
mod error;
mod journal;
mod net;
mod news;
mod pieces;
mod replay;
mod run;
mod session;
mod settings;
mod sources;
mod streaming;
mod time_order;
mod view;
mod written_rows;

pub use budget::{Batches, TimeBudget, WallClock};
pub use cursor::CursorRun;
pub use cursor_settings::{CursorSettings, OpenSpill, SpillSlot};
pub use error::{Advice, Error};
pub use news::{News, Warning};
pub use pieces::read_piece;
pub use replay::{Crossing, Player, Position, Replay, Retrace, Search, Searched, StepBack, Store, Track};
pub use run::Run;
pub use session::{Loaded, Next, Prepared, Session};
pub use settings::{Mode, Settings, Timeline};
pub use sources::{
    Arrival, Data, FeedSettings, LoadState, LoadedInput, OPENING_WAIT, Polled, Report, SourceId, SourceSpec, WallTime,
};
pub use view::{Attached, Rewrite, View, ViewId};
