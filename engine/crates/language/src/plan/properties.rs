//! What each operator declares about itself. Sharing, warm starts and the back ends go by this, so a new operator
//! is described here once and none of them needs to know it.

use super::node::{ColumnSource, Keep, KeepFeed, Node, Op, Retention};
use super::ops::{Action, Expansion};
use super::{AggregateCall, AggregateFunction, OrderKey};
use crate::expr::ExprId;
use podium_data::Period;
use podium_data::zones::Zone;

pub struct Properties {
    /// For a back end that refuses it, such as `a join`.
    pub name: &'static str,
    /// Whether it changes as time passes, even if its inputs do not.
    pub follows_clock: bool,
    /// How long it holds a row, if that goes by time.
    pub period: Option<Period>,
    pub depends_on: Dependence,
}

/// What of its inputs' past decides an operator's rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dependence {
    /// Each row that comes or goes, alone.
    EachRow,
    /// Each row of this side, and what the other side holds at that moment.
    Lookup {
        stream_side: usize,
    },
    /// Each change as it happens, and how many came before it.
    EachChange,
    /// The rows that its inputs hold now, however they came.
    Contents,
    /// The rows whose `time` is within the period.
    RecentTime {
        period: Period,
        time: ExprId,
    },
    LastRows(u64),
    /// Every change that there has ever been.
    History,
}

impl Op {
    pub fn properties(&self) -> Properties {
        let (name, has_timers, depends_on) = match self {
            Op::Input(_) => ("an input", false, Dependence::EachRow),
            Op::Filter(_) => ("a filter", false, Dependence::EachRow),
            Op::Union => ("a union", false, Dependence::EachRow),
            Op::Keep(keep) => ("a KEEP", false, keep.dependence()),
            Op::Emit(_) | Op::Changes(_) => ("a stream of changes", false, Dependence::EachChange),
            Op::Values(_) => ("VALUES", false, Dependence::EachRow),
            Op::Expand(_) => ("a row that becomes several", false, Dependence::EachRow),
            Op::Frames(_) => ("a frame in OVER", false, Dependence::Contents),
            Op::Sessions(sessions) if sessions.closes => ("EMIT ON WINDOW CLOSE", true, Dependence::History),
            Op::Sessions(_) => ("SESSION", false, Dependence::Contents),
            Op::Schedule(schedule) => match schedule.action {
                Action::Close { .. } | Action::Remove { counts_late: true } => {
                    ("EMIT ON WINDOW CLOSE", true, Dependence::History)
                }
                _ => ("a comparison with now()", true, Dependence::Contents),
            },
            Op::AsOf(join) if join.is_lookup => ("an as-of join", false, Dependence::Lookup { stream_side: 0 }),
            Op::AsOf(_) => ("an as-of join", false, Dependence::Contents),
            Op::Pattern(_) => ("MATCHING", true, Dependence::History),
            Op::Ageing(_) => ("AGES", true, Dependence::History),
            Op::Aggregate { calls, .. } if calls.iter().any(|call| call.function == AggregateFunction::LastChange) => {
                ("now() in a grouping", false, Dependence::History)
            }
            Op::Aggregate { .. } => ("a grouping", false, Dependence::Contents),
            Op::Rank(_) => ("a ranking", false, Dependence::Contents),
            Op::Join(join) => {
                let lookup = join.stream_side.map(|stream_side| Dependence::Lookup { stream_side });
                ("a join", false, lookup.unwrap_or(Dependence::Contents))
            }
            Op::Flex(flex) => ("a Flex", flex.code.has_timers(), Dependence::History),
            Op::Sort { .. } => ("a cursor's sort", false, Dependence::History),
        };
        let sliding = |length| Period::new(length, false, Zone::UTC);
        let period = match self {
            Op::Keep(keep) if let Retention::Time(period) = keep.retention => Some(period),
            Op::Schedule(schedule) if let Action::Close { length, .. } = schedule.action => Some(sliding(length)),
            Op::Pattern(pattern) => pattern.intervals.iter().copied().max().map(sliding),
            Op::Ageing(ageing) => Some(sliding(ageing.period.saturating_mul(ageing.most))),
            _ => None,
        };
        Properties { name, follows_clock: has_timers || period.is_some(), period, depends_on }
    }

