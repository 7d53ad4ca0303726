//! Requests in, answers out. A request only notes what is wanted; [`Host::work`] does it, a short turn at a time.

mod cursors;
mod extracts;
mod frame;
mod glimpse;
mod pairing;
mod provenance;
mod requests;
mod server;
mod setup;
mod steps;
mod tiles;

use std::collections::VecDeque;
use std::rc::Rc;

use podium_boards::{Arrangement, Board, BoardState, Extent, PlainDates, Playback, Tiles, results};
use podium_data::limits::{PAGE_FILE_BYTES, WASM_MEMORY_BYTES};
use podium_data::zones;
use podium_protocol::{Answer, BoardView, Choices, Millis, Offer, Reply, Request, Revision, Source, TileId, View};
use podium_runtime::{Mode, Position, Session, Settings, TimeBudget, ViewId, WallClock};

use crate::examples;

const OUTPUTS: ViewId = 0;

/// When [`Host::work`] should next be called, if no request comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Busy,
    /// Soon: the clock is running.
    Ticking,
    Idle,
}

pub struct Host {
    session: Session,
    clock: Rc<WallClock>,
    answers: Vec<Answer>,

    // What the page has asked for.
    heard: Choices,
    revision: Revision,
    sources: Vec<Source>,
    /// Stands in for when a file was opened, if its workspace does not say.
    first_listing: Option<Millis>,
    chosen: tiles::Chosen,
    frame: Option<View>,
    /// Whether the Changes view is open, and whether the session has been told to count for it.
    wants_counts: bool,
    is_counting: bool,
    wants_steps: bool,
    /// As of the last frame.
    board_view: Option<BoardView>,
    /// Requests that need the data and the program to be in place, in the order that they came.
    waiting: VecDeque<Request>,
    cursors: podium_boards::CursorPanel,
    server: server::Server,

    // What follows from it.
    followed: Followed,
    pairing: pairing::Pairing,
    glimpsing: glimpse::Glimpsing,
    dates: PlainDates,
    /// What the session has been told of the tiles.
    arrangement: Arrangement,
    tiles: Tiles,
    /// The title of the board whose totals are charted, while a view chooses one.
    charted: Option<String>,
    /// The tile whose steps are told, while a view asks for them.
    retraced: Option<TileId>,
    playback: Playback,
    extent: Extent,
    offer: Offer,
    untold: Untold,
    is_out_of_memory: bool,
}

/// The state of the session that the host last caught up with.
#[derive(Default)]
struct Followed {
    run: Option<u64>,
    data_version: u64,
    /// Where that run was when it was last seen.
    place: Position,
    /// No source could be read.
    is_stale: bool,
    /// New data has been adopted, and will open at its end.
    has_adopted: bool,
}

/// News that the page has not had.
#[derive(Default)]
struct Untold {
    statuses: bool,
    interpretation: bool,
    captions: bool,
    timeline: bool,
    charts: bool,
    last_told: Millis,
    /// By track, as the page knows it.
    late: Vec<u64>,
}

impl Host {
    /// With the page's limits, and neither decoders nor spill files.
    pub fn settings() -> Settings {
        let max_file_bytes = Some(PAGE_FILE_BYTES);
        Settings { memory_bytes: WASM_MEMORY_BYTES, max_file_bytes, ..Settings::new(Mode::Seekable) }
    }

