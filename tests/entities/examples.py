"""A small synthetic Czech corpus."""

from itertools import product

PEOPLE = ["Jan Novák", "Petr Svoboda", "Eva Malá", "Karel Dvořák", "Hana Černá", "Josef Kučera"]
LOCATIONS = ["Praze", "Brně", "Ostravě", "Liberci", "Olomouci"]


def format_sentence(person, location):
    first_name, last_name = person.split()
    return f"Včera\tO\n{first_name}\tB-PER\n{last_name}\tI-PER\njednal\tO\nv\tO\n{location}\tB-LOC\n.\tO\n\n"


CONLL = "".join(format_sentence(*pair) for pair in product(PEOPLE, LOCATIONS))
