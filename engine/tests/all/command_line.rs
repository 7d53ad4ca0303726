//! What a case cannot show: formats, exit codes, pipes that stay open, and limits.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use podium_data::limits::{COLUMNS, NESTING_DEPTH, PROGRAM_BYTES};
use tempfile::TempDir;

/// A folder with the program `p.sql` and the data `e.csv`.
fn folder(program: &str, data: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("p.sql"), program).unwrap();
    fs::write(folder.path().join("e.csv"), data).unwrap();
    folder
}

/// Starts a shell command in which `podium` is ours.
fn start(folder: &TempDir, command: &str) -> Child {
    let mut shell = Command::new("bash");
    shell.arg("-c").arg(format!("podium() {{ \"$0\" \"$@\"; }}; {command}")).arg(env!("CARGO_BIN_EXE_podium"));
    shell.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit code, standard output and standard error.
fn run(folder: &TempDir, command: &str) -> (i32, String, String) {
    let output = start(folder, command).wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn each_format_keeps_text_as_text() {
    let data = "{\"who\":\"\\u001b[2Ja,\\\"b\\\"\\n\",\"v\":-1.5}\n{\"who\":\"樹\",\"v\":null}\n";
    let folder = folder("SELECT who, v FROM e;", data);
    let printed = |format| run(&folder, &format!("podium run p.sql --input e=e.csv --format {format}")).1;
    assert_eq!(printed("jsonl"), data);
    assert_eq!(printed("csv"), "who,v\n\"\x1b[2Ja,\"\"b\"\"\n\",-1.5\n樹,\n");
    let table =
        ["who                  v", "----------------  ----", r#"\u{1b}[2Ja,"b"\n  -1.5"#, "樹                NULL"];
    assert_eq!(printed("table").lines().collect::<Vec<_>>(), table);
}

#[test]
fn csv_guards_formulas_unless_it_is_raw() {
    let folder = folder(r#"SELECT who AS "@who", v FROM e;"#, "who,v\n=1+1,-5\n");
    let printed = |more| run(&folder, &format!("podium run p.sql --input e=e.csv --format csv {more}")).1;
    assert_eq!(printed(""), "'@who,v\n'=1+1,-5\n");
    assert_eq!(printed("--raw"), "@who,v\n=1+1,-5\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_written_is_a_failure() {
    let folder = folder("CREATE INPUT STREAM e SCHEMA (v long); SELECT v FROM e;", "v\n1\n");
    let formats = ["table", "csv", "jsonl"].map(|format| format!("run p.sql --input e=e.csv --format {format}"));
    for args in formats.iter().map(String::as_str).chain(["explain p.sql", "sql p.sql", "--version"]) {
        for target in [">&-", ">/dev/full", "1<e.csv"] {
            let (exit, _, said) = run(&folder, &format!("podium {args} {target}"));
            assert!(exit == 1 && said.contains("error: "), "{args} {target}: {exit} {said}");
        }
        assert_eq!(run(&folder, &format!("podium {args} 1<>/dev/null")).0, 0, "{args}");
    }
}

#[test]
fn the_last_day_of_the_calendar_is_valid_json() {
    let data = "{\"until\":\"9999-12-31T00:00:00Z\"}\n";
    let folder = folder("SELECT until FROM e WHERE year(until) = 9999;", data);
    assert_eq!(run(&folder, "podium run p.sql --input e=e.csv --format jsonl").1, data);
}

#[test]
fn changes_read_back_where_the_key_is_not_selected() {
    let data = "ts,who,v\n1714557600,ash,1\n1714557601,birch,1\n1714557601,ash,2\n1714557602,birch,4\n";
    for (columns, rest) in [("sum(v) AS s", "GROUP BY who"), ("sum(v) AS s", ""), ("v AS s", "ORDER BY v LIMIT 2")] {
        let folder = folder(&format!("SELECT {columns} FROM e KEEP 2 SECONDS {rest};"), data);
        fs::write(folder.path().join("copy.sql"), "SELECT s FROM e ORDER BY s;").unwrap();
        let sorted = |command: &str| run(&folder, &format!("{command} --format csv | sort")).1;
        for format in ["csv", "jsonl"] {
            run(&folder, &format!("podium run p.sql --input e=e.csv --changes --format {format} > log"));
            let copy = sorted("podium run copy.sql --input e=log --strict");
            assert_eq!(copy, sorted("podium run p.sql --input e=e.csv"), "{rest} as {format}");
        }
    }
}

#[test]
fn every_day_is_a_day_of_the_zone_and_warns_of_what_it_printed() {
    let folder = folder("SELECT 1 / sum(v) AS q FROM e;", "ts,v\n2024-03-30 12:00:00,0\n2024-03-31 12:00:00,2\n");
    let command = "podium run p.sql --input e=e.csv --every 1d --timezone Europe/Berlin --format csv";
    let (_, printed, said) = run(&folder, command);
    assert_eq!(printed, "_at,q\n2024-03-30T23:00:00Z,\n2024-03-31T22:00:00Z,0.5\n");
    assert!(said.contains("1 value is NULL because of division by zero"), "{said}");
}

#[test]
fn changes_read_back_as_the_window_that_made_them() {
    let program = "SELECT who, sum(v) AS v FROM e KEEP 2 SECONDS GROUP BY who;";
    let folder = folder(program, "ts,who,v\n1714557600,ash,1\n1714557601,birch,2\n1714557602,birch,4\n");
    let copy = "CREATE INPUT WINDOW e SCHEMA (who string, v long) PRIMARY KEY (who); SELECT * FROM e;";
    fs::write(folder.path().join("copy.sql"), copy).unwrap();
    for format in ["csv", "jsonl"] {
        let changes = format!("podium run p.sql --input e=e.csv --changes --format {format}");
        for command in [
            format!("{changes} | podium run copy.sql --input e=-"),
            format!("podium run copy.sql --input e=<({changes})"),
        ] {
            assert_eq!(run(&folder, &format!("{command} --strict --format csv")).1, "who,v\nbirch,6\n", "{command}");
        }
    }
}

#[test]
fn a_wrong_call_exits_2_and_a_refusal_1_with_no_result() {
    let folder = folder("SELECT who FROM e;", "ts,who\n1714557600,ash\n");
    for (args, code, word) in [
        ("--input e", 2, "NAME=FILE"),
        ("--input e=e.csv --every 0s", 2, "500ms"),
        ("--input e=e.csv --every 1s --changes", 2, "--changes"),
        ("--input e=e.csv --at noon", 2, "noon"),
        ("--input e=e.csv --show reslt", 2, "result"),
        ("--input e=e.csv --time f=ts", 2, "`f`"),
        ("--input e=e.csv --timezone Mars", 2, "--timezone"),
        ("--input e=e.csv --encoding morse", 2, "--encoding"),
        ("--input e=e.csv --input e=-", 2, "standard input"),
        ("--input e=absent.csv", 1, "absent.csv"),
        ("--input f=e.csv", 1, "--input e=FILE"),
        ("--input e=e.csv --time none --every 1s", 1, "--time"),
    ] {
        let (exit, printed, said) = run(&folder, &format!("podium run p.sql --format csv {args}"));
        assert!((exit, printed.as_str()) == (code, "") && said.contains(word), "{args}: {exit} {said}");
    }
    let (exit, printed, _) = run(&folder, "podium explain p.sql --input e=e.csv");
    assert!(exit == 0 && printed.contains("result"), "{printed}");
}

#[test]
fn a_closed_pipe_ends_even_an_endless_feed_quietly() {
    let folder = folder("CREATE OUTPUT STREAM o AS SELECT v FROM e;", "");
    let command = "yes v=1 | podium run p.sql --input e=- --format jsonl | head -n 1; exit ${PIPESTATUS[1]}";
    let (exit, printed, said) = run(&folder, command);
    assert!((exit, printed.as_str()) == (0, "{\"v\":1}\n") && !said.contains("error"), "{said}");
}

#[test]
fn a_live_window_drains_through_silence_and_a_fraction_widens_a_column_where_a_word_costs_its_row() {
    let folder = folder("SELECT v FROM e KEEP 1 SECOND;", "");
    let mut child = start(&folder, "podium run p.sql --input e=- --changes --format csv");
    let (mut feed, mut printed) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut next_change = || printed.next().unwrap().unwrap().split_once(',').unwrap().1.to_owned();
    feed.write_all(b"{\"v\":1}\n").unwrap();
    assert_eq!([next_change(), next_change(), next_change()], ["_op,v", "insert,1", "delete,1"]);
    feed.write_all(b"{\"v\":\"x\"}\n{\"v\":0.5}\n{\"v\":2}\n").unwrap();
    assert_eq!([next_change(), next_change()], ["insert,0.5", "insert,2"]);
    drop(feed);
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("line 2: `x`") && said.contains("SCHEMA (v string"), "{said}");
}

/// The product is too large for an integer, and so NULL, until the column holds floats.
#[test]
fn changes_put_right_a_printed_row_that_a_wider_type_alters() {
    let data = format!("who,v\nash,4000000000\n{}birch,0.5\n", "birch,1\n".repeat(1500));
    let folder = folder("SELECT who, max(v * v) > 1 AS is_large FROM e GROUP BY who;", data);
    let (_, printed, _) = run(&folder, "podium run p.sql --input e=- --changes --format csv <e.csv | cut -d, -f2-");
    assert_eq!(printed, "_op,who,is_large\ninsert,ash,\ninsert,birch,false\nupdate,ash,true\n");
}

/// `script` lends the command a terminal.
#[test]
#[cfg(target_os = "linux")]
fn a_terminal_has_its_table_redrawn_in_place() {
    let folder = folder("SELECT who, count(*) AS n FROM e GROUP BY who;", "");
    assert_eq!(run(&folder, "mkfifo feed").0, 0);
    let mut child = start(&folder, r#"script -qec "'$0' run p.sql --input e=- <feed" /dev/null"#);
    let mut feed = fs::File::create(folder.path().join("feed")).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    feed.write_all(b"who=ash\n").unwrap();
    assert!(lines.any(|line| line.starts_with("ash  1")));
    feed.write_all(b"who=ash\n").unwrap();
    assert!(lines.any(|line| line.contains("\x1b[4Awho  n")) && lines.any(|line| line.starts_with("ash  2")));
    drop(feed);
    assert_eq!(lines.last().as_deref(), Some("ash  2"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_declared_input_is_read_to_its_end_however_little_of_it_is_surveyed() {
    let program = "CREATE INPUT STREAM e SCHEMA (v float); SELECT count(*) AS n, sum(v) AS s FROM e;";
    let folder = folder(program, format!("w,v\n{}x,0.5\nx,y\n", "1,1\n".repeat(50_000)));
    let (_, printed, said) = run(&folder, "podium run p.sql --input e=e.csv --input e=e.csv --time none --format csv");
    assert!(printed == "n,s\n100002,100001\n" && said.contains("line 50003"), "{printed}{said}");
}

/// Where it can, the input never ends, so only a refusal can end the command.
#[test]
#[cfg(target_os = "linux")]
fn each_limit_is_refused_under_a_memory_cap() {
    let folder = folder("SELECT count(*) AS n FROM e;", "v\n1\n");
    let nested = format!("SELECT {}v{} FROM e;", "(".repeat(PROGRAM_BYTES / 4), ")".repeat(PROGRAM_BYTES / 4));
    fs::write(folder.path().join("nested.sql"), nested).unwrap();
    let (row, columns, depth) =
        ("limit of 16 MiB".to_owned(), format!("limit of {COLUMNS}"), NESTING_DEPTH.to_string());
    let endless = "yes | tr -d '\\n'";
    for (command, words) in [
        (format!("{endless} | podium run p.sql --input e=-"), &row),
        (format!("podium run p.sql --input e=<({endless} | gzip -1)"), &row),
        ("(echo a,b; echo -n \\\"; yes) | podium run p.sql --input e=- --separator ,".into(), &row),
        ("yes a, | tr -d '\\n' | podium run p.sql --input e=-".into(), &columns),
        ("podium run p.sql --input e=<(seq -f 'key%.0f=1' inf)".into(), &columns),
        ("(yes '{\"a\":' | head -n 500000 | tr -d '\\n'; echo) | podium run p.sql --input e=- --strict".into(), &depth),
        ("podium run nested.sql --input e=e.csv".into(), &depth),
        (format!("podium run <({endless})"), &"limit of 1 MiB".to_owned()),
    ] {
        let (exit, _, said) = run(&folder, &format!("ulimit -d 200000; {command}"));
        assert!(exit == 1 && said.contains(words), "{command}: {exit} {said}");
    }
}

#[test]
fn an_import_is_read_from_beside_the_file_that_names_it() {
    let folder = folder("IMPORT 'lib/inputs.ccl';\nSELECT twice(v) AS w FROM e;", "v\n21\n");
    let command = "cd / && podium run $OLDPWD/p.sql --input e=$OLDPWD/e.csv --time none --format csv";
    fs::create_dir(folder.path().join("lib")).unwrap();
    fs::write(
        folder.path().join("lib/inputs.ccl"),
        "\u{FEFF}IMPORT 'sums.ccl';\r\nCREATE INPUT STREAM e SCHEMA (v long);",
    )
    .unwrap();
    let (exit, _, said) = run(&folder, command);
    assert!(exit == 1 && said.contains("there is no file 'lib/sums.ccl'"), "{said}");
    fs::write(folder.path().join("lib/sums.ccl"), "CREATE FUNCTION twice(x long) RETURNS long AS 2 * x;").unwrap();
    assert_eq!(run(&folder, command), (0, "w\n42\n".into(), String::new()));
}

#[test]
fn a_file_out_of_time_order_is_sorted_within_the_budget() {
    let mut seconds: Vec<u32> = (0..40_000).collect();
    fastrand::Rng::with_seed(5).shuffle(&mut seconds);
    let rows: String =
        seconds.iter().zip(0..).map(|(at, line)| format!("{},p{line}\n", 1_700_000_000 + at / 2)).collect();
    let folder = folder("CREATE OUTPUT STREAM o AS SELECT who FROM e;", format!("ts,who\n{rows}"));
    let mut expected: Vec<usize> = (0..seconds.len()).collect();
    expected.sort_by_key(|&line| seconds[line] / 2);
    let expected: String = expected.iter().map(|line| format!("p{line}\n")).collect();
    for budget in ["256MB", "20kB"] {
        let (code, printed, _) =
            run(&folder, &format!("podium run p.sql --input e=e.csv --time ts --format csv --memory {budget}"));
        assert!(code == 0 && printed == format!("who\n{expected}"), "under {budget}");
    }
    let (code, _, said) = run(&folder, "TMPDIR=nowhere podium run p.sql --input e=e.csv --time ts --memory 20kB");
    assert!(code == 1 && said.contains("nowhere"), "{said}");
}
