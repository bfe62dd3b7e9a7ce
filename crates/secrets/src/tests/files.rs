//! Whole files: key stores, names, columns, archives and Office files.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::super::Confidence::{Certain, Possible};
use super::super::{Site, Unread, unread};
use super::{Mint, scanner};
use crate::finding::Confidence;

/// Each secret's member, value and confidence.
fn held(path: &str, bytes: impl AsRef<[u8]>) -> Vec<(String, String, Confidence)> {
    let secrets = scanner().scan_file(path, bytes.as_ref()).secrets.into_iter();
    let text = |value| String::from_utf8(value).unwrap();
    secrets.map(|it| (it.member.unwrap_or_default(), text(it.value), it.confidence)).collect()
}

fn certain(member: &str, value: &str) -> [(String, String, Confidence); 1] {
    [(member.to_owned(), value.to_owned(), Certain)]
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn tar(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_size(bytes.len() as u64);
    let mut builder = tar::Builder::new(Vec::new());
    builder.append_data(&mut header, name, bytes).unwrap();
    builder.into_inner().unwrap()
}

#[test]
fn a_store_or_a_name_is_a_secret() {
    let sites = |path: &str, bytes: &[u8]| {
        Vec::from_iter(scanner().scan_file(path, bytes).secrets.into_iter().map(|it| it.site))
    };
    assert_eq!(sites("keys/client.P12", b"any"), [Site::Whole]);
    assert_eq!(sites("data", b"\x30\x82\x09\x00\x02\x01\x03\x30"), [Site::Whole]);
    assert_eq!(sites("all.zip", &zip(&[("home/.pgpass", b"any")])), [Site::Whole]);
    assert_eq!(sites(&format!("{}.txt", Mint(1).github()), b""), [Site::Name]);
    assert_eq!(sites("empty.p12", b""), []);
    assert_eq!(sites("p12/notes.txt", b"any"), []);
}

#[test]
fn a_password_is_found_however_a_table_is_saved() {
    let value = Mint(2).alnum(24);
    for (path, table) in [
        ("a.csv", "name,url,username,password\nx,https://x.test/,bob,§\n"),
        ("a.csv", "User;Password;Cost\r\nbob;§;1,5\r\n"),
        ("a.csv", "user,password\rbob,§"),
        ("a.csv", "\"Note\",\"API key\"\n\"a, \"\"b\"\"\nc\",\"§\"\n"),
        ("a.csv", "Wifi password\n\nid,user,password\n8fK2mQ9xL4vB7nR1,bob, § \n"),
        ("a.csv", "Accounts,,\nExported,today,\n,,\nuser,password,role\n\nbob,§,admin\n"),
        ("a.csv", "password\n§\n"),
        ("a.csv", "setting,value\nDB_PASSWORD,§\n"),
        ("a.TSV", "user\tnote\tSecret access key\nbob\t\t§\n"),
        ("a.csv", "user,pass\u{200b}word\nbob,§\n"),
        ("export.txt", "user,password\nbob,§\n"),
    ] {
        assert_eq!(held(path, table.replace('§', &value)), certain("", &value), "{table}");
    }
    assert_eq!(held("a.csv", format!("id,token\n1,{value}\n"))[0].2, Possible);
    for table in [
        "id,password\n§,${PASSWORD}\n",
        "id,password_changed\n1,§\n",
        "id,next_page_token\n1,§\n",
        "user,password\nbob,<your password>\n",
    ] {
        assert_eq!(held("a.csv", table.replace('§', &value)), [], "{table}");
    }
}

#[test]
fn archives_are_opened_and_a_value_is_reported_once() {
    let token = Mint(3).github();
    let text = format!("Use {token}\n").into_bytes();
    assert_eq!(held("a.zip", zip(&[("in/a.txt", &text)])), certain("in/a.txt", &token));
    assert_eq!(held("logs/a.log.gz", gzip(&text)), certain("a.log", &token));
    assert_eq!(held("a.tar", tar("a.txt", &text)), certain("a.txt", &token));
    let nested = gzip(&tar("b.zip", &zip(&[("c.txt", &text)])));
    assert_eq!(held("a.tgz", &nested), certain("b.zip!c.txt", &token));
    assert_eq!(unread("a.tgz", &nested), None);
}

#[test]
fn an_office_file_is_read_as_it_is_shown() {
    let mut mint = Mint(4);
    let (token, value) = (mint.github(), mint.alnum(24));
    let (head, tail) = token.split_at(11);
    let word = |xml: String| held("a.docx", zip(&[("word/document.xml", xml.as_bytes())]));
    let runs = format!("<w:r><w:t>{head}</w:t></w:r><w:r><w:b/><w:t>{tail}</w:t></w:r>");
    let split = format!("<w:p><w:t>Use</w:t><w:tab/>{runs}</w:p><w:p><w:t>Next</w:t></w:p>");
    assert_eq!(word(split), certain("word/document.xml", &token));
    assert_eq!(word(format!("<w:p><w:t>{head}</w:t></w:p><w:p><w:t>{tail}</w:t></w:p>")), []);

    let row = |a, b| format!("<w:tr><w:tc><w:p>{a}</w:p></w:tc><w:tc><w:p>{b}</w:p></w:tc></w:tr>");
    let table = format!("<w:tbl>{}{}</w:tbl>", row("User", "Password"), row("bob", &value));
    assert_eq!(word(table), certain("word/document.xml", &value));

    let strings =
        format!("<sst><si><t>User</t></si><si><t>Password</t></si><si>{value}</si></sst>");
    let cell = |at, string| format!(r#"<c r="{at}" t="s"><v>{string}</v></c>"#);
    let (user, password, secret) = (cell("A1", 0), cell("C1", 1), cell("C2", 2));
    let sheet = format!("<sheetData><row>{user}{password}</row><row>{secret}</row></sheetData>");
    let book = zip(&[("xl/s.xml", sheet.as_bytes()), ("xl/sharedStrings.xml", strings.as_bytes())]);
    assert_eq!(held("a.xlsx", book), certain("xl/s.xml", &value));
}

#[test]
fn what_cannot_be_read_says_why() {
    let plain = zip(&[("a.txt", b"tea")]);
    let mut encrypted = plain.clone();
    let directory = memchr::memmem::find(&plain, b"PK\x01\x02").unwrap();
    encrypted[directory + 8] |= 1;
    let zeros = vec![0; 2 << 20];
    let deep = (0..5).fold(b"tea".to_vec(), |inner, _| gzip(&inner));
    let noise = Vec::from_iter(0..=255);
    let cases: [(&[u8], _); 12] = [
        (&encrypted, Some(Unread::Encrypted)),
        (&gzip(&zeros), Some(Unread::OverLimit)),
        (&zip(&[("zeros", &zeros)]), Some(Unread::OverLimit)),
        (&deep, Some(Unread::OverLimit)),
        (&plain[..40], Some(Unread::Damaged)),
        (b"%PDF-1.7\n", Some(Unread::Opaque)),
        (&zip(&[("a.bin", &noise)]), Some(Unread::Opaque)),
        (&plain, None),
        (b"#!/bin/sh\n# \0\n", None),
        (b"caf\xe9", None),
        (&[b"\x89PNG", &noise[..]].concat(), None),
        (&[b"wOF2", &noise[..]].concat(), None),
    ];
    for (number, (bytes, reason)) in cases.into_iter().enumerate() {
        assert_eq!(unread("file", bytes), reason, "case {number}");
    }
}
