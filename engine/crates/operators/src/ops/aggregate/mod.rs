//! `GROUP BY`: a slot for each group, and for each aggregate its state by slot.

mod accumulators;
mod buffer;
mod exact_sum;
mod frequencies;
mod merge_tree;
mod moments;
mod ordered;
mod ordered_rows;
mod sequences;
mod state;
mod sums;

pub use accumulators::Accumulators;

use super::{Changes, Inputs, Operator, Round, Tick, Wiring};
use podium_data::{Batch, Cell, Lookup, Marks, RowSet, Sign, Type};
use podium_language::expr::{Env, ExprId};
use podium_language::plan::{AggregateCall, AggregateFunction, ColumnSource};

#[derive(Clone)]
pub struct Groups {
    key: Vec<usize>,
    keys: RowSet,
    groups: Vec<Group>,
    accumulators: Accumulators,
    results: Vec<Results>,
    outputs: Vec<Output>,
    /// The group of each change in the batch.
    lookup: Lookup,
    touched: Vec<Touched>,
    /// In step with `touched`: whether any result differs from the one shown.
    has_changed: Vec<bool>,
    emitted: Vec<Emitted>,
    emptied: Vec<u32>,
}

/// Twice its number of rows, plus one while it is touched. One word keeps more groups in the cache.
#[derive(Clone, Copy, Default)]
struct Group(i64);

impl Group {
    fn rows(self) -> i64 {
        self.0 >> 1
    }
}

#[derive(Clone, Copy, Default)]
struct Touched {
    slot: u32,
    /// The index of its first change, which has its key.
    first: u32,
    /// Before the batch, and after.
    rows: [i64; 2],
}

/// Twice an index into [`Groups::touched`], plus one for the new row and not the old.
type Emitted = u32;

/// Of any aggregate but `count(*)`, which every group has anyway.
#[derive(Clone)]
struct Results {
    ty: Type,
    /// By slot.
    shown: Vec<Cell>,
    /// By [`Emitted`].
    old_and_new: Vec<Cell>,
}

#[derive(Clone, Copy)]
enum Output {
    Key(usize),
    Rows,
    Result(usize),
    Slot,
}

impl Groups {
    pub fn new(keys: &[ExprId], calls: &[AggregateCall], wiring: &mut Wiring) -> Self {
        let (mut results, mut accumulated) = (Vec::new(), Vec::new());
        let output = |source: &&ColumnSource| match **source {
            ColumnSource::GroupKey(index) => Output::Key(index),
            ColumnSource::Aggregate(index) => {
                let call = &calls[index];
                if call.function == AggregateFunction::Count && call.args.is_empty() {
                    return Output::Rows;
                }
                accumulated.push(call.clone());
                results.push(Results { ty: call.ty, shown: Vec::new(), old_and_new: Vec::new() });
                Output::Result(results.len() - 1)
            }
            _ => Output::Slot,
        };
        let outputs = wiring.outputs.iter().map(output).collect();
        let retracts = wiring.retracts(0);
        let operands = &mut wiring.operands[0];
        let key = operands.add_all(keys);
        Groups {
            keys: RowSet::new(operands.types_at(&key)),
            key,
            groups: Vec::new(),
            accumulators: Accumulators::new(wiring.plan, &accumulated, operands, retracts, wiring.pool),
            results,
            outputs,
            lookup: Lookup::default(),
            touched: Vec::new(),
            has_changed: Vec::new(),
            emitted: Vec::new(),
            emptied: Vec::new(),
        }
    }

    fn find_slots(&mut self, changes: Changes) {
        let Groups { key, keys, lookup, .. } = self;
        if key.is_empty() {
            keys.insert(&[]);
        }
        lookup.insert(keys, changes.signs().len(), &|position| changes.column(key[position]));
        let slot_limit = keys.rows().slot_limit();
        self.groups.resize(slot_limit, Group::default());
        self.results.iter_mut().for_each(|results| results.shown.resize(slot_limit, Cell::NULL));
    }

    // This and `choose_rows_to_emit` write every candidate and advance past only some. That avoids branches that
    // cannot be predicted, which would otherwise be most of the cost.
    fn count_rows(&mut self, changes: Changes) {
        let slots = self.lookup.slots();
        self.touched.resize(slots.len(), Touched::default());
        let (groups, touched, mut count) = (&mut self.groups[..], &mut self.touched[..], 0);
        for (index, (&slot, &sign)) in slots.iter().zip(changes.signs()).enumerate() {
            let (group, candidate) = (&mut groups[slot as usize], &mut touched[count]);
            (candidate.slot, candidate.first, candidate.rows[0]) = (slot, index as u32, group.rows());
            count += (!group.0 & 1) as usize;
            group.0 = (group.0 | 1) + 2 * i64::from(sign);
        }
        self.touched.truncate(count);
        let shows_rows = self.outputs.iter().any(|output| matches!(output, Output::Rows));
        self.has_changed.clear();
        self.has_changed.extend(self.touched.iter_mut().map(|touched| {
            let group = &mut groups[touched.slot as usize];
            group.0 &= !1;
            touched.rows[1] = group.rows();
            shows_rows & (touched.rows[0] != touched.rows[1])
        }));
    }

