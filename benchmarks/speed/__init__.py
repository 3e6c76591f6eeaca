"""Times every public interface beside its fastest peer. Run `python -m benchmarks.speed --help`."""
