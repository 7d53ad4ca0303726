//! Asks for a leaderboard without code. The worker writes the program.

mod fields;
mod filters;
mod form;
mod measure;
mod more;

use leptos::prelude::*;
use podium_protocol::{CalendarUnit, Period, Question, Request, Ties, TileKind};

use self::fields::{Numbers, number_field};
use self::form::{Form, captioned};
use crate::state::{refresh, use_app};
use crate::ui::{Section, counted, duration, select};

const TOPS: Numbers = Numbers { least: 1.0, most: 1_000_000.0, are_whole: true };

#[component]
pub fn QuestionPanel() -> impl IntoView {
    let app = use_app();
    let draft = RwSignal::new(None::<Question>);
    // A workspace that opens with a program written by hand needs the room for its editor.
    let folded = RwSignal::new(false);
    let (tile, asked) =
        (Memo::new(move |_| app.tiles.chosen.read().id), Memo::new(move |_| app.question_of(&app.tiles.chosen.read())));
    Effect::new(move || {
        app.opened.track();
        _ = tile.get();
        draft.set(asked.get_untracked());
        folded.set(draft.read_untracked().is_none());
    });
    Effect::new(move || {
        if let Some(asked) = asked.get() {
            refresh(draft, Some(asked));
            refresh(folded, false);
        }
    });
    // A draft about other data gives way to the question that suits this data.
    let current = Memo::new(move |_| {
        let inputs = &app.program.offer.read().inputs;
        let fitting = draft.get().and_then(|question| {
            let input = inputs.iter().find(|input| {
                input.name == question.input && (question.who.is_empty() || input.columns.contains(&question.who))
            })?;
            Some((question, input.clone()))
        });
        fitting.or_else(|| inputs.first().map(|input| (input.suggested.clone(), input.clone())))
    });
    let has_data = Memo::new(move |_| current.read().is_some());
    let content = move || {
        let Some(first) = has_data.get().then(|| current.get_untracked()).flatten() else {
            return view! { <p class="muted question-to-come">"Once there is data, ask here who is on top."</p> }
                .into_any();
        };
        if folded.get() {
            return view! {
                <button class="button quiet small section-action" on:click=move |_| folded.set(false)>"Ask without code"</button>
            }
            .into_any();
        }
        let both = Memo::new(move |_| current.get().unwrap_or(first.clone()));
        let form =
            Form { app, question: Memo::new(move |_| both.get().0), input: Memo::new(move |_| both.get().1), draft };
        controls(form).into_any()
    };
    view! { <Section title="Question">{content}</Section> }
}

