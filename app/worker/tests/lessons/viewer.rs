//! A host with a lesson open, and the facts that it shows.

use std::cell::Cell;
use std::rc::Rc;

use podium_protocol::*;
use podium_worker::{Host, Pace};

use crate::facts::{self, Facts};

const USUAL_SIDES: CompareView = CompareView { left: None, right: None, top: 10 };

pub struct Viewer {
    host: Host,
    now: Rc<Cell<Millis>>,
    replies: Vec<Reply>,
}

impl Viewer {
    fn new() -> Self {
        let now = Rc::new(Cell::new(0.0));
        let clock = now.clone();
        let mut viewer =
            Viewer { host: Host::new(Box::new(move || clock.get()), Host::settings()), now, replies: vec![] };
        viewer.settle();
        viewer
    }

    pub fn lessons() -> Vec<Example> {
        let examples =
            Viewer::new().latest(|it| if let Reply::Ready { examples, .. } = it { Some(examples) } else { None });
        examples.into_iter().filter(|example| !example.notes.is_empty()).collect()
    }

    pub fn open(lesson: &Example) -> Self {
        let Example { sources, program, question, dashboard, zone, speed, .. } = lesson.clone();
        let mut viewer = Viewer::new();
        viewer.send(Request::SetSources(sources));
        viewer.send(Request::SetProgram { revision: 1, text: program, question });
        viewer.send(Request::SetDashboard(dashboard));
        viewer.send(Request::SetZone(zone.unwrap()));
        viewer.send(Request::Transport(Transport::SetSpeed(speed)));
        let status = viewer.status();
        assert!(status.running && status.diagnostics.is_empty(), "{}: {:?}", lesson.id, status.diagnostics);
        viewer
    }

    fn settle(&mut self) {
        while self.host.work() == Pace::Busy {}
        self.replies.extend(self.host.take_answers().into_iter().map(|answer| answer.reply));
    }

    fn send(&mut self, request: Request) {
        self.host.handle(request, Vec::new());
        self.settle();
    }

    fn latest<T: Clone>(&self, part: fn(&Reply) -> Option<&T>) -> T {
        self.replies.iter().rev().find_map(part).unwrap().clone()
    }

    fn status(&self) -> ProgramStatus {
        self.latest(|reply| if let Reply::Program(status) = reply { Some(status) } else { None })
    }

    fn frame(&mut self, view: View) -> Snapshot {
        self.send(Request::Frame(view));
        *self.latest(|reply| if let Reply::Snapshot(snapshot) = reply { Some(snapshot) } else { None })
    }

    /// As Next and Back do.
    pub fn jump_to(&mut self, moment: &Moment) {
        self.send(Request::Cursor(CursorCommand::Resume(moment.cursor.fetched.unwrap_or(1))));
        self.send(Request::Transport(Transport::Pause));
        self.send(Request::Transport(Transport::Restore(moment.position)));
    }

    /// Plays on until it has come to the moment, or just past it, and then settles there as the page does.
    pub fn play_to(&mut self, moment: &Moment) {
        self.send(Request::Transport(Transport::Play));
        let is_early = |now: Playhead| now.playing && now.position.clock < moment.position.clock;
        while is_early(self.frame(View::default()).playhead) {
            self.now.set(self.now.get() + 170.0);
        }
        self.jump_to(moment);
    }

    pub fn first_difference(&mut self) -> HuntState {
        self.send(Request::Transport(Transport::FirstDifference(USUAL_SIDES)));
        self.frame(View { compare: Some(USUAL_SIDES), ..View::default() }).hunt.unwrap().state
    }

    pub fn facts(&mut self, lesson: &Example, moment: &Moment) -> Facts {
        let cursor =
            CursorView { output: moment.cursor.output.clone(), budget_bytes: 1 << 20, windows: vec![(0, 50); 3] };
        let snapshot = self.frame(View {
            board: Some(BoardView { rows: 20, runners_up: 20, boards: 1, ..BoardView::default() }),
            tiles: lesson.dashboard.tiles.iter().map(|tile| TileView { id: tile.id, rows: 20 }).collect(),
            plan: moment.tab == Tab::Plan,
            compare: (moment.tab == Tab::Compare).then_some(USUAL_SIDES),
            cursor: (moment.tab == Tab::Cursors).then_some(cursor),
            ..View::default()
        });
        match snapshot.cursor.as_ref().and_then(|cursor| cursor.preview.as_ref()) {
            Some(preview) => assert_eq!(Some(preview.fetched), moment.cursor.fetched, "{}", lesson.id),
            None => assert_eq!(snapshot.playhead.position, moment.position, "{} has no such position", lesson.id),
        }
        let sources = self.latest(|reply| if let Reply::Sources(statuses) = reply { Some(statuses) } else { None });
        let mut facts = facts::of(&snapshot, &sources[0]);
        for output in self.status().outputs {
            let view = TableView { output: output.clone(), first_row: 0, rows: 2 };
            let table = self.frame(View { table: Some(view), ..View::default() }).table.unwrap();
            if let [Some(only_cell)] = &table.rows.concat()[..] {
                facts.insert(output, only_cell.clone());
            }
        }
        facts
    }
}
