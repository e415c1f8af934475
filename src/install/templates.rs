//! The starter policies.

use crate::model::{Error, Fix, Result, text};

pub struct Template {
    pub name: &'static str,
    pub text: &'static str,
    /// Folders that show that a repository follows this template's framework.
    pub signs: &'static [&'static str],
}

macro_rules! template {
    ($name:literal $(, $sign:literal)*) => {
        Template {
            name: $name,
            text: include_str!(concat!("../../templates/", $name, ".toml")),
            signs: &[$($sign),*],
        }
    };
}

/// The first is the default.
pub const ALL: &[Template] = &[template!("team")];

pub fn named(name: &str) -> Result<&'static Template> {
    ALL.iter().find(|template| template.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names = text::either(ALL.iter().map(|template| template.name));
        Error::new(format!("there is no template \"{}\"", text::excerpt(name)))
            .fix(Fix::new(format!("choose {names}")))
    })
}
