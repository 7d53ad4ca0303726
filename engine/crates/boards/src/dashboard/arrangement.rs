//! What a dashboard asks a session to compute: a view for each tile, and its chips and range as a rewrite of the plan.

use std::sync::Arc;

use podium_data::zones::TimeZone;
use podium_language::expr::ExprId;
use podium_language::plan::{ElementKind, Length, Narrower, NodeId, Plan, Role};
use podium_language::syntax::quote_name;
use podium_model::{Chip, Dashboard, Interpretation, MOST_CHIPS, MOST_TILES, Question, Tile, TileId};
use podium_runtime::{Session, View, ViewId};

use crate::board::Board;
use crate::dates::PlainDates;
use crate::question::Queries;
use crate::show;

/// A host's own views have lower ids.
const FIRST_VIEW: ViewId = 1;
const FIRST_CHIP_VIEW: ViewId = FIRST_VIEW + 2 * MOST_TILES as ViewId;

/// What a person has chosen.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub dashboard: &'a Dashboard,
    /// The question that wrote the program, and the output that is its board.
    pub question: Option<&'a Question>,
    pub board: Option<&'a String>,
    pub zone: &'a TimeZone,
}

impl<'a> Asked<'a> {
    pub fn question_of(self, tile: &'a Tile) -> Option<&'a Question> {
        tile.question.as_ref().or(self.question.filter(|_| tile.is_programs_board()))
    }

    pub fn interpret(self, tile: &'a Tile, session: &Session) -> Option<Interpretation> {
        Some(self.queries_of(tile, session)?.interpretation())
    }

    fn queries_of(self, tile: &'a Tile, session: &Session) -> Option<Queries> {
        Some(Queries::of(self.question_of(tile)?, &format!("tile_{}", tile.id), session, self.zone))
    }
}

/// It leaves out the layout and the looks, so that changing those computes nothing again.
#[derive(Clone, Default, PartialEq)]
pub struct Arrangement {
    parts: Vec<Part>,
    chips: Vec<Chip>,
    range: Option<Length>,
    dates: PlainDates,
}

#[derive(Clone, PartialEq)]
struct Part {
    tile: TileId,
    shows: Shows,
    /// The query of its row for all the others.
    rest: Option<String>,
}

#[derive(Clone, PartialEq)]
enum Shows {
    /// This output if there is one, or else the one that is most like a leaderboard.
    Board(Option<String>),
    Output(String),
    Query(String),
}

pub fn view_of(tile: TileId) -> ViewId {
    FIRST_VIEW + 2 * tile
}

pub fn view_of_rest(tile: TileId) -> ViewId {
    view_of(tile) + 1
}

pub fn view_of_chip(index: usize) -> ViewId {
    FIRST_CHIP_VIEW + index as ViewId
}

impl Arrangement {
    pub fn new(asked: Asked, session: &Session, dates: &PlainDates) -> Self {
        let part = |tile| {
            let queries = asked.queries_of(tile, session);
            let shows = match (&tile.output, queries.as_ref().filter(|_| tile.question.is_some())) {
                (_, Some(queries)) => Shows::Query(queries.board_alone()),
                (Some(name), None) => Shows::Output(name.clone()),
                (None, None) => Shows::Board(asked.board.cloned()),
            };
            Part { tile: tile.id, shows, rest: queries.and_then(|queries| queries.others_alone()) }
        };
        let mut parts: Vec<Part> = asked.dashboard.tiles.iter().map(part).collect();
        parts.sort_by_key(|part| part.tile);
        let is_timed = session.has_feed() || session.store().span().is_some();
        let length =
            |range: f64| if is_timed { Length::Time(show::to_micros(range)) } else { Length::Rows(range as u64) };
        Arrangement {
            parts,
            chips: asked.dashboard.chips.clone(),
            range: asked.dashboard.range.map(length),
            dates: dates.clone(),
        }
    }

    pub fn install(&self, session: &mut Session) {
        (FIRST_VIEW..view_of_chip(MOST_CHIPS)).for_each(|view| session.remove_view(view));
        for Part { tile, shows, rest } in self.parts.clone() {
            let query = if let Shows::Query(query) = &shows { Some(query.clone()) } else { None };
            session.set_view(
                view_of(tile),
                Board::view(query, move |plan, own| shows.output(plan, own), self.dates.clone()),
            );
            rest.into_iter().for_each(|query| session.set_view(view_of_rest(tile), View::of_query(&query)));
        }
        for (index, chip) in self.chips.iter().enumerate() {
            let query = format!(
                "CREATE WINDOW chip AS SELECT CASE WHEN {}\n THEN TRUE ELSE FALSE END FROM {}",
                chip.condition,
                quote_name(&chip.input)
            );
            session.set_view(view_of_chip(index), View::new(Some(query), |_, _| Vec::new().into()));
        }
        let (own, is_narrowed) = (self.clone(), !self.chips.is_empty() || self.range.is_some());
        session.set_rewrite(is_narrowed.then(|| {
            Arc::new(move |plan: &mut Plan, output_of: &dyn Fn(ViewId) -> Option<usize>| own.narrow(plan, output_of))
                as _
        }));
    }

