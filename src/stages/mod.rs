//! A git hook call or CI event → changes → the judge → checks.
