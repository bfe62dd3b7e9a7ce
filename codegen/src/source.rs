//! A file as it was read, and a place in one.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use skillbake_tables::decode::{self, Encoding};
use skillbake_tables::digest::Digest;
pub use skillbake_tables::paths::below;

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
pub struct Source {
    pub origin: Origin,
    pub executable: bool,
    content: Content,
    digest: OnceLock<Digest>,
    line_starts: OnceLock<Vec<usize>>,
}

enum Content {
    /// UTF-8 with LF and no byte-order mark: the bytes are the text.
    Plain(String),
    Decoded {
        bytes: Vec<u8>,
        text: String,
        encoding: Encoding,
    },
    Binary {
        bytes: Vec<u8>,
        /// What can be read of damaged UTF-16.
        salvaged: Option<Vec<u8>>,
    },
}

/// What a diagnostic points at.
#[derive(Clone)]
pub enum Place {
    /// A range of [`Source::scannable`].
    Span(Arc<Source>, Range<usize>),
    /// A whole file or folder.
    Path(Origin),
}

impl Source {
    pub fn new(origin: Origin, bytes: Vec<u8>, executable: bool) -> Arc<Self> {
        let content = Content::of(bytes);
        let (digest, line_starts) = Default::default();
        Arc::new(Self { origin, executable, content, digest, line_starts })
    }

    /// The bytes that were on disk.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Plain(text) => text.as_bytes(),
            Content::Decoded { bytes, .. } | Content::Binary { bytes, .. } => bytes,
        }
    }

    /// The text with LF line endings and no byte-order mark, unless the file is not Unicode text.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Plain(text) | Content::Decoded { text, .. } => Some(text),
            Content::Binary { .. } => None,
        }
    }

    /// The text as a bundled file is served: to the byte if it is UTF-8, and else decoded.
    pub fn served_text(&self) -> Option<&str> {
        self.text().map(|text| str::from_utf8(self.bytes()).unwrap_or(text))
    }

    /// The text, or else the bytes: what spans are ranges of.
    pub fn scannable(&self) -> &[u8] {
        match &self.content {
            Content::Binary { salvaged: Some(text), .. } => text,
            _ => self.text().map_or(self.bytes(), str::as_bytes),
        }
    }

    pub fn encoding(&self) -> Encoding {
        match self.content {
            Content::Decoded { encoding, .. } => encoding,
            _ => Encoding::default(),
        }
    }

    /// Whether it is compiled code: ELF, Mach-O or PE.
    pub fn is_program(&self) -> bool {
        let starts: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ"];
        self.text().is_none() && starts.iter().any(|start| self.bytes().starts_with(start))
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
impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.origin.fmt(f)
    }
}

impl Content {
    fn of(bytes: Vec<u8>) -> Self {
        let is_plain = |text: &str| {
            !text.starts_with('\u{feff}') && memchr::memchr2(b'\r', 0, text.as_bytes()).is_none()
        };
        let bytes = match String::from_utf8(bytes) {
            Ok(text) if is_plain(&text) => return Self::Plain(text),
            Ok(text) => text.into_bytes(),
            Err(error) => error.into_bytes(),
        };
        if let Some((text, encoding)) = decode::text(&bytes) {
            return Self::Decoded { text: decode::unify_newlines(&text), bytes, encoding };
        }
        let salvaged = match decode::readable(&bytes) {
            Cow::Owned(text) => Some(text),
            Cow::Borrowed(_) => None,
        };
        Self::Binary { bytes, salvaged }
    }
}

impl Place {
    pub fn origin(&self) -> &Origin {
        match self {
            Self::Span(source, _) => &source.origin,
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
