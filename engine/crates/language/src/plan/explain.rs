//! A plan in words.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{Action, AsOf, Expansion, FrameBound, Frames, Sessions};
use super::{
    Cut, ElementKind, Join, Keep, KeepFeed, NodeId, Op, OrderKey, Output, Plan, Rank, RankKind, Retention, Role,
};
use crate::expr::{ExprId, ExprKind};
use podium_data::words::{counted, duration};
use podium_data::{Field, Value};

impl Plan {
    /// Each window and stream, with the steps that compute it, last step first.
    pub fn explain(&self) -> String {
        let (mut text, mut is_stepped) = (String::new(), Vec::new());
        for node in &self.nodes {
            is_stepped.push(node.needs_steps || node.inputs.iter().any(|&input| is_stepped[input]));
        }
        let named = self.outputs.iter().filter(|it| it.role != Role::Input).map(|it| it.name.as_str()).collect();
        for output in
            self.outputs.iter().filter(|output| output.role != Role::Input && output.kind != ElementKind::Cursor)
        {
            self.explain_output(output, is_stepped[output.node], &named, &mut text);
        }
        text
    }

    fn explain_output(&self, output: &Output, is_stepped: bool, named: &FxHashSet<&str>, text: &mut String) {
        let kind = format!("{:?}", output.kind).to_lowercase();
        let pace = if is_stepped { "one event at a time" } else { "in batches" };
        let column = |(field, &expr): (&Field, _)| match self.show(expr) {
            shown if shown == field.name => format!("{shown} {}", field.ty),
            shown => format!("{} {} = {shown}", field.name, field.ty),
        };
        let columns: Vec<String> = output.fields.iter().zip(&output.columns).map(column).collect();
        _ = writeln!(text, "{kind} {} ({}), computed {pace}", output.name, columns.join(", "));
        let (mut pending, mut is_told) = (vec![(output.node, 1)], FxHashSet::default());
        while let Some((id, depth)) = pending.pop() {
            let node = &self.nodes[id];
            let indent = "  ".repeat(depth.min(40));
            if *node.owner != output.name && named.contains(&*node.owner) {
                _ = writeln!(text, "{indent}read {}", node.owner);
            } else if self.passes_everything(id) {
                pending.push((node.inputs[0], depth));
            } else if !is_told.insert(id) && !node.inputs.is_empty() {
                _ = writeln!(text, "{indent}{} (as above)", self.describe(id));
            } else {
                _ = writeln!(text, "{indent}{}", self.describe(id));
                pending.extend(node.inputs.iter().rev().map(|&input| (input, depth + 1)));
            }
        }
    }

    pub fn passes_everything(&self, node: NodeId) -> bool {
        matches!(self.nodes[node].op, Op::Filter(it) if self.exprs.as_literal(it) == Some(&Value::Bool(true)))
    }

    pub fn show(&self, expr: ExprId) -> String {
        self.exprs.show(expr, &|node, index| self.nodes[node].columns[index].name.clone())
    }

    pub fn show_list(&self, exprs: &[ExprId]) -> String {
        exprs.iter().map(|&expr| self.show(expr)).collect::<Vec<_>>().join(", ")
    }

    pub fn show_order(&self, order: &[OrderKey]) -> String {
        OrderKey::show_all(order, |expr| self.show(expr))
    }

    /// What a node does, in one line.
    pub fn describe(&self, node: NodeId) -> String {
        match &self.nodes[node].op {
            Op::Input(input) => format!("input {}", self.inputs[*input].name),
            Op::Filter(condition) => format!("filter {}", self.show(*condition)),
            Op::Keep(keep) => self.describe_keep(keep),
            Op::Emit(_) => "emit each new row".into(),
            Op::Changes(_) => "emit each change".into(),
            Op::Values(rows) => format!("values, {}", counted(rows.len() as u64, "row")),
            Op::Expand(Expansion::Copies(count)) => format!("repeat each row {} times", self.show(*count)),
            Op::Expand(Expansion::Split { text, separator, .. }) => {
                format!("unnest {} split at {}", self.show(*text), self.show(*separator))
            }
            Op::Expand(Expansion::JsonArray { text, .. }) => format!("unnest the JSON array {}", self.show(*text)),
            Op::Frames(frames) => self.describe_frames(frames),
            Op::Sessions(sessions) => {
                let Sessions { partition, time, gap, .. } = &**sessions;
                format!(
                    "sessions by {}, with gaps of up to {}{}",
                    self.show(*time),
                    duration(*gap),
                    self.for_each(partition)
                )
            }
            Op::Schedule(schedule) => match schedule.action {
                Action::Admit => format!("admit each row at {}", self.show(schedule.time)),
                Action::Remove { .. } => format!("keep each row until {}", self.show(schedule.time)),
                Action::Close { .. } => format!("emit on close, at {}", self.show(schedule.time)),
            },
            Op::AsOf(join) => self.describe_as_of(join),
            Op::Pattern(pattern) => pattern.text.replacen(&pattern.text[.."matching".len()], "matching", 1),
            Op::Ageing(ageing) => format!("age every {}, up to {}", duration(ageing.period), ageing.most),
            Op::Aggregate { keys, calls } => {
                let calls: Vec<String> = calls.iter().map(|call| call.show(&|expr| self.show(expr))).collect();
                match (self.show_list(keys), calls.join(", ")) {
                    (keys, calls) if calls.is_empty() => format!("distinct {keys}"),
                    (keys, calls) if keys.is_empty() => format!("aggregate {calls}"),
                    (keys, calls) => format!("group by {keys}: {calls}"),
                }
            }
            Op::Rank(rank) => self.describe_rank(rank),
            Op::Join(join) => self.describe_join(join),
            Op::Union => "union all".into(),
            Op::Flex(flex) => format!("flex {}", flex.code.name),
            Op::Sort { order, limit, offset } => {
                let sort = (!order.is_empty()).then(|| format!("order by {}", self.show_order(order)));
                let skip = (*offset > 0).then(|| format!("offset {offset}"));
                [sort, limit.map(|limit| format!("limit {limit}")), skip]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(" ")
            }
        }
    }

