//! A round passes one batch through operators, in the plan's order.
//!
//! What can tell one step from several needs a round for each, and so does all that feeds it. Every other operator is
//! lazy: the rows that it is to read are held, and it takes many steps' worth at once. None is held between calls.

use std::ops::Range;

use super::memory::ROWS_PER_SIZE_CHECK;
use super::round_limit::admit;
use super::{Flow, Stopped};
use crate::ops::{Due, Phase, Tick};
use podium_data::{Batch, Cell, Micros, Table};

/// The stages and sinks that take part in a round, and the batches that it can fill.
#[derive(Default)]
pub struct Crew {
    pub stages: Vec<usize>,
    /// Those of the stages that follow the clock.
    pub timed: Vec<usize>,
    pub sinks: Vec<usize>,
    pub batches: Vec<usize>,
}

pub struct Crews {
    pub all: Crew,
    pub stepped: Crew,
    pub lazy: Crew,
    /// The batches of ports and stepped stages that something lazy reads.
    pub handed_over: Vec<usize>,
    /// Whether rows of several inputs may share a round. A stream that looks rows up must find what was there.
    pub mixes_inputs: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    All,
    Stepped,
    Lazy,
}

impl Crews {
    #[inline]
    fn of(&self, part: Part) -> &Crew {
        match part {
            Part::All => &self.all,
            Part::Stepped => &self.stepped,
            Part::Lazy => &self.lazy,
        }
    }
}

/// What the lazy operators have yet to take.
#[derive(Clone, Default)]
pub struct Held {
    events: usize,
    input: usize,
    /// In step with [`Crews::handed_over`]. Unless the flow is stepped, rows wait in their ports' own batches.
    batches: Vec<Batch>,
    rows: usize,
}

impl Held {
    pub fn new(batches: Vec<Batch>) -> Self {
        Held { batches, ..Held::default() }
    }
}

impl Flow {
    /// As [`Flow::push`], but the results are not up to date, and the flow must not be read, until [`Flow::settle`]. So
    /// inputs that take turns can share their rounds.
    pub fn hold(&mut self, input: usize, table: &Table, rows: Range<usize>) -> Result<(), Stopped> {
        self.fit(input, table)?;
        if self.is_stepped {
            rows.for_each(|row| self.step_to_arrival(input, table, row));
            return Ok(());
        }
        if std::mem::replace(&mut self.held.input, input) != input && !self.crews.mixes_inputs {
            self.release();
        }
        let mut start = rows.start;
        while start < rows.end {
            let end = rows.end.min(start + self.pace.rows() - self.held.events);
            self.take_in(input, table, start..end);
            self.held.events += end - start;
            if self.held.events == self.pace.rows() {
                self.release();
            }
            start = end;
        }
        Ok(())
    }

    /// For an input whose rows are in several tables: where the next one starts.
    pub fn count_places_from(&mut self, input: usize, first: usize) {
        self.ports[input].iter_mut().for_each(|port| port.first_place = first);
    }

    /// Brings every result up to date. If an operator has stopped, the error is given this once.
    #[inline]
    pub fn settle(&mut self) -> Result<(), Stopped> {
        self.release();
        let told = std::mem::replace(&mut self.told_stops, self.report.stopped.len());
        self.report.stopped.get(told).cloned().map_or(Ok(()), Err)
    }

    /// Moves the clock on to `time`, taking every step that is due by then. It never moves back.
    pub fn advance(&mut self, time: Micros) -> Result<(), Stopped> {
        self.release();
        if self.is_stepped {
            // Whichever step comes last is the one whose changes are shown, even if it is of a lazy window.
            self.take_steps(time, Part::All);
        } else {
            self.round.env.clock = self.clock().max(Some(time));
            self.catch_up();
        }
        self.settle()
    }

    /// When the next expiry or timer is.
    pub fn next_due(&self) -> Option<Micros> {
        self.first_due(&self.crews.all).map(|(due, _)| due.time)
    }

    #[inline]
    fn first_due(&self, crew: &Crew) -> Option<(Due, usize)> {
        let running = crew.timed.iter().filter(|&&index| !self.stages[index].is_stopped);
        running.filter_map(|&index| Some((self.stages[index].operator.due()?, index))).min()
    }

    #[inline]
    fn take_in(&mut self, input: usize, table: &Table, rows: Range<usize>) {
        match &mut self.ports[input] {
            Some(port) => port.fill(table, rows, &mut self.batches[port.batch], &mut self.round, &mut self.report),
            None => {
                let newest = table.times.as_ref().and_then(|times| times[rows].iter().copied().max());
                self.round.env.clock = self.clock().max(newest);
            }
        }
    }

    fn step_to_arrival(&mut self, input: usize, table: &Table, row: usize) {
        if let Some(times) = &table.times {
            self.take_steps(times[row], Part::Stepped);
        }
        let late_before = self.report.late[input];
        self.take_in(input, table, row..row + 1);
        self.round.met_late_row = false;
        self.run_round(Part::Stepped, Tick::Nothing, None);
        // However many windows an event is late for, it is one late event.
        self.report.late[input] = self.report.late[input].max(late_before + u64::from(self.round.met_late_row));
        self.note_step();
    }

