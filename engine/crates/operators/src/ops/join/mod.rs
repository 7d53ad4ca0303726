//! A join that indexes both sides by key, so a change costs its matches and not the size of the other side.

mod side;
mod threshold;

use side::Side;
pub use threshold::ThresholdJoin;

use super::joint_test::{JointTest, Pick, pick_outputs};
use super::{Changes, Inputs, Operator, Round, RowBuffer, Wiring};
use podium_data::limits::{JOIN_EXTRA_ROWS, OPERATOR_STATE_BYTES};
use podium_data::{Batch, Cell, Lookup, Marks, Sign};
use podium_language::expr::{Env, FaultCounting};
use podium_language::plan::Join;

#[derive(Clone)]
pub struct HashJoin {
    sides: [Side; 2],
    stream_side: Option<usize>,
    residual: Option<JointTest>,
    outputs: Vec<Pick>,
    /// Matched pairs, less the rows of both sides.
    extra_rows: i64,
    changed: RowBuffer,
    lookup: Lookup,
    /// For each change: the first row of the other side with its key, and then how many rows it matched.
    partners: Vec<Option<u32>>,
    matches: Vec<i64>,
    /// For each row to emit: the index of a change and a slot of the other side. Either may be padding.
    pairs: Vec<[u32; 2]>,
}

const PADDING: u32 = u32::MAX;

impl HashJoin {
    pub fn new(join: &Join, wiring: &mut Wiring) -> Self {
        let outputs = pick_outputs(wiring);
        let counting = if join.stream_side.is_none() { FaultCounting::WhilePresent } else { FaultCounting::OnArrival };
        let residual = join.residual.map(|condition| JointTest::new(condition, counting, wiring));
        let sides = [0, 1].map(|side| {
            let operands = &mut wiring.operands[side];
            let key: Vec<usize> = join.keys.iter().map(|pair| operands.add(pair[side])).collect();
            Side::new(operands.types(), key, join.preserves(side))
        });
        HashJoin {
            sides,
            stream_side: join.stream_side,
            residual,
            outputs,
            extra_rows: 0,
            changed: RowBuffer::default(),
            lookup: Lookup::default(),
            partners: Vec::new(),
            matches: Vec::new(),
            pairs: Vec::new(),
        }
    }

    /// Each pass is a short loop of its own, so that the processor can overlap its cache misses.
    fn apply_side(&mut self, side: usize, changes: Changes, out: &mut Batch, env: &mut Env) -> Result<(), String> {
        let signs = changes.signs();
        if signs.is_empty() {
            return Ok(());
        }
        let [own, other] = self.sides.get_disjoint_mut([side, 1 - side]).expect("there are two sides");
        other.index();
        let key = |position: usize| changes.column(own.key.positions()[position]);
        other.by_key.oldest_of_each(signs.len(), &key, &mut self.lookup, &mut self.partners);
        if other.is_unique() && !other.is_preserved && self.residual.is_none() {
            self.pair_with_only_partners(side, signs, out);
        } else {
            self.changed.load(changes, own.rows.rows().types().len());
            self.pair_up(side, signs, out, env)?;
        }
        for (column, &(from, position)) in out.columns.iter_mut().zip(&self.outputs) {
            let (pairs, partners) = (self.pairs.iter(), &self.sides[1 - side].rows);
            if from == side {
                let cells = changes.column(position);
                column.extend(pairs.map(|&[index, _]| cells.get(index as usize).copied().unwrap_or(Cell::NULL)));
            } else {
                let cell = partners.rows().column(position);
                column.extend(pairs.map(|&[_, slot]| if slot == PADDING { Cell::NULL } else { cell(slot) }));
            }
        }
        if self.stream_side != Some(side) {
            self.sides[side].store(changes, &self.matches, &mut self.lookup);
        }
        Ok(())
    }

