//! FlatZinc's tokens, read on demand and borrowed from the text, since files run to hundreds of megabytes.

use smallvec::SmallVec;

use super::place_of;
use crate::{Domain, Error, Source};

pub(super) struct Scanner<'a> {
    source: &'a Source,
    /// What is left, which never starts with white space or a comment.
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a Source) -> Self {
        let mut scanner = Self { source, rest: source.text() };
        scanner.advance(0);
        scanner
    }

    #[inline]
    fn advance(&mut self, bytes: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_ascii_start();
        while self.rest.starts_with('%') {
            self.rest = self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..].trim_ascii_start();
        }
        token
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// The text from `earlier`, which was the rest, to the last token.
    pub fn since(&self, earlier: &'a str) -> &'a str {
        earlier[..earlier.len() - self.rest.len()].trim_ascii_end()
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest.as_bytes().first().copied()
    }

    pub fn fault(&self, part: &str, message: impl Into<String>) -> Error {
        Error::new(message).at(place_of(self.source, part))
    }

    pub fn expected(&self, wanted: &str) -> Error {
        let length = self.word_length().max(self.rest.chars().next().map_or(0, char::len_utf8));
        match &self.rest[..length] {
            "" => {
                let text = self.source.text().trim_ascii_end();
                self.fault(&text[text.len()..], format!("the file ends where {wanted} is expected"))
            }
            found => self.fault(found, format!("expected {wanted}, but found `{found:.40}`")),
        }
    }

    #[inline]
    pub fn take(&mut self, punctuation: &str) -> bool {
        let is_next = self.rest.starts_with(punctuation);
        if is_next {
            self.advance(punctuation.len());
        }
        is_next
    }

    #[inline]
    pub fn expect(&mut self, punctuation: &str) -> Result<(), Error> {
        if self.take(punctuation) { Ok(()) } else { Err(self.expected(&format!("`{punctuation}`"))) }
    }

    #[inline]
    fn word_length(&self) -> usize {
        self.rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(self.rest.len())
    }

    pub fn take_word(&mut self, word: &str) -> bool {
        self.rest.starts_with(word) && self.word_length() == word.len() && self.take(word)
    }

    pub fn expect_word(&mut self, word: &str) -> Result<(), Error> {
        if self.take_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    #[inline]
    pub fn sees_name(&self) -> bool {
        self.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    }

    #[inline]
    pub fn name(&mut self) -> Result<&'a str, Error> {
        if self.sees_name() { Ok(self.advance(self.word_length())) } else { Err(self.expected("a name")) }
    }

    pub fn refuse_float(&self, part: &str) -> Error {
        self.fault(part, "floats are not supported: bezzel solves problems over integers and booleans")
            .help("scale the quantities to integers, or choose another solver")
    }

    #[inline]
    pub fn integer(&mut self) -> Result<i64, Error> {
        let start = self.rest;
        let sign = usize::from(start.starts_with('-'));
        if !start.as_bytes().get(sign).is_some_and(u8::is_ascii_digit) {
            return Err(self.expected("a value"));
        }
        self.rest = &start[sign..];
        let (digits, after) = self.rest.split_at(self.word_length());
        let text = &start[..sign + digits.len()];
        let magnitude = match digits.split_at_checked(2) {
            Some(("0x", digits)) => i128::from_str_radix(digits, 16),
            Some(("0o", digits)) => i128::from_str_radix(digits, 8),
            _ if matches!(after.as_bytes(), [b'.', b'0'..=b'9', ..]) => return Err(self.refuse_float(text)),
            _ => digits.parse::<u64>().map(i128::from),
        };
        self.advance(digits.len());
        let value =
            magnitude.ok().and_then(|magnitude| (if sign == 1 { -magnitude } else { magnitude }).try_into().ok());
        value.ok_or_else(|| match digits.contains(['e', 'E']) && !digits.starts_with("0x") {
            true => self.refuse_float(text),
            false => self.fault(text, format!("`{text:.40}` is no 64-bit integer")),
        })
    }

    /// A float, which only an annotation may hold.
    pub fn float(&mut self) -> Result<f64, Error> {
        let length = self.rest.bytes().take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count();
        let value = self.rest[..length].parse().map_err(|_| self.expected("a number"))?;
        self.advance(length);
        Ok(value)
    }

    pub fn range(&mut self) -> Result<(i64, i64), Error> {
        if self.take("{") {
            return self.expect("}").map(|()| (1, 0));
        }
        let low = self.integer()?;
        self.expect("..")?;
        Ok((low, self.integer()?))
    }

    pub fn set(&mut self) -> Result<Domain, Error> {
        if !self.take("{") {
            return self.range().map(|(low, high)| Domain::range(low, high));
        }
        let mut values = Vec::new();
        self.list("}", |scanner| scanner.integer().map(|value| values.push(value)))?;
        Ok(values.into_iter().collect())
    }

    /// Calls `item` for each of a list's items, up to and including `close`.
    #[inline]
    pub fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        while !self.take(close) {
            item(self)?;
            if !self.take(",") && !self.rest.starts_with(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(())
    }

    /// Reads annotations, and returns those without arguments. `arguments` reads the others' from their `(` on.
    #[inline]
    pub fn annotations(
        &mut self,
        mut arguments: impl FnMut(&mut Self, &'a str) -> Result<(), Error>,
    ) -> Result<SmallVec<[&'a str; 4]>, Error> {
        let mut flags = SmallVec::new();
        while self.take("::") {
            let name = self.name()?;
            if self.take("(") { arguments(self, name)? } else { flags.push(name) }
        }
        Ok(flags)
    }

    /// Passes over everything up to and including the bracket that closes the one just taken.
    pub fn skip_brackets(&mut self) -> Result<(), Error> {
        let mut depth = 1usize;
        while depth > 0 {
            let length = match self.peek() {
                None | Some(b';') => return Err(self.expected("a closing bracket")),
                Some(b'"') => {
                    self.string_length().ok_or_else(|| self.fault(&self.rest[..1], "this string is not closed"))?
                }
                Some(byte) => {
                    depth = depth + usize::from(b"([{".contains(&byte)) - usize::from(b")]}".contains(&byte));
                    self.rest.chars().next().map_or(1, char::len_utf8)
                }
            };
            self.advance(length);
        }
        Ok(())
    }

    fn string_length(&self) -> Option<usize> {
        let mut is_escaped = false;
        let is_end = |byte: u8| {
            let ends = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            ends
        };
        self.rest.bytes().skip(1).take_while(|&byte| byte != b'\n').position(is_end).map(|end| end + 2)
    }
}
