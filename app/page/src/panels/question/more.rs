//! The controls that most questions do without.

use leptos::prelude::*;
use podium_protocol::{Measure, Period, Question, Second, TileId, TileKind, Versus};

use super::form::Form;
use super::measure;
use crate::ui::{Icon, IconButton, checkbox, icon, select};

/// The board has room for no more.
const MOST_FURTHER_COLUMNS: usize = 4;

pub fn controls(form: Form) -> impl IntoView {
    let is_used = Memo::new(move |_| {
        let is_special = |Question { second, is_lowest_first, versus, beside, has_others, .. }| {
            second.is_some() || versus != Versus::Nothing || !beside.is_empty() || is_lowest_first || has_others
        };
        form.kind() != TileKind::Ranking || form.app.question_of(&form.app.tiles.chosen.read()).is_some_and(is_special)
    });
    let is_open = RwSignal::new(false);
    let subject = Memo::new(move |_| (form.app.tiles.chosen.read().id, form.input.read().columns.clone()));
    Effect::new(move || {
        _ = subject.read();
        is_open.set(is_used.get_untracked());
    });
    Effect::new(move || is_open.update(|is_open| *is_open |= is_used.get()));
    let is_ranked = Memo::new(move |_| form.is_ranked());
    view! {
        <Show when=move || is_open.get()>
            <span>"show"</span><div>{kind(form)}</div>
            <Show when=move || form.kind() != TileKind::Rows && form.input.read().timed><span>"compare"</span><div>{versus(form)}</div></Show>
            <Show when=move || !form.question.read().who.is_empty()><span>"order"</span><div>{order(form)}</div></Show>
            <Show when=move || is_ranked.get()>
                <span>"key"</span>{second(form)}
                <span>"beside"</span>{beside(form)}
            </Show>
        </Show>
        <button class="button quiet small more-controls" aria-expanded=move || is_open.get().to_string()
            on:click=move |_| is_open.set(!is_open.get_untracked())>
            {move || if is_open.get() { "Fewer options" } else { "More options" }}
        </button>
    }
}

fn kind(form: Form) -> AnyView {
    let kinds = move || {
        let rows = if form.is_asked() { "the events" } else { "a table" };
        let kinds = [
            (TileKind::Ranking, "a leaderboard"),
            (TileKind::Total, "a total"),
            (TileKind::Series, "a measure over time"),
            (TileKind::Rows, rows),
        ];
        kinds.map(|(kind, caption)| (kind, caption.to_owned())).into()
    };
    // A total ranks nobody, but a person who tries one expects their board back.
    let last_ranked = StoredValue::new(None::<(TileId, Question)>);
    let choose = move |kind| {
        let (tile, asked) = (form.app.tiles.chosen.get_untracked(), form.question.get_untracked());
        if !asked.who.is_empty() {
            last_ranked.set_value(Some((tile.id, asked.clone())));
        }
        let question = match kind {
            _ if !untrack(|| form.is_asked()) => return form.app.tiles.edit_tile(tile.id, |tile| tile.kind = kind),
            TileKind::Ranking if asked.who.is_empty() => match last_ranked.get_value().filter(|(id, _)| *id == tile.id)
            {
                Some((_, ranked)) if ranked.of_all() == asked || tile.kind == TileKind::Rows => ranked,
                Some((_, ranked)) => Question { who: ranked.who, ..asked },
                None => Question { who: form.input.read_untracked().columns[0].clone(), ..asked },
            },
            TileKind::Ranking | TileKind::Series => asked,
            TileKind::Total => asked.of_all(),
            TileKind::Rows => Question { measure: Measure::Count, ..asked.of_all() },
        };
        form.app.ask(&tile, question, |tile| tile.kind = kind);
    };
    select("Show as", kinds, move || form.kind(), choose)
}

