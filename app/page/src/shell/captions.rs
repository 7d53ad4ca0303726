//! What the latest step did and the window that it happened to, beside whichever tab is shown.

use leptos::prelude::*;
use podium_protocol::{Subject, Tab};

use crate::panels::{StepCaption, WindowDrawing, use_mark};
use crate::state::use_app;

#[component]
pub fn Captions(are_wanted: Signal<bool>) -> impl IntoView {
    let app = use_app();
    let tab = move || if app.presenting.get() { app.presented_tab() } else { app.tab.get() };
    // A cursor has no clock, and so no steps.
    let are_shown = Memo::new(move |_| are_wanted.get() && tab() != Tab::Cursors);
    let mark = use_mark(|| Subject::Details);
    // They are of one tile, which must be named where there are several.
    let title = Memo::new(move |_| {
        let (chosen, snapshot) = (app.tiles.chosen.read(), app.frames.snapshot.read());
        let shown = snapshot.shown(chosen.id).filter(|_| app.shows_grid())?;
        let own = Some(chosen.look.title.clone()).filter(|title| !title.is_empty());
        own.or_else(|| Some(shown.boards.as_ref()?.caption.title.clone()))
    });
    view! {
        <Show when=move || are_shown.get()>
            <section class="captions" class:is-stale=move || mark.read().is_some() aria-label="Captions" tabindex="0">
                <div class="captions-head">{move || title.get().map(|title| view! { <h3>{title}</h3> })}<StepCaption /></div>
                <WindowDrawing />
            </section>
        </Show>
    }
}