    fn take_steps(&mut self, time: Micros, part: Part) {
        if self.clock().is_none() {
            self.stages.iter_mut().for_each(|stage| stage.operator.start_clock(time));
        }
        while let Some((due, stage)) = self.first_due(self.crews.of(part)).filter(|(due, _)| due.time <= time) {
            self.round.env.clock = self.clock().max(Some(due.time));
            self.round.is_closing = due.phase == Phase::Close;
            self.run_round(part, Tick::Step, Some(stage));
            self.round.is_closing = false;
            if part == Part::All { self.tidy() } else { self.note_step() }
        }
        self.round.env.clock = self.clock().max(Some(time));
    }

    /// After a round of the stepped operators alone. Strings are swept only while no row is held.
    #[inline]
    fn note_step(&mut self) {
        self.held.events += 1;
        if self.held.events.max(self.held.rows) >= self.pace.rows() || self.is_untidy() {
            self.release();
        }
    }

    /// Lets the lazy operators take what is held for them.
    #[inline]
    fn release(&mut self) {
        let events = std::mem::take(&mut self.held.events).max(std::mem::take(&mut self.held.rows));
        if events > 0 {
            for (held, &batch) in self.held.batches.iter_mut().zip(&self.crews.handed_over) {
                std::mem::swap(held, &mut self.batches[batch]);
            }
            let bytes = self.catch_up();
            self.pace.note(events, bytes);
        }
    }

    /// Gives the bytes that the first round took, which has the arrivals.
    fn catch_up(&mut self) -> usize {
        let bytes = self.run_round(Part::Lazy, Tick::CatchUp, None);
        self.tidy();
        while self.first_due(&self.crews.lazy).is_some_and(|(due, _)| Some(due.time) <= self.clock()) {
            self.run_round(Part::Lazy, Tick::CatchUp, None);
            self.tidy();
        }
        bytes
    }

    pub(super) fn run_first_round(&mut self) {
        self.run_round(Part::All, Tick::Start, None);
        self.tidy();
    }

    /// Passes whatever the batches hold through a crew. A [`Tick::Step`] is for the stage `due` alone.
    ///
    /// Gives the bytes of the rows and the long strings that this has made.
    fn run_round(&mut self, part: Part, tick: Tick, due: Option<usize>) -> usize {
        let Flow { stages, batches, round, crews, .. } = self;
        let (crew, first_stage) = (crews.of(part), batches.len() - stages.len());
        let (mut round_bytes, long_bytes_before) = (0, round.env.pool.counted_bytes());
        for &index in &crew.stages {
            let (stage, (earlier, later)) = (&mut stages[index], batches.split_at_mut(first_stage + index));
            round.tick = match tick {
                Tick::Step if due != Some(index) => Tick::Nothing,
                Tick::CatchUp if !stage.follows_clock => Tick::Nothing,
                tick => tick,
            };
            let changes_in: usize = stage.sources.iter().map(|&source| earlier[source].len()).sum();
            if stage.is_stopped || (changes_in == 0 && round.tick == Tick::Nothing) {
                continue;
            }
            let (out, owner) = (&mut later[0], &self.plan.nodes[stage.node].owner);
            let admitted = admit(changes_in, stage.cells_per_change, &mut round_bytes);
            let held_before = (changes_in > ROWS_PER_SIZE_CHECK).then(|| stage.operator.bytes());
            if let Err(message) = admitted.and_then(|()| stage.apply(earlier, out, round)) {
                *out = Batch::new(out.columns.len());
                stage.is_stopped = true;
                self.report.stopped.push(Stopped { operator: owner.to_string(), message });
            }
            if !round.rejected.is_empty() {
                round.rejected.drain(..).for_each(|rejected| self.report.reject(owner, rejected));
            }
            round_bytes += out.len() * out.columns.len() * size_of::<Cell>();
            round_bytes += held_before.map_or(0, |before| stage.operator.bytes().saturating_sub(before));
            stage.changes_in += changes_in as u64;
            stage.changes_out += out.len() as u64;
            stage.rows += i64::from(out.signs.iter().map(|&sign| i32::from(sign)).sum::<i32>());
        }
        for &index in &crew.sinks {
            let sink = &mut self.sinks[index];
            if let Err(message) = sink.take(&batches[sink.batch], &mut round.env, &mut round_bytes) {
                sink.is_stopped = true;
                self.report.stopped.push(Stopped { operator: self.plan.outputs[sink.output].name.clone(), message });
            }
        }
        if part == Part::Stepped {
            for (held, &batch) in self.held.batches.iter_mut().zip(&crews.handed_over) {
                self.held.rows += batches[batch].len();
                held.append(&batches[batch]);
            }
        }
        for &index in &crew.batches {
            if !batches[index].is_empty() {
                self.memory.rows_since_size_check += batches[index].len();
                batches[index].clear();
            }
        }
        round_bytes + round.env.pool.counted_bytes() - long_bytes_before
    }
}
