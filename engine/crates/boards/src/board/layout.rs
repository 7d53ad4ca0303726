//! Reads a leaderboard out of any output: which columns say who, what the measure is, and where the cut is.
//!
//! What the board needs beyond the output itself is added to the plan as hidden outputs, so the engine's own
//! operators keep it exact and up to date.

use podium_data::zones::Zone;
use podium_data::{RowOrder, SortKey, Type};
use podium_language::expr::ExprId;
use podium_language::plan::*;

use super::hidden_top::{self, chain, origin, ranking_under};
use crate::dates::PlainDates;
use crate::results::{is_one_row, is_shown};

/// The numbers below index the columns of the hidden output `rows`, which begins with the shown output's own.
#[derive(Clone, Debug)]
pub struct Layout {
    pub output: usize,
    pub rows: usize,
    pub partition: Vec<usize>,
    /// With the partition, what makes a row the same row from one moment to the next.
    pub identity: Vec<usize>,
    pub who: Vec<usize>,
    pub measure: Option<usize>,
    pub others: Vec<usize>,
    pub rank: Option<(usize, RankKind)>,
    /// Within a partition. Rows are tied if the first `tied_by` keys are equal.
    pub order: RowOrder,
    pub tied_by: usize,
    pub limit: Option<u32>,
    /// The rows that `OFFSET` skips.
    pub offset: u32,
    /// The nodes from that of `rows` down to the ranking that holds the rows below the cut.
    pub below_cut: Option<Vec<NodeId>>,
    /// Hidden outputs with a row for each partition: its key, a count of rows and, if it has one, their total.
    pub kept: usize,
    pub all: usize,
    /// For each column that holds plain dates, their zone.
    pub dates: Vec<Option<Zone>>,
}

/// The last output that is a top-N, or else the last total of one, or else the program's last.
pub fn default_output(plan: &Plan) -> Option<usize> {
    let shown = || (0..plan.outputs.len()).rev().filter(|&output| is_shown(&plan.outputs[output]));
    let is_top =
        |&output: &usize| ranking_under(plan, plan.outputs[output].node).is_some_and(|(_, rank)| rank.cut.is_some());
    let totals_a_top = |&output: &usize| hidden_top::totalled_top(plan, output).is_some();
    shown().find(is_top).or_else(|| shown().find(totals_a_top)).or(shown().next())
}

/// Whether adding up a measure over rows means something, as it does for counts and sums and not for averages.
fn is_additive(plan: &Plan, origin: ExprId) -> bool {
    let aggregate = |id| match plan.as_column(id).map(|(node, column)| (&plan.nodes[node].op, &column.source))? {
        (Op::Aggregate { calls, .. }, ColumnSource::Aggregate(call)) => Some(&calls[*call]),
        _ => None,
    };
    let calls: Vec<_> = plan.exprs.reachable(&[origin]).into_iter().filter_map(aggregate).collect();
    let adds = |call: &&AggregateCall| {
        !call.distinct && matches!(call.function, AggregateFunction::Count | AggregateFunction::Sum)
    };
    plan.exprs.ty(origin).is_number() && calls.len() <= 1 && calls.iter().all(adds)
}

/// The columns of the hidden output, as they are gathered.
struct Columns {
    node: NodeId,
    exprs: Vec<ExprId>,
    origins: Vec<ExprId>,
}

impl Columns {
    fn position(&mut self, plan: &mut Plan, expr: ExprId) -> usize {
        let origin = origin(plan, expr, self.node);
        self.origins.iter().position(|&known| known == origin).unwrap_or_else(|| {
            self.exprs.push(expr);
            self.origins.push(origin);
            self.exprs.len() - 1
        })
    }
}

impl Layout {
    pub fn add_to(plan: &mut Plan, output: usize, dates: &PlainDates) -> Layout {
        let listed = hidden_top::add_totalled_top(plan, output).unwrap_or(output);
        let layout = Layout::of_list(plan, listed);
        Layout { output, dates: dates.zones_of_output(plan, layout.rows), ..layout }
    }

