//! Policy + change → findings.

mod objects;

pub use objects::Objects;
