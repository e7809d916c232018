//! `--picture`: the solutions that a command shows, drawn into one SVG file.

use std::path::{Path, PathBuf};

use bezzel::model::{Instance, Panel, Presenter};
use bezzel::render::{Artist, Sheet, TooLarge};
use bezzel::{Error, Problem};

use crate::report::Report;
use crate::runs::Run;
use crate::words;

/// A sheet takes no more drawings when it has this many, or this many bytes.
const MOST_DRAWINGS: usize = 1000;
const MOST_BYTES: usize = 50 << 20;

/// A path for a picture, checked before the work that it would lose.
pub fn svg_path(text: &str) -> Result<PathBuf, String> {
    if Path::new(text).extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")) {
        return Err("pictures are SVG, so the name should end in .svg".into());
    }
    output_path(text)
}

/// A path whose folder exists.
pub fn output_path(text: &str) -> Result<PathBuf, String> {
    match Path::new(text).parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(format!("there is no folder `{}`", words::path(folder))),
        None => Ok(text.into()),
    }
}

pub struct Picture<'a> {
    path: &'a Path,
    presenter: Presenter<'a>,
    artist: Artist,
    sheet: Sheet,
    bytes: usize,
    is_cut: bool,
    refusal: Option<TooLarge>,
}

impl<'a> Picture<'a> {
    pub fn new(path: &'a Path, problem: &Problem, instance: &'a Instance) -> Self {
        let [title, about] = [problem.name(), problem.about()].map(|text| text.unwrap_or_default().to_owned());
        let (presenter, sheet) = (instance.presenter(), Sheet { title, about, figures: Vec::new() });
        Self { path, presenter, artist: Artist::default(), sheet, bytes: 0, is_cut: false, refusal: None }
    }

    /// Draws a solution under its number if there is room, marked where it differs from `other`.
    pub fn add_solution(&mut self, values: &[i64], other: Option<&[i64]>) -> Result<(), Error> {
        let count = self.sheet.figures.len();
        self.is_cut = count == MOST_DRAWINGS || self.bytes > MOST_BYTES;
        if !self.is_cut && self.refusal.is_none() {
            let other = other.map(|other| self.presenter.show(other)).transpose()?;
            let panels = self.presenter.show(values)?;
            self.add(&(count + 1).to_string(), &panels, &other.unwrap_or_default());
        }
        Ok(())
    }

    pub fn add(&mut self, caption: &str, panels: &[Panel], other: &[Panel]) {
        match self.artist.draw(panels, other) {
            Ok(drawing) => {
                self.bytes += drawing.shapes.len();
                self.sheet.figures.push((caption.to_owned(), drawing));
            }
            Err(refusal) => self.refusal = Some(refusal),
        }
    }

    /// Writes the file, if there is anything to draw, and notes in the report what it lacks.
    pub fn save(self, run: &mut Run<'_>, report: &mut Report) -> Result<(), Error> {
        run.wrap_up();
        // An error takes the report's place, and must not cost its solutions.
        run.write(&std::mem::take(&mut report.solutions));
        if let Some(refusal) = self.refusal {
            return Err(Error::invalid(refusal.to_string()));
        }
        match self.sheet.figures.len() {
            0 => {
                report.notes += "there is nothing to draw, so no picture was written\n";
                return Ok(());
            }
            count if self.is_cut => report.notes += &format!("the picture holds only the first {count} solutions\n"),
            _ => {}
        }
        // The path may be stdout, where the solutions come first.
        run.session.console.flush();
        bezzel::write_file(self.path, self.sheet.to_string())
    }
}
