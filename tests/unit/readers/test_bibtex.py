import pytest

from xai_core.readers.dispatch import read_content, read_paste


@pytest.mark.parametrize(
    ("latex", "expected_text"),
    [
        (r"M{\'e}ni\`{e}re and na\"{\i}ve Beh\c{c}et", "Ménière and naïve Behçet"),
        (r"5\% or 6% of {HIV} \& more", "5% or 6% of HIV & more"),
        (r"$\beta$-blockers, CO$_2$, 10$^{9}$/L", "β-blockers, CO2, 10^9/L"),
        (r"10\textsuperscript{9}, p{\textless}0.05, $p<0.01$", "10^9, p<0.05, p<0.01"),
        (r"\textit{H. pylori} \emph{in} \textbf{ten} \href{a.org}{site}", "H. pylori in ten site"),
        (r"From $50 to $60, or \$70, ~5 of 1--9", "From $50 to $60, or $70, ~5 of 1–9"),
    ],
)
def test_parse_bibtex_decodes_latex(latex, expected_text):
    assert read_paste(f"@Article{{a,\n ABSTRACT = {{{latex}}}\n}}").text == expected_text


def test_parse_bibtex_repeated_key_is_kept_and_invalid_entry_warns(capfd):
    content = b'@misc{a, abstract="Fever"}\n@misc{b, abstract={Cut\n@misc{a, abstract="Rash"}\n'
    reading = read_content("a.bib", content)
    assert [abstract.text for abstract in reading.abstracts] == ["Fever", "Rash"]
    assert reading.warnings[0] == "Invalid BibTeX entries were skipped: line 2."
    assert capfd.readouterr().err == ""
