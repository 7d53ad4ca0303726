//! The board of a large file's first rows, which stands in while the rest are read.

use leptos::prelude::*;
use podium_protocol::Look;

use crate::panels::fitted::FittedBoards;
use crate::panels::shown::Shown;
use crate::state::use_app;
use crate::ui::grouped;

#[component]
pub fn FirstRows() -> impl IntoView {
    let app = use_app();
    let boards = Memo::new(move |_| app.sources.glimpse.read().as_ref().map(|glimpse| glimpse.boards.clone()));
    let rows = move || app.sources.glimpse.read().as_ref().map(|glimpse| grouped(glimpse.rows));
    let shown = Shown { tile: Memo::new(|_| 0), boards, look: Memo::new(|_| Look::default()), is_in_grid: false };
    view! {
        <div class="card hero partial">
            <div class="hero-head"><div class="grow"><h2>{shown.title()}</h2></div></div>
            <p class="marker note warning" role="status" aria-label="Partial">
                <span><strong>"Partial"</strong>" Only the first "{rows}" rows count here. The rest are being read."</span>
            </p>
            <FittedBoards shown label="Partial board".to_owned() />
        </div>
    }
}
