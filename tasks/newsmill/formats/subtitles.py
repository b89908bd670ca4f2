"""Extracts the spoken text of SubRip and WebVTT subtitles and of transcripts."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence

_TIME = r"\d{1,3}(?::\d\d?){1,3}(?:[.,]\d{1,3})?"
_TIMING_LINE = re.compile(rf"\s*{_TIME}\s*--?>\s*{_TIME}(?:\s+\w+:\S+)*\s*")
_NON_CUE_BLOCK = re.compile(r"WEBVTT\b.*|NOTE(?:\s.*)?|STYLE\s*|REGION\s*")
_INLINE_TIMESTAMP = re.compile(rf"<{_TIME}>")
_STYLE_MARKUP = re.compile(
    rf"\x1b\[[\d;]*m|</?(?:[biuc]|font|ruby|lang)\b[^<>]*>|<{_TIME}>|\{{(?:\\|[yY]:|/?[biu]\}})[^{{}}]*\}}?"
)
# Ruby text, other tags, language-model symbols such as `<unk>`, and descriptions of sounds.
_NON_SPEECH = re.compile(r"<rt>[^<>]*|</?\w[^<>]*>|\[[^\[\]]*\]:?|\\[Nnh]|[♪♫]")
_PARENTHESISED_LINE = re.compile(r"\([^()]*\)\.?")
_LINE_PREFIX = re.compile(rf"(?:\(?{_TIME}\)?(?: ?(?:-->|[-–]) ?{_TIME})? (?![a-zá-ž]))?(?:>>+ ?|[-–—] ?(?!\d))?")
_SPEAKER_LABEL = re.compile(
    rf"(?P<name>[^\W\d_][\w.'’-]{{0,30}}(?: [\w.'’-]{{1,30}}){{0,5}}?)(?: \([^()]{{1,40}}\))?(?: ?:(?: |$)| {_TIME}$)"
)
_SENTENCE_END = re.compile(r"[.!?…][\"'“”»«)]*$")
_MIN_TERMINATED_FRACTION = 0.1  # Automatic captions have no punctuation.
_MIN_LABELLED_FRACTION = 0.5


def extract_speech(lines: Sequence[str]) -> list[str]:
    """Return the text of `lines` without subtitle structure, markup and speaker labels.

    Cues are joined into whole sentences if the subtitles have punctuation. Other text keeps its line breaks.
    """
    if not any(map(_TIMING_LINE.fullmatch, lines)):
        return _remove_speaker_labels([_remove_markup(line) for line in lines if not line.startswith("WEBVTT")])
    cues = [list(filter(None, map(_remove_markup, cue))) for cue in _parse_cues(lines)]
    if any(map(_INLINE_TIMESTAMP.search, lines)):
        cues = list(_remove_rolled_lines(cues))
    cue_lines = _remove_speaker_labels([line for cue in cues for line in cue])
    is_terminated = [bool(_SENTENCE_END.search(line)) for line in cue_lines]
    if sum(is_terminated) < _MIN_TERMINATED_FRACTION * len(cue_lines):
        return cue_lines
    separators = ["\n" if is_sentence_end else " " for is_sentence_end in is_terminated]
    return "".join(map(str.__add__, cue_lines, separators, strict=True)).strip().splitlines()


def _parse_cues(lines: Sequence[str]) -> list[list[str]]:
    """Return the payload lines of each cue, also if blank lines between cues are missing or doubled."""
    cues: list[list[str]] = []
    is_webvtt = next(filter(str.strip, lines)).startswith("WEBVTT")
    is_in_cue, starts_block, has_identifier = False, True, False
    for line in lines:
        if _TIMING_LINE.fullmatch(line):
            # WebVTT cues need no number, so digits before a blank line are speech.
            last_line = cues[-1][-1].strip("\ufeff \t") if cues and cues[-1] else ""
            if has_identifier or (last_line.isdigit() and not (is_webvtt and starts_block)):
                cues[-1].pop()
            cues.append([])
            is_in_cue, has_identifier = True, False
        elif line.strip():
            is_in_cue &= not (is_webvtt and starts_block and _NON_CUE_BLOCK.fullmatch(line))
            has_identifier = is_webvtt and is_in_cue and starts_block
            if is_in_cue:
                cues[-1].append(line)
        starts_block = not line.strip() and not (is_in_cue and not cues[-1] and line)
    return cues


def _remove_markup(line: str) -> str:
    text = " ".join(html.unescape(_NON_SPEECH.sub(" ", _STYLE_MARKUP.sub("", line))).split())
    text = _LINE_PREFIX.sub("", text.translate(dict.fromkeys(map(ord, "\u200e\u200f\ufeff"))), count=1)
    return "" if _PARENTHESISED_LINE.fullmatch(text) else text


def _remove_rolled_lines(cues: Sequence[list[str]]) -> Iterator[list[str]]:
    """Remove the line with which each cue of roll-up captions repeats the end of the previous cue."""
    last_line = None
    for cue in filter(None, cues):
        yield cue[1:] if cue[0] == last_line else cue
        last_line = cue[-1]


def _remove_speaker_labels(lines: Sequence[str]) -> list[str]:
    """Return the non-empty `lines` without labels. Speech such as "Řekl: ano" has the same form as a label."""
    lines = list(filter(None, lines))
    matches = [match if line[0].isupper() and (match := _SPEAKER_LABEL.match(line)) else None for line in lines]
    name_counts = Counter(match["name"] for match in matches if match)
    is_labelled = name_counts.total() > max(_MIN_LABELLED_FRACTION * len(lines), 1)

    def is_label(match: re.Match[str]) -> bool:
        name, words = match["name"], match["name"].split()
        next_character = match.string[match.end() : match.end() + 1]
        precedes_sentence = not next_character.islower() and next_character not in ("„", '"')
        if name.isupper():
            return True
        if len(words) > 1 and all(word[0].isupper() for word in words[-2:]):
            # A lower-case word belongs to a title ("Předseda vlády Jan Novák:") or a clause ("To řekl Jan Novák:").
            return precedes_sentence or not any(map(str.islower, words))
        is_short_name = len(words) == 1 or (len(words) == 2 and words[1].isdigit())
        return is_short_name and (is_labelled or (name_counts[name] > 1 and precedes_sentence))

    texts = (
        line[match.end() :] if match and is_label(match) else line for line, match in zip(lines, matches, strict=True)
    )
    return list(filter(None, texts))
