//! ELF: the program header of the slot's note becomes that of a segment above all others.

use goblin::container::Ctx;
use goblin::elf::program_header::{PF_R, PT_LOAD, PT_NOTE, ProgramHeader};
use goblin::elf::section_header::{SHF_ALLOC, SHT_PROGBITS, SectionHeader};
use goblin::elf::{Elf, Header};
use scroll::Pwrite;

use super::edit::{Room, fill_slot, pad};
use super::error::Error;

const SECTION_NAME: &[u8] = b".skillbake\0";
/// The largest page size of any Linux.
const PAGE: usize = 64 << 10;

pub fn embed(template: &[u8], slot: usize, blob: &[u8], room: Room) -> Result<Vec<u8>, Error> {
    let mut header = Elf::parse_header(template)?;
    let context = Ctx::new(header.container()?, header.endianness()?);
    let table = header.e_phoff as usize;
    let mut segments = ProgramHeader::parse(template, table, header.e_phnum.into(), context)?;
    let note = segments
        .iter()
        .position(|segment| segment.p_type == PT_NOTE && segment.file_range().contains(&slot))
        .ok_or(Error::Layout("the slot is not in a note"))?;
    let note = segments.remove(note);
    let slot_address = note.p_vaddr + (slot as u64 - note.p_offset);

    let last_load = segments
        .iter()
        .rposition(|segment| segment.p_type == PT_LOAD)
        .ok_or(Error::Layout("it has no segment to load"))?;
    let top = segments[last_load].p_vaddr + segments[last_load].p_memsz;
    let address = top.next_multiple_of(PAGE as u64);
    let mut file = room.holding(template);
    let catalog = ProgramHeader {
        p_type: PT_LOAD,
        p_flags: PF_R,
        p_offset: pad(&mut file, PAGE) as u64,
        p_vaddr: address,
        p_paddr: address,
        p_filesz: blob.len() as u64,
        p_memsz: blob.len() as u64,
        p_align: segments[last_load].p_align,
    };
    file.extend_from_slice(blob);
    add_section(&mut file, &mut header, &catalog, context)?;

    // Loaders expect the segments in the order of their addresses.
    segments.insert(last_load + 1, catalog);
    let mut at = table;
    for segment in segments {
        file.gwrite_with(segment, &mut at, context)?;
    }
    file.pwrite_with(header, 0, context.le)?;
    fill_slot(&mut file, slot, blob, address - slot_address);
    Ok(file)
}

/// Appends new tables of section names and of sections. The loader reads neither, but `strip`
/// keeps only the bytes that a section covers.
fn add_section(
    file: &mut Vec<u8>,
    header: &mut Header,
    catalog: &ProgramHeader,
    context: Ctx,
) -> Result<(), Error> {
    let mut sections =
        SectionHeader::parse(file, header.e_shoff as usize, header.e_shnum.into(), context)?;
    let names = sections
        .get_mut(usize::from(header.e_shstrndx))
        .ok_or(Error::Layout("it has no table of section names"))?;
    names.check_size(file.len())?;
    let old_names = names.file_range().unwrap_or_default();
    let name = old_names.len();
    names.sh_offset = file.len() as u64;
    names.sh_size += SECTION_NAME.len() as u64;
    file.extend_from_within(old_names);
    file.extend_from_slice(SECTION_NAME);

    sections.push(SectionHeader {
        sh_name: name,
        sh_type: SHT_PROGBITS,
        sh_flags: SHF_ALLOC.into(),
        sh_addr: catalog.p_vaddr,
        sh_offset: catalog.p_offset,
        sh_size: catalog.p_filesz,
        sh_addralign: 1,
        ..SectionHeader::default()
    });
    let mut at = pad(file, size_of::<u64>());
    header.e_shoff = at as u64;
    header.e_shnum += 1;
    file.resize(at + sections.len() * SectionHeader::size(context), 0);
    for section in sections {
        file.gwrite_with(section, &mut at, context)?;
    }
    Ok(())
}
