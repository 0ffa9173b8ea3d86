import { PolysemeError } from './errors.js';

export function insideBundle(): PolysemeError {
  return new PolysemeError(
    'ADDON_UNAVAILABLE',
    'polyseme cannot run inside a bundle, as it needs the files of its own package. ' +
      'Mark it as external, with --external:polyseme for esbuild or serverExternalPackages for Next.js, ' +
      'and ship node_modules with the bundle.',
  );
}
