import test from 'ava';
import fc from 'fast-check';
import { loadInventory } from '../../dist/inventory/load.js';
import { keyOf } from '../../dist/text/analyser.js';
import { loadLanguage } from '../../dist/text/languages.js';
import { fileWith, folderWith, jsonl, SEED } from '../support/index.js';

const OFFSETS = (await loadInventory()).synsetIds().slice(0, 40);
// Few pieces, so that words often differ only in case, hyphen, width or stress.
const PIECES = ['a', 'A', 'ａ', 'é', 'e\u0301', 'ß', 'İ', 'ё', 'е', '犬', '-', ' ', '.', "'s", '2'];
const word = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 3 })
  .map((pieces) => `${pieces.join('')}b`.normalize().replace(/ +/g, ' ').trim());

const each = (words, write) => words.map(write).join('\n');
/** Each writes a file in which every word has a sense whose gloss holds its own number. */
const FORMATS = {
  table: [
    'nl',
    (words) => fileWith('d', `word,sense,gloss\n${each(words, (w, i) => `${w},${i},g${i};`)}`),
  ],
  Wiktionary: [
    'fr',
    (words) =>
      fileWith(
        'd',
        jsonl(
          words.map((word, i) => ({
            word,
            lang_code: 'fr',
            pos: 'noun',
            senses: [{ glosses: [`g${i};`], synonyms: [{ word: words[0] }] }],
          })),
        ),
      ),
  ],
  OMW: [
    'tr',
    (words) =>
      fileWith(
        'd',
        `# S\ttur\n${each(words, (w, i) => `${OFFSETS[i]}\tlemma\t${w}\n${OFFSETS[i]}\tdef\t0\tg${i};`)}`,
      ),
  ],
  'WN-LMF': [
    'en',
    (words) =>
      fileWith(
        'd',
        `<LexicalResource><Lexicon id="x" language="en">${each(
          words,
          (w, i) =>
            `<LexicalEntry id="w${i}"><Lemma writtenForm="${w}" partOfSpeech="a"/><Sense id="s${i}" synset="y${i}"/></LexicalEntry>
        <Synset id="y${i}" ili="i${i}"><Definition>g${i};</Definition></Synset>`,
        )}</Lexicon></LexicalResource>`,
      ),
  ],
  RuWordNet: [
    'ru',
    (words) =>
      folderWith({
        'synsets.N.xml': `<synsets>${each(
          words,
          (w, i) =>
            `<synset id="${i}-N" definition="g${i};" part_of_speech="N"><sense id="s${i}">${w}</sense></synset>`,
        )}</synsets>`,
      }),
  ],
  WLSP: [
    'ja',
    (words) =>
      fileWith(
        'd',
        each(
          words,
          (w, i) => `${i},${i},A,体,関係,類,g${i};,1.${1000 + i},1,1,1,${w},${w},よみ,みよ`,
        ),
      ),
  ],
};

/** Every sense that enumerating reaches, with its synset and the word as it writes it. */
async function enumerate(inventory) {
  const { segmenter } = await loadLanguage(inventory.language);
  return [...inventory.lemmas()].flatMap((lemma) =>
    inventory.senses(lemma).map((sense) => {
      const { gloss, lemmas } = inventory.synset(sense.synset);
      const written = lemmas.find((other) => keyOf(segmenter, other) === keyOf(segmenter, lemma));
      return [Number(/g(\d+);/.exec(gloss)[1]), written];
    }),
  );
}

for (const [format, [language, write]] of Object.entries(FORMATS)) {
  test(`enumerating ${format} reaches each sense once, with its own spelling`, async (t) => {
    const words = fc.array(word, { minLength: 1, maxLength: OFFSETS.length, size: 'max' });
    const property = fc.asyncProperty(words, async (written) => {
      const found = await enumerate(await loadInventory(write(written), language));
      const expected = written.map((w, i) => [i, format === 'RuWordNet' ? w.toLowerCase() : w]);
      t.deepEqual(
        found.sort(([a], [b]) => a - b),
        expected,
      );
    });
    await fc.assert(property, { seed: SEED, numRuns: 20 });
  });
}

test('enumerating WordNet reaches each of its senses once', async (t) => {
  const wordnet = await loadInventory();
  const ids = wordnet.lemmas().flatMap((lemma) => wordnet.senses(lemma).map(({ id }) => id));
  t.deepEqual([ids.length, new Set(ids).size], [206_941, 206_941]);
});
