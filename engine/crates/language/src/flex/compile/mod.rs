//! Checks scripts and emits their code, in one pass.

mod builtin;
mod cache;
mod condition;
mod convert;
mod declare;
mod expression;
mod global;
mod operator;
mod place;
mod row_script;
mod scope;
mod statement;
mod types;
mod walk;
mod windows;

pub use global::Global;
pub use row_script::RowScript;
pub use walk::{any_part, mentions_field, walk_declarations, walk_flex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Address, Code, FlexCode, Op, RecordType, Register, SharedCode};
use crate::syntax::ast::{self, Expr, Name};
use crate::syntax::{MOST_ERRORS, Parsed as Checked, fail};
use podium_data::diagnostic::{Diagnostic, Span};
use podium_data::zones::Zone;
use podium_data::{Type, Value};
use scope::Scopes;
use types::Ty;

/// What scripts need to know from the planner.
pub trait Host {
    /// The rows of a stream, window or schema, for `typeof`.
    fn record_type_of(&mut self, name: &Name) -> Result<RecordType, Diagnostic>;

    fn is_aggregate(&self, name: &str) -> bool;

    /// Binds an aggregate over the cache with this number, whose rows go by `alias`. Gives its number among the
    /// aggregates of that cache, its type, and whether it keeps its fraction.
    fn aggregate(
        &mut self,
        call: &Expr,
        cache: usize,
        alias: &str,
        row: &RecordType,
    ) -> Result<(usize, Type, bool), Diagnostic>;
}

/// Where a value will be when the code has run.
#[derive(Clone)]
struct Operand {
    ty: Ty,
    at: Register,
    literal: Option<Value>,
    /// Whether it is a count or has a guessed type, so that `/` does not cut it to a whole number.
    keeps_fraction: bool,
}

impl Operand {
    fn new(ty: impl Into<Ty>, at: Register) -> Self {
        Operand { ty: ty.into(), at, literal: None, keeps_fraction: false }
    }
}

struct Signature<'a> {
    parameters: Vec<(String, Operand)>,
    result: Operand,
    /// Whether it touches a variable that changes, or the clock.
    is_volatile: bool,
    callees: Vec<usize>,
    /// A `CREATE FUNCTION` is compiled only once a script calls it.
    uncompiled: Option<&'a ast::Function>,
}

/// Where `break` and `continue` jump from.
#[derive(Default)]
struct Breakable {
    is_loop: bool,
    breaks: Vec<usize>,
    continues: Vec<usize>,
}

/// Compiles the scripts of one program, as the planner comes to them.
#[derive(Default)]
pub struct Compiler<'a> {
    line_starts: Vec<usize>,
    zone: Zone,
    shared: SharedCode,
    code: Code,
    scopes: Scopes,
    /// The module whose names those are, as [`ast::Element::scope`] has it.
    module: String,
    other_modules: FxHashMap<String, Scopes>,
    /// What a module starts with: the names from `CREATE FUNCTION`.
    shared_names: Scopes,
    /// How many calls are being spelled out, one inside another.
    respelling: usize,
    signatures: Vec<Signature<'a>>,
    /// The first so many are from `CREATE FUNCTION`.
    sql_functions: usize,
    wanted: Vec<(usize, &'a ast::Function)>,
    /// In lower case, every name that some script assigns to.
    assigned: FxHashSet<String>,
    /// Values for global parameters, in place of the declared ones.
    bound: &'a [(String, Value)],
    /// The first register, which is always NULL.
    null: Register,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
}

/// The compiler at work on one `DECLARE` or one Flex.
struct Unit<'u, 'a> {
    all: &'u mut Compiler<'a>,
    host: &'u mut dyn Host,
    flex: Option<FlexCode>,
    function: Option<usize>,
    /// In a `CREATE FUNCTION` a comparison with NULL is NULL. In a script it is false.
    is_sql: bool,
    breakables: Vec<Breakable>,
    line: u32,
}

impl<'a> Compiler<'a> {
    pub fn new(text: &str, program: &'a ast::Program, zone: Zone) -> Self {
        let mut compiler = Compiler {
            line_starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
            zone,
            code: Code { registers: 1, ..Code::default() },
            assigned: walk::assigned_names(program),
            ..Compiler::default()
        };
        for statement in &program.statements {
            if let ast::Statement::Function(function) = statement {
                compiler.declare_sql_function(function);
            }
        }
        Compiler { shared_names: compiler.scopes.clone(), ..compiler }
    }

