//! Calls of the built-in kernels, and conversions between types.

use super::types::{Ty, position_of};
use super::{Checked, Operand, Unit, fail};
use crate::expr::{Arg, Conversion, Kernel, keeps_fraction};
use crate::flex::code::{Call, Op, RecordType, Register};
use crate::syntax::ast::{Expr, ExprKind, Name, ScriptExpr};
use podium_data::diagnostic::{Diagnostic, Severity, Span};
use podium_data::{Field, Opcode, Type, Value};

impl Operand {
    pub(super) fn arg(&self, span: Span) -> Checked<Arg> {
        match self.ty {
            Ty::Scalar(ty) => Ok(Arg { ty, literal: self.literal.clone() }),
            _ => fail(span, format!("expected a number, string, time or boolean, found {}", self.ty)),
        }
    }

    pub(super) fn field(&self, record: &RecordType, position: usize) -> Operand {
        let field = Operand::new(record.fields[position].ty, self.at + 1 + position as Register);
        Operand { keeps_fraction: record.keep_fractions[position], ..field }
    }
}

pub fn resolve(name: &str, operands: &[Operand], span: Span) -> Checked<Kernel> {
    let args = operands.iter().map(|operand| operand.arg(span)).collect::<Checked<Vec<_>>>()?;
    Kernel::resolve(name, &args).or_else(|message| fail(span, message))
}

fn fold(kernel: &Kernel, operands: &[Operand]) -> Option<Value> {
    kernel.fold(&operands.iter().map(|operand| operand.literal.as_ref()).collect::<Option<Vec<_>>>()?)
}

impl Unit<'_, '_> {
    pub(super) fn apply(&mut self, name: &str, operands: &[Operand], span: Span) -> Checked<Operand> {
        let kernel = resolve(name, operands, span)?;
        if kernel.function.name == "now" {
            self.note_volatile();
        }
        let args = operands.iter().map(|operand| Ok((operand.arg(span)?, operand.keeps_fraction)));
        let keeps_fraction = keeps_fraction(name, kernel.result, &args.collect::<Checked<Vec<_>>>()?);
        let operands = self.arguments_for(&kernel, operands, span)?;
        Ok(Operand { keeps_fraction, ..self.run_kernel(kernel, &operands) })
    }

    pub(super) fn arguments_for(&mut self, kernel: &Kernel, operands: &[Operand], span: Span) -> Checked<Vec<Operand>> {
        let pairs = operands.iter().zip(&kernel.parameters);
        pairs.map(|(operand, &ty)| self.convert(operand, &ty.into(), Conversion::Explicit, span)).collect()
    }

    pub(super) fn run_kernel(&mut self, kernel: Kernel, operands: &[Operand]) -> Operand {
        let kernel = Kernel { zone: self.all.zone, ..kernel };
        if let Some(value) = fold(&kernel, operands) {
            return self.constant(value, kernel.result);
        }
        let result = self.temporary(kernel.result);
        let args: Box<[Register]> = operands.iter().map(|operand| operand.at).collect();
        let handles_text = kernel.result.is_pooled() || kernel.parameters.contains(&Type::Text);
        self.emit(match (kernel.function.name, &kernel.parameters[..]) {
            ("+", [Type::Int, Type::Int]) => Op::Add { to: result.at, a: args[0], b: args[1] },
            _ => Op::Call { to: result.at, call: Box::new(Call { kernel, args, handles_text }) },
        });
        result
    }

