//! Plans each element of a program, after those that it reads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{Definitions, Names};
use super::graph::Graph;
use super::relation::{Named, ROWID, Relation};
use super::unplaced::{Locals, Lookup, Template, WindowCall};
use super::{AggregateCall, ElementKind, Input, NodeId, Op, Output, Plan, Role, Shape};
use crate::expr::ExprId;
use crate::flex::Compiler;
use crate::syntax::ast::{self, Name, Statement};
use podium_data::Field;
use podium_data::diagnostic::{Diagnostic, Severity, Span, find_named};
use podium_data::limits::PLAN_EXPRESSIONS;
use podium_data::zones::Zone;

pub type Bound<T> = Result<T, Diagnostic>;

/// Its methods are spread over this folder, a file for each part of the language.
pub struct Binder<'a> {
    pub text: &'a str,
    pub program: &'a ast::Program,
    pub definitions: &'a Definitions<'a>,
    pub shapes: &'a [Shape],
    pub graph: Graph,
    pub inputs: Vec<Input>,
    pub said: Vec<Diagnostic>,
    /// The index of the element being planned.
    pub current: usize,
    /// By element; `None` until it is planned, or if that failed.
    pub elements: Vec<Option<Planned>>,
    pub undeclared: Vec<Planned>,
    /// The `WITH` queries in scope, innermost last.
    pub with: Vec<(String, Relation)>,
    /// The parameters of global `DECLARE`s, by [scope](ast::Element::scope).
    pub constants: FxHashMap<String, Names<ExprId>>,
    pub functions: Names<Template>,
    pub scripts: Compiler<'a>,
    pub effects: Vec<(NodeId, Vec<ExprId>)>,
    /// What the stand-in columns stand for.
    pub aggregate_calls: Vec<AggregateCall>,
    pub window_calls: Vec<WindowCall>,
    pub lookups: Vec<Lookup>,
    /// Until the source that they belong to is planned.
    pub locals: Option<Locals>,
    /// Whether the element says `EMIT ON WINDOW CLOSE`.
    pub closes_periods: bool,
    /// Whether the text has the word `ROWID`. A join must keep each of its sides' rows apart by theirs.
    pub reads_row_ids: bool,
    /// Expressions visited while inlining.
    pub inlining_work: usize,
    /// How many calls are being spelled out, one inside another.
    pub respelling: usize,
}

/// Something with a name, and the forms in which it has been read so far.
#[derive(Clone)]
pub struct Planned {
    pub name: Name,
    pub kind: ElementKind,
    pub role: Role,
    pub input: Option<usize>,
    pub live: Option<Relation>,
    pub cursor: Option<Relation>,
}

impl<'a> Binder<'a> {
    pub fn new(
        text: &'a str,
        program: &'a ast::Program,
        definitions: &'a Definitions<'a>,
        shapes: &'a [Shape],
        zone: Zone,
        said: Vec<Diagnostic>,
    ) -> Self {
        Binder {
            text,
            program,
            definitions,
            shapes,
            graph: Graph::in_zone(zone),
            inputs: Vec::new(),
            said,
            current: 0,
            elements: vec![None; definitions.elements.len()],
            undeclared: Vec::new(),
            with: Vec::new(),
            constants: FxHashMap::default(),
            functions: Names::default(),
            scripts: Compiler::new(text, program, zone),
            effects: Vec::new(),
            aggregate_calls: Vec::new(),
            window_calls: Vec::new(),
            lookups: Vec::new(),
            locals: None,
            closes_periods: false,
            reads_row_ids: text.to_ascii_uppercase().contains(ROWID),
            inlining_work: 0,
            respelling: 0,
        }
    }

    pub fn say(&mut self, severity: Severity, span: Span, message: String, help: impl Into<String>) {
        self.said.push(Diagnostic::new(severity, span, message).with_help(help));
    }

    /// For what only the live operators can do.
    pub fn check_live(&self, form: &str, span: Span) -> Bound<()> {
        if !self.graph.is_cursor {
            return Ok(());
        }
        Err(Diagnostic::error(span, format!("a cursor cannot have {form}")).with_help("make it a WINDOW"))
    }

    pub fn check_size(&self, span: Span) -> Bound<()> {
        if self.graph.exprs.len().max(self.inlining_work / 16) <= PLAN_EXPRESSIONS {
            return Ok(());
        }
        let message = format!("the program grows past the limit of {PLAN_EXPRESSIONS} expressions when it is planned");
        Err(Diagnostic::error(span, message))
    }

