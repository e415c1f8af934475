//! Each template's workflows, walked through real git with a try at skipping each step.

mod brownfield;
mod delegation;
mod keys;
mod phases;
mod project;
mod qa_loop;
mod rules;
mod spec;
mod story;
