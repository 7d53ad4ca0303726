//! What the page is shown: a snapshot when it asks, and news when there is some.

use podium_boards::{Look, changes, comparison, diagram, question, results};
use podium_data::limits::WASM_MEMORY_BYTES;
use podium_protocol::{Boards, Charts, Millis, Reply, RowDetail, Snapshot, Staleness, Timeline, View};
use podium_runtime::TimeBudget;

use super::Host;
use crate::statuses::status;

/// News that changes all the time, such as a feed's counts, is sent no more often than this.
const NEWS_MS: Millis = 200.0;

impl Host {
    /// Says whether the selected row and the latest step, if they are asked for, are up to date.
    pub(super) fn answer_frame(&mut self, budget: &TimeBudget) -> bool {
        let has_data = !self.session.is_stale();
        let is_still = !self.playback.is_busy() && self.session.is_prepared() && has_data;
        let Some(view) = self.frame.take() else {
            return !is_still || self.investigate(budget, false) & self.retrace_step(budget);
        };
        self.board_view = view.board.clone().or(self.board_view.take());
        let (mut snapshot, mut is_done) = (Snapshot::default(), true);
        if has_data {
            snapshot.playhead = self.playback.playhead(
                (self.session.run(), self.session.store()),
                self.board(),
                &self.extent,
                &self.chosen.zone,
            );
            let first_date =
                |length| self.extent.first_date(self.session.store(), length, snapshot.playhead.at, &self.chosen.zone);
            snapshot.playhead.first_date_in_range = self.chosen.dashboard.range.and_then(first_date);
        }
        snapshot.playhead.busy |= !self.session.is_prepared() || !self.waiting.is_empty();
        if is_still {
            snapshot.provenance = Some(self.provenance());
            snapshot.boards = view.board.as_ref().and_then(|_| self.look_at_boards());
            self.fill_tiles(&view, &mut snapshot);
            is_done = self.explain_selection(&view, &mut snapshot, budget);
            is_done &= self.retrace_step(budget);
            snapshot.steps = self.steps();
            self.fill(&view, &mut snapshot);
            self.follow_server(&view, &mut snapshot);
            self.chart_the_chosen_board(&view, &snapshot);
        } else if self.session.is_prepared() && !has_data {
            // That there are no results is news too.
            snapshot.provenance = Some(self.provenance());
        }
        if self.session.is_prepared() {
            self.fill_cursors(&view, &mut snapshot);
        }
        if let Some(remote) = &self.server.remote {
            snapshot.remote = Some(remote.status(&self.chosen.zone));
        }
        if view.compare.is_some() && self.session.is_prepared() && self.flaw().is_none() {
            snapshot.hunt = self.session.run().and_then(|run| self.playback.hunt(run, &self.extent, &self.chosen.zone));
        }
        // The snapshot's provenance vouches for the timeline and the charts too, so those of a new run go first.
        self.send_news(budget.started, false);
        self.reply(Reply::Snapshot(Box::new(snapshot)));
        is_done
    }

    /// Says whether there is nothing left to find out.
    fn explain_selection(&mut self, view: &View, snapshot: &mut Snapshot, budget: &TimeBudget) -> bool {
        // The tab's data cannot explain a server's row.
        let key = view.selected.as_deref().filter(|_| !self.heard.is_from_server());
        if let Some((board, run)) = self.tiles.get_mut(self.chosen.tile()).zip(self.session.run()) {
            board.select(run, key);
        }
        let is_done = self.investigate(budget, true);
        let state = self.state().zip(self.session.run());
        snapshot.has_lost_selection = key.is_some() && state.is_none_or(|(board, _)| board.selected_key().is_none());
        snapshot.selected = self.row_detail();
        let is_behind = !self.playback.is_playing() && state.is_some_and(|(board, run)| board.is_detail_behind(run));
        if let Some(provenance) = snapshot.provenance.as_mut().filter(|_| is_behind) {
            provenance.flaw.get_or_insert(Staleness::Moving);
        }
        is_done
    }

    fn chart_the_chosen_board(&mut self, view: &View, snapshot: &Snapshot) {
        let Some(boards) = &snapshot.boards else { return };
        let chosen = view.board.as_ref().and_then(|view| view.only.clone()).filter(|_| boards.partition.is_some());
        let title = chosen.map(|title| boards.boards.first().map_or(title, |board| board.title.clone()));
        if std::mem::replace(&mut self.charted, title) != self.charted {
            (self.untold.charts, self.untold.last_told) = (true, 0.0);
        }
    }

