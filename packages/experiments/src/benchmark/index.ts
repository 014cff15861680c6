export { type BenchmarkChanges, type BenchmarkConfig, builtInBenchmarks, loadBenchmark } from './config.js';
export { type BenchmarkOptions, type BenchmarkResult, runBenchmark } from './run-benchmark.js';
