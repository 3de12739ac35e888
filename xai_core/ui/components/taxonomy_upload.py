"""An uploaded taxonomy file."""

from dataclasses import replace

import streamlit as st

from xai_core.domain.profile import Profile
from xai_core.readers.taxonomy import parse_taxonomy
from xai_core.ui.components.display import escape_markdown

_HELP = """Give each class one or more sentences that a text of that class would entail:
```toml
[classes.trial]
hypotheses = ["This text reports a clinical trial."]

[classes.review]
hypotheses = ["This text reviews earlier studies."]
```"""


def render_taxonomy_upload(base_profile: Profile, key: str) -> Profile | None:
    """Draw an uploader under the widget key `key`, and return `base_profile` with its taxonomy.

    Returns None if there is no file.

    Raises:
        InputError: The file is not a valid taxonomy.
    """
    file = st.file_uploader("Your own categories, as a TOML file", key=key, help=_HELP)
    if file is None:
        return None
    taxonomy = parse_taxonomy(file.name, file.getvalue())
    class_names = ", ".join(category.name for category in taxonomy.classes)
    st.caption(escape_markdown(f"Classes: {class_names}."))
    return replace(base_profile, name=f"{taxonomy.name} (own)", taxonomy=taxonomy)
