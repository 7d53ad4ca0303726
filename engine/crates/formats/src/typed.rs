//! Tables that come with their types, so that there is nothing to survey: rows that are computed.
//!
//! Such a table says only what its columns are and how to read them. The read options apply here, as they do to text.

use std::sync::Arc;

use crate::reshape::retain_rows;
use crate::text::{cell_of, parse_time, time_word_rank};
use crate::{Description, NO_TIME, Options, Piece, ReadError, Scan, ScanRequest, TableSource, TimeColumn};
use crate::{find_column, find_declared, quoted};
use podium_data::limits::TIMES;
use podium_data::{Cell, Field, Micros, Table, Type, Value};

pub type Parts = Box<dyn Iterator<Item = Result<Table, String>> + Send>;

pub trait TypedTable: Send + Sync {
    /// For the page to show.
    fn format(&self) -> &'static str;

    fn fields(&self) -> Vec<Field>;

    /// It may be an estimate.
    fn row_count(&self) -> u64;

    /// The rows in order, a part at a time, with just these columns in this order. Each table's `lines` number its
    /// rows from the first of all. The error is for the user.
    fn parts(self: Arc<Self>, columns: Vec<usize>) -> Parts;
}

/// The tables are one input, so they must have the same fields.
pub fn typed_source(tables: Vec<Arc<dyn TypedTable>>, options: &Options) -> Result<Arc<dyn TableSource>, ReadError> {
    let stored = tables.first().map(|table| table.fields()).unwrap_or_default();
    if tables.iter().any(|table| table.fields() != stored) {
        return Err(ReadError::Refused("its files do not all have the same columns and types".into()));
    }
    let conversion = Conversion::new(&stored, options)?;
    let description = Description {
        rows: tables.iter().map(|table| table.row_count()).sum(),
        format: tables.first().map_or("", |table| table.format()),
        ..conversion.description()
    };
    Ok(Arc::new(TypedSource { tables, conversion, description }))
}

/// What the read options do to typed rows: declared names and types, and the time column.
#[derive(Clone)]
pub struct Conversion {
    stored: Vec<Field>,
    /// One for each stored field.
    fields: Vec<Field>,
    time: Option<usize>,
    options: Options,
    keeps_timeless_rows: bool,
}

impl Conversion {
    pub fn new(stored: &[Field], options: &Options) -> Result<Self, ReadError> {
        let names = || stored.iter().map(|field| &field.name);
        let mut fields = stored.to_vec();
        for chosen in &options.overrides {
            names().position(|name| *name == chosen.name).into_iter().for_each(|column| fields[column].ty = chosen.ty);
        }
        for declared in &options.declared {
            fields[find_declared(&declared.name, names())?] = declared.clone();
        }
        let time = match &options.time {
            TimeColumn::None => None,
            // With no survey, it is not known that a guess would cost no row and reorder none.
            TimeColumn::Pick if options.guess.is_optional => None,
            TimeColumn::Pick => (0..stored.len())
                .filter(|&column| fields[column].ty == Type::Time)
                .min_by_key(|&column| time_word_rank(&stored[column].name).unwrap_or(usize::MAX)),
            TimeColumn::AnyOf(wanted) => wanted.iter().find_map(|name| find_column(name, names())),
            TimeColumn::Named(name) => {
                let missing = || ReadError::NoTimeColumn { column: name.clone(), found: names().cloned().collect() };
                Some(find_column(name, names()).ok_or_else(missing)?)
            }
        };
        Ok(Conversion { stored: stored.to_vec(), fields, time, options: options.clone(), keeps_timeless_rows: false })
    }

    pub fn description(&self) -> Description {
        Description {
            fields: self.fields.clone(),
            timed: self.time.is_some(),
            time_column: self.time.map(|column| self.stored[column].name.clone()),
            time_field: self.time,
            in_time_order: self.time.is_none(),
            ..Description::default()
        }
    }

