import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { markingDecoder } from '../../dist/base/decoding.js';
import { tableLine } from '../../dist/base/table.js';
import { localChunkTagger } from '../../dist/bulk/local.js';
import { tagThrough } from '../../dist/bulk/tag-files.js';
import { load, tagFiles } from '../../dist/index.js';
import { formatterFor, headerOf } from '../../dist/tag/formats.js';
import { partsOf } from '../../dist/tag/parts.js';
import { contextsOf } from '../../dist/text/context.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { conllu } from '../support/annotated.js';
import { documents, start, startPolyseme, tagged, until } from '../support/batch.js';
import {
  CLI,
  collect,
  fileWith,
  folderWith,
  freshPath,
  jsonl,
  parseJsonl,
  quickModel,
} from '../support/index.js';

const { output: folder } = await quickModel();
const model = await load(folder, { threads: 1 });
const read = (path) => readFileSync(path, 'utf8');
const hasCheckpoint = (output) => existsSync(`${output}.unfinished/checkpoint.json`);

const LINES = jsonl(documents(120));
const INPUT = fileWith('in.jsonl', LINES);
const EXPECTED = await tagged(model, INPUT);

/** Leaves `output` unfinished: the run is cancelled once it has saved its first two chunks. */
async function breakOff(input, output, options) {
  const stop = new AbortController();
  const stalling = async (...args) => {
    const tagger = await localChunkTagger(...args);
    let count = 0;
    const tag = async (chunk) => {
      if (++count <= 2) return tagger.tag(chunk);
      await until(() => stop.signal.aborted || hasCheckpoint(output));
      stop.abort();
      throw stop.signal.reason;
    };
    return { ...tagger, tag };
  };
  await tagThrough(stalling, model, input, { ...options, output }).catch((error) => {
    if (error.name !== 'AbortError') throw error;
  });
}

/** A tagger that shows `note` each chunk. */
const noting =
  (note) =>
  async (...args) => {
    const tagger = await localChunkTagger(...args);
    const tag = (chunk) => {
      note(chunk);
      return tagger.tag(chunk);
    };
    return { ...tagger, tag };
  };

test('writes what tagging each document gives, in order, and counts it', async (t) => {
  const output = freshPath('out.jsonl');
  const one = await Promise.all(documents(120).map((document) => model.tag(document)));
  const progress = [];
  t.deepEqual(await tagFiles(model, INPUT, { output, onProgress: (now) => progress.push(now) }), {
    documents: 120,
    spans: one.flatMap(({ spans }) => spans).length,
    rejected: 0,
  });
  t.is(read(output), jsonl(one));
  t.deepEqual(readdirSync(dirname(output)), ['out.jsonl']);
  const size = Buffer.byteLength(LINES);
  t.deepEqual(progress.at(-1), { stage: 'Tagging', done: size, total: size, unit: 'bytes' });
});

test('where chunks end does not show in any format', async (t) => {
  const input = fileWith('in.jsonl', jsonl(documents(8, 0)));
  for (const format of ['jsonl', 'table', 'tsv', 'conllu', 'keys']) {
    for (const chunkChars of [1, 200]) {
      const output = freshPath('out');
      const open = async (...args) => ({ ...(await localChunkTagger(...args)), chunkChars });
      await tagThrough(open, model, input, { output, format });
      t.is(read(output), await tagged(model, input, { format }));
    }
  }
});

// Its first parts have no word to tag, nor have some in the middle, and its sentences vary in length.
const LONG_TEXT = Array.from({ length: 6000 }, (_, n) => {
  const isTagged = n >= 1500 && (n < 2200 || n > 4500) && n % 9 === 0;
  return `${isTagged ? documents(3)[n % 2].text : 'Nothing'} is ${'so '.repeat(n % 23)}.${n % 7 ? ' ' : '\n\n'}`;
}).join('');
const WITH_LONG = [
  { id: { toString: 'a b' }, text: LONG_TEXT, n: 1 },
  ...documents(2),
  { text: LONG_TEXT.replace(/\.\s+/g, '。') },
];

test('a long document is tagged in parts, with the result of the whole', async (t) => {
  const input = fileWith('in.jsonl', jsonl(WITH_LONG));
  const whole = await collect(model.tagAll(WITH_LONG));
  for (const format of ['jsonl', 'tsv', 'conllu', 'keys']) {
    const write = await formatterFor({ format }, 'en');
    const expected = headerOf({ format }) + whole.map((one, i) => write(one, i + 1)).join('');
    t.true((await tagged(model, input, { format })) === expected, format);
  }

  const shares = [];
  const onProgress = ({ done, total }) => shares.push(done / total);
  const summary = await tagFiles(model, fileWith('in.jsonl', jsonl([{ text: '' }, WITH_LONG[0]])), {
    output: '/dev/null',
    onProgress,
  });
  t.deepEqual(summary, { documents: 2, spans: whole[0].spans.length, rejected: 0 });
  t.true(shares.length > 5 && shares.every((share, i) => share > (shares[i - 1] ?? 0)));
});

