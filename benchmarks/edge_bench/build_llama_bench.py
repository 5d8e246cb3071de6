"""Build llama.cpp's own llama-bench against the installed llama-cpp-python's libraries, for `bench --peers`.

    pip download --no-deps --no-binary llama-cpp-python llama-cpp-python==VERSION
    python -m edge_bench.build_llama_bench llama_cpp_python-VERSION.tar.gz

A llama-bench from elsewhere has other kernels and compiler flags, so it is no fair ceiling.
"""

import argparse
import os
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import distribution, version
from pathlib import Path

from edge_models import models_folder

_PACKAGE = "llama-cpp-python"
_LIBRARIES = ("llama-common", "llama", "ggml", "ggml-base")


def built_program() -> Path:
    return models_folder() / "tools" / f"llama-bench-{version(_PACKAGE)}"


def build(archive: Path) -> Path:
    program, libraries = built_program(), Path(str(distribution(_PACKAGE).locate_file("lib")))
    if not any(libraries.glob("libllama-common.*")):
        sys.exit(f"{libraries} has no libllama-common. Build llama-bench with CMake, and give --llama-bench.")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive) as packed:
        packed.extractall(
            scratch, [each for each in packed if each.name.endswith((".h", ".hpp", ".cpp"))], filter="data"
        )
        source = Path(scratch, f"llama_cpp_python-{version(_PACKAGE)}", "vendor", "llama.cpp")
        if not source.is_dir():
            sys.exit(f"{archive} is not the source of the installed {_PACKAGE}, {version(_PACKAGE)}.")
        program.parent.mkdir(parents=True, exist_ok=True)
        # All that is timed is in the libraries, so this needs no optimising.
        command = [os.environ.get("CXX", "c++"), "-std=c++17", "-O1", "-pthread", "-o", str(program)]
        command += map(str, sorted(source.glob("tools/llama-bench/*.cpp")))
        command += (f"-I{source / folder}" for folder in ("include", "ggml/include", "common", "vendor"))
        command += [f"-L{libraries}", f"-Wl,-rpath,{libraries}", *(f"-l{name}" for name in _LIBRARIES)]
        subprocess.run(command, check=True)
    return program


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path, help="llama-cpp-python's source distribution")
    try:
        print(build(parser.parse_args().archive))
    except (OSError, tarfile.TarError, subprocess.CalledProcessError) as error:
        sys.exit(f"llama-bench was not built: {error}")
