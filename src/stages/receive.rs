//! The server's hook. It never runs pushed code.

use std::ffi::OsString;

use super::push::{self, Pusher, Update};
use super::{Site, hook};
use crate::env;
use crate::git::Repo;
use crate::model::{Error, ObjectId, Result, Verdict};
use crate::policy::Person;

/// Where servers say who is pushing.
const PUSHER: [&str; 4] = ["GL_USERNAME", "GITEA_PUSHER_NAME", "GITEA_PUSHER_EMAIL", "REMOTE_USER"];

pub fn pre_receive(_args: &[OsString]) -> Result<Verdict> {
    let updates = hook::input()?.lines().map(parse).collect::<Result<Vec<_>>>()?;
    let person = PUSHER
        .iter()
        .filter_map(|name| env::var(name))
        .fold(Person::default(), |person, id| person.also(&id));
    Ok(push::judge(&Repo::open()?, &Site::Here, &updates, &Pusher::Person(person))?.0)
}

/// `old-id new-id ref`.
fn parse(line: &str) -> Result<Update> {
    let mut fields = line.splitn(3, ' ');
    let mut update = || {
        let (old, new) = (ObjectId::from_hex(fields.next()?)?, ObjectId::from_hex(fields.next()?)?);
        Some(Update {
            name: fields.next()?.to_owned(),
            old: old.non_zero(),
            new: new.non_zero(),
            source: None,
        })
    };
    update().ok_or_else(|| Error::new("git gave this hook a line in an unknown form").detail(line))
}
