//! Loads mods' files as Godot resources, without blocking a frame.

use std::collections::HashMap;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use godot::classes::ClassDb;
use godot::prelude::*;
use outrigger_host::Control;
use outrigger_proto::v1::{LogLevel, LogLine};

use crate::error::{Error, Result};
use crate::image::{ImageError, Pixels};
use crate::request::Completion;

/// A frame creates no more resources once they have this many bytes.
const BYTES_PER_FRAME: usize = 4 << 20;
/// How many loaded files may wait for a frame.
const QUEUED_FILE_COUNT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKind {
    Bytes,
    Texture,
    PanelImage,
    Audio,
}

type AssetId = (AssetKind, String);

enum File {
    Bytes(Vec<u8>),
    Image(Pixels),
    /// The name of the class that reads it, and its bytes.
    Audio(&'static str, Vec<u8>),
}

#[derive(Debug, thiserror::Error)]
enum LoadError {
    #[error(transparent)]
    Host(#[from] outrigger_host::Error),
    #[error(transparent)]
    Image(#[from] ImageError),
    #[error("it is not an Ogg Vorbis, WAV or MP3 file")]
    UnknownAudioFormat,
}

/// The main thread's end of the thread that reads and decodes files.
pub struct Loader {
    requests: mpsc::Sender<AssetId>,
    files: mpsc::Receiver<(AssetId, Option<File>)>,
    thread: JoinHandle<()>,
}

pub struct Assets {
    loader: Loader,
    waiting: HashMap<AssetId, Vec<Completion>>,
    /// Each with the Godot `Thread` that parses it, since Rust may not use Godot's API off the
    /// main thread.
    parsing_audio: Vec<(AssetId, Variant)>,
    /// Weak references, as in Godot's own cache of resources.
    resources: HashMap<AssetId, InstanceId>,
}

impl AssetKind {
    pub fn get_empty_value(self) -> Variant {
        match self {
            Self::Bytes => PackedByteArray::new().to_variant(),
            _ => Variant::nil(),
        }
    }
}

impl Loader {
    pub fn start(control: Control) -> Result<Self> {
        let (requests, ids) = mpsc::channel::<AssetId>();
        let (sender, files) = mpsc::sync_channel(QUEUED_FILE_COUNT);
        let thread = thread::Builder::new()
            .name("outrig-assets".into())
            .spawn(move || {
                for id in ids {
                    let file = load_file(&control, &id).inspect_err(|error| {
                        let text = format!("cannot load the asset {:?}: {error}", id.1);
                        control.log(LogLine::new("", LogLevel::Warn, text));
                    });
                    if sender.send((id, file.ok())).is_err() {
                        return;
                    }
                }
            });
        Ok(Self {
            requests,
            files,
            thread: thread.map_err(Error::Thread)?,
        })
    }
}

impl Assets {
    pub fn new(loader: Loader) -> Self {
        Self {
            loader,
            waiting: HashMap::new(),
            parsing_audio: Vec::new(),
            resources: HashMap::new(),
        }
    }

    pub fn start_load(&mut self, kind: AssetKind, key: &str) -> Signal {
        // An `asset` field that the mod left empty.
        if key.is_empty() {
            return Completion::create_completed(&kind.get_empty_value());
        }
        let id = (kind, key.to_owned());
        let cached = self.resources.get(&id).copied();
        if let Some(Ok(resource)) = cached.map(Gd::<Resource>::try_from_instance_id) {
            return Completion::create_completed(&resource.to_variant());
        }
        let completion = Completion::new();
        let signal = completion.get_signal();
        let waiting = self.waiting.entry(id).or_insert_with_key(|id| {
            let _ = self.loader.requests.send(id.clone());
            Vec::new()
        });
        waiting.push(completion);
        signal
    }

    pub fn take_results(&mut self) -> Vec<(Completion, Variant)> {
        let is_finished = |it: &mut (AssetId, Variant)| !it.1.call("is_alive", &[]).booleanize();
        let parsed = self.parsing_audio.extract_if(.., is_finished);
        let mut values =
            Vec::from_iter(parsed.map(|(id, it)| (id, it.call("wait_to_finish", &[]))));
        let mut byte_count = 0;
        while byte_count < BYTES_PER_FRAME
            && let Ok((id, file)) = self.loader.files.try_recv()
        {
            let value = match file {
                None => id.0.get_empty_value(),
                Some(File::Bytes(bytes)) => {
                    byte_count += bytes.len();
                    PackedByteArray::from(&bytes[..]).to_variant()
                }
                Some(File::Image(pixels)) => {
                    byte_count += pixels.get_byte_count();
                    pixels.create_texture()
                }
                Some(File::Audio(class, bytes)) => {
                    byte_count += bytes.len();
                    self.parsing_audio
                        .push((id, start_parsing_audio(class, &bytes)));
                    continue;
                }
            };
            values.push((id, value));
        }
        let mut results = Vec::new();
        for (id, value) in values {
            let waiting = self.waiting.remove(&id).into_iter().flatten();
            results.extend(waiting.map(|completion| (completion, value.clone())));
            if let Ok(resource) = value.try_to::<Gd<Resource>>() {
                self.resources.insert(id, resource.instance_id());
            }
        }
        results
    }

    /// Returns an empty result for every pending load. Stop the host first, so that no read waits.
    pub fn stop(self) -> Vec<(Completion, Variant)> {
        drop((self.loader.requests, self.loader.files));
        let _ = self.loader.thread.join();
        for (_, thread) in self.parsing_audio {
            thread.call("wait_to_finish", &[]);
        }
        let results = self.waiting.into_iter().flat_map(|((kind, _), waiting)| {
            waiting
                .into_iter()
                .map(move |it| (it, kind.get_empty_value()))
        });
        results.collect()
    }
}

fn load_file(control: &Control, (kind, key): &AssetId) -> std::result::Result<File, LoadError> {
    Ok(match kind {
        AssetKind::Bytes => File::Bytes(control.open_asset(key)?),
        AssetKind::Texture => File::Image(Pixels::decode(&control.open_asset(key)?)?),
        AssetKind::PanelImage => File::Image(Pixels::decode(&control.image(key)?.data)?),
        AssetKind::Audio => {
            let bytes = control.open_asset(key)?;
            let class = match bytes[..] {
                // Godot would report any other codec, such as Opus, as an error of the game's.
                [b'O', b'g', b'g', b'S', ..] if bytes.get(29..35) == Some(b"vorbis") => {
                    "AudioStreamOggVorbis"
                }
                [b'R', b'I', b'F', b'F', ..] => "AudioStreamWAV",
                [b'I', b'D', b'3', ..] | [0xff, 0xe0..=0xff, ..] => "AudioStreamMP3",
                _ => return Err(LoadError::UnknownAudioFormat),
            };
            File::Audio(class, bytes)
        }
    })
}

/// Returns a running `Thread`, whose result is the stream or `null`.
fn start_parsing_audio(class: &str, bytes: &[u8]) -> Variant {
    let classes = ClassDb::singleton();
    let arguments = varray![class, "load_from_buffer", &PackedByteArray::from(bytes)];
    let parse = classes.callable("class_call_static").bindv(&arguments);
    let thread = classes.instantiate("Thread");
    thread.call("start", &[parse.to_variant()]);
    thread
}
