import { copyFileSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { readDocuments } from '../../dist/index.js';
import { collect, fileWith, freshPath, LIBRARY, node, polyseme } from '../support/index.js';

const read = (path, options) => collect(readDocuments(path, options));
const parquet = (codec) =>
  fileURLToPath(new URL(`../fixtures/parquet/${codec}.parquet`, import.meta.url));

for (const codec of ['snappy', 'zstd', 'gzip']) {
  test(`reads Parquet packed with ${codec}, with every column`, async (t) => {
    t.like(await read(parquet(codec)), [
      {
        id: 1,
        text: 'Café by the bank 🙂',
        day: '2020-01-02T00:00:00.000Z',
        image: { base64: '/wA=' },
        vector: [0.5, 1],
      },
      { id: 2, text: '', spans: null },
      { id: 2n ** 62n + 1n, spans: [{ start: 4, end: 8, gold: ['money'] }] },
    ]);
  });
}

test('Parquet is told by its opening, is refused on a pipe, and holds up no program', async (t) => {
  const unnamed = freshPath('part-0000');
  copyFileSync(parquet('snappy'), unnamed);
  const code = `import { readDocuments } from '${LIBRARY}';
    console.log((await readDocuments(${JSON.stringify(unnamed)}).next()).value.id);`;
  t.like(await node(['--input-type=module', '-e', code]), { status: 0, stdout: '1\n' });
  const { stderr } = await polyseme(['tag'], { input: readFileSync(unnamed) });
  t.regex(stderr, /standard input: Parquet .* must be a file/);
});

test('says that a Parquet file which is cut short is damaged', (t) =>
  t.throwsAsync(read(fileWith('cut.parquet', readFileSync(parquet('zstd')).subarray(0, 900))), {
    code: 'BAD_INPUT',
    message: /cut\.parquet: damaged or not/,
  }));
