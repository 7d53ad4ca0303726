//! The list of stops, and what can be done with the note in view.

use leptos::prelude::*;
use podium_protocol::Stop;

use crate::state::{Draft, use_app};
use crate::ui::{Icon, Menu, MenuItem};

const EXCERPT_CHARACTERS: usize = 60;

#[component]
pub fn StopsMenu() -> impl IntoView {
    let app = use_app();
    // An answer is listed without its words, which would give it away.
    let item = move |(index, stop): (usize, Stop)| {
        let words = if stop.is_answer { "The answer".into() } else { stop.question.unwrap_or(stop.text) };
        let cut = if words.chars().nth(EXCERPT_CHARACTERS).is_some() { "…" } else { "" };
        let label = format!("{}. {}{cut}", index + 1, String::from_iter(words.chars().take(EXCERPT_CHARACTERS)));
        view! { <MenuItem label action=move || app.go_to_stop(index) /> }
    };
    view! {
        <Menu label="All stops" symbol=Icon::LIST icon_only=true>
            {app.lesson.stops.get_untracked().0.into_iter().enumerate().map(item).collect_view()}
        </Menu>
    }
}

#[component]
pub fn NoteMenu() -> impl IntoView {
    let app = use_app();
    let lesson = app.lesson;
    let items = move || {
        let index = lesson.stop()?.note;
        let (note, count) = lesson.notes.with(|notes| (notes[index].clone(), notes.len()));
        let edit = move || lesson.draft.set(Some(Draft { note: note.clone(), is_new: false, typed: None }));
        let swap =
            move |label: &'static str, other| view! { <MenuItem label action=move || lesson.swap_with(other) /> };
        Some(view! {
            <MenuItem label="Add a note" detail="At the present moment" action=move || app.draft_note() />
            <MenuItem label="Edit this note" action=edit />
            {(index > 0).then(|| swap("Move it earlier", index - 1))}
            {(index + 1 < count).then(|| swap("Move it later", index + 1))}
            <MenuItem label="Remove it" action=move || app.remove_note(index) />
        })
    };
    view! { <Menu label="Edit the lesson" symbol=Icon::MORE icon_only=true>{items}</Menu> }
}
