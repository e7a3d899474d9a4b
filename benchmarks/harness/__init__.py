"""Infrastructure that the benchmarks and the tests share: servers, cached models and results."""
