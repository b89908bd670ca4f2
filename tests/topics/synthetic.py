"""Synthetic articles whose topics are identified by random words that the starter model does not know."""

import random
from string import ascii_lowercase

from newsmill.topics.examples import Example, Text


def generate_words(subject, count=12):
    rng = random.Random(subject)
    return ["".join(rng.choices(ascii_lowercase, k=9)) for _ in range(count)]


def generate_text(*subjects, seed=0):
    rng = random.Random(f"{subjects} {seed}")
    words = rng.choices(generate_words("filler", 300), k=40)
    words += [word for subject in subjects for word in rng.choices(generate_words(subject), k=10)]
    rng.shuffle(words)
    return Text(" ".join(words[:4]), " ".join(words[4:]) + ".")


def generate_examples(subjects, count_per_subject, first_seed=0):
    """Generate `count_per_subject` examples for each entry of `subjects`, a space-separated list of topics."""
    return [
        Example(generate_text(*subject.split(), seed=seed), frozenset(subject.split()))
        for seed in range(first_seed, first_seed + count_per_subject)
        for subject in subjects
    ]
