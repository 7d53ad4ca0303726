//! The rows of an aggregate that reads its groups in order. Each group keeps a list of slots.

use crate::ops::{Changes, Operands};
use podium_data::{Cell, Pool, RankedList, RowOrder, Rows, SortKey};
use podium_language::plan::{AggregateCall, Plan};

#[derive(Clone)]
pub struct OrderedRows {
    /// The operands that are stored: the value, then what it is ordered by.
    stored: Vec<usize>,
    order: RowOrder,
    pub rows: Rows,
    /// That of the change at hand.
    pub row: Vec<Cell>,
}

impl OrderedRows {
    pub fn new(plan: &Plan, call: &AggregateCall, operands: &mut Operands, retracts: bool) -> Self {
        let mut own = Operands::new(&plan.exprs);
        own.add(call.args[0]);
        let mut order = own.add_order(call.order.iter().copied());
        // So that a delete finds a row with its own value.
        order.0.extend(retracts.then(|| SortKey::ascending(0, call.ty)));
        OrderedRows { stored: operands.add_all(own.roots()), order, rows: Rows::new(own.types()), row: Vec::new() }
    }

    #[inline]
    pub fn load(&mut self, changes: Changes, index: usize) {
        self.row.clear();
        self.row.extend(self.stored.iter().map(|&position| changes.column(position)[index]));
    }

    /// The place after the last of a group's rows that does not follow the one at hand.
    #[inline]
    pub fn end_in(&self, slots: &RankedList<u32>, pool: &Pool) -> usize {
        slots.partition_point(|&slot| self.order.compare(self.rows.get(slot), &self.row, pool).is_le())
    }

    /// Stores the row at hand, and gives its slot.
    #[inline]
    pub fn keep(&mut self) -> u32 {
        self.rows.add(self.row.iter().copied())
    }
}
