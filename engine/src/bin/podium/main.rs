//! The command line: the only part of the engine that touches files, the terminal or the wall clock.

mod args;
mod clickhouse;
mod client;
mod cursors;
mod files;
mod inputs;
mod messages;
mod output;
mod printing;
mod program;
mod progress;
mod read_ahead;
mod relay;
mod run;
mod screen;
mod stdin;
mod stdout;

use std::process::ExitCode;

use args::{Call, Command, ProgramArgs};
use inputs::Opened;
use messages::{Failure, printable, say};
use podium_runtime::{Mode, Settings};

fn main() -> ExitCode {
    let outcome = match Call::from_flags() {
        // With nowhere to put a result, there is no point in working for one.
        Ok(call) => stdout::print(&[]).and_then(|()| obey(call.command)),
        Err(wrong_call) if wrong_call.use_stderr() => wrong_call.exit(),
        Err(help) => stdout::print(help.render().to_string().as_bytes()),
    };
    let (text, code) = match outcome {
        Ok(()) | Err(Failure::OutputClosed) => return ExitCode::SUCCESS,
        Err(Failure::Diagnosed(text)) => (text, 1),
        Err(Failure::Refused(reason)) => (format!("error: {reason}"), 1),
        Err(Failure::WrongCall(reason)) => (format!("error: {reason}"), 2),
    };
    say(&text);
    ExitCode::from(code)
}

fn obey(command: Command) -> Result<(), Failure> {
    match command {
        Command::Run(ref args) if let Some(url) = &args.clickhouse => clickhouse::run(args, url),
        Command::Run(args) => run::run(&args),
        Command::Explain(args) => explain(&args),
        Command::Sql(args) => clickhouse::sql(&args),
        Command::Relay(args) => relay::relay(&args),
    }
}

fn explain(args: &ProgramArgs) -> Result<(), Failure> {
    let opened = Opened::new(args, Settings::new(Mode::Streamed), false)?;
    let plan = opened.plan_for(&opened.session.shapes())?;
    let text = podium_cursors::explain(&plan) + &plan.explain();
    stdout::print(format!("{}\n", printable(text.trim_end(), "\n")).as_bytes())
}
