"""English function words, which carry grammar and no subject matter."""

_WORDS_BY_PART_OF_SPEECH = {
    "determiners": """a all an another any both each either every few less least many more most
        much neither no other others own same several some such that the these this those""",
    "pronouns": """anyone anything everyone everything he her hers herself him himself his i it its
        itself me mine my myself none nothing one our ours ourselves she someone something their
        theirs them themselves they us we what whatever which who whom whose you your yours
        yourself yourselves""",
    "prepositions": """about above across after against along among around as at before behind
        below beneath beside between beyond by despite down during except for from in inside into
        near of off on onto out outside over per since than through throughout to toward towards
        under until up upon versus via with within without""",
    "conjunctions": """although and because but if nor once or so though unless when where whereas
        whether while yet""",
    "auxiliaries": """am are be been being can cannot could did do does doing done had has have
        having is may might must shall should was were will would""",
    "contractions": """aren't can't couldn't didn't doesn't don't hadn't hasn't haven't he's i'm
        i've isn't it's she's shouldn't that's there's they're wasn't we're we've weren't won't
        wouldn't you're""",
    "adverbs": """again also even ever further hence here how however just never not now only
        still then there therefore thus too very why yes""",
}

STOP_WORDS = frozenset(
    word for words in _WORDS_BY_PART_OF_SPEECH.values() for word in words.split()
)
