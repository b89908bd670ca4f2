"""Words that are misleading evidence of an article's topic, and words that locate an article."""

# Valid section names that running text mostly uses in another sense or incidentally.
AMBIGUOUS_KEYWORDS = {
    "cs": """společnost práce svět zahraničí žena on ona právo dítě rodina rodič vztah realita slavný tisk technika
          obrana energie ministr vláda zákon firma médium historie obchod
          zaměstnanec výstava cizinec mobil galerie""",
    "hu": """világ külföld munka jog múlt otthon család gyerek szülő miniszter kormány törvény cég üzlet természet szem
          sorozat túra étel karácsony főút igazgatóság facebook instagram államtitkár dolgozó környezet ünnep technika
          gazdaság gazdasági politikai személyautó gépkocsi valuta tragédia galéria""",
    "en": "world work international family child law press minister government company space game date park",
}
# Prefixes of words that start like a keyword but are unrelated to it: `odborník` is not a form of `odbory`.
UNRELATED_PREFIXES = {
    "cs": """bleskov cukrovin dopravit dostihn formula formulá formulo hospodař hospodář inteligentn kolonie novink
          objev odborn odpadn plastick plastik podnikn princip přístavb převratn recesist rozvodn seznamovat slavn
          vztahova zastupiteln""",
    "hu": """csalód egyetemb egyetemes energikus felvétel hercegovin hiteles hiteltelen intel kölcsönhat kölcsönös
          könyvel könyvvizsg korántsem levesz mobilit nappal orvosol profitál sorozatgyárt sorozatos sorozatú szektor
          természet tudósít villamosít vizsgál vonatkoz""",
}
# Languages that write compounds as one word, with the head last: `gyermekkórház` is a `kórház`.
COMPOUNDING_LANGUAGES = frozenset({"hu"})
# Keywords that describe a whole news site, never a single article.
GENERIC_SITE_KEYWORDS = frozenset(
    {"news", "breaking news", "latest news"}
    | {"zprávy", "zpravodajství", "aktuální zprávy", "zpravodajský server"}
    | {"hírek", "friss hírek", "legfrissebb hírek", "hírportál", "napilap"}
)
# Tags, without accents, that publishers attach to any article that involves their subject, by the shipped topic that
# they do not prove. Another topic with such a name or keyword is the user's, and the tag is its label.
BROAD_KEYWORDS = {
    "family": ("children", "deti", "dite", "rodice", "gyerek", "gyerekek", "szulok"),
    "lifestyle": ("zena", "zeny"),
    "youth": ("mladez", "fiatalok"),
    "disasters": ("tragedie", "tragedia"),
    "environment": ("kornyezet",),
    "history": ("mult",),
}
# Prefixes of the lemmas that locate an article in the language's own country, and abroad. Avoid those of frequent
# unrelated words, such as `ods` of `odsoudit` and `irán` of `irány`.
DOMESTIC_PLACE_PREFIXES = {
    "cs": """česk čech čr tuzem praha pražs brno brněn ostrav plzeň olomouc liberec pardubic zlín hradec jihlav ústí
          morav budějov karlovar vysočin středočes jihočes kraj kč čssd babiš""",
    "hu": """magyar budapest hazai itthon debrecen szeged pécs győr miskolc fehérvár kecskemét nyíregyház balaton
          vármegye forint fidesz orbán országgyűlés ferencváros fradi újpest""",
}
FOREIGN_PLACE_PREFIXES = {
    "cs": """americ usa washington rusk moskv kreml ukrajin kyjev němec berlín franc paříž brit angli londýn ital itál
          španěl madrid polsk varšav slovensk bratislav rakous vídeň maďar čína číns peking japon korej izrael írán irák
          indie indii indií indick irác sýri syrs egypt turec řeck srbs bělorus afghán pákist brazil brazíl
          kanad austral austrál švéd finsk nizozem belgi švýcar portugal rumun bulhar chorvat mexi argentin afri
          tamní""",
    "hu": """amerika usa washington orosz moszkv kreml ukrán ukrajn kijev német berlin franci párizs brit angol angli
          london olasz spanyol madrid lengyel varsó szlovák pozsony osztrák ausztri bécs cseh kína peking japán korea
          india izrael iráni iránb teherán irak szíria egyiptom török görög szerb fehérorosz afgán pakisztán brazil
          brazíl kanad ausztrál svéd finn holland belga svájc portugál román bolgár horvát mexikó argentin afrika""",
}
