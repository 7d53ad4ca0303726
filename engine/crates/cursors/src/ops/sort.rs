//! Stable sorting, of a whole input or within each run of an ordered one.

use std::ops::Range;

use super::runs::{ByRuns, Gather};
use super::sorter::Sorter;
use crate::error::Result;
use crate::operator::{Context, Feed, append, held_bytes, mark_batch};
use podium_data::{Batch, Cell, Marks, Pool, RowOrder, SortKey, Type};

/// Up to this much is sorted as cells, which saves encoding it.
const CELL_SORT_BYTES: usize = 1 << 20;

pub struct SortSpec {
    pub order: RowOrder,
    /// The input is already in the order of this many of the keys.
    pub sorted_keys: usize,
    /// No more rows than this will be read.
    pub keep: usize,
    /// It gets one of this many parts of an operator's share of the budget.
    pub sharing: usize,
}

impl SortSpec {
    pub fn by(keys: Vec<SortKey>) -> Self {
        SortSpec { order: RowOrder(keys), sorted_keys: 0, keep: usize::MAX, sharing: 1 }
    }
}

pub struct Sort {
    spec: SortSpec,
    types: Vec<Type>,
    rows: Batch,
    rows_bytes: usize,
    /// Takes over when the rows are too many to sort as cells.
    sorter: Option<Sorter>,
}

impl Sort {
    pub fn feed(input: Feed, spec: SortSpec) -> Feed {
        if spec.sorted_keys == spec.order.0.len() {
            return input;
        }
        let types = input.types.clone();
        let run_columns = spec.order.0[..spec.sorted_keys].iter().map(|key| key.column).collect();
        ByRuns::feed(input, run_columns, Sort::new(spec, types.clone()), types)
    }

    pub fn new(spec: SortSpec, types: Vec<Type>) -> Self {
        Sort { spec, rows: Batch::new(types.len()), types, rows_bytes: 0, sorter: None }
    }

    fn sort_cells(&self, pool: &Pool) -> Batch {
        let columns = &self.rows.columns;
        let (run_keys, keys) = self.spec.order.0.split_at(self.spec.sorted_keys);
        let mut runs = vec![0; self.rows.len()];
        for row in 1..runs.len() {
            let goes_on = run_keys.iter().all(|key| columns[key.column][row] == columns[key.column][row - 1]);
            runs[row] = if goes_on { runs[row - 1] } else { row as u32 };
        }
        let counted = if let [key] = keys { sort_by_counting(&columns[key.column], key, &runs) } else { None };
        let sorted = counted.unwrap_or_else(|| self.sort_by_comparing(keys, &runs, pool));
        let gather = |column: &Vec<Cell>| sorted.iter().map(|&row| column[row as usize]).collect();
        Batch { columns: columns.iter().map(gather).collect(), signs: self.rows.signs.clone() }
    }

    /// `runs` has the first row of each row's run.
    fn sort_by_comparing(&self, keys: &[SortKey], runs: &[u32], pool: &Pool) -> Vec<u32> {
        let columns = &self.rows.columns;
        let leads_decide = keys.len() == 1 && !keys[0].ty.is_pooled();
        let row = |place: &u128| *place as u32 as usize;
        let compare = |a: &u128, b: &u128| {
            self.spec.order.compare_by(|column| (columns[column][row(a)], columns[column][row(b)]), pool).then(a.cmp(b))
        };
        let leads = columns[keys[0].column].iter().map(|&cell| lead(cell, &keys[0], pool));
        let mut places: Vec<u128> = leads.enumerate().map(|(row, lead)| lead << 32 | row as u128).collect();
        for run in places.chunk_by_mut(|a, b| runs[row(a)] == runs[row(b)]) {
            run.sort_unstable();
            if !leads_decide {
                run.chunk_by_mut(|a, b| a >> 32 == b >> 32).for_each(|tied| tied.sort_unstable_by(compare));
            }
        }
        places.into_iter().map(|place| place as u32).collect()
    }
}

