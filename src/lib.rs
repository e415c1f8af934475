//! rolegate holds coding agents to their roles, with one verdict at edit, commit, push, CI and
//! server. `docs/architecture.md` says how the modules depend on each other.

pub mod agents;
pub mod artifact;
pub mod checks;
pub mod cli;
pub mod env;
pub mod git;
pub mod install;
pub mod judge;
pub mod model;
pub mod policy;
pub mod report;
pub mod stages;
