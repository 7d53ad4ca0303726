//! What the element tells the page around it.

use leptos::prelude::*;
use podium_protocol::{BoardRow, Boards, LinkState, Severity, SourceState, Subject};
use serde::Serialize;
use wasm_bindgen::JsValue;
use web_sys::{Element, MouseEvent};

use crate::host;
use crate::state::{App, ToastKind};

#[derive(Clone, PartialEq, Serialize)]
struct Row {
    rank: u32,
    name: String,
    value: Option<f64>,
    /// The partition, where there is a board for each.
    group: Option<String>,
}

fn rows(boards: &Boards, is_wanted: impl Fn(&BoardRow, bool) -> bool) -> Vec<Row> {
    let listed = boards.boards.iter().flat_map(|board| {
        let rows = board.rows.iter().map(|row| (row, true)).chain(board.runners_up.iter().map(|row| (row, false)));
        rows.filter(|(row, is_kept)| is_wanted(row, *is_kept)).map(|(row, _)| Row {
            rank: row.rank,
            name: row.who.clone(),
            value: row.value.value,
            group: boards.partition.as_ref().map(|_| board.title.clone()),
        })
    });
    listed.collect()
}

/// Why there is no board, or no right one. There is no other panel here that could say so.
pub fn problem(app: App, failure: RwSignal<Option<String>>) -> Memo<Option<String>> {
    Memo::new(move |_| {
        let (statuses, status) = (app.sources.statuses.read(), app.program.status.read());
        let of_sources = app.sources.list.read().iter().find_map(|source| {
            let state = statuses.iter().find(|status| status.id == source.id).map(|status| &status.state);
            match (app.sources.feeds.state(source.id), state) {
                _ if app.sources.missing().contains(source) => {
                    Some(format!("The workspace came without {}.", source.label))
                }
                (LinkState::Refused(reason), _) => Some(reason),
                (_, Some(SourceState::Failed { message, .. })) => Some(format!("{}: {message}", source.label)),
                _ => None,
            }
        });
        // Until a feed's first event has come, its columns are unknown.
        let has_data = statuses.iter().any(|status| !status.columns.is_empty()) && !app.sources.is_loading();
        let error = status.diagnostics.iter().find(|it| it.severity == Severity::Error).filter(|_| has_data);
        let error = error.map(|it| format!("The program does not run. Line {}: {}", it.line, it.message));
        let misfit = status.misfit.as_ref().filter(|_| has_data).map(|misfit| misfit.text.clone());
        let toast = app.toasts.shown.get().filter(|it| it.kind == ToastKind::Failure).map(|it| it.text);
        failure.get().or(of_sources).or(error).or(misfit).or(app.frames.snapshot.read().stopped.clone()).or(toast)
    })
}

/// Gives the handler of clicks on the boards.
pub fn spread(app: App, problem: Memo<Option<String>>, listener: js_sys::Function) -> impl Fn(MouseEvent) + use<> {
    let listener = StoredValue::new_local(listener);
    let tell =
        move |name: &str, details: JsValue| _ = listener.get_value().call2(&JsValue::NULL, &name.into(), &details);

    let is_ready = Memo::new(move |_| !app.examples.read().is_empty());
    Effect::new(move || _ = is_ready.get().then(|| tell("ready", JsValue::NULL)));
    Effect::new(move || _ = problem.get().map(|text| tell("error", text.into())));
    let is_current = Memo::new(move |_| app.staleness(Subject::Boards).is_none());
    let clock = Memo::new(move |_| app.replay.playhead.with(|now| is_current.get().then_some((now.at, now.playing))));
    Effect::new(move || _ = clock.get().map(|clock| tell("clock", host::to_js(&clock))));

    let leaders = Memo::new(move |last: Option<&Option<Vec<Row>>>| {
        let snapshot = app.frames.snapshot.read();
        let boards = snapshot.boards.as_ref().or(snapshot.tiles.first().and_then(|tile| tile.boards.as_ref()));
        let boards = boards.filter(|boards| is_current.get() && !boards.output.is_empty());
        boards.map(|boards| rows(boards, |_, is_kept| is_kept)).or(last.cloned().flatten())
    });
    Effect::new(move || _ = leaders.get().map(|rows| tell("change", host::to_js(&rows))));

    move |event| {
        let target = event_target::<Element>(&event);
        let around = |name: &str| target.closest(&format!("[{name}]")).ok().flatten()?.get_attribute(name);
        let (key, tile) = (around("data-key"), around("data-tile").and_then(|id| id.parse().ok()));
        let row = app.frames.snapshot.with_untracked(|snapshot| {
            let shown = tile.and_then(|id| snapshot.shown(id));
            let boards = shown.map_or(&snapshot.boards, |shown| &shown.boards).as_ref()?;
            rows(boards, |row, _| Some(&row.key) == key.as_ref()).pop()
        });
        row.iter().for_each(|row| tell("select", host::to_js(row)));
    }
}
