//! Opening a file by its address.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use podium_protocol::file_name_of;
use wasm_bindgen::prelude::*;
use web_sys::AbortController;

use super::intake::bring_fetched;
use crate::host;
use crate::state::use_app;
use crate::storage::Download;
use crate::ui::{Dialog, error_note, focus_board_next};

#[component]
pub fn UrlDialog(open: RwSignal<bool>) -> impl IntoView {
    view! { <Dialog title="Open a file by URL" open><UrlForm open /></Dialog> }
}

#[component]
fn UrlForm(open: RwSignal<bool>) -> impl IntoView {
    let app = use_app();
    let (address, failure) = (RwSignal::new(String::new()), RwSignal::new(None::<String>));
    // Bytes so far, and of how many if that is known.
    let progress = RwSignal::new(None::<(f64, Option<f64>)>);
    let download = StoredValue::new_local(None::<Download>);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let controller = AbortController::new().expect("it takes no arguments");
        let (signal, address) = (controller.signal(), address.get_untracked());
        download.set_value(Some(Download(controller)));
        failure.set(None);
        progress.set(Some((0.0, None)));
        let own = signal.clone();
        let on_progress = Closure::<dyn Fn(f64, Option<f64>)>::new(move |bytes, total| {
            if !own.aborted() {
                progress.set(Some((bytes, total)));
            }
        });
        app.tasks.spawn(async move {
            let outcome =
                host::fetch_file(&address, &file_name_of(&address), on_progress.into_js_value(), &signal, false).await;
            if signal.aborted() {
                return;
            }
            progress.set(None);
            match outcome {
                Ok(files) => {
                    focus_board_next();
                    open.set(false);
                    bring_fetched(app, files.unchecked_into(), address);
                }
                Err(thrown) => failure.set(Some(host::message(thrown))),
            }
        });
    };
    let cancel = move |_| {
        download.set_value(None);
        progress.set(None);
    };
    let done = move || progress.get().and_then(|(bytes, total)| Some(bytes / total?));
    let amount = move || match progress.get() {
        Some((bytes, Some(total))) => format!("{:.1} of {:.1} MB", bytes / 1e6, total / 1e6),
        so_far => format!("{:.1} MB", so_far.unwrap_or_default().0 / 1e6),
    };
    view! {
        <form class="stack" on:submit=submit>
            <p class="muted">"The file is fetched once, and is then like one from your disk. Its server must let other sites read it."</p>
            <div class="row">
                <input class="field grow" type="url" aria-label="Address" required autofocus spellcheck="false"
                    pattern="[hH][tT][tT][pP][sS]?://.+" title="An address that starts with https:// or http://"
                    placeholder="https://example.com/events.csv"
                    on:input:target=move |event| address.set(event.target().value().trim().to_owned()) />
                <button class="button primary">"Open"</button>
            </div>
            <Show when=move || progress.read().is_some()>
                <div class="source-counts">
                    <progress class="grow" aria-label="Downloading" value=done />
                    <p class="muted">{amount}</p>
                    <button class="button small" type="button" on:click=cancel>"Cancel"</button>
                </div>
            </Show>
            {move || failure.get().map(error_note)}
        </form>
    }
}
