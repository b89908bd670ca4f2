"""Errors of HTTP requests, by whether and when a retry can succeed."""

from newsmill.errors import NewsmillError


class FetchError(NewsmillError):
    """A URL could not be fetched. The message is a phrase that callers print after the URL."""


class RobotsDisallowedError(FetchError):
    """robots.txt disallows the URL."""


class TransientFetchError(FetchError):
    """A failure after which a later run may succeed."""


class NotFoundError(FetchError):
    """The status is 404, which sites also return for an article that they have listed but not yet published."""


class TooManyRedirectsError(TransientFetchError):
    """The redirect chain exceeds `MAX_REDIRECTS`."""


class WallError(TransientFetchError):
    """A wall, such as a consent page, was served instead of the content. The message starts with its kind."""


class HostUnavailableError(TransientFetchError):
    """The host must not be contacted for now, so no request was sent."""


class RetryableFetchError(TransientFetchError):
    """A failure after which a retry within seconds may succeed. `retry_after_seconds` is the server's Retry-After."""

    def __init__(self, message: str, retry_after_seconds: float = 0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds
