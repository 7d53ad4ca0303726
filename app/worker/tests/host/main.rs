//! The host, driven as the page drives it, with a clock that the test moves.

mod boards;
mod calendar;
mod cases;
mod copies;
mod cursors;
mod dashboard;
mod data;
mod derived;
mod edits;
mod extracts;
mod feeds;
mod filters;
mod first_screens;
mod glimpses;
mod guesses;
mod incidents;
mod narrowing;
mod pairing;
mod polls;
mod provenance;
mod questions;
mod random;
mod segments;
mod steps;
mod steps_oracle;
mod totals;
mod transport;
mod why;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use podium_formats::Bytes;
use podium_protocol::*;
use podium_worker::{Host, Pace};

/// 2025-03-01 at 09:00 UTC, when `CLICKS` begins.
const NINE: Millis = 1_740_819_600_000.0;
const MINUTE: Millis = 60_000.0;
const CLICKS: &str = "time,user,page,ms
2025-03-01T09:00:00Z,ash,/home,100
2025-03-01T09:01:00Z,ash,/docs,200
2025-03-01T09:02:00Z,ash,/home,300
2025-03-01T09:03:00Z,birch,/home,50
2025-03-01T09:04:00Z,birch,/docs,700
2025-03-01T09:05:00Z,cedar,/docs,10
2025-03-01T09:06:00Z,birch,/docs,90
2025-03-01T09:07:00Z,birch,/cart,20
2025-03-01T09:08:00Z,cedar,/home,30
2025-03-01T09:09:00Z,dara,/home,900
";
const TOP_TWO: &str = "SELECT user, count(*) AS n FROM events KEEP 10 MINUTES GROUP BY user ORDER BY n DESC LIMIT 2";

struct Page {
    host: Host,
    now: Rc<Cell<Millis>>,
    view: View,
    replies: Vec<Reply>,
}

/// The latest reply of a kind.
macro_rules! latest {
    ($page:expr, $pattern:pat => $value:expr) => {
        $page
            .replies
            .iter()
            .rev()
            .find_map(|reply| if let $pattern = reply { Some($value.clone()) } else { None })
            .unwrap()
    };
}
use latest;

fn source(id: SourceId, input: &str, origin: Origin) -> Source {
    Source { id, input: input.into(), label: "test.csv".into(), origin, options: ReadOptions::default() }
}

impl Page {
    fn new() -> Self {
        Page::set_up(Host::settings())
    }

    fn set_up(settings: podium_runtime::Settings) -> Self {
        let now = Rc::new(Cell::new(NINE));
        let clock = now.clone();
        let board = Some(BoardView { rows: 20, first_row: 0, runners_up: 3, boards: 10, ..BoardView::default() });
        let host = Host::new(Box::new(move || clock.get()), settings);
        let mut page = Page { host, now, view: View { board, ..View::default() }, replies: Vec::new() };
        page.settle();
        page
    }

    /// Its clock moves on whenever it is read, so a turn of work ends after a few steps.
    fn slow() -> Self {
        let now = Cell::new(0.0);
        Page { host: Host::new(Box::new(move || now.replace(now.get() + 1.0)), Host::settings()), ..Page::new() }
    }

    /// With `text` loaded as `events`, at its last event.
    fn with(text: &str, program: &str) -> Self {
        let mut page = Page::new();
        page.set_files(vec![(source(1, "events", Origin::File), text)]);
        page.set_program(program);
        page.press(Transport::End);
        page
    }

    fn open(example: &Example) -> Self {
        let mut page = Page::new();
        page.send(Request::SetSources(example.sources.clone()));
        page.run(Written { program: example.program.clone(), question: example.question.clone() });
        page
    }

    fn examples() -> Vec<Example> {
        latest!(Page::new(), Reply::Ready { examples, .. } => examples)
    }

    fn settle(&mut self) {
        while self.host.work() == Pace::Busy {}
        self.replies.extend(self.host.take_answers().into_iter().map(|answer| answer.reply));
    }

    fn send(&mut self, request: Request) {
        self.host.handle(request, Vec::new());
        self.settle();
    }

    fn set_files(&mut self, files: Vec<(Source, &str)>) {
        let bytes = files.iter().map(|(_, text)| Some(Arc::new(text.to_string()) as Arc<dyn Bytes>)).collect();
        self.host.handle(Request::SetSources(files.into_iter().map(|(source, _)| source).collect()), bytes);
        self.settle();
    }

    fn run(&mut self, Written { program, question }: Written) {
        self.send(Request::SetProgram { revision: 1, text: program, question });
    }

    fn set_program(&mut self, text: &str) {
        self.run(Written { program: text.into(), question: None });
    }

    /// Sends a request for a program, and runs the answer, which must be free of errors.
    fn rewrite(&mut self, request: Request) -> Written {
        self.send(request);
        let written = latest!(self, Reply::Written(written) => written);
        self.run(written.clone());
        assert!(self.status().running, "{}\n{:?}", written.program, self.status().diagnostics);
        written
    }

    /// A frame follows, as it would in the page.
    fn press(&mut self, command: Transport) -> Snapshot {
        self.send(Request::Transport(command));
        self.frame()
    }

    fn seek(&mut self, minutes: f64) -> Snapshot {
        self.press(Transport::Seek(NINE + minutes * MINUTE))
    }

    /// Lets time pass, in ticks as the worker's timer gives them.
    fn wait(&mut self, millis: u32) {
        for _ in 0..millis / 50 {
            self.now.set(self.now.get() + 50.0);
            self.settle();
        }
    }

    fn frame(&mut self) -> Snapshot {
        self.send(Request::Frame(self.view.clone()));
        *latest!(self, Reply::Snapshot(snapshot) => snapshot)
    }

    fn boards(&mut self) -> Boards {
        self.frame().boards.unwrap()
    }

    /// Each board as `title: rank who value, ... | runners-up`.
    fn shown(&mut self) -> String {
        let rows = |rows: &[BoardRow]| {
            rows.iter().map(|row| format!("{} {} {}", row.rank, row.who, row.value.text)).collect::<Vec<_>>().join(", ")
        };
        let board = |board: &Board| {
            let title = if board.title.is_empty() { String::new() } else { format!("{}: ", board.title) };
            let cut = if board.runners_up.is_empty() { "" } else { " | " };
            format!("{title}{}{cut}{}", rows(&board.rows), rows(&board.runners_up))
        };
        self.boards().boards.iter().map(board).collect::<Vec<_>>().join("; ")
    }

    /// The program's board, and then a leaderboard for each question.
    fn set_tiles(&mut self, questions: &[Question]) -> Dashboard {
        let mut dashboard = Dashboard::default();
        for question in questions {
            dashboard.insert(usize::MAX, Tile { question: Some(question.clone()), ..Tile::new(TileKind::Ranking) });
        }
        self.set_dashboard(&dashboard);
        dashboard
    }

    fn set_dashboard(&mut self, dashboard: &Dashboard) {
        self.view.board = None;
        self.view.tiles = dashboard.tiles.iter().map(|tile| TileView { id: tile.id, rows: 10 }).collect();
        self.send(Request::SetDashboard(dashboard.clone()));
    }

    /// Each tile as `who value, ...`, or its problem.
    fn tiles(&mut self) -> Vec<String> {
        let tile = |tile: TileShown| {
            let rows = tile.boards.iter().flat_map(|boards| &boards.boards).flat_map(|board| &board.rows);
            let rows: Vec<_> = rows.map(|row| format!("{} {}", row.who, row.value.text)).collect();
            tile.problem.clone().unwrap_or(rows.join(", "))
        };
        self.frame().tiles.into_iter().map(tile).collect()
    }

    /// The chip of the row with this name.
    fn pick(&mut self, tile: TileId, who: &str, excludes: bool) -> Chip {
        let boards = self.frame().tiles.into_iter().find(|it| it.id == tile).unwrap().boards.unwrap().boards;
        let key = boards.iter().flat_map(|board| &board.rows).find(|row| row.who == who).unwrap().key.clone();
        self.replies.retain(|reply| !matches!(reply, Reply::Picked(_)));
        self.send(Request::Pick { tile, key, excludes });
        latest!(self, Reply::Picked(chip) => chip)
    }

    fn suggested(&self) -> Question {
        latest!(self, Reply::Offer(offer) => offer.inputs[0].suggested)
    }

    fn export(&mut self, what: Export) -> String {
        self.send(Request::Export(what));
        latest!(self, Reply::File { text, .. } => text)
    }

    fn status(&self) -> ProgramStatus {
        latest!(self, Reply::Program(status) => status)
    }

    fn source_status(&self) -> SourceStatus {
        latest!(self, Reply::Sources(statuses) => statuses[0])
    }
}
