//! Choosing what the presenter view shows, from within it.

use leptos::prelude::*;
use podium_protocol::Tab;

use super::tabs::{Entry, TABS};
use crate::state::{App, Presentation, refresh, use_app};
use crate::ui::{Icon, Menu};

pub struct Switch {
    label: &'static str,
    pub key: &'static str,
    is_on: fn(App, Presentation) -> bool,
    set: fn(&mut Presentation, bool),
}

pub const SWITCHES: &[Switch] = &[
    Switch { label: "Timeline", key: "T", is_on: |_, it| it.timeline, set: |it, on| it.timeline = on },
    Switch { label: "Captions", key: "C", is_on: App::has_captions, set: |it, on| it.captions = Some(on) },
    Switch { label: "Loop", key: "L", is_on: |_, it| it.is_looping(), set: |it, on| it.loops = Some(on) },
];

impl Switch {
    pub fn flip(&self, app: App) {
        let is_on = untrack(|| (self.is_on)(app, app.presentation.get()));
        (self.set)(&mut app.presentation.write(), !is_on);
    }
}

pub fn show_tab(app: App, tab: Tab) {
    refresh(app.tab, tab);
    app.presentation.write().tab = tab != Tab::Leaderboard;
}

#[component]
pub fn PresenterMenu() -> impl IntoView {
    let app = use_app();
    let tab_item = move |(&(tab, label, _), key): (&Entry, u32)| {
        item("menuitemradio", label, key.to_string(), move || app.presented_tab() == tab, move || show_tab(app, tab))
    };
    let switch_item = move |switch: &'static Switch| {
        let is_on = move || (switch.is_on)(app, app.presentation.get());
        item("menuitemcheckbox", switch.label, switch.key.into(), is_on, move || switch.flip(app))
    };
    view! {
        <Menu label="What to present" symbol=Icon::MORE icon_only=true>
            <div role="group" aria-label="Tab">{TABS.iter().zip(1..).map(tab_item).collect_view()}</div>
            <div role="group" aria-label="Switches">{SWITCHES.iter().map(switch_item).collect_view()}</div>
        </Menu>
    }
}

fn item(
    role: &'static str,
    label: &'static str,
    key: String,
    is_on: impl Fn() -> bool + Send + 'static,
    choose: impl Fn() + 'static,
) -> AnyView {
    view! {
        <button class="menu-item" role=role aria-label=label aria-keyshortcuts=key.clone() aria-checked=move || is_on().to_string()
            on:click=move |_| choose()>{label}<kbd>{key.clone()}</kbd></button>
    }
    .into_any()
}
