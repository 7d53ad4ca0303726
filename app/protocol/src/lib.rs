//! The messages between the page and its worker, one module a topic.
//!
//! The page owns what a person chose: the program, the sources and the settings. The worker owns all that follows
//! from them. So saving a workspace and restarting a dead worker are the same job: keep those requests, and send them
//! again.
//!
//! On the wire a request is the array `[request, blob, ...]` and an answer is one [`Answer`], both through
//! serde-wasm-bindgen. The page sends nothing before [`Reply::Ready`].

#[macro_use]
extern crate podium_model;

mod example;
mod extract;
mod feed;
mod naming;
mod program;
mod provenance;
mod sharing;
mod shelf;
mod source;
pub mod stored;
mod workspace;

pub use example::*;
pub use extract::*;
pub use feed::*;
pub use naming::input_name;
pub use podium_data::limits::{COPIED_FILE_BYTES, PAGE_FILE_BYTES, PROGRAM_BYTES};
pub use podium_model::*;
pub use program::*;
pub use provenance::*;
pub use sharing::{file_name_of, host_of};
pub use shelf::*;
pub use source::*;
pub use workspace::*;

/// The page counts the programs that it sends, from 1.
pub type Revision = u32;

messages! {
    pub enum Request {
        /// Keeps the position. If the program has errors, the last good one keeps running.
        SetProgram { revision: Revision, text: String, question: Option<Question> },
        /// What the program's `IMPORT`s can read: each file's path and text.
        SetImports(Vec<(String, String)>),
        /// The whole list, every time, with one blob for each source (`undefined` unless its origin is a file).
        /// Unchanged sources are not read again, and leaving one out cancels its load.
        SetSources(Vec<Source>),
        /// What a feed has received since the last such request.
        Feed { source: SourceId, messages: Vec<FeedMessage> },
        /// Comes before the messages of a history that has dropped older ones: see [`History::preface`].
        FeedPreface { source: SourceId, messages: Vec<FeedMessage> },
        /// Answered by [`Reply::PatternPreview`]. The empty pattern asks for the lines as they are.
        PreviewPattern { source: SourceId, pattern: String },
        /// The output that is the program's board. `None` lets the worker choose.
        SetBoard(Option<String>),
        /// Keeps the position. A change of layout or look computes nothing again.
        SetDashboard(Dashboard),
        /// Answered by [`Reply::Picked`].
        Pick { tile: TileId, key: String, excludes: bool },
        /// The IANA zone in which times are shown, and the program runs. It starts as UTC.
        SetZone(String),
        /// One that comes while data is loading waits for the data.
        Transport(Transport),
        /// Answered by exactly one [`Reply::Snapshot`]. Send the next after that.
        Frame(View),
        /// Answered by [`Reply::Written`], as are the next three.
        Ask(Question),
        /// The question that the data would have got had it come with no program.
        AskAfresh,
        /// Filters by the row with this key, and ranks another column. For a tile that has a question of its own, the
        /// answer is [`Reply::Drilled`].
        DrillDown { key: String, column: String },
        /// Changes the length of the board's window in the program, and nothing else in it.
        ResizeWindow(Millis),
        /// Answered by [`Reply::File`].
        Export(Export),
        /// Answered by [`Reply::Extracts`]: of every feed and, with `is_lean`, of every file that can be cut.
        Extract { is_lean: bool },
        Cursor(CursorCommand),
        /// While there is one, the board comes from ClickHouse.
        SetConnection(Option<Connection>),
        /// One for each query of a [`Reply::RemoteCall`], or why there are none.
        RemoteAnswers { id: u32, answers: Result<Vec<RemoteAnswer>, String> },
    }

    pub enum Export {
        Csv { output: String },
        /// With no guard against formulas.
        RawCsv { output: String },
        JsonLines { output: String },
        /// The rows of a tile's output, as [`Export::Csv`].
        Tile(TileId),
        Rejected(SourceId),
        /// The events of a feed as they were counted.
        Events(SourceId),
    }

    /// The first board of a large file's first rows, while the rest are read.
    pub struct Glimpse {
        pub rows: u64,
        pub boards: Boards,
    }

    pub struct Answer {
        /// The last program that the worker had been sent.
        pub revision: Revision,
        pub reply: Reply,
    }

    /// Those that no [`Request`] names as its answer come unasked, whenever their subject changes.
    pub enum Reply {
        Ready { examples: Vec<Example>, zones: Vec<String> },
        Program(ProgramStatus),
        Sources(Vec<SourceStatus>),
        /// `None` withdraws the last one.
        Glimpse(Option<Glimpse>),
        /// New data is loaded, and has opened at its end. The page stores `sources`, which now name their inputs, and
        /// sends them back. `written` is there unless the program is kept, and `dashboard` is its first screen.
        Adopted { sources: Vec<Source>, written: Option<Written>, dashboard: Dashboard },
        Picked(Chip),
        Drilled(TileId, Question),
        /// The tiles and chips, after their data was renamed. The page sends it back.
        Rearranged(Dashboard),
        PatternPreview(PatternPreview),
        /// For data that has just been adopted.
        SuggestedSpeed(Speed),
        Offer(Offer),
        Timeline(Timeline),
        Charts(Charts),
        /// Of each [`TileKind::Series`].
        TileCharts(Vec<(TileId, Charts)>),
        Snapshot(Box<Snapshot>),
        /// The worker does not run it until the page sends it as the program.
        Written(Written),
        /// Of the question that came with the program. The page runs its program, if that is another.
        Interpreted(Interpretation),
        /// A generated program, after its sources were renamed or read another way. The page runs it.
        Refitted(Written),
        /// `of` is there for a file of results: see [`Choices::overtaken_by`].
        File { name: String, media_type: String, text: String, of: Option<Choices> },
        /// What the user should know about the file just before it.
        FileNotice(String),
        Extracts(Result<Vec<Extract>, String>),
        RemoteCall(RemoteCall),
        /// A request could not be met. The text is for the user.
        Refused(String),
    }

    /// What is on screen. A panel adds a field here and one to [`Snapshot`].
    #[derive(Default)]
    pub struct View {
        /// The one that `board`, `selected`, the charts and the timeline are of. `None` is the first.
        pub tile: Option<TileId>,
        pub tiles: Vec<TileView>,
        pub board: Option<BoardView>,
        pub table: Option<TableView>,
        pub plan: bool,
        pub holdings: bool,
        pub compare: Option<CompareView>,
        pub changes: bool,
        pub steps: bool,
        pub cursor: Option<CursorView>,
        /// The key of the selected row of the board.
        pub selected: Option<String>,
    }

    #[derive(Default)]
    pub struct Snapshot {
        /// Of the results below, and of the timeline and the charts that came before them. `None` while the worker is
        /// loading, planning or seeking: see [`Snapshot::after`].
        pub provenance: Option<Provenance>,
        pub playhead: Playhead,
        pub boards: Option<Boards>,
        /// The tile that `boards` and `asked` are of.
        pub tile: Option<TileId>,
        /// What its question comes to, if it has one of its own.
        pub asked: Option<Interpretation>,
        /// Why it has no result, where the fault is its own.
        pub problem: Option<String>,
        pub tiles: Vec<TileShown>,
        /// Each chip that cannot be applied: its condition, and why.
        pub idle_chips: Vec<(String, String)>,
        pub table: Option<TablePage>,
        /// Why `table` has no rows, if it is of a cursor that cannot give them all.
        pub table_failure: Option<String>,
        pub plan: Option<PlanPage>,
        pub holdings: Vec<Holding>,
        pub remote: Option<RemoteStatus>,
        pub comparison: Option<Comparison>,
        pub hunt: Option<Hunt>,
        pub changes: Option<Changes>,
        /// Of `tile`.
        pub steps: Option<Steps>,
        pub cursor: Option<CursorSnapshot>,
        pub selected: Option<RowDetail>,
        /// The selected row is not one of this board's.
        pub has_lost_selection: bool,
        /// Late events, overflows and the like, counted so far.
        pub warnings: Vec<String>,
        /// From when on the results count, if that is later than the program says.
        pub shortfall: Option<String>,
        /// Why the program stopped, if it did.
        pub stopped: Option<String>,
    }
}

