"""Removal of the lines and fragments that sites style like article text: labels, links and the residue of embeds."""

import re

from newsmill.languages.page_phrases import compile_phrase_pattern

_MAX_BOILERPLATE_CHARACTERS = 300
_JSON_OR_URL = re.compile(r'\[?\{"|https?://\S+$|\{\{.*\}\}$')
# The line under an embedded post: "— Town Office (@townoffice) March 4, 2024".
_POST_ATTRIBUTION = re.compile(r"(?:^|(?<=\s))[—–-] ?[^—–]{0,60}\(@\w+\),? [^()]{0,20}\d{4}[^()]{0,18}$")
_POST_URL = re.compile(r" ?(?:(?:https?://)?pic\.(?:twitter|x)\.com|https?://t\.co)/\w+")
# A shortcode that the site's content management system did not expand. A caption's or embed's content goes with it.
_SHORTCODE = re.compile(
    r"\[(caption|embed|video|audio|youtube)\b[^\[\]]{0,300}\][^\[\]]{0,500}\[/\1\]"
    r"|\[/?(?:caption|embed|gallery|youtube|vc_\w+|et_pb_\w+)\b[^\[\]]{0,300}\]|\[[a-z_-]+ [a-z_]+=[^\[\]]{1,300}\]"
)


def _is_boilerplate(line: str, link_share: float) -> bool:
    if _JSON_OR_URL.match(line):
        return True
    if len(line) > _MAX_BOILERPLATE_CHARACTERS:
        return False
    lowercase_line = line.lower()
    if compile_phrase_pattern("boilerplate_lines").fullmatch(lowercase_line):
        return True
    if compile_phrase_pattern("embed_notices").match(lowercase_line):
        return True
    template = r"\W*{}\b" if link_share > 0.3 else r"\W*{}\s*(?::|\W*$)"
    return bool(compile_phrase_pattern("related_link_labels", template).match(lowercase_line))


def remove_boilerplate(line: str, link_share: float = 0) -> str:
    """Return `line` without the residue of embeds, or an empty string if all of it is boilerplate."""
    if "(@" in line:
        line = _POST_ATTRIBUTION.sub("", line).strip()
    if ".co" in line:
        line = _POST_URL.sub("", line).strip()
    if "[" in line:
        line = " ".join(_SHORTCODE.sub(" ", line).split())
    return "" if _is_boilerplate(line, link_share) else line
