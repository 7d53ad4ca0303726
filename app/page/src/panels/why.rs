//! Why the selected row is where it is.

use leptos::prelude::*;
use podium_protocol::{Format, Gap, Number, Request, RowDetail, Subject};

use super::chart::{Chart, plot, rank_line};
use super::marker::{Marker, use_mark};
use super::shown::Shown;
use crate::state::use_app;
use crate::ui::{
    Icon, IconButton, Line, Plot, Scale, VirtualTable, counted, css_colour, focus_board_next, focus_in_board, grouped,
};

/// More columns than this would crowd out the rest. The Question panel can rank any.
const DRILL_COLUMNS: usize = 12;

fn of_row<T: Default + PartialEq + Send + Sync + 'static>(
    part: impl Fn(&RowDetail) -> T + Send + Sync + 'static,
) -> Memo<T> {
    let detail = expect_context::<Memo<RowDetail>>();
    Memo::new(move |_| part(&detail.read()))
}

#[component]
pub fn Why() -> impl IntoView {
    let app = use_app();
    let has_detail = Memo::new(move |_| app.frames.snapshot.read().selected.is_some());
    view! { <Show when=move || has_detail.get() fallback=NoDetail><Detail /></Show> }
}

#[component]
fn NoDetail() -> impl IntoView {
    let app = use_app();
    let reason = move || match app.worker.chosen.read().is_from_server() {
        true => "The board comes from ClickHouse, and this tab’s data cannot explain its rows. Disconnect to see why.",
        false => "Working it out…",
    };
    view! {
        <section class="why" aria-label="Why">
            <div class="card">
                <div class="card-head">
                    <h3 class="grow">"Why"</h3>
                    <IconButton label="Close" symbol=Icon::CLOSE action=move || app.frames.select_row(None) />
                </div>
                <p class="muted">{reason}</p>
            </div>
        </section>
    }
}

#[component]
fn Detail() -> impl IntoView {
    let app = use_app();
    provide_context(Memo::new(move |_| app.frames.snapshot.read().selected.clone().unwrap_or_default()));
    let mark = use_mark(|| Subject::Details);
    let who = of_row(|row| row.who.clone());
    let history = of_row(|row| row.history.clone());
    let shown = Shown::of_open_board(app);
    let format = Memo::new(move |_| shown.format());
    let values = Memo::new(move |_| {
        let line = Line { name: who.get(), colour: app.colours.of(&who.read()), values: history.get().values };
        Plot { has_legend: false, format: format.get(), ..plot(app, Scale::Value, vec![line]) }
    });
    let ranks = Memo::new(move |_| {
        let history = history.read();
        let lowest = history.ranks.iter().flatten().max().map_or(5, |rank| (*rank).clamp(5, 1000));
        Plot { has_legend: false, ..plot(app, Scale::Rank(lowest), vec![rank_line(app, &history)]) }
    });
    // On a narrow screen it opens below the board.
    let summary = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || _ = summary.get().map(|card| card.scroll_into_view_with_bool(false)));
    let close = move || {
        focus_in_board(summary.get_untracked().as_deref().map(AsRef::as_ref), ".board .selected button");
        app.frames.select_row(None);
    };
    let fact =
        |name: &'static str, value: Memo<String>| view! { <div><dt>{name}</dt><dd title=value>{value}</dd></div> };
    // The wait changes its length as the replay plays. On a line of its own, it moves nothing below it.
    let expiry = of_row(|row| row.next_expiry.as_deref().unwrap_or("none").replace(", in ", "\nin "));
    let events = of_row(|row| row.events.clone());
    let traced = Memo::new(move |_| events.read().is_some());
    view! {
        <section class="why" class:is-stale=move || mark.read().is_some() aria-label=move || format!("Why {}", who.get())
            on:keydown=move |event| if event.key() == "Escape" && !event.default_prevented() { event.prevent_default(); close() }>
            <div class="card" node_ref=summary>
                <div class="card-head">
                    <i class="dot" style:background=move || css_colour(app.colours.of(&who.read())) />
                    <h3 class="grow">{who}</h3>
                    <Pick label="Exclude" excludes=true />
                    <IconButton label="Close" symbol=Icon::CLOSE action=close />
                </div>
                <Marker mark />
                <dl class="facts">
                    {fact("Rank", of_row(|row| row.rank.map_or("off the board".into(), grouped)))}
                    {fact("Value", of_row(move |row| value(&row.value, format.get())))}
                    {fact("Above it", of_row(move |row| gap(&row.above, format.get(), "ahead")))}
                    {fact("Below it", of_row(move |row| gap(&row.below, format.get(), "behind")))}
                    {fact("Next expiry", expiry)}
                </dl>
                <Show when=move || app.tiles.are_several()><Pick label="Filter the other tiles" excludes=false /></Show>
                <Drill />
            </div>
            <div class="card why-events">
                <div class="card-head">
                    <h3>"In the window now"</h3>
                    <span class="muted">{of_row(|row| row.events.as_ref().map(event_count).unwrap_or_default())}</span>
                </div>
                <Show when=move || traced.get() fallback=|| view! { <p class="muted">"This row cannot be traced to its events: a Flex or a cursor has made it, or they are too many to follow."</p> }>
                    <VirtualTable label="Events in the window" page=Signal::derive(move || {
                        let page = events.get().unwrap_or_default();
                        podium_protocol::TablePage { row_count: page.rows.len() as u32, first_row: 0, ..page }
                    }) />
                </Show>
            </div>
            <Chart title="Value over time" plot=values />
            <Chart title="Rank over time" plot=ranks />
        </section>
    }
}

