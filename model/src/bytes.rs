//! Fast comparison of short strings. Reading a log does this for every name and key.

/// The same as `==`, but avoids a call to `memcmp` for most short strings.
#[inline(always)]
pub fn are_equal(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            8..=16 => {
                a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk()
            }
            4..8 => {
                a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk()
            }
            1 => a[0] == b[0],
            _ => a == b,
        }
}
