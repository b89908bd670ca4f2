import re
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.errors import NewsmillError
from newsmill.formats.tables import write_table
from newsmill.topics.taxonomy.tree import SHIPPED_TREE_PATH, Topic, Tree, fold_phrase, load_shipped_tree
from newsmill.topics.taxonomy.tree_file import format_tree_rows, read_tree

TREE = load_shipped_tree()
HEADER = "key,parent,iptc,name_cs,keywords_cs\n"


def test_shipped_tree_is_complete_and_valid():
    assert read_tree(SHIPPED_TREE_PATH).dump() == TREE.dump()
    assert len(TREE.get_children()) == 32
    assert len(TREE.topics) > 450
    assert all(topic.names.keys() == {"en", "cs", "hu"} for topic in TREE.topics.values())
    assert TREE.get_ancestors("solar") == ("renewables", "energetics", "industry")


def test_shipped_keywords_are_unambiguous():
    keys_by_phrase = defaultdict(set)
    for language in TREE.languages:
        for phrase, key in [*TREE.get_phrases(language), *zip(TREE.topics, TREE.topics, strict=True)]:
            keys_by_phrase[fold_phrase(phrase)].add(key)
    assert {phrase: keys for phrase, keys in keys_by_phrase.items() if len(keys) > 1} == {}


@pytest.mark.parametrize(
    ("name", "key", "descendant", "unrelated_key"),
    [
        ("Sport", "sport", "football", "fitness"),
        ("POČASÍ", "weather", "storms", "climate"),
        ("zdravotnictvi", "health", "hospitals", "nutrition"),
        ("közlekedés", "transport", "railways", "car-industry"),
        ("školství", "education", "universities", "science"),
        ("energetika", "energetics", "solar", "mining"),
        ("kultura", "culture", "theatre", "television"),
        ("kriminalita", "crime", "murder", "road-accidents"),
        ("zemědělství", "agriculture", "livestock", "food-industry"),
    ],
)
def test_common_tag_resolves_to_expected_subtree(name, key, descendant, unrelated_key):
    assert TREE.resolve_key(name) == key
    assert descendant in TREE.get_subtree(key)
    assert unrelated_key in TREE.topics.keys() - TREE.get_subtree(key)


@pytest.mark.parametrize(("name", "hint"), [("počasím", 'did you mean "počasí"'), ("qqq", "tree show"), ("", "tree")])
def test_resolve_key_gives_hint_for_unknown_topic(name, hint):
    with pytest.raises(NewsmillError, match=hint):
        TREE.resolve_key(name)


def test_resolve_key_disambiguates_by_language():
    tree = Tree([Topic("bridges", None, {"cs": "most"}), Topic("today", None, {"hu": "most"})])
    assert tree.resolve_key("most", "hu") == "today"
    with pytest.raises(NewsmillError, match="bridges and today"):
        tree.resolve_key("most")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            HEADER + "energy,,,,\nsolar,enrgy,,,",
            'line 3: "solar" has the unknown parent "enrgy". Did you mean "energy"?',
        ),
        (HEADER + "a,,,,\nA,,,,", 'line 3: the key "a" is already on line 2'),
        (HEADER + "a,b,,,\nb,a,,,", 'line 2: "a" is its own ancestor'),
        (HEADER + "a,,,,\nb,a,,,\nc,b,,,\nd,c,,,\ne,d,,,", 'line 6: "e" is 5 levels deep'),
        (HEADER + "a,,,Hokej,\nb,,,,puk; hokej", 'line 3: "hokej" (cs) also belongs to "a" on line 2'),
        (HEADER + "a b,,,,", 'line 2: "a b" is not a valid key'),
        (HEADER + "a,,sport,,", 'line 2: "sport" is not an IPTC code'),
        (HEADER + "a,,,hokej,puk,led", "line 2: the row has more cells"),
        ("key,parent,keyword_cs\na,,puk", 'unknown column "keyword_cs"'),
        ("sport\nweather", "no header"),
        (HEADER, "0 topics"),
    ],
)
def test_read_tree_reports_error_with_line_number(tmp_path, text, message):
    (tmp_path / "tree.csv").write_text(text, encoding="utf-8")
    with pytest.raises(NewsmillError, match=re.escape(message)):
        read_tree(tmp_path / "tree.csv")


def test_read_tree_accepts_spreadsheet_export(tmp_path):
    text = (
        "Témata;;;\r\nKey;Parent;IPTC;Keywords CS;Remarks\r\n;;;\r\nFilm;arts;;kino, režisér\r\narts;;1000000;umění;ok"
    )
    (tmp_path / "tree.csv").write_bytes(text.encode("cp1250"))
    assert list(read_tree(tmp_path / "tree.csv").topics.values()) == [
        Topic("arts", None, {}, {"cs": ("umění",)}, "medtop:01000000"),
        Topic("film", "arts", {}, {"cs": ("kino", "režisér")}),
    ]


@given(st.lists(st.from_regex(r"[=a-zž\"][a-zž,;\"]{0,5}", fullmatch=True), min_size=1, max_size=8), st.randoms())
def test_tree_round_trips_through_table_and_json(tmp_path_factory, names, rng):
    tree = Tree(
        Topic(
            f"t{index}",
            rng.choice([None, "t0"]) if index else None,
            {"cs": f"{name} {index}"},
            {"cs": (f"k{index}", f"l{index}")},
        )
        for index, name in enumerate(names)
    )
    path = tmp_path_factory.getbasetemp() / "tree.csv"
    write_table(path, format_tree_rows(tree))
    assert read_tree(path).topics == Tree.load(tree.dump()).topics == tree.topics
