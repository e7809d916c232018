//! Errors as people see them, with the source line, and as JSON.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use bezzel::render::{one_line, plain};
use bezzel::{Diagnostic, Error};
use itertools::Itertools;
use serde_json::{Map, Value};

/// Every error as a diagnostic, if only one with a message.
pub fn diagnostic(error: Error) -> Diagnostic {
    match error {
        Error::Invalid(diagnostic) => *diagnostic,
        other => Diagnostic { message: other.to_string(), ..Diagnostic::default() },
    }
}

/// The text for stderr, with styles that are stripped on the way unless that is a terminal.
pub fn text(diagnostic: &Diagnostic) -> String {
    let mut group = Group::with_title(Level::ERROR.primary_title(plain(&diagnostic.message)));
    if let Some(place) = &diagnostic.place {
        let (text, span) = (place.source.text(), &place.span);
        let span = if text.get(span.clone()).is_some() { span.clone() } else { 0..0 };
        let label = Some(plain(&diagnostic.label)).filter(|label| !label.is_empty());
        let snippet = Snippet::source(text).path(one_line(place.source.name()));
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(span).label(label)));
    } else if !diagnostic.label.is_empty() {
        group = group.element(Level::NOTE.message(plain(&diagnostic.label)));
    }
    let notes = diagnostic.notes.iter().map(|note| Level::NOTE.message(plain(note)));
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(plain(help)));
    Renderer::styled().render(&[group.elements(notes.chain(help))]) + "\n"
}

/// The fields of an `error` line.
pub fn json(diagnostic: &Diagnostic) -> Map<String, Value> {
    let place = diagnostic.place.as_ref();
    let message = Diagnostic { place: None, ..diagnostic.clone() }.to_string();
    let fields = [
        ("type", "error".into()),
        ("message", message.into()),
        ("file", place.map(|place| place.source.name()).into()),
        ("line", place.map(|place| place.line()).into()),
        ("column", place.map(|place| place.column()).into()),
    ];
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// Ends the process with a fault in the arguments, or with the help that they asked for.
pub fn exit_with_usage(error: &clap::Error) -> ! {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect_vec();
    if error.use_stderr() && arguments.iter().any(|argument| argument == "--json") {
        report_usage_as_json(error);
    }
    // The message quotes the arguments as they are, and its own styles cannot be told from their control characters.
    if error.use_stderr() && arguments.iter().any(|argument| plain(argument) != *argument) {
        _ = std::io::stderr().write_all(plain(&error.to_string()).as_bytes());
        std::process::exit(error.exit_code());
    }
    error.exit()
}

/// Gives a program that asked for JSON an `error` line for a fault in the arguments too.
fn report_usage_as_json(error: &clap::Error) {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let diagnostic = Diagnostic { message: cause.split_whitespace().join(" "), ..Diagnostic::default() };
    _ = writeln!(std::io::stdout(), "{}", Value::Object(json(&diagnostic)));
}
