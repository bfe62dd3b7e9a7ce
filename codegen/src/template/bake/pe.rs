//! PE, for Windows: one more section, after the last.

use goblin::pe::header::{Header, SIZEOF_COFF_HEADER, SIZEOF_PE_MAGIC};
use goblin::pe::section_table::{
    IMAGE_SCN_CNT_INITIALIZED_DATA, IMAGE_SCN_MEM_READ, SIZEOF_SECTION_TABLE, SectionTable,
};
use scroll::{LE, Pwrite};

use super::edit::{Room, fill_slot, narrow, pad};
use super::error::Error;

const SECTION_NAME: [u8; 8] = *b".skills\0";

// Offsets in the optional header, which are the same for 32 and 64 bits.
const SIZE_OF_IMAGE: usize = 56;
const CHECKSUM: usize = 64;

pub fn embed(template: &[u8], slot: usize, blob: &[u8], room: Room) -> Result<Vec<u8>, Error> {
    let header = Header::parse(template)?;
    let mut coff = header.coff_header;
    let image = header.optional_header.ok_or(Error::UnknownFormat)?.windows_fields;
    let (file_alignment, page) = (image.file_alignment as usize, image.section_alignment as usize);
    if !file_alignment.is_power_of_two() || !page.is_power_of_two() {
        return Err(Error::Layout("its alignments are not powers of two"));
    }
    let coff_at = header.dos_header.pe_pointer as usize + SIZEOF_PE_MAGIC;
    let optional_at = coff_at + SIZEOF_COFF_HEADER;
    let mut table_end = optional_at + usize::from(coff.size_of_optional_header);
    let sections = coff.sections(template, &mut table_end)?;
    if table_end + SIZEOF_SECTION_TABLE > image.size_of_headers as usize {
        return Err(Error::Layout("its table of sections is full"));
    }
    let slot_address = sections
        .iter()
        .find_map(|section| address_in(section, slot))
        .ok_or(Error::Layout("the slot is not in a section"))?;

    let address = (image.size_of_image as usize).next_multiple_of(page);
    let mut file = room.holding(template);
    let start = pad(&mut file, file_alignment);
    file.extend_from_slice(blob);
    let end = pad(&mut file, file_alignment);
    let catalog = SectionTable {
        name: SECTION_NAME,
        virtual_size: narrow(blob.len())?,
        virtual_address: narrow(address)?,
        size_of_raw_data: narrow(end - start)?,
        pointer_to_raw_data: narrow(start)?,
        characteristics: IMAGE_SCN_CNT_INITIALIZED_DATA | IMAGE_SCN_MEM_READ,
        ..SectionTable::default()
    };
    file.pwrite_with(&catalog, table_end, LE)?;
    coff.number_of_sections += 1;
    file.pwrite_with(coff, coff_at, LE)?;
    let size_of_image = narrow((address + blob.len()).next_multiple_of(page))?;
    file.pwrite_with(size_of_image, optional_at + SIZE_OF_IMAGE, LE)?;
    // Zero stands for "no checksum". Windows asks for one only of drivers and system libraries.
    file.pwrite_with(0u32, optional_at + CHECKSUM, LE)?;
    fill_slot(&mut file, slot, blob, (address - slot_address) as u64);
    Ok(file)
}

/// Where an offset of the file lies in memory, if it is in this section.
fn address_in(section: &SectionTable, offset: usize) -> Option<usize> {
    let inside = offset.checked_sub(section.pointer_to_raw_data as usize)?;
    if inside >= section.size_of_raw_data as usize {
        return None;
    }
    Some(section.virtual_address as usize + inside)
}
