//! Traces expressions back through a plan to the input that they come from.

use podium_language::expr::ExprId;
use podium_language::plan::{ColumnSource, JoinKind, NodeId, Op, Plan};
use podium_language::syntax::quote_name;

use super::layout::Layout;

const MOST_ORIGINS: usize = 64;

/// Expressions over a node, as expressions over one input. A union gives several ways to have them.
pub struct Origins {
    pub input: usize,
    pub ways: Vec<Vec<ExprId>>,
}

impl Origins {
    /// `None` if some are computed on the way, or they come from different inputs.
    pub fn of(plan: &mut Plan, node: NodeId, exprs: Vec<ExprId>) -> Option<Origins> {
        let (mut open, mut found) = (vec![(node, exprs)], None::<Origins>);
        while let Some((node, exprs)) = open.pop() {
            if let Op::Input(input) = plan.nodes[node].op {
                let source = |part| plan.as_column(part).map(|(_, column)| &column.source);
                let mut sources = plan.exprs.reachable(&exprs).into_iter().filter_map(source);
                sources.all(|it| matches!(it, ColumnSource::Field(_) | ColumnSource::Time)).then_some(())?;
                let origins = found.get_or_insert(Origins { input, ways: Vec::new() });
                (origins.input == input && origins.ways.len() + open.len() < MOST_ORIGINS).then_some(())?;
                origins.ways.extend((!origins.ways.contains(&exprs)).then_some(exprs));
                continue;
            }
            let (inputs, is_union) = (plan.nodes[node].inputs.clone(), plan.nodes[node].op == Op::Union);
            // Leaving out rows of an outer join's other side would pad their partners, and not remove them.
            let is_padded = match &plan.nodes[node].op {
                Op::Join(join) => [
                    matches!(join.kind, JoinKind::Right | JoinKind::Full),
                    matches!(join.kind, JoinKind::Left | JoinKind::Full),
                ],
                Op::AsOf(_) => [false, true],
                _ => [false; 2],
            };
            let mut sides = inputs.into_iter().enumerate().map(|(side, input)| {
                (is_padded.get(side) != Some(&true)).then_some(())?;
                Some((input, exprs.iter().map(|&expr| plan.lower(expr, node, side)).collect::<Option<Vec<_>>>()?))
            });
            match is_union {
                true => open.extend(sides.rev().collect::<Option<Vec<_>>>()?),
                false => open.push(sides.find_map(|side| side)?),
            }
        }
        found
    }

    pub fn of_rows(plan: &mut Plan, layout: &Layout) -> Option<Origins> {
        let rows = &plan.outputs[layout.rows];
        let named: Vec<ExprId> = layout.named_by().map(|column| rows.columns[column]).collect();
        Some(named)
            .filter(|it| !it.is_empty())
            .and_then(|named| Origins::of(plan, plan.outputs[layout.rows].node, named))
    }
}

/// An expression over an input, as program text.
pub fn text_of(plan: &Plan, expr: ExprId) -> String {
    plan.exprs.show(expr, &|node, index| quote_name(&plan.nodes[node].columns[index].name))
}

impl Layout {
    pub(super) fn named_by(&self) -> impl Iterator<Item = usize> {
        self.partition.iter().chain(&self.who).copied()
    }
}
