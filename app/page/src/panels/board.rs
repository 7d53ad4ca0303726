//! One board: its rows, the cut-off, and the runners-up. Rows are keyed by who they are, so that they slide.

use std::collections::BTreeSet;

use leptos::html::Div;
use leptos::prelude::*;
use podium_protocol::Movement;
use web_sys::MouseEvent;

use super::board_names::shortened;
use super::board_widths::{Room, Widths};
use super::shown::{Face, Row, Shown};
use crate::host;
use crate::state::use_app;
use crate::ui::{Icon, css_colour, grouped, icon, keyed_list, settled, trend_line, use_size};

/// As in `.board-ruler`.
const RULER_CHARACTERS: i32 = 10;
const NOT_MEASURED: Room = Room { others: 0, has_trend: false, bar: usize::MAX };
const CANNOT_PICK: &str = "This row cannot filter the others, as its name is not made of one input’s columns. \
    Open the tile to see why it is there.";

/// What all the rows of a board go by.
#[derive(Clone, Copy)]
struct Table {
    shown: Shown,
    face: ReadSignal<Face>,
    room: ReadSignal<Room>,
    /// How many characters a name has room for.
    name_room: ReadSignal<usize>,
    names: ReadSignal<BTreeSet<String>>,
    /// The keys of the rows that filter the other tiles.
    picked: ReadSignal<Vec<String>>,
    can_pick: ReadSignal<bool>,
}

