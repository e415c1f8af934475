//! Shims, templates and the doctor.

pub mod agents;
pub mod files;
pub mod init;
pub mod keys;
pub mod server;
pub mod shims;
pub mod templates;
pub mod workflow;
