//! A cursor, running over a session's sources.

use std::sync::{Arc, Weak};

use crate::cursor_settings::{CursorSettings, SpillSlot, is_awaited, opener};
use crate::error::Error;
use crate::news::{News, Warning};
use crate::pieces::Pieces;
use crate::sources::Sources;
use crate::written_rows::WrittenRows;
use podium_cursors::{BATCH_ROWS, Execution, carry_spellings, is_ordered_by, meeting_times};
use podium_data::{Field, Table, Type, Value};
use podium_formats::{Conversion, Description, Options, Piece};
use podium_language::plan::Plan;

/// The rows of one input, in file order.
enum InputRows {
    /// With how many have been handed over.
    Held(Vec<Arc<Table>>, usize),
    Written(WrittenRows),
    Scanned(Pieces),
}

pub struct CursorRun {
    pub execution: Execution,
    /// By the plan's input number.
    inputs: Vec<InputRows>,
    /// For each of the cursor's own columns, the one of the execution's that has its spelling.
    spellings: Vec<Option<usize>>,
    /// The execution owns the slot, so that the file goes as soon as it ends.
    spill: Weak<SpillSlot>,
    prints_told: u64,
    rows: u64,
}

/// By the plan's input number, the rows of those whose spellings are known.
fn written_inputs(plan: &Plan, output: usize, sources: &Sources) -> Vec<Option<WrittenRows>> {
    let rows_of = |input: usize| {
        let track = sources.tracks_of(plan, input).next()?;
        let spellings = sources.loaded[track].spellings.clone()?;
        Some(WrittenRows::new(sources.in_file_order(track)?, spellings))
    };
    let mut inputs: Vec<Option<WrittenRows>> = (0..plan.inputs.len()).map(rows_of).collect();
    let is_date = |&(input, field): &(usize, usize)| {
        inputs[input].as_ref().is_some_and(|rows| rows.has_plain_dates(&plan.inputs[input].fields[field].name))
    };
    // Dates that are merged or matched with times stay where they were read, or the zone would decide the rows.
    if meeting_times(plan, output).iter().all(|fields| fields.iter().all(is_date) || !fields.iter().any(is_date)) {
        inputs.iter_mut().flatten().for_each(|rows| rows.zone_for_dates = Some(plan.exprs.zone()));
    }
    inputs
}

impl CursorRun {
    pub(crate) fn new(plan: &Plan, output: usize, sources: &Sources, settings: &CursorSettings) -> Result<Self, Error> {
        let slot = Arc::new(SpillSlot::default());
        let mut spill = Arc::downgrade(&slot);
        let CursorSettings { budget_bytes, traces_origins, declared_order, .. } = *settings;
        let own = podium_cursors::Settings {
            budget_bytes,
            open_spill_file: Some(opener(slot)),
            traces_origins,
            declared_order,
        };
        let (mut written, mut spellings) = (Vec::new(), vec![None; plan.outputs[output].fields.len()]);
        let spelled_plan = settings.copies_as_written.then(|| {
            let mut spelled = plan.clone();
            written = written_inputs(plan, output, sources);
            let is_spelled = |input: usize, field: &str| written[input].as_ref().is_some_and(|it| it.is_spelled(field));
            spellings = carry_spellings(&mut spelled, output, &is_spelled);
            spelled
        });
        let execution = Execution::new(spelled_plan.as_ref().unwrap_or(plan), output, own)?;
        sources.refuse_doubts(&|input, field| plan.input(input).is_some_and(|input| execution.reads(input, field)))?;
        let rows_of = |(input, trace): (usize, &podium_cursors::InputTrace)| {
            if let Some(rows) = written.get_mut(input).and_then(Option::take) {
                return Ok(InputRows::Written(rows));
            }
            let tracks: Vec<usize> = sources.tracks_of(plan, input).filter(|_| trace.is_used).collect();
            let is_read = |field: &str| execution.reads(input, field);
            match tracks.first().map(|&track| sources.scan_for_cursor(track, &is_read)).transpose()?.flatten() {
                Some(pieces) => Ok(InputRows::Scanned(pieces)),
                None => Ok(InputRows::Held(
                    tracks.into_iter().filter_map(|track| sources.in_file_order(track)).collect(),
                    0,
                )),
            }
        };
        let inputs = execution.trace().inputs.iter().enumerate().map(rows_of).collect::<Result<_, Error>>()?;
        match settings.open_spill.as_ref().filter(|_| execution.may_spill()) {
            Some(open) => open(spill.clone()),
            None => spill = Weak::new(),
        }
        Ok(CursorRun { execution, inputs, spellings, spill, prints_told: 0, rows: 0 })
    }

