# SPDX-License-Identifier: BSD-2-Clause
"""seeds.py TARGET BUILD FOLDER: fills FOLDER with the inputs that a fuzz target starts from.

Run it from the top of the repository. Each target's file says how its input is laid out.
"""
import gzip
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import seed_go

SMALL = "-O2 -w -Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16,--build-id"
LIBRARY = "-shared -fPIC -nostdlib"
CHOICES = [struct.pack("<I", n * 2654435761 % 2**32) for n in range(40)]


def output(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE).stdout


def compiled(command, then="true"):
    with tempfile.TemporaryDirectory() as folder:
        return output(f"{command} {SMALL} -o {folder}/a && cd {folder} && {then} && cat a")


def sections(elf):
    """The address and the contents of each, by name."""
    table, count, names = struct.unpack_from("<Q12xHH", elf, 40)
    headers = [struct.unpack_from("<I12xQQQ", elf, table + 64 * i) for i in range(count)]
    return {elf[headers[names][2] + name:].split(b"\0")[0].decode(): (address, elf[at:at + size])
            for name, address, at, size in headers}


def without_section_headers(elf):
    return elf[:40] + bytes(8) + elf[48:60] + bytes(4) + elf[64:]


def with_own_split_unit(command):
    """The target gives a file itself when it asks for its .dwo file."""
    return compiled(f"{command} -gsplit-dwarf", """
        for name in $(readelf -SW *.dwo | grep -o '[.]debug[a-z_]*[.]dwo'); do
            objcopy --dump-section $name=part *.dwo copy && objcopy --add-section $name=part a
        done""")


def elf_seeds():
    specimen = "gcc tests/unit/specimen.c"
    nested = f"tests/unit/nested.cc {LIBRARY}"
    files = [
        compiled(specimen),
        compiled(f"{specimen} -g -gz -fno-asynchronous-unwind-tables"),
        compiled(specimen, "cp a b && xz -0 -C none b && objcopy -S --add-section "
                 ".gnu_debugdata=b.xz --add-gnu-debuglink=b.xz a"),
        compiled(f"g++ -g {nested}"),
        compiled(f"g++ -g {nested}", "cp a b && dwz -m shared a b"),
        compiled(f"clang -xc++ -g {nested}"),
        with_own_split_unit(f"g++ -gdwarf-4 {nested}"),
        with_own_split_unit(f"g++ -gdwarf-5 {nested}"),
        compiled("gcc tests/programs/frames.c -D_GNU_SOURCE -s"),
    ]
    for elf in files:
        yield elf
        address, eh_frame = sections(elf).get(".eh_frame", (0, b""))
        debug_frame = sections(elf).get(".debug_frame", (0, b""))[1]
        yield struct.pack("<IH", address, len(eh_frame)) + eh_frame + debug_frame
    yield without_section_headers(files[0])
    libc = Path(output("gcc -print-file-name=libc.so.6").decode().strip()).read_bytes()
    address, eh_frame = sections(libc)[".eh_frame"]
    yield struct.pack("<IH", address, 12000) + eh_frame[:12000]


def runtime_seeds():
    runtime = f"gcc tests/fuzz/seed_runtime.c {LIBRARY} -fno-semantic-interposition"
    kinds = [f"PYTHON_VERSION=0x3{minor:02x}00f0" for minor in (11, 13, 14)]
    kinds += ["RUBY_MINOR=1", "RUBY_MINOR=3", "PYPY", "PYPY -DWITH_EVAL"]
    files = [compiled(f"{runtime} -D{kind}") for kind in kinds]
    files.append(compiled(f"{runtime} -DV8 -fasynchronous-unwind-tables"))
    files.append(compiled(f"gcc tests/programs/libinterp.c -I. {LIBRARY} -s"))
    yield from files
    yield from map(without_section_headers, files[::2])


def go_seeds():
    machine, = struct.unpack_from("<H", Path(sys.executable).read_bytes(), 18)
    for magic in seed_go.GO_1_16, seed_go.GO_1_18, seed_go.GO_1_20:
        yield seed_go.go_file(magic, machine)
    yield seed_go.go_file(seed_go.GO_1_20, machine, from_1_27=True)


def names_seeds():
    yield b"m\xef\xbb\xbf1000 40 JS:*f a.js:1\r\n0x1020 8 py::g:/a.py\n 1010\t100 h\nff0 20 i\n10"
    for name in "maps", "stat":
        yield from (b"p" + line for line in Path("/proc/self", name).read_bytes().splitlines()[:9])
    yield b"p1000-2000 r-xp 00001000 08:01 12   /a b (deleted)\n"
    for path in ("../src/./a.c", "/usr/lib/python3.11/json/a.py", "/usr/lib/ruby/3.1.0/set.rb",
                 "/gems/shop-1.0/lib/a.rb", "/rustc/0123abc/library/core/src/a.rs"):
        yield f"f/shop/build {path}".encode()
    symbols = output("nm -Dj --without-symbol-versions $(gcc -print-file-name=libstdc++.so.6)")
    yield from (b"s" + symbol for symbol in symbols.split()[::100])
    test = Path("tests/unit/demangle_test.c").read_bytes()
    tested = re.findall(rb'"(_[DRZ][^"]+|\w+__[^"]+)"', test)
    yield from (b"s" + symbol for symbol in tested)
    yield b"sblock (2 levels) in total"


