//! Moves a `LIMIT` ahead of the work that does not decide which rows pass it, so that only those rows pay for that work.

use rustc_hash::FxHashSet;

use super::sharing::Replaced;
use super::{ColumnSource, Join, JoinKind, Node, NodeId, Op, OrderKey, Plan, Rank, RankKind};
use crate::expr::{ExprId, ExprKind};
use podium_data::{Type, Value};

impl Rank {
    fn full_order(&self) -> impl Iterator<Item = OrderKey> {
        self.order.iter().copied().chain(self.ties.iter().copied().map(OrderKey::ascending))
    }
}

impl Node {
    /// A join that gives each row of its left side once, with further values.
    pub fn only_adds_values(&self) -> bool {
        matches!(&self.op, Op::Join(join) if join.is_lookup && join.kind == JoinKind::Left && join.stream_side.is_none())
    }
}

impl Plan {
    /// Gives the expressions that now stand for the ranking's columns, if those have changed.
    pub(super) fn limit_first(&mut self, id: NodeId, readers: &[usize]) -> Option<Vec<ExprId>> {
        if self.cut_numbering(id, readers).is_none() {
            return self.cut_before_lookup(id, readers);
        }
        self.cut_input_before_lookup(id, readers);
        None
    }

    /// A limit in the order of the numbering under it becomes that numbering's cut.
    fn cut_numbering(&mut self, id: NodeId, readers: &[usize]) -> Option<()> {
        let input = self.nodes[id].inputs[0];
        let (Op::Rank(limit), Op::Rank(numbering)) = (&self.nodes[id].op, &self.nodes[input].op) else { return None };
        let cut = limit.cut.filter(|cut| cut.by == RankKind::RowNumber && !cut.inverted)?;
        let is_numbered = self.nodes[id].columns.iter().any(|column| matches!(column.source, ColumnSource::Rank(_)));
        let is_partitioned = !limit.partition.is_empty() || !numbering.partition.is_empty();
        if readers[input] > 1 || numbering.cut.is_some() || is_numbered || is_partitioned {
            return None;
        }
        let (limit, numbering, ranked) = (limit.clone(), numbering.clone(), self.nodes[input].inputs[0]);
        let mut keys = Vec::new();
        for key in limit.full_order() {
            match self.as_column(key.expr).map(|(_, column)| &column.source) {
                Some(ColumnSource::Rank(RankKind::RowNumber)) if !key.descending => {
                    keys.extend(numbering.full_order());
                    break;
                }
                Some(ColumnSource::Rank(_)) if !key.descending => keys.extend(&numbering.order),
                _ => keys.push(OrderKey { expr: self.lower(key.expr, input, 0)?, ..key }),
            }
            if self.tells_groups_apart(ranked, keys.iter().map(|key| key.expr)) {
                break;
            }
        }
        if self.deciding(ranked, keys) != self.deciding(ranked, numbering.full_order().collect()) {
            return None;
        }
        self.nodes[input].op = Op::Rank(Box::new(Rank { cut: Some(cut), ..*numbering }));
        self.nodes[id].op = Op::Filter(self.exprs.literal(Value::Bool(true)));
        Some(())
    }

    /// Leaves out the keys that the earlier ones leave nothing to decide.
    fn deciding(&mut self, node: NodeId, mut keys: Vec<OrderKey>) -> Vec<OrderKey> {
        let mut seen = FxHashSet::default();
        keys.retain(|key| self.exprs.as_literal(key.expr).is_none() && seen.insert(key.expr));
        let enough = (1..keys.len()).find(|&len| self.tells_groups_apart(node, keys[..len].iter().map(|key| key.expr)));
        keys.truncate(enough.unwrap_or(keys.len()));
        keys
    }

    /// The nodes from this one down to its query's grouping, if each row of this one is a group.
    fn path_to_groups(&self, node: NodeId) -> Option<Vec<NodeId>> {
        const LONGEST: usize = 16;
        let below = |&at: &NodeId| {
            let node = &self.nodes[at];
            (matches!(node.op, Op::Filter(_) | Op::Rank(_)) || node.only_adds_values()).then(|| node.inputs[0])
        };
        let path: Vec<NodeId> = std::iter::successors(Some(node), below).take(LONGEST).collect();
        matches!(self.nodes[*path.last()?].op, Op::Aggregate { .. }).then_some(path)
    }

    /// Whether no two rows of a node are equal in all of these.
    fn tells_groups_apart(&mut self, node: NodeId, exprs: impl Iterator<Item = ExprId>) -> bool {
        let Some(path) = self.path_to_groups(node) else { return false };
        let (&groups, above) = path.split_last().expect("it has the grouping");
        let mut told = FxHashSet::default();
        for expr in exprs {
            let lowered = above.iter().try_fold(expr, |expr, &at| self.lower(expr, at, 0));
            if let Some((_, column)) = lowered.and_then(|expr| self.as_column(expr))
                && let ColumnSource::GroupKey(index) = column.source
            {
                told.insert(index);
            }
        }
        matches!(&self.nodes[groups].op, Op::Aggregate { keys, .. } if keys.len() == told.len())
    }

