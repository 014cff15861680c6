// Within a package, folders that lie side by side do not import each other in a circle, not even for types.
import { readFileSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** `sources` holds each file's text by its path. A circle is given as the imports that make it. */
function circlesIn(sources: Record<string, string>): string[] {
  const edges = new Map<string, Map<string, string>>();
  for (const [file, text] of Object.entries(sources)) {
    for (const [, specifier] of text.matchAll(/(?:from |import\()'(\.[^']*)'/g)) {
      const target = posix.join(posix.dirname(file), specifier);
      const paths = [file, target].map((path) => posix.dirname(path).split('/'));
      const depth = paths[0].findIndex((name, level) => name !== paths[1][level]);
      if (depth < 0 || depth >= paths[1].length) continue;
      const [from, to] = paths.map((path) => path.slice(0, depth + 1).join('/'));
      edges.set(from, (edges.get(from) ?? new Map()).set(to, `${file} → ${target}`));
    }
  }
  // Each circle is found once, from its first folder in alphabetical order.
  const follow = (start: string, visited: string[], imports: string[]): string[] =>
    [...(edges.get(visited.at(-1)!) ?? [])].flatMap(([next, edge]) => {
      if (next === start) return [...imports, edge].join(', ');
      return next < start || visited.includes(next)
        ? []
        : follow(start, [...visited, next], [...imports, edge]);
    });
  return [...edges.keys()].flatMap((start) => follow(start, [start], []));
}

test.each(readdirSync('packages'))('the folders of %s form no circle', (name) => {
  const root = `packages/${name}/src`;
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.ts'),
  );
  const sources = files.map((file) => [`src/${file}`, readFileSync(`${root}/${file}`, 'utf8')]);
  expect(circlesIn(Object.fromEntries(sources))).toEqual([]);
});

test('the check finds a circle of three folders', () => {
  const sources = {
    'src/a/one.ts': "import type { B } from '../b/deep/two.js';",
    'src/b/deep/two.ts': "await import('../../c/three.js');",
    'src/c/three.ts': "export * from '../a/other.js';",
  };
  expect(circlesIn(sources)).toHaveLength(1);
  expect(circlesIn({ ...sources, 'src/c/three.ts': "import { x } from '../index.js';" })).toEqual([]);
});
