import test from 'ava';
import { evaluate, load, senses } from '../../dist/index.js';
import { readSupplement } from '../../dist/inventory/supplement.js';
import { loadWordNet } from '../../dist/inventory/wordnet.js';
import { collect, fileWith, parseJsonl, polyseme } from '../support/index.js';

const wordNet = await loadWordNet();
const supplement = await readSupplement(wordNet);

const models = { default: await load(), fast: await load('fast') };

for (const [name, model] of Object.entries(models)) {
  /** The span that covers the word in brackets. */
  async function spanOf(marked, options) {
    const at = marked.indexOf('[');
    const { spans } = await model.tag(marked.replace(/[[\]]/g, ''), options);
    return spans.find(({ start, end }) => start <= at && at < end);
  }
  const lemmasOf = (sentences) =>
    Promise.all(sentences.map(async (marked) => (await spanOf(marked))?.lemma ?? null));
  const reads = (what, cases) =>
    test(`${name}: ${what}`, async (t) => {
      t.deepEqual(await lemmasOf(Object.keys(cases)), Object.values(cases));
    });

  test(`${name}: gives a word its newer sense, or its old one`, async (t) => {
    const online = await spanOf('The files are stored in the [cloud].', {
      details: true,
    });
    t.regex(online.sense, /^new:cloud\.n\./);
    t.true(online.gloss.length > 0 && online.hypernyms.length > 0 && online.synonyms.length > 0);
    t.regex((await spanOf('A dark [cloud] hid the sun.')).sense, /^cloud%1/);
    t.regex((await spanOf('She posted two [selfies].')).sense, /^new:selfie\.n\./);
  });

  test(`${name}: with senses: wordnet, no answer or candidate is the supplement's`, async (t) => {
    const texts = supplement.filter((_, i) => i % 20 === 0).map(({ examples }) => examples[0]);
    const idsOf = async (options) =>
      (await collect(model.tagAll(texts, { top: 99, ...options })))
        .flatMap(({ spans }) => spans.flatMap(({ candidates }) => candidates))
        .map(({ sense }) => sense);
    t.true((await idsOf()).some((id) => id.startsWith('new:')));
    t.true((await idsOf({ senses: 'wordnet' })).every((id) => id.includes('%')));
    const given = { text: 'a selfie', spans: [{ start: 2, end: 8 }] };
    t.is((await model.tag(given, { senses: 'wordnet' })).spans[0].sense, null);
  });

  reads('accents, hyphens, stops and clock times', {
    'That was a [naïve] plan.': 'naive',
    'Someone has to [co-ordinate] the work.': 'coordinate',
    'The club will [re]-sign its striker.': null,
    'They drove to [St Paul].': 'st. paul',
    'Doors open at 6 [pm] on Sunday.': 'p.m.',
  });

  reads('titles, shouting and lone words keep their words', {
    'Stainless Steel [Kettle] With Quick Boil': 'kettle',
    'THE [DELIVERY] WAS THREE DAYS LATE': 'delivery',
    'THEY NEVER CALLED [US] BACK.': null,
    '[Kitchen]': 'kitchen',
  });

  reads('names and other languages are left alone', {
    'I asked [Hope] to send the invoice.': null,
    'Il a mis le [pain] dans le four.': null,
    'Das [Kind] hat die Hand gehoben.': null,
  });

  reads('split verbs and idioms are found, and look-alikes are not', {
    'Please [switch] the lights off.': 'switch off',
    'They [called] the wedding off.': 'call off',
    'She [put] the cup on the table.': 'put',
    'The small firm [held] its own against larger rivals.': "hold one's own",
  });

  test(`${name}: a split verb's span is its verb, and tagging it again changes nothing`, async (t) => {
    const tagged = await model.tag('He <b>threw</b> the old shoes away.');
    const { text, spans } = tagged;
    const written = ({ start, end }) => text.slice(start, end);
    t.deepEqual(spans.map(written), ['threw', 'old', 'shoes']);
    t.deepEqual([spans[0].lemma, spans[0].parts.map(written)], ['throw away', ['threw', 'away']]);
    t.deepEqual(await model.tag(structuredClone(tagged)), tagged);
  });

  test(`${name}: eval takes senses too`, async (t) => {
    const [sense] = model.senses('selfie');
    const gold = { text: 'a selfie', spans: [{ start: 2, end: 8, gold: [sense.id] }] };
    const path = fileWith(`${name}.jsonl`, JSON.stringify(gold));
    t.is((await evaluate(model, path)).pooled.recall, 1);
    t.is((await evaluate(model, path, { senses: 'wordnet' })).pooled.recall, 0);
  });

  test(`${name}: has a row for every line of the supplement`, (t) => {
    const lacking = supplement.filter(
      ({ senses: [{ id, lemma }] }) => !model.senses(lemma).some((sense) => sense.id === id),
    );
    t.deepEqual(lacking, [], 'Run node scripts/shipped-model/main.mjs add-senses');
  });
}

test("a long document's split verbs keep their offsets", async (t) => {
  const text = 'Nothing happened for a while. They called the wedding off. '.repeat(1500);
  const { stdout } = await polyseme(['tag', '--model', 'fast', fileWith('long.txt', text)]);
  const parts = parseJsonl(stdout)[0].spans.flatMap((span) => span.parts ?? []);
  t.is(parts.map(({ start, end }) => text.slice(start, end)).join(''), 'calledoff'.repeat(1500));
});

test('senses lists the newer senses last, and looks their ids up', async (t) => {
  const ids = (await senses('tablet')).map(({ sense }) => sense);
  t.regex(ids[0], /^tablet%/);
  t.regex(ids.at(-1), /^new:tablet\.n\./);
  t.like(await senses(ids.at(-1)), [{ sense: ids.at(-1), pos: 'NOUN' }]);
});

test('a wrong line of the supplement is named, with its cause', async (t) => {
  const line = ['zap', 'v', 'skip', 'switch%2:30:00::', 'flick', 'to change channel', 'He zapped.'];
  const refuses = (lines, message) =>
    t.throwsAsync(
      readSupplement(
        wordNet,
        fileWith('supplement.tsv', lines.map((cells) => cells.join('\t')).join('\r\n')),
      ),
      { message },
    );
  await refuses([line.slice(1)], /:1: expected these, with tabs/);
  await refuses([line.with(1, 'verb')], /:1: pos is "verb"/);
  await refuses([line.with(3, 'switch')], /:1: the hypernym "switch"/);
  await refuses([line, line], /:2: new:zap\.v\.skip is there already/);
});