fn controls(form: Form) -> impl IntoView {
    let Form { app, question, .. } = form;
    let used_top = Memo::new(move |_| f64::from(question.read().top.max(1)));
    let top = move || number_field("How many", TOPS, used_top.into(), move |top| form.edit(|q| q.top = top as u32));
    let who = move || {
        select(
            "Column to rank",
            move || {
                let may_be_all = form.kind() != TileKind::Ranking || question.read().who.is_empty();
                may_be_all
                    .then(|| (String::new(), "all rows together".into()))
                    .into_iter()
                    .chain(form.columns())
                    .collect()
            },
            move || question.get().who,
            move |who| form.edit(|q| q.who = who),
        )
    };
    let period = select(
        "Period",
        move || periods(form),
        move || question.get().period,
        move |period| form.edit(|q| q.period = period),
    );
    let partitions = move || {
        let columns = form.columns().into_iter().map(|(name, caption)| (Some(name), caption));
        [(None, "one board for all".into())].into_iter().chain(columns).collect()
    };
    let for_each = move || {
        select("For each", partitions, move || question.get().for_each, move |each| form.edit(|q| q.for_each = each))
    };
    let ways =
        [(Ties::Broken, "1, 2, 3 (by name)"), (Ties::Shared, "1, 1, 3 (shared)"), (Ties::Dense, "1, 1, 2 (dense)")];
    let ways = move || ways.map(|(ties, caption)| (ties, caption.to_owned())).into();
    let ties = move || select("Ties", ways, move || question.get().ties, move |ties| form.edit(|q| q.ties = ties));
    let rewrite = move |_| {
        // The other tiles may show that program.
        if untrack(|| app.tiles.are_several()) {
            let question = Some(question.get_untracked());
            return app.tiles.edit_tile(app.tiles.chosen.get_untracked().id, |tile| {
                (tile.question, tile.output) = (question, None)
            });
        }
        app.offer_undo("Replaced the program.");
        app.tiles.edit_tile(app.tiles.chosen.get_untracked().id, |tile| tile.output = None);
        app.program.set_board(None);
        app.program.rewrite(Request::Ask(question.get_untracked()));
    };
    view! {
        <div class="question">
            <Show when=move || { app.program.offer.read().inputs.len() > 1 }><span>"In"</span><div>{input_choice(form)}</div></Show>
            <Show when=move || !matches!(form.kind(), TileKind::Total | TileKind::Rows) || !form.is_asked()>
                <span>{move || if question.read().is_lowest_first { "Bottom" } else { "Top" }}</span>
                <div>
                    <Show when=move || !question.read().who.is_empty()>{top()}</Show>
                    <Show when=move || !form.is_of_all_columns() fallback=|| view! { <p class="any-column">"values of any column"</p> }>{who()}</Show>
                </div>
            </Show>
            <Show when=move || !form.is_of_all_columns() && (form.kind() != TileKind::Rows || !form.is_asked())>
                <span>"by"</span>
                {measure::controls(form, None)}
            </Show>
            <span>"over"</span>
            <div>
                {period}
                <Show when=move || app.tiles.dashboard.read().range.is_some() && form.question.read().compared_unit().is_none()>
                    <p class="muted small-print">"The range on the timeline stands in for it."</p>
                </Show>
            </div>
            <Show when=move || form.is_ranked()>
                <span>"for each"</span>
                <div>{for_each()}</div>
                <span>"ties"</span>
                <div>{ties()}</div>
            </Show>
            <span>"where"</span>
            {filters::controls(form)}
            {more::controls(form)}
        </div>
        <Show when=move || !form.is_asked()>
            // It shares the heading's line, so that the editor does not move under the first key typed.
            <div class="section-action row">
                <span class="chip warning" title="These controls leave the program alone until you ask">"Written by hand"</span>
                <button class="button small" on:click=rewrite>{move || if app.tiles.are_several() { "Ask this instead" } else { "Rewrite it" }}</button>
            </div>
        </Show>
    }
}

fn input_choice(form: Form) -> AnyView {
    let app = form.app;
    let names =
        move || captioned(&app.program.offer.read().inputs.iter().map(|input| input.name.clone()).collect::<Vec<_>>());
    let pick = move |name: String| {
        if let Some(input) = app.program.offer.get_untracked().inputs.into_iter().find(|input| input.name == name) {
            let is_ranked = !form.question.read_untracked().who.is_empty();
            form.edit(|question| {
                *question = if is_ranked { input.suggested } else { Question::new(&name, "", input.suggested.period) }
            });
        }
    };
    select("Input", names, move || form.question.get().input, pick)
}

fn periods(form: Form) -> Vec<(Period, String)> {
    use CalendarUnit::*;
    let input = form.input.read();
    let mut periods: Vec<Period> = match input.timed {
        true => {
            let sliding = input.windows.iter().map(|(length, _)| Period::Sliding(*length));
            sliding.chain([Minute, Hour, Day, Week, Month, Year].map(Period::Calendar)).collect()
        }
        false => [10, 100, 1000, 10_000, 100_000].map(Period::LastRows).into(),
    };
    periods.push(Period::AllTime);
    let chosen = form.question.read().period;
    if !periods.contains(&chosen) {
        periods.insert(0, chosen);
    }
    periods.into_iter().map(|period| (period, describe_period(period))).collect()
}

fn describe_period(period: Period) -> String {
    match period {
        Period::Sliding(length) => format!("the last {}", duration(length).trim_start_matches("1 ")),
        Period::LastRows(rows) => format!("the last {}", counted(rows, "row")),
        Period::Calendar(unit) => format!("this calendar {}", unit.name()),
        Period::AllTime => "all time".into(),
    }
}
