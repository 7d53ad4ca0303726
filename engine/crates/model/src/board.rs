//! The leaderboard and its totals.

use crate::{Format, Trend};

/// The name of a row that has none.
pub const EMPTY_NAME: &str = "(empty)";

impl BoardRow {
    /// The name that gives it its colour: its own, or its value in one of the further columns.
    pub fn kin(&self, column: Option<usize>) -> &str {
        column.map_or(&self.who, |at| &self.others[at].text)
    }
}

messages! {
    #[derive(Default)]
    pub struct BoardView {
        /// The most rows to send of each board, from `first_row`.
        pub rows: u32,
        pub first_row: u32,
        pub runners_up: u32,
        /// The most boards to send, when there is one for each partition.
        pub boards: u32,
        /// Asks for [`Boards::titles`], and for just the board of this title or, if it is empty, the first.
        pub only: Option<String>,
        pub has_trends: bool,
    }

    #[derive(Default)]
    pub struct Boards {
        pub output: String,
        /// Headings of the columns that say who a row is, of the measure, and of the rest.
        pub who: String,
        pub measure: String,
        pub others: Vec<String>,
        /// The heading of the partition, if there is a board for each.
        pub partition: Option<String>,
        pub boards: Vec<Board>,
        /// Including those not sent.
        pub board_count: u32,
        /// Of the boards that there are to choose from.
        pub titles: Vec<String>,
        /// Sentences on the latest changes of rank, newest first.
        pub commentary: Vec<String>,
        pub caption: Caption,
    }

    /// What a board is about. It stays the same as the replay moves.
    #[derive(Default)]
    pub struct Caption {
        /// The question and its window.
        pub title: String,
        /// What the title has no room for.
        pub detail: String,
        /// What an empty board means, if not simply that the window is empty.
        pub nothing: Option<String>,
        /// Guessed from the data: of the measure, and of each of [`Boards::others`].
        pub format: Format,
        pub other_formats: Vec<Format>,
        /// The measure is a change, and so has its sign.
        pub is_change: bool,
        pub is_lowest_first: bool,
        /// Whether a row can become a [`Chip`](crate::Chip).
        pub can_pick: bool,
        /// The chips and the range that it could not follow.
        pub remarks: Vec<String>,
    }

    #[derive(Default)]
    pub struct Board {
        /// The partition's value, or empty.
        pub title: String,
        /// The N of top N.
        pub limit: Option<u32>,
        pub rows: Vec<BoardRow>,
        /// Rows above the cut-off, including those not sent.
        pub row_count: u32,
        pub runners_up: Vec<BoardRow>,
        pub totals: Option<Totals>,
        /// The measure of all that are not among `rows`, if the question asks for it.
        pub rest: Option<Number>,
        /// Where the bars start, from 0 to 1. Negative values need room before it.
        pub zero: f64,
    }

    pub struct BoardRow {
        /// Stays the same while the row moves, and is unique among all the boards.
        pub key: String,
        /// From 1. Ties share a rank if the program says so.
        pub rank: u32,
        pub who: String,
        pub value: Number,
        /// The bar's length from [`Board::zero`], from -1 to 1.
        pub bar: f64,
        pub others: Vec<Number>,
        pub movement: Movement,
        /// Its value at even steps from the start to now. It has gaps where it was too far down to be sampled.
        pub trend: Trend,
        /// For a runner-up, its distance from the last row above the cut-off.
        pub behind: Option<Number>,
    }

    #[derive(Copy, Default)]
    pub enum Movement {
        #[default]
        None,
        Up(u32),
        Down(u32),
        New,
    }

    /// The order of work: `groups` rows are sorted, the filter keeps `kept`, and those add up to `top`.
    #[derive(Default)]
    pub struct Totals {
        pub groups: u32,
        pub kept: u32,
        pub top: Number,
        pub all: Number,
        /// Of `all`, as [`BoardRow::trend`].
        pub trend: Trend,
    }

    #[derive(Default)]
    pub struct Number {
        /// `None` for NULL, and for a measure that is not a number.
        pub value: Option<f64>,
        /// Ready to show, such as `9,882`.
        pub text: String,
    }
}