    /// As [`Execution::step`]. It does nothing until the spill file is ready, because it could not wait for it later.
    pub fn step(&mut self, want: usize, news: &mut Vec<News>) -> Result<(), Error> {
        if self.spill.upgrade().as_deref().is_some_and(is_awaited) {
            return Ok(());
        }
        self.spill = Weak::new();
        let had_ended = self.execution.has_ended();
        let outcome = self.execution.step(want, |input| match &mut self.inputs[input] {
            InputRows::Scanned(pieces) => Ok(pieces.next(news)?.map(Arc::new)),
            InputRows::Written(rows) => Ok(rows.next_piece().map(Arc::new)),
            InputRows::Held(tables, given) => {
                *given += 1;
                Ok::<_, Error>(tables.get(*given - 1).cloned())
            }
        });
        let execution = &self.execution;
        news.extend(News::printed(execution.printed(self.prints_told), &mut self.prints_told));
        news.extend(execution.rejected().iter().filter_map(|(by, row)| News::rejected(by, vec![row.clone()], 1)));
        if execution.has_ended() && !had_ended && outcome.is_ok() {
            news.extend(execution.warnings().into_iter().map(|text| News::Warning(Warning::Null(text))));
            news.extend((execution.spilled_bytes() > 0).then(|| News::Spilled { bytes: execution.spilled_bytes() }));
        }
        outcome
    }

    /// Takes a step and adds its rows to a table that [`Execution::empty_table`] began. Their lines count from 1.
    pub fn collect(&mut self, table: &mut Table, news: &mut Vec<News>) -> Result<(), Error> {
        self.step(BATCH_ROWS, news)?;
        self.execution.append_to(table, self.rows + 1);
        self.rows += self.execution.row_count() as u64;
        Ok(())
    }

    /// All the rows of an input, where the session holds them in one table.
    pub fn input_table(&self, input: usize) -> Option<&Table> {
        match &self.inputs[input] {
            InputRows::Held(tables, _) => tables.first().map(|table| &**table),
            InputRows::Written(rows) => Some(&rows.table),
            InputRows::Scanned(_) => None,
        }
    }

    /// A cell of [`CursorRun::input_table`], as a copy of it would come out.
    pub fn input_value(&self, input: usize, row: usize, field: usize) -> Value {
        match &self.inputs[input] {
            InputRows::Written(rows) => rows.value(row, field),
            _ => self.input_table(input).map_or(Value::Null, |table| table.value(row, field)),
        }
    }

    /// The execution's, less the spellings.
    pub fn fields(&self) -> &[Field] {
        &self.execution.fields()[..self.spellings.len()]
    }

    /// One of the rows at hand, [as written](CursorRun::as_written).
    pub fn values(&self, row: usize) -> Vec<Value> {
        self.as_written(self.execution.values(row))
    }

    /// A row of the execution, with each spelling in the place of its value.
    pub fn as_written(&self, mut row: Vec<Value>) -> Vec<Value> {
        for (column, spelling) in self.spellings.iter().enumerate() {
            if let Some(spelling) = spelling.filter(|&spelling| row[spelling] != Value::Null) {
                row.swap(column, spelling);
            }
        }
        row.truncate(self.spellings.len());
        row
    }

    /// The first input that is still being read, and how far it is.
    pub fn progress(&self) -> Option<(&str, f64)> {
        self.inputs.iter().find_map(|rows| if let InputRows::Scanned(pieces) = rows { pieces.progress() } else { None })
    }
}

/// The rows of a cursor that a window reads, as if they were a file's.
pub struct CursorPieces {
    name: String,
    run: CursorRun,
    conversion: Conversion,
    /// Or untimed.
    is_in_time_order: bool,
}

impl CursorPieces {
    /// For an input of the plan that is filled by a cursor. Of the options, those about time apply.
    pub fn new(
        plan: &Plan,
        input: usize,
        sources: &Sources,
        settings: &CursorSettings,
        options: Options,
    ) -> Result<Self, Error> {
        let (name, output) = (&plan.inputs[input].name, plan.inputs[input].from_cursor.expect("a cursor fills it"));
        let run = CursorRun::new(plan, output, sources, settings)?;
        let fields = run.execution.fields();
        let conversion = Conversion::new(fields, &options).map_err(|error| Error::Reading(name.clone(), error))?;
        let rises = |column: usize| fields[column].ty == Type::Time && is_ordered_by(plan, output, column);
        let is_in_time_order = conversion.description().time_field.is_none_or(rises);
        Ok(CursorPieces { name: name.clone(), run, conversion, is_in_time_order })
    }

    pub fn is_in_time_order(&self) -> bool {
        self.is_in_time_order
    }

    pub fn description(&self) -> Description {
        self.conversion.description()
    }

    /// As [`Pieces::next`].
    pub fn next(&mut self, news: &mut Vec<News>) -> Result<Option<Table>, Error> {
        if self.run.execution.has_ended() {
            return Ok(None);
        }
        let mut table = self.run.execution.empty_table();
        self.run.collect(&mut table, news)?;
        let Piece { table, rejected, rejected_count } = self.conversion.apply(table);
        news.extend(News::rejected(&self.name, rejected, rejected_count));
        Ok(Some(table))
    }

    pub fn progress(&self) -> Option<(&str, f64)> {
        self.run.progress()
    }
}
