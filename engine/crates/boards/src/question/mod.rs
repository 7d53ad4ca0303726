//! Programs written for a person: from a question, from a click on a row, and from a drag on the timeline.

mod aggregates;
mod clauses;
mod derived;
mod drill;
mod filter;
mod ideas;
mod logs;
mod names;
mod offer;
mod profile;
mod refit;
mod resize;
mod shapes;
mod suitable;
mod trial;
mod windows;
mod write;

pub use self::derived::column_behind;
pub use self::drill::{drill_columns, drill_down};
pub(crate) use self::names::{of_either_side, shared_name, words_of};
pub use self::offer::{keep_offering, offers};
pub use self::refit::refit;
pub use self::resize::{resize, window_span};
pub(crate) use self::write::Queries;
pub use self::write::{answer, interpret};
