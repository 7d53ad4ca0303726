//! The clauses of a question's queries.

use podium_data::Type;
use podium_language::syntax::{quote_name, quote_text};
use podium_model::words::singular;
use podium_model::{COLOUR_COLUMN, Measure, Period, Question, Second, Ties, Versus};

use super::aggregates::{Aggregates, name_of};
use super::derived::{expression, type_of};
use super::filter::Columns;
use super::names::{Key, Names, of_either_side, shared_name, twin};
use super::windows::{interval, keep, length, start_of, start_of_last};

/// With its `SELECT` and `AS`, a list this long still fits the editor.
const SHORT_LINE: usize = 30;

/// Every event changes every share, so only each column's commonest are compared. No other can have 1% of the rows.
const COMPARED_VALUES: usize = 100;

pub struct Writer<'a> {
    question: &'a Question,
    columns: &'a Columns<'a>,
    names: Names,
    /// The steps of its `WITH`, and what the query itself then reads.
    steps: Vec<String>,
    from: String,
    conditions: Vec<String>,
    partition: Option<Key>,
    who: Vec<Key>,
    /// Where two windows are compared: the column that tells their rows apart.
    is_recent: Option<String>,
}

impl<'a> Writer<'a> {
    pub fn new(question: &'a Question, columns: &'a Columns<'a>, mut names: Names) -> Self {
        let Question { input, who, period, .. } = question;
        let conditions: Vec<_> = question.filters.iter().filter_map(|filter| columns.condition(filter).ok()).collect();
        let is_ranked = !who.is_empty() && !matches!(question.comparison(), Versus::Difference(_));
        let second = question.second.as_ref().filter(|second| is_ranked && second.column() != who);
        let mut key = |name: &String| Key::new(name, columns.fields, &mut names);
        let mut keys = Vec::from_iter(is_ranked.then(|| key(who)));
        keys.extend(second.map(|second| key(second.column())));
        let is_free = |each: &&String| is_ranked && *each != who && Some(*each) != second.map(Second::column);
        let partition = question.for_each.as_ref().filter(is_free).map(key);
        let keep = if *question.comparison() == Versus::FirstSeen { String::new() } else { keep(*period) };
        let from = format!("{}{keep}", quote_name(input));
        let mut writer = Writer {
            question,
            columns,
            names,
            steps: Vec::new(),
            from,
            conditions,
            partition,
            who: keys,
            is_recent: None,
        };
        if let Versus::Rise | Versus::Difference(_) = question.comparison() {
            writer.add_the_window_before();
        }
        if let Some(Second::Or(other)) = second {
            writer.count_for_both_sides(other);
        }
        writer
    }

    fn source(&self, from: &str, further: &[String]) -> String {
        let clause = |(index, condition)| format!("\n{} {condition}", if index == 0 { "WHERE" } else { "  AND" });
        format!("FROM {from}{}", self.conditions.iter().chain(further).enumerate().map(clause).collect::<String>())
    }

    fn add_step(&mut self, wish: &str, queries: &[String]) -> String {
        let name = self.names.fresh(wish);
        self.steps.push(format!("{name} AS (\n{}\n)", indented(&queries.join("\nUNION ALL\n"))));
        name
    }

    fn read_union(&mut self, wish: &str, queries: [String; 2]) {
        self.from = self.add_step(wish, &queries);
        self.conditions.clear();
    }

    fn add_the_window_before(&mut self) {
        let (flag, input) = (self.names.fresh("is_recent"), quote_name(&self.question.input));
        let before = match self.question.period {
            Period::Sliding(millis) => {
                let is_old = format!("ROWTIME <= now() - {}", interval(length(millis)));
                self.source(&format!("{input} KEEP {}", interval(2 * length(millis))), &[is_old])
            }
            Period::Calendar(unit) => {
                let bounds = [format!("ROWTIME < {}", start_of(unit)), format!("ROWTIME >= {}", start_of_last(unit))];
                self.source(&input, &bounds)
            }
            Period::LastRows(_) | Period::AllTime => unreachable!("only windows of time are compared"),
        };
        let recent = format!("SELECT *, TRUE AS {flag}\n{}", self.source(&self.from, &[]));
        let before = format!("SELECT *, FALSE\n{before}");
        self.read_union("two_windows", [recent, before]);
        self.is_recent = Some(flag);
    }

