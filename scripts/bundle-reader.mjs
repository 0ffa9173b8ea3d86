// Makes one script of src/serve/reader/, which the service puts inside its page.
import { buildSync } from 'esbuild';
import { root } from './shell.mjs';

buildSync({
  absWorkingDir: root,
  entryPoints: ['src/serve/reader/main.ts'],
  outfile: 'dist/serve/reader.js',
  bundle: true,
  format: 'esm',
  target: 'es2022',
});
