"""Hungarian token and sentence boundary rules."""

import re

from newsmill.languages.orthography import Orthography, parse_word_set

_SUBSTITUTES = str.maketrans("õûÕÛ", "őűŐŰ")
_WORD_WITH_SUBSTITUTE = re.compile(r"\b[^\WõûÕÛ]*+[õûÕÛ]\w*+")
_FOREIGN_SPELLING = re.compile("ões$|oût|brûl|[ãçèêâ]", re.IGNORECASE)


def _restore_letters(text: str) -> str:
    """Replace õ and û, which stand for ő and ű in Latin-1.

    In a text that also has ő or ű, a capitalised word is taken for a foreign name, such as Tõnu, and kept.
    """
    if not any(letter in text for letter in "õûÕÛ"):
        return text
    keeps_names = "ő" in text or "ű" in text

    def restore_word(match: re.Match[str]) -> str:
        word = match[0]
        is_foreign = (keeps_names and word.istitle()) or _FOREIGN_SPELLING.search(word)
        return word if is_foreign else word.translate(_SUBSTITUTES)

    return _WORD_WITH_SUBSTITUTE.sub(restore_word, text)


ORTHOGRAPHY = Orthography(
    non_final_abbreviations=parse_word_set("""
        pl ún kb ill vö ld lsd dr prof id ifj özv szt mr mrs ms st vs ti ford szül gr br sz cs gy zs ny ly ty dzs
        i.e i.sz kr kr.e kr.u max min tkp ált ang cca bp alez őrgy ezds szds fhdgy hdgy őrm törm ftőrm zls tzls
        vőrgy altbgy ddtbk tű
    """),
    final_abbreviations=parse_word_set("""
        kft zrt nyrt rt bt kht kkt inc corp co ltd jr stb u krt ker em fszt tel szerk jan febr feb márc ápr máj jún
        júl aug szept okt nov dec sk évf old o p c i e l m k t v r ún uo vmi tv ptk btk mt bek korm mrd ft vsz ev
        tsa tsai mtsai du hrsz pf pu
    """),
    homographs=parse_word_set("min max ti tű old tv de"),
    homographs_before_names=parse_word_set("szül"),
    conjunctions=parse_word_set("és s vagy de"),
    sentence_starters=parse_word_set("""
        a az egy ez ezt ezek ezzel ezért ennek ebben ebből erre ehhez ekkor ezután azt azok azonban akkor aki ami
        amikor amint ahogy bár csak de és ha hogy hiszen igaz így itt ott ma majd már még mert miközben mint mindez
        minden mivel most nem nincs sem sőt s tehát ugyanakkor van volt vagy viszont ő ők én mi mit miért úgy pedig
        emellett eddig idén tavaly később közben végül szerinte hozzátette elmondta mindenki persze talán
    """),
    non_starters=parse_word_set("ft huf eur usd kft zrt nyrt rt"),
    proper_name_pattern=re.compile(r"(?:Magyar|Európai|Egyesült|Nemzeti|Nagy|Kis) [A-ZÁÉÍÓÖŐÚÜŰ]"),
    ordinal_cues=parse_word_set("a az"),
    club_abbreviations=parse_word_set("fc fsv"),
    is_regnal_number_first=True,
    has_compound_tokens=True,
    restore_letters=_restore_letters,
)
