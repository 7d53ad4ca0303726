//! A step's caption: what came and went, and then what that did to the board.

use podium_data::words::{counted_grouped, grouped};
use podium_language::plan::Retention;

use super::events::{Event, Traffic};
use super::outcome::{Outcome, RowChange};
use super::wording::{MOST_NAMED, Wording, listed, ordinal};

pub fn caption(outcome: &Outcome, wording: &Wording) -> String {
    let mut clauses = match &outcome.traffic {
        Some(traffic) => traced(traffic, outcome, wording),
        None => untraced(outcome, wording),
    };
    clauses.extend(moves(outcome, wording));
    clauses.extend(crossings(outcome, wording));
    let mut sentence = clauses.join("; ");
    // A name keeps its own spelling.
    if ["an event ", "the event of ", "event #", "the clock reached "]
        .iter()
        .any(|opening| sentence.starts_with(opening))
    {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}

fn leaving_verb(wording: &Wording, count: usize) -> &'static str {
    match (wording.retention(), count) {
        (Retention::Time(_), _) => "expired",
        (_, 1) => "was pushed out",
        _ => "were pushed out",
    }
}

fn traced(traffic: &Traffic, outcome: &Outcome, wording: &Wording) -> Vec<String> {
    let [arrived, left] =
        [&traffic.arrived, &traffic.left].map(|all| Vec::from_iter(all.iter().filter(|it| it.counts())));
    let touched = Vec::from_iter(outcome.rows.iter().filter(|row| row.is_touched));
    let mut clauses = Vec::new();
    if touched.len() <= MOST_NAMED {
        clauses.extend(touched.iter().map(|row| of_row(row, [&arrived, &left], wording)));
    } else {
        clauses.extend(of_many(&arrived, "arrived", wording));
        clauses.extend(of_many(&left, leaving_verb(wording, left.len()), wording));
    }
    let dropped = Vec::from_iter(traffic.arrived.iter().filter(|it| it.is_dropped));
    let verb = match dropped[..] {
        [Event { arrived_at: Some(clock), .. }] => {
            format!("arrived late, at {}, and was dropped", wording.time(*clock))
        }
        _ => "arrived late and were dropped".into(),
    };
    clauses.extend(of_many(&dropped, &verb, wording));
    let filtered = Vec::from_iter(traffic.arrived.iter().filter(|it| it.is_filtered_out && !it.is_dropped));
    let was = |events: &[&Event]| if events.len() == 1 { "was" } else { "were" };
    clauses.extend(of_many(&filtered, &format!("arrived and {} filtered out", was(&filtered)), wording));
    if clauses.is_empty() {
        let idle = Vec::from_iter(&traffic.left);
        let verb = format!("{}, but had been filtered out", leaving_verb(wording, idle.len()));
        clauses.extend(of_many(&idle, &verb, wording));
    }
    if clauses.is_empty() {
        clauses.push(match &outcome.arrivals[..] {
            [] => format!("{}; nothing leaves this board’s window", clock_reached(outcome, wording)),
            _ => format!("{}, which this board does not read", arrivals(outcome, true, wording)),
        });
    }
    clauses
}

/// `tansy’s event of 06:02`, `3 of tansy’s events`, or the same with no name.
fn subject(events: &[&Event], name: &str, wording: &Wording) -> String {
    match (events, name) {
        ([only], "") => the(only, wording),
        ([only], _) if name.ends_with('”') => format!("{} in {name}", the(only, wording)),
        ([only], _) => format!("{name}’s {}", one(only, wording)),
        (_, "") => counted_grouped(events.len() as u64, "event"),
        _ if name.ends_with('”') => format!("{} in {name}", counted_grouped(events.len() as u64, "event")),
        _ => format!("{} of {name}’s events", grouped(&events.len().to_string())),
    }
}

fn one(event: &Event, wording: &Wording) -> String {
    format!("event {}{}", if event.time.is_some() { "of " } else { "" }, wording.when(event))
}

fn the(event: &Event, wording: &Wording) -> String {
    format!("{}{}", if event.time.is_some() { "the " } else { "" }, one(event, wording))
}

/// They are named if they are all of one row.
fn of_many(events: &[&Event], verb: &str, wording: &Wording) -> Option<String> {
    let keys = &events.first()?.keys;
    let is_one_row = keys.len() == 1 && events.iter().all(|it| it.keys == *keys);
    Some(format!(
        "{} {verb}",
        subject(events, &if is_one_row { wording.name(&keys[0]) } else { String::new() }, wording)
    ))
}

