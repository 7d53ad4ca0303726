//! Evaluates a list of expressions over batches or single rows.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::code::{Code, Columns, Location};
use super::memo::Memo;
use super::{Env, ExprId, ExprKind, Exprs};
use podium_data::{Batch, Cell, Marks, Pool, Type};

/// Which faults a person is warned of. A group's total or a joined pair passes through states that no result shows,
/// such as a share of a total that has not been updated yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FaultCounting {
    /// Those of every row that comes.
    OnArrival,
    /// Those of the rows that have come and not gone.
    WhilePresent,
    /// Those of every row that outlasts its batch.
    AfterEachBatch,
    Never,
}

#[derive(Clone)]
pub struct Evaluator {
    pub counting: FaultCounting,
    code: Code,
    memos: Vec<Memo>,
    /// The roots that are computed, and for each row.
    unmemoized: Vec<ExprId>,
    rows: u64,
    row: Vec<Cell>,
}

/// How often an expression has run, and for how many rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluations {
    pub expr: ExprId,
    pub evaluations: u64,
    pub rows: u64,
}

impl Evaluator {
    /// `position` says where a node's column is in the batches or rows to come.
    pub fn new(exprs: &Exprs, roots: &[ExprId], position: &dyn Fn(usize, usize) -> usize, pool: &mut Pool) -> Self {
        let column_position = |id| match *exprs.kind(id) {
            ExprKind::Column { node, index } => Some(position(node, index)),
            _ => None,
        };
        let memoizable = memoizable(exprs, roots);
        let mut by_column: BTreeMap<ExprId, Vec<ExprId>> = BTreeMap::new();
        for id in exprs.reachable_until(roots, &mut |id| memoizable.contains_key(&id)) {
            if let Some(&column) = memoizable.get(&id) {
                by_column.entry(column).or_default().push(id);
            }
        }
        let source = |id| memoizable.get(&id).map(|_| Location::Supplied).or(column_position(id).map(Location::Input));
        let code = Code::new(exprs, roots, &source, pool);
        let memos = by_column
            .into_iter()
            .filter_map(|(column, ids)| Some(Memo::new(exprs, column, column_position(column)?, &ids, &code, pool)))
            .collect();
        let runs_each_row = |id: &ExprId| !exprs.operands(*id).is_empty() && !memoizable.contains_key(id);
        let unmemoized = roots.iter().copied().filter(runs_each_row).collect();
        Evaluator { counting: FaultCounting::OnArrival, code, memos, unmemoized, rows: 0, row: Vec::new() }
    }

    #[inline]
    pub fn run(&mut self, batch: &Batch, env: &mut Env) {
        if !self.code.only_reads_columns() || !self.memos.is_empty() {
            self.compute(batch, env);
        }
    }

    fn compute(&mut self, batch: &Batch, env: &mut Env) {
        let columns = |position: usize| &batch.columns[position][..];
        self.run_columns(&columns, batch.len(), env);
        match self.counting {
            _ if self.code.noted.is_empty() => {}
            FaultCounting::AfterEachBatch => self.count_lasting_faults(batch, env),
            _ => self.count_faults(&columns, &|row| batch.signs[row].into(), env),
        }
    }

    /// A root's cells from the last [`Evaluator::run`], which was over `batch`.
    #[inline]
    pub fn output<'a>(&'a self, root: usize, batch: &'a Batch) -> &'a [Cell] {
        self.code.output(root, |position| &batch.columns[position])
    }

    /// All roots for one row.
    pub fn run_row(&mut self, row: &[Cell], env: &mut Env) -> &[Cell] {
        self.run_weighted_row(row, 1, env)
    }

    /// As [`Evaluator::run_row`], for so many copies of a row that come or, if negative, go.
    pub fn run_weighted_row(&mut self, row: &[Cell], weight: i64, env: &mut Env) -> &[Cell] {
        let columns = |position: usize| &row[position..=position];
        self.run_columns(&columns, 1, env);
        if !self.code.noted.is_empty() {
            self.count_faults(&columns, &|_| weight, env);
        }
        self.row.clear();
        self.row.extend((0..self.code.roots.len()).map(|root| self.code.output(root, |at| &row[at..=at])[0]));
        &self.row
    }

