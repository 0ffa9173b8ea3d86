// The two files of dist/ that are bundles.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from './shell.mjs';

const common = { absWorkingDir: root, bundle: true, format: 'esm', target: 'es2022' };

// The script that the service puts inside its page.
await build({
  ...common,
  entryPoints: ['src/serve/reader/main.ts'],
  outfile: 'dist/serve/reader.js',
});

// zod imports its messages in sixty languages, and English apart from those.
const withoutLocales = {
  name: 'without-locales',
  setup: ({ onLoad }) => onLoad({ filter: /locales[\\/]index\.js$/ }, () => ({ contents: '' })),
};
await build({
  ...common,
  entryPoints: ['src/base/zod.ts'],
  outfile: 'dist/base/zod.js',
  plugins: [withoutLocales],
  banner: { js: `/*! zod\n${readFileSync(join(root, 'node_modules/zod/LICENSE'), 'utf8')}*/` },
});
