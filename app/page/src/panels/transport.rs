//! The bar at the bottom, which moves through the replay.

use leptos::prelude::*;
use podium_protocol::{Speed, Subject, Tab, Transport};

use super::marker::use_mark;
use super::timeline::TimelineSlider;
use crate::state::use_app;
use crate::ui::{Icon, IconButton, counted, duration, error_note, grouped, icon, select};

fn describe(speed: Speed, is_timed: bool) -> String {
    match (speed, is_timed) {
        (Speed::Fastest, _) => "Fastest".into(),
        (Speed::Times(1.0), true) => "Real time".into(),
        (Speed::Times(times @ 3600.0..), true) => format!("{}/s", duration(times * 1000.0)),
        (Speed::Times(times), true) => format!("{}×", grouped(times as u64)),
        (Speed::Times(rows), false) => format!("{}/s", counted(rows as u64, "row")),
    }
}

#[component]
pub fn TransportBar() -> impl IntoView {
    let app = use_app();
    let playing = Memo::new(move |_| app.replay.playhead.read().playing);
    let button = move |label, symbol, command: Transport| view! { <IconButton label symbol action=move || app.replay.transport(command.clone()) /> };
    let play_label = move || if playing.get() { "Pause" } else { "Play" };
    let speeds = move || {
        let is_timed = app.replay.timeline.read().timed;
        app.replay.speeds().into_iter().map(|speed| (speed, describe(speed, is_timed))).collect()
    };
    let zones = move || app.replay.zones.read().iter().map(|zone| (zone.clone(), zone.clone())).collect();
    let mark = use_mark(|| Subject::Boards);
    let counts = Memo::new(move |_| {
        let now = app.replay.playhead.read();
        match mark.get() {
            _ if app.worker.chosen.read().is_from_server() => {
                format!("{} in this tab’s window", grouped(now.in_window))
            }
            Some(_) => String::new(),
            None => format!("{} in window · {} late", grouped(now.in_window), grouped(now.late)),
        }
    });
    view! {
        <Warnings />
        <footer class="transport" class:is-stale=move || mark.read().is_some() aria-label="Replay" aria-busy=move || app.replay.playhead.read().busy.to_string()>
            <div class="transport-buttons">
                {button("Restart", Icon::RESTART, Transport::Restart)}
                {button("Previous change", Icon::PREVIOUS_CHANGE, Transport::PreviousChange)}
                {button("Step back", Icon::STEP_BACK, Transport::StepBack)}
                <button class="button primary play" aria-label=play_label title=play_label on:click=move |_| app.replay.toggle_play()>
                    {move || icon(if playing.get() { Icon::PAUSE } else { Icon::PLAY })}
                </button>
                {button("Step", Icon::STEP, Transport::Step)}
                {button("Next change", Icon::NEXT_CHANGE, Transport::NextChange)}
                {button("Last event", Icon::END, Transport::End)}
                {select("Speed", speeds, move || app.replay.speed.get(), move |speed| app.replay.set_speed(speed))}
            </div>
            <TimelineSlider />
            <div class="clock">
                <p class="clock-time" role="timer" aria-label="Clock">{Memo::new(move |_| app.replay.playhead.read().label.clone())}</p>
                <div class="clock-zone" hidden=move || !app.replay.timeline.read().timed>{select("Time zone", zones, move || app.replay.zone.get(), move |zone| app.replay.set_zone(zone))}</div>
                <p class="clock-counts muted">{counts}</p>
            </div>
        </footer>
    }
}

/// What went wrong while running, above the bar.
#[component]
fn Warnings() -> impl IntoView {
    let app = use_app();
    let stopped = Memo::new(move |_| app.frames.snapshot.read().stopped.clone());
    let warnings = Memo::new(move |_| {
        let snapshot = app.frames.snapshot.read();
        // The board says this under its own title.
        let shortfall = snapshot.shortfall.iter().filter(|_| app.tab.get() != Tab::Leaderboard);
        Vec::from_iter(shortfall.chain(&snapshot.warnings).map(String::as_str)).join(" · ")
    });
    view! {
        <div class="run-notes">
            {move || stopped.get().map(error_note)}
            <Show when=move || !warnings.read().is_empty()><p class="note warning">{warnings}</p></Show>
        </div>
    }
}
