//! What every kind of file becomes: a table that is described once, and then scanned.

use crate::{Doubt, Notation, Notice, Picked, ReadError, Spellings, append_rows};
use podium_data::diagnostic::find_named;
use podium_data::zones::Zone;
use podium_data::{Cell, Field, Micros, Rejected, Table};

/// In [`Table::times`], an arriving event that names no time.
pub const NO_TIME: Micros = Cell::NULL.0;

#[derive(Clone, Debug, Default)]
pub struct Description {
    pub fields: Vec<Field>,
    /// By name, for the fields that were read from text.
    pub notations: Vec<(String, Notation)>,
    /// Whether its tables have `times`.
    pub timed: bool,
    /// The column that gives each row its time, as the data calls it.
    pub time_column: Option<String>,
    /// The field that holds that column.
    pub time_field: Option<usize>,
    /// If the times are the starts of years, months or the like.
    pub period: Option<PeriodTime>,
    /// The text fields that hold only digits, each with the type that arithmetic takes it for.
    pub digit_strings: Vec<Field>,
    pub picked: Option<Picked>,
    /// It is known that no row has an earlier time than the one before it.
    pub in_time_order: bool,
    /// Some may yet be rejected.
    pub rows: u64,
    /// There was neither a header nor a row that could be read.
    pub is_empty: bool,
    /// Whether its rows name their values, so that a feed may yet bring another name.
    pub may_gain_columns: bool,
    /// Some of the columns that nothing declares were left out, as there are so many.
    pub omits_columns: bool,
    /// Such as `CSV` or `web server log`.
    pub format: &'static str,
    pub notices: Vec<Notice>,
    pub doubts: Vec<Doubt>,
    pub sheets: Sheets,
    /// Its columns for periods have become `time` and `value`.
    pub is_unpivoted: bool,
}

#[derive(Clone, Debug)]
pub struct PeriodTime {
    /// The columns that the times are made of.
    pub columns: Vec<String>,
    /// The zone at whose midnights they start, unless they have a time of day.
    pub zone_of_dates: Option<Zone>,
}

/// The sheets of a workbook, or the files of an archive.
#[derive(Clone, Debug, Default)]
pub struct Sheets {
    pub names: Vec<String>,
    /// The one that was read, if it was just one.
    pub chosen: Option<String>,
}

impl Description {
    pub fn notation(&self, field: &str) -> Option<&Notation> {
        self.notations.iter().find(|(name, _)| name == field).map(|(_, notation)| notation)
    }

    /// The memory that all the rows take as one table, without their strings.
    pub fn table_bytes(&self) -> u64 {
        self.rows * 8 * (self.fields.len() as u64 + 2)
    }
}

pub trait TableSource: Send + Sync {
    fn description(&self) -> &Description;

    /// A pass over the rows, in the order in which they are stored.
    fn scan(&self, request: &ScanRequest) -> Result<Box<dyn Scan>, ReadError>;
}

pub struct ScanRequest<'a> {
    /// Other fields are not converted, and cannot cost a row its place.
    pub is_wanted: &'a dyn Fn(&Field) -> bool,
    /// The caller takes one piece, at the end, so room is made for every row at once.
    pub is_whole: bool,
    /// Gives a row without a time [`NO_TIME`], instead of rejecting it.
    pub keeps_timeless_rows: bool,
}

pub trait Scan: Send {
    /// Reads a little more, and says whether that was the end.
    fn step(&mut self) -> Result<bool, ReadError>;

    /// What the rows that have not been taken hold.
    fn held_bytes(&self) -> usize;

    fn take(&mut self) -> Piece;

    /// Of all the rows that were read, if the options ask for them and the format is text.
    fn take_spellings(&mut self) -> Option<Spellings> {
        None
    }

    /// From 0 to 1.
    fn progress(&self) -> f64;
}

/// The rows read since the last piece was taken.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub table: Table,
    /// The first [`REJECTED_ROWS_LISTED`](podium_data::limits::REJECTED_ROWS_LISTED) of the rows that were left out.
    pub rejected: Vec<Rejected>,
    pub rejected_count: u64,
}

impl Piece {
    pub(crate) fn empty(fields: &[Field], timed: bool) -> Piece {
        Piece { table: Table::blank(fields, timed), ..Piece::default() }
    }

    /// Its rows, if it has any, have the same fields.
    pub(crate) fn append(&mut self, Piece { table, rejected, rejected_count }: Piece) {
        if !table.is_empty() {
            append_rows(&table, 0..table.len(), &mut self.table);
        }
        self.rejected_count += rejected_count - rejected.len() as u64;
        rejected.into_iter().for_each(|row| self.reject(row.line, row.reason));
    }

    /// Leaves an empty one with the same fields.
    pub(crate) fn take(&mut self) -> Piece {
        std::mem::replace(self, Piece::empty(&self.table.fields, self.table.times.is_some()))
    }

    pub(crate) fn reject(&mut self, line: u64, reason: String) {
        self.rejected_count += 1;
        if self.rejected.len() < podium_data::limits::REJECTED_ROWS_LISTED {
            self.rejected.push(Rejected { line, reason });
        }
    }
}

/// The column that a person means by a name: outer spaces do not count, nor letter case unless it tells two apart.
pub fn find_column<'a>(name: &str, columns: impl IntoIterator<Item = &'a String>) -> Option<usize> {
    find_named(name.trim(), columns.into_iter().enumerate(), |(_, column)| column.trim()).first().map(|found| found.0)
}

/// As [`find_column`], for a column that a program declares and the data must therefore have.
pub fn find_declared<'a>(
    name: &str,
    columns: impl IntoIterator<Item = &'a String> + Clone,
) -> Result<usize, ReadError> {
    find_column(name, columns.clone())
        .ok_or_else(|| ReadError::MissingColumn { column: name.into(), found: columns.into_iter().cloned().collect() })
}

/// Whether these are the columns of a table with no header, which a schema of as many would name.
pub fn takes_declared_names(fields: &[Field], declared: &[Field]) -> bool {
    // An adapter's rows have two cells more.
    [declared.len(), declared.len() + 2].contains(&fields.len())
        && fields.iter().zip(1..).all(|(field, place)| field.name == format!("column{place}"))
}