    pub fn bind_program(mut self) -> Result<Plan, Vec<Diagnostic>> {
        self.globals();
        let order = self.user_functions().and_then(|()| self.definitions.order());
        for index in order.map_err(|error| self.said.push(error)).unwrap_or_default() {
            // An element whose source is wrong would only repeat the error.
            if self.definitions.dependencies(index).iter().all(|&source| self.elements[source].is_some()) {
                match self.element(index) {
                    Ok(planned) => self.elements[index] = Some(planned),
                    Err(error) => self.said.push(error),
                }
            }
        }
        self.said.extend(std::mem::take(&mut self.scripts).finish());
        let mut seen = FxHashSet::default();
        self.said.retain(|said| seen.insert((said.span, said.message.clone())));
        self.said.sort_by_key(|said| (said.severity != Severity::Error, said.span.start));
        if self.said.first().is_some_and(|said| said.severity == Severity::Error) {
            return Err(self.said);
        }
        Ok(self.finish())
    }

    fn element(&mut self, index: usize) -> Bound<Planned> {
        let definition = &self.definitions.elements[index];
        let element = definition.element;
        self.current = index;
        self.with.clear();
        self.graph.owner = element.name.text.as_str().into();
        self.graph.is_cursor = definition.is_cursor;
        self.check_size(element.name.span)?;
        self.scripts.enter(&element.scope);
        if !element.declarations.is_empty() && !matches!(definition.statement, Statement::Derived(..)) {
            let error = Diagnostic::error(element.name.span, "only an element with a query can have a DECLARE here");
            return Err(error.with_help("in a Flex, it comes after BEGIN"));
        }
        let (relation, kind) = match definition.statement {
            Statement::Input(_) => return self.declared_input(element),
            Statement::Derived(_, query) => self.derived(element, query)?,
            Statement::Flex(flex) => (self.flex(flex)?, element.kind),
            _ => unreachable!("only these statements define elements"),
        };
        let relation = self.aged(relation, element)?;
        let is_cursor = self.graph.nodes[relation.node].is_cursor;
        Ok(Planned {
            name: element.name.clone(),
            kind: if is_cursor { ElementKind::Cursor } else { kind },
            role: if element.local { Role::Local } else { Role::Output },
            input: None,
            live: (!is_cursor).then(|| relation.clone()),
            cursor: is_cursor.then_some(relation),
        })
    }

    fn derived(&mut self, element: &ast::Element, query: &ast::Query) -> Bound<(Relation, ElementKind)> {
        let (span, first_node) = (element.name.span, self.graph.nodes.len());
        self.closes_periods = query.emit_on_close.is_some();
        self.locals = self.locals_of(element, query)?;
        let mut relation = self.query(query)?;
        if let Some(emit) = query.emit_on_close {
            relation = self.emitted_on_close(relation, element.kind, emit)?;
        }
        let kind = if element.takes_kind_of_query && relation.is_stream { ElementKind::Stream } else { element.kind };
        if let Some(fields) = self.definitions.declared_fields(element)? {
            relation.fields = self.conform(&relation.fields, &fields, span)?;
        }
        if let Some(first) = element.key.first() {
            if relation.key.is_none() && element.keep.as_ref().is_none_or(|keep| keep.per.is_empty()) {
                let message = "this query can repeat a key, and a PRIMARY KEY removes no rows".into();
                self.say(
                    Severity::Warning,
                    first.span,
                    message,
                    "for the newest row of each key, use KEEP LAST PER (…)",
                );
            }
            relation.key = Some(self.columns_named(&element.key, &relation.fields)?);
            relation.slot = None;
        }
        let columns: Vec<ExprId> =
            relation.identity().exprs().chain(relation.order.iter().map(|key| key.expr)).collect();
        let reads_clock = self.reads_clock(&columns);
        if kind == ElementKind::Stream {
            if !relation.order.is_empty() && query.limit.is_none() {
                return Err(Diagnostic::error(
                    span,
                    "a stream keeps the order of arrival, so it cannot have an ORDER BY",
                )
                .with_help("make it a WINDOW"));
            }
            relation = self.graph.as_stream(relation, reads_clock, span);
        } else if reads_clock {
            return Err(self.clock_refusal(&columns, span));
        } else {
            relation.is_stream = false;
        }
        self.step_through_clock_readers(first_node, kind)?;
        Ok((element.keep.iter().try_fold(relation, |relation, keep| self.keep(relation, keep))?, kind))
    }

