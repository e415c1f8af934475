//! Reports for CI systems.
