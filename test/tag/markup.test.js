// A text with markup gets the answers of its prose, at the offsets of the text as given.
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { scanCorpus } from '../../dist/corpus/scan-corpus.js';
import { load } from '../../dist/index.js';
import { answerInProse, moveToSource } from '../../dist/tag/marked-up.js';
import { tagChunk } from '../../dist/tag/tag-chunk.js';
import { proseOf } from '../../dist/text/markup.js';
import { tagged } from '../support/batch.js';
import {
  collect,
  fileWith,
  folderWith,
  isDeep,
  jsonl,
  LIBRARY,
  node,
  parseJsonl,
  SEED,
} from '../support/index.js';
import { post, startService } from '../support/service.js';
import { fixture } from '../support/tiny.js';

const LISTED = fixture('models/v1/bootstrap');
const shipped = await load(undefined, { threads: 1 });
const listed = await load(LISTED, { threads: 1 });

const wordsOf = ({ text, spans }) => spans.map(({ start, end }) => text.slice(start, end));
const answersOf = ({ spans }) =>
  spans.map(({ sense, confidence }) => [sense, confidence?.toFixed(3)]);
const spanOf = (text, word) => ({
  start: text.indexOf(word),
  end: text.indexOf(word) + word.length,
});
const holds = (runs, ...parts) =>
  fc.assert(fc.asyncProperty(...parts), { seed: SEED, numRuns: isDeep ? 10 * runs : runs });

test('only the prose is tagged', async (t) => {
  for (const [text, words] of [
    ['Cats &amp; mice<br/>to feed', ['Cats', 'mice', 'feed']],
    ['See the [guide](docs/install.md), and `run test`.', ['See', 'guide']],
    ['<p class="body">We don&#39;t eat the &#102;ru&#105;t.</p>', ['eat', '&#102;ru&#105;t']],
    ['The **wide** _river_.', ['wide', 'river']],
    ['He sold <a href="/a/long/address">real</a> estate.', ['sold', 'real</a> estate']],
    ['<li>the hot<li>dog', ['hot', 'dog']],
  ])
    t.deepEqual(wordsOf(await shipped.tag(text)), words);
});

test('given spans get an answer in their order, in markup too', async (t) => {
  const text =
    '<img alt="The bank lends money.">We fished from the <b>bank</b> of the caf&eacute;.';
  const river = { ...spanOf(text, '<b>bank</b>'), note: 1 };
  const spans = [river, spanOf(text, 'bank'), spanOf(text, '<b>')];
  const answers = (await shipped.tag({ text, spans })).spans;
  const bare = 'We fished from the bank of the café.';
  const [expected] = (await shipped.tag({ text: bare, spans: [spanOf(bare, 'bank')] })).spans;
  t.like(answers, [{ ...river, sense: expected.sense }, { ...spans[1], lemma: 'bank' }, spans[2]]);
  t.truthy(answers[1].sense);
});

test("a split phrase's parts are at the offsets of the text as given", async (t) => {
  const text = '<p>She <b>turned</b> the offer <i>down</i>.</p>';
  const prose = await proseOf(text);
  const spansIn = (some) => {
    const parts = [spanOf(some, 'turned'), spanOf(some, 'down')];
    return [{ ...parts[0], parts }];
  };
  t.deepEqual(await moveToSource(spansIn(prose.text), prose), spansIn(text));
  const echo = async (read, spans) => {
    t.deepEqual(spans, spansIn(read));
    return spans;
  };
  t.deepEqual(await answerInProse(text, spansIn(text), prose, echo), spansIn(text));
});

test('worker threads do not take escaped markup for markup', async (t) => {
  const model = await load(LISTED, { threads: 7, device: 'cpu' });
  t.teardown(() => model.close());
  const text = `<p>A &#96;bank&#96; is ${'so '.repeat(1500)}`;
  const { tagText } = model.workers;
  let sent = 0;
  model.workers.tagText = (...args) => {
    const spans = tagText.apply(model.workers, args);
    if (spans) sent++;
    return spans;
  };
  while (sent === 0) {
    for (const result of await collect(model.tagAll(Array(8).fill(text))))
      t.deepEqual(wordsOf(result), ['bank']);
  }
});

