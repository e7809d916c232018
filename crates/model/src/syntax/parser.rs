//! A precedence-climbing parser for expressions, and for the few other forms that problem files hold in strings.

use super::ast::{
    Callee, Clause, Comparison, Comprehension, Connective, Expr, Factor, Kind, Name, Setting, Sign, Span, Target,
};
use super::habits;
use super::lexer::{Snippet, Token, tokens};
use crate::{Error, Source, limits};

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Iff,
    Implies,
    Or,
    Xor,
    And,
    Not,
    Compare,
    Range,
    Sum,
    Product,
    Negate,
    Power,
}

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

    /// An expression, or a comprehension without its brackets.
    pub fn whole(&mut self) -> Result<Expr, Error> {
        let item = self.expression()?;
        if self.sees("for") { self.comprehension(item) } else { Ok(item) }
    }

    /// The `index` of a variable array: dimensions, each perhaps with a name.
    pub fn dimensions(&mut self) -> Result<Vec<(Option<Name>, Expr)>, Error> {
        let mut dimensions = Vec::new();
        while dimensions.is_empty() || (self.take(",") && self.peek() != Token::End) {
            let name = if self.peek_at(1) == Token::Symbol("in") { Some(self.name()?) } else { None };
            self.next += usize::from(name.is_some());
            dimensions.push((name, self.expression()?));
        }
        Ok(dimensions)
    }

    /// The key of a function in `[define]`: its name and those of its arguments.
    pub fn signature(&mut self) -> Result<(Name, Vec<Name>), Error> {
        let name = self.name()?;
        let open = self.expect("(")?;
        Ok((name, self.separated(open, ")", Self::name)?))
    }

    /// A rule of a symmetry.
    pub fn mapping(&mut self) -> Result<(Setting, Setting), Error> {
        let shape = |error: Error| error.note("a rule has the form `q[r] = c => q[c] = r`");
        let from = self.setting().map_err(shape)?;
        self.expect("=>").map_err(shape)?;
        Ok((from, self.setting().map_err(shape)?))
    }

    /// The clauses of a comprehension, from just after its first `for`.
    pub fn loops(&mut self) -> Result<Vec<Clause>, Error> {
        let mut clauses = Vec::new();
        loop {
            if clauses.is_empty() || self.take("for") {
                let target = self.targets()?;
                self.expect("in")?;
                clauses.push(Clause::For { target, source: self.operators(Level::Iff)? });
            } else if self.take("if") {
                clauses.push(Clause::If(self.operators(Level::Iff)?));
            } else if self.sees(",") && self.peek_at(2) == Token::Symbol("in") {
                return Err(self.fault(self.span(), "each loop has its own `for`: `for i in xs for j in ys`"));
            } else {
                return Ok(clauses);
            }
            limits::NESTING.check(clauses.len()).map_err(|error| self.place(error, self.last()))?;
        }
    }

    fn setting(&mut self) -> Result<Setting, Error> {
        let Name { text, span } = self.name()?;
        let mut subscripts = Vec::new();
        while self.take("[") {
            subscripts.extend(self.separated(self.last(), "]", Self::expression)?);
        }
        self.expect("=")?;
        Ok(Setting { array: Expr { kind: Kind::Name(text), span }, subscripts, value: self.expression()? })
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
        match self.peek() {
            Token::Symbol(word) | Token::Name(word) if habits::infix(word).is_some() => {
                self.fault(self.span(), habits::infix(word).unwrap_or_default())
            }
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

    fn node(&self, start: Span, kind: Kind) -> Expr {
        Expr { kind, span: start.to(self.last()) }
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

    /// What stands between brackets, and whether it is one comprehension that borrows them.
    fn contents(&mut self, close: &str) -> Result<(Vec<Expr>, bool), Error> {
        let mut bare = None;
        let items = self.separated(self.last(), close, |parser| {
            let item = parser.expression()?;
            if !parser.sees("for") {
                return Ok(item);
            }
            parser.comprehension(item).inspect(|comprehension| bare = Some(comprehension.span))
        })?;
        match bare {
            Some(span) if items.len() > 1 => {
                Err(self.fault(span, "a comprehension beside other items needs its own brackets: `[e for i in xs]`"))
            }
            _ => Ok((items, bare.is_some())),
        }
    }

    fn comprehension(&mut self, item: Expr) -> Result<Expr, Error> {
        self.expect("for")?;
        let (start, clauses) = (item.span, self.loops()?);
        Ok(self.node(start, Kind::Comprehension(Box::new(Comprehension { item, clauses }))))
    }

    fn targets(&mut self) -> Result<Target, Error> {
        let start = self.span();
        let first = self.target()?;
        if !self.sees(",") {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.take(",") && !self.sees("in") {
            parts.push(self.target()?);
        }
        Ok(Target::Unpack(parts, start.to(self.last())))
    }

    fn target(&mut self) -> Result<Target, Error> {
        let open = self.span();
        let close = match () {
            () if self.take("(") => ")",
            () if self.take("[") => "]",
            () => return self.name().map(|name| if &*name.text == "_" { Target::Ignore } else { Target::Name(name) }),
        };
        let mut parts = self.separated(open, close, Self::target)?;
        let only_grouped = close == ")" && parts.len() == 1 && self.tokens[self.next - 2].0 != Token::Symbol(",");
        Ok(if only_grouped { parts.remove(0) } else { Target::Unpack(parts, open.to(self.last())) })
    }

    fn expression(&mut self) -> Result<Expr, Error> {
        self.arrow = None;
        self.choice()
    }

    fn choice(&mut self) -> Result<Expr, Error> {
        let start = self.span();
        let chosen = self.operators(Level::Iff)?;
        if !self.take("if") {
            return Ok(chosen);
        }
        let keyword = self.last();
        let condition = self.operators(Level::Iff)?;
        if !self.take("else") {
            return Err(match self.peek() {
                Token::End | Token::Symbol("for" | ")" | "]" | ",") => self
                    .fault(keyword, "this `if` has no `else`")
                    .help("a filter follows its loop, `e for i in xs if c`, and \"if c then e\" is `c -> e`"),
                _ => self.unexpected("`else`"),
            });
        }
        let otherwise = self.nested(Self::choice)?;
        if let Some(arrow) = self.arrow {
            let message = format!("`if ... else` beside `{}` needs parentheses", arrow.place(self.sources).text());
            return Err(self.fault(keyword, message).help("write `p -> (a if c else b)` or `(p -> a) if c else b`"));
        }
        Ok(self.node(start, Kind::Choice(Box::new([condition, chosen, otherwise]))))
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    fn operators(&mut self, loosest: Level) -> Result<Expr, Error> {
        let start = self.span();
        let mut left = self.prefixed(loosest)?;
        while let Token::Symbol(symbol) = self.peek() {
            let kind = match symbol {
                "<->" if loosest <= Level::Iff => self.logic(left, symbol, Connective::Iff, Level::Implies)?,
                "->" if loosest <= Level::Implies => self.logic(left, symbol, Connective::Implies, Level::Or)?,
                "or" if loosest <= Level::Or => self.logic(left, symbol, Connective::Or, Level::Xor)?,
                "xor" if loosest <= Level::Xor => self.logic(left, symbol, Connective::Xor, Level::And)?,
                "and" if loosest <= Level::And => self.logic(left, symbol, Connective::And, Level::Not)?,
                "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not" if loosest <= Level::Compare => {
                    self.comparisons(left)?
                }
                ".." if loosest <= Level::Range => Kind::Range(Some(Box::new(left)), self.range_end()?),
                "+" | "-" if loosest <= Level::Sum => {
                    Kind::Sum(Box::new(left), self.links(&[("+", Sign::Plus), ("-", Sign::Minus)], Level::Product)?)
                }
                "*" | "//" | "%" if loosest <= Level::Product => {
                    let factors = [("*", Factor::Times), ("//", Factor::Quotient), ("%", Factor::Remainder)];
                    Kind::Product(Box::new(left), self.links(&factors, Level::Negate)?)
                }
                "**" if loosest <= Level::Power => {
                    self.next += 1;
                    Kind::Power(Box::new(left), Box::new(self.nested(|parser| parser.operators(Level::Negate))?))
                }
                _ => break,
            };
            left = self.node(start, kind);
        }
        Ok(left)
    }

    fn links<T: Copy>(&mut self, operators: &[(&str, T)], operand: Level) -> Result<Vec<(T, Expr)>, Error> {
        let mut links = Vec::new();
        while let Some(&(_, operator)) = operators.iter().find(|operator| self.take(operator.0)) {
            links.push((operator, self.operators(operand)?));
        }
        Ok(links)
    }

    fn logic(&mut self, first: Expr, symbol: &str, connective: Connective, operand: Level) -> Result<Kind, Error> {
        if let Connective::Iff | Connective::Implies = connective {
            self.arrow = Some(self.span());
        }
        let rest = self.links(&[(symbol, ())], operand)?.into_iter().map(|link| link.1);
        Ok(Kind::Logic(connective, [first].into_iter().chain(rest).collect()))
    }

    fn comparisons(&mut self, first: Expr) -> Result<Kind, Error> {
        use Comparison::{Eq, Ge, Gt, In, Le, Lt, Ne, NotIn};
        let operators =
            [("==", Eq), ("!=", Ne), ("<", Lt), ("<=", Le), (">", Gt), (">=", Ge), ("in", In), ("not", NotIn)];
        let mut links: Vec<(Comparison, Expr)> = Vec::new();
        while let Some(&(_, comparison)) = operators.iter().find(|operator| self.take(operator.0)) {
            if comparison == NotIn {
                self.expect("in")?;
            }
            if comparison == Ne && links.last().is_some_and(|link| link.0 == Ne) {
                let error = self.fault(self.last(), "`a != b != c` would let `a` equal `c`");
                return Err(error.help("write `all_different(a, b, c)`, or `a != b and b != c` if that is meant"));
            }
            links.push((comparison, self.operators(Level::Range)?));
        }
        Ok(Kind::Compare(Box::new(first), links))
    }

    /// From the `..` of a range to its end.
    fn range_end(&mut self) -> Result<Option<Box<Expr>>, Error> {
        self.next += 1;
        let end = if self.sees(",") || self.sees("]") { None } else { Some(Box::new(self.operators(Level::Sum)?)) };
        if self.sees("..") {
            let error = self.fault(self.span(), "a range has two ends and no step");
            return Err(error.help("for every other number, write `[2 * i for i in a..b]`"));
        }
        Ok(end)
    }

    fn prefixed(&mut self, loosest: Level) -> Result<Expr, Error> {
        let start = self.span();
        let kind = if loosest <= Level::Not && self.take("not") {
            Kind::Not(Box::new(self.nested(|parser| parser.operators(Level::Not))?))
        } else if self.take("-") {
            Kind::Negate(Box::new(self.nested(|parser| parser.operators(Level::Negate))?))
        } else if loosest <= Level::Range && self.sees("..") {
            Kind::Range(None, self.range_end()?)
        } else {
            return self.subscripted();
        };
        Ok(self.node(start, kind))
    }

    fn subscripted(&mut self) -> Result<Expr, Error> {
        let (start, outer_depth) = (self.span(), self.depth);
        let mut expr = self.atom()?;
        for link in 0.. {
            let subscripts = if self.take("[") {
                self.separated(self.last(), "]", Self::expression)?
            } else if self.take(".") {
                let Name { text, span } = self.name()?;
                vec![Expr { kind: Kind::Text(text), span }]
            } else {
                break;
            };
            if subscripts.is_empty() {
                return Err(self.fault(self.last(), "a subscript is missing"));
            }
            if link > 0 {
                self.deepen()?;
            }
            expr = self.node(start, Kind::Index(Box::new(expr), subscripts));
        }
        self.depth = outer_depth;
        Ok(expr)
    }

    fn atom(&mut self) -> Result<Expr, Error> {
        let (token, start) = self.tokens[self.next];
        self.next += 1;
        let kind = match token {
            Token::Int(value) => Kind::Int(value),
            Token::Text(text) => Kind::Text(text.into()),
            Token::Symbol(word @ ("true" | "false")) => Kind::Bool(word == "true"),
            Token::Name(text) if self.take("(") => self.call(Name { text: text.into(), span: start })?,
            Token::Name(text) => Kind::Name(text.into()),
            Token::Symbol(open @ ("(" | "[")) => {
                let (mut items, bare) = self.contents(if open == "(" { ")" } else { "]" })?;
                let only_grouped =
                    open == "(" && items.len() == 1 && self.tokens[self.next - 2].0 != Token::Symbol(",");
                if bare || only_grouped { items.remove(0).kind } else { Kind::List(items) }
            }
            _ => {
                self.next -= 1;
                let error = self.found_instead("a value");
                return Err(match token {
                    Token::Symbol("if") => error.help("write `a if c else b` for a choice, and `c -> e` for a rule"),
                    Token::Symbol("for") => error.help("the loop comes last: `x[i] > 0 for i in 1..n`"),
                    Token::Symbol("not") => error.help("`not` binds loosely, so it needs parentheses here"),
                    _ => error,
                });
            }
        };
        Ok(self.node(start, kind))
    }

    fn call(&mut self, name: Name) -> Result<Kind, Error> {
        let contents = self.contents(")");
        // MiniZinc's `forall(i in xs)(...)` would otherwise be blamed on its second bracket, or on its `where`.
        if let (Some(help), true) = (habits::function(&name.text), contents.is_ok() && self.sees("(")) {
            return Err(self.fault(name.span, format!("there is no function `{}`", name.text)).help(help));
        }
        Ok(Kind::Call(Callee::Named(name), contents?.0))
    }
}
