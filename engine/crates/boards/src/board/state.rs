//! What has been seen of one board in one run: its last standings, its samples and its selected row.

use std::sync::Arc;

use podium_data::Value;
use podium_data::zones::TimeZone;
use podium_model::{BoardView, Boards, Caption, Charts, Chip, Format, Millis, RowDetail, Steps, TablePage};
use podium_runtime::{Batches, Run, Store, TimeBudget, ViewId};

use super::commentary::Commentary;
use super::leaderboard::Board;
use super::newest::Newest;
use super::samples::Samples;
use super::selection::Selection;
use super::standings::{BOARDS_LISTED, Standings};
use super::steps::{Approach, StepTeller};
use crate::show;
use crate::timeline::Extent;

#[derive(Clone, Copy)]
pub struct Look<'a> {
    pub zone: &'a TimeZone,
    /// The time of day, if the replay is playing.
    pub playing_at: Option<Millis>,
    /// Whether each change of rank gets its sentence, which takes reading its events.
    pub explains: bool,
}

/// Every method must be given the run that it was made for.
pub struct BoardState {
    pub board: Arc<Board>,
    pub caption: Caption,
    /// The output that has each board's partition, and then its measure for all the others.
    rest: Option<usize>,
    newest: Newest,
    /// Of the run, when it was last surveyed.
    revision: u64,
    commentary: Commentary,
    samples: Samples,
    is_sampled: bool,
    selection: Option<Selection>,
    teller: StepTeller,
    batches: Batches,
}

impl BoardState {
    /// As [`Board::of`].
    pub fn new(run: &Run, view: ViewId, rest: Option<usize>) -> Option<Self> {
        let (board, revision) = (Board::of(run, view)?, run.revision);
        let (caption, newest, commentary, samples, batches) = Default::default();
        Some(BoardState {
            board,
            caption,
            rest,
            newest,
            revision,
            commentary,
            samples,
            is_sampled: false,
            selection: None,
            teller: StepTeller::default(),
            batches,
        })
    }

    pub fn bytes(&self) -> usize {
        self.selection.as_ref().map_or(0, Selection::bytes) + self.teller.bytes()
    }

    /// To be called after the session has read its feeds, which may have revised or forgotten rows.
    pub fn follow(&mut self, run: &Run) {
        if std::mem::replace(&mut self.revision, run.revision) != run.revision {
            self.newest = Newest::default();
            self.forget_step();
            self.samples.drop_after(run.replay.scout.position());
            self.selection.iter_mut().for_each(|selection| selection.start_over(&self.board, &run.replay));
        }
    }

    /// After a jump, nothing that has changed since the last look is news.
    pub fn forget_last_look(&mut self) {
        self.commentary = Commentary::default();
    }

    /// Looks at the boards, and notes what has changed since the last look.
    pub fn look(&mut self, (run, store): (&mut Run, &Store), view: &BoardView, look: Look) -> Boards {
        let (position, flow, zone) = (run.replay.player.position(), &mut run.replay.player.flow, look.zone);
        let rows = view.first_row as usize..view.first_row.saturating_add(view.rows) as usize;
        let (wanted, titles) = self.board.layout.wanted(&|output, rows| flow.page(output, rows), view, zone);
        let boards = self.board.layout.standings(flow, wanted.clone(), rows, view.runners_up as usize);
        // Rows that scroll into view have not moved.
        if view.first_row > 0 {
            self.forget_last_look();
        }
        let explained = look.explains.then_some((store, zone));
        self.commentary.observe(&self.board, explained, (position, boards.clone()), look.playing_at);
        let mut shown = self.board.show(flow, (wanted, &boards), &self.commentary, zone);
        let rests = self.rest.map(|output| flow.page(output, 0..BOARDS_LISTED)).unwrap_or_default();
        for (board, standings) in shown.boards.iter_mut().zip(&boards) {
            board.rest = rest_of(standings, &rests).map(|value| show::measure(value, zone));
            if view.has_trends && self.board.layout.partition.is_empty() {
                self.samples.add_trends(&self.board, (position, look.playing_at.is_some()), board);
            }
        }
        Boards { titles, caption: self.caption.clone(), ..shown }
    }

    pub fn newest_events(&mut self, (run, store): (&Run, &Store), count: usize, zone: &TimeZone) -> Option<TablePage> {
        self.newest.page(&self.board, (store, run.replay.player.position()), count, zone)
    }

    /// For a row that was seen in the last look.
    pub fn chip(&self, key: &str, zone: &TimeZone) -> Option<Chip> {
        self.board.chip(self.commentary.standing(key)?, zone)
    }