    fn refresh_results(&mut self, env: &mut Env) {
        let is_keyed = !self.key.is_empty();
        for (call, Results { shown, old_and_new, .. }) in self.results.iter_mut().enumerate() {
            old_and_new.resize(2 * self.touched.len(), Cell::NULL);
            let (shown, pairs) = (&mut shown[..], old_and_new.chunks_exact_mut(2));
            for ((touched, pair), has_changed) in self.touched.iter().zip(pairs).zip(&mut self.has_changed) {
                let is_gone = is_keyed && touched.rows[1] == 0;
                let new = if is_gone { Cell::NULL } else { self.accumulators.result(call, touched.slot, env) };
                let old = std::mem::replace(&mut shown[touched.slot as usize], new);
                (pair[0], pair[1]) = (old, new);
                *has_changed |= old != new;
            }
        }
    }

    /// A total is shown from the start, even of no rows.
    fn choose_rows_to_emit(&mut self, is_start: bool) {
        self.emitted.resize(2 * self.touched.len(), 0);
        self.emptied.resize(self.touched.len(), 0);
        let (emitted, emptied) = (&mut self.emitted[..], &mut self.emptied[..]);
        let (mut emitted_count, mut emptied_count, is_total) = (0, 0, self.key.is_empty());
        for (index, (touched, &has_changed)) in self.touched.iter().zip(&self.has_changed).enumerate() {
            let was_shown = (touched.rows[0] > 0) | (is_total & !is_start);
            let is_shown = (touched.rows[1] > 0) | is_total;
            let differs = has_changed | (was_shown != is_shown);
            emitted[emitted_count] = 2 * index as u32;
            emitted_count += usize::from(was_shown & differs);
            emitted[emitted_count] = 2 * index as u32 + 1;
            emitted_count += usize::from(is_shown & differs);
            emptied[emptied_count] = touched.slot;
            emptied_count += usize::from(touched.rows[1] == 0);
        }
        self.emitted.truncate(emitted_count);
        self.emptied.truncate(emptied_count);
    }

    fn emit(&self, changes: Changes, out: &mut Batch) {
        let (emitted, touched) = (self.emitted.iter().map(|&row| row as usize), &self.touched[..]);
        out.signs.extend(emitted.clone().map(|row| (row % 2) as Sign * 2 - 1));
        for (column, output) in out.columns.iter_mut().zip(&self.outputs) {
            match *output {
                Output::Slot => column.extend(emitted.clone().map(|row| Cell(touched[row / 2].slot.into()))),
                Output::Rows => column.extend(emitted.clone().map(|row| Cell(touched[row / 2].rows[row % 2]))),
                Output::Key(position) => {
                    let keys = changes.column(self.key[position]);
                    column.extend(emitted.clone().map(|row| keys[touched[row / 2].first as usize]));
                }
                Output::Result(position) => {
                    let results = &self.results[position].old_and_new[..];
                    column.extend(emitted.clone().map(|row| results[row]));
                }
            }
        }
    }

    /// Slots are freed only now, so within a batch a slot means one group.
    fn free_emptied(&mut self) {
        for &slot in &self.emptied {
            self.accumulators.reset(slot);
            if !self.key.is_empty() {
                self.keys.remove(slot);
            }
        }
    }
}

impl Operator for Groups {
    fn apply(&mut self, inputs: &Inputs, out: &mut Batch, round: &mut Round) -> Result<(), String> {
        let changes = inputs.side(0);
        self.find_slots(changes);
        self.count_rows(changes);
        let is_start = round.tick == Tick::Start;
        if is_start && self.key.is_empty() && self.touched.is_empty() {
            self.touched.push(Touched::default());
            self.has_changed.push(false);
        }
        self.accumulators.update(self.lookup.slots(), changes, &mut round.env);
        self.refresh_results(&mut round.env);
        self.choose_rows_to_emit(is_start);
        self.emit(changes, out);
        self.free_emptied();
        Ok(())
    }

    fn mark(&self, marks: &mut Marks) {
        self.keys.mark(marks);
        self.accumulators.mark(marks);
        self.results.iter().for_each(|results| marks.column(&results.shown, results.ty));
    }

    fn forget_unmarked(&mut self, marks: &Marks) {
        self.accumulators.forget_unmarked(marks);
    }

    fn bytes(&self) -> usize {
        let per_group = size_of::<Group>() + self.results.len() * size_of::<Cell>();
        self.keys.bytes() + self.groups.capacity() * per_group + self.accumulators.bytes()
    }
}
