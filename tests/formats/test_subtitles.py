import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.formats.subtitles import extract_speech

TIMING = "00:00:01,000 --> 00:00:04,000"
WEBVTT = """WEBVTT
Kind: captions
Language: cs

STYLE
::cue { color: yellow }

3f2a9c1e-77b0-4d2e-9a10-5c6d7e8f9a0b/12-0
00:01.000 --> 00:04.000 align:start
<v Jana>Zítra&nbsp;bude pršet &amp; foukat.</v>

second cue
00:04.000 --> 00:06.000
&gt;&gt; Ve čtvrtek se <c.yellow>o</c>teplí.

NOTE checked by
the editor
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (WEBVTT, ["Zítra bude pršet & foukat.", "Ve čtvrtek se oteplí."]),
        (f'1\n{TIMING}\n{{\\an8}}<font face="Arial Narrow" size="18" color="#ffff00">Prší.</font>', ["Prší."]),
        (f"1\n{TIMING}\nZítra bude\npršet\n\n2\n{TIMING}\na foukat.", ["Zítra bude pršet a foukat."]),
        (f"1\n{TIMING}\nzítra prší\n2\n{TIMING}\npak sněží", ["zítra prší", "pak sněží"]),
        (f"1\n\n{TIMING}\n\nPrší.\n\n\n\n2\n\n{TIMING}\n\nSněží.", ["Prší.", "Sněží."]),
        (f"1\n{TIMING}\nBylo to v roce\n1989\n\n2\n{TIMING}\nv Praze.", ["Bylo to v roce 1989 v Praze."]),
        (f"WEBVTT\n\n{TIMING}\nBylo to v roce\n1989\n\n{TIMING}\nv Praze.", ["Bylo to v roce 1989 v Praze."]),
        (f"1\n{TIMING} X1:10 X2:90\n- Prší?\n- [smích] Ano.\n(potlesk)\n♪ ♪", ["Prší?", "Ano."]),
        (
            f"WEBVTT\n\n{TIMING}\n \nzítra<00:00:01.500><c> prší</c>\n\n{TIMING}\nzítra prší\npak sněží",
            ["zítra prší", "pak sněží"],
        ),
        ("[00:01.000 --> 00:04.000]  Prší.\n00:00:05 Sněží.", ["Prší.", "Sněží."]),
        ("\x1b[32mZítra\x1b[0m prší.", ["Zítra prší."]),
        ("<s> zítra <unk> prší </s>", ["zítra prší"]),
        ("MODERÁTOR: Prší?\nAno.\nNe.\n[SPEAKER_01]: Sněží.", ["Prší?", "Ano.", "Ne.", "Sněží."]),
        ("Předseda vlády Jan Novák: Děkuji.\nTo řekl Jan Novák: nikdy", ["Děkuji.", "To řekl Jan Novák: nikdy"]),
        ("Mluvčí 1: prší\nMluvčí 2: sněží", ["prší", "sněží"]),
        ("Jana: Prší?\nAno.\nNe.\nJana: Sněží.", ["Prší?", "Ano.", "Ne.", "Sněží."]),
        ("Poslanec Jan Novák (ODS): Děkuji.\nKis Anna 0:12\nKöszönöm.", ["Děkuji.", "Köszönöm."]),
    ],
)
def test_extract_speech_removes_structure_markup_and_labels(text, expected):
    assert extract_speech(text.split("\n")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Řekl: zítra prší.\nAno.\nNe.\nŘekl: „Sněží.“",
        "Program je tento: Rozpočet.\nZačneme v 10:30\n10:30 je pozdě.",
        "-5 stupňů je málo, 3 < 5 a 7 > 2.",
    ],
)
def test_extract_speech_keeps_plain_text(text):
    assert extract_speech(text.split("\n")) == text.split("\n")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(st.from_regex(r"[a-zčő]{1,8}( [a-zčő]{1,8}){0,3}\.", fullmatch=True), min_size=1, max_size=5),
    st.sampled_from(["", "WEBVTT\n\n"]),
    st.sampled_from(["\n", "\n\n", "\n\n\n"]),
)
def test_extract_speech_round_trips_cues(sentences, header, separator):
    cues = (f"{index}\n{TIMING}\n<i>{sentence}</i>" for index, sentence in enumerate(sentences))
    assert extract_speech((header + separator.join(cues)).split("\n")) == sentences
