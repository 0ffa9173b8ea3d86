// Run by doctor.ts in a process of its own: loads the addon, computes once, and prints what it found.
import { messageOf } from '../base/errors.js';
import { addon } from './addon.js';
import { BatchBuilder } from './batch.js';
import { Network } from './network.js';
import { placeInference } from './placement.js';

try {
  const placement = placeInference({ device: 'auto', threads: 1 });
  const tensors = { vectors: { shape: [2, 1], values: Float32Array.of(1, 3) } };
  const network = await Network.open(
    { encoder: { kind: 'static', vocabularySize: 2, width: 1 }, tensors },
    placement,
  );
  const batch = new BatchBuilder();
  batch.addSequence([0, 1]);
  batch.addTarget(0, 2, {});
  const [mean] = await network.run(batch.build());
  if (mean !== 2) throw new Error(`The mean of 1 and 3 came out as ${mean}.`);
  process.stdout.write(JSON.stringify({ ...addon().capabilities(), device: placement.device }));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
