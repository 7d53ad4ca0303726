//! Straight-line code for a set of expressions, with one register for each subexpression.
//!
//! Every step runs for every row, even in the arm of a `CASE` that the row does not take. That keeps the loops
//! tight, and is harmless because a fault only yields NULL. Faults are noted on the side, and for those few rows
//! [`Code::trace_faults`] works out afterwards whether the result depended on them.
//!
//! A script function is not harmless: it can print, change a variable or never end. So the steps that depend on one
//! run afterwards, a row at a time, and only where the result needs them.

use rustc_hash::FxHashSet;

use super::function::{ColumnKernel, Needs};
use super::{Env, ExprId, ExprKind, Exprs, Fault, Kernel, Script};
use podium_data::{Cell, Marks, Pool, Type};

/// Gives the cells of the input column at a position.
pub(super) type Columns<'a, 'b> = &'b dyn Fn(usize) -> &'a [Cell];

/// Where the cells of a subexpression come from, if not from running it.
pub(super) enum Location {
    Input(usize),
    /// The caller fills its register before each run.
    Supplied,
}

#[derive(Clone)]
enum Step {
    Input(usize),
    Supplied,
    /// Spread over its register only if something reads it as a column.
    Constant {
        cell: Cell,
        ty: Type,
        spread: bool,
    },
    Call(Box<Call>),
}

#[derive(Clone)]
struct Call {
    callee: Callee,
    by_column: Option<ColumnKernel>,
    operands: Vec<usize>,
    /// One row's arguments, with the constants already in place.
    args: Vec<Cell>,
    /// The places in `args` that change from row to row.
    varying: Vec<usize>,
    depends_on_script: bool,
}

#[derive(Clone)]
enum Callee {
    Builtin(Kernel),
    Script(Script),
    /// `IN`, with constants of its operand's own type. A cell that is not among them gives `otherwise`.
    Among {
        constants: FxHashSet<Cell>,
        otherwise: Cell,
    },
}

#[derive(Clone, Copy)]
pub(super) struct NotedFault {
    pub row: usize,
    pub step: usize,
    pub fault: Fault,
}

#[derive(Clone, Default)]
pub(super) struct Code {
    ids: Vec<ExprId>,
    steps: Vec<Step>,
    pub roots: Vec<usize>,
    pub registers: Vec<Vec<Cell>>,
    pub noted: Vec<NotedFault>,
    traced: Vec<Option<Fault>>,
    /// The roots that depend on a script, in the order written.
    lazy_roots: Vec<usize>,
    /// The steps that fill a register.
    working: Vec<usize>,
}

impl Code {
    /// `source` must have an answer for every column.
    pub fn new(exprs: &Exprs, roots: &[ExprId], source: &dyn Fn(ExprId) -> Option<Location>, pool: &mut Pool) -> Self {
        let ids = exprs.reachable_until(roots, &mut |id| source(id).is_some());
        let registers = vec![Vec::new(); ids.len()];
        let mut code = Code { ids, registers, ..Code::default() };
        for index in 0..code.ids.len() {
            let (id, ty) = (code.ids[index], exprs.ty(code.ids[index]));
            let step = match (source(id), exprs.kind(id)) {
                (Some(Location::Input(position)), _) => Step::Input(position),
                (Some(Location::Supplied), _) => Step::Supplied,
                (None, ExprKind::Literal(value)) => Step::Constant { cell: pool.cell(value), ty, spread: false },
                (None, ExprKind::Call(function, args)) if let Some(among) = code.among(exprs, function.name, args) => {
                    code.call(among, &args[..1])
                }
                (None, ExprKind::Call(function, args)) => {
                    code.call(Callee::Builtin(exprs.kernel(function, args, ty)), args)
                }
                (None, ExprKind::Script(script, args)) => code.call(Callee::Script(script.clone()), args),
                (None, ExprKind::Column { .. }) => unreachable!("every column has a source"),
            };
            code.steps.push(step);
        }
        code.roots = roots.iter().map(|&root| code.read_as_column(root)).collect();
        code.lazy_roots = code.roots.iter().copied().filter(|&root| code.steps[root].depends_on_script()).collect();
        code.lazy_roots.sort_unstable();
        let works = |&step: &usize| matches!(code.steps[step], Step::Call(_) | Step::Constant { spread: true, .. });
        code.working = (0..code.steps.len()).filter(works).collect();
        code
    }

