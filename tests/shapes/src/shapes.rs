//! Finding the shape of a type, and of every type in it, by deserializing it from made-up data.
//!
//! One walk takes one variant of each enum that it meets. The first walk to meet an enum plans a
//! further walk for each of its other variants. `serde-reflection` works likewise, but it cannot
//! tell apart two uses of a generic type, such as `Result` or `Range`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde::de::value::Error;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde_json::Value;

/// A type's name without its modules, so that moving a type changes nothing.
pub fn short_name<T>() -> String {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+::").unwrap());
    static WITH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" for [\w:]*::(\w+)").unwrap());
    let name = std::any::type_name::<T>();
    // The type that serde makes for a field with `with` has a name of several lines.
    if name.contains("__DeserializeWith")
        && let Some(owner) = WITH.captures(name)
    {
        return format!("FieldOf{}", &owner[1]);
    }
    MODULE.replace_all(name, "").into_owned()
}

/// A value of a type, or of one of its variants.
pub struct Sample<T> {
    /// The name of the type, and of the variant.
    pub name: String,
    /// The value.
    pub value: T,
}

/// The shapes found so far.
#[derive(Default)]
pub struct Shapes {
    /// The lines of the description, by type and variant number.
    lines: BTreeSet<(String, u32, String)>,
    /// The variants of each enum that has been met, by its full name.
    enums: BTreeMap<&'static str, &'static [&'static str]>,
    /// For each walk still to come, the variants that it takes in the first enums that it meets.
    plans: VecDeque<Vec<u32>>,
    /// The variants that this walk is to take, and those that it has taken.
    plan: Vec<u32>,
    taken: Vec<u32>,
    /// The type that is being deserialized.
    current: String,
    /// By name, the values that stand for types which cannot be walked.
    samples: BTreeMap<String, Value>,
}

impl Shapes {
    /// Lets `sample` stand for its type, which only JSON can carry, as one with a flattened field.
    pub fn use_sample<T: Serialize>(&mut self, sample: &T) {
        let json = serde_json::to_value(sample).unwrap();
        self.lines.insert((short_name::<T>(), 0, format!(" like {json}")));
        self.samples.insert(short_name::<T>(), json);
    }

    /// Drops the shapes that `other` has too.
    pub fn leave_out(&mut self, other: &Self) {
        self.lines.retain(|line| !other.lines.contains(line));
    }

    fn sample_for<T>(&self) -> Option<Value> {
        self.samples.get(&short_name::<T>()).cloned()
    }

    /// Adds the shapes in `T`, and gives a sample of it, or of each variant if it is an enum.
    pub fn walk<T: DeserializeOwned>(&mut self) -> Vec<Sample<T>> {
        let mut samples = Vec::new();
        self.plans.push_back(Vec::new());
        while let Some(plan) = self.plans.pop_front() {
            self.plan = plan;
            self.taken.clear();
            let value = self.value(PhantomData::<T>).unwrap();
            let name = short_name::<T>();
            match self.enums.get(std::any::type_name::<T>()) {
                Some(variants) if self.plan.len() <= 1 => {
                    let variant = variants[self.taken[0] as usize];
                    samples.push(Sample { name: format!("{name}::{variant}"), value });
                }
                None if self.plan.is_empty() => samples.push(Sample { name, value }),
                _ => {}
            }
        }
        samples
    }

    fn value<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.current = short_name::<S::Value>();
        seed.deserialize(self)
    }

    /// Notes that the current type travels as a primitive, unless it is that primitive.
    fn primitive(&mut self, name: &str) {
        if self.current != name {
            self.lines.insert((self.current.clone(), 0, format!(" as {name}")));
        }
    }

    /// Visits `count` fields, and describes them with their `names`, if they have any.
    fn fields<'de, V: Visitor<'de>>(
        &mut self,
        count: usize,
        names: &[&str],
        visitor: V,
    ) -> Result<(V::Value, String), Error> {
        let mut items = Items { shapes: self, left: count, types: Vec::new() };
        let value = visitor.visit_seq(&mut items)?;
        if names.is_empty() {
            return Ok((value, format!("({})", items.types.join(", "))));
        }
        let fields = names.iter().zip(items.types).map(|(name, kind)| format!("{name}: {kind}"));
        Ok((value, format!(" {{ {} }}", fields.collect::<Vec<_>>().join(", "))))
    }

