"""The `serve` command, which starts the dashboard."""

import os
import socket
import sys
from pathlib import Path
from typing import NoReturn

from xai_core.access.addresses import is_loopback
from xai_core.access.login_config import load_login_config
from xai_core.domain.profile import DEFAULT_PROFILE
from xai_core.errors import InputError
from xai_core.services.profiles import load_profile
from xai_core.settings import export_settings, load_settings

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_DEFAULT_ADDRESS = "127.0.0.1"


def serve_dashboard(
    *,
    profile: str | None = None,
    model: str | None = None,
    taxonomy: str | None = None,
    budget: int | None = None,
    precision: str | None = None,
    port: int | None = None,
    address: str | None = None,
    login_file: str | Path | None = None,
) -> NoReturn:
    """Validate the arguments, and replace this process with the dashboard's server.

    Args:
        profile: The dashboard's default profile.
        model, taxonomy, budget, precision: Overrides of its parts, as for `load_profile`.
        port: The port to listen on. By default, the first free one from 8501.
        address: The address to listen on. Any but loopback requires `login_file`.
        login_file: A TOML file with the OpenID Connect settings and the allowed users.
    """
    settings = load_settings()
    load_profile(
        profile or settings.profile or DEFAULT_PROFILE,
        model=settings.model if model is None else model,
        taxonomy=settings.taxonomy if taxonomy is None else taxonomy,
        budget=settings.budget if budget is None else budget,
        precision=settings.precision if precision is None else precision,
    )
    options = _get_server_options(port, address, login_file)
    export_settings(
        {
            "profile": profile,
            "model": model,
            "taxonomy": taxonomy,
            "budget": budget,
            "precision": precision,
        }
    )
    # -P keeps the current directory off the import path.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(_get_script_path()), *options]
    os.execv(sys.executable, command)


def _get_server_options(
    port: int | None, address: str | None, login_file: str | Path | None
) -> list[str]:
    options = []
    if login_file is not None:
        options += ["--secrets.files", str(_validate_login_file(Path(login_file)))]
    elif address and not is_loopback(address):
        raise InputError(f"--address {address} is not loopback, so it requires --login FILE.")
    if port is not None:
        if not 0 < port < 2**16:
            raise InputError(f"--port must be 1 to 65535; got {port}.")
        options += ["--server.port", str(port)]
    if address:
        options += ["--server.address", address]
    _check_bindable(address or _DEFAULT_ADDRESS, port)
    return options


def _validate_login_file(path: Path) -> Path:
    load_login_config(path)
    if path.suffix != ".toml":  # Streamlit reads secrets only from such a file
        raise InputError(f"The --login file name must end in .toml; got {path}.")
    return path.absolute()


def _check_bindable(address: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        socket.create_server((address, port or 0), family=family).close()
    except (OSError, TypeError) as error:  # TypeError: the address cannot be encoded
        error_number = getattr(error, "errno", None) or 0  # negative if name resolution failed
        reason = os.strerror(error_number) if error_number > 0 else "Unknown address"
        location = f"{address}, --port {port}" if port else address
        raise InputError(f"The dashboard cannot listen on {location}: {reason}.") from error


def _get_script_path() -> Path:
    """A wheel has dashboard.py inside the package. A checkout has it beside the package."""
    packaged_path = _PACKAGE_DIRECTORY / "app" / "dashboard.py"
    return packaged_path if packaged_path.is_file() else _PACKAGE_DIRECTORY.parent / "dashboard.py"
