//! Ranks another column within one row of the board, by the same measure over the same window.

use podium_data::zones::TimeZone;
use podium_data::{Type, Value};
use podium_language::expr::ExprId;
use podium_language::plan::{AggregateFunction, ColumnSource, NodeId, Op, Plan, Retention};
use podium_language::syntax::quote_name;
use podium_model::{Measure, Offer, Question, Test, Written};
use podium_runtime::Session;

use super::derived::{column_behind, type_of};
use super::filter::Columns;
use super::names::{Key, Names};
use super::windows::interval;
use super::write::answer;
use crate::board::{Board, Path, text_of as text};

fn only_path(board: &Board) -> Option<&Path> {
    if let [path] = &board.paths.as_ref()?[..] { Some(path) } else { None }
}

/// The columns worth ranking within one row of the board: those that the row does not already pin down.
pub fn drill_columns(board: &Board, question: Option<&Question>, offer: &Offer) -> Vec<String> {
    let Some(path) = only_path(board) else { return Vec::new() };
    let input = &board.plan.inputs[path.input(&board.plan)];
    let keys: Vec<String> = path.keys.iter().map(|&key| name_of(&board.plan, key)).collect();
    let filters = question.iter().flat_map(|question| &question.filters).filter(|filter| filter.test == Test::Is);
    // Each value of a column would have one distinct value of it.
    let counted = question.and_then(|it| if let Measure::Distinct(column) = &it.measure { Some(column) } else { None });
    let pinned: Vec<&String> = keys.iter().chain(filters.map(|filter| &filter.column)).chain(counted).collect();
    let is_rankable = |name: &&String| {
        let is_settled = column_behind(name, &input.fields).is_some_and(|at| pinned.contains(&&input.fields[at].name));
        !pinned.contains(name) && !is_settled && type_of(name, &input.fields).is_some_and(|ty| ty != Type::Time)
    };
    let offered = offer.inputs.iter().filter(|offer| offer.name.eq_ignore_ascii_case(&input.name));
    offered.flat_map(|offer| &offer.columns).filter(is_rankable).cloned().collect()
}

/// Ranks `column` among the events of the row whose key columns hold `key`.
pub fn drill_down(
    board: &Board,
    question: Option<Question>,
    key: &[Value],
    column: String,
    (session, zone): (&Session, &TimeZone),
) -> Option<Written> {
    let path = only_path(board)?;
    let Some(mut question) = question else {
        return Some(Written { program: write(board, path, key, &column, session.run()?.text())?, question: None });
    };
    let columns = Columns::of(session, &question.input, zone);
    for (&expr, value) in path.keys.iter().zip(key) {
        question.filters.push(columns.filter_for(&name_of(&board.plan, expr), value));
    }
    Some(answer(Question { who: column, second: None, for_each: None, ..question }, session, zone))
}

