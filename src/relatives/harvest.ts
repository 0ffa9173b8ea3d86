import { getOrCreate, sum, unique } from '../base/collections.js';
import { pace } from '../base/pacing.js';
import { type Random, Reservoir } from '../base/random.js';
import type { CorpusIndex } from '../corpus/index-corpus.js';
import type { TargetSense } from '../inventory/targets.js';
import { type Analyser, keyOf, type Range } from '../text/analyser.js';
import { nearby } from '../text/context.js';
import { isCapitalised, opensSentence } from '../text/tokens.js';
import type { ExampleSource, SenseExample } from './example.js';
import type { Relative } from './ranking.js';
import { Substituter } from './substitution.js';

/** Asks for about `count` examples of one sense, which are added to `examples`. */
export interface HarvestRequest {
  lemma: string;
  sense: TargetSense;
  relatives: readonly Relative[];
  count: number;
  source: ExampleSource;
  examples: SenseExample[];
}

// Added to each score, so that a close but rare relative, which scores 0, still gets a share.
const BASE_SCORE = 0.5;
// Some of the sentences drawn will be refused.
const OVERDRAW = 2;

/** Draws sentences for each relative in proportion to its score, and puts the target in them. */
export async function harvest(
  requests: readonly HarvestRequest[],
  { spool, vocabulary }: CorpusIndex,
  analyser: Analyser,
  random: Random,
  signal?: AbortSignal,
): Promise<void> {
  const isWanted = new Uint8Array(vocabulary.terms.length);
  const drawsByTerm = new Map<number, Reservoir<number>[]>();
  const draws = requests.flatMap((request) => {
    const total = sum(request.relatives.map(({ score }) => score + BASE_SCORE));
    return request.relatives.map((relative) => {
      const quota = Math.ceil((request.count * (relative.score + BASE_SCORE)) / total);
      const drawn = new Reservoir<number>(OVERDRAW * quota, random);
      const termId = vocabulary.idOf(keyOf(analyser, relative.lemma))!;
      isWanted[termId] = 1;
      getOrCreate(drawsByTerm, termId, () => []).push(drawn);
      return { request, relative, quota, drawn };
    });
  });

  const offer = (termId: number, sentenceNumber: number): void => {
    for (const drawn of drawsByTerm.get(termId)!) drawn.offer(() => sentenceNumber);
  };
  await spool.findTerms(isWanted, offer, signal);
  const numbers = draws.flatMap(({ drawn }) =>
    drawn.items.flatMap((number) => [number - 1, number, number + 1]),
  );
  const sentences = await spool.sentences(new Set(numbers), signal);

  for (const { request, relative, quota, drawn } of draws) {
    const substituter = new Substituter(request.lemma, request.sense.pos, analyser);
    const matcher = substituter.matcherOf([relative.lemma]);
    const examples = random.shuffled(unique(drawn.items)).flatMap((number): SenseExample[] => {
      const sentence = sentences.get(number)!;
      const match = matcher
        .find(analyser.tokens(sentence))
        .find((found) => fitsCase(sentence, found, relative));
      if (!match) return [];
      const surroundings = nearby({
        before: sentences.get(number - 1),
        after: sentences.get(number + 1),
      });
      return [{ ...substituter.replace(sentence, match), ...surroundings, source: request.source }];
    });
    request.examples.push(...examples.slice(0, quota));
    await pace(signal);
  }
}

/** A thesaurus's `mayo` is not the text's `Mayo`, nor its `Paige` a `paige`. */
function fitsCase(sentence: string, { start }: Range, { lemma, distance }: Relative): boolean {
  const isCaseKnown =
    distance !== undefined && /\p{Lu}/u.test(sentence) && !opensSentence(sentence, start);
  return !isCaseKnown || isCapitalised(sentence.slice(start, start + 2)) === isCapitalised(lemma);
}
