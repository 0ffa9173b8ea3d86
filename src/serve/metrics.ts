import type { Counter, Histogram, Registry } from 'prom-client';
import { optional } from '../base/lazy.js';
import type { Queue } from './queue.js';

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
const LEVELS = {
  places: 'Requests that the lane can hold.',
  held: 'Requests that are being read, waiting, tagged or answered.',
  waiting: 'Requests that wait for their turn.',
  running: 'Requests that the model is working on.',
};

export interface Metrics {
  registry: Registry;
  requests: Counter<'route' | 'status'>;
  abandoned: Counter;
  documents: Counter;
  queueSeconds: Histogram<'lane'>;
  computeSeconds: Histogram<'lane'>;
}

/** In a registry of their own, so that they never clash with those of a host application. */
export async function metricsOf({ lanes }: Queue): Promise<Metrics> {
  const { Counter, Gauge, Histogram, Registry } = await optional(
    import('prom-client'),
    'The service',
    'fastify prom-client',
  );
  const registry = new Registry();
  const named = (
    name: string,
    help: string,
  ): { name: string; help: string; registers: Registry[] } => ({
    name: `polyseme_${name}`,
    help,
    registers: [registry],
  });
  const times = (name: string, help: string): Histogram<'lane'> =>
    new Histogram({ ...named(name, help), labelNames: ['lane'], buckets: SECONDS });

  for (const level of Object.keys(LEVELS) as (keyof typeof LEVELS)[]) {
    new Gauge({
      ...named(`lane_${level}`, LEVELS[level]),
      labelNames: ['lane'],
      collect(): void {
        for (const lane of lanes) this.set({ lane: lane.name }, lane[level]);
      },
    });
  }
  new Gauge({
    ...named('resident_memory_bytes', "The process's memory, native memory included."),
    collect(): void {
      this.set(process.memoryUsage.rss());
    },
  });
  return {
    registry,
    requests: new Counter({
      ...named('requests_total', 'Requests answered.'),
      labelNames: ['route', 'status'],
    }),
    abandoned: new Counter(named('abandoned_total', 'Requests dropped as their caller had gone.')),
    documents: new Counter(named('documents_total', 'Documents tagged.')),
    queueSeconds: times('queue_seconds', "A request's wait for its turn."),
    computeSeconds: times('compute_seconds', "A request's time in the model, in shared batches."),
  };
}
