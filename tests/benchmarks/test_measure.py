import time

from benchmarks.measure import measure_cpu_seconds, print_table


def test_print_table_formats_numbers_by_magnitude(capsys):
    print_table(("a", "b"), [("text", 12345), (0.12345, 12.345), (1234.5678, None)])
    assert (
        capsys.readouterr().out == "| a | b |\n| --- | --- |\n| text | 12,345 |\n| 0.123 | 12.3 |\n| 1,235 | None |\n\n"
    )


def test_measure_cpu_seconds_excludes_sleep():
    assert measure_cpu_seconds(lambda: time.sleep(0.3)) < 0.25
