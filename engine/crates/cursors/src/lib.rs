//! Queries over whole files, read once and forward only, in bounded memory.
//!
//! `strategy` chooses each node's algorithm, `build` makes the `ops`, and an [`Execution`] pulls them.

mod build;
mod copies;
mod error;
mod execution;
mod operator;
mod ops;
mod settings;
mod spill;
mod strategy;
mod time_sorter;
mod trace;

pub use copies::{carry_spellings, meeting_times, spelling_field};
pub use error::{Error, OutOfOrder};
pub use execution::Execution;
pub use operator::BATCH_ROWS;
pub use settings::{DEFAULT_BUDGET_BYTES, DeclaredOrder, Settings};
pub use spill::{OpenSpillFile, SpillFile};
pub use strategy::{Step, explain, is_ordered_by, steps};
pub use time_sorter::TimeSorter;
pub use trace::{InputTrace, JoinTrace, Origin, SideTrace, Trace, Unmatched};
