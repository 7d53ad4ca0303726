//! From what has been asked for to a running program.

use super::Session;
use super::following::logged_windows;
use super::loading::may_name;
use crate::error::Error;
use crate::journal::Journal;
use crate::news::News;
use crate::replay::Track;
use crate::run::{Draft, Order};
use crate::settings::Mode;
use podium_data::MICROS_PER_SECOND;
use podium_data::diagnostic::find_named;
use podium_data::zones::{self, Zone};
use podium_formats::{Notice, Options, parse_time};
use podium_language::plan::{OPCODE_COLUMN, Plan, Program, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prepared {
    /// Call again.
    Working,
    /// There was nothing to do.
    Unchanged,
    /// The program that was asked for runs.
    Running,
    /// It cannot be planned until some input has had data.
    WaitingForData,
}

impl Session {
    /// By its IANA name, or by an offset in any spelling that the readers take for their `timezone`.
    pub fn zone_named(name: &str) -> Result<Zone, Error> {
        let options = Options { timezone: Some(name.into()), ..Options::default() };
        let midnight =
            parse_time("1970-01-01 00:00:00", &options).map_err(|error| Error::Reading(String::new(), error))?;
        let fixed = || zones::fixed(-midnight.expect("that is a time") / MICROS_PER_SECOND);
        Ok(zones::find(name).unwrap_or_else(fixed).into())
    }

    /// The program's zone: of its literals, its calendar, and its periods of a day or more. Results become what they
    /// would be had it always been this one.
    pub fn set_zone(&mut self, zone: Zone) {
        if std::mem::replace(&mut self.order.program.zone, zone) != zone {
            self.note_new_order();
        }
    }

    pub fn zone(&self) -> Zone {
        self.order.program.zone
    }

    /// Takes a step in loading the listed sources, and says whether they are all loaded, or have failed.
    pub fn read_sources(&mut self) -> bool {
        if std::mem::take(&mut self.needs.sources) {
            if let Ok((inputs, ..)) = self.order.with_views(Program::inputs) {
                self.inputs = inputs;
            }
            // Only its own loads give a `Loaded` session data.
            if self.settings.mode != Mode::Loaded {
                self.sources.start_loading(&self.inputs, &self.settings);
            }
        }
        if self.sources.is_loading() {
            self.retired.clear();
        }
        if self.sources.is_loading() && self.sources.step(&self.settings, self.room()) == Some(true) {
            self.note_new_data();
            // Its tracks are gone, and so is its memory by the time that the next run needs it.
            self.needs.last_good = self.run.take().map(|run| run.order).or(self.needs.last_good.take());
        }
        !self.sources.is_loading()
    }

    /// Takes a step toward running what has been asked for. An error is given once. A session that can seek then goes on
    /// with its last good program, and any other takes back the change that it could not make.
    pub fn prepare(&mut self) -> Result<Prepared, Error> {
        if !self.read_sources() {
            return Ok(Prepared::Working);
        }
        if self.making.is_some() {
            return self.make_tracks();
        }
        if !self.needs.plan {
            return Ok(Prepared::Unchanged);
        }
        self.doubt = None;
        let error = match self.draft(&self.order) {
            Ok(draft) => return self.consider(draft, None),
            Err(error) => error,
        };
        let error = match (error, self.order.program.inputs()) {
            (Error::Program(_), Ok(_)) if self.awaits_data() => None,
            (error, Err(_)) => Some(error),
            // The program may fail only because a column of dates had to stay text.
            (Error::Program(errors), _) => match self.sources.refuse_doubts(&|_, column| may_name(self.text(), column))
            {
                Err(doubt) if !errors.is_empty() => Some(self.note_doubt(doubt, Some(Error::Program(errors)))),
                _ => Some(Error::Program(errors)),
            },
            (doubt, _) => Some(self.note_doubt(doubt, None)),
        };
        self.fall_back(error.map_or(Ok(Prepared::WaitingForData), Err))
    }

    /// [`Session::prepare`] to the end, for a host that has nothing else to do meanwhile.
    pub fn settle(&mut self) -> Result<Prepared, Error> {
        loop {
            match self.prepare()? {
                Prepared::Working => {}
                prepared => return Ok(prepared),
            }
        }
    }

    /// Only the plan, over inputs of these shapes, for a host that runs it elsewhere or not at all.
    pub fn plan_for(&self, shapes: &[Shape]) -> Result<Plan, Error> {
        let plan = self.order.program.plan(shapes);
        plan.map_err(|errors| {
            self.sources
                .refuse_doubts(&|_, column| may_name(self.text(), column))
                .err()
                .unwrap_or(Error::Program(errors))
        })
    }

    /// The first of the listed sources that could not be read.
    pub fn check_sources(&self) -> Result<(), Error> {
        self.sources.check()
    }

    /// Gives the error to report. An editor shows the program's own, since the source's state has the doubt.
    fn note_doubt(&mut self, doubt: Error, of_program: Option<Error>) -> Error {
        if let Error::Reading(input, error) = &doubt {
            self.doubt = Some((input.clone(), error.clone()));
        }
        of_program.filter(|_| self.settings.mode == Mode::Seekable).unwrap_or(doubt)
    }

    fn draft(&self, order: &Order) -> Result<Draft, Error> {
        match self.settings.mode {
            Mode::Streamed => self.sources.check()?,
            _ if self.sources.is_stale() && order.is_same(&self.order) => return Err(Error::Program(Vec::new())),
            _ => {}
        }
        let draft = Draft::new(order, &self.shapes(), self.settings.mode == Mode::Seekable).map_err(Error::Program)?;
        self.sources.refuse_doubts(&|input, field| draft.reads(input, field))?;
        Ok(draft)
    }

    /// A feed's columns are not known until its first event, nor those of an undeclared input until its first push.
    fn awaits_data(&self) -> bool {
        let shapes = self.shapes();
        let lacks_shape = |name: &str| find_named(name, &shapes, |shape| &shape.name).is_empty();
        match self.settings.mode {
            Mode::Loaded => self.inputs.iter().any(|input| input.fields.is_none() && lacks_shape(&input.name)),
            _ => self.loaded().any(|(track, _)| lacks_shape(&track.input)),
        }
    }

    /// After `outcome` has stopped the program that was asked for.
    pub(super) fn fall_back(&mut self, outcome: Result<Prepared, Error>) -> Result<Prepared, Error> {
        let last_good = self.run.as_ref().map(|run| run.order.clone()).or(self.needs.last_good.take());
        match last_good {
            Some(order) if self.settings.mode != Mode::Seekable => self.order = order,
            Some(order) => {
                // The views and the zone are the host's to choose, whichever program runs.
                let order = Order { program: Program { zone: self.zone(), ..order.program }, ..self.order.clone() };
                let is_out_of_date = self.run.as_ref().is_none_or(|run| !run.order.is_same(&order));
                if is_out_of_date || self.needs.restart || !self.needs.retyped.is_empty() {
                    match self.draft(&order).ok().filter(|_| !order.is_same(&self.order)) {
                        Some(draft) => return self.consider(draft, Some(outcome)),
                        None => self.run = None,
                    }
                }
            }
            None => {}
        }
        self.needs.finish();
        outcome
    }

    /// Starts a draft, unless the present run is as good. `outcome` is what to report, if it is only a fall-back.
    fn consider(&mut self, draft: Draft, outcome: Option<Result<Prepared, Error>>) -> Result<Prepared, Error> {
        if self.run.as_ref().is_some_and(|run| run.order.is_same(&draft.order)) && !self.needs.restart {
            let is_read = |(input, column): &&(String, String)| {
                draft.reads(input, column) || column.eq_ignore_ascii_case(OPCODE_COLUMN)
            };
            let read = self.needs.retyped.iter().find(is_read).cloned();
            if read.is_none() || !self.can_replay(&draft.plan, &draft.reach, &draft.watches) {
                let ignored = read.map(|(input, column)| {
                    let text =
                        format!("`{column}` came too late to be added, so it is ignored; a SCHEMA can declare it");
                    News::Notice { input, notice: Notice::new(text, None) }
                });
                self.tell(Vec::from_iter(ignored));
                self.needs.finish();
                self.narrow_feeds();
                return outcome.unwrap_or(Ok(Prepared::Running));
            }
        }
        if self.plays_from_journal()
            && self.run.is_some()
            && !self.can_replay(&draft.plan, &draft.reach, &draft.watches)
        {
            let reason = "this would need events that are no longer kept; only those that the windows hold are";
            return self.fall_back(Err(Error::Refused(reason.into())));
        }
        self.begin(draft, outcome)
    }

    /// `made` are the tracks of the cursors that its windows read, where those are held.
    pub(super) fn start(&mut self, draft: Draft, made: Vec<Track>) -> Result<(), Error> {
        self.needs.finish();
        // Where nothing is handed over, the old run goes first, so that the two are never in memory together.
        let old = self.run.take_if(|_| self.settings.mode != Mode::Seekable);
        self.retire_run();
        match self.settings.mode {
            Mode::Streamed if old.is_some() => {}
            Mode::Streamed => self.open_streams(&draft)?,
            _ => self.sources.set_made_tracks(made),
        }
        self.runs_started += 1;
        self.run_starts = self.first_kept_events();
        self.run = Some(draft.start(self.runs_started, &self.sources.store));
        if self.settings.mode == Mode::Seekable {
            return Ok(());
        }
        self.is_recording = self.may_need_the_past();
        if !self.plays_from_journal() {
            self.journal = Journal::default();
        }
        // Catching up gives the journal the new types.
        let old_windows = old.as_ref().and_then(|old| logged_windows(old, &mut self.journal));
        let outcome = self.catch_up(old.as_ref());
        self.hand_over(old, old_windows);
        self.narrow_feeds();
        outcome
    }
}
