"""The report: aggregates from the table (`digest`), then content as plain data (`content`), then `html` or `text`."""
