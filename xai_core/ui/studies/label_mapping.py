"""Mapping the labels of an uploaded file to the classes of a taxonomy."""

from collections.abc import Mapping, Sequence
from itertools import islice

import streamlit as st

from xai_core.domain.abstract import Abstract
from xai_core.domain.taxonomy import Taxonomy
from xai_core.readers.labels import map_labels
from xai_core.ui.components.display import escape_markdown
from xai_core.views.formatting import format_count

_MAX_SELECTOR_COUNT = 30
_SELECTOR_WIDTH = 220


def render_label_mapping(abstracts: Sequence[Abstract], taxonomy: Taxonomy) -> Sequence[Abstract]:
    """Count the labels of `abstracts`, and let the user map each to a class of `taxonomy`.

    Returns:
        `abstracts` with class keys as labels. An unmapped label is unchanged.
    """
    labeled_count = sum(bool(abstract.true_labels) for abstract in abstracts)
    count_text = f"Records with a label: {labeled_count:,} of {len(abstracts):,}."
    if not labeled_count:
        st.info(f"{count_text} Reviewing a random sample will show how often the model is right.")
        return abstracts
    st.caption(count_text)
    warning_container = st.container()
    automatic = map_labels(abstracts, taxonomy)
    captions = {
        label: f"{label} ({format_count(record_count, 'record')})"
        for label, record_count in automatic.unmapped_counts.items()
    }
    mapping = _render_selectors(captions, {}, taxonomy)
    if inferred := {label: key for label, key in automatic.class_keys.items() if label != key}:
        with st.expander(f"Labels matched to a category by their spelling: {len(inferred):,}"):
            mapping |= _render_selectors({label: label for label in inferred}, inferred, taxonomy)
    mapped = map_labels(abstracts, taxonomy, mapping) if mapping else automatic
    if mapped.warning:
        advice = "Choose a category for each below, or its records are left out of the matrix."
        warning_container.warning(escape_markdown(f"{mapped.warning} {advice}"))
    return mapped.abstracts


def _render_selectors(
    captions: Mapping[str, str], default_keys: Mapping[str, str], taxonomy: Taxonomy
) -> dict[str, str]:
    """Draw a menu for each label in `captions`, and return the selections that are no default."""
    if not captions:
        return {}
    class_keys, mapping = list(taxonomy.classes_by_key), {}
    with st.container(horizontal=True):
        for label, caption in islice(captions.items(), _MAX_SELECTOR_COUNT):
            default_key = default_keys.get(label)
            class_key = st.selectbox(
                escape_markdown(caption),
                class_keys,
                index=class_keys.index(default_key) if default_key else None,
                format_func=taxonomy.get_display_name,
                placeholder="Choose a category",
                width=_SELECTOR_WIDTH,
            )
            if class_key and class_key != default_key:
                mapping[label] = class_key
    if len(captions) > _MAX_SELECTOR_COUNT:
        st.caption(f"Shown: the {_MAX_SELECTOR_COUNT} commonest of {len(captions):,} labels.")
    return mapping
