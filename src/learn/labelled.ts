import { PolysemeError } from '../base/errors.js';
import { extensionOf, readText } from '../base/files.js';
import { parseTable } from '../base/table.js';
import type { Watch } from '../base/watch.js';
import { type Document, NO_SENSE, type Span } from '../corpus/document.js';
import { type ReadOptions, readDocuments } from '../corpus/read.js';
import type { WordEntry } from '../models/manifest.js';
import { type SenseTable, senseNamed } from '../models/sense-table.js';
import type { Segmenter, Usage } from '../text/analyser.js';
import {
  joinUsage,
  nearby,
  type Surroundings,
  usageIn,
  usageInSentence,
  withPassages,
  wordOf,
} from '../text/context.js';
import { fold } from '../text/tokens.js';
import type { Example } from './lesson.js';

/** A label as a file gives it. */
export interface Label extends Usage, Surroundings, Pick<Span, 'lemma'> {
  sense: string;
  place: string;
}

export function markWord(usage: Usage): string {
  const plain = (text: string): string => text.replace(/([[\]])(?=\1)/g, '$1 ');
  return `${plain(`${usage.text.slice(0, usage.start)}[`)}[${wordOf(usage)}]${plain(`]${usage.text.slice(usage.end)}`)}`;
}

/** Reads review tables, and documents whose spans have `gold` or else `sense`. */
export async function readLabels(
  paths: readonly string[],
  segmenter: Segmenter,
  options: Watch & { encoding?: string },
): Promise<Label[]> {
  let labels: Label[] = [];
  for (const path of paths) {
    const found = await (isTable(path)
      ? fromTable(path, options.encoding)
      : fromDocuments(path, segmenter, options));
    if (found.length === 0)
      throw new PolysemeError(
        'BAD_INPUT',
        `${path}: holds no label. ${isTable(path) ? 'Fill in its sense column.' : 'Expected JSONL whose spans have "gold", or a table named .csv or .tsv.'}`,
      );
    labels = labels.concat(found);
  }
  return labels;
}

/** Reads whole documents. Each row of a review table is one. */
export async function readLabelledDocuments(
  paths: readonly string[],
  options: ReadOptions,
): Promise<Document[]> {
  const documents: Document[] = [];
  for (const path of paths) {
    if (isTable(path)) {
      for (const { text, start, end, lemma, sense } of await fromTable(path, options.encoding))
        documents.push({ text, spans: [{ start, end, lemma, gold: [sense] }] });
    } else {
      for await (const document of readDocuments(path, options)) documents.push(document);
    }
  }
  return documents;
}

function isTable(path: string): boolean {
  return ['csv', 'tsv'].includes(extensionOf(path));
}

async function fromTable(path: string, encoding?: string): Promise<Label[]> {
  const rows = parseTable(await readText(path, { encoding }), ['word', 'sense', 'text'], path);
  return rows.flatMap(({ line, cells: { word, sense, text = '' } }): Label[] => {
    if (!sense) return []; // left unanswered
    const place = `${path}:${line}`;
    const [, before, marked, after] = /^(.*?)\[\[(.+?)\]\](.*)$/s.exec(text) ?? [];
    if (!marked)
      throw new PolysemeError(
        'BAD_INPUT',
        `${place}: the text must mark its word, as in "a river [[bank]]".`,
      );
    const usage = joinUsage(before!, marked, after!);
    return [{ ...usageInSentence(usage.text, usage), lemma: word, sense, place }];
  });
}

async function fromDocuments(
  path: string,
  segmenter: Segmenter,
  options: Watch & { encoding?: string },
): Promise<Label[]> {
  const labels: Label[] = [];
  let count = 0;
  for await (const { id, text, spans } of readDocuments(path, options)) {
    const place = `${path}: document ${id ?? count + 1}`;
    count++;
    for (const [span, passage] of withPassages(text, spans ?? [], segmenter)) {
      const sense = span.gold?.[0] ?? span.sense;
      if (typeof sense !== 'string') continue; // a null may only mean that a model was unsure
      labels.push({
        ...usageIn(text, passage, span),
        ...nearby(passage),
        lemma: span.lemma,
        sense,
        place,
      });
    }
  }
  return labels;
}

/** The number of the target word that a label is about. */
export function wordOfLabel(label: Label, table: SenseTable): number | undefined {
  const [first] = table.candidatesOfSpan(wordOf(label), label.lemma);
  return first === undefined ? undefined : table.classes[first]!.word;
}

/** The place of a label's sense among its word's listed ones; or -1 for none. */
export function senseOfLabel({ sense, place }: Label, { lemma, senses }: WordEntry): number {
  const found = senseNamed(sense, senses);
  if (found >= 0 || fold(sense) === NO_SENSE) return found;
  const known = [...senses.flatMap(({ id }) => id ?? []), NO_SENSE].join(', ');
  throw new PolysemeError(
    'BAD_INPUT',
    `${place}: "${sense}" is not a sense of ${lemma}. Its senses are ${known}.`,
  );
}

/** By word. A label of no listed sense goes to its word's last class, which must be a background one. */
export function toExamples(labels: readonly Label[], table: SenseTable, watch: Watch): Example[][] {
  const examples = table.words.map((): Example[] => []);
  const strays: Label[] = [];
  for (const label of labels) {
    const word = wordOfLabel(label, table);
    if (word === undefined) {
      strays.push(label);
      continue;
    }
    const candidates = table.classesOf(word);
    const listed = senseOfLabel(label, table.words[word]!);
    const { text, start, end, before, after } = label;
    const answer = listed >= 0 ? listed : candidates.length - 1;
    examples[word]!.push({
      text,
      start,
      end,
      before,
      after,
      candidates,
      answer,
      source: 'labelled',
    });
  }
  if (strays[0]) {
    const first = `${strays[0].place}: "${strays[0].lemma ?? wordOf(strays[0])}" is not a target word`;
    if (strays.length === labels.length)
      throw new PolysemeError('UNKNOWN_WORD', `${first}, and nor is any other.`);
    watch.onWarning?.(`${first}; ${strays.length} such label(s) are left out.`);
  }
  return examples;
}
