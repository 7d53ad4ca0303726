//! Makes outputs of a finished plan read fewer rows, or a window of another length, whatever their text says.
//!
//! An output gets copies of the nodes that change, so the others keep their rows. Outputs that are narrowed alike share
//! their copies, and a node that is left with no reader is never built.

use rustc_hash::FxHashMap;

use super::sharing::Replaced;
use super::{Action, AggregateFunction, Column, ColumnSource, ElementKind, Keep, KeepFeed, Node, NodeId, Op, OrderKey};
use super::{Period, Plan, Retention};
use crate::expr::{ExprId, ExprKind};
use podium_data::diagnostic::Span;
use podium_data::zones::Zone;
use podium_data::{Micros, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Time(Micros),
    Rows(u64),
}

pub struct Narrower<'a> {
    pub plan: &'a mut Plan,
    /// By the original, how many columns it had, its new inputs, and the shortest length that it was stretched from.
    copies: FxHashMap<(NodeId, usize, Vec<NodeId>, Option<i64>), NodeId>,
    /// By their input, and their condition if they are filters.
    added: FxHashMap<(NodeId, Option<ExprId>), NodeId>,
}

impl Plan {
    /// The shortest length of time in the windows under a node, and in its comparisons with `now()`.
    pub fn shortest_time(&self, node: NodeId) -> Option<Micros> {
        let lengths = |node: &Node| match &node.op {
            Op::Keep(keep) if let Retention::Time(period) = keep.retention => vec![period.length],
            op => {
                let parts = self.compared_with_clock(op).into_iter();
                parts.filter_map(|part| self.as_interval(part)).map(Micros::abs).filter(|&it| it > 0).collect()
            }
        };
        self.nodes_under(node).into_iter().flat_map(|id| lengths(&self.nodes[id])).min()
    }

    /// Whether something under a node is compared with the start of a day, a month or the like. No length says when that is.
    pub fn follows_calendar(&self, node: NodeId) -> bool {
        let is_start =
            |part| matches!(self.exprs.kind(part), ExprKind::Call(function, _) if function.name == "date_trunc");
        self.nodes_under(node).into_iter().flat_map(|id| self.compared_with_clock(&self.nodes[id].op)).any(is_start)
    }

    /// All parts of the moment at which an operator lets a row in or out.
    fn compared_with_clock(&self, op: &Op) -> Vec<ExprId> {
        match op {
            Op::Schedule(schedule) if !matches!(schedule.action, Action::Close { .. }) => {
                self.exprs.reachable(&[schedule.time])
            }
            _ => Vec::new(),
        }
    }

    /// The node and all that feed it, inputs first.
    pub fn nodes_under(&self, node: NodeId) -> Vec<NodeId> {
        let upstream = self.upstream([node]);
        (0..=node).filter(|&id| upstream[id]).collect()
    }

    fn as_interval(&self, expr: ExprId) -> Option<Micros> {
        if let Some(&Value::Interval(length)) = self.exprs.as_literal(expr) { Some(length) } else { None }
    }

    fn columns_of(&mut self, node: NodeId, columns: &[Column]) -> Vec<ExprId> {
        columns.iter().enumerate().map(|(index, column)| self.exprs.column(node, index, column.ty)).collect()
    }

    /// An input's time or arrival number, as a column of a node that passes its rows on one by one.
    fn own_column(&mut self, node: NodeId, source: &ColumnSource, ty: Type) -> Option<ExprId> {
        match self.nodes[node].op {
            Op::Input(_) => Some(self.column(node, source.clone(), "arrival", ty)),
            Op::Filter(_) | Op::Keep(_) => {
                let below = self.own_column(self.nodes[node].inputs[0], source, ty)?;
                Some(self.lift(below, &[node]))
            }
            _ => None,
        }
    }
}

impl<'a> Narrower<'a> {
    pub fn new(plan: &'a mut Plan) -> Self {
        Narrower { plan, copies: FxHashMap::default(), added: FxHashMap::default() }
    }

    /// A second copy of a script that shares its state would change what the first does.
    pub fn can_copy(&self, output: usize) -> bool {
        let output = &self.plan.outputs[output];
        let upstream = self.plan.upstream([output.node]);
        output.kind != ElementKind::Cursor && self.plan.effects.iter().all(|(node, _)| !upstream[*node])
    }