def jit_seeds():
    """jit_fuzz.c puts its input at `memory`, and asks about the addresses from `code` on."""
    memory, code = 0x10000000, 0x20000000
    image = bytearray(compiled("gcc -c tests/programs/jit/kernel.c"))
    table, count = struct.unpack_from("<Q12xH", image, 40)
    for at in range(table, table + 64 * count, 64):
        if struct.unpack_from("<Q", image, at + 8)[0] & 4:
            struct.pack_into("<Q", image, at + 16, code + (at - table) * 4)
    cie = struct.pack("<II", 20, 0) + b"\1zR\0\1\x78\x10\1\0\x90\1".ljust(16, b"\0")
    eh_frame = cie + struct.pack("<IIQQ", 28, 28, code, 100) + b"\0\x0c\7\x08\x41\x0e\x10\0"
    yield b"o" + image
    yield b"e" + eh_frame

    def record(kind, time, body):
        return struct.pack("<IIQ", kind, 16 + len(body), time) + body

    def load(time, start):
        return record(0, time, struct.pack("<8xQQQ8x", start, start, 100) + b"f\0" + bytes(100))

    yield (b"d" + struct.pack("<III", 0x4a695444, 1, 40) + image[18:20] + bytes(26) +
           record(4, 1, struct.pack("<Q16x", len(eh_frame)) + eh_frame) + load(1, code) +
           load(0, code + 64) + record(1, 3, struct.pack("<24xQQ8x", code + 128, 100)))
    yield b"g" + struct.pack("<Q8xQ8x16xQQ", 1, memory + 32, memory + 64, len(image)) + image
    in_list = struct.pack("<24xQ16x", memory + 80) + eh_frame + bytes(8)
    yield b"l" + struct.pack("<Q24x", memory + 32) + in_list
    yield (b"l" + struct.pack("<Q24x", memory + 32 + len(in_list)) + in_list +
           struct.pack("<8xII16xQ", 1, 1, memory + 32))


def python_seeds():
    for path in sorted(Path("tests").glob("*/**/*.py")):
        source = path.read_bytes()
        yield b"s" + source[:4000]
        for code in compile(source, path, "exec").co_consts[:12]:
            table = getattr(code, "co_linetable", None) or getattr(code, "co_lnotab", None)
            for minor in (9, 10, 11) if table else ():
                yield struct.pack("<BIi", minor, code.co_firstlineno, 40) + table[:200]


def javascript_seeds():
    for path in sorted(Path("tests/programs").glob("**/*.js")):
        yield b"file:///a%20b.mjs?c\n" + path.read_bytes()[:4000]


def java_seeds():
    for release in 17, 21:
        for owner in b"a/B$$Lambda$14+0x00007f1e", b"a/\xed\xa1\x82\xed\xbe\xb7":
            yield bytes([release]) + b"run\0B.java\0" + owner + b"\0\xff\1\xc8\1\x21\0"


def unpacked(recording):
    chunks, at = b"", 12
    while at < len(recording):
        stored_size, size = struct.unpack_from("<II", recording, at)
        chunks += struct.pack("<H", size) + zlib.decompress(recording[at + 16:][:stored_size])
        at += 16 + stored_size
    return chunks


def recording_seeds():
    for unit in range(3):
        recording = output(f"{BUILD}/tests/fuzz/seed_recording {unit}")
        yield CHOICES[unit] + recording
        yield from (choice + unpacked(recording) for choice in CHOICES)


def folded_seeds():
    texts = [
        "python3;<module> (a.py:1);Shop.total (shop/cart.py:12);[gc];f_[k] 12\npython3;g 1.5\n",
        "sh/10;sh/11;[truncated];main (a.c:3);g_[i];h_[j] 3\r\nsh/10;io/12;[libc.so.6] 1e2\r\n",
        "# a comment\n\n/a/cgroup;[unknown];caf\u00e9;\U0001f525 0.5\n/a/cgroup;a 2 0.7\n",
    ]
    for number, choice in enumerate(CHOICES):
        yield choice + texts[number % len(texts)].encode()
    for text in texts:
        for encoding in "utf-8-sig", "utf-16", "utf-16-be":
            yield CHOICES[1] + text.encode(encoding)
        yield CHOICES[2] + gzip.compress(text.encode(), mtime=0)
    yield CHOICES[3] + 40 * "".join(texts).encode()
    for foreign in b"<?xml?><svg >", b'[{"a": 1}]', b"sh 1 2.000000: cycles:", b"\n\2ab\20\1H\1":
        yield CHOICES[0] + foreign


def command_line(line, config=b""):
    words = line.encode().split()
    return bytes([len(words)]) + b"".join(word + b"\0" for word in words) + config


def options_seeds():
    """The commands and files in the manual, and each option that the table has."""
    pages = "".join(path.read_text() for path in sorted(Path("docs").rglob("*.md")))
    commands = r"\bbpfprof ((?:-|re|diff|info|top|do|dump)[^`|#>\n]*)"
    yield from map(command_line, re.findall(commands, pages))
    for name in re.findall(r'{ "([a-z-]+)"', Path("user/cli/options/option_table.c").read_text()):
        for start in "-a", "report a":
            yield command_line(f"{start} --{name} 10")
            yield command_line(f"{start} --config c", f"{name} = 1\n".encode())
    for text in *re.findall(r"```ini\n(.*?)```", pages, re.S), "all\r\n--Output\xa0= \u201ca\u201d":
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            yield command_line("--config c -F 9", text.encode(encoding))


if __name__ == "__main__":
    TARGET, BUILD, FOLDER = sys.argv[1:]
    for number, seed in enumerate(globals()[TARGET + "_seeds"]()):
        Path(FOLDER, f"seed-{number}").write_bytes(seed)
