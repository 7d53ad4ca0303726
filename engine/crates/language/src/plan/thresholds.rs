//! Finds comparisons of many rows with one changing value, such as `n > (SELECT avg(n) …)`, and makes each the condition
//! of the join that brings the value. A change of the value then costs only the rows that it passes.

use super::{ColumnSource, Join, JoinKind, NodeId, Op, Plan, RankKind};
use crate::expr::{ExprId, ExprKind};
use podium_data::{Type, Value};

/// A join's whole condition, which compares two of its own columns.
pub struct Threshold<'a> {
    /// The side that has at most one row.
    pub single_side: usize,
    /// Of the other side, and of that one.
    pub value: &'a ColumnSource,
    pub bound: &'a ColumnSource,
    /// Whether the greater values pass.
    pub passes_above: bool,
    pub takes_equal: bool,
}

impl Plan {
    /// `None` for any other node.
    pub fn threshold(&self, id: NodeId) -> Option<Threshold<'_>> {
        let (name, operands) = self.as_comparison(self.whole_condition(id)?)?;
        let [first, second] = operands.map(|operand| Some(&self.as_column(operand)?.1.source));
        let (single_side, first, second) = (self.single_side(id)?, first?, second?);
        let is_single =
            |source: &ColumnSource| matches!(*source, ColumnSource::Carried { side, .. } if side == single_side);
        let (value, bound, passes_above) = match (is_single(first), is_single(second)) {
            (false, true) => (first, second, name.starts_with('>')),
            (true, false) => (second, first, name.starts_with('<')),
            _ => return None,
        };
        Some(Threshold { single_side, value, bound, passes_above, takes_equal: name.ends_with('=') })
    }

    fn keyless_join(&self, id: NodeId) -> Option<&Join> {
        let Op::Join(join) = &self.nodes[id].op else { return None };
        (join.keys.is_empty() && join.stream_side.is_none()).then_some(join)
    }

    /// Of an inner join that has no keys.
    fn whole_condition(&self, id: NodeId) -> Option<ExprId> {
        self.keyless_join(id).filter(|join| join.kind == JoinKind::Inner)?.residual
    }

    /// Of values whose cells are in their order.
    fn as_comparison(&self, condition: ExprId) -> Option<(&'static str, [ExprId; 2])> {
        let ExprKind::Call(function, args) = self.exprs.kind(condition) else { return None };
        let operands: [ExprId; 2] = args[..].try_into().ok()?;
        let has_order = |operand| !self.exprs.ty(operand).is_pooled() && self.exprs.ty(operand) != Type::Null;
        (matches!(function.name, "<" | "<=" | ">" | ">=") && operands.into_iter().all(has_order))
            .then_some((function.name, operands))
    }

    fn single_side(&self, id: NodeId) -> Option<usize> {
        let has_one_row_at_most = |node: NodeId| {
            let below = |&at: &NodeId| matches!(self.nodes[at].op, Op::Filter(_)).then(|| self.nodes[at].inputs[0]);
            match &self.nodes[std::iter::successors(Some(node), below).last().unwrap_or(node)].op {
                Op::Aggregate { keys, .. } => keys.iter().all(|&key| self.exprs.as_literal(key).is_some()),
                Op::Rank(rank) => {
                    rank.partition.is_empty()
                        && rank
                            .cut
                            .is_some_and(|cut| cut.by == RankKind::RowNumber && cut.at_most == 1 && !cut.inverted)
                }
                _ => false,
            }
        };
        [1, 0].into_iter().find(|&side| has_one_row_at_most(self.nodes[id].inputs[side]))
    }

    /// For a join whose `ON` is such a comparison.
    pub(super) fn compare_columns(&mut self, id: NodeId) {
        if let Some(residual) = self.whole_condition(id) {
            self.make_threshold(id, residual);
        }
    }

    /// Hands the parts of a filter's condition to the joins under it that nothing else reads.
    pub(super) fn move_comparisons(&mut self, id: NodeId, condition: ExprId, readers: &[usize]) {
        let input = self.nodes[id].inputs[0];
        if !matches!(self.nodes[input].op, Op::Join(_)) {
            return;
        }
        let mut parts = self.exprs.conjuncts(condition);
        let count = parts.len();
        parts.retain(|&part| self.move_comparison(part, input, readers).is_none());
        if parts.len() < count {
            self.nodes[id].op = Op::Filter(match parts[..] {
                [] => self.exprs.literal(Value::Bool(true)),
                [only] => only,
                _ => self.exprs.call("and", &parts).expect("conditions are booleans"),
            });
        }
    }

    fn move_comparison(&mut self, mut condition: ExprId, mut id: NodeId, readers: &[usize]) -> Option<()> {
        loop {
            let Op::Join(join) = &self.nodes[id].op else { return None };
            let (is_lookup, is_free) = (join.is_lookup, join.residual.is_none());
            if readers[id] > 1 || join.stream_side.is_some() || !(is_lookup || join.kind == JoinKind::Inner) {
                return None;
            }
            if is_free && self.make_threshold(id, condition).is_some() {
                return Some(());
            }
            (condition, id) = (self.lower(condition, id, 0).filter(|_| is_lookup)?, self.nodes[id].inputs[0]);
        }
    }

    fn make_threshold(&mut self, id: NodeId, condition: ExprId) -> Option<()> {
        let (mut join, single_side) = (self.keyless_join(id)?.clone(), self.single_side(id)?);
        let (name, operands) = self.as_comparison(condition)?;
        let mut lowered = |sides: [usize; 2]| {
            let [first, second] = [0, 1].map(|at| self.lower(operands[at], id, sides[at]));
            Some([(sides[0], first?), (sides[1], second?)])
        };
        let lowered = lowered([0, 1]).or_else(|| lowered([1, 0]))?;
        let (on_right, right) = (operands[usize::from(lowered[1].0 == 1)], self.nodes[id].inputs[1]);
        let needs_padding =
            join.kind != JoinKind::Inner && (single_side == 0 || !self.is_null_if_absent(on_right, right));
        if needs_padding || lowered.iter().any(|&(_, expr)| self.exprs.as_literal(expr).is_some()) {
            return None;
        }
        let columns = lowered.map(|(side, expr)| {
            self.column(id, ColumnSource::Carried { side, expr }, &self.show(expr), self.exprs.ty(expr))
        });
        (join.kind, join.residual) = (JoinKind::Inner, Some(self.exprs.call(name, &columns).ok()?));
        self.nodes[id].op = Op::Join(Box::new(join));
        Some(())
    }

    /// Whether a row that finds nothing in `node` would fail a comparison with this, which reads the join, anyway.
    fn is_null_if_absent(&mut self, expr: ExprId, node: NodeId) -> bool {
        let is_always_there = matches!(&self.nodes[node].op, Op::Aggregate { keys, .. } if keys.is_empty());
        let padded = self.exprs.rewrite(expr, &mut |exprs, part| {
            matches!(exprs.kind(part), ExprKind::Column { .. }).then(|| exprs.null(exprs.ty(part)))
        });
        is_always_there || self.exprs.as_literal(padded) == Some(&Value::Null)
    }
}
