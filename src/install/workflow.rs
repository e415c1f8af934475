//! The CI file that replays the policy on a forge.
