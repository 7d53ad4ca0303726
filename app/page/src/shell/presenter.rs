//! One tab alone, for a room, a wall or an iframe.

use leptos::prelude::*;
use podium_protocol::{Staleness, Subject, Tab};

use super::captions::Captions;
use super::presenter_menu::PresenterMenu;
use super::scope::Scope;
use super::tabs::{Entry, TABS, subject_of};
use crate::panels::{Chips, Dashboard, IdleFeeds, LessonBar, Marker, MisfitNotice, WallBar, use_mark};
use crate::state::{App, refresh, use_app};
use crate::storage::{IncompleteAddresses, address};
use crate::ui::{Icon, IconButton};

#[component]
pub fn Presenter(scope: Scope) -> impl IntoView {
    let app = use_app();
    let tab = Memo::new(move |_| app.presented_tab());
    let mark = use_mark(move || subject_of(tab.get()));
    let moment = Memo::new(move |_| app.replay.playhead.read().label.clone());
    if scope.is_whole_page {
        // So that a wall comes back as it was after a reload.
        Effect::new(move || address::set_presentation(app.presenting.get().then(|| app.presentation.get())));
    }
    loop_as_chosen(app);
    let shown = move || match TABS.iter().find(|entry| entry.0 == tab.get()) {
        None | Some((Tab::Leaderboard, ..)) => view! { <WallBar /><Dashboard /> }.into_any(),
        Some(entry) => untrack(|| enlarged(entry, moment, mark)),
    };
    view! {
        <IncompleteAddresses />
        <IdleFeeds />
        <MisfitNotice />
        <Marker mark />
        <div class="captioned">
            <div class="presented">{shown}</div>
            <Captions are_wanted=Signal::derive(move || app.has_captions(app.presentation.get())) />
        </div>
        <LessonBar />
        <div class="presenter-tools">
            <IconButton label="Leave the presenter view" symbol=Icon::CLOSE action=move || present(app, scope, false) />
            <PresenterMenu />
        </div>
    }
}

fn enlarged(&(tab, label, panel): &Entry, moment: Memo<String>, mark: Memo<Option<Staleness>>) -> AnyView {
    view! {
        <div class="wall-bar">
            <h2>{label}</h2>
            <Chips />
            {(tab != Tab::Cursors).then(|| view! { <p class="moment">{moment}</p> })}
        </div>
        <section class="panel" class:is-stale=move || mark.read().is_some() tabindex="0" aria-label=label>{panel()}</section>
    }
    .into_any()
}

/// A loop that was asked for also starts a replay that is at rest. A lesson waits for its viewer, and a feed has no end.
fn loop_as_chosen(app: App) {
    Effect::new(move || refresh(app.replay.loops, app.presentation.get().is_looping()));
    on_cleanup(move || _ = app.replay.loops.try_set(false));
    let is_asked = Memo::new(move |_| app.presentation.read().loops == Some(true));
    let can_start = Memo::new(move |_| {
        let has_feed = app.sources.feeds.are_any();
        let is_loaded = app.replay.timeline.read().events > 0 && app.staleness(Subject::Boards).is_none();
        is_loaded && !has_feed && !app.lesson.has_notes()
    });
    Effect::new(move |has_started: Option<bool>| match (is_asked.get(), has_started) {
        (false, _) => false,
        (true, Some(true)) => true,
        (true, _) => can_start.get().then(|| app.replay.keep_playing()).is_some(),
    });
}

pub fn present(app: App, scope: Scope, on: bool) {
    if on {
        app.presentation.set(untrack(|| app.usual_presentation()));
        app.toasts.dismiss();
    } else if scope.is_whole_page {
        address::set_presentation(None);
    }
    app.presenting.set(on);
}