    fn of_list(plan: &mut Plan, output: usize) -> Layout {
        let shown = plan.outputs[output].clone();
        let (chain, width) = (chain(plan, shown.node), shown.columns.len());
        let origins = shown.columns.iter().map(|&expr| origin(plan, expr, shown.node)).collect();
        let mut columns = Columns { node: shown.node, exprs: shown.columns.clone(), origins };
        let key: Vec<usize> = shown.key.iter().flatten().map(|&expr| columns.position(plan, expr)).collect();

        let mut ranking = ranking_under(plan, shown.node).map(|(node, rank)| (node, rank.clone()));
        // `GROUP BY 1` makes one board, and not one for each 1.
        ranking.iter_mut().for_each(|(_, rank)| rank.partition.retain(|&key| plan.exprs.as_literal(key).is_none()));
        let (mut partition, mut order, mut ties, mut rank) = (Vec::new(), shown.order.clone(), Vec::new(), None);
        if let Some((node, ranking)) = &ranking {
            partition = ranking.partition.iter().map(|&expr| plan.lift(expr, &chain)).collect();
            order = ranking.order.iter().map(|key| OrderKey { expr: plan.lift(key.expr, &chain), ..*key }).collect();
            ties = ranking.ties.iter().map(|&expr| plan.lift(expr, &chain)).collect();
            let kind_of =
                |column: &Column| if let ColumnSource::Rank(kind) = column.source { Some(kind) } else { None };
            let kinds = || plan.nodes[*node].columns.iter().filter_map(kind_of);
            if let Some(kind) = kinds().find(|&kind| ranking.cut.is_some_and(|cut| cut.by == kind)).or(kinds().next()) {
                let number = plan.column(*node, ColumnSource::Rank(kind), "rank", Type::Int);
                let number = plan.lift(number, &chain[..chain.len() - 1]);
                rank = Some((columns.position(plan, number), kind));
            }
        }
        let partition_at: Vec<usize> = partition.iter().map(|&expr| columns.position(plan, expr)).collect();
        let is_free = |column: &usize| !partition_at.contains(column) && rank.is_none_or(|(at, _)| at != *column);
        let is_number = |column: &usize| shown.fields[*column].ty.is_number();

        let sorted_by = order.first().map(|key| (columns.position(plan, key.expr), plan.exprs.ty(key.expr)));
        let last_number = (0..width).filter(is_free).filter(is_number).rfind(|column| !key.contains(column));
        let measure = match sorted_by {
            Some((column, ty)) if !key.contains(&column) && (ty.is_number() || ty == Type::Interval) => Some(column),
            _ => last_number,
        };
        if order.is_empty() && ranking.is_none() {
            order.extend(measure.map(|at| OrderKey { expr: columns.exprs[at], descending: true, nulls_first: false }));
        }

        let is_grouped = |column: &usize| {
            let source = plan.as_column(columns.origins[*column]).map(|(_, column)| &column.source);
            matches!(source, Some(ColumnSource::GroupKey(_)))
        };
        let free: Vec<usize> = (0..width).filter(is_free).filter(|&column| Some(column) != measure).collect();
        let is_text = |column: &usize| plan.exprs.ty(columns.exprs[*column]) == Type::Text;
        let keyed: Vec<usize> = key.iter().copied().filter(is_free).collect();
        let keyed_shown = keyed.iter().copied().filter(|&column| column < width);
        // A key such as a position or an order number says less of who a row is than a name beside it does.
        let is_place = |column: &usize| hidden_top::names_a_place(&shown.fields[*column]);
        let groups: Vec<usize> =
            free.iter().copied().filter(|&column| hidden_top::names_a_group(plan, output, column)).collect();
        let beside_place = free.iter().copied().find(|column| !is_place(column));
        let beside_place = beside_place.filter(|_| keyed_shown.clone().all(|column| is_place(&column)));
        let identity = match free.iter().copied().find(is_text).or(beside_place.filter(|_| free.iter().any(is_place))) {
            _ if is_one_row(plan, &shown) => Vec::new(),
            _ if keyed_shown.clone().any(|column| is_grouped(&column) || is_text(&column)) => keyed,
            _ if !groups.is_empty() => groups,
            Some(name) => vec![name],
            None if keyed.is_empty() => free.first().copied().into_iter().collect(),
            None => keyed,
        };
        let is_name = |column: &usize| *column < width && shown.fields[*column].ty != Type::Time;
        let who = Some(identity.iter().copied().filter(is_name).collect::<Vec<_>>()).filter(|who| !who.is_empty());
        let who = who.unwrap_or_else(|| identity.clone());
        let others = free.into_iter().filter(|column| !who.contains(column)).collect();

        let tied_by = order.len();
        order.extend(ties.into_iter().map(OrderKey::ascending));
        let sort_key = |key: &OrderKey| {
            let (column, ty) = (columns.position(plan, key.expr), plan.exprs.ty(key.expr));
            SortKey { column, ty, descending: key.descending, nulls_first: key.nulls_first }
        };
        let row_order = RowOrder(order.iter().map(sort_key).collect());
        let full_order = partition.iter().copied().map(OrderKey::ascending).chain(order).collect();
        let rows = plan.add_output(output, shown.node, columns.exprs.clone(), full_order);

        let total = measure.filter(|&at| is_additive(plan, columns.origins[at])).map(|at| columns.exprs[at]);
        let kept = plan.add_totals(output, shown.node, partition, total);
        let cut = ranking.as_ref().and_then(|(_, ranking)| ranking.cut);
        let mut layout = Layout {
            output,
            rows,
            partition: partition_at,
            identity,
            who,
            measure,
            others,
            rank,
            order: row_order,
            tied_by,
            limit: cut.filter(|cut| !cut.inverted).map(|cut| cut.at_most.try_into().unwrap_or(u32::MAX)),
            offset: cut.filter(|cut| cut.inverted).map_or(0, |cut| cut.at_most as u32),
            below_cut: None,
            kept,
            all: kept,
            dates: Vec::new(),
        };
        if let Some((node, ranking)) = ranking.filter(|_| layout.limit.is_some()) {
            layout.look_below_cut(plan, &chain, node, ranking, total);
        } else if total.is_some() {
            layout.all = layout.add_totals_of_flex_input(plan).unwrap_or(kept);
        }
        layout
    }

