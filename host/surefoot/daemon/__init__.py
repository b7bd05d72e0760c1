"""The long-running host: it owns the devices, and serves an HTTP API and a page."""
