//! The dialog for a tile's words, numbers and colours.

use leptos::prelude::*;
use podium_protocol::{COLOUR_COLUMN, Filter, Format, Look, Question, Test, Tile, TileKind};

use super::shown::Shown;
use crate::state::{App, use_app};
use crate::ui::{Dialog, checkbox, select};

const FORMATS: [(Format, &str); 11] = [
    (Format::Plain, "every digit: 39,712,400"),
    (Format::Short, "short: 39.7M"),
    (Format::Money('$'), "dollars: $39.7M"),
    (Format::Money('€'), "euros: €39.7M"),
    (Format::Money('£'), "pounds: £39.7M"),
    (Format::Money('¥'), "yen: ¥39.7M"),
    (Format::Share, "a share: 0.04 is 4%"),
    (Format::Percent, "per cent: 4 is 4%"),
    (Format::Bytes, "bytes: 39.7 MB"),
    (Format::Milliseconds, "milliseconds: 1,500 is 1.5 s"),
    (Format::Seconds, "seconds: 90 is 1.5 min"),
];

#[component]
pub fn LookDialog(shown: Shown, open: RwSignal<bool>) -> impl IntoView {
    view! { <Dialog title="Title and look" open>{form(shown, open)}</Dialog> }
}

fn form(shown: Shown, open: RwSignal<bool>) -> AnyView {
    let app = use_app();
    let tile = Memo::new(move |last: Option<&Tile>| {
        let found = app.tiles.dashboard.read().tile(shown.tile.get()).or(last).cloned();
        found.unwrap_or(Tile::new(TileKind::Ranking))
    });
    // A field that is removed while it has the focus tells of its change after its state has gone.
    let edit = move |change: &dyn Fn(&mut Look)| {
        _ = tile.try_get_untracked().map(|it| app.tiles.edit_tile(it.id, |it| change(&mut it.look)))
    };
    let text = move |label: &'static str, hint: Signal<String>, part: fn(&mut Look) -> &mut String| {
        // A change of some other part must not write over what is being typed.
        let stored = Memo::new(move |_| part(&mut shown.look.get()).clone());
        view! {
            <label>{label}
                <input class="field" maxlength="300" placeholder=hint prop:value=stored
                    on:change:target=move |event| edit(&|look| *part(look) = event.target().value().trim().into()) />
            </label>
        }
    };
    let caption = shown.part(|boards| boards.caption.clone());
    let formats = move || {
        let guessed =
            FORMATS.iter().find(|(format, _)| *format == caption.read().format).map_or("", |(_, words)| words);
        let guess = format!("from the data ({})", guessed.split(':').next().unwrap_or_default()).replace(" ()", "");
        [(None, guess)].into_iter().chain(FORMATS.map(|(format, words)| (Some(format), words.into()))).collect()
    };
    let is_ranking = move || tile.read().kind == TileKind::Ranking;
    view! {
        <form class="look" on:submit=move |event| { event.prevent_default(); open.set(false) }>
            {text("Title", Signal::derive(move || caption.get().title), |look| &mut look.title)}
            {text("Subtitle", shown.subtitle().into(), |look| &mut look.subtitle)}
            {text("Source", "Where the data is from".to_owned().into(), |look| &mut look.source)}
            <label>"Numbers"{select("Numbers", formats, move || shown.look.read().format, move |format| edit(&|look| look.format = format))}</label>
            <Show when=is_ranking>
                <label>"Colour by"{colour_choice(app, shown, tile)}</label>
                <div class="look-switches">
                    {checkbox("A trend line in each row", Signal::derive(move || shown.has_trends()), move |on| edit(&|look| look.has_trends = Some(on)))}
                    {checkbox("Runners-up", Signal::derive(move || shown.has_runners_up()), move |on| edit(&|look| look.has_runners_up = Some(on)))}
                    {empty_switch(app, tile)}
                </div>
            </Show>
            <button class="button primary">"Done"</button>
        </form>
    }
    .into_any()
}

/// A question can bring any column along. A written program's must be in its output.
fn colour_choice(app: App, shown: Shown, tile: Memo<Tile>) -> AnyView {
    let question = Memo::new(move |_| app.question_of(&tile.read()));
    let others = shown.part(|boards| boards.others.clone());
    let columns = move || {
        let offered = |asked: &Question| {
            Some(app.program.offer.read().inputs.iter().find(|it| it.name == asked.input)?.columns.clone())
        };
        let names = question.read().as_ref().and_then(offered).unwrap_or_else(|| others.get());
        [(None, "each its own".into())]
            .into_iter()
            .chain(names.into_iter().map(|name| (Some(name.clone()), name)))
            .collect()
    };
    let chosen = move || match question.get() {
        Some(asked) => asked.colour_by,
        None => tile.get().look.colour_by.or_else(|| others.get().into_iter().find(|name| name == COLOUR_COLUMN)),
    };
    let choose = move |colour_by: Option<String>| match question.get_untracked() {
        Some(asked) => {
            app.ask(&tile.get_untracked(), Question { colour_by, ..asked }, |tile| tile.look.colour_by = None)
        }
        None => app
            .tiles
            .edit_tile(tile.get_untracked().id, |tile| tile.look.colour_by = Some(colour_by.unwrap_or_default())),
    };
    select("Colour by", columns, move || chosen().filter(|name| !name.is_empty()), choose)
}

/// A question leaves such rows out, so that the board is still full. A written program's row is only not drawn.
fn empty_switch(app: App, tile: Memo<Tile>) -> AnyView {
    let is_hidden = move || {
        let is_filtered = app
            .question_of(&tile.read())
            .is_some_and(|asked| asked.filters.iter().any(|it| asked.only_hides_empty(it)));
        is_filtered || tile.read().look.hides_empty
    };
    let show = move |is_shown: bool| match untrack(|| app.question_of(&tile.read())) {
        None => app.tiles.edit_tile(tile.get_untracked().id, |tile| tile.look.hides_empty = !is_shown),
        Some(asked) => {
            let hiding = Filter { column: asked.who.clone(), test: Test::IsNotEmpty, value: String::new() };
            let kept = asked.filters.iter().filter(|filter| !asked.only_hides_empty(filter)).cloned();
            let filters = kept.chain((!is_shown).then_some(hiding)).collect();
            app.ask(&tile.get_untracked(), Question { filters, ..asked }, |tile| tile.look.hides_empty = false);
        }
    };
    checkbox("The row “(empty)”", Signal::derive(move || !is_hidden()), show)
}
