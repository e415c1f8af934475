//! Shims, templates and the doctor.
