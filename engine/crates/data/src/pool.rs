//! The dictionary behind string cells, and behind decimals too wide for a cell.
//!
//! Codes are reclaimed by mark and sweep, which spares operators from counting references row by row.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Cell, Decimal, Type, Value};

/// Decimal cells below this are `i64::MIN` plus a code; the others are the units themselves.
const LOWEST_INLINE_DECIMAL: i64 = -(1 << 62);
/// An entry's pointer, reference counts, allocation header and place in the index.
const BYTES_PER_ENTRY: usize = 56;

#[derive(Clone, Debug, Default)]
pub struct Pool {
    entries: Vec<Option<Arc<str>>>,
    codes: HashTable<u32>,
    free: Vec<u32>,
    text_bytes: usize,
    /// The codes that [`Pool::intern_counted`] has added, and the size of their strings.
    counted: Vec<Cell>,
    counted_bytes: usize,
}

impl Pool {
    pub fn with_capacity(strings: usize) -> Self {
        Pool { entries: Vec::with_capacity(strings), codes: HashTable::with_capacity(strings), ..Pool::default() }
    }

    pub fn intern(&mut self, text: &str) -> Cell {
        self.intern_with(text, || text.into())
    }

    /// As [`Pool::intern`], but shares the text instead of copying it.
    pub fn intern_shared(&mut self, text: &Arc<str>) -> Cell {
        self.intern_with(text, || text.clone())
    }

    /// As [`Pool::intern`], but a new string counts toward [`Pool::counted_bytes`] until it is swept.
    pub fn intern_counted(&mut self, text: &str) -> Cell {
        let (known, cell) = (self.codes.len(), self.intern(text));
        if self.codes.len() > known {
            self.counted.push(cell);
            self.counted_bytes += text.len();
        }
        cell
    }

    #[inline]
    pub fn counted_bytes(&self) -> usize {
        self.counted_bytes
    }

