//! A [`Session`](podium_runtime::Session) as people see it. Nothing here knows of a browser.
//!
//! [`Playback`] says where the replay should be, and a [`BoardState`] reads a leaderboard there. Each other module
//! reads one more view from the same run, as the plain data of `podium-model`.

mod board;
mod changes;
mod compare;
mod cursors;
mod dashboard;
mod dates;
mod diagram;
mod playback;
pub mod question;
mod remote;
pub mod results;
pub mod show;
mod timeline;

pub use board::{Approach, Board, BoardState, Look};
pub use changes::changes;
pub use compare::comparison;
pub use cursors::{CursorPanel, Exported, Finished, cursor_offer};
pub use dashboard::{Arrangement, Asked, Tiles};
pub use dates::{PlainDates, pinned};
pub use diagram::diagram;
pub use playback::Playback;
pub use remote::{Remote, board_sql};
pub use timeline::Extent;
