//! What can be passed to a kernel.

use std::any::TypeId;
use std::marker::PhantomData;

use super::memory::Memory;
use super::{Buffer, Image, Sampler};
use crate::Result;
use crate::layout::{Data, Rules, Type};

/// One argument of a kernel: any [`Data`] by value, a [`Buffer`], an `Option<&Buffer>` whose `None`
/// is a null pointer, an [`Image`], a [`Sampler`] or [`Local`] memory.
pub trait Arg {
    #[doc(hidden)]
    fn binding(&self) -> Binding<'_>;
}

/// All the arguments of a kernel: a tuple of up to 24 [`Arg`]s, or a slice of `&dyn Arg`.
pub trait Args {
    #[doc(hidden)]
    fn with_list(&self, launch: &mut dyn FnMut(&[&dyn Arg]) -> Result<()>) -> Result<()>;
}

/// An argument with its Rust type erased. It is not exported, which seals [`Arg`].
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub enum Binding<'a> {
    Value(Element, &'a dyn DynData),
    Buffer(Option<Element>, Option<&'a Memory>),
    Local(Element, usize),
    Image(&'a Image),
    Sampler(&'a Sampler),
}

/// The type of a value or of an array's elements. Only `id` is looked at on most launches.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub(super) id: TypeId,
    pub(super) describe: fn() -> Type,
}

impl Element {
    fn of<T: Data>() -> Self {
        Self { id: TypeId::of::<T>(), describe: T::data_type }
    }
}

/// [`Data::store`] for a trait object.
pub trait DynData {
    fn store_for_opencl(&self, bytes: &mut [u8]);
}

impl<T: Data> DynData for T {
    fn store_for_opencl(&self, bytes: &mut [u8]) {
        self.store(Rules::OpenCl, bytes);
    }
}

/// An argument for a `local` pointer: memory that each work-group has to itself.
#[doc(alias("shared memory", "workgroup memory"))]
#[derive(Clone, Copy, Debug)]
pub struct Local<T: Data> {
    len: usize,
    element: PhantomData<T>,
}

impl<T: Data> Local<T> {
    /// Room for `len` elements, whose values are undefined at first.
    pub fn new(len: usize) -> Self {
        Self { len, element: PhantomData }
    }
}

/// A buffer that suits any pointer.
struct Untyped<'a>(&'a Memory);

impl<T: Data> Buffer<T> {
    /// The buffer as an argument for a pointer of any type, such as a struct described at run time.
    pub fn untyped(&self) -> impl Arg + '_ {
        Untyped(&self.memory)
    }
}

impl<T: Data> Arg for T {
    fn binding(&self) -> Binding<'_> {
        Binding::Value(Element::of::<T>(), self)
    }
}

impl<T: Data> Arg for Local<T> {
    fn binding(&self) -> Binding<'_> {
        Binding::Local(Element::of::<T>(), self.len)
    }
}

impl<T: Data> Arg for Buffer<T> {
    fn binding(&self) -> Binding<'_> {
        Binding::Buffer(Some(Element::of::<T>()), Some(&self.memory))
    }
}

impl<T: Data> Arg for Option<&Buffer<T>> {
    fn binding(&self) -> Binding<'_> {
        Binding::Buffer(Some(Element::of::<T>()), self.map(|buffer| &buffer.memory))
    }
}

impl Arg for Untyped<'_> {
    fn binding(&self) -> Binding<'_> {
        Binding::Buffer(None, Some(self.0))
    }
}

impl Arg for Image {
    fn binding(&self) -> Binding<'_> {
        Binding::Image(self)
    }
}

impl Arg for Sampler {
    fn binding(&self) -> Binding<'_> {
        Binding::Sampler(self)
    }
}

macro_rules! references {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Arg for &$type {
            fn binding(&self) -> Binding<'_> {
                (**self).binding()
            }
        }
    )*};
}
references!([T: Data] Buffer<T>, [] Image, [] Sampler, [] dyn Arg);

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Args for &$type {
            fn with_list(&self, launch: &mut dyn FnMut(&[&dyn Arg]) -> Result<()>) -> Result<()> {
                launch(&self[..])
            }
        }
    )*};
}
lists!([] [&dyn Arg], [] Vec<&dyn Arg>, [const N: usize] [&dyn Arg; N]);

/// Implements `Args` for the tuple of these types, and for each shorter one.
macro_rules! tuples {
    (@one $($name:ident)*) => {
        impl<$($name: Arg),*> Args for ($($name,)*) {
            #[allow(non_snake_case)]
            fn with_list(&self, launch: &mut dyn FnMut(&[&dyn Arg]) -> Result<()>) -> Result<()> {
                let ($($name,)*) = self;
                launch(&[$($name),*])
            }
        }
    };
    () => { tuples!(@one); };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X);