fn versus(form: Form) -> impl IntoView {
    let ways = move || {
        let (question, mut ways) = (
            form.question.read(),
            vec![(Versus::Nothing, "with nothing"), (Versus::Rise, "the rise against the window before")],
        );
        if !question.who.is_empty() {
            let compared = if let Versus::Difference(own) = &question.versus {
                own.clone()
            } else {
                form.input.read().telling.clone()
            };
            ways.push((Versus::FirstSeen, "first seen in this window"));
            ways.extend(
                (!compared.is_empty()).then_some((Versus::Difference(compared), "what is different, in any column")),
            );
        }
        ways.into_iter().map(|(way, caption)| (way, caption.to_owned())).collect()
    };
    let choose = move |versus| {
        let windows = form.input.get_untracked().windows;
        form.edit(|question| {
            let middling = windows.get(windows.len() / 2).map(|(length, _)| Period::Sliding(*length));
            if question.period == Period::AllTime && versus != Versus::Nothing {
                question.period = middling.unwrap_or(question.period);
            }
            question.versus = versus;
        })
    };
    let is_idle = move || form.question.with(|question| question.comparison() != &question.versus);
    view! {
        {select("Compare", ways, move || form.question.get().versus, choose)}
        {super::fields::refusal(move || is_idle().then(|| "Not applied. It needs a window of time.".into()))}
    }
}

fn order(form: Form) -> AnyView {
    let ways = || vec![(false, "highest first".into()), (true, "lowest first".into())];
    select(
        "Order",
        ways,
        move || form.question.read().is_lowest_first,
        move |is_lowest| form.edit(|it| it.is_lowest_first = is_lowest),
    )
}

fn second(form: Form) -> impl IntoView {
    let second = Memo::new(move |_| form.question.get().second);
    let others =
        move || Vec::from_iter(form.columns().into_iter().filter(|(name, _)| *name != form.question.read().who));
    let ways = move || {
        let other = second.get().map(|it| it.column().clone()).or(others().first().map(|it| it.0.clone()));
        let both = other
            .into_iter()
            .flat_map(|it| [(Some(Second::And(it.clone())), "paired with"), (Some(Second::Or(it)), "either that or")]);
        [(None, "that column alone")].into_iter().chain(both).map(|(way, caption)| (way, caption.to_owned())).collect()
    };
    let choose = move |name: String| {
        form.edit(|question| {
            question.second.iter_mut().for_each(|(Second::And(own) | Second::Or(own))| own.clone_from(&name))
        })
    };
    view! {
        <div>
            {select("Key", ways, move || second.get(), move |second| form.edit(|it| it.second = second))}
            <Show when=move || second.read().is_some()>
                {select("Second column", others, move || second.get().map(|it| it.column().clone()).unwrap_or_default(), choose)}
            </Show>
        </div>
    }
}

fn beside(form: Form) -> impl IntoView {
    let count = Memo::new(move |_| form.question.read().beside.len());
    let row = move |index: usize| {
        view! {
            <div class="further" role="group" aria-label=format!("Further column {}", index + 1)>
                {measure::controls(form, Some(index))}
                <IconButton label="Remove column" symbol=Icon::CLOSE action=move || form.edit(|it| _ = it.beside.remove(index)) />
            </div>
        }
    };
    let add = move |_| {
        let number = form.input.read_untracked().numbers.first().cloned();
        form.edit(|question| {
            let is_counted = question.measures().any(|it| *it == Measure::Count);
            question.beside.push(number.filter(|_| is_counted).map_or(Measure::Count, Measure::Average));
        })
    };
    let has_others = Signal::derive(move || form.question.read().has_others);
    view! {
        <div class="filters">
            <For each=move || 0..count.get() key=|index| *index children=row />
            <Show when=move || count.get() < MOST_FURTHER_COLUMNS>
                <button class="button quiet small" on:click=add>{icon(Icon::PLUS)}"Add a column"</button>
            </Show>
            <Show when=move || form.question.read().may_have_others()>
                {checkbox("A row for all the others", has_others, move |on| form.edit(|it| it.has_others = on))}
            </Show>
        </div>
    }
}
