"""Install R, bnlearn and rpy2 from conda-forge into a folder of their own."""

import asyncio
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from augbayes.base.files import write_text
from augbayes.engines.r.errors import RUnavailableError
from augbayes.engines.r.locate import completion_mark, home, managed_installation, managed_prefix
from augbayes.engines.r.process import RProcess

PACKAGES = ("python=3.12", "r-base=4.5", "r-bnlearn=5.1", "rpy2=3.6")
_OWN_R = "To use an R of your own, add bnlearn to it and install augbayes with its 'r' extra."


def install_r(say: Callable[[str], None]) -> dict[str, str]:
    """Leave a working installation, fetching one if need be, and return its versions."""
    if sys.platform == "win32":
        raise RUnavailableError(f"install-r does not support Windows. {_OWN_R}")
    if " " in str(home()):
        raise RUnavailableError(
            f"R cannot run from {str(home())!r}. Set AUGBAYES_HOME to a folder with no space in its path."
        )
    home().mkdir(parents=True, exist_ok=True)
    lock = FileLock(home() / "install.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Waiting for another installation to finish.")
        lock.acquire()
    try:
        if completion_mark().is_file():
            try:
                return _started_versions()
            except RUnavailableError:
                say("The installed R does not start, so it will be replaced.")
        return _install_afresh(say)
    finally:
        lock.release()


def _install_afresh(say: Callable[[str], None]) -> dict[str, str]:
    prefix = managed_prefix()
    _claim(prefix)
    # Downloads outlive an interruption, so a second attempt starts where the first one stopped.
    downloads = home() / "r-downloads"
    asyncio.run(_fetch(prefix, downloads, say))
    say("Checking that R starts.")
    try:
        versions = _started_versions()
    except RUnavailableError as error:
        raise RUnavailableError(f"R was fetched but does not start. {error.__cause__} {_OWN_R}") from error
    write_text(completion_mark(), "\n".join(PACKAGES) + "\n")
    shutil.rmtree(downloads, ignore_errors=True)
    return versions


def _claim(prefix: Path) -> None:
    """Empty the folder, but only if an earlier attempt made it."""
    stamp = prefix / "made-by-augbayes"
    if prefix.exists() and any(prefix.iterdir()) and not stamp.exists():
        raise RUnavailableError(f"{prefix} holds other files. Set AUGBAYES_HOME to another folder.")
    prefix.mkdir(exist_ok=True)
    stamp.touch()
    completion_mark().unlink(missing_ok=True)
    for entry in set(prefix.iterdir()) - {stamp}:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()


async def _fetch(prefix: Path, downloads: Path, say: Callable[[str], None]) -> None:
    from rattler import Gateway, VirtualPackage, install, solve
    from rattler.exceptions import GatewayError, InstallerError, SolverError

    bars = sys.stderr.isatty()
    try:
        say("Finding R and bnlearn on conda-forge.")
        gateway = Gateway(cache_dir=downloads / "index", show_progress=bars)
        records = await solve(["conda-forge"], PACKAGES, gateway, virtual_packages=VirtualPackage.detect())
        megabytes = sum(record.size or 0 for record in records) / 1e6
        say(f"Installing {len(records)} packages ({megabytes:,.0f} MB to download) into {prefix}.")
        await install(
            records, prefix, cache_dir=downloads / "packages", show_progress=bars, execute_link_scripts=False
        )
    except SolverError as error:
        raise RUnavailableError(f"conda-forge has no bnlearn 5.1 for this computer. {_OWN_R}") from error
    except (GatewayError, InstallerError) as error:
        cause = str(error).splitlines()[0]
        raise RUnavailableError(
            f"R could not be installed ({cause}). Check the network and the free disk space, then try again."
        ) from error


def _started_versions() -> dict[str, str]:
    r = RProcess(managed_installation())
    r.stop()
    return r.versions
