//! A file as it was read, and a place in one.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use skillbake_files::digest::Digest;
pub use skillbake_files::paths::below;
use skillbake_text::decode::{Decoded, Encoding};
use skillbake_text::{binary, decode};

/// Where a file or folder is.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The index of its layer.
    pub layer: usize,
    /// Its path inside the layer, with `/`.
    pub relative: String,
    /// Its path as the user would type it.
    pub shown: String,
    pub disk: PathBuf,
}

/// One file's content.
pub struct Content {
    pub origin: Origin,
    pub executable: bool,
    form: Form,
    digest: OnceLock<Digest>,
    line_starts: OnceLock<Vec<usize>>,
}

enum Form {
    /// UTF-8 with LF and no byte-order mark: the bytes are the text.
    Plain(String),
    Decoded {
        bytes: Vec<u8>,
        text: String,
        encoding: Encoding,
    },
    /// Text in an encoding that is not read, or with a NUL.
    Damaged {
        bytes: Vec<u8>,
        text: String,
        encoding: Encoding,
        without_nuls: OnceLock<String>,
    },
    Binary(Vec<u8>),
}

/// What a diagnostic points at.
#[derive(Clone)]
pub enum Place {
    /// A range of [`Content::scannable`].
    Span(Arc<Content>, Range<usize>),
    /// A whole file or folder.
    Path(Origin),
}

impl Content {
    pub fn new(origin: Origin, bytes: Vec<u8>, executable: bool) -> Arc<Self> {
        let form = Form::of(&origin.relative, bytes);
        let (digest, line_starts) = Default::default();
        Arc::new(Self { origin, executable, form, digest, line_starts })
    }

    /// The bytes that were on disk.
    pub fn bytes(&self) -> &[u8] {
        match &self.form {
            Form::Plain(text) => text.as_bytes(),
            Form::Decoded { bytes, .. } | Form::Damaged { bytes, .. } | Form::Binary(bytes) => {
                bytes
            }
        }
    }

    /// The text with LF line endings and no byte-order mark, unless the file is binary.
    pub fn text(&self) -> Option<&str> {
        match &self.form {
            Form::Plain(text) | Form::Decoded { text, .. } | Form::Damaged { text, .. } => {
                Some(text)
            }
            Form::Binary(_) => None,
        }
    }

    /// The text, unless it is damaged: what may be parsed, or written again.
    pub fn intact_text(&self) -> Option<&str> {
        if self.is_damaged() { None } else { self.text() }
    }

    /// Whether it is a text with a NUL, or with bytes that its encoding does not allow.
    pub fn is_damaged(&self) -> bool {
        matches!(self.form, Form::Damaged { .. })
    }

    /// The text as a bundled file is served: to the byte if it is intact UTF-8, and else decoded.
    pub fn served_text(&self) -> Option<&str> {
        if let Form::Damaged { text, without_nuls, .. } = &self.form {
            return Some(without_nuls.get_or_init(|| text.replace('\0', "")));
        }
        self.text().map(|text| str::from_utf8(self.bytes()).unwrap_or(text))
    }

    /// The text, or else the bytes: what spans are ranges of.
    pub fn scannable(&self) -> &[u8] {
        self.text().map_or(self.bytes(), str::as_bytes)
    }

    pub fn encoding(&self) -> Encoding {
        match self.form {
            Form::Decoded { encoding, .. } | Form::Damaged { encoding, .. } => encoding,
            _ => Encoding::default(),
        }
    }

    /// A file that is marked as UTF-16, as a shell reads it: a shell heeds no mark.
    pub fn unmarked(&self) -> Option<Arc<Self>> {
        if self.encoding().is_utf8() {
            return None;
        }
        let bytes = [b"\n", &self.bytes()[2..]].concat();
        Some(Self::new(self.origin.clone(), bytes, self.executable))
    }

    /// Whether it is compiled code: ELF, Mach-O or PE.
    pub fn is_program(&self) -> bool {
        self.text().is_none() && binary::is_program(self.bytes())
    }

    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| Digest::of(self.bytes()))
    }

    pub fn at(self: &Arc<Self>, span: Range<usize>) -> Place {
        Place::Span(self.clone(), span)
    }

    /// The number, from 1, and the range of the line that holds `offset`.
    pub fn line(&self, offset: usize) -> (usize, Range<usize>) {
        let bytes = self.scannable();
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1)).collect()
        });
        let number = starts.partition_point(|start| *start <= offset);
        (number, starts[number - 1]..starts.get(number).map_or(bytes.len(), |next| next - 1))
    }
}

/// Its content may hold a secret.
impl std::fmt::Debug for Content {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.origin.fmt(f)
    }
}

impl Form {
    fn of(path: &str, bytes: Vec<u8>) -> Self {
        let is_plain = |text: &str| {
            !text.starts_with('\u{feff}') && memchr::memchr2(b'\r', 0, text.as_bytes()).is_none()
        };
        let bytes = match String::from_utf8(bytes) {
            Ok(text) if is_plain(&text) => return Self::Plain(text),
            Ok(text) => text.into_bytes(),
            Err(error) => error.into_bytes(),
        };
        if binary::is_binary(path, &bytes) {
            return Self::Binary(bytes);
        }
        let Decoded { text, encoding, is_damaged } = decode::decode(&bytes);
        let text = decode::unify_newlines(&text);
        if is_damaged {
            Self::Damaged { bytes, text, encoding, without_nuls: OnceLock::new() }
        } else {
            Self::Decoded { bytes, text, encoding }
        }
    }
}

impl Place {
    pub fn origin(&self) -> &Origin {
        match self {
            Self::Span(content, _) => &content.origin,
            Self::Path(origin) => origin,
        }
    }
}

impl Origin {
    /// The origin of `path` below this folder.
    pub fn join(&self, path: &str) -> Self {
        Self {
            layer: self.layer,
            relative: join(&self.relative, path),
            shown: join(&self.shown, path),
            disk: self.disk.join(path),
        }
    }
}

/// Joins two paths, of which the first may be empty.
pub fn join(folder: &str, path: &str) -> String {
    match folder {
        "" | "." => path.to_owned(),
        _ => format!("{}/{path}", folder.trim_end_matches('/')),
    }
}

/// The last segment of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A path, then each folder above it, down to the empty path.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.rmatch_indices('/').map(|(at, _)| at);
    std::iter::once(path.len()).chain(ends).chain([0]).map(|end| &path[..end])
}
