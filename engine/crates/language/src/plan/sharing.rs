//! Lets views use the operators that the program, or an earlier view, has already.
//!
//! Within one view nothing is merged: two equal windows expire in separate steps, and a view's changes must not depend
//! on which other views there are. A node that has been replaced stays in the plan, with no reader, and is never built.

use rustc_hash::FxHashMap;

use super::{ColumnSource, Node, NodeId, Op, Plan};
use crate::expr::{ExprId, ExprKind};

/// For each node that has been replaced: its twin, and the twin's column for each of its own.
pub(super) type Replaced = FxHashMap<NodeId, (NodeId, Vec<ExprId>)>;

impl Plan {
    pub(super) fn share_between_views(&mut self) {
        let mut replaced = Replaced::default();
        // By their inputs, the nodes that may be shared, each with the last view to use it.
        let mut offered: FxHashMap<Vec<NodeId>, Vec<(NodeId, Option<usize>)>> = FxHashMap::default();
        for id in 0..self.nodes.len() {
            let view = self.views.iter().position(|&output| *self.outputs[output].name == *self.nodes[id].owner);
            let mut node = self.nodes[id].clone();
            self.redirect_node(&mut node, &replaced);
            self.nodes[id] = node;
            if self.nodes[id].inputs.is_empty() || self.effects.iter().any(|(node, _)| *node == id) {
                continue;
            }
            let twins = offered.entry(self.nodes[id].inputs.clone()).or_default();
            let mut free = twins.iter_mut().filter(|(_, user)| view.is_some() && *user != view);
            match free.find(|(twin, _)| self.are_twins(id, *twin)) {
                Some((twin, user)) => {
                    *user = view;
                    replaced.insert(id, (*twin, self.move_columns(id, *twin)));
                }
                None => twins.push((id, view)),
            }
        }
        for index in self.views.clone() {
            self.redirect_output(index, &replaced);
        }
    }

    pub(super) fn redirect_output(&mut self, index: usize, replaced: &Replaced) {
        let mut output = self.outputs[index].clone();
        let sorted_by = output.order.iter_mut().map(|key| &mut key.expr);
        for expr in output.columns.iter_mut().chain(output.key.iter_mut().flatten()).chain(sorted_by) {
            *expr = self.redirect(*expr, replaced);
        }
        output.node = replaced.get(&output.node).map_or(output.node, |(twin, _)| *twin);
        self.outputs[index] = output;
    }

    pub(super) fn redirect(&mut self, expr: ExprId, replaced: &Replaced) -> ExprId {
        self.exprs.rewrite(expr, &mut |exprs, part| match *exprs.kind(part) {
            ExprKind::Column { node, index } => Some(replaced.get(&node)?.1[index]),
            _ => None,
        })
    }

    pub(super) fn redirect_node(&mut self, node: &mut Node, replaced: &Replaced) {
        if node.inputs.iter().any(|input| replaced.contains_key(input)) {
            let carried = node.columns.iter_mut().flat_map(|column| column.source.exprs_mut());
            for expr in node.op.exprs_mut().into_iter().map(|(expr, _)| expr).chain(carried) {
                *expr = self.redirect(*expr, replaced);
            }
            node.inputs.iter_mut().for_each(|input| *input = replaced.get(input).map_or(*input, |(twin, _)| *twin));
        }
    }

    /// Whether two nodes with the same inputs give the same rows. Groups may differ in what they add up.
    fn are_twins(&mut self, id: NodeId, twin: NodeId) -> bool {
        let manner = |node: &Node| (node.retracts, node.needs_steps, node.is_cursor);
        let mut op = self.nodes[id].op.clone();
        // A join's condition reads the join's own columns.
        for (expr, _) in op.exprs_mut() {
            *expr = self.exprs.rewrite(*expr, &mut |exprs, part| match *exprs.kind(part) {
                ExprKind::Column { node, index } if node == id => {
                    let own = &self.nodes[id].columns[index];
                    let index = self.nodes[twin].columns.iter().position(|other| other.source == own.source)?;
                    Some(exprs.column(twin, index, own.ty))
                }
                _ => None,
            });
        }
        manner(&self.nodes[id]) == manner(&self.nodes[twin])
            && match (&op, &self.nodes[twin].op) {
                (Op::Aggregate { keys, .. }, Op::Aggregate { keys: others, .. }) => keys == others,
                (op, other) => op == other,
            }
    }

    fn move_columns(&mut self, id: NodeId, twin: NodeId) -> Vec<ExprId> {
        let Node { op, columns, .. } = self.nodes[id].clone();
        let moved = columns.into_iter().map(|column| match (column.source, &op) {
            (ColumnSource::Aggregate(call), Op::Aggregate { calls, .. }) => {
                self.aggregate_column(twin, calls[call].clone(), &column.name)
            }
            (source, _) => self.column(twin, source, &column.name, column.ty),
        });
        moved.collect()
    }
}
