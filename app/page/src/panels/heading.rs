//! The words around a board: its title, its legend and its source.

use leptos::prelude::*;
use podium_protocol::words::spaced;

use super::shown::Shown;
use crate::state::{colour_column, use_app};
use crate::ui::css_colour;

impl Shown {
    pub fn title(self) -> Memo<String> {
        let asked = self.part(|boards| boards.caption.title.clone());
        Memo::new(move |_| {
            Some(self.look.read().title.clone()).filter(|own| !own.is_empty()).unwrap_or_else(|| asked.get())
        })
    }

    /// Under a title of a person's own, it says what is being counted.
    pub fn subtitle(self) -> Memo<String> {
        let caption = self.part(|boards| (boards.caption.title.clone(), boards.caption.detail.clone()));
        Memo::new(move |_| match (&*self.look.read(), caption.get()) {
            (look, _) if !look.subtitle.is_empty() => look.subtitle.clone(),
            (look, (_, detail)) if look.title.is_empty() => detail,
            (_, (title, detail)) if detail.is_empty() => title,
            (_, (title, detail)) => format!("{title} · {detail}"),
        })
    }
}

/// What the board could not follow, and what its colours mean.
#[component]
pub fn Notes(shown: Shown) -> impl IntoView {
    let app = use_app();
    let remarks = shown.part(|boards| boards.caption.remarks.join(" "));
    let legend = Memo::new(move |_| {
        let boards = shown.boards.read();
        let (boards, mut names) = (boards.as_ref()?, Vec::new());
        let at = colour_column(boards, &shown.look.read())?;
        names.extend(boards.boards.iter().flat_map(|board| &board.rows).map(|row| row.others[at].text.clone()));
        names.sort();
        names.dedup();
        let asked = app.tiles.dashboard.read().tile(shown.tile.get()).and_then(|tile| app.question_of(tile)?.colour_by);
        Some((spaced(&asked.map_or(boards.others[at].clone(), |column| format!("latest {column}"))), names))
    });
    let entry = move |name: String| {
        view! { <li><i class="dot" style:background=css_colour(app.colours.of(&name)) />{name.clone()}</li> }
    };
    view! {
        <Show when=move || !remarks.read().is_empty()><p class="note warning remarks" role="note">{remarks}</p></Show>
        {move || legend.get().map(|(column, names)| view! {
            <div class="legend">
                <span>{format!("By {column}:")}</span>
                <ul aria-label="Colours">{names.into_iter().map(entry).collect_view()}</ul>
            </div>
        })}
    }
}

#[component]
pub fn SourceLine(shown: Shown) -> impl IntoView {
    let source = Memo::new(move |_| shown.look.read().source.clone());
    view! { <Show when=move || !source.read().is_empty()><p class="source-line">"Source: "{source}</p></Show> }
}
