//! The ways that data comes in: a paste, a drop and a file picker.

use leptos::ev;
use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use podium_protocol::Tab;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DragEvent, FileList};

use super::keys::is_typing;
use super::scope::Scope;
use crate::state::{App, LabelledBytes, use_app};
use crate::ui::{Dialog, focus_board_next, on_window};
use crate::{host, storage};

/// A text box is slow with more than this, so such a paste loads at once.
const LARGEST_EDITABLE_PASTE: usize = 200_000;

/// `None` if it is blank.
fn as_file(text: &str) -> Option<Vec<LabelledBytes>> {
    (!text.trim().is_empty()).then(|| vec![("pasted data".into(), host::text_blob(text, "text/plain"))])
}

fn bring(app: App, files: Vec<LabelledBytes>) {
    app.bring(files.into_iter().map(|(label, blob)| app.sources.of_file(label, &blob)).collect());
}

pub(super) fn bring_fetched(app: App, list: FileList, address: String) {
    storage::take_files(app, Some(list), move |files| {
        let mut sources = Vec::from_iter(files.into_iter().map(|(label, blob)| app.sources.of_file(label, &blob)));
        sources.iter_mut().for_each(|source| source.options.fetched_from = Some(address.clone()));
        app.bring(sources);
    });
}

fn bring_files(app: App, list: Option<FileList>) {
    storage::take_files(app, list, move |files| bring(app, files));
}

/// What is pasted or dropped on nothing in particular goes to the open panel, if that has a use for it and the workspace
/// is not waiting for files.
fn take_strays(app: App, files: Vec<LabelledBytes>) {
    match app.panel_intake.get_value().filter(|_| untrack(|| app.sources.missing().is_empty())) {
        Some(add) => add.run(files),
        None => bring(app, files),
    }
}

fn take_stray_files(app: App, list: Option<FileList>) {
    storage::take_files(app, list, move |files| take_strays(app, files));
}

fn pasted_text(event: &ClipboardEvent) -> String {
    event.clipboard_data().and_then(|data| data.get_data("text/plain").ok()).unwrap_or_default()
}

/// A hidden input, and the action that opens it.
pub fn use_file_picker() -> (impl IntoView, Callback<()>) {
    let app = use_app();
    let node = NodeRef::<Input>::new();
    let input = view! {
        <input type="file" multiple hidden node_ref=node on:change:target=move |event| {
            bring_files(app, event.target().files());
            event.target().set_value("");
        } />
    };
    (input, Callback::new(move |()| node.get_untracked().into_iter().for_each(|input| input.click())))
}

#[component]
pub fn PasteDialog(open: RwSignal<bool>) -> impl IntoView {
    let app = use_app();
    let node = NodeRef::<Textarea>::new();
    let load = move |text: &str| {
        focus_board_next();
        as_file(text).into_iter().for_each(|files| bring(app, files));
        open.set(false);
    };
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        load(&node.get_untracked().map(|area| area.value()).unwrap_or_default());
    };
    let on_paste = move |event: ClipboardEvent| {
        let text = pasted_text(&event);
        if text.len() > LARGEST_EDITABLE_PASTE {
            event.prevent_default();
            load(&text);
        }
    };
    view! {
        <Dialog title="Paste events" open wide=true>
            <form class="stack" on:submit=submit>
                <p class="muted">"CSV, cells from a spreadsheet, JSON or a web server’s log. Nothing leaves this machine."</p>
                <textarea class="field paste-box" aria-label="Events" required autofocus spellcheck="false" wrap="off"
                    placeholder="time,user,page\n2025-03-01 09:00:04,ash,/home\n2025-03-01 09:00:09,birch,/docs"
                    node_ref=node on:paste=on_paste />
                <div class="row">
                    <p class="muted grow">"You can also paste, or drop a file, anywhere on the page."</p>
                    <button class="button primary">"Show the leaderboard"</button>
                </div>
            </form>
        </Dialog>
    }
}

/// Whether it is within a dialog that has its own use for files.
fn is_in_own_target(event: &web_sys::Event) -> bool {
    let element = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
    element.is_some_and(|element| element.closest("dialog:has([data-takes-files])").is_ok_and(|found| found.is_some()))
}

/// Takes pastes and drops from anywhere in `scope`.
#[component]
pub fn DropZone(scope: Scope) -> impl IntoView {
    let app = use_app();
    let hovering = RwSignal::new(false);
    let takes_data = move || !app.presenting.get_untracked();
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    on_window(ev::dragover, move |event| {
        let is_wanted = has_files(&event) && scope.owns(&event);
        if is_wanted {
            event.prevent_default();
        }
        hovering.set(is_wanted && takes_data() && !is_in_own_target(&event));
    });
    on_window(ev::dragleave, move |event| {
        if event.related_target().is_none() {
            hovering.set(false);
        }
    });
    on_window(ev::drop, move |event| {
        hovering.set(false);
        if has_files(&event) && scope.owns(&event) && !event.default_prevented() && !is_in_own_target(&event) {
            event.prevent_default();
            take_stray_files(app, event.data_transfer().and_then(|data| data.files()).filter(|_| takes_data()));
        }
    });
    on_window(ev::paste, move |event| {
        if scope.owns(&event) && !is_typing(&event) && takes_data() && !is_in_own_target(&event) {
            // A spreadsheet copies a picture of its cells along with their text.
            match pasted_text(&event).as_str() {
                "" => take_stray_files(app, event.clipboard_data().and_then(|data| data.files())),
                text => as_file(text).into_iter().for_each(|files| take_strays(app, files)),
            }
        }
    });
    let caption =
        move || if app.tab.get() == Tab::Cursors { "Drop to add an input" } else { "Drop to see who is on top" };
    view! { <div class="drop-zone" hidden=move || !hovering.get()><p>{caption}</p></div> }
}
