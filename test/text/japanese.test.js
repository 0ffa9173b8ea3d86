import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import test from 'ava';
import fc from 'fast-check';
import kuromoji from 'kuromoji';
import { pretrain, readDocuments, senses } from '../../dist/index.js';
import { loadInventory } from '../../dist/inventory/load.js';
import { loadIpadic } from '../../dist/text/japanese/ipadic.js';
import { Lattice } from '../../dist/text/japanese/lattice.js';
import { loadLanguage } from '../../dist/text/languages.js';
import { Matcher } from '../../dist/text/matcher.js';
import {
  collect,
  dataTest,
  fileWith,
  folderWith,
  freshPath,
  polyseme,
  quickModel,
} from '../support/index.js';

const analyser = await (await loadLanguage('ja')).loadAnalyser();
const slices = (text, ranges) => [...ranges].map(({ start, end }) => text.slice(start, end));
const keysOf = (text) => analyser.tokens(text).map(({ key }) => key);

function matcherOf(lemmas) {
  const matcher = new Matcher(analyser);
  for (const lemma of lemmas)
    for (const { text } of analyser.forms(lemma, 'NOUN')) matcher.add(text, lemma);
  return matcher;
}

test('splits sentences, and keeps a quotation in its own', (t) => {
  const text = '雨だ。「帰ろう！」と言った。「いや。」彼は\n笑う\n\n見出し';
  t.deepEqual(slices(text, analyser.sentences(text)), [
    '雨だ。',
    '「帰ろう！」と言った。',
    '「いや。」',
    '彼は\n笑う',
    '見出し',
  ]);
});

test('a key is the dictionary form that the context shows', (t) => {
  t.deepEqual(keysOf('学校に行った。'), ['学校', 'に', '行く', 'た', '。']);
  t.deepEqual(keysOf('実験を行った。'), ['実験', 'を', '行う', 'た', '。']);
});

test('width, composition and variation selectors make no other word', (t) => {
  const text = '😀ｶﾞｽとＡＢＣを葛\u{e0100}城で泳いた\u3099';
  t.deepEqual(keysOf(text), keysOf('😀ガスとabcを葛城で泳いだ'));
  t.deepEqual(slices(text, analyser.tokens(text)).slice(0, 6), [
    '😀',
    'ｶﾞｽ',
    'と',
    'ＡＢＣ',
    'を',
    '葛\u{e0100}城',
  ]);
});

test('a word of another script ends at a space', (t) => {
  const text = '한국 서울の𠮷';
  t.deepEqual(slices(text, analyser.tokens(text)), ['한국', '서울', 'の', '𠮷']);
});

