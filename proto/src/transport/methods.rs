//! The gRPC methods that a game in another language calls by name.

use prost_reflect::{DescriptorPool, MethodDescriptor};

use crate::schema::{PACKAGE, get_built_in_pool};

/// A method with one request and one result.
#[derive(Clone, Debug)]
pub struct NamedMethod {
    /// Its name without the package, such as `Game/Retry`.
    pub name: String,
    /// Its descriptor.
    pub descriptor: MethodDescriptor,
}

impl NamedMethod {
    /// Lists the unary methods of `pool`, and `Mods/Install`.
    pub fn list(pool: &DescriptorPool) -> Vec<Self> {
        // Only the host may call the sidecar's `Session`.
        let services = pool.services().filter(|it| it.name() != "Session");
        let descriptors = services.flat_map(|service| Vec::from_iter(service.methods()));
        let methods = descriptors.map(|descriptor| Self {
            name: format!(
                "{}/{}",
                descriptor.parent_service().name(),
                descriptor.name()
            ),
            descriptor,
        });
        let is_streaming =
            |it: &Self| it.descriptor.is_client_streaming() || it.descriptor.is_server_streaming();
        Vec::from_iter(methods.filter(|it| it.is_install() || !is_streaming(it)))
    }

    /// As [`list`](Self::list), for Outrigger's own services that belong to no kit.
    pub fn list_core() -> Vec<Self> {
        let pool = get_built_in_pool();
        let kit_option = pool.get_extension_by_name(&format!("{PACKAGE}.service_kit"));
        let kit_option = kit_option.expect("options.proto declares it");
        let mut methods = Self::list(pool);
        methods.retain(|it| !(it.descriptor.parent_service().options()).has_extension(&kit_option));
        methods
    }

    /// Whether `name`, with or without the package, is this method's.
    pub fn has_name(&self, name: &str) -> bool {
        self.name == name.strip_prefix("outrigger.v1.").unwrap_or(name)
    }

    /// Whether the sidecar serves it, and not the game.
    pub fn is_on_sidecar(&self) -> bool {
        self.descriptor.parent_service().full_name() == "outrigger.v1.Mods"
    }

    /// Whether it is the one stream that ends by itself. Its last message is its result.
    pub fn is_install(&self) -> bool {
        self.descriptor.full_name() == "outrigger.v1.Mods.Install"
    }
}
