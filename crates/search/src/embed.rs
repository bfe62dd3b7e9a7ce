//! Turns a text into its vector, with a BERT-like model in ONNX and its WordPiece vocabulary.

use std::collections::HashMap;

use rten::{ModelOptions, NodeId, OpRegistry, Value};
use rten_text::models::{Model as _, WordPiece};
use rten_text::normalizers::{self, Normalizer};
use rten_text::pre_tokenizers::{self, PreTokenizer};
use serde::Deserialize;

use super::words::is_ideograph;
use crate::vectors;

/// Sentence models are trained on no more, and the cost grows faster than the length.
const MAX_TOKENS: usize = 128;
/// Enough for that many tokens.
const MAX_CHARS: usize = 1024;
/// With more parts, the sums of [`vectors::cosine`] could overflow.
const MAX_WIDTH: usize = 65_536;

/// A model that is ready to run.
pub struct Embedder {
    model: rten::Model,
    inputs: Vec<(NodeId, Input)>,
    tokeniser: Tokeniser,
}

/// Why a model is of no use.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// `tokenizer.json` is damaged, or of another kind.
    #[error("its `tokenizer.json` is not that of a WordPiece tokeniser with `[CLS]` and `[SEP]`")]
    Tokeniser,
    /// The ONNX file is damaged, or has an operator that no BERT has.
    #[error("its weights cannot be loaded: {0}")]
    Load(#[from] rten::LoadError),
    /// It asks for more than a text.
    #[error("it has the input `{0}`, which no sentence model has")]
    Input(String),
    /// It failed on a text.
    #[error("it cannot be run: {0}")]
    Run(#[from] rten::RunError),
    /// It gives something else than vectors.
    #[error("its first output is not a vector for each token")]
    Output,
}

#[derive(Clone, Copy)]
enum Input {
    Tokens,
    /// The same number for every token.
    Constant(i32),
}

/// The parts of rten-text, and not its `Tokenizer`, which cannot be shared between threads and
/// panics when a text ends in a word of many pieces.
struct Tokeniser {
    normaliser: normalizers::Bert,
    pieces: WordPiece,
    start: u32,
    end: u32,
}

/// What is read of `tokenizer.json`.
#[derive(Deserialize)]
struct TokeniserFile {
    normalizer: Option<Casing>,
    model: Vocabulary,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Casing {
    lowercase: bool,
    strip_accents: Option<bool>,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: HashMap<String, u32>,
}

impl Embedder {
    /// Takes weights that lie in the executable.
    pub fn of_static(weights: &'static [u8], tokeniser: &[u8]) -> Result<Self, Error> {
        Self::new(options().load_static_slice(weights)?, tokeniser)
    }

    /// Takes weights that were read from a file.
    pub fn of_bytes(weights: Vec<u8>, tokeniser: &[u8]) -> Result<Self, Error> {
        Self::new(options().load(weights)?, tokeniser)
    }

    /// The mean of the vectors of the text's first tokens.
    pub fn embed(&self, text: &str) -> Result<Vec<i8>, Error> {
        let tokens = self.tokeniser.encode(text).ok_or(Error::Tokeniser)?;
        let mut inputs = Vec::new();
        for (id, input) in &self.inputs {
            let values = match input {
                Input::Tokens => tokens.iter().map(|token| *token as i32).collect(),
                Input::Constant(value) => vec![*value; tokens.len()],
            };
            let row = Value::from_shape([1, tokens.len()], values).expect("the shape is its own");
            inputs.push((*id, row.into()));
        }
        let first = self.model.output_ids().first().ok_or(Error::Output)?;
        let [output] = self.model.run_n(inputs, [*first], None)?;
        let ([_, _, width], states) =
            output.into_shape_vec::<f32, 3>().map_err(|_| Error::Output)?;
        if !(1..=MAX_WIDTH).contains(&width) {
            return Err(Error::Output);
        }
        let mut sum = vec![0.0; width];
        for state in states.chunks(width) {
            for (sum, part) in sum.iter_mut().zip(state) {
                *sum += part;
            }
        }
        Ok(vectors::pack(&sum))
    }

    fn new(model: rten::Model, tokeniser: &[u8]) -> Result<Self, Error> {
        let mut inputs = Vec::new();
        for id in model.input_ids() {
            let input = match model.node_info(*id).and_then(|node| node.name()) {
                Some("input_ids") => Input::Tokens,
                Some("attention_mask") => Input::Constant(1),
                Some("token_type_ids") => Input::Constant(0),
                other => return Err(Error::Input(other.unwrap_or_default().into())),
            };
            inputs.push((*id, input));
        }
        Ok(Self { model, inputs, tokeniser: Tokeniser::read(tokeniser).ok_or(Error::Tokeniser)? })
    }
}

impl Tokeniser {
    fn read(json: &[u8]) -> Option<Self> {
        let file: TokeniserFile =
            serde_json::from_slice(&skillbake_text::decode::readable(json)).ok()?;
        let Casing { lowercase, strip_accents } = file.normalizer.unwrap_or_default();
        let strip_accents = strip_accents.unwrap_or(lowercase);
        let pieces = WordPiece::from_vocab(file.model.vocab, Default::default());
        // Without it, the first unknown character of a query would fail.
        pieces.get_token_id("[UNK]")?;
        Some(Self {
            normaliser: normalizers::Bert::new(normalizers::BertOptions {
                lowercase,
                strip_accents,
            }),
            start: pieces.get_token_id("[CLS]")?,
            end: pieces.get_token_id("[SEP]")?,
            pieces,
        })
    }

    fn encode(&self, text: &str) -> Option<Vec<u32>> {
        // BERT takes each ideograph for a word, which rten-text leaves to its caller.
        let mut spaced = String::new();
        for c in text.chars().take(MAX_CHARS) {
            if is_ideograph(c) {
                spaced.extend([' ', c, ' ']);
            } else {
                spaced.push(c);
            }
        }
        let (plain, _) = self.normaliser.normalize(&spaced).ok()?;
        let mut tokens = vec![self.start];
        for word in pre_tokenizers::Bert::new().pre_tokenize(&plain).ok()? {
            self.pieces.encode_with_offsets(word, &mut |_, token| tokens.push(token)).ok()?;
        }
        tokens.truncate(MAX_TOKENS - 1);
        tokens.push(self.end);
        Some(tokens)
    }
}

fn options() -> ModelOptions {
    work_alone_if_confined();
    let mut options = ModelOptions::with_ops(operators());
    // Without it, a short query takes four times as long.
    options.prepack_weights(true);
    options
}

/// The sandbox refuses rten its threads. It then runs on the calling thread, where rayon would try
/// again and panic, unless that thread is rayon's whole pool.
fn work_alone_if_confined() {
    if rten::thread_pool().run(rayon::current_thread_index).is_none() {
        // It fails only if there is a pool already.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    }
}

/// What exports of BERT use. The linker drops the code of all others.
fn operators() -> OpRegistry {
    rten::op_registry!(
        Add,
        And,
        Cast,
        Concat,
        ConstantOfShape,
        CumSum,
        DequantizeLinear,
        Div,
        DynamicQuantizeLinear,
        Equal,
        Erf,
        Expand,
        Flatten,
        Gather,
        Gelu,
        Gemm,
        Identity,
        IsNaN,
        LayerNormalization,
        MatMul,
        MatMulInteger,
        Mul,
        Not,
        Pow,
        Range,
        ReduceMean,
        Reshape,
        Shape,
        Slice,
        Softmax,
        Sqrt,
        Squeeze,
        Sub,
        Tanh,
        Transpose,
        Unsqueeze,
        Where
    )
}
