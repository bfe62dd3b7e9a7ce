"""Baked executables, as other people's tools read and rewrite them."""

import hashlib
import os
import struct
import subprocess
from pathlib import Path

import lief
import pytest

STARTER = Path(__file__).resolve().parents[2] / "skills"
IS_RELEASE = os.environ.get("SKILLBAKE_RELEASE") == "1"


def run(*args):
    return subprocess.run(args, capture_output=True, text=True, check=False, stdin=subprocess.DEVNULL)


def build(folder, *flags):
    built = run("skillbake", "build", STARTER, "-o", folder / "server", *flags)
    assert built.returncode == 0, built.stderr
    return next(folder.glob("server*"))


def build_for(target, folder):
    if "SKILLBAKE_CROSS" not in os.environ:
        if IS_RELEASE or os.environ.get("SKILLBAKE_NO_SKIPS") == "1":
            pytest.fail("SKILLBAKE_CROSS is not set")
        pytest.skip("SKILLBAKE_CROSS is not set")
    return build(folder, "--target", target, "--templates", Path(os.environ["SKILLBAKE_CROSS"]) / "templates")


def template_of(target):
    """The executable that follows a template's two lines of text."""
    template = Path(os.environ["SKILLBAKE_CROSS"]) / f"templates/{target}.template"
    return template.read_bytes().split(b"\n", 2)[2]


@pytest.mark.parametrize("flags", [[], ["--http"]])
def test_a_server_is_static_and_names_no_folder_of_its_makers(tmp_path, flags):
    server = build(tmp_path, *flags)
    elf = lief.ELF.parse(server)
    assert not elf.has_interpreter and not elf.libraries
    assert elf.is_pie == bool(flags)
    assert not elf.get_section(".skillbake").has(lief.ELF.Section.FLAGS.WRITE)
    for folder in [STARTER.parent, Path.home() / ".cargo"]:
        assert bytes(folder) not in server.read_bytes()


def test_a_server_without_the_host_says_how_to_get_one(tmp_path):
    refused = run(build(tmp_path), "serve", "--http", "0")
    assert refused.returncode == 2 and "skillbake build --http" in refused.stderr


@pytest.mark.parametrize("flags", [[], ["--http"]])
@pytest.mark.parametrize("strip", ["strip", "eu-strip"])
def test_a_stripped_server_works(tmp_path, strip, flags):
    server = build(tmp_path, *flags)
    assert run(strip, server).returncode == 0
    assert run(server, "verify").stdout.startswith("ok: 46 skills")


def test_a_server_that_lost_its_section_says_that_it_is_damaged(tmp_path):
    server = build(tmp_path)
    assert run("strip", "--remove-section", ".skillbake", server).returncode == 0
    refused = run(server, "list")
    assert refused.returncode == 2 and "this executable is damaged" in refused.stderr


def test_a_windows_server_has_a_sound_layout(tmp_path):
    pe = lief.PE.parse(build_for("x86_64-pc-windows-gnu", tmp_path))
    is_sound, fault = lief.PE.check_layout(pe)
    assert is_sound, fault
    assert not pe.get_section(".skills").has_characteristic(lief.PE.Section.CHARACTERISTICS.MEM_WRITE)


@pytest.mark.parametrize("target", ["aarch64-apple-darwin", "x86_64-apple-darwin"])
def test_a_macos_server_has_sound_segments_and_a_signature_of_every_page(tmp_path, target):
    server = build_for(target, tmp_path)
    file = server.read_bytes()
    macho, before = (lief.MachO.parse(content).at(0) for content in [file, template_of(target)])
    is_sound, fault = lief.MachO.check_layout(macho)
    assert is_sound, fault

    # The loader's tables have moved, and still say the same.
    def tables(binary):
        bindings = [(binding.address, binding.symbol.name) for binding in binary.bindings]
        return bindings, [fixup.address for fixup in binary.relocations], list(binary.function_starts.functions)

    assert all(tables(macho)) and tables(macho) == tables(before)

    # What the loader would map holds the library, as `inspect` reads it.
    segment = macho.get_segment("__SKILLBAKE")
    assert segment.init_protection == segment.max_protection == 1
    (tmp_path / "mapped").write_bytes(segment.content)
    assert "unit-testing" in run("skillbake", "inspect", tmp_path / "mapped").stdout

    start, size = macho.code_signature.data_offset, macho.code_signature.data_size
    assert start + size == len(file)
    assert struct.unpack_from(">4I", file, start) == (0xFADE0CC0, size, 1, 0)
    directory = file[start + struct.unpack_from(">I", file, start + 16)[0] :]
    magic, _, _, flags, hashes_at, _, _, count, limit, hash_size, hash_type, _, page_bits = struct.unpack_from(
        ">9I4B", directory
    )
    ad_hoc, sha_256 = 2, 2
    assert (magic, flags & ad_hoc, limit, hash_type) == (0xFADE0C02, ad_hoc, start, sha_256)
    pages = [file[at : min(at + (1 << page_bits), start)] for at in range(0, start, 1 << page_bits)]
    assert directory[hashes_at:][: count * hash_size] == b"".join(hashlib.sha256(page).digest() for page in pages)


# Only a release has the templates for macOS. An empty list of targets would be reported as a skip.
test_a_macos_server_has_sound_segments_and_a_signature_of_every_page.__test__ = IS_RELEASE
