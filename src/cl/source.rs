//! The text of a program, and how to compile it.

use std::path::PathBuf;

use crate::files::AssetSource;

/// OpenCL C in one or more files, compiled as if they were one.
///
/// ```
/// let source = emberglow::cl::Source::new("the wave")
///     .define("SPEED", 1.0f32)
///     .include_dir("my kernels")
///     .file("wave.cl", "#include \"noise.cl\"\nkernel void wave() {}");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    pub(super) name: String,
    pub(super) files: Vec<(String, String)>,
    pub(super) defines: Vec<(String, String)>,
    pub(super) include_dirs: Vec<PathBuf>,
    /// Where included files are read from.
    pub(super) assets: AssetSource,
    pub(super) options: Vec<String>,
}

impl Source {
    /// An empty program. Errors call it `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            files: Vec::new(),
            defines: Vec::new(),
            include_dirs: Vec::new(),
            assets: AssetSource::default(),
            options: Vec::new(),
        }
    }

    /// Appends `text`. The compiler's messages point at its lines under `shown_name`.
    pub fn file(mut self, shown_name: impl Into<String>, text: impl Into<String>) -> Self {
        self.files.push((shown_name.into(), text.into()));
        self
    }

    /// Defines a macro ahead of all the files, in place of any earlier one of that name.
    pub fn define(mut self, name: impl Into<String>, value: impl Literal) -> Self {
        let name = name.into();
        self.defines.retain(|(earlier, _)| *earlier != name);
        self.defines.push((name, value.to_opencl()));
        self
    }

    /// Adds a folder for `#include` to search. An included file's own includes are looked for
    /// beside it first.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(folder.into());
        self
    }

    /// Reads included files from `assets`.
    pub(crate) fn assets(self, assets: &AssetSource) -> Self {
        Self { assets: assets.clone(), ..self }
    }

    /// Adds an option for the driver's compiler, such as `-cl-mad-enable`.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }
}

/// A value that can be written in OpenCL C. Strings are code, and are written as they are.
pub trait Literal {
    /// The value's text, exact and the same in every locale.
    fn to_opencl(&self) -> String;
}

impl<T: Literal + ?Sized> Literal for &T {
    fn to_opencl(&self) -> String {
        (**self).to_opencl()
    }
}

impl Literal for bool {
    fn to_opencl(&self) -> String {
        u8::from(*self).to_string()
    }
}

macro_rules! plain_literals {
    ($($type:ty),*) => {$(
        impl Literal for $type {
            fn to_opencl(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
plain_literals!(str, String, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

macro_rules! float_literals {
    ($($type:ty => $suffix:literal),*) => {$(
        impl Literal for $type {
            fn to_opencl(&self) -> String {
                match *self {
                    <$type>::INFINITY => "INFINITY".into(),
                    <$type>::NEG_INFINITY => "-INFINITY".into(),
                    value if value.is_nan() => "NAN".into(),
                    // `Debug` always writes a point or an exponent.
                    value => format!("{value:?}{}", $suffix),
                }
            }
        }
    )*};
}
float_literals!(f32 => "f", f64 => "");
