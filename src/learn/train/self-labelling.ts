import { argmax } from '../../base/collections.js';
import { pace } from '../../base/pacing.js';
import { oneHot } from '../../base/probabilities.js';
import { Random } from '../../base/random.js';
import { mapInOrder } from '../../base/streams.js';
import type { Document } from '../../corpus/document.js';
import { type Batch, batchOf } from '../../engine/batch.js';
import { type Question, questionsIn } from '../../tag/questions.js';
import type { Tagger } from '../../tag/tagger.js';
import { type Context, contextsOf } from '../../text/context.js';
import type { Course, Example, Student } from './course.js';
import type { SelfLearning } from './recipe.js';
import { type Labelled, viewsOf } from './views.js';

const CONTEXTS_A_SHARD = 128;
const SHARDS_AHEAD = 4;

interface Reading {
  text: string;
  context: Context;
  questions: Question[];
}

/** Has the teachers label raw text, and gives their mean opinion in the form that the student reads. */
export async function selfLabel(
  documents: AsyncIterable<Document>,
  teachers: readonly Tagger[],
  { encoder }: Student,
  course: Course,
): Promise<Batch[]> {
  const { lexicon, recipe, workshop, watch } = course;
  const seeds = new Random(workshop.seed);
  const label = async (readings: Reading[]): Promise<Batch> => {
    const random = new Random(seeds.below(2 ** 32));
    const occurrences = readings.flatMap(({ questions }) => questions);
    const opinions = await Promise.all(
      teachers.map((teacher) => teacher.classify(occurrences, { signal: watch.signal })),
    );
    let next = 0;
    const examples: Example[] = [];
    for (const { text, context, questions } of readings) {
      const labelled: Labelled[] = [];
      for (const { span, candidates } of questions) {
        const lesson = lessonFrom(meanAt(opinions, next++), recipe.selfLearning);
        if (lesson) labelled.push({ span, candidates, ...lesson });
      }
      examples.push(...viewsOf(text, context, labelled, course, random));
    }
    return batchOf(encoder, examples, lexicon);
  };

  const contextChars = Math.max(...teachers.map((teacher) => teacher.contextChars));
  const shards: Batch[] = [];
  for await (const shard of mapInOrder(
    readingsOf(documents, contextChars, course),
    label,
    SHARDS_AHEAD,
  )) {
    if (shard.labels) shards.push(shard);
  }
  return shards;
}

function meanAt(opinions: readonly number[][][], place: number): number[] {
  const total = opinions[0]![place]!;
  for (let i = 0; i < total.length; i++) {
    for (let teacher = 1; teacher < opinions.length; teacher++)
      total[i]! += opinions[teacher]![place]![i]!;
    total[i]! /= opinions.length;
  }
  return total;
}

/** A word on which the teachers are unsure adds no loss. */
function lessonFrom(
  probabilities: number[],
  { threshold, soft, weighted }: SelfLearning,
): { label: number[]; weight: number } | undefined {
  const best = argmax(probabilities);
  const confidence = probabilities[best]!;
  if (confidence < threshold) return undefined;
  return {
    label: soft ? probabilities : oneHot(probabilities.length, best),
    weight: weighted ? confidence : 1,
  };
}

/** The first sentences of the corpus that have something to decide, as many as the recipe asks. */
async function* readingsOf(
  documents: AsyncIterable<Document>,
  contextChars: number,
  { lexicon, recipe, watch }: Course,
): AsyncGenerator<Reading[]> {
  const total = recipe.selfLearning.sentences;
  const readings: Reading[] = [];
  let done = 0;
  for await (const { text } of documents) {
    for (const context of contextsOf(text, lexicon.segmenter, contextChars)) {
      const questions = questionsIn(text, context, lexicon).filter(
        ({ candidates }) => candidates.length > 1,
      );
      await pace(watch.signal);
      if (questions.length === 0) continue;
      done += context.sentences.length;
      if (readings.push({ text, context, questions }) < CONTEXTS_A_SHARD && done < total) continue;
      watch.onProgress?.({ stage: 'Labelling', done, total, unit: 'sentences' });
      yield readings.splice(0);
      if (done >= total) return;
    }
  }
  if (readings.length > 0) yield readings;
}
