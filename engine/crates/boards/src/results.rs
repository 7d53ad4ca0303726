//! A program's outputs as they are: in a table, in a file, and with what has gone amiss.

use std::ops::Range;

use podium_data::zones::TimeZone;
use podium_data::{Field, Rejected, Type, Value, calendar};
use podium_formats::{RowFormat, RowWriter, TimeColumn};
use podium_language::plan::{ColumnSource, ElementKind, Op, Output, Plan, Role};
use podium_model::{TablePage, TableView, TileKind};
use podium_runtime::{LoadedInput, Run, Session, Track, View, Warning};

use crate::dates::{PlainDates, pinned};
use crate::show;
use crate::timeline::Extent;

pub fn is_shown(output: &Output) -> bool {
    output.role == Role::Output && output.kind != ElementKind::Cursor
}

/// For an aggregate of all rows, unless it holds a name, such as `arg_max` gives.
pub(crate) fn is_one_row(plan: &Plan, output: &Output) -> bool {
    let Op::Aggregate { keys, .. } = &plan.nodes[output.node].op else { return false };
    keys.iter().all(|&key| plan.exprs.as_literal(key).is_some()) && output.fields.iter().all(|it| it.ty != Type::Text)
}

/// A total for what is always one row, and a table for a stream or for what has no number.
pub fn suitable_kind(plan: &Plan, output: &Output) -> TileKind {
    match output.fields.iter().any(|field| field.ty.is_number() || field.ty == Type::Interval) {
        true if is_one_row(plan, output) => TileKind::Total,
        true if output.kind != ElementKind::Stream => TileKind::Ranking,
        _ => TileKind::Rows,
    }
}

pub fn shown_output(plan: &Plan, name: &str) -> Option<usize> {
    plan.output(name).filter(|&output| is_shown(&plan.outputs[output]))
}

/// What a session must run for the rest of this module and, with `counts_changes`, for [`changes`](crate::changes).
pub fn view(counts_changes: bool) -> View {
    // Counting makes a flow go step by step, which one with a Flex does anyway.
    let has_flex = |plan: &Plan| plan.nodes.iter().any(|node| matches!(node.op, Op::Flex(_)) && !node.is_cursor);
    View::of_outputs(move |plan| counts_changes || has_flex(plan))
}

/// The rows that both a table and a file are made of, so that the two agree.
fn readable_rows(run: &Run, output: usize, rows: Range<usize>, dates: &PlainDates) -> Vec<Vec<Value>> {
    let (plan, zones) = (&run.plan, dates.zones_of_output(&run.plan, output));
    let is_copied = |mut expr| loop {
        match plan.as_column(expr).map(|(node, column)| (&column.source, &plan.nodes[node].op)) {
            Some((ColumnSource::Carried { expr: source, .. }, _)) => expr = *source,
            Some((ColumnSource::GroupKey(key), Op::Aggregate { keys, .. })) => expr = keys[*key],
            source => break matches!(source, Some((_, Op::Input(_)))),
        }
    };
    let copied: Vec<bool> = plan.outputs[output].columns.iter().copied().map(is_copied).collect();
    let readable = |(column, value): (usize, Value)| match value {
        Value::Float(float) if !copied[column] => Value::Float(show::without_binary_error(float)),
        _ => pinned(value, zones[column]),
    };
    run.flow().page(output, rows).into_iter().map(|row| row.into_iter().enumerate().map(readable).collect()).collect()
}

pub fn table(run: &Run, view: &TableView, zone_and_dates: (&TimeZone, &PlainDates)) -> Option<TablePage> {
    let rows = view.first_row as usize..view.first_row.saturating_add(view.rows) as usize;
    Some(TablePage {
        output: view.output.clone(),
        ..page(run, shown_output(&run.plan, &view.output)?, rows, zone_and_dates)
    })
}

pub(crate) fn page(run: &Run, output: usize, rows: Range<usize>, (zone, dates): (&TimeZone, &PlainDates)) -> TablePage {
    let cells = |row: &Vec<Value>| row.iter().map(|value| show::cell(value, zone)).collect();
    TablePage {
        output: run.plan.outputs[output].name.clone(),
        columns: show::columns(&run.plan.outputs[output].fields),
        first_row: rows.start as u32,
        rows: readable_rows(run, output, rows, dates).iter().map(cells).collect(),
        row_count: run.flow().row_count(output) as u32,
    }
}

