//! Writes solutions in FlatZinc's format.

use std::io::Write;

use itertools::Itertools;

use crate::Instance;
use crate::instance::{Index, Sort};

impl Instance {
    /// Appends a solution as a FlatZinc solver prints it, without the line of dashes.
    pub fn write_flatzinc(&self, solution: &[i64], out: &mut Vec<u8>) {
        for array in self.arrays.iter().take_while(|array| !array.aux) {
            out.extend_from_slice(array.name.as_bytes());
            out.extend_from_slice(b" = ");
            if !array.dimensions.is_empty() {
                let ranges = array.dimensions.iter().format_with("", |dimension, write| {
                    let start = if let Index::From(start) = dimension.index { i128::from(start) } else { 1 };
                    write(&format_args!("{start}..{}, ", start + dimension.len as i128 - 1))
                });
                write!(out, "array{}d({ranges}[", array.dimensions.len()).expect("a vector takes all bytes");
            }
            let mut digits = itoa::Buffer::new();
            for (place, &value) in solution[array.vars.start as usize..array.vars.end as usize].iter().enumerate() {
                let text = match (array.sort, value) {
                    (Sort::Bool, 0) => "false",
                    (Sort::Bool, _) => "true",
                    _ => digits.format(value),
                };
                out.extend_from_slice(if place == 0 { b"" } else { b", " });
                out.extend_from_slice(text.as_bytes());
            }
            out.extend_from_slice(if array.dimensions.is_empty() { b";\n" } else { b"]);\n" });
        }
    }
}
