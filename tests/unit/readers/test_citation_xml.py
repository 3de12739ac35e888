from xai_core.readers.dispatch import read_content, read_paste


def test_parse_citation_xml_keeps_section_labels_and_inline_text():
    xml = b"""<?xml version="1.0"?><!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd"><PubmedArticleSet>
    <PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
    <ArticleTitle><i>TERT</i> in glioma.</ArticleTitle>
    <Abstract><AbstractText Label="UNLABELLED">A &beta; study.</AbstractText>
    <AbstractText Label="AIM">To test <b>one</b> gene.</AbstractText>
    <AbstractText Label="RESULTS">10<sup>9</sup>/L, p &lt; 0.05.</AbstractText>
    <CopyrightInformation>Mine</CopyrightInformation></Abstract></Article>
    <OtherAbstract Language="fre"><AbstractText>Autre</AbstractText></OtherAbstract>
    <CommentsCorrections><PMID>8</PMID></CommentsCorrections>
    </MedlineCitation></PubmedArticle></PubmedArticleSet>"""
    (abstract,) = read_content("a.xml", xml).abstracts
    assert abstract.id == "7"
    assert abstract.text == (
        "TERT in glioma. A β study. AIM: To test one gene. RESULTS: 10^9/L, p < 0.05."
    )
    assert {"Mine", "Autre", "UNLABELLED:"} <= set(abstract.left_out)


def test_parse_citation_xml_book_uses_book_title():
    xml = """<?xml version="1.0" encoding="ISO-8859-1"?><PubmedBookArticle><BookDocument>
    <Book><BookTitle>Ménière</BookTitle></Book><Abstract><AbstractText>Vertigo.</AbstractText>
    </Abstract></BookDocument></PubmedBookArticle>"""
    assert read_content("a.xml", xml.encode("latin-1")).abstracts[0].text == "Ménière. Vertigo."
    assert read_paste(xml).text == "Ménière. Vertigo."


def test_parse_citation_xml_endnote_superscript_keeps_exponent():
    xml = """<xml><records><record><abstract><style face="normal">10</style><style
    face="superscript">9</style><style>/L</style></abstract></record></records></xml>"""
    assert read_paste(xml).text == "10^9/L"
