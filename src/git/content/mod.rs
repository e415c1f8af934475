//! The content that checks see: the work tree against a commit, and scratch checkouts.
