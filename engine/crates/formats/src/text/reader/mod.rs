//! The second pass over an input.

mod row_time;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::conform::conform;
use super::convert::Reading;
use super::evidence::Evidence;
use super::feed_opening::Spoiled;
use super::findings::place;
use super::layout::Layout;
use super::names::OPCODES;
use super::row::{Columns, Item, Sink};
use super::splitter::Splitter;
use super::strangers::Strangers;
use super::totals::{Label, Running};
use super::{ReadError, Schema, as_written};
use crate::{Piece, Spellings, quoted};
use podium_data::limits::TABLE_BYTES;
use podium_data::{Cell, Field, Micros, Pool, Table, Type};

/// Whether a field of a feed may take another type, to hold a value that does not fit.
pub type MayChange = Arc<dyn Fn(&Field, Type) -> bool + Send + Sync>;

/// Turns the bytes that were surveyed into tables.
pub struct Reader {
    pub(super) splitter: Splitter,
    pub(super) builder: Builder,
}

pub(super) struct Builder {
    pub schema: Schema,
    pub is_feed: bool,
    keeps_timeless: bool,
    file: usize,
    /// For each column of the data, its field if it has one.
    fields: Vec<Option<(usize, Reading)>>,
    /// As [`Sink::unwanted_columns`].
    unwanted: u64,
    /// The field that holds the row's time already, if there is one.
    time_field: Option<usize>,
    /// Of the latest row that had one.
    latest_time: Option<Micros>,
    /// The last text that was read as a time for its own sake, which the next row of a busy log repeats.
    latest_written: Option<(String, Micros)>,
    pub may_change: MayChange,
    /// The fields of a feed that have become text for a word.
    pub spoiled: Vec<Spoiled>,
    /// The changes of type that have been refused, each at the cost of rows.
    pub refused: Vec<(Field, Type)>,
    /// The fields of a feed that have held an integer too long for a float.
    long_integers: FxHashSet<String>,
    /// How many rows of the piece have been looked through for those.
    rows_seen: usize,
    pub strangers: Strangers,
    /// Of a table that comes as a feed.
    sums: Option<Running>,
    /// For a caller that takes only one piece.
    pub spellings: Option<Spellings>,
    row: Vec<Cell>,
    plain: String,
    piece: Piece,
}

impl Reader {
    pub fn new(schema: &Schema) -> Self {
        Reader { splitter: splitter_of(schema, 0), builder: Builder::new(schema.clone(), false) }
    }

    /// Gives a row without a time [`NO_TIME`], instead of rejecting it.
    pub fn keep_timeless_rows(&mut self) {
        self.builder.keeps_timeless = true;
    }

    /// Makes room for every row at once, for a caller that takes only one piece.
    pub fn reserve_all(&mut self) -> Result<(), ReadError> {
        let Builder { schema, piece: Piece { table, .. }, .. } = &mut self.builder;
        let rows = usize::try_from(schema.rows).unwrap_or(usize::MAX);
        let fits = schema.description().table_bytes() <= TABLE_BYTES
            && table.columns.iter_mut().all(|column| column.try_reserve_exact(rows).is_ok())
            && table.times.iter_mut().all(|times| times.try_reserve_exact(rows).is_ok())
            && table.lines.try_reserve_exact(rows).is_ok();
        fits.then_some(()).ok_or(ReadError::OutOfMemory { rows: schema.rows, columns: schema.fields.len() })
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), ReadError> {
        self.splitter.push(bytes, &mut self.builder)
    }

    /// Ends a file. Bytes pushed next are the next file that was surveyed.
    pub fn end_file(&mut self) -> Result<(), ReadError> {
        self.splitter.finish(&mut self.builder)?;
        self.builder.file += 1;
        self.splitter = splitter_of(&self.builder.schema, self.builder.file);
        Ok(())
    }

    /// The rows that the next piece has so far.
    pub fn table(&self) -> &Table {
        &self.builder.piece.table
    }

    pub fn take(&mut self) -> Piece {
        if self.builder.is_feed {
            self.builder.note_long_integers();
            self.builder.rows_seen = 0;
            self.builder.follow_sums().into_iter().for_each(Running::end_piece);
        }
        let Builder { schema, piece, .. } = &mut self.builder;
        std::mem::replace(piece, Piece::empty(&schema.fields, schema.timed))
    }
}

fn splitter_of(schema: &Schema, file: usize) -> Splitter {
    Splitter::new(schema.encoding, &schema.options, schema.layouts.get(file).cloned())
}

