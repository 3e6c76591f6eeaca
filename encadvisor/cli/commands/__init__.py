"""One module a command, each with `run(arguments)`, which may return an exit status."""
