import { setImmediate } from 'node:timers/promises';

const TURN_MS = 4;
let turnStart: number | undefined;

/** Whether polyseme's loops have had their share of this turn of the event loop. */
export function turnIsSpent(): boolean {
  if (turnStart === undefined) {
    turnStart = performance.now();
    void setImmediate().then(() => {
      turnStart = undefined;
    });
  }
  return performance.now() - turnStart > TURN_MS;
}

/** Long loops call this, so that timers and sockets are served and a cancelled call stops. */
export async function pace(signal?: AbortSignal): Promise<void> {
  while (turnIsSpent()) await setImmediate();
  signal?.throwIfAborted();
}