    fn cut_input_before_lookup(&mut self, id: NodeId, readers: &[usize]) {
        let input = self.nodes[id].inputs[0];
        if let Some(columns) = self.cut_before_lookup(input, readers) {
            self.redirect_in_place(id, &Replaced::from_iter([(input, (input, columns))]));
        }
    }

    /// Swaps a ranking with the lookup under it, if no looked-up value decides its order.
    fn cut_before_lookup(&mut self, id: NodeId, readers: &[usize]) -> Option<Vec<ExprId>> {
        let input = self.nodes[id].inputs[0];
        if readers[input] > 1 || !self.nodes[input].only_adds_values() {
            return None;
        }
        let (ranking, lookup) = (self.nodes[id].clone(), self.nodes[input].clone());
        let (Op::Rank(rank), Op::Join(join)) = (&ranking.op, &lookup.op) else { return None };
        let rank = self.rank_under(rank, input, join)?;

        let inputs = vec![lookup.inputs[0]];
        self.nodes[input] = Node { op: Op::Rank(Box::new(rank)), inputs, columns: Vec::new(), ..ranking.clone() };
        let keys = join.keys.iter().map(|&[left, right]| [self.lift(left, &[input]), right]).collect();
        let op = Op::Join(Box::new(Join { keys, ..*join.clone() }));
        self.nodes[id] = Node { op, inputs: vec![input, lookup.inputs[1]], columns: Vec::new(), ..lookup.clone() };

        let looked_up = lookup.columns.iter().map(|column| match column.source {
            ColumnSource::Carried { side: 0, .. } => self.pass_through_lookup(id, column),
            _ => self.column(id, column.source.clone(), &column.name, column.ty),
        });
        let looked_up = Replaced::from_iter([(input, (id, looked_up.collect()))]);
        let columns = ranking.columns.iter().map(|column| match column.source {
            ColumnSource::Carried { expr, .. } => self.redirect(expr, &looked_up),
            _ => self.pass_through_lookup(id, column),
        });
        let columns = columns.collect();
        self.cut_input_before_lookup(id, readers);
        Some(columns)
    }

    /// Gives the ranking under a lookup this column, and the lookup a copy.
    fn pass_through_lookup(&mut self, lookup: NodeId, column: &super::Column) -> ExprId {
        let expr = self.column(self.nodes[lookup].inputs[0], column.source.clone(), &column.name, column.ty);
        self.column(lookup, ColumnSource::Carried { side: 0, expr }, &column.name, column.ty)
    }

    /// The same ranking over the left side of a lookup, if it has a cut.
    fn rank_under(&mut self, rank: &Rank, lookup: NodeId, join: &Join) -> Option<Rank> {
        let (cut, rows) = (Some(rank.cut?), self.nodes[lookup].inputs[0]);
        let partition: Vec<ExprId> =
            rank.partition.iter().map(|&it| self.lower(it, lookup, 0)).collect::<Option<_>>()?;
        let lowered = |key: &OrderKey| Some(OrderKey { expr: self.lower(key.expr, lookup, 0)?, ..*key });
        let order: Vec<OrderKey> = rank.order.iter().map(lowered).collect::<Option<_>>()?;
        let mut known: Vec<ExprId> = partition.iter().copied().chain(order.iter().map(|key| key.expr)).collect();
        let first_tie = known.len();
        for &tie in &rank.ties {
            match self.lower(tie, lookup, 0) {
                Some(expr) => known.push(expr),
                None if self.tells_groups_apart(rows, known.iter().copied()) => break,
                None if self.follows_from(tie, lookup, join, &known) => {}
                None => return None,
            }
        }
        let slot = self.group_slot(rows).filter(|_| self.tells_groups_apart(rows, known.iter().copied()));
        Some(Rank { partition, order, ties: known.split_off(first_tie), cut, slot })
    }

    /// Whether rows that are equal in `known`, which reads a lookup's left side, are equal in this column of it too.
    fn follows_from(&self, expr: ExprId, lookup: NodeId, join: &Join, known: &[ExprId]) -> bool {
        let mut read: Vec<ExprId> = join.keys.iter().map(|&[left, _]| left).collect();
        for part in self.exprs.reachable(&[expr]) {
            if let &ExprKind::Column { index, .. } = self.exprs.kind(part)
                && let ColumnSource::Carried { side: 0, expr } = self.nodes[lookup].columns[index].source
            {
                read.push(expr);
            }
        }
        let parts = self.exprs.reachable_until(&read, &mut |part| known.contains(&part));
        parts.into_iter().all(|part| known.contains(&part) || self.as_column(part).is_none())
    }

    fn group_slot(&mut self, node: NodeId) -> Option<ExprId> {
        let path = self.path_to_groups(node)?;
        let (&groups, above) = path.split_last()?;
        above.iter().all(|&at| matches!(self.nodes[at].op, Op::Filter(_))).then(|| {
            let slot = self.column(groups, ColumnSource::GroupSlot, "group", Type::Int);
            self.lift(slot, above)
        })
    }
}
