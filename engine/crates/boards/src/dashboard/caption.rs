//! A board's question and window in words: from the question if it has one, and otherwise from its plan.

use podium_data::Value;
use podium_data::diagnostic::Span;
use podium_data::words::{counted_grouped, grouped};
use podium_language::expr::ExprId;
use podium_language::plan::{AggregateFunction, ColumnSource, Op, Plan};
use podium_model::words::{plural, singular, spaced};
use podium_model::{CalendarUnit, Caption, Filter, Measure, Question, Second, TileKind, Versus};
use podium_runtime::Session;

use super::units::format_of;
use crate::board::{Board, SAMPLES};
use crate::question::{of_either_side, shared_name};

/// Longer conditions go under the title.
const LONGEST_CONDITION_IN_TITLE: usize = 40;
const LONGEST_CONDITION: usize = 160;

/// The parts of a title.
#[derive(Default)]
struct Words {
    /// Empty if nobody is ranked.
    who: String,
    one: String,
    measure: String,
    each: Option<String>,
    conditions: Vec<String>,
    is_lowest_first: bool,
    versus: Versus,
    compared_unit: Option<CalendarUnit>,
    detail: Vec<String>,
}

/// `applied` are those of the question's filters that its program has.
pub fn caption(board: &Board, kind: TileKind, asked: Option<(&Question, Vec<&Filter>)>, session: &Session) -> Caption {
    let (plan, layout) = (&board.plan, &board.layout);
    let is_of_events = asked.is_some() && kind == TileKind::Rows;
    let mut words =
        asked.map_or_else(|| Words::of_plan(board), |(question, applied)| Words::of_question(question, applied));
    let conditions = std::mem::take(&mut words.conditions).join(" and ");
    let (mut scope, is_short) = (String::new(), conditions.chars().count() <= LONGEST_CONDITION_IN_TITLE);
    match conditions.chars().count() {
        0 => {}
        _ if is_short => scope = format!(" where {conditions}"),
        1..=LONGEST_CONDITION => words.detail.insert(0, format!("where {conditions}")),
        _ => words.detail.insert(0, "of the rows that pass its filters".into()),
    }
    scope.extend(words.each.iter().map(|each| format!(", for each {each}")));
    // Only a question says what its comparison with the clock means.
    let window = board.window_words().filter(|_| !board.compares_with_now || words.versus != Versus::Nothing);
    let (after, within) = match words.compared_unit.map(CalendarUnit::name) {
        Some(unit) => (format!(", this {unit}"), format!(" this {unit}")),
        None => window.map(|it| (format!(", {it}"), format!(" in the {it}"))).unwrap_or_default(),
    };
    if kind == TileKind::Series && session.store().events() > SAMPLES {
        words.detail.push("sampled, so a short peak may not show".into());
    }
    let Words { who, measure, is_lowest_first, versus, .. } = &words;
    let (measure, after) = match versus {
        Versus::Rise => (
            format!("{} in {measure}", if *is_lowest_first { "change" } else { "rise" }),
            format!("{after} against the one before"),
        ),
        _ => (measure.clone(), after),
    };
    let title = match (kind, versus) {
        _ if is_of_events => format!("newest events{scope}{after}"),
        (TileKind::Rows, _) => format!("rows of {}{after}", board.output_name()),
        (_, Versus::Difference(_)) => format!("what is different{scope}{after} against the one before"),
        (TileKind::Series, _) if !who.is_empty() => {
            format!("leading {who} by {measure} over time{scope}{}", per_point(&after))
        }
        (TileKind::Series, _) => format!("{measure} over time{scope}{}", per_point(&after)),
        _ if who.is_empty() => format!("{measure}{scope}{after}"),
        (TileKind::Total, _) if board.is_additive() => format!("{measure} of all {who}{scope}{after}"),
        (_, Versus::FirstSeen) => format!("{who} first seen{within}{scope}, by {measure}"),
        _ => {
            let end = if *is_lowest_first { "bottom" } else { "top" };
            let head = layout.limit.map(|limit| format!("{end} {} ", grouped(&limit.to_string()))).unwrap_or_default();
            let who = if layout.limit == Some(1) { words.one.clone() } else { who.clone() };
            format!(
                "{head}{who}{}{scope}{after}",
                if measure.is_empty() { String::new() } else { format!(" by {measure}") }
            )
        }
    };
    let format = |column: usize| format_of(plan, plan.outputs[layout.rows].columns[column], session);
    Caption {
        title: capitalised(&title),
        detail: capitalised(&words.detail.join(" · ")),
        nothing: match words.versus {
            Versus::FirstSeen => Some("Nothing is new in this window".into()),
            Versus::Difference(_) => Some("Nothing stands out against the window before".into()),
            _ => None,
        },
        format: layout.measure.map(format).unwrap_or_default(),
        other_formats: layout.others.iter().copied().map(format).collect(),
        is_change: matches!(words.versus, Versus::Rise | Versus::Difference(_)),
        is_lowest_first: words.is_lowest_first,
        can_pick: board.origins.is_some(),
        remarks: Vec::new(),
    }
}

