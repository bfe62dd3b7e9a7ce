//! Reads the XML of Office and OpenDocument files as the text that a reader sees.
//!
//! An editor splits a word over several runs, and a workbook keeps its cells' text apart from its
//! sheets, so a scan of the XML alone would miss both.

use std::ops::Range;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};

use super::unread::Unread;

pub(super) const SHARED_STRINGS: &str = "xl/sharedStrings.xml";
/// No empty cells are filled in further to the right than this.
const MAX_COLUMN: usize = 256;

/// A line for each paragraph or row, with tabs between cells.
#[derive(Default)]
pub(super) struct Document {
    pub text: Vec<u8>,
    pub tables: Vec<Range<usize>>,
}

/// Reads the parts of one file.
#[derive(Default)]
pub(super) struct Reader {
    shared_strings: Vec<Vec<u8>>,
}

/// A document, and where in it the next text goes.
#[derive(Default)]
struct Writer {
    document: Document,
    /// Where each open table starts.
    open_tables: Vec<usize>,
    column: usize,
    /// Whether the open cell holds the number of a shared string.
    is_shared: bool,
}

pub(super) fn is_document(name: &str) -> bool {
    let is_office = ["word/", "xl/", "ppt/"].iter().any(|folder| name.starts_with(folder));
    (is_office && name.ends_with(".xml")) || name == "content.xml"
}

impl Reader {
    /// Shared strings are paid for from `bytes_left` each time that a cell repeats one.
    pub fn read(
        &mut self,
        name: &str,
        xml: &[u8],
        bytes_left: &mut usize,
    ) -> Result<Document, Unread> {
        let mut events = quick_xml::Reader::from_reader(xml);
        events.config_mut().expand_empty_elements = true;
        let mut writer = Writer::default();
        loop {
            match events.read_event().map_err(|_| Unread::Damaged)? {
                Event::Start(tag) => {
                    let before = writer.document.text.len();
                    writer.start(&tag);
                    spend(bytes_left, writer.document.text.len() - before)?;
                }
                Event::End(tag) => writer.end(tag.local_name().as_ref()),
                Event::Text(number) if writer.is_shared => {
                    let string = self.shared_string(&number);
                    spend(bytes_left, string.len())?;
                    writer.write(string);
                }
                // Such text only indents the XML.
                Event::Text(text) if text.contains(&b'\n') && text.trim_ascii().is_empty() => {}
                Event::Text(text) => writer.write(&text),
                Event::CData(text) => writer.write(&text),
                Event::GeneralRef(entity) => match entity.resolve_char_ref() {
                    Ok(Some(character)) => writer.write(character.to_string().as_bytes()),
                    _ => {
                        let text = str::from_utf8(&entity).ok().and_then(resolve_xml_entity);
                        writer.write(text.unwrap_or(" ").as_bytes());
                    }
                },
                Event::Eof => break,
                _ => {}
            }
        }
        if name == SHARED_STRINGS {
            let strings = writer.document.text.split(|byte| *byte == END_OF_STRING);
            self.shared_strings = strings.map(<[u8]>::to_vec).collect();
            // The sheets show them, each in its cell.
            return Ok(Document::default());
        }
        Ok(writer.document)
    }

    fn shared_string(&self, number: &[u8]) -> &[u8] {
        let index = str::from_utf8(number).ok().and_then(|text| text.trim().parse::<usize>().ok());
        index.and_then(|index| self.shared_strings.get(index)).map_or(&[], Vec::as_slice)
    }
}

/// XML cannot hold this byte.
const END_OF_STRING: u8 = 0;

impl Writer {
    fn start(&mut self, tag: &BytesStart<'_>) {
        let attribute = |name: &str| Some(tag.try_get_attribute(name).ok()??.value.into_owned());
        match tag.local_name().as_ref() {
            b"tbl" | b"table" | b"sheetData" => self.open_tables.push(self.document.text.len()),
            // A sheet leaves out its empty cells.
            b"c" => {
                self.is_shared = attribute("t").is_some_and(|kind| kind == b"s");
                let column = attribute("r").map_or(0, |cell| column_of(&cell));
                while self.column < column.min(MAX_COLUMN) {
                    self.end_cell();
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, name: &[u8]) {
        match name {
            b"tbl" | b"table" | b"sheetData" => {
                // A nested table is part of the outer one.
                if let Some(start) = self.open_tables.pop()
                    && self.open_tables.is_empty()
                {
                    self.document.tables.push(start..self.document.text.len());
                }
            }
            b"tr" | b"row" | b"table-row" => {
                self.document.text.push(b'\n');
                self.column = 0;
            }
            b"tc" | b"c" | b"table-cell" => {
                self.end_cell();
                self.is_shared = false;
            }
            b"si" => self.document.text.push(END_OF_STRING),
            b"p" | b"h" | b"br" | b"cr" | b"line-break" | b"comment" => self.write(b"\n"),
            b"tab" | b"s" | b"f" | b"instrText" => self.write(b" "),
            _ => {}
        }
    }

    fn end_cell(&mut self) {
        self.document.text.push(b'\t');
        self.column += 1;
    }

    /// In a table, only the ends of cells and rows are tabs and line breaks, and nothing is quoted.
    fn write(&mut self, text: &[u8]) {
        let (in_table, out) = (!self.open_tables.is_empty(), &mut self.document.text);
        for &byte in text {
            if in_table && byte == b'"' && matches!(out.last(), None | Some(b'\t' | b'\n')) {
                out.push(b' ');
            }
            out.push(if in_table && byte.is_ascii_whitespace() { b' ' } else { byte });
        }
    }
}

fn spend(bytes_left: &mut usize, bytes: usize) -> Result<(), Unread> {
    *bytes_left = bytes_left.checked_sub(bytes).ok_or(Unread::OverLimit)?;
    Ok(())
}

/// The column, from 0, of a cell such as `AB12`.
fn column_of(cell: &[u8]) -> usize {
    let letters = cell.iter().take(3).take_while(|byte| byte.is_ascii_uppercase());
    let number = letters.fold(0, |number, letter| number * 26 + usize::from(letter - b'A') + 1);
    number.saturating_sub(1)
}
