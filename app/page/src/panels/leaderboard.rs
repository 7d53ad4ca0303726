//! One tile in full: the board, or a board for each partition, beside how it came to be.

use leptos::prelude::*;
use podium_protocol::{BoardView, RemoteState, RemoteStatus};

use super::board::BoardTable;
use super::fitted::{FittedBoards, NoRows};
use super::heading::{Notes, SourceLine};
use super::history::{Commentary, RankChart};
use super::no_board::NoBoard;
use super::plan::RemoteChip;
use super::shown::Shown;
use super::tile_menu::TileMenu;
use super::totals::share;
use super::why::Why;
use super::{StepCaption, WindowDrawing};
use crate::state::use_app;
use crate::ui::{grouped, keyed_list, select};

/// Of a long board, this many rows around those in view are drawn.
const DRAWN_ROWS: u32 = 80;
const SMALL_BOARD_ROWS: u32 = 20;
const BOARDS_AT_A_TIME: u32 = 12;

#[component]
pub fn Overview() -> impl IntoView {
    let app = use_app();
    let selected = Memo::new(move |_| app.frames.view.read().selected.is_some());
    let partitioned = app.frames.of_boards(|boards| boards.partition.is_some());
    let shown = app.frames.of_boards(|_| true);
    // The first step opens them, unless the person has already chosen.
    let (choice, is_stepping) = (RwSignal::new(None), Memo::new(move |_| app.replay.playhead.read().is_stepping));
    Effect::new(move || {
        if is_stepping.get() && choice.read_untracked().is_none() {
            choice.set(Some(true));
        }
    });
    let shows_steps = Memo::new(move |_| choice.get() == Some(true));
    let toggle = move || {
        view! {
            <button class="button small steps-toggle" aria-pressed=move || shows_steps.get().to_string()
                title="Draw the window, and tell what each step does"
                on:click=move |_| choice.set(Some(!shows_steps.get_untracked()))>"Mechanism"</button>
        }
    };
    let drawing =
        || view! { <section class="card mechanism" aria-label="Mechanism" tabindex="0"><WindowDrawing /></section> };
    let has_beside = move || shown.get() && (selected.get() || shows_steps.get() || !partitioned.get());
    view! {
        <div class="overview">
            <Leaderboard is_fitted=false action=move || partitioned.get().then(toggle) />
            <Show when=has_beside>
                <div class="beside">
                    <Show when=move || shows_steps.get()><div class="card latest-step"><StepCaption /></div></Show>
                    <Show when=move || !selected.get() fallback=Why>
                        <Show when=move || shows_steps.get() fallback=RankChart>{drawing()}</Show>
                        <Show when=move || !partitioned.get()><Commentary>{toggle()}</Commentary></Show>
                    </Show>
                </div>
            </Show>
        </div>
    }
}

/// One that is fitted never scrolls, as on a wall. `action` goes in its heading.
#[component]
pub fn Leaderboard(is_fitted: bool, #[prop(optional, into)] action: ViewFn) -> impl IntoView {
    let app = use_app();
    let shown = Shown::of_open_board(app);
    let (first_row, boards_wanted) = (RwSignal::new(0), RwSignal::new(BOARDS_AT_A_TIME));
    let (partitioned, has_boards) = (shown.part(|boards| boards.partition.is_some()), shown.part(|_| true));
    let wanted = move || {
        let (rows, first_row, runners_up) =
            if partitioned.get() { (SMALL_BOARD_ROWS, 0, 1) } else { (DRAWN_ROWS, first_row.get(), 3) };
        Some(BoardView {
            rows,
            first_row,
            runners_up,
            boards: boards_wanted.get(),
            only: None,
            has_trends: shown.has_trends(),
        })
    };
    app.frames.watch(|view| &mut view.board, wanted);
    let boards = move || match partitioned.get() {
        _ if is_fitted => view! { <FittedBoards shown label="Leaderboard".to_owned() /><Share shown /> }.into_any(),
        false => view! { <OneBoard shown first_row /><Share shown /> }.into_any(),
        true => view! { <SmallMultiples shown boards_wanted /> }.into_any(),
    };
    view! {
        <div class="card hero">
            <Show when=move || has_boards.get() fallback=NoBoard>
                <Heading shown action=action.clone() /><Notes shown />{boards}<SourceLine shown />
            </Show>
        </div>
    }
}

