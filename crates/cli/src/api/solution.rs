//! Solutions as values that a program can keep, and the iterator over them.

use std::fmt;
use std::sync::Arc;

use bezzel_model::{Data, Instance, Panel, Params, deep};

use crate::{Error, render};

/// One solution. It displays as the problem's `[show]` section says.
#[derive(Clone)]
pub struct Solution {
    instance: Arc<Instance>,
    values: Vec<i64>,
}

impl Solution {
    /// `values` has one value for each declared variable of `instance`. If it has not, reading the solution fails.
    pub fn new(instance: &Arc<Instance>, values: &[i64]) -> Self {
        Self { instance: instance.clone(), values: values.to_vec() }
    }

    /// The grounded problem that it solves.
    pub fn instance(&self) -> &Arc<Instance> {
        &self.instance
    }

    /// The value of a variable or of an array of them, if the problem has one of this name.
    pub fn get(&self, name: &str) -> Option<Data> {
        self.instance.check_length(&self.values).ok()?;
        let array = self.instance.arrays().iter().find(|array| *array.name == *name)?;
        Some(self.instance.array_value(array, &|var| Some(self.values[var.index()])))
    }

    /// The value of a variable or array as a Rust type, such as `Vec<Vec<u8>>`.
    pub fn value<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        self.instance.check_length(&self.values)?;
        let data = self.get(name).ok_or_else(|| {
            let names = self.instance.arrays().iter().map(|array| &*array.name);
            bezzel_model::Error::new(format!("no variable is called `{name}`")).suggest(name, names)
        })?;
        serde_json::to_value(data)
            .and_then(serde_json::from_value)
            .map_err(|cause| Error::invalid(format!("`{name}` does not fit the type asked for: {cause}")))
    }

    /// The values of all variables that are not `aux`, by name. One that has none is [`Data::Unknown`].
    pub fn vars(&self) -> Params {
        self.instance.values(&self.values)
    }

    /// The values of the declared variables in their order, with booleans and strings as numbers.
    pub fn raw(&self) -> &[i64] {
        &self.values
    }

    /// The value of the objective, if the problem has one and each variable has a value of its domain.
    pub fn objective(&self) -> Option<i64> {
        self.instance.check_values(&self.values).ok()?;
        self.instance.judge().objective(&self.values)
    }

    /// What `[show]` makes of the solution. Once the solver's stop flag is raised, only a quick one is worked out.
    pub fn panels(&self) -> Result<Vec<Panel>, Error> {
        self.instance.check_values(&self.values)?;
        Ok(self.instance.presenter().show(&self.values)?)
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Data::Table(self.vars().into()))
    }
}

/// Falls back on the variables' values where `[show]` has a fault or is stopped, which [`Solution::panels`] reports.
impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ok(panels) = self.panels() else { return write!(f, "{self:?}") };
        let mut text = Vec::new();
        deep(|| render::Terminal::new(false).write(&mut text, &panels));
        f.write_str(String::from_utf8_lossy(&text).trim_end())
    }
}
