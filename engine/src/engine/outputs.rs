use super::Engine;
use super::error::Error;
use podium_data::diagnostic::find_named;
use podium_data::{Table, Value};
use podium_language::plan::ElementKind;
use podium_runtime::{Run, Warning};

impl Engine {
    /// The names of an output's columns.
    pub fn column_names(&self, output: &str) -> Result<Vec<&str>, Error> {
        let fields = self.output_named(output)?.map(|(run, output)| &run.plan.outputs[output].fields);
        Ok(fields.into_iter().flatten().map(|field| field.name.as_str()).collect())
    }

    /// What a window holds now, in its order; the rows that a stream has produced since it was last drained; or all
    /// that a cursor gives for the files that have been loaded.
    pub fn rows(&self, output: &str) -> Result<Vec<Vec<Value>>, Error> {
        let Some((run, output)) = self.output_named(output)? else { return Ok(Vec::new()) };
        if run.plan.outputs[output].kind != ElementKind::Cursor {
            return Ok(run.flow().rows(output));
        }
        let table = self.cursor_rows(output)?;
        Ok((0..table.len()).map(|row| table.values(row).collect()).collect())
    }

    /// A stream's rows since the last drain, which it then forgets.
    pub fn drain(&mut self, stream: &str) -> Result<Vec<Vec<Value>>, Error> {
        let Some(output) = self.stream_named(stream)? else { return Ok(Vec::new()) };
        let rows = self.rows(stream)?;
        self.session.forget_rows(output);
        Ok(rows)
    }

    /// As the program spells it.
    pub(crate) fn output_name(&self, name: &str) -> Result<&str, Error> {
        match find_named(name, &self.output_names, |known| known)[..] {
            [found] => Ok(found),
            _ => self.worded(Err(podium_runtime::Error::unknown("output", name, self.output_names.iter()))),
        }
    }

    /// `None` while the program cannot be planned.
    pub(crate) fn output_named(&self, name: &str) -> Result<Option<(&Run, usize)>, Error> {
        let name = self.output_name(name)?;
        Ok(self.session.run().and_then(|run| Some((run, run.plan.output(name)?))))
    }

    pub(crate) fn stream_named(&self, name: &str) -> Result<Option<usize>, Error> {
        match self.output_named(name)? {
            Some((run, output)) if run.plan.outputs[output].kind != ElementKind::Stream => {
                Err(Error::new(format!("`{name}` is not a stream, so it cannot be drained; read its rows")))
            }
            found => Ok(found.map(|(_, output)| output)),
        }
    }

    pub(crate) fn cursor_rows(&self, output: usize) -> Result<Table, Error> {
        let mut cursor = self.worded(self.session.open_cursor(output, self.session.cursor_settings()))?;
        let (mut table, mut warnings) = (cursor.execution.empty_table(), Vec::new());
        while !cursor.execution.has_ended() {
            let mut news = Vec::new();
            self.worded(cursor.collect(&mut table, &mut news))?;
            Warning::gather(&mut warnings, news);
            if table.bytes() > podium_data::limits::OPERATOR_STATE_BYTES / 2 {
                return Err(Error::new("the cursor's rows do not fit in memory; the command line has no such limit"));
            }
        }
        self.cursor_warnings.borrow_mut().insert(output, warnings);
        Ok(table)
    }
}
