//! The dialog that lists a person's workspaces.

use js_sys::Date;
use leptos::prelude::*;
use podium_protocol::{Listed, Millis, SaveState, WorkspaceId};

use super::start::clear;
use crate::state::{App, use_app};
use crate::ui::{Dialog, counted, keyed_list, size};

#[component]
pub fn WorkspacesDialog(open: RwSignal<bool>) -> impl IntoView {
    view! { <Dialog title="Workspaces" open wide=true><Workspaces open /></Dialog> }
}

#[component]
fn Workspaces(open: RwSignal<bool>) -> impl IntoView {
    let app = use_app();
    let (listed, changed) = (RwSignal::new(Vec::<Listed>::new()), Trigger::new());
    Effect::new(move || {
        changed.track();
        app.library.shelf.track();
        app.tasks.spawn(async move {
            let list = app.library.handle().list().await;
            listed.try_set(serde_wasm_bindgen::from_value(list).expect("web/library.ts gives a list"));
        });
    });
    let ids = move || listed.read().iter().map(|it| it.id).collect::<Vec<_>>();
    let item = move |id| {
        let entry = Memo::new(move |last: Option<&Listed>| {
            listed.read().iter().find(|it| it.id == id).or(last).cloned().expect("a row starts with its entry")
        });
        row(app, entry, changed, open)
    };
    let place = move || match app.library.shelf.read().save {
        SaveState::Never => "These last until this page is closed.",
        _ => "These are in this browser only. New data, examples and links open beside them, never over them.",
    };
    view! {
        <p class="muted">{place}</p>
        <ul class="workspaces" aria-label="Workspaces">{keyed_list(ids, move |id| item(id).into_any())}</ul>
    }
}

fn row(app: App, entry: Memo<Listed>, changed: Trigger, open: RwSignal<bool>) -> impl IntoView {
    let id: WorkspaceId = entry.read_untracked().id;
    let change = move |apply: Box<dyn FnOnce()>| {
        app.tasks.spawn(async move {
            // One that another tab has deleted is not changed, and leaves the list.
            _ = app.fetch(id).await;
            apply();
            changed.notify();
        });
    };
    let rename = move |name: String| change(Box::new(move || app.library.handle().keep(id, Some(name.trim()))));
    let delete = move |_| match entry.read_untracked().is_open {
        true => clear(app),
        false => change(Box::new(move || app.library.handle().set_deleted(id, true))),
    };
    let switch = move |_| {
        open.set(false);
        if !entry.read_untracked().is_open {
            app.toasts.dismiss();
            app.tasks.spawn(async move { _ = app.switch_to(id).await });
        }
    };
    let name = Memo::new(move |_| entry.read().name.clone());
    let opening = move || if entry.read().is_deleted { "Restore" } else { "Open" };
    view! {
        <li class:deleted=move || entry.read().is_deleted aria-current=move || entry.read().is_open.then_some("true")>
            <div class="grow">
                <input class="field" aria-label="Name" required maxlength="100" prop:value=name
                    disabled=move || entry.read().is_deleted on:change:target=move |event| rename(event.target().value()) />
                <p class="muted small-print">{move || summary(&entry.read())}</p>
            </div>
            <button class="button" aria-label=move || format!("{} {}", opening(), name.get()) on:click=switch>{opening}</button>
            <button class="button quiet" aria-label=move || format!("Delete {}", name.get())
                on:click=delete>"Delete"</button>
        </li>
    }
}

fn summary(entry: &Listed) -> String {
    let state = match entry {
        Listed { is_deleted: true, .. } => "Deleted".into(),
        Listed { is_open: true, .. } => "On screen".into(),
        _ => ago(entry.used),
    };
    let labels = Some(entry.labels.join(", ")).filter(|labels| *labels != entry.name).unwrap_or_default();
    let parts = [state, labels, if entry.bytes > 0 { size(entry.bytes) } else { String::new() }];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

fn ago(time: Millis) -> String {
    let minutes = ((Date::now() - time) / 60_000.0) as u64;
    let unit = [(1440, "day"), (60, "hour"), (1, "minute")].into_iter().find(|(length, _)| minutes >= *length);
    unit.map_or("Just now".into(), |(length, name)| counted(minutes / length, name) + " ago")
}
