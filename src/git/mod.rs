//! The only code that calls git2 or runs `git`, and the state kept beside a repository.
//!
//! git2 reads objects and refs. Lists of changed paths come from git's plumbing, which is ten
//! times faster at it and reads every kind of index.

mod command;
pub mod content;
mod diff;
pub mod hooks;
mod objects;
mod repo;
mod state;

pub use command::Git;
pub use repo::Repo;
pub use state::State;
