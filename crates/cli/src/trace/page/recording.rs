//! The data of the page. Steps differ little from one another, so each shape, text and domain is stored once.

use std::hash::Hash;
use std::iter::zip;
use std::ops::ControlFlow;
use std::rc::Rc;

use bezzel_model::flat::VarId;
use bezzel_model::{Data, Domain, Instance, Panel, Presenter};
use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;

use crate::Error;
use crate::render::Artist;
use crate::trace::{Effect, Event, Narrator, State};

/// The trace is cut when the data pass this many bytes.
const MOST_KEPT: usize = 12 << 20;
/// Panels that take more steps than this are too large to keep one for each level of the tree.
const LARGEST_KEPT: u64 = 30_000;
/// What the page shows at most: variables, lines about one step, and characters in such a line.
const MOST_VARIABLES: usize = 600;
const MOST_LINES: usize = 40;
const LONGEST_LINE: usize = 240;
/// A domain of up to this many values is shown value by value. A script's bit operations hold no more.
const MOST_CHIPS: u128 = 31;

#[derive(Serialize)]
struct Variable {
    name: String,
    /// Its declared values, or none if they are too many.
    chips: Vec<String>,
}

/// How a variable's domain looks at one step.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
struct Look {
    /// Bit sets of the chips that remain, and of those that this step removed. Without chips, `removed` is a flag.
    left: u32,
    removed: u32,
    assigned: bool,
    text: String,
}

/// A board: its size, and its shapes as ranges of their numbers, each given by its start and end.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Frame(u32, u32, Vec<usize>);

#[derive(Serialize)]
struct Step {
    kind: &'static str,
    /// The node of the tree at which the search stands afterwards.
    node: usize,
    frame: Option<usize>,
    /// The headline and the details, among the texts.
    lines: Vec<usize>,
    /// Each variable that looks different from the step before, with its look.
    looks: Vec<(usize, usize)>,
}

#[derive(Serialize)]
struct Node {
    parent: Option<usize>,
    /// Its choice in short, among the texts.
    label: usize,
    /// The variable of that choice.
    variable: Option<u32>,
    #[serde(skip)]
    frame: Option<usize>,
}

/// What the page's script is given.
#[derive(Default, Serialize)]
pub struct Recording {
    variables: Vec<Variable>,
    unlisted: usize,
    texts: IndexSet<String>,
    shapes: IndexSet<String>,
    frames: IndexSet<Frame>,
    looks: IndexSet<Look>,
    nodes: Vec<Node>,
    steps: Vec<Step>,
}

/// Makes a [`Recording`], event by event.
pub struct Recorder<'a> {
    pub recording: Recording,
    instance: &'a Instance,
    presenter: Presenter<'a>,
    artist: Artist,
    /// The nodes from the root to the current one, each with its panels.
    path: Vec<(usize, Rc<[Panel]>)>,
    current_looks: Vec<Option<usize>>,
    work: u64,
    most_work: u64,
    /// About how many bytes the recording takes.
    kept: usize,
}

impl<'a> Recorder<'a> {
    /// `most_work` bounds the steps of the interpreter, and the drawing, that go into the boards.
    pub fn new(instance: &'a Instance, most_work: u64) -> Self {
        let narrator = Narrator(instance);
        let variable = |(var, domain): (VarId, &Domain)| {
            let values = domain.values().take(if domain.size() <= MOST_CHIPS { usize::MAX } else { 0 });
            Variable { name: narrator.variable(var), chips: values.map(|value| narrator.value(var, value)).collect() }
        };
        let variables = (0..).map(VarId).zip(instance.domains()).take(MOST_VARIABLES).map(variable).collect_vec();
        Self {
            instance,
            presenter: instance.presenter(),
            artist: Artist::default(),
            path: Vec::new(),
            current_looks: vec![None; variables.len()],
            work: 0,
            most_work,
            kept: 0,
            recording: Recording {
                unlisted: instance.domains().len() - variables.len(),
                variables,
                ..Recording::default()
            },
        }
    }

    pub fn add(&mut self, event: Event<'_>, state: &State) -> Result<ControlFlow<()>, Error> {
        if self.work > self.most_work || self.kept > MOST_KEPT {
            return Ok(ControlFlow::Break(()));
        }
        let narrator = Narrator(self.instance);
        let mut lines = vec![narrator.headline(event)];
        let (kind, effect) = match event {
            Event::Start(effect) | Event::Choice(_, effect) => {
                self.enter(event, state, effect.failure.is_some());
                let mut removals = narrator.removals(effect);
                lines.extend(removals.by_ref().take(MOST_LINES));
                lines.extend(removals.next().map(|_| "and more".into()));
                lines.extend(effect.failure.map(|failure| narrator.failure(failure)));
                (if effect.failure.is_some() { "failure" } else { "choice" }, Some(effect))
            }
            Event::Solution(_, values, _) => {
                // A fault in `[show]` is forgiven only while values are missing. A stop must not cost the page.
                if let Err(fault @ bezzel_model::Error::Invalid(_)) = self.presenter.show(values) {
                    return Err(fault.into());
                }
                ("solution", None)
            }
            Event::Back(_) => {
                self.path.truncate(state.depth() + 1);
                ("back", None)
            }
        };
        let node = self.path[state.depth()].0;
        let lines = lines.into_iter().map(|line| self.text(line)).collect_vec();
        let looks = self.changed_looks(state, effect);
        self.kept += 120 + 6 * lines.len() + 10 * looks.len();
        self.recording.steps.push(Step { kind, node, frame: self.recording.nodes[node].frame, lines, looks });
        Ok(ControlFlow::Continue(()))
    }

