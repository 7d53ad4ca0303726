//! What a snapshot shows, as named pieces of text. Rows and events count from 1.

use std::collections::BTreeMap;

use podium_protocol::*;

/// Each by the name that a claim has for it.
pub type Facts = BTreeMap<String, String>;

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    match &Vec::from_iter(names.map(String::as_str))[..] {
        [] => "empty".into(),
        [only] => only.to_string(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// The hours and minutes of a date and time.
fn time_of_day(label: &str) -> &str {
    label.get(11..16).unwrap_or_default()
}

pub fn of(snapshot: &Snapshot, source: &SourceStatus) -> Facts {
    let mut facts = Facts::new();
    let mut note = |name: String, value: &dyn ToString| _ = facts.insert(name, value.to_string());
    let Playhead { label, position, in_window, late, .. } = &snapshot.playhead;
    note("clock".into(), &time_of_day(label));
    note("arrived".into(), &position.events);
    note("in window".into(), in_window);
    note("late".into(), late);
    for (number, row) in (1..).zip(&source.preview) {
        let cell = |column: usize| row[column].as_deref().unwrap_or_default();
        note(format!("event {number} time"), &time_of_day(cell(0)));
        note(format!("event {number}"), &cell(1));
    }

    let named = snapshot.tiles.iter().filter_map(|tile| tile.boards.as_ref()).map(|it| (it.output.as_str(), it));
    for (name, boards) in named.chain(snapshot.boards.iter().map(|boards| ("board", boards))) {
        let Board { rows, runners_up, totals, .. } = boards.boards.first().cloned().unwrap_or_default();
        note(name.into(), &listed(rows.iter().map(|row| &row.who)));
        note(format!("{name} rows"), &rows.len());
        for (place, row) in (1..).zip(rows.iter().chain(&runners_up)) {
            note(format!("{name} {place}"), &row.who);
            note(format!("{name} {}", row.who), &row.value.text);
            note(format!("{name} {} rank", row.who), &row.rank);
        }
        if let Some(Totals { groups, kept, top, all, .. }) = totals {
            [("sorted", groups.to_string()), ("kept", kept.to_string()), ("top total", top.text), ("total", all.text)]
                .into_iter()
                .for_each(|(part, value)| note(format!("{name} {part}"), &value));
        }
    }

    if let Some(Comparison { left, right, marks, problem: None, .. }) = &snapshot.comparison {
        note("verdict".into(), &if marks.iter().all(|(mark, _)| *mark == Mark::Tie) { "agree" } else { "differ" });
        for CompareSide { output, rows, .. } in [left, right] {
            note(output.clone(), &listed(rows.iter().map(|row| &row.who)));
            note(format!("{output} rows"), &rows.len());
            for (place, row) in (1..).zip(rows) {
                note(format!("{output} {place}"), &row.who);
                note(format!("{output} {}", row.who), &row.value);
            }
        }
    }

    for expression in snapshot.plan.iter().flat_map(|plan| &plan.expressions) {
        note(format!("runs of {}", expression.text), &expression.evaluations);
    }

    if let Some(preview) = snapshot.cursor.as_ref().and_then(|cursor| cursor.preview.as_ref()) {
        note("fetched".into(), &preview.fetched);
        let algorithms = preview.algorithms.iter().map(|(name, _)| name).filter(|name| *name != "no sort");
        note("algorithms".into(), &listed(algorithms));
        let mut note_row = |name: String, page: &TablePage, row: usize| {
            for (column, cell) in page.columns.iter().zip(page.rows.get(row).into_iter().flatten()) {
                note(format!("{name} {}", column.name), &cell.as_deref().unwrap_or("NULL"));
            }
        };
        let Pane { page, notes } = &preview.result;
        (0..page.rows.len()).for_each(|row| note_row(format!("row {}", row + 1), page, row));
        for input in &preview.inputs {
            note_row(format!("{} head", input.name), &input.rows.page, input.head as usize);
        }
        for input in &preview.inputs {
            note(format!("{} read", input.name), &input.rows_read);
            note(format!("{} rows", input.name), &input.rows.page.row_count);
        }
        for (number, row) in (1..).zip(notes) {
            note(
                format!("row {number} from"),
                &listed(row.origins.iter().map(|it| &preview.inputs[it.pane as usize].name)),
            );
        }
    }
    facts
}
