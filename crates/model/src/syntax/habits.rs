//! What people bring from Python, C and MiniZinc, and how each is written here.

/// Foreign operators, longest first, each with the message that shows our form.
pub(super) const OPERATORS: &[(&str, &str)] = &[
    ("===", "equality is written `==`"),
    ("<=>", "equivalence is written `<->`"),
    ("==>", "implication is written `->`"),
    ("...", "a range is written `a..b`, with both ends included"),
    ("..=", "a range is written `a..b`, with both ends included"),
    ("..<", "a range includes both ends: write `a..b - 1`"),
    ("&&", "`&&` is written `and`"),
    ("/\\", "`/\\` is written `and`"),
    ("||", "`||` is written `or`"),
    ("\\/", "`\\/` is written `or`"),
    ("<>", "`<>` is written `!=`"),
    ("/=", "`/=` is written `!=`"),
    ("=<", "`=<` is written `<=`"),
    ("++", "lists are joined with `+`"),
];

/// The message for a character that starts no token.
pub(super) fn character(found: char) -> Option<&'static str> {
    Some(match found {
        '/' | '÷' => "division is written `//`, and rounds down",
        '^' => "a power is written `**`, and exclusive or is `xor`",
        '!' | '~' | '¬' => "negation is written `not`",
        '&' | '∧' => "conjunction is written `and`",
        '|' => "write `or` for a disjunction, `abs(x)` for |x|, and `[e for i in xs]` for a comprehension",
        '∨' => "disjunction is written `or`",
        ':' => "a slice is written `x[a..b]`, with both ends included",
        '?' => "a choice is written `a if condition else b`",
        '{' | '}' => "there are no sets or dictionaries: a list is written `[1, 2, 3]`, and a table under [params]",
        ';' => "there is no `;`: join conditions with `and`, or give a list of strings",
        '≠' => "`≠` is written `!=`",
        '≤' => "`≤` is written `<=`",
        '≥' => "`≥` is written `>=`",
        '×' | '·' => "multiplication is written `*`",
        '−' | '–' | '—' => "this dash is no minus sign: write `-`",
        '‘' | '’' | '“' | '”' | '`' => "a string is written in straight quotes, `'red'`",
        _ => return None,
    })
}

/// The message for a word that stands where an operator should.
pub(super) fn infix(word: &str) -> Option<&'static str> {
    Some(match word {
        "=" | "is" => "equality is written `==`",
        "=>" | "implies" => "implication is written `->`, and \"at least\" is `>=`",
        "div" => "division is written `//`, and rounds down",
        "mod" => "the remainder is written `%`",
        "where" => "a filter is written `for i in xs if condition`",
        "then" => "a choice is written `a if condition else b`, and an implication `a -> b`",
        "iff" => "equivalence is written `<->`",
        "AND" | "OR" | "NOT" | "XOR" | "IN" => "keywords are written in lower case",
        _ => return None,
    })
}

/// The message for a name that is not declared.
pub(super) fn name(word: &str) -> Option<&'static str> {
    Some(match word {
        "True" | "TRUE" => "`True` is written `true`",
        "False" | "FALSE" => "`False` is written `false`",
        "None" | "null" => "there is no `None`: use a value of its own, such as 0 or '.'",
        "_" => "`_` ignores an item, so it cannot be read",
        "int" | "integer" => "a domain has bounds, such as `0..100`",
        "boolean" => "the domain of a boolean is written `bool`",
        _ => return None,
    })
}

/// The way out for a function that doesn't exist.
pub(super) fn function(word: &str) -> Option<&'static str> {
    Some(match word {
        "range" => "a range is written `a..b`, with both ends included",
        "forall" => "write `all(condition for i in 1..n)`",
        "exists" => "write `any(condition for i in 1..n)`",
        "alldifferent" | "alldiff" | "AllDifferent" | "allDifferent" | "unique" => "did you mean `all_different`?",
        "alldifferent_except_0" => "write `all_different_except(xs, 0)`",
        "bool2int" => "a boolean counts as 0 or 1 wherever an integer is wanted",
        "length" | "size" | "card" => "write `len(xs)`",
        "pow" => "a power is written `a ** b`",
        "mod" => "the remainder is written `a % b`",
        "div" | "divmod" => "division is written `a // b`, and the remainder `a % b`",
        "implies" => "implication is written `a -> b`",
        "reversed" => "did you mean `reverse`?",
        "prod" => "did you mean `product`?",
        "set" | "nvalue" => {
            "write `distinct(xs)` for the different constants, or `count_distinct(xs)` for their number"
        }
        "list" | "tuple" => "write `[x for x in xs]`",
        "table" => "the table constraint is written `[a, b] in rows`",
        "regular" => "write `matches(xs, pattern)`",
        "disjunctive" => "write `no_overlap(starts, lengths)`",
        "diffn" => "write `no_overlap_2d(xs, ys, widths, heights)`",
        "global_cardinality" => "write `cardinality(xs, values, counts)`",
        "lex_less" | "lex_lesseq" => "lists compare lexicographically with `<` and `<=`",
        "element" => "a subscript may be a variable: write `xs[i]`",
        "subcircuit" => {
            "a loop that may leave places out is `connected` cells with two neighbours each; `circuit` visits all"
        }
        "array1d" => "write `flatten(xs)`",
        "array2d" => "write `reshape(xs, rows, columns)`",
        _ => return None,
    })
}
