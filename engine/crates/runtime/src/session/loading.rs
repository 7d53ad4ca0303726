//! Files and events that a program hands over one call at a time.
//!
//! Files that are loaded one after another are one replay, merged by time whatever the order of the calls. So they are
//! held until the first push or advance. From then on, everything is applied as it comes.

use super::Session;
use super::forward::record;
use crate::error::Error;
use crate::replay::{Merge, Track};
use crate::settings::Timeline;
use crate::sources::{Data, Load, LoadedInput, Recipe, Report, SourceSpec, Whereabouts};
use podium_data::diagnostic::{Diagnostic, Severity, find_named};
use podium_data::limits::{COLUMNS, JOURNAL_BYTES};
use podium_data::{Field, Micros, Table, Type};
use podium_formats::{Description, Notice, TimeColumn, find_column, find_declared};
use podium_language::plan::{OPCODE_COLUMN, Op, Plan, Shape};
use podium_operators::flow::InputTally;

/// Past this many files, merging each new one with all the others would cost more than it is likely to be worth.
const MOST_HELD_FILES: usize = 256;

#[derive(Default)]
pub struct Pushes {
    pub have_begun: bool,
    /// Of the undeclared inputs whose first data was pushed.
    pub shapes: Vec<Shape>,
    /// For the run with this id, the plan's number for each of the program's inputs.
    routes: (u64, Vec<Option<usize>>),
}

/// What a load has read.
pub struct Loaded {
    pub rows: usize,
    pub description: Description,
    pub report: Report,
}

impl Session {
    /// Reads a whole source and plays it, less any rows after `until`. If it is refused, nothing changes.
    pub fn load(&mut self, source: SourceSpec, until: Option<Micros>) -> Result<Loaded, Error> {
        let input = self.input_named(&source.input)?;
        let read =
            |session: &Session, loose: &[Type]| session.read_whole(input, source.clone(), until.is_some(), loose);
        let (mut track, mut loaded) = read(self, &[Type::Null])?;
        if loaded.report.rejected_count > 0
            && !self.pushes.have_begun
            && self.first_fields(input).is_some()
            && let Ok((_, unbound)) = read(self, &[Type::Null, Type::Int])
            && self.widen_earlier_files(&track.input, &unbound.description.fields)
        {
            (track, loaded) = read(self, &[Type::Null])?;
        }
        until.into_iter().for_each(|until| track.end_at(until));
        track.is_looked_up = loaded.recipe.is_looked_up;
        self.keep_order_of_loads(&mut track, &mut loaded);
        let has_nothing = loaded.description.is_empty || loaded.description.fields.is_empty();
        if !has_nothing && self.inputs[input].fields.is_none() {
            add_missing_columns(&mut track, &mut loaded.description, self.first_fields(input).unwrap_or_default());
        }
        let outcome = Loaded {
            rows: track.table().len(),
            description: loaded.description.clone(),
            report: loaded.report.clone(),
        };
        (loaded.report, loaded.recipe.sources[0].data) = (Report::default(), Data::File(None));
        if has_nothing {
            return Ok(outcome);
        }
        match self.take_in(input, track, loaded) {
            Err(Error::Program(said)) => Err(Error::Program(explained(said, &outcome.description))),
            other => other.map(|()| outcome),
        }
    }

    fn take_in(&mut self, input: usize, track: Track, loaded: LoadedInput) -> Result<(), Error> {
        if !self.pushes.have_begun && !self.comes_after_the_others(&track, &loaded.description) {
            // The plan is made for an input's first data, and would stop at a later file that it cannot read.
            if self.first_fields(input).is_some() {
                self.fit(input, track.table())?;
            }
            return self.merge_in(track, loaded);
        }
        let plan = self.run.as_ref().map(|run| &*run.plan);
        if self.inputs[input].is_cursor || plan.is_some_and(|plan| is_read_by_cursor(plan, &track.input)) {
            let name = &track.input;
            return Err(Error::Refused(format!(
                "a cursor reads `{name}`, so load it before the first push or advance"
            )));
        }
        // Nothing will type it again, so it cannot wait to see whether the program reads such a column.
        let may_be_read = |column: &str| match &self.run {
            Some(run) => run.reads(&track.input, column),
            None => may_name(self.text(), column),
        };
        if let Some((_, doubt)) = loaded.description.doubts.iter().find(|(column, _)| may_be_read(column)) {
            return Err(Error::Reading(track.input, doubt.clone()));
        }
        self.apply(input, track.table(), &loaded.description)
    }

