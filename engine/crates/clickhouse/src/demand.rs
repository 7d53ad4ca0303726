//! Which columns of each node the query needs. A column that ClickHouse cannot give is only refused if it is.

use podium_language::expr::{ExprId, ExprKind};
use podium_language::plan::{AggregateCall, AggregateFunction, ColumnSource, KeepFeed, Node, Op, Output, Plan};

/// For each node, whether each of its columns is asked for.
pub fn demand(plan: &Plan, output: &Output) -> Vec<Vec<bool>> {
    let mut asked: Vec<Vec<bool>> = plan.nodes.iter().map(|node| vec![false; node.columns.len()]).collect();
    let ask = |asked: &mut [Vec<bool>], roots: &[ExprId]| {
        for id in plan.exprs.reachable(roots) {
            if let ExprKind::Column { node, index } = *plan.exprs.kind(id) {
                asked[node][index] = true;
            }
        }
    };
    ask(&mut asked, &output.full_order().iter().map(|key| key.expr).collect::<Vec<_>>());
    let upstream = plan.upstream([output.node]);
    for (id, node) in plan.nodes.iter().enumerate().rev().filter(|&(id, _)| upstream[id]) {
        // First, because a join's condition reads the join's own columns.
        ask(&mut asked, &operands(plan, node));
        let columns = node.columns.iter().zip(&asked[id]).filter(|(_, is_asked)| **is_asked);
        let read: Vec<ExprId> = columns.flat_map(|(column, _)| reads(node, &column.source)).collect();
        ask(&mut asked, &read);
    }
    asked
}

/// Unlike [`Node::operands`], without what only a live operator needs to follow changes.
fn operands(plan: &Plan, node: &Node) -> Vec<ExprId> {
    match &node.op {
        Op::Keep(keep) => match &keep.feed {
            KeepFeed::Opcodes { identity, keyed: true, .. } => identity.iter().copied().chain(keep.time).collect(),
            _ => keep.time.into_iter().collect(),
        },
        Op::Emit(_) => Vec::new(),
        Op::Aggregate { keys, .. } => keys.clone(),
        Op::Frames(_) | Op::AsOf(_) => node.operands().into_iter().filter(|&expr| !is_arrival(plan, expr)).collect(),
        _ => node.operands(),
    }
}

fn reads(node: &Node, source: &ColumnSource) -> Vec<ExprId> {
    match (source, &node.op) {
        (ColumnSource::Aggregate(index), Op::Aggregate { calls, .. }) => call_operands(&calls[*index]),
        _ => source.exprs().to_vec(),
    }
}

/// The SQL of a user's aggregate takes no order.
pub fn call_operands(call: &AggregateCall) -> Vec<ExprId> {
    match call.function {
        AggregateFunction::Buffer(_) => call.args.clone(),
        _ => call.operands().collect(),
    }
}

/// Whether an expression is a row's arrival number, however many nodes have carried it.
pub fn is_arrival(plan: &Plan, mut expr: ExprId) -> bool {
    loop {
        match plan.as_column(expr).map(|(_, column)| &column.source) {
            Some(ColumnSource::Carried { expr: carried, .. }) => expr = *carried,
            source => return source == Some(&ColumnSource::Arrival),
        }
    }
}
