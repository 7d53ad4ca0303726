//! What each request does.

use std::sync::Arc;

use podium_boards::{Playback, question, results};
use podium_data::zones::TimeZone;
use podium_formats::{Bytes, RowFormat};
use podium_protocol::{Export, Millis, Question, Reply, Request, TileKind, Transport, Written};
use podium_runtime::Run;
use podium_runtime::Session;

use super::{Host, OUTPUTS};
use crate::pattern;

impl Host {
    /// `bytes` goes with [`Request::SetSources`], one for each source.
    pub fn handle(&mut self, request: Request, bytes: Vec<Option<Arc<dyn Bytes>>>) {
        self.heard.note(&request);
        self.carry_out(request, bytes);
    }

    /// Alone, it repeats a request. The page has counted that once, so it must not be noted again.
    pub fn carry_out(&mut self, request: Request, bytes: Vec<Option<Arc<dyn Bytes>>>) {
        match request {
            Request::SetProgram { revision, text, question } => {
                self.revision = revision;
                self.set_program(&text, question);
            }
            Request::SetImports(files) => self.session.set_files(files),
            Request::SetSources(listed) => {
                if !self.sources.is_empty() && self.sources.iter().all(|old| listed.iter().all(|new| new.id != old.id))
                {
                    self.call_off_moves();
                }
                self.set_sources(listed, bytes);
            }
            Request::Feed { source, messages } => self.session.receive(source, messages),
            Request::FeedPreface { source, messages } => self.session.receive_preface(source, messages),
            Request::PreviewPattern { source, pattern } => {
                self.reply(Reply::PatternPreview(pattern::preview(&self.session, source, pattern, &self.chosen.zone)));
            }
            Request::SetBoard(name) => self.set_board(name),
            Request::SetDashboard(dashboard) => self.set_dashboard(dashboard),
            Request::Pick { tile, key, excludes } => self.pick(tile, &key, excludes),
            Request::SetZone(name) => {
                self.chosen.zone = TimeZone::clone(&Session::zone_named(&name).unwrap_or_default());
                self.apply_zone();
                self.arrange();
                (self.untold.interpretation, self.untold.statuses) = (true, true);
                self.tell_of_the_clock_now();
            }
            Request::Frame(view) => {
                self.look_at(view.tile);
                (self.wants_counts, self.wants_steps) = (view.changes, view.steps);
                if view.changes && self.session.run().is_some_and(|run| !run.counts_changes()) {
                    self.count_as_wanted();
                }
                self.watch_cursors(&view);
                self.frame = Some(view);
            }
            Request::Ask(question) => {
                self.reply(Reply::Written(question::answer(question, &self.session, &self.chosen.zone)))
            }
            Request::AskAfresh => self.ask_afresh(),
            Request::DrillDown { key, column } => {
                match (self.drill_down(&key, column), self.chosen.focused().question.is_some()) {
                    (Some(Written { question: Some(question), .. }), true) => {
                        self.reply(Reply::Drilled(self.chosen.tile(), question));
                    }
                    (written, _) => self.reply_written(written, "That row cannot be traced back to its events."),
                }
            }
            Request::ResizeWindow(length) => {
                let (shown, is_timed) = (self.current_run().zip(self.board()), self.extent.first_time.is_some());
                let written = shown.and_then(|(run, board)| {
                    question::resize(run, board, self.chosen.question.clone(), length, is_timed)
                });
                self.reply_written(written, "The window cannot be resized here. Mend or edit the program instead.");
            }
            Request::Transport(_) | Request::Export(_) | Request::Extract { .. } => self.waiting.push_back(request),
            Request::Cursor(command) => self.cursors.command(command),
            Request::SetConnection(connection) => self.server.remote = connection.map(podium_boards::Remote::new),
            Request::RemoteAnswers { id, answers } => {
                if let Some(remote) = &mut self.server.remote {
                    remote.receive(id, answers, (self.clock)());
                }
            }
        }
    }

    pub(super) fn set_program(&mut self, text: &str, question: Option<Question>) {
        // Counting stops only here, where the run starts over anyway.
        if text != self.session.text() {
            self.count_as_wanted();
        }
        self.session.set_program(text);
        (self.chosen.question, self.untold.interpretation) = (question, true);
    }

    /// Events that have plain dates fall on the same days in every zone.
    pub(super) fn apply_zone(&mut self) {
        self.session.set_zone(self.dates.clock.unwrap_or_else(|| self.chosen.zone.clone().into()));
    }

    fn count_as_wanted(&mut self) {
        if std::mem::replace(&mut self.is_counting, self.wants_counts) != self.wants_counts {
            self.session.set_view(OUTPUTS, results::view(self.wants_counts));
        }
    }

    pub(super) fn set_board(&mut self, name: Option<String>) {
        self.chosen.board_name = name;
        self.arrange();
    }

    /// `None` while the editor's text has errors, and an earlier one runs.
    pub(super) fn current_run(&self) -> Option<&Run> {
        self.session.run().filter(|run| run.text() == self.session.text())
    }

