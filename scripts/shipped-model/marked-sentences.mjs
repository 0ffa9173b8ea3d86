// Turns public data into sentences with marks. A mark says what is known of a stretch of text:
//   { start, end } and one of  synsets: […] | lemma | pos | isName | isNone
// `isAlone` says that the word is in no phrase, and `particle` where a split verb's other part starts.
import { join } from 'node:path';
import { readText } from '../../dist/base/files.js';
import { NO_SENSE } from '../../dist/corpus/document.js';
import { documentOfText, readUnifiedTexts } from '../../dist/corpus/unified.js';
import { readDocuments } from '../../dist/index.js';
import { lemmaOfKey } from '../../dist/inventory/sense-ids.js';
import { PARTS_OF_SPEECH } from '../../dist/text/analyser.js';
import { WHOLE_SENTENCE_CHARS } from '../../dist/text/context.js';
import { europarlLines, ntrexLines } from '../sense-encoder/parallel.mjs';
import { isProse } from './prepare.mjs';
import { asTyped } from './semcor.mjs';

const IN_LATIN_SCRIPT =
  `afr cat ces dan deu est eus fin fra gle glg hrv hun ind isl ita lav lit msa nld
  nob pol por ron slk slv spa sqi swe tur vie`.split(/\s+/);
// The rest of NTREX is kept to measure with.
export const NTREX_TRAINING_LINES = 1400;

/** The sentences of a document whose spans are marks. */
function* sentencesOf({ text, spans = [] }, english) {
  let next = 0;
  for (const { start, end } of english.sentences(text)) {
    const marks = [];
    for (; spans[next]?.start < end; next++) {
      const mark = spans[next];
      if (mark.end <= end)
        marks.push({ ...mark, start: mark.start - start, end: mark.end - start });
    }
    if (end - start <= WHOLE_SENTENCE_CHARS) yield { text: text.slice(start, end), marks };
  }
}

function markOfGold({ start, end, gold }, wordNet) {
  if (gold[0] === NO_SENSE) return { start, end, isNone: true };
  const senseOf = (key) => wordNet.senses(lemmaOfKey(key) ?? '').find(({ id }) => id === key);
  return { start, end, synsets: gold.flatMap((key) => senseOf(key)?.synset ?? []) };
}

function* labelledSentences({ text, spans }, { wordNet, english }, shared) {
  const marks = spans.filter(({ gold }) => gold).map((span) => markOfGold(span, wordNet));
  yield* sentencesOf({ text, spans: marks.map((mark) => ({ ...mark, ...shared })) }, english);
}

export async function* semCor(path, tools) {
  for await (const document of readDocuments(path))
    yield* labelledSentences(document, tools, { isAlone: true });
}

export async function* unified(path, tools) {
  for await (const text of readUnifiedTexts(path))
    yield* labelledSentences(asTyped(documentOfText(text), '\n\n'), tools);
}

export async function* encyclopaedia(folder, { english }) {
  for await (const { text } of readDocuments(folder))
    for (const paragraph of text.split(/\n+/).filter(isProse))
      yield* sentencesOf({ text: paragraph }, english);
}

/** An example is marked as a whole: it illustrates its synset wherever that is a candidate. */
export function* dictionary({ wordNet }) {
  for (const synset of wordNet.synsetIds()) {
    const { gloss, examples } = wordNet.synset(synset);
    if (gloss.includes(' ')) yield { text: gloss, marks: [] };
    for (const text of examples) yield { text, marks: [], illustrates: synset };
  }
}

export async function* news(data, { english }) {
  const debates = [...(await europarlLines(data, 'en')).values()].flat().slice(0, 6000);
  for (const text of [...(await ntrexLines(data, 'eng')), ...debates])
    yield* sentencesOf({ text }, english);
}

export async function* otherLanguages(data, { english }) {
  const lines = [];
  for (const code of IN_LATIN_SCRIPT)
    lines.push((await ntrexLines(data, code)).slice(0, NTREX_TRAINING_LINES));
  for (const language of ['fr', 'de', 'es', 'it', 'nl', 'pt'])
    lines.push([...(await europarlLines(data, language)).values()].flat().slice(0, 4000));
  for (const line of lines.flat())
    for (const { text } of sentencesOf({ text: line }, english))
      yield { text, marks: [{ start: 0, end: text.length, isNone: true }] };
}

/** Each sentence of a treebank, with its words' offsets. */
export async function* treebankSentences(path) {
  for (const block of (await readText(path)).trim().split('\n\n')) {
    const text = /^# text = (.*)$/m.exec(block)[1];
    let end = 0;
    const words = block.match(/^\d+\t.*$/gm).map((line) => {
      const [, form, lemma, pos, , , head, relation] = line.split('\t');
      const start = text.indexOf(form, end);
      end = start + form.length;
      return { start, end, lemma: lemma.toLowerCase(), pos, head: Number(head) - 1, relation };
    });
    yield { text, words };
  }
}

/** A treebank knows names, parts of speech and particles, but no senses. */
export async function* webText(path) {
  for await (const { text, words } of treebankSentences(path)) {
    const marks = words.flatMap(({ start, end, lemma, pos }, i) => {
      if (pos === 'PROPN') return { start, end, isName: true };
      if (pos === 'AUX' && lemma !== 'be') return { start, end, isNone: true };
      if (!PARTS_OF_SPEECH.includes(pos)) return [];
      const particles = words.filter(
        ({ head, relation }) => head === i && /^(?:compound:prt|advmod)$/.test(relation),
      );
      const isBeforePreposition = words[i + 1]?.relation === 'case' && pos === 'VERB';
      return {
        start,
        end,
        pos,
        isBeforePreposition,
        particles: particles.map(({ start }) => start),
      };
    });
    if (text.length <= WHOLE_SENTENCE_CHARS) yield { text, marks };
  }
}

export const publicSources = (data, semCorPath, tools) => ({
  encyclopaedia: () => encyclopaedia(join(data, 'en/corpus'), tools),
  semcor: () => semCor(semCorPath, tools),
  dictionary: () => dictionary(tools),
  glosses: () => unified(join(data, 'en/wngt/wngt-vr.data.xml.gz'), tools),
  masc: () => unified(join(data, 'en/masc/masc.data.xml.gz'), tools),
  web: () => webText(join(data, 'en/web/ewt-train.conllu.gz')),
  news: () => news(data, tools),
  otherLanguages: () => otherLanguages(data, tools),
});
