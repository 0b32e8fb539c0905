//! Which Arrow type each Parquet column is read as.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, StringArray};
use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};
use hashbrown::HashMap;
use parquet::arrow::parquet_to_arrow_schema;
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::Result;
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor, Type, TypePtr};

use crate::calendar::{DAY, seconds};

pub(super) struct Types {
    pub(super) schema: SchemaDescriptor,
    pub(super) fields: Fields,
}

/// Maps a column's path to its physical type and whether it has a dictionary.
type Storage = HashMap<String, (Physical, bool)>;

impl Types {
    pub(super) fn of(metadata: &ParquetMetaData) -> Result<Self> {
        let file = metadata.file_metadata();
        let schema =
            SchemaDescriptor::new(with_raw_intervals(&file.schema_descr().root_schema_ptr())?);
        // The writer's Arrow schema, if it is readable, distinguishes durations from integers.
        let written = parquet_to_arrow_schema(&schema, file.key_value_metadata())
            .or_else(|_| parquet_to_arrow_schema(&schema, None))?;
        let chunks = metadata.row_groups().iter().take(1).flat_map(|group| group.columns());
        let storage = chunks.map(|it| {
            (it.column_path().string(), (it.column_type(), it.dictionary_page_offset().is_some()))
        });
        Ok(Self { fields: wanted(written.fields(), "", &storage.collect()), schema })
    }
}

fn wanted(fields: &Fields, prefix: &str, storage: &Storage) -> Fields {
    let field = |field: &FieldRef| {
        let path = format!("{prefix}{}", field.name());
        let values = if let DataType::Dictionary(_, values) = field.data_type() {
            values
        } else {
            field.data_type()
        };
        let wanted = match (values, storage.get(&path)) {
            (DataType::Struct(fields), _) => {
                DataType::Struct(wanted(fields, &format!("{path}."), storage))
            }
            // Nanoseconds would overflow after 2262.
            (_, Some((Physical::INT96, _))) => {
                DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))
            }
            (DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View, stored) => match stored {
                Some((_, true)) => {
                    DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into())
                }
                _ => DataType::Utf8,
            },
            (DataType::LargeBinary | DataType::BinaryView, _) => DataType::Binary,
            (other, _) => other.clone(),
        };
        Field::clone(field).with_data_type(wanted)
    };
    fields.iter().map(field).collect()
}

/// Retypes intervals as plain bytes, because the library would drop their months.
fn with_raw_intervals(node: &TypePtr) -> Result<TypePtr> {
    Ok(Arc::new(match &**node {
        Type::GroupType { basic_info, fields } => {
            let fields = fields.iter().map(with_raw_intervals).collect::<Result<_>>()?;
            Type::GroupType { basic_info: basic_info.clone(), fields }
        }
        Type::PrimitiveType { basic_info, .. }
            if basic_info.converted_type() == ConvertedType::INTERVAL =>
        {
            let bytes =
                Type::primitive_type_builder(basic_info.name(), Physical::FIXED_LEN_BYTE_ARRAY);
            bytes.with_repetition(basic_info.repetition()).with_length(12).build()?
        }
        _ => return Ok(Arc::clone(node)),
    }))
}

/// The columns' arrays, with each struct flattened into its fields.
pub(super) fn leaves(arrays: &[ArrayRef]) -> Vec<ArrayRef> {
    let parts = |array: &ArrayRef| match array.as_struct_opt() {
        Some(fields) => leaves(&fields.flatten().1),
        None => vec![Arc::clone(array)],
    };
    arrays.iter().flat_map(parts).collect()
}

/// Converts UUIDs and intervals, which Arrow returns as bytes, to text.
pub(super) fn spelt(array: ArrayRef, column: &ColumnDescriptor) -> ArrayRef {
    let spell = match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Uuid), _) => uuid,
        (_, ConvertedType::INTERVAL) => interval,
        _ => return array,
    };
    let Some(values) = array.as_fixed_size_binary_opt() else { return array };
    Arc::new(values.iter().map(|bytes| spell(bytes?)).collect::<StringArray>())
}

fn uuid(bytes: &[u8]) -> Option<String> {
    let digits = format!("{:032x}", u128::from_be_bytes(bytes.try_into().ok()?));
    Some([0..8, 8..12, 12..16, 16..20, 20..32].map(|range| &digits[range]).join("-"))
}

/// Formats an interval in seconds. Months have no fixed length, so an interval with months is text.
fn interval(bytes: &[u8]) -> Option<String> {
    let fields: [[u8; 4]; 3] = bytes.as_chunks().0.try_into().ok()?;
    let [months, days, millis] = fields.map(|field| i128::from(u32::from_le_bytes(field)));
    let rest = seconds(days * DAY + millis * 1_000_000);
    Some(if months == 0 { rest } else { format!("{months} months and {rest} seconds") })
}
