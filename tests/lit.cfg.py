"""Configures lit. Parameters: -Dadcc=PATH, -Dbuild=FOLDER and -Dlevels=O0,O2,O3."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

tests = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
site.addsitedir(str(tests))
from programs import Format  # noqa: E402

build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()
adcc = Path(lit_config.params.get("adcc", build / "adcc")).resolve()
llvm = subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip()

config.name = "adcc"
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests")
os.makedirs(config.test_exec_root, exist_ok=True)
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".rs", ".test"]
config.excludes = ["Inputs"]
config.test_format = Format(adcc, lit_config.params.get("levels", "").replace(",", " ").split())
config.environment["PATH"] = os.pathsep.join([llvm, os.environ["PATH"]])
for name in ["HOME", "RUSTUP_HOME", "CARGO_HOME"]:
    if name in os.environ:
        config.environment[name] = os.environ[name]

includes = f"-I{tests / 'corpus'} -I{tests.parent / 'include'}"
config.substitutions += [
    ("%adcc", str(adcc)),
    # Exactly status 1, with the messages on standard output.
    ("%fails", "sh -c '\"$@\" 2>&1; test $? = 1' -"),
    # Splits the test into files, in an empty folder that later commands run in.
    ("%split", "rm -rf %t && split-file %s %t && cd %t"),
    ("%cxx", f"clang++ {includes}"),
    ("%cc", f"clang {includes}"),
    ("%root", str(tests.parent)),
    ("%build", str(build)),
]
for tool in ["clang-14", "clang-19", "julia", "ptxas", "rustc"]:
    if shutil.which(tool):
        config.available_features.add(tool)
if (tests.parent / ".git").exists():
    config.available_features.add("git-checkout")
