import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  ssr: { resolve: { conditions: ['parlance-source', 'node'] } },
  test: {
    include: ['packages/*/test/**/*.test.ts', 'tools/**/*.test.ts'],
    globalSetup: ['tools/test-setup.ts'],
    reporters: ['default', fileURLToPath(new URL('tools/testing/skip-reporter.ts', import.meta.url))],
    // That reporter reads each skipped test's condition from its source.
    includeTaskLocation: true,
    // Generous: these only catch hangs. Speed is measured by the benchmarks.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    maxWorkers: 2,
  },
});
