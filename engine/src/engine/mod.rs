//! The public way to run a program, which the JavaScript package wraps. It words what a [`Session`] does.

pub(crate) mod decoders;
mod error;
mod load;
mod outputs;
pub(crate) mod push;
mod zone;

use std::cell::RefCell;
use std::collections::BTreeMap;

pub use error::Error;
pub use load::{LoadOptions, Loaded};

use podium_data::Value;
use podium_data::diagnostic::find_named;
use podium_data::limits::{COPIED_FILE_BYTES, OPERATOR_STATE_BYTES, TIMES, WASM_MEMORY_BYTES};
use podium_formats::{Options, TimeColumn};
use podium_runtime::{Mode, Session, Settings, View, Warning};

/// A running program. Events go in, the clock moves, and each output is kept up to date.
///
/// It reads no file and no clock, and keeps only what its windows hold.
///
/// ```
/// use podium_engine::{Engine, LoadOptions, Value};
///
/// let mut engine = Engine::new(
///     "CREATE INPUT STREAM clicks SCHEMA (person string);
///      CREATE OUTPUT WINDOW leader AS
///        SELECT person, count(*) AS n FROM clicks KEEP 10 SECONDS GROUP BY person ORDER BY n DESC LIMIT 1;",
/// )?;
/// let file = "ts,person\n2024-05-01T10:00:00Z,ash\n2024-05-01T10:00:01Z,ash\n";
/// engine.load("clicks", file.as_bytes(), &LoadOptions::default())?;
/// engine.push("clicks", &[("person", &[Value::Text("birch".into())])], Some(&[1_714_557_605_000_000]))?;
/// assert_eq!(engine.rows("leader")?, [[Value::Text("ash".into()), Value::Int(2)]]);
///
/// engine.advance(1_714_557_611_000_000)?;
/// assert_eq!(engine.rows("leader")?, [[Value::Text("birch".into()), Value::Int(1)]]);
/// # Ok::<(), podium_engine::Error>(())
/// ```
pub struct Engine {
    pub(crate) session: Session,
    output_names: Vec<String>,
    zone: Option<zone::Chosen>,
    /// By input: how many events have been pushed.
    pushed: Vec<u64>,
    /// By output, from the last time that each cursor was read.
    cursor_warnings: RefCell<BTreeMap<usize, Vec<Warning>>>,
}

impl Engine {
    /// Checks a program. Names in an input that declares no schema are checked at its first data, and outputs
    /// have no rows until every such input has had some.
    pub fn new(program: &str) -> Result<Engine, Error> {
        Engine::with_cursor_times(program, &[])
    }

    /// For a program whose windows read cursors. Each pair is such a cursor, and the column that has its rows' times.
    pub fn with_cursor_times(program: &str, times: &[(&str, &str)]) -> Result<Engine, Error> {
        Engine::build(program, &[], times)
    }

    /// For a program that has `IMPORT`. Each pair is a file's path from the program's own folder, and its text.
    pub fn with_files(program: &str, files: &[(&str, &str)]) -> Result<Engine, Error> {
        Engine::build(program, files, &[])
    }

    pub(crate) fn build(program: &str, files: &[(&str, &str)], times: &[(&str, &str)]) -> Result<Engine, Error> {
        let mut settings = Settings { decoders: decoders::available(), ..Settings::new(Mode::Loaded) };
        // Files are held while they are merged, and WebAssembly aborts when its memory runs out.
        if cfg!(target_family = "wasm") {
            (settings.max_file_bytes, settings.memory_bytes) = (Some(COPIED_FILE_BYTES), WASM_MEMORY_BYTES);
        }
        // It has no file to spill to.
        settings.cursors.budget_bytes = OPERATOR_STATE_BYTES;
        let mut session = Session::new(settings);
        session.set_program(program);
        session.set_files(files.iter().map(|&(path, text)| (path.into(), text.into())).collect());
        session.set_view(0, View::of_outputs(|_| false));
        for (cursor, column) in times {
            session.set_cursor_options(
                cursor,
                Options { time: TimeColumn::Named((*column).into()), ..Options::default() },
            );
        }
        session.settle().map_err(|error| Error::of(&error, program))?;
        let program = session.program();
        let (output_names, pushed) = (program.output_names(), vec![0; session.program_inputs().len()]);
        for (name, _) in times {
            if find_named(name, program.cursor_names(), |known| known).is_empty() {
                return Err(Error::new(format!("the program declares no cursor `{name}` to give a time column to")));
            }
        }
        Ok(Engine { session, output_names, zone: None, pushed, cursor_warnings: RefCell::default() })
    }

    /// Moves the clock on to a time, in microseconds since the Unix epoch. It never moves back.
    pub fn advance(&mut self, time: i64) -> Result<(), Error> {
        if !TIMES.contains(&time) {
            return Err(push::bad_time(time));
        }
        let outcome = self.session.advance(time);
        self.worded(outcome)
    }

    /// Gives a declared `PARAMETER` another value. Results become what they would be had it always had that one. Where
    /// that would need events that are no longer kept, it is an error, and nothing changes.
    pub fn set(&mut self, parameter: &str, value: &Value) -> Result<(), Error> {
        let ty = self.worded(self.session.parameter(parameter))?.ty;
        let value = self.time_in_zone(value, ty).unwrap_or_else(|| value.clone());
        let outcome = self.session.set_parameter(parameter, &value).and_then(|()| self.session.settle());
        self.worded(outcome).map(drop)
    }

    /// What has gone amiss so far, for a person to read: late events, rows refused by a window, values that became
    /// NULL, and notices about the program.
    pub fn warnings(&self) -> Vec<String> {
        let notices = self.session.run().into_iter().flat_map(|run| &run.plan.notices);
        let of_cursors: Vec<Warning> = self.cursor_warnings.borrow().values().flatten().cloned().collect();
        let warnings = self.session.warnings().into_iter().chain(of_cursors).map(|warning| warning.to_string());
        notices.map(|notice| notice.render(self.session.text())).chain(warnings).collect()
    }

    #[inline]
    pub(crate) fn worded<T>(&self, outcome: Result<T, podium_runtime::Error>) -> Result<T, Error> {
        outcome.map_err(|error| Error::of(&error, self.session.text()))
    }
}
