//! The lesson's bar: the stop in view, the ways to the others, and the tools of whoever writes them.

mod form;
mod menus;

use leptos::prelude::*;
use podium_protocol::{Example, Source, Stop};
use web_sys::KeyboardEvent;

use self::form::NoteForm;
use self::menus::{NoteMenu, StopsMenu};
use crate::state::{App, use_app};
use crate::ui::{Icon, icon};

/// It is empty where there are no notes, and offers no edits while presenting.
#[component]
pub fn LessonBar() -> impl IntoView {
    let app = use_app();
    let draft = Memo::new(move |_| app.lesson.draft.get().filter(|_| !app.presenting.get()));
    let has_notes = Memo::new(move |_| app.lesson.has_notes());
    move || match draft.get() {
        Some(draft) => Some(view! { <NoteForm draft /> }.into_any()),
        None => has_notes.get().then(|| view! { <StopInView /> }.into_any()),
    }
}

#[component]
fn StopInView() -> impl IntoView {
    let app = use_app();
    let (lesson, current) = (app.lesson, app.lesson.current);
    let stop = Memo::new(move |_| lesson.stop());
    let count = Memo::new(move |_| lesson.stops.read().0.len());
    let is_last = move || current.get() + 1 >= count.get();
    let is_altered = Memo::new(move |_| is_altered(app));
    let next_label = move || match stop.get() {
        Some(Stop { question: Some(_), is_answer: false, .. }) => "Show the answer",
        _ if is_last() => "Start again",
        _ => "Next",
    };
    let next = move |_| if untrack(is_last) { app.go_to_stop(0) } else { app.walk_stops(1) };
    let on_key = move |event: KeyboardEvent| {
        if !event.ctrl_key() && app.walk_stops_by_key(&event.key()) {
            event.prevent_default();
        }
    };
    let segment = move |index: usize| view! { <i class:reached=move || index <= current.get() /> };
    view! {
        <section class="lesson" class:is-away=lesson.is_away aria-label="Lesson" on:keydown=on_key>
            <div class="lesson-place">
                <p>{move || format!("Stop {} of {}", current.get() + 1, count.get())}</p>
                <div class="lesson-progress" aria-hidden="true">{move || (0..count.get()).map(segment).collect_view()}</div>
                <Show when=move || lesson.is_away.get()>
                    <button class="lesson-return" on:click=move |_| app.walk_stops(0)>"Return to this stop"</button>
                </Show>
                <Show when=move || is_altered.get()>
                    <p class="lesson-caveat">"The board has been changed, so the notes may no longer hold."</p>
                </Show>
            </div>
            <div class="lesson-words" role="status" aria-label="Note">{move || stop.get().map(words)}</div>
            <div class="lesson-buttons">
                <button class="button" title="Page Up" aria-disabled=move || (current.get() == 0).to_string()
                    on:click=move |_| app.walk_stops(-1)>{icon(Icon::STEP_BACK)}"Back"</button>
                <button class="button primary lesson-next" title="Page Down" on:click=next>{next_label}{icon(Icon::STEP)}</button>
                <Show when=move || !app.presenting.get()><StopsMenu /><NoteMenu /></Show>
            </div>
        </section>
    }
}

fn words(Stop { text, question, is_answer, .. }: Stop) -> AnyView {
    match is_answer {
        true => {
            view! { <p class="lesson-asked">{question}</p><p><b class="lesson-tag answer">"Answer"</b>" "{text}</p> }
                .into_any()
        }
        false => {
            let question = question.map(
                |question| view! { <p class="lesson-question"><b class="lesson-tag">"Predict"</b>" "{question}</p> },
            );
            view! { <p>{text}</p>{question} }.into_any()
        }
    }
}

/// Whether these are the notes of one of our lessons, over another board than they were checked against.
fn is_altered(app: App) -> bool {
    let content = |source: &Source| (source.origin.clone(), source.options.clone());
    let is_as_checked = |lesson: &Example| {
        lesson.program == *app.program.text.read()
            && lesson.zone.as_ref() == Some(&app.replay.zone.read())
            && lesson.sources.iter().map(content).eq(app.sources.list.read().iter().map(content))
            && app.tiles.dashboard.with(|dashboard| dashboard.chips.is_empty() && dashboard.range.is_none())
    };
    let (examples, notes) = (app.examples.read(), app.lesson.notes.read());
    examples.iter().any(|example| !notes.is_empty() && example.notes == *notes && !is_as_checked(example))
}
