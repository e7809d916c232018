//! Random edits to a problem file that change no answer.
//!
//! An edit keeps every variable under its name. Those that it adds are `aux`, or else functions of the solution.

use bezzel_model::engine::Stop;
use bezzel_model::flat::VarId;
use bezzel_model::{Data, Error, Instance, Params, Problem, Source, VarArray};
use fastrand::Rng;
use itertools::Itertools;
use toml::{Table, Value, toml};

const EDITS: [fn(&mut Editor); 10] = [
    Editor::add_spare,
    Editor::name_total,
    Editor::add_copy,
    Editor::move_rules_to_copy,
    Editor::add_indicators,
    Editor::add_entailed,
    Editor::repeat_rules,
    Editor::put_under_switch,
    Editor::reorder,
    Editor::add_hints,
];

pub fn ground(text: &str) -> Result<Instance, Error> {
    Problem::parse(Source::new("random.toml", text))?.ground(&Params::new(), &Stop::default())
}

/// The text after one to three edits, each of which also sees what the earlier ones added.
pub fn edited(text: &str, seed: u64) -> String {
    // The generators draw from `seed` itself, and the edits must not follow their choices.
    let mut rng = Rng::with_seed(!seed);
    (0..rng.u8(1..=3)).fold(text.to_owned(), |text, round| {
        let instance = ground(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut editor = Editor { file: text.parse().unwrap(), instance, rng: rng.fork(), round };
        editor.split_rules();
        rng.choice(EDITS).unwrap()(&mut editor);
        editor.file.to_string()
    })
}

pub fn random_hints(rng: &mut Rng, branch: &str) -> Table {
    let pick = rng.choice(["auto", "in_order", "first_fail", "weighted"]).unwrap();
    let value = rng.choice(["auto", "min", "max", "middle", "split"]).unwrap();
    toml! { branch = branch pick = pick value = value }
}

/// An expression with another name for a variable. A function of the same name keeps it.
fn renamed(text: &str, old: &str, new: &str) -> String {
    let chunks = text.chars().chunk_by(|&letter| letter.is_alphanumeric() || letter == '_');
    let words = chunks.into_iter().map(|(_, letters)| letters.collect::<String>()).chain([String::new()]);
    let rename = |(word, next): (String, String)| if word == old && !next.starts_with('(') { new.into() } else { word };
    words.tuple_windows().map(rename).collect()
}

/// An integer expression and its bounds.
struct Term {
    text: String,
    low: i64,
    high: i64,
}

struct Editor {
    file: Table,
    /// The file as it was before this edit.
    instance: Instance,
    rng: Rng,
    /// It makes the names that this edit adds differ from those of earlier edits.
    round: u8,
}

impl Editor {
    fn section(&mut self, name: &str) -> &mut Table {
        self.file.entry(name).or_insert(Table::new().into()).as_table_mut().unwrap()
    }

    fn name(&self, stem: &str) -> String {
        format!("{stem}_{}", self.round)
    }

    /// Gives each rule of a list an entry of its own.
    fn split_rules(&mut self) {
        for (_, entry) in std::mem::take(self.section("constraints")) {
            for rule in entry.as_array().map_or(std::slice::from_ref(&entry), Vec::as_slice) {
                self.require(rule.as_str().unwrap().to_owned());
            }
        }
    }

    fn rules(&mut self) -> Vec<String> {
        self.section("constraints").values().map(|rule| rule.as_str().unwrap().to_owned()).collect()
    }

    fn require(&mut self, rule: String) {
        let constraints = self.section("constraints");
        constraints.insert(format!("c{}", constraints.len()), rule.into());
    }

    fn rewrite(&mut self, section: &str, mut change: impl FnMut(&str) -> String) {
        for (_, entry) in self.file.get_mut(section).and_then(Value::as_table_mut).into_iter().flatten() {
            *entry = change(entry.as_str().unwrap()).into();
        }
    }

    fn declare_aux(&mut self, stem: &str, domain: &str) -> String {
        let name = self.name(stem);
        self.section("vars").insert(name.clone(), toml! { domain = domain aux = true }.into());
        name
    }

    fn some_array(&mut self) -> VarArray {
        self.rng.choice(self.instance.arrays()).unwrap().clone()
    }

    fn some_variables(&mut self, most: usize) -> Vec<VarId> {
        let count = self.rng.usize(1..=most);
        let mut chosen = self.rng.choose_multiple((0..self.instance.domains().len() as u32).map(VarId), count);
        self.rng.shuffle(&mut chosen);
        chosen
    }

    /// That a variable has one of its first few values.
    fn some_choice(&mut self, var: VarId) -> String {
        let values = self.instance.domains()[var.index()].values().take(5).collect_vec();
        let value = self.instance.decode(var, self.rng.choice(values).unwrap());
        format!("({} == {})", self.instance.var_name(var), serde_json::to_string(&value).unwrap())
    }

    /// A weighted sum of a few variables, in which a comparison stands for a string.
    fn some_total(&mut self) -> Term {
        let mut total = Term { text: "0".to_owned(), low: 0, high: 0 };
        for var in self.some_variables(4) {
            let domain = &self.instance.domains()[var.index()];
            let Term { text, low, high } = match self.instance.decode(var, domain.min()) {
                Data::Text(_) => Term { text: self.some_choice(var), low: 0, high: 1 },
                _ => Term { text: self.instance.var_name(var), low: domain.min(), high: domain.max() },
            };
            let weight = self.rng.choice([1, 1, 1, -1, 2]).unwrap();
            total.text += &format!(" + {weight} * {text}");
            total.low += (weight * low).min(weight * high);
            total.high += (weight * low).max(weight * high);
        }
        total
    }

    fn add_spare(&mut self) {
        let domain = self.rng.choice(["bool", "1..3", "[7]", "0..1000"]).unwrap();
        self.declare_aux("spare", domain);
    }

    fn name_total(&mut self) {
        let (Term { text, low, high }, slack) = (self.some_total(), self.rng.i64(0..3));
        let name = self.declare_aux("total", &format!("{}..{}", low - slack, high + slack));
        self.require(format!("{name} == {text}"));
        match self.rng.u8(..4) {
            0 => self.require(format!("{name} <= {high}")),
            1 => self.require(format!("{name} + 1 > {text}")),
            _ => {}
        }
    }

    /// Declares `name` like `array`, and ties each of its variables to that of `source` plus `shift`.
    /// If `is_moved`, its domain is the array's moved by `shift`; otherwise it is the array's own.
    fn copy(&mut self, array: &VarArray, name: &str, source: &str, shift: i64, is_moved: bool, is_aux: bool) {
        let mut keys = match self.section("vars")[&*array.name].clone() {
            Value::Table(keys) => keys,
            domain => toml! { domain = domain },
        };
        keys.insert("aux".into(), is_aux.into());
        if is_moved {
            let domains = array.vars.clone().map(|var| &self.instance.domains()[var as usize]);
            let (low, high) = domains.flat_map(|domain| [domain.min(), domain.max()]).minmax().into_option().unwrap();
            keys.insert("domain".into(), format!("{}..{}", low + shift, high + shift).into());
        }
        self.section("vars").insert(name.to_owned(), keys.into());
        let offset = if shift == 0 { String::new() } else { format!(" + {shift}") };
        for var in array.vars.clone() {
            let subscript = self.instance.var_name(VarId(var)).split_off(array.name.len());
            self.require(format!("{name}{subscript} == {source}{subscript}{offset}"));
        }
    }

    fn some_shift(&mut self, array: &VarArray) -> i64 {
        if array.holds_integers() { self.rng.choice([0, 0, 1, -3]).unwrap() } else { 0 }
    }

    fn add_copy(&mut self) {
        let array = self.some_array();
        let (shift, is_aux) = (self.some_shift(&array), array.aux || self.rng.bool());
        self.copy(&array, &self.name("copy"), &array.name, shift, shift != 0, is_aux);
    }

    /// The copy that bears the rules may be reached through a shifted one.
    fn move_rules_to_copy(&mut self) {
        let (array, name) = (self.some_array(), self.name("copy"));
        for section in ["define", "constraints", "objective"] {
            self.rewrite(section, |text| renamed(text, &array.name, &name));
        }
        let (shift, mut source) = (self.some_shift(&array), array.name.to_string());
        if shift != 0 {
            source = self.name("shifted");
            self.copy(&array, &source, &array.name, shift, true, true);
        }
        self.copy(&array, &name, &source, -shift, false, true);
    }

    fn add_indicators(&mut self) {
        for (number, var) in self.some_variables(3).repeat(2).into_iter().enumerate() {
            let (name, choice) = (self.declare_aux(&format!("indicator{number}"), "bool"), self.some_choice(var));
            let operator = self.rng.choice(["<->", "==", "!="]).unwrap();
            self.require(format!("{name} {operator} {choice}"));
        }
    }

    /// One constraint that follows from the bounds, or from another constraint.
    fn add_entailed(&mut self) {
        let (Term { text, low, high }, rules) = (self.some_total(), self.rules());
        let rule = match (self.rng.u8(..4), self.rng.choice(rules)) {
            (0, Some(rule)) => format!("all([{rule}]) or {text} == {low}"),
            (1, Some(rule)) => format!("{text} + all([{rule}]) > {low}"),
            (2, _) => format!("{text} >= {low}"),
            _ => format!("{text} <= {high}"),
        };
        self.require(rule);
    }

    /// States each rule again, perhaps with the items of a list in reverse where their order means nothing.
    fn repeat_rules(&mut self) {
        for mut rule in self.rules() {
            for function in ["all_different", "all_equal", "count_distinct", "product"] {
                if rule.contains(&format!("{function}(")) && self.rng.bool() {
                    let backwards = self.name(&format!("{function}_backwards"));
                    rule = rule.replace(&format!("{function}("), &format!("{backwards}("));
                    let meaning = format!("{function}(reverse(flatten(listed)))");
                    self.section("define").insert(format!("{backwards}(listed)"), meaning.into());
                }
            }
            self.require(rule);
        }
    }

    fn put_under_switch(&mut self) {
        let switch = self.name("switch");
        self.rewrite("constraints", |rule| format!("{switch} -> all([{rule}])"));
        match self.rng.u8(..4) {
            0 => _ = self.section("params").insert(switch, true.into()),
            1 => {
                let mode = self.name("mode");
                self.section("vars").insert(mode.clone(), "1..1".into());
                self.section("define").insert(switch, format!("{mode} == 1").into());
            }
            2 => {
                self.declare_aux("switch", "bool");
                self.require(switch);
            }
            _ => {
                // No propagation finds this: only a search of both cases does.
                self.declare_aux("switch", "bool");
                let case = self.declare_aux("case", "bool");
                self.require(format!("{switch} or {case}"));
                self.require(format!("{switch} or not {case}"));
            }
        }
    }

    fn reorder(&mut self) {
        for section in ["vars", "constraints"] {
            let mut entries = std::mem::take(self.section(section)).into_iter().collect_vec();
            self.rng.shuffle(&mut entries);
            self.section(section).extend(entries);
        }
    }

    fn add_hints(&mut self) {
        let names = self.some_variables(5).into_iter().map(|var| self.instance.var_name(var)).join(", ");
        *self.section("search") = random_hints(&mut self.rng, &format!("[{names}]"));
    }
}
