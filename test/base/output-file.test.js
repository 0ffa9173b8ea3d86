import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { OutputFile } from '../../dist/base/output-file.js';
import { inputsOf } from '../../dist/corpus/run-inputs.js';
import { fileWith, folderWith, freshPath, testIf } from '../support/index.js';
import { canMount, withMounts } from '../support/mounts.js';

const MODULE = new URL('../../dist/base/output-file.js', import.meta.url).href;
const claim = (path, options) =>
  OutputFile.claim(path, { format: 'jsonl', force: true, inputs: { paths: [] }, ...options });
const write = async (path, options) => (await claim(path, options)).write(['new']);
const read = (path) => readFileSync(path, 'utf8');

test('a file is replaced only with force, and never if there is a reason to keep it', async (t) => {
  const path = fileWith('out', 'old');
  await t.throwsAsync(claim(path, { force: false }), { code: 'OUTPUT_EXISTS', message: /--force/ });
  await t.throwsAsync(claim(path, { whyKeep: async () => 'is precious' }), {
    code: 'OUTPUT_EXISTS',
    message: /out is precious, so it is never replaced/,
  });
  for (const folder of [dirname(path), `${path}-new/`])
    await t.throwsAsync(claim(folder), { message: /is a folder/ });
  await write(path);
  t.is(read(path), 'new');
  t.deepEqual(readdirSync(dirname(path)), ['out']);
});

test('the mode and symbolic links are kept, also a link that leads to nothing yet', async (t) => {
  for (const mode of [0o600, 0o444, 0o666]) {
    const [path, link] = [fileWith('out', 'old'), freshPath('link')];
    chmodSync(path, mode);
    symlinkSync(path, link);
    await write(link);
    t.deepEqual([read(path), statSync(path).mode & 0o777], ['new', mode]);
    t.true(lstatSync(link).isSymbolicLink());
  }
  const link = freshPath('link');
  symlinkSync('later/out', link);
  await write(link, { force: false });
  t.is(read(join(dirname(link), 'later/out')), 'new');
});

test('a file that is named by an open descriptor is added to', async (t) => {
  const path = fileWith('log', 'old ');
  await write(`/dev/fd/${openSync(path, 'a')}`, { force: false });
  t.is(read(path), 'old new');
});

test('no input is replaced, under any name', async (t) => {
  const folder = folderWith({ 'a.txt': '', 'u.data.xml': '', 'u.gold.key.txt': '' });
  const [model, targets] = [folderWith({ weights: '' }), fileWith('targets', '')];
  const [soft, hard] = [freshPath('soft'), freshPath('hard')];
  symlinkSync(join(folder, 'a.txt'), soft);
  linkSync(join(folder, 'a.txt'), hard);
  const corpus = [join(folder, 'a.txt'), join(folder, 'u.data.xml')];
  const inputs = await inputsOf(corpus, [model, targets, { inline: 'recipe' }, undefined]);
  for (const path of [soft, hard, join(folder, 'u.gold.key.txt'), join(model, 'weights'), targets])
    await t.throwsAsync(claim(path, { inputs }), { message: /is also an input/ }, path);
  await t.notThrowsAsync(claim(join(folder, 'b.jsonl'), { inputs }));
});

test('an output that a later run would read as part of the corpus is refused', async (t) => {
  const [corpus, linked] = [folderWith({ 'a.txt': '' }), folderWith({ 'b.txt': '' })];
  const [alias, outside] = [freshPath('alias'), freshPath('outside.jsonl')];
  symlinkSync(corpus, alias);
  symlinkSync(linked, join(corpus, 'linked'));
  const inputs = await inputsOf([corpus]);
  symlinkSync(outside, join(corpus, 'link.jsonl'));
  for (const name of ['x.jsonl', 'new/x.jsonl.gz', 'x.txt', 'link.jsonl', 'linked/x.jsonl']) {
    const refusal = { code: 'INVALID_ARGUMENT', message: /later runs would read it/ };
    await t.throwsAsync(claim(join(alias, name), { inputs }), refusal, name);
  }
  for (const path of [join(corpus, '.hidden/x.jsonl'), join(corpus, 'x.log'), `${corpus}.jsonl`])
    await t.notThrowsAsync(claim(path, { inputs }), path);
});

test('a name that promises another format is refused', async (t) => {
  for (const name of [
    'x.json',
    'x.CSV',
    'x.parquet',
    'x.xlsx',
    'x.json.gz',
    'x.jsonl.zst',
    'x.zip',
  ])
    await t.throwsAsync(claim(freshPath(name)), { code: 'INVALID_ARGUMENT' }, name);
  for (const name of ['x', 'x.txt', 'x.ndjson', 'x.json.d', 'x.JSONL'])
    await t.notThrowsAsync(claim(freshPath(name)), name);
  const packed = freshPath('x.jsonl.gz');
  await write(packed);
  t.is(gunzipSync(readFileSync(packed)).toString(), 'new');
});

test('a file that appears or changes during the run is kept, and so is the output', async (t) => {
  for (const path of [freshPath('out.jsonl'), fileWith('out.jsonl', 'old')]) {
    const output = await claim(path);
    writeFileSync(path, 'saved meanwhile');
    const { message } = await t.throwsAsync(output.write(['new']), { code: 'OUTPUT_EXISTS' });
    const [, spare] = /kept as (\S+\/out\.new-\w+\.jsonl)\.$/.exec(message);
    t.deepEqual([read(path), read(spare)], ['saved meanwhile', 'new']);
  }
  const output = await claim(freshPath('out'));
  mkdirSync(output.path);
  await t.throwsAsync(output.write(['new']), { message: /kept as/ });
});

test('a failure while writing leaves the old file and nothing else', async (t) => {
  function* failing() {
    yield 'half';
    throw new Error('broken');
  }
  for (const name of ['out', 'out.gz']) {
    const path = fileWith(name, 'old');
    await t.throwsAsync((await claim(path)).write(failing()), { message: 'broken' });
    t.deepEqual([read(path), readdirSync(dirname(path))], ['old', [name]]);
  }
});

testIf(canMount, 'a user may not mount here')('a file that is a mount point is written', (t) => {
  const [onHost, path] = [fileWith('out', 'old'), fileWith('out', '')];
  const program = `import { OutputFile } from '${MODULE}';
    const claim = { format: 'jsonl', force: true, inputs: { paths: [] } };
    await (await OutputFile.claim('${path}', claim)).write(['new']);`;
  const [command, ...args] = withMounts(`mount --bind ${onHost} ${path}`);
  const run = spawnSync(command, [...args, process.execPath, '--input-type=module', '-e', program]);
  t.is(run.status, 0, String(run.stderr));
  t.deepEqual([read(onHost), readdirSync(dirname(path))], ['new', ['out']]);
});
