import { oneOrMany } from '../base/validate.js';
import { watchOptions } from '../base/watch.js';
import { z } from '../base/zod.js';
import { hostSchema, originSchema } from './origins.js';

/** What the command and the plug-in have in common. */
export const routeOptions = z.object({
  /** Callers must send this as `Authorization: Bearer TOKEN`. */
  token: z
    .string()
    .regex(/^[!-~]+$/, 'expected ASCII letters, digits and marks, with no spaces')
    .optional(),
  /** The names, beside loopback's, by which the service may be called. Any other Host gets a 403. */
  allowHost: oneOrMany(hostSchema).optional(),
  /** The web pages, beside the service's own, that may call it. Any other Origin gets a 403. */
  allowOrigin: oneOrMany(originSchema).optional(),
  /** How many short requests are held before the next gets a 429. Fewer long ones are. */
  maxQueue: z.int().min(1).default(512),
  /** Told of the service's own failures, never with a caller's text. */
  onWarning: watchOptions.shape.onWarning,
});
