//! A node as a query sees it: named expressions over its columns, and what is known about its rows.

use std::sync::Arc;

use super::graph::Graph;
use super::{ColumnSource, Identity, Keep, KeepFeed, NodeId, Op, OrderKey, Retention};
use crate::expr::ExprId;
use podium_data::diagnostic::{Diagnostic, Span};
use podium_data::{Micros, Type};

pub const ROWTIME: &str = "ROWTIME";
pub const BIGROWTIME: &str = "BIGROWTIME";
pub const ROWID: &str = "ROWID";
/// The field that `getOpcode` reads in a pattern.
pub const OPCODE: &str = "getOpcode()";

/// ESP has two names for it, of which one has only seconds.
pub fn is_row_time(name: &str) -> bool {
    name.eq_ignore_ascii_case(ROWTIME) || name.eq_ignore_ascii_case(BIGROWTIME)
}

#[derive(Clone, Debug)]
pub struct Named {
    /// The name of the source in `FROM` that it belongs to.
    pub source: Option<Arc<str>>,
    pub name: String,
    pub expr: ExprId,
    pub reach: Reach,
    /// Whether it is a count or has a guessed type, so that `/` does not cut it to a whole number.
    pub keeps_fraction: bool,
    /// How many queries further out it belongs.
    pub depth: u8,
    /// The expression that it is the value of, if that had to be computed beforehand.
    pub stands_for: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Listed,
    /// `*` leaves it out, and a listed column of its name hides it.
    ByName,
    /// Only as `source.name`: a side's copy of a `USING` column.
    BySource,
}

/// An expression, with what [`Named::keeps_fraction`] says of a name.
#[derive(Clone, Copy)]
pub struct Operand {
    pub expr: ExprId,
    pub keeps_fraction: bool,
}

/// As a value of a declared type.
impl From<ExprId> for Operand {
    fn from(expr: ExprId) -> Self {
        Operand { expr, keeps_fraction: false }
    }
}

impl Named {
    pub fn new(name: impl Into<String>, expr: ExprId) -> Self {
        Named {
            source: None,
            name: name.into(),
            expr,
            reach: Reach::Listed,
            keeps_fraction: false,
            depth: 0,
            stands_for: None,
        }
    }

    /// One that `*` leaves out.
    pub fn hidden(name: impl Into<String>, expr: ExprId) -> Self {
        Named { reach: Reach::ByName, ..Named::new(name, expr) }
    }

    pub fn of(name: impl Into<String>, Operand { expr, keeps_fraction }: Operand) -> Self {
        Named { keeps_fraction, ..Named::new(name, expr) }
    }

