//! Reads text and data files, as people and their programs save them, and writes output files.

use std::path::Path;

use bezzel_model::{Data, Params, Place, Source, output};

use crate::Error;

/// Reads UTF-8, or UTF-16 with a byte-order mark. Every kind of line end becomes `\n`.
pub fn read_source(path: &Path) -> Result<Source, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::file("read", path, cause))?;
    let (mut text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    let source = Source::new(&path.to_string_lossy(), &text);
    let fault = if is_malformed { source.text().find(char::REPLACEMENT_CHARACTER) } else { source.text().find('\0') };
    match fault {
        Some(at) => Err(fault_at(&source, at, "this file is not UTF-8 text").help("save it as UTF-8")),
        None => Ok(source),
    }
}

/// Replaces a file in one step, so that a failure leaves the old one whole.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    output::write_file(path, content).map_err(|cause| Error::file("write", path, cause))
}

/// Reads params from a `.toml` or `.json` file.
pub fn read_params(path: &Path) -> Result<Params, Error> {
    let source = read_source(path)?;
    if source.text().trim().is_empty() {
        return Err(Error::file("use", path, "it is empty"));
    }
    let data = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "toml" => toml::from_str(source.text())
            .map_err(|error| fault_at(&source, error.span().map_or(0, |span| span.start), error.message()))?,
        Some(extension) if extension == "json" => {
            serde_json::from_str(source.text()).map_err(|error| json_fault(&source, &error))?
        }
        _ => {
            let error = Error::invalid(format!("`{}` is neither a .toml nor a .json file", source.name()));
            return Err(error.help(format!("to give a param the text of the file, write -p NAME=@{}", source.name())));
        }
    };
    into_table(data, &source, "params")
}

/// Reads answers from a JSON file: objects of variables' values, or what `bezzel solve --json` wrote.
pub fn read_answers(path: &Path) -> Result<Vec<Params>, Error> {
    let source = read_source(path)?;
    let mut answers = Vec::new();
    for mut value in json_values(&source)? {
        match value["type"].as_str() {
            Some("result") if value["params"].is_object() => continue,
            _ if value["vars"].is_object() && (value["type"] == "solution") => value = value["vars"].take(),
            _ => {}
        }
        let data = serde_json::from_value(value).map_err(|cause| Error::file("use", path, cause))?;
        answers.push(into_table(data, &source, "variables")?);
    }
    if answers.is_empty() { Err(Error::file("use", path, "it holds no solution")) } else { Ok(answers) }
}

fn into_table(data: Data, source: &Source, what: &str) -> Result<Params, Error> {
    match data {
        Data::Table(table) => Ok(*table),
        _ => Err(fault_at(source, 0, &format!("expected an object that gives {what} by name"))),
    }
}

/// The JSON values that follow each other in a text.
pub(crate) fn json_values(source: &Source) -> Result<Vec<serde_json::Value>, Error> {
    let values = serde_json::Deserializer::from_str(source.text()).into_iter();
    values.collect::<Result<_, _>>().map_err(|error| json_fault(source, &error))
}

fn json_fault(source: &Source, error: &serde_json::Error) -> Error {
    let line_start: usize =
        source.text().split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0);
    fault_at(source, line_start + error.column().saturating_sub(1), message)
}

fn fault_at(source: &Source, offset: usize, message: &str) -> Error {
    let text = source.text();
    let start = (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let end = start + text[start..].chars().next().map_or(0, char::len_utf8);
    let place = Place { source: source.clone(), span: start..end };
    bezzel_model::Error::new(message.trim_end()).at(place).blaming_typography().into()
}
