//! What the plan promises about the way from a board's events to its rows.

use podium_data::Value;
use podium_language::expr::{ExprId, ExprKind};
use podium_language::plan::{ColumnSource, Op, Plan, Retention};

use super::layout::Layout;
use super::trace::Path;

pub struct Pipeline {
    /// Paths that all have one kind of window, and whose expressions can be computed apart from the flow.
    pub paths: Option<Vec<Path>>,
    pub has_groups: bool,
    /// Each row is one group, and its key says which.
    pub is_by_group: bool,
    /// And a group that is neither on the board nor below its cut has no events.
    pub ranks_every_group: bool,
}

impl Pipeline {
    pub fn of(plan: &mut Plan, layout: &Layout, paths: Option<Vec<Path>>) -> Self {
        let rows = &plan.outputs[layout.rows];
        let (mut node, mut keys) =
            (rows.node, Some(Vec::from_iter(layout.key_columns().iter().map(|&it| rows.columns[it]))));
        let has_groups = plan.nodes_under(node).iter().any(|&it| matches!(plan.nodes[it].op, Op::Aggregate { .. }));
        let (mut hides_rows, mut rankings) =
            (layout.below_cut.is_none() && layout.limit.is_some() || layout.offset > 0, 0);
        loop {
            match plan.nodes[node].op {
                Op::Filter(test) => hides_rows |= plan.exprs.as_literal(test) != Some(&Value::Bool(true)),
                Op::Rank(_) => rankings += 1,
                _ => break,
            }
            keys = keys.and_then(|keys| keys.into_iter().map(|key| plan.lower(key, node, 0)).collect());
            node = plan.nodes[node].inputs[0];
        }
        let is_by_group = match (&plan.nodes[node].op, keys) {
            (Op::Aggregate { keys: grouped_by, .. }, Some(keys)) => {
                let is = |key: ExprId, index| {
                    plan.as_column(key).is_some_and(|(_, column)| column.source == ColumnSource::GroupKey(index))
                };
                let is_told = |(index, &by): (usize, &ExprId)| {
                    plan.exprs.as_literal(by).is_some() || keys.iter().any(|&key| is(key, index))
                };
                grouped_by.iter().enumerate().all(is_told)
            }
            _ => false,
        };
        Pipeline {
            paths: paths.filter(|paths| can_be_followed(plan, paths)),
            has_groups,
            is_by_group,
            ranks_every_group: is_by_group && !hides_rows && rankings <= 1,
        }
    }
}

fn can_be_followed(plan: &Plan, paths: &[Path]) -> bool {
    let Some(first) = paths.first() else { return false };
    let counts_rows = matches!(first.retention, Retention::Rows(_) | Retention::EveryRows(_));
    let runs_script = |path: &Path| {
        let parts = plan.exprs.reachable(&[&path.keys[..], &path.conditions].concat());
        parts.into_iter().any(|part| matches!(plan.exprs.kind(part), ExprKind::Script(..)))
    };
    // Two inputs that each keep so many rows are two windows.
    paths.iter().all(|path| path.retention == first.retention && (!counts_rows || path.node == first.node))
        && !paths.iter().any(runs_script)
}
