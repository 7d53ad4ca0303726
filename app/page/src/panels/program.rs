//! The program in its editor, with what the engine says about it.

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use podium_protocol::{Diagnostic, Severity, Tab, Written};
use wasm_bindgen::prelude::*;

use super::imports::Imports;
use super::tile_program::TileProgram;
use crate::host::{self, Editor};
use crate::state::use_app;
use crate::ui::{Icon, Section, icon};

#[component]
pub fn ProgramPanel() -> impl IntoView {
    let app = use_app();
    let node = NodeRef::<Div>::new();
    let editor = RwSignal::new_local(None::<Editor>);
    let (failed, wide) = (RwSignal::new(false), RwSignal::new(false));
    // The editor is fetched after the engine, and not at all for a wall.
    let wanted = Memo::new(move |was| was == Some(&true) || !(app.examples.read().is_empty() || app.presenting.get()));
    Effect::new(move || {
        let Some(parent) = node.get().filter(|_| wanted.get()) else { return };
        let on_edit =
            Closure::<dyn Fn(String)>::new(move |program| app.program.set(Written { program, question: None }));
        spawn_local(async move {
            match host::open_editor(&parent, on_edit.into_js_value()).await {
                Ok(opened) if editor.is_disposed() => opened.unchecked_into::<Editor>().destroy(),
                Ok(opened) => editor.set(Some(opened.unchecked_into())),
                Err(_) => _ = failed.try_set(true),
            }
        });
    });
    on_cleanup(move || editor.get_untracked().iter().for_each(Editor::destroy));
    Effect::new(move || _ = editor.get().map(|editor| editor.set_text(&app.program.text.read())));
    Effect::new(move || {
        if let Some(editor) = editor.get() {
            editor.set_text(&app.program.text.read_untracked());
            editor.set_status(host::to_js(&*app.program.status.read()));
        }
    });

    // The editor stays, so that it keeps its history.
    let is_beside = Memo::new(move |_| app.tiles.chosen.read().question.is_some() && app.tab.get() == Tab::Leaderboard);
    let diagnostics = Memo::new(move |_| app.program.status.read().diagnostics.clone());
    let item = move |Diagnostic { severity, from, to, line, column, message, help }| {
        let (class, word) = match severity {
            Severity::Error => ("note error", "Error"),
            Severity::Warning => ("note warning", "Warning"),
            Severity::Notice => ("note", "Note"),
        };
        view! {
            <li>
                <button class=class on:click=move |_| editor.get_untracked().into_iter().for_each(|editor| editor.select(from, to))>
                    <strong>{format!("{word}, line {line}, column {column}")}</strong>
                    <span>{message}</span>
                    {help.map(|help| view! { <span>{help}</span> })}
                </button>
            </li>
        }
    };
    view! {
        <Section title="Program">
            <button class="button quiet small section-action widen" aria-pressed=move || wide.get().to_string()
                on:click=move |_| wide.set(!wide.get_untracked())>{icon(Icon::WIDEN)}"Wide"</button>
            <Show when=move || is_beside.get()><TileProgram /></Show>
            <div class="editor" hidden=is_beside node_ref=node>
                {move || editor.read().is_none().then(|| view! { <pre>{app.program.text}</pre> })}
            </div>
            <Show when=move || failed.get()>
                <p class="note error" role="alert">"The editor did not load. Reload the page to try again."</p>
            </Show>
            <ul class="diagnostics" aria-label="Problems" aria-live="polite">
                {move || diagnostics.get().into_iter().map(item).collect_view()}
            </ul>
            <Imports />
        </Section>
    }
}
