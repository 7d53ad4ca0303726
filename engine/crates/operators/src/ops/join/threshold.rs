//! Joins many rows with a single one, where a value of theirs is above, or below, one of its own.
//!
//! Keeping the rows in order would cost every change a search. Only the rows near the cut are listed instead, about the
//! square root of all, and the others are looked at again only once the cut has passed all of those.

use crate::ops::joint_test::{Pick, pick, pick_outputs};
use crate::ops::{Changes, Inputs, Operator, Round, Wiring};
use podium_data::{Batch, Cell, Lookup, Marks, RowSet, Sign, Type};
use podium_language::plan::Threshold;

/// The cut that no row passes.
const CLOSED: i128 = i128::MAX;

#[derive(Clone)]
pub struct ThresholdJoin {
    single_side: usize,
    /// Positions among the operands of the many rows, and of the single one.
    value: usize,
    bound: usize,
    passes_above: bool,
    takes_equal: bool,
    outputs: Vec<Pick>,
    single_types: Vec<Type>,
    /// All NULL while there is none.
    single: Vec<Cell>,
    /// A row passes if its [key](ThresholdJoin::key) is at least this.
    cut: i128,
    /// The keys of the `near` rows. The cut is within it, or at its end.
    band: std::ops::Range<i128>,
    near: Vec<u32>,
    /// The rows past the band.
    far_passing: Vec<u32>,
    rows: RowSet,
    /// By slot.
    entries: Vec<Entry>,
    lookup: Lookup,
    emptied: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    copies: u32,
    /// In its list, if it is in one.
    position: u32,
}

/// The least cell of type `ty` whose value is above the bound or, unless `is_strict`, equal to it.
fn least_cell_from(bound: Cell, bound_type: Type, ty: Type, is_strict: bool) -> i128 {
    const FAR: f64 = 1e30;
    match (ty, bound_type) {
        (Type::Int, Type::Float) if is_strict => bound.float().clamp(-FAR, FAR).floor() as i128 + 1,
        (Type::Int, Type::Float) => bound.float().clamp(-FAR, FAR).ceil() as i128,
        (Type::Float, Type::Int) => {
            let nearest = bound.0 as f64;
            let is_short = (nearest as i128) < i128::from(bound.0) + i128::from(is_strict);
            i128::from(Cell::from_float(nearest).expect("an integer is finite").0) + i128::from(is_short)
        }
        _ => i128::from(bound.0) + i128::from(is_strict),
    }
}

impl ThresholdJoin {
    pub fn new(threshold: &Threshold, wiring: &mut Wiring) -> Self {
        let outputs = pick_outputs(wiring);
        let (value, bound) = (pick(threshold.value, wiring).1, pick(threshold.bound, wiring).1);
        let single_types = wiring.operands[threshold.single_side].types();
        ThresholdJoin {
            single_side: threshold.single_side,
            value,
            bound,
            passes_above: threshold.passes_above,
            takes_equal: threshold.takes_equal,
            outputs,
            single: vec![Cell::NULL; single_types.len()],
            single_types,
            cut: CLOSED,
            band: CLOSED..CLOSED,
            near: Vec::new(),
            far_passing: Vec::new(),
            rows: RowSet::new(wiring.operands[1 - threshold.single_side].types()),
            entries: Vec::new(),
            lookup: Lookup::default(),
            emptied: Vec::new(),
        }
    }

    /// Turned so that the greater ones pass. That of NULL is below every cut and band.
    #[inline]
    fn key(&self, value: Cell) -> i128 {
        match value.non_null() {
            None => i128::MIN,
            Some(Cell(value)) => (if self.passes_above { value } else { !value }).into(),
        }
    }

    fn key_at(&self, slot: u32) -> i128 {
        self.key(self.rows.get(slot)[self.value])
    }

    fn cut_for(&self, single: &[Cell]) -> i128 {
        let Some(bound) = single[self.bound].non_null() else { return CLOSED };
        let (ty, is_strict) = (self.rows.rows().types()[self.value], self.passes_above != self.takes_equal);
        let least = least_cell_from(bound, self.single_types[self.bound], ty, is_strict);
        if self.passes_above { least } else { -least }
    }

    #[inline]
    fn emit(&self, slot: u32, sign: Sign, out: &mut Batch) {
        let row = self.rows.get(slot);
        let cell =
            |&(side, position): &Pick| if side == self.single_side { self.single[position] } else { row[position] };
        out.push(self.outputs.iter().map(cell), sign);
    }

    fn emit_copies(&self, slot: u32, sign: Sign, out: &mut Batch) {
        (0..self.entries[slot as usize].copies).for_each(|_| self.emit(slot, sign, out));
    }

    #[inline]
    fn list(&mut self, slot: u32, key: i128) {
        if key >= self.band.start {
            let list = if key < self.band.end { &mut self.near } else { &mut self.far_passing };
            self.entries[slot as usize].position = list.len() as u32;
            list.push(slot);
        }
    }

    #[inline]
    fn unlist(&mut self, slot: u32, key: i128) {
        if key >= self.band.start {
            let list = if key < self.band.end { &mut self.near } else { &mut self.far_passing };
            let position = self.entries[slot as usize].position;
            list.swap_remove(position as usize);
            if let Some(&moved) = list.get(position as usize) {
                self.entries[moved as usize].position = position;
            }
        }
    }

