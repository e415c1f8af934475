use schemars::JsonSchema;
use serde::Deserialize;

use super::{List, Roles, Setting};

/// Conventional Commits. The keys are commitlint's rule names; `false` switches one off.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct MessageRules {
    /// Switches on the rules below.
    pub conventional: bool,
    /// Roles whose messages may take any form, such as bots.
    pub exempt: Roles,
    /// The allowed types.
    pub type_enum: Setting<List<String>>,
    /// The type is in lower case.
    pub type_case: Option<bool>,
    /// There is a type.
    pub type_empty: Option<bool>,
    /// The allowed scopes. Default: any.
    pub scope_enum: List<String>,
    /// There is a scope. Default: false.
    pub scope_empty: bool,
    /// The subject does not start with a capital.
    pub subject_case: Option<bool>,
    /// There is a subject.
    pub subject_empty: Option<bool>,
    /// The subject does not end with a full stop.
    pub subject_full_stop: Option<bool>,
    /// The first line has no space around it.
    pub header_trim: Option<bool>,
    /// Default: 100.
    pub header_max_length: Setting<usize>,
    /// Default: 100.
    pub body_max_line_length: Setting<usize>,
    /// Default: 100.
    pub footer_max_line_length: Setting<usize>,
}
