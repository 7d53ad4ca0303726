//! From a row of the board to a condition on the input that it comes from.

use podium_data::Value;
use podium_data::zones::TimeZone;
use podium_language::expr::ExprId;
use podium_language::plan::{ColumnSource, JoinKind, NodeId, Op, Plan};
use podium_language::syntax::quote_name;
use podium_model::Chip;
use podium_model::words::spaced;

use super::layout::Layout;
use super::leaderboard::Board;
use super::standings::Standing;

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
    fn named_by(&self) -> impl Iterator<Item = usize> {
        self.partition.iter().chain(&self.who).copied()
    }
}

impl Board {
    pub(super) fn chip(&self, row: &Standing, zone: &TimeZone) -> Option<Chip> {
        let (Origins { input, ways }, mut plan) = (self.origins.as_ref()?, Plan::clone(&self.plan));
        let columns: Vec<usize> = self.layout.named_by().collect();
        // A key that is a constant in each part of a union, such as a column's name, only says which part it is.
        let is_constant = |at: usize| ways.len() > 1 && ways.iter().all(|way| plan.exprs.as_literal(way[at]).is_some());
        let (labels, keys): (Vec<usize>, Vec<usize>) = (0..columns.len()).partition(|&at| is_constant(at));
        let mut alternatives = Vec::new();
        for way in ways {
            if labels.iter().any(|&at| plan.exprs.as_literal(way[at]) != Some(&row.values[columns[at]])) {
                continue;
            }
            let mut tests = Vec::new();
            for &at in &keys {
                let test = match &row.values[columns[at]] {
                    Value::Null => plan.exprs.call("is_null", &[way[at]]),
                    value => {
                        let literal = plan.exprs.literal(value.clone());
                        plan.exprs.call("=", &[way[at], literal])
                    }
                };
                tests.push(text_of(&plan, test.ok()?));
            }
            alternatives.push(tests.join(" AND "));
        }
        // A text that long has been cut.
        alternatives.iter().all(|text| !text.is_empty() && !text.ends_with('…')).then_some(())?;
        let label = |places: &[usize]| {
            self.layout.label_of(&row.values, &Vec::from_iter(places.iter().map(|&at| columns[at])), zone)
        };
        let headings = keys.iter().map(|&at| spaced(&plan.outputs[self.layout.rows].fields[columns[at]].name));
        Some(Chip {
            tile: None,
            heading: self.layout.heading(&plan),
            key: row.key.clone(),
            subject: if labels.is_empty() { headings.collect::<Vec<_>>().join(" · ") } else { label(&labels) },
            value: label(&keys),
            input: plan.inputs[*input].name.clone(),
            condition: Some(alternatives.join(" OR ")).filter(|text| !text.is_empty())?,
            excludes: false,
        })
    }
}
