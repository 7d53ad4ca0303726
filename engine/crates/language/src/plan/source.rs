//! `FROM`: the rows of each kind of source.

use super::binder::{Binder, Bound};
use super::expression::Scope;
use super::relation::{Named, ROWID, ROWTIME, Reach, Relation};
use super::{ColumnSource, Op};
use crate::expr::ExprId;
use crate::syntax::ast::{self, FromKind, Name};
use podium_data::diagnostic::{Diagnostic, Span};
use podium_data::limits::COLUMNS;
use podium_data::{Type, Value};

impl Binder<'_> {
    pub fn rows_of(&mut self, select: &ast::Select) -> Bound<Relation> {
        if let Some(source) = select.from.as_of.as_ref() {
            return Err(Diagnostic::error(source.span, "FOR SYSTEM_TIME AS OF belongs on the right side of a JOIN"));
        }
        let rows = match &select.matching {
            Some(matching) => self.matching(select, matching)?,
            None => {
                let first = self.source(&select.from)?;
                select.joins.iter().try_fold(first, |left, join| self.join(left, join, select.filter.as_ref()))?
            }
        };
        self.unnest_selected(rows, select)
    }

    /// The bounds of sessions are still placeholders: see [`Binder::settled`].
    pub fn source(&mut self, source: &ast::FromItem) -> Bound<Relation> {
        let mut relation = match &source.kind {
            FromKind::Nothing => self.constant_rows(vec![Vec::new()], &[], source.span)?,
            FromKind::Named(name) => self.relation_named(name).map(|rows| self.shallow(rows, source.span))?,
            FromKind::Query(query) => self.query(query)?,
            FromKind::Periods(rows, periods) => {
                self.source(rows).and_then(|rows| self.in_periods(rows, periods, Reach::Listed))?
            }
            FromKind::Unnest { .. } => {
                let one_row = self.constant_rows(vec![Vec::new()], &[], source.span)?;
                return self.unnest(one_row, source, false);
            }
        };
        relation.order.clear();
        relation
            .fields
            .retain(|field| field.reach == Reach::Listed || ![ROWTIME, ROWID].contains(&field.name.as_str()));
        rename(&mut relation.fields, &source.columns)?;
        let name = source.name().map(|name| name.text.as_str().into());
        relation.fields.iter_mut().for_each(|field| field.source = name.clone());
        if let Some(locals) = self.locals.take_if(|locals| locals.source == source.span) {
            relation = self.with_locals(relation, source, &locals)?;
        }
        if let Some(keep) = &source.keep {
            relation = self.settled(relation);
            relation = self.keep(relation, keep)?;
        }
        let implicit = [(ROWTIME, relation.time), (ROWID, relation.arrival.filter(|_| self.reads_row_ids))];
        let field =
            |(word, expr): (&str, Option<ExprId>)| Some(Named { source: name.clone(), ..Named::hidden(word, expr?) });
        relation.fields.extend(implicit.into_iter().filter_map(field));
        Ok(relation)
    }

    /// A query copies the expressions of the view that it reads, so along a chain of views they would grow without end.
    /// Deep ones are computed here instead, and become plain columns.
    fn shallow(&mut self, rows: Relation, span: Span) -> Relation {
        const DEEPEST_COPIED: usize = 24;
        let roots: Vec<ExprId> = rows.fields.iter().map(|field| field.expr).collect();
        if self.graph.is_cursor || self.graph.exprs.depth(&roots) <= DEEPEST_COPIED || self.reads_clock(&roots) {
            return rows;
        }
        let passes = self.graph.literal(Value::Bool(true));
        self.graph.filter(rows, passes, span)
    }

    pub fn values(&mut self, written: &[Vec<ast::Expr>], span: Span) -> Bound<Relation> {
        let width = written[0].len();
        if let Some(row) = written.iter().find(|row| row.len() != width || width > COLUMNS) {
            return Err(Diagnostic::error(
                row[0].span,
                format!("each row of VALUES needs as many as the first, and at most {COLUMNS}"),
            ));
        }
        let (mut rows, mut types) = (vec![Vec::new(); written.len()], Vec::new());
        for column in 0..width {
            let exprs = written.iter().map(|row| self.row_expr(&row[column], Scope::default(), "VALUES"));
            let exprs = exprs.collect::<Bound<Vec<_>>>()?;
            let exprs =
                self.graph.exprs.unify(&exprs).map_err(|why| Diagnostic::error(written[0][column].span, why))?;
            for ((row, written), &expr) in rows.iter_mut().zip(written).zip(&exprs) {
                let value = self.graph.exprs.as_literal(expr).cloned();
                row.push(value.ok_or_else(|| Diagnostic::error(written[column].span, "this must be a constant"))?);
            }
            types.push(self.graph.exprs.ty(exprs[0]));
        }
        self.constant_rows(rows, &types, span)
    }

    fn constant_rows(&mut self, rows: Vec<Vec<Value>>, types: &[Type], span: Span) -> Bound<Relation> {
        self.check_live("VALUES, or a SELECT with no FROM", span)?;
        let (graph, is_single) = (&mut self.graph, rows.len() == 1);
        let node = graph.add(Op::Values(rows), Vec::new(), span);
        let field = |(index, &ty): (usize, &Type)| {
            let name = format!("column{}", index + 1);
            Named::new(&name, graph.column(node, ColumnSource::Made(index), &name, ty))
        };
        Ok(Relation {
            node,
            fields: types.iter().enumerate().map(field).collect(),
            key: is_single.then(Vec::new),
            arrival: Some(graph.column(node, ColumnSource::Arrival, "arrival", Type::Int)),
            untimed_input: Some("VALUES".into()),
            ..Relation::default()
        })
    }
}

/// For `name (a, b)`.
pub fn rename(fields: &mut [Named], names: &[Name]) -> Bound<()> {
    let listed = fields.iter().filter(|field| field.reach == Reach::Listed).count();
    if let Some(extra) = names.get(listed) {
        return Err(Diagnostic::error(
            extra.span,
            format!("{} columns are named, but the query gives {listed}", names.len()),
        ));
    }
    let listed = fields.iter_mut().filter(|field| field.reach == Reach::Listed);
    listed.zip(names).for_each(|(field, name)| field.name = name.text.clone());
    Ok(())
}
