//! Streams, windows and cursors, and the clauses that describe them.

use super::ast::{Ages, Element, ElementKind, Expr, Keep, KeepLimit, Name, NamedSchema, OrderedBy, Schema};
use super::lexer::Kind;
use super::parser::{Parsed, Parser, fail, is_one_of, refuse};
use podium_data::Value;
use podium_data::diagnostic::Span;

impl Element {
    pub fn plain(name: Name, kind: ElementKind) -> Self {
        Element {
            span: name.span,
            name,
            kind,
            local: false,
            is_reference: false,
            schema: None,
            key: Vec::new(),
            keep: None,
            autogenerate: Vec::new(),
            first_id: None,
            ages: None,
            declarations: Vec::new(),
            ordered_by: None,
            is_table: false,
            is_delta: false,
            takes_kind_of_query: false,
            scope: String::new(),
            source_scope: String::new(),
        }
    }
}

impl Parser<'_> {
    /// From `OUTPUT`, `LOCAL` or the kind to the last clause.
    pub fn element(&mut self) -> Parsed<Element> {
        let local = !self.eat("OUTPUT") && self.eat("LOCAL");
        let (span, is_delta) = (self.token.span, self.at("DELTA"));
        let kind = if self.eat("STREAM") {
            ElementKind::Stream
        } else if self.eat_any("WINDOW VIEW") {
            ElementKind::Window
        } else if self.eat("CURSOR") {
            ElementKind::Cursor
        } else if self.eat("DELTA") {
            // A window of a filter stores nothing either.
            self.expect("STREAM").map(|()| ElementKind::Window)?
        } else if self.at("ERROR") {
            return refuse(span, "`ERROR STREAM`", "rejected rows are listed with the result");
        } else if self.at("TABLE") {
            return refuse(span, "`TABLE`", "a `WINDOW` holds rows as a table does");
        } else {
            return self.unexpected("`STREAM`, `WINDOW` or `CURSOR`");
        };
        Ok(Element { local, is_delta, ..self.element_clauses(kind)? })
    }

    fn ordered_by(&mut self, start: Span) -> Parsed<OrderedBy> {
        self.expect("BY")?;
        let is_enclosed = self.eat("(");
        let first = self.token.span;
        let items = self.list(Self::order_item)?;
        let items_span = self.since(first);
        if is_enclosed {
            self.close_list()?;
        }
        Ok(OrderedBy { items, items_span, span: self.since(start) })
    }

    /// A name, then clauses in any order.
    pub fn element_clauses(&mut self, kind: ElementKind) -> Parsed<Element> {
        let mut element = Element::plain(self.name()?, kind);
        loop {
            let span = self.token.span;
            let repeated = if self.eat("SCHEMA") || self.at("(") {
                element.schema.replace(self.schema()?).is_some()
            } else if self.eat("PRIMARY") {
                self.expect("KEY")?;
                let key = if self.eat("DEDUCED") { Vec::new() } else { self.enclosed(Self::column_name)? };
                !std::mem::replace(&mut element.key, key).is_empty()
            } else if self.eat("KEEP") {
                element.keep.replace(self.keep()?).is_some()
            } else if self.eat("AUTOGENERATE") {
                let columns = self.enclosed(Self::any_name)?;
                element.first_id = self.clause("FROM", Self::expr)?;
                !std::mem::replace(&mut element.autogenerate, columns).is_empty()
            } else if self.eat("DECLARE") {
                !std::mem::replace(&mut element.declarations, self.declare_block()?).is_empty()
            } else if self.at_sequence(&[";", "AS"]) && is_one_of(self.spelling(self.previous), "END") {
                !self.eat(";")
            } else if self.eat("GUARANTEE") {
                self.expect("DELIVERY")?;
                self.notice(self.since(span), "`GUARANTEE DELIVERY` is skipped: nothing is kept for subscribers");
                false
            } else if self.eat("ORDERED") {
                element.ordered_by.replace(self.ordered_by(span)?).is_some()
            } else if self.eat("STORE") {
                self.name()?;
                self.notice(self.since(span), "`STORE` is skipped: every window is kept in memory");
                false
            } else if self.eat("AGES") {
                element.ages.replace(self.ages(span)?).is_some()
            } else if self.at("PARTITION") {
                return refuse(span, "`PARTITION` on an element", "remove it: it changes speed, not results");
            } else {
                return Ok(Element { span: self.since(element.span), ..element });
            };
            if repeated {
                return fail(span, format!("`{}` already has this clause", element.name.text));
            }
        }
    }

    fn schema(&mut self) -> Parsed<Schema> {
        if self.at("(") { self.enclosed(Self::typed_name).map(Schema::Columns) } else { self.name().map(Schema::Named) }
    }

    fn ages(&mut self, start: Span) -> Parsed<Ages> {
        self.expect("EVERY")?;
        let period = self.duration()?;
        self.expect("SET")?;
        let column = self.any_name()?;
        let times = if self.next_is("TIMES") { Some(self.amount()?) } else { None };
        self.eat("TIMES");
        let since = self.clause("FROM", Self::any_name)?;
        Ok(Ages { period, column, times, since, span: self.since(start) })
    }

    pub fn named_schema(&mut self) -> Parsed<NamedSchema> {
        let name = self.name()?;
        let inherits = if self.eat("INHERITS") { self.list(Self::name)? } else { Vec::new() };
        let columns = if inherits.is_empty() || self.at("(") { self.enclosed(Self::typed_name)? } else { Vec::new() };
        Ok(NamedSchema { name, inherits, columns })
    }

    /// What follows the word `KEEP`.
    pub fn keep(&mut self) -> Parsed<Keep> {
        let start = self.previous.span;
        if self.at("UNTIL") {
            return refuse(start.to(self.token.span), "`KEEP UNTIL`", "`KEEP EVERY 1 DAY` empties at midnight");
        }
        let every = self.eat("EVERY");
        let last = !every && self.eat("LAST");
        let limit = if !every && !last && self.eat("ALL") {
            self.eat_any("ROWS ROW");
            KeepLimit::All
        } else if last && self.token.kind != Kind::Number {
            self.eat("ROW");
            KeepLimit::Rows(Expr::literal(Value::Int(1), self.since(start)))
        } else if every && !self.next_is("ROWS ROW") && self.eat("CALENDAR") {
            KeepLimit::Calendar(self.any_name()?)
        } else {
            self.keep_limit()?
        };
        self.clause("SLACK", Self::amount)?;
        let per = if self.eat("PER") { self.enclosed(Self::expr)? } else { Vec::new() };
        self.clause("SLACK", Self::amount)?;
        Ok(Keep { limit, every, per, span: self.since(start) })
    }

    fn keep_limit(&mut self) -> Parsed<KeepLimit> {
        let start = self.token.span;
        let amount = if self.next_is("ROWS ROW") { self.amount()? } else { self.duration_or_rows()? };
        if self.eat_any("ROWS ROW") {
            return Ok(KeepLimit::Rows(amount));
        }
        if is_one_of(&self.text[self.since(start).range()], "GROUP ORDER LIMIT") {
            return fail(start, "`KEEP` needs a length of time or a number of rows, such as `KEEP 10 MINUTES`");
        }
        Ok(KeepLimit::Time(amount))
    }

    fn duration_or_rows(&mut self) -> Parsed<Expr> {
        self.duration().map_err(|mut error| {
            error.message = error.message.replace("a unit such as", "`ROWS`, or a unit such as");
            error
        })
    }
}
