//! The options that a mod lets the player set.

use std::collections::BTreeMap;

use super::{Declarations, Refusal, check_unique, checked, quote};
use crate::limits::{KEY_NAME_LENGTH, KEY_OPTIONS_PER_MOD};
use crate::v1::{self, OptionValue, mod_option::Kind, option_value::Value};

impl Declarations {
    /// Each option's value: the stored one if it still fits, or the default.
    pub fn option_values(
        &self,
        stored: &BTreeMap<String, OptionValue>,
    ) -> BTreeMap<String, OptionValue> {
        let value_of = |option: &v1::ModOption| {
            let fitting = stored
                .get(option.id())
                .filter(|value| option.check(value).is_ok());
            (
                option.id().to_owned(),
                fitting.cloned().unwrap_or_else(|| option.default_value()),
            )
        };
        self.options.iter().map(value_of).collect()
    }
}

impl v1::ModOption {
    /// The option's id.
    pub fn id(&self) -> &str {
        match &self.kind {
            Some(Kind::Toggle(option)) => &option.id,
            Some(Kind::Number(option)) => &option.id,
            Some(Kind::Choice(option)) => &option.id,
            Some(Kind::Text(option)) => &option.id,
            Some(Kind::Key(option)) => &option.id,
            None => "",
        }
    }

    /// Refuses a value that the option cannot take.
    pub fn check(&self, value: &OptionValue) -> Result<(), Refusal> {
        let problem = match (&self.kind, &checked(value)?.value) {
            (Some(Kind::Toggle(_)), Some(Value::Flag(_)))
            | (Some(Kind::Text(_)), Some(Value::Text(_))) => return Ok(()),
            (Some(Kind::Key(_)), Some(Value::Text(text))) => match text.chars().count() {
                0..=KEY_NAME_LENGTH => return Ok(()),
                _ => format!(
                    "must be a key name of at most {KEY_NAME_LENGTH} characters, got {}",
                    quote(text)
                ),
            },
            (Some(Kind::Number(option)), Some(Value::Number(number))) => {
                return check_range(*number, option.min, option.max);
            }
            (Some(Kind::Choice(option)), Some(Value::Text(text)))
                if option.choices.contains(text) =>
            {
                return Ok(());
            }
            (Some(Kind::Choice(option)), Some(Value::Text(text))) => {
                format!(
                    "must be one of {}, got {}",
                    option.choices.join(", "),
                    quote(text)
                )
            }
            _ => format!("has the wrong type, got {}", crate::sdk::to_json(value)),
        };
        Err(Refusal::new("", problem))
    }

    fn default_value(&self) -> OptionValue {
        let value = self.kind.as_ref().map(|kind| match kind {
            Kind::Toggle(option) => Value::Flag(option.default),
            Kind::Number(option) => Value::Number(option.default),
            Kind::Choice(option) => Value::Text(option.default.clone()),
            Kind::Text(option) => Value::Text(option.default.clone()),
            Kind::Key(option) => Value::Text(option.default.clone()),
        });
        OptionValue { value }
    }
}

pub(super) fn check_options(options: &[v1::ModOption]) -> Result<(), Refusal> {
    check_unique(options.iter().map(v1::ModOption::id))?;
    let key_count = options
        .iter()
        .filter(|it| matches!(it.kind, Some(Kind::Key(_))))
        .count();
    if key_count > KEY_OPTIONS_PER_MOD {
        let problem = format!(
            "must have at most {KEY_OPTIONS_PER_MOD} options of kind \"key\", got {key_count}"
        );
        return Err(Refusal::new("", problem));
    }
    options.iter().enumerate().try_for_each(|(index, option)| {
        if let Some(Kind::Choice(v1::ChoiceOption {
            choices, labels, ..
        })) = &option.kind
            && ![0, choices.len()].contains(&labels.len())
        {
            let problem = format!(
                "must have one item for each of the {} choices, got {}",
                choices.len(),
                labels.len()
            );
            return Err(Refusal::new("labels", problem).at(index));
        }
        option
            .check(&option.default_value())
            .map_err(|error| error.within("default").at(index))
    })
}

/// Fails unless `number` is from `min` to `max`, inclusive.
pub fn check_range(number: f64, min: f64, max: f64) -> Result<(), Refusal> {
    let bounds = v1::Bounds {
        min: Some(min),
        max: Some(max),
        ..Default::default()
    };
    super::check_number(&bounds, number)
}
