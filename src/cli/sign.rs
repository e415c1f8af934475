use super::{Format, Output};
use crate::model::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, output: &Output) -> Result<u8> {
    output.use_format(Format::Text);
    Err(Error::new("this build has no `hooks sign`"))
}
