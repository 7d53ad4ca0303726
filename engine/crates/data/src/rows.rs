//! Rows stored side by side and known by small numbers, so that operators can keep their state in plain vectors.

use super::{Cell, Marks, Type};

/// Rows of one shape, each in a numbered slot. A vacant slot holds NULLs.
#[derive(Clone, Debug)]
pub struct Rows {
    types: Vec<Type>,
    cells: Vec<Cell>,
    slots: usize,
    free: Vec<u32>,
}

impl Rows {
    pub fn new(types: Vec<Type>) -> Self {
        Rows { types, cells: Vec::new(), slots: 0, free: Vec::new() }
    }

    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// One more than the highest slot ever used.
    pub fn slot_limit(&self) -> usize {
        self.slots
    }

    #[inline]
    pub fn get(&self, slot: u32) -> &[Cell] {
        let width = self.types.len();
        &self.cells[slot as usize * width..][..width]
    }

    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> &mut [Cell] {
        let width = self.types.len();
        &mut self.cells[slot as usize * width..][..width]
    }

    /// One column's cell, by slot.
    #[inline]
    pub fn column(&self, column: usize) -> impl Fn(u32) -> Cell {
        let (cells, width) = (&self.cells[..], self.types.len());
        move |slot| cells[slot as usize * width + column]
    }

    /// Sets the row in each of some slots from columns, two columns at a time so that rows are visited less often.
    pub fn scatter<'a>(&mut self, slots: &[Cell], column: impl Fn(usize) -> &'a [Cell]) {
        let (cells, width) = (&mut self.cells[..], self.types.len());
        let starts = slots.iter().map(|slot| slot.0 as usize * width);
        for at in (0..width - width % 2).step_by(2) {
            for (start, (&first, &second)) in starts.clone().zip(column(at).iter().zip(column(at + 1))) {
                cells[start + at..][..2].copy_from_slice(&[first, second]);
            }
        }
        if width % 2 == 1 {
            starts.zip(column(width - 1)).for_each(|(start, &cell)| cells[start + width - 1] = cell);
        }
    }

    #[inline]
    pub fn set(&mut self, slot: u32, row: impl IntoIterator<Item = Cell>) {
        self.get_mut(slot).iter_mut().zip(row).for_each(|(stored, cell)| *stored = cell);
    }

    #[inline]
    pub fn add(&mut self, row: impl IntoIterator<Item = Cell>) -> u32 {
        let slot = self.free.pop().unwrap_or(self.slots as u32);
        self.grow_to(slot as usize + 1);
        self.set(slot, row);
        slot
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        self.get_mut(slot).fill(Cell::NULL);
        self.free.push(slot);
    }

    /// For callers that choose slots themselves, and so never call `add` or `remove`.
    #[inline]
    pub fn grow_to(&mut self, slots: usize) {
        if slots > self.slots {
            self.slots = slots;
            self.cells.resize(slots * self.types.len(), Cell::NULL);
        }
    }

    pub fn mark(&self, marks: &mut Marks) {
        marks.rows(&self.cells, self.types.len(), &self.types);
    }

    pub fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Cell>()
    }
}