/// For a program that was written by hand.
fn write(board: &Board, path: &Path, key: &[Value], column: &str, program: &str) -> Option<String> {
    let (mut plan, layout) = (Plan::clone(&board.plan), &board.layout);
    let mut conditions = path.conditions.clone();
    for (&expr, value) in path.keys.iter().zip(key) {
        let (literal, exprs) = (plan.exprs.literal(value.clone()), &mut plan.exprs);
        let test =
            if *value == Value::Null { exprs.call("is_null", &[expr]) } else { exprs.call("=", &[expr, literal]) };
        conditions.push(test.ok()?);
    }
    let conditions: Vec<String> = conditions.iter().map(|&condition| text(&plan, condition)).collect();
    let filter = match &conditions[..] {
        [] => String::new(),
        [only] => format!("\n  WHERE {only}"),
        _ => format!("\n  WHERE ({})", conditions.join(") AND (")),
    };
    let keep = match path.retention {
        Retention::Time(period) if let Some(unit) = period.calendar_unit() => {
            format!(" KEEP EVERY CALENDAR {}", unit.to_uppercase())
        }
        Retention::Time(period) => {
            format!(" KEEP {}{}", if period.jumps { "EVERY " } else { "" }, interval(period.length))
        }
        Retention::Rows(count) => format!(" KEEP {count} ROWS"),
        Retention::All | Retention::EveryRows(_) => String::new(),
    };

    let rows = &board.plan.outputs[layout.rows];
    let descends = layout.order.0.first().is_none_or(|key| Some(key.column) != layout.measure || key.descending);
    let (measure, name) = match layout.measure {
        Some(at) => (aggregate(&mut plan, rows.columns[at], rows.node, descends)?, rows.fields[at].name.as_str()),
        None => ("count(*)".to_owned(), "events"),
    };
    let input = &plan.inputs[path.input(&plan)];
    let mut names = Names::besides(input.fields.iter().map(|field| &field.name));
    let (name, key) = (names.fresh(name), Key::new(column, &input.fields, &mut names));
    let (selected, grouped) = (key.selected(), key.grouped);
    let query = format!(
        "SELECT {selected}, {measure} AS {name}\n  FROM {}{keep}{filter}\n  GROUP BY {grouped}\n  \
         ORDER BY 2{} LIMIT {};\n",
        quote_name(&input.name),
        if descends { " DESC" } else { "" },
        layout.limit.unwrap_or(10)
    );
    if !may_call_definitions(&plan) {
        return Some(query);
    }
    let window = Names::besides(plan.outputs.iter().map(|output| &output.name)).fresh("drilled");
    let end = if program.trim_end().ends_with(';') { "" } else { "\n;" };
    Some(format!("{}{end}\n\nCREATE OUTPUT WINDOW {window} AS\n  {query}", program.trim_end()))
}

/// Whether the program has functions or aggregates of its own that were not inlined, and so must stay.
fn may_call_definitions(plan: &Plan) -> bool {
    let calls = plan.nodes.iter().flat_map(|node| match &node.op {
        Op::Aggregate { calls, .. } => &calls[..],
        _ => &[],
    });
    plan.exprs.has_scripts() || calls.into_iter().any(|call| matches!(call.function, AggregateFunction::Buffer(_)))
}

/// What a question calls a key.
fn name_of(plan: &Plan, key: ExprId) -> String {
    plan.as_column(key).map_or_else(|| text(plan, key), |(_, column)| column.name.clone())
}

/// An expression as far down the path as it is merely carried, and the node that it then reads.
fn lowered(plan: &mut Plan, mut expr: ExprId, mut node: NodeId) -> (ExprId, NodeId) {
    while let Some(&input) = plan.nodes[node].inputs.first()
        && let Some(lower) = plan.lower(expr, node, 0)
    {
        (expr, node) = (lower, input);
    }
    (expr, node)
}

/// The board's measure, as an aggregate of the input's columns. A board of single events gives each group its best.
fn aggregate(plan: &mut Plan, measure: ExprId, node: NodeId, descends: bool) -> Option<String> {
    let (measure, node) = lowered(plan, measure, node);
    let (keys, calls) = match plan.nodes[node].op.clone() {
        Op::Aggregate { keys, calls } => (keys, calls),
        Op::Input(_) => return Some(format!("{}({})", if descends { "max" } else { "min" }, text(plan, measure))),
        _ => return None,
    };
    let (groups, mut operands) = (plan.nodes[node].clone(), Vec::new());
    for operand in keys.iter().copied().chain(calls.iter().flat_map(|call| call.operands())) {
        let (expr, _) = lowered(plan, operand, groups.inputs[0]);
        operands.push((operand, text(plan, expr)));
    }
    let operand = |expr: ExprId| operands.iter().find(|it| it.0 == expr).map(|it| it.1.clone()).unwrap_or_default();
    Some(plan.exprs.show(measure, &|_, index| match groups.columns[index].source {
        ColumnSource::Aggregate(call) => calls[call].show(&operand),
        // It is the same for all the events of the row.
        ColumnSource::GroupKey(key) => format!("max({})", operand(keys[key])),
        _ => quote_name(&groups.columns[index].name),
    }))
}
