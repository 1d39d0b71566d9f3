//! The contract's checks, transport and generated types.

mod bounds;
mod common_types;
mod content;
mod declarations;
mod fast_paths;
mod flow;
mod gameplay;
mod kits;
mod own_files;
mod own_messages;
mod quotas;
mod rules;
mod samples;
mod sdk;
mod shapes;
mod showing;
mod text;
mod transport;
