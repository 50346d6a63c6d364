//! Reaches a scene's numbers by their keys, quickly enough to set them in every step.

use std::path::PathBuf;

use super::check::Limits;

/// A value of a scene. One that holds no numbers keeps every default here.
pub(crate) trait Field {
    /// What lies under `key`. `limits` become those of its numbers.
    fn child(&mut self, _key: &str, _limits: &mut Limits) -> Option<&mut dyn Field> {
        None
    }

    /// Takes `numbers`, held to `limits`. Returns false if it cannot hold so many.
    fn set(&mut self, _numbers: &[f64], _limits: Limits) -> bool {
        false
    }

    /// What an optional key that a file leaves out becomes, so that it can be set.
    fn blank() -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

/// Sets `field` from one number.
fn set_one<T>(field: &mut T, numbers: &[f64], limits: Limits, from: fn(f64) -> T) -> bool {
    let &[number] = numbers else { return false };
    *field = from(number.clamp(limits.0, limits.1));
    true
}

impl Field for f32 {
    fn set(&mut self, numbers: &[f64], limits: Limits) -> bool {
        set_one(self, numbers, limits, |number| number as f32)
    }

    fn blank() -> Option<Self> {
        Some(0.0)
    }
}

impl Field for f64 {
    fn set(&mut self, numbers: &[f64], limits: Limits) -> bool {
        set_one(self, numbers, limits, |number| number)
    }

    fn blank() -> Option<Self> {
        Some(0.0)
    }
}

impl Field for u32 {
    fn set(&mut self, numbers: &[f64], limits: Limits) -> bool {
        set_one(self, numbers, limits, |number| number.round() as u32)
    }
}

// Counts of particles decide what is allocated.
impl Field for u64 {}
impl Field for bool {}
impl Field for String {}
impl Field for PathBuf {}

impl<T: Field> Field for Option<T> {
    fn child(&mut self, key: &str, limits: &mut Limits) -> Option<&mut dyn Field> {
        self.as_mut()?.child(key, limits)
    }

    fn set(&mut self, numbers: &[f64], limits: Limits) -> bool {
        if self.is_none() {
            *self = T::blank();
        }
        self.as_mut().is_some_and(|field| field.set(numbers, limits))
    }
}

pub(super) fn entry<'a, T>(list: &'a mut [T], key: &str) -> Option<&'a mut T> {
    list.get_mut(key.parse::<usize>().ok()?)
}

impl<T: Field> Field for Vec<T> {
    fn child(&mut self, key: &str, _: &mut Limits) -> Option<&mut dyn Field> {
        Some(entry(self, key)?)
    }
}

impl<T: Field + Copy, const N: usize> Field for [T; N] {
    fn child(&mut self, key: &str, _: &mut Limits) -> Option<&mut dyn Field> {
        Some(entry(self, key)?)
    }

    fn set(&mut self, numbers: &[f64], limits: Limits) -> bool {
        let mut pairs = self.iter_mut().zip(numbers);
        numbers.len() == N && pairs.all(|(field, &number)| field.set(&[number], limits))
    }

    fn blank() -> Option<Self> {
        T::blank().map(|blank| [blank; N])
    }
}