    /// Makes floats of the integers that a later file has fractions for, if the program then still works.
    fn widen_earlier_files(&mut self, input: &str, later: &[Field]) -> bool {
        let before = self.sources.widen(input, later);
        if before.is_empty() {
            return false;
        }
        self.note_new_data();
        let works = self.settle().is_ok();
        if !works {
            self.sources.restore(before);
        }
        works
    }

    /// An undeclared input keeps the types of its first data, except for those that are `loose`.
    fn read_whole(
        &self,
        input: usize,
        mut source: SourceSpec,
        needs_times: bool,
        loose: &[Type],
    ) -> Result<(Track, LoadedInput), Error> {
        source.input.clone_from(&self.inputs[input].name);
        if let Some((_, options)) = find_named(&source.input, &self.cursor_options, |(name, _)| name).pop()
            && source.options.time == TimeColumn::Pick
        {
            source.options.time = options.time.clone();
        }
        let typed = self.first_fields(input).into_iter().flatten().cloned();
        source.options.overrides.extend(typed.filter(|field| !loose.contains(&field.ty)));
        let timeline = if needs_times { Timeline::Needed } else { self.settings.timeline };
        let mut recipe = Recipe::new(source, &self.inputs, &self.settings, timeline);
        if needs_times {
            // A cursor's file would otherwise be read with no time column.
            recipe.options.time = recipe.first().options.time.clone();
        }
        let refused = |error| Error::Reading(recipe.input.clone(), error);
        let mut load = Load::new(&recipe, &self.settings).map_err(refused)?;
        loop {
            match load {
                Load::Done(done) => return Ok(*done),
                _ => load.step(&recipe, &self.settings, self.room()).map_err(refused)?,
            }
        }
    }

    /// A guess that may not reorder the rows of a file may not reorder the files of an input either. If it would, none of
    /// them is timed.
    fn keep_order_of_loads(&mut self, track: &mut Track, file: &mut LoadedInput) {
        let keeps_order = |file: &LoadedInput| {
            file.description.picked.as_ref().is_some_and(|picked| file.options().guess.keeps_order_of(picked))
        };
        let files = self.sources.store.tracks.iter_mut().zip(&mut self.sources.loaded);
        let mut files: Vec<_> = files.filter(|(earlier, _)| earlier.input == track.input).collect();
        let last = files.iter().filter_map(|(earlier, _)| Some(earlier.span()?.1)).max();
        let follows = if track.is_timed() { track.is_empty() || track.clock(0) >= last } else { last.is_none() };
        files.push((track, file));
        if !follows && files.iter().all(|(_, file)| keeps_order(file)) {
            for (track, file) in files {
                track.drop_times();
                (file.description.timed, file.description.time_column) = (false, None);
            }
        }
    }

    /// Whether a file is not to be merged with those before it, but applied after them.
    fn comes_after_the_others(&self, track: &Track, file: &Description) -> bool {
        let tracks = &self.store().tracks;
        let has_data = |input: &str| tracks.iter().any(|track| track.input == input);
        let has_cursors = match &self.run {
            Some(run) => run.plan.nodes.iter().any(|node| node.is_cursor),
            None => self.inputs.iter().any(|input| input.is_cursor),
        };
        if !has_data(&track.input) || has_cursors {
            return false;
        }
        let is_table = track.is_looked_up || file.picked.is_some();
        let is_correction = !track.is_timed() && !is_table && self.store().span().is_some();
        if is_correction || self.run.is_none() {
            return is_correction;
        }
        let is_large = self.store().bytes() > JOURNAL_BYTES && self.follows_in_time(track);
        tracks.len() >= MOST_HELD_FILES || is_large && self.inputs.iter().all(|it| has_data(&it.name))
    }

