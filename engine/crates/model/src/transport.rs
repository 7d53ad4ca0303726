//! Moving through the replay. The worker keeps time, so playing goes on without frames.

use crate::Millis;

/// A place on the timeline: a time or, for untimed data, a count of rows.
pub type Point = f64;

messages! {
    pub enum Transport {
        /// From the very end it starts again. From the last event it runs on until the windows drain.
        Play,
        Pause,
        /// Pauses, and applies the next arrival or expiry.
        Step,
        /// Undoes a step or, where there is none to undo, goes to the one before.
        StepBack,
        Restart,
        SetSpeed(Speed),
        /// Includes the events at that point.
        Seek(Point),
        /// Back to a saved position.
        Restore(Position),
        /// To the last event. For a feed this catches up, and follows it from then on.
        End,
        /// To the end of the next moment that changes the order of the board.
        NextChange,
        PreviousChange,
        /// To the first step after which two outputs disagree.
        FirstDifference(crate::CompareView),
    }

    #[derive(Copy)]
    pub enum Speed {
        /// Times real time or, for untimed data, rows a second.
        Times(f64),
        Fastest,
    }

    /// An exact place in the replay, whatever the program.
    #[derive(Copy, Default)]
    pub struct Position {
        /// How many events have arrived.
        pub events: u64,
        pub clock: Option<Millis>,
    }

    #[derive(Default)]
    pub struct Playhead {
        pub position: Position,
        pub at: Point,
        /// `at`, ready to show.
        pub label: String,
        pub playing: bool,
        pub speed: Speed,
        /// Following a feed as it arrives.
        pub live: bool,
        /// The last move was a step, forward or back.
        pub is_stepping: bool,
        /// A seek or a search is under way.
        pub busy: bool,
        /// Where the board's window starts, if it has one. It ends at `at`.
        pub window_start: Option<Point>,
        /// Where events have plain dates: the earliest that the dashboard's range holds, ready to show.
        pub first_date_in_range: Option<String>,
        pub in_window: u64,
        pub late: u64,
    }

    #[derive(Default)]
    pub struct Timeline {
        pub timed: bool,
        pub events: u64,
        pub start: Point,
        pub last_event: Point,
        /// Where the windows have drained.
        pub end: Point,
        /// Events in each of equal stretches from `start` to `end`.
        pub density: Vec<u32>,
        /// Places for an axis, each with its label.
        pub ticks: Vec<(Point, String)>,
        /// Where events have plain dates, and not too many: each of those.
        pub dates: Vec<Point>,
        /// The speeds worth offering for this data, slowest first.
        pub speeds: Vec<Speed>,
        /// Whether the board's window can be given another length.
        pub resizable: bool,
    }
}

impl Default for Speed {
    fn default() -> Self {
        Speed::Times(60.0)
    }
}