    pub fn scope(&self) -> &str {
        &self.module
    }

    /// From now on, names are those of this module.
    pub fn enter(&mut self, module: &str) {
        if self.module != module {
            let scopes = self.other_modules.remove(module).unwrap_or_else(|| self.shared_names.clone());
            let left =
                (std::mem::replace(&mut self.module, module.into()), std::mem::replace(&mut self.scopes, scopes));
            self.other_modules.insert(left.0, left.1);
        }
    }

    pub fn bind_parameters(&mut self, values: &'a [(String, Value)]) {
        self.bound = values;
    }

    /// Makes the code available to what the plan holds. Gives all that there is to say about the scripts.
    pub fn finish(self) -> Vec<Diagnostic> {
        self.shared.set(self.code).expect("only this sets the code");
        self.diagnostics
    }

    fn unit<'u>(&'u mut self, host: &'u mut dyn Host, flex: Option<FlexCode>) -> Unit<'u, 'a> {
        Unit { all: self, host, flex, function: None, is_sql: false, breakables: Vec::new(), line: 0 }
    }

    fn allocate(&mut self, ty: Ty) -> Operand {
        let at = self.code.registers as Register;
        self.code.registers += ty.width() as usize;
        Operand::new(ty, at)
    }
}

impl Unit<'_, '_> {
    fn temporary(&mut self, ty: impl Into<Ty>) -> Operand {
        self.all.allocate(ty.into())
    }

    fn constant(&mut self, value: Value, ty: Type) -> Operand {
        let operand = self.temporary(ty);
        self.all.code.constants.push((operand.at, value.clone()));
        self.make_lasting(&operand);
        Operand { literal: Some(value), ..operand }
    }

    fn int(&mut self, value: i64) -> Register {
        self.constant(Value::Int(value), Type::Int).at
    }

    fn make_lasting(&mut self, operand: &Operand) {
        let registers = (operand.at..).zip(operand.ty.cell_types());
        self.all.code.lasting.extend(registers.filter(|(_, ty)| ty.is_pooled()));
    }

    fn set_line(&mut self, span: Span) {
        self.line = self.all.line_starts.partition_point(|&start| start <= span.start) as u32;
    }

    fn here(&self) -> Address {
        self.all.code.ops.len() as Address
    }

    /// Gives the op's index, by which a jump is aimed later.
    fn emit(&mut self, op: Op) -> usize {
        self.all.code.ops.push(op);
        self.all.code.lines.push(self.line);
        self.all.code.ops.len() - 1
    }

    fn jump(&mut self) -> usize {
        self.emit(Op::Jump { to: 0 })
    }

    fn branch(&mut self, a: Register, b: Register, when: u8) -> usize {
        self.emit(Op::Branch { a, b, when, to: 0 })
    }

    /// Aims these jumps at the next op.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            if let Op::Jump { to } | Op::Branch { to, .. } = &mut self.all.code.ops[jump] {
                *to = here;
            }
        }
    }

    fn copy(&mut self, to: Register, from: &Operand) {
        match from.ty.width() {
            0 => 0,
            1 => self.emit(Op::Copy { to, from: from.at }),
            width => self.emit(Op::Move { to, from: from.at, width }),
        };
    }

    fn set_null(&mut self, operand: &Operand) {
        self.emit(Op::Gather { to: operand.at, from: vec![self.all.null; operand.ty.width() as usize].into() });
    }

    /// A copy that later assignments cannot change.
    fn snapshot(&mut self, operand: Operand) -> Operand {
        if operand.literal.is_some() {
            return operand;
        }
        let copy = self.temporary(operand.ty.clone());
        self.copy(copy.at, &operand);
        Operand { at: copy.at, ..operand }
    }

    /// Notes an error, and goes on to find more.
    fn attempt<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        if self.all.errors >= MOST_ERRORS {
            return None;
        }
        let (scopes, breakables) = (self.all.scopes.depth(), self.breakables.len());
        let outcome = check(self).map_err(|error| self.all.diagnostics.push(*error)).ok();
        self.all.errors += usize::from(outcome.is_none());
        self.all.scopes.close_to(scopes);
        self.breakables.truncate(breakables);
        outcome
    }

    fn note_sharing(&mut self) {
        self.flex.iter_mut().for_each(|flex| flex.shares_state = true);
    }

    fn note_volatile(&mut self) {
        if let Some(function) = self.function {
            self.all.signatures[function].is_volatile = true;
        }
    }
}
