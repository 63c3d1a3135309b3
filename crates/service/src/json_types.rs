//! JSON that stays JSON on its way through an operation, with the schema that it has.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolvouch_core::suite;

/// A part of a suite. The suite reader validates it, since that finds every problem and gives a fix
/// for each.
macro_rules! written {
    ($($name:ident = $schema:expr;)*) => {$(
        #[derive(Clone, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub Value);

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                $schema.try_into().expect("the suite's schemas are objects")
            }
        }
    )*};
}

written! {
    Definition = suite::connector_schema();
    AccountDefinition = suite::account_schema();
    Fixtures = suite::fixtures_schema();
    Mocks = suite::mocks_schema();
}

/// JSON that was made from a `T`, and has since been redacted or stored.
#[derive(Serialize)]
#[serde(transparent, bound = "")]
pub struct Shaped<T>(pub Value, #[serde(skip)] PhantomData<fn() -> T>);

impl<T> From<Value> for Shaped<T> {
    fn from(value: Value) -> Self {
        Self(value, PhantomData)
    }
}

impl<T: JsonSchema> JsonSchema for Shaped<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        T::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

/// For a field in which `null` says something, and is not the same as its absence.
pub fn given<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
