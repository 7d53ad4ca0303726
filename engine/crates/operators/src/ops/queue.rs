//! A time window over rows that only arrive: the common case, so a ring of columns that moves whole runs at once.
//!
//! A row older than the newest in the ring cannot join it, and waits in a heap instead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ring::Ring;
use super::{Changes, Due, Inputs, Operator, Phase, Round, Tick, Wiring};
use podium_data::{Batch, Cell, Marks, Micros, Rows, extend};
use podium_language::expr::ExprId;
use podium_language::plan::Period;

/// After a long silence a whole window leaves. It does so over several rounds, to keep batches small.
const EXPIRIES_PER_ROUND: usize = 8192;
const FEWEST_SORTED: usize = 4;

#[derive(Clone)]
pub struct Queue {
    period: Period,
    time: usize,
    carried: Vec<usize>,
    ring: Ring,
    /// Time, arrival number and slot.
    stragglers: BinaryHeap<Reverse<(Micros, u64, u32)>>,
    straggler_rows: Rows,
    straggler_count: u64,
}

impl Queue {
    pub fn new(period: Period, time: ExprId, wiring: &mut Wiring) -> Self {
        let carried: Vec<usize> = wiring.carried().into_iter().flatten().collect();
        Queue {
            period,
            time: wiring.operands[0].add(time),
            ring: Ring::new(carried.len()),
            stragglers: BinaryHeap::new(),
            straggler_rows: Rows::new(wiring.operands[0].types_at(&carried)),
            straggler_count: 0,
            carried,
        }
    }

    fn oldest_straggler(&self) -> Option<Micros> {
        self.stragglers.peek().map(|Reverse((time, ..))| *time)
    }

    fn expire_straggler(&mut self, out: &mut Batch) {
        if let Some(Reverse((.., slot))) = self.stragglers.pop() {
            out.push(self.straggler_rows.get(slot).iter().copied(), -1);
            self.straggler_rows.remove(slot);
        }
    }

    /// A union of inputs that take turns gives each one's rows together. Sorting those is cheaper than the heap.
    fn admit_sorted(&mut self, changes: Changes, out: &mut Batch) {
        let times = changes.column(self.time);
        let mut order: Vec<u32> = (0..times.len() as u32).collect();
        order.sort_by_key(|&row| times[row as usize]);
        let sorted = |cells: &[Cell]| order.iter().map(|&row| cells[row as usize]).collect::<Vec<_>>();
        let columns: Vec<_> = self.carried.iter().chain([&self.time]).map(|&at| sorted(changes.column(at))).collect();
        self.ring.push(|index| &columns[index], 0..times.len());
        out.columns.iter_mut().zip(&self.carried).for_each(|(column, &at)| column.extend(changes.column(at)));
        out.signs.resize(out.len() + times.len(), 1);
    }

    fn admit(&mut self, changes: Changes, horizon: Micros, out: &mut Batch) {
        let times = changes.column(self.time);
        let fits_ring = |oldest: Micros| times.iter().all(|time| time.0 >= oldest && !time.is_null());
        if times.len() >= FEWEST_SORTED
            && !times.is_sorted()
            && fits_ring(self.ring.newest_time().unwrap_or(Micros::MIN).max(horizon + 1))
        {
            return self.admit_sorted(changes, out);
        }
        let mut start = 0;
        while start < times.len() {
            let mut newest = self.ring.newest_time().unwrap_or(Micros::MIN).max(horizon + 1);
            let in_order = |time: &&Cell| time.0 >= std::mem::replace(&mut newest, time.0) && !time.is_null();
            let run = start..start + times[start..].iter().take_while(in_order).count();
            self.ring.push(|index| self.carried.get(index).map_or(times, |&at| changes.column(at)), run.clone());
            for (column, &position) in out.columns.iter_mut().zip(&self.carried) {
                extend(column, &changes.column(position)[run.clone()]);
            }
            out.signs.resize(out.len() + run.len(), 1);
            if let Some(time) = times.get(run.end).filter(|time| time.0 > horizon && !time.is_null()) {
                let row = self.carried.iter().map(|&position| changes.column(position)[run.end]);
                let slot = self.straggler_rows.add(row.clone());
                self.stragglers.push(Reverse((time.0, self.straggler_count, slot)));
                self.straggler_count += 1;
                out.push(row, 1);
            }
            start = run.end + 1;
        }
    }
}

impl Operator for Queue {
    fn apply(&mut self, inputs: &Inputs, out: &mut Batch, round: &mut Round) -> Result<(), String> {
        let Some(clock) = round.env.clock else { return Ok(()) };
        let horizon = self.period.horizon(clock);
        match round.tick {
            Tick::CatchUp => {
                self.ring.expire(horizon, EXPIRIES_PER_ROUND, out);
                while out.len() < EXPIRIES_PER_ROUND && self.oldest_straggler().is_some_and(|time| time <= horizon) {
                    self.expire_straggler(out);
                }
            }
            // At equal times the ring's row is the one that arrived first.
            Tick::Step => match (self.ring.oldest_time(), self.oldest_straggler()) {
                (Some(front), straggler) if straggler.is_none_or(|time| front <= time) => {
                    self.ring.expire(front, 1, out)
                }
                _ => self.expire_straggler(out),
            },
            Tick::Nothing | Tick::Start => {}
        }
        self.admit(inputs.side(0), horizon, out);
        Ok(())
    }

    fn due(&self) -> Option<Due> {
        let since = self.ring.oldest_time().into_iter().chain(self.oldest_straggler()).min()?;
        Some(Due { time: self.period.expiry(since), phase: Phase::Expiry, since })
    }

    fn mark(&self, marks: &mut Marks) {
        for (index, &ty) in self.straggler_rows.types().iter().enumerate() {
            marks.column(self.ring.column(index), ty);
        }
        self.straggler_rows.mark(marks);
    }

    fn bytes(&self) -> usize {
        self.ring.bytes() + self.stragglers.capacity() * size_of::<(Micros, u64, u32)>() + self.straggler_rows.bytes()
    }
}
