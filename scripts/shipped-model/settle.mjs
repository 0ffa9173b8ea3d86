// Scores models, alone or averaged, and sets their calibration on the development data.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { argmax, getOrCreate, mean } from '../../dist/base/collections.js';
import { computeOptions, placeInference } from '../../dist/engine/placement.js';
import { fitCalibration, fitTemperature } from '../../dist/ensemble/calibration.js';
import { readDocuments } from '../../dist/index.js';
import { calibrated } from '../../dist/model/classifier.js';
import { readModel } from '../../dist/model/folder.js';
import { calibrationSchema } from '../../dist/model/manifest.js';
import { allOf, recognisedIn } from '../../dist/tag/questions.js';
import { Tagger } from '../../dist/tag/tagger.js';

/** Each instance of some files, with the network's own probabilities. */
export async function trialsOf(folder, files, lexicon) {
  const model = await readModel(folder);
  const { calibration } = model.manifest;
  model.manifest.calibration = calibrationSchema.parse({});
  const tagger = await Tagger.of(model, lexicon, placeInference(computeOptions.parse({})));
  const questions = [];
  for await (const { text, spans } of readDocuments(files))
    questions.push(...(await allOf(recognisedIn(text, spans, tagger))));
  const answers = await tagger.classify(questions);
  await tagger.close();
  const trials = questions.map(({ span, candidates }, i) => {
    const isRight = candidates.map((candidate) =>
      span.gold.includes(lexicon.classAt(candidate).id),
    );
    return { candidates, probabilities: answers[i], isRight, answer: isRight.indexOf(true) };
  });
  return { calibration, trials };
}

/** F1 of the models' mean: on all instances, and on those whose answer is not the first sense. */
export function scoreOf(models, lexicon) {
  const outcomes = models[0].trials.map(({ isRight }, i) => {
    const opinions = models.map(({ trials, calibration }) =>
      calibrated(trials[i], lexicon, calibration),
    );
    return {
      isRare: !isRight[0],
      score:
        100 * isRight[argmax(isRight.map((_, j) => mean(opinions.map((opinion) => opinion[j]))))],
    };
  });
  const f1 = (some) => Number(mean(some.map(({ score }) => score)).toFixed(2));
  return { all: f1(outcomes), rare: f1(outcomes.filter(({ isRare }) => isRare)) };
}

/**
 * WordNet's counts and its order of senses come from SemCor, held-out texts included, so they would
 * seem to predict those too well. This takes the instances themselves out of both.
 */
export function withoutOwnCounts(trials, lexicon) {
  const reduced = new Map();
  const classAt = (i) => getOrCreate(reduced, i, () => ({ ...lexicon.classAt(i) }));
  for (const { candidates, answer } of trials.filter((trial) => trial.answer >= 0)) {
    const sense = classAt(candidates[answer]);
    sense.count = Math.max(0, sense.count - 1);
  }
  for (const { candidates } of trials) {
    const order = candidates.map(classAt).sort((a, b) => b.count - a.count || a.row - b.row);
    for (const [i, sense] of order.entries()) sense.rank = i + 1;
  }
  return { classAt };
}

/** Fits all three settings or, given the weights of rank and count, the temperature alone. */
export async function calibrate(folder, trials, lexicon, weights) {
  const known = trials.filter(({ answer }) => answer >= 0);
  let calibration = await fitCalibration(known, lexicon);
  if (weights) {
    const weighted = { temperature: 1, ...weights };
    const temperature = fitTemperature(
      known.map((trial) => ({ ...trial, probabilities: calibrated(trial, lexicon, weighted) })),
    );
    calibration = {
      temperature,
      rankWeight: weights.rankWeight / temperature,
      countWeight: weights.countWeight / temperature,
    };
  }
  changeManifest(folder, (manifest) => Object.assign(manifest, { calibration }));
  return calibration;
}

export function changeManifest(folder, change) {
  const path = join(folder, 'manifest.json');
  const manifest = JSON.parse(readFileSync(path, 'utf8'));
  change(manifest);
  writeFileSync(path, `${JSON.stringify(manifest, null, 1)}\n`);
}
