// `npm start -- ARGS` runs polyseme. With no arguments, it tags a paragraph with the shipped model.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from './shell.mjs';

const TEXT =
  'The bank turned down our loan. We sat on the river bank and watched a crane catch bass.';

const args =
  process.argv.length > 2 ? process.argv.slice(2) : ['tag', '--format', 'table', '--text', TEXT];
const { status } = spawnSync(process.execPath, [join(root, 'dist/cli/main.js'), ...args], {
  cwd: process.env.INIT_CWD, // npm has moved us out of the user's folder
  stdio: 'inherit',
});
process.exit(status ?? 1);
