//! What a program makes of the times of each input. The text alone decides, since data is read before it is planned.
//!
//! Rows are traced from the inputs to the results. Each result follows the events of some inputs, and only looks the
//! others up. Whatever asks for the time of some rows asks it of the inputs that they follow.

use std::collections::BTreeSet;

use super::InputUse;
use super::arrival_order::{OwnAggregates, exprs_of, own_aggregates, select_depends_on_order};
use super::definitions::Definitions;
use super::expression::is_clock_word;
use super::periods::period_call;
use super::relation::{BIGROWTIME, ROWID, ROWTIME, is_row_time};
use crate::expr::{function, spelling};
use crate::flex::{any_part, mentions_field, walk_declarations, walk_flex};
use crate::syntax::ast::{self, Declaration, ElementKind, Expr, ExprKind, KeepLimit, ScriptType, Statement};
use podium_data::diagnostic::find_named;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeUse {
    pub role: TimeRole,
    /// Whether other rows look it up, so that it must be there before them.
    pub is_looked_up: bool,
    /// Whether a result could change if its rows came in another order.
    pub order_matters: bool,
    /// Whether its rows replace each other by a key, or are given one by their place.
    pub is_keyed: bool,
    /// Whether its events meet those of another input, so that only their times can put them in an order.
    pub is_interleaved: bool,
    /// Whether anything in the program follows the clock, which the times of any input would move.
    pub program_reads_clock: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimeRole {
    /// A time window, `ROWTIME`, `now()` or a timer depends on its times.
    Needed,
    /// A result follows its rows, and needs no times.
    Events,
    /// It meets such rows on equal terms, so it may be events or a table.
    Joined,
    #[default]
    Table,
}

type Inputs = BTreeSet<usize>;

/// How surely some rows are events. Where two sorts meet, the lower is looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Reference,
    Keyed,
    #[default]
    Plain,
    /// From a stream, or under a `KEEP`.
    Passing,
}

#[derive(Clone, Default)]
struct Rows {
    follows: Inputs,
    joined: Inputs,
    sort: Sort,
    is_stream: bool,
    is_grouped: bool,
}

struct Tracer<'a> {
    program: &'a ast::Program,
    aggregates: OwnAggregates<'a>,
    definitions: &'a Definitions<'a>,
    inputs: &'a [InputUse],
    elements: Vec<Rows>,
    current: usize,
    with: Vec<(&'a str, Rows)>,
    needed: Inputs,
    looked_up: Inputs,
    /// Inputs whose events interleave, so that all need times if one does.
    merged: Vec<Inputs>,
    order_matters: bool,
    reads_clock: bool,
}

pub fn time_uses(program: &ast::Program, definitions: &Definitions, inputs: &[InputUse]) -> Vec<TimeUse> {
    let mut tracer = Tracer {
        program,
        aggregates: own_aggregates(program),
        definitions,
        inputs,
        elements: vec![Rows::default(); definitions.elements.len()],
        current: 0,
        with: Vec::new(),
        needed: Inputs::new(),
        looked_up: Inputs::new(),
        merged: Vec::new(),
        order_matters: false,
        reads_clock: false,
    };
    let (mut results, mut unread, mut keyed) = (Rows::default(), Inputs::new(), Inputs::new());
    for index in definitions.order().unwrap_or_default() {
        tracer.current = index;
        let (definition, mut rows) = (&definitions.elements[index], tracer.element(index));
        if matches!(definition.statement, Statement::Input(_)) {
            unread.extend(rows.follows.iter().filter(|_| !definition.element.is_reference));
            let is_ordered = !definition.element.key.is_empty() || !definition.element.autogenerate.is_empty();
            keyed.extend(rows.follows.iter().filter(|_| is_ordered));
        } else {
            results.follows.extend(&rows.follows);
            results.joined.extend(&rows.joined);
        }
        rows.is_stream = definition.element.kind == ElementKind::Stream
            || (definition.element.takes_kind_of_query && rows.is_stream);
        tracer.elements[index] = rows;
    }
    if results.follows.is_empty() {
        results.follows = unread;
    }
    tracer.functions(&results);
    let interleaved: Inputs = tracer.merged.iter().filter(|inputs| inputs.len() > 1).flatten().copied().collect();
    tracer.spread_need();
    let time_use = |input: usize| {
        let is_looked_up = tracer.looked_up.contains(&input);
        let role = match is_looked_up {
            _ if tracer.needed.contains(&input) => TimeRole::Needed,
            false if results.follows.contains(&input) => TimeRole::Events,
            false if results.joined.contains(&input) => TimeRole::Joined,
            _ => TimeRole::Table,
        };
        let is_keyed = keyed.contains(&input);
        let order_matters = tracer.order_matters || is_keyed;
        let is_interleaved = interleaved.contains(&input);
        TimeUse { role, is_looked_up, order_matters, is_keyed, is_interleaved, program_reads_clock: tracer.reads_clock }
    };
    (0..inputs.len()).map(time_use).collect()
}

