import { z } from 'zod';
import { watchOptions } from '../base/watch.js';

/** What the command and the plug-in have in common. */
export const routeOptions = z.object({
  /** Callers must send this as `Authorization: Bearer TOKEN`. */
  token: z
    .string()
    .regex(/^[!-~]+$/, 'expected ASCII letters, digits and marks, with no spaces')
    .optional(),
  /** How many short requests are held before the next gets a 429. Fewer long ones are. */
  maxQueue: z.int().min(1).default(512),
  /** Told of the service's own failures, never with a caller's text. */
  onWarning: watchOptions.shape.onWarning,
});
