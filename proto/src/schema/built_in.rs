//! The descriptors and schemas of Outrigger's own messages.
//!
//! They load together at the first use, into one pool: prost-reflect copies a pool that is extended.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use prost_reflect::DescriptorPool;

use super::{MessageSchema, PACKAGE, SchemaBuilder};

macro_rules! include_file_set {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".bin"))
    };
}

/// Every file with its comments, for reflection and the SDK's types.
pub(crate) const COMMENTED: &[u8] = include_file_set!("commented");
/// `session.proto` and its imports, without comments: all that passes between a game and mods.
pub(crate) const SESSION_FILES: &[u8] = include_file_set!("session");

static SESSION: LazyLock<Schemas> = LazyLock::new(|| Schemas::load(SESSION_FILES));
static ALL: LazyLock<Schemas> = LazyLock::new(|| Schemas::load(include_file_set!("all")));

struct Schemas {
    pool: DescriptorPool,
    /// By name without the package.
    messages: HashMap<String, Arc<MessageSchema>>,
}

impl Schemas {
    fn load(file_set: &[u8]) -> Self {
        let pool = DescriptorPool::decode(file_set).expect("the build wrote valid descriptors");
        let mut builder = SchemaBuilder::default();
        let messages = (pool.all_messages())
            .filter(|it| it.package_name() == PACKAGE && !it.is_map_entry())
            .map(|message| match builder.message(&message) {
                Ok(schema) => (message.name().to_owned(), schema),
                Err(error) => panic!("{error}"),
            })
            .collect();
        Self { pool, messages }
    }
}

/// Loads only the session's messages, for a process that does not serve the game's gRPC services.
/// Call it before any other use of a schema. The other messages still load at their first use.
pub fn load_session_schemas() {
    LazyLock::force(&SESSION);
}

/// All of Outrigger's files, without comments.
pub(crate) fn get_built_in_pool() -> &'static DescriptorPool {
    &ALL.pool
}

/// One of Outrigger's messages, by its name with or without the package.
pub fn built_in_message(name: &str) -> &'static Arc<MessageSchema> {
    get_schema(name.rsplit('.').next().unwrap_or(name))
}

pub(super) fn get_schema(short_name: &str) -> &'static Arc<MessageSchema> {
    let schema = LazyLock::get(&SESSION).and_then(|session| session.messages.get(short_name));
    let schema = schema.or_else(|| ALL.messages.get(short_name));
    schema.unwrap_or_else(|| panic!("package {PACKAGE} has no message {short_name}"))
}