const WORDS = [
  'the',
  'river',
  'bank',
  'lends',
  'money',
  'real',
  'estate',
  'goose',
  "don't",
  'café',
  '🙂',
];
const entities = (word) => word.replace(/[ae'é🙂]/gu, (letter) => `&#${letter.codePointAt(0)};`);
const INLINE = [
  (word) => word,
  entities,
  (word) => `<em>${word}</em>`,
  (word) => `<a href="/bank?a=1&b=2"\n title='goose > ${'money '.repeat(120)}'>${word}</a>`,
  (word) => word.replace(/^./u, '<b>$&</b>'),
  (word) => `<!-- bank -->${word} <script>bank("<p>\`")</script>`,
  (word) => `**${word}**`,
  (word) => `_${word}_`,
  (word) => `[${word}](bank/goose.md "money")`,
];
const BLOCKS = [
  (line) => `<p>${line}</p>`,
  (line) => `<td class=bank>\n  ${line}<br>`,
  (line) => `\n\n${line}\n\n\`\`\`\nbank\n\ngoose\n\`\`\`\n`,
  (line) => `\n\n## ${line.replaceAll('\n', ' ')}\n`,
  (line) => `\n\n- ${line}\n- <hr>\n\n`,
  (line) => `\n\n| ${line.replaceAll('\n', ' ')} |\n|---|\n\n`,
];
const pairsOf = (first, second, maxLength) =>
  fc.array(fc.tuple(first, fc.constantFrom(...second)), { minLength: 1, maxLength });
const markedUp = pairsOf(pairsOf(fc.constantFrom(...WORDS), INLINE, 6), BLOCKS, 5).map(
  (blocks) => ({
    bare: blocks.map(([words]) => words.map(([word]) => word).join(' ')).join('\n\n'),
    text: blocks
      .map(([words, wrap]) => wrap(words.map(([word, mark]) => mark(word)).join(' ')))
      .join(''),
  }),
);

for (const [name, model] of Object.entries({ shipped, listed })) {
  test(`the ${name} model answers as it does to the bare prose, and again the same`, (t) =>
    holds(40, markedUp, async ({ text, bare }) => {
      const [ours, theirs] = [await model.tag(text), await model.tag(bare)];
      t.deepEqual(answersOf(ours), answersOf(theirs), text);
      const edgesOf = (word) => {
        const letters = word.replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(code));
        return letters[0] + letters.at(-1);
      };
      t.deepEqual(wordsOf(ours).map(edgesOf), wordsOf(theirs).map(edgesOf), text);
      t.deepEqual(answersOf(await model.tag(ours)), answersOf(ours), text);
    }));
}

const SCRAPS = [
  ...[
    'bank',
    'goose',
    ' ',
    ' ',
    '. ',
    '。',
    '\n',
    '\n\n',
    '<p>',
    '</p>',
    '<b>',
    '<pre>',
    '</pre>',
    '<!--',
    '-->',
  ],
  ...[
    '&amp;',
    '&lt;',
    'b&gt;',
    '&#97;',
    '`',
    '\n```\n',
    '*',
    '_',
    '[',
    '](a.md)',
    '\n# ',
    '\n- ',
    '|',
    '\n|-|\n',
  ],
];

test('wherever a text is cut, its parts give the answers of the whole', (t) =>
  holds(
    150,
    fc.array(fc.constantFrom(...SCRAPS), { maxLength: 400, size: 'max' }),
    async (scraps) => {
      const text = scraps.join('').replaceAll('goose', `goose${' so'.repeat(40)}`);
      for (const format of ['tsv', 'conllu']) {
        const tag = async (some, part) => {
          const chunk = { records: [{ document: { text: some } }], first: 1, step: 1, part };
          // As a queue sends it.
          const { output } = await tagChunk(listed, JSON.parse(JSON.stringify(chunk)), { format });
          return Buffer.from(output).toString();
        };
        let joined = '';
        for (const part of await listed.partsOf(text, 1))
          joined += await tag(text.slice(part.start, part.end), part);
        t.is(joined, await tag(text), text);
      }
    },
  ));

// Most of its parts begin within an element, a table or a fence, and one is all code.
const LONG_TEXT = [
  `<div>${'<p class="bank">A goose on the <b>bank</b> &amp;lt;b&gt; is so &#103;oose.</p>'.repeat(500)}</div>`,
  `\`\`\`\n${'The bank is code.\n\n'.repeat(3000)}\`\`\``,
  `|a|b|\n|-|-|\n${`|The _bank_|is ${'so '.repeat(20)}\`goose\`|\n`.repeat(500)}`,
].join('\n\n');

test('a long document gets the same answer from a file, the service and the library', async (t) => {
  const whole = await listed.tag({ text: LONG_TEXT });
  t.is(whole.spans.filter(({ lemma }) => lemma === 'bank').length, 1000);
  t.true(
    (await tagged(listed, fileWith('in.jsonl', jsonl([{ text: LONG_TEXT }])))) === jsonl([whole]),
  );
  const url = await startService(t, { model: LISTED });
  t.deepEqual((await post(`${url}/v1/tag`, { text: LONG_TEXT })).body, whole);
});

test('a folder of pages is tagged, without the report of a model', async (t) => {
  const files = {
    'a.HTML': '<!doctype html><style>bank {}</style><p>The river bank',
    'b.md': '---\ntitle: bank\n---\n# The *bank*',
    'model.report.html': '<p>bank',
  };
  const folder = folderWith(files);
  const documents = parseJsonl(await tagged(listed, folder));
  t.deepEqual(documents.map(wordsOf), [['bank'], ['bank']]);
  t.like(documents[0], { id: join(folder, 'a.HTML'), text: files['a.HTML'] });
  t.regex(await tagged(listed, folder, { format: 'table' }), /^The river \[bank\] /);
  t.regex(await tagged(listed, folder, { format: 'conllu' }), /^# text = The river bank$/m);
});

test('a corpus is learned from as its prose', async (t) => {
  const scans = scanCorpus(
    [{ text: '<p class=a>The **bank**<p>caf&eacute;' }],
    { language: 'en' },
    { threads: 1 },
  );
  t.like(await collect(scans), [{ sentences: ['The bank', 'café', ''] }]);
});

test('plain text loads no parser', async (t) => {
  const refusing = `export const resolve = (name, context, next) =>
    /htmlparser2|lezer|entities/.test(name) ? Promise.reject(new Error(name)) : next(name, context);`;
  const program = `import { register } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(refusing)}`)});
    const model = await (await import('${LIBRARY}')).load(${JSON.stringify(LISTED)});
    await model.tag("AT&T said \`\` a < b '' of my_bank - 2 * 3.");
    await model.tag('<b>bank</b>').catch(() => console.log('refused'));`;
  t.like(await node(['--input-type=module', '-e', program]), { status: 0, stdout: 'refused\n' });
});
