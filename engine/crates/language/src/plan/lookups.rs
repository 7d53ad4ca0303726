//! Values that each row looks up elsewhere: a subquery's, its partition's total or its session's bounds.
//!
//! Such a value is first only a placeholder, since it may be wanted before grouping or after. It then becomes a left
//! join with a node that has one row for each key.

use rustc_hash::FxHashMap;

use super::binder::Binder;
use super::graph::{Graph, stand_in};
use super::relation::Relation;
use super::unplaced::{Lookup, LookupTable};
use super::{AggregateCall, Join, JoinKind, Op};
use crate::expr::ExprId;
use podium_data::diagnostic::Span;
use podium_data::{Decimal, Type, Value};

impl Binder<'_> {
    /// `keys` are of the row that looks `value` up.
    pub fn placeholder(&mut self, table: &LookupTable, value: ExprId, keys: &[ExprId]) -> ExprId {
        self.lookups.push(Lookup { table: table.clone(), value });
        self.graph.exprs.placeholder(self.lookups.len() - 1, keys, self.graph.exprs.ty(value))
    }

    /// Replaces the placeholders in `exprs`, but for those whose keys wait for an `OVER`.
    pub fn look_up(&mut self, mut rows: Relation, mut exprs: Vec<&mut ExprId>) -> Relation {
        while !self.lookups.is_empty() {
            let roots: Vec<ExprId> = exprs.iter().map(|expr| **expr).collect();
            let waiting = |id: ExprId| {
                let (number, keys) =
                    self.graph.exprs.as_placeholder(id).filter(|_| !self.graph.reads(stand_in::WINDOW, id))?;
                Some((id, self.lookups[number].clone(), keys.to_vec()))
            };
            // Operands come first, so the first has no placeholder in its keys.
            let waiting: Vec<_> = self.graph.exprs.reachable(&roots).into_iter().filter_map(waiting).collect();
            let Some((_, Lookup { table, .. }, keys)) = waiting.first() else { break };
            rows = self.graph.join_table(rows, table, keys);
            let alike = waiting.iter().filter(|(_, other, other_keys)| other.table == *table && other_keys == keys);
            let found: FxHashMap<_, _> =
                alike.map(|(id, it, _)| (*id, self.graph.carry(rows.node, 1, it.value, None))).collect();
            exprs.iter_mut().for_each(|expr| **expr = self.graph.substitute(**expr, &found));
        }
        rows
    }

    /// With no placeholder among its fields.
    pub fn settled(&mut self, mut rows: Relation) -> Relation {
        if rows.session_keys.take().is_none() {
            return rows;
        }
        let (mut fields, mut period) = (std::mem::take(&mut rows.fields), rows.period.take());
        let bounds = period.iter_mut().flat_map(|period| [&mut period.start, &mut period.end]);
        let rows = self.look_up(rows, fields.iter_mut().map(|field| &mut field.expr).chain(bounds).collect());
        fields.iter_mut().for_each(|field| field.expr = self.graph.lift(field.expr, rows.node));
        Relation { fields, period, ..rows }
    }
}

impl Graph {
    /// Groups rows by `keys`, each with whether a NULL finds it. Gives the column of each call too.
    pub fn lookup_table(
        &mut self,
        rows: &Relation,
        keys: &[(ExprId, bool)],
        calls: Vec<AggregateCall>,
        span: Span,
    ) -> (LookupTable, Vec<ExprId>) {
        let mut exprs: Vec<ExprId> = keys.iter().map(|(key, _)| *key).collect();
        // A total would have its row even where there is nothing to find.
        if exprs.is_empty() {
            exprs.push(self.literal(Value::Bool(true)));
        }
        let (groups, columns) = self.aggregate(rows, &exprs, calls, span);
        let keys = groups.key.into_iter().flatten().zip(keys).map(|(column, (_, finds_null))| (column, *finds_null));
        (LookupTable { node: groups.node, keys: keys.collect(), span }, columns)
    }

    fn join_table(&mut self, rows: Relation, table: &LookupTable, keys: &[ExprId]) -> Relation {
        let mut pairs = Vec::new();
        for (&own, &(other, finds_null)) in keys.iter().zip(&table.keys) {
            let pair = [self.lift(own, rows.node), other];
            if !finds_null {
                pairs.push(pair);
            } else if let Some(filler) = any_value_of(self.exprs.ty(own)) {
                let filler = self.literal(filler);
                let filler = self.exprs.cast(filler, self.exprs.ty(own)).expect("it has that type, but for its digits");
                pairs.push(pair.map(|key| self.call("is_null", &[key])));
                pairs.push(pair.map(|key| self.call("coalesce", &[key, filler])));
            }
        }
        let stream_side = rows.is_stream.then_some(0);
        let join = Join { kind: JoinKind::Left, keys: pairs, residual: None, stream_side, is_lookup: true };
        let node = self.add(Op::Union, vec![rows.node, table.node], table.span);
        self.finish_join(node, join);
        self.carried(rows.looking_up(), node, 0)
    }
}

fn any_value_of(ty: Type) -> Option<Value> {
    Some(match ty {
        Type::Null => return None,
        Type::Bool => Value::Bool(false),
        Type::Int => Value::Int(0),
        Type::Float => Value::Float(0.0),
        Type::Decimal { scale, .. } => Value::Decimal(Decimal { units: 0, scale }),
        Type::Text => Value::Text("".into()),
        Type::Time => Value::Time(0),
        Type::Interval => Value::Interval(0),
    })
}
