// Text of each language, in any amount and any input format.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { groupBy } from '../../dist/base/collections.js';
import { tableLine } from '../../dist/base/table.js';
import { toConllu } from '../../dist/corpus/conllu-output.js';
import { toJsonLine } from '../../dist/corpus/jsonl.js';
import { readDocuments } from '../../dist/index.js';
import { html } from '../../dist/pages/html.js';
import { withPassages } from '../../dist/text/context.js';
import { loadLanguage } from '../../dist/text/languages.js';

export const inData = (path) => join(process.env.POLYSEME_DATA, path);

const SOURCES = {
  en: { raw: 'en/corpus/wikipedia-03.jsonl.zst', labelled: 'en/semcor/semcor.data.xml.gz' },
  ru: { raw: 'ru/corpus/news-00.jsonl.zst', labelled: 'ru/russe/dev.jsonl' },
  ja: { raw: 'ja/corpus/wikinews-00.jsonl.zst', labelled: 'ja/jsemcor/train.jsonl.gz' },
};
export const LANGUAGES = Object.keys(SOURCES);

async function first(count, language, kind, cut) {
  const { segmenter } = await loadLanguage(language);
  const documents = [];
  for await (const document of readDocuments(inData(SOURCES[language][kind]))) {
    documents.push(...cut(document, segmenter));
    if (documents.length >= count) break;
  }
  return documents.slice(0, count);
}

export const sentences = (language, count) =>
  first(count, language, 'raw', ({ text }, segmenter) =>
    [...segmenter.sentences(text)].map(({ start, end }) => ({ text: text.slice(start, end) })),
  );

/** `count` sentences, in their articles. */
export async function articles(language, count) {
  const found = await first(count, language, 'raw', (article, segmenter) =>
    [...segmenter.sentences(article.text)].map(({ end }) => ({ article, end })),
  );
  const lastEnds = new Map(found.map(({ article, end }) => [article, end]));
  return [...lastEnds].map(([{ text }, end]) => ({ text: text.slice(0, end) }));
}

export const labelled = (language, count) =>
  first(count, language, 'labelled', ({ text, spans }, segmenter) => {
    const inside = [...withPassages(text, spans, segmenter)].filter(([a, b]) => a.end <= b.end);
    return [...groupBy(inside, ([, passage]) => passage)].map(([{ sentence, start }, pairs]) => ({
      text: sentence,
      spans: pairs.map(([span]) => ({ ...span, start: span.start - start, end: span.end - start })),
    }));
  });

const { segmenter: english } = await loadLanguage('en');
const table = (documents, separator) =>
  [['id', 'text'], ...documents.map(({ text }, i) => [i, text])]
    .map((cells) => tableLine(cells, separator))
    .join('');

function unified(documents) {
  const sentenceOf = ({ text }, i) => {
    const words = english.tokens(text).map(({ key }, j) => {
      const word = html`${key}`.markup;
      return `<instance id="d.s${i}.t${j}" lemma="${word}" pos="NOUN">${word}</instance>\n`;
    });
    return `<text id="d${i}"><sentence id="d.s${i}">\n${words.join('')}</sentence></text>\n`;
  };
  return `<corpus lang="en">\n${documents.map(sentenceOf).join('')}</corpus>\n`;
}

/** By extension. */
export const WRITERS = {
  jsonl: (documents) => documents.map(toJsonLine).join(''),
  'jsonl.gz': (documents) => gzipSync(WRITERS.jsonl(documents)),
  json: (documents) => JSON.stringify(documents),
  txt: (documents) => documents.map(({ text }) => text).join('\n'),
  csv: (documents) => table(documents, ','),
  tsv: (documents) => table(documents, '\t'),
  parquet: (documents) =>
    Buffer.from(
      parquetWriteBuffer({ columnData: [{ name: 'text', data: documents.map((d) => d.text) }] }),
    ),
  conllu: (documents) =>
    documents.map(({ text }, i) => toConllu({ text, spans: [] }, `d${i}`, english)).join(''),
  'data.xml': unified,
};

export function save(folder, documents, extension = 'jsonl') {
  const path = join(folder, `input.${extension}`);
  writeFileSync(path, WRITERS[extension](documents));
  return path;
}
