use std::io::Write;

use podium_data::{Field, Type};
use podium_formats::{Header, Options, ReadError};

use super::{check, check_notice, read, refusal, show, untimed};

const CLEAN: &str = "who:string v:long / ash 1 / birch 2";

#[test]
fn untidy_tables_read_as_the_clean_one() {
    for text in [
        "who,v\nash,1\nbirch,2\n",
        "who;v\r\nash;1\r\nbirch;2",
        "who\tv\rash\t1\rbirch\t2\r",
        "who|v\nash|1\r\nbirch|2\n\n\n",
        "\u{FEFF}\"who\",\"v\"\n\"ash\",\"1\"\n\"birch\",\"2\"\n",
        " who , v \n ash , 1\n   \n,\n \"birch\" , 2\n",
        "who,v,\nash,1,\nbirch,2,\n,,\n",
        "who,v\nash,1,\nbirch,2,\n",
        "sep=;\nwho;v\nash;1\nbirch;2\n",
        "Weekly report\nwho,v\nash,1\nbirch,2\n",
        "Report, week 3\n\nwho;v\nash;1\nbirch;2\n",
        "Weekly report,\n,\nwho,v\nash,1\nbirch,2\n",
        "Exported,2024-05-01\nRows,2\n\nwho,v\nash,1\nbirch,2\n",
        "# Exported: 1 May, 2024\n# Source: here\nwho,v\nash,1\nbirch,2\n",
        ",Values\nwho,v\nash,1\nbirch,2\n",
        "```csv\nwho,v\nash,1\nbirch,2\n```\n",
        "| who | v |\n| --- | --: |\n| ash | 1 |\n| birch | 2 |\n",
    ] {
        check(text, CLEAN, &[]);
    }
}

#[test]
fn untidy_json_and_logfmt_read_as_the_clean_table() {
    for text in [
        "{\"who\":\"ash\",\"v\":1}\n{\"v\":2,\"who\":\"birch\"}",
        r#"[{"who":"ash","v":1},{"who":"b\u0069rch","v":2},]"#,
        "// exported\n[\n {\n  \"who\": \"ash\",\n  \"v\": 1\n },\n {\n  \"who\": \"birch\",\n  \"v\": 2\n }\n]\n",
        "{\n\"who\": \"ash\",\n\"v\": 1\n}\n{\"who\": \"birch\",\n \"v\": 2}\n",
        "```json\r\n{\"who\":\"ash\",\"v\":1}\r\n \r\n{\"who\":\"birch\",\"v\":2}\r\n```",
        r#"{"tags":["a"],"data":[{"who":"ash","v":1},{"who":"birch","v":2}],"next":null}"#,
        "who=ash v=1\nv=2 who=\"birch\"\n",
    ] {
        check(text, CLEAN, &[]);
    }
}

#[test]
fn one_column_is_not_split() {
    check("v\n1,5\n2,25\n", "v:float / 1.5 / 2.25", &[]);
    check("who\nash\nbirch, jr\ncedar\n", "who:string / ash / birch, jr / cedar", &[]);
    check("who\nAsh, Ann\nBirch, Bo\n", "who:string / Ash, Ann / Birch, Bo", &[]);
    check("query\nx=1\ny=2\n", "query:string / x=1 / y=2", &[]);
    check("/BIC/PROFCT\n0010\n643\n", "/BIC/PROFCT:string / 0010 / 643", &[]);
    check("Weekly report\n\nwho\nash\n", "who:string / ash", &[]);
}

#[test]
fn a_first_row_of_data_is_kept() {
    check("ash,1\nbirch,2\n", "column1:string column2:long / ash 1 / birch 2", &[]);
    check("ash,\nbirch,2\ncedar,3\n", "column1:string column2:long / ash NULL / birch 2 / cedar 3", &[]);
    check("7\n", "column1:long / 7", &[]);
    check_notice("ash,1\nbirch,2\n", &untimed(), "not a header");
    let declared = vec![Field::new("who", Type::Text), Field::new("v", Type::Int)];
    assert_eq!(show(&read("ash,1\nbirch,2\n", &Options { declared, ..untimed() }).1.table), CLEAN);
    check_notice("ash\nbirch\nash\n", &untimed(), "`ash` is also a value");
    let headless = Options { header: Header::None, ..untimed() };
    assert_eq!(show(&read("ash\nbirch\n", &headless).1.table), "column1:string / ash / birch");
}

