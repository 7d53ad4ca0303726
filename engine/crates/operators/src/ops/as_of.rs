//! Pairs each left row with the nearest right row of its key. Both sides are kept in order, so a right row that comes
//! or goes changes only the run of left rows between it and the next.

use super::joint_test::{Pick, pick_outputs};
use super::partitions::{Partitions, Seat};
use super::{Inputs, Operator, Round, RowBuffer, Wiring};
use podium_data::{Batch, Cell, Marks, Pool, Sign, SortKey};
use podium_language::plan::{AsOf, OrderKey};

const LEFT: usize = 0;
const RIGHT: usize = 1;

#[derive(Clone)]
pub struct NearestJoin {
    sides: [Partitions; 2],
    keys: [Vec<usize>; 2],
    /// Each side's compared operand. In this order, a partner never comes after its left row.
    times: [SortKey; 2],
    takes_equal: bool,
    is_outer: bool,
    is_lookup: bool,
    outputs: Vec<Pick>,
    changed: RowBuffer,
    key: Vec<Cell>,
}

impl NearestJoin {
    pub fn new(join: &AsOf, wiring: &mut Wiring) -> Self {
        let outputs = pick_outputs(wiring);
        let [left, right] = [LEFT, RIGHT].map(|side| {
            let operands = &mut wiring.operands[side];
            let key: Vec<usize> = join.keys.iter().map(|pair| operands.add(pair[side])).collect();
            let ties = join.ties.iter().copied().filter(|_| side == RIGHT).map(OrderKey::ascending);
            let time = OrderKey { descending: join.looks_ahead, ..OrderKey::ascending(join.times[side]) };
            let order = operands.add_total_order([time].into_iter().chain(ties));
            (order.0[0], Partitions::new(operands.types(), key.clone(), order), key)
        });
        let AsOf { takes_equal, is_outer, is_lookup, .. } = *join;
        let (times, sides, keys) = ([left.0, right.0], [left.1, right.1], [left.2, right.2]);
        NearestJoin {
            sides,
            keys,
            times,
            takes_equal,
            is_outer,
            is_lookup,
            outputs,
            changed: RowBuffer::default(),
            key: Vec::new(),
        }
    }

    fn can_pair(&self, left: &[Cell], right: u32, pool: &Pool) -> bool {
        let [left_time, right_time] = self.times;
        let order = left_time.compare(self.sides[RIGHT].row(right)[right_time.column], left[left_time.column], pool);
        order.is_lt() || (self.takes_equal && order.is_eq())
    }

    fn emit(&self, left: &[Cell], right: Option<u32>, sign: Sign, out: &mut Batch) {
        if right.is_some() || self.is_outer {
            let right = right.map(|slot| self.sides[RIGHT].row(slot));
            let cell =
                |&(side, at): &Pick| if side == LEFT { left[at] } else { right.map_or(Cell::NULL, |row| row[at]) };
            out.push(self.outputs.iter().map(cell), sign);
        }
    }

    /// `lefts` is the partition of the left rows with the same key. The right row is listed while this runs.
    fn swap_partners(
        &self,
        Seat { partition, place, slot }: Seat,
        lefts: u32,
        sign: Sign,
        out: &mut Batch,
        pool: &Pool,
    ) {
        let [left, right] = &self.sides;
        let first_to_reach =
            |right: u32| left.list(lefts).partition_point(|&it| !self.can_pair(left.row(it), right, pool));
        let end = right.slot_at(partition, place + 1).map_or(left.list(lefts).len(), first_to_reach);
        let previous = place.checked_sub(1).and_then(|place| right.slot_at(partition, place));
        let [old, new] = if sign > 0 { [previous, Some(slot)] } else { [Some(slot), previous] };
        for row in (first_to_reach(slot)..end).filter_map(|place| left.slot_at(lefts, place)).map(|slot| left.row(slot))
        {
            self.emit(row, old, -1, out);
            self.emit(row, new, 1, out);
        }
    }

    fn change(&mut self, side: usize, index: usize, sign: Sign, out: &mut Batch, pool: &Pool) {
        let row = self.changed.get(index);
        self.key.clear();
        self.key.extend(self.keys[side].iter().map(|&position| row[position]));
        let can_match = !self.key.contains(&Cell::NULL) && !row[self.times[side].column].is_null();
        let others = self.sides[1 - side].find(&self.key).filter(|_| can_match);
        if side == LEFT {
            let nearest = others.and_then(|rights| {
                let reached = self.sides[RIGHT].list(rights).partition_point(|&right| self.can_pair(row, right, pool));
                self.sides[RIGHT].slot_at(rights, reached.checked_sub(1)?)
            });
            self.emit(row, nearest, sign, out);
        }
        if !can_match || (side == LEFT && self.is_lookup) {
            return;
        }
        let own = &mut self.sides[side];
        let seat = if sign > 0 {
            own.insert(row, pool)
        } else {
            own.seat_of(row, pool).expect("only a row that is present goes")
        };
        if let (RIGHT, Some(lefts)) = (side, others) {
            self.swap_partners(seat, lefts, sign, out, pool);
        }
        if sign < 0 {
            let own = &mut self.sides[side];
            own.unlist(seat);
            own.free(seat.slot);
            own.drop_if_empty(seat.partition);
        }
    }
}

impl Operator for NearestJoin {
    fn apply(&mut self, inputs: &Inputs, out: &mut Batch, round: &mut Round) -> Result<(), String> {
        // A new left row sees the right side as this round leaves it.
        for side in [RIGHT, LEFT] {
            let changes = inputs.side(side);
            self.changed.load(changes, self.sides[side].width());
            changes
                .signs()
                .iter()
                .enumerate()
                .for_each(|(index, &sign)| self.change(side, index, sign, out, &round.env.pool));
        }
        Ok(())
    }

    fn mark(&self, marks: &mut Marks) {
        self.sides.iter().for_each(|side| side.mark(marks));
    }

    fn bytes(&self) -> usize {
        self.sides.iter().map(Partitions::bytes).sum()
    }
}
