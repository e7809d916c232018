//! Guesses how likely each value is in a solution, by belief propagation (Pesant 2019).
//!
//! Each constraint tells each of its variables how well each value suits it, given what the other constraints believe
//! of the other variables. Only `AllDifferent` and `Automaton` take part, since they can work that out in linear time.

use bezzel_model::Automaton;
use bezzel_model::flat::{Constraint, Lit, VarId, View};
use itertools::{Itertools, izip};

use crate::core::store::{Domains, Store, set_bits};
use crate::facts::{Diagram, Facts, Move};
use crate::tuning;

/// The most messages, and the most steps of an automaton's unrolled graph.
const MOST_MESSAGES: usize = tuning::MEDIUM_TABLE;
const MOST_STEPS: usize = tuning::LARGE_TABLE / 2;
/// No message is nearer to 0, or to infinity.
const FAINTEST: f64 = 1e-9;

/// An item of a constraint. Its values are numbered from the least that its variable had at first.
#[derive(Clone, Copy)]
struct Item {
    var: VarId,
    least: i64,
    /// Where its variable's weights, and its own messages, begin.
    weights: usize,
    messages: usize,
}

impl Item {
    #[inline]
    fn values(self, store: &Store) -> impl Iterator<Item = usize> + use<> {
        set_bits(store.window(self.var.into(), self.least))
    }
}

#[derive(Clone)]
enum Factor {
    /// Each item with the place of its least value among all values, and whether each value must be used.
    Different { items: Vec<(Item, usize)>, span: usize, uses_all: bool },
    /// Each item with its steps. Node 0 is the start, and the nodes from `ends` on accept.
    Regular { layers: Vec<(Item, Vec<Move>)>, ends: usize, nodes: usize },
}

#[derive(Clone)]
pub(crate) struct Beliefs {
    factors: Vec<Factor>,
    /// One item for each variable that takes part.
    vars: Vec<Item>,
    /// For each value of each variable, the product of its messages.
    weights: Vec<f64>,
    messages: Vec<f64>,
    scratch: [Vec<f64>; 3],
}

impl Beliefs {
    /// Beliefs about the model, if constraints of the two kinds over small domains are most of it.
    pub fn new(model: &Facts<'_>, store: &Store) -> Option<Self> {
        let mut beliefs = Self {
            factors: Vec::new(),
            vars: Vec::new(),
            weights: Vec::new(),
            messages: Vec::new(),
            scratch: Default::default(),
        };
        let mut known = vec![None; model.variables.len()];
        let (mut heard, mut unheard, mut steps) = (0, 0, 0);
        let fits = |views: &[View]| {
            views.iter().all(|view| store.is_shifted_bitset(*view) && store.hi(view.var) - store.lo(view.var) < 64)
        };
        for constraint in &model.constraints {
            let factor = match constraint {
                Constraint::AllDifferent { items, except: None }
                    if fits(items) && items.iter().all(|item| item.scale == 1) =>
                {
                    beliefs.different(items, &mut known, store)
                }
                Constraint::Automaton { items, automaton } if fits(items) => {
                    steps += items.iter().map(|item| store.size(item.var) as usize * automaton.states()).sum::<usize>();
                    (steps <= MOST_STEPS).then(|| beliefs.regular(items, automaton, &mut known, store))
                }
                _ => None,
            };
            constraint.for_each_var(|_| *if factor.is_some() { &mut heard } else { &mut unheard } += 1);
            beliefs.factors.extend(factor);
            if beliefs.messages.len() > MOST_MESSAGES {
                return None;
            }
        }
        (heard > 3 * unheard).then_some(beliefs)
    }

    fn item(&mut self, var: VarId, known: &mut [Option<Item>], store: &Store) -> Item {
        let span = (store.hi(var) - store.lo(var)) as usize + 1;
        let item = *known[var.index()].get_or_insert_with(|| {
            self.vars.push(Item { var, least: store.lo(var), weights: self.weights.len(), messages: 0 });
            self.weights.resize(self.weights.len() + span, 1.0);
            self.vars[self.vars.len() - 1]
        });
        self.messages.resize(self.messages.len() + span, 1.0);
        Item { messages: self.messages.len() - span, ..item }
    }

    fn different(&mut self, views: &[View], known: &mut [Option<Item>], store: &Store) -> Option<Factor> {
        let open = views.iter().copied().filter(|view| !store.is_fixed(view.var)).collect_vec();
        let least = open.iter().map(|&view| store.min(view)).min().unwrap_or(0);
        let span = open.iter().map(|&view| store.max(view) - least + 1).max().unwrap_or(0);
        let span = usize::try_from(span).ok().filter(|&span| span <= 64 * open.len())?;
        let values = open.iter().flat_map(|&view| store.values(view.var).map(move |value| view.at(value)));
        let uses_all = values.unique().count() == open.len();
        let items = open.iter().map(|&view| (self.item(view.var, known, store), (store.min(view) - least) as usize));
        Some(Factor::Different { items: items.collect(), span, uses_all })
    }

    fn regular(&mut self, views: &[View], automaton: &Automaton, known: &mut [Option<Item>], store: &Store) -> Factor {
        let items = views.iter().map(|view| self.item(view.var, known, store)).collect_vec();
        let places = items.iter().map(|item| item.values(store).collect_vec()).collect_vec();
        let values = izip!(views, &items, &places)
            .map(|(view, item, places)| places.iter().map(|&at| view.at(item.least + at as i64)).collect());
        let (mut layers, mut first, mut ends) = (Vec::new(), 0, 1);
        for (item, places, moves) in izip!(&items, &places, Diagram::unroll(automaton, &values.collect_vec()).layers) {
            let numbered = |step: &Move| Move {
                from: first + step.from,
                to: ends + step.to,
                value: places[step.value as usize] as u32,
            };
            layers.push((*item, moves.iter().map(numbered).collect()));
            (first, ends) = (ends, ends + moves.iter().map(|step| step.to + 1).max().unwrap_or(1));
        }
        Factor::Regular { layers, ends: first as usize, nodes: ends as usize }
    }

