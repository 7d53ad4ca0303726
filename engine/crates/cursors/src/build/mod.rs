//! Turns a plan, and the algorithms chosen for it, into operators.

mod arrange;
mod combine;
mod input;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::error::{Error, Result};
use super::operator::{Context, Feed, Formula, Tee};
use super::ops::{Compute, Filter, Pick};
use super::settings::DeclaredOrder;
use super::strategy::{Method, Strategy};
use podium_data::{SortKey, Type};
use podium_language::expr::{Evaluator, ExprId, ExprKind, Exprs, Pace};
use podium_language::plan::{ColumnSource, NodeId, Op, OrderKey};

/// The stand-in node whose columns are the origins, by input.
const ORIGINS: NodeId = usize::MAX / 2;

/// Where each column is in a row, by node and index.
type Layout = FxHashMap<(NodeId, usize), usize>;

/// A node's rows.
struct Stream {
    feed: Feed,
    layout: Layout,
}

enum Built {
    Single(Stream),
    Shared { tee: usize, layout: Layout },
}

pub struct Builder<'a> {
    pub strategy: Strategy<'a>,
    pub cx: Context,
    pub traces_origins: bool,
    pub declared_order: DeclaredOrder,
    /// The columns of each node that something reads.
    wanted: Vec<BTreeSet<usize>>,
    /// The inputs whose origins each node's rows carry.
    origins: Vec<BTreeSet<usize>>,
    built: FxHashMap<NodeId, Built>,
}

impl<'a> Builder<'a> {
    pub fn new(strategy: Strategy<'a>) -> Self {
        let by_node = vec![BTreeSet::new(); strategy.methods.len()];
        let mut cx = Context::default();
        cx.trace.inputs.resize(strategy.plan.inputs.len(), Default::default());
        cx.pieces.resize_with(strategy.plan.inputs.len(), || None);
        let (wanted, origins, built) = (by_node.clone(), by_node, FxHashMap::default());
        Builder { strategy, cx, traces_origins: false, declared_order: DeclaredOrder::Checked, wanted, origins, built }
    }

    /// The rows of `columns`, followed by the origins of the inputs that are returned.
    pub fn build(
        mut self,
        root: NodeId,
        columns: &[ExprId],
        budget_bytes: usize,
    ) -> Result<(Feed, Vec<usize>, Context)> {
        self.want(columns);
        for id in self.strategy.nodes.clone().into_iter().rev() {
            self.want_operands(id);
        }
        for id in self.strategy.nodes.clone() {
            let stream = self.build_node(id)?;
            let built = if self.strategy.readers[id] == 1 {
                Built::Single(stream)
            } else {
                self.cx.holders += 1;
                Built::Shared { tee: Tee::install(stream.feed, &mut self.cx), layout: stream.layout }
            };
            self.built.insert(id, built);
        }
        let exprs = [columns, &self.origin_exprs(root)].concat();
        let feed = self.evaluate(root, &exprs);
        self.cx.share_bytes = budget_bytes / self.cx.holders.max(1);
        Ok((feed, self.origins[root].iter().copied().collect(), self.cx))
    }

    fn want(&mut self, exprs: &[ExprId]) {
        for id in self.strategy.exprs.reachable(exprs) {
            if let ExprKind::Column { node, index } = *self.strategy.exprs.kind(id) {
                self.wanted[node].insert(index);
            }
        }
    }

    fn want_operands(&mut self, id: NodeId) {
        let node = &self.strategy.plan.nodes[id];
        let keys = match (&node.op, &self.strategy.methods[id]) {
            (Op::Input(input), _) => self.strategy.plan.inputs[*input].order.clone(),
            (_, Method::Merge(order) | Method::Arrange { order, .. }) => order.clone(),
            _ => Vec::new(),
        };
        self.want(&keys.iter().map(|key| key.expr).collect::<Vec<_>>());
        if !matches!(node.op, Op::Rank(_) | Op::Aggregate { .. }) {
            self.want(&node.operands());
        }
        let operands = self.sources(id).flat_map(|(_, source)| match (source, &node.op) {
            (ColumnSource::Aggregate(call), Op::Aggregate { calls, .. }) => calls[*call].operands().collect(),
            _ => source.exprs().to_vec(),
        });
        self.want(&operands.collect::<Vec<_>>());
    }

    /// A node's wanted columns, each with its index.
    fn sources(&self, id: NodeId) -> std::vec::IntoIter<(usize, &'a ColumnSource)> {
        let columns = &self.strategy.plan.nodes[id].columns;
        self.wanted[id].iter().map(|&index| (index, &columns[index].source)).collect::<Vec<_>>().into_iter()
    }

    fn build_node(&mut self, id: NodeId) -> Result<Stream> {
        let node = &self.strategy.plan.nodes[id];
        self.origins[id] = node.inputs.iter().flat_map(|&input| self.origins[input].clone()).collect();
        Ok(match (&node.op, self.strategy.methods[id].clone()) {
            (Op::Input(input), _) => self.scan(id, *input),
            (Op::Flex(flex), _) => self.program(id, flex),
            (Op::Filter(condition), _) => self.filter(id, *condition),
            (Op::Union, Method::Merge(order)) => self.union(id, &order),
            (Op::Union, _) => self.union(id, &[]),
            (Op::Join(join), Method::Join(method)) => self.join(id, join, &method),
            (Op::Sort { limit, offset, .. }, Method::Arrange { order, sorted_keys }) => {
                self.sort(id, &order, sorted_keys, *offset, *limit)
            }
            (Op::Rank(rank), Method::Arrange { order, sorted_keys }) => self.rank(id, rank, &order, sorted_keys),
            (Op::Aggregate { calls, .. }, Method::Arrange { order, sorted_keys }) => {
                self.group(id, calls, &order, sorted_keys)
            }
            (op, _) => {
                let (owner, name) = (&node.owner, op.properties().name);
                return Err(Error::Program(format!("`{owner}` cannot be read by a cursor, because of {name}")));
            }
        })
    }

