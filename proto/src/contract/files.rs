//! Finds and compiles a game's `.proto` files.

use std::cell::RefCell;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::rc::Rc;
use std::{fs, io};

use bytes::Bytes;
use prost::Message;
use prost_reflect::FileDescriptor;
use protox::file::{File, FileResolver, GoogleFileResolver};

use super::ContractError;
use super::info::OPTIONS_PATH;
use crate::limits::{CONTRACT_BYTES, CONTRACT_FILES, MESSAGE_DEPTH};
use crate::schema::{PACKAGE, SESSION_FILES};
use crate::v1::ProtoFile;

const OPTIONS: &str = "outrigger/v1/options.proto";
const EDITION_REMEDY: &str = "protobuf editions are unsupported; replace this line with \
    syntax = \"proto3\";, remove the features options, and mark each scalar field that can be \
    unset as optional. The binary encoding stays compatible";
/// Compiled already, which spares each start the parsing of descriptor.proto.
const BUILT_IN: [&str; 2] = [OPTIONS, "google/protobuf/descriptor.proto"];

pub(super) struct Files {
    /// The contract, then its imports.
    pub sources: Vec<ProtoFile>,
    pub main: FileDescriptor,
}

/// Which source locations the descriptors keep.
///
/// prost-reflect visits every location once for each option, which is quadratic in a contract's
/// size. So a contract is compiled with few locations, and again with all if one is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Locations {
    Commented,
    All,
}

type Reader = Rc<dyn Fn(&str) -> io::Result<String>>;

struct Resolver {
    read: Reader,
    locations: Locations,
    sources: Rc<RefCell<Vec<ProtoFile>>>,
}

impl Files {
    pub fn load(path: &Path) -> Result<Self, ContractError> {
        let unreadable = |error: io::Error| {
            let path = path.display();
            ContractError(format!(
                "{path}: {error}; name the game's .proto file, saved as UTF-8"
            ))
        };
        read(path).map_err(unreadable)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = path.parent().unwrap_or(path).to_owned();
        Self::resolve(&name, Rc::new(move |name| read(&folder.join(name))))
    }

    pub fn compile(sources: Vec<ProtoFile>) -> Result<Self, ContractError> {
        let main = sources.first().map(|file| file.name.clone());
        let main = main.ok_or_else(|| ContractError("a contract needs a file".into()))?;
        Self::resolve(&main, read_from(sources))
    }

    /// The same files with every source location, for an error's line or a code generator.
    pub fn with_all_locations(&self) -> Self {
        let read = read_from(self.sources.clone());
        Self::run_compiler(self.main.name(), read, Locations::All)
            .expect("these sources have compiled before")
    }

    pub fn resolve(main: &str, read: Reader) -> Result<Self, ContractError> {
        Self::run_compiler(main, Rc::clone(&read), Locations::Commented)
            .or_else(|_| Self::run_compiler(main, read, Locations::All))
    }

    fn run_compiler(main: &str, read: Reader, locations: Locations) -> Result<Self, ContractError> {
        let sources = Rc::default();
        let resolver = Resolver {
            read,
            locations,
            sources: Rc::clone(&sources),
        };
        let mut compiler = protox::Compiler::with_file_resolver(resolver);
        // A peer chooses these texts, so a fault in the compiler must stay a refusal.
        let compiled = catch_unwind(AssertUnwindSafe(|| compiler.open_file(main).map(drop)));
        compiled
            .map_err(|_| {
                ContractError(format!(
                    "{main}:1: cannot be compiled; check it with protoc"
                ))
            })?
            .map_err(explain)?;
        let (pool, sources) = (compiler.descriptor_pool(), sources.take());
        let own = || {
            sources
                .iter()
                .filter_map(|it| pool.get_file_by_name(&it.name))
        };
        if let Some(file) = own().find(|file| file.package_name().starts_with(PACKAGE)) {
            let problem =
                format!("package {PACKAGE} is Outrigger's; name the package after the game");
            return Err(ContractError::at(&file, &[2], problem));
        }
        let main = own().next().ok_or_else(|| {
            ContractError(format!(
                "{main}:1: is not the game's own file; name its contract"
            ))
        })?;
        Ok(Self { sources, main })
    }
}

fn read_from(sources: Vec<ProtoFile>) -> Reader {
    Rc::new(move |name| {
        let found = sources.iter().find(|file| file.name == name);
        Ok(found.ok_or(io::ErrorKind::NotFound)?.text.clone())
    })
}

fn keep_commented_locations(file: &File) -> File {
    let mut descriptor = file.file_descriptor_proto().clone();
    if let Some(info) = &mut descriptor.source_code_info {
        // Those of the file's options give the line of an error in the `game` option.
        info.location.retain(|location| {
            location.leading_comments.is_some()
                || location.trailing_comments.is_some()
                || location.path.starts_with(OPTIONS_PATH)
        });
    }
    File::from_file_descriptor_proto(descriptor)
}

