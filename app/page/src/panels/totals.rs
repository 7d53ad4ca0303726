//! The total of the top N beside the total of all, in the order in which a group filter works.

use leptos::prelude::*;
use podium_protocol::{BoardRow, BoardView, Totals};

use super::chart::{Chart, plot};
use super::no_board::NoBoard;
use crate::state::use_app;
use crate::ui::{Empty, Line, Scale, counted, css_colour, grouped, percent, select};

const DRAWN_ROWS: u32 = 30;
const DRAWN_RUNNERS_UP: u32 = 14;
const TOP_COLOUR: u32 = 0x5b6ee8;
const ALL_COLOUR: u32 = 0x9097a6;

fn fraction(totals: &Totals) -> Option<f64> {
    Some(totals.top.value? / totals.all.value?).filter(|fraction| (0.0..=1.0).contains(fraction))
}

/// The top's part of the whole, where that means something.
pub fn share(totals: &Totals) -> Option<String> {
    fraction(totals).map(|fraction| format!("{:.0}%", fraction * 100.0))
}

#[component]
pub fn TotalsPanel() -> impl IntoView {
    let app = use_app();
    let chosen = RwSignal::new(String::new());
    let partition = app.frames.of_boards(|boards| boards.partition.clone());
    Effect::new(move || {
        partition.track();
        chosen.set(String::new());
    });
    app.frames.watch(
        |view| &mut view.board,
        move || {
            let only = Some(chosen.get());
            Some(BoardView {
                rows: DRAWN_ROWS,
                first_row: 0,
                runners_up: DRAWN_RUNNERS_UP,
                boards: 1,
                only,
                has_trends: false,
            })
        },
    );
    let state = app.frames.of_boards(|boards| Some(boards.boards.first().is_none_or(|board| board.totals.is_some())));
    move || {
        match state.get() {
        None => view! { <NoBoard /> }.into_any(),
        Some(false) => view! { <Empty title="This board has no totals">"Rank by a number, such as a count or a sum, to see them."</Empty> }.into_any(),
        Some(true) => view! {
            <div class="totals"><BoardChoice chosen /><OrderOfWork /><TotalsChart /></div>
        }.into_any(),
    }
    }
}

/// `chosen` is a board's title, or empty for the first.
#[component]
fn BoardChoice(chosen: RwSignal<String>) -> impl IntoView {
    let app = use_app();
    let partition = app.frames.of_boards(|boards| boards.partition.clone());
    let titles = app.frames.of_boards(|boards| boards.titles.clone());
    let shown = move || Some(chosen.get()).filter(|title| !title.is_empty()).or(titles.read().first().cloned());
    // A board with no events in the window stays chosen.
    let options = move || {
        let (titles, shown) = (titles.get(), shown());
        let absent = shown.filter(|title| !titles.contains(title));
        titles.into_iter().chain(absent).map(|title| (Some(title.clone()), title)).collect()
    };
    let pick = move |title: Option<String>| chosen.set(title.unwrap_or_default());
    move || {
        let caption = format!("For {}", partition.get()?);
        Some(view! { <p class="totals-choice">{caption}{select("Board", options, shown, pick)}</p> })
    }
}

#[component]
fn OrderOfWork() -> impl IntoView {
    let app = use_app();
    let totals =
        app.frames.of_boards(|boards| boards.boards.first().and_then(|board| board.totals.clone()).unwrap_or_default());
    let sorted_by = app.frames.of_boards(|boards| {
        let title = boards
            .partition
            .as_ref()
            .zip(boards.boards.first())
            .map(|(name, board)| format!(" for {name} {}", board.title));
        format!("sorted by {}{}", boards.measure, title.unwrap_or_default())
    });
    let text = move |part: fn(&Totals) -> String| move || part(&totals.read());
    view! {
        <ol class="steps" aria-label="Order of work">
            <li class="card">
                <h3>"Sort"<code>"GROUP ORDER BY"</code></h3>
                <p class="figure">{text(|totals| counted(totals.groups, "row"))}</p>
                <p class="muted">{sorted_by}</p>
                <Columns cut=false />
            </li>
            <li class="card">
                <h3>"Filter"<code>"GROUP FILTER rank()"</code></h3>
                <p class="figure">{text(|totals| format!("{} kept", grouped(totals.kept)))}</p>
                <p class="muted">{text(|totals| format!("{} cut", counted(totals.groups.saturating_sub(totals.kept), "row")))}</p>
                <Columns cut=true />
            </li>
            <li class="card">
                <h3>"Total"<code>"sum()"</code></h3>
                <div class="pair" style=("--characters", text(|totals| totals.top.text.len().max(totals.all.text.len()).to_string()))>
                    <div>
                        <p class="figure" role="status" aria-live="off" aria-label="Total of the top">{text(|totals| totals.top.text.clone())}</p>
                        <p class="muted">{text(|totals| format!("the top {}", grouped(totals.kept)))}</p>
                    </div>
                    <div>
                        <p class="figure muted" role="status" aria-live="off" aria-label="Total of all">{text(|totals| totals.all.text.clone())}</p>
                        <p class="muted">{text(|totals| format!("all {}", grouped(totals.groups)))}</p>
                    </div>
                </div>
                <div class="share">
                    <p>{text(|totals| share(totals).map(|share| format!("{share} of the whole")).unwrap_or_default())}</p>
                    <div><i style:width=text(|totals| percent(fraction(totals).unwrap_or(0.0))) /></div>
                </div>
            </li>
        </ol>
    }
}

/// The first of the sorted rows as upright bars. With `cut`, those that the filter drops are faint.
#[component]
fn Columns(cut: bool) -> impl IntoView {
    let app = use_app();
    let column = move |index: usize| {
        let style = Memo::new(move |_| {
            let boards = app.frames.boards.read();
            let board = boards.as_ref()?.boards.first()?;
            let runners_up = board.runners_up.iter().filter(|_| board.rows.len() as u32 == board.row_count);
            let BoardRow { bar, who, .. } = board.rows.iter().chain(runners_up).nth(index)?;
            let colour = match (cut, index < board.rows.len()) {
                (false, _) => "var(--faint)".into(),
                (true, true) => css_colour(app.colours.of(who)),
                (true, false) => "var(--line)".into(),
            };
            let from = board.zero + bar.min(0.0);
            Some((
                format!("display:block;--from:{from:.3};height:{};background:{colour}", percent(bar.abs())),
                cut && index == board.rows.len(),
            ))
        });
        view! { <i style=move || style.get().unwrap_or_default().0 class:first-cut=move || style.get().unwrap_or_default().1 /> }
    };
    view! { <div class="columns" aria-hidden="true">{(0..DRAWN_ROWS as usize).map(column).collect_view()}</div> }
}

#[component]
fn TotalsChart() -> impl IntoView {
    let app = use_app();
    let limit = app.frames.of_boards(|boards| boards.boards.first().and_then(|board| board.limit));
    let plot = Memo::new(move |_| {
        let charts = app.replay.charts.read();
        let name = limit.get().map_or("The board".into(), |limit| format!("Top {}", grouped(limit)));
        let top = Line { name, colour: TOP_COLOUR, values: charts.top_total.clone() };
        let all = Line { name: "All".into(), colour: ALL_COLOUR, values: charts.all_total.clone() };
        plot(app, Scale::Value, vec![top, all])
    });
    view! { <Chart title="Totals over time" plot /> }
}
