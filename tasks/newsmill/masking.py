"""Masking of the passwords and tokens in URLs."""

import re
from urllib.parse import urlsplit

MASK = "***"
_URL = re.compile(r"(?<![a-z0-9+.-])[a-z][a-z0-9+.-]*+://\S+", re.IGNORECASE)
# A secret access key may contain a slash, so only in an http(s) URL does one end the user information.
_USER_INFO = re.compile(r"^([\w+.-]+://)[^/?#]*@|^(?!https?:)([\w+.-]+://)[^/:@]*:[^@]*@", re.IGNORECASE)
_CONNECTION_ID = re.compile(r"(?!https?:)[\w+.-]+://[^/:@]+@[^?]*$", re.IGNORECASE)  # Airflow's, which is no secret.
_PARAMETER = re.compile(r"""(?<=[?&;])([^?&;=#]*+)=([^&;#]*?)(?=[&;#]|[:.,)'"]{1,3}$|$)""")
_CREDENTIAL_NAME = re.compile(
    r".*(token|secret|passw(or)?d|signature|credentials?|(api|access|auth|private)[_-]?key(id)?)"
    r"|auth(ori[sz]ation)?|pass|pwd|sig|jwt|heslo|jelszo",
    re.IGNORECASE,
)
# These parameters may also identify an article.
_AMBIGUOUS_NAME = re.compile(r".*(key|code|hash|session(_?id)?|klic|kulcs)|k|t|sid|access", re.IGNORECASE)
_PATH_WORD = re.compile(r"[\w-]{16,}")
_LETTER_THEN_DIGIT = re.compile(r"[a-zA-Z]\d")
_NUMBER_OR_NAME = re.compile(r"\d{0,9}|[a-z-]{1,20}")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def _is_random(value: str) -> bool:
    """Return whether `value` resembles a generated token rather than a slug, a date or a numeric id."""
    return bool(_UUID.search(value)) or (len(value) >= 16 and len(_LETTER_THEN_DIGIT.findall(value)) >= 3)


def remove_credentials(url: str) -> str:
    """Return `url` without user information and with credential values masked. Possible article ids are kept."""
    if "@" not in url and "=" not in url:
        return url
    return _PARAMETER.sub(
        lambda match: f"{match[1]}={MASK}" if _CREDENTIAL_NAME.fullmatch(match[1]) else match[0],
        _USER_INFO.sub(r"\1\2", url),
    )


def _is_possible_token(parameter: re.Match[str]) -> bool:
    return bool(_AMBIGUOUS_NAME.fullmatch(parameter[1])) or _is_random(parameter[2])


def remove_source_tokens(url: str, source_url: str) -> str:
    """Return `url` with the tokens masked that it repeats from `source_url`, as the links of a private feed do."""
    tokens = {match[2] for match in _PARAMETER.finditer(source_url) if _is_possible_token(match)}
    tokens |= set(filter(_is_random, _PATH_WORD.findall(urlsplit(source_url).path)))
    # A number or a plain word is more likely the id or the name of a section.
    for token in sorted(token for token in tokens if not _NUMBER_OR_NAME.fullmatch(token)):
        url = re.sub(rf"(?<=[=/]){re.escape(token)}(?=[&/]|$)", MASK, url)
    return url


def _mask_url(url: str, source_url: str | None) -> str:
    def mask_path_word(match: re.Match[str]) -> str:
        return MASK if _is_random(match[0]) and match[0] in (source_url or url) else match[0]

    url = _PARAMETER.sub(
        lambda match: f"{match[1]}={MASK}" if _is_possible_token(match) else match[0],
        url if _CONNECTION_ID.match(url) else remove_credentials(url),
    )
    *origin_parts, path = url.split("/", 3)
    return "/".join([*origin_parts, _PATH_WORD.sub(mask_path_word, path)])


def mask_secrets(text: str, source_url: str | None = None) -> str:
    """Return `text` for display, with every part of its URLs masked that may be a password or a token.

    With `source_url`, a random word in a path is taken for an article id unless that URL contains it too.
    """
    return _URL.sub(lambda match: _mask_url(match[0], source_url), text)
