//! Budgets as people type them on a command line.

use std::str::FromStr;

use prost::Message;
use serde_json::{Map, Value};

use crate::check::Refusal;
use crate::schema::{MessageSchema, wire};
use crate::sdk::from_json;
use crate::v1::Budgets;

impl Budgets {
    /// These budgets, with the fields that `overrides` sets in their place.
    pub fn overridden_by(mut self, overrides: &Self) -> Self {
        self.merge(overrides.encode_to_vec().as_slice())
            .expect("it was just encoded");
        self
    }
}

/// Reads `name=number,name=number`, such as `handlerCpuMs=500,memoryMb=256`.
impl FromStr for Budgets {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let mut fields = Map::new();
        for pair in text.split(',').filter(|pair| !pair.trim().is_empty()) {
            let (name, number) = pair.split_once('=').unwrap_or((pair, ""));
            // An integer stays one, so that an error quotes it as it was typed.
            let text = number.trim();
            let number = (text.parse::<i64>().map(Value::from))
                .or_else(|_| text.parse::<f64>().map(Value::from))
                .unwrap_or_else(|_| number.into());
            fields.insert(name.trim().to_owned(), number);
        }
        let fields = Value::Object(fields);
        let (schema, whole) = (MessageSchema::of::<Self>(), from_json::<Self>(&fields)?);
        let (mut budgets, mut encoded) = (Self::default(), &whole.encode_to_vec()[..]);
        // The defaults stay absent, so that they override nothing.
        while let Some((number, run)) = wire::next_run(&mut encoded) {
            if schema
                .visible()
                .any(|it| it.number == number && fields.get(&it.name).is_some())
            {
                budgets.merge(run)?;
            }
        }
        Ok(budgets)
    }
}
