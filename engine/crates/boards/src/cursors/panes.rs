//! A preview as the page shows it.

use std::ops::Range;

use podium_cursors::Error::OutOfOrder;
use podium_cursors::{InputTrace, Origin, SideTrace};
use podium_data::Value;
use podium_data::calendar::{self, MICROS_PER_DAY};
use podium_data::zones::TimeZone;
use podium_data::{Field, Micros, SortKey, Table, Type};
use podium_language::syntax::quote_name;
use podium_model::*;
use podium_runtime::{Error, Session, Track};

use super::previewing::Previewing;
use crate::show;

const ROWS_SAMPLED_FOR_ORDER: usize = 2000;
const MOST_ROWS_IN_VIEW: u32 = 200;
const UNMATCHED_SHOWN: usize = 50;

/// A time that a cursor has worked out. The start of a day is that date.
pub fn shown_time(time: Micros, zone: &TimeZone) -> String {
    let day = |time: Micros| calendar::to_local(time, zone).div_euclid(MICROS_PER_DAY);
    calendar::format(time, zone, if day(time - 1) < day(time) { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M:%S%.f" })
}

fn cell(value: &Value, zone: &TimeZone) -> Option<String> {
    if let Value::Time(time) = *value { Some(shown_time(time, zone)) } else { show::cell(value, zone) }
}

pub fn cells(row: &[Value], zone: &TimeZone) -> Vec<Option<String>> {
    row.iter().map(|value| cell(value, zone)).collect()
}

fn key_text(key: &[Value], zone: &TimeZone) -> String {
    key.iter().map(|value| cell(value, zone).unwrap_or("NULL".into())).collect::<Vec<_>>().join(", ")
}

fn kind_of(ty: Type) -> CellKind {
    match ty {
        Type::Null => CellKind::Blank,
        Type::Bool => CellKind::Boolean,
        Type::Int | Type::Float | Type::Decimal { .. } => CellKind::Number,
        Type::Text => CellKind::Text,
        Type::Time => CellKind::Time,
        Type::Interval => CellKind::Interval,
    }
}

pub fn offer(session: &Session) -> Vec<InputColumns> {
    let word = |text: &str| Word { text: text.to_owned(), quoted: quote_name(text) };
    let input = |track: &Track| {
        let table = track.outline();
        let column = |(field, cells): (&Field, &Vec<_>)| {
            let (key, sample) = (SortKey::ascending(0, field.ty), &cells[..cells.len().min(ROWS_SAMPLED_FOR_ORDER)]);
            OfferedColumn {
                name: word(&field.name),
                kind: kind_of(field.ty),
                looks_ordered: sample.is_sorted_by(|&a, &b| key.compare(a, b, &table.pool).is_le()),
            }
        };
        InputColumns {
            name: word(&track.input),
            columns: table.fields.iter().zip(&table.columns).map(column).collect(),
        }
    };
    let tracks = session.loaded().map(|(track, _)| track);
    tracks.filter(|track| !track.input.is_empty() && !track.fields().is_empty()).map(input).collect()
}

/// An input that the cursor reads.
struct Shown<'a> {
    input: usize,
    name: &'a str,
    table: &'a Table,
    trace: &'a InputTrace,
}

struct Painter<'a> {
    inputs: Vec<Shown<'a>>,
    view: &'a CursorView,
    zone: &'a TimeZone,
}

