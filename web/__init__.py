"""The web console: a JSON API, and pages that use it."""
