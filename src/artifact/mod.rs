//! Bytes → state, sections, listed files.