    #[inline]
    fn intern_with(&mut self, text: &str, own: impl FnOnce() -> Arc<str>) -> Cell {
        let hash = FxBuildHasher.hash_one(text);
        if let Some(&code) = self.codes.find(hash, |&code| self.entries[code as usize].as_deref() == Some(text)) {
            return Cell(code.into());
        }
        let code = self.free.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() as u32 - 1
        });
        self.entries[code as usize] = Some(own());
        self.text_bytes += text.len();
        let rehash = |&code: &u32| FxBuildHasher.hash_one(self.entries[code as usize].as_deref().unwrap_or_default());
        self.codes.insert_unique(hash, code, rehash);
        Cell(code.into())
    }

    #[inline]
    pub fn text(&self, cell: Cell) -> &Arc<str> {
        self.entries[cell.0 as usize].as_ref().expect("a code in use was marked")
    }

    /// Whether `code` now stands for this very allocation, which is cheaper to ask than to hash the text.
    #[inline]
    pub fn holds(&self, code: u32, text: &Arc<str>) -> bool {
        matches!(self.entries.get(code as usize), Some(Some(held)) if Arc::ptr_eq(held, text))
    }

    pub fn decimal_cell(&mut self, units: i128) -> Cell {
        match i64::try_from(units) {
            Ok(small) if (LOWEST_INLINE_DECIMAL..-LOWEST_INLINE_DECIMAL).contains(&small) => Cell(small),
            _ => Cell(i64::MIN + self.intern(&units.to_string()).0),
        }
    }

    pub fn decimal_units(&self, cell: Cell) -> i128 {
        match wide_decimal_code(cell) {
            Some(code) => self.text(code).parse().expect("a wide decimal is stored as digits"),
            None => cell.0.into(),
        }
    }

    /// The cell for a value, in the value's own type. What has no cell (see [`Cell::from_int`]) becomes NULL.
    pub fn cell(&mut self, value: &Value) -> Cell {
        match value {
            Value::Null => Cell::NULL,
            Value::Bool(value) => Cell::from_bool(*value),
            Value::Int(value) | Value::Time(value) | Value::Interval(value) => Cell(*value),
            Value::Float(value) => Cell::from_float(*value).unwrap_or(Cell::NULL),
            Value::Decimal(value) => self.decimal_cell(value.units),
            Value::Text(text) => self.intern_shared(text),
        }
    }

    pub fn value(&self, cell: Cell, ty: Type) -> Value {
        match ty {
            _ if cell.is_null() => Value::Null,
            Type::Null => Value::Null,
            Type::Bool => Value::Bool(cell == Cell::TRUE),
            Type::Int => Value::Int(cell.0),
            Type::Float => Value::Float(cell.float()),
            Type::Decimal { scale, .. } => Value::Decimal(Decimal { units: self.decimal_units(cell), scale }),
            Type::Text => Value::Text(self.text(cell).clone()),
            Type::Time => Value::Time(cell.0),
            Type::Interval => Value::Interval(cell.0),
        }
    }

    /// This pool's cell for a cell of another pool.
    pub fn import(&mut self, cell: Cell, ty: Type, from: &Pool) -> Cell {
        match ty {
            _ if cell.is_null() => cell,
            Type::Text => self.intern_shared(from.text(cell)),
            Type::Decimal { .. } => self.decimal_cell(from.decimal_units(cell)),
            _ => cell,
        }
    }

    /// One more than the highest code, for tables indexed by code.
    pub fn code_limit(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.codes.len() * BYTES_PER_ENTRY + self.text_bytes
    }

    pub fn marks(&self) -> Marks {
        Marks { used: vec![false; self.entries.len()] }
    }

    /// Frees every code that is not marked.
    pub fn sweep(&mut self, marks: &Marks) {
        self.counted.retain(|cell| marks.used[cell.0 as usize]);
        self.counted_bytes = self.counted.iter().map(|&cell| self.text(cell).len()).sum();
        self.codes.retain(|&mut code| {
            let used = marks.used[code as usize];
            if !used {
                self.text_bytes -= self.entries[code as usize].take().map_or(0, |text| text.len());
                self.free.push(code);
            }
            used
        });
    }
}

fn wide_decimal_code(cell: Cell) -> Option<Cell> {
    (cell.0 < LOWEST_INLINE_DECIMAL).then(|| Cell(cell.0 - i64::MIN))
}

#[inline]
fn code_of(cell: Cell, ty: Type) -> Option<Cell> {
    match ty {
        Type::Text => cell.non_null(),
        Type::Decimal { .. } => wide_decimal_code(cell),
        _ => None,
    }
}

/// The codes still in use, gathered before a [`Pool::sweep`].
pub struct Marks {
    used: Vec<bool>,
}

impl Marks {
    #[inline]
    pub fn cell(&mut self, cell: Cell, ty: Type) {
        if let Some(code) = code_of(cell, ty) {
            self.used[code.0 as usize] = true;
        }
    }

    /// Whether the cell will still mean the same after the sweep.
    pub fn keeps(&self, cell: Cell, ty: Type) -> bool {
        code_of(cell, ty).is_none_or(|code| self.has_code(code.0 as usize))
    }

    pub fn row(&mut self, row: &[Cell], types: &[Type]) {
        row.iter().zip(types).for_each(|(&cell, &ty)| self.cell(cell, ty));
    }

    pub fn column<'a>(&mut self, cells: impl IntoIterator<Item = &'a Cell>, ty: Type) {
        if ty.is_pooled() {
            cells.into_iter().for_each(|&cell| self.cell(cell, ty));
        }
    }

    /// Of rows that lie side by side, `width` cells apart.
    pub fn rows(&mut self, cells: &[Cell], width: usize, types: &[Type]) {
        types.iter().enumerate().for_each(|(column, &ty)| self.column(cells.iter().skip(column).step_by(width), ty));
    }

    pub fn has_code(&self, code: usize) -> bool {
        self.used[code]
    }
}
