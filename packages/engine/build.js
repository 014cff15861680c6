// Bundles tfjs-core with tfjs-node-gpu's backend and kernels into vendor/tfjs.cjs, so that users never install
// tfjs-node-gpu: its install script downloads an old TensorFlow, and its index loads a native add-on.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { fetchSource } from '../../tools/packaging/fetch-source.js';
import { readJson } from '../../tools/packaging/workspaces.js';

const BACKEND = '@tensorflow/tfjs-node-gpu';

const folder = fileURLToPath(new URL('.', import.meta.url));
const { version, integrity } = readJson(`${folder}package.json`).bundledSources[BACKEND];
const backendFolder = fetchSource(`${BACKEND}@${version}`, integrity);

const ENTRY = `
  export * as tf from '@tensorflow/tfjs-core';
  import '@tensorflow/tfjs-core/dist/register_all_gradients';
  import '@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops';
  import '@tensorflow/tfjs-node-gpu/src/register_all_kernels';
  export { NodeJSKernelBackend } from '@tensorflow/tfjs-node-gpu/src/nodejs_kernel_backend';
`;

const REPLACEMENTS = {
  // Node 23 removed these two from util.
  util: 'export const isArray = Array.isArray, isNullOrUndefined = (value) => value == null;',
  // Only SavedModel loading and tf.io use these.
  './proto/api_pb': '',
  'node-fetch': '',
};

const NOTICE = `/*! Contains TensorFlow.js 4.22 (tfjs-core, tfjs-node-gpu), Copyright Google LLC, and long.js, Copyright
 * Daniel Wirtz, both under the Apache License 2.0 (http://www.apache.org/licenses/LICENSE-2.0); and seedrandom,
 * Copyright David Bau, under the MIT licence. Changed: bundled, with SavedModel and network loading left out. */`;

await build({
  stdin: { contents: ENTRY, resolveDir: folder },
  outfile: `${folder}vendor/tfjs.cjs`,
  bundle: true,
  platform: 'node',
  mainFields: ['module', 'main'],
  alias: { '@tensorflow/tfjs': '@tensorflow/tfjs-core', [BACKEND]: backendFolder },
  ignoreAnnotations: true,
  tsconfigRaw: { compilerOptions: { useDefineForClassFields: false } },
  legalComments: 'eof',
  banner: { js: NOTICE },
  logLevel: 'error',
  plugins: [
    {
      name: 'replacements',
      setup(bundler) {
        bundler.onResolve({ filter: /^(util|node-fetch|\.\/proto\/api_pb)$/ }, ({ path, importer }) =>
          path !== 'util' || importer.includes('tfjs-node-gpu') ? { path, namespace: 'replaced' } : undefined,
        );
        bundler.onLoad({ filter: /./, namespace: 'replaced' }, ({ path }) => ({
          contents: REPLACEMENTS[path],
        }));
      },
    },
  ],
});
