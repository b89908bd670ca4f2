import json

import pytest

from benchmarks.normalise import main

TREEBANK = """\
# text = Vláda má dvě koruny.
1\tVláda\tvláda\tNOUN\t_\t_\t_\t_\t_\t_
2\tmá\tmít\tVERB\t_\t_\t_\t_\t_\t_
3\tdvě\tdva\tNUM\t_\t_\t_\t_\t_\t_
4\tkoruny\tkoruna\tNOUN\t_\t_\t_\t_\t_\t_
5\t.\t.\tPUNCT\t_\t_\t_\t_\t_\t_

# text = Praha čeká.
1\tPraha\tPraha\tPROPN\t_\t_\t_\t_\t_\t_
2\tčeká\tčekat\tVERB\t_\t_\t_\t_\t_\t_
3\t.\t.\tPUNCT\t_\t_\t_\t_\t_\t_
"""


def test_benchmark_reports_accuracy_and_throughput(tmp_path, capsys):
    pytest.importorskip("num2words")
    treebank_path, articles_path = tmp_path / "test.conllu", tmp_path / "articles.jsonl"
    treebank_path.write_text(TREEBANK, encoding="utf-8")
    articles_path.write_text(json.dumps({"text": "Vláda má 2 koruny. Praha čeká. " * 50}) + "\n")

    main([f"cs:{treebank_path}", f"cs:{articles_path}"])

    accuracy_table, tagger_table, throughput_table = capsys.readouterr().out.strip().split("\n\n")
    assert accuracy_table.endswith("/test.conllu | 1 | 1.000 | 0.000 | 1.000 | 1.000 | 0.500 |")
    assert tagger_table.splitlines()[-1].split(" | ")[0].endswith("/test.conllu")
    assert 0 < float(tagger_table.splitlines()[-1].split(" | ")[1]) <= 1
    rows = [line.strip("| ").split(" | ") for line in throughput_table.splitlines()[2:]]
    assert [operation for _, operation, _ in rows] == [
        "tokenise",
        "split_sentences",
        "normalise_texts",
        "verbalise_texts, 20 entries",
        "verbalise_texts, 200,000 entries",
        "num2words",
    ]
    assert all(float(words_per_second.replace(",", "")) > 0 for *_, words_per_second in rows)
