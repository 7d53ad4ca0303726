//! The aggregates that read their values in order: `string_agg`, and the means that weigh newer values more.

use super::exact_sum::{ExactSum, Term};
use super::ordered_rows::OrderedRows;
use super::state::{Accumulator, state_of};
use super::sums::or_overflow;
use crate::ops::{Changes, Operands};
use podium_data::limits::COMPUTED_TEXT_BYTES;
use podium_data::{Cell, Marks, RankedList, Rows};
use podium_language::expr::{Env, Fault};
use podium_language::plan::{AggregateCall, AggregateFunction, Plan};

/// A value whose weight has shrunk below this is not read.
const LEAST_WEIGHT: f64 = 1e-30;

#[derive(Clone)]
pub struct Sequence {
    function: AggregateFunction,
    kept: OrderedRows,
    groups: Vec<Group>,
    /// For `DISTINCT`, which is ordered by the value.
    skips_repeats: bool,
}

#[derive(Clone, Default)]
struct Group {
    slots: RankedList<u32>,
    /// For the linear mean: the sum of the values, and of each times its place from 1.
    sum: ExactSum,
    weighted: ExactSum,
}

impl Sequence {
    pub fn new(plan: &Plan, call: &AggregateCall, operands: &mut Operands, retracts: bool) -> Self {
        let kept = OrderedRows::new(plan, call, operands, retracts);
        Sequence { function: call.function.clone(), kept, groups: Vec::new(), skips_repeats: call.distinct }
    }
}

impl Group {
    fn values<'g>(&'g self, places: std::ops::Range<usize>, rows: &'g Rows) -> impl Iterator<Item = Cell> {
        places.filter_map(|place| self.slots.get(place)).map(|&slot| rows.get(slot)[0])
    }

    /// For a value that comes at `place`, or goes from there, while it is not listed. Each later one moves by a place.
    fn reweigh(&mut self, value: Cell, place: usize, sign: i64, rows: &Rows) {
        let (term, len) = (Term::of_float(value.float()), self.slots.len());
        let mut weighted = std::mem::take(&mut self.weighted);
        weighted.add(term.times(Term { mantissa: place as i128 + 1, exponent: 0 }).signed(sign));
        // The later values are all less the earlier, if those are fewer.
        let (nearer, side) = if place < len / 2 { (0..place, -1) } else { (place..len, 1) };
        if sign < 0 {
            self.sum.add(term.signed(sign));
        }
        if side < 0 {
            weighted.add_sum(&self.sum, sign);
        }
        self.values(nearer, rows).for_each(|other| weighted.add(Term::of_float(other.float()).signed(sign * side)));
        if sign > 0 {
            self.sum.add(term);
        }
        self.weighted = weighted;
    }
}

impl Accumulator for Sequence {
    fn update(&mut self, groups: &[u32], changes: Changes, env: &mut Env) {
        for (index, (&group, &sign)) in groups.iter().zip(changes.signs()).enumerate() {
            self.kept.load(changes, index);
            if self.kept.row[0].is_null() {
                continue;
            }
            let (group, is_linear) =
                (state_of(&mut self.groups, group), self.function == AggregateFunction::LinearMean);
            let end = self.kept.end_in(&group.slots, &env.pool);
            if sign < 0 {
                self.kept.rows.remove(group.slots.remove(end - 1));
            }
            if is_linear {
                group.reweigh(self.kept.row[0], end - usize::from(sign < 0), sign.into(), &self.kept.rows);
            }
            if sign > 0 {
                group.slots.insert(end, self.kept.keep());
            }
        }
    }

    fn result(&mut self, group: u32, env: &mut Env) -> Cell {
        let group = state_of(&mut self.groups, group);
        let len = group.slots.len();
        let mean = match &self.function {
            _ if len == 0 => return Cell::NULL,
            AggregateFunction::Joined(separator) => {
                let mut values: Vec<Cell> = group.slots.iter().map(|&slot| self.kept.rows.get(slot)[0]).collect();
                values.dedup_by(|a, b| self.skips_repeats && a == b);
                let parts: Vec<&str> = values.iter().map(|&value| &**env.pool.text(value)).collect();
                if parts.iter().map(|part| part.len() + separator.len()).sum::<usize>() > COMPUTED_TEXT_BYTES {
                    env.faults.count(Fault::TextTooLong);
                    return Cell::NULL;
                }
                let joined = parts.join(separator);
                return env.intern_computed(&joined).unwrap_or(Cell::NULL);
            }
            &AggregateFunction::ExponentialMean(step) => {
                let read = (LEAST_WEIGHT.ln() / (1.0 - step).ln()) as usize + 1;
                let values = group.values(len.saturating_sub(read)..len, &self.kept.rows).map(Cell::float);
                values.reduce(|mean, value| step * value + (1.0 - step) * mean).unwrap_or_default()
            }
            _ => group.weighted.term().to_float() / (len as f64 * (len as f64 + 1.0) / 2.0),
        };
        or_overflow(Cell::from_float(mean), env)
    }

    fn reset(&mut self, group: u32) {
        std::mem::take(state_of(&mut self.groups, group)).slots.iter().for_each(|&slot| self.kept.rows.remove(slot));
    }

    fn mark(&self, marks: &mut Marks) {
        self.kept.rows.mark(marks);
    }

    fn bytes(&self) -> usize {
        self.kept.rows.bytes()
            + self.kept.rows.slot_limit() * 2 * size_of::<u32>()
            + self.groups.capacity() * size_of::<Group>()
    }
}
