//! The SQL of a tile that has a question of its own. It runs beside the program, until a person moves it there.

use leptos::prelude::*;
use podium_protocol::{TileKind, Written};

use crate::state::use_app;

#[component]
pub fn TileProgram() -> impl IntoView {
    let app = use_app();
    let text = Memo::new(move |_| {
        let (snapshot, tile) = (app.frames.snapshot.read(), app.tiles.chosen.read());
        snapshot
            .asked
            .as_ref()
            .filter(|_| snapshot.tile == Some(tile.id))
            .map(|it| it.program.clone())
            .unwrap_or_default()
    });
    let adopt = move |_| {
        let (statements, program, id) =
            (text.get_untracked(), app.program.text.get_untracked(), app.tiles.chosen.get_untracked().id);
        let Some(wish) = statements.split_whitespace().nth(3) else { return };
        let mut names = std::iter::once(wish.to_owned()).chain((2..).map(|number| format!("{wish}_{number}")));
        let name = names.find(|name| !program.to_lowercase().contains(name)).unwrap_or_default();
        let statements = statements
            .replace(&format!("{wish} AS\n"), &format!("{name} AS\n"))
            .replace(&format!("FROM {wish})"), &format!("FROM {name})"));
        app.offer_undo("Moved the tile’s SQL into the program.");
        // The new output would otherwise become the program's board.
        app.program.set_board(app.program.status.get_untracked().board);
        let end = if program.trim_end().ends_with(';') || program.trim().is_empty() { "" } else { "\n;" };
        app.program.set(Written { program: format!("{}{end}\n\n{statements}", program.trim_end()), question: None });
        app.tiles.edit_tile(id, |tile| (tile.question, tile.output) = (None, Some(name)));
    };
    view! {
        <pre class="tile-sql" tabindex="0" role="group" aria-label="The tile’s SQL">{text}</pre>
        // A list of events is read from the data, and its query only counts them.
        <Show when=move || app.tiles.chosen.read().kind != TileKind::Rows>
            <button class="button small adopt-sql" on:click=adopt>"Edit it in the program"</button>
        </Show>
    }
}
