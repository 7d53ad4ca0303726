//! What the JavaScript package calls. `engine/npm/src` is the other half, and the only caller.
//!
//! A call across the boundary is cheap only if it carries numbers. So events and results cross as doubles in a
//! buffer that both sides can see, names are resolved once, and a string crosses once and is then known by its code.

mod events;
mod results;

use js_sys::{Reflect, Uint8Array};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::{Engine, Error, LoadOptions};
use podium_data::limits::COPIED_FILE_BYTES;
use podium_data::{Cell, Pool, Type, Value};
use podium_formats::ReadError;

/// How the values of a column cross. The numbers are those of `Kind` in `engine/npm/src/crossing.ts`.
#[derive(Clone, Copy)]
enum Kind {
    None,
    Integer,
    Float,
    Text,
    Boolean,
    /// In milliseconds, as are intervals.
    Time,
    Decimal,
}

impl Kind {
    fn of(ty: Type) -> Kind {
        match ty {
            Type::Null => Kind::None,
            Type::Int => Kind::Integer,
            Type::Float => Kind::Float,
            Type::Text => Kind::Text,
            Type::Bool => Kind::Boolean,
            Type::Time | Type::Interval => Kind::Time,
            Type::Decimal { .. } => Kind::Decimal,
        }
    }
}

/// Integers up to this are exact as doubles, and so are their neighbours.
const SAFE_INTEGER: i64 = (1 << 53) - 1;

#[wasm_bindgen]
pub struct Core {
    engine: Engine,
    /// The strings that JavaScript knows by code.
    pool: Pool,
    staging: events::Staging,
    results: Vec<results::Cached>,
    changes: Vec<f64>,
    /// Why the last `push` or `read` failed. Returning a `Result` would cost every call an allocation.
    failure: Option<Error>,
}

impl From<Error> for JsValue {
    fn from(error: Error) -> JsValue {
        let thrown = js_sys::Error::new(&error.to_string());
        for (name, value) in
            error.position().into_iter().flat_map(|(line, column)| [("line", line), ("column", column)])
        {
            Reflect::set(&thrown, &name.into(), &(value as f64).into()).expect("an Error takes any property");
        }
        thrown.into()
    }
}

fn paired<'a>(names: &'a [String], values: &'a [String]) -> Vec<(&'a str, &'a str)> {
    names.iter().zip(values).map(|(name, value)| (&name[..], &value[..])).collect()
}

#[wasm_bindgen(js_name = lendDecoders)]
pub fn lend_decoders(find: js_sys::Function) {
    crate::engine::decoders::lend(find);
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(
        program: &str,
        paths: Vec<String>,
        texts: Vec<String>,
        cursors: Vec<String>,
        time_columns: Vec<String>,
        timezone: Option<String>,
    ) -> Result<Core, Error> {
        let mut engine = Engine::build(program, &paired(&paths, &texts), &paired(&cursors, &time_columns))?;
        timezone.iter().try_for_each(|name| engine.set_timezone(name))?;
        Ok(Core {
            engine,
            pool: Pool::default(),
            staging: Default::default(),
            results: Vec::new(),
            changes: Vec::new(),
            failure: None,
        })
    }

    #[wasm_bindgen(unchecked_return_type = "Error")]
    pub fn failure(&mut self) -> JsValue {
        self.failure.take().map_or(JsValue::UNDEFINED, JsValue::from)
    }

    /// The answer is JSON, and so are the options but for the two times, since JSON would make NaN a null.
    pub fn load(
        &mut self,
        input: &str,
        bytes: &Uint8Array,
        options: &str,
        until: Option<f64>,
        arrived_at: Option<f64>,
    ) -> Result<String, Error> {
        if u64::from(bytes.length()) > COPIED_FILE_BYTES {
            return Err(Error::new(ReadError::FileTooLarge { limit: COPIED_FILE_BYTES }.to_string()));
        }
        let options: LoadOptions =
            serde_json::from_str(options).map_err(|error| Error::new(format!("wrong options: {error}")))?;
        let (until, arrived_at) = (until.map(events::time).transpose()?, arrived_at.map(events::time).transpose()?);
        let loaded = self.engine.load_owned(input, bytes.to_vec(), LoadOptions { until, arrived_at, ..options })?;
        let rejected: Vec<_> =
            loaded.rejected.iter().map(|row| json!({ "line": row.line, "reason": row.reason })).collect();
        let (rows, time, count, notices) = (loaded.rows, loaded.time, loaded.rejected_count, loaded.notices);
        Ok(json!({ "rows": rows, "time": time, "rejected": rejected, "rejectedCount": count, "notices": notices })
            .to_string())
    }

    pub fn advance(&mut self, epoch_ms: f64) -> Result<(), Error> {
        self.engine.advance(events::time(epoch_ms)?)
    }

    /// Takes the value as text, or else as a number in the units of its [`Kind`]. With neither, it is NULL.
    pub fn set(&mut self, parameter: &str, text: Option<String>, number: Option<f64>) -> Result<(), Error> {
        let ty = self.engine.worded(self.engine.session.parameter(parameter))?.ty;
        let value = match (text, number, ty) {
            (Some(text), ..) => Value::Text(text.into()),
            (_, Some(number), Type::Time) => Value::Time(events::time(number)?),
            (_, Some(number), Type::Interval) => Value::Interval(events::time(number)?),
            (_, Some(number), Type::Int) if number.is_finite() && number.abs() > SAFE_INTEGER as f64 => {
                return Err(Error::new(format!("{number} is too large to be exact; set `{parameter}` to a BigInt")));
            }
            (_, Some(number), _) => Value::Text(number.to_string().into()),
            (None, None, _) => Value::Null,
        };
        self.engine.set(parameter, &value)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.engine.warnings()
    }

    pub fn code(&mut self, text: &str) -> u32 {
        self.pool.intern(text).0 as u32
    }

    #[wasm_bindgen(unchecked_return_type = "string")]
    pub fn text(&self, code: u32) -> JsValue {
        JsValue::from_str(self.pool.text(Cell(code.into())))
    }

    /// Makes every code void.
    #[wasm_bindgen(js_name = forgetTexts)]
    pub fn forget_texts(&mut self) {
        self.pool = Pool::default();
        self.results.clear();
    }
}