pub fn preview(previewing: &Previewing, view: &CursorView, zone: &TimeZone) -> Preview {
    let Previewing { plan, job, rows, fetched, failure, .. } = previewing;
    let output = &plan.outputs[previewing.output];
    let mut preview = Preview {
        output: output.name.clone(),
        algorithms: previewing.algorithms.clone(),
        left_out: previewing.left_out.clone(),
        fetched: *fetched,
        is_busy: previewing.is_busy(),
        has_ended: previewing.has_ended(),
        failure: failure.as_ref().map(Error::reason),
        ..Preview::default()
    };
    let Some(job) = job else { return preview };
    let trace = job.execution.trace();
    let shown = |(input, trace): (usize, &'_ InputTrace)| {
        let table = job.input_table(input).filter(|_| trace.is_used)?;
        Some(Shown { input, name: &plan.inputs[input].name, table, trace: &job.execution.trace().inputs[input] })
    };
    let painter = Painter { inputs: trace.inputs.iter().enumerate().filter_map(shown).collect(), view, zone };

    let first_number = fetched - rows.len() as u64 + 1;
    preview.result = painter.pane(0, &output.fields, rows.len(), &|row| {
        let note =
            RowNote { number: first_number + row as u64, origins: painter.origins(&rows[row].1), is_unmatched: false };
        (rows[row].0.clone(), note)
    });
    for (index, Shown { input, name, table, trace }) in painter.inputs.iter().enumerate() {
        let rows = painter.pane(index + 1, &table.fields, table.len(), &|row| {
            let note = RowNote { number: table.lines[row], origins: Vec::new(), is_unmatched: trace.is_unmatched(row) };
            ((0..table.fields.len()).map(|column| job.input_value(*input, row, column)).collect(), note)
        });
        let (order, head) = (plan.show_order(&plan.inputs[*input].order), trace.head() as u32);
        preview.inputs.push(InputPane { name: (*name).into(), order, head, rows_read: trace.rows_read as u32, rows });
    }
    preview.joins = trace.joins.iter().map(|sides| sides.each_ref().map(|side| painter.join_side(side))).collect();
    preview.spilled_bytes = job.execution.spilled_bytes();
    preview.warnings.extend(job.execution.warnings());
    if let Some(Error::Cursor(OutOfOrder(found))) = failure
        && let Some(pane) = painter.inputs.iter().position(|input| input.name == found.input)
    {
        let (key, previous) = (key_text(&found.key, zone), key_text(&found.previous_key, zone));
        preview.failure = None;
        preview.disorder = Some(Disorder {
            pane: pane as u32,
            row: found.rows_before as u32,
            text: format!("{} is out of order at line {}: {key} comes after {previous}.", found.input, found.line),
            repaired: previewing.repaired.clone(),
            demonstration: previewing.demonstration.clone(),
        });
    }
    preview
}

impl Painter<'_> {
    /// A little more than is in view, so that the next steps have their rows at hand.
    fn rows_in_view(&self, window: usize, row_count: usize) -> Range<usize> {
        let (first, fitting) = self.view.windows.get(window).copied().unwrap_or_default();
        let (first, fitting) = ((first as usize).min(row_count), fitting.min(MOST_ROWS_IN_VIEW) as usize);
        first.saturating_sub(fitting / 2)..row_count.min(first + fitting + fitting / 2)
    }

    fn pane(
        &self,
        window: usize,
        fields: &[Field],
        row_count: usize,
        row: &dyn Fn(usize) -> (Vec<Value>, RowNote),
    ) -> Pane {
        let in_view = self.rows_in_view(window, row_count);
        let (first_row, row_count) = (in_view.start as u32, row_count as u32);
        let (rows, notes) = in_view.map(row).map(|(values, note)| (cells(&values, self.zone), note)).unzip();
        Pane {
            page: TablePage { columns: show::columns(fields), first_row, rows, row_count, ..TablePage::default() },
            notes,
        }
    }

    fn origins(&self, origins: &[Origin]) -> Vec<RowOrigin> {
        let origin = |Origin { input, rows }: &Origin| {
            let pane = self.inputs.iter().position(|shown| shown.input == *input)?;
            let Shown { name, table, .. } = self.inputs[pane];
            let label = match table.lines.get(rows.clone())? {
                [first, .., last] => format!("{name}, lines {first} to {last}"),
                lines => format!("{name}, line {}", lines.first()?),
            };
            Some(RowOrigin { pane: pane as u32, start: rows.start as u32, end: rows.end as u32, label })
        };
        origins.iter().filter_map(origin).collect()
    }

    fn join_side(&self, side: &SideTrace) -> JoinSide {
        let samples = side.samples.iter().take(UNMATCHED_SHOWN);
        let samples = samples.map(|row| (key_text(&row.key, self.zone), self.origins(&row.origins))).collect();
        JoinSide { name: side.name.clone(), matched: side.matched, unmatched: side.unmatched, samples }
    }
}
