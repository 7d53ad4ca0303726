//! What of the data goes into a file for someone else.

use crate::{ReadOptions, SourceId};

messages! {
    /// One input's data.
    pub struct Holding {
        pub input: String,
        pub sources: Vec<SourceId>,
        pub rows: u64,
        /// Each name, and whether a result depends on that column.
        pub columns: Vec<(String, bool)>,
        /// Whether it can be cut down to those. A cursor copies its file as that is written.
        pub can_be_cut: bool,
    }

    /// A file that takes the place of an input's sources, and gives the same results.
    pub struct Extract {
        pub sources: Vec<SourceId>,
        pub name: String,
        pub text: String,
        pub options: ReadOptions,
    }
}
