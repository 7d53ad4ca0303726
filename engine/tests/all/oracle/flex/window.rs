//! The windows on either side of a Flex. What a step changed is found by comparing all the rows before and after it.

use std::collections::BTreeMap;

use podium_data::Opcode;

use super::interpret::Record;
use crate::oracle::query::Keep;

pub type Cells = [Option<i64>; 3];

pub type Key = Vec<(bool, Option<i64>)>;

fn nulls_last(cells: impl IntoIterator<Item = Option<i64>>) -> Key {
    cells.into_iter().map(|cell| (cell.is_none(), cell)).collect()
}

pub type Rows = BTreeMap<Key, Row>;

#[derive(Clone, Copy)]
pub struct Row {
    pub cells: Cells,
    pub time: i64,
    /// Counts the rows that any window has taken.
    pub arrival: usize,
}

#[derive(Clone, Copy)]
pub struct Change {
    pub record: Record,
    pub time: i64,
    pub old: Option<Cells>,
}

pub struct Window {
    /// If it is empty, rows sort by all their columns.
    key: &'static [usize],
    keep: Keep,
    pub rows: Rows,
}

impl Window {
    pub fn new(key: &'static [usize], keep: Keep) -> Window {
        Window { key, keep, rows: Rows::new() }
    }

    fn key(&self, row: &Row) -> Key {
        match self.key {
            [] => nulls_last(row.cells.into_iter().chain([Some(row.time), Some(row.arrival as i64)])),
            key => nulls_last(key.iter().map(|&column| row.cells[column])),
        }
    }

    /// The count and the sum of `v` for each `k`.
    pub fn totals(&self) -> Rows {
        let mut totals = Rows::new();
        for &Row { cells: [k, _, v], .. } in self.rows.values() {
            let empty = Row { cells: [k, Some(0), None], time: 0, arrival: 0 };
            let [_, count, sum] = &mut totals.entry(nulls_last([k])).or_insert(empty).cells;
            *count = count.map(|count| count + 1);
            *sum = v.map(|v| v + sum.unwrap_or(0)).or(*sum);
        }
        totals
    }

    fn leaves_at(&self, row: &Row) -> Option<i64> {
        match self.keep {
            Keep::Seconds(length) => Some(row.time + length),
            Keep::EverySeconds(length) => Some((row.time.div_euclid(length) + 1) * length),
            _ => None,
        }
    }

    /// When the next row leaves, then its time and its arrival.
    pub fn next_expiry(&self) -> Option<(i64, i64, usize)> {
        self.rows.values().filter_map(|row| Some((self.leaves_at(row)?, row.time, row.arrival))).min()
    }

    pub fn expire(&mut self, arrival: usize) {
        self.rows.retain(|_, row| row.arrival != arrival);
    }

    /// Takes all of `words` or none: one event, or the outputs of one handler.
    pub fn apply(&mut self, words: &[(Opcode, Row)], clock: i64) {
        let removes = |opcode| matches!(opcode, Opcode::Delete | Opcode::SafeDelete);
        let fits = |opcode, is_present: bool| match opcode {
            _ if self.keep != Keep::All => true,
            Opcode::Insert => !is_present,
            Opcode::Update | Opcode::Delete => is_present,
            _ => true,
        };
        let mut last_words: BTreeMap<Key, (Opcode, Row, bool)> = BTreeMap::new();
        for &(opcode, row) in words {
            let key = self.key(&row);
            let was_present = self.rows.contains_key(&key);
            let was_left_present = last_words.get(&key).map_or(was_present, |&(earlier, ..)| !removes(earlier));
            let is_good = fits(opcode, was_present) || fits(opcode, was_left_present);
            let has_null = self.key.iter().any(|&column| row.cells[column].is_none());
            let arrival = last_words.get(&key).map_or(row.arrival, |(_, first, _)| first.arrival);
            last_words.insert(key, (opcode, Row { arrival, ..row }, is_good && !has_null));
        }
        if last_words.values().any(|&(.., is_good)| !is_good) {
            return;
        }
        let mut last_words = Vec::from_iter(last_words);
        last_words.sort_by_key(|(_, (_, row, _))| row.arrival);
        for (key, (opcode, row, _)) in last_words {
            if self.leaves_at(&row).is_some_and(|time| time <= clock) {
                continue;
            }
            self.rows.remove(&key);
            if !removes(opcode) {
                self.make_room(row);
                self.rows.insert(key, row);
            }
        }
    }

    fn make_room(&mut self, row: Row) {
        let Keep::Rows { count, every, per_group } = self.keep else { return };
        let is_rival = |other: &Row| !per_group || other.cells[1] == row.cells[1];
        let rivals = || self.rows.values().filter(|other| is_rival(other));
        if rivals().count() == count {
            let oldest = rivals().map(|other| other.arrival).min();
            self.rows.retain(|_, other| !(is_rival(other) && (every || Some(other.arrival) == oldest)));
        }
    }
}

/// Deletes first, then the others, each in key order. A new time alone is a change only to a reader that `sees_time`.
pub fn net_changes(before: &Rows, after: &Rows, sees_time: bool) -> Vec<Change> {
    let time = |row: &Row| if sees_time { row.time } else { 0 };
    let is_same = |a: &Row, b: &Row| (a.cells, time(a)) == (b.cells, time(b));
    let change = |opcode, row: &Row, old| Change { record: Record { cells: row.cells, opcode }, time: time(row), old };
    let mut gone: Vec<&Row> = before.iter().filter(|(key, _)| !after.contains_key(*key)).map(|(_, row)| row).collect();
    let mut others = Vec::new();
    for (key, row) in after {
        match (before.get(key), gone.iter().rposition(|other| is_same(other, row))) {
            (Some(old), _) => others.extend((!is_same(old, row)).then(|| change(Opcode::Update, row, Some(old.cells)))),
            (None, Some(equal)) => _ = gone.remove(equal),
            (None, None) => others.push(change(Opcode::Insert, row, None)),
        }
    }
    gone.into_iter().map(|row| change(Opcode::Delete, row, None)).chain(others).collect()
}
