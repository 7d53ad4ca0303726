//! The aggregates that pick from their group in some order. Where rows can leave, they keep the whole group sorted.

use super::ordered_rows::OrderedRows;
use super::state::{Accumulator, present_values, state_of};
use crate::ops::{Changes, Operands};
use podium_data::{Cell, Decimal, Marks, Pool, RankedList, SortKey, Type, compare_cells};
use podium_language::expr::Env;
use podium_language::plan::{AggregateCall, AggregateFunction, Plan};

/// `min` or `max` of rows that never leave.
#[derive(Clone)]
pub struct Extreme {
    order: SortKey,
    best: Vec<Option<Cell>>,
}

impl Extreme {
    pub fn new(argument: usize, ty: Type, descending: bool) -> Self {
        Extreme { order: SortKey { descending, ..SortKey::ascending(argument, ty) }, best: Vec::new() }
    }
}

impl Accumulator for Extreme {
    fn update(&mut self, groups: &[u32], changes: Changes, env: &mut Env) {
        for (group, cell, _) in present_values(groups, changes, self.order.column) {
            let best = state_of(&mut self.best, group);
            if best.is_none_or(|best| self.order.compare(cell, best, &env.pool).is_lt()) {
                *best = Some(cell);
            }
        }
    }

    fn result(&mut self, group: u32, _: &mut Env) -> Cell {
        state_of(&mut self.best, group).unwrap_or(Cell::NULL)
    }

    fn reset(&mut self, group: u32) {
        *state_of(&mut self.best, group) = None;
    }

    fn mark(&self, marks: &mut Marks) {
        marks.column(self.best.iter().flatten(), self.order.ty);
    }

    fn bytes(&self) -> usize {
        self.best.capacity() * size_of::<Option<Cell>>()
    }
}

/// `min`, `max`, the percentiles and `meandeviation`.
#[derive(Clone)]
pub struct SortedValues {
    argument: usize,
    ty: Type,
    function: AggregateFunction,
    values: Vec<RankedList<Cell>>,
    values_held: usize,
}

impl SortedValues {
    pub fn new(argument: usize, ty: Type, function: AggregateFunction) -> Self {
        SortedValues { argument, ty, function, values: Vec::new(), values_held: 0 }
    }
}

fn percentile(values: &RankedList<Cell>, fraction: f64, ty: Type, pool: &Pool) -> Option<Cell> {
    let place = fraction * values.len().checked_sub(1)? as f64;
    let (low, high) = (*values.get(place.floor() as usize)?, *values.get(place.ceil() as usize)?);
    // Decimals are interpolated as whole units, so that the middle of 0.1 and 0.2 is 0.15.
    let (low, high, unit) = match ty {
        Type::Float => (low.float(), high.float(), 1.0),
        Type::Decimal { scale, .. } => {
            let unit = Decimal { units: 10i128.pow(scale.into()), scale: 0 }.to_float();
            (pool.decimal_units(low) as f64, pool.decimal_units(high) as f64, unit)
        }
        _ => (low.0 as f64, high.0 as f64, 1.0),
    };
    let between = match place.fract() {
        0.5 => low.midpoint(high),
        weight if (high - low).is_finite() => low + (high - low) * weight,
        weight => low * (1.0 - weight) + high * weight,
    };
    if ty == Type::Interval { Cell::from_int(between.round() as i64) } else { Cell::from_float(between / unit) }
}

/// Of floats. It reads them all, since each one's distance changes with the mean.
fn mean_deviation(values: &RankedList<Cell>) -> Option<Cell> {
    let mean_of =
        |term: &dyn Fn(f64) -> f64| values.iter().map(|it| term(it.float())).sum::<f64>() / values.len() as f64;
    let mean = mean_of(&|value| value);
    Cell::from_float(mean_of(&|value| (value - mean).abs()))
}

