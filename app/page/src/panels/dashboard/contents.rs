//! What each kind of tile shows.

use leptos::prelude::*;
use podium_protocol::words::spaced;
use podium_protocol::{Charts, Series, TablePage, Tile, TileKind};

use crate::panels::chart::ChartBody;
use crate::panels::fitted::FittedBoards;
use crate::panels::shown::Shown;
use crate::state::{CHARTED_LEADERS, use_app};
use crate::ui::{Empty, Line, Plot, Scale, VirtualTable, counted, trend_line};

const ONLY_LINE_COLOUR: u32 = 0x5b6ee8;

#[component]
pub fn Contents(shown: Shown, tile: Memo<Tile>, title: Memo<String>) -> impl IntoView {
    let (app, id) = (use_app(), shown.tile.get_untracked());
    let problem = Memo::new(move |_| app.frames.snapshot.read().shown(id)?.problem.clone());
    let (kind, has_boards) = (Memo::new(move |_| tile.read().kind), shown.part(|_| true));
    let label = Signal::derive(move || {
        let first = app.tiles.dashboard.read().tiles.iter().find(|tile| tile.kind == TileKind::Ranking).map(|it| it.id);
        if first == Some(id) { "Leaderboard".into() } else { title.get() }
    });
    move || match (problem.get(), has_boards.get(), kind.get()) {
        (Some(problem), ..) => {
            view! { <Empty title=problem>"Change its question, or remove it from its menu."</Empty> }.into_any()
        }
        (_, false, _) => {
            view! { <Empty title="Working it out…">"It appears as soon as it is ready."</Empty> }.into_any()
        }
        (.., TileKind::Ranking) => view! { <FittedBoards shown label /> }.into_any(),
        (.., TileKind::Total) => view! { <Total shown /> }.into_any(),
        (.., TileKind::Series) => view! { <OverTime shown title /> }.into_any(),
        (.., TileKind::Rows) => view! { <Rows shown tile title /> }.into_any(),
    }
}

/// Of all rows where they add up, and otherwise of the first, with its name.
#[component]
fn Total(shown: Shown) -> impl IntoView {
    let total = shown.part(|boards| {
        let board = boards.boards.first()?;
        Some(match (&board.totals, board.rows.first()) {
            (Some(totals), _) if !boards.who.is_empty() => {
                (totals.all.clone(), totals.trend.clone(), board.title.clone())
            }
            (_, row) => {
                let (row, others) = (row?, boards.others.iter().zip(&boards.caption.other_formats));
                let who = [board.title.as_str(), if boards.who.is_empty() { "" } else { &row.who }].map(str::to_owned);
                let others =
                    others.zip(&row.others).map(|((name, format), it)| format!("{} {}", spaced(name), format.text(it)));
                let words = Vec::from_iter(who.into_iter().filter(|it| !it.is_empty()).chain(others));
                (row.value.clone(), row.trend.clone(), words.join(" · "))
            }
        })
    });
    let figure = Memo::new(move |_| total.read().as_ref().map(|(number, ..)| shown.figure(number)).unwrap_or_default());
    let text = move || Some(figure.get().text).filter(|text| !text.is_empty()).unwrap_or("–".into());
    view! {
        <div class="total" style=("--digits", move || text().chars().count().max(6).to_string())>
            <p><output aria-live="off" title=move || figure.get().exact>{text}</output><small>{move || total.get().map(|it| it.2)}</small></p>
            {trend_line(Memo::new(move |_| total.get().map(|it| it.1).unwrap_or_default()))}
        </div>
    }
}

#[component]
fn OverTime(shown: Shown, title: Memo<String>) -> impl IntoView {
    let app = use_app();
    let names = shown.part(|boards| (boards.who.clone(), boards.measure.clone()));
    let format = Memo::new(move |_| shown.format());
    let plot = Memo::new(move |_| {
        let (all, (who, measure)) = (app.replay.tile_charts.read(), names.get());
        let charts = all.iter().find(|(id, _)| *id == shown.tile.get()).map(|(_, charts)| charts.clone());
        let Charts { at, labels, leaders, .. } = charts.unwrap_or_default();
        let line = |series: Series| match who.is_empty() {
            true => Line { name: measure.clone(), colour: ONLY_LINE_COLOUR, values: series.values },
            false => Line { colour: app.colours.of(&series.who), name: series.who, values: series.values },
        };
        let (lines, ticks) =
            (leaders.into_iter().take(CHARTED_LEADERS).map(line).collect(), app.replay.timeline.read().ticks.clone());
        Plot { scale: Scale::Value, format: format.get(), at, labels, ticks, lines, has_legend: !who.is_empty() }
    });
    view! { <ChartBody label=title plot node=NodeRef::new() /> }
}

#[component]
fn Rows(shown: Shown, tile: Memo<Tile>, title: Memo<String>) -> impl IntoView {
    let (app, id) = (use_app(), shown.tile.get_untracked());
    let page =
        Memo::new(move |_| app.frames.snapshot.read().shown(id).and_then(|it| it.table.clone()).unwrap_or_default());
    let counted_events = shown.part(|boards| boards.boards.first()?.rows.first()?.value.value);
    let count = move || {
        let (all, noun) = match app.question_of(&tile.read()) {
            Some(_) => (counted_events.get().unwrap_or(0.0) as u64, "event"),
            None => (page.read().row_count.into(), "row"),
        };
        let sent = page.read().rows.len() as u64;
        if sent < all { format!("{sent} of {}", counted(all, noun)) } else { counted(all, noun) }
    };
    let listed =
        Signal::derive(move || page.with(|page| TablePage { row_count: page.rows.len() as u32, ..page.clone() }));
    view! {
        {move || view! { <VirtualTable label=title.get() page=listed /> }}
        <p class="more-boards">{count}</p>
    }
}