#[test]
fn headers_may_be_odd() {
    check("who,2023,2024\nash,1,2\n", "who:string 2023:long 2024:long / ash 1 2", &[]);
    check(",who\n0,ash\n", "column1:long who:string / 0 ash", &[]);
    check("v,v,v_2\n1,2,3\n", "v:long v_3:long v_2:long / 1 2 3", &[]);
    check("who,v\n", "who:null v:null", &[]);
    check("", "", &[]);
    let second_line = Options { header: Header::Line(2), ..untimed() };
    assert_eq!(show(&read("a,b\n1,2\n3,4\n", &second_line).1.table), "1:long 2:long / 3 4");
}

#[test]
fn a_bad_row_costs_only_itself() {
    check("who,v\nash,1\ncedar\nbirch,2\ndune,1,5\n", CLEAN, &[3, 5]);
    check("who,v\n\"cedar,3\nash,1\nbirch,2\n", CLEAN, &[2]);
    check("who,v\n\"cedar,3\nash,1\n\"birch\",2\n", CLEAN, &[2]);
    check("who,v\nash,1\n\u{FEFF}who,v\nbirch,2\n", CLEAN, &[3]);
    check("who,v\n\"a\nb\",1\nx\n", "who:string v:long / a\nb 1", &[4]);
    check("who\tv\n\"Weird\" Al\t1\n5\" nail\t2\n", "who:string v:long / \"Weird\" Al 1 / 5\" nail 2", &[]);
    check("v\":0}\n{\"v\":1}\n{\"v\":\n{\"v\":\"x\nnoise\n{\"v\":2}\n{\"v\":3", "v:long / 1 / 2", &[1, 3, 4, 5, 7]);
    check("[{\"v\":1},7,{\"v\":tru},\n{\"v\":2}]", "v:long / 1 / 2", &[1, 1]);
    check("[\n {\n  \"v\": 1,\n  \"w\n },\n {\n  \"v\": 2\n }\n]", "v:long / 2", &[2]);
    check("[{\"v\":1},\n{\"v\":2}", "v:long / 1 / 2", &[2]);
    check_notice("{\"v\":}\n", &untimed(), "no row can be read: line 1");
    check("v=1\npanic: oh no\nv=2\n", "v:long / 1 / 2", &[2]);
}

#[test]
fn a_title_may_be_split_like_the_table() {
    for title in
        ["Bericht, Q1 2025", "Ash GmbH, Köln\nBericht, Q1", "Firma;Umsatzbericht", "Stand:;13.03.2025", "A, B;Seite 1"]
    {
        let text = format!("{title}\nKunde;Betrag\nash;10,50\nbirch;3,25\n");
        check(&text, "Kunde:string Betrag:float / ash 10.5 / birch 3.25", &[]);
    }
    check("Sales, by shop\nwho\tv\nash\t1,5\nbirch\t2,5\n", "who:string v:float / ash 1.5 / birch 2.5", &[]);
    check("Title, x\nwho;v, net\nash;1,5\nbirch;2,5\n", "who:string v, net:float / ash 1.5 / birch 2.5", &[]);
    for title in ["Sales report,2025", "Acme Inc,Page 1\nPeriod:,Q1 2025", "Weekly report; draft"] {
        check(&format!("{title}\nwho,v\nash,1\nbirch,2\n"), CLEAN, &[]);
    }
    check("Bericht, Q1\nash;10,5\nelm;3,5\n", "column1:string column2:float / ash 10.5 / elm 3.5", &[]);
    check(
        &format!("Acme,Spring\nk,v\n{}", "x,1\n".repeat(10)),
        &format!("k:string v:long{}", " / x 1".repeat(10)),
        &[],
    );
    check("Acme,North,Spring\nk,a,b\nx,1,2\ny,3,4\n", "k:string a:long b:long / x 1 2 / y 3 4", &[]);
    check("Staff report,Page 1\nname,city\nash,Oslo\nelm,Lima\n", "name:string city:string / ash Oslo / elm Lima", &[]);
}