test('tokens cover the visible text exactly, in order', (t) => {
  const unit = fc.constantFrom(
    ...'犬がはしっアｶﾞ𠮷😀㍍㈱…、。a1, \u3000\n\u3099',
    'ー'.repeat(150),
  );
  const property = fc.property(fc.string({ unit, maxLength: 40, size: 'max' }), (part) => {
    const text = `前。${part}`;
    const tokens = analyser.tokens(text, { start: 2, end: text.length });
    const pieces = slices(text, tokens);
    const visible = (written) => written.replace(/[\s\u3099]/g, '');
    t.is(visible(pieces.join('')), visible(part));
    t.true(pieces.every((piece) => piece !== '' && piece.isWellFormed()));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the cheapest path is the one that kuromoji's own analyser finds", async (t) => {
  const builder = kuromoji.builder({ dicPath: 'node_modules/kuromoji/dict' });
  const [reference, ipadic] = await Promise.all([
    promisify(builder.build).call(builder),
    loadIpadic(),
  ]);
  const unit = fc.constantFrom(
    ...'東京 に 行った 考え する 選挙 予備 ない ポリセム 龥 ７ a é の られ 高く 「 ％'.split(' '),
    ' ',
  );
  const property = fc.property(fc.string({ unit, minLength: 1, maxLength: 30 }), (text) => {
    const words = new Lattice(ipadic, text).cheapestPath();
    t.deepEqual(
      words.map(({ end, grammar }, i) => [
        text.slice(words[i - 1]?.end, end),
        grammar.tag,
        grammar.form,
      ]),
      reference.tokenize(text).map((word) => [word.surface_form, word.pos, word.conjugated_form]),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('finds inflected words and compounds, and tells a noun from its verb', (t) => {
  const text = '予備選挙で十字を切り、高かった銀行の考えを考えた。';
  const lemmas = ['選挙', '予備選挙', '十字を切る', '高い', '銀', '考え', '考える'];
  const matches = matcherOf(lemmas).find(analyser.tokens(text));
  t.deepEqual(slices(text, matches), ['予備選挙', '十字を切り', '高かっ', '考え', '考え']);
  t.deepEqual(
    matches.flatMap(({ values }) => values),
    ['予備選挙', '十字を切る', '高い', '考え', '考える'],
  );
});

test('knows function words and parts of speech', (t) => {
  const words = ['は', 'ます', 'これ', 'する', 'こと', '犬', '走る'];
  t.deepEqual(
    words.filter((word) => !analyser.isFunctionWord(word)),
    ['犬', '走る'],
  );
  t.deepEqual(analyser.partsOfSpeech('変更'), ['NOUN', 'VERB']);
});

test('a substitute is conjugated as its context demands', (t) => {
  for (const [marked, lemma, expected] of [
    ['[銀行]に行く。', '考え', '[考え]に行く。'],
    ['本を[読ん]だ。', '書く', '本を[書い]た。'],
    ['本を[書い]ている。', '読む', '本を[読ん]でいる。'],
    ['海で[遊ん]だ。', '行く', '海で[行っ]た。'],
    ['水を[捨て]たい。', '飲む', '水を[飲み]たい。'],
    ['水を[捨て]た。', '注ぐ', '水を[注い]だ。'],
    ['肉を[食べ]られない。', '買う', '肉を[買わ]れない。'],
    ['肉を[食べよ]う。', '焼く', '肉を[焼こ]う。'],
    ['彼が[帰ら]ない。', 'くる', '彼が[こ]ない。'],
    ['本を[読め]ば分かる。', '勉強', '本を[勉強]すれば分かる。'],
    ['予定が[変更]された。', '変える', '予定が[変え]られた。'],
    ['山は[高かっ]た。', '低い', '山は[低かっ]た。'],
    ['山は[高く]て遠い。', '静か', '山は[静か]で遠い。'],
    ['[静か]な山だ。', '高い', '[高い]山だ。'],
    ['山は[静か]だった。', '高い', '山は[高かっ]た。'],
  ]) {
    const usage = { start: marked.indexOf('['), end: marked.indexOf(']') - 1 };
    usage.text = marked.replace(/[[\]]/g, '');
    const { text, start, end } = analyser.substitute(usage, lemma, lemma);
    t.is(`${text.slice(0, start)}[${text.slice(start, end)}]${text.slice(end)}`, expected);
  }
});

const WLSP = [
  ['A', '体,自然,物質,元素,1.5110,01', '金'],
  ['B', '体,自然,物質,元素,1.5110,01', '銀・白銀'],
  ['1', '体,自然,物質,元素,1.5110,01', '銀'],
  ['2', '体,自然,物質,元素,1.5110,01', '白銀'],
  ['A', '体,自然,物質,元素,1.5110,01', '＊'],
  ['A', '体,自然,物質,元素,1.5110,02', '酸素'],
  ['A', '体,自然,物質,元素,1.5110,02', '金'],
  ['A', '体,活動,経済,資本・金銭,1.3721,03', '金'],
  ['A', '体,活動,経済,資本・金銭,1.3721,03', '"資金"'],
  ['A', '用,関係,作用,走り,2.1522,01', '走る'],
  ['A', '相,関係,量,程度,3.1920,01', 'とても'],
  ['A', '相,関係,量,高低,3.1911,01', '高い'],
  ['A', '他,,接続,累加,4.1110,01', 'そして'],
]
  .map(([kind, place, word], i) => `${i},${i},${kind},${place},01,01,${word},${word},よみ,みよ\r\n`)
  .join('');

/** Node decodes Shift-JIS but cannot encode it, so this inverts the decoder. */
function shiftJis(text) {
  const decoder = new TextDecoder('shift_jis');
  const bytesOf = new Map();
  for (let code = 0x8140; code < 0xeb00; code++) {
    const bytes = [code >> 8, code & 255];
    bytesOf.set(decoder.decode(Uint8Array.from(bytes)), bytes);
  }
  return Buffer.from([...text].flatMap((letter) => bytesOf.get(letter) ?? letter.charCodeAt(0)));
}

test('reads WLSP in Shift-JIS or UTF-8, as a file or in its folder', async (t) => {
  for (const path of [
    fileWith('bunruidb.txt', shiftJis(WLSP)),
    fileWith('saved.csv', `\ufeff${WLSP},,,\r\n`),
    folderWith({ 'bunruidb.txt': shiftJis(WLSP), 'readme.txt': '' }),
  ]) {
    const wlsp = await loadInventory(path, undefined);
    t.is(wlsp.language, 'ja');
    t.deepEqual(wlsp.senses('金'), [
      { id: '1.5110', synset: '1.5110-01', pos: 'NOUN' },
      { id: '1.3721', synset: '1.3721-03', pos: 'NOUN' },
    ]);
    t.like(wlsp.synset('1.5110-01'), {
      lemmas: ['金', '銀', '白銀'],
      gloss: '元素（金、銀、白銀）',
    });
    t.like(wlsp.synset('1.5110'), { hypernyms: ['1.51'], hyponyms: ['1.5110-01', '1.5110-02'] });
    t.deepEqual(
      ['資金', '走る', '高い', 'とても', 'そして'].map((word) => wlsp.senses(word)[0].pos),
      ['NOUN', 'VERB', 'ADJ', 'ADV', 'ADV'],
    );
  }
});

test('names the fault in WLSP', async (t) => {
  // A spreadsheet takes the category for a number.
  const damaged = fileWith('bunruidb.txt', WLSP.replace('3.1920', '3.192'));
  await t.throwsAsync(loadInventory(damaged), { message: /bunruidb\.txt:11: expected 15 cells/ });
  await t.throwsAsync(loadInventory(fileWith('bunruidb.txt', WLSP), 'en'), { message: /found ja/ });
});

const OMW = `# Sample\tjpn\thttp://example.org/\tCC0
02084071-n\tjpn:lemma\t犬
10114209-n\tlemma\t犬
02084071-n\tjpn:def\t0\t人に飼われる獣
02084071-n\tjpn:exe\t0\t犬がほえた
00001740-v\tjpn:lemma\t呼吸+する
`;

test("reads an OMW tab file over WordNet's synsets", async (t) => {
  const warnings = [];
  const path = fileWith('wn-data-jpn.tab', `${OMW}99999999-n\tlemma\t無\n`);
  const omw = await loadInventory(path, 'ja', { onWarning: (text) => warnings.push(text) });
  t.regex(warnings.join(), /skipped 1 line.*99999999-n/);
  const dog = omw.synset('02084071-n');
  t.like(dog, { lemmas: ['犬'], gloss: '人に飼われる獣', examples: ['犬がほえた'] });
  t.deepEqual(omw.synset(dog.hypernyms[0]).lemmas, []);
  t.like(await senses('犬', { inventory: path }), [
    { sense: '02084071-n' },
    { sense: '10114209-n', gloss: 'a dull unattractive unpleasant girl or woman' },
  ]);
  t.like(omw.senses('呼吸'), [{ pos: 'VERB' }]);
  await t.throwsAsync(loadInventory(fileWith('a.tab', `${OMW}犬\n`)), { message: /a\.tab:7: / });
});

const CORPUS = ['銀の指輪を磨いた。', '資金を借りて走った。', '金を払った。', '金の指輪が光る。'];
const corpus = fileWith('corpus.txt', CORPUS.join('').repeat(30));

test('bootstraps on WLSP, and tags', async (t) => {
  const inventory = fileWith('bunruidb.txt', shiftJis(WLSP));
  const { model, output } = await quickModel({
    targets: undefined,
    words: ['金'],
    inventory,
    corpus,
  });
  const text = '😀金曜に金を払った。';
  const { spans } = await model.tag(text);
  t.deepEqual(slices(text, spans), ['金']);
  t.like(spans[0], { start: 5, lemma: '金' });
  const { stdout } = await polyseme([
    'tag',
    '--model',
    output,
    '--format',
    'conllu',
    '--text',
    text,
  ]);
  t.regex(stdout, /^4\t金\t金\tNOUN\t.*Sense=1\.\d{4}\|.*\n5\tを\t/m);
});

test('word vectors are of lemmas', async (t) => {
  const output = freshPath('vectors.txt');
  await pretrain({ kind: 'vectors', language: 'ja', corpus, output });
  t.regex(readFileSync(output, 'utf8'), /^走る /m);
});

dataTest("finds JSemCor's spans of the lemmas seen in training", async (t) => {
  const read = (name) =>
    collect(readDocuments(join(process.env.POLYSEME_DATA, 'ja/jsemcor', name)));
  const training = await read('train.jsonl.gz');
  const lemmas = new Set(training.flatMap(({ spans }) => spans.map(({ lemma }) => lemma)));
  const matcher = matcherOf(lemmas);
  const areFound = (await read('dev.jsonl')).flatMap(({ text, spans }) => {
    const matches = matcher.find(analyser.tokens(text));
    return spans
      .filter(({ lemma }) => lemmas.has(lemma))
      .map(({ start, end, lemma }) =>
        matches.some((m) => m.start === start && m.end === end && m.values.includes(lemma)),
      );
  });
  t.true(areFound.filter(Boolean).length / areFound.length > 0.97);
});