impl Snapshot {
    pub fn shown(&self, id: TileId) -> Option<&TileShown> {
        self.tiles.iter().find(|tile| tile.id == id)
    }

    /// What to show when this follows `last`. Earlier results stay only together with their provenance, and only until
    /// there are new ones.
    pub fn after(self, last: &Snapshot) -> Snapshot {
        if self.provenance.is_some() {
            return self;
        }
        let Snapshot { playhead, remote, hunt, cursor, table, table_failure, .. } = self;
        let mut shown = Snapshot { playhead, remote, hunt, has_lost_selection: false, ..last.clone() };
        // A cursor has no clock, so it goes on during a seek.
        shown.cursor = cursor.or(shown.cursor);
        if table.is_some() {
            (shown.table, shown.table_failure) = (table, table_failure);
        }
        shown
    }

    pub fn has_results(&self) -> bool {
        self.boards.as_ref().is_some_and(|boards| !boards.output.is_empty())
            || self.tiles.iter().any(|tile| tile.boards.is_some())
            || self.plan.as_ref().is_some_and(|plan| plan.operator_count > 0)
            || self.cursor.as_ref().is_some_and(|cursor| cursor.preview.is_some())
            || self.table.is_some()
            || self.comparison.is_some()
            || self.changes.is_some()
            || self.steps.is_some()
    }
}
