//! What a survey has seen of an input so far.

use super::decode::{self, Encoding};
use super::evidence::{Evidence, Rises};
use super::layout::Layout;
use super::periods::Periods;
use super::row::{Columns, Item, Sink};
use super::sum::Sum;
use super::time::TimeRules;
use super::time_of_day::Clocks;
use super::totals::{self, Candidate, HeldRow, Label, Outcome, Position, SetAside, Totals};
use super::{Notice, Options, ReadError};
use podium_data::Rejected;

const WORDS_THAT_SETTLE: u64 = 512;

pub struct Findings {
    pub options: Options,
    pub encoding: &'static Encoding,
    pub rules: TimeRules,
    /// Of each file that has ended.
    pub layouts: Vec<Layout>,
    pub columns: Columns,
    pub evidence: Vec<Evidence>,
    pub rows: u64,
    pub notices: Vec<Notice>,
    pub first_rejected: Option<Rejected>,
    pub clocks: Clocks,
    pub periods: Periods,
    /// False while the rows are those of a feed that goes on, which has no last row to sum up the others.
    pub looks_for_totals: bool,
    pub totals: Totals,
    /// A bit for each column that has had nothing but words for so long that it is text, whatever follows.
    settled: u64,
    plain: String,
}

impl Findings {
    pub fn new(options: &Options) -> Result<Self, ReadError> {
        Ok(Findings {
            options: options.clone(),
            encoding: decode::encoding_named(options.encoding.as_deref())?,
            rules: TimeRules::new(options)?,
            layouts: Vec::new(),
            columns: Columns::new(options),
            evidence: Vec::new(),
            rows: 0,
            notices: Vec::new(),
            first_rejected: None,
            clocks: Clocks::default(),
            periods: Periods::default(),
            looks_for_totals: true,
            totals: Totals::default(),
            settled: 0,
            plain: String::new(),
        })
    }

    #[inline(always)]
    fn add_values(&mut self, line: u64, items: &[Item]) {
        if self.evidence.len() < self.columns.names.len() {
            self.evidence.resize_with(self.columns.names.len(), Evidence::default);
        }
        for item in items {
            self.evidence[item.column].add(&item.text, item.is_string, line, &self.rules, &mut self.plain);
        }
        self.rows += 1;
    }

    /// Whether the row may be one of totals, or a note under it. It then has no say in the types for now.
    #[inline(never)]
    fn hold_back(&mut self, line: u64, items: &[Item], label: Option<Label>) -> bool {
        let has_number = || items.iter().any(|item| totals::is_number(&item.text));
        let label = label.filter(|&label| self.looks_for_totals && !self.totals.is_name(label) && has_number());
        if label.is_none() && self.totals.hold_note(line, items) {
            self.follow_order(line, items, None);
            return true;
        }
        let notes = self.totals.release_notes();
        self.add_late(notes);
        let Some(label) = label else { return false };
        if self.totals.is_full() {
            let data = self.totals.end_batch(&self.position(), &self.columns.names);
            self.add_late(data);
        }
        let own = self.follow_order(line, items, Some(label.column));
        self.totals.hold(Candidate { row: HeldRow::new(line, items), label, above: self.position(), own });
        true
    }

    /// Notes the order of a held row's values, which cannot be done later, and gives what it would add to the sums.
    fn follow_order(&mut self, line: u64, items: &[Item], label_column: Option<usize>) -> Position {
        self.evidence.resize_with(self.columns.names.len(), Evidence::default);
        let mut own = Position { rows: 1, sums: vec![Sum::default(); self.evidence.len()] };
        let mut values = HeldRow::new(line, items).items;
        values.retain(|item| Some(item.column) != label_column);
        for item in &values {
            let mut alone = Evidence::continuing(self.evidence[item.column].rises);
            alone.add(&item.text, item.is_string, line, &self.rules, &mut self.plain);
            (self.evidence[item.column].rises, own.sums[item.column]) = (alone.rises, alone.sum);
        }
        self.clocks.add(&values, &self.columns.names, &self.rules);
        self.periods.look_for_columns(&values, &self.columns.names, &self.options);
        self.periods.follow(&values, true, false);
        own
    }

    /// Rows that were held back, and are data after all.
    fn add_late(&mut self, rows: Vec<HeldRow>) {
        if rows.is_empty() {
            return;
        }
        let rises: Vec<Rises> = self.evidence.iter().map(|column| column.rises).collect();
        rows.iter().for_each(|row| self.add_values(row.line, &row.items));
        rows.iter().for_each(|row| self.periods.follow(&row.items, false, true));
        self.evidence.iter_mut().zip(rises).for_each(|(column, rises)| column.rises = rises);
    }

    fn position(&self) -> Position {
        Position::of(&self.evidence, self.rows)
    }

    /// At the end of a file: its rows of totals, and any notice about them.
    pub fn end_totals(&mut self) -> Result<(SetAside, Option<Notice>), ReadError> {
        let Outcome { set_aside, data, false_total } = self.totals.end_file(&self.position(), &self.columns.names);
        if let Some(line) = self.totals.overflow {
            return Err(ReadError::TooManyTotals { line });
        }
        self.add_late(data);
        self.totals = Totals::starting_at(self.position());
        let text = |line| format!("line {line} counts as data, since its numbers are not the sums of the other rows");
        Ok((set_aside, false_total.map(|line| Notice::new(text(line), None))))
    }
}

/// What a message adds to say which of several files it is about.
pub fn place(options: &Options, file: usize) -> String {
    let name = options.file_names.get(file).filter(|_| options.file_names.len() > 1);
    name.map_or(String::new(), |name| format!(" (in {name})"))
}

impl Sink for Findings {
    fn columns(&mut self) -> &mut Columns {
        &mut self.columns
    }

    #[inline]
    fn row(&mut self, line: u64, items: &[Item]) {
        self.add_values(line, items);
        self.clocks.add(items, &self.columns.names, &self.rules);
        self.periods.add(items, &self.columns.names, &self.options);
    }

    fn unwanted_columns(&mut self) -> u64 {
        if self.rows.is_multiple_of(WORDS_THAT_SETTLE) {
            let is_settled = |column: &Evidence| column.has_only_words() && column.values.count >= WORDS_THAT_SETTLE;
            self.settled =
                self.evidence.iter().take(64).rev().fold(0, |bits, it| bits << 1 | u64::from(is_settled(it)));
        }
        self.settled
    }

    fn table_row(&mut self, line: u64, items: &[Item]) {
        let label = Label::find(items);
        if (label.is_some() || self.totals.follows_candidate()) && self.hold_back(line, items, label) {
            return;
        }
        self.row(line, items);
    }

    fn reject(&mut self, line: u64, reason: String) {
        self.first_rejected.get_or_insert(Rejected { line, reason });
    }
}
