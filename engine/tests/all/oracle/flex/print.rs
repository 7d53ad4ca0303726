//! A program's tree as CCL. It follows the declarations of the trace's inputs.

use super::tree::{Cache, Expr, Function, Input, Limit, Output, Program, Statement, Type, Walk};
use crate::oracle::query::{AGGREGATES, COLUMNS};
use crate::oracle::trace::{INPUTS, KEYED, SECOND};

fn list<T>(items: impl IntoIterator<Item = T>, separator: &str, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(separator)
}

fn columns(columns: &[usize]) -> String {
    list(columns, ", ", |&column| COLUMNS[column].into())
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Long => "long",
        Type::Text => "string",
        Type::Record => "typeof(s)",
        Type::Vector => "vector(long)",
        Type::Dictionary => "dictionary(string, long)",
        Type::Lists => "dictionary(long, vector(long))",
    }
}

impl Program {
    pub fn ccl(&self) -> String {
        let mut lines = vec![AGGREGATES.to_owned()];
        lines.extend(self.inputs.iter().filter(|input| input.is_grouped).map(|input| {
            let from = format!("{} {}", INPUTS[input.source], input.keep.unwrap().sql());
            // The model's numbers are whole, and a count would keep its fraction in a division.
            let totals = "k, CAST(count(*) AS long) AS g, sum(v) AS v";
            format!("CREATE LOCAL WINDOW totals AS SELECT {totals} FROM {from} GROUP BY k;")
        }));
        let inputs = list(&self.inputs, ", ", |input: &Input| match input.keep {
            Some(keep) if input.source != KEYED && !input.is_grouped => format!("{} {}", input.name(), keep.sql()),
            _ => input.name().into(),
        });
        let output = match self.output {
            Output::Stream => "STREAM o SCHEMA s".into(),
            Output::Window { key, keep } => {
                format!("WINDOW o SCHEMA s PRIMARY KEY ({}) {}", columns(key), keep.sql())
            }
        };
        lines.push(format!("CREATE FLEX Script IN {inputs} OUT OUTPUT {output} BEGIN\nDECLARE"));
        lines.extend(self.caches.iter().enumerate().map(|(id, cache)| format!("{} c{id};", self.cache(cache))));
        lines.extend(self.variables.iter().map(|variable| self.statement(variable)));
        lines.extend(self.functions.iter().enumerate().map(|(id, function)| self.function(id, function)));
        lines.push("END;".into());
        for (input, body) in self.inputs.iter().zip(&self.handlers) {
            lines.push(format!("ON {} {};", input.name(), self.block(body)));
        }
        lines.extend(self.timers.iter().map(|(period, body)| format!("EVERY {period} SECONDS {};", self.block(body))));
        lines.push("END;".into());
        let replaced = format!("FROM {} ", INPUTS[self.output.stands_for()]);
        lines.extend(self.downstream.iter().map(|query| query.sql().replace(&replaced, "FROM o ") + ";"));
        lines.join("\n")
    }

    fn cache(&self, cache: &Cache) -> String {
        let by = cache.by.map(|by| format!("[{}]", columns(by))).unwrap_or_default();
        let mut parts = vec![format!("{}{by}", self.inputs[cache.input].name())];
        parts.extend(cache.coalesce.then(|| "coalesce".into()));
        parts.extend(cache.manual.then(|| "manual".into()));
        parts.extend(cache.limit.map(|limit| match limit {
            Limit::Events(count) => format!("{count} events"),
            Limit::Seconds(age) => format!("{age} seconds"),
        }));
        parts.extend(cache.jump.then(|| "jump".into()));
        for &(column, is_descending) in &cache.order {
            parts.push(format!("{} {}", COLUMNS[column], if is_descending { "desc" } else { "asc" }));
        }
        format!("eventCache({})", parts.join(", "))
    }

    fn function(&self, id: usize, function: &Function) -> String {
        let parameters = list(&function.parameters, ", ", |(ty, name)| format!("{} {name}", type_name(*ty)));
        format!("long f{id}({parameters}) {}", self.block(&function.body))
    }

    fn statements(&self, body: &[Statement]) -> String {
        list(body, "", |statement| format!("\n{}", self.statement(statement))).replace('\n', "\n  ")
    }

    fn block(&self, body: &[Statement]) -> String {
        format!("{{{}\n}}", self.statements(body))
    }

