use schemars::generate::SchemaSettings;

use super::Output;
use crate::model::Result;
use crate::policy::Policy;
use crate::report;

/// Print the JSON Schema of hooks.toml, for editors
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hooks schema > hooks.schema.json
  # and as the first line of hooks.toml:  #:schema ./hooks.schema.json")]
pub struct Args {}

pub fn run(_args: Args, _output: &Output) -> Result<u8> {
    // Draft 7 is the newest that all the TOML language servers read.
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Policy>();
    report::out(format!("{:#}\n", schema.as_value()));
    Ok(0)
}
