//! What has been seen of each tile in one run.

use podium_data::diagnostic::Severity;
use podium_model::{BoardView, Charts, Millis, TileId, TileKind, TileShown, TileView};
use podium_runtime::{Run, Session, Store, TimeBudget, ViewId};

use super::arrangement::{Asked, view_of, view_of_chip, view_of_rest};
use super::caption::caption;
use crate::board::{Board, BoardState, Look};
use crate::timeline::Extent;
use crate::{question, results};

const RUNNERS_UP: u32 = 3;
const BOARDS_IN_A_TILE: u32 = 12;

/// Every method must be given the run that it was made for.
#[derive(Default)]
pub struct Tiles {
    /// The error is for the user.
    states: Vec<(TileId, Result<BoardState, String>)>,
}

fn error_of(run: &Run, view: ViewId) -> Option<String> {
    run.view_diagnostics(view).iter().find(|said| said.severity == Severity::Error).map(|said| said.message.clone())
}

impl Tiles {
    pub fn new(run: &Run, asked: Asked) -> Self {
        let state = |tile: &podium_model::Tile| {
            let rest = run.view(view_of_rest(tile.id)).and_then(|view| Some(view.watches.first()?.output));
            let state = BoardState::new(run, view_of(tile.id), rest).ok_or_else(|| {
                match (error_of(run, view_of(tile.id)), &tile.output) {
                    (Some(error), _) => format!("Its question does not fit the data: {error}."),
                    (None, Some(name)) => format!("The program has no output called {name}."),
                    (None, None) => "The program has no result that a tile can show.".into(),
                }
            });
            (tile.id, state)
        };
        Tiles { states: asked.dashboard.tiles.iter().map(state).collect() }
    }

    pub fn get(&self, tile: TileId) -> Option<&BoardState> {
        self.states.iter().find(|(id, _)| *id == tile)?.1.as_ref().ok()
    }

    pub fn get_mut(&mut self, tile: TileId) -> Option<&mut BoardState> {
        self.states.iter_mut().find(|(id, _)| *id == tile)?.1.as_mut().ok()
    }

    /// A total has no order that could change, so this gives the first board that has, unless the tile's own does.
    pub fn ranked(&self, tile: TileId) -> Option<&Board> {
        let states = self.get(tile).into_iter().chain(self.states.iter().filter_map(|(_, state)| state.as_ref().ok()));
        states.map(|state| &*state.board).find(|board| !board.layout.who.is_empty())
    }

    pub fn problem(&self, tile: TileId) -> Option<String> {
        self.states.iter().find(|(id, _)| *id == tile)?.1.as_ref().err().cloned()
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut BoardState> {
        self.states.iter_mut().filter_map(|(_, state)| state.as_mut().ok())
    }

    pub fn bytes(&self) -> usize {
        self.states.iter().filter_map(|(_, state)| state.as_ref().ok()).map(BoardState::bytes).sum()
    }

    /// To be called for a new run, and when a tile's kind or the program's question has changed.
    pub fn describe(&mut self, asked: Asked, session: &Session) {
        let Some(run) = session.run() else { return };
        for tile in &asked.dashboard.tiles {
            let Some(state) = self.get_mut(tile.id) else { continue };
            let meant = asked.question_of(tile).and_then(|asked_here| {
                let meaning = question::interpret(asked_here, session, asked.zone);
                let applied = asked_here.filters.iter().zip(&meaning.refusals).filter(|(_, refusal)| refusal.is_none());
                // A new question must not head the rows of the program before it.
                (tile.question.is_some() || meaning.program == run.text())
                    .then(|| (asked_here, applied.map(|it| it.0).collect()))
            });
            state.caption = caption(&state.board, tile.kind, meant, session);
            let remarks = run.remarks.iter().filter(|(output, _)| *output == state.board.layout.output);
            state.caption.remarks = remarks.map(|(_, remark)| remark.clone()).collect();
        }
    }

    /// `None` for a tile that the dashboard does not have.
    pub fn look(
        &mut self,
        view: &TileView,
        asked: Asked,
        (run, store): (&mut Run, &Store),
        playing_at: Option<Millis>,
    ) -> Option<TileShown> {
        let (tile, zone) = (asked.dashboard.tile(view.id)?, asked.zone);
        let mut shown = TileShown { id: tile.id, ..TileShown::default() };
        let state = match &mut self.states.iter_mut().find(|(id, _)| *id == tile.id)?.1 {
            Ok(state) => state,
            Err(problem) => return Some(TileShown { problem: Some(problem.clone()), ..shown }),
        };
        let rows = if tile.kind == TileKind::Ranking { view.rows } else { 1 };
        let board_view = BoardView {
            rows,
            runners_up: RUNNERS_UP,
            boards: BOARDS_IN_A_TILE,
            has_trends: true,
            ..BoardView::default()
        };
        let boards = state.look((run, store), &board_view, Look { zone, playing_at, explains: false });
        match (tile.kind, asked.question_of(tile)) {
            (TileKind::Rows, Some(_)) => {
                shown.table = state.newest_events((run, store), view.rows as usize, zone);
                shown.problem = shown
                    .table
                    .is_none()
                    .then(|| "Its events cannot be listed, since the input is not read as it comes.".into());
            }
            (TileKind::Rows, None) => {
                shown.table = Some(results::page(
                    run,
                    state.board.layout.output,
                    0..view.rows as usize,
                    (zone, &state.board.dates),
                ));
            }
            _ => {}
        }
        Some(TileShown { boards: Some(boards), ..shown })
    }

    /// As [`BoardState::survey`].
    pub fn survey(&mut self, run: (&mut Run, &Store), extent: &Extent, budget: &TimeBudget) -> (bool, bool) {
        BoardState::survey(&mut Vec::from_iter(self.all()), run, extent, budget)
    }

    pub fn series(&self, asked: Asked, extent: &Extent) -> Vec<(TileId, Charts)> {
        let series = asked.dashboard.tiles.iter().filter(|tile| tile.kind == TileKind::Series);
        series.filter_map(|tile| Some((tile.id, self.get(tile.id)?.series(extent, asked.zone)))).collect()
    }

    /// The condition of each chip that does not fit the data, and why.
    pub fn idle_chips(asked: Asked, run: &Run) -> Vec<(String, String)> {
        let chips = asked.dashboard.chips.iter().enumerate();
        chips.filter_map(|(index, chip)| Some((chip.condition.clone(), error_of(run, view_of_chip(index))?))).collect()
    }
}
