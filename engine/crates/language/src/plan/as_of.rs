//! `ASOF JOIN`, and `FOR SYSTEM_TIME AS OF`, which is such a join with the versions of the right side's rows.

use super::binder::{Binder, Bound};
use super::expression::Scope;
use super::relation::{Named, Relation};
use super::{AsOf, JoinKind, Op};
use crate::expr::{ExprId, ExprKind};
use crate::syntax::ast::{self, JoinCondition, JoinManner};
use podium_data::diagnostic::Diagnostic;
use podium_data::{Opcode, Type, Value};

/// The right side of the join.
struct Versions {
    rows: Relation,
    since: ExprId,
    /// False for the version that a delete leaves.
    exists: Option<ExprId>,
}

impl Binder<'_> {
    pub fn as_of_join(&mut self, left: Relation, right: Relation, written: &ast::Join) -> Bound<Relation> {
        let span = written.span;
        self.check_live("an as-of join", span)?;
        if matches!(written.kind, JoinKind::Right | JoinKind::Full) {
            return Err(Diagnostic::error(span, "FOR SYSTEM_TIME AS OF takes an inner or a left join"));
        }
        let as_of = written.source.as_of.as_ref().filter(|_| written.manner != JoinManner::AsOf);
        let left_time = as_of.map(|time| self.converted(time, Type::Time, Scope::of(&left))).transpose()?;
        let Versions { rows: right, since, exists } = self.versions(right, left_time.is_some(), written)?;
        let (ties, right_key) = (right.arrival_or_identity(), right.key.clone().filter(|_| left_time.is_some()));
        let (left_width, is_lookup, own) =
            (left.fields.len(), left.is_stream, Relation { fields: Vec::new(), ..left.clone() });
        let mut joined = self.graph.side_by_side([left, right], Some(0), written)?;
        let node = joined.node;
        let conditions =
            self.join_conditions(written, &mut joined.fields, left_width, joined.untimed_input.as_deref())?;
        let mut join = AsOf {
            keys: Vec::new(),
            times: [left_time.unwrap_or(since), since],
            looks_ahead: false,
            takes_equal: true,
            ties,
            is_outer: written.kind == JoinKind::Left,
            is_lookup,
        };
        let mut rest = Vec::new();
        for condition in conditions {
            match self.graph.as_key(condition, node) {
                Some((pair, _)) => join.keys.push(pair),
                None => rest.push(condition),
            }
        }
        if left_time.is_none() {
            self.take_comparison(&mut join, &mut rest, node, written)?;
        }
        let compared = self.graph.exprs.reachable(&join.keys.iter().map(|pair| pair[1]).collect::<Vec<_>>());
        if right_key.is_some_and(|key| key.iter().any(|column| !compared.contains(column))) {
            return Err(Diagnostic::error(
                span,
                "FOR SYSTEM_TIME AS OF needs an equality for each column of the right side's key",
            ));
        }
        rest.extend(exists.map(|exists| self.graph.carry(node, 1, exists, None)));
        if is_lookup {
            self.graph.make_lookup(node, 0)
        } else {
            self.graph.make_retracting(node)
        }
        self.graph.nodes[node].op = Op::AsOf(Box::new(join));
        let rows = Relation { fields: joined.fields, ..self.graph.carried(own, node, 0).looking_up() };
        Ok(match self.graph.all_of(&rest) {
            Some(condition) if written.kind == JoinKind::Left => self.padded_unless(rows, condition),
            Some(condition) => self.graph.filter(rows, condition, span),
            None => rows,
        })
    }

    /// Of a keyed window, each change is a version. Any other rows are versions as they are.
    fn versions(&mut self, rows: Relation, is_temporal: bool, written: &ast::Join) -> Bound<Versions> {
        let graph = &mut self.graph;
        if !is_temporal || rows.key.is_none() || !graph.retracts(&rows) {
            let rows = if is_temporal && rows.time.is_none() { graph.stamp(rows, written.span) } else { rows };
            return Ok(Versions { since: rows.time.unwrap_or(graph.exprs.null(Type::Time)), rows, exists: None });
        }
        let own_time = rows.time;
        let (rows, opcode) = graph.changes(Relation { time: None, ..rows }, written.span);
        let (delete, clock) =
            (graph.literal(Value::Int(Opcode::Delete as i64)), rows.time.expect("changes have times"));
        let (exists, own_time) =
            (graph.call("<>", &[opcode, delete]), own_time.map_or(clock, |time| graph.lift(time, rows.node)));
        Ok(Versions { since: graph.call("case", &[exists, own_time, clock]), rows, exists: Some(exists) })
    }

    /// Finds the one inequality between the sides. After `USING`, it is that of the last column.
    fn take_comparison(
        &mut self,
        join: &mut AsOf,
        rest: &mut Vec<ExprId>,
        node: usize,
        written: &ast::Join,
    ) -> Bound<()> {
        if matches!(written.condition, JoinCondition::Using(_))
            && let Some(times) = join.keys.pop()
        {
            join.times = times;
            return Ok(());
        }
        let refusal = || {
            Diagnostic::error(
                written.span,
                "an ASOF JOIN takes equalities, and one of <, <=, > and >= between its sides",
            )
            .with_help("for example: ON trades.symbol = quotes.symbol AND trades.ts >= quotes.ts")
        };
        let [comparison] = std::mem::take(rest)[..] else { return Err(refusal()) };
        let ExprKind::Call(function, args) = self.graph.exprs.kind(comparison).clone() else { return Err(refusal()) };
        let sides: Vec<_> = args.iter().filter_map(|&arg| self.graph.over_one_side(arg, node)).collect();
        let (times, is_swapped) = match (function.name, &sides[..]) {
            ("<" | "<=" | ">" | ">=", &[(0, left), (1, right)]) => ([left, right], false),
            ("<" | "<=" | ">" | ">=", &[(1, right), (0, left)]) => ([left, right], true),
            _ => return Err(refusal()),
        };
        let times = self.graph.exprs.unify(&times).map_err(|why| Diagnostic::error(written.span, why))?;
        (join.times, join.looks_ahead, join.takes_equal) =
            ([times[0], times[1]], function.name.starts_with('<') != is_swapped, function.name.ends_with('='));
        Ok(())
    }

    /// The right side's fields are NULL where the condition does not hold.
    fn padded_unless(&mut self, mut rows: Relation, condition: ExprId) -> Relation {
        for Named { expr, .. } in &mut rows.fields {
            if self.graph.over_one_side(*expr, rows.node).is_some_and(|(side, _)| side == 1) {
                *expr = self.graph.call("case", &[condition, *expr]);
            }
        }
        rows
    }
}
