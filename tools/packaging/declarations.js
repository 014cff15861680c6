// Writes the .d.ts files of all packages from one compiler run. Checking types is left to `npm run typecheck`.
import ts from 'typescript';

export function emitDeclarations(sources) {
  const { config } = ts.readConfigFile('tsconfig.base.json', ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, process.cwd());
  const program = ts.createProgram(sources, {
    ...options,
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
  });
  const { diagnostics } = program.emit(undefined, (path, text) =>
    ts.sys.writeFile(path.replace(/^(.*packages\/[^/]+)\/src\//, '$1/dist/'), text),
  );
  if (diagnostics.length > 0)
    throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
}
