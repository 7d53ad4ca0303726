//! What a panel shows while there is no result.

use leptos::prelude::*;
use podium_protocol::{Severity, SourceState, SourceStatus};

use crate::state::{Health, use_app};
use crate::ui::Empty;

/// Says why there is no result yet, and what to do.
#[component]
pub fn NoBoard() -> impl IntoView {
    let app = use_app();
    let reason = Memo::new(move |_| {
        let failed =
            app.sources.statuses.read().iter().any(|status| matches!(status.state, SourceState::Failed { .. }));
        let is_empty_feed = |status: &SourceStatus| status.rows == 0 && app.sources.feeds.settings(status.id).is_some();
        let awaits_events = app.sources.statuses.read().iter().any(is_empty_feed);
        let status = app.program.status.read();
        if app.worker.health.get() == Health::Down {
            ("The engine is not running", "It could not be downloaded, or it has stopped. Your work is kept.")
        } else if app.examples.read().is_empty() {
            ("Starting the engine…", "It runs in this tab. Nothing leaves your machine.")
        } else if app.sources.is_incomplete() {
            ("The data is not loaded", "The board appears as soon as it is.")
        } else if status.misfit.is_some() && !app.sources.is_loading() && !app.sources.list.read().is_empty() {
            ("The program and the data do not fit", "Both are kept. The note above says what is missing.")
        } else if failed {
            ("The data could not be read", "The Data panel says why.")
        } else if awaits_events && !app.sources.feeds.idle().is_empty() {
            ("The feed is not connected", "The board appears once it is, and an event has come.")
        } else if awaits_events {
            ("Waiting for the first event", "The board appears as soon as it has come.")
        } else if app.sources.is_loading() || app.replay.playhead.read().busy {
            ("Reading the data…", "The board appears as soon as it is ready.")
        } else if app.sources.list.read().is_empty() {
            ("No data yet", "Paste events, drop a file anywhere on the page, or open an example.")
        } else if status.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            ("The program does not run yet", "Its errors are listed under it. The Question panel can write a new one.")
        } else if status.running && status.board.is_none() {
            ("This program has no board", "The other tabs show its results. The Question panel can write a ranking.")
        } else {
            ("Working it out…", "The board appears as soon as it is ready.")
        }
    });
    let problem = Memo::new(move |_| app.frames.snapshot.read().problem.clone());
    move || {
        let (title, advice) = reason.get();
        match problem.get() {
            Some(problem) => {
                view! { <Empty title=problem>"Change its question, or go back to the other tiles."</Empty> }
            }
            None => view! { <Empty title>{advice}</Empty> },
        }
    }
}