#[test]
fn a_header_is_not_taken_for_a_title() {
    check("k,v\nash,soon\nbirch,2\nelm,3\n", "k:string v:string / ash soon / birch 2 / elm 3", &[]);
    check("k,a,b\nx,kg,cm\ny,1,2\nz,3,4\n", "k:string a:string b:string / x kg cm / y 1 2 / z 3 4", &[]);
    check("k,a,b\nx,ill,away\ny,1,2\nz,3,4\n", "k:string a:string b:string / x ill away / y 1 2 / z 3 4", &[]);
    check("k,tags\nash,a;b\nelm,c;d\n", "k:string tags:string / ash a;b / elm c;d", &[]);
    check("id,scores\n1,2;3\n2,4;5\n", "id:long scores:string / 1 2;3 / 2 4;5", &[]);
    check("k,tags\nash,\"a;b\"\nelm,\"c;d\"\n", "k:string tags:string / ash a;b / elm c;d", &[]);
}

#[test]
fn a_guard_against_formulas_is_taken_off() {
    let text = "'+who,v\n'=1+1,'-7\n\"'@a,\"\"b\"\"\",'+8\n''=x,'-9\n\"'\tx\",\n'tis,\n',\n";
    let rows = "=1+1 -7 / @a,\"b\" +8 / '=x -9 / \tx NULL / 'tis NULL / ' NULL";
    check(text, &format!("+who:string v:string / {rows}"), &[]);
}

#[test]
fn nested_json_is_flattened() {
    let features = r#"{"type":"FeatureCollection","bbox":[1,2],"features":[
        {"properties":{"mag":1.5},"geometry":{"coordinates":[1, 2]}}, {"properties":{"mag":2},"geometry":null}]}"#;
    check(features, "properties.mag:float geometry.coordinates:string / 1.5 [1,2] / 2 NULL", &[]);
    check("{\"v\":1,\"items\":[{\"a\":1}]}\n{\"v\":2}\n", "v:long items:string / 1 [{\"a\":1}] / 2 NULL", &[]);
}

#[test]
fn web_server_logs_have_named_columns() {
    let log = r#"192.0.2.1 - ann [01/May/2024:12:00:00 +0200] "GET /a?x=1 HTTP/1.1" 200 5 "-" "demo \"1\"" 0.25 up=b
2001:db8::1 - - [01/May/2024:10:00:01 +0000] "\x16\x03" 400 -
not a request
"#;
    let header = "host:string user:string time:timestamp method:string path:string query:string status:long bytes:long \
                  referer:string agent:string extra1:float up:string";
    let first = "192.0.2.1 ann 2024-05-01T10:00:00Z GET /a x=1 200 5 NULL demo \"1\" 0.25 b";
    let second = r"2001:db8::1 NULL 2024-05-01T10:00:01Z NULL \x16\x03 NULL 400 NULL NULL NULL NULL NULL";
    check(log, &format!("{header} / {first} / {second}"), &[3]);
}