    fn text(&mut self, mut text: String) -> usize {
        if let Some((end, _)) = text.char_indices().nth(LONGEST_LINE) {
            text.replace_range(end.., "…");
        }
        intern(&mut self.recording.texts, &mut self.kept, text.len(), text)
    }

    /// Adds a node to the tree, and draws its board.
    fn enter(&mut self, event: Event<'_>, state: &State, failed: bool) {
        self.path.truncate(state.depth());
        let (parent, before) = self.path.last().cloned().unzip();
        let choice = if let Event::Choice(choice, _) = event { Some(choice) } else { None };
        let label = choice.map(|choice| match Narrator(self.instance).comparison(choice) {
            ("=", value) => value,
            (sign, value) => format!("{sign}{value}"),
        });
        let label = self.text(label.unwrap_or_default());
        let before = before.unwrap_or_default();
        // Values that clash can shift a board out of shape, as when two numbers claim one place in a row.
        let is_sound = |panels: &Vec<Panel>| !failed || zip(panels, &*before).all(|(a, b)| extends(&a.value, &b.value));
        let panels: Option<Rc<[Panel]>> =
            self.presenter.show_partial(state.values()).ok().filter(is_sound).map(Rc::from);
        self.work += self.presenter.work();
        let changed = panels.as_ref().filter(|&panels| *panels != before);
        let frame = changed.and_then(|panels| self.draw(panels)).or_else(|| self.recording.nodes[parent?].frame);
        let kept =
            if self.presenter.work() < LARGEST_KEPT { changed.cloned().unwrap_or(before) } else { Rc::default() };
        self.path.push((self.recording.nodes.len(), kept));
        self.recording.nodes.push(Node { parent, label, variable: choice.map(|choice| choice.var.0), frame });
    }

    fn draw(&mut self, panels: &[Panel]) -> Option<usize> {
        let drawing = self.artist.draw(panels, &[]).ok()?;
        self.work += drawing.shapes.len() as u64 / 2;
        let numbers = drawing.shapes.lines().map(|shape| match self.recording.shapes.get_index_of(shape) {
            Some(number) => number,
            None => intern(&mut self.recording.shapes, &mut self.kept, shape.len(), shape.to_owned()),
        });
        let ranges = numbers.map(|number| [number, number + 1]);
        let ranges = ranges.coalesce(|a, b| if a[1] == b[0] { Ok([a[0], b[1]]) } else { Err((a, b)) }).flatten();
        let frame = Frame(drawing.width.ceil() as u32, drawing.height.ceil() as u32, ranges.collect());
        Some(intern(&mut self.recording.frames, &mut self.kept, 5 * frame.2.len(), frame))
    }

    fn changed_looks(&mut self, state: &State, effect: Option<&Effect>) -> Vec<(usize, usize)> {
        let mut looks = vec![Look::default(); self.recording.variables.len()];
        let declared = self.instance.domains();
        let chips = |place: usize, values: &Domain| match self.recording.variables[place].chips.len() {
            0 => 1,
            _ => declared[place].values().rev().fold(0, |bits, value| bits << 1 | u32::from(values.contains(value))),
        };
        for removal in effect.iter().flat_map(|effect| &effect.removals) {
            if let Some(look) = looks.get_mut(removal.var.index()) {
                look.removed |= chips(removal.var.index(), &removal.values);
            }
        }
        for (place, (look, domain)) in looks.iter_mut().zip(state.domains()).enumerate() {
            look.left = if domain.is_empty() { 0 } else { chips(place, domain) };
            look.assigned = state.values()[place].is_some();
            if self.recording.variables[place].chips.is_empty() {
                look.text = Narrator(self.instance).values(VarId(place as u32), domain);
            }
        }
        let numbers =
            looks.into_iter().map(|look| intern(&mut self.recording.looks, &mut self.kept, 50 + look.text.len(), look));
        numbers.enumerate().filter(|&(place, look)| self.current_looks[place].replace(look) != Some(look)).collect()
    }
}

/// The number of `item` in `set`. If it is new, its `size` is added to `kept`.
fn intern<T: Hash + Eq>(set: &mut IndexSet<T>, kept: &mut usize, size: usize, item: T) -> usize {
    let (number, is_new) = set.insert_full(item);
    *kept += if is_new { size } else { 0 };
    number
}

/// Whether `new` has the shape of `old`, and all that was known in it.
fn extends(new: &Data, old: &Data) -> bool {
    match (new, old) {
        (_, Data::Unknown) => true,
        (Data::List(new), Data::List(old)) => {
            new.len() == old.len() && zip(new, old).all(|(new, old)| extends(new, old))
        }
        (Data::Table(new), Data::Table(old)) => zip(new.values(), old.values()).all(|(new, old)| extends(new, old)),
        _ => new == old,
    }
}