test('parts begin only where each model of a stack begins a pass', (t) => {
  const sentence = fc.stringMatching(/^ {0,2}(?:[A-Z][a-z ,]{0,90}|Dr|I)(?:[.?] |\n\n|\n|。)$/);
  const widths = fc.array(fc.constantFrom(0, 100, 350), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.array(sentence, { size: 'medium' }), widths, (pieces, all) => {
    const text = pieces.join('');
    const viewpoints = all.map((contextChars) => ({ lexicon: { segmenter }, contextChars }));
    const parts = [...partsOf(text, viewpoints, 200)].map(({ start, end }) =>
      text.slice(start, end),
    );
    t.is(parts.join(''), text);
    for (const contextChars of all) {
      const passes = (some) =>
        [...contextsOf(some, segmenter, contextChars)].map(({ start, end }) =>
          some.slice(start, end),
        );
      t.deepEqual(parts.flatMap(passes), passes(text));
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a run resumes in the middle of a long document, before its first span or after', async (t) => {
  for (const text of [LONG_TEXT, LONG_TEXT.slice(80_000)]) {
    const [input, output] = [fileWith('in.txt', text), freshPath('out.jsonl')];
    await breakOff(input, output);
    const starts = [];
    await tagThrough(
      noting(({ part }) => starts.push(part.start)),
      model,
      input,
      { output },
    );
    t.true(starts[0] > 0);
    t.true(read(output) === jsonl([await model.tag({ id: input, text })]));
  }
});

test('shards share out the documents of several files, under their numbers in the whole', async (t) => {
  const all = documents(11, 0);
  const files = folderWith({ 'a.jsonl': jsonl(all.slice(0, 4)), 'b.jsonl': jsonl(all.slice(4)) });
  const shard = (name, format) => tagged(model, files, { shard: name, format });
  t.deepEqual(
    parseJsonl(await shard('2/3')).map(({ n }) => n),
    [1, 4, 7, 10],
  );
  t.is(await shard('0/3'), await shard('3/3'));
  const keys = await Promise.all(['1/3', '2/3', '3/3'].map((name) => shard(name, 'keys')));
  t.deepEqual(keys.join('').split('\n').sort(), (await shard('1/1', 'keys')).split('\n').sort());
  t.is(await shard('12/12'), '');
  for (const wrong of ['4/3', '0/0', '1', '-1/2'])
    await t.throwsAsync(shard(wrong), {
      code: 'INVALID_ARGUMENT',
      message: /shard: expected I\/N/,
    });
});

const FAULTY = Buffer.concat([
  Buffer.from('{"text":"A bank \ufffd"}\n\noops\n{"body":"x"}\n'),
  Buffer.from('{"text":"caf\xe9"}\n', 'latin1'),
  Buffer.from('{"text":"A goose"}\n{"text":"cut o'),
]);

test('a bad record stops the run after the good ones before it, naming file and line', async (t) => {
  const run = startPolyseme(t, ['tag', '--model', folder, fileWith('in.jsonl', FAULTY)]);
  t.is(await run.ended, 1);
  t.is(parseJsonl(run.stdout).length, 1);
  t.regex(run.stderr, /in\.jsonl:3: not valid JSON.*--skip-bad/);
});

test('with skipBad, bad records go to a file, or else to warnings, and are counted', async (t) => {
  const [input, output] = [fileWith('in.jsonl', FAULTY), freshPath('out.jsonl')];
  t.like(await tagFiles(model, input, { output, skipBad: true }), { documents: 2, rejected: 4 });
  t.deepEqual(
    parseJsonl(read(output)).map(({ text }) => text),
    ['A bank \ufffd', 'A goose'],
  );
  const found = parseJsonl(read(`${output}.rejects.jsonl`));
  t.deepEqual(
    found.map(({ line }) => line),
    [3, 4, 5, 7],
  );
  t.like(found[0], { file: input, code: 'BAD_INPUT', record: 'oops' });
  t.regex(found[2].error, /in\.jsonl:5: not utf-8 text/);

  const [warnings, rejects] = [[], freshPath('bad.jsonl')];
  await tagged(model, input, { skipBad: true, onWarning: (text) => warnings.push(text) });
  t.deepEqual(warnings, [
    ...found.map(({ error }) => `Skipped ${error}`),
    'Skipped 4 bad record(s).',
  ]);
  await tagged(model, input, { skipBad: true, rejects });
  t.deepEqual(parseJsonl(read(rejects)), found);
  await t.throwsAsync(tagged(model, input, { skipBad: true, rejects: input, force: true }), {
    message: /is also an input/,
  });
});

test('a text file, a CoNLL-U sentence and what the format cannot show are bad records too', async (t) => {
  const good = conllu('1 bank bank NOUN');
  const files = folderWith({
    'a.txt': Buffer.from('A bank.\nA caf\xe9.', 'latin1'),
    'b.conllu': `1\tbank\n\n${good}`,
    'c.jsonl': jsonl([
      {
        text: 'A bank',
        spans: [
          { start: 0, end: 6 },
          { start: 2, end: 6 },
        ],
      },
    ]),
    'd.txt': 'A goose.',
  });
  const output = freshPath('out.conllu');
  t.like(await tagFiles(model, files, { output, skipBad: true }), { documents: 2, rejected: 3 });
  t.deepEqual(
    parseJsonl(read(`${output}.rejects.jsonl`)).map(({ error }) => error.split(': ')[0]),
    ['a.txt:2', 'b.conllu:1', 'c.jsonl:1'].map((place) => join(files, place)),
  );
});

test('UTF-8 is decoded alike however it is cut, and only its faults are marked', (t) => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '語', '🐍', '\ufffd') });
  const fault = fc.constantFrom([], [0xff], [0x80], [0xe8, 0xaa]);
  const property = fc.property(
    text,
    fault,
    text,
    fc.integer({ min: 1, max: 5 }),
    (before, bad, after, size) => {
      const bytes = Buffer.concat([`\ufeff${before}`, bad, after].map((part) => Buffer.from(part)));
      const decode = markingDecoder('file');
      let decoded = '';
      for (let i = 0; i < bytes.length; i += size) decoded += decode(bytes.subarray(i, i + size));
      t.is(decoded + decode(), `${before}${bad.length > 0 ? '\0' : ''}${after}`);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('standard input is answered line by line', async (t) => {
  const run = startPolyseme(t, ['tag', '--model', folder]);
  for (const [n, document] of documents(3).entries()) {
    run.child.stdin.write(jsonl([document]));
    await until(() => run.stdout.split('\n').length === n + 2);
  }
  run.child.stdin.end();
  t.is(await run.ended, 0);
  t.true(EXPECTED.startsWith(run.stdout));
});

test('after kill -9 the same command resumes, and gives the .gz of an unbroken run', async (t) => {
  const input = jsonl(documents(40, 30_000));
  const [whole, output] = [freshPath('out.jsonl.gz'), freshPath('out.jsonl.gz')];
  await tagFiles(model, fileWith('in.jsonl', input), { output: whole });
  const args = ['tag', '--model', folder, '--output', output];

  const killed = startPolyseme(t, args);
  killed.child.stdin.write(input.slice(0, input.length * 0.6));
  await until(() => hasCheckpoint(output));
  await t.throwsAsync(tagFiles(model, INPUT, { output }), { message: /Another run is writing/ });
  await killed.kill();
  t.false(existsSync(output));
  appendFileSync(`${output}.unfinished/output`, 'half a write');

  const resumed = startPolyseme(t, args);
  resumed.child.stdin.end(input);
  t.is(await resumed.ended, 0);
  t.regex(resumed.stderr, /Resuming after 24 documents/);
  t.true(readFileSync(output).equals(readFileSync(whole)));
  t.is(parseJsonl(gunzipSync(readFileSync(output)).toString()).length, 40);
  t.deepEqual(readdirSync(dirname(output)), ['out.jsonl.gz']);
});

test('a run that has no room left says so, and resumes when there is', async (t) => {
  const output = freshPath('out.jsonl');
  const command = [
    process.execPath,
    CLI,
    'tag',
    '--model',
    folder,
    '--threads',
    '1',
    '--output',
    output,
  ];
  const cramped = start(t, 'bash', ['-c', 'ulimit -f 50; exec "$@"', 'bash', ...command]);
  cramped.child.stdin.write(LINES.slice(0, 10_000));
  await until(() => hasCheckpoint(output));
  cramped.child.stdin.end(LINES.slice(10_000));
  t.is(await cramped.ended, 1);
  t.regex(cramped.stderr, /Run again to resume\.\npolyseme: .*out\.jsonl: EFBIG/);

  const notices = [];
  await tagFiles(model, INPUT, { output, onProgress: ({ message }) => notices.push(message) });
  t.regex(notices.join(''), /^Resuming after [1-9]/);
  t.is(read(output), EXPECTED);
});

test('a resumed run tags only the rest, with one header and each reject once', async (t) => {
  const input = fileWith('in.jsonl', `oops\nagain\n${LINES}more\noops\n`);
  const options = { skipBad: true, shard: '1/2' };
  const [whole, output] = [freshPath('out.tsv'), freshPath('out.tsv')];
  const summary = await tagFiles(model, input, { ...options, output: whole });
  const longer = { ...options, shard: '1/1' };
  await breakOff(input, output, options);
  await t.throwsAsync(tagFiles(model, input, { ...longer, output }), {
    message: /different --shard/,
  });
  await t.throwsAsync(tagFiles(model, input, { shard: '1/2', output }), {
    message: /had --skip-bad/,
  });

  const firsts = [];
  const open = noting(({ first }) => firsts.push(first));
  t.deepEqual(await tagThrough(open, model, input, { ...options, output, force: true }), summary);
  t.true(firsts[0] > 1);
  t.is(read(output), read(whole));
  t.is(read(`${output}.rejects.jsonl`), read(`${whole}.rejects.jsonl`));
});

test('a run on a table resumes, but not with another text column', async (t) => {
  const rows = documents(400).map(({ text }) => tableLine(['A bank.', text], ','));
  const input = fileWith('in.csv', `title,body\n${rows.join('')}`);
  const [whole, output] = [freshPath('out.jsonl'), freshPath('out.jsonl')];
  await tagFiles(model, input, { output: whole, textColumn: 'body' });
  await breakOff(input, output, { textColumn: 'body' });
  await t.throwsAsync(tagFiles(model, input, { output, textColumn: 'title' }), {
    message: /different --text-column/,
  });
  await tagFiles(model, input, { output, textColumn: 'body' });
  t.is(read(output), read(whole));
});

test('another model, option or input is refused, and with force starts afresh', async (t) => {
  const [input, output] = [fileWith('in.jsonl', LINES), freshPath('out')];
  await breakOff(input, output);
  const refuses = (message, options, other = model) =>
    t.throwsAsync(tagFiles(other, input, { output, ...options }), {
      code: 'OUTPUT_EXISTS',
      message,
    });
  await refuses(/different --top: none, and now 2\. .*--force/, { top: 2 });
  await refuses(/different --format/, { format: 'keys' });
  const other = await load(folder, { threads: 1, precision: 'bf16' });
  await refuses(/different model.*bf16/, {}, other);
  await other.close();
  writeFileSync(input, LINES.slice(0, LINES.indexOf('\n') + 1));
  await refuses(/different input/);
  writeFileSync(input, LINES.replace('refused', 'decided'));
  await refuses(/different input/);

  await tagFiles(model, input, { output, force: true });
  t.is(read(output), await tagged(model, input));
});

test('a change beyond what is tagged, such as a mended record, loses no work', async (t) => {
  const [input, output] = [fileWith('in.jsonl', `${LINES}oops\n`), freshPath('out.jsonl')];
  await breakOff(input, output);
  await t.throwsAsync(tagFiles(model, input, { output }), { message: /in\.jsonl:121/ });
  writeFileSync(input, LINES);
  const warnings = [];
  await tagFiles(model, input, { output, onWarning: (text) => warnings.push(text) });
  t.regex(warnings.join(' '), /^The input files have changed.*tagged\.$/);
  t.is(read(output), EXPECTED);
});

test('an unfinished output that has lost bytes is not built on', async (t) => {
  const output = freshPath('out.jsonl');
  await breakOff(INPUT, output);
  truncateSync(`${output}.unfinished/output`, 10);
  await t.throwsAsync(tagFiles(model, INPUT, { output }), { message: /is damaged/ });
  writeFileSync(`${output}.unfinished/checkpoint.json`, '{"formatVersion":1}');
  await t.throwsAsync(tagFiles(model, INPUT, { output }), { message: /another version/ });
});

test('an empty input gives an empty output, and a device is written to as it is', async (t) => {
  const output = freshPath('out.jsonl.gz');
  await tagFiles(model, fileWith('in.jsonl', ''), { output });
  t.is(gunzipSync(readFileSync(output)).length, 0);
  t.like(await tagFiles(model, [], { text: 'A bank.', output: '/dev/null' }), { documents: 1 });
});
