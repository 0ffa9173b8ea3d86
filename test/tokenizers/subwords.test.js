// polyseme's own WordPiece and SentencePiece beside the tokenizers library.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { bertNormalizer, bertPreTokenizer, Tokenizer } from 'tokenizers';
import { shippedModelPath } from '../../dist/base/paths.js';
import { normalCharacter } from '../../dist/tokenizers/bert-characters.js';
import { compileTokenizer } from '../../dist/tokenizers/compile.js';
import { subwordTokenizer } from '../../dist/tokenizers/subwords.js';
import { fetchRepository } from '../../dist/weights/hub.js';
import { testIf } from '../support/index.js';

const definitionIn = (folder) => readFileSync(join(folder, 'tokenizer.json'), 'utf8');
const wordPiece = definitionIn(shippedModelPath);
const fromHub = async (name) => definitionIn(await fetchRepository(name, [['tokenizer.json']], {}));
const sentencePiece = await fromHub('FacebookAI/xlm-roberta-base');
const untypedWordPiece = await fromHub('google-bert/bert-base-uncased');

const texts = fc
  .array(
    fc.oneof(
      fc.string(),
      fc.string({ unit: fc.constantFrom(...'éİΣς–—…«жЁ語한≠ß½㈱\u0e5c\u00ad\u200b\u00a0\ufffd') }),
      fc.constantFrom(' ', '\n', 'Unbelievably', 'café', '##s', 'замок', '銀行に', 'x'.repeat(101)),
    ),
  )
  .map((pieces) => pieces.join(''));

for (const [kind, definition] of [
  ['WordPiece', wordPiece],
  ['WordPiece with no type', untypedWordPiece],
  ['SentencePiece', sentencePiece],
]) {
  test(`${kind} splits text as its library does`, async (t) => {
    const subwords = await subwordTokenizer(definition, kind);
    const library = Tokenizer.fromString(
      JSON.stringify({
        ...JSON.parse(definition),
        added_tokens: [],
        padding: null,
        truncation: null,
      }),
    );
    t.deepEqual([...subwords.opening, ...subwords.closing], (await library.encode('')).getIds());
    const property = fc.asyncProperty(texts, async (text) => {
      const [{ ids, starts, ends }] = await subwords.tokenize([text]);
      const expected = await library.encode(text, null, { addSpecialTokens: false });
      t.deepEqual(
        [ids, starts.map((start, i) => [start, ends[i]])],
        [expected.getIds(), expected.getOffsets()],
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test(`${kind} takes a mark in the text for text`, async (t) => {
    const subwords = await subwordTokenizer(definition, kind);
    const [{ ids }] = await subwords.tokenize(['[CLS] a [SEP] <s> b </s>']);
    t.false([...subwords.opening, ...subwords.closing].some((mark) => ids.includes(mark)));
  });
}

testIf(Number(process.versions.unicode) <= 17, 'this Node has a later Unicode')(
  "BERT's normaliser treats every character as its library does",
  (t) => {
    const words = bertPreTokenizer();
    for (const lowercase of [true, false]) {
      const library = bertNormalizer({ lowercase, stripAccents: lowercase });
      const settings = { clean_text: true, handle_chinese_chars: true, lowercase };
      const differing = [];
      for (let code = 0; code < 0x110000; code += code < 0x30000 ? 1 : 61) {
        const character = String.fromCodePoint(code);
        const expected = words.preTokenizeString(`a${library.normalizeString(character)}a`);
        const found = `a${normalCharacter(character, settings)}a`.replace(/ +/g, ' ');
        if (found !== expected.map(([word]) => word).join(' ')) differing.push(code.toString(16));
      }
      t.deepEqual(differing, []);
    }
  },
);

test('the fast tokenizers are chosen whether or not the model has a type', (t) => {
  const kindOf = (definition, fields) => {
    const parsed = JSON.parse(definition);
    // Only the start of a list of pieces is needed.
    const vocab = Array.isArray(parsed.model.vocab)
      ? parsed.model.vocab.slice(0, 100)
      : parsed.model.vocab;
    const model = { ...parsed.model, vocab, ...fields };
    return compileTokenizer(JSON.stringify({ ...parsed, model }), 'tokenizer.json').tables?.kind;
  };
  for (const type of [undefined, 'WordPiece']) t.is(kindOf(wordPiece, { type }), 'wordpiece');
  for (const type of [undefined, 'Unigram']) t.is(kindOf(sentencePiece, { type }), 'unigram');
  t.is(kindOf(wordPiece, { type: undefined, merges: [] }), undefined); // the library takes it for BPE
});

test('a large tokenizer that is damaged is refused by name', async (t) => {
  for (const damaged of [
    sentencePiece.slice(0, -9),
    sentencePiece.replace(/"unk_id": ?3/, '"unk_id":-3'),
  ]) {
    await t.throwsAsync(subwordTokenizer(damaged, 'big.json'), {
      code: 'BAD_MODEL',
      message: /^big\.json/,
    });
  }
});
