//! The nodes that compute the calls with an `OVER`.

use rustc_hash::FxHashMap;

use super::binder::{Binder, Bound};
use super::clauses::Results;
use super::graph::{Graph, stand_in};
use super::relation::Relation;
use super::unplaced::{WindowCall, WindowFunction};
use super::{AggregateCall, AggregateFunction, ColumnSource, FrameBound, Frames, Op, OrderKey, Over, Rank, RankKind};
use crate::expr::ExprId;
use podium_data::Type;
use podium_data::diagnostic::Span;

/// The calls that share an `OVER`, each with its stand-in.
struct Alike<T> {
    over: Over,
    calls: Vec<(ExprId, T)>,
    span: Span,
}

/// Adds a call, and moves its group to the end.
fn gather<T>(groups: &mut Vec<Alike<T>>, over: Over, call: (ExprId, T), span: Span) {
    let known = groups.iter().position(|group| group.over == over).map(|place| groups.remove(place));
    let calls = known.into_iter().flat_map(|group| group.calls).chain([call]).collect();
    groups.push(Alike { over, calls, span });
}

impl Binder<'_> {
    /// Adds a node for each different `OVER`, and makes the results read them. Only the last may cut rows off, so the
    /// rankings come last, in the order of `windows`.
    pub fn compute_windows(
        &mut self,
        mut rows: Relation,
        windows: Vec<(ExprId, WindowCall)>,
        results: &mut Results,
    ) -> Bound<Relation> {
        let selected = results.columns.iter().map(|column| column.expr);
        let selected = selected.filter(|&expr| rows.slot.is_none() && !self.graph.reads(stand_in::WINDOW, expr));
        let rank_ties: Vec<ExprId> = rows.key.iter().flatten().copied().chain(selected).collect();
        let (mut aggregates, mut ranks) = (Vec::new(), Vec::new());
        for (stand_in, WindowCall { function, over, span }) in windows {
            match function {
                WindowFunction::Aggregate(call) => gather(&mut aggregates, over, (stand_in, call), span),
                WindowFunction::Rank(kind) => gather(&mut ranks, over, (stand_in, kind), span),
            }
        }
        let (mut values, frame_ties) = (FxHashMap::default(), rows.arrival_or_identity());
        for Alike { over, calls, span } in aggregates {
            let (stand_ins, mut calls): (Vec<ExprId>, Vec<AggregateCall>) = calls.into_iter().unzip();
            rows = self.graph.order_calls(Relation { is_stream: false, ..rows }, &over, &frame_ties, &mut calls, span);
            let columns;
            (rows, columns) = if over.bounds == [FrameBound::Unbounded; 2] {
                self.of_whole_partitions(rows, &over.partition, calls, span)
            } else {
                self.check_live("a frame, `lag`, `lead` or `cume_dist`", span)?;
                self.graph.frames(rows, Frames { over, ties: frame_ties.clone(), calls }, span)
            };
            values.extend(stand_ins.into_iter().zip(columns));
        }
        let graph = &mut self.graph;
        for Alike { over: Over { partition, order, .. }, calls, span } in ranks {
            let rank = Rank { partition, order, ties: rank_ties.clone(), cut: None, slot: rows.slot };
            rows = graph.rank(rows, rank, span);
            for (stand_in, kind) in calls {
                let name = match kind {
                    RankKind::RowNumber => "row_number()",
                    RankKind::DenseRank => "dense_rank()",
                    _ => "rank()",
                };
                values.insert(stand_in, graph.column(rows.node, ColumnSource::Rank(kind), name, Type::Int));
            }
        }
        results.exprs().for_each(|expr| *expr = graph.substitute(*expr, &values));
        Ok(rows)
    }

    /// Groups the rows, and has each look up its group.
    fn of_whole_partitions(
        &mut self,
        rows: Relation,
        partition: &[ExprId],
        calls: Vec<AggregateCall>,
        span: Span,
    ) -> (Relation, Vec<ExprId>) {
        let keys: Vec<(ExprId, bool)> = partition.iter().map(|&key| (key, true)).collect();
        let (table, values) = self.graph.lookup_table(&rows, &keys, calls, span);
        let mut columns: Vec<ExprId> =
            values.into_iter().map(|value| self.placeholder(&table, value, partition)).collect();
        (self.look_up(rows, columns.iter_mut().collect()), columns)
    }
}

impl Graph {
    /// Tells each call in which order it sees its frame.
    fn order_calls(
        &mut self,
        mut rows: Relation,
        over: &Over,
        ties: &[ExprId],
        calls: &mut [AggregateCall],
        span: Span,
    ) -> Relation {
        let ties = ties.iter().copied().map(OrderKey::ascending).filter(|_| !self.is_cursor);
        let order: Vec<OrderKey> = over.order.iter().copied().chain(ties).collect();
        for call in calls {
            match &call.function {
                AggregateFunction::Buffer(buffer) if !buffer.removes_exactly() && !self.is_cursor => {
                    rows = if rows.arrival.is_none() { self.stamp(rows, span) } else { rows };
                    call.order = rows.arrival.map(OrderKey::ascending).into_iter().collect();
                }
                function if function.is_ordered() && call.order.is_empty() => call.order = order.clone(),
                _ => {}
            }
        }
        rows
    }

    fn frames(&mut self, rows: Relation, frames: Frames, span: Span) -> (Relation, Vec<ExprId>) {
        let names: Vec<(String, Type)> =
            frames.calls.iter().map(|call| (call.show(&|expr| self.show(expr)), call.ty)).collect();
        let rows = self.pipe_lifted(Relation { slot: None, ..rows }, Op::Frames(Box::new(frames)), span);
        self.make_retracting(rows.node);
        let column = |(index, (name, ty))| self.column(rows.node, ColumnSource::Made(index), name, ty);
        let columns = names.into_iter().enumerate().map(column).collect();
        (rows, columns)
    }

    pub fn rank(&mut self, rows: Relation, mut rank: Rank, span: Span) -> Relation {
        if self.is_cursor {
            // A cursor's sorts are stable instead.
            rank.ties.clear();
        }
        let ranked = self.pipe_lifted(Relation { is_stream: false, ..rows }, Op::Rank(Box::new(rank)), span);
        self.make_retracting(ranked.node);
        ranked
    }
}