    /// A Flex that lists some of its input's groups, under the same names, has cut the others.
    fn add_totals_of_flex_input(&self, plan: &mut Plan) -> Option<usize> {
        let (groups, fields) = (hidden_top::groups_read(plan, self.output)?, &plan.outputs[self.output].fields);
        let (node, total) = (groups.node, hidden_top::column_named(groups, &fields.get(self.measure?)?.name)?);
        let lists_groups = |&who: &usize| who < fields.len() && hidden_top::names_a_group(plan, self.output, who);
        let is_cut = !self.who.is_empty() && self.who.iter().all(lists_groups) && is_additive(plan, total);
        is_cut.then(|| plan.add_totals(self.output, node, Vec::new(), Some(total)))
    }

    fn look_below_cut(&mut self, plan: &mut Plan, chain: &[NodeId], node: NodeId, rank: Rank, total: Option<ExprId>) {
        let total = total.and_then(|total| chain.iter().try_fold(total, |expr, &at| plan.lower(expr, at, 0)));
        self.all = plan.add_totals(self.output, plan.nodes[node].inputs[0], rank.partition, total);
        // Under a further condition, the next rows in order might not be the next to get on the board.
        let passes_all = |&at: &NodeId| plan.passes_everything(at) || plan.nodes[at].only_adds_values();
        self.below_cut = chain[..chain.len() - 1].iter().all(passes_all).then(|| chain.to_vec());
    }
}
