//! How an operator asks for the values that it reads, and then gets them.

use rustc_hash::FxHashMap;

use podium_data::{Batch, Cell, Pool, RowOrder, Sign, SortKey, Type};
use podium_language::expr::{Evaluator, ExprId, Exprs};
use podium_language::plan::{ColumnSource, Node, NodeId, OrderKey, Plan};

/// The distinct expressions that an operator reads from one input, each at a position.
pub struct Operands<'a> {
    exprs: &'a Exprs,
    roots: Vec<ExprId>,
    positions: FxHashMap<ExprId, usize>,
}

impl<'a> Operands<'a> {
    pub fn new(exprs: &'a Exprs) -> Self {
        Operands { exprs, roots: Vec::new(), positions: FxHashMap::default() }
    }

    pub fn add(&mut self, expr: ExprId) -> usize {
        *self.positions.entry(expr).or_insert_with(|| {
            self.roots.push(expr);
            self.roots.len() - 1
        })
    }

    pub fn add_all(&mut self, exprs: &[ExprId]) -> Vec<usize> {
        exprs.iter().map(|&expr| self.add(expr)).collect()
    }

    pub fn add_order(&mut self, keys: impl IntoIterator<Item = OrderKey>) -> RowOrder {
        let mut order: Vec<SortKey> = Vec::new();
        for OrderKey { expr, descending, nulls_first } in keys {
            let column = self.add(expr);
            if order.iter().all(|key| key.column != column) {
                order.push(SortKey { column, ty: self.exprs.ty(expr), descending, nulls_first });
            }
        }
        RowOrder(order)
    }

    /// Then goes on by every other operand, so that only equal rows are tied.
    pub fn add_total_order(&mut self, keys: impl IntoIterator<Item = OrderKey>) -> RowOrder {
        let keys: Vec<OrderKey> = keys.into_iter().collect();
        self.add_order(keys.iter().copied());
        self.add_order(keys.into_iter().chain(self.roots.clone().into_iter().map(OrderKey::ascending)))
    }

    pub fn roots(&self) -> &[ExprId] {
        &self.roots
    }

    pub fn types(&self) -> Vec<Type> {
        self.roots.iter().map(|&expr| self.exprs.ty(expr)).collect()
    }

    pub fn types_at(&self, positions: &[usize]) -> Vec<Type> {
        positions.iter().map(|&position| self.exprs.ty(self.roots[position])).collect()
    }
}

/// What an operator is built from.
pub struct Wiring<'a, 'p> {
    pub plan: &'a Plan,
    pub id: NodeId,
    pub node: &'a Node,
    /// The columns to emit, in order.
    pub outputs: Vec<&'a ColumnSource>,
    /// One for each input, for the operator to fill.
    pub operands: Vec<Operands<'a>>,
    pub pool: &'p mut Pool,
    /// Whether someone will read the rows that a top-N leaves out.
    pub keeps_below_cut: bool,
}

impl Wiring<'_, '_> {
    pub fn retracts(&self, side: usize) -> bool {
        self.plan.nodes[self.node.inputs[side]].retracts
    }

    /// For each output, its position among its side's operands; `None` for those that the operator makes itself.
    pub fn carried(&mut self) -> Vec<Option<usize>> {
        let position = |source: &&ColumnSource| match **source {
            ColumnSource::Carried { side, expr } => Some(self.operands[side].add(expr)),
            _ => None,
        };
        self.outputs.iter().map(position).collect()
    }
}

/// Where an operator with one input finds a column that it emits.
#[derive(Clone, Copy)]
pub enum Emitted {
    Operand(usize),
    Made(usize),
}

impl Emitted {
    pub fn all(wiring: &mut Wiring) -> Vec<Emitted> {
        let emitted = |(position, source): (Option<usize>, &&ColumnSource)| match (position, source) {
            (Some(position), _) => Emitted::Operand(position),
            (_, ColumnSource::Made(index)) => Emitted::Made(*index),
            _ => unreachable!("this operator only carries and makes"),
        };
        wiring.carried().into_iter().zip(&wiring.outputs).map(emitted).collect()
    }

    #[inline]
    pub fn row<'r>(all: &'r [Emitted], operands: &'r [Cell], made: &'r [Cell]) -> impl Iterator<Item = Cell> {
        all.iter().map(|emitted| match *emitted {
            Emitted::Operand(position) => operands[position],
            Emitted::Made(index) => made[index],
        })
    }
}

/// A batch, seen through an operator's operands.
#[derive(Clone, Copy)]
pub struct Changes<'a> {
    evaluator: Option<&'a Evaluator>,
    batch: &'a Batch,
}

impl<'a> Changes<'a> {
    /// The evaluator must have just run over the batch, unless that is empty.
    pub fn new(evaluator: &'a Evaluator, batch: &'a Batch) -> Self {
        Changes { evaluator: Some(evaluator), batch }
    }

    /// For a batch whose columns are the operands already.
    pub fn evaluated(batch: &'a Batch) -> Self {
        Changes { evaluator: None, batch }
    }

    #[inline]
    pub fn signs(self) -> &'a [Sign] {
        &self.batch.signs
    }

    #[inline]
    pub fn column(self, position: usize) -> &'a [Cell] {
        match self.evaluator {
            Some(_) if self.batch.is_empty() => &[],
            Some(evaluator) => evaluator.output(position, self.batch),
            None => &self.batch.columns[position],
        }
    }
}

/// Some operands of a batch, turned into rows for an operator that works row by row.
#[derive(Clone, Default)]
pub struct RowBuffer {
    cells: Vec<Cell>,
    width: usize,
}

impl RowBuffer {
    /// Takes the first `width` operands.
    pub fn load(&mut self, changes: Changes, width: usize) {
        self.width = width;
        self.cells.resize(changes.signs().len() * width, Cell::NULL);
        for position in 0..width {
            let rows = self.cells.chunks_exact_mut(width);
            rows.zip(changes.column(position)).for_each(|(row, &cell)| row[position] = cell);
        }
    }

    /// As [`RowBuffer::load`], but only the changes at these indices.
    pub fn load_some(&mut self, changes: Changes, width: usize, indices: &[u32]) {
        self.width = width;
        self.cells.resize(indices.len() * width, Cell::NULL);
        for position in 0..width {
            let (rows, cells) = (self.cells.chunks_exact_mut(width), changes.column(position));
            rows.zip(indices).for_each(|(row, &index)| row[position] = cells[index as usize]);
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[Cell] {
        &self.cells[index * self.width..][..self.width]
    }
}
