//! A coding agent's tool call → a change.
