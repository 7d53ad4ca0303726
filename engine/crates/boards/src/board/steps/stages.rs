//! How far a step's change got on its way through window, groups, ranking and filter.

use podium_data::words::grouped;
use podium_model::{Stage, StageKind};

use super::events::Event;
use super::outcome::{Outcome, RowChange, Sighting};
use super::sentence::crossings;
use super::wording::{Wording, listed, ordinal};

/// Whether the step changed something, and what. A stage of which that is not known says nothing.
type Verdict = (bool, String);

pub fn stages(outcome: Option<&Outcome>, wording: &Wording) -> Vec<Stage> {
    let (board, layout) = (wording.board, &wording.board.layout);
    let stage = |kind, setting: String, judge: fn(&Outcome, &Wording) -> Verdict| {
        let (is_changed, note) = outcome.map(|outcome| judge(outcome, wording)).unwrap_or_default();
        Stage { kind, setting, is_changed, note }
    };
    let by = |columns: Vec<usize>| {
        let names = Vec::from_iter(columns.iter().map(|&it| &*board.plan.outputs[layout.rows].fields[it].name));
        if names.is_empty() { String::new() } else { format!("by {}", names.join(", ")) }
    };
    let grouped_by = if board.pipeline.is_by_group { layout.key_columns() } else { Vec::new() };
    let ranked_by = layout.order.0.first().map(|key| key.column).filter(|&column| Some(column) == layout.measure);
    let end = if layout.order.0.first().is_some_and(|key| key.descending) { "top" } else { "first" };
    [
        Some(stage(StageKind::Window, board.window_words().unwrap_or_default(), window)),
        board.pipeline.has_groups.then(|| stage(StageKind::Groups, by(grouped_by), groups)),
        (!layout.who.is_empty()).then(|| stage(StageKind::Ranking, by(Vec::from_iter(ranked_by)), ranking)),
        layout.limit.map(|limit| stage(StageKind::Filter, format!("{end} {}", grouped(&limit.to_string())), filter)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn unchanged_if(is_known: bool) -> Verdict {
    (false, if is_known { "no change".into() } else { String::new() })
}

/// No event that counts came or went, so nothing after the window can have changed.
fn is_idle(outcome: &Outcome) -> bool {
    outcome.traffic.is_some() && !outcome.rows.iter().any(|row| row.is_touched)
}

/// There is room for two changes.
fn first_of(notes: Vec<String>) -> Option<Verdict> {
    match &notes[..] {
        [] => None,
        [_] | [_, _] => Some((true, notes.join(", "))),
        [first, ..] => Some((true, format!("{first}, and others"))),
    }
}

fn window(outcome: &Outcome, _: &Wording) -> Verdict {
    let Some(traffic) = &outcome.traffic else {
        return match outcome.window {
            Some(([old, new], true)) if old != new => {
                (true, format!("rows: {} → {}", grouped(&old.to_string()), grouped(&new.to_string())))
            }
            Some((_, true)) => (true, "rows change".into()),
            other => unchanged_if(other.is_some()),
        };
    };
    let count = |events: &[Event], test: fn(&Event) -> bool| events.iter().filter(|it| test(it)).count();
    let counts = [
        (count(&traffic.arrived, Event::counts), "in"),
        (count(&traffic.left, Event::counts), "out"),
        (count(&traffic.arrived, |it| it.is_dropped), "dropped"),
        (count(&traffic.arrived, |it| it.is_filtered_out && !it.is_dropped), "filtered out"),
    ];
    let notes =
        counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{} {word}", grouped(&count.to_string())));
    match Vec::from_iter(notes).join(", ") {
        note if note.is_empty() => unchanged_if(true),
        note => (counts[0].0 + counts[1].0 > 0, note),
    }
}

/// `tansy 6 → 5`, with `none` for a side on which the group is known not to be.
fn shift(row: &RowChange, wording: &Wording, text: impl Fn(&Sighting) -> Option<String>) -> Option<String> {
    let is_certain = row.was_sought && wording.board.pipeline.ranks_every_group;
    let side = |seen: &Option<Sighting>| match seen {
        Some(seen) => text(seen).filter(|_| !row.is_ambiguous),
        None => is_certain.then(|| "none".into()),
    };
    let (old, new) = (side(&row.before)?, side(&row.after)?);
    (old != new).then(|| format!("{} {old} → {new}", wording.name(&row.key)).trim_start().to_owned())
}

fn groups(outcome: &Outcome, wording: &Wording) -> Verdict {
    let note = |row: &RowChange| match row.both() {
        Some((old, new)) if old.measure == new.measure => None,
        Some((old, new)) if let Some([old, new]) = wording.measures(&old.measure, &new.measure) => {
            Some(format!("{} {old} → {new}", wording.name(&row.key)).trim_start().to_owned())
        }
        _ => shift(row, wording, |seen| Some(wording.measure(&seen.measure).unwrap_or("no value".into()))),
    };
    let rows = outcome.rows.iter().filter(|_| wording.board.pipeline.is_by_group);
    first_of(rows.filter_map(note).collect()).unwrap_or_else(|| {
        let touched = Vec::from_iter(outcome.rows.iter().filter(|row| row.is_touched));
        let is_all_seen = wording.board.pipeline.is_by_group
            && wording.board.layout.others.is_empty()
            && touched.iter().all(|row| row.both().is_some_and(|(old, new)| old.measure == new.measure));
        match listed(touched.iter().map(|row| wording.name(&row.key)).collect()) {
            _ if touched.is_empty() => unchanged_if(is_idle(outcome)),
            _ if is_all_seen => unchanged_if(true),
            names if names.is_empty() => (true, "other events".into()),
            names => (true, format!("other events for {names}")),
        }
    })
}

fn ranking(outcome: &Outcome, wording: &Wording) -> Verdict {
    let notes = outcome.rows.iter().filter_map(|row| shift(row, wording, |seen| Some(ordinal(seen.rank))));
    first_of(notes.collect()).unwrap_or_else(|| match crossings(outcome, wording) {
        Some(_) => (true, "a new order".into()),
        None => unchanged_if(is_idle(outcome) || outcome.has_all_groups),
    })
}

fn filter(outcome: &Outcome, wording: &Wording) -> Verdict {
    let is_updated = |row: &&RowChange| match (&row.before, &row.after) {
        (Some(Sighting { shown: Some(old), .. }), Some(Sighting { shown: Some(new), .. })) => old != new,
        _ => false,
    };
    let mut updated = Vec::from_iter(outcome.rows.iter().filter(is_updated).map(|row| wording.name(&row.key)));
    updated.dedup();
    match crossings(outcome, wording) {
        Some(note) => (true, note),
        None if !updated.is_empty() => (true, format!("updates {}", listed(updated))),
        None => unchanged_if(outcome.has_whole_board),
    }
}
