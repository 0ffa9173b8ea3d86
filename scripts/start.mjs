// `npm start -- ARGS` runs polyseme. With no arguments, it learns three words and tags some sentences.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from './shell.mjs';

const MODEL = 'build/demo-model';
const TEXT = `The crane lifted a steel beam onto the roof.

Two cranes waded through the marsh.

The guitarist plugged her bass into the amplifier.

We grilled the sea bass with lemon.

The pitcher struck out nine batters.

He poured water from a glass pitcher.`;

function polyseme(args, cwd) {
  const { status } = spawnSync(process.execPath, [join(root, 'dist/cli/main.js'), ...args], {
    cwd,
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}

if (process.argv.length > 2) {
  polyseme(process.argv.slice(2), process.env.INIT_CWD); // npm has moved us out of the user's folder
} else {
  console.error(
    "Learning crane, bass and pitcher from WordNet's definitions, with no corpus and no labels.",
  );
  const encoder = 'sentence-transformers/all-MiniLM-L6-v2';
  polyseme(
    [
      'bootstrap',
      '--words',
      'crane,bass,pitcher',
      '--encoder',
      encoder,
      '--output',
      MODEL,
      '--force',
    ],
    root,
  );
  polyseme(['tag', '--model', MODEL, '--format', 'table', '--text', TEXT], root);
}
