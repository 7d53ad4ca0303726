//! Format 2, which is format 1 and some additions. Every name here is in somebody's file, so none may change, and a
//! new field needs a default.
//!
//! Times and lengths of time are in milliseconds.

messages! {
    pub struct Workspace {
        pub program: String,
        #[serde(default)]
        pub imports: Vec<(String, String)>,
        pub question: Option<Question>,
        #[serde(default)]
        pub dashboard: Dashboard,
        pub sources: Vec<Source>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notes: Vec<Note>,
        pub view: Settings,
    }

    pub struct Note {
        pub moment: Moment,
        pub text: String,
        #[serde(default)]
        pub has_captions: bool,
        #[serde(default)]
        pub prediction: Option<Prediction>,
    }

    pub struct Prediction {
        pub question: String,
        pub answer: String,
        pub moment: Moment,
    }

    pub struct Moment {
        pub position: Position,
        pub tab: TabName,
        #[serde(default)]
        pub cursor: CursorPlace,
    }

    pub struct Settings {
        pub board: Option<String>,
        pub zone: String,
        pub speed: Speed,
        pub tab: TabName,
        pub place: Place,
        #[serde(default)]
        pub cursor: CursorPlace,
    }

    #[derive(Default)]
    pub struct CursorPlace {
        pub output: Option<String>,
        pub fetched: Option<u64>,
    }

    /// One that is empty or unknown stands for the leaderboard.
    pub struct TabName(pub String);

    pub enum Speed {
        Times(f64),
        Fastest,
    }

    pub struct Place {
        pub position: Position,
        pub playing: bool,
    }

    pub struct Position {
        pub events: u64,
        pub clock: Option<f64>,
    }

    /// With no tiles, it has one for the program's board.
    #[derive(Default)]
    pub struct Dashboard {
        pub tiles: Vec<Tile>,
        pub chips: Vec<Chip>,
        pub range: Option<f64>,
    }

    pub struct Tile {
        pub id: u32,
        pub output: Option<String>,
        pub question: Option<Question>,
        pub kind: TileKind,
        /// In sixths of the grid.
        pub width: u8,
        pub height: u8,
        pub look: Look,
    }

    pub enum TileKind {
        Ranking,
        Total,
        Series,
        Rows,
    }

    pub struct Look {
        pub title: String,
        pub subtitle: String,
        pub source: String,
        pub format: Option<Format>,
        pub colour_by: Option<String>,
        pub has_trends: Option<bool>,
        pub has_runners_up: Option<bool>,
        pub hides_empty: bool,
    }

    pub enum Format {
        Plain,
        Short,
        Share,
        Percent,
        Money(char),
        Bytes,
        Milliseconds,
        Seconds,
    }

    pub struct Chip {
        pub tile: Option<u32>,
        pub heading: String,
        pub key: String,
        pub subject: String,
        pub value: String,
        pub input: String,
        pub condition: String,
        pub excludes: bool,
    }

    pub struct Question {
        pub input: String,
        pub top: u32,
        pub who: String,
        pub measure: Measure,
        pub period: Period,
        pub for_each: Option<String>,
        pub filters: Vec<Filter>,
        pub ties: Ties,
        #[serde(default)]
        pub second: Option<Second>,
        #[serde(default)]
        pub is_lowest_first: bool,
        #[serde(default)]
        pub versus: Versus,
        #[serde(default)]
        pub beside: Vec<Measure>,
        #[serde(default)]
        pub has_others: bool,
        #[serde(default)]
        pub colour_by: Option<String>,
    }

    pub enum Second {
        And(String),
        Or(String),
    }

    #[derive(Default)]
    pub enum Versus {
        #[default]
        Nothing,
        Rise,
        FirstSeen,
        Difference(Vec<String>),
    }

    pub enum Measure {
        Count,
        Sum(String),
        SumOfProduct(String, String),
        Average(String),
        Maximum(String),
        Minimum(String),
        Latest(String),
        /// With the least count of rows.
        Share(Filter, u32),
        Percentile { column: String, percent: f64 },
        Distinct(String),
    }

    pub enum Period {
        Sliding(f64),
        LastRows(u32),
        Calendar(CalendarUnit),
        AllTime,
    }

    pub enum CalendarUnit {
        Minute,
        Hour,
        Day,
        Week,
        Month,
        Year,
    }

    pub struct Filter {
        pub column: String,
        pub test: Test,
        pub value: String,
    }

    pub enum Test {
        Is,
        IsNot,
        IsOneOf,
        Below,
        AtMost,
        Above,
        AtLeast,
        Contains,
        IsEmpty,
        IsNotEmpty,
    }

    pub enum Ties {
        Broken,
        Shared,
        Dense,
    }

    pub struct Source {
        pub id: u32,
        /// Empty if it was saved while it was loading.
        pub input: String,
        pub label: String,
        pub origin: Origin,
        pub options: ReadOptions,
    }

    pub enum Origin {
        /// The container holds its bytes, under the source's id.
        File,
        /// A file that was left behind, and its size if that is known.
        Missing(Option<u64>),
        /// The name of a file of `examples/`.
        Bundled(String),
        Generator(Generator),
        Feed(Feed),
    }

    pub struct Generator {
        pub seed: u32,
        pub events_per_minute: u32,
        pub skew: f64,
        pub bursts: Vec<Burst>,
    }

    pub struct Burst {
        pub user: String,
        pub at: f64,
    }

    pub struct Feed {
        pub kind: FeedKind,
        pub address: String,
        pub id_column: Option<String>,
        pub event_name: Option<String>,
        pub typed: Vec<FeedMessage>,
        /// An empty value was left out.
        #[serde(default)]
        pub headers: Vec<(String, String)>,
        /// Empty if it was left out.
        #[serde(default)]
        pub subscription: Option<String>,
    }

    pub enum FeedKind {
        WebSocket,
        ServerSentEvents,
        Typed,
        /// With the seconds between polls.
        PolledEvents(u32),
        PolledSnapshots(u32),
    }

    pub struct FeedMessage {
        pub text: String,
        pub received: f64,
    }

    /// Any of these may be missing from a record.
    #[derive(Default)]
    #[serde(default)]
    pub struct ReadOptions {
        pub time: TimeColumn,
        pub types: Vec<(String, String)>,
        pub encoding: Option<String>,
        pub day_first: Option<bool>,
        pub zone: Option<String>,
        pub time_format: Option<String>,
        pub separator: Option<char>,
        pub decimal_mark: Option<char>,
        pub header_line: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub pattern: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub year: Option<i16>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub opened_at: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub sheet: Option<String>,
        #[serde(default, skip_serializing_if = "Unpivot::is_no")]
        pub unpivot: Unpivot,
        #[serde(default, skip_serializing_if = "Order::is_by_time")]
        pub order: Order,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub fetched_from: Option<String>,
    }

    #[derive(Default)]
    pub enum Order {
        #[default]
        ByTime,
        AsArrived,
        Delayed { percent: u8, by: f64 },
    }

    #[derive(Default)]
    pub enum Unpivot {
        #[default]
        No,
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
}

impl Order {
    fn is_by_time(&self) -> bool {
        matches!(self, Order::ByTime)
    }
}

impl Unpivot {
    fn is_no(&self) -> bool {
        matches!(self, Unpivot::No)
    }
}