#[test]
fn a_padded_status_is_a_number() {
    let line = |who, status| format!("{who} - - [01/May/2024:10:00:00 +0000] \"GET / HTTP/1.1\" {status} 05\n");
    let log = [line("a", "200"), line("a", "000"), line("a,b", "009")].concat();
    for pattern in [None, Some(r#"%h %l %u %t "%r" %>s %b"#.into())] {
        let table = read(&log, &Options { pattern, ..untimed() }).1.table;
        let status = table.fields.iter().position(|field| field.name == "status").unwrap();
        assert_eq!((table.fields[status].ty, table.fields[status + 1].ty), (Type::Int, Type::Int));
        assert_eq!([0, 1, 2].map(|row| table.value(row, status).to_string()), ["200", "0", "9"]);
    }
    check("#Fields: c-ip sc-status\na 200\nb 000\n", "c-ip:string sc-status:long / a 200 / b 0", &[]);
}

#[test]
fn an_unescaped_quote_rejects_its_line_and_shifts_no_field() {
    let line = |end| format!("a - - [01/May/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5 {end}\n");
    let rejected_lines = |end| {
        let log = line(r#""-" "x" 0.1"#).repeat(9) + &line(end);
        Vec::from_iter(read(&log, &untimed()).1.rejected.iter().map(|it| it.line))
    };
    for end in [r#""-" "a "q" b" 0.3"#, r#""-" ""a (b c)"" 0.3"#, r#""-" "5" screen""#, r#""/a"b" "x" 0.3"#] {
        assert_eq!(rejected_lines(end), [10], "{end}");
    }
    for end in
        [r#""-" "x""10.0.0.1""#, r#""-" "x" 0.3 via:"a b""#, r#""-" "x" 0.3 {"a":"b"}"#, r#""-" "x" 0.3 k="v\"""#]
    {
        assert_eq!(rejected_lines(end), [0; 0], "{end}");
    }
}

#[test]
fn the_client_is_the_first_of_the_forwarded_addresses() {
    for (who, expected) in [
        ("10.0.0.7, 10.1.1.1, 10.1.1.2 - ann", "10.0.0.7|ann|NULL|10.1.1.1, 10.1.1.2"),
        ("10.0.0.7,10.1.1.1 - -", "10.0.0.7|NULL|NULL|10.1.1.1"),
        ("\"10.0.0.7, 10.1.1.1\" - -", "10.0.0.7|NULL|NULL|10.1.1.1"),
        ("2001:db8::1 , ::1 - -", "2001:db8::1|NULL|NULL|::1"),
        ("unknown, 10.1.1.1 - -", "unknown|NULL|NULL|10.1.1.1"),
        ("shop.example:443 10.0.0.7, unknown - ann", "10.0.0.7|ann|shop.example:443|unknown"),
        ("shop.example - - -", "NULL|NULL|shop.example|NULL"),
    ] {
        let table = read(&format!("{who} [01/May/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5\n"), &untimed()).1.table;
        let value = |name| {
            let column = table.fields.iter().position(|field| field.name == name);
            column.map_or("NULL".into(), |column| table.value(0, column).to_string())
        };
        assert_eq!(["host", "user", "vhost", "proxies"].map(value).join("|"), expected);
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_and_several_files_are_one_input() {
    let members = [gzip(b"who,v\nash,"), gzip(b"1\n")].concat();
    let options = Options { file_names: vec!["a.gz".into(), "b.jsonl".into()], ..untimed() };
    let (_, piece) = podium_formats::read(&[&members, b"{\"v\":2,\"who\":\"birch\"}\n{"], &options).unwrap();
    assert_eq!(show(&piece.table), CLEAN);
    assert!(piece.rejected[0].reason.ends_with("(in b.jsonl)"));
    assert!(matches!(refusal(&members[..members.len() - 3], &untimed()), ReadError::Gzip(_)));
    let (_, piece) = podium_formats::read(&[b"who,v\nash,1\n", b"V;Who\n2;birch\n"], &untimed()).unwrap();
    assert_eq!(show(&piece.table), CLEAN);
}

#[test]
fn the_encoding_is_utf8_or_marked_or_given() {
    let windows = b"who\nash\nTroms\xF8\n";
    assert_eq!(refusal(windows, &untimed()), ReadError::Undecodable { line: 3, encoding: "UTF-8" });
    let given = Options { encoding: Some("cp1252".into()), ..untimed() };
    let utf16: Vec<u8> = "\u{FEFF}who\r\nash\r\nTromsø".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, options) in [(&windows[..], given), (&utf16, untimed())] {
        assert_eq!(show(&podium_formats::read(&[bytes], &options).unwrap().1.table), "who:string / ash / Tromsø");
    }
}
