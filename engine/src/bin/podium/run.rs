//! `podium run`: plays a session to its end.

use std::io::IsTerminal;
use std::time::Duration;

use crate::args::{Format, ProgramArgs, RunArgs};
use crate::cursors;
use crate::inputs::Opened;
use crate::messages::{Failure, Teller, say};
use crate::printing::{Printing, When};
use crate::program::shown_output;
use crate::progress::Progress;
use crate::read_ahead::read_ahead;
use crate::screen::Screen;
use crate::stdin::{StandardInput, wall_time};
use podium_cursors::SpillFile;
use podium_data::Micros;
use podium_formats::parse_time;
use podium_language::plan::{ElementKind, Plan};
use podium_runtime::{Error, Mode, Next, Settings, Timeline, View, Warning};

/// How often the clock moves on while a feed is silent.
const TICK: Duration = Duration::from_millis(100);

pub fn run(args: &RunArgs) -> Result<(), Failure> {
    let (when, mut settings) = (when(args)?, Settings::new(Mode::Streamed));
    settings.timeline = match when {
        When::At(_) | When::Every(_) => Timeline::Needed,
        When::Changes => Timeline::Shown,
        When::End => Timeline::Unseen,
    };
    settings.read_ahead = read_ahead;
    settings.cursors.budget_bytes = args.memory;
    // The system removes the file however the command ends, because it has no name.
    settings.cursors.spill_to(|| Box::new(|| Ok(Box::new(tempfile::tempfile()?) as Box<dyn SpillFile>)));
    let mut opened = Opened::new(&args.program, settings, args.arrival_order)?;
    let show = args.show.clone();
    let view = View::new(None, move |plan, _| {
        let live = shown_output(plan, show.as_deref()).ok().filter(|&it| plan.outputs[it].kind != ElementKind::Cursor);
        Vec::from_iter(live.map(|output| when.watch(plan, output))).into()
    });
    opened.session.set_view(0, view);
    opened.session.settle().map_err(|error| opened.refusal(error, &opened.session.shapes()))?;
    let plan = opened.session.run().expect("it has settled").plan.clone();
    opened.say_notices(&plan);
    let output = shown_output(&plan, args.show.as_deref())?;
    check_call(args, &plan, output, &opened)?;
    if plan.outputs[output].kind == ElementKind::Cursor {
        return cursors::show(&opened.session, output, when, args);
    }
    let mut printing = Printing::new(opened.session, output, when, args.format, Teller::new(args.strict));
    play(&mut printing, opened.feed, args.format)?;
    printing.finish()?;
    // The others have been told as they happened.
    let late = printing.session.warnings().into_iter().filter(|warning| matches!(warning, Warning::Late { .. }));
    late.chain(printing.faults.warnings().map(Warning::Null)).for_each(|warning| say(&format!("warning: {warning:#}")));
    printing.teller.say_total();
    Ok(())
}

/// Until the inputs end, or the clock passes `--at`.
fn play(printing: &mut Printing, mut feed: Option<StandardInput>, format: Format) -> Result<(), Failure> {
    let (is_terminal, waits) = (std::io::stdout().is_terminal(), printing.waits_for_the_end());
    let mut screen = (feed.is_some() && format == Format::Table && waits && is_terminal).then(Screen::new);
    let mut progress = (feed.is_none() && (waits || !is_terminal)).then(|| Progress::new("Reading"));
    loop {
        let next = printing.session.next(wall_time());
        let goes_on = match printing.check(next)? {
            Next::Reading => {
                progress.iter_mut().for_each(|progress| progress.show(printing.session.progress()));
                true
            }
            Next::Event(time) => printing.play(time)?,
            Next::Awaiting(clock) if clock.map_or(Ok(true), |clock| printing.advance(clock))? => {
                match &mut screen {
                    Some(screen) => screen.redraw(printing)?,
                    None => printing.flush()?,
                }
                feed.as_mut().expect("only a feed is awaited").wait(TICK, &mut printing.session)?;
                true
            }
            Next::Awaiting(_) | Next::End => false,
        };
        if !goes_on {
            return screen.as_mut().map_or(Ok(()), Screen::clear);
        }
    }
}

fn when(args: &RunArgs) -> Result<When, Failure> {
    Ok(match (time_asked(args.at.as_deref(), &args.program)?, args.every) {
        (Some(time), _) => When::At(time),
        (_, Some(period)) => When::Every(period),
        _ if args.changes => When::Changes,
        _ => When::End,
    })
}

pub fn time_asked(at: Option<&str>, args: &ProgramArgs) -> Result<Option<Micros>, Failure> {
    let parse = |text: &str| {
        let time = parse_time(text, &args.reading.options())
            .map_err(|error| Failure::of(Error::Reading("--at".into(), error), ""))?;
        time.ok_or_else(|| {
            Failure::WrongCall(format!("--at: `{text}` is not a time; write it as 2024-05-01T10:00:00Z"))
        })
    };
    at.map(parse).transpose()
}

fn check_call(args: &RunArgs, plan: &Plan, output: usize, opened: &Opened) -> Result<(), Failure> {
    let mut named = args.program.time.iter().filter_map(|flag| flag.split_once('='));
    if let Some((name, _)) = named.find(|(name, _)| plan.input(name).is_none()) {
        return Err(Failure::WrongCall(format!("--time: the program has no input `{name}`")));
    }
    let is_timed = plan.inputs.iter().any(|input| input.timed);
    let shows_cursor = plan.outputs[output].kind == ElementKind::Cursor;
    if !is_timed && !shows_cursor && (args.at.is_some() || args.every.is_some()) {
        return Err(Failure::Refused(
            "--at and --every need events with times; name the time column with --time".into(),
        ));
    }
    for input in plan.inputs.iter().filter(|input| input.from_cursor.is_none() && opened.named(&input.name).is_none()) {
        say(&format!("notice: {0}: no data was given with --input {0}=FILE, so it is empty", input.name));
    }
    Ok(())
}
