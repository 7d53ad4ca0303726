//! A syntax tree to a plan: names resolved, types checked, functions inlined and operators chosen.
//!
//! The plan is a graph of [`Node`]s that says what to compute. The live operators, the cursors and the SQL for
//! ClickHouse are three ways of computing it.

mod ageing;
mod aggregate_call;
mod aggregate_table;
mod aggregates;
mod arrival_order;
mod as_of;
mod binder;
mod calls;
mod clauses;
mod clock;
mod correlation;
mod cuts;
mod definitions;
mod digit_strings;
mod explain;
mod expression;
mod extend;
mod flex;
mod functions;
mod graph;
mod grouping;
mod identity;
mod input;
mod join;
mod limits_first;
mod lineage;
mod locals;
mod lookups;
mod matching;
mod narrowing;
mod node;
mod ops;
mod order_key;
mod over;
mod pattern_states;
mod periods;
mod program;
mod properties;
mod query;
mod reach;
mod relation;
mod retention;
mod rewrites;
mod scripts;
mod select;
mod sets;
mod sharing;
mod source;
mod subquery;
mod thresholds;
mod time_use;
mod unnest;
mod unplaced;
mod windows;

pub use aggregate_call::{AggregateCall, AggregateFunction, Buffer, Comoment};
pub use aggregate_table::{AGGREGATES, ANALYTIC_FUNCTIONS, BuiltInAggregate};
pub use identity::Identity;
pub use lineage::{Lineage, Origin};
pub use narrowing::{Length, Narrower};
pub use node::*;
pub use ops::*;
pub use order_key::OrderKey;
pub use program::{Program, inputs, plan};
pub use properties::{Dependence, Properties};
pub use reach::{Reach, Wanted};
pub use thresholds::Threshold;
pub use time_use::{TimeRole, TimeUse};

use crate::expr::{ExprId, ExprKind, Exprs};
pub use crate::syntax::ast::ElementKind;
use podium_data::Field;
use podium_data::diagnostic::{Diagnostic, Span, find_named};

/// The column of an input that carries opcodes.
pub const OPCODE_COLUMN: &str = "_op";

/// A node's inputs have lower ids than it has.
pub type NodeId = usize;

/// What the data of an input looks like.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    pub name: String,
    pub fields: Vec<Field>,
    pub timed: bool,
    /// The field that gives the time. A delete need not match its row in that one.
    pub time_field: Option<usize>,
    /// The text fields that hold only digits, each with the type that arithmetic takes it for.
    pub digit_strings: Vec<Field>,
}

/// An input that a program reads, as far as the program alone can tell.
#[derive(Clone, Debug)]
pub struct InputUse {
    pub name: String,
    /// `None` if the data decides.
    pub fields: Option<Vec<Field>>,
    /// The fields that are `AUTOGENERATE`d, and so may be missing from the data.
    pub generated: Vec<String>,
    /// Whether it is declared a cursor, or only cursors read it.
    pub is_cursor: bool,
    pub time: TimeUse,
}

impl InputUse {
    /// The declared fields that the data must have.
    pub fn declared(&self) -> Vec<Field> {
        let is_generated = |field: &Field| self.generated.iter().any(|name| name.eq_ignore_ascii_case(&field.name));
        self.fields.iter().flatten().filter(|field| !is_generated(field)).cloned().collect()
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub exprs: Exprs,
    pub nodes: Vec<Node>,
    pub inputs: Vec<Input>,
    /// Everything that has a name: the undeclared inputs, then the program's elements in the order written.
    pub outputs: Vec<Output>,
    /// The output of each of [`Program::views`].
    pub views: Vec<usize>,
    pub notices: Vec<Diagnostic>,
    /// Nodes, with expressions over them, that run even if nothing reads them: their scripts share state.
    pub effects: Vec<(NodeId, Vec<ExprId>)>,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub kind: ElementKind,
    pub fields: Vec<Field>,
    /// By field: whether it is a count or has a guessed type, and so keeps its fraction under `/`.
    pub keep_fractions: Vec<bool>,
    pub generated: Vec<usize>,
    pub first_id: i64,
    pub timed: bool,
    /// Whether its window is built to take updates and deletes.
    pub obeys_opcodes: bool,
    /// A cursor's `ORDERED BY`, over the columns of its cursor node.
    pub order: Vec<OrderKey>,
    /// The node whose rows a live query sees. There is none if only cursors read it.
    pub live_node: Option<NodeId>,
    /// The output of the cursor that fills it, if no file does.
    pub from_cursor: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Local,
    Output,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub span: Span,
    pub kind: ElementKind,
    pub role: Role,
    /// The expressions below read this node.
    pub node: NodeId,
    pub fields: Vec<Field>,
    pub columns: Vec<ExprId>,
    /// It need not be among the columns.
    pub key: Option<Vec<ExprId>>,
    /// A window's `ORDER BY`.
    pub order: Vec<OrderKey>,
}

impl Output {
    pub fn identity(&self) -> Identity {
        Identity { key: self.key.clone(), columns: self.columns.clone() }
    }

    /// The places of its key among its columns, if it has a key and all of it is selected.
    pub fn key_columns(&self) -> Option<Vec<usize>> {
        self.key.as_ref()?.iter().map(|key| self.columns.iter().position(|column| column == key)).collect()
    }

    /// The order in which a window's rows are shown: `ORDER BY`, then the key, then the other columns.
    pub fn full_order(&self) -> Vec<OrderKey> {
        self.order.iter().copied().chain(self.identity().exprs().map(OrderKey::ascending)).collect()
    }
}

impl Plan {
    pub fn input(&self, name: &str) -> Option<usize> {
        let found = find_named(name, self.inputs.iter().enumerate(), |(_, input)| &input.name);
        if let [(index, _)] = found[..] { Some(index) } else { None }
    }

    /// Where a window is named after the input that it reads, this is the window.
    pub fn output(&self, name: &str) -> Option<usize> {
        let found = find_named(name, self.outputs.iter().enumerate(), |(_, output)| &output.name);
        let &(index, last) = found.last()?;
        found.iter().all(|(_, output)| output.name == last.name).then_some(index)
    }

    /// The last element that is neither `INPUT` nor `LOCAL`.
    pub fn default_output(&self) -> Option<usize> {
        self.outputs.iter().rposition(|output| output.role == Role::Output)
    }

    /// The node and column that an expression reads, if that is all it does.
    pub fn as_column(&self, expr: ExprId) -> Option<(NodeId, &Column)> {
        let ExprKind::Column { node, index } = *self.exprs.kind(expr) else { return None };
        Some((node, self.nodes.get(node)?.columns.get(index)?))
    }

    /// Which nodes are among `roots` or feed them.
    pub fn upstream(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        graph::upstream(&self.nodes, roots)
    }
}
