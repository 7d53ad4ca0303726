//! Where events come from, and how reading them went.

use crate::{Column, Feed, Millis};

/// The types that a column can be given by hand.
pub const COLUMN_TYPES: [&str; 7] = ["string", "long", "float", "decimal(18,2)", "boolean", "timestamp", "interval"];

/// Chosen by the page. Different content must have a different id.
pub type SourceId = u32;

messages! {
    pub struct Source {
        pub id: SourceId,
        /// The input that it feeds; several files may feed one, read with the first one's options. Empty for data that a person has just brought:
        /// the worker then answers with [`Reply::Adopted`](crate::Reply::Adopted).
        pub input: String,
        /// Such as the file's name.
        pub label: String,
        pub origin: Origin,
        pub options: ReadOptions,
    }

    pub enum Origin {
        /// A file or a paste, sent as a blob.
        File,
        /// A file that a link left behind, and its size if that is known.
        Missing(Option<u64>),
        /// A file of `examples/`, which the worker has.
        Bundled(String),
        Generator(Generator),
        Feed(Feed),
    }

    /// Made-up users whose popularity drifts. Equal settings give equal events.
    pub struct Generator {
        pub seed: u32,
        pub events_per_minute: u32,
        /// 0 makes users equally popular; 2 gives nearly all events to a few.
        pub skew: f64,
        pub bursts: Vec<Burst>,
    }

    pub struct Burst {
        pub user: String,
        pub at: Millis,
    }

    /// Corrections to what the reader would guess.
    #[derive(Default)]
    #[serde(default)]
    pub struct ReadOptions {
        pub time: TimeColumn,
        /// Column names, each with a type as a program spells it.
        pub types: Vec<(String, String)>,
        pub encoding: Option<String>,
        pub day_first: Option<bool>,
        /// The zone of times that name none.
        pub zone: Option<String>,
        pub time_format: Option<String>,
        pub separator: Option<char>,
        pub decimal_mark: Option<char>,
        /// The line of the header, from 1, or 0 if there is none.
        pub header_line: Option<u32>,
        /// For the lines of a log.
        pub pattern: Option<String>,
        /// In which a log starts that names no year.
        pub year: Option<i16>,
        /// When a file was first opened. Such a log ends before that, so its year stays the same.
        pub opened_at: Option<Millis>,
        /// Of a workbook, or the file of a zip archive.
        pub sheet: Option<String>,
        pub unpivot: Unpivot,
        pub order: Order,
        /// The address that a file came from, so that a link can name it.
        pub fetched_from: Option<String>,
    }

    /// The order in which a file's rows are played. It does not count for a feed, or for rows without times.
    #[derive(Copy, Default)]
    pub enum Order {
        #[default]
        ByTime,
        /// As they stand in the file, so a row can be late.
        AsArrived,
        /// By time, but for this share of them, which are held back by up to `by`.
        Delayed { percent: u8, by: Millis },
    }

    /// Whether the columns that are named after periods become `time` and `value`.
    #[derive(Copy, Default)]
    pub enum Unpivot {
        #[default]
        No,
        /// If the table is plainly a wide one. A file that a person brings starts with this.
        Guess,
        Yes,
    }

    #[derive(Default)]
    pub enum TimeColumn {
        #[default]
        Guess,
        None,
        Named(String),
    }

    #[derive(Default)]
    pub struct SourceStatus {
        pub id: SourceId,
        pub state: SourceState,
        /// Such as `CSV`.
        pub format: String,
        pub columns: Vec<Column>,
        pub time_column: Option<String>,
        /// What would give it a time column. Nothing needs one yet, so the rows are there without.
        pub time_remedy: Option<Remedy>,
        pub preview: Vec<Vec<Option<String>>>,
        pub rows: u64,
        /// Up to the playhead.
        pub late: u64,
        pub rejected: u64,
        /// The first few, as line and reason. [`Export::Rejected`](crate::Export::Rejected) gives them all.
        pub rejected_samples: Vec<(u64, String)>,
        /// Events of a feed that were dropped because their id had been seen.
        pub repeats: u64,
        /// The newest value of a feed's id column.
        pub last_id: Option<String>,
        pub notices: Vec<String>,
        /// Those of a workbook, or the files of an archive, and the one that was read.
        pub sheets: Vec<String>,
        pub sheet: Option<String>,
        pub is_unpivoted: bool,
    }

    /// What a pattern makes of a few of a source's lines.
    #[derive(Default)]
    pub struct PatternPreview {
        pub source: SourceId,
        pub pattern: String,
        /// Why the pattern cannot be used.
        pub error: Option<String>,
        pub columns: Vec<Column>,
        pub lines: Vec<PreviewLine>,
    }

    pub struct PreviewLine {
        pub text: String,
        /// `None` if it does not match.
        pub cells: Option<Vec<Option<String>>>,
    }

    #[derive(Default)]
    pub enum SourceState {
        /// From 0 to 1.
        Loading(f64),
        #[default]
        Ready,
        Failed { message: String, remedy: Option<Remedy> },
    }

    /// The control that settles a failed load.
    #[derive(Copy)]
    pub enum Remedy {
        Encoding,
        DayOrMonthFirst,
        DecimalMark,
        DaysOrSeconds,
        Sheet,
    }
}
