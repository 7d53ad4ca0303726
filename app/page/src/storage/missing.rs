//! Asks for the files that a link left behind.

use leptos::html::Input;
use leptos::prelude::*;
use podium_protocol::{Origin, Source};

use super::fetching::FetchOffer;
use super::file::take_files;
use crate::state::use_app;
use crate::ui::size;

#[component]
pub fn MissingFiles() -> impl IntoView {
    let app = use_app();
    let missing = Memo::new(move |_| app.sources.missing());
    move || {
        let rows: Vec<_> = missing.get().into_iter().map(row).collect();
        (!rows.is_empty()).then(|| {
            view! {
                <section class="missing-files card" aria-label="Missing files">
                    <h2>"This board needs data that did not come with it"</h2>
                    <p class="muted">"Open it here or drop it on the page, and the board appears as it was left."</p>
                    <ul>{rows}</ul>
                </section>
            }
        })
    }
}

fn row(gap: Source) -> impl IntoView {
    let app = use_app();
    let picker = NodeRef::<Input>::new();
    let address = gap.options.fetched_from.clone();
    let bytes = if let Origin::Missing(bytes) = gap.origin { bytes } else { None };
    let fill = move |files: Vec<(String, web_sys::Blob)>| {
        let pairs = files.into_iter().map(|(label, blob)| (gap.id, app.sources.of_file(label, &blob).id));
        app.fill_gaps(&pairs.collect::<Vec<_>>());
    };
    view! {
        <li class="stack"><div class="row">
            <p class="grow"><strong>{gap.label.clone()}</strong>" "<span class="muted">{bytes.map(size)}</span></p>
            <button class="button primary" aria-label=format!("Open {}", gap.label)
                on:click=move |_| picker.get_untracked().into_iter().for_each(|input| input.click())>"Open"</button>
            <input type="file" hidden node_ref=picker on:change:target=move |event| {
                take_files(app, event.target().files(), fill);
                event.target().set_value("");
            } />
            </div>
            {address.map(|address| view! { <FetchOffer gap=gap.clone() address /> })}
        </li>
    }
}
