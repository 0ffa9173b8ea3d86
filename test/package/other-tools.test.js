import { join } from 'node:path';
import test from 'ava';
import { node, testIf } from '../support/index.js';
import { blocksIn, runInProject } from '../support/project.js';

// In a process of its own, as a failure to install ends the process.
const script = new URL('../../scripts/python.mjs', import.meta.url);
const installing = `console.log((await import('${script}')).environment('spacy', ['spacy']))`;
const spacy = await node(['--input-type=module', '-e', installing]);
const spacyTest = testIf(spacy.status === 0, 'spaCy cannot be installed from PyPI');

test('the search examples print what their comments say', async (t) => {
  for (const code of blocksIn('docs/search.md', 'js')) {
    const promised = [...code.matchAll(/^console\.log.*; \/\/ (.*\n)/gm)].map(([, line]) => line);
    t.is(
      await runInProject(process.execPath, '--input-type=module', '-e', code),
      promised.join(''),
    );
  }
});

spacyTest('the spaCy example prints what is shown', async (t) => {
  const [code] = blocksIn('docs/python.md', 'python');
  const printed = await runInProject(join(spacy.stdout.trim(), 'python'), '-c', code);
  t.is(printed, blocksIn('docs/python.md', 'text')[0]);
});