    /// The carried columns are computed after the filter, so that it can guard them against faults.
    fn filter(&mut self, id: NodeId, condition: ExprId) -> Stream {
        let Stream { feed, layout } = self.stream(self.strategy.plan.nodes[id].inputs[0]);
        let feed = Filter::feed(feed, self.formula(&[condition], &layout));
        let mut row = Row::default();
        let carried = self.carry(id, 0, &mut row);
        Stream { feed: self.project(Stream { feed, layout }, &row.exprs), layout: carried }
    }

    /// Adds to `row` the origins and the wanted columns that a node takes from one input, and says where they are.
    fn carry(&mut self, id: NodeId, from_side: usize, row: &mut Row) -> Layout {
        let mut layout = Layout::default();
        for (index, source) in self.sources(id) {
            match *source {
                ColumnSource::Carried { side, expr } if side == from_side => {
                    _ = layout.insert((id, index), row.add(expr))
                }
                _ => {}
            }
        }
        for input in self.origins[self.strategy.plan.nodes[id].inputs[from_side]].clone() {
            layout.insert((ORIGINS, input), row.add(self.origin_expr(input)));
        }
        layout
    }

    fn origin_expr(&mut self, input: usize) -> ExprId {
        self.strategy.exprs.column(ORIGINS, input, Type::Int)
    }

    fn origin_exprs(&mut self, id: NodeId) -> Vec<ExprId> {
        self.origins[id].clone().into_iter().map(|input| self.origin_expr(input)).collect()
    }

    /// All of a node's origins, as read from one of its inputs: NULL for those that the input lacks.
    fn origins_among(&mut self, id: NodeId, input: NodeId) -> Vec<ExprId> {
        let origin = |origin| match self.origins[input].contains(&origin) {
            true => self.strategy.exprs.column(ORIGINS, origin, Type::Int),
            false => self.strategy.exprs.null(Type::Int),
        };
        self.origins[id].iter().copied().map(origin).collect()
    }

    fn stream(&mut self, id: NodeId) -> Stream {
        match self.built.remove(&id).expect("inputs are built first") {
            Built::Single(stream) => stream,
            Built::Shared { tee, layout } => {
                self.built.insert(id, Built::Shared { tee, layout: layout.clone() });
                Stream { feed: Tee::reader(tee, &mut self.cx), layout }
            }
        }
    }

    /// A node's rows, as the values of `exprs`.
    fn evaluate(&mut self, id: NodeId, exprs: &[ExprId]) -> Feed {
        let stream = self.stream(id);
        self.project(stream, exprs)
    }

    fn project(&mut self, Stream { feed, layout }: Stream, exprs: &[ExprId]) -> Feed {
        let position = |&expr: &ExprId| match *self.strategy.exprs.kind(expr) {
            ExprKind::Column { node, index } => Some(layout[&(node, index)]),
            _ => None,
        };
        match exprs.iter().map(position).collect::<Option<Vec<usize>>>() {
            Some(columns) if columns.iter().copied().eq(0..feed.types.len()) => feed,
            Some(columns) if columns.iter().collect::<BTreeSet<_>>().len() == columns.len() => {
                Pick::feed(feed, columns)
            }
            _ => {
                let types = exprs.iter().map(|&expr| self.strategy.exprs.ty(expr)).collect();
                Compute::feed(feed, self.formula(exprs, &layout), types)
            }
        }
    }

    fn formula(&mut self, roots: &[ExprId], layout: &Layout) -> Formula {
        let position = |node, index| layout[&(node, index)];
        self.cx.formulas.push(Evaluator::new(&self.strategy.exprs, roots, &position, &mut self.cx.env.pool));
        let exprs = &self.strategy.exprs;
        let computes_text = exprs.reachable(roots).into_iter().any(|id| exprs.computes_text(id));
        Formula { index: self.cx.formulas.len() - 1, pace: Pace::new(usize::MAX / 2, computes_text) }
    }
}

/// The distinct expressions that make up a row.
#[derive(Default)]
struct Row {
    exprs: Vec<ExprId>,
    positions: FxHashMap<ExprId, usize>,
}

impl Row {
    fn add(&mut self, expr: ExprId) -> usize {
        *self.positions.entry(expr).or_insert_with(|| {
            self.exprs.push(expr);
            self.exprs.len() - 1
        })
    }

    fn add_order(&mut self, order: &[OrderKey], exprs: &Exprs) -> Vec<SortKey> {
        order.iter().map(|key| sort_key(key, self.add(key.expr), exprs)).collect()
    }
}

fn sort_key(&OrderKey { expr, descending, nulls_first }: &OrderKey, column: usize, exprs: &Exprs) -> SortKey {
    SortKey { column, ty: exprs.ty(expr), descending, nulls_first }
}
