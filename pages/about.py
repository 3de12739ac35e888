"""The About page: the tool's purpose and limits, and how to read each figure."""

import streamlit as st

from xai_core.attribution.registry import METHODS
from xai_core.text.concepts.vocabulary import get_mesh_credit
from xai_core.ui.about.profile_details import render_profile_details
from xai_core.ui.components.display import escape_markdown
from xai_core.ui.navigation import initialize_page
from xai_core.ui.resources import get_profiles

initialize_page()

with st.container(width=920):
    st.title("About xai-audit", anchor=False)
    st.markdown(
        "xai-audit shows what a language model calls a medical abstract, how likely that label is "
        "to be wrong, which words and concepts led to it, and how far five ways of asking agree. "
        "It is for people who must decide whether to trust such a model."
    )
    st.warning(
        "**This is an audit aid, not a diagnostic device.** It sorts texts by topic, and is often "
        "wrong. Do not use it to decide anyone’s care."
    )

    st.header("Limits", anchor=False)
    st.markdown("""
- **A class score is not the chance of being right.** Scores above 0.9 are often wrong.
- **The error risk is an estimate**, from abstracts like those that it was fitted on. The Performance page tests it on yours.
- **Agreement is not accuracy.** Five methods can agree on why the model made a mistake.
- **Explanations describe the model, not the disease.** A strong word is one that the model leans on.
- **Many texts fit several classes.** A liver tumour belongs to two, so read what follows “also”.
- **English abstracts only**, up to 2,048 tokens (about 1,400 words). Longer text is refused, never cut.
- **SHAP and LIME are estimates.** Their weaker words can change with the budget or the seed.
- **Your text stays on the machine that runs this dashboard**, in a database that only its user can read, until you erase it on the Review or Studies page.
""")

    st.header("How to read each figure", anchor=False)
    st.markdown("""
| Figure | How to read it |
|---|---|
| Label | The best class; *General* for medical text that fits no specific class; or *No category fits*. An amber note marks a case that a person should look at. |
| Error risk | How often labels like this one are wrong. It is worked out from the class scores and the medical terms in the text, and needs no explanation. |
| Second opinion | The class that the error risk finds more likely than the label. It never replaces the label. |
| Deciding concepts | The five MeSH concepts that weigh most in the explanations, each with its class and a link to its entry. “Negated” means that the text denies it, as in “no stroke occurred”. |
| Words, Concepts, Sentences | What is weighed. Concepts and sentences first show sums of the words’ values, and say so; a run on the units themselves removes each one whole. |
| Class scores | The model judges whether the abstract entails a sentence about each class. The scores are independent, and need not add up to 1. |
| Coloured text | Magenta words support the class and blue words oppose it. Top words are underlined: solid for support, dotted for opposition. Each method has its own scale, so compare ranks between methods, not depths. “No single word matters” means that a method found only tiny effects, which is usual for occlusion when several words would each suffice. |
| Method pairs | The Jaccard index of two methods’ top words: those in both lists over those in either. Short texts overlap more by luck, so read it against chance. |
| Adjusted agreement | The mean of the ten pairs, rescaled so that chance is 0 and identical lists are 1. |
| Top-20 overlap | A row for each word in any list, with its rank under each method. Words that all the methods share come first. |
| SHAP waterfall | It starts at the score with every word masked, and adds each word’s share until it reaches the class score. |
| Confusion matrix | Each row is a label on record, and shows what the model called those abstracts. Click a cell for its cases. |
| Reliability diagram | Each mark is a group of abstracts with a similar error risk. On the dashed line, they are wrong as often as the risk says. |
| Faithfulness curves | The class score as a method’s top words go, or stay alone. A method is borne out where it beats the dashed line of random orders. |
| Flags | Reasons for a person to look. The Review page’s “Flag rules” shows how many errors each one catches. A case with no flag can still be wrong. |
""")

    st.header("The methods", anchor=False)
    st.markdown(
        "\n".join(
            f"- **{method.display_name}{' (optional)' if method.is_optional else ''}.** "
            f"{method.summary}"
            for method in METHODS.values()
        )
    )

    st.header("Models and hypotheses", anchor=False)
    profiles = get_profiles()
    for tab, profile in zip(st.tabs(list(profiles)), profiles.values(), strict=True):
        with tab:
            render_profile_details(profile)

    st.header("Credits", anchor=False)
    st.markdown(f"""
- The method and the `paper` hypotheses follow *A Comparative Explainability Framework for
  DeBERTa-v3 in Zero-Shot Medical Abstract Classification*.
- The models are Moritz Laurer’s zero-shot classifiers, built on Microsoft’s DeBERTa-v3.
- Accuracy is measured on the Medical Abstracts corpus (Schopf, Braun and Matthes, 2022; CC BY-SA 3.0).
- {escape_markdown(get_mesh_credit())}
- The example abstracts are synthetic. They describe no real study or patient.
""")