    /// Each condition reads a node, of which the output then sees only the rows that pass. A window of rows still
    /// counts them all, so that it holds the same stretch for every output.
    pub fn filter(&mut self, output: usize, mut conditions: FxHashMap<NodeId, ExprId>) {
        let (top, mut replaced) = (self.plan.outputs[output].node, Replaced::default());
        let mut filtered = Replaced::default();
        for id in self.plan.nodes_under(top) {
            let Node { op, inputs, .. } = self.plan.nodes[id].clone();
            let counts_rows =
                matches!(&op, Op::Keep(keep) if matches!(keep.retention, Retention::Rows(_) | Retention::EveryRows(_)));
            let mut now = id;
            if counts_rows && conditions.contains_key(&inputs[0]) && !replaced.contains_key(&inputs[0]) {
                let lifted = self.plan.lift(conditions[&inputs[0]], &[id]);
                let own = conditions.get(&id).and_then(|&own| self.plan.exprs.call("and", &[own, lifted]).ok());
                conditions.insert(id, own.unwrap_or(lifted));
            } else if inputs.iter().any(|input| filtered.contains_key(input)) {
                now = self.copy(id, &mut filtered, None);
                replaced.insert(id, filtered[&id].clone());
            }
            if let Some(&condition) = conditions.get(&id) {
                let condition = self.plan.redirect(condition, &replaced);
                filtered.insert(id, self.pass_through(now, Op::Filter(condition)));
            }
        }
        self.plan.redirect_output(output, &filtered);
    }

    /// Gives the output's shortest window this length, and the others theirs in proportion, so that a window is still
    /// compared with the one before it. An output with no window gets one. Says whether it could.
    pub fn stretch(&mut self, output: usize, length: Length) -> bool {
        let top = self.plan.outputs[output].node;
        if self.plan.follows_calendar(top) {
            return false;
        }
        let nodes = self.plan.nodes_under(top);
        let rows = nodes.iter().filter_map(|&id| match &self.plan.nodes[id].op {
            Op::Keep(keep) if let (Retention::Rows(count), []) = (keep.retention, &keep.per[..]) => Some(count as i64),
            _ => None,
        });
        let (shortest, wanted) = match length {
            Length::Time(wanted) => (self.plan.shortest_time(top), wanted),
            Length::Rows(wanted) => (rows.min(), wanted as i64),
        };
        let Some(shortest) = shortest else { return self.add_window(output, &nodes, length) };
        let scaled = |own: i64| {
            let most = i128::from(i64::MAX / 8);
            (i128::from(own) * i128::from(wanted) / i128::from(shortest)).clamp(-most, most) as i64
        };
        let mut replaced = Replaced::default();
        for id in nodes {
            let op = self.stretched(self.plan.nodes[id].op.clone(), length, &scaled);
            if op != self.plan.nodes[id].op {
                self.copy(id, &mut replaced, Some((shortest, op)));
            } else if self.plan.nodes[id].inputs.iter().any(|input| replaced.contains_key(input)) {
                self.copy(id, &mut replaced, None);
            }
        }
        self.plan.redirect_output(output, &replaced);
        true
    }

    fn stretched(&mut self, mut op: Op, length: Length, scaled: &dyn Fn(i64) -> i64) -> Op {
        match (&mut op, length) {
            (Op::Keep(keep), Length::Time(_)) if let Retention::Time(period) = keep.retention => {
                keep.retention = Retention::Time(Period::new(scaled(period.length), false, Zone::UTC));
            }
            (Op::Keep(keep), Length::Rows(_)) if let (Retention::Rows(count), []) = (keep.retention, &keep.per[..]) => {
                keep.retention = Retention::Rows(scaled(count as i64) as u64);
            }
            (Op::Schedule(schedule), Length::Time(_)) if !matches!(schedule.action, Action::Close { .. }) => {
                schedule.time =
                    self.plan.exprs.rewrite(schedule.time, &mut |exprs, part| match exprs.as_literal(part) {
                        Some(&Value::Interval(own)) => Some(exprs.literal(Value::Interval(scaled(own)))),
                        _ => None,
                    });
            }
            _ => {}
        }
        op
    }

