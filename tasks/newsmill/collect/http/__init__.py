"""HTTP requests, robots.txt and the SSRF guard."""
