"""Classification of capitalised Czech words as proper names or common words."""

from functools import cache, lru_cache

from newsmill.languages.casing import load_casing_tables
from newsmill.languages.cs.lexicon import load_dictionary
from newsmill.languages.cs.wordlists import ADVERBS, APPROXIMATORS, DETERMINERS, FUNCTION_WORDS
from newsmill.languages.orthography import parse_word_list, parse_word_set
from newsmill.languages.resources import load_toml
from newsmill.languages.verbalisation import Casing

# The dictionary lacks many uninflected words.
_UNINFLECTED_WORDS = FUNCTION_WORDS.union(APPROXIMATORS, DETERMINERS, ADVERBS) | parse_word_set("""
    nadále naopak teprve přestože zdarma předem dohromady jinde sem půl foto video nicméně rovněž jednak přece vždyť
    ovšem zároveň nejprve nejdřív najednou jakmile dokud nýbrž třebaže poprvé podruhé naposledy mezitím předtím nato
    naštěstí bohužel samozřejmě možná aha no jo ach och inu copak proč kdyby kdybych abych jestli vůbec zkrátka
    doposud doteď odtud odkud tudíž nadto přičemž přesto mnohdy někdy někde nikde všude leckdy občas zprvu vtom
    zpátky zvlášť zrovna naposled dodnes jaksi nikam beztak zato jindy nahoře dole mlčky zpočátku kéž vcelku záhy dneska
    ať nuž jakby sotvaže akorát mimoto buďto ostatně zleva zprava tamhle taktéž jasno jakož jakožto leč byť poněvadž
    málokdy kdoví těžko jelikož naprosto současně dávno nedávno zanedlouho vpravo vlevo venku uvnitř postupně zoo
""")
_MISSING_STEMS = parse_word_list("""
    benzin dluhopis tendr uzavír tribunál verdikt moderátor transak uživatel web ombudsman jednatel eurozón statisti
    nájemn záchran objížď pohledáv hejtman cyklo exeku hypermarket manažer standard rezerv operátor favorit kauz
    pacient portál sanit silničář magistrát extralig radní meziro insolven loterij dotac internet server senátor
    europosl hokejist fotbalist brankář útočník trenér investor analyti radnic developer koali opozi demonstr
    aktivist
""")
# Proper names that are also common words, but much less frequently.
_PROPER_NAMES = parse_word_set("""
    Česko Slovensko Polsko Rusko Německo Rakousko Maďarsko Kanada Čína Egypt Filipíny Dublin Plzeň Ústí Písek Vysočina
    Poláci Polák Slovák Němec Němci Rus Karel Martin Marek Filip Marta Tom Jan Jana Eva Adam Viktor William Honda Zeman
    Kadlec Dvořák Novák Procházka Kučera Jelínek Pospíšil Navrátil Sobotka Kalousek Nečas Beneš Fiala Sedláček Krejčí
""")
# The ending of a headword, and those of its other forms.
_INFLECTIONAL_ENDINGS = {
    "ý": "á é í ou ého ému ých ým",
    "a": "y u ou ě",
    "": "ové y u em ů i",
    "e": "i í",
    "t": "l la lo li ly",
}
_ADJECTIVE_ENDINGS = ("letý", "letá", "letého")


@cache
def _load_roles() -> frozenset[str]:
    return parse_word_set(load_toml("cs", "name_words.toml")["person_words"])


@lru_cache(maxsize=50_000)
def classify_casing(word: str) -> Casing:
    lowercase_word, dictionary = word.lower(), load_dictionary()
    if word in _PROPER_NAMES:
        return Casing.PROPER
    if (
        lowercase_word in _UNINFLECTED_WORDS
        or lowercase_word.startswith(_MISSING_STEMS)
        or word.endswith(_ADJECTIVE_ENDINGS)
    ):
        return Casing.COMMON
    if lowercase_word in _load_roles():
        return Casing.COMMON  # "Císař" is a surname too.
    common_words, proper_names = load_casing_tables("cs")
    lemma = dictionary.get(word, lowercase_word)
    is_name = lemma[0].isupper() or lowercase_word in proper_names
    is_common = (
        lowercase_word in dictionary
        or lowercase_word in common_words
        or lemma.lower() in common_words
        or (not is_name and lowercase_word.removeprefix("ne") in dictionary)
    )
    if is_common:
        return Casing.AMBIGUOUS if is_name else Casing.COMMON
    if is_name:
        return Casing.PROPER
    is_inflected = any(
        lowercase_word.endswith(ending) and lowercase_word.removesuffix(ending) + base_ending in common_words
        for base_ending, endings in _INFLECTIONAL_ENDINGS.items()
        for ending in endings.split()
    )
    return Casing.AMBIGUOUS if is_inflected else Casing.UNKNOWN
