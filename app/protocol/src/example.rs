//! The catalogue of examples. The page opens one as it would a saved workspace.

use crate::{Dashboard, Note, Question, Source, Speed, Tab};

messages! {
    pub struct Example {
        pub id: String,
        pub title: String,
        pub summary: String,
        /// Whose data it is.
        pub credit: Option<String>,
        pub program: String,
        /// The question that writes the same program, if one does.
        pub question: Option<Question>,
        pub dashboard: Dashboard,
        pub sources: Vec<Source>,
        pub speed: Speed,
        /// Where to start playing, if not at the start.
        pub start: Option<crate::Point>,
        pub tab: Tab,
        /// With any, it is a lesson, and opens at the first.
        pub notes: Vec<Note>,
        /// The zone in which its notes tell the time.
        pub zone: Option<String>,
    }
}