    pub fn step_of(&self, id: ExprId) -> usize {
        self.ids.binary_search(&id).expect("the expression is part of this code")
    }

    fn read_as_column(&mut self, id: ExprId) -> usize {
        let step = self.step_of(id);
        if let Step::Constant { spread, .. } = &mut self.steps[step] {
            *spread = true;
        }
        step
    }

    fn among(&self, exprs: &Exprs, function: &str, args: &[ExprId]) -> Option<Callee> {
        let (&sought, others) = args.split_first().filter(|_| function == "in")?;
        let constant = |&other: &ExprId| match self.steps[self.step_of(other)] {
            Step::Constant { cell, ty, .. } if ty == exprs.ty(sought) => Some(cell),
            _ => None,
        };
        let mut constants: FxHashSet<Cell> = others.iter().map(constant).collect::<Option<_>>()?;
        let otherwise = if constants.remove(&Cell::NULL) { Cell::NULL } else { Cell::FALSE };
        Some(Callee::Among { constants, otherwise })
    }

    fn call(&mut self, callee: Callee, args: &[ExprId]) -> Step {
        let by_column = match &callee {
            Callee::Builtin(kernel) => kernel.by_column(),
            Callee::Script(_) | Callee::Among { .. } => None,
        };
        let step = |&arg| if by_column.is_some() { self.read_as_column(arg) } else { self.step_of(arg) };
        let operands: Vec<usize> = args.iter().map(step).collect();
        let constant = |operand: usize| match self.steps[operand] {
            Step::Constant { cell, .. } => Some(cell),
            _ => None,
        };
        let args = operands.iter().map(|&operand| constant(operand).unwrap_or(Cell::NULL)).collect();
        let varying = (0..operands.len()).filter(|&place| constant(operands[place]).is_none()).collect();
        let depends_on_script =
            matches!(callee, Callee::Script(_)) || operands.iter().any(|&step| self.steps[step].depends_on_script());
        Step::Call(Box::new(Call { callee, by_column, operands, args, varying, depends_on_script }))
    }

    /// The cells that it holds for each row of a batch.
    pub fn width(&self) -> usize {
        self.steps.iter().filter(|step| !matches!(step, Step::Input(_) | Step::Constant { spread: false, .. })).count()
    }

    #[inline]
    pub fn only_reads_columns(&self) -> bool {
        self.working.is_empty()
    }

    pub fn run(&mut self, columns: Columns, rows: usize, env: &mut Env) {
        for &index in &self.working {
            let (earlier, [step, ..]) = self.steps.split_at_mut(index) else { unreachable!() };
            let (registers, [out, ..]) = self.registers.split_at_mut(index) else { unreachable!() };
            let call = match step {
                Step::Call(call) => call,
                Step::Constant { cell, spread: true, .. } => {
                    out.resize(rows, *cell);
                    continue;
                }
                _ => continue,
            };
            out.resize(rows, Cell::NULL);
            if call.depends_on_script {
                out.fill(Cell::NULL);
                continue;
            }
            let cells = |operand: usize| match earlier[operand] {
                Step::Input(position) => columns(position),
                _ => &registers[operand][..],
            };
            if let Some(kernel) = call.by_column
                && kernel(cells(call.operands[0]), cells(call.operands[call.operands.len() - 1]), out)
            {
                continue;
            }
            for row in 0..rows {
                call.varying.iter().for_each(|&place| call.args[place] = cells(call.operands[place])[row]);
                match call.apply(env) {
                    Ok(cell) => out[row] = cell,
                    Err(_) if env.failure.is_some() => {
                        out[row..].fill(Cell::NULL);
                        break;
                    }
                    Err(fault) => {
                        self.noted.push(NotedFault { row, step: index, fault });
                        out[row] = Cell::NULL;
                    }
                }
            }
        }
        if !self.lazy_roots.is_empty() {
            self.run_lazily(columns, rows, env);
        }
    }

