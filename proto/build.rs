//! Compiles the `.proto` files with protox, so that no `protoc` is needed.

use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost_build::{Service, ServiceGenerator};
use protox::prost_reflect::prost::encoding;
use protox::prost_reflect::{DescriptorPool, FileDescriptor};

/// The enums, and the messages with a oneof, whose variants are complete by definition.
const EXHAUSTIVE: [&str; 5] = [
    "Availability",
    "CodexView",
    "Operator",
    "QueryAnswer",
    "RowId",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=outrigger");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files: Vec<PathBuf> = fs::read_dir("outrigger/v1")?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<_>>()?;
    files.sort();

    let compile = |comments: bool| -> Result<protox::Compiler, protox::Error> {
        let mut compiler = protox::Compiler::new(["."])?;
        compiler.include_imports(true).include_source_info(comments);
        compiler.open_files(&files)?;
        Ok(compiler)
    };
    // The checks read copies without comments, which load faster.
    // The compiler's own pool retains them, and only its encoding drops them.
    let bare = DescriptorPool::decode(&compile(false)?.encode_file_descriptor_set()[..])?;
    fs::write(out.join("all.bin"), bare.encode_to_vec())?;
    let session = bare.get_file_by_name("outrigger/v1/session.proto");
    let session = session.ok_or("session.proto is missing")?;
    let mut set = Vec::new();
    append_file(&session, &mut HashSet::new(), &mut set);
    fs::write(out.join("session.bin"), set)?;
    let commented = compile(true)?;
    fs::write(
        out.join("commented.bin"),
        commented.encode_file_descriptor_set(),
    )?;

    // prost drops unknown fields, so these three travel as an `Envelope`, which keeps a game's own.
    let mut descriptors = commented.file_descriptor_set();
    let files = descriptors.file.iter_mut();
    let messages = files
        .filter(|file| {
            let names = ["/session.proto", "/mods.proto", "/trace.proto"];
            names.iter().any(|name| file.name().ends_with(name))
        })
        .flat_map(|file| &mut file.message_type);
    for field in messages.flat_map(|message| &mut message.field) {
        if let Some("Event" | "Call" | "Hook") = field.type_name().strip_prefix(".outrigger.v1.") {
            field.type_name = Some(".outrigger.v1.Envelope".to_owned());
        }
        // Events stay encoded from the game thread to the sidecar, and `sdk::encode_value` writes a
        // `Value` straight from JSON. A message and bytes have one wire type.
        if let ".outrigger.v1.EventBatch" | ".google.protobuf.Value" = field.type_name() {
            field.type_name = None;
            field.r#type = Some(
                protox::prost_reflect::prost_types::field_descriptor_proto::Type::Bytes.into(),
            );
        }
    }
    // Snapshots share these two, which are the only large parts of a `ResolvedTabs`.
    let messages = descriptors
        .file
        .iter_mut()
        .flat_map(|file| &mut file.message_type);
    for field in messages.flat_map(|message| &mut message.field) {
        if let Some(name @ ("Table" | "Plot")) =
            field.type_name().strip_prefix(".outrigger.v1.Resolved")
        {
            field.type_name = Some(format!(".outrigger.v1.Shared{name}"));
        }
    }
    let substitutes = "syntax = 'proto3'; package outrigger.v1;
        message Envelope { bytes payload = 1; }
        message SharedTable { bytes table = 1; }
        message SharedPlot { bytes plot = 1; }";
    let substitutes = protox::file::File::from_source("substitutes.proto", substitutes)?;
    descriptors
        .file
        .push(substitutes.file_descriptor_proto().clone());

    let mut config = prost_build::Config::new();
    config.enable_type_names().btree_map(["."]);
    // Later releases add variants, which must not break a game's `match`.
    let pool = commented.descriptor_pool();
    let enums = pool.all_enums().map(|it| it.full_name().to_owned());
    for name in enums.chain(pool.all_messages().map(|it| it.full_name().to_owned())) {
        if (name.strip_prefix("outrigger.v1.")).is_some_and(|it| !EXHAUSTIVE.contains(&it)) {
            config.enum_attribute(format!(".{name}"), "#[non_exhaustive]");
        }
    }
    config.extern_path(".outrigger.v1.Envelope", "crate::Envelope");
    config.extern_path(
        ".outrigger.v1.SharedTable",
        "crate::Shared<crate::v1::ResolvedTable>",
    );
    config.extern_path(
        ".outrigger.v1.SharedPlot",
        "crate::Shared<crate::v1::ResolvedPlot>",
    );
    config.bytes([
        ".outrigger.v1.QueryAnswer",
        ".outrigger.v1.HookAnswer",
        ".outrigger.v1.GameMessage",
        ".outrigger.v1.TraceEntry",
        ".outrigger.v1.AnswerRequest",
        ".outrigger.v1.ModHookAnswer",
        ".outrigger.v1.ListedContent",
        ".outrigger.v1.ApplyRulesRequest",
        ".outrigger.v1.ApplyRulesResponse",
        ".outrigger.v1.Image",
        ".outrigger.v1.ImagePanel",
    ]);
    config.service_generator(Box::new(Generator::new(&pool)));
    Ok(config.compile_fds(descriptors)?)
}

/// Appends `file` and its imports to an encoded `FileDescriptorSet`, except those in `written`.
fn append_file(file: &FileDescriptor, written: &mut HashSet<String>, set: &mut Vec<u8>) {
    if written.insert(file.name().to_owned()) {
        (file.dependencies()).for_each(|import| append_file(&import, written, set));
        encoding::bytes::encode(1, &file.encode_to_vec(), set);
    }
}

/// Generates complete clients, and a `Game` server without the kits' methods. A kit adds those
/// with `Services::add_method`, so the core does not implement them.
struct Generator {
    client: Box<dyn ServiceGenerator>,
    server: Box<dyn ServiceGenerator>,
    kit_methods: Vec<String>,
}

impl Generator {
    fn new(pool: &DescriptorPool) -> Self {
        let option = pool.get_extension_by_name("outrigger.v1.method_kit");
        let game = pool.get_service_by_name("outrigger.v1.Game");
        let (option, game) = option.zip(game).expect("the .proto files define both");
        let kit_methods = (game.methods()).filter(|it| it.options().has_extension(&option));
        let builder = tonic_prost_build::configure()
            .build_transport(false)
            .codec_path("crate::transport::Codec");
        Self {
            client: builder.clone().build_server(false).service_generator(),
            server: builder.build_client(false).service_generator(),
            kit_methods: kit_methods.map(|it| it.name().to_owned()).collect(),
        }
    }
}

impl ServiceGenerator for Generator {
    fn generate(&mut self, mut service: Service, output: &mut String) {
        // The generated client has a constructor named `new`.
        for method in service.methods.iter_mut().filter(|it| it.name == "new") {
            method.name = "new_save".to_owned();
        }
        self.client.generate(service.clone(), output);
        if service.proto_name == "Game" {
            (service.methods).retain(|method| !self.kit_methods.contains(&method.proto_name));
        }
        self.server.generate(service, output);
    }
}
