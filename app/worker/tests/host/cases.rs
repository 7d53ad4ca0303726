//! The engine's cases, with the page's requests in place of the command line's flags.

#[path = "../../../../engine/tests/cases/reader.rs"]
mod reader;

use std::path::Path;

use podium_formats::{Options, RowFormat, RowWriter, parse_time};
use podium_language::plan::ElementKind;
use podium_operators::flow::Watch;
use podium_runtime::{Data, LoadedInput, SourceSpec, WallTime};

use self::reader::{Case, check_all, same_rows};
use super::*;

/// 2026-01-01, when feeds arrive.
const TODAY: Millis = 1_767_225_600_000.0;
/// A case may show an input or a `LOCAL` element, which the page's own views leave out.
const SHOWN: podium_runtime::ViewId = 100;

#[test]
fn every_case_gives_the_same_rows_in_the_worker() {
    check_all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../engine/tests/cases"), |case| {
        case.runs()
            .into_iter()
            .try_for_each(|(args, rows)| check(case, &Flags(&args), rows).map_err(|why| format!("{args:?} {why}")))
    });
}

struct Flags<'a>(&'a [String]);

impl Flags<'_> {
    fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|word| word == flag)
    }

    fn all(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.0.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }

    fn get(&self, flag: &str) -> Option<String> {
        self.all(flag).last().map(String::from)
    }

    /// A column that is named for every input is not for cursors.
    fn read_options(&self, input: &str, is_cursor: bool) -> ReadOptions {
        let own = self.all("--time").find_map(|flag| flag.strip_prefix(input)?.strip_prefix('='));
        let time = match own.or(self.all("--time").find(|flag| !is_cursor && !flag.contains('='))) {
            None if !self.has("--time") => TimeColumn::Guess,
            None | Some("none") => TimeColumn::None,
            Some(column) => TimeColumn::Named(column.into()),
        };
        ReadOptions {
            time,
            encoding: self.get("--encoding"),
            zone: self.get("--timezone"),
            time_format: self.get("--time-format"),
            separator: self.get("--separator").map(|text| text.parse().unwrap_or('\t')),
            decimal_mark: self.get("--decimal-mark").map(|text| text.parse().unwrap()),
            header_line: self.get("--header").map(|line| line.parse().unwrap_or(0)),
            pattern: self.get("--pattern"),
            year: self.get("--year").map(|year| year.parse().unwrap()),
            unpivot: if self.has("--unpivot") { Unpivot::Yes } else { Unpivot::No },
            ..ReadOptions::default()
        }
    }
}

fn check(case: &Case, flags: &Flags, rows: Option<&str>) -> Result<(), String> {
    let mut page = open(case, flags);
    let Some(rows) = rows else {
        return result(&mut page, flags, None)
            .map_or(Ok(()), |rows| Err(format!("expected a refusal but got\n{rows}")));
    };
    let is_log = flags.has("--changes");
    let moments =
        if is_log || flags.has("--every") { moments(rows, is_log) } else { vec![(flags.get("--at"), rows.into())] };
    for (at, rows) in moments {
        let mut got = result(&mut page, flags, at.as_deref())?;
        if is_log {
            let mut lines: Vec<&str> = got.split_inclusive('\n').collect();
            lines.sort();
            got = lines.concat();
        }
        if !same_rows(&rows, &got, &case.text) {
            return Err(format!("expected\n{rows}but got\n{got}"));
        }
    }
    explain_leader(&mut page)
}

/// Whatever the program, the first row of its board can be selected, and is then found where the board has it.
fn explain_leader(page: &mut Page) -> Result<(), String> {
    let boards = page.frame().boards.into_iter().flat_map(|boards| boards.boards);
    let Some(leader) = boards.flat_map(|board| board.rows).next() else { return Ok(()) };
    page.view.selected = Some(leader.key);
    page.frame();
    match page.frame().selected.map(|selected| selected.rank) {
        Some(rank) if rank == Some(leader.rank) => Ok(()),
        other => Err(format!("the leader's detail has the rank {other:?}")),
    }
}

/// The rows at each time of a log of changes, whose first column is their key, or of a series of results.
fn moments(rows: &str, is_log: bool) -> Vec<(Option<String>, String)> {
    let lead = 1 + usize::from(is_log);
    let lines: Vec<Vec<&str>> = rows.lines().map(|line| line.splitn(lead + 1, ',').collect()).collect();
    let mut held = std::collections::BTreeMap::new();
    let moment = |lines_then: &[Vec<&str>]| {
        held.retain(|_, _| is_log);
        for (index, line) in lines_then.iter().enumerate() {
            let key = if is_log { (0, line[2].split(',').next().map(String::from)) } else { (index, None) };
            held.insert(key, (!is_log || line[1] != "delete").then(|| format!("{}\n", line[lead])));
        }
        let at = Some(lines_then[0][0].to_owned()).filter(|at| at != "NULL");
        (at, format!("{}\n{}", lines[0][lead], held.values().flatten().cloned().collect::<String>()))
    };
    lines[1..].chunk_by(|a, b| a[0] == b[0]).map(moment).collect()
}

