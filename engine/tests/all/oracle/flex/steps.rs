//! Takes a program through a trace one step at a time: an expiry, a timer or an arrival.

use podium_data::Opcode;

use super::interpret::{Record, Script};
use super::tree::{Output, Program};
use super::window::{Cells, Change, Row, Rows, Window, net_changes};
use crate::oracle::query::Keep;
use crate::oracle::trace::{Event, INPUTS, KEYED, Trace};

pub struct Model<'a> {
    program: &'a Program,
    script: Script<'a>,
    pub clock: Option<i64>,
    /// One for each input, and last the output's. That of a stream stays empty.
    windows: Vec<Window>,
    /// When each timer is next due.
    timers: Vec<i64>,
    arrivals: usize,
    reads_rowtime: bool,
    /// Every change of the output, with the clock.
    pub changes: Vec<(i64, Record)>,
    /// The trace as a query downstream sees it, with the output's changes in place of one input's events.
    pub seen_downstream: Trace,
}

impl<'a> Model<'a> {
    pub fn new(program: &'a Program, trace: &Trace) -> Self {
        let inputs = program
            .inputs
            .iter()
            .map(|input| Window::new(if input.source == KEYED { &[0] } else { &[] }, input.keep.unwrap_or(Keep::All)));
        let (output, keyed_keep) = match program.output {
            Output::Stream => (Window::new(&[], Keep::All), trace.keyed_keep),
            Output::Window { key, keep } => (Window::new(key, keep), Keep::All),
        };
        Model {
            program,
            script: Script::new(program),
            clock: None,
            windows: inputs.chain([output]).collect(),
            timers: Vec::new(),
            arrivals: 0,
            reads_rowtime: program.ccl().contains("ROWTIME"),
            changes: Vec::new(),
            seen_downstream: Trace { events: Vec::new(), keyed_keep },
        }
    }

    pub fn output_rows(&self) -> Vec<Cells> {
        self.rows(self.program.inputs.len()).values().map(|row| row.cells).collect()
    }

    fn rows(&self, window: usize) -> Rows {
        let is_grouped = self.program.inputs.get(window).is_some_and(|input| input.is_grouped);
        if is_grouped { self.windows[window].totals() } else { self.windows[window].rows.clone() }
    }

    pub fn arrive(&mut self, event: &Event) {
        if self.clock.is_none() {
            self.timers =
                self.program.timers.iter().map(|(period, _)| (event.time.div_euclid(*period) + 1) * period).collect();
        }
        self.advance(event.time);
        // A replaced event still moves the clock, so it goes to an input that does not exist.
        let input = if event.input == self.program.output.stands_for() { INPUTS.len() } else { event.input };
        self.seen_downstream.events.push(Event { input, ..*event });
        let Some(input) = self.program.inputs.iter().position(|input| input.source == event.input) else { return };
        self.step(|this| {
            if this.program.inputs[input].keep.is_none() {
                return this.handle(input, Change { record: Record::new(event.cells), time: event.time, old: None });
            }
            let opcodes = [Opcode::Insert, Opcode::Update, Opcode::Delete, Opcode::Upsert, Opcode::SafeDelete];
            let word = (opcodes["iudps".find(event.opcode).unwrap()], this.row(event.cells, event.time));
            let clock = this.script.clock;
            this.windows[input].apply(&[word], clock);
            this.handle_changes(input);
        });
    }

    pub fn advance(&mut self, to: i64) {
        loop {
            let expiries = self.windows.iter().enumerate().filter_map(|(id, window)| Some((window.next_expiry()?, id)));
            let expiry =
                expiries.min_by_key(|&((due, time, _), id)| (due, time, id)).filter(|&((due, ..), _)| due <= to);
            let timer = self.timers.iter().copied().zip(0..).min().filter(|&(due, _)| due <= to);
            match (expiry, timer) {
                (Some(((due, _, arrival), window)), _) if timer.is_none_or(|(timer_due, _)| due <= timer_due) => {
                    self.move_clock(due);
                    self.step(|this| {
                        if window < this.program.inputs.len() {
                            this.windows[window].expire(arrival);
                            this.handle_changes(window);
                        } else {
                            this.change_output(|output| output.expire(arrival));
                        }
                    });
                }
                (_, Some((due, timer))) => {
                    let (period, body) = &self.program.timers[timer];
                    self.move_clock(due);
                    self.timers[timer] += period;
                    self.step(|this| {
                        let outputs = this.script.handle(body, None);
                        this.output(outputs);
                    });
                }
                _ => return self.move_clock(to),
            }
        }
    }

    fn move_clock(&mut self, to: i64) {
        self.clock = self.clock.max(Some(to));
        self.script.clock = self.clock.unwrap();
    }

    fn row(&mut self, cells: Cells, time: i64) -> Row {
        self.arrivals += 1;
        Row { cells, time, arrival: self.arrivals }
    }

    /// Notes the net change that `work` makes to an output window.
    fn step(&mut self, work: impl FnOnce(&mut Self)) {
        let output = self.program.inputs.len();
        let before = self.rows(output);
        work(self);
        // As in an input window, an update renews a row that can age, even if its values stay.
        let changes = net_changes(&before, &self.rows(output), self.program.output.ages());
        for Change { record, .. } in changes {
            self.changes.push((self.script.clock, record));
            if !self.program.output.ages() {
                self.pass_downstream(if record.opcode == Opcode::Delete { 'd' } else { 'p' }, record.cells);
            }
        }
    }

    fn handle_changes(&mut self, input: usize) {
        let after = self.rows(input);
        let changes = net_changes(&self.script.windows[input], &after, self.reads_rowtime);
        self.script.windows[input] = after;
        changes.into_iter().for_each(|change| self.handle(input, change));
    }

    fn handle(&mut self, input: usize, change: Change) {
        let outputs = self.script.handle(&self.program.handlers[input], Some((input, change)));
        self.output(outputs);
    }

    fn output(&mut self, records: Vec<Record>) {
        let clock = self.script.clock;
        if let Output::Stream = self.program.output {
            let kept = records.iter().filter(|record| !matches!(record.opcode, Opcode::Delete | Opcode::SafeDelete));
            for record in kept {
                self.changes.push((clock, Record::new(record.cells)));
                self.pass_downstream('p', record.cells);
            }
        } else {
            let words: Vec<_> = records.iter().map(|record| (record.opcode, self.row(record.cells, clock))).collect();
            self.change_output(|output| output.apply(&words, clock));
        }
    }

    /// The rows of a window that ages arrive in the order of their output, and not as a step's net change.
    fn change_output(&mut self, change: impl FnOnce(&mut Window)) {
        let output = self.program.inputs.len();
        let before = self.rows(output);
        change(&mut self.windows[output]);
        if self.program.output.ages() {
            let after = self.rows(output);
            let gone = before.iter().filter(|(key, _)| !after.contains_key(*key));
            gone.for_each(|(_, row)| self.pass_downstream('d', row.cells));
            let mut new =
                Vec::from_iter(after.values().filter(|new| before.values().all(|it| it.arrival != new.arrival)));
            new.sort_by_key(|row| row.arrival);
            new.into_iter().for_each(|row| self.pass_downstream('p', row.cells));
        }
    }

    fn pass_downstream(&mut self, opcode: char, cells: Cells) {
        let (input, time) = (self.program.output.stands_for(), self.script.clock);
        self.seen_downstream.events.push(Event { input, time, opcode, cells });
    }
}
