//! Bringing inputs. Elsewhere new data takes the place of the old; here each file or paste is one more input.

use leptos::ev::SubmitEvent;
use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use podium_protocol::{Origin, Source, input_name};
use web_sys::{Blob, FileList};

use super::form::Form;
use crate::ui::{Dialog, Icon, icon};
use crate::{host, storage};

/// A person's inputs take the place of an example's, and its notes go with it. A program that they typed is left alone.
fn add_inputs(form: Form, files: Vec<(String, Blob)>) {
    let app = form.app;
    let mut sources = app.sources.list.get_untracked();
    let is_example = |source: &Source| matches!(source.origin, Origin::Bundled(_) | Origin::Generator(_));
    let is_typed = untrack(|| {
        let program = app.program.text.read();
        let is_an_example = app.examples.read().iter().any(|example| example.program == *program);
        !(program.trim().is_empty()
            || is_an_example
            || form.is_in_charge.get()
            || app.program.question.read().is_some())
    });
    app.offer_undo(format!("Added {}.", files.iter().map(|(label, _)| label.as_str()).collect::<Vec<_>>().join(", ")));
    if sources.iter().any(is_example) {
        app.lesson.clear();
    }
    sources.retain(|source| !is_example(source));
    let mut names = Vec::new();
    for (label, blob) in files {
        let input =
            input_name(&label, |name| sources.iter().any(|source| source.input.to_lowercase() == name.to_lowercase()));
        names.push(input.clone());
        sources.push(Source { input, ..app.sources.of_file(label, &blob) });
    }
    app.sources.set(sources);
    form.awaited.set(if is_typed { Vec::new() } else { names });
}

fn add_files(form: Form, list: Option<FileList>) {
    let app = form.app;
    storage::take_files(app, list, move |files| {
        // The tab may have been left, or another workspace opened, while they were copied.
        match form.awaited.is_disposed() {
            true => app.bring(files.into_iter().map(|(label, blob)| app.sources.of_file(label, &blob)).collect()),
            false => add_inputs(form, files),
        }
    });
}

/// For as long as the calling component is on screen.
pub fn take_pastes_and_drops(form: Form) {
    form.app.panel_intake.set_value(Some(Callback::new(move |files| add_inputs(form, files))));
    on_cleanup(move || _ = form.app.panel_intake.try_set_value(None));
}

pub fn buttons(form: Form) -> AnyView {
    let (picker, is_pasting) = (NodeRef::<Input>::new(), RwSignal::new(false));
    let (name, rows) = (NodeRef::<Input>::new(), NodeRef::<Textarea>::new());
    let add_pasted = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some((name, rows)) = name.get_untracked().zip(rows.get_untracked()) {
            add_inputs(form, vec![(name.value().trim().into(), host::text_blob(&rows.value(), "text/plain"))]);
        }
        is_pasting.set(false);
    };
    view! {
        <button class="button small" on:click=move |_| is_pasting.set(true)>{icon(Icon::PASTE)}"Paste an input"</button>
        <button class="button small" on:click=move |_| picker.get_untracked().into_iter().for_each(|it| it.click())>
            {icon(Icon::OPEN)}"Add files"
        </button>
        <input type="file" multiple hidden node_ref=picker on:change:target=move |event| {
            add_files(form, event.target().files());
            event.target().set_value("");
        } />
        <Dialog title="Paste an input" open=is_pasting>
            <form class="stack" on:submit=add_pasted>
                <input class="field" aria-label="Name" placeholder="Its name, such as orders" required autofocus node_ref=name />
                <textarea class="field" rows="9" aria-label="Rows" required spellcheck="false" wrap="off"
                    placeholder="day,item,sales\n2025-03-01,Rioja,28\n2025-03-02,Cava,9" node_ref=rows />
                <div class="row"><span class="grow" /><button class="button primary">"Add"</button></div>
            </form>
        </Dialog>
    }
    .into_any()
}
