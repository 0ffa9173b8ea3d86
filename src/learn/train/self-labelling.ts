import { pace } from '../../base/pacing.js';
import { Random } from '../../base/random.js';
import { mapInOrder } from '../../base/streams.js';
import { batchOf } from '../../encoders/batching.js';
import type { Batch } from '../../engine/batch.js';
import { Ensemble } from '../../ensemble/ensemble.js';
import { type Question, questionsIn } from '../../tag/questions.js';
import type { Tagger } from '../../tag/tagger.js';
import { type Context, contextsOf } from '../../text/context.js';
import { proseOf } from '../../text/markup.js';
import { type Example, hasChoice } from '../example.js';
import { pseudoLabel } from '../self-training.js';
import type { SupervisedRun, SupervisedStudent } from './supervised-run.js';
import { type PseudoLabelled, viewsOf } from './views.js';

const CONTEXTS_A_SHARD = 128;
const SHARDS_AHEAD = 4;

interface RawContext {
  text: string;
  context: Context;
  questions: Question[];
}

/** Has the teachers label raw text, and gives their mean opinion in the form that the student reads. */
export async function selfLabel(
  teachers: readonly Tagger[],
  { encoder }: SupervisedStudent,
  run: SupervisedRun,
): Promise<Batch[]> {
  const { lexicon, recipe, watch } = run;
  const ensemble = new Ensemble(
    teachers.map((classifier) => ({ classifier })),
    lexicon,
  );
  const seeds = new Random(run.seed);
  const toShard = async (contexts: RawContext[]): Promise<Batch> => {
    const random = new Random(seeds.below(2 ** 32));
    const occurrences = contexts.flatMap(({ questions }) => questions);
    const answers = await ensemble.classify(occurrences, { signal: watch.signal });
    let next = 0;
    const examples: Example[] = [];
    for (const { text, context, questions } of contexts) {
      const labelled: PseudoLabelled[] = [];
      for (const { span, candidates } of questions) {
        const label = pseudoLabel(answers[next++]!, recipe.selfLearning);
        if (label) labelled.push({ span, candidates, ...label });
      }
      examples.push(...viewsOf(text, context, labelled, run, random));
    }
    return batchOf(encoder, examples, lexicon);
  };

  const contextChars = Math.max(...teachers.map((teacher) => teacher.contextChars));
  const shards: Batch[] = [];
  for await (const shard of mapInOrder(rawContexts(contextChars, run), toShard, SHARDS_AHEAD)) {
    if (shard.labels) shards.push(shard);
  }
  return shards;
}

/** The first sentences of the corpus that have something to decide, as many as the recipe asks. */
async function* rawContexts(
  contextChars: number,
  { lexicon, texts, recipe, watch }: SupervisedRun,
): AsyncGenerator<RawContext[]> {
  const total = recipe.selfLearning.sentences;
  const contexts: RawContext[] = [];
  let done = 0;
  for await (const document of texts.unlabelled!()) {
    const { text } = await proseOf(document.text, watch.signal);
    for (const context of contextsOf(text, lexicon.segmenter, contextChars)) {
      const questions = questionsIn(text, context, lexicon).filter(hasChoice);
      await pace(watch.signal);
      if (questions.length === 0) continue;
      done += context.sentences.length;
      if (contexts.push({ text, context, questions }) < CONTEXTS_A_SHARD && done < total) continue;
      watch.onProgress?.({ stage: 'Labelling', done, total, unit: 'sentences' });
      yield contexts.splice(0);
      if (done >= total) return;
    }
  }
  if (contexts.length > 0) yield contexts;
}