    fn apply_many(&mut self, changes: Changes, out: &mut Batch) {
        let mut lookup = std::mem::take(&mut self.lookup);
        lookup.insert(&mut self.rows, changes.signs().len(), &|position| changes.column(position));
        self.entries.resize(self.rows.rows().slot_limit(), Entry::default());
        for ((&slot, &sign), &value) in lookup.slots().iter().zip(changes.signs()).zip(changes.column(self.value)) {
            let (key, copies) = (self.key(value), &mut self.entries[slot as usize].copies);
            *copies = copies.checked_add_signed(sign.into()).expect("only a row that is present goes");
            match (*copies, sign) {
                (0, _) => {
                    self.unlist(slot, key);
                    self.emptied.push(slot);
                }
                (1, 1) => self.list(slot, key),
                _ => {}
            }
            if key >= self.cut {
                self.emit(slot, sign, out);
            }
        }
        self.lookup = lookup;
        self.free_emptied();
    }

    /// A slot may be listed more than once, and may have been filled again.
    fn free_emptied(&mut self) {
        const FREED: u32 = u32::MAX;
        for &slot in &self.emptied {
            if self.entries[slot as usize].copies == 0 {
                self.rows.remove(slot);
                self.entries[slot as usize].copies = FREED;
            }
        }
        for slot in self.emptied.drain(..) {
            let copies = &mut self.entries[slot as usize].copies;
            *copies = if *copies == FREED { 0 } else { *copies };
        }
    }

    fn apply_single(&mut self, changes: Changes, out: &mut Batch) {
        let Some(&sign) = changes.signs().last() else { return };
        let cell = |position| changes.column(position).last().copied().filter(|_| sign > 0).unwrap_or(Cell::NULL);
        let single: Vec<Cell> = (0..self.single.len()).map(cell).collect();
        let differs = |&(side, position): &Pick| side == self.single_side && single[position] != self.single[position];
        let (cut, is_shown) = (self.cut_for(&single), self.outputs.iter().any(differs));
        if is_shown {
            self.emit_all(-1, out);
            self.move_cut(cut, None);
            self.single = single;
            self.emit_all(1, out);
        } else {
            self.single = single;
            self.move_cut(cut, Some(out));
        }
    }

    fn emit_all(&self, sign: Sign, out: &mut Batch) {
        let near = self.near.iter().filter(|&&slot| self.key_at(slot) >= self.cut);
        self.far_passing.iter().chain(near).for_each(|&slot| self.emit_copies(slot, sign, out));
    }

    fn move_cut(&mut self, cut: i128, out: Option<&mut Batch>) {
        let before = std::mem::replace(&mut self.cut, cut);
        if cut == before {
            return;
        }
        let is_band_good = (self.band.start..=self.band.end).contains(&cut) && self.near.len() <= 8 * self.reach();
        let all: Vec<u32> = if is_band_good { Vec::new() } else { self.present().collect() };
        if let Some(out) = out {
            let (passed, sign) = if cut < before { (cut..before, 1) } else { (before..cut, -1) };
            let candidates = if is_band_good { &self.near } else { &all };
            let crossing = candidates.iter().filter(|&&slot| passed.contains(&self.key_at(slot)));
            crossing.for_each(|&slot| self.emit_copies(slot, sign, out));
        }
        if !is_band_good {
            self.centre_band(&all);
        }
    }

    fn present(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.entries).filter(|(_, entry)| entry.copies > 0).map(|(slot, _)| slot)
    }

    /// How many rows the band takes in on either side of the cut.
    fn reach(&self) -> usize {
        self.entries.len().isqrt() + 1
    }

    /// It stops short of the rows at its edges, so a mass of equal values is never within it.
    fn centre_band(&mut self, slots: &[u32]) {
        let keys = slots.iter().map(|&slot| self.key_at(slot));
        let (mut passing, mut failing): (Vec<i128>, Vec<i128>) = keys.partition(|&key| key >= self.cut);
        let reach = self.reach();
        let start = failing.len().checked_sub(reach).map_or(i128::MIN, |at| *failing.select_nth_unstable(at).1) + 1;
        let end = if passing.len() > reach { *passing.select_nth_unstable(reach).1 } else { CLOSED };
        self.band = start..end;
        self.near.clear();
        self.far_passing.clear();
        slots.iter().for_each(|&slot| self.list(slot, self.key_at(slot)));
    }
}

impl Operator for ThresholdJoin {
    fn apply(&mut self, inputs: &Inputs, out: &mut Batch, _: &mut Round) -> Result<(), String> {
        self.apply_many(inputs.side(1 - self.single_side), out);
        self.apply_single(inputs.side(self.single_side), out);
        Ok(())
    }

    fn mark(&self, marks: &mut Marks) {
        self.rows.mark(marks);
        marks.row(&self.single, &self.single_types);
    }

    fn bytes(&self) -> usize {
        let listed = self.near.capacity() + self.far_passing.capacity();
        self.rows.bytes() + self.entries.capacity() * size_of::<Entry>() + listed * size_of::<u32>()
    }
}
