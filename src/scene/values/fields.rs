//! How keyframes reach the numbers in these values.

use std::collections::BTreeMap;

use super::{Between, Color, Curve, Gradient, Numbers};
use crate::scene::check::Limits;
use crate::scene::field::{Field, entry};

impl Field for Between {
    fn set(&mut self, numbers: &[f64], limits: Limits) -> bool {
        let (&[min @ max] | &[min, max]) = numbers else { return false };
        self.min.set(&[min], limits) && self.max.set(&[max], limits)
    }

    fn blank() -> Option<Self> {
        Some(0.0.into())
    }
}

impl Field for Color {
    fn set(&mut self, numbers: &[f64], Limits(least, most): Limits) -> bool {
        let parts = match *numbers {
            [red, green, blue] => [red, green, blue, 1.0],
            // Infinite limits are those of a check, which is to see the numbers as they are.
            [red, green, blue, alpha] if least.is_infinite() => [red, green, blue, alpha],
            [red, green, blue, alpha] => [red, green, blue, alpha.min(1.0)],
            _ => return false,
        };
        self.0.set(&parts, Limits(if least.is_infinite() { least } else { 0.0 }, most))
    }

    fn blank() -> Option<Self> {
        Some(Self::WHITE)
    }
}

/// A curve or a gradient is set as one flat value, or through the value of one of its keys.
macro_rules! ramps {
    ($($name:ident)+) => {$(
        impl Field for $name {
            fn child(&mut self, key: &str, _: &mut Limits) -> Option<&mut dyn Field> {
                Some(&mut entry(&mut self.0, key)?.1)
            }

            fn set(&mut self, numbers: &[f64], limits: Limits) -> bool {
                self.0.truncate(1);
                self.0.first_mut().is_some_and(|(_, value)| value.set(numbers, limits))
            }

            fn blank() -> Option<Self> {
                Some(Self(vec![(0.0, Field::blank()?)]))
            }
        }
    )+};
}
ramps!(Curve Gradient);

impl Field for Numbers {
    fn child(&mut self, key: &str, limits: &mut Limits) -> Option<&mut dyn Field> {
        self.0.child(key, limits)
    }

    fn set(&mut self, numbers: &[f64], limits: Limits) -> bool {
        let is_same_length = numbers.len() == self.0.len();
        let mut pairs = self.0.iter_mut().zip(numbers);
        is_same_length && pairs.all(|(field, &number)| field.set(&[number], limits))
    }
}

impl Field for BTreeMap<String, Numbers> {
    fn child(&mut self, key: &str, _: &mut Limits) -> Option<&mut dyn Field> {
        Some(self.get_mut(key)?)
    }
}
