//! Keyboard control of the replay. One table gives both the behaviour and the list.

use leptos::prelude::*;
use podium_protocol::Transport;
use web_sys::Event;

use super::presenter::present;
use super::presenter_menu::{SWITCHES, show_tab};
use super::scope::{Scope, around};
use super::tabs::TABS;
use crate::state::{App, use_app};
use crate::ui::{Dialog, on_window};

struct Shortcut {
    /// As `KeyboardEvent.key` spells them.
    keys: &'static [&'static str],
    shown: &'static str,
    meaning: &'static str,
    action: Action,
}

enum Action {
    TogglePlay,
    Move(Transport),
    ShiftSpeed(isize),
    TogglePresenter,
    Escape,
    ListKeys,
}

const fn key(keys: &'static [&'static str], shown: &'static str, meaning: &'static str, action: Action) -> Shortcut {
    Shortcut { keys, shown, meaning, action }
}

const SHORTCUTS: &[Shortcut] = &[
    key(&[" "], "Space", "Play or pause", Action::TogglePlay),
    key(&["ArrowRight"], "→", "Step one event", Action::Move(Transport::Step)),
    key(&["ArrowLeft"], "←", "Step back", Action::Move(Transport::StepBack)),
    key(&["]"], "]", "Next change of order", Action::Move(Transport::NextChange)),
    key(&["["], "[", "Previous change of order", Action::Move(Transport::PreviousChange)),
    key(&["Home"], "Home", "Restart", Action::Move(Transport::Restart)),
    key(&["End"], "End", "Go to the last event", Action::Move(Transport::End)),
    key(&["+", "="], "+", "Faster", Action::ShiftSpeed(1)),
    key(&["-"], "−", "Slower", Action::ShiftSpeed(-1)),
    key(&["p", "P"], "P", "Presenter view", Action::TogglePresenter),
    key(&["Escape"], "Esc", "Close the selected row, the open tile or the presenter view", Action::Escape),
    key(&["?"], "?", "This list", Action::ListKeys),
];

fn shift_speed(app: App, by: isize) {
    let speeds = untrack(|| app.replay.speeds());
    let now = speeds.iter().position(|speed| *speed == app.replay.speed.get_untracked());
    if let Some(&speed) = now.and_then(|index| speeds.get(index.checked_add_signed(by)?)) {
        app.replay.set_speed(speed);
    }
}

/// Says whether the presenter view has a use for the key.
fn change_presentation(app: App, key: &str) -> bool {
    let tab = key.parse::<usize>().ok().and_then(|number| TABS.get(number.checked_sub(1)?));
    let switch = SWITCHES.iter().find(|switch| switch.key.eq_ignore_ascii_case(key));
    tab.inspect(|(tab, ..)| show_tab(app, *tab)).is_some() || switch.inspect(|switch| switch.flip(app)).is_some()
}

pub fn is_typing(event: &Event) -> bool {
    event.default_prevented() || around(event, "input, textarea, [contenteditable], dialog").is_some()
}

/// Acts on the keys, and lists them while `listing` is set.
#[component]
pub fn Keys(scope: Scope, listing: RwSignal<bool>) -> impl IntoView {
    let app = use_app();
    let run = move |action: &Action| match action {
        Action::TogglePlay => app.replay.toggle_play(),
        Action::Move(command) => app.replay.transport(command.clone()),
        Action::ShiftSpeed(by) => shift_speed(app, *by),
        Action::TogglePresenter => present(app, scope, !app.presenting.get_untracked()),
        Action::Escape => {
            if app.frames.view.read_untracked().selected.is_none() {
                app.tiles.is_open.set(false);
            }
            app.frames.select_row(None);
            app.is_staged.set(false);
            present(app, scope, false);
        }
        Action::ListKeys => listing.set(true),
    };
    on_window(leptos::ev::keydown, move |event| {
        let key = event.key();
        // A text box has an undo of its own, and a wall takes no edits.
        let is_command = (event.ctrl_key() || event.meta_key()) && !event.alt_key() && !app.presenting.get_untracked();
        let letter = key.to_ascii_lowercase();
        if is_command && matches!(letter.as_str(), "z" | "y") && !is_typing(&event) && scope.owns(&event) {
            event.prevent_default();
            return if letter == "z" && !event.shift_key() { app.undo() } else { app.redo() };
        }
        // Some layouts type brackets with AltGr or Option.
        let modified =
            event.meta_key() || ((event.ctrl_key() || event.alt_key()) && !matches!(key.as_str(), "[" | "]"));
        let taken = around(&event, "select, .table-scroll").is_some()
            || (key == " " && around(&event, "button:not([role=tab]), summary").is_some());
        if modified || is_typing(&event) || !scope.owns(&event) {
            return;
        }
        // A clicker must work wherever the last click left the focus.
        if app.walk_stops_by_key(&key) {
            return event.prevent_default();
        }
        if taken {
            return;
        }
        if app.panel_keys.get_value().and_then(|handle| handle.try_run(key.clone())) == Some(true)
            || (app.presenting.get_untracked() && change_presentation(app, &key))
        {
            event.prevent_default();
        } else if let Some(shortcut) = SHORTCUTS.iter().find(|shortcut| shortcut.keys.contains(&key.as_str())) {
            event.prevent_default();
            run(&shortcut.action);
        }
    });
    let row = |shortcut: &Shortcut| view! { <dt><kbd>{shortcut.shown}</kbd></dt><dd>{shortcut.meaning}</dd> };
    view! {
        <Dialog title="Keyboard shortcuts" open=listing>
            <dl class="keys">
                {SHORTCUTS.iter().map(row).collect_view()}
                <dt><kbd>"PgDn PgUp"</kbd></dt><dd>"In a lesson, the next stop or the one before"</dd>
                <dt><kbd>"1 to 7"</kbd></dt><dd>"While presenting, show that tab"</dd>
                <dt><kbd>"T C L"</kbd></dt><dd>"While presenting, switch the timeline, the captions or the loop"</dd>
                <dt><kbd>"Shift ←"</kbd></dt><dd>"On the timeline, ask about a longer range"</dd>
                <dt><kbd>"← ↑ → ↓"</kbd></dt><dd>"On a tile’s handle, move it, or with Shift resize it"</dd>
                <dt><kbd>"Ctrl Z"</kbd></dt><dd>"Undo, or with Shift redo"</dd>
            </dl>
        </Dialog>
    }
}
