//! The program that answers a question.

use podium_data::zones::TimeZone;
use podium_model::{Interpretation, Question, Versus, Written};
use podium_runtime::Session;

use super::clauses::{Writer, indented};
use super::filter::Columns;
use super::names::Names;

pub fn answer(question: Question, session: &Session, zone: &TimeZone) -> Written {
    Written { program: interpret(&question, session, zone).program, question: Some(question) }
}

pub fn interpret(question: &Question, session: &Session, zone: &TimeZone) -> Interpretation {
    Queries::of(question, "leaders", session, zone).interpretation()
}

/// What a question comes to. A filter that is refused is left out.
pub struct Queries {
    /// Each is a name and a `SELECT`. The one for all the others reads the board by its name.
    board: (String, String),
    others: Option<(String, String)>,
    refusals: Vec<Option<String>>,
}

impl Queries {
    pub fn of(question: &Question, wish: &str, session: &Session, zone: &TimeZone) -> Queries {
        let columns = Columns::of(session, &question.input, zone);
        let mut names = Names::besides(columns.fields.iter().map(|field| &field.name).chain([&question.input]));
        let (name, others) = (names.fresh(wish), names.fresh(&format!("other_than_{wish}")));
        let mut writer = Writer::new(question, &columns, names);
        let board = match question.comparison() {
            Versus::Difference(compared) => writer.difference(compared),
            _ => writer.board(),
        };
        let others = (question.has_others && question.may_have_others()).then(|| (others, writer.others(&name)));
        let refusals = question.conditions().map(|filter| columns.condition(filter).err()).collect();
        Queries { board: (name, board), others, refusals }
    }

    pub fn interpretation(self) -> Interpretation {
        let statements: Vec<_> = [&self.board].into_iter().chain(&self.others).map(statement).collect();
        Interpretation { program: statements.join("\n"), refusals: self.refusals }
    }

    pub fn board_alone(&self) -> String {
        statement(&self.board)
    }

    pub fn others_alone(&self) -> Option<String> {
        let ((board, query), (name, others)) = (&self.board, self.others.as_ref()?);
        Some(statement(&(name.clone(), format!("WITH {board} AS ({query})\nSELECT * FROM ({others})"))))
    }
}

fn statement((name, query): &(String, String)) -> String {
    format!("CREATE OUTPUT WINDOW {name} AS\n{};\n", indented(query))
}
