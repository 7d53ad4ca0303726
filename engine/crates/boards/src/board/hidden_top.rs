//! Programs that cut a top N where their output does not show it: inside a total, or in a Flex's script.

use podium_data::Field;
use podium_language::expr::ExprId;
use podium_language::plan::{ColumnSource, NodeId, Op, Output, Plan, Rank};

/// What people call a place on a list.
const PLACE_NAMES: [&str; 6] = ["position", "pos", "place", "rank", "index", "idx"];

/// The same value, as far down a line of single inputs as it is merely carried. Equal values then have equal ids.
pub fn origin(plan: &mut Plan, mut expr: ExprId, mut node: NodeId) -> ExprId {
    while (matches!(plan.nodes[node].op, Op::Filter(_) | Op::Rank(_)) || plan.nodes[node].only_adds_values())
        && let Some(lowered) = plan.lower(expr, node, 0)
    {
        (expr, node) = (lowered, plan.nodes[node].inputs[0]);
    }
    expr
}

/// The nodes from one down through its filters and lookups, to the first that is something else.
pub fn chain(plan: &Plan, node: NodeId) -> Vec<NodeId> {
    let below = |&node: &NodeId| {
        let node = &plan.nodes[node];
        (matches!(node.op, Op::Filter(_)) || node.only_adds_values()).then(|| node.inputs[0])
    };
    std::iter::successors(Some(node), below).collect()
}

pub fn ranking_under(plan: &Plan, node: NodeId) -> Option<(NodeId, &Rank)> {
    let node = *chain(plan, node).last()?;
    if let Op::Rank(rank) = &plan.nodes[node].op { Some((node, rank)) } else { None }
}

/// For an output that is one total of a top N, as `GROUP FILTER rank() < 10` makes: the node with that top's rows.
pub fn totalled_top(plan: &Plan, output: usize) -> Option<NodeId> {
    let total = &plan.nodes[plan.outputs[output].node];
    let Op::Aggregate { keys, .. } = &total.op else { return None };
    let (_, rank) = ranking_under(plan, total.inputs[0])?;
    let is_one_group = keys.iter().chain(&rank.partition).all(|&key| plan.exprs.as_literal(key).is_some());
    (is_one_group && rank.cut.is_some() && !rank.order.is_empty()).then_some(total.inputs[0])
}

/// Adds a hidden output with the rows of a [`totalled_top`]: what tells them apart, and what they are sorted by.
pub fn add_totalled_top(plan: &mut Plan, output: usize) -> Option<usize> {
    let node = totalled_top(plan, output)?;
    let (chain, rank) = (chain(plan, node), ranking_under(plan, node)?.1.clone());
    let sorted_by = rank.order[0].expr;
    let names = rank.ties.iter().copied().filter(|&expr| expr != sorted_by && plan.exprs.as_literal(expr).is_none());
    let exprs: Vec<ExprId> = names.chain([sorted_by]).collect();
    let field = |&expr: &ExprId| {
        let named = |output: &Output| Some(output.fields[output.columns.iter().position(|&it| it == expr)?].clone());
        plan.outputs.iter().find_map(named).unwrap_or_else(|| Field::new(plan.show(expr), plan.exprs.ty(expr)))
    };
    let fields = exprs.iter().map(field).collect();
    let columns: Vec<ExprId> = exprs.iter().map(|&expr| plan.lift(expr, &chain)).collect();
    let key = rank.slot.map(|_| columns[..columns.len() - 1].to_vec());
    let added = plan.add_output(output, node, columns, Vec::new());
    (plan.outputs[added].fields, plan.outputs[added].key) = (fields, key);
    Some(added)
}

/// The window of groups that a Flex reads, if it reads nothing else.
pub fn groups_read(plan: &Plan, output: usize) -> Option<&Output> {
    let name = &plan.outputs[output].name;
    let mut nodes = plan.nodes_under(plan.outputs[output].node).into_iter().map(|node| &plan.nodes[node]);
    let flex = nodes.find(|node| matches!(node.op, Op::Flex(_)) && *node.owner == *name)?;
    let [input] = flex.inputs[..] else { return None };
    let is_grouped = matches!(plan.nodes[input].op, Op::Aggregate { .. });
    plan.outputs.iter().find(|source| is_grouped && source.node == input)
}

pub fn column_named(output: &Output, name: &str) -> Option<ExprId> {
    output.fields.iter().position(|field| field.name.eq_ignore_ascii_case(name)).map(|at| output.columns[at])
}

/// Whether a column of a Flex's output has the name of what its input is grouped by.
pub fn names_a_group(plan: &Plan, output: usize, column: usize) -> bool {
    let name = &plan.outputs[output].fields[column].name;
    let source = groups_read(plan, output).and_then(|groups| plan.as_column(column_named(groups, name)?));
    source.is_some_and(|(_, column)| matches!(column.source, ColumnSource::GroupKey(_)))
}

pub fn names_a_place(field: &Field) -> bool {
    field.ty.is_number() && PLACE_NAMES.iter().any(|name| field.name.eq_ignore_ascii_case(name))
}
