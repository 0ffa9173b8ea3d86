// A spoiled file is read, or refused with a message that names it. It does nothing else.
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import test from 'ava';
import { readText } from '../../dist/base/files.js';
import { Random } from '../../dist/base/random.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { loadElmo } from '../../dist/encoders/elmo/elmo.js';
import { Network } from '../../dist/engine/network.js';
import { placeInference } from '../../dist/engine/placement.js';
import { load, PolysemeError, pretrain } from '../../dist/index.js';
import { loadInventory } from '../../dist/inventory/load.js';
import { readTargets } from '../../dist/inventory/targets-file.js';
import { RunFolder } from '../../dist/learn/run-folder.js';
import { plainSegmenter } from '../../dist/text/plain.js';
import { subwordTokenizer } from '../../dist/tokenizers/subwords.js';
import { readTorchFile } from '../../dist/weights/torch-file.js';
import { readVectors } from '../../dist/weights/vector-file.js';
import { fileWith, folderWith, freshPath, SEED } from '../support/index.js';
import {
  RUNS,
  spoiledBytes,
  spoiledJson,
  spoiledSafetensors,
  spoiledXml,
} from '../support/mutations.js';
import { fixture, TEXTS, TINY_ELMO, TINY_TARGETS, writeTinyEncoder } from '../support/tiny.js';

const CPU = { device: 'cpu', threads: 1 };
const USE = { text: 'Reeds grow on the banks é語.', start: 18, end: 23 };
const SPOILERS = { json: spoiledJson, xml: spoiledXml, safetensors: spoiledSafetensors };
const BUILT_IN = Reflect.ownKeys(Object.prototype);

const floats = (...values) => Buffer.from(Float32Array.from(values).buffer);

const checkpoint = await writeTinyEncoder(freshPath('encoder'));
const elmo = freshPath('elmo');
const corpus = fileWith('corpus.txt', TEXTS.join(' '));
await pretrain({ kind: 'elmo', corpus, output: elmo, recipe: { elmo: TINY_ELMO }, ...CPU });
const unfinished = folderWith({});
await interruptedRun(unfinished);

function copyOf(source) {
  const copy = freshPath(basename(source));
  cpSync(source, copy, { recursive: true });
  return copy;
}

/** Spoils a copy of a file, or one file at a time in a copy of a folder, and calls `use` on the copy. */
function fuzz(title, source, use) {
  test.serial(`spoiled ${title}`, async (t) => {
    const path = copyOf(source);
    const names = statSync(path).isFile() ? [''] : readdirSync(path);
    const files = names.filter((name) => name !== 'report.html').map((name) => join(path, name));
    await use(path);
    const random = new Random(SEED);
    const faults = new Map();
    let refused = 0;
    for (let run = 0; run < RUNS; run++) {
      const file = random.pick(files);
      const whole = readFileSync(file);
      writeFileSync(file, (SPOILERS[file.split('.').at(-1)] ?? spoiledBytes)(whole, random));
      await use(path).catch((error) => {
        if (error instanceof PolysemeError && error.message.includes(path)) refused++;
        else
          faults.set(
            error.message,
            `run ${run}, ${basename(file)}: ${error.code} ${error.stack.slice(0, 400)}`,
          );
      });
      writeFileSync(file, whole);
    }
    t.deepEqual([...faults.values()], []);
    t.true(refused > 0);
    t.deepEqual(readdirSync(dirname(path)), [basename(path)]);
    t.deepEqual(Reflect.ownKeys(Object.prototype), BUILT_IN);
  });
}

function check(condition, fault) {
  if (!condition) throw new Error(fault);
}

function checkWithin(place, tensors) {
  for (const { path, byteOffset, byteLength } of Object.values(tensors)) {
    if (path === undefined) continue;
    check(path === place || dirname(path) === place, `a tensor lies in ${path}`);
    check(
      byteOffset >= 0 && byteOffset + byteLength <= statSync(path).size,
      'a tensor lies outside its file',
    );
  }
}

/** The native core knows no folder's name, so its refusals need only their code. */
function allowRefusal(error) {
  if (!(error instanceof PolysemeError)) throw error;
}

async function runOnce({ config, tensors }, batch) {
  const network = await Network.open({ encoder: config, tensors }, placeInference(CPU)).catch(
    allowRefusal,
  );
  await network?.run(batch).catch(allowRefusal);
  await network?.close();
}