impl<'a> Tracer<'a> {
    fn element(&mut self, index: usize) -> Rows {
        let definition = &self.definitions.elements[index];
        let element = definition.element;
        let rows = match definition.statement {
            // Its rows get their times from a setting, and not from the files that it reads.
            _ if definition.is_cursor => return Rows::default(),
            Statement::Derived(_, query) => {
                self.order_matters |= element.kind == ElementKind::Stream || !element.declarations.is_empty();
                let rows = self.query(query);
                if query.emit_on_close.is_some() || reads_clock(&element.declarations) {
                    self.need(&rows);
                }
                rows
            }
            Statement::Flex(flex) => self.flex(flex),
            _ => {
                let sort = match element.kind {
                    _ if element.is_reference => Sort::Reference,
                    ElementKind::Stream => Sort::Passing,
                    _ if element.key.is_empty() => Sort::Plain,
                    _ => Sort::Keyed,
                };
                let rows = Rows { sort, ..self.input(&element.name.text) };
                self.looked_up.extend(rows.follows.iter().filter(|_| element.is_reference));
                rows
            }
        };
        if element.ages.is_some() {
            self.need(&rows);
        }
        self.keep(rows, element.keep.as_ref())
    }

    fn input(&self, name: &str) -> Rows {
        let found = find_named(name, self.inputs.iter().enumerate(), |(_, input)| &input.name);
        Rows { follows: found.into_iter().map(|(index, _)| index).collect(), ..Rows::default() }
    }

    fn named(&self, name: &str) -> Rows {
        if let Some((_, rows)) = find_named(name, &self.with, |(name, _)| name).pop() {
            return rows.clone();
        }
        self.definitions.find(name, self.current).map_or_else(|| self.input(name), |it| self.elements[it].clone())
    }

    fn need(&mut self, rows: &Rows) {
        self.needed.extend(&rows.follows);
        self.reads_clock = true;
    }

    fn keep(&mut self, rows: Rows, keep: Option<&ast::Keep>) -> Rows {
        let Some(keep) = keep else { return rows };
        match keep.limit {
            KeepLimit::All => return Rows { is_stream: false, ..rows },
            KeepLimit::Rows(_) => self.order_matters = true,
            KeepLimit::Time(_) | KeepLimit::Calendar(_) => self.need(&rows),
        }
        // The last row for each key is a table of upserts.
        let is_table = !keep.per.is_empty() && matches!(keep.limit, KeepLimit::Rows(_));
        Rows { sort: if is_table { rows.sort } else { Sort::Passing }, is_stream: false, ..rows }
    }

