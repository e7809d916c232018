//! The cursor over an expression's tokens, with its brackets, its limit on nesting and its errors.
//!
//! The grammar is in `expressions`, and in `forms` for the few other things that problem files hold in strings.

mod expressions;
mod forms;

use super::ast::{Name, Span};
use super::habits;
use super::lexer::{Snippet, Token, tokens};
use crate::{Error, Source, limits};

pub(crate) struct Parser<'a> {
    tokens: Vec<(Token<'a>, Span)>,
    next: usize,
    depth: u64,
    /// The last arrow that was passed within the innermost brackets.
    arrow: Option<Span>,
    sources: &'a [Source],
}

impl<'a> Parser<'a> {
    /// Reads all of `snippet` as the form that `read` parses.
    pub fn parse<T>(
        snippet: &Snippet<'a>,
        sources: &'a [Source],
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut parser = Self { tokens: tokens(snippet, sources)?, next: 0, depth: 0, arrow: None, sources };
        let parsed = read(&mut parser)?;
        if parser.peek() == Token::End { Ok(parsed) } else { Err(parser.unexpected("an operator, or the end")) }
    }

    fn peek_at(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.next + ahead).map_or(Token::End, |token| token.0)
    }

    fn peek(&self) -> Token<'a> {
        self.peek_at(0)
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    fn last(&self) -> Span {
        self.tokens[self.next - 1].1
    }

    fn sees(&self, symbol: &str) -> bool {
        self.peek() == Token::Symbol(symbol)
    }

    fn take(&mut self, symbol: &str) -> bool {
        let seen = self.sees(symbol);
        self.next += usize::from(seen);
        seen
    }

    fn expect(&mut self, symbol: &str) -> Result<Span, Error> {
        if self.take(symbol) { Ok(self.last()) } else { Err(self.found_instead(&format!("`{symbol}`"))) }
    }

    fn place(&self, error: Error, span: Span) -> Error {
        error.at(span.place(self.sources))
    }

    fn fault(&self, span: Span, message: impl Into<String>) -> Error {
        self.place(Error::new(message), span)
    }

    fn found_instead(&self, wanted: &str) -> Error {
        let found = match self.peek() {
            Token::End => "the end of the expression".to_owned(),
            _ => format!("`{}`", self.span().place(self.sources).text()),
        };
        self.fault(self.span(), format!("expected {wanted}, but found {found}"))
    }

    /// The fault for a token that follows a complete operand.
    fn unexpected(&self, wanted: &str) -> Error {
        if let Token::Symbol(word) | Token::Name(word) = self.peek()
            && let Some(message) = habits::infix(word)
        {
            return self.fault(self.span(), message);
        }
        match self.peek() {
            Token::Symbol("(") => self.found_instead(wanted).help(
                "a product is written `a * (b)`, a loop `sum(x[i] for i in 1..n)`, and a call `f(x)` rather than `x.f()`",
            ),
            _ => self.found_instead(wanted),
        }
    }

    fn name(&mut self) -> Result<Name, Error> {
        let Token::Name(text) = self.peek() else { return Err(self.found_instead("a name")) };
        self.next += 1;
        Ok(Name { text: text.into(), span: self.last() })
    }

    fn deepen(&mut self) -> Result<(), Error> {
        self.depth += 1;
        limits::NESTING.check(self.depth).map_err(|error| self.place(error, self.span()))
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        self.deepen()?;
        let parsed = read(self);
        self.depth -= 1;
        parsed
    }

    /// Items apart by commas, up to the bracket that closes the one at `open`.
    fn separated<T>(
        &mut self,
        open: Span,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let outer_arrow = self.arrow.take();
        let mut items = Vec::new();
        while !self.take(close) {
            if let Token::End | Token::Symbol(")" | "]") = self.peek() {
                let opener = open.place(self.sources);
                let fate = match self.peek() {
                    Token::Symbol(other) => format!("meets `{other}` before it is closed"),
                    _ => "is never closed".to_owned(),
                };
                return Err(self.fault(open, format!("this `{}` {fate}", opener.text())));
            }
            items.push(self.nested(&mut item)?);
            if !self.take(",") && !matches!(self.peek(), Token::End | Token::Symbol(")" | "]")) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        self.arrow = outer_arrow;
        Ok(items)
    }

    /// Whether the brackets that were just closed are parentheses around one item, with no comma to make it a list.
    fn only_grouped(&self, items: usize) -> bool {
        let token = |back: usize| self.tokens[self.next - back].0;
        items == 1 && token(1) == Token::Symbol(")") && token(2) != Token::Symbol(",")
    }
}
