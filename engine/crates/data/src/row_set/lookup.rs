//! Finds the slots of a whole batch of rows.
//!
//! Each row's slot is first guessed and checked in short loops without branches, so that the processor overlaps their
//! cache misses. Only the rows that this leaves are looked up one by one.

use super::{RowSet, VACANT, mix, tag_of_hash};
use crate::Cell;

/// Guessing does not pay for fewer rows than this.
const FEWEST_GUESSED: usize = 8;

/// Room for lookups, kept between batches.
#[derive(Clone, Default)]
pub struct Lookup {
    slots: Vec<u32>,
    hashes: Vec<u64>,
    missed: Vec<u32>,
    row: Vec<Cell>,
}

impl Lookup {
    /// The slot of a row that is not in the set.
    pub const ABSENT: u32 = VACANT.slot;

    /// For each row of the last batch.
    pub fn slots(&self) -> &[u32] {
        &self.slots
    }

    /// `column` gives the `len` rows' cells at each position.
    pub fn find<'a>(&mut self, set: &RowSet, len: usize, column: &dyn Fn(usize) -> &'a [Cell]) {
        self.guess(set, len, column);
        self.look_up_missed(set.width(), column, |row| set.find(row).unwrap_or(Self::ABSENT));
    }

    /// As [`Lookup::find`], but adds the rows that are new.
    pub fn insert<'a>(&mut self, set: &mut RowSet, len: usize, column: &dyn Fn(usize) -> &'a [Cell]) {
        if len < FEWEST_GUESSED && set.width() == 1 {
            self.slots.clear();
            return column(0).iter().for_each(|&key| self.slots.push(set.insert(&[key])));
        }
        self.guess(set, len, column);
        self.look_up_missed(set.width(), column, |row| set.insert(row));
    }

    fn guess<'a>(&mut self, set: &RowSet, len: usize, column: &dyn Fn(usize) -> &'a [Cell]) {
        self.slots.clear();
        if len < FEWEST_GUESSED || set.is_empty() {
            self.slots.resize(len, Self::ABSENT);
        } else if 2 * set.hashed < set.len {
            let direct = &set.direct[..];
            let guess =
                |&Cell(key)| if (key as u64) < direct.len() as u64 { direct[key as usize] } else { Self::ABSENT };
            self.slots.extend(column(0).iter().map(guess));
        } else {
            self.guess_by_hash(set, len, column);
        }
    }

    /// Tries only the first bucket of each row.
    fn guess_by_hash<'a>(&mut self, set: &RowSet, len: usize, column: &dyn Fn(usize) -> &'a [Cell]) {
        self.hashes.clear();
        self.hashes.resize(len, 0);
        for position in 0..set.width() {
            self.hashes.iter_mut().zip(column(position)).for_each(|(hash, cell)| *hash = mix(*hash, cell));
        }
        let (buckets, mask) = (&set.buckets[..], set.buckets.len() - 1);
        self.slots.extend(self.hashes.iter().map(|&hash| buckets[tag_of_hash(hash) as usize & mask].slot));
        for position in 0..set.width() {
            let held = set.rows.column(position);
            for (slot, &cell) in self.slots.iter_mut().zip(column(position)) {
                // An absent row is compared with that in slot 0, and stays absent either way.
                let checked = slot.wrapping_add(u32::from(*slot == Self::ABSENT));
                *slot |= u32::from(held(checked) != cell).wrapping_neg();
            }
        }
    }

    #[inline(always)]
    fn look_up_missed<'a>(
        &mut self,
        width: usize,
        column: &dyn Fn(usize) -> &'a [Cell],
        mut look_up: impl FnMut(&[Cell]) -> u32,
    ) {
        self.missed.resize(self.slots.len(), 0);
        let (slots, missed, mut count) = (&mut self.slots[..], &mut self.missed[..], 0);
        for (index, &slot) in slots.iter().enumerate() {
            missed[count] = index as u32;
            count += usize::from(slot == Self::ABSENT);
        }
        let missed = missed[..count].iter().map(|&index| index as usize);
        match width {
            1 => {
                let only = column(0);
                missed.for_each(|index| slots[index] = look_up(&[only[index]]));
            }
            2 => {
                let (first, second) = (column(0), column(1));
                missed.for_each(|index| slots[index] = look_up(&[first[index], second[index]]));
            }
            _ => missed.for_each(|index| {
                self.row.clear();
                self.row.extend((0..width).map(|position| column(position)[index]));
                slots[index] = look_up(&self.row);
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Type;

    #[test]
    fn a_batch_gets_the_slots_that_its_rows_would_get_one_by_one() {
        let (mut random, mut lookup) = (fastrand::Rng::with_seed(3), Lookup::default());
        for (width, keys) in [(0, 0..1), (1, -30..400), (1, -400..30), (2, 0..20), (3, -3..4)] {
            let (mut set, mut expected) = (RowSet::new(vec![Type::Int; width]), RowSet::new(vec![Type::Int; width]));
            for _ in 0..300 {
                let len = random.usize(..40);
                let mut cell = |_| if random.u8(..20) == 0 { Cell::NULL } else { Cell(random.i64(keys.clone())) };
                let columns: Vec<Vec<Cell>> = (0..width).map(|_| (0..len).map(&mut cell).collect()).collect();
                let rows = (0..len).map(|index| columns.iter().map(|column| column[index]).collect::<Vec<_>>());
                lookup.find(&set, len, &|position| &columns[position]);
                let found: Vec<u32> = rows.clone().map(|row| expected.find(&row).unwrap_or(Lookup::ABSENT)).collect();
                assert_eq!(lookup.slots(), found);
                lookup.insert(&mut set, len, &|position| &columns[position]);
                assert_eq!(lookup.slots(), rows.map(|row| expected.insert(&row)).collect::<Vec<_>>());
                for slot in set.slots().filter(|_| random.u8(..10) == 0).collect::<Vec<_>>() {
                    set.remove(slot);
                    expected.remove(slot);
                }
            }
        }
    }
}
