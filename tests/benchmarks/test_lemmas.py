import sys

from benchmarks import lemmas


def test_lemmas_benchmark_prints_accuracy_and_speed(tmp_path, monkeypatch, capsys):
    empty_columns = "\t_" * 7
    (treebank := tmp_path / "test.conllu").write_text(f"1\tvlády\tvláda{empty_columns}\n2\t.\t!{empty_columns}\n")
    (text_path := tmp_path / "text.txt").write_text("Vláda jednala v Praze.\n")
    monkeypatch.setattr(sys, "argv", ["lemmas", f"cs:{treebank}", "--text", f"cs:{text_path}"])
    # Timing real subprocesses would start twelve interpreters, and could divide by zero on so short a text.
    monkeypatch.setattr(lemmas, "measure_command_seconds", lambda command: 1.5 if str(text_path) in command else 0.5)
    lemmas.main()
    output = capsys.readouterr().out
    assert f"| {tmp_path.name} | 2 | 0.500 | 0.500 | 1.000 | 1.000 |" in output
    assert "| cs | 4 | newsmill | 0.500 | 4.0 |" in output


def test_measure_command_seconds_times_newsmill_subprocess():
    assert lemmas.measure_command_seconds([*lemmas.NEWSMILL_COMMAND, "lemmatise", "--help"]) > 0