    fn follows_in_time(&self, track: &Track) -> bool {
        let clock = self.run.as_ref().and_then(|run| run.flow().clock());
        let is_overtaken = track.is_looked_up && self.store().tracks.iter().any(|other| !other.is_looked_up);
        if track.is_timed() { track.is_empty() || track.clock(0) >= clock } else { clock.is_none() && !is_overtaken }
    }

    fn merge_in(&mut self, track: Track, loaded: LoadedInput) -> Result<(), Error> {
        let (shapes, follows) = (self.shapes(), self.follows_in_time(&track));
        let made = self.sources.store.tracks.split_off(self.sources.loaded.len());
        self.sources.store.tracks.push(track);
        self.sources.loaded.push(loaded);
        self.data_version += 1;
        let is_as_planned = follows && self.shapes() == shapes;
        if let Some(run) =
            self.run.as_mut().filter(|run| is_as_planned && run.plan.inputs.iter().all(|it| it.from_cursor.is_none()))
        {
            run.replay.player.find_routes(&self.sources.store);
            self.play_all();
            return self.take_outcome();
        }
        self.note_new_data();
        // No later call could take this one back, so its doubts cannot wait for a plan.
        let outcome = self
            .settle()
            .and_then(|_| self.sources.refuse_doubts(&|_, column| self.run.is_none() && may_name(self.text(), column)));
        if matches!(&outcome, Err(error) if !matches!(error, Error::Stopped(_))) {
            self.sources.loaded.pop();
            self.sources.set_made_tracks(made);
        }
        outcome
    }

    /// From now on, what has been loaded is the past.
    pub(super) fn end_loading(&mut self) {
        if self.settings.mode != crate::Mode::Loaded || std::mem::replace(&mut self.pushes.have_begun, true) {
            return;
        }
        let (store, journal) = (&mut self.sources.store, &mut self.journal);
        if self.run.is_none() {
            Merge::default().take(store, Merge::UNBOUNDED, usize::MAX, &mut |step| {
                record(journal, store, &step, InputTally::default(), false);
            });
        }
        for (track, loaded) in store.tracks.iter().zip(&mut self.sources.loaded) {
            let is_needed = self.run.as_ref().is_none_or(|run| is_read_by_cursor(&run.plan, &track.input));
            loaded.rows = Whereabouts::Played(is_needed.then(|| track.in_file_order()));
        }
        store.tracks.iter_mut().for_each(|track| track.forget(track.table().len()));
    }

    /// The place among [`Session::program_inputs`] of the one that a name means.
    pub fn input_named(&self, name: &str) -> Result<usize, Error> {
        let found = find_named(name, self.inputs.iter().enumerate(), |(_, input)| &input.name).pop();
        found
            .map(|(index, _)| index)
            .ok_or_else(|| Error::unknown("input", name, self.inputs.iter().map(|it| &it.name)))
    }

    /// The fields of an input's first data, if it has had any.
    fn first_fields(&self, input: usize) -> Option<&[Field]> {
        let name = &self.inputs[input].name;
        let loaded = self.loaded().find(|(track, _)| track.input == *name).map(|(_, it)| &it.description.fields[..]);
        loaded.or_else(|| Some(&self.pushes.shapes.iter().find(|shape| shape.name == *name)?.fields[..]))
    }

    /// An input's fields, if they are declared or it has had data.
    pub fn fields_of(&self, input: usize) -> Option<Vec<Field>> {
        self.inputs[input].fields.clone().or_else(|| self.first_fields(input).map(<[Field]>::to_vec))
    }

    /// The field that each given column fills, if any. Before an undeclared input's first data, each is its own.
    pub fn fields_for(&self, input: usize, given: &[Field]) -> Result<Vec<Option<Field>>, Error> {
        let (used, names) = (&self.inputs[input], || given.iter().map(|field| &field.name));
        if given.len() > COLUMNS {
            return Err(Error::Refused(format!("there are more columns than the limit of {COLUMNS}")));
        }
        if used.is_cursor {
            return Err(Error::Refused(format!("`{}` is read by cursors, which read whole files; load it", used.name)));
        }
        for field in used.declared() {
            find_declared(&field.name, names()).map_err(|error| Error::Reading(used.name.clone(), error))?;
        }
        let known = self.fields_of(input).unwrap_or_else(|| given.to_vec());
        let mut fields = vec![None; given.len()];
        for field in known.into_iter().chain([Field::new(OPCODE_COLUMN, Type::Text)]) {
            find_column(&field.name, names()).into_iter().for_each(|place| fields[place] = Some(field.clone()));
        }
        Ok(fields)
    }

