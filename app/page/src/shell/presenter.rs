//! The boards alone, for a wall or an iframe.

use leptos::prelude::*;
use podium_protocol::{Subject, TileKind};

use super::scope::Scope;
use crate::panels::{Chips, Dashboard, IdleFeeds, Marker, MisfitNotice, use_mark};
use crate::state::{App, use_app};
use crate::storage::{IncompleteAddresses, address};
use crate::ui::{Icon, IconButton};

#[component]
pub fn Presenter(scope: Scope) -> impl IntoView {
    let app = use_app();
    let mark = use_mark(|| Subject::Boards);
    let moment = Memo::new(move |_| app.replay.playhead.read().label.clone());
    view! {
        <IncompleteAddresses />
        <IdleFeeds />
        <MisfitNotice />
        <Marker mark />
        <div class="wall-bar">
            <Chips />
            <Show when=move || app.shows_grid() || app.tiles.chosen.read().kind != TileKind::Ranking><p class="moment">{moment}</p></Show>
        </div>
        <Dashboard />
        <div class="leave-presenter">
            <IconButton label="Leave the presenter view" symbol=Icon::CLOSE action=move || present(app, scope, false) />
        </div>
    }
}

/// The address follows, so that a wall comes back as it was after a reload.
pub fn present(app: App, scope: Scope, on: bool) {
    if scope.is_whole_page {
        address::set_presenting(on);
    }
    app.presenting.set(on);
}
