//! All that a person chose, as one value. It cannot be serialised: [`stored`](crate::stored) has the types for that.

mod notes;

use podium_model::{Dashboard, Position, Question, Speed};

pub use self::notes::*;
use crate::Source;

#[derive(Clone, Debug, PartialEq)]
pub struct Workspace {
    pub program: String,
    /// The path and text of each file that the program may import.
    pub imports: Vec<(String, String)>,
    pub question: Option<Question>,
    pub dashboard: Dashboard,
    pub sources: Vec<Source>,
    pub notes: Vec<Note>,
    pub view: Settings,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub board: Option<String>,
    pub zone: String,
    pub speed: Speed,
    pub tab: Tab,
    pub place: Place,
    pub cursor: CursorPlace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub position: Position,
    pub playing: bool,
}

messages! {
    /// Where Merge & join stands.
    #[derive(Default)]
    pub struct CursorPlace {
        /// `None` for the last cursor.
        pub output: Option<String>,
        /// `None` until it has been shown.
        pub fetched: Option<u64>,
    }

    /// A view of the result. Its label is the page's business, and its stored name the format's.
    #[derive(Copy, Default)]
    pub enum Tab {
        #[default]
        Leaderboard,
        Totals,
        Compare,
        Changes,
        Cursors,
        Tables,
        Plan,
    }
}
