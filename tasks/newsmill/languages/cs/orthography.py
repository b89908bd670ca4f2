"""Czech token and sentence boundary rules."""

import re

from newsmill.languages.orthography import Orthography, parse_word_set

_SUBSTITUTES = str.maketrans("øèìùòïØÈÌÙÒÏ¹¾", "řčěůňďŘČĚŮŇĎšž")
# ISO-8859-2 has these letters where Latin-1 has symbols that are common in text.
_LATIN_2_SUBSTITUTES = str.maketrans("©®»«", "ŠŽťŤ")


def _restore_letters(text: str) -> str:
    """Repair a text that was decoded as Latin-1 throughout: it has ø and ì in place of ř and ě."""
    if not ("ø" in text and "ì" in text) or any(letter in text for letter in "řěčů"):
        return text
    return text.translate(_SUBSTITUTES | _LATIN_2_SUBSTITUTES if "¹" in text or "¾" in text else _SUBSTITUTES)


ORTHOGRAPHY = Orthography(
    restore_letters=_restore_letters,
    non_final_abbreviations=parse_word_set("""
        např tzv tj tzn resp popř příp mj zejm cca vč kupř srov zn ozn č čj čp čís sp čl odst písm str kap pozn
        sv bl ul nábř tř okr dr ing inž mgr bc mga bca mudr mvdr mddr judr phdr rndr paeddr pharmdr thdr rsdr doc
        prof akad genmjr genpor brig arm plk pplk mjr kpt npor por ppor nprap prap pprap nstržm stržm rtm nrtm rtn mr
        mrs ms mt vs tel angl lat franc čs čsl roz nar zvl př ev evid inv hl býv nr pí mezinár nár čes soc odb zast
        uh havl mor
    """),
    final_abbreviations=parse_word_set("""
        sb zák spol r s p m n l t a o j k z v d kr ml st jr sl mn ph.d csc drsc dis inc corp co ltd bros a.s s.r.o r.o
        o.p.s v.o.s s.p n.p o.s z.s pol roč vyd red hl.m m.č hr fr jos frant ant
    """),
    homographs=parse_word_set("max obr tab něm"),
    homographs_before_names=parse_word_set("nám gen arch tis mil mld val mar"),
    conjunctions=parse_word_set("a i ale nebo či"),
    sentence_starters=parse_word_set("""
        a aby ač ačkoli ačkoliv ale ani ano asi avšak až bez během bude budou byl byla byli bylo byly celkem celý co
        což další dále díky dnes do dodal dodala dokonce dosud druhý hlavní i já jak jako jde je jeden jedná jeho
        jejich její jen jenže jestliže ještě jinak již jsou k každý kde kdo kdy když ke kromě kvůli letos loni má mezi
        mimo může my na nad nakonec naopak například navíc ne nebo nejlepší nejvíce není než něco někteří některé nic
        nicméně nový nyní o oba obě od on ona oni ovšem po pak podle pokud policie poslední poté potom pouze pro
        proč proti proto protože první právě před přes přesto při přitom původně řekl řekla s se stejně ta tak také
        takže tam tato teď tehdy ten tento tím tito to tomu toto ty tyto u už uvedl uvedla v ve vedle většina více
        vláda však všechny všichni vyplývá z za zatím zatímco zároveň zde ze zbytek firma společnost lidé cena
        informoval informovala oznámil oznámila
    """),
    non_starters=parse_word_set("kč kčs czk eur usd gbp chf sk dm seč selč kwh mwh"),
    proper_name_pattern=re.compile(
        r"(?:Česk|Slovensk)\w+ (?:republi|televiz|národní bank|rozhlas|pošt|drá?h|spořiteln)|Spojen\w+ (?:stát|národ)"
        r"|Evropsk\w+ (?:uni|komis|parlament|centrální)|\w++(?<=[sc]ký) kraj\b|Velk\w+ Británi|Bíl\w+ d[ůo]m"
    ),
    club_abbreviations=parse_word_set("fc fk sk sc hc hfk fbc fsv"),
    letter_label_cues=parse_word_set("""
        skupina skupiny skupině skupinu skupinou vitamin vitaminu vitamín vitamínu typ typu třída třídy třídě sk
        kategorie kategorii serie série sérii plán plánu trasa trasy trase linka lince linky metra bod bodu varianta
        varianty variantu hepatitidy žloutenky žloutenkou písmeno písmenem sektoru bloku budově příloze
    """),
)
