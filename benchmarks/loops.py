"""Compiles the ARM kernels with GCC and Clang, and judges their multiply-add loops by llvm-mca."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from compare import cli
from compare.common import ROOT, BenchmarkError, call
from compare.markdown import table
from instructions.count import MACHINES, short_name

LLVM_VERSION = 19  # Earlier ones have no model of the Neoverse N1.
CORES = {"armv8": ["neoverse-n1", "cortex-a72", "cortex-a53"], "armv7hf": ["cortex-a9"]}
TARGETS = {
    "armv8": ["--mtriple=aarch64", "--mattr=+dotprod,+fullfp16"],
    "armv7hf": ["--mtriple=armv7a-linux-gnueabihf", "--mattr=+neon"],
}
# Cycles for a 128-bit float multiply-add. The models of the in-order cores beat the hardware.
FLOAT_CYCLES = {"neoverse-n1": 0.5, "cortex-a72": 1, "cortex-a53": 1, "cortex-a9": 2}
# The models of the out-of-order cores take in more instructions a cycle than the hardware decodes.
DECODE_WIDTHS = {"neoverse-n1": 4, "cortex-a72": 3}
ITERATIONS = 50
FEWEST_MULTIPLY_ADDS = 8

FLOAT_MULTIPLY_ADD = re.compile(r"fmla\b|v(mla|fma)\.f32\s+q")
INTEGER_MULTIPLY_ADD = re.compile(r"[su]dot\b|[su]m(lal|ull)2?\s+v|vm(lal|ull)\.[su]")
ARMV8_2 = re.compile(r"[su]dot\b|fmla\s+v\d+\.8h")  # Of these cores, only the N1 has them.
STACK_ACCESS = re.compile(r"\bsp\b|\[(x29|r11), #-")
CONDITION = r"(\.?(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le))"
BRANCH = re.compile(rf"(b{CONDITION}?(\.w)?\s+|[ct]bn?z\s.*, )0x(?P<target>\w+)")
NO_FALL_THROUGH = re.compile(r"(b|b\.w|br|bx|ret)(\s|$)|pop(\.w)?\s.*pc")

Code = dict[int, str]  # instructions by address


@dataclass(frozen=True)
class Loop:
    instructions: list[str]
    is_straight: bool  # Otherwise a turn may skip some of the instructions.

    def matching(self, *patterns: re.Pattern[str]) -> list[str]:
        return [line for line in self.instructions if any(p.match(line) for p in patterns)]

    @property
    def multiply_adds(self) -> list[str]:
        return self.matching(FLOAT_MULTIPLY_ADD, INTEGER_MULTIPLY_ADD)

    @property
    def stack_accesses(self) -> int:
        return sum(bool(STACK_ACCESS.search(line)) for line in self.instructions)


def llvm(tool: str, *arguments: object, **options: object) -> str:
    program = shutil.which(f"llvm-{tool}-{LLVM_VERSION}")
    if program is None:
        raise BenchmarkError(f"llvm-{tool}-{LLVM_VERSION} is missing; install llvm-{LLVM_VERSION}")
    return call(program, *arguments, **options)


def compile_kernels(arch: str, toolchain: str, sources: str) -> Iterator[Path]:
    """Yields the objects of the vector kernels, compiled as the project's own build does."""
    build = ROOT / "build" / f"loops-{arch}-{toolchain}"
    compilers = {"CC": "clang", "CXX": "clang++"} if toolchain == "clang" else {}
    flags = [f"-DSKIFF_{part}=OFF" for part in ("FULL", "TOOLS", "TESTS")]
    flags.append(f"--toolchain={ROOT}/cmake/toolchains/{arch}.cmake")
    call("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *flags, env=os.environ | compilers)
    call("cmake", "--build", build, "--target", "skiff_generated")
    launcher = ["ccache"] if shutil.which("ccache") else []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        is_vector_code = re.search(r"-DSKIFF_ISA=(?!portable)", entry["command"])
        if is_vector_code and re.search(sources, Path(entry["file"]).name):
            words = shlex.split(entry["command"])
            call(*launcher, *words, cwd=build, env=os.environ | {"CCACHE_BASEDIR": str(ROOT)})
            yield build / words[words.index("-o") + 1]


def disassemble(file: Path) -> Iterator[tuple[str, Code]]:
    listing = llvm("objdump", "--disassemble", "--demangle", "--no-show-raw-insn", file)
    parts = re.split(r"^\w+ <(.*)>:$", listing, flags=re.MULTILINE)
    for name, body in zip(parts[1::2], parts[2::2], strict=True):
        lines = re.findall(r"^ *([0-9a-f]+):\s+([a-z].*?)\s*(?:<.*|@.*|//.*)?$", body, re.MULTILINE)
        # An enumerator among the template arguments comes as a cast number.
        name = re.sub(r"\([\w:]+\)(?=\d)", "", short_name(name)).split("(")[0]
        yield re.sub(r"^\w+ ", "", name), {int(at, 16): text for at, text in lines}


def successors(code: Code) -> dict[int, list[int]]:
    graph = {}
    for address, following in zip(code, [*code, -1][1:], strict=True):
        targets = [] if NO_FALL_THROUGH.match(code[address]) else [following]
        if branch := BRANCH.match(code[address]):
            targets.append(int(branch["target"], 16))
        graph[address] = [target for target in targets if target in code]
    return graph


def back_edges(graph: dict[int, list[int]]) -> Iterator[tuple[int, int]]:
    """Yields each loop's last and first instruction, by a depth-first search."""
    entry = min(graph)
    path, seen = {entry: iter(graph[entry])}, {entry}
    while path:
        node = next(reversed(path))
        target = next(path[node], None)
        if target is None:
            del path[node]
        elif target in path:
            yield node, target
        elif target not in seen:
            seen.add(target)
            path[target] = iter(graph[target])


def inner_loops(code: Code) -> Iterator[Loop]:
    graph = successors(code)
    predecessors: dict[int, list[int]] = {node: [] for node in graph}
    for node, targets in graph.items():
        for target in targets:
            predecessors[target].append(node)
    edges = list(back_edges(graph))
    firsts = {first for _, first in edges}
    bodies: dict[int, set[int]] = {}
    for last, first in edges:
        body, pending = {first}, [last]
        while pending:
            if (node := pending.pop()) not in body:
                body.add(node)
                pending += predecessors[node]
        # An outer loop may jump straight to an inner one's first instruction.
        if body & firsts == {first}:
            bodies.setdefault(first, set()).update(body)
    for body in bodies.values():
        is_straight = all(len(body.intersection(graph[node])) == 1 for node in body)
        yield Loop([code[node] for node in sorted(body)], is_straight)


def main_loop(code: Code) -> Loop | None:
    """A function's other loops handle remainders: in smaller steps, or with more branches."""
    loops = [loop for loop in inner_loops(code) if len(loop.multiply_adds) >= FEWEST_MULTIPLY_ADDS]
    if straight := [loop for loop in loops if loop.is_straight]:
        return max(straight, key=lambda loop: len(loop.multiply_adds))
    return min(loops, key=lambda loop: len(loop.instructions), default=None)


def for_assembler(line: str) -> str:
    if BRANCH.match(line):
        return re.sub(r"0x\w+$", ".", line)
    # The Cortex-A9's model lacks loads and stores of register lists. Those of core registers keep
    # only their first, and VLDM and VSTM become the VLD1 and VST1 that do the same.
    line = re.sub(r"^(ld|st)m\w*\s+(\w+)!?, \{(\w+).*", r"\1r \3, [\2]", line)
    return re.sub(r"^v(ld|st)mia\s+(\w+)(!?), (\{.*\})", r"v\g<1>1.32 \4, [\2]\3", line)


def simulate(blocks: Sequence[Sequence[str]], arch: str, core: str) -> list[dict[str, float]]:
    if not blocks:
        return []
    lines = [
        for_assembler(line)
        for block in blocks
        for line in ["# LLVM-MCA-BEGIN", *block, "# LLVM-MCA-END"]
    ]
    flags = [*TARGETS[arch], f"--mcpu={core}", f"--dispatch={DECODE_WIDTHS.get(core, 0)}"]
    flags += [
        f"--iterations={ITERATIONS}",
        "--json",
        "--instruction-info=0",
        "--resource-pressure=0",
    ]
    regions = json.loads(llvm("mca", *flags, input="\n".join(lines)))["CodeRegions"]
    return [region["SummaryView"] for region in regions]


def shares_of_issue_rate(loops: Sequence[Loop], arch: str, core: str) -> Iterator[float | None]:
    """For each loop, the cycles that its multiply-adds alone must take, over its own."""
    runnable = [loop for loop in loops if core == "neoverse-n1" or not loop.matching(ARMV8_2)]
    integer_parts = [part for loop in runnable if (part := loop.matching(INTEGER_MULTIPLY_ADD))]
    wholes = iter(simulate([loop.instructions for loop in runnable], arch, core))
    parts = iter(simulate(integer_parts, arch, core))
    for loop in loops:
        if loop not in runnable:
            yield None
            continue
        floor = len(loop.matching(FLOAT_MULTIPLY_ADD)) * FLOAT_CYCLES[core]
        if loop.matching(INTEGER_MULTIPLY_ADD):
            floor += next(parts)["BlockRThroughput"]
        yield floor / max(floor, next(wholes)["TotalCycles"] / ITERATIONS)


def report(args: argparse.Namespace, arch: str) -> None:
    loops = [
        (name, toolchain, loop)
        for toolchain in args.toolchain
        for file in compile_kernels(arch, toolchain, args.sources)
        for name, code in disassemble(file)
        if re.search(args.functions, name) and (loop := main_loop(code))
    ]
    loops.sort(key=lambda found: found[0])
    columns = [shares_of_issue_rate([found[2] for found in loops], arch, c) for c in CORES[arch]]
    rows = []
    for (name, toolchain, loop), *shares in zip(loops, *columns, strict=True):
        sizes = [len(loop.instructions), len(loop.multiply_adds), loop.stack_accesses]
        mark = "" if loop.is_straight else " (branches)"
        percentages = ["-" if share is None else f"{share:.0%}" for share in shares]
        rows.append([name + mark, toolchain, *map(str, sizes), *percentages])
    titles = ["Function", "Compiler", "Instructions", "Multiply-adds", "Stack accesses"]
    print(f"### Inner loops, and their modelled share of the multiply-add issue rate: {arch}\n")
    print(table([*titles, *CORES[arch]], rows, names=2))
    spilling = sum(loop.stack_accesses > 0 for _, _, loop in loops)
    print(f"{spilling} of {len(loops)} loops touch the stack.\n")
    for name, toolchain, loop in loops if args.listing else []:
        print("```", f"// {name}, {toolchain}", *loop.instructions, "```\n", sep="\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run.sh loops", description=__doc__)
    add = parser.add_argument
    add("--arch", type=cli.some_of([*MACHINES]), default=[*MACHINES], help="default armv7hf,armv8")
    toolchains = ["gcc", "clang"]
    add("--toolchain", type=cli.some_of(toolchains), default=toolchains, help="default gcc,clang")
    add(
        "--sources",
        default="gemm|depthwise|products",
        help="a pattern of files; default %(default)s",
    )
    add("--functions", default="", help="a pattern of the functions to report; default all")
    add("--listing", action="store_true", help="also print the loops' instructions")
    return parser.parse_args()


def main(args: argparse.Namespace, _scratch: Path) -> bool:
    for arch in args.arch:
        report(args, arch)
    return True


if __name__ == "__main__":
    cli.run(main, parse_arguments())
