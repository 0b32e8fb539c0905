//! Helpers for floats and arrays, shared by the passes, the activations and the optimiser.

use ndarray::Array2;

/// Makes a tiny value 0 before it decays into a subnormal float, which is very slow.
#[inline(always)]
pub(super) fn flush(value: f32) -> f32 {
    if value.abs() > 1e-12 { value } else { 0.0 }
}

pub(super) fn flat<T>(array: &mut Array2<T>) -> &mut [T] {
    array.as_slice_mut().expect("arrays are made in standard order")
}