    /// Only over one input, and through operators that were not planned on the promise that no row leaves.
    fn add_window(&mut self, output: usize, nodes: &[NodeId], length: Length) -> bool {
        let takes_deletes = |id: &NodeId| match &self.plan.nodes[*id].op {
            Op::Filter(_) | Op::Union | Op::Aggregate { .. } | Op::Rank(_) | Op::Expand(_) => true,
            Op::Join(join) => join.stream_side.is_none(),
            _ => false,
        };
        if self.plan.outputs[output].kind == ElementKind::Stream || !nodes[1..].iter().all(takes_deletes) {
            return false;
        }
        let Op::Input(input) = self.plan.nodes[nodes[0]].op else { return false };
        let (time, retention) = match length {
            Length::Time(length) if self.plan.inputs[input].timed => (
                self.plan.own_column(nodes[0], &ColumnSource::Time, Type::Time),
                Retention::Time(Period::new(length, false, Zone::UTC)),
            ),
            Length::Rows(count) if self.plan.inputs.len() == 1 => (None, Retention::Rows(count)),
            _ => return false,
        };
        let Some(ops) = nodes[1..].iter().map(|&id| self.ready_for_deletes(id)).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let keep = Op::Keep(Box::new(Keep { retention, per: Vec::new(), time, feed: KeepFeed::Signed }));
        let mut replaced = Replaced::from_iter([(nodes[0], self.pass_through(nodes[0], keep))]);
        for (&id, op) in nodes[1..].iter().zip(ops) {
            let copy = self.copy(id, &mut replaced, Some((0, op)));
            self.plan.nodes[copy].retracts = true;
        }
        self.plan.redirect_output(output, &replaced);
        true
    }

    /// Once rows can leave, an aggregate that goes by the order of arrival must be told it.
    fn ready_for_deletes(&mut self, id: NodeId) -> Option<Op> {
        let Node { mut op, inputs, .. } = self.plan.nodes[id].clone();
        if let (Op::Aggregate { calls, .. }, false) = (&mut op, self.plan.nodes[inputs[0]].retracts) {
            for call in calls.iter_mut().filter(|call| call.order.is_empty()) {
                if call.function.is_ordered() || matches!(call.function, AggregateFunction::Buffer(_)) {
                    call.order.push(OrderKey::ascending(self.plan.own_column(
                        inputs[0],
                        &ColumnSource::Arrival,
                        Type::Int,
                    )?));
                }
            }
        }
        Some(op)
    }

    /// A node over `input` that has the same columns in the same places.
    fn pass_through(&mut self, input: NodeId, op: Op) -> (NodeId, Vec<ExprId>) {
        let below = self.plan.nodes[input].clone();
        let condition = if let Op::Filter(condition) = op { Some(condition) } else { None };
        let id = *self.added.entry((input, condition)).or_insert_with(|| {
            let (retracts, span) = (below.retracts || condition.is_none(), Span::default());
            let node = Node {
                op,
                inputs: vec![input],
                columns: Vec::new(),
                retracts,
                needs_steps: false,
                span,
                ..below.clone()
            };
            self.plan.nodes.push(node);
            self.plan.nodes.len() - 1
        });
        let carried = self.plan.columns_of(input, &below.columns).into_iter().zip(&below.columns);
        let carry = |(expr, it): (ExprId, &Column)| {
            self.plan.column(id, ColumnSource::Carried { side: 0, expr }, &it.name, it.ty)
        };
        (id, carried.map(carry).collect())
    }

    /// The same node over the inputs that replace its own, and with another operator if one is given.
    fn copy(&mut self, id: NodeId, replaced: &mut Replaced, changed: Option<(i64, Op)>) -> NodeId {
        let mut node = self.plan.nodes[id].clone();
        let inputs = node.inputs.iter().map(|input| replaced.get(input).map_or(*input, |(copy, _)| *copy)).collect();
        let (variant, op) = changed.unzip();
        node.op = op.unwrap_or(node.op);
        let copy = *self.copies.entry((id, node.columns.len(), inputs, variant)).or_insert(self.plan.nodes.len());
        // A join's condition reads the join's own columns.
        replaced.insert(id, (copy, self.plan.columns_of(copy, &node.columns)));
        self.plan.redirect_node(&mut node, replaced);
        if copy == self.plan.nodes.len() {
            self.plan.nodes.push(node);
        }
        copy
    }
}
