//! Every expression of a plan, each stored once.

use std::collections::hash_map::Entry;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::{ONLY_ROW, PLACEHOLDER};
use super::{Arg, Conversion, Env, Fault, Function, Kernel, common_type, function::list_types};
use podium_data::zones::Zone;
use podium_data::{Cell, Type, Value};

/// Equal expressions have equal ids, and operands have lower ids than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(u32);

impl ExprId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Column { node: usize, index: usize },
    Literal(Value),
    Call(&'static Function, Vec<ExprId>),
    Script(Script, Vec<ExprId>),
}

/// A function written as a script, which an expression calls without seeing inside.
pub trait ScriptFunction: Send + Sync {
    fn name(&self) -> &str;
    /// Whether equal arguments can give different results.
    fn is_volatile(&self) -> bool {
        false
    }
    /// Called only for the rows whose result depends on it.
    fn call(&self, args: &[Cell], env: &mut Env) -> Result<Cell, Fault>;
}

#[derive(Clone)]
pub struct Script(pub Arc<dyn ScriptFunction>);

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        self.0.name() == other.0.name()
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Node {
    kind: ExprKind,
    ty: Type,
}

// Floats here are never NaN.
impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.kind {
            ExprKind::Column { node, index } => (node, index).hash(state),
            ExprKind::Literal(value) => value.to_string().hash(state),
            ExprKind::Call(function, args) => (function.name, args).hash(state),
            ExprKind::Script(script, args) => (script.0.name(), args).hash(state),
        }
    }
}

/// Errors are messages for the user.
#[derive(Clone, Debug, Default)]
pub struct Exprs {
    nodes: Vec<Node>,
    ids: FxHashMap<Node, ExprId>,
    zone: Zone,
}

impl Exprs {
    pub fn in_zone(zone: Zone) -> Self {
        Exprs { zone, ..Exprs::default() }
    }

    /// Whose calendar and clocks the expressions go by.
    pub fn zone(&self) -> Zone {
        self.zone
    }

