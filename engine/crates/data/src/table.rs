use super::{Cell, Field, Micros, Pool, Value};

/// Rows as they were loaded: a whole file, or the latest part of a feed. It owns its strings.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub fields: Vec<Field>,
    pub columns: Vec<Vec<Cell>>,
    pub pool: Pool,
    /// Each row's event time, unless the source is untimed.
    pub times: Option<Vec<Micros>>,
    /// Each row's line in its source, from 1, for messages.
    pub lines: Vec<u64>,
}

impl Table {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn value(&self, row: usize, column: usize) -> Value {
        self.pool.value(self.columns[column][row], self.fields[column].ty)
    }

    pub fn values(&self, row: usize) -> impl Iterator<Item = Value> {
        (0..self.columns.len()).map(move |column| self.value(row, column))
    }

    pub fn bytes(&self) -> usize {
        self.len() * size_of::<Cell>() * (self.columns.len() + 2) + self.pool.bytes()
    }
}

/// A row that was left out, and why. The reason quotes the offending value or key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejected {
    pub line: u64,
    pub reason: String,
}
