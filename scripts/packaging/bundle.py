"""usage: bundle.py CONDA_PREFIX TREE

Makes an installation of gpucompat that was built in a conda environment independent of it. It copies in every library
but glibc, clang's own headers, and the licences of all those.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

OLDEST_GLIBC: tuple[int, int] = (2, 28)
GLIBC_LIBRARY: re.Pattern[str] = re.compile(r"(lib(c|m|dl|rt|pthread|resolv|util)|ld-linux-x86-64)\.so\.\d")
HEADER_ONLY: list[str] = [
    "include/CLI/CLI.hpp",
    "include/fmt/format.h",
    "include/nlohmann/json.hpp",
    "include/toml++/toml.h",
    "include/xxhash.h",
]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def needed_by(binary: Path) -> list[str]:
    return [name for name in output_of("patchelf", "--print-needed", binary).split() if not GLIBC_LIBRARY.fullmatch(name)]


def copy_libraries(prefix: Path, program: Path, folder: Path) -> list[Path]:
    """Copies what the program loads, and returns the originals."""
    originals: list[Path] = []
    waiting: list[str] = needed_by(program)
    while waiting:
        name: str = waiting.pop()
        if not (folder / name).exists():
            originals.append((prefix / "lib" / name).resolve(strict=True))
            shutil.copy(originals[-1], folder / name)
            waiting += needed_by(folder / name)
    return originals


def detach(binary: Path, prefix: Path, run_path: str) -> None:
    # OpenSSL and Kerberos would look for settings and modules under the prefix, where another user may put some.
    old: bytes = bytes(prefix)
    binary.write_bytes(binary.read_bytes().replace(old, b"/dev/null".ljust(len(old), b"/")))
    # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, which on a cluster leads to older libraries.
    output_of("patchelf", *(["--force-rpath", "--set-rpath", run_path] if run_path else ["--remove-rpath"]), binary)


def check_glibc(binary: Path) -> None:
    versions: list[tuple[str, str]] = re.findall(
        r"Name: GLIBC_(\d+)\.(\d+)", output_of("x86_64-conda-linux-gnu-readelf", "--version-info", binary))
    newest: tuple[int, int] = max(((int(major), int(minor)) for major, minor in versions), default=(0, 0))
    if newest > OLDEST_GLIBC:
        sys.exit(f"{binary.name} needs glibc {newest[0]}.{newest[1]}; pin an older build of its package in scripts/setup")


def copy_licences(prefix: Path, files: list[Path], folder: Path) -> None:
    """Gives each package that one of the files came from a folder with its licence, and a line in the README."""
    unowned: set[str] = {str(file.relative_to(prefix)) for file in files}
    lines: list[str] = []
    for record in sorted((prefix / "conda-meta").glob("*.json")):
        package: dict[str, Any] = json.loads(record.read_text())
        if unowned.isdisjoint(package["files"]):
            continue
        unowned -= set(package["files"])
        packed: Path = Path(package["link"]["source"]) / "info/licenses"
        texts: dict[Path, Path] = {text.relative_to(packed): text for text in packed.rglob("*") if text.is_file()}
        texts |= {Path(Path(file).name): prefix / file for file in package["files"] if file.startswith("share/licenses/")}
        if not texts:
            sys.exit(f"{package['name']} has no licence file in {packed}; remove {prefix} and run scripts/package again")
        for name, text in texts.items():
            (folder / package["name"] / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / package["name"] / name)
        lines.append(f"{package['name']} {package['version']} {package['build']}: {package['license']}\n")
    if unowned:
        sys.exit(f"no package owns {', '.join(sorted(unowned))}, so the licence is not known")
    (folder / "README").write_text(
        "gpucompat comes with parts of these conda-forge packages, whose recipes name their sources. Only the paths in\n"
        "the libraries were changed. Those in lib/gpucompat can be replaced by builds of your own.\n\n" + "".join(lines))


def bundle(prefix: Path, tree: Path) -> None:
    program: Path = tree / "bin/gpucompat"
    probe: Path = tree / "bin/gpucompat-probe"
    folder: Path = tree / "lib/gpucompat"
    folder.mkdir(parents=True)
    if needed_by(probe):
        sys.exit(f"{probe.name} must need only glibc, and needs {', '.join(needed_by(probe))}")
    originals: list[Path] = copy_libraries(prefix, program, folder)
    run_paths: dict[Path, str] = {library: "$ORIGIN" for library in folder.iterdir()}
    for binary, run_path in (run_paths | {program: "$ORIGIN/../lib/gpucompat", probe: ""}).items():
        detach(binary, prefix, run_path)
        check_glibc(binary)

    [headers] = (prefix / "lib").glob("clang/*/include")
    shutil.copytree(headers, folder / headers.relative_to(prefix / "lib"))
    # Unpacked inside a project, clang's CUDA headers would be taken for that project's.
    (folder / ".gitignore").write_text("*\n")
    copy_licences(prefix, [*originals, headers / "stddef.h", *(prefix / header for header in HEADER_ONLY)],
                  tree / "share/doc/gpucompat/licenses")


if __name__ == "__main__":
    bundle(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
