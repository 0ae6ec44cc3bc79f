"""Find an R that has bnlearn: the one from `install-r`, or else the user's own."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from augbayes.engines.r.errors import RUnavailableError

_PROBE = 'if (nzchar(system.file(package = "bnlearn"))) cat(R.home())'
_PROBE_SECONDS = 30


@dataclass(frozen=True)
class Installation:
    """`python` has rpy2. `managed` means that `install-r` made it, so it needs nothing from outside."""

    python: Path
    r_home: Path
    managed: bool

    @property
    def rscript(self) -> Path:
        return self.r_home / "bin" / "Rscript"

    def environment(self) -> dict[str, str]:
        """The variables under which to run `python` or `rscript`."""
        variables = _without_r_settings() | {"R_HOME": str(self.r_home)}
        folders = [self.python.parent, self.r_home / "bin", variables.get("PATH", os.defpath)]
        variables["PATH"] = os.pathsep.join(map(str, folders))
        if self.managed:
            foreign = ("R_LIBS", "RPY2_", "PYTHON", "LD_LIBRARY_PATH")
            variables = {name: value for name, value in variables.items() if not name.startswith(foreign)}
            variables |= {"R_LIBS_USER": "NULL", "PYTHONNOUSERSITE": "1"}
        return variables


def home() -> Path:
    """Where `install-r` keeps its files."""
    return Path(os.environ.get("AUGBAYES_HOME") or user_cache_path("augbayes")).expanduser().absolute()


def managed_prefix() -> Path:
    return home() / "r"


def completion_mark() -> Path:
    """Written last, so that an interrupted installation is never used."""
    return managed_prefix() / "complete"


def managed_installation() -> Installation:
    prefix = managed_prefix()
    return Installation(prefix / "bin" / "python", prefix / "lib" / "R", managed=True)


def find_installation() -> Installation | None:
    return managed_installation() if completion_mark().is_file() else _own_installation()


def r_available() -> bool:
    return find_installation() is not None


def require_installation() -> Installation:
    installation = find_installation()
    if installation is None:
        raise RUnavailableError(
            "The bnlearn engine needs R. Run `augbayes install-r`, or choose the native engine."
        )
    return installation


def why_no_r() -> str:
    """What is lacking, when `find_installation` finds nothing."""
    if managed_prefix().exists():
        return "An installation was not finished. Run `augbayes install-r` again."
    if find_spec("rpy2") is not None:
        return "rpy2 is here, but no R with bnlearn. Add bnlearn to your R, or run `augbayes install-r`."
    if shutil.which("Rscript"):
        return "Run `augbayes install-r`, or install the 'r' extra of augbayes to use the R on your PATH."
    return "Run `augbayes install-r` to add it."


@cache
def _own_installation() -> Installation | None:
    if find_spec("rpy2") is None:
        return None
    # A conda environment that is not activated has its R beside Python, and not on the PATH.
    roots = [root for root in (os.environ.get("R_HOME"), sys.prefix) if root]
    for folder in [*(Path(root, "bin") for root in roots), None]:
        rscript = shutil.which("Rscript", path=folder)
        if rscript and (r_home := _home_with_bnlearn(rscript)):
            return Installation(Path(sys.executable), Path(r_home), managed=False)
    return None


def _home_with_bnlearn(rscript: str) -> str:
    command = [rscript, "--vanilla", "-e", _PROBE]
    try:
        probe = subprocess.run(
            command, env=_without_r_settings(), capture_output=True, text=True, timeout=_PROBE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return probe.stdout.strip()


def _without_r_settings() -> dict[str, str]:
    """Our own variables, less those that would change what R loads or how it speaks. Libraries stay."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("R_LIBS") or not name.startswith(("R_", "LC_"))
    }
    silenced = dict.fromkeys(("R_PROFILE", "R_PROFILE_USER", "R_ENVIRON", "R_ENVIRON_USER"), os.devnull)
    return kept | silenced | {"LANG": "C.UTF-8", "LANGUAGE": "en"}