#[component]
pub fn BoardTable(
    shown: Shown,
    #[prop(into)] label: Signal<String>,
    face: Memo<Face>,
    #[prop(into)] first_row: Signal<u32>,
) -> impl IntoView {
    let node = NodeRef::<Div>::new();
    Effect::new(move || _ = node.get().map(|root| host::slide_rows(&root)));
    let (face, headings) = (settled(move || face.get()), shown.headings());
    let widths = Memo::new(move |last: Option<&(_, Widths)>| {
        let about = (headings.get(), shown.format());
        let widths =
            last.filter(|last| last.0 == about).map_or_else(|| Widths::new(&about.0.others), |last| last.1.clone());
        (about, widths.widened(&face.read()))
    });
    let [whole, ruler, name_column] = [(); 3].map(|()| NodeRef::<Div>::new());
    let [whole_size, ruler_size, names_size] = [whole, ruler, name_column].map(use_size);
    let characters = move |pixels: i32| (pixels * RULER_CHARACTERS / ruler_size.get().0.max(1)) as usize;
    let is_single = shown.part(|boards| boards.partition.is_none());
    let room = settled(move || match whole_size.get().0 {
        0 => NOT_MEASURED,
        pixels => widths.read().1.fit(characters(pixels), shown.is_in_grid, shown.has_trends() && is_single.get()),
    });
    // Letters are narrower than the ruler's digits, and outside the grid a name has two lines.
    let name_room = settled(move || characters(names_size.get().0) * if shown.is_in_grid { 11 } else { 20 } / 10);
    let names = settled(move || BTreeSet::from_iter(face.read().rows.iter().map(|row| row.who.clone())));
    let others = move || {
        let other = |(index, name): (usize, String)| {
            view! { <th scope="col" class="other" style=other_width(index) title=name.clone()><span>{name.clone()}</span></th> }
        };
        headings.get().others.into_iter().take(room.get().others).enumerate().map(other).collect_view()
    };
    let app = use_app();
    let glide = Memo::new(move |_| app.replay.glide_ms());
    let style = Memo::new(move |_| {
        let (Widths { rank, who, value, others }, board) = (widths.get().1, face.read());
        let others: String =
            others.iter().enumerate().map(|(index, width)| format!("--other-{index}:{width};")).collect();
        let (zero, glide) = (board.zero, glide.get());
        let unsent = board.row_count.saturating_sub(first_row.get() + board.rows.len() as u32);
        format!(
            "{others}--rank:{rank};--who:{who};--value:{value};--above:{};--below:{unsent};--zero:{zero:.3};--glide:{glide}ms",
            first_row.get()
        )
    });
    let is_cramped = Memo::new(move |_| room.get().bar == 0 && !shown.is_in_grid);
    let is_signed = Memo::new(move |_| face.read().zero > 0.0);
    let has_trend = Memo::new(move |_| room.get().has_trend);
    // A selector could tell these, but would be tried again whenever a row moves.
    let has_others = Memo::new(move |_| room.get().others > 0);
    let heading = shown.part(|boards| boards.who.clone());
    let picked = settled(move || {
        let dashboard = app.tiles.dashboard.read();
        let own = dashboard.chips.iter().filter(|it| it.spares(shown.tile.get(), &heading.read()));
        Vec::from_iter(own.map(|chip| chip.key.clone()))
    });
    let has_picked = Memo::new(move |_| !picked.read().is_empty());
    let can_pick = settled(move || shown.boards.read().as_ref().is_some_and(|boards| boards.caption.can_pick));
    let table = Table { shown, face, room, name_room, names, picked, can_pick };
    let has_runners_up = Memo::new(move |_| !face.read().runners_up.is_empty());
    let row_count = Memo::new(move |_| face.read().row_count + 1);
    let rest = Memo::new(move |_| face.read().rest.clone());
    let below = move || {
        label
            .get()
            .strip_prefix("Leaderboard")
            .map_or(format!(" of {}", label.get()), |rest| rest.replacen(" for", "", 1))
    };
    view! {
        <div class="board" class:compact=shown.is_in_grid class:signed=is_signed class:cramped=is_cramped class:trended=has_trend
            class:has-others=has_others class:has-picked=has_picked
            node_ref=node style=style>
            <div class="board-ruler" node_ref=whole><div node_ref=ruler /></div>
            <table class="leaders" aria-label=label aria-rowcount=row_count>
                <thead>
                    <tr>
                        <th scope="col" class="rank"><span aria-hidden="true">"#"</span><span class="unseen">"Rank"</span></th>
                        <th scope="col" class="move"><span class="unseen">"Change"</span></th>
                        <th scope="col" class="who"><div node_ref=name_column /><span>{move || headings.read().who.clone()}</span></th>
                        <th scope="col" class="measure"><span>{move || headings.read().measure.clone()}</span></th>
                        {others}
                    </tr>
                </thead>
                <tbody>{rows(table, |board| &board.rows)}</tbody>
            </table>
            {move || rest.get().map(|rest| view! {
                <p class="rest" style=("--after", move || after_value(&widths.read().1, room.get().others))>
                    <span>"All others"</span><b title=rest.exact>{rest.text}</b>
                </p>
            })}
            <Show when=move || has_runners_up.get()>
                <p class="cut-off"><i />"cut-off"<i /></p>
                <table class="runners-up" aria-label=move || format!("Runners-up{}", below())>
                    <tbody>{rows(table, |board| &board.runners_up)}</tbody>
                </table>
            </Show>
        </div>
    }
}

fn other_width(index: usize) -> String {
    format!("--other:var(--other-{index})")
}

/// As `.board .other` adds up.
fn after_value(widths: &Widths, others: usize) -> String {
    format!("{:.2}em", widths.others.iter().take(others).map(|&width| width as f64 * 0.64 + 1.0).sum::<f64>())
}

fn rows(table: Table, part: fn(&Face) -> &Vec<Row>) -> AnyView {
    let keys = Memo::new(move |_| part(&table.face.read()).iter().map(|row| row.key.clone()).collect::<Vec<_>>());
    let row = move |key: String| {
        let find = move || part(&table.face.read()).iter().find(|row| row.key == key).cloned();
        // A row that has left is drawn as it was until the list removes it.
        untrack(&find)
            .map(|first| row(table, Memo::new(move |last| find().unwrap_or_else(|| last.unwrap_or(&first).clone()))))
    };
    keyed_list(move || keys.get(), move |key| row(key).into_any())
}

