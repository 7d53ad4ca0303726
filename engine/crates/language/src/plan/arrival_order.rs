//! Whether the rows of a `SELECT` could depend on the order in which its input came. It goes by the text alone, and
//! says yes when in doubt.

use rustc_hash::FxHashMap;

use super::aggregate_table::{ANALYTIC_FUNCTIONS, aggregate_named};
use super::select::groups_by_all;
use crate::flex::any_part;
use crate::syntax::ast::{self, AggregateBody, Call, Expr, ExprKind, SelectItem, Statement};
use podium_data::Value;

/// Every expression that reads the rows of its `FROM`.
pub fn exprs_of<'a>(select: &'a ast::Select, order_by: &'a [ast::OrderItem]) -> Vec<&'a Expr> {
    select.exprs().into_iter().chain(order_by.iter().map(|item| &item.expr)).collect()
}

/// A program's own aggregates, by their names in lower case.
pub type OwnAggregates<'a> = FxHashMap<String, &'a AggregateBody>;

pub fn own_aggregates(program: &ast::Program) -> OwnAggregates<'_> {
    let entries = program.statements.iter().rev().filter_map(|statement| match statement {
        Statement::Aggregate(own) => Some((own.name.text.to_ascii_lowercase(), &own.body)),
        _ => None,
    });
    entries.collect()
}

pub fn select_depends_on_order(own: &OwnAggregates, select: &ast::Select, order_by: &[ast::OrderItem]) -> bool {
    let own = |call: &Call| own.get(&call.name.text.to_ascii_lowercase()).copied();
    // Arrival settles the ties of a frame.
    let has_frame = |call: &Call| {
        let is_rank = ANALYTIC_FUNCTIONS.iter().any(|it| it.is_called(&call.name.text) && it.parameters.is_empty());
        call.over.as_ref().is_some_and(|over| {
            !is_rank && (over.base.is_some() || over.frame.is_some() || aggregate_named(&call.name.text).is_none())
        })
    };
    let is_ordered = |call: &Call| {
        has_frame(call) || aggregate_named(&call.name.text).is_some_and(|it| it.is_ordered && call.order_by.is_empty())
    };
    let may_be_ordered = |call: &Call| match own(call) {
        Some(AggregateBody::Expr(body)) => calls(body, &|call| is_ordered(call) || own(call).is_some()),
        Some(AggregateBody::Buffer(_)) => true,
        None => is_ordered(call),
    };
    let is_aggregate =
        |call: &Call| call.over.is_none() && (own(call).is_some() || aggregate_named(&call.name.text).is_some());
    let exprs = exprs_of(select, order_by);
    let is_grouped = !select.group_by.is_empty() || exprs.iter().any(|expr| calls(expr, &is_aggregate));
    select.group_filter.is_some()
        || exprs.iter().any(|expr| calls(expr, &may_be_ordered))
        || is_grouped && !groups_by_all(select) && has_bare_column(select, order_by, &is_aggregate)
}

/// A column that is neither grouped nor aggregated is the last one to arrive.
fn has_bare_column(select: &ast::Select, order_by: &[ast::OrderItem], is_aggregate: &dyn Fn(&Call) -> bool) -> bool {
    let in_keys = |test: &dyn Fn(&Expr) -> bool| select.group_by.iter().any(|key| any_part(key, test));
    let is_key = |name: &str| in_keys(&|part| column_name(part).is_some_and(|key| key.eq_ignore_ascii_case(name)));
    let is_key_item = |place: usize, alias: Option<&str>| {
        alias.is_some_and(is_key)
            || in_keys(&|part| matches!(part.kind, ExprKind::Literal(Value::Int(at)) if at == place as i64 + 1))
    };
    let is_known = |name: &str| {
        let is_it = |other: Option<&str>| other.is_some_and(|other| other.eq_ignore_ascii_case(name));
        is_key(name)
            || items(select).any(|(place, expr, alias)| match is_it(column_name(expr)) {
                true => is_key_item(place, alias),
                false => is_it(alias),
            })
    };
    let ungrouped = items(select).filter(|&(place, _, alias)| !is_key_item(place, alias)).map(|(_, expr, _)| expr);
    let mut pending: Vec<&Expr> = ungrouped.chain(after_grouping(select, order_by)).collect();
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Call(call) if is_aggregate(call) => {}
            _ if column_name(expr).is_some_and(|name| !is_known(name)) => return true,
            _ => pending.extend(expr.children()),
        }
    }
    select.items.iter().any(|item| matches!(item, SelectItem::All { .. }))
}

/// Each with its place and its alias.
fn items(select: &ast::Select) -> impl Iterator<Item = (usize, &Expr, Option<&str>)> {
    select.items.iter().enumerate().filter_map(|(place, item)| match item {
        SelectItem::Expr { expr, alias } => Some((place, expr, alias.as_ref().map(|alias| alias.text.as_str()))),
        SelectItem::All { .. } => None,
    })
}

fn after_grouping<'a>(select: &'a ast::Select, order_by: &'a [ast::OrderItem]) -> impl Iterator<Item = &'a Expr> {
    select.having.iter().chain(&select.qualify).chain(order_by.iter().map(|item| &item.expr))
}

fn column_name(expr: &Expr) -> Option<&str> {
    if let ExprKind::Path(path) = &expr.kind { path.last().map(|name| name.text.as_str()) } else { None }
}

fn calls(expr: &Expr, test: &dyn Fn(&Call) -> bool) -> bool {
    any_part(expr, &|part| matches!(&part.kind, ExprKind::Call(call) if test(call)))
}