fn of_row(row: &RowChange, traffic: [&[&Event]; 2], wording: &Wording) -> String {
    let [arrived, left] =
        traffic.map(|all| Vec::from_iter(all.iter().copied().filter(|it| it.keys.contains(&row.key))));
    let name = wording.name(&row.key);
    let came = if matches!(arrived[..], [only] if only.is_out_of_order()) { "arrived out of order" } else { "arrived" };
    let went = leaving_verb(wording, left.len());
    let what = match (&arrived[..], &left[..]) {
        (_, []) => format!("{} {came}", subject(&arrived, &name, wording)),
        ([], _) => format!("{} {went}", subject(&left, &name, wording)),
        (_, [only]) => format!("{} {came} and {} {went}", subject(&arrived, &name, wording), the(only, wording)),
        _ => format!("{} {came} and {} {went}", subject(&arrived, &name, wording), grouped(&left.len().to_string())),
    };
    let pipeline = &wording.board.pipeline;
    let effect = match (&row.before, &row.after) {
        _ if !pipeline.is_by_group => None,
        (Some(old), Some(new)) if old.measure == new.measure => {
            wording.measure(&new.measure).map(|it| format!("still {it}"))
        }
        (Some(old), Some(new)) if let Some([old, new]) = wording.measures(&old.measure, &new.measure) => {
            Some(format!("{old} to {new}"))
        }
        (_, Some(new)) => wording.measure(&new.measure).map(|it| format!("making {it}")),
        (_, None) => (row.was_sought && pipeline.ranks_every_group).then(|| "leaving none".into()),
    };
    effect.map_or(what.clone(), |effect| format!("{what}, {effect}"))
}

fn clock_reached(outcome: &Outcome, wording: &Wording) -> String {
    format!("the clock reached {}", outcome.step.after.clock.map(|clock| wording.time(clock)).unwrap_or_default())
}

fn arrivals(outcome: &Outcome, names_inputs: bool, wording: &Wording) -> String {
    let what = match (outcome.arrivals.iter().map(|it| it.1).sum(), outcome.arrival_time) {
        (1, Some(time)) => format!("an event of {}", wording.time(time)),
        (1, None) => "an event".into(),
        (count, _) => counted_grouped(count as u64, "event"),
    };
    let inputs = listed(outcome.arrivals.iter().map(|it| it.0.clone()).collect());
    if names_inputs { format!("{what} arrived in {inputs}") } else { format!("{what} arrived") }
}

/// Only what was seen: that something arrived or fell due, and how the measures on the board then differed.
fn untraced(outcome: &Outcome, wording: &Wording) -> Vec<String> {
    let arrived = || arrivals(outcome, wording.board.plan.inputs.len() > 1, wording);
    let cause = match (&outcome.arrivals[..], outcome.late) {
        ([], _) => clock_reached(outcome, wording),
        (_, 0) => arrived(),
        ([(_, 1)], _) => format!("{}, too late for a window", arrived()),
        (_, late) => format!("{}, {} too late for a window", arrived(), grouped(&late.to_string())),
    };
    let changed = |row: &RowChange| {
        let (old, new) = row.both().filter(|(old, new)| old.measure != new.measure)?;
        Some((wording.name(&row.key), wording.measures(&old.measure, &new.measure)?))
    };
    let changes = Vec::from_iter(outcome.rows.iter().filter_map(changed));
    let effects = match changes.len() {
        ..=MOST_NAMED => Vec::from_iter(changes.into_iter().map(|(name, [old, new])| {
            format!("{} goes from {old} to {new}", if name.is_empty() { wording.measure_name() } else { &name })
        })),
        _ => vec![format!("{} change", listed(changes.into_iter().map(|it| it.0).collect()))],
    };
    std::iter::once(cause).chain(effects).collect()
}

/// The new ranks of rows that stay on the board and have changed themselves. Those that they pass go without saying.
fn moves(outcome: &Outcome, wording: &Wording) -> Vec<String> {
    let moved = |row: &RowChange| {
        let (old, new) = row.both().filter(|(old, new)| old.measure != new.measure && old.rank != new.rank)?;
        let way = if new.rank < old.rank { "rises" } else { "falls" };
        Some(format!("{} {way} to {}", wording.name(&row.key), ordinal(new.rank)))
    };
    let stayers = outcome.rows.iter().filter(|row| row.is_on_board() == [true, true]);
    Some(Vec::from_iter(stayers.filter_map(moved))).filter(|moves| moves.len() <= MOST_NAMED).unwrap_or_default()
}

/// `tulip enters, tansy leaves`
pub fn crossings(outcome: &Outcome, wording: &Wording) -> Option<String> {
    let clause = |sides: [bool; 2], verb: &str| {
        let mut rows = Vec::from_iter(outcome.rows.iter().filter(|row| row.is_on_board() == sides));
        rows.sort_by_key(|row| if sides[0] { &row.before } else { &row.after }.as_ref().map(|seen| seen.rank));
        let names = Vec::from_iter(rows.iter().map(|row| match wording.name(&row.key) {
            name if row.is_ambiguous => format!("a row of {name}"),
            name => name,
        }));
        let ending = if names.len() == 1 { "s" } else { "" };
        names.first().is_some_and(|name| !name.is_empty()).then(|| format!("{} {verb}{ending}", listed(names)))
    };
    let clauses = Vec::from_iter(clause([false, true], "enter").into_iter().chain(clause([true, false], "leave")));
    (outcome.has_whole_board && !clauses.is_empty()).then(|| clauses.join(", "))
}
