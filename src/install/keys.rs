//! Signing keys for a starter policy.