    pub fn operand(&self) -> Operand {
        Operand { expr: self.expr, keeps_fraction: self.keeps_fraction }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Relation {
    pub node: NodeId,
    pub fields: Vec<Named>,
    pub key: Option<Vec<ExprId>>,
    pub time: Option<ExprId>,
    /// Distinct among the rows present.
    pub arrival: Option<ExprId>,
    pub slot: Option<ExprId>,
    /// A window's `ORDER BY`.
    pub order: Vec<OrderKey>,
    pub is_stream: bool,
    /// Whether the order of its rows in a batch depends on where the batch was cut.
    pub is_shuffled: bool,
    /// The input to blame if its rows have no time.
    pub untimed_input: Option<Arc<str>>,
    /// Present if each row belongs to one period of a table function.
    pub period: Option<RowPeriod>,
    /// The keys of its sessions, as long as their bounds are only placeholders.
    pub session_keys: Option<Vec<ExprId>>,
}

#[derive(Clone, Copy, Debug)]
pub struct RowPeriod {
    /// The end, where the start does not tell which period it is.
    pub start: ExprId,
    pub end: ExprId,
    pub longest: Micros,
}

impl Relation {
    /// For a node that holds rows and gives them again in an order of its own. Only arrival numbers then tell theirs.
    pub fn reordered(self) -> Relation {
        Relation { slot: None, is_stream: false, is_shuffled: self.is_shuffled || self.arrival.is_none(), ..self }
    }

    /// For a node that gives each row further values. A stream keeps its order, and a window only its arrival numbers.
    pub fn looking_up(self) -> Relation {
        Relation { slot: None, is_shuffled: self.is_shuffled || (!self.is_stream && self.arrival.is_none()), ..self }
    }

    pub fn listed(&self) -> impl Iterator<Item = &Named> {
        self.fields.iter().filter(|field| field.reach == Reach::Listed)
    }

    pub fn identity(&self) -> Identity {
        Identity { key: self.key.clone(), columns: self.listed().map(|field| field.expr).collect() }
    }

    /// As [`Relation::identity`], but a row that only gets a new time has changed too.
    pub fn identity_with_arrival(&self) -> Identity {
        let columns = self.fields.iter().map(|field| field.expr).chain(self.time).chain(self.arrival);
        Identity { key: self.key.clone(), columns: columns.collect() }
    }

    /// What decides between rows that a frame's order leaves tied: their arrival, if they have one.
    pub fn arrival_or_identity(&self) -> Vec<ExprId> {
        match self.arrival {
            Some(arrival) => vec![arrival],
            None if self.slot.is_some() => self.tie_breakers(),
            None => self.identity_with_arrival().exprs().collect(),
        }
    }

    /// What decides between rows that `ORDER BY` leaves tied: the key, then the other columns.
    pub fn tie_breakers(&self) -> Vec<ExprId> {
        match (&self.key, self.slot) {
            (Some(key), Some(_)) => key.clone(),
            _ => self.identity().exprs().collect(),
        }
    }
}

impl Graph {
    pub fn retracts(&self, relation: &Relation) -> bool {
        self.nodes[relation.node].retracts
    }

    /// The same relation, as it comes out of a node that reads it.
    pub fn carried(&mut self, mut relation: Relation, node: NodeId, side: usize) -> Relation {
        let Relation { fields, key, time, arrival, slot, order, period, .. } = &mut relation;
        for field in fields {
            field.expr = self.carry(node, side, field.expr, Some(&field.name));
        }
        let sort_keys = order.iter_mut().map(|key| &mut key.expr);
        let bounds = period.iter_mut().flat_map(|period| [&mut period.start, &mut period.end]);
        for expr in key.iter_mut().flatten().chain(time).chain(arrival).chain(slot).chain(sort_keys).chain(bounds) {
            *expr = self.carry(node, side, *expr, None);
        }
        Relation { node, ..relation }
    }

    pub fn pipe(&mut self, relation: Relation, op: Op, span: Span) -> Relation {
        let node = self.add(op, vec![relation.node], span);
        self.carried(relation, node, 0)
    }

    /// For an operator whose expressions may read earlier nodes.
    pub fn pipe_lifted(&mut self, relation: Relation, mut op: Op, span: Span) -> Relation {
        op.exprs_mut().into_iter().for_each(|(expr, _)| *expr = self.lift(*expr, relation.node));
        self.pipe(relation, op, span)
    }

    pub fn filter(&mut self, relation: Relation, condition: ExprId, span: Span) -> Relation {
        self.pipe_lifted(relation, Op::Filter(condition), span)
    }

    /// Gives each row an arrival number and, if it has no time, the clock's.
    pub fn stamp(&mut self, relation: Relation, span: Span) -> Relation {
        let op = if self.retracts(&relation) {
            let feed = KeepFeed::Net(relation.identity_with_arrival());
            Op::Keep(Box::new(Keep { retention: Retention::All, per: Vec::new(), time: None, feed }))
        } else {
            Op::Emit(Identity::default())
        };
        self.stamped(relation, op, span)
    }

    /// A row for each net change, deletes included, and its opcode.
    pub fn changes(&mut self, relation: Relation, span: Span) -> (Relation, ExprId) {
        let op = Op::Changes(relation.identity_with_arrival());
        let changes = self.stamped(relation, op, span);
        self.nodes[changes.node].retracts = false;
        let opcode = self.column(changes.node, ColumnSource::Opcode, "opcode", Type::Int);
        (changes, opcode)
    }

    /// For a node that gives rows their arrival numbers, one step at a time.
    pub fn stamped(&mut self, relation: Relation, op: Op, span: Span) -> Relation {
        let relation = self.pipe(Relation { arrival: None, slot: None, ..relation }, op, span);
        let node = relation.node;
        self.nodes[node].needs_steps = true;
        Relation {
            time: relation.time.or_else(|| Some(self.column(node, ColumnSource::Time, ROWTIME, Type::Time))),
            arrival: Some(self.column(node, ColumnSource::Arrival, "arrival", Type::Int)),
            is_shuffled: false,
            ..relation
        }
    }

    /// Makes rows that never leave come in the order of their arrival.
    pub fn unshuffled(&mut self, relation: Relation, span: Span) -> Relation {
        if relation.is_shuffled && !self.is_cursor { self.stamp(relation, span) } else { relation }
    }

    /// `reads_clock` forces a node here, so that `now()` has the value of this step and not of some later one.
    pub fn as_stream(&mut self, relation: Relation, reads_clock: bool, span: Span) -> Relation {
        let relation = if self.retracts(&relation) {
            let op = Op::Emit(relation.identity());
            let stream = self.stamped(Relation { time: None, ..relation }, op, span);
            self.nodes[stream.node].retracts = false;
            stream
        } else if reads_clock {
            self.stamp(relation, span)
        } else {
            self.unshuffled(relation, span)
        };
        Relation { key: None, is_stream: true, ..relation }
    }
}

pub fn untimed(input: &str, what: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("{what} needs a time column, and `{input}` has none"))
        .with_help("choose the time column (--time COLUMN), or count rows instead: KEEP 1000 ROWS")
}
