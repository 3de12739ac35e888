"""The popover for a clicked feature, with its concept, and its value and rank under each method.

Every card is rendered hidden, and `static/view.js` shows the one for the clicked word.
"""

from collections.abc import Iterable

from markupsafe import Markup

from xai_core.analysis.concepts import CONCEPT_UNIT, map_features_to_concepts
from xai_core.domain.case import Case
from xai_core.text.segmentation import DEFAULT_UNIT
from xai_core.views.formatting import format_sign_arrow, format_signed
from xai_core.views.html.concepts import ConceptView, create_concept_view
from xai_core.views.html.environment import render_template
from xai_core.views.messages import format_method_name, get_target_name
from xai_core.views.palette import get_sign_color
from xai_core.views.units import get_short_names


def attach_word_cards(case: Case, body: Markup, feature_indices: Iterable[int]) -> Markup:
    """Wrap `body` with a card for each feature of `case` at `feature_indices`.

    An element of `body` opens a card if its `data-word` attribute is that feature's index.
    """
    rows_by_index: dict[int, list[tuple[object, ...]]] = {index: [] for index in feature_indices}
    for method, explanation in case.explanations.items():
        name = format_method_name(case, method)
        for rank, index in enumerate(explanation.indices_by_magnitude, start=1):
            if index in rows_by_index:
                value = explanation.values[index]
                rows_by_index[index].append(
                    (
                        name,
                        format_signed(value),
                        get_sign_color(value),
                        format_sign_arrow(value),
                        rank,
                    )
                )
    return render_template(
        "word_cards.html",
        body=body,
        rows_by_index=rows_by_index,
        feature_names=get_short_names(case.features),
        concepts_by_index=_list_concept_views(case),
        target_name=get_target_name(case),
    )


def _list_concept_views(case: Case) -> dict[int, list[ConceptView]]:
    if case.unit not in (DEFAULT_UNIT, CONCEPT_UNIT):
        return {}
    return {
        index: [create_concept_view(summary, case.profile.taxonomy) for summary in summaries]
        for index, summaries in map_features_to_concepts(case).items()
    }