fn per_point(window: &str) -> String {
    match window.strip_prefix(", last ") {
        Some(length) => format!(", over a sliding {length}"),
        None => window.replace(", this ", ", within each ").replace(", all time", ""),
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Words {
    fn of_question(question: &Question, applied: Vec<&Filter>) -> Words {
        let Question { who, second, is_lowest_first, .. } = question;
        let (one, who) = match second.as_ref().filter(|second| second.column() != who && !who.is_empty()) {
            _ if who.is_empty() => Default::default(),
            None => (singular(who), plural(who)),
            Some(Second::Or(other)) if let Some(shared) = shared_name(who, other) => (shared.clone(), plural(&shared)),
            Some(Second::Or(other)) => {
                (format!("{} or {}", singular(who), singular(other)), format!("{} or {}", plural(who), plural(other)))
            }
            Some(Second::And(other)) => {
                let both = format!("of {} and {}", singular(who), singular(other));
                (format!("pair {both}"), format!("pairs {both}"))
            }
        };
        let (hiding, filters): (Vec<&Filter>, Vec<&Filter>) =
            applied.into_iter().partition(|it| question.only_hides_empty(it));
        let mut detail = Vec::from_iter(hiding.first().map(|_| "without “(empty)”".to_owned()));
        let measure = of_either_side(&question.measure, question);
        if let Some(Second::Or(other)) = second {
            detail.push(format!("as {} or {}", singular(&question.who), singular(other)));
        }
        if let (Measure::Share(_, least @ 2..), false) = (&measure, who.is_empty()) {
            detail.push(format!("among those with at least {}", counted_grouped((*least).into(), "event")));
        }
        if let Versus::Difference(_) = question.comparison() {
            detail.push(format!(
                "the values whose share of the events {} most",
                if *is_lowest_first { "fell" } else { "grew" }
            ));
        }
        let is_free = |each: &&String| !who.is_empty() && **each != question.who;
        Words {
            measure: measure.words(),
            each: question.for_each.as_ref().filter(is_free).map(|each| singular(each)),
            conditions: filters.into_iter().map(Filter::words).collect(),
            is_lowest_first: *is_lowest_first,
            versus: question.comparison().clone(),
            compared_unit: question.compared_unit(),
            one,
            who,
            detail,
        }
    }

    fn of_plan(board: &Board) -> Words {
        let (layout, mut plan) = (&board.layout, Plan::clone(&board.plan));
        let rows = plan.outputs[layout.rows].clone();
        // In a longer program, a condition or a count may be of a part that the reader cannot tell from the title.
        let is_direct = board.paths.as_ref().is_some_and(|paths| paths.len() == 1);
        let names = |columns: &[usize], form: fn(&str) -> String| {
            Vec::from_iter(columns.iter().map(|&it| form(&rows.fields[it].name)))
        };
        let measure = layout.measure.map(|at| {
            measure_of(&mut plan, rows.columns[at])
                .filter(|_| is_direct || rows.fields[at].name.len() < 3)
                .map_or(spaced(&rows.fields[at].name), |it| it.words())
        });
        let mut conditions = Vec::new();
        for node in plan.nodes_under(rows.node) {
            // A chip's filter has no place in the text.
            if let (Op::Filter(test), true) = (plan.nodes[node].op.clone(), plan.nodes[node].span != Span::default())
                && plan.exprs.as_literal(test) != Some(&Value::Bool(true))
            {
                conditions.push(plan.show(test));
            }
        }
        conditions.dedup();
        let order = layout.order.0.first().filter(|key| Some(key.column) == layout.measure);
        // One name may head several rows, as a user does their sessions.
        let (one, who) = match layout.identity.len() > layout.who.len() {
            true => (format!("row of {}", board.output_name()), format!("rows of {}", board.output_name())),
            false => (names(&layout.who, singular).join(" and "), names(&layout.who, plural).join(" and ")),
        };
        Words {
            one,
            who,
            measure: measure.unwrap_or_default(),
            each: Some(names(&layout.partition, singular).join(" and ")).filter(|each| !each.is_empty()),
            conditions: if is_direct { conditions } else { Vec::new() },
            is_lowest_first: order.is_some_and(|key| !key.descending),
            versus: Versus::Nothing,
            compared_unit: None,
            detail: Vec::from_iter((!is_direct).then(|| format!("the program’s output {}", board.output_name()))),
        }
    }
}

/// For a column that is one plain aggregate of a column of an input.
fn measure_of(plan: &mut Plan, mut expr: ExprId) -> Option<Measure> {
    let (node, call) = loop {
        match plan.as_column(expr).map(|(node, column)| (node, &column.source, &plan.nodes[node].op))? {
            (_, ColumnSource::Carried { expr: below, .. }, _) => expr = *below,
            (node, ColumnSource::Aggregate(call), Op::Aggregate { calls, .. }) => break (node, calls[*call].clone()),
            _ => return None,
        }
    };
    let Some(&value) = call.args.first() else {
        return (call.function == AggregateFunction::Count).then_some(Measure::Count);
    };
    let origins =
        crate::board::Origins::of(plan, plan.nodes[node].inputs[0], vec![value]).filter(|it| it.ways.len() == 1)?;
    let column = plan.as_column(origins.ways[0][0])?.1.name.clone();
    Some(match (call.function, call.distinct) {
        (AggregateFunction::Count, true) => Measure::Distinct(column),
        (AggregateFunction::Sum, false) => Measure::Sum(column),
        (AggregateFunction::Avg, false) => Measure::Average(column),
        (AggregateFunction::Max, _) => Measure::Maximum(column),
        (AggregateFunction::Min, _) => Measure::Minimum(column),
        _ => return None,
    })
}
