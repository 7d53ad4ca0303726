//! Play and scrub, as under a video.

use leptos::prelude::*;
use podium_protocol::Transport;

use crate::state::{App, use_app};
use crate::ui::{Icon, icon};

/// So many presses of an arrow key cross the replay.
const NOTCHES: f64 = 200.0;

/// From the last event it starts again, and a feed catches up.
pub fn play(app: App) {
    let (now, last) = (app.replay.playhead.get_untracked(), app.replay.timeline.read_untracked().last_event);
    if untrack(|| app.sources.feeds.are_any()) {
        return app.replay.transport(Transport::End);
    }
    // A seek that is still on its way has not shown in the playhead.
    let is_settled = untrack(|| app.staleness(podium_protocol::Subject::Boards)).is_none();
    if !now.playing && now.at >= last && is_settled {
        app.replay.transport(Transport::Restart);
    }
    app.replay.transport(Transport::Play);
}

#[component]
pub fn Controls() -> impl IntoView {
    let app = use_app();
    let (playhead, timeline) = (app.replay.playhead, app.replay.timeline);
    let is_playing = Memo::new(move |_| playhead.read().playing);
    let label = move || if is_playing.get() { "Pause" } else { "Play" };
    let toggle = move |_| if is_playing.get_untracked() { app.replay.transport(Transport::Pause) } else { play(app) };
    let notch = Memo::new(move |_| {
        let (now, timeline) = (playhead.read().at, timeline.read());
        let length = timeline.last_event - timeline.start;
        if length > 0.0 { ((now - timeline.start) / length * NOTCHES).round() } else { NOTCHES }
    });
    let seek = move |notch: f64| {
        let to = timeline
            .with_untracked(|it| it.last_event - ((it.last_event - it.start) * (1.0 - notch / NOTCHES)).round());
        app.replay.transport(Transport::Seek(to));
    };
    // Where there are fewer rows than notches, the thumb must not snap back to its row while it is being moved.
    let held = RwSignal::new(None::<f64>);
    view! {
        <div class="embedded-controls" role="group" aria-label="Replay">
            <button class="button primary" aria-label=label title=label on:click=toggle>
                {move || icon(if is_playing.get() { Icon::PAUSE } else { Icon::PLAY })}
            </button>
            <input type="range" aria-label="Timeline" max=NOTCHES aria-valuetext=move || playhead.read().label.clone()
                prop:value=move || held.get().filter(|_| !is_playing.get()).unwrap_or_else(|| notch.get())
                on:input:target=move |event| {
                    let notch = event.target().value_as_number();
                    held.set((!is_playing.get_untracked()).then_some(notch));
                    seek(notch);
                }
                on:blur=move |_| held.set(None) />
        </div>
    }
}
