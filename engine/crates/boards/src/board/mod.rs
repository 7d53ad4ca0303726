//! One output seen as a leaderboard, with what explains it.

mod commentary;
mod display;
mod event_list;
mod hidden_top;
mod layout;
mod leaderboard;
mod newest;
mod origins;
mod pick;
mod pipeline;
mod samples;
mod selection;
mod series_file;
mod standings;
mod state;
mod steps;
mod trace;
mod tracer;
mod window_words;

pub use self::leaderboard::Board;
pub use self::origins::{Origins, text_of};
pub(crate) use self::samples::SAMPLES;
pub use self::state::{BoardState, Look};
pub use self::steps::Approach;
pub use self::trace::Path;
