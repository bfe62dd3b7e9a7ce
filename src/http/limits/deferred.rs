//! A reply holds a short marker for each large file. It is replaced piece by piece, from the
//! catalog, as the reply is sent.

use base64::Engine;
use memchr::memmem::Finder;
use skillbake_catalog::File;
use skillbake_catalog::blob::Blob;
use skillbake_files::digest::Digest;

/// A multiple of three, so that pieces of base64 join.
const PIECE: usize = 24 << 10;
/// After the mark come the form, and the content's start and length in hex.
const FIELDS: usize = 1 + 8 + 8;

pub type Pieces = Box<dyn Iterator<Item = Vec<u8>> + Send>;

pub struct DeferredFiles {
    /// It is random and is never sent, so no caller can write one.
    mark: Finder<'static>,
    blob: Blob<'static>,
}

/// The marker of a deferred file in a reply.
struct Marker {
    start: usize,
    end: usize,
    content: &'static [u8],
    is_text: bool,
}

impl DeferredFiles {
    pub fn new(blob: Blob<'static>) -> Result<Self, getrandom::Error> {
        let mut random = [0; 32];
        getrandom::fill(&mut random)?;
        Ok(Self { mark: Finder::new(&Digest(random).hex()).into_owned(), blob })
    }

    /// The marker that stands for a file in a reply.
    pub fn marker_for(&self, file: &File) -> String {
        let (form, span) = (if file.is_text.get() { 't' } else { 'b' }, file.served);
        let mark = String::from_utf8_lossy(self.mark.needle());
        format!("{mark}{form}{:08x}{:08x}", span.start.get(), span.len.get())
    }

    /// About how many bytes the reply's deferred files come to.
    pub fn size_of(&self, reply: &[u8]) -> usize {
        let size =
            |it: Marker| if it.is_text { it.content.len() } else { it.content.len() / 3 * 4 };
        self.find(reply).map(size).sum()
    }

    /// The reply with its files in it.
    pub fn expand(&self, reply: &[u8]) -> Pieces {
        let (mut parts, mut at) = (Vec::<Pieces>::new(), 0);
        for found in self.find(reply) {
            parts.push(Box::new(std::iter::once(reply[at..found.start].to_vec())));
            parts.push(if found.is_text { escaped(found.content) } else { encoded(found.content) });
            at = found.end;
        }
        Box::new(parts.into_iter().flatten().chain([reply[at..].to_vec()]))
    }

    fn find(&self, reply: &[u8]) -> impl Iterator<Item = Marker> {
        self.mark.find_iter(reply).filter_map(|start| {
            let end = start + self.mark.needle().len() + FIELDS;
            let fields = str::from_utf8(reply.get(end - FIELDS..end)?).ok()?;
            let number = |at: usize| usize::from_str_radix(fields.get(at..at + 8)?, 16).ok();
            let content = self.blob.0.get(number(1)?..)?.get(..number(9)?)?;
            Some(Marker { start, end, content, is_text: fields.starts_with('t') })
        })
    }
}

fn encoded(content: &'static [u8]) -> Pieces {
    let encode = |piece| base64::engine::general_purpose::STANDARD.encode(piece).into_bytes();
    Box::new(content.chunks(PIECE).map(encode))
}

/// Text as it stands between the quotes of a JSON string.
fn escaped(mut rest: &'static [u8]) -> Pieces {
    Box::new(std::iter::from_fn(move || {
        // A character that the piece's end cuts goes into the next.
        let text = rest[..rest.len().min(PIECE)].utf8_chunks().next()?.valid();
        if text.is_empty() {
            return None;
        }
        rest = &rest[text.len()..];
        let quoted = serde_json::to_vec(text).expect("a string is JSON");
        Some(quoted[1..quoted.len() - 1].to_vec())
    }))
}
