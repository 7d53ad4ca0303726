//! The parser's place in the text, and how it reports what it did not expect.

use std::ops::Range;

use super::ast::Name;
use super::lexer::{Kind, Token, token_at, unquote};
use podium_data::Type;
use podium_data::diagnostic::{Diagnostic, Severity, Span, near_miss};
use podium_data::limits::NESTING_DEPTH;

/// Boxed to keep the frames of a deep recursion small.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Later errors are mostly echoes of earlier ones.
pub const MOST_ERRORS: usize = 20;
const SHOWN_CHARS: usize = 40;

/// Words that name a column only in quotes. All other keywords are known by their place.
const RESERVED: &str = "AND AS CASE CREATE DISTINCT ELSE FALSE FROM HAVING IN IS JOIN NOT NULL ON OR SELECT THEN TRUE \
    UNION WHEN WHERE";

pub fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

pub fn is_reserved(word: &str) -> bool {
    is_one_of(word, RESERVED)
}

pub fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}

/// For valid CCL or SQL that Podium lacks.
pub fn refuse<T>(span: Span, feature: &str, instead: &str) -> Parsed<T> {
    Err(Box::new(Diagnostic::error(span, format!("Podium does not support {feature}")).with_help(instead)))
}

pub fn too_deep<T>(span: Span) -> Parsed<T> {
    fail(span, format!("this is nested too deeply: the limit on nesting is {NESTING_DEPTH}"))
}

/// One `IMPORT`.
#[derive(Clone, Debug)]
pub struct Import {
    /// From the program's own folder.
    pub path: String,
    /// Of the program's own `IMPORT` that leads to it.
    pub span: Span,
    /// How many modules it is in.
    pub(super) depth: usize,
}

