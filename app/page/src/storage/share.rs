//! The dialog that packs the whole workspace into a link or a file.

use leptos::prelude::*;
use podium_protocol::{Origin, Source};

use super::address;
use super::file::{download, has_secrets};
use super::presenter_choice::PresenterChoice;
use crate::host;
use crate::state::{Bundle, use_app};
use crate::ui::{CopyButton, Dialog};

/// A file's name, and the address by which the link names it.
type LeftBehind = (String, Option<String>);

fn left_behind(files: &[LeftBehind]) -> Option<String> {
    let needed = Vec::from_iter(files.iter().filter(|(_, address)| address.is_none()).map(|(name, _)| name.as_str()));
    let mut text = "Some data is too large to go along.".to_owned();
    text.extend(
        files.iter().filter_map(|(name, address)| {
            Some(format!(" The link names {name} by its address, {}.", address.as_ref()?))
        }),
    );
    text.extend(
        (!needed.is_empty()).then(|| {
            format!(" Whoever opens the link needs {}. Export › One HTML file takes it all.", needed.join(", "))
        }),
    );
    (!files.is_empty()).then_some(text)
}

/// The link's text, and the files that it leaves behind.
async fn packed(bundle: &Bundle) -> Result<(String, Vec<LeftBehind>), String> {
    let link = host::to_link(bundle.to_js()).await.map_err(host::message)?;
    Ok(serde_wasm_bindgen::from_value(link).expect("web/archive.ts gives a link"))
}

#[component]
pub fn ShareDialog(open: RwSignal<bool>) -> impl IntoView {
    // A link to a file on this disk would be of no use to anyone else.
    let content = || {
        match host::role() == "file" {
        true => view! { <p>"This page is a file, so it has no link. Send the file, or save your changes with Export › One HTML file."</p> }.into_any(),
        false => view! { <ShareForm /> }.into_any(),
    }
    };
    view! { <Dialog title="Share this board" open>{content()}</Dialog> }
}

#[component]
fn ShareForm() -> impl IntoView {
    let app = use_app();
    let (text, warning, presenter) =
        (RwSignal::new(None::<String>), RwSignal::new(None::<String>), RwSignal::new(None));
    let with_secrets = RwSignal::new(false);
    let bundle = move |with_secrets: bool| {
        let whole = Bundle::current(app);
        if with_secrets { whole } else { whole.without_secrets() }
    };
    Effect::new(move || {
        let choice = with_secrets.get();
        text.set(None);
        app.tasks.spawn(async move {
            let (link, shortfall) = match packed(&bundle(choice)).await {
                Ok((link, left)) => (Some(link), left_behind(&left)),
                Err(reason) => (None, Some(reason)),
            };
            // A link with secrets must not arrive after the box has been unticked.
            if with_secrets.try_get_untracked() == Some(choice) {
                text.set(link);
                warning.set(shortfall);
            }
        });
    });
    let save = move |_| download(app, &bundle(with_secrets.get_untracked()));
    let link =
        Signal::derive(move || text.get().map(|text| address::link_to(&text, presenter.get())).unwrap_or_default());
    view! {
        <p class="muted">
            "The link holds the program, the settings, the position and small data. Nothing is uploaded."
        </p>
        <div class="row">
            <input class="field grow" aria-label="Link" readonly prop:value=link on:focus:target=|e| e.target().select() />
            <CopyButton label="Copy link" text=link />
        </div>
        <PresenterChoice chosen=presenter />
        {addresses(with_secrets)}
        {move || warning.get().map(|text| view! { <p class="note warning" role="status">{text}</p> })}
        <div class="row"><button class="button small" on:click=save>"Save it all to one file"</button></div>
    }
}

/// The feeds' addresses as they go along, and the choice of sending them whole.
fn addresses(with_secrets: RwSignal<bool>) -> impl IntoView {
    let app = use_app();
    let sent = |source: &Source| match &source.origin {
        Origin::Feed(feed) => source.address().map(|_| feed.sent()),
        _ => None,
    };
    let both = |source: &Source| sent(source).zip(sent(&source.without_secrets()));
    let addresses: Vec<(String, String)> = app.sources.list.read_untracked().iter().filter_map(both).collect();
    let listed = |(whole, public): &(String, String)| {
        let (whole, public) = (whole.clone(), public.clone());
        view! { <code class="note lines">{move || if with_secrets.get() { whole.clone() } else { public.clone() }}</code> }
    };
    let offered = addresses.iter().filter(|(whole, public)| whole != public);
    let offered =
        offered.map(|(whole, _)| view! { <code class="note warning lines">{whole.clone()}</code> }).collect_view();
    let has_key = |source: &&Source| source.options.fetched_from != source.without_secrets().options.fetched_from;
    let of_files = Vec::from_iter(
        app.sources.list.read_untracked().iter().filter(has_key).flat_map(|it| it.options.fetched_from.clone()),
    );
    let choice = (has_secrets(app) || !of_files.is_empty()).then(|| {
        let of_files = of_files
            .into_iter()
            .map(|address| view! { <code class="note warning lines">{address}</code> })
            .collect_view();
        view! {
            <label class="check">
                <input type="checkbox" on:change:target=move |e| with_secrets.set(e.target().checked()) />
                "Include keys, query strings, headers and subscriptions. Anyone who gets this can then read:"
            </label>
            {offered}{of_files}
        }
    });
    let listed = addresses.iter().map(listed).collect_view();
    let feeds = (!addresses.is_empty()).then(|| view! { <p class="muted">"Live feeds go along as:"</p> {listed} });
    view! { {feeds} {choice} }
}