    /// The second side is measured by its own columns, where there are such: `away_score` for `home_score`.
    fn count_for_both_sides(&mut self, other: &str) {
        let (one, fields) = (&self.question.who, self.columns.fields);
        let name = self.names.fresh(&shared_name(one, other).unwrap_or("who".into()));
        let is_mixed = type_of(one, fields) != type_of(other, fields);
        let side = |key: Key| if is_mixed { format!("CAST({} AS string)", key.grouped) } else { key.grouped };
        let [first, second] = [self.who.remove(0), self.who.remove(0)].map(side);
        let mut measured: Vec<String> = self.question.measures().flat_map(Measure::columns).collect();
        measured.sort();
        measured.dedup();
        let swap = |it: &String| {
            let twin = twin(it, (one, other), fields).or_else(|| twin(it, (other, one), fields))?;
            Some(format!("{} AS {}", quote_name(twin), quote_name(it)))
        };
        let swaps: Vec<String> = measured.iter().filter(|it| *it != one && *it != other).filter_map(swap).collect();
        let replace = if swaps.is_empty() { String::new() } else { format!(" REPLACE ({})", swaps.join(", ")) };
        let is_another = format!("{second} IS DISTINCT FROM {first}");
        let sides = [
            format!("SELECT {first} AS {name}, *\n{}", self.source(&self.from, &[])),
            format!("SELECT {second} AS {name}, *{replace}\n{}", self.source(&self.from, &[is_another])),
        ];
        self.read_union("sides", sides);
        self.who.push(Key { grouped: name.clone(), name });
    }

    fn aggregate(&self, measure: &Measure, only: Option<&str>) -> String {
        let is_shuffled = self.columns.plays_as_arrived || !self.steps.is_empty() && self.columns.is_timed;
        let may_be_empty = self.who.is_empty() || only.is_some();
        Aggregates { columns: self.columns, is_shuffled, may_be_empty }.text(measure, only)
    }

    fn keys(&self) -> impl Iterator<Item = &Key> {
        self.partition.iter().chain(&self.who)
    }

    fn with(&self, query: String) -> String {
        if self.steps.is_empty() { query } else { format!("WITH {}\n{query}", self.steps.join(", ")) }
    }

    pub fn board(&mut self) -> String {
        let (question, recent) = (self.question, self.is_recent.clone());
        let mut lines = vec![joined(self.keys().map(Key::selected))];
        let mut ranked = self.aggregate(&question.measure, recent.as_deref());
        let name = match &recent {
            None => self.names.fresh(&name_of(&of_either_side(&question.measure, question))),
            Some(flag) => {
                let [now, before] = ["recent", "before"].map(|wish| self.names.fresh(wish));
                lines.push(format!("{ranked} AS {now}"));
                lines.push(format!("{} AS {before}", self.aggregate(&question.measure, Some(&format!("NOT {flag}")))));
                ranked = format!("{now} - {before}");
                self.names.fresh("rise")
            }
        };
        match &mut lines[..] {
            [keys] if !keys.is_empty() && keys.len() + ranked.len() + name.len() <= SHORT_LINE => {
                *keys += &format!(", {ranked} AS {name}")
            }
            _ => lines.push(format!("{ranked} AS {name}")),
        }
        lines.retain(|line| !line.is_empty());
        let source = self.source(&self.from, &[]);
        if self.who.is_empty() {
            return self.with(format!("SELECT {}\n{source}", lines.join(",\n  ")));
        }

        for measure in &question.beside {
            let text = self.aggregate(measure, recent.as_deref());
            lines.push(format!("{text} AS {}", self.names.fresh(&name_of(&of_either_side(measure, question)))));
        }
        if let Some(column) = &question.colour_by {
            let text = self.aggregate(&Measure::Latest(column.clone()), None);
            lines.push(format!("{text} AS {}", self.names.fresh(COLOUR_COLUMN)));
        }
        let mut having = Vec::new();
        if let Measure::Share(_, least @ 2..) = question.measure {
            let windows = [recent.clone()].into_iter().chain(recent.as_ref().map(|flag| Some(format!("NOT {flag}"))));
            having
                .extend(windows.map(|only| format!("{} >= {least}", self.aggregate(&Measure::Count, only.as_deref()))));
        }
        having.extend(match (question.comparison(), question.period) {
            (Versus::FirstSeen, Period::Sliding(millis)) => {
                Some(format!("min(ROWTIME) > now() - {}", interval(length(millis))))
            }
            (Versus::FirstSeen, Period::Calendar(unit)) => Some(format!("min(ROWTIME) >= {}", start_of(unit))),
            _ => None,
        });
        let having = if having.is_empty() { String::new() } else { format!("\nHAVING {}", having.join(" AND ")) };
        let groups = joined(self.keys().map(|key| key.grouped.clone()));
        let ending = self.cut(&mut lines, &ranked, &name);
        self.with(format!("SELECT {}\n{source}\nGROUP BY {groups}{having}\n{ending}", lines.join(",\n  ")))
    }

