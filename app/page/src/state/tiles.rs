//! The tiles, what narrows them, and which one is being worked on.

use leptos::prelude::*;
use podium_protocol::{Chip, Dashboard, MOST_CHIPS, MOST_TILES, Question, Request, Tile, TileId, Written};

use super::worker::Worker;
use super::{App, refresh};

#[derive(Clone, Copy)]
pub struct Tiles {
    pub dashboard: RwSignal<Dashboard>,
    /// The one that the Question panel, the timeline and the other tabs are about.
    pub chosen: Memo<Tile>,
    /// Whether that one has the whole panel.
    pub is_open: RwSignal<bool>,
    wanted: RwSignal<Option<TileId>>,
    worker: Worker,
}

impl Tiles {
    pub(super) fn new(worker: Worker) -> Self {
        let (dashboard, wanted) = (RwSignal::new(Dashboard::default()), RwSignal::new(None));
        let chosen = Memo::new(move |_| {
            let dashboard = dashboard.read();
            wanted.get().and_then(|id| dashboard.tile(id)).unwrap_or(&dashboard.tiles[0]).clone()
        });
        Tiles { dashboard, chosen, is_open: RwSignal::default(), wanted, worker }
    }

    pub fn set(&self, dashboard: Dashboard) {
        self.worker.send(Request::SetDashboard(dashboard.clone()));
        refresh(self.dashboard, dashboard);
    }

    /// For another workspace, or other data.
    pub(super) fn start_over(&self, dashboard: Dashboard) {
        refresh(self.wanted, None);
        refresh(self.is_open, false);
        self.set(dashboard);
    }

    pub fn edit<T>(&self, change: impl FnOnce(&mut Dashboard) -> T) -> T {
        let mut dashboard = self.dashboard.get_untracked();
        let outcome = change(&mut dashboard);
        if *self.dashboard.read_untracked() != dashboard {
            self.set(dashboard);
        }
        outcome
    }

    pub fn edit_tile(&self, id: TileId, change: impl FnOnce(&mut Tile)) {
        self.edit(|dashboard| dashboard.tiles.iter_mut().find(|tile| tile.id == id).map(change));
    }

    pub fn choose(&self, id: TileId) {
        refresh(self.wanted, Some(id));
    }

    pub fn are_several(&self) -> bool {
        self.dashboard.read().tiles.len() > 1
    }

    pub fn pick(&self, tile: TileId, key: String, excludes: bool) {
        self.worker.send(Request::Pick { tile, key, excludes });
    }
}

impl App {
    /// Only one board at a time comes from ClickHouse.
    pub fn shows_grid(self) -> bool {
        let is_spread = !self.tiles.is_open.get() || self.presenting.get();
        self.tiles.are_several() && is_spread && !self.worker.chosen.read().is_from_server()
    }

    /// For a picture or a video of one tile, or of all.
    pub fn stage(self, tile: Option<TileId>) {
        tile.into_iter().for_each(|id| self.tiles.choose(id));
        self.tiles.is_open.set(tile.is_some());
        self.frames.select_row(None);
        self.is_staged.set(true);
    }

    /// Its own, or the one that wrote the program whose board it shows.
    pub fn question_of(self, tile: &Tile) -> Option<Question> {
        tile.question.clone().or_else(|| self.program.question.get().filter(|_| tile.is_programs_board()))
    }

    /// For a tile that has a question. With `change`, it is one step.
    pub fn ask(self, tile: &Tile, question: Question, change: impl FnOnce(&mut Tile)) {
        let before = self.tiles.dashboard.get_untracked();
        self.tiles.edit_tile(tile.id, |own| {
            own.question.iter_mut().for_each(|own| own.clone_from(&question));
            change(own);
        });
        match (&tile.question, *self.tiles.dashboard.read_untracked() == before) {
            (Some(_), _) => {}
            (None, true) => self.program.rewrite(Request::Ask(question)),
            (None, false) => self.give_program(question),
        }
    }

    /// The text follows, as part of the same step.
    fn give_program(self, question: Question) {
        self.program.set(Written { program: self.program.text.get_untracked(), question: Some(question) });
    }

    pub fn add_tile(self, place: usize, tile: Tile) {
        match self.tiles.edit(|dashboard| dashboard.insert(place, tile)) {
            Some(id) => self.tiles.choose(id),
            None => self.toasts.fail(format!("A dashboard has at most {MOST_TILES} tiles.")),
        }
        refresh(self.tiles.is_open, false);
        self.frames.select_row(None);
    }

    /// A copy of a generated board gets the question, so that each can then be changed alone.
    pub fn duplicate_tile(self, tile: &Tile) {
        let question = untrack(|| self.question_of(tile));
        let board = self.program.status.read_untracked().board.clone();
        let output = tile.output.clone().or(board).filter(|_| question.is_none());
        let place = self.tiles.dashboard.read_untracked().place_of(tile.id).map_or(0, |place| place + 1);
        self.add_tile(place, Tile { question, output, ..tile.clone() });
    }

    /// A generated program that would be left with no tile is written for the next question instead.
    pub fn remove_tile(self, id: TileId) {
        self.offer_undo("Removed the tile.");
        let is_generated = self.program.question.read_untracked().is_some();
        let heir = self.tiles.edit(|dashboard| {
            dashboard.remove(id);
            let is_unshown = is_generated && dashboard.tiles.iter().all(|tile| tile.question.is_some());
            dashboard.tiles[0].question.take_if(|_| is_unshown)
        });
        heir.into_iter().for_each(|question| self.give_program(question));
        refresh(self.tiles.is_open, false);
    }

    pub(super) fn toggle_chip(self, chip: Chip) {
        if !self.tiles.edit(|dashboard| dashboard.toggle(chip)) {
            self.toasts.fail(format!("A dashboard has at most {MOST_CHIPS} filters."));
        }
    }
}
