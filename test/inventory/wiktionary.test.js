import { gzipSync } from 'node:zlib';
import test from 'ava';
import { loadInventory } from '../../dist/inventory/load.js';
import { fileWith, jsonl } from '../support/index.js';

const entry = (word, senses, rest) => ({ word, lang_code: 'es', pos: 'noun', senses, ...rest });
const defined = (...glosses) => ({ glosses });
const formOf = (word) => ({ glosses: [`form of ${word}`], form_of: [{ word }] });
const form = (text, ...tags) => ({ form: text, tags });

async function load(entries, language) {
  const messages = [];
  const text = typeof entries === 'string' ? entries : jsonl(entries);
  const inventory = await loadInventory(fileWith('w.jsonl.gz', gzipSync(text)), language, {
    onWarning: (message) => messages.push(message),
    onProgress: ({ message }) => messages.push(message),
  });
  const sensesOf = (word) =>
    inventory.senses(word).map((sense) => ({ ...inventory.synset(sense.synset), ...sense }));
  return { inventory, sensesOf, messages: messages.join('\n') };
}

test('reads the senses of each etymology, with their examples and related words', async (t) => {
  const examples = [
    { text: 'Fui al banco.', english: 'I went.' },
    { text: 'mi banco ― my bank' },
    { ref: 'x' },
  ];
  const { inventory, sensesOf } = await load([
    { title: 'Banco', redirect: 'banco', pos: 'hard-redirect' },
    entry(
      'banco',
      [
        { id: 'en-banco-es-noun-1', glosses: ['bank'], examples, hypernyms: [{ word: 'empresa' }] },
        { senseid: ['es:blood bank'], glosses: ['bank', 'one for blood'] },
      ],
      { synonyms: [{ word: 'of no known sense' }] },
    ),
    entry('banco', [{ raw_glosses: ['(furniture) bench'] }], { synonyms: [{ word: 'escaño' }] }),
  ]);
  const senses = sensesOf('banco');
  t.is(inventory.language, 'es');
  t.like(senses, [
    { id: 'en-banco-es-noun-1', lemmas: ['banco'], examples: ['Fui al banco.', 'mi banco'] },
    { id: 'banco.n.es:blood_bank', gloss: 'bank; one for blood' },
    { gloss: '(furniture) bench', lemmas: ['banco', 'escaño'] },
  ]);
  t.deepEqual(inventory.synset(senses[0].hypernyms[0]).lemmas, ['empresa']);
  t.deepEqual([...inventory.lemmas()], ['banco']);
});

test('an id outlasts a new sense above it, and is never repeated', async (t) => {
  const idsOf = async (...glosses) => {
    const { sensesOf } = await load(glosses.map((gloss) => entry('vela', [defined(gloss)])));
    return sensesOf('vela').map(({ id }) => id);
  };
  const [sail] = await idsOf('sail');
  t.deepEqual((await idsOf('candle', 'sail', 'sail')).slice(1), [sail, `${sail}~2`]);
});

test('takes forms from tables and from their own entries, and makes no senses of them', async (t) => {
  const forms = [
    form('no-table-tags', 'table-tags'),
    form('es-conj', 'inflection-template'),
    form('haber', 'auxiliary'),
    form('he hablado', 'perfect'),
    form('-', 'imperative'),
    form('hablo', 'present'),
  ];
  const verb = { pos: 'verb' };
  const { inventory } = await load([
    entry('habladas', [formOf('hablado')], verb),
    entry('hablado', [formOf('hablar')], verb),
    entry('hablar', [defined('to speak')], { ...verb, forms }),
    entry('fablar', [{ glosses: ['old spelling'], alt_of: [{ word: 'hablar' }] }], verb),
    entry('UE', [{ glosses: ['EU'], tags: ['initialism'], alt_of: [{ word: 'Unión Europea' }] }]),
  ]);
  t.deepEqual([...inventory.lemmas()], ['hablar', 'UE']);
  t.deepEqual(inventory.formsOf('hablar'), ['hablo', 'hablado', 'fablar', 'habladas']);
});

test('spells forms as a text does', async (t) => {
  const formsOf = async (lang_code, word, forms, ...others) => {
    const entries = [entry(word, [defined('x')], { forms }), ...others];
    const { inventory } = await load(entries.map((each) => ({ ...each, lang_code })));
    return inventory.formsOf(word);
  };
  const stressed = [form('ча\u0301й', 'canonical'), form('čaj', 'romanization'), form('чаи\u0301')];
  t.deepEqual(await formsOf('uk', 'чай', stressed), ['чаи']);
  const linked = [{ form: 'rosā', links: [['rosā', 'rosa#Latin']] }];
  t.deepEqual(await formsOf('la', 'rosa', linked), []);
  const long = [form('rēx', 'canonical'), form('rēgis')];
  const found = await formsOf('la', 'rex', long, entry('regem', [formOf('rēx')]));
  t.true(found.includes('regis') && found.includes('regem'));
  t.deepEqual(await formsOf('ar', 'كتاب', [], entry('كتب', [formOf('كِتَاب')])), ['كتب']);
  t.deepEqual(await formsOf('de', 'Mutter', [form('Mütter')]), ['Mütter']);
});

test('keeps the language that is asked for, and otherwise names those it found', async (t) => {
  const entries = [
    entry('pan', [defined('bread')]),
    entry('pan', [defined('a pot')], { lang_code: 'en', translations: [{ lang_code: 'es' }] }),
    entry('pan', [defined('a stump')], { lang_code: 'sh' }),
  ];
  t.is((await load(entries, 'es')).sensesOf('pan').length, 1);
  t.like((await load(entries, 'hr')).sensesOf('pan'), [{ gloss: 'a stump' }]);
  await t.throwsAsync(load(entries), { message: /several languages: es, en, s.*--language/ });
  await t.throwsAsync(load(entries, 'fr'), { message: /language fr, but found es, en/ });
});

test('names broken lines, and counts those of other parts of speech', async (t) => {
  const good = jsonl([entry('pan', [defined('bread')])]);
  const rest = jsonl([
    entry('sal', [{ tags: ['no-gloss'] }]),
    entry('mar', 'sea'),
    entry('de', [defined('of')], { pos: 'prep' }),
  ]);
  const { inventory, messages } = await load(`${good}${good.slice(0, 30)}\n\n${rest}`, 'es');
  t.deepEqual([...inventory.lemmas()], ['pan']);
  for (const expected of [
    /gz:2: not valid JSON/,
    /gz:4: a sense has no gloss/,
    /gz:5: "senses"/,
    /left out 1 .*prep/,
  ])
    t.regex(messages, expected);
  await t.throwsAsync(load(rest), { message: /defines no noun/ });
});
