// Writes the .d.ts files of the given packages from one compiler run. Checking types is left to `npm run typecheck`.
import { dirname, relative } from 'node:path';
import ts from 'typescript';

// TensorFlow.js's declarations need browser types that clash with TypeScript's own, which would fail a consumer's
// tsc. So the engine ships a copy without them.
const TFJS_COPY = 'packages/engine/dist/tfjs-types';
const TFJS_FILE = /^.*\/@tensorflow\/tfjs-core\/dist\//;
const TFJS_IMPORT = /(?<=(?:from |import\()["'])@tensorflow\/tfjs-core(?:\/dist\/([\w/]+))?(?=["'])/g;
const BROWSER_TYPE =
  /\b(?:HTML\w+Element|Image(?:Data|Bitmap)|WebGL(?:Texture|ContextAttributes|RenderingContext)|GPUBuffer|File|Storage|IDBFactory|Navigator|RequestInfo|Long)\b/g;

function write(path, text) {
  const relinked = text.replace(
    TFJS_IMPORT,
    (_, file = 'index') => `./${relative(dirname(path), `${TFJS_COPY}/${file}.js`)}`,
  );
  ts.sys.writeFile(path, relinked);
}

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
    write(path.replace(/^(.*packages\/[^/]+)\/src\//, '$1/dist/'), text),
  );
  if (diagnostics.length > 0)
    throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));

  if (!sources.some((source) => source.startsWith('packages/engine/'))) return;
  write(`${TFJS_COPY}/package.json`, '{ "type": "commonjs" }');
  for (const { fileName, text } of program
    .getSourceFiles()
    .filter(({ fileName }) => TFJS_FILE.test(fileName))) {
    write(
      fileName.replace(TFJS_FILE, `${TFJS_COPY}/`),
      text.replace(/^\/\/\/ <.*/gm, '').replace(BROWSER_TYPE, 'never'),
    );
  }
}
