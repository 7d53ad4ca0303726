//! The page, the engine and the workspace as one HTML file, with a list of what it will hold.

use leptos::prelude::*;
use podium_protocol::{Extract, Holding, Origin, Request, Source, SourceId, Subject};
use wasm_bindgen::JsCast;

use crate::host;
use crate::state::{App, Bundle, use_app};
use crate::ui::{Dialog, checkbox, counted, error_note, size};

#[component]
pub fn HtmlFileDialog(open: RwSignal<bool>) -> impl IntoView {
    view! { <Dialog title="Save as one HTML file" open><Form open /></Dialog> }
}

#[component]
fn Form(open: RwSignal<bool>) -> impl IntoView {
    let app = use_app();
    app.frames.watch(|view| &mut view.holdings, || true);
    let holdings = Memo::new(move |_| app.frames.snapshot.read().holdings.clone());
    let (is_lean, is_packing, failure) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(None::<String>));
    let flaw = Memo::new(move |_| app.staleness(Subject::Boards).filter(|flaw| !flaw.is_passing()));
    let save = move |_| {
        failure.set(None);
        is_packing.set(true);
        app.extracts.set(None);
        app.worker.send(Request::Extract { is_lean: is_lean.get_untracked() });
    };
    Effect::new(move || {
        app.extracts.track();
        let Some(extracts) = app.extracts.write_untracked().take().filter(|_| is_packing.get_untracked()) else {
            return;
        };
        let listed = holdings.get_untracked().into_iter().flat_map(|holding| holding.sources).collect();
        app.tasks.spawn(async move {
            let outcome = pack(app, listed, extracts).await;
            // The dialog has been closed meanwhile.
            if is_packing.try_set(false).is_some() {
                return;
            }
            match outcome {
                Ok(file) => {
                    host::download(&app.file_name("html"), &file);
                    open.set(false);
                }
                Err(reason) => failure.set(Some(format!("The file was not written. {reason}"))),
            }
        });
    });
    let can_be_lean = move || holdings.read().iter().any(|holding| holding.can_be_cut);
    let listed =
        move || holdings.get().into_iter().map(|holding| described(app, holding, is_lean.get())).collect_view();
    let problem = move || failure.get().or(flaw.get().map(|flaw| flaw.reason()));
    view! {
        <p class="muted">"It opens in any browser, with no network, and works as this page does. Whoever has it can read all of this:"</p>
        <ul class="holdings" aria-label="Contents">
            {listed}
            <li><p><strong>{format!("“{}”", app.library.shelf.read_untracked().name)}</strong>" "<span class="muted">"the workspace: its program, tiles, filters and notes, and the present moment"</span></p></li>
        </ul>
        <fieldset disabled=is_packing>
            <Show when=can_be_lean>
                {checkbox("Keep only the columns that the boards read", is_lean.into(), move |is_on| is_lean.set(is_on))}
            </Show>
        </fieldset>
        {move || problem().map(error_note)}
        <div class="row">
            <p class="muted grow" role="status">{move || if is_packing.get() { "Packing…" } else { "Podium itself adds about 6 MB." }}</p>
            <button class="button primary" disabled=move || is_packing.get() || flaw.read().is_some() || holdings.read().is_empty() on:click=save>
                "Save the file"
            </button>
        </div>
    }
}

fn described(app: App, holding: Holding, is_lean: bool) -> impl IntoView {
    let is_cut = is_lean && holding.can_be_cut;
    let own: Vec<Source> = app.sources.list.get().into_iter().filter(|it| holding.sources.contains(&it.id)).collect();
    let bytes = own.iter().filter_map(|source| app.sources.size(source.id)).sum();
    let extent = match own.first().map(|source| &source.origin) {
        Some(Origin::Feed(_)) => "the events so far, without the feed’s address".to_owned(),
        Some(Origin::File) if is_cut => "all rows, whatever the filters".to_owned(),
        Some(Origin::File) => format!("{} as it was opened, with any sheets and lines that are not shown", size(bytes)),
        _ => "part of Podium".to_owned(),
    };
    let column = |(name, is_read): (String, bool)| match is_cut && !is_read {
        true => {
            view! { <li class="chip left-out"><s>{name}</s><span class="unseen">" is left out"</span></li> }.into_any()
        }
        false => view! { <li class="chip">{name}</li> }.into_any(),
    };
    let labels = Vec::from_iter(own.iter().map(|source| source.label.as_str())).join(", ");
    view! {
        <li>
            <p><strong>{labels}</strong>" "<span class="muted">{format!("{}: {extent}", counted(holding.rows, "row"))}</span></p>
            <ul aria-label=format!("Columns of {}", holding.input)>{holding.columns.into_iter().map(column).collect_view()}</ul>
        </li>
    }
}

async fn pack(
    app: App,
    listed: Vec<SourceId>,
    extracts: Result<Vec<Extract>, String>,
) -> Result<web_sys::Blob, String> {
    let extracts = extracts?;
    let bundle = untrack(|| Bundle::current(app).without_secrets().with_only(app, &listed, extracts).to_js());
    Ok(host::to_html(bundle).await.map_err(host::message)?.unchecked_into())
}