    fn structure<'de, V: Visitor<'de>>(
        &mut self,
        count: usize,
        names: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (value, fields) = self.fields(count, names, visitor)?;
        self.lines.insert((short_name::<V::Value>(), 0, fields));
        Ok(value)
    }
}

impl fmt::Display for Shapes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|(name, _, shape)| writeln!(f, "{name}{shape}"))
    }
}

macro_rules! primitives {
    ($($method:ident $visit:ident $name:literal $value:expr,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.primitive($name);
            visitor.$visit($value)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Shapes {
    type Error = Error;

    // The sample string is one that is also a valid session id.
    primitives! {
        deserialize_bool visit_bool "bool" true,
        deserialize_u8 visit_u8 "u8" 1,
        deserialize_u16 visit_u16 "u16" 2,
        deserialize_u32 visit_u32 "u32" 4,
        deserialize_u64 visit_u64 "u64" 300,
        deserialize_i8 visit_i8 "i8" -1,
        deserialize_i16 visit_i16 "i16" -2,
        deserialize_i32 visit_i32 "i32" -4,
        deserialize_i64 visit_i64 "i64" -300,
        deserialize_f32 visit_f32 "f32" 0.5,
        deserialize_f64 visit_f64 "f64" 0.5,
        deserialize_char visit_char "char" 'c',
        deserialize_str visit_str "String" "s1",
        deserialize_string visit_str "String" "s1",
        deserialize_bytes visit_bytes "bytes" b"b",
        deserialize_byte_buf visit_bytes "bytes" b"b",
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.sample_for::<V::Value>() {
            Some(sample) => sample.deserialize_any(visitor).map_err(de::Error::custom),
            None => Err(de::Error::custom(format!("only JSON can carry {}", self.current))),
        }
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Some(inner) = self.current.strip_prefix("Option<") {
            self.current = inner[..inner.len() - 1].to_owned();
        }
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(1, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.fields(count, &[], visitor).map(|(value, _)| value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.sample_for::<V::Value>().is_some() {
            return self.deserialize_any(visitor);
        }
        visitor.visit_map(Items { shapes: self, left: 1, types: Vec::new() })
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.structure(1, &[], visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.structure(count, &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.structure(names.len(), names, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let is_new = self.enums.insert(std::any::type_name::<V::Value>(), variants).is_none();
        // An `OsString` refuses the variant of any other system.
        if is_new && name != "OsString" {
            for other in 1..variants.len() as u32 {
                self.plans.push_back([&self.taken[..], &[other]].concat());
            }
        }
        let number = self.plan.get(self.taken.len()).copied().unwrap_or(0);
        self.taken.push(number);
        let name = variants[number as usize];
        visitor.visit_enum(Variant { shapes: self, of: short_name::<V::Value>(), number, name })
    }
}

/// The elements of a sequence, a map or a structure.
struct Items<'a> {
    shapes: &'a mut Shapes,
    left: usize,
    types: Vec<String>,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        self.types.push(short_name::<S::Value>());
        self.shapes.value(seed).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.shapes.value(seed)
    }
}

/// The variant that a walk takes.
struct Variant<'a> {
    shapes: &'a mut Shapes,
    of: String,
    number: u32,
    name: &'static str,
}

impl Variant<'_> {
    fn describe(&mut self, fields: &str) {
        let shape = format!("::{}{fields} = {}", self.name, self.number);
        self.shapes.lines.insert((self.of.clone(), self.number, shape));
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((seed.deserialize(self.number.into_deserializer())?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(mut self) -> Result<(), Error> {
        self.describe("");
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, Error> {
        self.describe(&format!("({})", short_name::<S::Value>()));
        self.shapes.value(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(
        mut self,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (value, fields) = self.shapes.fields(count, &[], visitor)?;
        self.describe(&fields);
        Ok(value)
    }

    fn struct_variant<V: Visitor<'de>>(
        mut self,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (value, fields) = self.shapes.fields(names.len(), names, visitor)?;
        self.describe(&fields);
        Ok(value)
    }
}
