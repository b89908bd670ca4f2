import pytest

from newsmill.pronunciation.model import get_phonology


@pytest.fixture
def pronounce(newsmill, tmp_path):
    def run_command(words, *options, **files):
        for name, content in {"words": words, **files}.items():
            (tmp_path / name).write_text(content)
        file_options = [argument for name in files for argument in (f"--{name}", tmp_path / name)]
        return newsmill("pronounce", "--lang", "cs", tmp_path / "words", *options, *file_options)

    return run_command


def build_mapping(**symbols):
    return "".join(f"{phone}\t{symbols.get(phone, phone.upper())}\n" for phone in get_phonology("cs").inventory)


def test_pronounce_writes_variants_and_marks_guesses(pronounce):
    result = pronounce("pes\t12\n\nv --\nWhit\n", "--mark-guesses")
    *lines, last_line = result.out.splitlines()[:5]
    assert lines == ["pes\tp ɛ s", "v\tv", "v\tf", "v\tv ɛː"]
    assert last_line.split("\t")[::2] == ["Whit", "guess"]
    assert 'skipped "--"' in result.err


def test_phones_option_selects_symbols(pronounce):
    assert pronounce("čtyři hrad", "--phones", "X-SAMPA").out == "čtyři\ttS t I r_r I\nhrad\th\\ r a t\n"
    assert pronounce("pes", phones=build_mapping(ɛ="e e", s="")).out == "pes\tP e e\n"


@pytest.mark.parametrize(
    "dictionary",
    [
        "Xiaomi\tʃ a o m ɪ\npes\tp a s\n",
        "<unk> SPN\nxiaomi S a o m I\npes p a s\n",
        "word;pronunciation\nxiaomi;šaomi\npes;pas\n",
        "xiaomi šaomi\npes\tp a s\n",
    ],
)
def test_dictionary_overrides_rules(pronounce, dictionary):
    result = pronounce("xiaomi Pes", "--phones", "x-sampa", "--mark-guesses", dictionary=dictionary)
    assert result.out == "xiaomi\tS a o m I\nPes\tp a s\n"


@pytest.mark.parametrize(
    ("options", "files", "message"),
    [
        (["--lang", "de"], {}, 'must be cs or hu for pronunciations, not "de"'),
        (["--phones", "arpabet"], {}, 'path of a table, not "arpabet"'),
        ([], {"phones": "a\tA\n"}, "has no row for these phones: aː iː"),
        ([], {"phones": build_mapping() + "g\tq\n"}, 'phone "g" is already mapped'),
        ([], {"dictionary": "pes\tp a s\nles\tl Q s\n"}, 'line 2: "Q" in the entry for "les"'),
        ([], {"dictionary": "pes\n"}, 'line 1: "pes" has no phones'),
        ([], {"dictionary": ""}, "has no entries"),
    ],
)
def test_invalid_option_names_cause(pronounce, options, files, message):
    result = pronounce("pes", *options, **files)
    assert (result.code, result.out) == (1, "")
    assert message in result.err
