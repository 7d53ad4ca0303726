//! A file that a link names by its address.

use leptos::prelude::*;
use podium_protocol::{Source, file_name_of, host_of};
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, FileList, Url};

use super::file::take_files;
use crate::host;
use crate::state::use_app;
use crate::ui::{error_note, size};

/// Dropping it cancels the download.
pub struct Download(pub AbortController);

impl Drop for Download {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Another server is asked only after a click, since a link could name any.
#[component]
pub fn FetchOffer(gap: Source, address: String) -> impl IntoView {
    let app = use_app();
    let (received, failure) = (RwSignal::new(None::<f64>), RwSignal::new(None::<String>));
    let (download, address) = (StoredValue::new_local(None::<Download>), StoredValue::new(address));
    let fetch = move |is_unasked: bool| {
        let controller = AbortController::new().expect("it takes no arguments");
        let (signal, address) = (controller.signal(), address.get_value());
        download.set_value(Some(Download(controller)));
        received.set(Some(0.0));
        failure.set(None);
        let on_progress = Closure::<dyn Fn(f64)>::new(move |bytes| _ = received.try_set(Some(bytes))).into_js_value();
        app.tasks.spawn(async move {
            let outcome = host::fetch_file(&address, &file_name_of(&address), on_progress, &signal, is_unasked).await;
            if received.try_set(None).is_some() || signal.aborted() {
                return;
            }
            match outcome {
                Ok(files) => take_files(app, Some(files.unchecked_into::<FileList>()), move |files| {
                    let pairs = Vec::from_iter(
                        files.into_iter().map(|(label, blob)| (gap.id, app.sources.of_file(label, &blob).id)),
                    );
                    app.as_consequence(|| app.fill_gaps(&pairs));
                }),
                Err(thrown) => failure.set(Some(host::message(thrown))),
            }
        });
    };
    if Url::new(&address.read_value()).is_ok_and(|url| Ok(url.origin()) == location().origin()) {
        fetch(true);
    }
    view! {
        <div class="row">
            <code class="note lines grow">{address.get_value()}</code>
            {move || match received.get().is_some() {
                true => view! { <button class="button" on:click=move |_| download.set_value(None)>"Cancel"</button> }.into_any(),
                false => view! {
                    <button class="button primary" on:click=move |_| fetch(false)>{format!("Fetch from {}", host_of(&address.read_value()))}</button>
                }.into_any(),
            }}
        </div>
        {move || received.get().map(|bytes| view! { <p class="muted">{format!("Fetching: {}", size(bytes as u64))}</p> })}
        {move || failure.get().map(error_note)}
    }
}
