//! Who kept the rules, over a history.
