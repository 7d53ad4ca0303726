//! A condition on rows of several inputs at once, for an operator that carries columns from each.

use super::Wiring;
use podium_data::Cell;
use podium_language::expr::{Env, Evaluator, ExprId, ExprKind, FaultCounting};
use podium_language::plan::ColumnSource;

/// A side, and a position in that side's rows.
pub type Pick = (usize, usize);

pub fn pick(source: &ColumnSource, wiring: &mut Wiring) -> Pick {
    let ColumnSource::Carried { side, expr } = *source else { unreachable!("only a carried column is picked") };
    (side, wiring.operands[side].add(expr))
}

pub fn pick_outputs(wiring: &mut Wiring) -> Vec<Pick> {
    wiring.outputs.clone().into_iter().map(|source| pick(source, wiring)).collect()
}

#[derive(Clone)]
pub struct JointTest {
    pub evaluator: Evaluator,
    picks: Vec<Pick>,
    row: Vec<Cell>,
}

impl JointTest {
    /// `condition` reads the node's own columns.
    pub fn new(condition: ExprId, counting: FaultCounting, wiring: &mut Wiring) -> Self {
        let (exprs, node) = (&wiring.plan.exprs, wiring.node);
        let index_of = |id| if let ExprKind::Column { index, .. } = exprs.kind(id) { Some(*index) } else { None };
        let read: Vec<usize> = exprs.reachable(&[condition]).into_iter().filter_map(index_of).collect();
        let position = |_, index| read.iter().position(|&found| found == index).expect("it was just listed");
        let mut evaluator = Evaluator::new(exprs, &[condition], &position, wiring.pool);
        evaluator.counting = counting;
        let picks = read.iter().map(|&index| pick(&node.columns[index].source, wiring)).collect();
        JointTest { evaluator, picks, row: Vec::new() }
    }

    /// `weight` is how many such combinations come or, if negative, go.
    pub fn holds(&mut self, cell: impl Fn(usize, usize) -> Cell, weight: i64, env: &mut Env) -> bool {
        self.row.clear();
        self.row.extend(self.picks.iter().map(|&(side, position)| cell(side, position)));
        self.evaluator.run_weighted_row(&self.row, weight, env)[0] == Cell::TRUE
    }
}
