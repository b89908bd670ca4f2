"""Reasons for rejecting a page. The values are stored and shown to users, so they must not change."""

from typing import Final


class RejectionReason:
    CONSENT_WALL: Final = "consent wall"
    PAYWALL: Final = "paywall"
    INTERSTITIAL: Final = "interstitial"
    LISTING: Final = "listing"
    FORUM_THREAD: Final = "forum thread"
    SITE_PAGE: Final = "site page"
    VIDEO_ITEM: Final = "video item"
    ERROR_PAGE: Final = "error page"
    TOO_SHORT: Final = "too short"
    TOO_LARGE: Final = "too large"
    TOO_DEEP: Final = "too deeply nested"
    REPLACED: Final = "replaced"  # By a newer revision under another scheme, or with or without `www.`.
    NO_TEXT: Final = "no text field"


WALL_REASONS: Final = (RejectionReason.CONSENT_WALL, RejectionReason.PAYWALL, RejectionReason.INTERSTITIAL)
