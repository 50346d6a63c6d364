//! Structs: named fields and their offsets.

use std::collections::HashSet;
use std::sync::Arc;

use super::Type;
use crate::layout::{Cursor, Rules, check_name};
use crate::{Error, Result};

/// Drivers report offsets as 32-bit signed integers.
const MAX_SIZE: usize = i32::MAX as usize;

/// The description of a struct. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    name: Arc<str>,
    fields: Arc<[Field]>,
}

/// One field of a [`Struct`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Field {
    /// The same in every language.
    pub name: String,
    /// What it holds.
    pub data_type: Type,
}

impl Struct {
    /// A struct whose fields are only known at run time.
    ///
    /// Every name must be an identifier that neither OpenCL C nor GLSL reserves, so names from a
    /// user's file cannot change the meaning of generated source. There must be at least one field,
    /// no two of the same name, and less than 2 GiB in all.
    ///
    /// ```
    /// use emberglow::glam::Vec3;
    /// use emberglow::layout::{Data, Rules, Struct};
    ///
    /// let spark = Struct::new("Spark", [("heat", f32::data_type()), ("axis", Vec3::data_type())])?;
    /// assert_eq!(spark.offsets(Rules::OpenCl), [0, 16]);
    /// assert!(Struct::new("Spark", [("kernel", f32::data_type())]).is_err());
    /// # Ok::<(), emberglow::Error>(())
    /// ```
    pub fn new(
        name: impl Into<String>,
        fields: impl IntoIterator<Item = (impl Into<String>, Type)>,
    ) -> Result<Self> {
        let structure = Self::unchecked(name, fields);
        structure.check().map_err(|message| Error::misuse("Struct::new", message))?;
        Ok(structure)
    }

    /// For `structure!`, whose names are Rust identifiers already.
    #[doc(hidden)]
    pub fn unchecked(
        name: impl Into<String>,
        fields: impl IntoIterator<Item = (impl Into<String>, Type)>,
    ) -> Self {
        let field = |(name, data_type)| Field { name: Into::into(name), data_type };
        Self { name: name.into().into(), fields: fields.into_iter().map(field).collect() }
    }

    /// The name, which is the same in every language.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The fields, in order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The offset of each field in bytes, in the order of [`fields`](Self::fields).
    pub fn offsets(&self, rules: Rules) -> Vec<usize> {
        let mut cursor = Cursor::new(rules);
        self.fields.iter().map(|field| cursor.place_type(&field.data_type)).collect()
    }

    /// The offset in bytes of the field called `name`, if there is one.
    pub fn offset_of(&self, name: &str, rules: Rules) -> Option<usize> {
        let index = self.fields.iter().position(|field| field.name == name)?;
        Some(self.offsets(rules)[index])
    }

    /// The size in bytes, with the padding at the end. It is also the stride in an array.
    pub fn size(&self, rules: Rules) -> usize {
        let mut cursor = Cursor::new(rules);
        for field in self.fields() {
            cursor.place_type(&field.data_type);
        }
        cursor.size()
    }

    /// The number that the struct's offset must be a multiple of.
    pub fn alignment(&self, rules: Rules) -> usize {
        let strictest = self.fields.iter().map(|field| field.data_type.alignment(rules)).max();
        rules.aggregate_alignment(strictest.unwrap_or(1))
    }

    /// Every struct that this one needs, once each and before its users, and this one last.
    pub(in crate::layout) fn with_dependencies(&self) -> Vec<&Self> {
        fn visit<'a>(structure: &'a Struct, found: &mut Vec<&'a Struct>) {
            for field in structure.fields() {
                if let Type::Struct(nested) = field.data_type.innermost()
                    && !found.contains(&nested)
                {
                    visit(nested, found);
                }
            }
            found.push(structure);
        }
        let mut found = Vec::new();
        visit(self, &mut found);
        found
    }

    fn check(&self) -> Result<(), String> {
        let name = self.name();
        check_name(name)?;
        if self.fields.is_empty() {
            return Err(format!("`{name}` has no fields; a struct needs at least one"));
        }
        let mut struct_names = HashSet::new();
        for structure in self.with_dependencies() {
            if !struct_names.insert(structure.name()) {
                let twice = structure.name();
                return Err(format!("two different structs are called `{twice}`; rename one"));
            }
        }
        let mut field_names = HashSet::new();
        for Field { name: field, data_type } in self.fields() {
            check_name(field)?;
            if !field_names.insert(field) {
                return Err(format!("`{name}` has two fields called `{field}`; rename one"));
            }
            if struct_names.contains(field.as_str()) {
                return Err(format!("`{field}` names both a struct and a field; rename one"));
            }
            data_type.check().map_err(|problem| format!("field `{field}`: {problem}"))?;
        }
        if self.size(Rules::Std140).max(self.size(Rules::OpenCl)) > MAX_SIZE {
            return Err(format!("`{name}` is over {MAX_SIZE} bytes; shorten its arrays"));
        }
        Ok(())
    }
}

impl Cursor {
    fn place_type(&mut self, data_type: &Type) -> usize {
        self.advance(data_type.size(self.rules), data_type.alignment(self.rules))
    }
}

impl From<Struct> for Type {
    fn from(structure: Struct) -> Self {
        Self::Struct(structure)
    }
}
