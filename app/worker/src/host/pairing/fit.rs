//! Whether data could be the input that a program reads, and what to say when an input has none.

use podium_data::diagnostic::find_named;
use podium_formats::{ReadError, find_column, takes_declared_names};
use podium_language::plan::{InputUse, Shape};
use podium_protocol::{Binding, Misfit, Severity};
use podium_runtime::LoadState;

use super::Host;

const MOST_BINDINGS: usize = 4;

impl Host {
    /// The inputs of the program that no source is named for.
    pub(super) fn unfed_inputs(&self) -> Vec<InputUse> {
        let is_fed = |input: &&InputUse| !find_named(&input.name, &self.sources, |source| &source.input).is_empty();
        self.session.program_inputs().iter().filter(|input| !is_fed(input)).cloned().collect()
    }

    /// Whether the program would run if `data` were called as `input` is. While other inputs have no data either, only
    /// declared columns can tell.
    pub(super) fn would_fit(&self, data: &Shape, input: &InputUse) -> bool {
        let mut shapes = self.session.shapes();
        // Only the first of the files that a program does not read has been given times.
        let may_be_timed = shapes.len() > 1;
        for shape in &mut shapes {
            shape.timed |= may_be_timed;
            if shape.name == data.name {
                shape.name.clone_from(&input.name);
            }
        }
        let awaits_others = self.unfed_inputs().iter().any(|other| other.name != input.name && other.fields.is_none());
        let names_columns = takes_declared_names(&data.fields, &input.declared());
        lacking(data, input).is_empty() && (awaits_others || names_columns || self.session.plan_for(&shapes).is_ok())
    }

    pub(in crate::host) fn misfit(&self, said: &[podium_protocol::Diagnostic]) -> Option<Misfit> {
        if self.sources.iter().any(|source| source.input.is_empty()) {
            return None;
        }
        let mut has_unread = false;
        for source in &self.sources {
            match self.session.load_state(source.id) {
                LoadState::Failed(error) if matches!(error.cause(), ReadError::MissingColumn { .. }) => {
                    return Some(does_not_fit(&error.cause().to_string()));
                }
                state => has_unread |= !matches!(state, LoadState::Ready),
            }
        }
        let shapes = if self.session.is_stale() { Vec::new() } else { self.session.shapes() };
        let has_errors = said.iter().find(|said| said.severity == Severity::Error);
        // While a program is being typed its last good board stays, and its errors are the editor's to show.
        let is_being_typed = has_errors.is_some()
            && self.session.run().is_some_and(|run| !run.text().trim().is_empty())
            && self.pairing.kept.as_deref() != Some(self.session.text());
        let unfed = self.unfed_inputs();
        if unfed.is_empty() {
            let error = has_errors.filter(|_| !is_being_typed && !has_unread && !shapes.is_empty())?;
            return self.session.is_well_formed().then(|| does_not_fit(&error.message));
        }
        let is_read =
            |shape: &&Shape| !find_named(&shape.name, self.session.program_inputs(), |it| &it.name).is_empty();
        let spare: Vec<&Shape> = shapes.iter().filter(|shape| !is_read(shape)).collect();
        let is_half_typed = |data: &Shape, input: &InputUse| is_being_typed && data.name.starts_with(&input.name);
        let pairs = unfed.iter().flat_map(|input| spare.iter().map(move |data| (*data, input)));
        let fitting = pairs.filter(|(data, input)| !is_half_typed(data, input) && self.would_fit(data, input));
        let binding =
            |(data, input): (&Shape, &InputUse)| Binding { data: data.name.clone(), input: input.name.clone() };
        let bindings: Vec<Binding> = fitting.take(MOST_BINDINGS).map(binding).collect();
        if is_being_typed && bindings.is_empty() {
            return None;
        }
        let wanted = listed(unfed.iter().map(|input| &input.name));
        let text = match (&spare[..], &unfed[..]) {
            ([], _) => format!("The program reads {wanted}, for which there is no data yet."),
            ([data], [input]) if let missing @ [_, ..] = &lacking(data, input)[..] => {
                let (name, missing) = (&data.name, listed(missing));
                format!("The program reads {wanted}, but the data is called `{name}` and lacks {missing}.")
            }
            _ => format!(
                "The program reads {wanted}, but the data is called {}.",
                listed(spare.iter().map(|it| &it.name))
            ),
        };
        Some(Misfit { text, bindings, can_ask: !shapes.is_empty() })
    }
}

fn does_not_fit(reason: &str) -> Misfit {
    Misfit { text: format!("The program does not fit this data: {reason}."), bindings: Vec::new(), can_ask: true }
}

/// The columns that `input` declares and `data` does not have.
pub(super) fn lacking(data: &Shape, input: &InputUse) -> Vec<String> {
    let declared = input.declared();
    let is_missing = |name: &String| find_column(name, data.fields.iter().map(|field| &field.name)).is_none();
    match takes_declared_names(&data.fields, &declared) {
        true => Vec::new(),
        false => declared.into_iter().map(|field| field.name).filter(is_missing).collect(),
    }
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    podium_data::words::joined(names.into_iter().map(|name| format!("`{name}`")).collect())
}
