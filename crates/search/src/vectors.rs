//! A text's meaning as a vector, in the form in which it is stored and compared.

/// A direction. Its largest part is 127 or -127.
pub type Vector = [i8];

/// Rounds a vector to bytes.
pub fn pack(parts: &[f32]) -> Vec<i8> {
    let largest = parts.iter().fold(f32::MIN_POSITIVE, |largest, part| part.abs().max(largest));
    parts.iter().map(|part| (part / largest * 127.0).round() as i8).collect()
}

/// The cosine of the angle between two vectors, or zero if one has no direction.
pub fn cosine(a: &Vector, b: &Vector) -> f32 {
    cosine_of(dot(a, b), dot(a, a), dot(b, b))
}

/// The same, from their [`dot`] product and that of each with itself.
pub fn cosine_of(product: i32, a_squared: i32, b_squared: i32) -> f32 {
    product as f32 / (a_squared as f32 * b_squared as f32).sqrt().max(1.0)
}

/// The dot product.
pub fn dot(a: &Vector, b: &Vector) -> i32 {
    a.iter().zip(b).map(|(a, b)| i32::from(*a) * i32::from(*b)).sum()
}
