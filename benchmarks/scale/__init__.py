"""The scale benchmark: pages, API calls and commands on a site with a thousand hours of audio."""
