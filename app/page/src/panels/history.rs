//! How the board came to be: the leaders' ranks over the replay, and a sentence for each change.

use leptos::prelude::*;
use podium_protocol::Transport;

use super::chart::{Chart, plot, rank_line};
use crate::state::{CHARTED_LEADERS, use_app};
use crate::ui::Scale;

#[component]
pub fn RankChart() -> impl IntoView {
    let app = use_app();
    let lowest =
        app.frames.of_boards(|boards| boards.boards.first().and_then(|board| board.limit).unwrap_or(10).clamp(3, 10));
    let plot = Memo::new(move |_| {
        let charts = app.replay.charts.read();
        let lines = charts.leaders.iter().take(CHARTED_LEADERS).map(|series| rank_line(app, series)).collect();
        plot(app, Scale::Rank(lowest.get()), lines)
    });
    view! { <Chart title="Rank over time" plot /> }
}

/// The children go in its heading.
#[component]
pub fn Commentary(children: Children) -> impl IntoView {
    let app = use_app();
    let commentary = app.frames.of_boards(|boards| boards.commentary.clone());
    let is_from_server = move || app.worker.chosen.read().is_from_server();
    view! {
        <section class="card commentary" aria-label="What changed">
            <div class="card-head"><h3>"What changed"</h3>{children()}</div>
            <Show when=is_from_server><p class="muted">"Changes of rank are not fetched from ClickHouse."</p></Show>
            <Show when=move || commentary.read().is_empty() && !is_from_server()>
                <p class="muted">"As the replay moves, each change of rank is explained here."</p>
                <button class="button small" on:click=move |_| app.replay.transport(Transport::PreviousChange)>"Go back to the last one"</button>
            </Show>
            <ol tabindex="0" aria-label="Changes of rank, newest first">
                {move || commentary.get().into_iter().map(|sentence| view! { <li>{sentence}</li> }).collect_view()}
            </ol>
        </section>
    }
}
