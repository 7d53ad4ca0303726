//! The line above the results: what narrows them, and what could be asked next.

use leptos::prelude::*;
use podium_protocol::{Idea, InputOffer, Measure, Period, Question, Tab, Tile, TileKind};

use super::chips::Chips;
use crate::state::{App, use_app};
use crate::ui::{Icon, Menu, MenuItem, focus_board_next, icon};

const IDEAS_IN_SIGHT: usize = 4;
const KINDS: [(TileKind, &str, &str); 4] = [
    (TileKind::Ranking, "A leaderboard", "Who is on top"),
    (TileKind::Total, "A total", "One number, with its trend"),
    (TileKind::Series, "A measure over time", "A line across the whole replay"),
    (TileKind::Rows, "The events", "The newest in the window"),
];

#[component]
pub fn DashboardBar() -> impl IntoView {
    let app = use_app();
    let is_here = Memo::new(move |_| app.tab.get() == Tab::Leaderboard);
    let can_go_back = move || is_here.get() && app.tiles.are_several() && app.tiles.is_open.get();
    let go_back = move |_| {
        focus_board_next();
        app.frames.select_row(None);
        app.tiles.is_open.set(false);
    };
    let ideas = Memo::new(move |_| ideas(app));
    let suggestion = move |idea: Idea| {
        let label = idea.label.clone();
        view! { <button class="button quiet small" on:click=move |_| add(app, idea.kind, idea.question.clone())>{label}</button> }
    };
    // Until new data has been read, the offer is about the data before.
    let is_read =
        move || app.sources.list.read().iter().all(|source| !source.input.is_empty()) && !app.sources.is_loading();
    let can_add = Memo::new(move |_| is_here.get() && is_read() && !app.program.offer.read().inputs.is_empty());
    view! {
        <div class="dashboard-bar" class:in-use=is_here>
            <Show when=can_go_back><button class="button small" on:click=go_back>{icon(Icon::STEP_BACK)}"All tiles"</button></Show>
            <Chips />
            <Show when=move || can_add.get()>
                <div class="ideas" role="group" aria-label="Suggestions">
                    {move || (!ideas.read().is_empty()).then(|| view! { <span class="muted">"Try"</span> })}
                    {move || ideas.get().into_iter().take(IDEAS_IN_SIGHT).map(suggestion).collect_view()}
                </div>
                <Menu label="Add a tile" symbol=Icon::PLUS>{untrack(|| additions(app, ideas.get()))}</Menu>
            </Show>
        </div>
    }
}

/// For the input of the chosen tile, or else the first.
fn offer(app: App) -> Option<InputOffer> {
    let (asked, offer) = (app.question_of(&app.tiles.chosen.read()), app.program.offer.read());
    let own = offer.inputs.iter().find(|input| asked.as_ref().is_some_and(|asked| asked.input == input.name));
    own.or(offer.inputs.first()).cloned()
}

/// Those that no tile asks yet. They take the window that a person has given the first tile.
fn ideas(app: App) -> Vec<Idea> {
    let Some(offer) = offer(app) else { return Vec::new() };
    let tiles = app.tiles.dashboard.get().tiles;
    let asked = Vec::from_iter(tiles.iter().filter_map(|tile| Some((tile.kind, app.question_of(tile)?))));
    let gist = |kind, it: &Question| (kind, it.who.clone(), it.measure.clone(), it.versus.clone(), it.filters.clone());
    let is_new = |idea: &Idea| asked.iter().all(|(kind, it)| gist(*kind, it) != gist(idea.kind, &idea.question));
    let window = asked.first().map(|(_, first)| first.period).filter(|it| matches!(it, Period::Sliding(_)));
    let in_window = |mut idea: Idea| {
        idea.question.period =
            window.filter(|_| idea.question.period == offer.suggested.period).unwrap_or(idea.question.period);
        idea
    };
    offer.ideas.iter().filter(|idea| is_new(idea)).cloned().map(in_window).collect()
}

fn add(app: App, kind: TileKind, question: Question) {
    add_last(app, Tile { question: Some(question), ..Tile::new(kind) });
}

/// It takes the size of a like tile, so that the grid stays even.
fn add_last(app: App, tile: Tile) {
    let tiles = app.tiles.dashboard.get_untracked().tiles;
    let width = tiles.last().map(|last| last.width).filter(|&width| width == 2 && tile.kind != TileKind::Rows);
    app.add_tile(usize::MAX, Tile { width: width.unwrap_or(tile.width), ..tile });
}

fn additions(app: App, ideas: Vec<Idea>) -> Option<AnyView> {
    let offer = offer(app)?;
    // A line's window is a short one, and no guide for other tiles.
    let (chosen, first) = (app.tiles.chosen.get(), app.tiles.dashboard.read().tiles[0].clone());
    let like = app.question_of(if chosen.kind == TileKind::Series { &first } else { &chosen });
    let like = like.filter(|it| it.input == offer.name).unwrap_or(offer.suggested.clone());
    let blank = |(kind, label, detail): (TileKind, &'static str, &'static str)| {
        let question = match (kind, ideas.iter().find(|idea| idea.kind == kind)) {
            (TileKind::Ranking | TileKind::Series, Some(idea)) => idea.question.clone(),
            (TileKind::Total, Some(idea)) if matches!(like.measure, Measure::Latest(_)) => idea.question.clone(),
            (TileKind::Ranking, None) => Question::new(&offer.name, &offer.columns[0], like.period),
            (TileKind::Rows, _) => Question { measure: Measure::Count, ..like.of_all() },
            _ => like.of_all(),
        };
        view! { <MenuItem label detail action=move || add(app, kind, question.clone()) /> }
    };
    let (status, tiles) = (app.program.status.get(), app.tiles.dashboard.get().tiles);
    let shown_as = |tile: &Tile| tile.output.clone().or(status.board.clone().filter(|_| tile.is_programs_board()));
    let is_unshown = |name: &&String| {
        app.program.question.read().is_none() && tiles.iter().all(|tile| shown_as(tile).as_ref() != Some(name))
    };
    let output = |name: &String| {
        let kind = status.kinds.iter().find(|(own, _)| own == name).map_or(TileKind::Ranking, |(_, kind)| *kind);
        let tile = Tile { output: Some(name.clone()), ..Tile::new(kind) };
        view! { <MenuItem label=name.clone() detail="An output of the program" action=move || add_last(app, tile.clone()) /> }
    };
    let idea = |idea: &Idea| {
        let Idea { label, kind, question } = idea.clone();
        view! { <MenuItem label=format!("Try {label}") action=move || add(app, kind, question.clone()) /> }
    };
    let (outputs, blanks) = (
        status.outputs.iter().filter(is_unshown).map(output).collect_view(),
        KINDS.into_iter().filter(|(kind, ..)| offer.timed || *kind != TileKind::Series).map(blank).collect_view(),
    );
    Some(view! { {outputs}{blanks}{ideas.iter().map(idea).collect_view()} }.into_any())
}