fn open(case: &Case, flags: &Flags) -> Page {
    let piped = flags.all("--input").map(|flag| (flag.trim_end_matches("=-"), "-", case.stdin.clone().into_bytes()));
    let piped = piped.chain((!case.feed.is_empty()).then(|| ("e", "-", case.feed.concat().into_bytes())));
    let inputs = podium_language::plan::inputs(&case.program).unwrap_or_default();
    let (mut sources, mut bytes) = (Vec::new(), Vec::new());
    for (id, (input, file, data)) in (1..).zip(piped.chain(case.files())) {
        let is_cursor = inputs.iter().any(|used| used.name == input && used.is_cursor);
        let message = |text: &str| FeedMessage::new(text, TODAY);
        let origin = match file == "-" && !is_cursor {
            true => {
                let typed = String::from_utf8_lossy(&data).lines().map(message).collect();
                Origin::Feed(Feed { kind: FeedKind::Typed, typed, ..Feed::default() })
            }
            false => Origin::File,
        };
        sources.push(Source { options: flags.read_options(input, is_cursor), ..source(id, input, origin) });
        bytes.push(Some(Arc::new(data) as Arc<dyn Bytes>));
    }
    let mut page = Page::new();
    page.now.set(TODAY);
    flags.get("--timezone").into_iter().for_each(|zone| page.host.handle(Request::SetZone(zone), Vec::new()));
    for (cursor, column) in flags.all("--time").filter_map(|flag| flag.split_once('=')) {
        if sources.iter().all(|source| source.input != cursor) {
            let time = podium_formats::TimeColumn::from_name(column);
            page.host.session().set_cursor_options(cursor, Options { time, ..Options::default() });
        }
    }
    let show = flags.get("--show");
    let view = podium_runtime::View::new(None, move |plan, _| {
        let output = show.as_ref().map_or(plan.default_output(), |name| plan.output(name));
        Vec::from_iter(output.filter(|&it| plan.outputs[it].kind != ElementKind::Cursor).map(Watch::rows)).into()
    });
    page.host.session().set_view(SHOWN, view);
    page.host.handle(Request::SetSources(sources.clone()), bytes.clone());
    page.set_program(&case.program);
    // On the command line, it is enough that some input has the time column.
    let lacks_it = |status: &SourceStatus| matches!(&status.state, SourceState::Failed { message, .. } if message.contains("no time column"));
    let statuses = latest!(page, Reply::Sources(statuses) => statuses);
    if !statuses.iter().all(lacks_it) {
        sources
            .iter_mut()
            .zip(&statuses)
            .filter(|(_, status)| lacks_it(status))
            .for_each(|(source, _)| source.options.time = TimeColumn::None);
        page.host.handle(Request::SetSources(sources.clone()), bytes.clone());
        page.settle();
    }
    // Like the times of a cursor, this is a choice that the session has and the page does not offer.
    if flags.has("--arrival-order") {
        let session = page.host.session();
        let as_it_comes = |((source, bytes), (_, loaded)): ((&Source, _), (_, &LoadedInput))| SourceSpec {
            arrived_at: Some(WallTime::from_millis(TODAY)),
            ..SourceSpec::new(source.id, &source.input, &source.label, Data::File(bytes), loaded.options().clone())
        };
        let specs = sources.iter().zip(bytes).zip(session.loaded()).map(as_it_comes).collect();
        session.set_sources(specs);
        page.settle();
    }
    page
}

/// The shown rows as JSON Lines, or why the page has none to show.
fn result(page: &mut Page, flags: &Flags, at: Option<&str>) -> Result<String, String> {
    let statuses = latest!(page, Reply::Sources(statuses) => statuses);
    if let Some(failed) =
        statuses.iter().find(|it| it.state != SourceState::Ready || flags.has("--strict") && it.rejected > 0)
    {
        return Err(format!("{:?} {:?}", failed.state, failed.rejected_samples));
    }
    if !page.status().running {
        return Err(format!("{:?}", page.status().diagnostics));
    }
    let options =
        Options { timezone: flags.get("--timezone"), time_format: flags.get("--time-format"), ..Options::default() };
    let last_event = latest!(page, Reply::Timeline(timeline) => timeline).last_event;
    let at = at.map(|at| parse_time(at, &options).unwrap().unwrap());
    let snapshot = match at {
        Some(time) => page.press(Transport::Seek(time as Millis / 1000.0)),
        // A feed's end is the present, by when its windows have emptied.
        None if page.host.session().store().has_feed() => page.press(Transport::Seek(last_event)),
        None => page.press(Transport::End),
    };
    let is_refused = flags.has("--strict") && !snapshot.warnings.is_empty();
    if let Some(why) = snapshot.stopped.or(is_refused.then(|| snapshot.warnings.concat())) {
        return Err(why);
    }
    let session = page.host.session();
    // The timeline ends when the windows have emptied, and a timer goes on.
    if let Some(time) = at.filter(|&time| snapshot.playhead.at < time as Millis / 1000.0) {
        while !session.seek(session.store().at(time), 1000) {}
    }
    let (run, show) = (session.run().unwrap(), flags.get("--show"));
    let output = show.map_or(run.plan.default_output(), |name| run.plan.output(&name)).ok_or("no such output")?;
    let mut writer = RowWriter::new(RowFormat::JsonLines, &run.plan.outputs[output].fields);
    if run.plan.outputs[output].kind == ElementKind::Cursor {
        let mut cursor = session.open_cursor(output, session.cursor_settings()).map_err(|error| error.reason())?;
        while !cursor.execution.has_ended() {
            cursor.step(100, &mut Vec::new()).map_err(|error| error.reason())?;
            (0..cursor.execution.row_count()).for_each(|row| writer.row(cursor.execution.values(row)));
        }
        let settings = podium_runtime::CursorSettings { copies_as_written: true, ..session.cursor_settings().clone() };
        let (mut copying, mut rows) = (session.open_cursor(output, &settings).unwrap(), 0);
        while !copying.execution.has_ended() {
            copying.step(100, &mut Vec::new()).unwrap();
            rows += copying.execution.row_count();
        }
        assert_eq!(rows, writer.bytes.iter().filter(|&&byte| byte == b'\n').count(), "spellings change no row");
    } else {
        run.flow().rows(output).into_iter().for_each(|row| writer.row(row));
    }
    Ok(writer.into_text())
}
