"""No code in an op library needs more of the CPU than was checked on the way to it.

Inline functions are compiled once for each instruction set, and the linker keeps one copy. So this
follows every call and every address taken in the linked code, which covers the paths that a run
under an emulated CPU would miss too.
"""

import os
import platform
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="has one instruction set")

BASELINE, AVX2, AVX512 = range(3)
# These copy, count or look up, and have no loops for each instruction set.
WITHOUT_VECTORS = ("parse_time", "skip_gram", "gather_tree", "cutout", "equalize")
_FUNCTION = re.compile(r"([0-9a-f]+) <(.+?)(?:\.cold)?>:")
_PREFIXES = r"(?:(?:2e|36|3e|26|64|65|67) )*"
_EVEX, _VEX = re.compile(_PREFIXES + "62"), re.compile(_PREFIXES + "c[45]")
_TARGET = re.compile(r"([0-9a-f]+) <[^>+]+(?:\+0x([0-9a-f]+))?>$")
# A template argument of type Isa, which WithIsa gives only on a CPU that has it.
_CHECKED = re.compile(r"L(?:N\w*?3IsaE|S\w*?_)([12])E")


def disassemble(library):
    """For the address of each function: its name, the set that it needs, and what it refers to."""
    command = ["objdump", "--disassemble", "--section=.text", "--insn-width=16", library]
    names, needs, targets = {}, defaultdict(int), defaultdict(set)
    for line in subprocess.check_output(command, text=True).splitlines():
        if start := _FUNCTION.fullmatch(line):
            function = int(start[1], 16)
            names[function] = start[2]
        elif line.count("\t") == 2:
            _, code, text = line.split("\t")
            need = AVX512 if _EVEX.match(code) else AVX2 if _VEX.match(code) else BASELINE
            needs[function] = max(needs[function], need)
            if line.endswith(">") and (target := _TARGET.search(text)):
                targets[function].add(int(target[1], 16) - int(target[2] or "0", 16))
    return names, needs, {f: (found & names.keys()) - {f} for f, found in targets.items()}


def entry_points(library):
    """The functions whose addresses lie in data, as in a vtable, or that are exported."""
    listing = subprocess.check_output(["objdump", "-R", "-T", library], text=True)
    stored = re.findall(r"RELATIVE\s+\*ABS\*\+0x([0-9a-f]+)", listing)
    exported = re.findall(r"^([0-9a-f]+) .* \.text\s", listing, re.MULTILINE)
    return {int(address, 16) for address in stored + exported}


def unsafe_functions(library):
    """Their names, and the highest set that any code within reach needs."""
    names, needs, targets = disassemble(library)
    pending = [(function, BASELINE) for function in entry_points(library) & names.keys()]
    seen = set()
    while pending:
        function, allowed = pending.pop()
        if checked := "3Isa" in names[function] and _CHECKED.search(names[function]):
            allowed = int(checked[1])
        if (function, allowed) not in seen:
            seen.add((function, allowed))
            pending += [(target, allowed) for target in targets.get(function, ())]
    unsafe = {names[function] for function, allowed in seen if needs[function] > allowed}
    return unsafe, max(needs[function] for function, _ in seen)


@pytest.mark.parametrize(
    "library", sorted(Path("custom_ops").glob("*/*/*_unstripped.so")), ids=lambda path: path.stem
)
def test_a_library_uses_only_the_instructions_that_it_has_checked_for(library):
    unsafe, highest = unsafe_functions(library)
    assert not unsafe
    if library.parent.name not in WITHOUT_VECTORS:
        assert highest == AVX512


def test_all_libraries_are_there():
    assert len(list(Path("custom_ops").glob("*/*/*_unstripped.so"))) >= 14


@pytest.mark.parametrize("order, safe", [(["plain", "avx2"], True), (["avx2", "plain"], False)])
def test_the_wrong_order_of_linking_is_noticed(order, safe, tmp_path):
    compiler = [os.environ["CXX"], "-O2", "-fPIC", "-fvisibility=hidden"]
    source = "__attribute__((noinline)) inline float Twice(float x) { return 2 * x; }\n"
    users = {
        "plain": '__attribute__((visibility("default"))) float Plain(float x) {return Twice(x);}',
        "avx2": "float Wide(float x) { return Twice(x); }",
    }
    for name, user in users.items():
        (tmp_path / f"{name}.cc").write_text(source + user)
        flags = ["-mavx2"] if name == "avx2" else []
        subprocess.run([*compiler, *flags, "-c", f"{name}.cc"], cwd=tmp_path, check=True)
    objects = [f"{name}.o" for name in order]
    subprocess.run([*compiler, "-shared", *objects, "-o", "linked.so"], cwd=tmp_path, check=True)
    assert unsafe_functions(tmp_path / "linked.so")[0] == (set() if safe else {"_Z5Twicef"})