/// For a key of few values, such as a day of the week: all rows are dealt out by value, then back into their runs.
/// That takes no comparisons, whose outcomes a processor cannot predict.
fn sort_by_counting(cells: &[Cell], key: &SortKey, runs: &[u32]) -> Option<Vec<u32>> {
    let (least, most) = (cells.iter().min()?.0, cells.iter().max()?.0);
    if key.ty.is_pooled() || most.abs_diff(least) > cells.len() as u64 || (least..=most).contains(&Cell::NULL.0) {
        return None;
    }
    let first = if key.descending { most } else { least };
    let bucket = |cell: &Cell| cell.0.abs_diff(first) as usize;
    let mut next_by_value = vec![0; most.abs_diff(least) as usize + 2];
    cells.iter().for_each(|cell| next_by_value[bucket(cell) + 1] += 1);
    (1..next_by_value.len()).for_each(|value| next_by_value[value] += next_by_value[value - 1]);
    let claim = |next: &mut u32| std::mem::replace(next, *next + 1) as usize;
    let (mut by_value, mut sorted) = (vec![0; cells.len()], vec![0; cells.len()]);
    cells.iter().zip(0..).for_each(|(cell, row)| by_value[claim(&mut next_by_value[bucket(cell)])] = row);
    let mut next_in_run = runs.to_vec();
    by_value.into_iter().for_each(|row: u32| sorted[claim(&mut next_in_run[runs[row as usize] as usize])] = row);
    Some(sorted)
}

/// A number that orders cells as `key` does, except that pooled values that start alike may tie.
#[inline]
fn lead(cell: Cell, key: &SortKey, pool: &Pool) -> u128 {
    let unsigned = |value: i64| value as u64 ^ (1 << 63);
    let ascending = match key.ty {
        _ if cell.is_null() => return if key.nulls_first { 0 } else { 2 << 64 },
        Type::Text => {
            let mut start = [0; 8];
            start.iter_mut().zip(pool.text(cell).bytes()).for_each(|(to, byte)| *to = byte);
            u64::from_be_bytes(start)
        }
        Type::Decimal { .. } => unsigned(pool.decimal_units(cell).clamp(i64::MIN.into(), i64::MAX.into()) as i64),
        _ => unsigned(cell.0),
    };
    1 << 64 | u128::from(if key.descending { !ascending } else { ascending })
}

impl Gather for Sort {
    fn catch_up(&mut self, cx: &mut Context) -> Result<bool> {
        self.sorter.as_mut().map_or(Ok(false), |sorter| sorter.catch_up(&mut cx.spill))
    }

    fn add(&mut self, batch: &Batch, rows: Range<usize>, cx: &mut Context) -> Result<()> {
        if let Some(sorter) = &mut self.sorter {
            sorter.add(batch, rows, &cx.env.pool);
            return Ok(());
        }
        self.rows_bytes += held_bytes(batch, &self.types, rows.clone(), &cx.env.pool);
        append(&mut self.rows, batch, rows);
        let budget_bytes = cx.share_bytes / self.spec.sharing;
        if self.rows_bytes > CELL_SORT_BYTES.min(budget_bytes) {
            let sorter = Sorter::new(self.types.clone(), self.spec.order.clone(), self.spec.keep, budget_bytes);
            self.sorter.insert(sorter).add(&self.rows, 0..self.rows.len(), &cx.env.pool);
            self.rows.clear();
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) -> Feed {
        let sorted = match self.sorter.take() {
            Some(sorter) => Feed::new(sorter, self.types.clone()),
            None => Feed::of_rows(self.sort_cells(&cx.env.pool), self.types.clone()),
        };
        self.rows.clear();
        self.rows_bytes = 0;
        sorted
    }

    fn mark(&self, marks: &mut Marks) {
        mark_batch(&self.rows, &self.types, marks);
    }
}
