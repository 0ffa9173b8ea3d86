// The `train` row: fine-tuning every weight of MiniLM-L6. An example is a sentence with every fourth
// word as a target.
import { join } from 'node:path';
import { product } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { placeTraining } from '../../dist/engine/placement.js';
import { writeSafetensors } from '../../dist/weights/safetensors.js';
import { environment } from '../../scripts/python.mjs';
import { medianRates, startPythonPeer, TRAINING } from './common.js';
import { HEAD, prepareTraining, senseOf } from './fine-tuning.js';
import { ENCODER, readSlices } from './slices.js';

const SENTENCES_PER_RUN = 192;
const GRADIENT_TOLERANCE = 0.05;

const withSenses = ({ ids, tokenRanges }) => ({
  ids,
  targets: tokenRanges.map(([start, end]) => [start, end, senseOf(ids[start])]),
});

function randomHead(width, random) {
  const noise = (...shape) => ({
    shape,
    values: new Float32Array(product(shape)).map(() => random.next() - 0.5),
  });
  return { 'head.weight': noise(HEAD.classes, width), 'head.bias': noise(HEAD.classes) };
}

export function trainVsPytorch({ seed, threads, scale }) {
  return withScratchFolder(async (folder) => {
    const slices = (await readSlices(seed, SENTENCES_PER_RUN * scale)).map(({ sentences }) =>
      sentences.map(withSenses),
    );
    slices[0].splice(TRAINING.batchSequences); // enough for a warm-up
    const { config: encoder, tensors } = await loadEncoder(ENCODER);
    const head = randomHead(encoder.hidden, new Random(seed));
    const headPath = join(folder, 'head.safetensors');
    await writeSafetensors(headPath, head);
    const placement = placeTraining({ device: 'cpu', threads });
    console.error(`polyseme trains in ${placement.precision}.`);

    const bin = environment('trainer', ['torch', 'transformers', 'accelerate']);
    const settings = { ...HEAD, ...TRAINING, encoder: ENCODER, head: headPath, folder, threads };
    const peer = startPythonPeer(join(bin, 'python'), 'train.py', settings);
    try {
      const spec = { encoder, tensors: { ...tensors, ...head } };
      const { race, close } = await prepareTraining(
        peer,
        spec,
        placement,
        slices[0],
        GRADIENT_TOLERANCE,
      );
      const best = await peer.ask({ task: 'tune', sentences: slices[0] });
      console.error(`PyTorch is fastest with ${JSON.stringify(best)}.`);
      const runs = [];
      for (const sentences of slices) runs.push(await race(sentences));
      close();
      return medianRates(runs, 'examples/s');
    } finally {
      await peer.stop();
    }
  });
}
