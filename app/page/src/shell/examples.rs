//! The menu of examples and lessons.

use leptos::prelude::*;
use podium_protocol::Example;

use crate::state::use_app;
use crate::ui::{Icon, Menu, MenuItem};

#[component]
pub fn ExamplesMenu() -> impl IntoView {
    let app = use_app();
    let item = move |example: Example| {
        let (label, detail) = (example.title.clone(), example.summary.clone());
        let open = move || {
            app.offer_undo(format!("Opened “{}”.", example.title));
            app.open_example(&example);
        };
        view! { <MenuItem label detail action=open /> }
    };
    let items = move |of_lessons: bool| {
        let examples = app.examples.get_untracked().into_iter();
        examples.filter(|example| example.notes.is_empty() != of_lessons).map(item).collect_view()
    };
    view! {
        <Menu label="Examples" symbol=Icon::EXAMPLES>
            <div class="menu-group" role="group" aria-label="Examples">{items(false)}</div>
            <div class="menu-group" role="group" aria-label="Lessons">
                {items(true)}
                <MenuItem label="Write your own" detail="Adds a note to this workspace, at this moment" action=move || app.draft_note() />
            </div>
        </Menu>
    }
}