    pub(super) fn convert(&mut self, from: &Operand, to: &Ty, conversion: Conversion, span: Span) -> Checked<Operand> {
        match (&from.ty, to) {
            (same, _) if same == to => Ok(Operand { ty: to.clone(), keeps_fraction: false, ..from.clone() }),
            (Ty::Scalar(Type::Null), &Ty::Scalar(to)) => Ok(self.constant(Value::Null, to)),
            (Ty::Scalar(Type::Null), _) => {
                let null = self.temporary(to.clone());
                self.set_null(&null);
                Ok(null)
            }
            (Ty::Scalar(_), &Ty::Scalar(to)) => {
                let kernel =
                    Kernel::convert(&from.arg(span)?, to, conversion).or_else(|message| fail(span, message))?;
                let converted = self.run_kernel(kernel, std::slice::from_ref(from));
                match &from.literal {
                    Some(value) if converted.literal.is_none() => fail(span, format!("{value} is not a valid {to}")),
                    _ => Ok(converted),
                }
            }
            (Ty::Record(given), Ty::Record(_)) => {
                let fields: Vec<Operand> = (0..given.fields.len()).map(|at| from.field(given, at)).collect();
                self.gather(from.at, &given.fields, &fields, to, span)
            }
            _ => fail(span, format!("expected {to}, found {}", from.ty)),
        }
    }

    /// Makes a record of type `to` from the fields that have its names. The rest are NULL.
    pub(super) fn gather(
        &mut self,
        opcode: Register,
        given: &[Field],
        values: &[Operand],
        to: &Ty,
        span: Span,
    ) -> Checked<Operand> {
        let Ty::Record(wanted) = to else { return fail(span, format!("expected {to}, found a record")) };
        let (wanted, mut from) = (&wanted.fields, vec![opcode]);
        for field in wanted {
            // A field spelled exactly as one of the others belongs to that one.
            let is_taken =
                |at: &usize| given[*at].name != field.name && wanted.iter().any(|other| other.name == given[*at].name);
            let Some(position) = position_of(&field.name, given).filter(|at| !is_taken(at)) else {
                from.push(self.all.null);
                continue;
            };
            let converted = self.convert(&values[position], &field.ty.into(), Conversion::Assignment, span);
            from.push(
                converted.or_else(|error| fail(span, format!("in the field `{}`: {}", field.name, error.message)))?.at,
            );
        }
        let record = self.temporary(to.clone());
        self.emit(Op::Gather { to: record.at, from: from.into() });
        Ok(record)
    }

    /// Evaluates an expression for a place of this type.
    pub(super) fn expr_as(&mut self, expr: &Expr, ty: &Ty, conversion: Conversion) -> Checked<Operand> {
        self.warn_of_dropped_fields(expr, ty);
        let value = if matches!(ty, Ty::Record(_)) { self.record_expr(expr, ty)? } else { self.expr(expr)? };
        self.convert(&value, ty, conversion, expr.span)
    }

    /// A record that is written out is built in its final shape at once.
    fn record_expr(&mut self, expr: &Expr, ty: &Ty) -> Checked<Operand> {
        match &expr.kind {
            ExprKind::Script(script) => match &**script {
                ScriptExpr::Record(fields) => self.record(fields, Some(ty), expr.span),
                _ => self.expr(expr),
            },
            _ => self.expr(expr),
        }
    }

    pub(super) fn warn_of_dropped_fields(&mut self, expr: &Expr, ty: &Ty) {
        let (Some(written), Ty::Record(wanted)) = (written_record(expr), ty) else { return };
        let wanted = &wanted.fields;
        for (name, _) in written.iter().filter(|(name, _)| position_of(&name.text, wanted).is_none()) {
            let message = format!("`{}` is dropped, as {ty} has no such field", name.text);
            let warning = Diagnostic::new(Severity::Warning, name.span, message);
            self.all
                .diagnostics
                .push(warning.with_near_miss(&name.text, wanted.iter().map(|field| field.name.as_str())));
        }
    }

    pub(super) fn new_opcode(&mut self) -> Register {
        self.int(Opcode::Insert as i64)
    }
}

/// The fields of `[…]` or of `setOpcode([…], …)`.
pub fn written_record(expr: &Expr) -> Option<&[(Name, Expr)]> {
    match &expr.kind {
        ExprKind::Script(script) => {
            if let ScriptExpr::Record(fields) = &**script {
                Some(fields)
            } else {
                None
            }
        }
        ExprKind::Call(call) if call.name.text.eq_ignore_ascii_case("setOpcode") => written_record(call.args.first()?),
        _ => None,
    }
}