#[component]
fn Heading(shown: Shown, action: ViewFn) -> impl IntoView {
    let app = use_app();
    let (title, subtitle, output) = (shown.title(), shown.subtitle(), shown.part(|boards| boards.output.clone()));
    let moment = Memo::new(move |_| match &app.frames.snapshot.read().remote {
        Some(RemoteStatus { state: RemoteState::Answered { as_of, .. }, .. }) => format!("as of {as_of}"),
        _ => app.replay.playhead.read().label.clone(),
    });
    let shortfall = Memo::new(move |_| app.frames.snapshot.read().shortfall.clone());
    let outputs = move || app.program.status.read().outputs.iter().map(|name| (name.clone(), name.clone())).collect();
    let has_choice =
        move || app.program.status.read().outputs.len() > 1 && app.question_of(&app.tiles.chosen.read()).is_none();
    let choose = move |name| match app.tiles.chosen.get_untracked() {
        tile if tile.is_programs_board() => app.program.set_board(Some(name)),
        tile => app.tiles.edit_tile(tile.id, |tile| tile.output = Some(name)),
    };
    view! {
        <div class="hero-head">
            <div class="grow">
                <h2>{title}</h2>
                <Show when=move || !subtitle.read().is_empty()><p class="muted">{subtitle}</p></Show>
                {move || shortfall.get().map(|text| view! { <p class="note warning" role="note">{text}</p> })}
            </div>
            <RemoteChip />
            <Show when=has_choice>{select("Output on the board", outputs, move || output.get(), choose)}</Show>
            {move || action.run()}
            <TileMenu shown />
            <p class="moment">{moment}</p>
        </div>
    }
}

#[component]
fn OneBoard(shown: Shown, first_row: RwSignal<u32>) -> impl IntoView {
    let app = use_app();
    let board = shown.face(None);
    let slots = Memo::new(move |_| {
        let (board, below) = (board.read(), if shown.has_runners_up() { 0.0 } else { -3.6 });
        (f64::from(board.limit.unwrap_or(board.row_count).clamp(5, 20) + u32::from(board.rest.is_some())) + below)
            .to_string()
    });
    let is_empty = Memo::new(move |_| board.read().row_count == 0);
    let count = Memo::new(move |_| board.read().row_count);
    let on_scroll = move |event| {
        let area = event_target::<web_sys::Element>(&event);
        let passed = f64::from(area.scroll_top()) / f64::from(area.scroll_height()) * f64::from(count.get_untracked());
        let first = (passed as u32 / 10 * 10).saturating_sub(20);
        first_row.set(first.min(count.get_untracked().saturating_sub(DRAWN_ROWS)));
    };
    Effect::new(move || first_row.set(first_row.get_untracked().min(count.get().saturating_sub(DRAWN_ROWS))));
    view! {
        <div class="board-room" style=("--slots", slots)>
            <div class="board-scroll" on:scroll=on_scroll>
                <BoardTable shown label="Leaderboard".to_owned() face=board first_row=app.frames.boards_first_row />
                <Show when=move || is_empty.get()><NoRows shown /></Show>
            </div>
        </div>
    }
}

#[component]
fn Share(shown: Shown) -> impl IntoView {
    let totals =
        shown.part(|it| it.boards.first()?.totals.clone().filter(|totals| totals.kept > 0 && it.partition.is_none()));
    let is_bottom = shown.part(|boards| boards.caption.is_lowest_first);
    let total = move || {
        let (totals, end) = (totals.get()?, if is_bottom.get() { "bottom" } else { "top" });
        let [top, all] = [&totals.top, &totals.all].map(|number| shown.figure(number).text);
        Some(format!("The {end} {} hold {top} of {all} ({})", grouped(totals.kept), share(&totals)?))
    };
    view! { <p class="hero-foot"><span>{total}</span><span class="hint">"Select a row to see why"</span></p> }
}

#[component]
fn SmallMultiples(shown: Shown, boards_wanted: RwSignal<u32>) -> impl IntoView {
    let titles = shown.part(|boards| boards.boards.iter().map(|board| board.title.clone()).collect::<Vec<_>>());
    let unsent = shown.part(|boards| boards.board_count.saturating_sub(boards.boards.len() as u32));
    let small_board = move |title: String| {
        let board = shown.face(Some(title.clone()));
        let slots = Memo::new(move |_| board.read().limit.unwrap_or(0).min(SMALL_BOARD_ROWS).to_string());
        let hidden = Memo::new(move |_| board.with(|board| board.row_count.saturating_sub(board.rows.len() as u32)));
        view! {
            <div class="multiple" style=("--slots", slots)>
                <h3>{title.clone()}</h3>
                <BoardTable shown label=format!("Leaderboard for {title}") face=board first_row=0 />
                {move || (hidden.get() > 0).then(|| view! { <p class="muted">{format!("{} more above the cut-off are in Tables.", grouped(hidden.get()))}</p> })}
            </div>
        }
    };
    view! {
        <div class="multiples">
            {keyed_list(move || titles.get(), move |title| small_board(title).into_any())}
            <Show when=move || titles.read().is_empty()><NoRows shown /></Show>
            <Show when=move || { unsent.get() > 0 }>
                <button class="button" on:click=move |_| boards_wanted.update(|wanted| *wanted += BOARDS_AT_A_TIME)>
                    {move || format!("Show more boards ({} left)", grouped(unsent.get()))}
                </button>
            </Show>
        </div>
    }
}
