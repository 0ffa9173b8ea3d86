import { lazy } from './base/lazy.js';

export { type ErrorCode, PolysemeError } from './base/errors.js';
export type { Progress } from './base/watch.js';
export type { TagFilesOptions } from './bulk/options.js';
export type { TagOnQueueOptions } from './bulk/queue/tag-on-queue.js';
export type { WorkerOptions } from './bulk/queue/worker.js';
export type { TagSummary } from './bulk/summary.js';
export type { Document, Span, TaggedDocument, TaggedSpan } from './corpus/document.js';
export { type ReadOptions, readDocuments } from './corpus/read.js';
export type { EvaluateOptions } from './evaluate/evaluate.js';
export type { Comparison, Evaluation, Scores } from './evaluate/scores.js';
export type { CountOptions } from './explore/count.js';
export type { SenseCount } from './explore/count-tally.js';
export type {
  DiscoveredSense,
  DiscoveredWord,
  DiscoverOptions,
  Discovery,
} from './explore/discover.js';
export type { Check } from './explore/doctor.js';
export type { SenseRelatives } from './explore/relatives.js';
export type { SenseDescription } from './explore/senses.js';
export type { Suggestion } from './explore/suggest.js';
export type { Targets } from './inventory/targets-file.js';
export type { BootstrapOptions } from './learn/bootstrap/bootstrap.js';
export type { TrainOptions } from './learn/train/train.js';
export type { ServeOptions, Service } from './serve/serve.js';
export type { TagOptions } from './tag/decide.js';
export type { ExpandOptions, Expansion } from './tag/expand.js';
export { type LoadOptions, load, type Model, type ModelSense } from './tag/model.js';

// A program that only tags should not wait for these to load.
export const bootstrap = lazy(
  async () => (await import('./learn/bootstrap/bootstrap.js')).bootstrap,
);
export const discover = lazy(async () => (await import('./explore/discover.js')).discover);
export const count = lazy(async () => (await import('./explore/count.js')).count);
export const doctor = lazy(async () => (await import('./explore/doctor.js')).doctor);
export const evaluate = lazy(async () => (await import('./evaluate/evaluate.js')).evaluate);
export const pretrain = lazy(async () => (await import('./learn/pretrain/pretrain.js')).pretrain);
export const relatives = lazy(async () => (await import('./explore/relatives.js')).relatives);
export const review = lazy(async () => (await import('./explore/review.js')).review);
export const senses = lazy(async () => (await import('./explore/senses.js')).senses);
export const serve = lazy(async () => (await import('./serve/serve.js')).serve);
export const suggest = lazy(async () => (await import('./explore/suggest.js')).suggest);
export const tagFiles = lazy(async () => (await import('./bulk/tag-files.js')).tagFiles);
export const tagOnQueue = lazy(
  async () => (await import('./bulk/queue/tag-on-queue.js')).tagOnQueue,
);
export const train = lazy(async () => (await import('./learn/train/train.js')).train);
export const worker = lazy(async () => (await import('./bulk/queue/worker.js')).worker);