    fn add(&mut self, kind: ExprKind, ty: Type) -> ExprId {
        *self.ids.entry(Node { kind, ty }).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            ExprId(self.nodes.len() as u32 - 1)
        })
    }

    pub fn column(&mut self, node: usize, index: usize, ty: Type) -> ExprId {
        self.add(ExprKind::Column { node, index }, ty)
    }

    pub fn literal(&mut self, value: Value) -> ExprId {
        let ty = value.ty();
        self.add(ExprKind::Literal(value), ty)
    }

    pub fn null(&mut self, ty: Type) -> ExprId {
        self.add(ExprKind::Literal(Value::Null), ty)
    }

    /// Checks types, inserts conversions and folds constants.
    pub fn call(&mut self, name: &str, args: &[ExprId]) -> Result<ExprId, String> {
        let kernel = Kernel::resolve(name, &self.args(args))?;
        let converted = args.iter().zip(&kernel.parameters).map(|(&arg, &ty)| self.adapt(arg, ty));
        let args = converted.collect::<Result<Vec<_>, _>>()?;
        if kernel.function.is_conversion() {
            return self.cast(args[0], kernel.result);
        }
        Ok(self.apply(kernel.function, args, kernel.result))
    }

    /// The arguments must already have the script's types.
    pub fn script(&mut self, function: Arc<dyn ScriptFunction>, args: &[ExprId], result: Type) -> ExprId {
        self.add(ExprKind::Script(Script(function), args.to_vec()), result)
    }

    /// Stands for a value that the planner will look up by `keys`. They are its operands, so rewriting reaches them.
    pub fn placeholder(&mut self, number: usize, keys: &[ExprId], ty: Type) -> ExprId {
        let number = self.literal(Value::Int(number as i64));
        self.add(ExprKind::Call(&PLACEHOLDER, [&[number], keys].concat()), ty)
    }

    pub fn as_placeholder(&self, id: ExprId) -> Option<(usize, &[ExprId])> {
        let ExprKind::Call(function, args) = self.kind(id) else { return None };
        let &Value::Int(number) = self.as_literal(*args.first().filter(|_| **function == PLACEHOLDER)?)? else {
            return None;
        };
        Some((number as usize, &args[1..]))
    }

    /// `value`, or a fault if `count` is more than one.
    pub fn only_row(&mut self, count: ExprId, value: ExprId) -> ExprId {
        self.apply(&ONLY_ROW, vec![count, value], self.ty(value))
    }

    /// An explicit `CAST`.
    pub fn cast(&mut self, id: ExprId, to: Type) -> Result<ExprId, String> {
        let kernel = Kernel::convert(&self.arg(id), to, Conversion::Explicit)?;
        Ok(match self.ty(id) {
            from if from == to => id,
            Type::Null => self.null(to),
            _ => self.apply(kernel.function, vec![id], to),
        })
    }

    /// Converts for assignment to something of a declared type.
    pub fn coerce(&mut self, id: ExprId, to: Type) -> Result<ExprId, String> {
        Kernel::convert(&self.arg(id), to, Conversion::Assignment)?;
        self.adapt(id, to)
    }

    /// Converts an argument of a user's function: as [`Exprs::coerce`], but integers and times pass for strings.
    pub fn pass(&mut self, id: ExprId, to: Type) -> Result<ExprId, String> {
        Kernel::convert(&self.arg(id), to, Conversion::Argument)?;
        self.adapt(id, to)
    }

    /// Converts all to their common type.
    pub fn unify(&mut self, ids: &[ExprId]) -> Result<Vec<ExprId>, String> {
        let Some(common) = common_type(&self.args(ids)) else {
            return Err(format!("these have no common type: {}", list_types(ids.iter().map(|&id| self.ty(id)))));
        };
        ids.iter().map(|&id| self.adapt(id, common)).collect()
    }

    /// A conversion that the user did not write, so a constant that fails it is a mistake in the program.
    fn adapt(&mut self, id: ExprId, to: Type) -> Result<ExprId, String> {
        let converted = self.cast(id, to)?;
        if self.as_literal(id).is_some() && self.as_literal(converted).is_none() && to != Type::Text {
            return Err(format!("{} is not a valid {to}", self.show(id, &|_, _| String::new())));
        }
        Ok(converted)
    }

    fn apply(&mut self, function: &'static Function, args: Vec<ExprId>, result: Type) -> ExprId {
        let literals: Option<Vec<&Value>> = args.iter().map(|&arg| self.as_literal(arg)).collect();
        match literals.and_then(|literals| self.kernel(function, &args, result).fold(&literals)) {
            Some(value) => self.add(ExprKind::Literal(value), result),
            None => self.add(ExprKind::Call(function, args), result),
        }
    }

    pub(super) fn kernel(&self, function: &'static Function, args: &[ExprId], result: Type) -> Kernel {
        Kernel { function, parameters: args.iter().map(|&arg| self.ty(arg)).collect(), result, zone: self.zone }
    }

    pub fn arg(&self, id: ExprId) -> Arg {
        Arg { ty: self.ty(id), literal: self.as_literal(id).cloned() }
    }

    fn args(&self, ids: &[ExprId]) -> Vec<Arg> {
        ids.iter().map(|&id| self.arg(id)).collect()
    }

    pub fn kind(&self, id: ExprId) -> &ExprKind {
        &self.nodes[id.index()].kind
    }

    pub fn ty(&self, id: ExprId) -> Type {
        self.nodes[id.index()].ty
    }

    pub fn as_literal(&self, id: ExprId) -> Option<&Value> {
        match self.kind(id) {
            ExprKind::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub fn operands(&self, id: ExprId) -> &[ExprId] {
        match self.kind(id) {
            ExprKind::Call(_, args) | ExprKind::Script(_, args) => args,
            ExprKind::Column { .. } | ExprKind::Literal(_) => &[],
        }
    }

    pub fn has_scripts(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.kind, ExprKind::Script(..)))
    }

    /// Whether an expression makes strings, which may be far longer than those that it reads.
    pub fn computes_text(&self, id: ExprId) -> bool {
        self.ty(id) == Type::Text && !self.operands(id).is_empty()
    }

    pub fn any_computes_text(&self) -> bool {
        (0..self.nodes.len() as u32).any(|index| self.computes_text(ExprId(index)))
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The roots and all that they use, each once, operands first.
    pub fn reachable(&self, roots: &[ExprId]) -> Vec<ExprId> {
        self.reachable_until(roots, &mut |_| false)
    }

    /// The most calls that lie one inside another.
    pub fn depth(&self, roots: &[ExprId]) -> usize {
        let mut depths = FxHashMap::default();
        for id in self.reachable(roots) {
            depths.insert(id, self.operands(id).iter().map(|operand| depths[operand] + 1).max().unwrap_or(0));
        }
        depths.into_values().max().unwrap_or(0)
    }

    /// The parts of a condition that must all hold.
    pub fn conjuncts(&self, condition: ExprId) -> Vec<ExprId> {
        let is_part = |id| !matches!(self.kind(id), ExprKind::Call(function, _) if function.name == "and");
        self.reachable_until(&[condition], &mut { is_part }).into_iter().filter(|&id| is_part(id)).collect()
    }

    /// As [`Exprs::reachable`], but does not look inside what `is_leaf` picks.
    pub fn reachable_until(&self, roots: &[ExprId], is_leaf: &mut dyn FnMut(ExprId) -> bool) -> Vec<ExprId> {
        let mut seen = FxHashSet::default();
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            if seen.insert(id) && !is_leaf(id) {
                pending.extend(self.operands(id));
            }
        }
        let mut found: Vec<ExprId> = seen.into_iter().collect();
        found.sort_unstable();
        found
    }

    /// Rebuilds `root` from the top down. Where `replace` gives an expression, which must be of the same type, that
    /// stands for the whole subexpression. Constants fold again.
    pub fn rewrite(&mut self, root: ExprId, replace: &mut dyn FnMut(&mut Exprs, ExprId) -> Option<ExprId>) -> ExprId {
        let mut rebuilt = FxHashMap::default();
        let mut pending = vec![(root, false)];
        while let Some((id, operands_done)) = pending.pop() {
            if operands_done {
                let args = self.operands(id).iter().map(|arg| rebuilt[arg]).collect();
                let new = match self.kind(id) {
                    ExprKind::Call(function, _) => self.apply(function, args, self.ty(id)),
                    ExprKind::Script(script, _) => self.add(ExprKind::Script(script.clone(), args), self.ty(id)),
                    ExprKind::Column { .. } | ExprKind::Literal(_) => id,
                };
                rebuilt.insert(id, new);
            } else if let Entry::Vacant(entry) = rebuilt.entry(id) {
                if let Some(new) = replace(self, id) {
                    entry.insert(new);
                } else {
                    pending.push((id, true));
                    pending.extend(self.operands(id).iter().rev().map(|&arg| (arg, false)));
                }
            }
        }
        rebuilt[&root]
    }
}
