//! Declares a scene's tables, so that a key's type, default, limits and text stand in one place.

/// Declares structs that are TOML tables. Each key is `name: Type = default`, then `=> limits`
/// for its numbers. `rules function` after the braces checks keys against each other.
macro_rules! table {
    ($(
        $(#[$meta:meta])*
        pub struct $name:ident {$(
            $(#[$key_meta:meta])*
            $key:ident: $type:ty = $default:expr $(=> $limits:expr)?,
        )*}
        $(rules $rules:ident)?
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {$(
            $(#[$key_meta])*
            $(#[schemars(transform = $crate::scene::schema::within($limits))])?
            pub $key: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        impl $crate::scene::field::Field for $name {
            #[allow(unused_variables, reason = "a table may have no keys")]
            fn child(
                &mut self,
                key: &str,
                limits: &mut $crate::scene::check::Limits,
            ) -> Option<&mut dyn $crate::scene::field::Field> {
                $(if key == stringify!($key) {
                    *limits = [$($limits,)? $crate::scene::check::ANY][0];
                    return Some(&mut self.$key);
                })*
                None
            }
        }

        impl $crate::scene::check::Check for $name {
            fn check(&self, _: $crate::scene::check::Limits) -> $crate::scene::check::Checked {
                $({
                    let limits = [$($limits,)? $crate::scene::check::ANY][0];
                    $crate::scene::check::Check::check(&self.$key, limits)
                        .map_err(|error| error.under(stringify!($key)))?;
                })*
                $($rules(self)?;)?
                Ok(())
            }
        }
    )+};
}

/// Declares an enum of tables, which a file tells apart by their `type` key.
macro_rules! typed_tables {
    ($(#[$meta:meta])* pub enum $name:ident {$($(#[$variant_meta:meta])* $variant:ident($table:ty),)+}) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[schemars(tag = "type")]
        #[non_exhaustive]
        pub enum $name {$($(#[$variant_meta])* $variant($table),)+}

        // Reading goes through `Node`, which finds the tag without losing each key's line.
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                #[derive(serde::Serialize)]
                #[serde(tag = "type", rename_all = "snake_case")]
                enum Tagged<'a> {$($variant(&'a $table),)+}
                match self {$(Self::$variant(table) => Tagged::$variant(table),)+}.serialize(serializer)
            }
        }

        impl $crate::scene::field::Field for $name {
            fn child(
                &mut self,
                key: &str,
                limits: &mut $crate::scene::check::Limits,
            ) -> Option<&mut dyn $crate::scene::field::Field> {
                match self {$(Self::$variant(table) => table.child(key, limits),)+}
            }
        }

        impl $crate::scene::check::Check for $name {
            fn check(&self, limits: $crate::scene::check::Limits) -> $crate::scene::check::Checked {
                match self {$(Self::$variant(table) => $crate::scene::check::Check::check(table, limits),)+}
            }
        }
    };
}

/// Declares an enum that a file gives as one word.
macro_rules! words {
    ($($(#[$meta:meta])* pub enum $name:ident {$($(#[$word_meta:meta])* $word:ident,)+})+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum $name {$($(#[$word_meta])* $word,)+}

        impl $crate::scene::check::Check for $name {}
        impl $crate::scene::field::Field for $name {}
    )+};
}

pub(super) use {table, typed_tables, words};