    /// The background pass of all the boards of a run, for as long as the budget lasts. Says whether it is complete,
    /// and whether the charts have changed.
    pub fn survey(
        boards: &mut [&mut BoardState],
        (run, store): (&mut Run, &Store),
        extent: &Extent,
        budget: &TimeBudget,
    ) -> (bool, bool) {
        let Some(first) = boards.first_mut() else { return (true, false) };
        let (mut batches, mut has_changed) = (std::mem::take(&mut first.batches), false);
        let is_complete = batches.repeat(budget, |most| {
            // They all have their samples at the same places.
            let places = Vec::from_iter(boards.iter_mut().map(|it| it.samples.next(extent, store, store.has_feed())));
            let Some(next) = places[0] else {
                return run.replay.make_whole(store, most) && boards.iter_mut().all(|it| it.recall(store, most));
            };
            if run.replay.survey(store, next, most) {
                boards.iter_mut().for_each(|it| it.samples.take(&it.board.layout, &mut run.replay.scout));
                has_changed = true;
            }
            false
        });
        boards[0].batches = batches;
        for board in boards {
            has_changed |= std::mem::replace(&mut board.is_sampled, is_complete) != is_complete;
        }
        (is_complete, has_changed)
    }

    fn recall(&mut self, store: &Store, most: usize) -> bool {
        self.selection.as_mut().is_none_or(|selection| selection.recall(&self.board, store, &self.samples, most))
    }

    /// The totals are those of the board with this title, or else of the first.
    pub fn charts(&self, title: Option<&str>, extent: &Extent, zone: &TimeZone) -> Charts {
        self.samples.charts(&self.board.layout, title, extent, zone, self.is_sampled)
    }

    /// As [`BoardState::charts`], without the window's first filling and last draining, which would read as a launch and
    /// a collapse.
    pub fn series(&self, extent: &Extent, zone: &TimeZone) -> Charts {
        let mut charts = self.charts(None, extent, zone);
        let [start, last] = [extent.start, extent.last_event].map(|position| extent.point(position));
        let full_at = start + self.board.sliding_length().map_or(0.0, show::to_millis);
        let end = if extent.is_open { charts.at.len() } else { charts.at.partition_point(|at| *at <= last) };
        let first =
            if full_at < start.midpoint(last) { charts.at.partition_point(|at| *at < full_at).min(end) } else { 0 };
        charts
            .leaders
            .iter_mut()
            .for_each(|line| (line.values, line.ranks) = (line.values[first..end].into(), Vec::new()));
        let (mut at, labels) = (charts.at[first..end].to_vec(), charts.labels[first..end].into());
        // While the line is being drawn, its axis must not pass off a part of the replay as the whole.
        at.extend((!charts.complete && at.last() < Some(&last)).then_some(last));
        Charts { at, labels, top_total: Vec::new(), all_total: Vec::new(), ..charts }
    }

    /// Follows a person's choice of row, which must have been seen in the last look.
    pub fn select(&mut self, run: &Run, key: Option<&str>) {
        if self.selection.as_ref().map(|selection| selection.row.key.as_str()) != key {
            let row = key.and_then(|key| self.commentary.standing(key));
            self.selection = row.map(|row| Selection::new(&self.board, row.clone(), &run.replay));
        }
    }

    /// The values of the selected row's key columns.
    pub fn selected_key(&self) -> Option<&[Value]> {
        self.selection.as_ref().map(|selection| &selection.key[..])
    }

    /// Says whether the selected row, if there is one, is up to date. While playing there is always a newer position,
    /// so a fresh investigation starts only where `may_start` says so.
    pub fn investigate(&mut self, (run, store): (&mut Run, &Store), budget: &TimeBudget, may_start: bool) -> bool {
        let selection = self.selection.as_mut().filter(|selection| may_start || selection.is_investigating());
        selection.is_none_or(|it| budget.repeat(|| it.investigate(&self.board, store, &mut run.replay.player)))
    }

    /// Whether the selected row's detail is still of another position than the player's.
    pub fn is_detail_behind(&self, run: &Run) -> bool {
        self.selection.as_ref().is_some_and(|selection| !selection.is_known_at(run.replay.player.position()))
    }

    /// Works out the latest step for as long as the budget lasts, and says whether nothing is left to do.
    pub fn retrace_step(&mut self, (run, store): (&Run, &Store), approach: Approach, budget: &TimeBudget) -> bool {
        self.teller.retrace(&self.board, (&run.replay, store), approach, budget)
    }

    /// To be called after [`BoardState::retrace_step`]. `format` is the tile's own, if it has one.
    pub fn steps(
        &mut self,
        (run, store): (&Run, &Store),
        extent: &Extent,
        zone: &TimeZone,
        format: Option<Format>,
    ) -> Steps {
        // A change of a change would be read as a change.
        let format = format.or(Some(self.caption.format)).filter(|_| !self.caption.is_change);
        self.teller.tell(&self.board, (&run.replay.player, store), (extent, zone, format))
    }

    /// Frees the state that retracing takes.
    pub fn forget_step(&mut self) {
        self.teller = StepTeller::default();
    }

    pub fn detail(&self, store: &Store, extent: &Extent, zone: &TimeZone) -> Option<RowDetail> {
        self.selection.as_ref()?.detail(&self.board, store, &self.samples, extent, zone)
    }
}

/// `None` if there are no others.
fn rest_of<'a>(board: &Standings, rests: &'a [Vec<Value>]) -> Option<&'a Value> {
    let value = rests.iter().find(|row| row.starts_with(&board.partition))?.last()?;
    let is_nothing = *value == Value::Null || show::to_float(value) == Some(0.0) && board.all.rows <= board.kept.rows;
    (!is_nothing).then_some(value)
}