    /// The clauses that keep the top. Where that needs the rows numbered, `selected` gains their place.
    fn cut(&mut self, selected: &mut Vec<String>, ranked: &str, name: &str) -> String {
        let (top, direction) = (self.question.top.max(1), if self.question.is_lowest_first { "" } else { " DESC" });
        let function = match self.question.ties {
            Ties::Broken if self.partition.is_none() => return format!("ORDER BY {name}{direction} LIMIT {top}"),
            Ties::Broken => "row_number",
            Ties::Shared => "rank",
            Ties::Dense => "dense_rank",
        };
        let (place, each) = (self.names.fresh("place"), self.partition.as_ref().map(|key| &key.grouped));
        let within = each.map(|column| format!("PARTITION BY {column} ")).unwrap_or_default();
        selected.push(format!("{function}() OVER ({within}ORDER BY {ranked}{direction}) AS {place}"));
        format!("QUALIFY {place} <= {top}\nORDER BY {}", joined(each.cloned().into_iter().chain([place.clone()])))
    }

    pub fn others(&mut self, board: &str) -> String {
        let shown: Vec<String> = (0..self.keys().count()).map(|_| self.names.fresh("shown")).collect();
        let pairs = || self.keys().zip(&shown);
        let listed = joined(pairs().map(|(key, shown)| format!("{} AS {shown}", key.name)));
        let same = Vec::from_iter(pairs().map(|(key, shown)| format!("{shown} IS NOT DISTINCT FROM {}", key.grouped)));
        let is_off_the_board =
            format!("NOT EXISTS (\n  SELECT 1 FROM (SELECT {listed} FROM {board})\n  WHERE {})", same.join(" AND "));
        let aggregates = Aggregates { columns: self.columns, is_shuffled: false, may_be_empty: true };
        let measure = format!("{} AS {}", aggregates.text(&self.question.measure, None), self.names.fresh("others"));
        let selected = joined(self.partition.iter().map(Key::selected).chain([measure]));
        let groups = self.partition.as_ref().map(|key| format!("\nGROUP BY {}", key.grouped)).unwrap_or_default();
        self.with(format!("SELECT {selected}\n{}{groups}", self.source(&self.from, &[is_off_the_board])))
    }

    pub fn difference(&mut self, compared: &[String]) -> String {
        let (flag, both) = (self.is_recent.clone().unwrap_or_default(), self.from.clone());
        let [field, value, n_now, n_before, all_now, all_before, now, before, gain] =
            ["field", "value", "n_recent", "n_before", "all_recent", "all_before", "recent", "before", "gain"]
                .map(|wish| self.names.fresh(wish));
        let fact = |column: &String| {
            // Two functions of one kind would have one label.
            let is_alone = compared.iter().filter(|other| singular(other) == singular(column)).count() == 1;
            let (label, read) =
                (if is_alone { singular(column) } else { column.clone() }, expression(column, self.columns.fields));
            let is_text = type_of(column, self.columns.fields) == Some(Type::Text);
            let text = if is_text { read } else { format!("CAST({read} AS string)") };
            format!("SELECT {} AS {field}, {text} AS {value}, {flag} FROM {both}", quote_text(&label))
        };
        let facts = Vec::from_iter(compared.iter().map(fact));
        let facts = self.add_step("facts", &facts);
        let counted = |now: &str, before: &str| format!("count_if({flag}) AS {now}, count_if(NOT {flag}) AS {before}");
        let common = if self.question.is_lowest_first { &n_before } else { &n_now };
        let counts = format!(
            "SELECT {field}, {value}, {}\nFROM {facts}\nGROUP BY {field}, {value}\n\
             QUALIFY row_number() OVER (PARTITION BY {field} ORDER BY {common} DESC) <= {COMPARED_VALUES}",
            counted(&n_now, &n_before)
        );
        let counts = self.add_step("counts", &[counts]);
        let sizes = self.add_step("sizes", &[format!("SELECT {}\nFROM {both}", counted(&all_now, &all_before))]);
        let mut lines = vec![
            format!("{field}, {value}"),
            format!("{n_now} / nullif({all_now}, 0) AS {now}"),
            format!("{n_before} / nullif({all_before}, 0) AS {before}"),
            format!("{now} - {before} AS {gain}"),
        ];
        let ending = self.cut(&mut lines, &format!("{now} - {before}"), &gain);
        let sign = if self.question.is_lowest_first { '<' } else { '>' };
        self.with(format!(
            "SELECT {}\nFROM {counts} CROSS JOIN {sizes}\nWHERE {gain} {sign} 0\n{ending}",
            lines.join(",\n  ")
        ))
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

/// Indents each line, but not the lines inside a quoted name or string.
pub fn indented(text: &str) -> String {
    let (mut result, mut quote) = (String::from("  "), None);
    for character in text.chars() {
        result.push(character);
        match (character, quote) {
            ('\n', None) => result.push_str("  "),
            ('\'' | '"', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
    }
    result
}
