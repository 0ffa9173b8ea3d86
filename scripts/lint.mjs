// Checks the formatting and style of all code, and the types of the source.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { environment } from './python.mjs';
import { fail, root, run } from './shell.mjs';

// A folder under src/ may import only from those before it.
const LAYERS = [
  'base',
  'text',
  'inventory',
  'corpus',
  'engine',
  'weights',
  'tokenizers',
  'encoders',
  'lexicon',
  'model',
  'relatives',
  'ensemble',
  'tag',
  'bulk',
  'pages',
  'evaluate',
  'learn',
  'explore',
  'serve',
  'index.ts',
  'bundled',
  'cli',
];

const filesIn = (folder, pattern) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

for (const file of filesIn('src', /\.ts$/)) {
  const layerOf = (path) => LAYERS.indexOf(path.split('/')[1].replace(/\.js$/, '.ts'));
  for (const [, target] of readFileSync(join(root, file), 'utf8').matchAll(
    /(?:from |import\()'(\.[^']+\.js)'/g,
  )) {
    if (layerOf(join(file, '..', target)) > layerOf(file))
      fail(`${file} imports ${target}, which lies in a later layer.`);
  }
}

run('node_modules/.bin/biome', ['check', '--error-on-warnings', '.']);
run('node_modules/.bin/tsc', ['--noEmit']);
run('node_modules/.bin/tsc', ['--project', 'src/serve/reader']);

const tools = environment('lint', ['clang-format==23.*', 'ruff']);
run(join(tools, 'clang-format'), ['--dry-run', '-Werror', ...filesIn('native', /\.(?:cpp|cu|h)$/)]);
// By default ruff would take src/tokenizers for the Python package of that name.
run(join(tools, 'ruff'), ['check', '--no-cache', '--config', 'src=[]', 'test', 'bench']);