    /// Everything in a snapshot that is read from the flow, besides the boards.
    fn fill(&self, view: &View, snapshot: &mut Snapshot) {
        snapshot.plan = view.plan.then(|| self.session.run().map(diagram).unwrap_or_default());
        snapshot.holdings = if view.holdings { self.holdings() } else { Vec::new() };
        let Some(run) = self.session.run() else { return };
        snapshot.table =
            view.table.as_ref().and_then(|table| results::table(run, table, (&self.chosen.zone, &self.dates)));
        let (plan, flow, is_paused) = (&run.plan, run.flow(), !self.playback.is_playing());
        snapshot.comparison = view.compare.as_ref().map(|view| comparison(plan, flow, view, &self.chosen.zone));
        snapshot.changes =
            (view.changes && run.counts_changes()).then(|| changes(plan, flow, is_paused, &self.chosen.zone));
        (snapshot.warnings, snapshot.stopped) = results::troubles(&self.session);
        snapshot.shortfall = results::shortfall(&self.session, &self.extent, &self.chosen.zone);
        if self.is_out_of_memory {
            let limit = WASM_MEMORY_BYTES >> 20;
            snapshot.stopped = Some(format!(
                "The data and the program's state have reached the page's memory limit of {limit} MiB. Keep fewer rows, or use the command line."
            ));
        }
    }

    pub(super) fn look_at_boards(&mut self) -> Option<Boards> {
        let (view, playing_at) = (self.board_view.as_ref()?, self.playback.is_playing().then(|| (self.clock)()));
        let ((Some(run), store), Some(board)) = (self.session.run_and_store(), self.tiles.get_mut(self.chosen.tile()))
        else {
            return Some(Boards::default());
        };
        Some(board.look((run, store), view, Look { zone: &self.chosen.zone, playing_at, explains: true }))
    }

    fn investigate(&mut self, budget: &TimeBudget, may_start: bool) -> bool {
        let ((Some(run), store), Some(board)) = (self.session.run_and_store(), self.tiles.get_mut(self.chosen.tile()))
        else {
            return true;
        };
        board.investigate((run, store), budget, may_start)
    }

    fn row_detail(&self) -> Option<RowDetail> {
        let detail = self.state()?.detail(self.session.store(), &self.extent, &self.chosen.zone)?;
        Some(RowDetail {
            drill_columns: question::drill_columns(
                self.board()?,
                self.chosen.asked().question_of(self.chosen.focused()),
                &self.offer,
            ),
            ..detail
        })
    }

    /// `is_last` says that no more work is coming, so nothing may be held back.
    pub(super) fn send_news(&mut self, now: Millis, is_last: bool) {
        if !is_last && (0.0..NEWS_MS).contains(&(now - self.untold.last_told)) {
            return;
        }
        self.untold.last_told = now;
        let late = self.session.run().map(|run| run.late(self.session.store())).unwrap_or_default();
        if std::mem::take(&mut self.untold.statuses) || late != self.untold.late {
            let statuses = self.sources.iter().map(|source| status(&self.session, source.id, &late, &self.chosen.zone));
            self.reply(Reply::Sources(statuses.collect()));
            self.untold.late = late;
        }
        let has_data = !self.session.is_stale();
        if std::mem::take(&mut self.untold.timeline) {
            let (shown, is_timed) = (self.session.run().zip(self.board()), self.extent.first_time.is_some());
            let is_alone = self.chosen.dashboard.tiles.len() == 1 && self.chosen.focused().question.is_none();
            let resizable = is_alone
                && self.chosen.dashboard.range.is_none()
                && shown.is_some_and(|(run, board)| question::window_span(run, board, is_timed).is_some());
            let timeline = has_data.then(|| self.extent.timeline(self.session.store(), &self.chosen.zone, resizable));
            self.reply(Reply::Timeline(timeline.unwrap_or_else(Timeline::default)));
        }
        if std::mem::take(&mut self.untold.charts) {
            let charts = self
                .state()
                .filter(|_| has_data)
                .map(|board| board.charts(self.charted.as_deref(), &self.extent, &self.chosen.zone));
            self.reply(Reply::Charts(charts.unwrap_or(Charts { complete: true, ..Charts::default() })));
            let series = has_data.then(|| self.tiles.series(self.chosen.asked(), &self.extent));
            self.reply(Reply::TileCharts(series.unwrap_or_default()));
        }
    }
}
