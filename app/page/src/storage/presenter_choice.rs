//! The part of the Share dialog that says how a link is presented.

use leptos::prelude::*;
use podium_protocol::Tab;

use crate::state::{App, Presentation, use_app};
use crate::ui::checkbox;

/// `chosen` is `None` for a link to the whole page.
#[component]
pub fn PresenterChoice(chosen: RwSignal<Option<Presentation>>) -> impl IntoView {
    let app = use_app();
    let is_replaying = app.replay.playhead.with_untracked(|now| now.playing && !now.live);
    let usual = untrack(|| {
        let presentation = app.usual_presentation();
        Presentation { loops: presentation.loops.or(is_replaying.then_some(true)), ..presentation }
    });
    let is_presented = Memo::new(move |_| chosen.read().is_some());
    let switch = move |label, is_on: fn(App, Presentation) -> bool, set: fn(&mut Presentation, bool)| {
        let is_on = Signal::derive(move || chosen.get().is_some_and(|chosen| is_on(app, chosen)));
        checkbox(label, is_on, move |on| chosen.write().iter_mut().for_each(|chosen| set(chosen, on)))
    };
    let offers_tab = move || app.tab.get() != Tab::Leaderboard && !app.lesson.has_notes();
    view! {
        {checkbox("Open in the presenter view, for a wall or an iframe", is_presented.into(), move |on| chosen.set(on.then_some(usual)))}
        <Show when=move || is_presented.get()>
            <div class="presenter-choice" role="group" aria-label="What is presented">
                <Show when=offers_tab>{switch("This tab", |_, it| it.tab, |it, on| it.tab = on)}</Show>
                {switch("Timeline", |_, it| it.timeline, |it, on| it.timeline = on)}
                {switch("Captions", App::has_captions, |it, on| it.captions = Some(on))}
                {switch("Loop", |_, it| it.loops == Some(true), |it, on| it.loops = Some(on))}
            </div>
        </Show>
    }
}
