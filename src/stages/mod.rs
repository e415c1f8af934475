//! A git hook call or CI event → changes → the judge → checks.

pub mod audit;
pub mod ci;
pub mod commit;
pub mod decide;
mod draft;
mod handoff;
mod hints;
pub mod hook;
pub mod journal;
mod message_file;
mod policy_source;
pub mod push;
mod quality;
mod range;
pub mod receive;
mod settings;
pub mod sign;
pub mod status;
mod trunks;
mod work;

pub use draft::Draft;
pub use range::Range;
pub use settings::{Handoff, Settings};
pub use trunks::Site;
pub use work::{Edit, Work};
