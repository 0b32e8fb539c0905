//! Typed columns in Arrow arrays. The common types are decoded without conversion to text.

use std::fmt::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowPrimitiveType, Date32Type, Date64Type, Decimal32Type, Decimal64Type, Decimal128Type,
    Decimal256Type, DurationMicrosecondType, DurationMillisecondType, DurationNanosecondType,
    DurationSecondType, Float16Type, Float32Type, Float64Type, Int32Type, Int64Type,
    Time32MillisecondType, Time32SecondType, Time64MicrosecondType, Time64NanosecondType,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
    TimestampSecondType,
};
use arrow_array::{Array, ArrayRef, Int64Array, StringArray, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use spoor_model::number::Fixed;
use spoor_model::spelling::SECOND;
use spoor_model::{Nanos, Value, ValuesBuilder};

use crate::calendar::{DAY, civil, rfc3339, seconds};
use crate::cells::{composed, trimmed};

/// A column that counts units of time.
pub(crate) struct Instants {
    counts: Int64Array,
    unit: Nanos,
    pub(crate) meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meaning {
    /// Since 1970, in UTC.
    Utc,
    /// Since 1970, in the local time of some zone.
    Local,
    Date,
    TimeOfDay,
    Length,
    /// Plain integers, whose unit the type does not give. They are passed on unscaled.
    Count,
}

impl Instants {
    pub(super) fn of(array: &ArrayRef) -> Option<Self> {
        use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
        fn wide<T: ArrowPrimitiveType<Native = i64>>(array: &ArrayRef) -> Int64Array {
            array.as_primitive::<T>().reinterpret_cast()
        }
        fn narrow<T: ArrowPrimitiveType<Native = i32>>(array: &ArrayRef) -> Int64Array {
            array.as_primitive::<T>().unary(i64::from)
        }
        let counts = match array.data_type() {
            DataType::Int64 => wide::<Int64Type>(array),
            DataType::Date32 => narrow::<Date32Type>(array),
            DataType::Date64 => wide::<Date64Type>(array),
            DataType::Timestamp(Second, _) => wide::<TimestampSecondType>(array),
            DataType::Timestamp(Millisecond, _) => wide::<TimestampMillisecondType>(array),
            DataType::Timestamp(Microsecond, _) => wide::<TimestampMicrosecondType>(array),
            DataType::Timestamp(Nanosecond, _) => wide::<TimestampNanosecondType>(array),
            DataType::Duration(Second) => wide::<DurationSecondType>(array),
            DataType::Duration(Millisecond) => wide::<DurationMillisecondType>(array),
            DataType::Duration(Microsecond) => wide::<DurationMicrosecondType>(array),
            DataType::Duration(Nanosecond) => wide::<DurationNanosecondType>(array),
            DataType::Time32(Second) => narrow::<Time32SecondType>(array),
            DataType::Time32(Millisecond) => narrow::<Time32MillisecondType>(array),
            DataType::Time64(Microsecond) => wide::<Time64MicrosecondType>(array),
            DataType::Time64(Nanosecond) => wide::<Time64NanosecondType>(array),
            _ => return None,
        };
        let nanos = |unit: &TimeUnit| match unit {
            Second => SECOND,
            Millisecond => 1_000_000,
            Microsecond => 1_000,
            Nanosecond => 1,
        };
        let (unit, meaning) = match array.data_type() {
            DataType::Date32 => (DAY, Meaning::Date),
            DataType::Date64 => (1_000_000, Meaning::Date),
            DataType::Timestamp(unit, Some(_)) => (nanos(unit), Meaning::Utc),
            DataType::Timestamp(unit, None) => (nanos(unit), Meaning::Local),
            DataType::Duration(unit) => (nanos(unit), Meaning::Length),
            DataType::Time32(unit) | DataType::Time64(unit) => (nanos(unit), Meaning::TimeOfDay),
            _ => (1, Meaning::Count),
        };
        Some(Self { counts, unit, meaning })
    }

    /// Calls `each` with every non-null row and its value in nanoseconds.
    #[inline]
    pub(crate) fn each(&self, mut each: impl FnMut(u32, Nanos)) {
        // An i64 keeps the product to one multiplication.
        let unit = self.unit as i64;
        each_value(&self.counts, |row, count| each(row, Nanos::from(count) * Nanos::from(unit)));
    }

    fn print(&self, nanos: Nanos) -> String {
        let printed = match self.meaning {
            Meaning::Utc => rfc3339(nanos),
            Meaning::Local => civil(nanos).map(|it| it.to_string()),
            Meaning::Date => civil(nanos).map(|it| it.date().to_string()),
            Meaning::TimeOfDay => civil(nanos).map(|it| it.time().to_string()),
            Meaning::Length => Some(seconds(nanos)),
            Meaning::Count => Some(nanos.to_string()),
        };
        printed.unwrap_or_else(|| format!("{} seconds since 1970", seconds(nanos)))
    }
}

/// Calls `each` with every row that has a value, and with the value as text.
pub(super) fn each_text(array: &ArrayRef, each: &mut dyn FnMut(u32, &str)) {
    let mut each = |row: u32, text: &str| match trimmed(text) {
        "" => {}
        text => each(row, text),
    };
    if let Some((entries, keys)) = dictionary(array) {
        return each_value(keys, |row, key| each(row, entries.value(key as usize)));
    } else if let Some(texts) = array.as_string_opt::<i32>() {
        return (0..).zip(texts).for_each(|(row, text)| each(row, text.unwrap_or_default()));
    }
    let mut buffer = String::new();
    let mut print = |row: u32, value: &dyn std::fmt::Display| {
        buffer.clear();
        _ = write!(buffer, "{value}");
        // A data frame's missing number.
        if buffer != "NaN" {
            each(row, &buffer);
        }
    };
    macro_rules! decimals {
        ($type:ty) => {{
            let all = array.as_primitive::<$type>();
            each_value(all, |row, _| print(row, &all.value_as_string(row as usize)))
        }};
    }
    let hexadecimal = |bytes: &[u8]| bytes.iter().map(|it| format!("{it:02x}")).collect::<String>();
    let integers = array.as_ref();
    downcast_integer_array!(
        integers => each_value(integers, |row, value| print(row, &value)),
        DataType::Float16 => {
            each_value(array.as_primitive::<Float16Type>(), |row, it| print(row, &it.to_f32()))
        }
        DataType::Float32 => each_value(array.as_primitive::<Float32Type>(), |row, it| print(row, &it)),
        DataType::Float64 => each_value(array.as_primitive::<Float64Type>(), |row, it| print(row, &it)),
        DataType::Decimal32(..) => decimals!(Decimal32Type),
        DataType::Decimal64(..) => decimals!(Decimal64Type),
        DataType::Decimal128(..) => decimals!(Decimal128Type),
        DataType::Decimal256(..) => decimals!(Decimal256Type),
        DataType::Boolean => present(array.as_boolean()).for_each(|(row, it)| print(row, &it)),
        DataType::Binary => present(array.as_binary::<i32>()).for_each(|(row, bytes)| {
            print(row, &str::from_utf8(bytes).map_or_else(|_| hexadecimal(bytes), String::from))
        }),
        DataType::FixedSizeBinary(_) => present(array.as_fixed_size_binary()).for_each(|(row, bytes)| {
            print(row, &str::from_utf8(bytes).map_or_else(|_| hexadecimal(bytes), String::from))
        }),
        _ => {
            if let Some(instants) = Instants::of(array) {
                instants.each(|row, nanos| print(row, &instants.print(nanos)));
            }
        }
    )
}

/// If the array is a dictionary of strings, returns each row's `code`, or `blank` for a blank row.
pub(super) fn codes(
    array: &ArrayRef,
    mut code: impl FnMut(&str) -> u32,
    blank: u32,
) -> Option<Vec<u32>> {
    let (entries, keys) = dictionary(array)?;
    let code =
        |text: Option<&str>| text.map(trimmed).filter(|it| !it.is_empty()).map_or(blank, &mut code);
    let by_key: Vec<_> = entries.iter().map(code).collect();
    let code = |key: i32| by_key.get(key as usize).copied().unwrap_or(blank);
    Some(match keys.null_count() {
        0 => keys.values().iter().map(|&key| code(key)).collect(),
        _ => keys.iter().map(|key| key.map_or(blank, code)).collect(),
    })
}

/// Fills `values` directly. Returns false if the array's type must be converted through text.
pub(super) fn values(array: &ArrayRef, values: &mut ValuesBuilder) -> bool {
    if let Some((entries, keys)) = dictionary(array) {
        let texts: Vec<_> =
            entries.iter().map(|it| composed(trimmed(it.unwrap_or_default()))).collect();
        let rows = present(keys).map(|(row, key)| (row, key as usize));
        values.extend(texts.iter().map(AsRef::as_ref), rows);
        return true;
    }
    #[inline(always)]
    fn push(
        values: &mut ValuesBuilder,
        row: u32,
        number: Option<Fixed>,
        text: &dyn Fn() -> String,
    ) {
        match number {
            Some(number) => values.push(row, Value::Number(number)),
            None => values.push(row, Value::from(&text())),
        }
    }
    let integers = array.as_ref();
    downcast_integer_array!(
        integers => each_value(integers, |row, it| {
            let digits = i64::try_from(i128::from(it)).ok();
            push(values, row, digits.and_then(|digits| Fixed::new(digits, 0)), &|| it.to_string())
        }),
        DataType::Float64 => each_value(array.as_primitive::<Float64Type>(), |row, it| {
            if !it.is_nan() {
                push(values, row, Fixed::from_f64(it), &|| it.to_string());
            }
        }),
        &DataType::Decimal128(_, scale @ 0..) => {
            let all = array.as_primitive::<Decimal128Type>();
            each_value(all, |row, it| {
                let number = it.try_into().ok().and_then(|digits| Fixed::new(digits, scale as u8));
                push(values, row, number, &|| all.value_as_string(row as usize));
            })
        }
        _ => return false,
    );
    true
}

fn dictionary(array: &ArrayRef) -> Option<(&StringArray, &arrow_array::Int32Array)> {
    let dictionary = array.as_dictionary_opt::<Int32Type>()?;
    Some((dictionary.values().as_string_opt()?, dictionary.keys()))
}

#[inline]
fn each_value<T: ArrowPrimitiveType>(
    array: &arrow_array::PrimitiveArray<T>,
    mut each: impl FnMut(u32, T::Native),
) {
    let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
    for (row, &value) in array.values().iter().enumerate() {
        if nulls.is_none_or(|nulls| nulls.is_valid(row)) {
            each(row as u32, value);
        }
    }
}

fn present<T>(values: impl IntoIterator<Item = Option<T>>) -> impl Iterator<Item = (u32, T)> {
    (0..).zip(values).filter_map(|(row, value)| Some((row, value?)))
}