impl Builder {
    pub fn new(schema: Schema, is_feed: bool) -> Self {
        let mut builder = Builder {
            is_feed,
            keeps_timeless: is_feed,
            file: 0,
            fields: Vec::new(),
            unwanted: 0,
            time_field: None,
            latest_time: None,
            latest_written: None,
            may_change: Arc::new(|_, _| true),
            spoiled: Vec::new(),
            refused: Vec::new(),
            long_integers: FxHashSet::default(),
            rows_seen: 0,
            sums: schema.layouts.first().and_then(Layout::table).filter(|_| is_feed).map(|_| Running::default()),
            strangers: Strangers::default(),
            spellings: schema.options.keeps_spellings.then(Spellings::default),
            row: Vec::new(),
            plain: String::new(),
            piece: Piece::empty(&schema.fields, schema.timed),
            schema,
        };
        builder.refit();
        builder
    }

    /// Leaves the cells in `self.row`, and gives the row's time or else the first value that does not fit. The error
    /// is the reason to reject it.
    #[inline]
    fn convert<'i, 't>(&mut self, items: &'i [Item<'t>]) -> Result<Result<Micros, &'i Item<'t>>, String> {
        self.row.fill(Cell::NULL);
        for item in items {
            let Some((field, reading)) = &self.fields[item.column] else { continue };
            match reading.cell(
                &item.text,
                item.is_string,
                &self.schema.rules,
                &mut self.piece.table.pool,
                &mut self.plain,
            ) {
                Some(cell) => self.row[*field] = cell,
                None if !reading.is_chosen && self.schema.lenient_column == Some(item.column) => {}
                None => return Ok(Err(item)),
            }
        }
        self.time(items).map(Ok)
    }

    /// Makes room in a feed's column for a value that does not fit. The error is the reason to reject the row.
    #[cold]
    fn widen(&mut self, item: &Item, line: u64) -> Result<(), String> {
        let (field, reading) = self.fields[item.column].expect("only a field has a type");
        let reason = self.reason(item.column, &item.text, reading);
        if reading.is_chosen || !self.is_feed {
            return Err(reason);
        }
        let wider = self.wider(reading, item);
        if wider.is_some() {
            self.note_long_integers();
        }
        let name = &self.schema.fields[field].name;
        let wider = wider.filter(|_| !self.long_integers.contains(name));
        let wider = wider.unwrap_or(Reading::of(Type::Text));
        let change = (self.schema.fields[field].clone(), wider.ty);
        if !(self.may_change)(&change.0, change.1) {
            self.refused.extend((!self.refused.contains(&change)).then_some(change));
            let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let name = if is_word { name.clone() } else { format!("\"{}\"", name.replace('"', "\"\"")) };
            return Err(format!(
                "{reason}, as the earlier rows had it; to take it, declare the input with SCHEMA ({name} {}, ...)",
                wider.ty
            ));
        }
        if reading.ty.is_number() && wider.ty == Type::Text {
            self.spoiled.push(Spoiled::by(self.schema.fields[field].clone(), &item.text, line));
        }
        (self.schema.fields[field].ty, self.schema.readings[field].1) = (wider.ty, wider);
        self.refit();
        Ok(())
    }

    #[inline(never)]
    fn note_spellings(&mut self, items: &[Item]) {
        for item in items {
            if let (Some((field, reading)), Some(spellings)) = (&self.fields[item.column], &mut self.spellings) {
                let (place, read) = ((self.piece.table.len(), *field), (item.text.trim(), self.row[*field]));
                as_written::note(spellings, place, read, reading, &self.schema.rules);
            }
        }
    }

    /// Whoever keeps the text of the other rows is told that of this one.
    #[cold]
    fn reject_misfit(&mut self, line: u64, mut reason: String, items: &[Item]) {
        if self.spellings.is_some() {
            let cells: Vec<&str> = items.iter().map(|item| &*item.text).collect();
            reason += &format!(": {}", quoted(&cells.join(",")));
        }
        self.reject(line, reason);
    }

    fn follow_sums(&mut self) -> Option<&mut Running> {
        let sums = self.sums.as_mut()?;
        sums.follow(&self.piece.table, self.schema.readings.iter().map(|&(column, _)| column));
        Some(sums)
    }

    #[cold]
    fn is_total(&mut self, items: &[Item]) -> bool {
        self.follow_sums();
        self.sums.as_mut().is_some_and(|sums| sums.is_total(items, &self.schema.columns.names))
    }

    /// Looks through the rows that have come since it last did.
    fn note_long_integers(&mut self) {
        let table = &self.piece.table;
        let unseen = std::mem::replace(&mut self.rows_seen, table.len());
        let is_long = |cell: &Cell| !cell.is_null() && cell.0.unsigned_abs() > 1 << f64::MANTISSA_DIGITS;
        let integers = table.fields.iter().zip(&table.columns).filter(|(field, _)| field.ty == Type::Int);
        let long = integers.filter(|(_, cells)| cells[unseen..].iter().any(is_long));
        self.long_integers.extend(long.map(|(field, _)| field.name.clone()));
    }

    /// A reading that takes this value, and leaves every earlier one what it was.
    fn wider(&self, reading: Reading, item: &Item) -> Option<Reading> {
        let (mut evidence, rules, plain) = (Evidence::default(), &self.schema.rules, &mut String::new());
        evidence.add(&item.text, item.is_string, 0, rules, plain);
        let mark = evidence.mark().unwrap_or(reading.mark);
        let wider = match (reading.ty, evidence.ty(mark)) {
            (Type::Null, _) if self.schema.columns.names[item.column] == OPCODES => Reading::of(Type::Text),
            (Type::Null, ty) | (Type::Int, ty @ Type::Float) => {
                Reading { mark, order: rules.order.or(evidence.order()), ..Reading::of(ty) }
            }
            _ => return None,
        };
        wider.cell(&item.text, item.is_string, rules, &mut Pool::default(), plain).map(|_| wider)
    }

    /// A key that a feed brings for the first time is a column with no type yet.
    #[cold]
    fn add_new_columns(&mut self) {
        for column in self.fields.len()..self.schema.columns.names.len() {
            self.schema.fields.push(Field::new(&self.schema.columns.names[column], Type::Null));
            self.schema.readings.push((column, Reading::of(Type::Null)));
        }
        self.refit();
    }

    /// Follows a change of the schema's fields.
    pub fn refit(&mut self) {
        let Builder { schema, fields, .. } = self;
        *fields = vec![None; schema.columns.names.len()];
        for (field, &(column, reading)) in schema.readings.iter().enumerate() {
            fields[column] = Some((field, reading));
        }
        let for_time = schema.time_columns();
        let is_unwanted = |column: &usize| !self.is_feed && fields[*column].is_none() && !for_time.contains(column);
        self.unwanted = (0..fields.len().min(64)).filter(is_unwanted).map(|column| 1 << column).sum();
        let time = schema.time.filter(|time| time.period.is_none());
        let time = time.and_then(|time| fields[time.column]).filter(|(_, reading)| reading.ty == Type::Time);
        (self.time_field, self.latest_written) = (time.map(|(field, _)| field), None);
        self.row = vec![Cell::NULL; schema.fields.len()];
        conform(&mut self.piece.table, &schema.fields);
    }

    fn reason(&self, column: usize, text: &str, reading: Reading) -> String {
        let (name, value) = (&self.schema.columns.names[column], quoted(text));
        match reading.ty {
            Type::Time
                if reading.order.is_none()
                    && !reading.by_pattern
                    && self.schema.rules.readings(text.trim()).is_some() =>
            {
                format!("day and month are not known for {value} in column `{name}`")
            }
            Type::Time => format!("{value} in column `{name}` is not a time"),
            Type::Null => format!("{value} in column `{name}` is not empty"),
            Type::Interval if !reading.is_chosen => format!("{value} in column `{name}` is not a length of time"),
            Type::Interval => format!("{value} in column `{name}` is not a number of seconds"),
            ty => format!("{value} in column `{name}` is not a {ty}"),
        }
    }
}

