//! Limits that span several calls or mods. A limit on one field is an option
//! on that field in the `.proto` files.

/// Tabs that one mod may register.
pub const TABS_PER_MOD: usize = 4;
/// Tabs that all mods together may show.
pub const TABS_IN_ALL: usize = 12;
/// Extensions that one mod may register.
pub const EXTENSIONS_PER_MOD: usize = 4;
/// Extensions that all mods together may show.
pub const EXTENSIONS_IN_ALL: usize = 24;
/// Requests of one kind that one mod may have pending.
pub const PENDING_PER_MOD: usize = 2;
/// Requests of one kind that all mods together may have pending.
pub const PENDING_IN_ALL: usize = 16;
/// Queries of one mod whose promises may wait at once.
pub const WAITING_QUERIES: usize = 256;
/// Keys that one mod may hold through `values.set`.
pub const LIVE_VALUES: usize = 256;
/// Bytes that one mod's rows, points and long lists of numbers may take together.
pub const LIVE_LIST_BYTES: usize = 4 << 20;
/// A longer list of numbers counts against [`LIVE_LIST_BYTES`], and is thinned in a timeline.
pub const SHORT_SERIES: usize = 512;
/// Tables and series of plots that one mod may declare together. Each is filled at every change.
pub const LISTS_PER_MOD: usize = 16;
/// Different pictures that one mod may show.
pub const IMAGES_PER_MOD: usize = 8;
/// Pixels along either side of a picture.
pub const IMAGE_SIDE: u32 = 2048;
/// Languages that one text may be given in.
pub const LANGUAGES_PER_TEXT: usize = 32;
/// How long after a click a mod may still act on it.
pub const ANSWER_WITHIN: std::time::Duration = std::time::Duration::from_secs(10);
/// Bytes of keys and JSON that one mod may store.
pub const STORAGE_BYTES: usize = 1 << 20;
/// Keys that one mod may store.
pub const STORAGE_KEYS: usize = 4096;
/// Levels of lists and objects in a stored value.
pub const JSON_DEPTH: usize = 32;
/// Mods in one sidecar.
pub const MODS: usize = 256;
/// Dependencies, optional ones, conflicts and `loadAfter` ids in one manifest, together.
pub const RELATIONS_PER_MOD: usize = 256;
/// Bytes in one log line; the rest is cut.
pub const LOG_LINE_BYTES: usize = 8192;
/// Bytes of JSON in one call from a handler.
pub const CALL_BYTES: usize = 2 << 20;
/// Encoded bytes of one call or hook answer from a handler, and the cost up to which a handler's
/// calls form one `CallBatch`. It keeps each message below gRPC's default limit of 4 MiB.
pub const CALL_BATCH_BYTES: usize = 4_000_000;
/// What each call adds to `CallBatch.cost_bytes` beyond its size.
pub const CALL_OVERHEAD_BYTES: usize = 128;
/// Bytes of JSON in all the calls of one `setup`, and of an encoded commit.
pub const SETUP_BYTES: usize = 32 << 20;
/// A commit with more encoded bytes travels by `Session/FetchCommit`.
pub const INLINE_COMMIT_BYTES: usize = 64 << 10;
/// Bytes in one message from the game: room for a chart of a million notes.
pub const GAME_MESSAGE_BYTES: usize = 32 << 20;
/// Declarations of a game's own kinds that one mod may make.
pub const OWN_DECLARATIONS: usize = 10_000;
/// Entries of content and patches that one mod may declare, together.
pub const CONTENT_PER_MOD: usize = 100_000;
/// Bytes of JSON in one patch.
pub const PATCH_BYTES: usize = 1 << 20;
/// Expanded bytes of the entries that one mod's patches may rewrite in one merge.
pub const PATCHED_BYTES_PER_MOD: usize = 64 << 20;
/// Expanded bytes of an entry that can be patched, which converts it to a JSON tree.
pub const PATCHED_ENTRY_BYTES: usize = 8 << 20;
/// Conflicts that are reported.
pub const CONFLICTS: usize = 1000;
/// Bytes in the key of an asset.
pub const ASSET_KEY_BYTES: usize = 256;
/// Rules that one mod may declare.
pub const RULES_PER_MOD: usize = 64;
/// Options of the kind `key` that one mod may declare.
pub const KEY_OPTIONS_PER_MOD: usize = 8;
/// Characters in the name of a keyboard key.
pub const KEY_NAME_LENGTH: usize = 32;
/// The greatest `budget_ms` of a hook.
pub const HOOK_BUDGET_MS: u32 = 60_000;
/// Files in a game's contract.
pub const CONTRACT_FILES: usize = 64;
/// Bytes in all of those files.
pub const CONTRACT_BYTES: usize = 1 << 20;
/// Events, calls or hooks in a game's contract, each.
pub const OWN_ENTRIES: usize = 1024;
/// Fields of one message.
pub const FIELDS_PER_MESSAGE: usize = 256;
/// Levels of messages inside each other.
pub const MESSAGE_DEPTH: usize = 32;
/// Fields of a message with nothing set, those of its inner messages included.
pub const EMPTY_MESSAGE_FIELDS: usize = 4096;