    fn statement(&self, statement: &Statement) -> String {
        let text = |expr| self.expr(expr);
        match statement {
            Statement::Declare(ty, name, None) => format!("{} {name};", type_name(*ty)),
            Statement::Declare(ty, name, Some(value)) => format!("{} {name} := {};", type_name(*ty), text(value)),
            Statement::Assign(place, value) => format!("{} := {};", text(place), text(value)),
            Statement::Evaluate(expr) => format!("{};", text(expr)),
            Statement::Change(name, container, None) => format!("{name}({});", text(container)),
            Statement::Change(name, container, Some(with)) => format!("{name}({}, {});", text(container), text(with)),
            Statement::If(test, then, other) if other.is_empty() => format!("if ({}) {}", text(test), self.block(then)),
            Statement::If(test, then, other) => {
                format!("if ({}) {} else {}", text(test), self.block(then), self.block(other))
            }
            Statement::While(test, body) => format!("while ({}) {}", text(test), self.block(body)),
            Statement::For(name, walk, body) => format!("for ({name} in {}) {}", self.walk(walk), self.block(body)),
            Statement::Switch(value, arms) => {
                let arms = list(arms, "\n", |(value, body)| {
                    value.map_or("default:".into(), |value| format!("case {value}:")) + &self.statements(body)
                });
                format!("switch ({}) {{\n{arms}\n}}", text(value))
            }
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
            Statement::Return(value) => format!("return {};", text(value)),
            Statement::Exit => "exit;".into(),
            Statement::Output(record) => format!("output {};", text(record)),
            Statement::InsertCache(cache, record) => format!("insertCache(c{cache}, {});", text(record)),
            Statement::DeleteCache(cache, place) => format!("deleteCache(c{cache}, {});", text(place)),
            Statement::KeyCache(cache, record) => format!("keyCache(c{cache}, {});", text(record)),
        }
    }

    fn walk(&self, walk: &Walk) -> String {
        match walk {
            Walk::Container(container) => self.expr(container),
            Walk::Cache(cache) => format!("c{cache}"),
            Walk::Window(input, None) => format!("{}_stream", self.inputs[*input].name()),
            Walk::Window(input, Some((column, value))) => {
                format!("{}_stream where {} = {}", self.inputs[*input].name(), COLUMNS[*column], self.expr(value))
            }
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let text = |expr| self.expr(expr);
        let input = |input: &usize| self.inputs[*input].name();
        match expr {
            Expr::Null => "NULL".into(),
            Expr::Long(value) => value.to_string(),
            Expr::Text(key) => format!("'k{key:04}'"),
            Expr::Variable(name) => name.clone(),
            Expr::Field(record, column) => format!("{}.{}", text(record), COLUMNS[*column]),
            Expr::Index(container, at) => format!("{}[{}]", text(container), text(at)),
            Expr::Binary(operator, sides) => format!("({} {operator} {})", text(&sides[0]), text(&sides[1])),
            Expr::Builtin(operator @ ("not" | "-"), operand) => format!("({operator} {})", text(&operand[0])),
            Expr::Builtin(name, arguments) => format!("{name}({})", list(arguments, ", ", text)),
            Expr::Case(parts) => {
                format!("CASE WHEN {} THEN {} ELSE {} END", text(&parts[0]), text(&parts[1]), text(&parts[2]))
            }
            Expr::Call(id, arguments) => format!("f{id}({})", list(arguments, ", ", text)),
            Expr::Increment { variable, by, is_prefix } => {
                let operator = if *by > 0 { "++" } else { "--" };
                if *is_prefix { format!("{operator}{variable}") } else { format!("{variable}{operator}") }
            }
            Expr::Record(fields) => {
                format!("[{}]", list(fields, "; ", |(column, value)| format!("{} = {}", COLUMNS[*column], text(value))))
            }
            Expr::SetOpcode(record, opcode) => {
                format!("setOpcode({}, {})", text(record), format!("{opcode:?}").to_lowercase())
            }
            Expr::New(ty) => format!("new {}", type_name(*ty)),
            Expr::Row(of) => input(of).into(),
            Expr::OldRow(of) => format!("{}_old", input(of)),
            Expr::Lookup(of, key) => format!("{}_stream[{}]", input(of), text(key)),
            Expr::RowTime(of) => format!("(to_long({}.ROWTIME) / {SECOND})", input(of)),
            Expr::Now => format!("(to_long(now()) / {SECOND})"),
            Expr::CacheSize(cache) => format!("cacheSize(c{cache})"),
            Expr::GetCache(cache, place) => format!("getCache(c{cache}, {})", text(place)),
            Expr::Nth { cache, place, column } => format!("nth({}, c{cache}.{})", text(place), COLUMNS[*column]),
            Expr::Aggregate { name: "count", cache, column } => {
                format!("CAST(count(c{cache}.{}) AS long)", COLUMNS[*column])
            }
            Expr::Aggregate { name, cache, column } => format!("{name}(c{cache}.{})", COLUMNS[*column]),
        }
    }
}