impl Sink for Builder {
    fn columns(&mut self) -> &mut Columns {
        &mut self.schema.columns
    }

    fn row(&mut self, line: u64, items: &[Item]) {
        if self.fields.len() < self.schema.columns.names.len() {
            self.add_new_columns();
        }
        if self.is_feed && self.strangers.includes(line, items, &self.schema.columns.names) {
            return;
        }
        let time = loop {
            let outcome = match self.convert(items) {
                Ok(Ok(time)) => break time,
                Ok(Err(misfit)) => self.widen(misfit, line),
                Err(reason) => Err(reason),
            };
            if let Err(reason) = outcome {
                return self.reject_misfit(line, reason, items);
            }
        };
        if self.spellings.is_some() {
            self.note_spellings(items);
        }
        let table = &mut self.piece.table;
        table.columns.iter_mut().zip(&self.row).for_each(|(column, &cell)| column.push(cell));
        table.times.iter_mut().for_each(|times| times.push(time));
        table.lines.push(line);
    }

    fn unwanted_columns(&mut self) -> u64 {
        self.unwanted
    }

    #[inline]
    fn table_row(&mut self, line: u64, items: &[Item]) {
        match self.is_feed && Label::find(items).is_some() && self.is_total(items) {
            true => self.reject(line, "a row of totals".into()),
            false => self.row(line, items),
        }
    }

    fn reject(&mut self, line: u64, reason: String) {
        self.piece.reject(line, reason + &place(&self.schema.options, self.file));
    }
}