    pub fn new(clock: WallClock, settings: Settings) -> Self {
        let mut session = Session::new(settings);
        session.set_view(OUTPUTS, results::view(false));
        let chosen = tiles::Chosen::default();
        let arrangement = Arrangement::new(chosen.asked(), &session, &PlainDates::default());
        arrangement.install(&mut session);
        // The page has sent no program yet, so there is nothing to tell it about one.
        _ = session.settle();
        let places = zones::names().into_iter().filter(|name| name.contains('/') && !name.starts_with("Etc/"));
        let ready =
            Reply::Ready { examples: examples::catalogue(), zones: ["UTC".into()].into_iter().chain(places).collect() };
        Host {
            session,
            clock: Rc::new(clock),
            answers: vec![Answer { revision: 0, reply: ready }],
            heard: Choices::default(),
            revision: 0,
            sources: Vec::new(),
            first_listing: None,
            chosen,
            frame: None,
            wants_counts: false,
            is_counting: false,
            wants_steps: false,
            board_view: None,
            waiting: VecDeque::new(),
            cursors: podium_boards::CursorPanel::default(),
            server: server::Server::default(),
            followed: Followed::default(),
            pairing: pairing::Pairing::default(),
            glimpsing: glimpse::Glimpsing::default(),
            dates: PlainDates::default(),
            arrangement,
            tiles: Tiles::default(),
            charted: None,
            retraced: None,
            playback: Playback::default(),
            extent: Extent::default(),
            offer: Offer::default(),
            untold: Untold::default(),
            is_out_of_memory: false,
        }
    }

    /// For what the page has no request for.
    pub fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    pub fn take_answers(&mut self) -> Vec<Answer> {
        std::mem::take(&mut self.answers)
    }

    fn reply(&mut self, reply: Reply) {
        self.answers.push(Answer { revision: self.revision, reply });
    }

    /// Of the tile that the page is looking at.
    fn state(&self) -> Option<&BoardState> {
        self.tiles.get(self.chosen.tile())
    }

    fn board(&self) -> Option<&Board> {
        self.state().map(|state| &*state.board)
    }

    /// Works for about 10 ms, on what a person is waiting for first.
    pub fn work(&mut self) -> Pace {
        let clock = self.clock.clone();
        let budget = TimeBudget::new(&clock);
        let mut is_done = self.set_up(&budget);
        self.glimpse();
        if self.session.is_prepared() {
            is_done &= self.serve_waiting(budget.started);
        }
        is_done &= self.play(&budget);
        if self.session.is_prepared() {
            is_done &= self.work_on_cursors(&budget);
        }
        is_done &= self.answer_frame(&budget);
        is_done &= self.survey(&budget);
        let is_ticking = (self.playback.is_playing() || self.session.has_feed()) && !self.session.is_stale();
        self.send_news(budget.started, is_done && !is_ticking);
        match (is_done, is_ticking) {
            (false, _) => Pace::Busy,
            (true, true) => Pace::Ticking,
            (true, false) => Pace::Idle,
        }
    }

    fn play(&mut self, budget: &TimeBudget) -> bool {
        // The store still holds the data from before, whose clock must not run on.
        if self.session.is_loading() || self.session.is_stale() {
            return true;
        }
        let has_room = self.session.fit_memory(self.tiles.bytes());
        let is_prepared = self.session.is_prepared();
        let (run, store) = self.session.run_and_store();
        self.is_out_of_memory = !has_room && run.as_ref().is_some_and(|run| self.playback.halt_unless_going_back(run));
        // Between two runs, the place waits for the next.
        if self.is_out_of_memory || run.is_none() && !is_prepared {
            return true;
        }
        self.playback.tick(store, &self.extent, budget.started);
        let board = self.tiles.ranked(self.chosen.tile());
        let has_arrived = self.playback.drive((run, store), board, &self.extent, budget);
        if self.playback.take_jump() {
            self.tiles.all().for_each(BoardState::forget_last_look);
        }
        if self.playback.wants_a_look() {
            self.look_at_boards();
        }
        has_arrived
    }

    fn survey(&mut self, budget: &TimeBudget) -> bool {
        if self.playback.is_busy() {
            return true;
        }
        if !budget.repeat(|| self.session.free_retired()) {
            return false;
        }
        let ((Some(run), store), false) = (self.session.run_and_store(), self.is_out_of_memory) else { return true };
        let (is_complete, has_changed) = self.tiles.survey((run, store), &self.extent, budget);
        self.untold.charts |= has_changed;
        is_complete
    }
}
