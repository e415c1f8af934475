//! Signs commits after the fact.
