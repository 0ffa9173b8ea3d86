// Run by doctor.ts in a process of its own: tries one part, and prints what it found.
import { messageOf } from '../base/errors.js';
import { addon, type Placement } from '../engine/addon.js';
import type { Capabilities } from '../engine/capabilities.js';
import { coreAddon, isWasm } from '../engine/core.js';
import { load } from '../tag/model.js';

const PROBES = {
  async engine(): Promise<Placement & { whyNoAddon?: string }> {
    const model = await load('default', { threads: 1 });
    const { spans } = await model.tag('The bank lends money.');
    if (!spans[0]?.confidence) throw new Error('The English model gave no answer.');
    const { placement } = model;
    return { ...placement, whyNoAddon: isWasm(placement.engine) ? coreAddon().whyNone : undefined };
  },
  libtorch: async (): Promise<Capabilities> => addon().capabilities(),
};
export type Probes = typeof PROBES;

try {
  process.stdout.write(JSON.stringify(await PROBES[process.argv[2] as keyof Probes]()));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