pub struct Parser<'a> {
    pub text: &'a str,
    pub token: Token,
    pub previous: Token,
    pub in_script: bool,
    pub depth: usize,
    /// The depth of the select list being read, where a trailing word can be an alias.
    pub select_list_depth: Option<usize>,
    /// The size of all the expressions repeated to spell out `BETWEEN` and the like.
    pub copied_nodes: usize,
    /// The plain types that `typedef` has named so far, which a schema can use.
    pub type_aliases: Vec<(String, Type)>,
    /// Where in `whole_text` each file that can be imported is.
    pub files: &'a [(String, Range<usize>)],
    pub whole_text: &'a str,
    pub imports: Vec<Import>,
    /// Indices into `imports` of the files being read, outermost first.
    pub importing: Vec<usize>,
    /// For each module being read, how many imports came before it.
    pub open_modules: Vec<usize>,
    pub diagnostics: Vec<Diagnostic>,
    errors: usize,
    /// The keywords that would have been accepted in place of this token, and of the one before.
    tried: Vec<&'static str>,
    tried_before: Vec<&'static str>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Parser {
            text,
            token: token_at(text, 0, false),
            previous: Token { kind: Kind::End, span: Span::default() },
            in_script: false,
            depth: 0,
            select_list_depth: None,
            copied_nodes: 0,
            type_aliases: Vec::new(),
            files: &[],
            whole_text: text,
            imports: Vec::new(),
            importing: Vec::new(),
            open_modules: Vec::new(),
            diagnostics: Vec::new(),
            errors: 0,
            tried: Vec::new(),
            tried_before: Vec::new(),
        }
    }

    pub fn spelling(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    pub fn current(&self) -> &'a str {
        self.spelling(self.token)
    }

    pub fn after(&self, token: Token) -> Token {
        token_at(self.text, token.span.end, self.in_script)
    }

    pub fn advance(&mut self) -> Span {
        self.previous = self.token;
        self.token = self.after(self.token);
        std::mem::swap(&mut self.tried, &mut self.tried_before);
        self.tried.clear();
        self.previous.span
    }

    /// Reads the current token again, under the other rule for `--`.
    pub fn set_script(&mut self, in_script: bool) {
        self.in_script = in_script;
        self.token = self.after(self.previous);
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous.span.end.max(start.start) }
    }

    pub fn at_end(&self) -> bool {
        self.token.kind == Kind::End
    }

    /// Whether the current token is this keyword or symbol.
    pub fn at(&mut self, expected: &'static str) -> bool {
        if self.token.kind == Kind::Word {
            self.tried.push(expected);
        }
        self.current().eq_ignore_ascii_case(expected)
    }

    /// Whether the token after the current one is among these, which are separated by spaces.
    pub fn next_is(&self, choices: &str) -> bool {
        is_one_of(self.spelling(self.after(self.token)), choices)
    }

    /// Whether the tokens from the current one on are these. Each is a choice of words, separated by spaces.
    pub fn at_sequence(&self, sequence: &[&str]) -> bool {
        let tokens = std::iter::successors(Some(self.token), |&token| Some(self.after(token)));
        sequence.iter().zip(tokens).all(|(choices, token)| is_one_of(self.spelling(token), choices))
    }

    /// Takes those tokens, if they are all there.
    pub fn eat_sequence(&mut self, sequence: &[&str]) -> bool {
        let found = self.at_sequence(sequence);
        sequence.iter().filter(|_| found).for_each(|_| _ = self.advance());
        found
    }

    pub fn eat(&mut self, expected: &'static str) -> bool {
        let found = self.at(expected);
        if found {
            self.advance();
        }
        found
    }

    pub fn eat_any(&mut self, choices: &'static str) -> bool {
        choices.split(' ').any(|choice| self.eat(choice))
    }

    /// Takes each of the keywords or symbols in turn.
    pub fn expect(&mut self, sequence: &'static str) -> Parsed<()> {
        match sequence.split(' ').find(|expected| !self.eat(expected)) {
            Some(missing) => self.unexpected(&format!("`{missing}`")),
            None => Ok(()),
        }
    }

    pub fn unexpected<T>(&self, expected: &str) -> Parsed<T> {
        Err(self.complaint(expected))
    }

    fn complaint(&self, expected: &str) -> Box<Diagnostic> {
        let mut error = match self.token.kind {
            Kind::Invalid(complaint) => return Box::new(Diagnostic::error(self.token.span, complaint)),
            Kind::End => Diagnostic::error(self.previous.span, format!("expected {expected}, but the program ends")),
            _ => {
                let found: String = self.current().lines().take(1).flat_map(str::chars).take(SHOWN_CHARS).collect();
                Diagnostic::error(self.token.span, format!("expected {expected}, found `{found}`"))
            }
        };
        // A misspelt keyword often passes for an alias, and the trouble shows one token later.
        for (token, tried) in [(self.token, &self.tried), (self.previous, &self.tried_before)] {
            let word = self.spelling(token);
            let keywords = tried.iter().copied().filter(|keyword| keyword.len() > 2);
            if token.kind == Kind::Word
                && !is_reserved(word)
                && let Some(keyword) = near_miss(word, keywords).filter(|found| !found.eq_ignore_ascii_case(word))
            {
                error.span = token.span;
                return Box::new(error.with_help(format!("did you mean `{keyword}` instead of `{word}`?")));
            }
        }
        Box::new(error)
    }

    pub fn report(&mut self, error: Diagnostic) {
        self.errors += 1;
        if self.diagnostics.last().is_none_or(|last| last.span != error.span) {
            self.diagnostics.push(error);
        }
        if self.errors >= MOST_ERRORS {
            self.token = token_at(self.text, self.text.len(), false);
            self.previous = self.token;
        }
    }

    pub fn gave_up(&self) -> bool {
        self.errors >= MOST_ERRORS
    }

    pub fn notice(&mut self, span: Span, message: &str) {
        self.diagnostics.push(Diagnostic::new(Severity::Notice, span, message));
    }

    /// Goes one level deeper. The caller comes back up, unless it fails: recovery resets the depth.
    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        // A statement and its outermost expression are not nested in anything.
        if self.depth > NESTING_DEPTH + 2 { too_deep(self.token.span) } else { Ok(()) }
    }

    pub fn at_name(&self) -> bool {
        self.token.kind == Kind::QuotedName || (self.token.kind == Kind::Word && !is_reserved(self.current()))
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if self.at_name() { self.any_name() } else { self.expected_in_place_of_name("a name") }
    }

    pub fn expected_in_place_of_name<T>(&self, expected: &str) -> Parsed<T> {
        let mut error = self.complaint(expected);
        if self.token.kind == Kind::Word && error.help.is_none() {
            error.help = Some(format!("`{0}` is a keyword; as a name it is written \"{0}\"", self.current()));
        }
        Err(error)
    }

    /// For places where not even a reserved word can be anything but a name.
    pub fn any_name(&mut self) -> Parsed<Name> {
        let text = match self.token.kind {
            Kind::Word => self.current().into(),
            Kind::QuotedName => unquote(self.current()),
            _ => return self.unexpected("a name"),
        };
        Ok(Name { text, span: self.advance() })
    }

    /// One or more, with commas between.
    pub fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// A list in parentheses, which must not be empty.
    pub fn enclosed<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let items = self.list(item)?;
        self.close_list()?;
        Ok(items)
    }

    pub fn enclosed_or_empty<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.at("(") && self.next_is(")") { self.expect("( )").map(|()| Vec::new()) } else { self.enclosed(item) }
    }

    pub fn close_list(&mut self) -> Parsed<()> {
        if self.eat(")") { Ok(()) } else { self.unexpected("`,` or `)`") }
    }

    /// Reads `item` if `keyword` comes first.
    pub fn clause<T>(&mut self, keyword: &'static str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.eat(keyword) { item(self).map(Some) } else { Ok(None) }
    }

    /// Stops in front of the first of these tokens.
    pub fn skip_to(&mut self, choices: &str) {
        while !self.at_end() && !is_one_of(self.current(), choices) {
            self.advance();
        }
    }
}
