//! The rows that were picked and the range that was dragged, each with a way to take it back.

use leptos::prelude::*;
use podium_protocol::Chip;

use crate::state::use_app;
use crate::ui::{Icon, duration, focus_board_next, grouped, icon};

#[component]
pub fn Chips() -> impl IntoView {
    let app = use_app();
    let heading = app.frames.of_boards(|boards| boards.who.clone());
    // A picture of one tile must not claim a filter that the tile does not follow.
    let is_foreign = move |chip: &Chip| {
        app.is_staged.get() && !app.shows_grid() && chip.spares(app.tiles.chosen.read().id, &heading.read())
    };
    let chips = Memo::new(move |_| {
        Vec::from_iter(app.tiles.dashboard.get().chips.into_iter().enumerate().filter(|(_, chip)| !is_foreign(chip)))
    });
    let range = Memo::new(move |_| app.tiles.dashboard.read().range);
    let count = Memo::new(move |_| chips.read().len() + usize::from(range.read().is_some()));
    let idle = Memo::new(move |_| app.frames.snapshot.read().idle_chips.clone());
    let remove = |label: String, action: Box<dyn Fn()>| {
        let remove = move |_| {
            focus_board_next();
            action();
        };
        view! { <button class="remove" aria-label=label title="Remove" on:click=remove>{icon(Icon::CLOSE)}</button> }
    };
    let chip = move |(at, chip): (usize, Chip)| {
        let text = chip.words();
        let reason = idle
            .read()
            .iter()
            .find(|(condition, _)| *condition == chip.condition)
            .map(|(_, why)| format!("Not applied: {why}"));
        let hint = if chip.excludes { "Keep only these instead" } else { "Exclude these instead" };
        let flip = move |_| _ = app.tiles.edit(|it| it.chips.get_mut(at).map(|chip| chip.excludes = !chip.excludes));
        view! {
            <li class:excluding=chip.excludes class:idle=reason.is_some()>
                <button class="flip" disabled=app.presenting title=reason.clone().unwrap_or(format!("{text}\n{hint}")) on:click=flip>{text.clone()}</button>
                {reason.is_some().then(|| view! { <small>"not applied"</small> })}
                {remove(format!("Remove the filter {text}"), Box::new(move || app.tiles.edit(|it| _ = it.chips.remove(at))))}
            </li>
        }
    };
    let stretch = move |length: f64| {
        let words = Memo::new(move |_| match (app.replay.timeline.read().timed, app.replay.playhead.read()) {
            (true, now) => match &now.first_date_in_range {
                Some(first) if *first == now.label => first.clone(),
                Some(first) => format!("{first} to {}", now.label),
                None => format!("{} up to {}", duration(length), now.label),
            },
            (false, now) => {
                format!("rows {} to {}", grouped((now.at - length).max(0.0) as u64 + 1), grouped(now.at as u64))
            }
        });
        view! {
            <li>
                <span class="flip">{words}</span>
                {remove("Remove the range".into(), Box::new(move || app.tiles.edit(|it| it.range = None)))}
            </li>
        }
    };
    let clear = move |_| {
        focus_board_next();
        app.tiles.edit(|it| (it.chips, it.range) = (Vec::new(), None));
    };
    view! {
        <Show when=move || { count.get() > 0 }>
            <ul class="chips" aria-label="Filters">
                {move || chips.get().into_iter().map(chip).collect_view()}
                {move || range.get().map(stretch)}
            </ul>
            <Show when=move || { count.get() > 1 }><button class="button quiet small clear-chips" on:click=clear>"Clear all"</button></Show>
        </Show>
    }
}
