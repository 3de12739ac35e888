"""Network addresses and origins."""

from ipaddress import ip_address
from urllib.parse import urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def is_loopback(host: str | None) -> bool:
    """Return whether `host` is "localhost" or a loopback IP address."""
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def format_origin(scheme: str, host: str, port: int | None) -> str:
    """Return `scheme`, `host` and `port` as a browser's Origin header has them."""
    netloc = f"[{host}]" if ":" in host else host
    is_default_port = port in (None, _DEFAULT_PORTS[scheme])
    return f"{scheme}://{netloc}" if is_default_port else f"{scheme}://{netloc}:{port}"


def parse_origin(url: str) -> str | None:
    """Return the origin of `url`, or None unless it is an absolute HTTP or HTTPS URL."""
    try:
        parts = urlsplit(url)
        if parts.scheme in _DEFAULT_PORTS and parts.hostname:
            return format_origin(parts.scheme, parts.hostname, parts.port)
    except ValueError:
        pass
    return None
