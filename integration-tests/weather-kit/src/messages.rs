//! The messages of `weather.proto`. A larger kit would generate them with prost-build.

/// The current weather.
#[derive(Clone, Copy, PartialEq, prost::Message)]
pub struct Conditions {
    /// The rain that has fallen, in millimetres.
    #[prost(uint32, tag = "1")]
    pub rainfall_mm: u32,
}

#[derive(Clone, prost::Message)]
pub struct Events {
    #[prost(message, optional, tag = "5000")]
    pub weather_changed: Option<Conditions>,
}

#[derive(Clone, prost::Message)]
pub struct Cloud {
    #[prost(string, tag = "1")]
    pub id: String,
}

#[derive(Clone, prost::Message)]
pub struct Rain {
    #[prost(string, tag = "1")]
    pub cloud: String,
    #[prost(uint32, tag = "2")]
    pub amount_mm: u32,
}

#[derive(Clone, prost::Message)]
pub struct ConditionsQuery {}