    fn query(&mut self, query: &'a ast::Query) -> Rows {
        let outer = self.with.len();
        for named in &query.with {
            let rows = self.query(&named.query);
            self.with.push((&named.name.text, rows));
        }
        let order_by = if query.unions.is_empty() { &query.order_by[..] } else { &[] };
        let term = |term: &'a ast::Term| match term {
            ast::Term::Select(select) => self.select(select, order_by),
            ast::Term::Query(query) => self.query(query),
            ast::Term::Values(..) => Rows { sort: Sort::Reference, ..Rows::default() },
        };
        let terms = query.terms().map(term).collect();
        self.with.truncate(outer);
        self.merge(terms)
    }

    fn merge(&mut self, parts: Vec<Rows>) -> Rows {
        let (count, mut parts) = (parts.len(), parts.into_iter());
        let mut all = parts.next().unwrap_or_default();
        for part in parts {
            all.follows.extend(part.follows);
            all.joined.extend(part.joined);
            (all.sort, all.is_stream) = (all.sort.max(part.sort), all.is_stream && part.is_stream);
        }
        self.merged.extend((count > 1).then(|| all.follows.clone()));
        all
    }

    fn select(&mut self, select: &'a ast::Select, order_by: &'a [ast::OrderItem]) -> Rows {
        let exprs = exprs_of(select, order_by);
        let has_path = |test: &dyn Fn(&[ast::Name]) -> bool| {
            exprs.iter().any(|expr| any_part(expr, &|part| matches!(&part.kind, ExprKind::Path(path) if test(path))))
        };
        let mut rows: Option<Rows> = None;
        for source in select.sources().filter(|source| !matches!(source.kind, ast::FromKind::Unnest { .. })) {
            let own = self.source(source);
            let is_meant =
                |written: &ast::Name| source.name().is_some_and(|name| name.text.eq_ignore_ascii_case(&written.text));
            let has_versions = source.as_of.is_some() && own.sort != Sort::Reference;
            if has_versions
                || has_path(&|path| matches!(path, [source, column] if is_meant(source) && is_row_time(&column.text)))
            {
                self.need(&own);
            }
            rows = Some(match rows {
                Some(left) if select.matching.is_some() => self.merge(vec![left, own]),
                Some(left) => self.join(left, own),
                None => own,
            });
        }
        let mut rows = rows.unwrap_or_default();
        if select.matching.is_some() {
            (rows.sort, rows.is_stream, self.order_matters) = (Sort::Passing, true, true);
        }
        let has_times = select.matching.is_some() || select.group_by.iter().any(|expr| period_call(expr).is_some());
        if has_times
            || has_path(&|path| matches!(path, [column] if is_row_time(&column.text)))
            || exprs.iter().any(|expr| any_part(expr, &calls_now))
        {
            self.need(&rows);
        }
        self.order_matters |=
            has_path(&|path| path.last().is_some_and(|column| column.text.eq_ignore_ascii_case(ROWID)));
        for query in exprs.iter().flat_map(|expr| expr.subqueries()) {
            let looked_up = self.query(query);
            rows =
                if looked_up.sort > rows.sort { self.merge(vec![rows, looked_up]) } else { self.join(rows, looked_up) };
        }
        self.order_matters |= select_depends_on_order(&self.aggregates, select, order_by);
        let is_grouped = !select.group_by.is_empty();
        Rows { is_stream: rows.is_stream && !is_grouped, is_grouped: rows.is_grouped || is_grouped, ..rows }
    }

    fn source(&mut self, source: &'a ast::FromItem) -> Rows {
        let rows = match &source.kind {
            ast::FromKind::Named(name) => self.named(&name.text),
            ast::FromKind::Query(query) => self.query(query),
            ast::FromKind::Periods(inner, _) => {
                let rows = self.source(inner);
                self.need(&rows);
                Rows { sort: Sort::Passing, ..rows }
            }
            ast::FromKind::Nothing | ast::FromKind::Unnest { .. } => Rows::default(),
        };
        self.keep(rows, source.keep.as_ref())
    }

    fn join(&mut self, left: Rows, right: Rows) -> Rows {
        let is_stream = left.is_stream || right.is_stream;
        let (mut lead, other) = if right.sort > left.sort { (right, left) } else { (left, right) };
        if other.sort == Sort::Passing {
            self.order_matters |= is_stream;
            return Rows { is_stream, ..self.merge(vec![lead, other]) };
        }
        let others = other.follows.union(&other.joined).filter(|input| !lead.follows.contains(input));
        if other.sort == lead.sort || other.is_grouped && !is_stream {
            lead.joined.extend(others);
        } else {
            self.looked_up.extend(others);
        }
        // A stream that looks up its own past.
        self.order_matters |= is_stream && !other.follows.is_disjoint(&lead.follows);
        Rows { is_stream, ..lead }
    }

    fn flex(&mut self, flex: &'a ast::Flex) -> Rows {
        self.order_matters = true;
        let input = |input: &ast::FlexInput| self.keep(self.named(&input.name.text), input.keep.as_ref());
        let mut inputs: Vec<Rows> = flex.inputs.iter().map(input).collect();
        let has_events = inputs.iter().any(|rows| rows.sort >= Sort::Plain);
        let is_table = |rows: &mut Rows| rows.sort == Sort::Reference || has_events && rows.sort == Sort::Keyed;
        let tables: Vec<Rows> = inputs.extract_if(.., is_table).collect();
        let mut rows = self.merge(inputs);
        rows.joined.extend(tables.iter().flat_map(|table| table.follows.union(&table.joined)));
        let mut reads_clock = flex.handlers.iter().any(|handler| matches!(handler.trigger, ast::Trigger::Every(_)));
        walk_flex(flex, &mut |expr| reads_clock |= calls_now(expr));
        for declaration in &flex.declarations {
            if let Declaration::Variable(ast::Variable { ty, .. }) | Declaration::Typedef(_, ty) = declaration
                && let ScriptType::EventCache(cache) = ty
                && cache.age.is_some()
            {
                reads_clock = true;
                self.need(&self.named(&cache.input.text));
            }
        }
        // Which record it is read from is known only once the script is compiled.
        if mentions_field(flex, ROWTIME) || mentions_field(flex, BIGROWTIME) {
            reads_clock = true;
            tables.iter().filter(|table| table.sort != Sort::Reference).for_each(|table| self.need(table));
        }
        if reads_clock {
            self.need(&rows);
        }
        Rows { sort: Sort::Passing, ..rows }
    }

    /// Any result may call them.
    fn functions(&mut self, results: &Rows) {
        let mut reads_clock = false;
        for statement in &self.program.statements {
            match statement {
                Statement::Declare(declarations) | Statement::Instance(ast::Instance { declarations, .. }) => {
                    walk_declarations(declarations, &mut |expr| reads_clock |= calls_now(expr));
                    self.order_matters |= declarations.iter().any(|it| matches!(it, Declaration::Function(_)));
                }
                Statement::Function(function) => {
                    let mut exprs = function.locals.iter().map(|local| &local.value).chain([&function.body]);
                    reads_clock |= exprs.any(|expr| any_part(expr, &calls_now));
                }
                _ => {}
            }
        }
        if reads_clock {
            self.need(results);
        }
    }

    fn spread_need(&mut self) {
        while let Some(place) = self.merged.iter().position(|inputs| !inputs.is_disjoint(&self.needed)) {
            self.needed.extend(self.merged.swap_remove(place));
        }
    }
}

fn calls_now(expr: &Expr) -> bool {
    let is_spelled = |name: &str| spelling(name).any(|it| ["current_date", "proctime"].contains(&it.names[0]));
    match &expr.kind {
        ExprKind::Call(call) => {
            function(&call.name.text).is_some_and(|it| it.name == "now") || is_spelled(&call.name.text)
        }
        _ => expr.as_name().is_some_and(|name| is_clock_word(&name.text)),
    }
}

/// Of an element's own `DECLARE`.
fn reads_clock(declarations: &[Declaration]) -> bool {
    let mut found = declarations.iter().any(|it| matches!(it, Declaration::Variable(ast::Variable { ty: ScriptType::EventCache(cache), .. }) if cache.age.is_some()));
    walk_declarations(declarations, &mut |expr| found |= calls_now(expr));
    found
}
