// An editor shows a doc comment, or a deprecation, for every name that a user can import.
import { existsSync, readdirSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';

const entries = readdirSync('packages')
  .flatMap((name) => ['index', 'plugin'].map((entry) => `packages/${name}/src/${entry}.ts`))
  .filter((path) => existsSync(path));

const options = {
  module: ts.ModuleKind.NodeNext,
  customConditions: ['parlance-source'],
  noLib: true,
  types: [],
};
// Reading the dependencies' types would take ten times as long.
const host = ts.createCompilerHost(options);
const read = host.getSourceFile.bind(host);
host.getSourceFile = (path, ...rest) => (path.includes('/node_modules/') ? undefined : read(path, ...rest));
const program = ts.createProgram(entries, options, host);
const checker = program.getTypeChecker();

/** Whether the name has a comment where it is declared, or where it is passed on. */
function isDocumented(symbol: ts.Symbol | undefined): boolean {
  if (!symbol) return false;
  const nodes = symbol.declarations ?? [];
  if (nodes.some((node) => ts.getJSDocCommentsAndTags(node).length > 0)) return true;
  return (
    Boolean(symbol.flags & ts.SymbolFlags.Alias) && isDocumented(checker.getImmediateAliasedSymbol(symbol))
  );
}

test.each(entries)('every export of %s has a doc comment', (entry) => {
  const exports = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!);
  expect(exports.length).toBeGreaterThan(0);
  expect(
    exports
      .filter((symbol) => !isDocumented(symbol))
      .map(({ name }) => name)
      .join(' '),
  ).toBe('');
});