    /// A step that no result needs stays NULL.
    fn run_lazily(&mut self, columns: Columns, rows: usize, env: &mut Env) {
        // Steps under way, each with the place of the operand that it has come to.
        let (mut pending, mut done_for) = (Vec::new(), vec![usize::MAX; self.steps.len()]);
        for row in 0..rows {
            pending.extend(self.lazy_roots.iter().rev().map(|&root| (root, 0)));
            while let Some((step, place)) = pending.pop() {
                let (earlier, [Step::Call(call), ..]) = self.steps.split_at_mut(step) else { unreachable!() };
                let cell = |step: usize| earlier[step].cell(&self.registers[step], columns, row);
                match call.operands.get(place) {
                    _ if done_for[step] == row => {}
                    Some(&operand) if earlier[operand].depends_on_script() && done_for[operand] != row => {
                        pending.extend([(step, place), (operand, 0)]);
                    }
                    Some(&operand) => pending.push((step, call.next_needed(place, cell(operand)))),
                    None => {
                        call.varying.iter().for_each(|&place| call.args[place] = cell(call.operands[place]));
                        self.registers[step][row] = call.apply(env).unwrap_or_else(|fault| {
                            self.noted.push(NotedFault { row, step, fault });
                            Cell::NULL
                        });
                        done_for[step] = row;
                    }
                }
            }
            if env.failure.is_some() {
                return;
            }
        }
    }

    #[inline]
    pub fn output<'a>(&'a self, root: usize, columns: impl FnOnce(usize) -> &'a [Cell]) -> &'a [Cell] {
        match self.steps[self.roots[root]] {
            Step::Input(position) => columns(position),
            _ => &self.registers[self.roots[root]],
        }
    }

    /// Reports each row and root whose value depends on a noted fault, and forgets the notes.
    pub fn trace_faults(&mut self, columns: Columns, report: &mut dyn FnMut(usize, usize, Fault)) {
        self.noted.sort_unstable_by_key(|noted| noted.row);
        for notes in self.noted.chunk_by(|a, b| a.row == b.row) {
            let row = notes[0].row;
            let cell = |step: usize| self.steps[step].cell(&self.registers[step], columns, row);
            self.traced.clear();
            self.traced.resize(self.steps.len(), None);
            notes.iter().for_each(|noted| self.traced[noted.step] = Some(noted.fault));
            for (index, step) in self.steps.iter().enumerate() {
                if let Step::Call(call) = step {
                    self.traced[index] = call.inherited_fault(&cell, &self.traced).or(self.traced[index]);
                }
            }
            for (root, &step) in self.roots.iter().enumerate() {
                self.traced[step].into_iter().for_each(|fault| report(row, root, fault));
            }
        }
        self.noted.clear();
    }

    pub fn mark(&self, marks: &mut Marks) {
        for step in &self.steps {
            if let Step::Constant { cell, ty, .. } = *step {
                marks.cell(cell, ty);
            }
        }
    }
}

impl Step {
    fn depends_on_script(&self) -> bool {
        matches!(self, Step::Call(call) if call.depends_on_script)
    }

    fn cell(&self, register: &[Cell], columns: Columns, row: usize) -> Cell {
        match *self {
            Step::Input(position) => columns(position)[row],
            Step::Constant { cell, .. } => cell,
            _ => register[row],
        }
    }
}

impl Call {
    #[inline]
    fn apply(&self, env: &mut Env) -> Result<Cell, Fault> {
        match &self.callee {
            Callee::Builtin(kernel) => kernel.try_apply(&self.args, env),
            Callee::Script(script) => script.0.call(&self.args, env),
            Callee::Among { constants, otherwise } => Ok(match self.args[0].non_null() {
                Some(cell) if constants.contains(&cell) => Cell::TRUE,
                Some(_) => *otherwise,
                None => Cell::NULL,
            }),
        }
    }

    /// The place of the operand that the result depends on next, once the one at `place` has given `cell`. It is past
    /// the last if there is none.
    fn next_needed(&self, place: usize, cell: Cell) -> usize {
        let Callee::Builtin(kernel) = &self.callee else { return place + 1 };
        match kernel.function.needs {
            Needs::Until(decisive) if cell == decisive => self.operands.len(),
            Needs::UntilPresent if !cell.is_null() => self.operands.len(),
            Needs::FirstMatch if place % 2 == 1 => self.operands.len(),
            Needs::FirstMatch if cell != Cell::TRUE => place + 2,
            _ => place + 1,
        }
    }

    /// The first fault among the operands that the result depends on.
    fn inherited_fault(&self, cell: &dyn Fn(usize) -> Cell, faults: &[Option<Fault>]) -> Option<Fault> {
        if matches!(&self.callee, Callee::Builtin(kernel) if kernel.function.needs == Needs::AllQuietly) {
            return None;
        }
        let mut place = 0;
        loop {
            let operand = *self.operands.get(place)?;
            if faults[operand].is_some() {
                return faults[operand];
            }
            place = self.next_needed(place, cell(operand));
        }
    }
}