    fn run_columns(&mut self, columns: Columns, rows: usize, env: &mut Env) {
        self.rows += rows as u64;
        for memo in &mut self.memos {
            memo.supply(columns(memo.position), &mut self.code, env);
        }
        self.code.run(columns, rows, env);
    }

    fn count_faults(&mut self, columns: Columns, weight: &dyn Fn(usize) -> i64, env: &mut Env) {
        match self.counting {
            FaultCounting::WhilePresent => {}
            FaultCounting::Never => self.code.noted.clear(),
            _ => self.code.noted.retain(|noted| weight(noted.row) > 0),
        }
        self.code.trace_faults(columns, &mut |row, _, fault| env.faults.add(fault, weight(row)));
    }

    fn count_lasting_faults(&mut self, batch: &Batch, env: &mut Env) {
        let mut net: FxHashMap<(Vec<Cell>, usize), _> = FxHashMap::default();
        self.code.trace_faults(&|position| &batch.columns[position], &mut |row, root, fault| {
            net.entry((batch.row(row).collect(), root)).or_insert((fault, 0)).1 += i64::from(batch.signs[row]);
        });
        net.into_values().for_each(|(fault, count)| env.faults.add(fault, count.max(0)));
    }

    /// The cells that it computes for each row of a batch.
    pub fn width(&self) -> usize {
        self.code.width()
    }

    /// The computed roots, and the parts of them that run once for each distinct value.
    pub fn evaluations(&self) -> Vec<Evaluations> {
        let memoized = self.memos.iter().flat_map(|memo| memo.results.iter().map(|each| (each.id, memo.evaluations)));
        let all = self.unmemoized.iter().map(|&expr| (expr, self.rows)).chain(memoized);
        all.map(|(expr, evaluations)| Evaluations { expr, evaluations, rows: self.rows }).collect()
    }

    /// Marks the constants. Outputs are not marked, so they do not outlive a sweep.
    pub fn mark(&self, marks: &mut Marks) {
        self.code.mark(marks);
        self.memos.iter().for_each(|memo| memo.mark(marks));
    }

    /// Must be called with the final marks of every sweep of the pool.
    pub fn forget_unmarked(&mut self, marks: &Marks) {
        self.memos.iter_mut().for_each(|memo| memo.retain(&|cell, ty| marks.keeps(cell, ty)));
    }

    pub fn bytes(&self) -> usize {
        self.memos.iter().map(Memo::bytes).sum()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reads {
    Nothing,
    TextColumn(ExprId),
    More,
}

/// The subexpressions that depend on one string column alone, each with that column. Those that only compare its
/// codes are left out, since they cost less than a look-up.
fn memoizable(exprs: &Exprs, roots: &[ExprId]) -> FxHashMap<ExprId, ExprId> {
    let mut reads = FxHashMap::default();
    let mut found = FxHashMap::default();
    for id in exprs.reachable(roots) {
        let read = match exprs.kind(id) {
            ExprKind::Column { .. } if exprs.ty(id) == Type::Text => Reads::TextColumn(id),
            ExprKind::Literal(_) => Reads::Nothing,
            ExprKind::Call(function, args) if !function.reads_clock => {
                let read = args.iter().fold(Reads::Nothing, |all, arg| match (all, reads[arg]) {
                    (Reads::Nothing, one) | (one, Reads::Nothing) => one,
                    (a, b) if a == b => a,
                    _ => Reads::More,
                });
                let types: Vec<Type> = args.iter().map(|&arg| exprs.ty(arg)).collect();
                if let Reads::TextColumn(column) = read
                    && ((function.column_kernel)(&types).is_none() || args.iter().any(|arg| found.contains_key(arg)))
                {
                    found.insert(id, column);
                }
                read
            }
            _ => Reads::More,
        };
        reads.insert(id, read);
    }
    found
}
