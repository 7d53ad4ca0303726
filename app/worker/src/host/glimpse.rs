//! While a large file is read for the first time, a host of its own makes the board of just its opening.
//!
//! The two share nothing, so no guess from those few rows outlasts the load.

use std::sync::Arc;

use podium_formats::Bytes;
use podium_protocol::{BoardView, Choices, Glimpse, Origin, Reply, Request, Transport, View};

use super::{Host, Pace};

/// A smaller file is whole within about a second.
const LARGE_BYTES: u64 = 16 << 20;
const OPENING_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Glimpsing {
    /// In step with the host's sources.
    bytes: Vec<Option<Arc<dyn Bytes>>>,
    /// What had been asked when the latest one was begun.
    of: Option<Choices>,
    scout: Option<Box<Host>>,
}

/// Whole lines. It is empty if the file cannot be read, which its own load will tell.
fn opening(file: &dyn Bytes) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some(more) = file.read(bytes.len() as u64, OPENING_BYTES - bytes.len()).ok().filter(|it| !it.is_empty()) {
        bytes.extend(&*more);
    }
    if bytes.len() == OPENING_BYTES {
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    }
    bytes
}

impl Host {
    pub(super) fn note_bytes(&mut self, bytes: Vec<Option<Arc<dyn Bytes>>>) {
        self.glimpsing.bytes = bytes;
    }

    fn awaits_large_file(&self) -> bool {
        let is_awaited = |(source, bytes): (&podium_protocol::Source, &Option<Arc<dyn Bytes>>)| {
            self.session.track_of(source.id).is_none() && bytes.as_ref().and_then(|it| it.size()) > Some(LARGE_BYTES)
        };
        self.session.is_loading()
            && self.sources.iter().all(|source| source.origin == Origin::File)
            && self.sources.iter().zip(&self.glimpsing.bytes).any(is_awaited)
    }

    /// The load waits meanwhile, so that the board of the opening comes at once.
    pub(super) fn is_glimpsing(&self) -> bool {
        self.glimpsing.scout.is_some()
    }

    /// Takes a turn at it, if one is wanted.
    pub(super) fn glimpse(&mut self) {
        let wanted = self.awaits_large_file().then(|| self.choices());
        if wanted != self.glimpsing.of {
            if std::mem::replace(&mut self.glimpsing.of, wanted).is_some() {
                self.reply(Reply::Glimpse(None));
            }
            self.glimpsing.scout = wanted.map(|_| Box::new(self.scout()));
        }
        if let Some(mut scout) = self.glimpsing.scout.take() {
            match scout.has_settled() {
                true => self.reply(Reply::Glimpse(scout.into_glimpse())),
                false => self.glimpsing.scout = Some(scout),
            }
        }
    }

    fn scout(&self) -> Host {
        let (clock, program) = (self.clock.clone(), self.session.program());
        let mut scout = Host::new(Box::new(move || clock()), Host::settings());
        let openings =
            self.glimpsing.bytes.iter().map(|file| Some(Arc::new(opening(&**file.as_ref()?)) as Arc<dyn Bytes>));
        scout.chosen.zone = self.chosen.zone.clone();
        scout.apply_zone();
        scout.session.set_files(program.files.clone());
        scout.set_program(&program.text, self.chosen.question.clone());
        scout.set_board(self.chosen.board_name.clone());
        scout.set_dashboard(self.chosen.dashboard.clone());
        scout.set_sources(self.sources.clone(), openings.collect());
        scout.carry_out(Request::Transport(Transport::End), Vec::new());
        scout
    }

    /// It takes its own first screen, as the page would.
    fn has_settled(&mut self) -> bool {
        let mut is_settled = self.work() != Pace::Busy;
        for answer in self.take_answers() {
            if let Reply::Adopted { written: Some(_), dashboard, .. } = answer.reply {
                self.set_dashboard(dashboard);
                is_settled = false;
            }
        }
        is_settled
    }

    fn into_glimpse(mut self: Box<Self>) -> Option<Glimpse> {
        let board = Some(BoardView { rows: 20, boards: 6, ..BoardView::default() });
        self.carry_out(Request::Frame(View { board, ..View::default() }), Vec::new());
        self.work();
        let (rows, is_sound) = (self.session.store().events() as u64, self.flaw().is_none());
        let boards = self.take_answers().into_iter().find_map(|answer| match answer.reply {
            Reply::Snapshot(snapshot) => snapshot.boards,
            _ => None,
        });
        boards
            .filter(|it| is_sound && it.boards.iter().any(|board| !board.rows.is_empty()))
            .map(|boards| Glimpse { rows, boards })
    }
}
