"""Builds the Python package for pip (PEP 517) by running configure and make. It downloads nothing.

The wheel's package directory is an installation prefix: it holds bin/, lib/ and include/ beside the Python files.
The setting build-dir names a directory in which to build, and to keep the objects for the next time.
"""

import base64
import csv
import hashlib
import io
import os
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
VERSION = re.findall(r"AC_INIT\(\[lttv\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())[0]
RELEASE = f"lttv-{VERSION}"
TAG = "cp310-abi3-" + re.sub("[-.]", "_", sysconfig.get_platform())

METADATA = f"""\
Metadata-Version: 2.1
Name: lttv
Version: {VERSION}
Summary: Analyse LTT, CTF, trace.dat, perf.data and Perfetto traces
Requires-Python: >=3.10
Provides-Extra: pandas
Requires-Dist: pandas>=1.5; extra == "pandas"
Provides-Extra: parquet
Requires-Dist: pyarrow>=15; extra == "parquet"
Provides-Extra: dask
Requires-Dist: distributed>=2022.12; extra == "dask"
"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: lttv\nRoot-Is-Purelib: false\nTag: {TAG}\n"
ENTRY_POINTS = "[console_scripts]\nlttv = lttv.__main__:main\nlttv-parquet = lttv.parquet:main\n"

# libtool writes no absolute RUNPATH for a system directory. Nothing is installed there.
PREFIX = "/usr"

Settings = dict[str, str] | None
Member = tuple[str, bytes, int]  # name, content and mode


def make(build: Path, *arguments: str) -> None:
    if not (SOURCE / "configure").exists():
        subprocess.run(["autoreconf", "--install"], cwd=SOURCE, check=True)
    if not (build / "Makefile").exists():
        build.mkdir(parents=True, exist_ok=True)
        subprocess.run([os.path.relpath(SOURCE / "configure", build), "--quiet", f"--prefix={PREFIX}",
                        f"--libdir={PREFIX}/lib", f"--with-python={PREFIX}", "--without-check",
                        f"PYTHON_CFLAGS=-I{sysconfig.get_path('include')}", "PYTHON_LIBS= "], cwd=build, check=True)
    subprocess.run(["make", "-s", f"-j{len(os.sched_getaffinity(0))}", *arguments], cwd=build, check=True)


def package_members(prefix: Path) -> Iterator[Member]:
    """A wheel holds no links, so a library is stored under its soname, and as the name that -l looks for."""
    for path in sorted(prefix.rglob("*")):
        name = path.relative_to(prefix)
        if path.is_file() and name.parts[0] != "share" and not re.search(r"\.la$|\.so\.\d+\.", path.name):
            yield f"lttv/{name}", path.read_bytes(), path.stat().st_mode


def record(members: list[Member], own_name: str) -> Member:
    text = io.StringIO()
    writer = csv.writer(text)
    for name, content, _ in members:
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        writer.writerow([name, f"sha256={digest}", len(content)])
    writer.writerow([own_name, "", ""])
    return text_member(own_name, text.getvalue())


def text_member(name: str, text: str) -> Member:
    return name, text.encode(), 0o100644


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        build = Path((config_settings or {}).get("build-dir", f"{scratch}/build")).resolve()
        make(build)
        make(build, "install-strip", f"DESTDIR={scratch}")
        members = list(package_members(Path(scratch + PREFIX)))
    for name, text in ("METADATA", METADATA), ("WHEEL", WHEEL), ("entry_points.txt", ENTRY_POINTS):
        members.append(text_member(f"{RELEASE}.dist-info/{name}", text))
    members.append(record(members, f"{RELEASE}.dist-info/RECORD"))

    path = Path(wheel_directory, f"{RELEASE}-{TAG}.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content, mode in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """The tarball of `make dist`, with the package's metadata."""
    path = Path(sdist_directory, f"{RELEASE}.tar.gz")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(path, "w:gz") as tarball:
        make(Path(scratch), "distdir")
        Path(scratch, RELEASE, "PKG-INFO").write_text(METADATA)
        tarball.add(Path(scratch, RELEASE), RELEASE)
    return path.name