    /// Applies events in arrival order. Their fields are from [`Session::fields_for`].
    #[inline]
    pub fn push(&mut self, input: usize, table: &Table) -> Result<(), Error> {
        if let Some(run) = self.run.as_mut().filter(|run| !self.is_recording && run.id == self.pushes.routes.0)
            && self.pushes.have_begun
            && let Some(planned) = self.pushes.routes.1[input]
        {
            return Ok(run.replay.player.flow.push(planned, table, 0..table.len())?);
        }
        self.apply(input, table, &Description::default())
    }

    fn apply(&mut self, input: usize, table: &Table, read: &Description) -> Result<(), Error> {
        let mut outcome = Ok(());
        if self.run.is_none() && self.fields_of(input).is_none() {
            let (name, fields, timed) = (self.inputs[input].name.clone(), table.fields.clone(), table.times.is_some());
            let (time_field, digit_strings) = (read.time_field, read.digit_strings.clone());
            self.pushes.shapes.push(Shape { name, fields, timed, time_field, digit_strings });
            self.note_new_data();
            outcome = self.settle().map(drop);
            if self.run.is_none() && outcome.is_err() {
                self.pushes.shapes.pop();
                return outcome;
            }
        }
        let planned = self.fit(input, table)?;
        let tally = self.run.as_ref().zip(planned).map_or(InputTally::default(), |(run, it)| run.flow().tally(it));
        self.end_loading();
        if self.is_recording && !self.journal.has_gaps() {
            self.journal.record(&self.inputs[input].name, table, None, 0..table.len(), tally);
        } else {
            self.journal.note_gap();
        }
        if let Some((run, planned)) = self.run.as_mut().zip(planned) {
            outcome = outcome.and(run.replay.player.flow.push(planned, table, 0..table.len()).map_err(Error::from));
        }
        self.trim_journal();
        outcome
    }

    /// Checks that the running plan can read a table, and gives its number for the input.
    fn fit(&mut self, input: usize, table: &Table) -> Result<Option<usize>, Error> {
        let Some(run) = &mut self.run else { return Ok(None) };
        if self.pushes.routes.0 != run.id {
            self.pushes.routes = (run.id, self.inputs.iter().map(|input| run.plan.input(&input.name)).collect());
        }
        let planned = self.pushes.routes.1[input];
        planned.map_or(Ok(()), |planned| run.replay.player.flow.fit(planned, table))?;
        Ok(planned)
    }
}

/// A file may lack columns that its input's first data had, as it may on the command line.
fn add_missing_columns(track: &mut Track, file: &mut Description, first: &[Field]) {
    for field in first.iter().filter(|field| field.name != OPCODE_COLUMN) {
        if find_column(&field.name, file.fields.iter().map(|found| &found.name)).is_none() {
            file.notices.push(Notice::new(format!("column `{}` is missing, and so NULL", field.name), None));
            file.fields.push(field.clone());
        }
    }
    track.conform(&file.fields);
}

/// A refused file's notices have no other way to a person, and may be the reason, such as a word among numbers.
fn explained(mut said: Vec<Diagnostic>, file: &Description) -> Vec<Diagnostic> {
    if let Some(last) = said.iter_mut().rfind(|said| said.severity == Severity::Error) {
        let notices = file.notices.iter().map(|notice| notice.text.clone());
        last.help = last.help.take().into_iter().chain(notices).reduce(|all, next| format!("{all}\n{next}"));
    }
    said
}

/// Whether a program that cannot be planned yet might read a column, by its name or through a `*`.
pub(super) fn may_name(program: &str, column: &str) -> bool {
    let last_part = column.rsplit(['.', '"']).next().unwrap_or(column).to_lowercase();
    program.to_lowercase().contains(&last_part) || program.replace("(*)", "").contains('*')
}

fn is_read_by_cursor(plan: &Plan, input: &str) -> bool {
    plan.input(input).is_some_and(|input| plan.nodes.iter().any(|node| node.is_cursor && node.op == Op::Input(input)))
}
