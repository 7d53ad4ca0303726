//! The views of the result, each with its label.

use leptos::html::Div;
use leptos::prelude::*;
use podium_protocol::{Subject, Tab};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::captions::Captions;
use crate::panels;
use crate::state::use_app;

pub type Entry = (Tab, &'static str, fn() -> AnyView);

pub const TABS: &[Entry] = &[
    (Tab::Leaderboard, "Leaderboard", || panels::Dashboard().into_any()),
    (Tab::Totals, "Totals", || panels::TotalsPanel().into_any()),
    (Tab::Compare, "Compare", || panels::ComparePanel().into_any()),
    (Tab::Changes, "Changes", || panels::ChangesPanel().into_any()),
    (Tab::Cursors, "Merge & join", || panels::CursorsPanel().into_any()),
    (Tab::Tables, "Tables", || panels::TablesPanel().into_any()),
    (Tab::Plan, "Plan", || panels::PlanPanel().into_any()),
];

pub fn subject_of(tab: Tab) -> Subject {
    match tab {
        Tab::Leaderboard | Tab::Totals => Subject::Boards,
        _ => Subject::Details,
    }
}

/// It uses no ids, which a second board in the document would repeat.
#[component]
pub fn Tabs() -> impl IntoView {
    let app = use_app();
    let list = NodeRef::<Div>::new();
    let open = Memo::new(move |_| TABS.iter().position(|(tab, ..)| *tab == app.tab.get()).unwrap_or(0));
    let subject = move || subject_of(app.tab.get());
    let mark = panels::use_mark(subject);
    let is_busy = Memo::new(move |_| app.staleness(subject()).is_some_and(|staleness| staleness.is_passing()));
    let on_key = move |event: KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowRight" => (open.get_untracked() + 1) % TABS.len(),
            "ArrowLeft" => (open.get_untracked() + TABS.len() - 1) % TABS.len(),
            _ => return,
        };
        event.prevent_default();
        app.tab.set(TABS[next].0);
        let button =
            list.get_untracked().and_then(|list| list.query_selector(&format!(":nth-child({})", next + 1)).ok()?);
        button.map(|button| button.unchecked_into::<HtmlElement>().focus());
    };
    let button = move |(index, &(tab, label, _)): (usize, &Entry)| {
        view! {
            <button
                role="tab"
                aria-selected=move || (open.get() == index).to_string()
                tabindex=move || if open.get() == index { 0 } else { -1 }
                on:click=move |_| app.tab.set(tab)
            >
                {label}
            </button>
        }
    };
    view! {
        <div class="tab-row">
            <div class="tabs" role="tablist" aria-label="Views" node_ref=list on:keydown=on_key>
                {TABS.iter().enumerate().map(button).collect_view()}
            </div>
            <panels::Marker mark />
        </div>
        <panels::LessonBar />
        <panels::MisfitNotice />
        <panels::DashboardBar />
        <div class="captioned">
            {move || {
                let (_, label, panel) = TABS[open.get()];
                view! {
                    <div class="panel" class:is-stale=move || mark.read().is_some() role="tabpanel" tabindex="0" aria-label=label
                        aria-busy=move || is_busy.get().to_string()>{untrack(panel)}</div>
                }
            }}
            <Captions are_wanted=Signal::derive(move || app.lesson.has_captions()) />
        </div>
    }
}