/// With every digit too, where its format leaves some out.
fn value(number: &Number, format: Format) -> String {
    let text = format.text(number);
    if text.contains(&number.text) { text } else { format!("{text} ({})", number.text) }
}

fn gap(gap: &Option<Gap>, format: Format, side: &str) -> String {
    match gap {
        None => "nobody".into(),
        Some(Gap { who, by }) if by.value == Some(0.0) => format!("{who}, level"),
        Some(Gap { who, by }) => format!("{who}, {} {side}", format.text(by)),
    }
}

fn event_count(page: &podium_protocol::TablePage) -> String {
    match (page.rows.len() as u32) < page.row_count {
        true => format!("newest {} of {}", page.rows.len(), grouped(page.row_count)),
        false => counted(page.row_count, "event"),
    }
}

#[component]
fn Pick(label: &'static str, excludes: bool) -> impl IntoView {
    let app = use_app();
    let (key, can_pick) = (of_row(|row| row.key.clone()), app.frames.of_boards(|boards| boards.caption.can_pick));
    let pick = move |_| {
        focus_board_next();
        app.tiles.pick(app.tiles.chosen.get_untracked().id, key.get_untracked(), excludes);
        app.frames.select_row(None);
        app.tiles.is_open.update(|is_open| *is_open &= excludes);
    };
    view! { <Show when=move || can_pick.get()><button class="button small pick" on:click=pick>{label}</button></Show> }
}

#[component]
fn Drill() -> impl IntoView {
    let app = use_app();
    let (key, who) = (of_row(|row| row.key.clone()), of_row(|row| row.who.clone()));
    let offered = of_row(|row| row.drill_columns.iter().take(DRILL_COLUMNS).cloned().collect::<Vec<_>>());
    // Rewriting a written program would take their outputs from the other tiles.
    let may_rewrite = move || !app.tiles.are_several() || app.question_of(&app.tiles.chosen.read()).is_some();
    let columns = Memo::new(move |_| if may_rewrite() { offered.get() } else { Vec::new() });
    let button = move |column: String| {
        let (label, caption) = (format!("Rank {column}"), column.clone());
        let drill = move |_| {
            app.offer_undo(format!("Ranking {column} within {}.", who.get_untracked()));
            let request = Request::DrillDown { key: key.get_untracked(), column: column.clone() };
            if app.tiles.chosen.read_untracked().question.is_some() {
                app.worker.send(request);
            } else {
                app.program.rewrite(request);
                app.program.set_board(None);
                app.tiles.edit_tile(app.tiles.chosen.get_untracked().id, |tile| tile.output = None);
            }
            app.frames.select_row(None);
        };
        view! { <button class="button small" aria-label=label on:click=drill>{caption}</button> }
    };
    view! {
        <Show when=move || !columns.read().is_empty()>
            <div class="drill">
                <span class="muted">"Filter by it and rank"</span>
                {move || columns.get().into_iter().map(button).collect_view()}
            </div>
        </Show>
    }
}
