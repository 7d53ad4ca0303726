//! Program text to a syntax tree.
//!
//! One recursive-descent [`Parser`] is spread over a file for each part of the grammar. It reads tokens on demand,
//! because `--` starts a comment in a query and is an operator in a script.

pub mod ast;
mod call;
mod element;
mod expression;
mod flex;
mod function;
mod import;
mod interval;
mod lexer;
mod literal;
mod matching;
mod module;
mod operand;
mod parser;
mod query;
mod script;
mod source;
mod splitter;
mod statement;
mod table;
mod template;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use interval::interval_of;
pub(crate) use literal::MONEY_SCALE;
pub use parser::Import;
pub(crate) use parser::{MOST_ERRORS, Parsed, fail};
pub(crate) use template::fill_template;

use parser::Parser;
use podium_data::diagnostic::{Diagnostic, Span};
use podium_data::limits::PROGRAM_BYTES;

/// The statements that could be read, and what there is to say about the text.
pub fn parse(text: &str) -> (ast::Program, Vec<Diagnostic>) {
    let (program, said, _) = parse_with_files(text, text.len(), &[]);
    (program, said)
}

/// For a program that ends at `end`. The files that it may import follow it in `text`, so that spans can point there.
pub fn parse_with_files(
    text: &str,
    end: usize,
    files: &[(String, Range<usize>)],
) -> (ast::Program, Vec<Diagnostic>, Vec<Import>) {
    if text.len() > PROGRAM_BYTES {
        let message = format!("the program has {} bytes, and the limit is {} MiB", text.len(), PROGRAM_BYTES >> 20);
        return (ast::Program::default(), vec![Diagnostic::error(Span::default(), message)], Vec::new());
    }
    let mut parser = Parser::new(&text[..end]);
    (parser.whole_text, parser.files) = (text, files);
    let written = parser.written_statements();
    let statements = module::load_all(written, &mut parser.diagnostics);
    (ast::Program { statements }, parser.diagnostics, parser.imports)
}

/// A name as program text, in quotes only if it needs them.
pub fn quote_name(name: &str) -> String {
    let token = lexer::token_at(name, 0, false);
    let plain = token.kind == lexer::Kind::Word && token.span.range() == (0..name.len());
    if plain && !parser::is_reserved(name) && !source::starts_clause(name) { name.into() } else { quote(name, "\"") }
}

/// A string as program text.
pub fn quote_text(text: &str) -> String {
    quote(text, "'")
}

fn quote(text: &str, mark: &str) -> String {
    format!("{mark}{}{mark}", text.replace(mark, &mark.repeat(2)))
}