    /// As [`HashJoin::pair_up`], for a lookup: a row has one partner or none, and the partner need not be told.
    fn pair_with_only_partners(&mut self, side: usize, signs: &[Sign], out: &mut Batch) {
        self.matches.clear();
        self.matches.extend(self.partners.iter().map(|partner| i64::from(partner.is_some())));
        if self.stream_side.is_none() {
            let extra = self.matches.iter().zip(signs).map(|(matches, &sign)| (matches - 1) * i64::from(sign));
            self.extra_rows += extra.sum::<i64>();
        }
        self.pairs.resize(signs.len(), [0; 2]);
        let (pairs, is_preserved, mut count) = (&mut self.pairs[..], self.sides[side].is_preserved, 0);
        for (index, partner) in self.partners.iter().enumerate() {
            pairs[count] = [index as u32, partner.unwrap_or(PADDING)];
            count += usize::from(partner.is_some() | is_preserved);
        }
        self.pairs.truncate(count);
        out.signs.extend(self.pairs.iter().map(|&[index, _]| signs[index as usize]));
    }

    /// Fills `pairs` and `matches`, and emits the signs.
    fn pair_up(&mut self, side: usize, signs: &[Sign], out: &mut Batch, env: &mut Env) -> Result<(), String> {
        let [own, other] = self.sides.get_disjoint_mut([side, 1 - side]).expect("there are two sides");
        let row_limit = OPERATOR_STATE_BYTES / 2 / (size_of::<Cell>() * (self.outputs.len() + 1));
        self.pairs.clear();
        self.matches.clear();
        for (index, (&sign, &first)) in signs.iter().zip(&self.partners).enumerate() {
            let mut emit = |pair: [u32; 2], sign: Sign, copies: i64| {
                for _ in 0..copies {
                    self.pairs.push(pair);
                    out.signs.push(sign);
                }
            };
            let (row, mut matches) = (self.changed.get(index), 0);
            for slot in std::iter::successors(first, |&slot| other.by_key.next(slot)) {
                let copies = other.copies[slot as usize];
                if let Some(residual) = &mut self.residual {
                    let (partner, weight) = (other.rows.get(slot), copies * i64::from(sign));
                    if !residual.holds(
                        |from, position| if from == side { row[position] } else { partner[position] },
                        weight,
                        env,
                    ) {
                        continue;
                    }
                }
                let partner_matches = other.is_preserved.then(|| {
                    other.matches[slot as usize] += i64::from(sign);
                    other.matches[slot as usize]
                });
                if sign > 0 && partner_matches == Some(1) {
                    emit([PADDING, slot], -1, copies);
                }
                emit([index as u32, slot], sign, copies);
                if partner_matches == Some(0) {
                    emit([PADDING, slot], 1, copies);
                }
                matches += copies;
            }
            if own.is_preserved && matches == 0 {
                emit([index as u32, PADDING], sign, 1);
            }
            if self.stream_side.is_none() {
                self.extra_rows += (matches - 1) * i64::from(sign);
            }
            if self.extra_rows > JOIN_EXTRA_ROWS || (matches > 1 && out.len() > row_limit) {
                return Err(own.explosion(row, matches, &env.pool));
            }
            self.matches.push(matches);
        }
        Ok(())
    }
}

impl Operator for HashJoin {
    fn apply(&mut self, inputs: &Inputs, out: &mut Batch, round: &mut Round) -> Result<(), String> {
        // A stream's row sees the window as this step leaves it.
        let sides = if self.stream_side == Some(0) { [1, 0] } else { [0, 1] };
        sides.into_iter().try_for_each(|side| self.apply_side(side, inputs.side(side), out, &mut round.env))
    }

    fn mark(&self, marks: &mut Marks) {
        self.sides.iter().for_each(|side| side.rows.mark(marks));
        self.residual.iter().for_each(|residual| residual.evaluator.mark(marks));
    }

    fn forget_unmarked(&mut self, marks: &Marks) {
        self.residual.iter_mut().for_each(|residual| residual.evaluator.forget_unmarked(marks));
    }

    fn bytes(&self) -> usize {
        self.sides.iter().map(Side::bytes).sum()
    }
}
