//! Mach-O, for macOS: the slot's own segment grows, and the file is signed again.
//!
//! The loader's tables refer to segments by number, so none may be added. Only `__LINKEDIT`, which
//! holds those tables and must come last, moves to make room.

use goblin::mach::constants::VM_PROT_READ;
use goblin::mach::header::{Header64, SIZEOF_HEADER_64};
use goblin::mach::load_command::{
    CommandVariant, LC_CODE_SIGNATURE, LinkeditDataCommand, LoadCommand,
    SIZEOF_LINKEDIT_DATA_COMMAND, SIZEOF_SEGMENT_COMMAND_64, Section64, SegmentCommand64,
};
use scroll::{LE, Pread, Pwrite};

use super::edit::{Room, fill_slot, narrow, pad};
use super::error::Error;
use super::signature;

/// The page size on arm64, which is a multiple of that on x86-64.
const PAGE: usize = 16 << 10;
const SIGNATURE_ALIGNMENT: usize = 16;

/// A segment's load command, and that command's offset in the file.
#[derive(Clone, Copy)]
struct Segment {
    at: usize,
    command: SegmentCommand64,
}

pub fn embed(template: &[u8], slot: usize, blob: &[u8], room: Room) -> Result<Vec<u8>, Error> {
    let header: Header64 = template.pread_with(0, LE)?;
    let (mut commands, mut segments, mut old_signature) = (Vec::new(), Vec::new(), None);
    let mut at = SIZEOF_HEADER_64;
    for _ in 0..header.ncmds {
        let command = LoadCommand::parse(template, &mut at, LE)?;
        match command.command {
            CommandVariant::Segment64(segment) => {
                segments.push(Segment { at: command.offset, command: segment });
            }
            CommandVariant::CodeSignature(data) => old_signature = Some((command.offset, data)),
            _ => {}
        }
        commands.push(command);
    }
    let &[.., ours, mut tables] = segments.as_slice() else { return Err(Error::UnknownFormat) };
    let start = ours.command.fileoff as usize;
    let tables_start = tables.command.fileoff as usize;
    if ours.command.nsects != 1 || !(start..tables_start).contains(&slot) {
        return Err(Error::Layout("the slot is not alone in the segment before __LINKEDIT"));
    }
    let tables_end = old_signature.map_or(template.len(), |(_, data)| data.dataoff as usize);
    let old_tables = template.get(tables_start..tables_end).ok_or(Error::UnknownFormat)?;

    let mut file = room.holding(&template[..tables_start]);
    file.extend_from_slice(blob);
    fill_slot(&mut file, slot, blob, (tables_start - slot) as u64);
    let shift = blob.len().next_multiple_of(PAGE);
    file.resize(tables_start + shift, 0);
    grow(&mut file, ours, tables_start + blob.len())?;
    file.extend_from_slice(old_tables);
    // No offset that is about to be shifted is larger than this one.
    let signature_start = narrow(pad(&mut file, SIGNATURE_ALIGNMENT))?;
    for command in &commands {
        shift_offsets(&mut file, command, narrow(shift)?)?;
    }

    // The signature covers the headers, so they must give its place and size beforehand.
    let signature_len = signature::len(file.len());
    let signature_command = LinkeditDataCommand {
        cmd: LC_CODE_SIGNATURE,
        cmdsize: SIZEOF_LINKEDIT_DATA_COMMAND as u32,
        dataoff: signature_start,
        datasize: narrow(signature_len)?,
    };
    let signature_at = match old_signature {
        Some((at, _)) => at,
        None => add_command(&mut file, header)?,
    };
    file.pwrite_with(signature_command, signature_at, LE)?;
    tables.command.fileoff += shift as u64;
    tables.command.vmaddr = ours.command.vmaddr + (tables.command.fileoff - ours.command.fileoff);
    tables.command.filesize = (file.len() + signature_len) as u64 - tables.command.fileoff;
    tables.command.vmsize = tables.command.filesize.next_multiple_of(PAGE as u64);
    file.pwrite_with(tables.command, tables.at, LE)?;

    let text = segments.iter().find(|segment| segment.command.segname.starts_with(b"__TEXT\0"));
    let text = text.ok_or(Error::UnknownFormat)?.command;
    let signature = signature::ad_hoc(&file, text.fileoff, text.filesize);
    file.extend_from_slice(&signature);
    Ok(file)
}

