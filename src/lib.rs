//! rolegate holds coding agents to their roles, with one verdict at edit, commit, push, CI and
//! server. `docs/architecture.md` says how the modules depend on each other.

pub mod artifact;
pub mod model;
pub mod policy;