    fn describe_keep(&self, keep: &Keep) -> String {
        let limit = match keep.retention {
            Retention::All => "all".into(),
            Retention::Time(period) if let Some(unit) = period.calendar_unit() => format!("every calendar {unit}"),
            Retention::Time(period) => {
                format!("{}{}", if period.jumps { "every " } else { "" }, duration(period.length))
            }
            Retention::Rows(count) => counted(count, "row"),
            Retention::EveryRows(count) => format!("every {}", counted(count, "row")),
        };
        let per = if keep.per.is_empty() { String::new() } else { format!(" per {}", self.show_list(&keep.per)) };
        match &keep.feed {
            KeepFeed::Opcodes { identity, keyed: true, .. } => {
                format!("keep {limit}{per}, keyed by {}", self.show_list(identity))
            }
            KeepFeed::Net(_) => format!("keep {limit}{per}, in order of arrival"),
            _ => format!("keep {limit}{per}"),
        }
    }

    fn describe_rank(&self, rank: &Rank) -> String {
        let what = match rank.cut {
            None => "rank all rows".into(),
            Some(Cut { inverted: true, at_most, .. }) => format!("skip the first {at_most}"),
            Some(Cut { by: RankKind::Rank, at_most, .. }) => format!("top {at_most} with ties"),
            Some(Cut { by: RankKind::DenseRank, at_most, .. }) => format!("top {at_most} distinct values"),
            Some(Cut { at_most, .. }) => format!("top {at_most}"),
        };
        let order = if rank.order.is_empty() { self.show_list(&rank.ties) } else { self.show_order(&rank.order) };
        format!("{what} by {order}{}", self.for_each(&rank.partition))
    }

    fn for_each(&self, partition: &[ExprId]) -> String {
        if partition.is_empty() { String::new() } else { format!(" for each {}", self.show_list(partition)) }
    }

    fn describe_frames(&self, Frames { over, calls, .. }: &Frames) -> String {
        let bound = |end: usize| match over.bounds[end] {
            FrameBound::Unbounded => ["the first row", "the last row"][end].into(),
            FrameBound::Rows(0) => "this row".into(),
            FrameBound::Rows(rows) => {
                format!("{} {}", counted(rows.unsigned_abs(), "row"), if rows < 0 { "before" } else { "after" })
            }
            FrameBound::Peers => "this row's ties".into(),
            FrameBound::Value(value) => self.show(value),
        };
        let calls: Vec<String> = calls.iter().map(|call| call.show(&|expr| self.show(expr))).collect();
        let order = if over.order.is_empty() { "arrival".into() } else { self.show_order(&over.order) };
        format!("{} from {} to {} by {order}{}", calls.join(", "), bound(0), bound(1), self.for_each(&over.partition))
    }

    fn describe_as_of(&self, join: &AsOf) -> String {
        let operator =
            format!("{}{}", if join.looks_ahead { "<" } else { ">" }, if join.takes_equal { "=" } else { "" });
        let pairs = join.keys.iter().map(|pair| (pair, "=")).chain([(&join.times, operator.as_str())]);
        let conditions: Vec<String> =
            pairs.map(|(&[left, right], is)| format!("{} {is} {}", self.show(left), self.show(right))).collect();
        format!("{} as-of join on {}", if join.is_outer { "left" } else { "inner" }, conditions.join(" AND "))
    }

    fn describe_join(&self, join: &Join) -> String {
        let kind = format!("{:?}", join.kind).to_lowercase();
        let keys = join.keys.iter().map(|&[left, right]| format!("{} = {}", self.show(left), self.show(right)));
        let conditions: Vec<String> = keys.chain(join.residual.map(|condition| self.show(condition))).collect();
        if join.is_lookup {
            let values = join.keys.iter().filter_map(|&[key, _]| match self.exprs.kind(key) {
                ExprKind::Call(function, _) if function.name == "is_null" => None,
                ExprKind::Call(function, args) if function.name == "coalesce" => Some(args[0]),
                _ => Some(key),
            });
            let test =
                join.residual.map(|test| format!(", for the rows where {}", self.show(test))).unwrap_or_default();
            return format!("lookup of a value{}{test}", self.for_each(&values.collect::<Vec<_>>()));
        }
        let on = if conditions.is_empty() { "every pair".into() } else { conditions.join(" AND ") };
        format!("{kind} {} on {on}", if join.stream_side.is_some() { "lookup" } else { "join" })
    }
}
