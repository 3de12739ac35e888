"""Whether a text is English, from its script and its function words."""

import re

from xai_core.text.stop_words import STOP_WORDS

_MIN_WORD_COUNT = 6  # shorter texts in Latin script count as English
_MIN_NON_LATIN_LETTERS = 12
_MIN_NON_LATIN_SHARE = 0.25  # of all letters; one Chinese character replaces several Latin letters
_MIN_FOREIGN_SHARE = 0.12  # of all words
_MAX_SAMPLE_CHARACTERS = 4000

_FUNCTION_WORDS_BY_LANGUAGE = {
    "German": """der die das den dem des ein eine einer einem einen eines und oder mit von vom bei
        beim nach für auf aus zu zum zur im ist sind wird werden wurde wurden waren nicht sich als
        auch durch über zwischen wir dass sowie diese dieser kann können hatten haben unter ohne""",
    "French": """le la les un une des du de et ou est sont été dans pour avec chez sur par au aux
        qui que nous ont cette ces ce pas après entre à en était étaient une leur sans lors""",
    "Spanish": """el los las una del y con por para se es fue fueron más como sus su este esta estos
        sobre tras después sin durante según también lo""",
    "Portuguese": "os da das dos na nas nos em um uma com foi foram não são ao pela pelo após mais",
    "Italian": """il gli di della delle dei degli nel nella nei che è sono stato stati stata dopo
        tra alla sulla più e ed hanno""",
    "Dutch": "het een van zijn werd werden voor bij niet op naar deze dat ook wordt uit aan tussen",
    "Nordic": "och og att av af är er som på för til med det har inte ikke blev ble efter hos från",
    "Polish": "w z się że jest nie oraz przez dla od po był była były który które jak są przy",
    "Czech": "je jsou byl byla bylo byly nebo při ve ze že který které jako mezi u v k",
    "Turkish": "ve bir bu ile için olarak olan daha sonra göre gibi ise",
    "Finnish": "ja oli ovat että sekä myös joka kanssa jälkeen mutta tai ei",
    "Hungarian": "az és hogy egy nem között után során vagy volt",
    "Romanian": "și şi în cu pentru sunt fost din după",
    "Croatian": "kod koji koje nakon bio bila kao ili između za",
    "Indonesian": "yang dan dengan pada untuk dari ini adalah dalam tidak oleh ke",
}
# English function words that are frequent in another language too, and so are no evidence.
_SHARED_WORDS = {"a", "also", "am", "an", "as", "at", "by", "do", "for", "her", "i", "in", "is"}
_SHARED_WORDS |= {"me", "no", "on", "per", "so", "to", "was", "we"}

_FOREIGN_WORDS = " ".join(_FUNCTION_WORDS_BY_LANGUAGE.values()).split()
# Matching is case-sensitive, so that abbreviations such as ALS and DES are no evidence.
_WORD_SCORES = {
    spelling: score
    for words, score in ((_FOREIGN_WORDS, -1), (STOP_WORDS - _SHARED_WORDS, 1))
    for word in words
    for spelling in ((word, word.capitalize()) if len(word) > 2 else (word,))
}
_FOREIGN_SPELLINGS = frozenset(word for word, score in _WORD_SCORES.items() if score < 0)
_ENGLISH_SPELLINGS = frozenset(_WORD_SCORES) - _FOREIGN_SPELLINGS

# From Greek to Hangul, without the blocks of punctuation, symbols and extended Latin.
_NON_LATIN_RUN = re.compile(r"[\u0370-\u1cff\u3040-\ud7af]{2,}")
_LATIN_RUN = re.compile(r"[A-Za-z]+")
_ACCENTED_LETTER = re.compile(r"[\xdf-\xf6\xf8-\u024f\u1e00-\u1eff]")


def is_english(text: str) -> bool:
    """Return False if `text` is clearly in another language, and True otherwise."""
    sample = text[:_MAX_SAMPLE_CHARACTERS]
    is_ascii = sample.isascii()
    if not is_ascii and _is_non_latin(sample):
        return False
    words = (sample.lower() if sample.isupper() else sample).split()
    distinct_foreign_count = len(_FOREIGN_SPELLINGS.intersection(words))
    if len(words) < _MIN_WORD_COUNT or (is_ascii and distinct_foreign_count < 3):
        return True
    english_count = sum(map(_ENGLISH_SPELLINGS.__contains__, words))
    foreign_count = sum(map(_FOREIGN_SPELLINGS.__contains__, words))
    if not is_ascii:  # inflected languages have few function words, but many accented ones
        accented_words = [
            word
            for word in words
            if not word.isascii() and word.islower() and _ACCENTED_LETTER.search(word)
        ]
        distinct_foreign_count += len(set(accented_words) - _FOREIGN_SPELLINGS)
        foreign_count += sum(word not in _FOREIGN_SPELLINGS for word in accented_words)
    return (
        distinct_foreign_count < 3
        or foreign_count < _MIN_FOREIGN_SHARE * len(words)
        or foreign_count <= 3 * english_count
    )


def score_english(text: str) -> int:
    """Count the English function words of `text`, minus its foreign and non-Latin words."""
    non_latin_count = sum(1 + len(run) // 3 for run in _NON_LATIN_RUN.findall(text))
    return sum(_WORD_SCORES.get(word, 0) for word in text.split()) - non_latin_count


def _is_non_latin(text: str) -> bool:
    non_latin_count = sum(map(len, _NON_LATIN_RUN.findall(text)))
    if non_latin_count < _MIN_NON_LATIN_LETTERS:
        return False
    latin_count = sum(map(len, _LATIN_RUN.findall(text)))
    return non_latin_count >= _MIN_NON_LATIN_SHARE * (non_latin_count + latin_count)