    /// Outputs that no tile shows are narrowed too, so that a table and a file agree with the tiles.
    fn narrow(&self, plan: &mut Plan, output_of: &dyn Fn(ViewId) -> Option<usize>) -> Vec<(usize, String)> {
        let of_chips: Vec<Option<usize>> = (0..self.chips.len()).map(|chip| output_of(view_of_chip(chip))).collect();
        let bound = self.chips.iter().zip(&of_chips).filter_map(|(chip, output)| {
            let output = &plan.outputs[(*output)?];
            (output.fields[0].ty == podium_data::Type::Bool).then_some((chip, output.node, output.columns[0]))
        });
        let bound: Vec<(&Chip, NodeId, ExprId)> = bound.collect();
        let outputs_of =
            |part: &Part| [part.shows.output(plan, output_of(view_of(part.tile))), output_of(view_of_rest(part.tile))];
        // Where a chip's tile has come to rank something else, the chip is like any other to it.
        let own_outputs = |chip: &Chip| {
            let outputs = outputs_of(self.parts.iter().find(|part| Some(part.tile) == chip.tile && !chip.excludes)?);
            (Board::heading_of(plan, outputs[0]?) == chip.heading).then_some(outputs)
        };
        let spared: Vec<_> = bound.iter().map(|(chip, ..)| own_outputs(chip).unwrap_or_default()).collect();
        let is_narrowed = |&at: &usize| {
            plan.outputs[at].role != Role::Input
                && plan.outputs[at].kind != ElementKind::Cursor
                && !of_chips.contains(&Some(at))
        };
        let outputs: Vec<usize> = (0..plan.outputs.len()).filter(is_narrowed).collect();
        let (mut narrower, mut remarks) = (Narrower::new(plan), Vec::new());
        for output in outputs {
            if !narrower.can_copy(output) {
                remarks.push((output, "Filters and ranges do not apply to a script that shares variables.".into()));
                continue;
            }
            let read = narrower.plan.upstream([narrower.plan.outputs[output].node]);
            let wanted = bound.iter().zip(&spared).filter(|(_, spared)| !spared.contains(&Some(output))).map(|it| it.0);
            let (applied, foreign): (Vec<_>, Vec<_>) = wanted.partition(|(_, node, _)| read[*node]);
            let said =
                |(chip, ..): &(&Chip, _, _)| format!("Not filtered by {}, which is in {}.", chip.subject, chip.input);
            remarks.extend(foreign.iter().map(|chip| (output, said(chip))));
            let conditions = conditions(narrower.plan, &applied);
            narrower.filter(output, conditions.into_iter().collect());
            if self.range.is_some_and(|length| !narrower.stretch(output, length)) {
                remarks.push((output, "The range does not apply, as it has no window that could take it.".into()));
            }
        }
        remarks.dedup();
        remarks
    }
}

impl Shows {
    fn output(&self, plan: &Plan, of_query: Option<usize>) -> Option<usize> {
        match self {
            Shows::Board(name) => Board::output(plan, name.as_deref()),
            Shows::Output(name) => crate::results::shown_output(plan, name),
            Shows::Query(_) => of_query,
        }
    }
}

/// One for each node that chips read.
fn conditions(plan: &mut Plan, chips: &[(&Chip, NodeId, ExprId)]) -> Vec<(NodeId, ExprId)> {
    let mut call =
        |name: &str, args: &[ExprId]| plan.exprs.call(name, args).expect("a chip's condition is true or false");
    let mut terms: Vec<(Option<&str>, NodeId, ExprId)> = Vec::new();
    for &(chip, node, holds) in chips {
        match terms.iter_mut().find(|term| (term.0, term.1) == (Some(&*chip.subject), node)) {
            _ if chip.excludes => terms.push((None, node, call("not", &[holds]))),
            Some(alternatives) => alternatives.2 = call("or", &[alternatives.2, holds]),
            None => terms.push((Some(&chip.subject), node, holds)),
        }
    }
    let mut conditions: Vec<(NodeId, ExprId)> = Vec::new();
    for (_, node, term) in terms {
        match conditions.iter_mut().find(|known| known.0 == node) {
            Some(known) => known.1 = call("and", &[known.1, term]),
            None => conditions.push((node, term)),
        }
    }
    conditions
}
