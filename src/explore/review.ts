import { parse } from 'csv-parse';
import { detached, getOrCreate, sum, unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { OutputFile } from '../base/output-file.js';
import { tableLine } from '../base/table.js';
import { validate } from '../base/validate.js';
import { z } from '../base/zod.js';
import {
  type Document,
  NO_SENSE,
  type TaggedDocument,
  type TaggedSpan,
} from '../corpus/document.js';
import { readDocuments, readOptions } from '../corpus/read.js';
import { inputsOf } from '../corpus/run-inputs.js';
import { MAX_SENSES } from '../inventory/targets-file.js';
import { learningOptions, requiredCorpus } from '../learn/options.js';
import { tagOptions } from '../tag/decide.js';
import { withProse } from '../tag/marked-up.js';
import { checkModel, Model } from '../tag/model.js';
import type { Usage } from '../text/analyser.js';
import { usageIn, withPassages, wordOf } from '../text/context.js';
import { proseOf } from '../text/markup.js';
import { plainSegmenter } from '../text/plain.js';
import { drawUses } from './review-sample.js';

const reviewOptions = z.strictObject({
  ...readOptions.shape,
  corpus: requiredCorpus,
  /** The CSV file to write. */
  output: z.string('name a CSV file to write').min(1),
  perWord: z.int().min(1).max(10_000).optional(),
  /** Draws this many uses at random, so that `evaluate` on the answers estimates real accuracy. */
  sample: z.int().min(1).max(10_000).optional(),
  seed: learningOptions.shape.seed,
  only: tagOptions.shape.only,
  force: z.boolean().default(false),
});

type Settings = z.output<typeof reviewOptions>;

interface Doubt {
  /** The two likeliest answers, best first. One of them may be that no sense fits. */
  answers: { sense: string; confidence: number }[];
  margin: number;
  text: string;
}

const HEADER = ['word', 'sense', 'guess', 'confidence', 'text', 'choices'];
const SAMPLE_HEADER = [...HEADER, 'id'];
const PER_WORD = 20;

/** What a person is asked about one use. */
interface ReviewRow {
  lemma: string;
  sense: string;
  confidence: number;
  text: string;
  id?: string;
}

/**
 * Writes the uses on which a person's answer would teach most: those nearest to a tie, spread over
 * the pairs of answers that get confused. With `sample` they are drawn at random. Returns the number of rows.
 */
export async function review(
  model: Model,
  options: z.input<typeof reviewOptions>,
): Promise<number> {
  checkModel(model, 'review');
  const settings = validate(reviewOptions, options, 'review');
  const { corpus, output, sample, force } = settings;
  if (sample && settings.perWord)
    throw new PolysemeError('INVALID_ARGUMENT', 'Give either --sample or --per-word.');
  const inputs = await inputsOf(corpus, model.folders);
  const file = await OutputFile.claim(output, { format: 'csv', force, inputs, whyKeep });
  // Over the shipped model, it is still the user's own words, and their nulls, that a review can correct.
  const { folders, taggers, placement, cores } = model;
  const listingFolders = folders.filter((_, i) => taggers[i]!.lexicon.listedWords().length > 0);
  const own =
    listingFolders.length > 0 ? await Model.open(listingFolders, placement, cores) : model;
  const rows = await (sample
    ? randomRows(own, sample, settings)
    : doubtfulRows(own, settings)
  ).finally(() => own === model || own.close());
  if (rows.length === 0) {
    throw new PolysemeError(
      'EMPTY_CORPUS',
      `${corpus.join(', ')}: found no use of the model's words to review.`,
    );
  }
  if (sample && rows.length < sample)
    settings.onWarning?.(`The corpus has only ${rows.length} uses, so the sample has them all.`);

  const choices = new Map<string, string>();
  const choicesOf = (lemma: string): string =>
    [...model.senses(lemma).map(({ id }) => id), NO_SENSE].join(' | ');
  const lines = rows.map(({ lemma, sense, confidence, text, id }) => {
    const cells = [lemma, '', sense, confidence.toFixed(2), text];
    cells.push(getOrCreate(choices, lemma, () => choicesOf(lemma)));
    return tableLine(id === undefined ? cells : [...cells, id], ',');
  });
  // The byte-order mark tells Excel that the file is UTF-8.
  await file.write(['\ufeff', tableLine(sample ? SAMPLE_HEADER : HEADER, ','), ...lines]);
  return rows.length;
}

/** The corpus's prose, tagged whatever spans it brings. */
function tagCorpus(model: Model, settings: Settings, top?: number): AsyncIterable<TaggedDocument> {
  const { corpus, only, signal } = settings;
  async function* texts(): AsyncGenerator<Document> {
    for await (const { id, text } of readDocuments(corpus, settings))
      yield withProse({ id, text: (await proseOf(text, signal)).text });
  }
  return model.tagAll(texts(), { top, only, signal });
}

async function randomRows(model: Model, size: number, settings: Settings): Promise<ReviewRow[]> {
  const draws = await drawUses(tagCorpus(model, settings), model.taggers[0]!, size, settings.seed);
  return draws.map(({ usage, ...draw }) => ({ ...draw, text: markWord(usage) }));
}

async function doubtfulRows(model: Model, settings: Settings): Promise<ReviewRow[]> {
  const { perWord = PER_WORD } = settings;
  const byWord = await doubtsIn(tagCorpus(model, settings, MAX_SENSES), perWord);
  const listed = model.words.map(({ lemma }) => lemma);
  return (listed.length > 0 ? unique(listed) : [...byWord.keys()]).flatMap((lemma) =>
    spread([...(byWord.get(lemma)?.values() ?? [])], perWord).map(({ answers: [guess], text }) => ({
      lemma,
      ...guess!,
      text,
    })),
  );
}

/** By word and by pair of answers: the closest calls. */
async function doubtsIn(
  documents: AsyncIterable<TaggedDocument>,
  perWord: number,
): Promise<Map<string, Map<string, Doubt[]>>> {
  const segmenter = plainSegmenter();
  const byWord = new Map<string, Map<string, Doubt[]>>();
  for await (const { text, spans } of documents) {
    for (const [span, passage] of withPassages(text, spans, segmenter)) {
      const answers = likeliestAnswers(span);
      const pair = answers
        .map(({ sense }) => sense)
        .sort()
        .join('\t');
      const doubts = getOrCreate(
        getOrCreate(byWord, span.lemma!, () => new Map<string, Doubt[]>()),
        pair,
        () => [],
      );
      const margin = answers[0]!.confidence - answers[1]!.confidence;
      if (margin >= (doubts[perWord - 1]?.margin ?? Infinity)) continue;
      const marked = detached(markWord(usageIn(text, passage, span)));
      if (!doubts.some((other) => other.text === marked))
        doubts.push({ answers, margin, text: marked });
      doubts.sort((a, b) => a.margin - b.margin).splice(perWord);
    }
  }
  return byWord;
}

/** A person's answers cannot be computed again, so `force` replaces only a review with none. */
async function whyKeep(path: string): Promise<string | undefined> {
  const doubt = 'is not an unanswered review, and may hold answers';
  let answers = 0;
  try {
    let isHeader = true;
    // The parser throws on a row with more or fewer cells than the header.
    for await (const row of parse(await readText(path), { bom: true, skip_empty_lines: true })) {
      if (isHeader && ![HEADER.join(), SAMPLE_HEADER.join()].includes(row.join())) return doubt;
      if (!isHeader && row[HEADER.indexOf('sense')].trim()) answers++;
      isHeader = false;
    }
  } catch {
    return doubt;
  }
  return answers > 0 ? `holds ${answers} answer(s) for --labelled` : undefined;
}

function likeliestAnswers({ candidates = [] }: TaggedSpan): Doubt['answers'] {
  const none = {
    sense: NO_SENSE,
    confidence: Math.max(0, 1 - sum(candidates.map(({ confidence }) => confidence))),
  };
  return [...candidates, none].sort((a, b) => b.confidence - a.confidence).slice(0, 2);
}

/** Takes the closest calls, but each one taken from a pair of senses counts against the next. */
function spread(pairs: Doubt[][], count: number): Doubt[] {
  return pairs
    .flatMap((doubts) =>
      doubts.map((doubt, rank) => ({ doubt, cost: doubt.margin + rank / count })),
    )
    .sort((a, b) => a.cost - b.cost)
    .slice(0, count)
    .map(({ doubt }) => doubt);
}

/** Puts the word in `[[ ]]`, and spaces out the text's own double brackets. */
function markWord(usage: Usage): string {
  const spaced = (text: string): string => text.replace(/([[\]])(?=\1)/g, '$1 ');
  const before = spaced(`${usage.text.slice(0, usage.start)}[`);
  const after = spaced(`]${usage.text.slice(usage.end)}`);
  return `${before}[${wordOf(usage)}]${after}`;
}
