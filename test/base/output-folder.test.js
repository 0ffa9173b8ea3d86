import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { OutputFolder } from '../../dist/base/output-folder.js';
import { inputsOf } from '../../dist/corpus/run-inputs.js';
import { folderWith, freshPath, testIf } from '../support/index.js';
import { canMount, withMounts } from '../support/mounts.js';

const MODULE = new URL('../../dist/base/output-folder.js', import.meta.url).href;
const KILLER = new URL('../support/kill-at.js', import.meta.url).href;
const OLD = { manifest: 'ours', weights: 'old', report: 'old' };
const NEW = { manifest: 'ours, new', weights: 'new' };

const ownFiles = async (folder) =>
  readFileSync(join(folder, 'manifest'), 'utf8').startsWith('ours') ? Object.keys(OLD) : [];
const claim = (path, options) =>
  OutputFolder.claim(path, { force: true, inputs: { paths: [] }, ownFiles, ...options });
async function fill(folder) {
  for (const [name, text] of Object.entries(NEW)) writeFileSync(join(folder, name), text);
}
const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );

function folderOf(files) {
  const path = freshPath('out');
  mkdirSync(path);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(path, name), text);
  return path;
}

/** Writes NEW from another process, which prints what it found and where its other files would go. */
function writeInProcess(path, { wrapper = [], killAt = 0, cwd } = {}) {
  const program = `import fs from 'node:fs/promises';
    import { OutputFolder } from '${MODULE}';
    const ownFiles = async () => ${JSON.stringify(Object.keys(OLD))};
    const output = await OutputFolder.claim('${path}', { force: true, inputs: { paths: [] }, ownFiles });
    await output.write(async (folder) => {
      for (const [name, text] of Object.entries(${JSON.stringify(NEW)})) await fs.writeFile(folder + '/' + name, text);
    });
    const names = await fs.readdir('${path}');
    console.log(JSON.stringify({ names, work: await output.workFolder(), report: await output.beside('.html') }));`;
  const [command, ...args] = [
    ...[...wrapper, process.execPath, '--import', KILLER],
    ...['--input-type=module', '-e', program],
  ];
  const env = { ...process.env, KILL_AT: killAt, TMPDIR: folderWith({}) };
  const { signal, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8' });
  if (stderr) throw new Error(stderr);
  return signal ?? JSON.parse(stdout.split('\n')[0]);
}

test('a folder is replaced only with force, and only if all of it is provably ours', async (t) => {
  await t.throwsAsync(claim(folderOf(OLD), { force: false }), { message: /give --force/ });
  for (const files of [{ ...OLD, manifest: 'theirs' }, { weights: '' }, { ...OLD, notes: '' }]) {
    const refusal = { code: 'OUTPUT_EXISTS', message: /is never replaced/ };
    await t.throwsAsync(claim(folderOf(files)), refusal);
  }
  const model = folderOf(OLD);
  await t.throwsAsync(claim(model, { inputs: { paths: [model] } }), { message: /also an input/ });
  await t.throwsAsync(claim(join(model, 'weights')), { message: /is a file/ });

  for (const path of [model, folderOf({}), freshPath('new/out')]) {
    await (await claim(path, { force: path === model })).write(fill);
    t.deepEqual([contentsOf(path), readdirSync(dirname(path))], [NEW, ['out']]);
  }
});

test('a folder that lies within its corpus can be replaced', async (t) => {
  const path = folderOf({ 'manifest.json': '{}' });
  const inputs = await inputsOf([dirname(path)]);
  await t.notThrowsAsync(claim(path, { inputs, ownFiles: async () => ['manifest.json'] }));
});

test('modes and a symbolic link are kept', async (t) => {
  const [path, link] = [folderOf(OLD), freshPath('link')];
  chmodSync(path, 0o700);
  chmodSync(join(path, 'weights'), 0o600);
  symlinkSync(path, link);
  const output = await claim(link);
  await output.write(fill);
  t.deepEqual(contentsOf(path), NEW);
  t.true(lstatSync(link).isSymbolicLink());
  t.is(statSync(path).mode & 0o777, 0o700);
  t.is(statSync(join(path, 'weights')).mode & 0o777, 0o600);
  t.is(await output.beside('.html'), `${link}.html`);
});

test('files saved in the folder during the run are kept beside the new ones', async (t) => {
  for (const path of [folderOf(OLD), folderOf({}), freshPath('out')]) {
    const output = await claim(path);
    await output.write(async (folder) => {
      mkdirSync(path, { recursive: true });
      writeFileSync(join(path, 'notes'), 'mine');
      writeFileSync(join(path, 'report'), 'edited');
      await fill(folder);
    });
    t.deepEqual(contentsOf(path), { ...NEW, notes: 'mine', report: 'edited' });
  }
});

test('if a new file would replace one saved meanwhile, the output is kept elsewhere', async (t) => {
  const becomeFile = (path) => {
    rmSync(path, { recursive: true });
    writeFileSync(path, 'mine');
    return path;
  };
  const overwriteWeights = (path) => {
    writeFileSync(join(path, 'weights'), 'mine');
    return join(path, 'weights');
  };
  for (const change of [becomeFile, overwriteWeights]) {
    const output = await claim(folderOf(OLD));
    const mine = change(output.path);
    const { message } = await t.throwsAsync(output.write(fill));
    t.deepEqual(contentsOf(/kept as (\S+)\.$/.exec(message)[1]), NEW);
    t.is(readFileSync(mine, 'utf8'), 'mine');
  }
});

test('the current folder may be the output', (t) => {
  const cwd = folderOf({});
  t.deepEqual(writeInProcess('.', { cwd }), {
    names: Object.keys(NEW),
    work: `${cwd}.unfinished`,
    report: `${cwd}.html`,
  });
});

testIf(canMount, 'a user may not mount here')('a mount point may be the output', (t) => {
  const [path, cwd] = [folderOf({}), folderWith({})];
  const work = join(path, '.polyseme.unfinished');
  const volume = `mount -t tmpfs tmpfs ${path}`;
  t.deepEqual(writeInProcess(path, { wrapper: withMounts(volume) }), {
    names: Object.keys(NEW),
    work,
    report: `${path}.html`,
  });

  const parent = dirname(path);
  const wrapper = withMounts(`mount -o bind,ro ${parent} ${parent}; ${volume}; cd "$PWD"`);
  t.like(writeInProcess(path, { wrapper, cwd }), { work, report: join(cwd, 'out.html') });
  t.regex(writeInProcess(path, { wrapper, cwd: path }).report, /polyseme-\w{6}\/out\.html$/);

  const onHost = folderOf(OLD);
  writeInProcess(path, { wrapper: withMounts(`mount --bind ${onHost} ${path}`) });
  t.deepEqual(contentsOf(onHost), NEW);
});

test('after a kill at any point, the next claim finds the old folder or the new, whole', async (t) => {
  const outcomes = new Set();
  for (let killAt = 1; ; killAt++) {
    const path = folderOf(OLD);
    if (writeInProcess(path, { killAt }) !== 'SIGKILL') break;
    const lock = join(path, '.polyseme.swap.lock');
    if (existsSync(lock)) utimesSync(lock, 0, 0);
    await claim(path);
    const found = contentsOf(path);
    t.deepEqual(found, found.weights === 'old' ? OLD : NEW, `killed at change ${killAt}`);
    outcomes.add(found.weights);
  }
  t.deepEqual([...outcomes], ['old', 'new']);
});