    /// Names and converts a query's columns, by position, as a `SCHEMA` says.
    fn conform(&mut self, columns: &[Named], fields: &[Field], span: Span) -> Bound<Vec<Named>> {
        if columns.len() != fields.len() {
            let message = format!("the schema has {} columns, but the query gives {}", fields.len(), columns.len());
            return Err(Diagnostic::error(span, message));
        }
        let conform = |(column, field): (&Named, &Field)| match self.graph.exprs.coerce(column.expr, field.ty) {
            Ok(expr) => Ok(Named::new(&field.name, expr)),
            Err(why) => Err(Diagnostic::error(span, format!("column `{}`: {why}", field.name))),
        };
        columns.iter().zip(fields).map(conform).collect()
    }

    pub fn columns_named(&self, names: &[Name], columns: &[Named]) -> Bound<Vec<ExprId>> {
        let find = |name: &Name| match find_named(&name.text, columns, |column| &column.name)[..] {
            [column] => Ok(column.expr),
            _ => Err(Diagnostic::error(name.span, format!("there is no column `{}`", name.text))
                .with_near_miss(&name.text, columns.iter().map(|column| column.name.as_str()))),
        };
        names.iter().map(find).collect()
    }

    /// A script that touches a global variable counts too: either way the value depends on when it is computed.
    pub fn reads_clock(&self, roots: &[ExprId]) -> bool {
        self.graph.calls("now", roots) || self.volatile_script(roots).is_some()
    }

    /// A row must leave with the values that it came with, so `now()` may only see rows that never leave.
    fn step_through_clock_readers(&mut self, first_node: NodeId, kind: ElementKind) -> Bound<()> {
        for id in first_node..self.graph.nodes.len() {
            let node = &self.graph.nodes[id];
            let carried = node.columns.iter().flat_map(|column| column.source.exprs());
            let read: Vec<ExprId> = carried.copied().chain(node.operands()).collect();
            if self.reads_clock(&read) {
                let sees_deletes = node.inputs.iter().any(|&input| self.graph.nodes[input].retracts);
                if kind != ElementKind::Stream || (sees_deletes && !matches!(node.op, Op::Emit(_))) {
                    return Err(self.clock_refusal(&read, node.span));
                }
                if self.volatile_script(&read).is_some() {
                    let columns = node.columns.iter().enumerate();
                    let columns = columns.map(|(index, column)| self.graph.exprs.column(id, index, column.ty));
                    self.effects.push((id, columns.collect()));
                }
                self.graph.nodes[id].needs_steps = true;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Plan {
        let mut outputs = Vec::new();
        for planned in std::mem::take(&mut self.undeclared).into_iter().chain(self.elements.drain(..).flatten()) {
            let (kind, relation) = match (planned.live, planned.cursor) {
                (Some(live), _) if planned.kind != ElementKind::Cursor => (planned.kind, live),
                (_, cursor) => (ElementKind::Cursor, cursor.expect("it has been planned one way or the other")),
            };
            // A declared order is checked only by a cursor, so a window reads such a file through one.
            let is_checked = |input: &Input| input.live_node.is_some() && !input.order.is_empty();
            if let Some(input) = planned.input.filter(|&it| planned.role != Role::Input || is_checked(&self.inputs[it]))
            {
                self.inputs[input].from_cursor = Some(outputs.len());
            }
            outputs.push(Output {
                name: planned.name.text,
                span: planned.name.span,
                kind,
                role: planned.role,
                node: relation.node,
                fields: relation.listed().map(|it| Field::new(&it.name, self.graph.exprs.ty(it.expr))).collect(),
                columns: relation.listed().map(|field| field.expr).collect(),
                key: relation.key,
                order: relation.order,
            });
        }
        self.graph.cut_rankings(outputs.iter().map(|output| output.node));
        let mut plan = Plan {
            exprs: self.graph.exprs,
            nodes: self.graph.nodes,
            inputs: self.inputs,
            outputs,
            views: Vec::new(),
            notices: self.said,
            effects: self.effects,
        };
        plan.rewrite();
        plan
    }
}
