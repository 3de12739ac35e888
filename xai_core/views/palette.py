"""RGB colors that have sufficient contrast in both the light and the dark theme."""

MAGENTA = "214, 33, 156"  # positive attribution
BLUE = "31, 128, 230"  # negative attribution
GRAY = "128, 134, 146"
TEAL = "16, 150, 142"  # unsigned quantities: scores and agreement
AMBER = "224, 152, 0"  # warnings and selections
SERIES_COLORS = (
    TEAL,
    AMBER,
    "140, 100, 220",
    "110, 165, 50",
    "225, 90, 60",
    "150, 115, 85",
    "60, 180, 220",
)

_MAX_HIGHLIGHT_OPACITY = 0.62
_HIGHLIGHT_GAMMA = 0.7  # below 1, so that small values stay visible beside a dominant one


def format_color(rgb: str, opacity: float = 1.0) -> str:
    """Return the CSS color for the components `rgb` at `opacity`."""
    return f"rgba({rgb}, {opacity:.2f})"


def get_sign_color(value: float, opacity: float = 1.0) -> str:
    """Return the CSS color for the sign of `value`, at `opacity`."""
    return format_color(MAGENTA if value >= 0 else BLUE, opacity)


def compute_highlight_color(value: float, max_magnitude: float) -> str:
    """Return the CSS background color for the attribution `value`, relative to `max_magnitude`."""
    intensity = (abs(value) / max_magnitude) ** _HIGHLIGHT_GAMMA if max_magnitude else 0
    return get_sign_color(value, _MAX_HIGHLIGHT_OPACITY * intensity)
