//! The format that suits a column of a board, from the unit of the data that it is made of.

use podium_data::Type;
use podium_language::expr::{ExprId, ExprKind};
use podium_language::plan::{AggregateFunction, ColumnSource, Op, Plan};
use podium_model::Format;
use podium_runtime::Session;

use crate::question::words_of;
use crate::show;

const SAMPLED_CELLS: usize = 1024;
/// From here on, digits are harder to compare than to round.
const LARGE: f64 = 1e7;
/// An expression deeper than this has no plain unit.
const DEEPEST: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    None,
    Rows,
    /// The rows for which a condition holds.
    SomeRows,
    Of(Format),
}

pub fn format_of(plan: &Plan, expr: ExprId, session: &Session) -> Format {
    if let Unit::Of(format) = unit(plan, expr, session, DEEPEST) { format } else { Format::Plain }
}

fn unit(plan: &Plan, expr: ExprId, session: &Session, depth: usize) -> Unit {
    let Some(depth) = depth.checked_sub(1) else { return Unit::None };
    // A branch leaves less, so that a shared part is not visited ever more often.
    let (of, of_branch) = (|expr| unit(plan, expr, session, depth), |expr| unit(plan, expr, session, depth * 2 / 3));
    if let Some((node, column)) = plan.as_column(expr) {
        return match (&column.source, &plan.nodes[node].op) {
            (ColumnSource::Carried { expr, .. }, _) => of(*expr),
            (ColumnSource::Merged(each), _) => of(each[0]),
            (ColumnSource::Field(field), Op::Input(input)) => {
                let input = &plan.inputs[*input];
                of_column(&input.name, &input.fields[*field].name, session).map_or(Unit::None, Unit::Of)
            }
            (ColumnSource::Aggregate(call), Op::Aggregate { calls, .. }) => {
                use AggregateFunction::*;
                let call = &calls[*call];
                match (&call.function, call.args.first()) {
                    (Count, None) => Unit::Rows,
                    (Count, Some(_)) if !call.distinct => Unit::SomeRows,
                    (
                        Sum | Avg | Min | Max | Percentile(_) | Quantile(_) | Nth { .. } | Stddev { .. },
                        Some(&value),
                    ) => Some(of(value)).filter(|unit| matches!(unit, Unit::Of(_))).unwrap_or(Unit::None),
                    _ => Unit::None,
                }
            }
            _ => Unit::None,
        };
    }
    let ExprKind::Call(function, args) = plan.exprs.kind(expr) else { return Unit::None };
    match (function.name, &args[..]) {
        ("cast" | "coalesce" | "nullif" | "round" | "abs", [value, ..]) | ("case", [_, value] | [_, value, _]) => {
            of(*value)
        }
        ("+" | "-" | "*" | "/", &[left, right]) => match (of_branch(left), function.name, of_branch(right)) {
            (Unit::SomeRows, "/", Unit::Rows | Unit::SomeRows) => Unit::Of(Format::Share),
            (own @ Unit::Of(_), "/", Unit::Rows | Unit::SomeRows) => own,
            (own, "+" | "-", other) if own == other => own,
            (money @ Unit::Of(Format::Money(_)), "*", Unit::None) if plan.exprs.as_literal(right).is_none() => money,
            (Unit::None, "*", money @ Unit::Of(Format::Money(_))) if plan.exprs.as_literal(left).is_none() => money,
            _ => Unit::None,
        },
        _ => Unit::None,
    }
}

/// A unit is taken only from what the data says. A `price` could be in any currency.
fn of_column(input: &str, name: &str, session: &Session) -> Option<Format> {
    let (track, loaded) = session.loaded().find(|(track, _)| track.input.eq_ignore_ascii_case(input))?;
    let (table, words) = (track.outline(), words_of(name));
    let column = table.fields.iter().position(|field| field.name.eq_ignore_ascii_case(name))?;
    let says = |listed: &[&str]| words.iter().any(|word| listed.contains(&word.as_str()));
    let sign =
        loaded.description.notation(name).and_then(|it| it.unit).or(name.chars().find(|it| "$€£¥%".contains(*it)));
    let cells = table.columns[column].iter().step_by(table.len().div_ceil(SAMPLED_CELLS).max(1));
    let mut sizes = cells.filter_map(|&cell| show::to_float(&table.pool.value(cell, table.fields[column].ty)));
    match sign {
        _ if table.fields[column].ty == Type::Interval => Some(Format::Seconds),
        // The name gives a scale or a rate of its own, as `gdp_usd_millions` and `bytes_per_s` do.
        _ if says(&["per", "thousands", "millions", "billions", "k", "m", "bn", "mn", "000", "cents"]) => None,
        Some('%') => Some(Format::Percent),
        Some(sign) => Some(Format::Money(sign)),
        None if says(&["usd", "dollars"]) => Some(Format::Money('$')),
        None if says(&["eur", "euros"]) => Some(Format::Money('€')),
        None if says(&["gbp"]) => Some(Format::Money('£')),
        None if says(&["bytes"]) => Some(Format::Bytes),
        None if says(&["ms", "millis", "milliseconds"]) => Some(Format::Milliseconds),
        None if says(&["secs", "seconds"]) || name == "request_time" => Some(Format::Seconds),
        None => (!says(&["id"]) && sizes.any(|size| size.abs() >= LARGE)).then_some(Format::Short),
    }
}