/// Extends a segment to the end of the file, and its one section to `section_end`.
fn grow(
    file: &mut [u8],
    Segment { at, mut command }: Segment,
    section_end: usize,
) -> Result<(), Error> {
    command.filesize = file.len() as u64 - command.fileoff;
    command.vmsize = command.filesize;
    command.initprot = VM_PROT_READ;
    command.maxprot = VM_PROT_READ;
    file.pwrite_with(command, at, LE)?;
    let section_at = at + SIZEOF_SEGMENT_COMMAND_64;
    let mut section: Section64 = file.pread_with(section_at, LE)?;
    section.size = section_end as u64 - u64::from(section.offset);
    file.pwrite_with(section, section_at, LE)?;
    Ok(())
}

/// Moves a command's offsets into `__LINKEDIT` along with that segment.
fn shift_offsets(file: &mut [u8], command: &LoadCommand, shift: u32) -> Result<(), Error> {
    let moved = |offsets: &mut [&mut u32]| {
        // Zero stands for a table that is absent.
        for offset in offsets.iter_mut().filter(|offset| ***offset != 0) {
            **offset += shift;
        }
    };
    match command.command {
        CommandVariant::Symtab(mut symbols) => {
            moved(&mut [&mut symbols.symoff, &mut symbols.stroff]);
            file.pwrite_with(symbols, command.offset, LE)?;
        }
        CommandVariant::Dysymtab(mut symbols) => {
            moved(&mut [
                &mut symbols.tocoff,
                &mut symbols.modtaboff,
                &mut symbols.extrefsymoff,
                &mut symbols.indirectsymoff,
                &mut symbols.extreloff,
                &mut symbols.locreloff,
            ]);
            file.pwrite_with(symbols, command.offset, LE)?;
        }
        CommandVariant::DyldInfo(mut info) | CommandVariant::DyldInfoOnly(mut info) => {
            moved(&mut [
                &mut info.rebase_off,
                &mut info.bind_off,
                &mut info.weak_bind_off,
                &mut info.lazy_bind_off,
                &mut info.export_off,
            ]);
            file.pwrite_with(info, command.offset, LE)?;
        }
        CommandVariant::DataInCode(mut data)
        | CommandVariant::DyldChainedFixups(mut data)
        | CommandVariant::DyldExportsTrie(mut data)
        | CommandVariant::DylibCodeSignDrs(mut data)
        | CommandVariant::FunctionStarts(mut data)
        | CommandVariant::LinkerOptimizationHint(mut data)
        | CommandVariant::SegmentSplitInfo(mut data) => {
            moved(&mut [&mut data.dataoff]);
            file.pwrite_with(data, command.offset, LE)?;
        }
        CommandVariant::Unimplemented(_) => {
            return Err(Error::Layout("it has a load command that this skillbake does not know"));
        }
        _ => {}
    }
    Ok(())
}

/// Counts one more load command, and returns its offset. Linkers sign only for arm64.
fn add_command(file: &mut [u8], mut header: Header64) -> Result<usize, Error> {
    let at = SIZEOF_HEADER_64 + header.sizeofcmds as usize;
    let place = file.get(at..at + SIZEOF_LINKEDIT_DATA_COMMAND);
    if place != Some(&[0; SIZEOF_LINKEDIT_DATA_COMMAND]) {
        return Err(Error::Layout("its header has no room for a signature's load command"));
    }
    header.ncmds += 1;
    header.sizeofcmds += SIZEOF_LINKEDIT_DATA_COMMAND as u32;
    file.pwrite_with(header, 0, LE)?;
    Ok(at)
}