/// A time is on the clocks of `zone`, and has its offset, so that it reads back as the same instant.
pub fn export(run: &Run, output: usize, format: RowFormat, (zone, dates): (&TimeZone, &PlainDates)) -> String {
    let mut writer = RowWriter::new(format, &run.plan.outputs[output].fields);
    let on_clocks = |value: Value| {
        let Value::Time(time) = value else { return value };
        let pattern = match (format, calendar::offset_at(time, zone).is_zero()) {
            (RowFormat::Spreadsheet, true) => "%Y-%m-%d %H:%M:%S%.f",
            (RowFormat::Spreadsheet, false) => "%Y-%m-%d %H:%M:%S%.f%:z",
            (_, true) => return value,
            (_, false) => "%Y-%m-%dT%H:%M:%S%.f%:z",
        };
        Value::Text(calendar::format(time, zone, pattern).into())
    };
    let rows = readable_rows(run, output, 0..run.flow().row_count(output), dates);
    rows.into_iter().for_each(|row| writer.row(row.into_iter().map(on_clocks)));
    writer.into_text()
}

pub fn export_rejected(rejected: &[Rejected]) -> String {
    let fields = [Field::new("line", Type::Int), Field::new("reason", Type::Text)];
    let mut writer = RowWriter::new(RowFormat::Spreadsheet, &fields);
    rejected.iter().for_each(|row| writer.row([Value::Int(row.line as i64), Value::Text(row.reason.as_str().into())]));
    writer.into_text()
}

/// The events that a feed has had counted, as a file that gives the same results. Where a reader could not tell their
/// times from their own columns, they get one more.
pub fn export_events(track: &Track, loaded: &LoadedInput) -> String {
    let (table, guessed) = (track.table(), loaded.options().time == TimeColumn::Pick);
    let own = loaded.description.time_field.filter(|&field| guessed && table.fields[field].ty == Type::Time);
    let mut names = ["ts".to_owned()].into_iter().chain((2..).map(|number| format!("ts_{number}")));
    let is_free = |name: &String| table.fields.iter().all(|field| !field.name.eq_ignore_ascii_case(name));
    let added = names.find(is_free).filter(|_| own.is_none()).map(|name| Field::new(&name, Type::Time));
    let mut writer = RowWriter::new(RowFormat::JsonLines, &Vec::from_iter(added.iter().chain(&table.fields).cloned()));
    for (row, &time) in table.times.iter().flatten().enumerate() {
        let value = |column| if Some(column) == own { Value::Time(time) } else { table.value(row, column) };
        writer.row(added.iter().map(|_| Value::Time(time)).chain((0..table.fields.len()).map(value)));
    }
    writer.into_text()
}

/// From when on the results count, where a feed's history no longer reaches as far back as the program does.
pub fn shortfall(session: &Session, extent: &Extent, zone: &TimeZone) -> Option<String> {
    let first = session.shortfalls().into_iter().max_by_key(|&(_, first)| first)?;
    let (input, from) = (first.0, extent.label(show::to_millis(first.1), zone));
    Some(format!("Counts only from {from}: the earlier events of {input} have left its history."))
}

/// The warnings so far, and why the program has stopped, if it has. Late events are counted on the playhead instead,
/// and one rejected row stands for the rest.
pub fn troubles(session: &Session) -> (Vec<String>, Option<String>) {
    let mut has_rejected = false;
    let is_listed = |warning: &Warning| match warning {
        Warning::Late { .. } | Warning::Stopped(_) | Warning::RejectedInAll(1) => false,
        Warning::Rejected { .. } => !std::mem::replace(&mut has_rejected, true),
        _ => true,
    };
    let warnings = session.warnings().into_iter().filter(is_listed).map(|warning| warning.to_string()).collect();
    (warnings, session.run().and_then(|run| run.replay.player.stopped()).map(ToString::to_string))
}
