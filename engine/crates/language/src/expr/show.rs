//! Expressions as program text.

use super::{ExprId, ExprKind, Exprs};
use podium_data::Value;
use podium_data::limits::DECIMAL_DIGITS;

/// Shared operands are written out each time, so the text can be exponentially larger than the expression.
const SHOWN_BYTES: usize = 2000;
const ATOM: u8 = 9;

enum Piece {
    Text(String),
    /// In parentheses if it binds less tightly than this.
    Expr(ExprId, u8),
}

fn text(text: impl Into<String>) -> Piece {
    Piece::Text(text.into())
}

impl Exprs {
    /// Cut short with `…` if it is huge.
    pub fn show(&self, id: ExprId, column_name: &dyn Fn(usize, usize) -> String) -> String {
        let mut shown = String::new();
        let mut pending = vec![Piece::Expr(id, 0)];
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(text) => shown.push_str(&text),
                Piece::Expr(id, outer) => {
                    let (binding, pieces) = self.pieces(id, column_name);
                    if binding < outer {
                        shown.push('(');
                        pending.push(text(")"));
                    }
                    pending.extend(pieces.into_iter().rev());
                }
            }
            if shown.len() > SHOWN_BYTES {
                shown.truncate(shown.floor_char_boundary(SHOWN_BYTES));
                return shown + "…";
            }
        }
        shown
    }

    /// How tightly the expression binds, and its parts.
    fn pieces(&self, id: ExprId, column_name: &dyn Fn(usize, usize) -> String) -> (u8, Vec<Piece>) {
        let (name, args) = match self.kind(id) {
            ExprKind::Column { node, index } => return (ATOM, vec![text(column_name(*node, *index))]),
            ExprKind::Literal(value) => return (ATOM - 1, vec![text(literal(value))]),
            ExprKind::Script(script, args) => return (ATOM, list(vec![text(script.0.name()), text("(")], args)),
            ExprKind::Call(function, args) => (function.name, args),
        };
        let first = |binding| Piece::Expr(args[0], binding);
        let infix = |binding, left_binding| {
            let rest = args[1..].iter().enumerate().flat_map(|(index, &arg)| {
                let word = if index == 1 && name.ends_with("like") { "escape" } else { name };
                [text(format!(" {} ", word.to_uppercase())), Piece::Expr(arg, binding + 1)]
            });
            (binding, [first(left_binding)].into_iter().chain(rest).collect())
        };
        match name {
            "or" => infix(1, 1),
            "and" => infix(2, 2),
            "not" => (3, vec![text("NOT "), first(3)]),
            "=" | "<>" | "<" | "<=" | ">" | ">=" | "like" | "ilike" => infix(4, 5),
            "is_null" => (4, vec![first(5), text(" IS NULL")]),
            "in" => (4, list(vec![first(5), text(" IN (")], &args[1..])),
            "||" => infix(5, 5),
            "+" | "-" => infix(6, 6),
            "*" | "/" | "%" => infix(7, 7),
            "neg" => (ATOM - 1, vec![text("-"), first(ATOM)]),
            "cast" => (ATOM, vec![text("CAST("), first(0), text(format!(" AS {})", self.ty(id)))]),
            "case" => {
                let word = |index| match index % 2 {
                    0 if index + 1 == args.len() => " ELSE ",
                    0 => " WHEN ",
                    _ => " THEN ",
                };
                let arms = args.iter().enumerate().flat_map(|(index, &arg)| [text(word(index)), Piece::Expr(arg, 0)]);
                (ATOM, [text("CASE")].into_iter().chain(arms).chain([text(" END")]).collect())
            }
            _ => (ATOM, list(vec![text(name), text("(")], args)),
        }
    }
}

fn list(mut pieces: Vec<Piece>, args: &[ExprId]) -> Vec<Piece> {
    for (index, &arg) in args.iter().enumerate() {
        pieces.extend([text(if index == 0 { "" } else { ", " }), Piece::Expr(arg, 0)]);
    }
    pieces.push(text(")"));
    pieces
}

fn literal(value: &Value) -> String {
    match value {
        Value::Text(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Float(number) => format!("{number:?}"),
        // Written plainly, it would be read back as a float.
        Value::Decimal(decimal) if decimal.units.unsigned_abs() >= 10u128.pow(f64::DIGITS) => {
            format!("CAST('{value}' AS decimal({DECIMAL_DIGITS},{}))", decimal.scale)
        }
        Value::Time(_) => format!("TIMESTAMP '{value}'"),
        Value::Interval(_) => format!("INTERVAL '{value} seconds'"),
        _ => value.to_string(),
    }
}
