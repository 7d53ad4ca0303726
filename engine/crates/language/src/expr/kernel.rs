//! A function resolved for the types of its arguments.

use super::call::Call;
use super::function::{ColumnKernel, Needs, Signature, Types, list_types};
use super::library::{CAST, functions};
use super::{Arg, Conversion, Env, Fault, Function};
use podium_data::diagnostic::near_miss;
use podium_data::zones::Zone;
use podium_data::{Cell, Type, Value};

/// A longer constant string stays a call, so that planning cannot be made to hold many huge ones.
const FOLDED_TEXT_BYTES: usize = 4096;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub function: &'static Function,
    /// The caller converts each argument to its type here, by [`Conversion::Explicit`].
    pub parameters: Vec<Type>,
    pub result: Type,
    /// Of the program. It is UTC until the caller sets it.
    pub zone: Zone,
}

impl Kernel {
    /// Its result for constants, while planning. A call with a fault is left alone, to be counted for the rows that
    /// reach it.
    pub(crate) fn fold(&self, literals: &[&Value]) -> Option<Value> {
        if self.function.reads_clock {
            return None;
        }
        let mut env = Env::default();
        let cells: Vec<Cell> = literals.iter().map(|literal| env.pool.cell(literal)).collect();
        let cell = self.try_apply(&cells, &mut env).ok()?;
        Some(env.pool.value(cell, self.result))
            .filter(|value| !matches!(value, Value::Text(text) if text.len() > FOLDED_TEXT_BYTES))
    }

    /// The error is a message for the user.
    pub fn resolve(name: &str, args: &[Arg]) -> Result<Kernel, String> {
        let named = || functions().filter(|function| function.is_called(name));
        for conversion in [Conversion::Widening, Conversion::Argument] {
            for function in named() {
                if let Some((parameters, result)) = signature(function, args, conversion) {
                    (function.check)(args)?;
                    return Ok(Kernel { function, parameters, result, zone: Zone::UTC });
                }
            }
        }
        let given = list_types(args.iter().take(8).map(|arg| arg.ty));
        let forms: Vec<String> = named().map(|form| format!("{}: {}", form.usage(), form.describe_types())).collect();
        Err(match named().next() {
            None => unknown_function(name),
            Some(function) if function.is_operator() => {
                let name = function.name.replace("neg", "-").to_uppercase();
                format!("`{name}` cannot take ({given}); it takes {}", function.describe_types())
            }
            Some(_) => format!("`{name}` cannot take ({given}); it is {}", forms.join(", or ")),
        })
    }

    /// The kernel of one argument that turns `from` into `to`.
    pub fn convert(from: &Arg, to: Type, conversion: Conversion) -> Result<Kernel, String> {
        if conversion.allows(from, to) {
            Ok(Kernel { function: &CAST, parameters: vec![from.ty], result: to, zone: Zone::UTC })
        } else if Conversion::Explicit.allows(from, to) {
            Err(format!("expected {to}, found {}; convert it with CAST(… AS {to})", from.ty))
        } else {
            Err(format!("cannot convert {} to {to}", from.ty))
        }
    }

    pub(super) fn by_column(&self) -> Option<ColumnKernel> {
        let is_blind_to_zone = !self.zone.is_utc() && self.function.columns_assume_utc;
        (self.function.column_kernel)(&self.parameters).filter(|_| !is_blind_to_zone)
    }

    /// A fault is counted, and gives NULL.
    #[inline]
    pub fn apply(&self, args: &[Cell], env: &mut Env) -> Cell {
        self.try_apply(args, env).unwrap_or_else(|fault| {
            env.faults.count(fault);
            Cell::NULL
        })
    }

    #[inline]
    pub fn try_apply(&self, args: &[Cell], env: &mut Env) -> Result<Cell, Fault> {
        if self.function.needs == Needs::AllPresent && args.iter().any(|arg| arg.is_null()) {
            return Ok(Cell::NULL);
        }
        (self.function.kernel)(&mut Call { args, types: &self.parameters, result: self.result, zone: self.zone, env })
    }
}

fn signature(function: &Function, args: &[Arg], conversion: Conversion) -> Option<Signature> {
    if !function.takes_count(args.len()) {
        return None;
    }
    match function.types {
        Types::Rule(_, rule) => rule(args),
        Types::Cast(to) => Conversion::Explicit.allows(&args[0], to).then(|| (vec![args[0].ty], to)),
        Types::Fixed(types, result) => {
            let parameters: Vec<Type> = (0..args.len()).map(|index| types[index.min(types.len() - 1)]).collect();
            // A fraction where a count is wanted is more likely a mistake than a wish to truncate.
            let fits = |(arg, &ty): (&Arg, &Type)| match ty {
                Type::Text => conversion.allows(arg, ty),
                _ => Conversion::Widening.allows(arg, ty),
            };
            args.iter().zip(&parameters).all(fits).then_some((parameters, result))
        }
    }
}

fn unknown_function(name: &str) -> String {
    let callable = functions().filter(|function| !function.is_operator());
    let names = callable.flat_map(|function| function.aliases.iter().copied().chain([function.name]));
    match near_miss(name, names) {
        Some(found) => format!("unknown function `{name}`; did you mean `{found}`?"),
        None => format!("unknown function `{name}`"),
    }
}
