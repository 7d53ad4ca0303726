//! The rows of a join that wait for partners.

use crate::operator::text_bytes;
use podium_data::{Cell, Marks, Pool, RowSet, Type};

const NONE: u32 = u32::MAX;
/// A row's link and flag, and at worst a key of its own in the index.
pub const INDEX_BYTES_PER_ROW: usize = 40;

/// Rows in arrival order, chained by the value of some columns. With no such columns, all are in one chain.
pub struct Held {
    types: Vec<Type>,
    key_columns: Vec<usize>,
    cells: Vec<Cell>,
    keys: RowSet,
    /// The first and last row with each key.
    chains: Vec<(u32, u32)>,
    next: Vec<u32>,
    pub matched: Vec<bool>,
    key: Vec<Cell>,
    bytes: usize,
}

impl Held {
    pub fn new(types: Vec<Type>, key_columns: Vec<usize>) -> Self {
        Held {
            keys: RowSet::new(key_columns.iter().map(|&column| types[column]).collect()),
            types,
            key_columns,
            cells: Vec::new(),
            chains: Vec::new(),
            next: Vec::new(),
            matched: Vec::new(),
            key: Vec::new(),
            bytes: 0,
        }
    }

    pub fn clear(&mut self) {
        if !self.keys.is_empty() {
            self.keys = RowSet::new(self.keys.rows().types().to_vec());
        }
        self.cells.clear();
        self.chains.clear();
        self.next.clear();
        self.matched.clear();
        self.bytes = 0;
    }

    #[inline]
    pub fn add(&mut self, row: impl Iterator<Item = Cell>, pool: &Pool) {
        let (number, start) = (self.next.len() as u32, self.cells.len());
        self.cells.extend(row);
        self.next.push(NONE);
        self.matched.push(false);
        let row = &self.cells[start..];
        let texts = row.iter().zip(&self.types).filter(|(_, ty)| **ty == Type::Text);
        self.bytes += size_of_val(row) + INDEX_BYTES_PER_ROW;
        self.bytes += texts.map(|(&cell, _)| text_bytes(cell, pool)).sum::<usize>();

        self.key.clear();
        self.key.extend(self.key_columns.iter().map(|&column| row[column]));
        if self.key.contains(&Cell::NULL) {
            return;
        }
        let chain = if self.key.is_empty() { 0 } else { self.keys.insert(&self.key) as usize };
        match self.chains.get_mut(chain) {
            Some((_, last)) => self.next[std::mem::replace(last, number) as usize] = number,
            None => self.chains.push((number, number)),
        }
    }

    #[inline]
    pub fn first_with(&mut self, key: impl Iterator<Item = Cell>) -> Option<usize> {
        self.key.clear();
        self.key.extend(key);
        let chain = if self.key.is_empty() { 0 } else { self.keys.find(&self.key)? as usize };
        self.chains.get(chain).map(|&(first, _)| first as usize)
    }

    #[inline]
    pub fn next_after(&self, row: usize) -> Option<usize> {
        Some(self.next[row]).filter(|&next| next != NONE).map(|next| next as usize)
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[Cell] {
        &self.cells[row * self.types.len()..][..self.types.len()]
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn mark(&self, marks: &mut Marks) {
        marks.rows(&self.cells, self.types.len(), &self.types);
    }
}
