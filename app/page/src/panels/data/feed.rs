//! A live feed's connection and history.

use gloo_timers::callback::Interval;
use js_sys::Date;
use leptos::ev::SubmitEvent;
use leptos::html;
use leptos::prelude::*;
use podium_protocol::{Export, FeedKind, HISTORY_BYTES, HISTORY_MESSAGES, LinkState, Millis, SourceId, Transport};

use super::SourceCard;
use crate::state::use_app;
use crate::ui::{counted, error_note, grouped};

const REFRESH_MS: u32 = 500;

pub fn controls(card: SourceCard) -> impl IntoView {
    let app = card.app;
    let id = card.id;
    let now = ticking();
    let is_typed = untrack(|| app.sources.feeds.settings(id)).is_some_and(|feed| feed.kind == FeedKind::Typed);
    let extent = Memo::new(move |_| {
        now.track();
        app.sources.feeds.history_extent(id)
    });
    let history = move || {
        let (kept, most) = (counted(extent.get().0 as u64, "message"), grouped(HISTORY_MESSAGES as u64));
        format!("{kept} kept, of up to {most} or {}\u{a0}MiB", HISTORY_BYTES >> 20)
    };
    let is_behind = Memo::new(move |_| !app.replay.playhead.read().live);
    let save = move |_| app.export(Export::Events(id));
    let trouble =
        move || app.sources.feeds.trouble(id).map(|text| view! { <p class="note warning" role="alert">{text}</p> });
    view! {
        {if is_typed { typing_box(id) } else { connection(id, now) }}
        <div class="row">
            <button class="button small" disabled=move || !is_behind.get() on:click=move |_| app.replay.transport(Transport::End)>"Catch up"</button>
            <button class="button small" disabled=move || card.status.read().rows == 0 on:click=save>"Save as a file"</button>
        </div>
        <p class="muted small-print">{history}</p>
        {trouble}
    }
}

/// For a view without the Data panel: each feed that is not bringing events, and why.
#[component]
pub fn IdleFeeds() -> impl IntoView {
    let (app, now) = (use_app(), ticking());
    let idle = move || app.sources.feeds.idle();
    let feed =
        move |id| view! { <div class="idle-feed" role="group" aria-label="Not live">{connection(id, now)}</div> };
    view! { <For each=idle key=|id| *id children=feed /> }
}

fn ticking() -> RwSignal<Millis> {
    let now = RwSignal::new(Date::now());
    StoredValue::new_local(Interval::new(REFRESH_MS, move || _ = now.try_set(Date::now())));
    now
}

fn connection(id: SourceId, now: RwSignal<Millis>) -> AnyView {
    let app = use_app();
    let age = move || match (now.get(), app.sources.feeds.history_extent(id).1) {
        (now, Some(received)) => format!("last event {} ago", short_duration(now - received)),
        (_, None) => "no events yet".into(),
    };
    let state = Memo::new(move |_| app.sources.feeds.state(id));
    let (word, class) = (move || describe(&state.read()).0, move || describe(&state.read()).1);
    let detail = move || match state.get() {
        LinkState::Retrying { at: Some(at), .. } => {
            format!("in {}", short_duration(at - now.get().max(Date::now()) + 999.0))
        }
        _ => age(),
    };
    let is_off = move || matches!(*state.read(), LinkState::Off | LinkState::Ended(_) | LinkState::Refused(_));
    let toggle =
        move |_| if untrack(is_off) { app.sources.feeds.connect(id) } else { app.sources.feeds.disconnect(id) };
    let warning = |text: String| view! { <p class="note warning">{text}</p> }.into_any();
    let hint = move || match state.get() {
        LinkState::Refused(reason) => Some(error_note(reason)),
        LinkState::Ended(Some(gap)) => Some(warning(format!("The server has no more to send. {gap}"))),
        LinkState::Ended(None) => Some(view! { <p class="note">"The server has no more to send."</p> }.into_any()),
        LinkState::Silent(reason) => {
            Some(warning(format!("Nothing has come for a while, and a second connection fails. {reason}")))
        }
        LinkState::Connected(Some(text)) | LinkState::Retrying { reason: text, .. } => Some(warning(text)),
        // A link can carry any address and any message, so they are shown before the click that connects.
        LinkState::Off => {
            Some(view! { <code class="note lines">{app.sources.feeds.settings(id)?.sent()}</code> }.into_any())
        }
        _ => None,
    };
    view! {
        <div class="source-counts">
            <span class=class role="status" aria-label="Connection">{word}</span>
            <p class="muted grow">{detail}</p>
            <button class="button small" class:primary=is_off on:click=toggle>{move || if is_off() { "Connect" } else { "Disconnect" }}</button>
        </div>
        {hint}
    }
    .into_any()
}

fn describe(state: &LinkState) -> (&'static str, &'static str) {
    match state {
        LinkState::Off => ("Not connected", "chip"),
        LinkState::Connecting => ("Connecting", "chip warning"),
        LinkState::Connected(_) => ("Connected", "chip good"),
        LinkState::Silent(_) => ("Silent", "chip warning"),
        LinkState::Retrying { .. } => ("Reconnecting", "chip warning"),
        LinkState::Ended(_) => ("Ended", "chip"),
        LinkState::Refused(_) => ("Refused", "chip error"),
    }
}

fn typing_box(id: SourceId) -> AnyView {
    let app = use_app();
    let node = NodeRef::<html::Input>::new();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(field) = node.get_untracked() {
            app.sources.add_typed(id, field.value());
            app.replay.transport(Transport::End);
            field.set_value("");
        }
    };
    view! {
        <form class="row" on:submit=submit>
            <input class="field grow" aria-label="Event" required spellcheck="false" autocapitalize="off"
                placeholder=r#"{"user": "ash"} or user=ash"# node_ref=node />
            <button class="button small">"Send"</button>
        </form>
    }
    .into_any()
}

fn short_duration(length: Millis) -> String {
    match (length.max(0.0) / 1000.0) as u64 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    }
}
