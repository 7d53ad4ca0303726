//! What a result is a result of, and whether that is still what a person has chosen.
//!
//! The page and the worker each keep [`Choices`], by noting the same requests. Results carry the worker's, so they are
//! current exactly when those equal the page's and the worker has admitted to no flaw. No panel decides for itself.

use crate::Request;

messages! {
    /// The program, the data, the source and the clock, each as a number that changes whenever it is chosen anew.
    #[derive(Copy, Default)]
    pub struct Choices {
        /// With the zone, the tiles and what narrows them.
        program: u32,
        /// The worker writes a program for new data unasked, which no count of requests would show.
        text: u32,
        data: u32,
        source: u32,
        clock: u32,
        is_from_server: bool,
    }

    #[derive(Default)]
    pub struct Provenance {
        /// What the worker had been asked when it read the results.
        pub choices: Choices,
        /// How they fall short of that.
        pub flaw: Option<Staleness>,
        /// The same for the boards, which are all that a server gives.
        pub flaw_of_boards: Option<Staleness>,
    }

    /// Why a result is not current.
    pub enum Staleness {
        Reading,
        Running,
        Moving,
        /// It is of an earlier program, because the present one has errors or waits for data.
        LastGood,
        /// The source with this label could not be read.
        Unread(String),
        Stopped,
        /// It is of the tab's data, while the board is a server's.
        Sample,
        /// The server has given no rows yet.
        ServerAsked,
        /// The server's rows are of this other moment.
        ServerBehind(String),
        ServerFailed,
        EngineSilent,
        EngineStarting,
        EngineDown,
    }
}

impl Choices {
    /// To be called with every request that the worker gets.
    pub fn note(&mut self, request: &Request) {
        let count = match request {
            Request::SetProgram { text, .. } => {
                *self = self.with_text(text);
                &mut self.program
            }
            Request::SetImports(_) | Request::SetBoard(_) | Request::SetDashboard(_) | Request::SetZone(_) => {
                &mut self.program
            }
            // The controls show these at once, though the program follows only with the answer.
            Request::Ask(_) | Request::AskAfresh | Request::DrillDown { .. } | Request::ResizeWindow(_) => {
                &mut self.program
            }
            Request::SetSources(_) => &mut self.data,
            Request::SetConnection(connection) => {
                self.is_from_server = connection.is_some();
                &mut self.source
            }
            Request::Transport(_) => &mut self.clock,
            _ => return,
        };
        *count = count.wrapping_add(1);
    }

    pub fn with_text(self, program: &str) -> Self {
        let text = program.bytes().fold(0, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Choices { text, ..self }
    }

    pub fn is_from_server(self) -> bool {
        self.is_from_server
    }

    /// Why a file of these may no longer be handed over. It is of the moment at which it was asked for, so the clock may
    /// have moved.
    pub fn overtaken_by(self, chosen: Choices) -> Option<Staleness> {
        self.lag_behind(Choices { clock: self.clock, ..chosen })
    }

    /// What the worker has yet to do, to get from these to `chosen`.
    fn lag_behind(self, chosen: Choices) -> Option<Staleness> {
        if self.data != chosen.data {
            Some(Staleness::Reading)
        } else if (self.program, self.text, self.source) != (chosen.program, chosen.text, chosen.source) {
            Some(Staleness::Running)
        } else {
            (self.clock != chosen.clock).then_some(Staleness::Moving)
        }
    }
}

/// Which of the results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// The boards and their totals.
    Boards,
    /// All else: tables, charts, explanations and files.
    Details,
}

impl Provenance {
    /// `None` if the results are current.
    pub fn staleness(&self, subject: Subject, chosen: Choices) -> Option<Staleness> {
        let flaw = match subject {
            Subject::Boards => &self.flaw_of_boards,
            Subject::Details => &self.flaw,
        };
        match (self.choices.lag_behind(chosen), flaw) {
            // Moving mends no program, and finds no data.
            (Some(Staleness::Moving), Some(flaw)) if !flaw.is_passing() => Some(flaw.clone()),
            (lag, flaw) => lag.or_else(|| flaw.clone()),
        }
    }
}

impl Staleness {
    /// Whether it ends by itself, and usually at once.
    pub fn is_passing(&self) -> bool {
        use Staleness::*;
        matches!(self, Reading | Running | Moving | ServerAsked | ServerBehind(_))
    }

    pub fn label(&self) -> &'static str {
        use Staleness::*;
        match self {
            Reading | Running | Moving | ServerBehind(_) | EngineStarting | EngineSilent => "Out of date",
            EngineDown => "Stopped",
            LastGood => "Last good result",
            Unread(_) | Stopped => "Incomplete",
            Sample | ServerAsked | ServerFailed => "This tab’s data",
        }
    }

    pub fn reason(&self) -> String {
        use Staleness::*;
        match self {
            Reading => "The data is still being read.".into(),
            Running => "The program is still being run.".into(),
            Moving => "The replay is still on its way to the chosen moment.".into(),
            LastGood => "The present program does not run.".into(),
            Unread(label) => format!("“{label}” could not be read."),
            Stopped => "Part of the program has stopped.".into(),
            Sample => "Only the board comes from ClickHouse.".into(),
            ServerAsked => "ClickHouse has not answered yet.".into(),
            ServerBehind(as_of) => format!("ClickHouse has not answered yet. These rows are as of {as_of}."),
            ServerFailed => "ClickHouse failed.".into(),
            EngineSilent => "The engine is busy, and has not answered for a while.".into(),
            EngineStarting => "The engine is starting.".into(),
            EngineDown => "The engine is not running.".into(),
        }
    }

    /// What is said in place of a download.
    pub fn refusal(&self) -> String {
        let advice = if *self == Staleness::Sample { " Disconnect to download this tab’s results." } else { "" };
        format!("Nothing was downloaded, because the result is not current. {}{advice}", self.reason())
    }
}