fn read(path: &Path) -> io::Result<String> {
    io::read_to_string(fs::File::open(path)?.take(CONTRACT_BYTES as u64 + 1))
}

fn explain(error: protox::Error) -> ContractError {
    let remedy = match error.to_string() {
        _ if error.is_file_not_found() => {
            format!(
                "; put it beside the contract. Of Outrigger's files, only {OPTIONS} can be imported"
            )
        }
        text if text.contains("outrigger.v1") => {
            format!("; check its spelling, and import {OPTIONS:?}")
        }
        _ if error.file().is_some() => "; correct that line".to_owned(),
        _ => String::new(),
    };
    // Only this form has the file and the line.
    ContractError(format!("{error:?}{remedy}"))
}

impl FileResolver for Resolver {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        if BUILT_IN.contains(&name) {
            return built_in(name).ok_or_else(|| protox::Error::file_not_found(name));
        }
        if name.starts_with("google/protobuf/") {
            return GoogleFileResolver::new().open_file(name);
        }
        // The names become paths in a modder's folder.
        let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']);
        if name.starts_with("outrigger/v1/") || !name.split('/').all(is_plain) {
            return Err(protox::Error::file_not_found(name));
        }
        let refuse = |problem: String| protox::Error::new(Problem(format!("{name}:{problem}")));
        let text = (self.read)(name).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => protox::Error::file_not_found(name),
            _ => refuse(format!("1: {error}; save it as UTF-8")),
        })?;
        let text = text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let mut sources = self.sources.borrow_mut();
        let bytes = text.len() + sources.iter().map(|file| file.text.len()).sum::<usize>();
        if sources.len() == CONTRACT_FILES || bytes > CONTRACT_BYTES {
            return Err(refuse(format!(
                "1: a contract may have {CONTRACT_FILES} files and {CONTRACT_BYTES} bytes; leave out what mods do not use"
            )));
        }
        if let Some(line) = line_too_deep(&text) {
            return Err(refuse(format!(
                "{line}: is nested over {MESSAGE_DEPTH} levels deep; declare the inner messages at the top"
            )));
        }
        let file = File::from_source(name, &text).map_err(|error| {
            match text
                .lines()
                .position(|line| line.trim_start().starts_with("edition"))
            {
                Some(index) if error.to_string().contains("edition") => {
                    refuse(format!("{}: {EDITION_REMEDY}", index + 1))
                }
                _ => error,
            }
        })?;
        let name = name.to_owned();
        sources.push(ProtoFile { name, text });
        Ok(match self.locations {
            Locations::Commented => keep_commented_locations(&file),
            Locations::All => file,
        })
    }
}

/// The parser recurses for each bracket, and nothing catches a stack overflow.
fn line_too_deep(text: &str) -> Option<usize> {
    let (mut rest, mut depth) = (text, 0_usize);
    while let Some(at) = rest.find(['{', '}', '[', ']', '<', '>', '"', '\'', '/']) {
        let (mark, after) = rest[at..].split_at(1);
        let past = |end| {
            after
                .get(1..)
                .and_then(|it| it.split_once(end))
                .map_or("", |it| it.1)
        };
        rest = after;
        match mark {
            "{" | "[" | "<" => depth += 1,
            "}" | "]" | ">" => depth = depth.saturating_sub(1),
            "/" if after.starts_with('/') => rest = past("\n"),
            "/" if after.starts_with('*') => rest = past("*/"),
            "/" => {}
            quote => {
                let mut is_escaped = false;
                let end = after.find(|c| {
                    let was_escaped = std::mem::replace(&mut is_escaped, false);
                    is_escaped = c == '\\' && !was_escaped;
                    c == '\n' || (quote.starts_with(c) && !was_escaped)
                });
                rest = end.map_or("", |end| &after[end + 1..]);
            }
        }
        if depth > MESSAGE_DEPTH {
            return Some(text[..text.len() - rest.len()].lines().count());
        }
    }
    None
}

/// As bytes, since prost's own descriptor types would drop the options.
fn built_in(name: &str) -> Option<File> {
    #[derive(Message)]
    struct FileSet {
        #[prost(bytes = "bytes", repeated, tag = "1")]
        files: Vec<Bytes>,
    }
    #[derive(Message)]
    struct Named {
        #[prost(string, tag = "1")]
        name: String,
    }
    let mut files = FileSet::decode(Bytes::from_static(SESSION_FILES))
        .ok()?
        .files
        .into_iter();
    let file = files.find(|file| Named::decode(&file[..]).is_ok_and(|file| file.name == name))?;
    File::decode_file_descriptor_proto(file).ok()
}

/// protox shows a resolver's error by `Debug`.
#[derive(thiserror::Error)]
#[error("{0}")]
struct Problem(String);

impl std::fmt::Debug for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