for (const arch of readdirSync(fixture('models/v1')).filter((name) => !name.includes('.'))) {
  fuzz(`model folders of ${arch}`, fixture(`models/v1/${arch}`), async (folder) => {
    // Whoever changes a file can change its checksum too.
    const sum = (name) =>
      createHash('sha256')
        .update(readFileSync(join(folder, name)))
        .digest('hex');
    const manifest = readFileSync(join(folder, 'manifest.json'), 'latin1')
      .replace(/(?<="weights": ?")\w{64}/, sum('model.safetensors'))
      .replace(/(?<="tokenizer": ?")\w{64}/, sum('tokenizer.json'));
    writeFileSync(join(folder, 'manifest.json'), manifest, 'latin1');

    const model = await load(folder, CPU);
    const tagged = await model.tag(USE.text, { details: true }).catch(allowRefusal);
    await model.close();
    const spans = tagged?.spans ?? [];
    for (const { confidence = 0 } of spans)
      check(confidence >= 0 && confidence <= 1, `a confidence of ${confidence}`);
  });
}

fuzz('checkpoint folders', checkpoint, async (folder) => {
  const encoder = await loadEncoder(folder);
  checkWithin(folder, encoder.tensors);
  await runOnce(encoder, await batchOf(encoder, [USE]));
});

fuzz('ELMo folders', elmo, async (folder) => {
  const elmo = await loadElmo(folder, plainSegmenter());
  await runOnce(elmo, await batchOf(elmo, [USE]));
});

for (const name of readdirSync(fixture('tokenizers'))) {
  fuzz(`tokenizers like ${name}`, fixture(`tokenizers/${name}`), async (path) => {
    await (await subwordTokenizer(await readText(path), path)).tokenize([USE.text]);
  });
}

for (const name of ['zip.bin', 'legacy.bin', 'protocol4.bin']) {
  fuzz(`pickles like ${name}`, fixture(`torch/${name}`), async (path) =>
    checkWithin(path, await readTorchFile(path)),
  );
}

test('a pickle can call nothing but what rebuilds a tensor', async (t) => {
  const opening = readFileSync(fixture('torch/legacy.bin')).subarray(0, 15);
  const trace = freshPath('trace');
  for (const name of [
    'os\nmkdir',
    'builtins\neval',
    'fs\nmkdirSync',
    'collections.OrderedDict\nconstructor',
    '__proto__\nconstructor',
  ]) {
    const call = Buffer.from(
      `c${name}\nU${String.fromCharCode(trace.length)}${trace}\x85R.`,
      'latin1',
    );
    await t.throwsAsync(readTorchFile(fileWith('weights.bin', Buffer.concat([opening, call]))), {
      message: /no code is run/,
    });
  }
  t.false(existsSync(trace));
});

for (const [title, contents] of Object.entries({
  text: '3 2\nthe 0.5 -1\nbank 1e-2 3\nriver 2 0.25\n',
  bytes: Buffer.concat([
    Buffer.from('2 2\nthe '),
    floats(0.5, -1),
    Buffer.from('\nbank '),
    floats(1, 3),
  ]),
  "fastText's form": readFileSync(fixture('vectors/fasttext.bin')),
})) {
  fuzz(`word vectors in ${title}`, fileWith('vectors', contents), async (path) => {
    const vectors = await readVectors(path, { commonest: 9, needed: new Set(['riverbanks']) });
    for (const vector of vectors.values())
      check(vector.every(Number.isFinite), 'a vector is not finite');
  });
}

for (const name of readdirSync(fixture('thesauri'))) {
  fuzz(`thesauri like ${name}`, fixture(`thesauri/${name}`), async (path) => {
    const inventory = await loadInventory(path, undefined);
    const senses = ['crane', 'Kranich', 'ель', '金', '犬'].flatMap((word) =>
      inventory.senses(word),
    );
    for (const { synset } of senses) check(inventory.synset(synset), 'a sense has no synset');
  });
}

fuzz('targets in JSON', fileWith('targets.json', JSON.stringify(TINY_TARGETS)), readTargets);
fuzz(
  'targets in CSV',
  fileWith('targets.csv', 'word,sense,gloss\nbank,river,"land, sloping"\nbank,money,a lender\n'),
  readTargets,
);

/** A run that saves one of each kind of stage, or finds it saved, and then is interrupted. */
async function interruptedRun(folder) {
  const stop = new Error('interrupted');
  await RunFolder.use(join(folder, 'model.unfinished'), 'model', {}, async (run) => {
    await run.begin('inputs');
    const records = await run.stage('stage', async () => [{ word: 1 }, { word: 2 }]);
    const items = await run.stage('list', async () => [Int32Array.of(1, 2)]);
    let state = await run.restore('state');
    if (!state) {
      const path = await run.fileFor('state', 'weights');
      writeFileSync(path, floats(1, 2));
      state = { weights: { bias: { shape: [2], path, byteOffset: 0, byteLength: 8 } } };
      await run.save('state', state);
    }
    check(
      JSON.stringify([records, items]) === '[[{"word":1},{"word":2}],[{"0":1,"1":2}]]',
      'a stage has changed',
    );
    checkWithin(run.path, state.weights);
    throw stop;
  }).catch((error) => {
    if (error !== stop) throw error;
  });
}

// Each attempt gets a copy, as it may clear the folder. So each has been moved since it was saved.
fuzz('checkpoints of a run', join(unfinished, 'model.unfinished'), async (path) => {
  const folder = dirname(copyOf(path));
  await interruptedRun(folder).catch((error) => {
    throw Object.assign(error, { message: error.message.replace(folder, dirname(path)) });
  });
  rmSync(folder, { recursive: true });
});
