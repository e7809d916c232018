//! How a built-in function is called. The grounder owns the list of them, beside what each does.

use itertools::Itertools;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    pub name: &'static str,
    /// The arguments as the manual names them. One that ends in `?` is optional, and `...` takes any number more.
    pub parameters: &'static [&'static str],
}

impl Signature {
    fn required(&self) -> &[&str] {
        &self.parameters[..self.parameters.iter().take_while(|name| !name.ends_with(['?', '.'])).count()]
    }

    /// Whether it takes this many arguments. The optional ones come all or none.
    pub fn accepts(&self, given: usize) -> bool {
        let required = self.required().len();
        given == required || given == self.parameters.len() || (given > required && self.parameters.contains(&"..."))
    }

    pub fn usage(&self) -> String {
        let forms = [self.required(), self.parameters].into_iter().dedup();
        let form = |names: &[&str]| format!("`{}({})`", self.name, names.join(", ").replace('?', ""));
        format!("the form {}", forms.map(form).join(" or "))
    }
}