fn row(Table { shown, room, name_room, names, picked, can_pick, .. }: Table, row: Memo<Row>) -> AnyView {
    let app = use_app();
    let key = StoredValue::new(row.read_untracked().key.clone());
    let selected = Memo::new(move |_| match shown.is_in_grid {
        true => picked.read().contains(&key.read_value()),
        false => app.frames.view.read().selected.as_ref() == Some(&key.read_value()),
    });
    let movement = Memo::new(move |_| row.read().movement);
    let mark = move || match movement.get() {
        Movement::None => ("mark", String::new(), None),
        Movement::Up(places) => ("mark up", format!("▲{places}"), Some(format!("up {places}"))),
        Movement::Down(places) => ("mark down", format!("▼{places}"), Some(format!("down {places}"))),
        Movement::New => ("mark new", "new".into(), Some("new".into())),
    };
    let who = Memo::new(move |_| row.read().who.clone());
    let name = Memo::new(move |_| shortened(&who.read(), names.read().iter().map(String::as_str), name_room.get()));
    let kin = Memo::new(move |_| row.read().kin.clone());
    let other_count = Memo::new(move |_| row.read().others.len().min(room.get().others));
    let other = move |index: usize| {
        let figure = Memo::new(move |_| row.read().others.get(index).cloned().unwrap_or_default());
        view! { <td class="other" style=other_width(index) title=move || figure.get().exact>{move || figure.get().text}</td> }
    };
    let behind = move || Some(row.read().behind.clone()).filter(|text| text.len() * 4 / 5 <= room.get().bar);
    let has_trend = Memo::new(move |_| room.get().has_trend);
    let trend = move || has_trend.get().then(|| trend_line(Memo::new(move |_| row.read().trend.clone())));
    let pick = move |excludes| app.tiles.pick(shown.tile.get_untracked(), key.get_value(), excludes);
    let choose = move |event: MouseEvent| match (shown.is_in_grid, can_pick.get_untracked()) {
        // A wall takes no edits, from a keyboard either.
        (true, _) if app.presenting.get_untracked() => {}
        (true, true) => pick(event.alt_key()),
        (true, false) => app.toasts.fail(CANNOT_PICK),
        (false, _) => app.frames.select_row((!selected.get_untracked()).then(|| key.get_value())),
    };
    let exclude = move || {
        let exclude = move |event: MouseEvent| {
            event.stop_propagation();
            pick(true);
        };
        (shown.is_in_grid && can_pick.get()).then(|| view! {
            <button class="exclude" aria-label=move || format!("Exclude {}", who.get()) title="Exclude" on:click=exclude>{icon(Icon::EXCLUDE)}</button>
        })
    };
    view! {
        <tr data-key=key.get_value() class:selected=selected style=("--colour", move || css_colour(app.colours.of(&kin.read()))) on:click=choose>
            <td class="rank">{move || grouped(row.read().rank)}</td>
            <td class="move">
                <span class=move || mark().0 role=move || mark().2.map(|_| "img") aria-label=move || mark().2>{move || mark().1}</span>
                {exclude}
            </td>
            <th scope="row" class="who">
                <button aria-pressed=move || selected.get().to_string() title=who aria-label=move || (name.get() != who.get()).then(|| who.get())>
                    <span>{name}</span>
                </button>
            </th>
            <td class="measure">
                <div>
                    <span class="track">
                        <i class="bar" class:negative=move || { row.read().bar < 0.0 }
                            style=("--bar", move || format!("{:.3}", row.read().bar)) />
                        <i class="zero" />
                        <span class="behind">{behind}</span>
                    </span>
                    {trend}
                    <span class="value" title=move || row.with(|it| (it.value.exact != it.value.text).then(|| it.value.exact.clone()))>
                        {move || row.read().value.text.clone()}
                    </span>
                </div>
            </td>
            {move || (0..other_count.get()).map(other).collect_view()}
        </tr>
    }
    .into_any()
}
