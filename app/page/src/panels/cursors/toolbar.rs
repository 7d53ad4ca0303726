//! Moving the cursor, and saying which algorithms it uses.

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use podium_protocol::CursorCommand;

use super::Panel;
use crate::ui::{Icon, IconButton, counted, icon, select};

const FETCHED_AT_ONCE: u32 = 300;
const SHORTEST_TICK_MS: u32 = 50;
const ROWS_PER_SECOND: [u32; 4] = [1, 4, 20, 200];
const BUDGETS: [(u32, &str); 4] = [(4 << 10, "4 kB"), (1 << 20, "1 MB"), (64 << 20, "64 MB"), (512 << 20, "512 MB")];

pub fn toolbar(panel: Panel) -> AnyView {
    let (is_playing, pace) = (RwSignal::new(false), RwSignal::new(ROWS_PER_SECOND[1]));
    let has_ended = Memo::new(move |_| panel.preview.read().has_ended);
    let is_moving = Memo::new(move |_| is_playing.get() || panel.preview.read().is_busy);
    let by_hand = move |command| {
        is_playing.set(false);
        panel.command(command);
    };
    let toggle = move || {
        if is_moving.get_untracked() {
            return by_hand(CursorCommand::Stop);
        }
        if has_ended.get_untracked() {
            panel.command(CursorCommand::Restart);
        }
        is_playing.set(true);
    };
    Effect::new(move || _ = has_ended.get().then(|| is_playing.set(false)));
    Effect::new(move || {
        panel.app.lesson.moved.track();
        is_playing.set(false);
        panel.picked.set(None);
    });
    // Dropping the last run's timer cancels it.
    Effect::new(move |_: Option<_>| {
        let tick_ms = (1000 / pace.get()).max(SHORTEST_TICK_MS);
        let rows = pace.get() * tick_ms / 1000;
        let tick = move || {
            let is_idle = panel.preview.try_with_untracked(|preview| !preview.is_busy) == Some(true);
            if is_idle && !panel.app.fetch_to_stop_within(rows) {
                panel.command(CursorCommand::Fetch(rows));
            }
        };
        is_playing.get().then(|| Interval::new(tick_ms, tick))
    });
    // The callback ends with the toolbar, and the shortcuts then have their keys back.
    let on_key = Callback::new(move |key: String| {
        match key.as_str() {
            " " => toggle(),
            "ArrowRight" => by_hand(CursorCommand::Fetch(1)),
            "Home" => by_hand(CursorCommand::Restart),
            "End" => by_hand(CursorCommand::FetchAll),
            _ => return false,
        }
        true
    });
    panel.app.panel_keys.set_value(Some(on_key));

    let button = move |label: String, command| {
        view! { <button class="button" aria-disabled=move || has_ended.get().to_string() on:click=move |_| by_hand(command)>{label}</button> }
    };
    let paces = || ROWS_PER_SECOND.map(|rows| (rows, format!("{}/s", counted(rows, "row")))).into();
    let budgets = || BUDGETS.map(|(bytes, caption)| (bytes, format!("{caption} of memory"))).into();
    let set_budget = move |bytes| panel.view.update(|view| view.budget_bytes = bytes);
    let outputs = Memo::new(move |_| panel.snapshot.read().outputs.clone());
    let output_choice = move || {
        let names = move || outputs.get().into_iter().map(|name| (name.clone(), name)).collect();
        // The last cursor is not remembered by name, so that the preview stays with whatever comes last.
        let pick = move |name| {
            panel.app.cursor.write().output = Some(name).filter(|name| outputs.read_untracked().last() != Some(name));
        };
        (outputs.read().len() > 1).then(|| select("Cursor", names, move || panel.preview.read().output.clone(), pick))
    };
    view! {
        <div class="cursor-toolbar" role="group" aria-label="Move the cursor">
            <IconButton label="Restart" symbol=Icon::RESTART action=move || by_hand(CursorCommand::Restart) />
            <button class="button primary cursor-play" on:click=move |_| toggle()>
                {move || icon(if is_moving.get() { Icon::PAUSE } else { Icon::PLAY })}
                {move || if is_moving.get() { "Pause" } else { "Play" }}
            </button>
            {button("Step".into(), CursorCommand::Fetch(1))}
            {button(format!("Fetch {FETCHED_AT_ONCE}"), CursorCommand::Fetch(FETCHED_AT_ONCE))}
            {button("Fetch all".into(), CursorCommand::FetchAll)}
            {select("Pace", paces, move || pace.get(), move |rows| pace.set(rows))}
            <span class="grow" />
            {output_choice}
            {select("Memory budget", budgets, move || panel.view.read().budget_bytes, set_budget)}
            <IconButton label="Download all rows as CSV" symbol=Icon::DOWNLOAD action=move || panel.command(CursorCommand::Export) />
            <button class="button quiet small" title="Download all rows, with no guard against formulas"
                on:click=move |_| panel.command(CursorCommand::ExportRaw)>"Raw CSV"</button>
        </div>
        {algorithms(panel)}
    }
    .into_any()
}

/// The last operator with its reason, and the others by name.
fn algorithms(panel: Panel) -> AnyView {
    let algorithms = Memo::new(move |_| panel.preview.read().algorithms.clone());
    let shown = move || {
        let mut all = algorithms.get();
        all.retain(|(name, _)| name != "no sort");
        let reason = all.last().map(|(_, reason)| reason.clone());
        let chip = |alike: &[(String, String)]| {
            let (name, count) = (&alike[0].0, alike.len());
            let reasons: Vec<&str> = alike.iter().map(|(_, reason)| reason.as_str()).collect();
            view! { <span class="chip" title=reasons.join("\n")>{if count > 1 { format!("{name} × {count}") } else { name.clone() }}</span> }
        };
        let mut kinds: Vec<Vec<(String, String)>> = Vec::new();
        for step in all {
            match kinds.iter_mut().find(|alike| alike[0].0 == step.0) {
                Some(alike) => alike.push(step),
                None => kinds.push(vec![step]),
            }
        }
        view! { {kinds.iter().map(|alike| chip(alike)).collect_view()} <span class="muted">{reason}</span> }
    };
    view! { <p class="cursor-algorithms">{shown}</p> }.into_any()
}
