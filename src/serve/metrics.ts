import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Queue } from './queue.js';

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
const LEVELS = {
  places: 'Requests that the lane can hold.',
  held: 'Requests that are being read, waiting, tagged or answered.',
  waiting: 'Requests that wait for their turn.',
  running: 'Requests that the model is working on.',
};

/** In a registry of their own, so that they never clash with those of a host application. */
export class Metrics {
  readonly registry = new Registry();
  readonly requests = new Counter({
    ...this.named('requests_total', 'Requests answered.'),
    labelNames: ['route', 'status'],
  });
  readonly abandoned = new Counter(
    this.named('abandoned_total', 'Requests dropped as their caller had gone.'),
  );
  readonly documents = new Counter(this.named('documents_total', 'Documents tagged.'));
  readonly queueSeconds = this.times('queue_seconds', "A request's wait for its turn.");
  readonly computeSeconds = this.times(
    'compute_seconds',
    "A request's time in the model, in shared batches.",
  );

  constructor({ lanes }: Queue) {
    for (const level of Object.keys(LEVELS) as (keyof typeof LEVELS)[]) {
      new Gauge({
        ...this.named(`lane_${level}`, LEVELS[level]),
        labelNames: ['lane'],
        collect(): void {
          for (const lane of lanes) this.set({ lane: lane.name }, lane[level]);
        },
      });
    }
    new Gauge({
      ...this.named('resident_memory_bytes', "The process's memory, native memory included."),
      collect(): void {
        this.set(process.memoryUsage.rss());
      },
    });
  }

  private named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `polyseme_${name}`, help, registers: [this.registry] };
  }

  private times(name: string, help: string): Histogram<'lane'> {
    return new Histogram({ ...this.named(name, help), labelNames: ['lane'], buckets: SECONDS });
  }
}