    /// Every expression in it. The flag is false for one that only tells a live operator where a row came from.
    pub(super) fn exprs_mut(&mut self) -> Vec<(&mut ExprId, bool)> {
        fn sorted_by(order: &mut [OrderKey]) -> impl Iterator<Item = &mut ExprId> {
            order.iter_mut().map(|key| &mut key.expr)
        }
        let mut bookkeeping = Vec::new();
        let operands: Vec<&mut ExprId> = match self {
            Op::Input(_) | Op::Values(_) | Op::Union => Vec::new(),
            Op::Expand(Expansion::Copies(expr) | Expansion::JsonArray { text: expr, .. }) => vec![expr],
            Op::Expand(Expansion::Split { text, separator, .. }) => vec![text, separator],
            Op::Frames(frames) => {
                let operands = frames.calls.iter_mut().flat_map(AggregateCall::operands_mut);
                frames.over.exprs_mut().chain(&mut frames.ties).chain(operands).collect()
            }
            Op::Sessions(sessions) => sessions.partition.iter_mut().chain([&mut sessions.time]).collect(),
            Op::Schedule(schedule) => match &mut schedule.action {
                Action::Close { order, .. } => sorted_by(order).chain([&mut schedule.time]).collect(),
                _ => vec![&mut schedule.time],
            },
            Op::AsOf(join) => join.keys.iter_mut().flatten().chain(&mut join.times).chain(&mut join.ties).collect(),
            Op::Pattern(pattern) => {
                let aliases = pattern.aliases.iter_mut();
                let own =
                    aliases.flat_map(|it| it.keys.iter_mut().flatten().chain(&mut it.time).chain([&mut it.condition]));
                own.chain(&mut pattern.tests).collect()
            }
            Op::Ageing(ageing) => ageing.identity.exprs_mut().chain(&mut ageing.since).collect(),
            Op::Filter(condition) => vec![condition],
            Op::Keep(keep) => {
                let feed: Vec<_> = match &mut keep.feed {
                    KeepFeed::Signed => Vec::new(),
                    KeepFeed::Net(identity) => identity.exprs_mut().collect(),
                    KeepFeed::Opcodes { identity, opcode, clock, line, .. } => {
                        bookkeeping.extend([clock, line]);
                        identity.iter_mut().chain([opcode]).collect()
                    }
                };
                keep.per.iter_mut().chain(&mut keep.time).chain(feed).collect()
            }
            Op::Emit(identity) | Op::Changes(identity) => identity.exprs_mut().collect(),
            Op::Aggregate { keys, calls } => {
                keys.iter_mut().chain(calls.iter_mut().flat_map(AggregateCall::operands_mut)).collect()
            }
            Op::Rank(rank) => {
                bookkeeping.extend(&mut rank.slot);
                rank.partition.iter_mut().chain(sorted_by(&mut rank.order)).chain(&mut rank.ties).collect()
            }
            Op::Join(join) => join.keys.iter_mut().flatten().chain(&mut join.residual).collect(),
            Op::Flex(flex) => {
                let rows = flex.inputs.iter_mut().flat_map(|(fields, identity)| {
                    bookkeeping.extend(identity.exprs_mut());
                    fields
                });
                rows.collect()
            }
            Op::Sort { order, .. } => sorted_by(order).collect(),
        };
        operands.into_iter().map(|expr| (expr, true)).chain(bookkeeping.into_iter().map(|expr| (expr, false))).collect()
    }
}

impl Keep {
    fn dependence(&self) -> Dependence {
        match (self.retention, self.time, &self.feed) {
            // Without a key, which row a delete removes depends on rows that have since expired.
            (Retention::Time(period), Some(time), KeepFeed::Signed | KeepFeed::Opcodes { keyed: true, .. }) => {
                Dependence::RecentTime { period, time }
            }
            (Retention::Rows(count), _, KeepFeed::Signed) if self.per.is_empty() => Dependence::LastRows(count),
            _ => Dependence::History,
        }
    }
}

impl Node {
    /// The expressions that the operator itself reads, whichever columns are asked of it.
    pub fn operands(&self) -> Vec<ExprId> {
        let mut op = self.op.clone();
        op.exprs_mut().into_iter().filter(|(_, is_operand)| *is_operand).map(|(expr, _)| *expr).collect()
    }
}

impl ColumnSource {
    /// Those that it carries.
    pub fn exprs(&self) -> &[ExprId] {
        match self {
            ColumnSource::Carried { expr, .. } => std::slice::from_ref(expr),
            ColumnSource::Merged(exprs) => exprs,
            _ => &[],
        }
    }

    pub(super) fn exprs_mut(&mut self) -> &mut [ExprId] {
        match self {
            ColumnSource::Carried { expr, .. } => std::slice::from_mut(expr),
            ColumnSource::Merged(exprs) => exprs,
            _ => &mut [],
        }
    }
}
