"""robots.txt parsing."""

import re

from protego import Protego

from newsmill.collect.http.client import ROBOT_NAME

_USER_AGENT_LINE = re.compile(r"^([ \t]*user-?[ ]?agent[ \t]*:[ \t]*)([a-z_-]+)[^\r\n]*", re.IGNORECASE | re.MULTILINE)


def parse_robots(rules: str) -> Protego:
    """Parse `rules`, matching whole product tokens as RFC 9309 requires.

    Protego alone would apply the group for `news`, and miss the group for `newsmill/1.0`.
    """
    return Protego.parse(
        _USER_AGENT_LINE.sub(
            lambda match: match[1] + (ROBOT_NAME if match[2].lower() == ROBOT_NAME else "other"), rules
        )
    )