impl Accumulator for SortedValues {
    fn update(&mut self, groups: &[u32], changes: Changes, env: &mut Env) {
        for (group, cell, sign) in present_values(groups, changes, self.argument) {
            let values = state_of(&mut self.values, group);
            let place = values.partition_point(|&other| compare_cells(other, cell, self.ty, &env.pool).is_lt());
            if sign > 0 {
                values.insert(place, cell);
                self.values_held += 1;
            } else {
                values.remove(place);
                self.values_held -= 1;
            }
        }
    }

    fn result(&mut self, group: u32, env: &mut Env) -> Cell {
        let values = state_of(&mut self.values, group);
        let picked = match self.function {
            AggregateFunction::Percentile(fraction) => percentile(values, fraction, self.ty, &env.pool),
            AggregateFunction::Quantile(fraction) => {
                // A fraction such as 0.07 is a little more as a float than as it was written.
                let count = (fraction * values.len() as f64 * (1.0 - f64::EPSILON)).ceil() as usize;
                values.get(count.saturating_sub(1)).copied()
            }
            AggregateFunction::MeanDeviation => mean_deviation(values),
            AggregateFunction::Min => values.get(0).copied(),
            _ => values.last().copied(),
        };
        picked.unwrap_or(Cell::NULL)
    }

    fn reset(&mut self, group: u32) {
        self.values_held -= std::mem::take(state_of(&mut self.values, group)).len();
    }

    fn mark(&self, marks: &mut Marks) {
        marks.column(self.values.iter().flat_map(RankedList::iter), self.ty);
    }

    fn bytes(&self) -> usize {
        self.values.capacity() * size_of::<RankedList<Cell>>() + self.values_held * 2 * size_of::<Cell>()
    }
}

/// `first`, `last` and `nth`.
#[derive(Clone)]
pub struct Nth {
    index: usize,
    from_end: bool,
    retracts: bool,
    filter: Option<usize>,
    kept: OrderedRows,
    slots: Vec<RankedList<u32>>,
}

impl Nth {
    pub fn new(plan: &Plan, call: &AggregateCall, operands: &mut Operands, retracts: bool) -> Self {
        let AggregateFunction::Nth { index, from_end, filter } = call.function else {
            unreachable!("it is built for these")
        };
        Nth {
            index: index.try_into().unwrap_or(usize::MAX),
            from_end,
            retracts,
            filter: filter.map(|filter| operands.add(filter)),
            kept: OrderedRows::new(plan, call, operands, retracts),
            slots: Vec::new(),
        }
    }
}

impl Accumulator for Nth {
    fn update(&mut self, groups: &[u32], changes: Changes, env: &mut Env) {
        for (index, (&group, &sign)) in groups.iter().zip(changes.signs()).enumerate() {
            if self.filter.is_some_and(|filter| changes.column(filter)[index] != Cell::TRUE) {
                continue;
            }
            self.kept.load(changes, index);
            let slots = state_of(&mut self.slots, group);
            let end = self.kept.end_in(slots, &env.pool);
            if sign < 0 {
                self.kept.rows.remove(slots.remove(end - 1));
                continue;
            }
            slots.insert(end, self.kept.keep());
            if !self.retracts && slots.len() - 1 > self.index {
                self.kept.rows.remove(slots.remove(if self.from_end { 0 } else { slots.len() - 1 }));
            }
        }
    }

    fn result(&mut self, group: u32, _: &mut Env) -> Cell {
        let slots = state_of(&mut self.slots, group);
        let place = if self.from_end { slots.len().checked_sub(self.index + 1) } else { Some(self.index) };
        place.and_then(|place| slots.get(place)).map_or(Cell::NULL, |&slot| self.kept.rows.get(slot)[0])
    }

    fn reset(&mut self, group: u32) {
        std::mem::take(state_of(&mut self.slots, group)).iter().for_each(|&slot| self.kept.rows.remove(slot));
    }

    fn mark(&self, marks: &mut Marks) {
        self.kept.rows.mark(marks);
    }

    fn bytes(&self) -> usize {
        self.kept.rows.bytes()
            + self.kept.rows.slot_limit() * 2 * size_of::<u32>()
            + self.slots.capacity() * size_of::<RankedList<u32>>()
    }
}
