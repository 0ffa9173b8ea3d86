import { createRequire } from 'node:module';
import { constants } from 'node:os';
import type { SingleBar } from 'cli-progress';
import type { Progress, Watch } from '../base/watch.js';
import { isWindows } from '../base/windows.js';

// Stages that are over sooner than this are not worth showing.
const QUIET_MS = 700;
const LOG_EVERY_MS = 15_000;
// Windows sends no SIGTERM. Its others are Ctrl-Break and the closing of the window.
const STOP_SIGNALS: NodeJS.Signals[] = isWindows
  ? ['SIGINT', 'SIGBREAK', 'SIGHUP']
  : ['SIGINT', 'SIGTERM'];

/** Shows progress on standard error: a bar on a terminal, and else a line now and then. */
class ProgressDisplay {
  private stage?: { name: string; startMs: number; shownMs?: number; first: number; done: number };
  private bar?: SingleBar;

  update(progress: Progress): void {
    const now = performance.now();
    if (progress.stage !== this.stage?.name || progress.done < this.stage.done) {
      this.end();
      this.stage = { name: progress.stage, startMs: now, first: progress.done, done: 0 };
    }
    const { stage } = this;
    stage.done = progress.done;
    if (now - stage.startMs < QUIET_MS) return;
    // A stage that is resumed does not begin at nought.
    const status = describe(progress, (1000 * (stage.done - stage.first)) / (now - stage.startMs));

    if (process.stderr.isTTY) {
      if (!this.bar) {
        // Most commands end before a bar is due, so it is loaded only now.
        const bars: typeof import('cli-progress') = createRequire(import.meta.url)('cli-progress');
        this.bar = new bars.SingleBar({
          format: '{bar} {status}',
          barsize: 20,
          barCompleteChar: '█',
          barIncompleteChar: '░',
          linewrap: true,
          clearOnComplete: false,
        });
        this.bar.start(1, 0, { status });
      }
      const fitted = status.slice(0, (process.stderr.columns || 80) - 22);
      this.bar.update(progress.total ? progress.done / progress.total : 0, { status: fitted });
    } else if (stage.shownMs === undefined || now - stage.shownMs > LOG_EVERY_MS) {
      stage.shownMs = now;
      console.error(status);
    }
  }

  end(): void {
    this.bar?.stop();
    this.bar = undefined;
  }
}

function describe({ stage, done, total, unit }: Progress, perSecond: number): string {
  const amount = (count: number): string =>
    unit === 'bytes' ? size(count) : `${Math.round(count)} ${unit}`;
  const parts = [total ? `${Math.floor((100 * done) / total)}%` : amount(done)];
  if (unit !== '%') parts.push(`${amount(perSecond)}/s`);
  if (total && perSecond > 0 && done < total)
    parts.push(`${duration((total - done) / perSecond)} left`);
  return `${stage}: ${parts.join(', ')}`;
}

function size(bytes: number): string {
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function duration(seconds: number): string {
  if (seconds >= 6000) return `${(seconds / 3600).toFixed(1)} h`;
  return seconds < 100 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/**
 * Runs a command with progress, notices and warnings on standard error. Ctrl-C lets it tidy up; a
 * second one does not. For a daemon a signal is the normal end, so it takes its time and succeeds.
 */
export async function withTerminal(
  command: (watch: Watch) => Promise<void>,
  { isDaemon }: { isDaemon: boolean },
): Promise<void> {
  const display = new ProgressDisplay();
  const interruption = new AbortController();
  let received: NodeJS.Signals | undefined;
  const endBy = (name: NodeJS.Signals): void => {
    // On Windows a process cannot send itself a signal, so it ends with the status that a shell would give.
    if (isWindows) process.exit(128 + constants.signals[name]);
    process.removeAllListeners(name).kill(process.pid, name);
  };
  // The listener stays, as the lock files' library ends the process when its own is the only one.
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (received) endBy(name);
      received = name;
      interruption.abort();
      if (!isDaemon) setTimeout(endBy, 3000, name).unref(); // for a read that never returns
    });
  }
  const print = (message: string): void => {
    display.end();
    console.error(message);
  };
  try {
    await command({
      signal: interruption.signal,
      onProgress: (progress) =>
        progress.message === undefined ? display.update(progress) : print(progress.message),
      onWarning: print,
    });
  } finally {
    display.end();
    if (received && !isDaemon) endBy(received);
  }
}