    /// The table has the stored fields. A row that cannot be converted is rejected.
    pub fn apply(&self, mut table: Table) -> Piece {
        let (mut piece, mut kept) = (Piece::default(), vec![true; table.len()]);
        let mut reject = |table: &Table, row: usize, column: usize, ty: &str| {
            if std::mem::take(&mut kept[row]) {
                let (value, name) = (quoted(&table.value(row, column).to_string()), &self.stored[column].name);
                let reason = match table.columns[column][row].is_null() {
                    true => format!("no {ty} in column `{name}`"),
                    false => format!("{value} in column `{name}` is not a {ty}"),
                };
                piece.reject(table.lines[row], reason);
            }
        };
        if let Some(column) = self.time {
            let time = |row| self.time_of(table.value(row, column)).ok_or_else(|| reject(&table, row, column, "time"));
            table.times = Some((0..table.len()).map(time).map(|time| time.unwrap_or(NO_TIME)).collect());
        }
        for (column, field) in self.fields.iter().enumerate().filter(|(at, field)| field.ty != self.stored[*at].ty) {
            let converted = (0..table.len()).map(|row| {
                let cell = cell_of(&table.value(row, column), field.ty, &mut table.pool);
                cell.ok_or_else(|| reject(&table, row, column, &field.ty.to_string())).unwrap_or(Cell::NULL)
            });
            table.columns[column] = converted.collect();
        }
        table.fields.clone_from(&self.fields);
        retain_rows(&mut table, &kept);
        Piece { table, ..piece }
    }

    fn time_of(&self, value: Value) -> Option<Micros> {
        let time = match value {
            Value::Null => return self.keeps_timeless_rows.then_some(NO_TIME),
            Value::Time(time) => time,
            other => parse_time(&other.to_string(), &self.options).ok()??,
        };
        TIMES.contains(&time).then_some(time)
    }

    /// For a table that has only these of the stored columns, which include the time column.
    pub(crate) fn narrowed(&self, columns: &[usize], keeps_timeless_rows: bool) -> Conversion {
        let pick = |fields: &[Field]| columns.iter().map(|&column| fields[column].clone()).collect();
        let time = columns.iter().position(|&column| Some(column) == self.time);
        let (stored, fields) = (pick(&self.stored), pick(&self.fields));
        Conversion { stored, fields, time, options: self.options.clone(), keeps_timeless_rows }
    }
}

struct TypedSource {
    tables: Vec<Arc<dyn TypedTable>>,
    conversion: Conversion,
    description: Description,
}

impl TableSource for TypedSource {
    fn description(&self) -> &Description {
        &self.description
    }

    fn scan(&self, request: &ScanRequest) -> Result<Box<dyn Scan>, ReadError> {
        let Conversion { fields, time, .. } = &self.conversion;
        let is_read = |&column: &usize| (request.is_wanted)(&fields[column]) || Some(column) == *time;
        let columns: Vec<usize> = (0..fields.len()).filter(is_read).collect();
        let conversion = self.conversion.narrowed(&columns, request.keeps_timeless_rows);
        let parts = self.tables.clone().into_iter().flat_map(move |table| table.parts(columns.clone()));
        let pieces = parts.map(|part| Ok(Piece { table: part.map_err(ReadError::Refused)?, ..Piece::default() }));
        Ok(Box::new(TypedScan::new(Box::new(pieces), conversion, &self.description)))
    }
}

type Pieces = Box<dyn Iterator<Item = Result<Piece, ReadError>> + Send>;

/// Over pieces that have the stored fields.
pub(crate) struct TypedScan {
    pieces: Pieces,
    conversion: Conversion,
    held: Piece,
    rows: u64,
    rows_read: u64,
}

impl TypedScan {
    pub fn new(pieces: Pieces, conversion: Conversion, source: &Description) -> Self {
        let held = Piece::empty(&conversion.fields, source.timed);
        TypedScan { pieces, conversion, held, rows: source.rows, rows_read: 0 }
    }
}

impl Scan for TypedScan {
    fn step(&mut self) -> Result<bool, ReadError> {
        let Some(mut piece) = self.pieces.next().transpose()? else { return Ok(true) };
        let table = std::mem::take(&mut piece.table);
        self.rows_read += table.len() as u64 + piece.rejected_count;
        self.held.append(piece);
        self.held.append(self.conversion.apply(table));
        Ok(false)
    }

    fn held_bytes(&self) -> usize {
        self.held.table.bytes()
    }

    fn take(&mut self) -> Piece {
        self.held.take()
    }

    fn progress(&self) -> f64 {
        (self.rows_read as f64 / self.rows.max(1) as f64).min(1.0)
    }
}
