//! Registers the guard in the settings of coding agents.
