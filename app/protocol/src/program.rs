//! What the engine says about the program.

messages! {
    #[derive(Default)]
    pub struct ProgramStatus {
        /// False if it has errors or waits for data. Then the outputs are those of the last good program.
        pub running: bool,
        pub diagnostics: Vec<Diagnostic>,
        pub outputs: Vec<String>,
        /// The kind of tile that suits each of them.
        pub kinds: Vec<(String, crate::TileKind)>,
        /// The cursors that it defines, which are not among the outputs.
        pub cursors: Vec<String>,
        /// The output that is its board.
        pub board: Option<String>,
        pub completions: Vec<Completion>,
        pub misfit: Option<Misfit>,
        /// The paths of the files that it imports, whether or not they are there.
        pub imports: Vec<String>,
    }

    /// What the program needs and the data lacks.
    pub struct Misfit {
        /// Names are in backquotes.
        pub text: String,
        pub bindings: Vec<Binding>,
        /// Whether there is data for [`Request::AskAfresh`](crate::Request::AskAfresh).
        pub can_ask: bool,
    }

    /// Loaded data that would fit an input of the program, if it had that name.
    pub struct Binding {
        pub data: String,
        pub input: String,
    }

    pub struct Diagnostic {
        pub severity: Severity,
        /// Offsets in UTF-16 units, as an editor counts them.
        pub from: u32,
        pub to: u32,
        pub line: u32,
        pub column: u32,
        pub message: String,
        pub help: Option<String>,
    }

    #[derive(Copy)]
    pub enum Severity {
        Error,
        Warning,
        Notice,
    }

    pub struct Completion {
        pub label: String,
        /// The text to insert, quoted where it must be.
        pub insert: String,
        pub kind: CompletionKind,
        pub detail: String,
    }

    #[derive(Copy)]
    pub enum CompletionKind {
        Input,
        Column,
        Function,
    }
}
