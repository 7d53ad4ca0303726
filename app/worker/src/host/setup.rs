//! Getting the data and the program into place, and catching up with what that has changed.

use podium_boards::{Board, Extent, PlainDates, Tiles, question, results};
use podium_data::diagnostic::{Diagnostic, Span};
use podium_protocol::{Millis, Offer, ProgramStatus, Question, Reply, Transport};
use podium_runtime::{Error, Prepared, TimeBudget};

use super::Host;
use crate::editor;

impl Host {
    /// Says whether everything that has come is loaded and planned.
    pub(super) fn set_up(&mut self, budget: &TimeBudget) -> bool {
        if self.is_following_the_run() {
            self.followed.place = self.playback.position(self.session.run());
        }
        let was_unprepared = !self.session.is_prepared();
        self.untold.statuses |= was_unprepared;
        let is_loaded = !self.is_glimpsing() && budget.repeat(|| self.session.read_sources());
        if !self.is_following_the_run() {
            self.tiles = Tiles::default();
        }
        if !is_loaded {
            return false;
        }
        if was_unprepared {
            self.untold.last_told = 0.0;
        }
        if std::mem::replace(&mut self.followed.is_stale, self.session.is_stale()) != self.followed.is_stale {
            self.follow_staleness(budget.started);
        }
        let has_read_all = budget.repeat(|| {
            let has_read = self.session.read_feeds();
            self.untold.statuses |= has_read;
            !has_read
        });
        self.pair();
        if self.session.data_version() != self.followed.data_version || self.followed.has_adopted || was_unprepared {
            self.follow_dates();
            self.arrange();
        }

        let mut outcome = Ok(Prepared::Working);
        let is_prepared = budget.repeat(|| {
            outcome = self.session.prepare();
            !matches!(outcome, Ok(Prepared::Working))
        });
        if !is_prepared {
            if self.session.run().is_none() {
                self.tiles = Tiles::default();
            }
            return false;
        }
        self.follow_session(budget.started);
        if std::mem::take(&mut self.untold.captions) {
            self.tiles.describe(self.chosen.asked(), &self.session);
        }
        if !matches!(outcome, Ok(Prepared::Unchanged)) {
            self.report_program(outcome);
        }
        if std::mem::take(&mut self.followed.has_adopted) {
            self.playback.obey(Transport::End, self.session.run(), self.session.store(), &self.extent, budget.started);
            self.reply(Reply::SuggestedSpeed(self.extent.suitable_speed()));
        }
        if std::mem::take(&mut self.untold.interpretation) && !self.refit() {
            self.interpret_question();
        }
        has_read_all
    }

    /// While no source can be read, the store holds the data from before, of which the page must show nothing.
    fn follow_staleness(&mut self, now: Millis) {
        let is_stale = self.followed.is_stale;
        if is_stale && !self.session.has_feed() {
            self.playback.obey(Transport::Pause, self.session.run(), self.session.store(), &self.extent, now);
        }
        self.reply(Reply::Offer(if is_stale { Offer::default() } else { self.offer.clone() }));
        self.tell_of_the_clock_now();
    }

    fn follow_dates(&mut self) {
        let dates = PlainDates::of(&self.session);
        if dates != self.dates {
            self.dates = dates;
            self.apply_zone();
        }
    }

    /// Its program depends on the data's columns and on the zone, and a stored one on the release that wrote it.
    fn interpret_question(&mut self) {
        let has_data = |question: &&Question| self.offer.inputs.iter().any(|input| input.name == question.input);
        if let Some(question) = self.chosen.question.as_ref().filter(has_data).filter(|_| !self.session.is_stale()) {
            self.reply(Reply::Interpreted(question::interpret(question, &self.session, &self.chosen.zone)));
        }
    }

    fn is_following_the_run(&self) -> bool {
        self.session.run().map(|run| run.id) == self.followed.run
    }

    fn follow_session(&mut self, now: Millis) {
        let has_new_data = std::mem::replace(&mut self.followed.data_version, self.session.data_version())
            != self.session.data_version();
        if has_new_data {
            self.offer = question::offers(&self.session);
            self.chosen.questions().for_each(|asked| question::keep_offering(&mut self.offer, asked, &self.session));
            self.reply(Reply::Offer(self.offer.clone()));
            self.untold.interpretation = true;
        }
        let before = std::mem::replace(&mut self.extent, Extent::of(&mut self.session, &self.dates, now));
        self.untold.timeline |= self.extent != before;
        let (run, store) = (self.session.run(), self.session.store());
        if self.is_following_the_run() && !(has_new_data && run.is_none()) {
            run.into_iter().for_each(|run| self.tiles.all().for_each(|board| board.follow(run)));
            return;
        }
        let place = self.followed.place;
        // Without times, the old place would lie before the rows of the cursors that windows read.
        let is_before_cursors = store.tracks.len() > self.session.loaded().count() && place.clock.is_none();
        // Whoever was looking at the answer for all of the data still is, whatever the data has become.
        let was_at_end = place == before.last_event && place.events > 0 && !self.session.has_feed();
        let place = if is_before_cursors || was_at_end { self.extent.last_event } else { place };
        self.playback.carry_over(place, store, &self.extent);
        self.tiles = run.map(|run| Tiles::new(run, self.chosen.asked())).unwrap_or_default();
        (self.followed.run, self.untold.captions) = (run.map(|run| run.id), true);
        self.tell_of_the_clock_now();
    }

    fn report_program(&mut self, outcome: Result<Prepared, Error>) {
        let running = matches!(outcome, Ok(Prepared::Running));
        if running {
            self.note_author();
        }
        let plan = self.session.run().map(|run| &*run.plan);
        let said = match outcome {
            Ok(_) => plan.filter(|_| running).map(|plan| plan.notices.clone()).unwrap_or_default(),
            Err(Error::Program(errors)) => errors,
            Err(other) => vec![Diagnostic::error(Span::default(), other.reason())],
        };
        let diagnostics: Vec<_> = said.iter().map(|said| editor::diagnostic(self.session.text(), said)).collect();
        let shown = plan.iter().flat_map(|plan| &plan.outputs).filter(|output| results::is_shown(output));
        self.reply(Reply::Program(ProgramStatus {
            running,
            misfit: self.misfit(&diagnostics),
            imports: self.session.program().imports(),
            diagnostics,
            kinds: shown
                .clone()
                .zip(std::iter::repeat(plan).flatten())
                .map(|(it, plan)| (it.name.clone(), results::suitable_kind(plan, it)))
                .collect(),
            outputs: shown.map(|output| output.name.clone()).collect(),
            cursors: plan.map(podium_boards::CursorPanel::names).unwrap_or_default(),
            board: plan.and_then(|plan| {
                Some(plan.outputs[Board::output(plan, self.chosen.board_name.as_deref())?].name.clone())
            }),
            completions: editor::completions(&self.session.shapes(), plan),
        }));
        self.untold.statuses = true;
    }
}
