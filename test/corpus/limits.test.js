// Input past the limits is refused within a cap on CPU time and 1 GB of memory. The system enforces both.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { zipSync } from 'fflate';
import { range } from '../../dist/base/collections.js';
import { start } from '../support/batch.js';
import { CLI, fileWith, freshPath, isDeep, jsonl } from '../support/index.js';
import { fixture, TINY_TARGETS, writeTinyEncoder } from '../support/tiny.js';

const MIB = 2 ** 20;
// A busy machine makes the same work cost more CPU time, so only the deep tests hold to the real bound.
const CPU_SECONDS = isDeep ? 2 : 20;
const MODEL = fixture('models/v1/bert');
const encoder = await writeTinyEncoder(freshPath('encoder'));

/** Unpacks to the opening and then so many MiB of the filler. */
function gzipBomb(opening, filler, mebibytes = 4096) {
  const member = gzipSync(filler.repeat(MIB / filler.length));
  return Buffer.concat([gzipSync(opening), ...Array(mebibytes).fill(member)]);
}

/** Unpacks to 4 GiB of one letter, and asks for a window of 2^`windowLog` bytes. */
function zstdBomb(windowLog) {
  const header = Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3);
  const repeats = (isLast) => Buffer.of(2 + isLast, 0, 0x10, 0x61);
  return Buffer.concat([header, ...Array(2 ** 15).fill(repeats(0)), repeats(1)]);
}

function withFile(folder, name, contents) {
  const copy = freshPath('copy');
  cpSync(folder, copy, { recursive: true });
  writeFileSync(join(copy, name), contents);
  return copy;
}

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const tag = (name, contents) => ['tag', '--model', MODEL, fileWith(name, contents)];
const senses = (name, contents) => ['senses', 'bank', '--inventory', fileWith(name, contents)];
const targets = (value) => ['--targets', fileWith('targets.json', JSON.stringify(value))];
const bootstrap = (...args) => [
  'bootstrap',
  '--encoder',
  encoder,
  '--output',
  freshPath('model'),
  ...args,
];
const withMember = (member) =>
  bootstrap(
    ...targets(TINY_TARGETS),
    '--recipe',
    fileWith('recipe.json', JSON.stringify({ members: [member] })),
  );

function thesaurusWithSenses(count) {
  const entries = range(count).map((i) => `<Sense id="bank-${i}" synset="s${i}"/>`);
  const synsets = range(count).map((i) => `<Synset id="s${i}" partOfSpeech="n"/>`);
  return `<LexicalResource><Lexicon id="en" language="en"><LexicalEntry id="bank">
    <Lemma writtenForm="bank" partOfSpeech="n"/>${entries.join('')}</LexicalEntry>
    ${synsets.join('')}</Lexicon></LexicalResource>`;
}

const CASES = {
  'a document of 17 MiB': [
    /16 MiB/,
    () => tag('in.jsonl', jsonl([{ text: 'a'.repeat(17 * MIB) }])),
  ],
  'a gzip bomb of JSONL': [/16 MiB/, () => tag('in.jsonl.gz', gzipBomb('{"text":"', 'a'))],
  'a gzip bomb of JSON': [/16 MiB/, () => tag('in.json.gz', gzipBomb('[{"text":"', 'a'))],
  'a gzip bomb of CSV': [/50 MiB/, () => tag('in.csv.gz', gzipBomb('id,text\n1,"', 'a'))],
  'a gzip bomb of CoNLL-U': [/16 MiB/, () => tag('in.conllu.gz', gzipBomb('1\t', 'a'))],
  'a gzip bomb of XML': [
    /16 MiB/,
    () => tag('in.data.xml.gz', gzipBomb('<corpus><text><sentence><wf>', 'a')),
  ],
  'a zstd bomb': [/16 MiB/, () => tag('in.jsonl.zst', zstdBomb(21))],
  'a zstd file with a window of 256 MiB': [/window/, () => tag('in.jsonl.zst', zstdBomb(28))],
  'a document nested 65 deep': [/nest/, () => tag('in.jsonl', `{"text":"a","x":${nested(64)}}`)],
  'a document nested millions deep': [
    /nest/,
    () => tag('in.jsonl', `{"text":"a","x":${nested(16 * MIB)}}`),
  ],
  'a manifest nested millions deep': [
    /nest/,
    () => ['tag', '--text', 'a', '--model', withFile(MODEL, 'manifest.json', nested(16 * MIB))],
  ],
  'a tokenizer nested millions deep': [
    /nest/,
    () =>
      withMember({
        kind: 'similarity',
        encoder: withFile(encoder, 'tokenizer.json', nested(16 * MIB)),
      }),
  ],
  'a safetensors header of an exabyte': [
    /not a whole/,
    () => [
      'tag',
      '--text',
      'a',
      '--model',
      withFile(MODEL, 'model.safetensors', Buffer.alloc(64, 16)),
    ],
  ],
  'a zip bomb of ELMo': [
    /unpacks to/,
    () => {
      const zip = zipSync({ 'options.json': Buffer.alloc(64 * MIB, ' '), 'a.hdf5': Buffer.of(0) });
      return withMember({ kind: 'elmo', encoder: fileWith('elmo.zip', zip) });
    },
  ],
  'a gzip bomb of targets': [
    /64 MiB/,
    () => bootstrap('--targets', fileWith('targets.json.gz', gzipBomb('{', ' '))),
  ],
  'a gzip bomb of a thesaurus': [
    /16 MiB/,
    () => senses('lmf.xml.gz', gzipBomb('<LexicalResource>', 'a')),
  ],
  'a thesaurus nested without end': [
    /nest/,
    () => senses('lmf.xml.gz', gzipBomb('<LexicalResource>', '<a >')),
  ],
  'a word of 1,001 senses in targets': [
    /1,?000/,
    () =>
      bootstrap(
        ...targets({
          words: [{ lemma: 'bank', senses: range(1001).map((id) => ({ id, gloss: 'a' })) }],
        }),
      ),
  ],
  'a word of 50,000 senses in a thesaurus': [
    /1,?000/,
    () =>
      bootstrap('--words', 'bank', '--inventory', fileWith('lmf.xml', thesaurusWithSenses(50_000))),
  ],
  'a word of 1,001 senses in labels': [
    /1,?000/,
    () => {
      const labels = range(1001).map((i) => ({
        text: 'bank',
        spans: [{ start: 0, end: 4, gold: `sense ${i}` }],
      }));
      return [
        'train',
        '--data',
        fileWith('in.jsonl', jsonl(labels)),
        '--output',
        freshPath('model'),
      ];
    },
  ],
};

for (const [title, [message, makeArguments]] of Object.entries(CASES)) {
  test.serial(`refuses ${title}`, async (t) => {
    const capped = [
      '-c',
      `ulimit -c 0 -d 1000000 -t ${CPU_SECONDS}; exec "$@"`,
      'bash',
      process.execPath,
      CLI,
    ];
    const args = makeArguments();
    // Each thread's stack counts as memory.
    const running = start(t, 'bash', [
      ...capped,
      ...args,
      ...(args[0] === 'senses' ? [] : ['--threads', '1']),
    ]);
    t.is(await running.ended, 1, running.stderr.slice(0, 500));
    t.regex(running.stderr, /^polyseme: .{1,500}\n$/);
    t.regex(running.stderr, message);
  });
}
