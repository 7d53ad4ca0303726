//! A window as its events. Each is a card, which the style sheet moves from place to place and out at the left.

use leptos::prelude::*;
use podium_protocol::{EventCard, WindowEvents};

use super::path::path;
use super::use_steps;
use crate::state::{App, colour_column, use_app};
use crate::ui::{counted, grouped, keyed_list};

/// Past this many, cards show only their names, until they are down to `ROOMY_CARDS`.
const CROWDED_CARDS: usize = 20;
const ROOMY_CARDS: usize = 14;

/// Where a card lies. In a pile, 0 is on top.
#[derive(Clone, Copy, PartialEq)]
enum Spot {
    Held(usize),
    Left(usize),
    Dropped(usize),
}

fn spots(window: &WindowEvents) -> impl Iterator<Item = (Spot, &EventCard)> {
    let after_gap = |place: usize| usize::from(window.gap.is_some_and(|(before, _)| place >= before as usize));
    let left = window.left.iter().rev().enumerate().map(|(depth, card)| (Spot::Left(depth), card)).rev();
    let held = window.cards.iter().enumerate().map(move |(place, card)| (Spot::Held(place + after_gap(place)), card));
    let dropped = window.dropped.iter().rev().enumerate().map(|(depth, card)| (Spot::Dropped(depth), card)).rev();
    // A card that left in the step has its place in the list still, so its element stays and slides.
    left.chain(held).chain(dropped)
}

#[component]
pub fn WindowDrawing() -> impl IntoView {
    let app = use_app();
    let steps = use_steps(app);
    let window = Memo::new(move |_| steps.read().as_ref()?.window.clone());
    let is_indirect = Memo::new(move |_| steps.read().as_ref().is_some_and(|steps| steps.window.is_none()));
    let has_window = Memo::new(move |_| window.read().is_some());
    view! {
        <div class="window-drawing" role="group" aria-label="The window, drawn">
            <Show when=move || has_window.get()>{events(app, Memo::new(move |_| window.get().unwrap_or_default()))}</Show>
            <Show when=move || is_indirect.get()>
                <p class="muted">"This board does not come from one plain window, so its events are not drawn."</p>
            </Show>
            {path(steps)}
        </div>
    }
}

fn events(app: App, window: Memo<WindowEvents>) -> impl IntoView {
    let ids = move || Vec::from_iter(spots(&window.read()).map(|(_, card)| card.id.clone()));
    let places = move || window.with(|window| window.cards.len() + usize::from(window.gap.is_some())).to_string();
    // Two thresholds, so that a window which hovers about one does not change its look at every step.
    let is_crowded = Memo::new(move |was: Option<&bool>| {
        window.read().cards.len() > if was == Some(&true) { ROOMY_CARDS } else { CROWDED_CARDS }
    });
    // As at the end of a period, where a mark on each card would say nothing.
    let leave_together =
        Memo::new(move |_| window.with(|it| it.cards.len() > 1 && it.cards.iter().all(|card| card.is_next)));
    let summary = Memo::new(move |_| match &*window.read() {
        WindowEvents { count: None, .. } => format!("{} in the window", grouped(app.replay.playhead.read().in_window)),
        WindowEvents { count: Some(0), .. } => "The window is empty".into(),
        WindowEvents { count: Some(count), next_leaves, .. } => {
            let who = if leave_together.get() { "all leave" } else { "the next leaves" };
            counted(*count, "event") + &next_leaves.as_ref().map(|when| format!(" · {who} {when}")).unwrap_or_default()
        }
    });
    let pile = move |class: &'static str, word: &'static str, count: fn(&WindowEvents) -> u64| {
        let label = move || match count(&window.read()) {
            0 => String::new(),
            count => format!("{} {word}", grouped(count)),
        };
        view! { <p class=format!("pile-label {class}")><span>{label}</span></p> }
    };
    let gap = move || {
        let (place, count) = window.read().gap?;
        Some(
            view! { <p class="event-gap" style=("--place", place.to_string())>{format!("{} more", grouped(count))}</p> },
        )
    };
    view! {
        <p class="window-summary">{summary}</p>
        <div class="window-events" class:crowded=is_crowded class:together=leave_together style=("--places", places)>
            <div class="window-frame">
                <Show when=move || window.read().count.is_none()><p class="muted">"Too many to draw while playing"</p></Show>
            </div>
            {pile("left", "out", |window| window.left_count)}
            {pile("dropped", "dropped", |window| window.dropped_count)}
            <ul aria-label="Events, the next to leave first">{keyed_list(ids, move |id| card(app, window, id))}</ul>
            {gap}
        </div>
    }
}

fn card(app: App, window: Memo<WindowEvents>, id: String) -> AnyView {
    let found = Memo::new(move |_| {
        spots(&window.read()).find(|(_, card)| card.id == id).map(|(spot, card)| (spot, card.clone()))
    });
    let part = move |read: fn(&EventCard) -> String| move || found.read().as_ref().map(|(_, card)| read(card));
    let colour = Memo::new(move |_| colour_of(app, &found.read().as_ref()?.1).map(|colour| format!("#{colour:06x}")));
    let place = move || match *found.read() {
        Some((Spot::Held(place) | Spot::Left(place) | Spot::Dropped(place), _)) => place.to_string(),
        None => String::new(),
    };
    let marks = Memo::new(move |_| found.read().as_ref().map(|(spot, card)| marks(*spot, card)).unwrap_or_default());
    let class = move || marks.read().iter().fold("event-card".to_owned(), |all, (class, _)| format!("{all} {class}"));
    let remarks = move || String::from_iter(marks.read().iter().map(|(_, words)| format!(", {words}")));
    let title = move || found.read().as_ref().map(|(_, card)| format!("{} {}{}", card.who, card.when, remarks()));
    view! {
        <li class=class title=title style=("--place", place) style=("--colour", move || colour.get().unwrap_or("var(--faint)".into()))>
            <strong>{part(|card| card.who.clone())}</strong>" "
            <span>{part(|card| card.when.clone())}</span>
            <span class="unseen">{remarks}</span>
        </li>
    }
    .into_any()
}

/// Each is a class, and what it means.
fn marks(spot: Spot, card: &EventCard) -> Vec<(&'static str, &'static str)> {
    let is_dropped = matches!(spot, Spot::Dropped(_));
    let marks = [
        (matches!(spot, Spot::Left(_)), "left", "has just left"),
        (is_dropped, "dropped", "late and dropped"),
        (card.is_new, "new", "has just arrived"),
        (card.is_out_of_order && !is_dropped, "out-of-order", "out of order"),
        (card.is_filtered_out, "filtered", "filtered out"),
        (card.is_next, "next", "next to leave"),
    ];
    marks.into_iter().filter(|mark| mark.0).map(|(_, class, words)| (class, words)).collect()
}

/// That of its row. Beside a board, a card whose row is not on screen has none, so that it takes none from a row that is.
fn colour_of(app: App, card: &EventCard) -> Option<u32> {
    let snapshot = app.frames.snapshot.read();
    let in_grid = || snapshot.shown(snapshot.tile?)?.boards.as_ref();
    let Some(boards) = snapshot.boards.as_ref().or_else(in_grid) else { return Some(app.colours.of(&card.who)) };
    let row =
        boards.boards.iter().flat_map(|it| it.rows.iter().chain(&it.runners_up)).find(|row| row.key == card.key)?;
    let column = app.tiles.dashboard.read().tile(snapshot.tile?).and_then(|tile| colour_column(boards, &tile.look));
    Some(app.colours.of(row.kin(column)))
}
