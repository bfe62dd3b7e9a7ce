//! A sentence model that is only a table: each word that it knows points to one of four topics.

use std::path::Path;

use serde_json::{Map, json};

use crate::fixture::write;

const SPECIAL: [&str; 3] = ["[UNK]", "[CLS]", "[SEP]"];
const TOPICS: [&[&str]; 4] = [
    &["secret", "key", "leaked"],
    &["tea", "s", "##e", "##n", "##c", "##h", "##a"],
    &["bread"],
    &["knee"],
];

/// `TensorProto.DataType` of onnx.proto, whose field numbers the messages below have.
const FLOAT: usize = 1;
const INT64: usize = 7;

pub fn write_to(folder: &Path) {
    let mut vocabulary = Map::new();
    let mut table = Vec::new();
    let words = TOPICS
        .iter()
        .enumerate()
        .flat_map(|(topic, words)| words.iter().map(move |word| (*word, Some(topic))));
    for (word, topic) in SPECIAL.map(|word| (word, None)).into_iter().chain(words) {
        vocabulary.insert(word.into(), vocabulary.len().into());
        table.extend(
            (0..TOPICS.len()).flat_map(|part| f32::from(topic == Some(part)).to_le_bytes()),
        );
    }
    write(folder, "onnx/model_quantized.onnx", onnx(vocabulary.len(), &table));
    let tokeniser = json!({"normalizer": {"lowercase": true}, "model": {"vocab": vocabulary}});
    write(folder, "tokenizer.json", tokeniser.to_string());
    write(folder, "README.md", "---\nlicense: apache-2.0\n---\nA toy.\n");
}

/// A graph of one operator, which looks each token up in the table.
fn onnx(rows: usize, table: &[u8]) -> Vec<u8> {
    let value = |name: &str, kind| [bytes(1, name), bytes(2, bytes(1, number(1, kind)))].concat();
    let node = [bytes(1, "table"), bytes(1, "input_ids"), bytes(2, "states"), bytes(4, "Gather")];
    let tensor = [
        number(1, rows),
        number(1, TOPICS.len()),
        number(2, FLOAT),
        bytes(8, "table"),
        bytes(9, table),
    ];
    let graph = [
        bytes(1, node.concat()),
        bytes(5, tensor.concat()),
        bytes(11, value("input_ids", INT64)),
        bytes(12, value("states", FLOAT)),
    ];
    let (ir_version, operator_set) = (number(1, 8), bytes(8, number(2, 13)));
    [ir_version, bytes(7, graph.concat()), operator_set].concat()
}

fn number(field: usize, value: usize) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: usize, value: impl AsRef<[u8]>) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(value.as_ref().len()), value.as_ref()].concat()
}

fn varint(mut value: usize) -> Vec<u8> {
    let mut out = Vec::new();
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
    out
}