    /// Forgets all messages.
    pub fn reset(&mut self) {
        self.weights.fill(1.0);
        self.messages.fill(1.0);
    }

    /// Lets each constraint speak once.
    pub fn update(&mut self, store: &mut Store) {
        let factors = std::mem::take(&mut self.factors);
        for factor in &factors {
            let work = match factor {
                Factor::Different { items, span, uses_all } => self.update_different(items, *span, *uses_all, store),
                Factor::Regular { layers, ends, nodes } => self.update_regular(layers, *ends, *nodes, store),
            };
            store.spend(work);
        }
        self.factors = factors;
    }

    /// Moves a message halfway, on a logarithmic scale, to `wanted`.
    #[inline]
    fn send(&mut self, item: Item, value: usize, wanted: f64) {
        let message = &mut self.messages[item.messages + value];
        let change = (wanted.clamp(FAINTEST, 1.0 / FAINTEST) / *message).sqrt();
        *message *= change;
        self.weights[item.weights + value] *= change;
    }

    /// A value suits an item the less, the greater the odds that other items take it.
    fn update_different(&mut self, items: &[(Item, usize)], span: usize, uses_all: bool, store: &Store) -> usize {
        let [mut odds, mut totals, spare] = std::mem::take(&mut self.scratch);
        odds.clear();
        totals.clear();
        totals.resize(span, if uses_all { 0.0 } else { 1.0 });
        let open = || items.iter().filter(|(item, _)| !store.is_fixed(item.var));
        for &(item, first) in open() {
            let all: f64 = item.values(store).map(|value| self.weights[item.weights + value]).sum();
            for value in item.values(store) {
                let weight = self.weights[item.weights + value];
                odds.push(weight / (self.messages[item.messages + value] * (all - weight).max(all * FAINTEST)));
                totals[first + value] += odds[odds.len() - 1];
            }
        }
        let options =
            open().flat_map(|&(item, first)| item.values(store).map(move |value| (item, value, first + value)));
        for ((item, value, place), own) in options.zip(&odds) {
            self.send(item, value, 1.0 / (totals[place] - own).max(FAINTEST));
        }
        let work = items.len() + 3 * odds.len();
        self.scratch = [odds, totals, spare];
        work
    }

    /// A value suits an item by the weight of the accepted words that have it, which two passes add up.
    fn update_regular(&mut self, layers: &[(Item, Vec<Move>)], ends: usize, nodes: usize, store: &Store) -> usize {
        if layers.iter().all(|(item, _)| store.is_fixed(item.var)) {
            return layers.len();
        }
        let [mut chances, mut ahead, mut behind] = std::mem::take(&mut self.scratch);
        chances.resize(64 * layers.len(), 0.0);
        [&mut ahead, &mut behind].into_iter().for_each(Vec::clear);
        ahead.resize(ends, 0.0);
        ahead.resize(nodes, 1.0);
        behind.resize(nodes, 0.0);
        behind[0] = 1.0;
        for ((item, steps), chances) in layers.iter().zip(chances.chunks_exact_mut(64)).rev() {
            let unbiased = |value| self.weights[item.weights + value] / self.messages[item.messages + value];
            let greatest = item.values(store).map(unbiased).fold(f64::MIN_POSITIVE, f64::max);
            steps.iter().for_each(|step| chances[step.value as usize] = 0.0);
            item.values(store).for_each(|value| chances[value] = unbiased(value) / greatest);
            steps
                .iter()
                .for_each(|step| ahead[step.from as usize] += chances[step.value as usize] * ahead[step.to as usize]);
        }
        let (mut work, mut suits) = (0, [0.0; 64]);
        for ((item, steps), chances) in layers.iter().zip(chances.chunks_exact(64)) {
            item.values(store).for_each(|value| suits[value] = 0.0);
            for step in steps {
                behind[step.to as usize] += chances[step.value as usize] * behind[step.from as usize];
                suits[step.value as usize] += behind[step.from as usize] * ahead[step.to as usize];
            }
            let best = item.values(store).map(|value| suits[value]).fold(f64::MIN_POSITIVE, f64::max);
            item.values(store)
                .filter(|_| !store.is_fixed(item.var))
                .for_each(|value| self.send(*item, value, suits[value] / best));
            work += 8 + steps.len();
        }
        self.scratch = [chances, ahead, behind];
        work
    }

    /// Sets the phase of each open variable to its likeliest value, and lists those choices, the likeliest last.
    pub fn choices(&self, store: &Store, phases: &mut [i64], choices: &mut Vec<(f64, Lit)>) {
        choices.clear();
        for item in self.vars.iter().filter(|item| !store.is_fixed(item.var)) {
            let weight = |value: &usize| self.weights[item.weights + value];
            let Some(best) = item.values(store).max_by(|a, b| weight(a).total_cmp(&weight(b))) else { continue };
            phases[item.var.index()] = item.least + best as i64;
            let all: f64 = item.values(store).map(|value| weight(&value)).sum();
            choices.push(((weight(&best) / all).max(0.0), Lit::equals(item.var, phases[item.var.index()])));
        }
        choices.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
}