    fn reply_written(&mut self, written: Option<Written>, refusal: &str) {
        self.reply(written.map_or_else(|| Reply::Refused(refusal.to_owned()), Reply::Written));
    }

    fn drill_down(&mut self, key: &str, column: String) -> Option<Written> {
        let tile = self.chosen.focused();
        let question = tile.question.clone().or(self.current_run().and(self.chosen.question.clone()));
        let state = self.tiles.get_mut(tile.id)?;
        state.select(self.session.run()?, Some(key));
        question::drill_down(&state.board, question, state.selected_key()?, column, (&self.session, &self.chosen.zone))
    }

    /// Those that were asked of data that has gone since would move the clock of what has taken its place.
    fn call_off_moves(&mut self) {
        self.waiting.retain(|request| match request {
            Request::Transport(command) => matches!(command, Transport::Pause | Transport::SetSpeed(_)),
            _ => true,
        });
    }

    /// Serves the requests that can be served now, and says whether that is all of them.
    pub(super) fn serve_waiting(&mut self, now: Millis) -> bool {
        let needs_arrival = |request: &Request| match request {
            Request::Transport(command) => Playback::is_relative(command),
            _ => true,
        };
        // Any other command calls off a search, and with it those queued behind the search.
        if let Some(last) =
            self.waiting.iter().rposition(|request| !needs_arrival(request)).filter(|_| self.playback.is_searching())
        {
            let later = self.waiting.split_off(last);
            self.waiting.retain(|request| !needs_arrival(request) || !matches!(request, Request::Transport(_)));
            self.waiting.extend(later);
        }
        let has_no_data = self.session.is_stale();
        while let Some(request) = self.waiting.pop_front_if(|request| {
            has_no_data || !needs_arrival(request) || self.playback.is_settled(self.session.run())
        }) {
            match request {
                Request::Transport(command) if has_no_data && !matches!(command, Transport::SetSpeed(_)) => {}
                Request::Transport(command) => {
                    self.server.note_command(now);
                    self.playback.obey(command, self.session.run(), self.session.store(), &self.extent, now)
                }
                Request::Export(what) if self.export_cursor(&what) => {}
                Request::Export(what) => self.export(what),
                Request::Extract { is_lean } => self.send_extracts(is_lean),
                _ => unreachable!("no other request waits"),
            }
        }
        self.waiting.is_empty()
    }

    fn export(&mut self, what: Export) {
        let file = self.file(what.clone());
        let file = file.unwrap_or_else(|| Reply::Refused("There is no such result to export.".into()));
        // A source's own rows are of no program, server or clock.
        match what {
            Export::Events(_) => self.reply(file),
            Export::Rejected(id) => self.reply(self.unread(id).map_or(file, |flaw| Reply::Refused(flaw.refusal()))),
            _ => _ = self.deliver(file),
        }
    }

    fn file(&self, what: Export) -> Option<Reply> {
        let rows = |output, format| {
            Some(results::export(self.session.run()?, output, format, (&self.chosen.zone, &self.dates)))
        };
        let result = |output: &str, format| rows(results::shown_output(&self.session.run()?.plan, output)?, format);
        let of = (!matches!(what, Export::Events(_) | Export::Rejected(_))).then(|| self.choices());
        let (text, name, media_type) = match what {
            Export::Csv { output } => (result(&output, RowFormat::Spreadsheet)?, output + ".csv", "text/csv"),
            Export::RawCsv { output } => (result(&output, RowFormat::RawCsv)?, output + ".csv", "text/csv"),
            Export::JsonLines { output } => {
                (result(&output, RowFormat::JsonLines)?, output + ".jsonl", "application/jsonl")
            }
            Export::Tile(tile) => {
                let state = self.tiles.get(tile)?;
                let name = podium_protocol::input_name(&state.caption.title.replace('.', " "), |_| false);
                let text = match self.chosen.dashboard.tile(tile)?.kind {
                    TileKind::Series => state.series_file(&self.extent, &self.chosen.zone),
                    _ => Some(rows(state.board.shown_output(), RowFormat::Spreadsheet)?),
                };
                let Some(text) = text else { return Some(Reply::Refused("The line is still being drawn.".into())) };
                (text, name + ".csv", "text/csv")
            }
            Export::Events(source) => {
                let (track, loaded) =
                    self.session.loaded().nth(self.session.track_of(source)?).filter(|it| it.1.is_feed())?;
                (results::export_events(track, loaded), "feed.jsonl".into(), "application/jsonl")
            }
            Export::Rejected(source) => {
                let loaded = self.session.track_of(source).and_then(|track| self.session.loaded().nth(track));
                let rejected = loaded.map_or(&[][..], |(_, loaded)| &loaded.report.rejected);
                (results::export_rejected(rejected), "rejected.csv".into(), "text/csv")
            }
        };
        Some(Reply::File { name, media_type: media_type.to_owned(), text, of })
    }
}
