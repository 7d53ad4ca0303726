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
    /// It has no rows yet.
    pub fn blank(fields: &[Field], is_timed: bool) -> Self {
        let (fields, columns) = (fields.to_vec(), vec![Vec::new(); fields.len()]);
        Table { fields, columns, times: is_timed.then(Vec::new), ..Table::default() }
    }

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

    /// About one row in `stride`. They are scattered, so that data which repeats with a period is not sampled in step
    /// with it, and another `draw` scatters them otherwise.
    pub fn scattered_rows(&self, stride: usize, draw: usize) -> impl Iterator<Item = usize> {
        let scattered = move |row: usize| row + (draw + row / stride).wrapping_mul(0x9E37_79B9) / 7 % stride;
        (0..self.len()).step_by(stride).map(scattered).filter(|&row| row < self.len())
    }

    pub fn bytes(&self) -> usize {
        self.len() * size_of::<Cell>() * (self.columns.len() + 2) + self.pool.bytes()
    }
}

/// The clock after each of these times has arrived: the newest so far.
pub fn clocks_after(before: Option<Micros>, times: &[Micros]) -> impl Iterator<Item = Micros> {
    times.iter().scan(before.unwrap_or(Micros::MIN), |clock, &time| {
        *clock = time.max(*clock);
        Some(*clock)
    })
}

/// A row that was left out, and why. The reason quotes the offending value or key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejected {
    pub line: u64,
    pub reason: String,
}
