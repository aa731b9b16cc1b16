"""One self-contained HTML file of a study's findings, to publish from."""
