import { chunks } from './collections.js';
import type { Watch } from './watch.js';

const TURN_MS = 4;
let turnStart: number | undefined;
// Oldest first, or a long loop would take every turn and short calls none.
const waiting: (() => void)[] = [];

/** Whether polyseme's loops have had their share of this turn of the event loop. */
export function turnIsSpent(): boolean {
  if (turnStart === undefined) {
    turnStart = performance.now();
    setImmediate(() => {
      turnStart = undefined;
    });
  }
  return performance.now() - turnStart > TURN_MS;
}

/** Long loops call this, so that timers and sockets are served and a cancelled call stops. */
export async function pace(signal?: AbortSignal): Promise<void> {
  if (turnIsSpent()) {
    setImmediate(wakeOldest);
    await new Promise<void>((wake) => waiting.push(wake));
  }
  signal?.throwIfAborted();
}

function wakeOldest(): void {
  if (turnIsSpent()) setImmediate(wakeOldest);
  else waiting.shift()!();
}

export async function forEachPaced<T>(
  items: Iterable<T>,
  visit: (item: T) => void,
  watch: Watch,
): Promise<void> {
  for (const chunk of chunks(items, 500)) {
    for (const item of chunk) visit(item);
    await pace(watch.signal);
  }
}
