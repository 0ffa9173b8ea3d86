import { PolysemeError } from './errors.js';

/** An async function whose module is imported on its first call. */
export function lazy<A extends unknown[], R>(
  load: () => Promise<(...args: A) => Promise<R>>,
): (...args: A) => Promise<R> {
  return async (...args) => (await load())(...args);
}

/** Awaits the import of optional packages, which only `feature` needs. */
export function optional<T>(importing: Promise<T>, feature: string, packages: string): Promise<T> {
  return importing.catch((cause: unknown) => {
    const message = `${feature} needs packages that are not installed. Run "npm install ${packages}".`;
    throw new PolysemeError('MISSING_PACKAGE', message, { cause });
  });
}
