//! Why a session refuses something.

use podium_data::diagnostic::{Diagnostic, Severity};
use podium_formats::{ReadError, Setting};
use podium_operators::flow::Stopped;

#[derive(Debug)]
pub enum Error {
    Program(Vec<Diagnostic>),
    /// With the name of the file, or else of the input.
    Reading(String, ReadError),
    Stopped(Stopped),
    Cursor(podium_cursors::Error),
    Refused(String),
}

/// How a person settles a setting in this host, such as the flag to give.
pub type Advice = fn(Setting) -> String;

impl Error {
    /// For a name that is not among the program's inputs, or outputs.
    pub fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a String>) -> Error {
        let known: Vec<&str> = known.map(String::as_str).collect();
        Error::Refused(format!("the program has no {what} `{name}`; its {what}s are: {}", known.join(", ")))
    }

    pub fn describe(&self, program: &str, advice: Advice) -> String {
        match self {
            Error::Program(said) => {
                let errors = said.iter().filter(|said| said.severity == Severity::Error);
                let text = errors.map(|error| error.render(program)).collect::<Vec<_>>().join("\n");
                text.strip_prefix("error: ").unwrap_or(&text).into()
            }
            Error::Reading(_, error @ ReadError::Unreadable { .. }) => error.to_string(),
            Error::Reading(name, error) => {
                let advice = error.setting().map_or(String::new(), |setting| format!("; {}", advice(setting)));
                let is_elsewhere = matches!(error, ReadError::BadSetting { .. } | ReadError::InFile { .. });
                if is_elsewhere { format!("{error}{advice}") } else { format!("{name}: {error}{advice}") }
            }
            other => other.reason(),
        }
    }

    /// The bare cause, with no quotation of the program and no advice.
    pub fn reason(&self) -> String {
        match self {
            Error::Program(said) => said.first().map(|said| said.message.clone()).unwrap_or_default(),
            Error::Reading(name, error) => format!("{name}: {error}"),
            Error::Stopped(stopped) => stopped.to_string(),
            Error::Cursor(error) => error.to_string(),
            Error::Refused(reason) => reason.clone(),
        }
    }
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Error {
        Error::Stopped(stopped)
    }
}

impl From<podium_cursors::Error> for Error {
    fn from(error: podium_cursors::Error) -> Error {
        Error::Cursor(error)
    }
}
