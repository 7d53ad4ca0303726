//! The timeline: events in time order, and playing, stepping and seeking through them.
//!
//! A [`Store`] holds the rows and knows nothing of programs. A [`Merge`] walks through it in time order, and a
//! [`Player`] carries a flow along. A [`Replay`] adds checkpoints, which are clones of a player, and warm starts, so
//! any [`Position`] is a short play away.

mod checkpoints;
mod merge;
mod player;
mod retrace;
mod search;
mod seeking;
mod segments;
mod store;
mod track;

pub use merge::{Bound, Merge, Step};
pub use player::Player;
pub use retrace::Retrace;
pub use search::{Crossing, Search, Searched, StepBack};
pub use seeking::Replay;
pub use segments::{SegmentWriter, Segments};
pub use store::{Position, Store};
pub use track::{Track, sort_by_time};
