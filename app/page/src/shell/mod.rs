//! The frame around the panels: the header, the tabs, the keys, and the ways that data comes in.

mod captions;
mod examples;
mod header;
mod intake;
mod keys;
mod open_url;
mod presenter;
mod presenter_menu;
mod scope;
mod tabs;
mod toasts;

use leptos::prelude::*;

use self::scope::Scope;
use crate::panels::{DataPanel, ProgramPanel, QuestionPanel, TransportBar};
use crate::send::Studio;
use crate::state::use_app;
use crate::storage::{self, IncompleteAddresses, MissingFiles, SaveBanner, address};

#[component]
pub fn Shell(is_whole_page: bool) -> impl IntoView {
    let app = use_app();
    let scope = Scope { root: NodeRef::new(), is_whole_page };
    if is_whole_page {
        let presentation = address::presentation();
        app.presenting.set(presentation.is_some());
        app.presentation.set(presentation.unwrap_or_default());
        storage::start_saved(app);
    } else {
        storage::start_unsaved(app);
    }
    let (listing_keys, listing_workspaces) = (RwSignal::new(false), RwSignal::new(false));
    let presenting = Memo::new(move |_| app.presenting.get());
    let is_staged = Memo::new(move |_| app.is_staged.get());
    let with_timeline = move || app.presentation.read().timeline;
    // Keys follow the focus, so a click anywhere in a board that is only part of the page must bring it there.
    let tabindex = (!is_whole_page).then_some(-1);
    view! {
        <div class="shell" class:presenting=presenting class:wall=presenting class:with-timeline=with_timeline
            tabindex=tabindex node_ref=scope.root>
            // The presenter view hides the rest and does not remove it, so that the editor keeps its history.
            <header::Header scope listing_keys listing_workspaces />
            <SaveBanner listing=listing_workspaces />
            <main>
                <MissingFiles />
                {move || match presenting.get() {
                    true => view! { <presenter::Presenter scope /> }.into_any(),
                    false if is_staged.get() => view! { <Studio /> }.into_any(),
                    false => view! { <tabs::Tabs /> }.into_any(),
                }}
            </main>
            <aside class="sidebar" aria-label="Data, question and program">
                <div class="sidebar-controls">
                    <IncompleteAddresses />
                    <DataPanel />
                    <QuestionPanel />
                </div>
                <ProgramPanel />
            </aside>
            <TransportBar />
            <keys::Keys scope listing=listing_keys />
            <intake::DropZone scope />
            <toasts::Toasts />
        </div>
    }
}
